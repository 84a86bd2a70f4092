#pragma once

#include <cstdint>

#include "tilebench/chip/emulator/shuffle.h"
#include "tilebench/toolkit/ascendc/basic/vector/lanes.h"

// Descending sorts of (score, index) records.
namespace AscendC {

constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;

struct MrgSort4Info {
  MrgSort4Info() = default;
  MrgSort4Info(const uint16_t lengths[MRG_SORT_ELEMENT_LEN], bool stops_early, uint16_t valid,
               uint16_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(stops_early),
        validBit(valid),
        repeatTimes(repeats) {}
  uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0;
  uint16_t repeatTimes = 1;
};

template <typename T>
struct MrgSortSrcList {
  LocalTensor<T> src1;
  LocalTensor<T> src2;
  LocalTensor<T> src3;
  LocalTensor<T> src4;
};

}  // namespace AscendC

namespace tilebench::ascendc::detail {

void SortEachGroup(const Site& site, int64_t groups, const Address& d, const VectorOperand& scores,
                   const Address& indices);
// For the calls that another kind of chip has too, with another kind of record.
void RequireRecords(const Site& site, DType dtype);
// Takes the lengths from `params`.
void IssueMerge(const Site& site, const Address& d, Merging merging,
                const AscendC::MrgSort4Info& params);
// Sorts each group, then merges four runs at a time, to and fro between d and `scratch`.
void SortFully(const Site& site, int64_t groups, const Address& d, const VectorOperand& scores,
               const Address& indices, const Address& scratch);
void SplitRecords(const Site& site, int64_t groups, const VectorOperand& scores,
                  const Address& indices, const Address& records);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

template <typename T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores,
            const LocalTensor<uint32_t>& indices, int32_t repeats) {
  lowering::SortEachGroup(tilebench::CallSite("Sort32"), repeats, dst.address(),
                          lowering::OperandOf(scores), indices.address());
}

template <typename T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists,
             const MrgSort4Info& params) {
  lowering::IssueMerge(
      tilebench::CallSite("MrgSort"), dst.address(),
      {lowering::DTypeOf<T>(),
       {lists.src1.address(), lists.src2.address(), lists.src3.address(), lists.src4.address()}},
      params);
}

// How many records the last MrgSort took from each list.
void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth);

template <typename T, bool kStopsEarly = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& lists, const uint16_t* lengths,
             uint32_t* taken, uint16_t valid, int32_t repeats) {
  lowering::RequireRecords(tilebench::CallSite("MrgSort"), lowering::DTypeOf<T>());
  MrgSort(dst, lists, MrgSort4Info(lengths, kStopsEarly, valid, repeats));
  uint16_t counts[MRG_SORT_ELEMENT_LEN];
  GetMrgSortResult(counts[0], counts[1], counts[2], counts[3]);
  for (int i = 0; kStopsEarly && i < MRG_SORT_ELEMENT_LEN; ++i) taken[i] = counts[i];
}

// These chips sort plain scores, so there is nothing to prepare.
template <typename T>
void Concat(LocalTensor<T>& prepared, const LocalTensor<T>& scores,
            const LocalTensor<T>& /*scratch*/, int32_t /*repeats*/) {
  prepared = scores;
}

template <typename T, bool kWhole>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores,
          const LocalTensor<uint32_t>& indices, const LocalTensor<T>& scratch, int32_t repeats) {
  lowering::RequireRecords(tilebench::CallSite("Sort"), lowering::DTypeOf<T>());
  if (!kWhole) return Sort32(dst, scores, indices, repeats);
  lowering::SortFully(tilebench::CallSite("Sort"), repeats, dst.address(),
                      lowering::OperandOf(scores), indices.address(), scratch.address());
}

template <typename T>
void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
             const LocalTensor<T>& sorted, int32_t repeats) {
  lowering::SplitRecords(tilebench::CallSite("Extract"), repeats, lowering::OperandOf(scores),
                         indices.address(), sorted.address());
}

// In elements of T, for this many records.
template <typename T>
constexpr uint32_t GetSortLen(uint32_t records) {
  return records * tilebench::kRecordBytes / sizeof(T);
}
template <typename T>
constexpr uint32_t GetSortOffset(uint32_t records) {
  return GetSortLen<T>(records);
}

}  // namespace AscendC
