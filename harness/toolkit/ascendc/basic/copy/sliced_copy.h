#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/copy/moved_type.h"
#include "tilebench/toolkit/ascendc/basic/tensors.h"

namespace AscendC {

// What a copy takes of one axis, the innermost first: pieces from startIndex to endIndex inclusive,
// with gaps of `stride` between them. A piece is burstLen blocks on the first axis, else one index.
struct SliceInfo {
  constexpr SliceInfo(int64_t start = 0, int64_t end = ONE_BLK_SIZE - 1, int64_t gap = 0,
                      int64_t blocks = 1, int64_t length = 0)
      : startIndex(start), endIndex(end), stride(gap), burstLen(blocks), shapeValue(length) {}
  uint32_t startIndex;
  uint32_t endIndex;
  uint32_t stride;
  uint32_t burstLen;
  uint32_t shapeValue;  // the axis's length; with 0, the tensor's ShapeInfo gives it
};

}  // namespace AscendC

namespace tilebench::ascendc::detail {

struct SlicedTensor {
  Address address;
  AscendC::ShapeInfo shape;
  const AscendC::SliceInfo* slices;
};
void CopySlices(const Site& site, const SlicedTensor& to, const SlicedTensor& from, int64_t rank,
                MovedType type);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

template <typename T, template <typename> class To, template <typename> class From>
void DataCopy(const To<T>& dst, const From<T>& src, const SliceInfo* dst_slices,
              const SliceInfo* src_slices, uint32_t rank = 1) {
  lowering::CopySlices(
      tilebench::CallSite("DataCopy"), {dst.address(), dst.GetShapeInfo(), dst_slices},
      {src.address(), src.GetShapeInfo(), src_slices}, rank, lowering::MovedTypeOf<T>());
}

}  // namespace AscendC
