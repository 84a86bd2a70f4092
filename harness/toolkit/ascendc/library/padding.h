#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "tilebench/toolkit/ascendc/basic/vector/lanes.h"
#include "tilebench/toolkit/ascendc/library/library_tilings.h"
#include "tilebench/toolkit/ascendc/library/scratch.h"

// High-level calls that add padding to a tensor, or take it away.
namespace AscendC {

struct PadParams {
  constexpr PadParams() = default;
  constexpr PadParams(uint16_t left, uint16_t right, int32_t value)
      : leftPad(left), rightPad(right), padValue(value) {}
  uint16_t leftPad = 0;
  uint16_t rightPad = 0;
  int32_t padValue = 0;
};
struct UnPadParams {
  constexpr UnPadParams() = default;
  constexpr UnPadParams(uint16_t left, uint16_t right) : leftPad(left), rightPad(right) {}
  uint16_t leftPad = 0;  // has no effect
  uint16_t rightPad = 0;
};

// As much of the vendor's layouts as TransData takes: flat lists of sizes.
template <typename Sizes, typename Steps>
struct Layout {
  [[nodiscard]] constexpr Sizes GetShape() const { return sizes; }
  [[nodiscard]] constexpr Steps GetStride() const { return steps; }
  Sizes sizes;
  Steps steps;
};
template <std::integral... Integers>
constexpr std::array<int64_t, sizeof...(Integers)> MakeShape(Integers... sizes) {
  return {static_cast<int64_t>(sizes)...};
}
template <std::integral... Integers>
constexpr auto MakeStride(Integers... steps) {
  return MakeShape(steps...);
}
template <size_t kRank, size_t kSteps>
constexpr auto MakeLayout(const std::array<int64_t, kRank>& sizes,
                          const std::array<int64_t, kSteps>& steps) {
  return Layout<std::array<int64_t, kRank>, std::array<int64_t, kSteps>>{sizes, steps};
}

template <typename From, typename To>
struct TransDataParams {
  From srcLayout;
  To dstLayout;
};

}  // namespace AscendC

namespace tilebench::ascendc::detail {

void IssuePad(const Site& site, const AscendC::PadTiling& tiling, const AscendC::PadParams& pad,
              const VectorOperand& d, const VectorOperand& a, const ScratchArgument& scratch);
void IssueUnPad(const Site& site, const AscendC::UnPadTiling& tiling, int64_t right,
                const VectorOperand& d, const VectorOperand& a);
void IssueTransData(const Site& site, const AscendC::TransDataConfig& formats,
                    std::span<const int64_t> to, std::span<const int64_t> from,
                    const VectorOperand& d, const VectorOperand& a, const ScratchArgument& scratch);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

template <typename T>
void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& pad,
         const lowering::ScratchArgument& scratch, const PadTiling& tiling) {
  IssuePad(tilebench::CallSite("Pad"), tiling, pad, lowering::OperandOf(dst),
           lowering::OperandOf(src), scratch);
}
template <typename T>
void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& pad,
         const PadTiling& tiling) {
  Pad(dst, src, pad, {}, tiling);
}

template <typename T>
void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& pad,
           const UnPadTiling& tiling) {
  lowering::IssueUnPad(tilebench::CallSite("UnPad"), tiling, pad.rightPad, lowering::OperandOf(dst),
                       lowering::OperandOf(src));
}
template <typename T>
void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& pad,
           const lowering::Scratch& /*unused*/, const UnPadTiling& tiling) {
  UnPad(dst, src, pad, tiling);
}

// Between NCDHW, whose planes of H x W are padded to a block, and NDC1HWC0 or FRACTAL_Z_3D.
template <const TransDataConfig& kConfig, typename T, typename From, typename To>
void TransData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
               const lowering::ScratchArgument& scratch, const TransDataParams<From, To>& shapes) {
  IssueTransData(tilebench::CallSite("TransData"), kConfig, shapes.dstLayout.sizes,
                 shapes.srcLayout.sizes, lowering::OperandOf(dst), lowering::OperandOf(src),
                 scratch);
}
template <const TransDataConfig& kConfig, typename T, typename From, typename To>
void TransData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
               const TransDataParams<From, To>& shapes) {
  TransData<kConfig>(dst, src, {}, shapes);
}

}  // namespace AscendC
