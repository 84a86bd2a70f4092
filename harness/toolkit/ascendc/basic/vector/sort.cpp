#include "tilebench/toolkit/ascendc/basic/vector/sort.h"

#include <algorithm>
#include <utility>

#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {

void IssueMerge(const Site& site, const Address& d, Merging merging,
                const AscendC::MrgSort4Info& params) {
  constexpr int64_t kMaxListLength = 4095;
  Program& program = Program::Current();
  merging.stops_early = params.ifExhaustedSuspension;
  int64_t bytes = 0;
  for (int list = 0; list < AscendC::MRG_SORT_ELEMENT_LEN; ++list) {
    merging.lengths[list] = (params.validBit >> list & 1) != 0 ? params.elementLengths[list] : 0;
    program.RequireRange(site, "a list's length", merging.lengths[list], 0, kMaxListLength);
    bytes += merging.lengths[list] * kRecordBytes;
  }
  for (int64_t repeat = 0; repeat < params.repeatTimes; ++repeat) {
    RegistersOf(program).merged_counts = MergeLists(site, merging, d + repeat * bytes);
    for (Address& list : merging.lists) list.offset += bytes;
  }
}

void SortFully(const Site& site, int64_t groups, const Address& d, const VectorOperand& scores,
               const Address& indices, const Address& scratch) {
  constexpr int kWays = AscendC::MRG_SORT_ELEMENT_LEN;
  const int64_t count = groups * kSortedTogether;
  Address from = d;
  Address to = scratch;
  SortGroups(site, groups, d, scores, indices);
  for (int64_t run = kSortedTogether; run < count; run *= kWays) {
    for (int64_t first = 0; first < count; first += kWays * run) {
      Merging merging{scores.dtype};
      for (int list = 0; list < kWays; ++list) {
        merging.lists[list] = from + (first + list * run) * kRecordBytes;
        merging.lengths[list] = std::clamp<int64_t>(count - first - list * run, 0, run);
      }
      MergeLists(site, merging, to + first * kRecordBytes);
    }
    std::swap(from, to);
  }
  if (from.offset != d.offset) Copy(site, {d, from, count * kRecordBytes});
}

void SplitRecords(const Site& site, int64_t groups, const VectorOperand& scores,
                  const Address& indices, const Address& records) {
  const int64_t size = SizeOf(scores.dtype);
  // Patterns over 8 elements: a score leads each record, and an index is its second word.
  const uint8_t firsts = size == 2 ? 0x11 : 0x55;
  constexpr uint8_t kSeconds = 0xAA;
  Compact(site, {groups, kRepeatBytes / size, firsts}, scores.address,
          {records, scores.dtype, 1, 8});
  Compact(site, {groups, 2 * kSortedTogether, kSeconds}, indices, {records, DType::kUint32, 1, 8});
}

}  // namespace tilebench::ascendc::detail

void AscendC::GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third,
                               uint16_t& fourth) {
  const auto& counts = lowering::RegistersOf().merged_counts;
  first = counts[0];
  second = counts[1];
  third = counts[2];
  fourth = counts[3];
}
