#include "tilebench/toolkit/ascendc/basic/vector/sort.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "tilebench/chip/device/architecture.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"
#include "tilebench/toolkit/ascendc/basic/sync.h"

namespace tilebench::ascendc::detail {
namespace {

constexpr int kWays = AscendC::MRG_SORT_ELEMENT_LEN;
constexpr int64_t kGroupBytes = kSortedTogether * kRecordBytes;

// Records are longer than what they are made of, so they may overtake a source that they share
// memory with. `step` is the source's bytes for each group.
void CheckOvertaking(const Site& site, int64_t groups, const Address& d, const char* name,
                     const Address& source, int64_t step) {
  for (int64_t done = 1; done < groups; ++done) {
    if (!CheckOverlap(site, {"the records that are written first", d, done * kGroupBytes},
                      {name, source + done * step, step})) {
      return;
    }
  }
}

// A chip repeats a merge only over four equal lists that follow one another.
bool CanRepeat(const Merging& merging) {
  for (int list = 1; list < kWays; ++list) {
    if (merging.lengths[list] != merging.lengths[0] ||
        merging.lists[list].offset !=
            merging.lists[0].offset + list * merging.lengths[0] * kRecordBytes) {
      return false;
    }
  }
  return !merging.stops_early;
}

}  // namespace

void RequireRecords(const Site& site, DType dtype) {
  if (Program::Current().architecture().library.sorts_proposals) {
    Unsupported("sorts of region proposals");
  }
  RequireCall(site, "Sort", dtype);
}

void SortEachGroup(const Site& site, int64_t groups, const Address& d, const VectorOperand& scores,
                   const Address& indices) {
  RequireCall(site, "Sort32", scores.dtype);
  Program::Current().RequireRange(site, "the number of repeats", groups, 0, UINT8_MAX);
  if (!Program::Current().Runs(CoreKind::kVector, site)) return;
  SortGroups(site, groups, d, scores, indices);
  CheckOvertaking(site, groups, d, "later scores", scores.address,
                  kSortedTogether * SizeOf(scores.dtype));
  CheckOvertaking(site, groups, d, "later indices", indices, kSortedTogether * sizeof(uint32_t));
}

void IssueMerge(const Site& site, const Address& d, Merging merging,
                const AscendC::MrgSort4Info& params) {
  constexpr int64_t kMaxListLength = 4095;
  Program& program = Program::Current();
  RequireCall(site, "MrgSort", merging.dtype);
  if (!program.Runs(CoreKind::kVector, site)) return;
  program.RequireRange(site, "the number of repeats", params.repeatTimes, 0, UINT8_MAX);
  if (params.validBit != 0b11 && params.validBit != 0b111 && params.validBit != 0b1111) {
    program.Fault(FindingKind::kIllegalInstruction, site,
                  fmt::format("validBit is {}, and the hardware takes 3, 7 or 15: the first two, "
                              "three or four lists",
                              params.validBit));
  }
  merging.stops_early = params.ifExhaustedSuspension;
  int64_t bytes = 0;
  for (int list = 0; list < kWays; ++list) {
    merging.lengths[list] = (params.validBit >> list & 1) != 0 ? params.elementLengths[list] : 0;
    program.RequireRange(site, "a list's length", merging.lengths[list], 0, kMaxListLength);
    if (merging.lengths[list] == 0) continue;
    RequireMultiple(site, "a list's offset in UB", merging.lists[list].offset, kRecordBytes);
    bytes += merging.lengths[list] * kRecordBytes;
  }
  if (params.repeatTimes > 1 && !CanRepeat(merging)) {
    program.Fault(FindingKind::kIllegalInstruction, site,
                  "a chip repeats a merge only over four lists of one length that follow one "
                  "another, and only without ifExhaustedSuspension");
  }
  for (int64_t repeat = 0; repeat < params.repeatTimes; ++repeat) {
    const auto& taken = RegistersOf(program).merged_counts =
        MergeLists(site, merging, d + repeat * bytes);
    const int64_t written = repeat * bytes + std::reduce(taken.begin(), taken.end()) * kRecordBytes;
    for (int list = 0; list < kWays; ++list) {
      CheckOverlap(site, {"dst", d, written},
                   {"a list", merging.lists[list], merging.lengths[list] * kRecordBytes});
      merging.lists[list].offset += bytes;
    }
  }
}

void SortFully(const Site& site, int64_t groups, const Address& d, const VectorOperand& scores,
               const Address& indices, const Address& scratch) {
  SortEachGroup(site, groups, d, scores, indices);
  if (groups == 0 || !Program::Current().Runs(CoreKind::kVector, site)) return;
  const int64_t count = groups * kSortedTogether;
  const int64_t bytes = count * kRecordBytes;
  Address from = d;
  Address to = scratch;
  for (int64_t run = kSortedTogether; run < count; run *= kWays) {
    OrderVectors(site);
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
  OrderVectors(site);
  if (from.offset != d.offset) Copy(site, {d, from, bytes});
  if (CheckOverlap(site, {"tmp", scratch, bytes}, {"dst", d, bytes})) {
    LeaveGarbage(site, scratch, bytes);
  }
  OrderVectors(site);
}

void SplitRecords(const Site& site, int64_t groups, const VectorOperand& scores,
                  const Address& indices, const Address& records) {
  RequireRecords(site, scores.dtype);
  Program::Current().RequireRange(site, "the number of repeats", groups, 0, UINT8_MAX);
  if (!Program::Current().Runs(CoreKind::kVector, site)) return;
  const int64_t size = SizeOf(scores.dtype);
  // Patterns over 8 elements: a score leads each record, and an index is its second word.
  const uint8_t firsts = size == 2 ? 0x11 : 0x55;
  constexpr uint8_t kSeconds = 0xAA;
  Compact(site, {groups, kRepeatBytes / size, firsts}, scores.address,
          {records, scores.dtype, 1, 8});
  // The indices are taken out second, from records that must still be whole.
  CheckOverlap(site, {"dstValue", scores.address, groups * kSortedTogether * size},
               {"sorted", records, groups * kGroupBytes});
  OrderVectors(site);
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
