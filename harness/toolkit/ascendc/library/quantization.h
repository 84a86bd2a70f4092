#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include "tilebench/toolkit/ascendc/basic/vector/compare.h"
#include "tilebench/toolkit/ascendc/library/scratch.h"

// From floats to quantised integers, and back.
namespace AscendC {

// Counts that are fixed at compile time. They hold if workLocalSize is set too.
struct AscendQuantConfig {
  uint32_t calcCount = 0;
  uint32_t offsetCount = 0;
  uint32_t scaleCount = 0;
  uint32_t workLocalSize = 0;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG;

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

// `channels` is 0 for one scale and one offset.
void IssueQuant(const Site& site, const AscendC::AscendQuantConfig& fixed, const VectorOperand& d,
                const VectorOperand& a, const Coefficients& scale, const Coefficients& offset,
                int64_t channels, int64_t count, const ScratchArgument& scratch);

struct Dequantization {
  VectorOperand d;
  VectorOperand a;
  Coefficients scale;
  DType scale_dtype;
  ScratchArgument scratch;
};

template <typename Scale, typename T>
Dequantization DequantizationOf(const AscendC::LocalTensor<T>& dst,
                                const AscendC::LocalTensor<int32_t>& src, const Coefficients& scale,
                                const ScratchArgument& scratch) {
  return {OperandOf(dst), OperandOf(src), scale, DTypeOf<Scale>(), scratch};
}

void IssueDequant(const Site& site, Dequantization dequant, AscendC::DequantParams shape,
                  AscendC::DeQuantMode mode);
// The first `count` elements, in rows as long as the scale.
void IssueDequant(const Site& site, Dequantization dequant, uint32_t count, uint32_t columns);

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
  ScratchArgument scratch;
};
void IssueAntiQuant(const Site& site, const AntiQuantization& call);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

// src times a scalar, or times the scale of its column. A uint64_t scale holds a float in its low
// half.
template <typename T, typename Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src,
                   const LocalTensor<Scale>& scale, const lowering::ScratchArgument& scratch,
                   DequantParams shape) {
  IssueDequant(tilebench::CallSite("AscendDequant"),
               lowering::DequantizationOf<Scale>(dst, src, scale, scratch), shape, kMode);
}
template <typename T, typename Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src,
                   const LocalTensor<Scale>& scale, DequantParams shape) {
  AscendDequant<T, Scale, kMode>(dst, src, scale, lowering::ScratchArgument(), shape);
}
template <typename T, std::convertible_to<float> Scale,
          DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, Scale scale,
                   const lowering::ScratchArgument& scratch, DequantParams shape) {
  IssueDequant(tilebench::CallSite("AscendDequant"),
               lowering::DequantizationOf<Scale>(dst, src, scale, scratch), shape, kMode);
}
template <typename T, std::convertible_to<float> Scale,
          DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, Scale scale,
                   DequantParams shape) {
  AscendDequant<T, Scale, kMode>(dst, src, scale, lowering::ScratchArgument(), shape);
}
template <typename T, typename Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src,
                   const LocalTensor<Scale>& scale, const lowering::ScratchArgument& scratch,
                   uint32_t count) {
  IssueDequant(tilebench::CallSite("AscendDequant"),
               lowering::DequantizationOf<Scale>(dst, src, scale, scratch), count, scale.GetSize());
}
template <typename T, typename Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src,
                   const LocalTensor<Scale>& scale, uint32_t count) {
  AscendDequant<T, Scale, kMode>(dst, src, scale, lowering::ScratchArgument(), count);
}
template <typename T, typename Scale, DeQuantMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src,
                   const LocalTensor<Scale>& scale) {
  AscendDequant(dst, src, scale, src.GetSize());
}
// Deduced, so that a braced list is a DequantParams.
template <typename T, typename Scale, DeQuantMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW,
          typename Byte>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src,
                   const LocalTensor<Scale>& scale, const LocalTensor<Byte>& scratch) {
  AscendDequant(dst, src, scale, scratch, src.GetSize());
}

// scale * (src + offset), of a [k, n] matrix, or if it is transposed an [n, k] one. Tensors of
// scales and offsets have the same layout, with one value for each group along k.
template <typename In, typename Out, bool kIsTransposed>
void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<In>& src,
                     const lowering::Coefficients& offset, const lowering::Coefficients& scale,
                     const lowering::ScratchArgument& scratch, uint32_t k,
                     const AntiQuantShapeInfo& shape = {}) {
  static_assert(SupportType<In, int8_t, int4b_t>(), "AscendAntiQuant takes int8_t or int4b_t");
  lowering::IssueAntiQuant(tilebench::CallSite("AscendAntiQuant"),
                           {lowering::OperandOf(dst), src.address(), std::is_same_v<In, int4b_t>,
                            src.GetSize(), k, kIsTransposed, offset, scale, shape, scratch});
}
template <typename In, typename Out, bool kIsTransposed>
void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<In>& src,
                     const lowering::Coefficients& offset, const lowering::Coefficients& scale,
                     uint32_t k, const AntiQuantShapeInfo& shape = {}) {
  AscendAntiQuant<In, Out, kIsTransposed>(dst, src, offset, scale, lowering::ScratchArgument(), k,
                                          shape);
}
template <typename In, typename Out, bool kIsTransposed>
void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<In>& src,
                     const lowering::Coefficients& scale, const lowering::Scratch& scratch,
                     uint32_t k, const AntiQuantShapeInfo& shape = {}) {
  AscendAntiQuant<In, Out, kIsTransposed>(dst, src, 0.0, scale, scratch, k, shape);
}

// src * scale + offset, with every step in half. Each form comes with scratch and without.
#define TILEBENCH_QUANT_FORM(scratch, channels, count, ...)                                        \
  template <typename T, bool = false, const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG> \
  void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, __VA_ARGS__) {       \
    lowering::IssueQuant(tilebench::CallSite("AscendQuant"), kConfig, lowering::OperandOf(dst),    \
                         lowering::OperandOf(src), scale, offset, channels, count, scratch);       \
  }
#define TILEBENCH_QUANT(channels, count, ...)            \
  TILEBENCH_QUANT_FORM({}, channels, count, __VA_ARGS__) \
  TILEBENCH_QUANT_FORM(scratch, channels, count, const lowering::Scratch& scratch, __VA_ARGS__)
TILEBENCH_QUANT(0, count, float scale, float offset, uint32_t count)
TILEBENCH_QUANT(0, src.GetSize(), float scale, float offset)
TILEBENCH_QUANT(channels, count, const LocalTensor<T>& scale, std::type_identity_t<T> offset,
                uint32_t channels, uint32_t count)
TILEBENCH_QUANT(scale.GetSize(), src.GetSize(), const LocalTensor<T>& scale,
                std::type_identity_t<T> offset)
TILEBENCH_QUANT(channels, count, const LocalTensor<T>& scale, const LocalTensor<T>& offset,
                uint32_t channels, uint32_t /*offsets*/, uint32_t count)
TILEBENCH_QUANT(scale.GetSize(), src.GetSize(), const LocalTensor<T>& scale,
                const LocalTensor<T>& offset)
#undef TILEBENCH_QUANT
#undef TILEBENCH_QUANT_FORM

}  // namespace AscendC
