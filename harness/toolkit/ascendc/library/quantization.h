#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include "tilebench/toolkit/ascendc/basic/vector/compare.h"

// From quantised integers back to floats. Scratch memory is left alone.
namespace AscendC {

// With SINGLE_ROW, one long row that holds several runs of calCount is taken for that many rows.
enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };
struct DequantParams {
  uint32_t m;
  uint32_t n;         // the source's pitch; the result's is that, rounded up to a block
  uint32_t calCount;  // the columns that count
};

// A zero leaves the size to the tensor's ShapeInfo.
struct AntiQuantShapeInfo {
  uint32_t offsetHeight = 0;
  uint32_t offsetWidth = 0;
  uint32_t scaleHeight = 0;
  uint32_t scaleWidth = 0;
};

}  // namespace AscendC

namespace tilebench::ascendc::detail {

// A scale or an offset: one number, or a tensor of them.
struct Coefficients {
  template <std::convertible_to<float> T>
  Coefficients(T value) : scalar(static_cast<float>(value)) {}
  template <typename T>
  Coefficients(const AscendC::LocalTensor<T>& values) : tensor(values) {}

  std::optional<AnyTensor> tensor;
  double scalar = 0;
};

void IssueDequant(const Site& site, AscendC::DequantParams shape, AscendC::DeQuantMode mode,
                  const VectorOperand& d, const VectorOperand& a, const Coefficients& scale);
// The first `count` elements, in rows as long as the scale.
void IssueDequant(const Site& site, uint32_t count, uint32_t columns, const VectorOperand& d,
                  const VectorOperand& a, const Coefficients& scale);

struct AntiQuantization {
  VectorOperand d;
  Address from;
  bool has_nibbles;  // otherwise int8_t
  int64_t count;
  int64_t k;
  bool is_k_inner;
  Coefficients offset;
  Coefficients scale;
  AscendC::AntiQuantShapeInfo shape;
};
void IssueAntiQuant(const Site& site, const AntiQuantization& call);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

// src times a scalar, or times the scale of its column. A uint64_t scale holds a float in its low
// half.
template <typename T, typename Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src,
                   const LocalTensor<Scale>& scale, DequantParams shape) {
  lowering::IssueDequant(tilebench::CallSite("AscendDequant"), shape, kMode,
                         lowering::OperandOf(dst), lowering::OperandOf(src), scale);
}
template <typename T, std::convertible_to<float> Scale,
          DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, Scale scale,
                   DequantParams shape) {
  lowering::IssueDequant(tilebench::CallSite("AscendDequant"), shape, kMode,
                         lowering::OperandOf(dst), lowering::OperandOf(src),
                         static_cast<float>(scale));
}
template <typename T, typename Scale, DeQuantMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src,
                   const LocalTensor<Scale>& scale, uint32_t count) {
  lowering::IssueDequant(tilebench::CallSite("AscendDequant"), count, scale.GetSize(),
                         lowering::OperandOf(dst), lowering::OperandOf(src), scale);
}

template <typename T, typename Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src,
                   const LocalTensor<Scale>& scale, const lowering::Scratch& /*scratch*/,
                   DequantParams shape) {
  AscendDequant<T, Scale, kMode>(dst, src, scale, shape);
}
template <typename T, std::convertible_to<float> Scale,
          DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, Scale scale,
                   const lowering::Scratch& /*scratch*/, DequantParams shape) {
  AscendDequant<T, Scale, kMode>(dst, src, scale, shape);
}
template <typename T, typename Scale, DeQuantMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src,
                   const LocalTensor<Scale>& scale, const lowering::Scratch& /*scratch*/,
                   uint32_t count) {
  AscendDequant(dst, src, scale, count);
}
// Deduced, so that a braced list is a DequantParams.
template <typename T, typename Scale, DeQuantMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW,
          typename Byte = uint8_t>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src,
                   const LocalTensor<Scale>& scale, const LocalTensor<Byte>& /*scratch*/ = {}) {
  AscendDequant(dst, src, scale, src.GetSize());
}

// scale * (src + offset), of a [k, n] matrix, or if it is transposed an [n, k] one. Tensors of
// scales and offsets have the same layout, with one value for each group along k.
template <typename In, typename Out, bool kIsTransposed>
void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<In>& src,
                     const lowering::Coefficients& offset, const lowering::Coefficients& scale,
                     uint32_t k, const AntiQuantShapeInfo& shape = {}) {
  static_assert(SupportType<In, int8_t, int4b_t>(), "AscendAntiQuant takes int8_t or int4b_t");
  lowering::IssueAntiQuant(tilebench::CallSite("AscendAntiQuant"),
                           {lowering::OperandOf(dst), src.address(), std::is_same_v<In, int4b_t>,
                            src.GetSize(), k, kIsTransposed, offset, scale, shape});
}
template <typename In, typename Out, bool kIsTransposed>
void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<In>& src,
                     const lowering::Coefficients& offset, const lowering::Coefficients& scale,
                     const lowering::Scratch& /*scratch*/, uint32_t k,
                     const AntiQuantShapeInfo& shape = {}) {
  AscendAntiQuant<In, Out, kIsTransposed>(dst, src, offset, scale, k, shape);
}
template <typename In, typename Out, bool kIsTransposed>
void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<In>& src,
                     const lowering::Coefficients& scale, const lowering::Scratch& /*scratch*/,
                     uint32_t k, const AntiQuantShapeInfo& shape = {}) {
  AscendAntiQuant<In, Out, kIsTransposed>(dst, src, 0.0, scale, k, shape);
}

}  // namespace AscendC
