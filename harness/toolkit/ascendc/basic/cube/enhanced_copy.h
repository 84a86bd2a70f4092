#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/copy/data_copy.h"

// The ways between L0C and UB on a chip without a Fixpipe, where the vector unit moves the sums.

enum pad_t : uint8_t { PAD_NONE };

namespace AscendC {

// What blockLen counts, and a gap in L0C: fractals of 16 x 16, or their first rows.
enum class BlockMode : uint8_t {
  BLOCK_MODE_NORMAL,
  BLOCK_MODE_MATRIX,
  BLOCK_MODE_VECTOR,
  BLOCK_MODE_SMALL_CHANNEL,
  BLOCK_MODE_DEPTHWISE,
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

// Every other path ignores these.
struct DataCopyEnhancedParams {
  constexpr DataCopyEnhancedParams(BlockMode mode = BlockMode::BLOCK_MODE_NORMAL,
                                   DeqScale scale = DeqScale::DEQ_NONE, uint64_t value = 0,
                                   uint8_t store_mode = 0, bool relu = false, pad_t pad = PAD_NONE,
                                   uint64_t pad_value = 0)
      : blockMode(mode),
        deqScale(scale),
        deqValue(value),
        sidStoreMode(store_mode),
        isRelu(relu),
        padMode(pad),
        padValue(pad_value) {}
  BlockMode blockMode;
  DeqScale deqScale;
  uint64_t deqValue;
  uint8_t sidStoreMode;
  bool isRelu;
  pad_t padMode;
  uint64_t padValue;
  uint64_t deqTensorAddr = 0;
};

}  // namespace AscendC

namespace tilebench::ascendc::detail {

struct MovedTensor {
  Address address;
  MovedType element;
};
void CopyEnhanced(const Site& site, const MovedTensor& to, const MovedTensor& from,
                  const AscendC::DataCopyParams& params,
                  const AscendC::DataCopyEnhancedParams& enhanced);
void BroadcastIntoSums(const Site& site, const MovedTensor& to, const MovedTensor& from,
                       const AscendC::DataCopyParams& params);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

template <typename T, typename U, template <typename> class To, template <typename> class From>
void DataCopy(const To<T>& dst, const From<U>& src, const DataCopyParams& params,
              const DataCopyEnhancedParams& enhanced) {
  lowering::CopyEnhanced(tilebench::CallSite("DataCopy"),
                         {dst.address(), lowering::MovedTypeOf<T>()},
                         {src.address(), lowering::MovedTypeOf<U>()}, params, enhanced);
}

// Each 16 elements fill the rows of one fractal of L0C.
template <typename T, typename U>
void BroadCastVecToMM(const LocalTensor<T>& dst, const LocalTensor<U>& src, int32_t count,
                      uint8_t length, uint8_t src_gap, uint8_t dst_gap) {
  lowering::BroadcastIntoSums(
      tilebench::CallSite("BroadCastVecToMM"), {dst.address(), lowering::MovedTypeOf<T>()},
      {src.address(), lowering::MovedTypeOf<U>()}, {count, length, src_gap, dst_gap});
}

}  // namespace AscendC
