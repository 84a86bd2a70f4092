#pragma once

#include <cstdint>

#include "tilebench/chip/emulator/shuffle.h"
#include "tilebench/toolkit/ascendc/basic/vector/lanes.h"

namespace tilebench::ascendc::detail {

// In counter mode, the mask counts the elements of each repeat.
void CopyRepeats(const Site& site, const Lanes& lanes, int64_t repeats, VectorOperand d,
                 VectorOperand a);
// The bits for every 8 elements, of GatherMask's pattern of this number.
uint8_t BuiltInPattern(const Site& site, int64_t number);
// Between NCHW and NHWC, in `scratch_tiles` tiles of scratch.
void TransposeImages(const Site& site, const Reshaping& reshaping, const VectorOperand& d,
                     const Address& a, const Address& scratch, int64_t scratch_tiles);

}  // namespace tilebench::ascendc::detail

// Vector calls that fill or move elements, and compute nothing.
namespace AscendC {

template <typename T, bool = true>
void Duplicate(const LocalTensor<T>& dst, const std::type_identity_t<T>& value, int32_t count) {
  Broadcast(lowering::CheckedSite<T>("Duplicate"), lowering::PatternOf(value),
            lowering::CountedLanes(count), lowering::OperandOf(dst));
}

template <typename T, bool kSetsMask = true>
void Duplicate(const LocalTensor<T>& dst, const std::type_identity_t<T>& value, lowering::Mask mask,
               uint8_t repeats, uint16_t block_stride, uint8_t repeat_stride) {
  const tilebench::Site site = lowering::CheckedSite<T>("Duplicate");
  Broadcast(site, lowering::PatternOf(value),
            lowering::LanesOf<kSetsMask>(site, mask, repeats, sizeof(T)),
            lowering::OperandOf(dst, block_stride, repeat_stride));
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, const std::type_identity_t<T>& first,
                    uint32_t count) {
  const tilebench::Site site = lowering::CheckedSite<T>("CreateVecIndex");
  Enumerate(site, lowering::PatternOf(first), {count}, lowering::OperandOf(dst));
  lowering::SpoilMask(site);
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, const std::type_identity_t<T>& first,
                    lowering::Mask mask, uint8_t repeats, uint16_t block_stride,
                    uint8_t repeat_stride) {
  const tilebench::Site site = lowering::CheckedSite<T>("CreateVecIndex");
  Enumerate(site, lowering::PatternOf(first), lowering::LanesOf(site, mask, repeats, sizeof(T)),
            lowering::OperandOf(dst, block_stride, repeat_stride));
  lowering::SpoilMask(site);
}

struct CopyRepeatParams {
  constexpr CopyRepeatParams(int64_t dst_block = 1, int64_t src_block = 1, int64_t dst_repeat = 8,
                             int64_t src_repeat = 8)
      : dstStride(dst_block),
        srcStride(src_block),
        dstRepeatSize(dst_repeat),
        srcRepeatSize(src_repeat) {}
  uint16_t dstStride;
  uint16_t srcStride;
  uint16_t dstRepeatSize;
  uint16_t srcRepeatSize;
};

// The 910B's toolkit lacks this form. The empty pack makes it lose to a kernel's own.
template <typename T, bool = true, typename... None>
requires(sizeof...(None) == 0) void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                         uint32_t count, None... /*none*/) {
  Apply(lowering::CheckedSite<T>("Copy", "Copy.by_count"), {}, {count}, lowering::OperandOf(dst),
        lowering::OperandOf(src));
}

template <typename T, bool kSetsMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, lowering::Mask mask,
          uint8_t repeats, const CopyRepeatParams& strides) {
  const tilebench::Site site = lowering::CheckedSite<T>("Copy");
  lowering::CopyRepeats(site, lowering::LanesOf<kSetsMask>(site, mask, repeats, sizeof(T)), repeats,
                        lowering::OperandOf(dst, strides.dstStride, strides.dstRepeatSize),
                        lowering::OperandOf(src, strides.srcStride, strides.srcRepeatSize));
}

struct BrcbRepeatParams {
  constexpr BrcbRepeatParams(int64_t block = 1, int64_t repeat = 8)
      : dstBlkStride(block), dstRepStride(repeat) {}
  uint16_t dstBlkStride;
  uint16_t dstRepStride;
};

