#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/vector/lanes.h"

namespace AscendC {

enum class ReduceType : uint8_t { SUM, MAX, MIN };
enum class ReduceOrder : uint8_t {
  ORDER_VALUE_INDEX,
  ORDER_INDEX_VALUE,
  ORDER_ONLY_VALUE,
  ORDER_ONLY_INDEX,
};

}  // namespace AscendC

namespace tilebench::ascendc::detail {

constexpr Reduction ReductionOf(AscendC::ReduceType type, Reduction::Group group,
                                AscendC::ReduceOrder order, int64_t repeat_stride = 1) {
  constexpr VectorOp kOps[] = {VectorOp::kAdd, VectorOp::kMax, VectorOp::kMin};
  const bool has_index = type != AscendC::ReduceType::SUM && group >= Reduction::Group::kRepeat;
  return {kOps[static_cast<int>(type)], group,
          has_index ? static_cast<Reduction::Output>(order) : Reduction::Output::kValue,
          repeat_stride};
}

// One result for each group, by the chip's rules.
void ReduceGroups(const Site& site, const Reduction& reduction, const Lanes& lanes,
                  const Address& d, const VectorOperand& a);
// One result for everything, which the scalar unit has seen when the call returns.
void ReduceAll(const Site& site, AscendC::ReduceType type, bool with_index, const Lanes& lanes,
               const Address& d, const VectorOperand& a, const Address& work);

// The last reduction's result over all its repeats, once the vector unit has it.
double ReducedValue(const Site& site, int64_t* index = nullptr);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

#define TILEBENCH_REDUCE_ALL(Name, kType)                                                     \
  template <typename T, bool kSetsMask = true>                                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work, \
            int32_t count, bool with_index = false) {                                         \
    const tilebench::Site site = tilebench::CallSite(#Name);                                  \
    lowering::ReduceAll(site, ReduceType::kType, with_index,                                  \
                        lowering::CountedLanes(site, count, kSetsMask), dst.address(),        \
                        lowering::OperandOf(src), work.address());                            \
  }                                                                                           \
  template <typename T>                                                                       \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work, \
            lowering::Mask mask, int32_t repeats, int32_t repeat_stride,                      \
            bool with_index = false) {                                                        \
    const tilebench::Site site = tilebench::CallSite(#Name);                                  \
    lowering::ReduceAll(site, ReduceType::kType, with_index,                                  \
                        lowering::LanesOf(site, mask, repeats, sizeof(T)), dst.address(),     \
                        lowering::OperandOf(src, 1, repeat_stride), work.address());          \
  }
TILEBENCH_REDUCE_ALL(ReduceSum, SUM)
TILEBENCH_REDUCE_ALL(ReduceMax, MAX)
TILEBENCH_REDUCE_ALL(ReduceMin, MIN)
#undef TILEBENCH_REDUCE_ALL

// One result for each group of lanes. The older names differ in the order of two arguments.
#define TILEBENCH_MASK_FIRST lowering::Mask mask, int32_t repeats
#define TILEBENCH_REPEATS_FIRST int32_t repeats, lowering::Mask mask
#define TILEBENCH_REDUCE_GROUPS(Name, type, kGroup, LANES, ...)                                    \
  template <__VA_ARGS__, bool kSetsMask = true>                                                    \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, LANES, int32_t dst_stride,       \
            int32_t block_stride, int32_t repeat_stride,                                           \
            ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {                                  \
    const tilebench::Site site = tilebench::CallSite(#Name);                                       \
    lowering::ReduceGroups(                                                                        \
        site, lowering::ReductionOf(type, tilebench::Reduction::Group::kGroup, order, dst_stride), \
        lowering::LanesOf<kSetsMask>(site, mask, repeats, sizeof(T)), dst.address(),               \
        lowering::OperandOf(src, block_stride, repeat_stride));                                    \
  }
TILEBENCH_REDUCE_GROUPS(ReduceRepeat, kType, kRepeat, TILEBENCH_MASK_FIRST, ReduceType kType,
                        typename T, typename = T)
TILEBENCH_REDUCE_GROUPS(ReduceDataBlock, kType, kBlock, TILEBENCH_MASK_FIRST, ReduceType kType,
                        typename T, typename = T)
TILEBENCH_REDUCE_GROUPS(ReducePairElem, kType, kPair, TILEBENCH_MASK_FIRST, ReduceType kType,
                        typename T, typename = T)
TILEBENCH_REDUCE_GROUPS(WholeReduceSum, ReduceType::SUM, kRepeat, TILEBENCH_MASK_FIRST, typename T)
TILEBENCH_REDUCE_GROUPS(WholeReduceMax, ReduceType::MAX, kRepeat, TILEBENCH_MASK_FIRST, typename T)
TILEBENCH_REDUCE_GROUPS(WholeReduceMin, ReduceType::MIN, kRepeat, TILEBENCH_MASK_FIRST, typename T)
TILEBENCH_REDUCE_GROUPS(BlockReduceSum, ReduceType::SUM, kBlock, TILEBENCH_REPEATS_FIRST,
                        typename T)
TILEBENCH_REDUCE_GROUPS(BlockReduceMax, ReduceType::MAX, kBlock, TILEBENCH_REPEATS_FIRST,
                        typename T)
TILEBENCH_REDUCE_GROUPS(BlockReduceMin, ReduceType::MIN, kBlock, TILEBENCH_REPEATS_FIRST,
                        typename T)
TILEBENCH_REDUCE_GROUPS(PairReduceSum, ReduceType::SUM, kPair, TILEBENCH_REPEATS_FIRST, typename T)
#undef TILEBENCH_MASK_FIRST
#undef TILEBENCH_REPEATS_FIRST
#undef TILEBENCH_REDUCE_GROUPS

template <typename T, bool kSetsMask = true>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats,
                     int32_t mask, int32_t /*dst_block_stride*/, int32_t block_stride,
                     int32_t dst_stride, int32_t repeat_stride) {
  WholeReduceSum<T, kSetsMask>(dst, src, mask, repeats, dst_stride, block_stride, repeat_stride,
                               ReduceOrder::ORDER_ONLY_VALUE);
}

template <typename T>
T GetReduceRepeatSumSpr() {
  return static_cast<T>(lowering::ReducedValue(lowering::CheckedSite<T>("GetReduceRepeatSumSpr")));
}

template <typename T>
T GetAccVal() {
  return GetReduceRepeatSumSpr<T>();
}

// The same, as the bits of the type that was summed.
int64_t GetAccVal();

// The index comes as an unsigned integer in the bits of a T.
template <typename T>
void GetReduceRepeatMaxMinSpr(T& value, T& index) {
  int64_t position = 0;
  value = static_cast<T>(lowering::ReducedValue(
      lowering::CheckedSite<T>("GetReduceRepeatMaxMinSpr", "GetReduceRepeatMaxMinSpr.with_index"),
      &position));
  std::memcpy(static_cast<void*>(&index), &position, sizeof index);
}

template <typename T>
void GetReduceRepeatMaxMinSpr(T& value) {
  value = static_cast<T>(lowering::ReducedValue(
      lowering::CheckedSite<T>("GetReduceRepeatMaxMinSpr", "GetReduceRepeatMaxMinSpr.value_only")));
}
template <typename T>
void GetReduceMaxMinCount(T& value, T& index) {
  GetReduceRepeatMaxMinSpr(value, index);
}
template <typename T>
void GetReduceMaxMinCount(T& value) {
  GetReduceRepeatMaxMinSpr(value);
}

}  // namespace AscendC