template <typename T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeats,
          const BrcbRepeatParams& strides) {
  ResetMask();
  BroadcastBlocks(lowering::CheckedSite<T>("Brcb"), repeats,
                  lowering::OperandOf(dst, strides.dstBlkStride, strides.dstRepStride),
                  src.address());
}

// The offsets and the base are in bytes.
template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
            const LocalTensor<uint32_t>& offsets, uint32_t base, uint32_t count) {
  const tilebench::Site site = lowering::CheckedSite<T>("Gather");
  GatherLanes(site, {count}, lowering::OperandOf(dst), src.address() + base, offsets.address());
  lowering::SpoilMask(site);
}

template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
            const LocalTensor<uint32_t>& offsets, uint32_t base, lowering::Mask mask,
            uint8_t repeats, uint16_t repeat_stride) {
  const tilebench::Site site = lowering::CheckedSite<T>("Gather");
  GatherLanes(site, lowering::LanesOf(site, mask, repeats, sizeof(T)),
              lowering::OperandOf(dst, 1, repeat_stride), src.address() + base, offsets.address());
}

struct GatherRepeatParams {
  constexpr GatherRepeatParams(int64_t block = 1, int64_t repeat = 8)
      : dstBlkStride(block), dstRepStride(repeat) {}
  uint8_t dstBlkStride;  // 0 counts as 1
  uint16_t dstRepStride;
};

// Each repeat takes 8 whole blocks, at offsets in bytes.
template <typename T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src,
             const LocalTensor<uint32_t>& offsets, uint8_t repeats,
             const GatherRepeatParams& strides) {
  ResetMask();
  GatherBlocks(lowering::CheckedSite<T>("Gatherb"), repeats,
               lowering::OperandOf(dst, Std::max(strides.dstBlkStride, 1), strides.dstRepStride),
               src.address(), offsets.address());
}

struct GatherMaskParams {
  constexpr GatherMaskParams(int64_t block = 1, int64_t repeats = 0, int64_t repeat = 8,
                             int64_t pattern_repeat = 8)
      : src0BlockStride(block),
        repeatTimes(repeats),
        src0RepeatStride(repeat),
        src1RepeatStride(pattern_repeat) {}
  uint8_t src0BlockStride;
  uint16_t repeatTimes;
  uint16_t src0RepeatStride;
  uint8_t src1RepeatStride;
};

// `pattern` is a tensor of bits, or the number of a built-in pattern. With `counts`, each repeat
// takes `mask` elements instead of 256 bytes.
template <typename T, typename = void, typename Bits>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Bits& pattern,
                bool counts, uint32_t mask, const GatherMaskParams& params, uint64_t& kept) {
  const tilebench::Site site = lowering::CheckedSite<T>("GatherMask");
  tilebench::Compaction compaction{
      params.repeatTimes, counts ? mask : ONE_REPEAT_BYTE_SIZE / static_cast<int64_t>(sizeof(T))};
  if constexpr (std::is_integral_v<Bits>) {
    compaction.fixed_bits = lowering::BuiltInPattern(site, pattern);
  } else {
    compaction.bits = pattern.address();
    compaction.bits_pitch = params.src1RepeatStride * tilebench::kBlockBytes;
  }
  kept = Compact(site, compaction, dst.address(),
                 lowering::OperandOf(src, params.src0BlockStride, params.src0RepeatStride));
  lowering::KeptCount() = static_cast<int64_t>(kept);
  SetMaskNorm();
  if (counts) lowering::SpoilMask(site);
}

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

struct TransDataTo5HDParams {
  constexpr TransDataTo5HDParams(bool dst_high = false, bool src_high = false, int64_t repeats = 1,
                                 int64_t dst_repeat = 0, int64_t src_repeat = 0)
      : dstHighHalf(dst_high),
        srcHighHalf(src_high),
        repeatTimes(repeats),
        dstRepStride(dst_repeat),
        srcRepStride(src_repeat) {}
  bool dstHighHalf;
  bool srcHighHalf;
  uint8_t repeatTimes;
  uint16_t dstRepStride;
  uint16_t srcRepStride;
};

template <typename T>
void TransDataTo5HD(const LocalTensor<T> (&dst)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&src)[NCHW_CONV_ADDR_LIST_SIZE],
                    const TransDataTo5HDParams& params) {
  tilebench::BlockTransposition turn{.element_bytes = sizeof(T),
                                     .repeats = params.repeatTimes,
                                     .to_pitch = params.dstRepStride * tilebench::kBlockBytes,
                                     .from_pitch = params.srcRepStride * tilebench::kBlockBytes,
                                     .to_high_half = params.dstHighHalf,
                                     .from_high_half = params.srcHighHalf};
  // A documented quirk: a lone repeat starts one stride in.
  const int64_t skipped = params.repeatTimes == 1 ? 1 : 0;
  for (int i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
    turn.to[i] = dst[i].address() + skipped * turn.to_pitch;
    turn.from[i] = src[i].address() + skipped * turn.from_pitch;
  }
  TransposeBlockLists(lowering::CheckedSite<T>("TransDataTo5HD"), turn);
}

// The lists hold what GetPhyAddr gives.
template <typename T>
void TransDataTo5HD(const uint64_t* dst, const uint64_t* src, const TransDataTo5HDParams& params) {
  LocalTensor<T> to[NCHW_CONV_ADDR_LIST_SIZE];
  LocalTensor<T> from[NCHW_CONV_ADDR_LIST_SIZE];
  for (int i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
    to[i] = LocalTensor<T>(TPosition::VECCALC, dst[i], 0);
    from[i] = LocalTensor<T>(TPosition::VECCALC, src[i], 0);
  }
  TransDataTo5HD(to, from, params);
}

// A 16 x 16 matrix.
template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
  static_assert(sizeof(T) == 2, "Transpose takes 16-bit elements");
  tilebench::BlockTransposition turn;
  for (int row = 0; row < BLOCK_CUBE; ++row) {
    turn.to[row] = dst[row * BLOCK_CUBE].address();
    turn.from[row] = src[row * BLOCK_CUBE].address();
  }
  TransposeBlockLists(lowering::CheckedSite<T>("Transpose"), turn);
}

enum class TransposeType : uint8_t {
  TRANSPOSE_TYPE_NONE,
  TRANSPOSE_NZ2ND_0213,
  TRANSPOSE_NZ2NZ_0213,
  TRANSPOSE_NZ2NZ_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITHOUT_N,
  TRANSPOSE_NZ2NZ_012_WITHOUT_N,
  TRANSPOSE_ND2ND_ONLY,
  TRANSPOSE_ND_UB_GM,
  TRANSPOSE_GRAD_ND_UB_GM,
  TRANSPOSE_ND2ND_B16,
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW
};
struct TransposeParamsExt {
  constexpr TransposeParamsExt(int64_t n = 0, int64_t c = 0, int64_t h = 0, int64_t w = 0,
                               TransposeType type = TransposeType::TRANSPOSE_ND2ND_B16)
      : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}
  uint16_t nSize;
  uint16_t cSize;
  uint16_t hSize;
  uint16_t wSize;
  TransposeType transposeType;
};

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
               const LocalTensor<uint8_t>& scratch, const TransposeParamsExt& params) {
  using enum TransposeType;
  const TransposeType type = params.transposeType;
  const int64_t pixels = int64_t{params.hSize} * params.wSize;
  const int64_t channels = params.cSize;
  if (type == TRANSPOSE_ND2ND_B16) {
    Reshape(lowering::CheckedSite<T>("Transpose"), {BLOCK_CUBE, BLOCK_CUBE, 1, BLOCK_CUBE},
            lowering::OperandOf(dst), src.address());
  } else if (type == TRANSPOSE_NCHW2NHWC || type == TRANSPOSE_NHWC2NCHW) {
    const bool to_nhwc = type == TRANSPOSE_NCHW2NHWC;
    const int64_t rows = to_nhwc ? pixels : channels;
    lowering::TransposeImages(lowering::CheckedSite<T>("Transpose", "Transpose.NCHW"),
                              {rows, to_nhwc ? channels : pixels, 1, rows, params.nSize},
                              lowering::OperandOf(dst), src.address(), scratch.address(),
                              to_nhwc ? channels + 2 : 2 * channels + 1);
  } else if (type != TRANSPOSE_TYPE_NONE) {
    lowering::Unsupported("this transposeType in a TransposeParamsExt");
  }
}

}  // namespace AscendC
