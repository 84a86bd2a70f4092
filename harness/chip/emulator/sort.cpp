#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "tilebench/chip/emulator/detail/lane_walk.h"
#include "tilebench/chip/emulator/shuffle.h"

namespace tilebench {
namespace {

// Guesses: cycles for 32 records.
constexpr int kGuessedSortPasses = 16;
constexpr int kGuessedMergePasses = 16;

// NaN ranks first, so that the order is total.
double RankOf(DType dtype, const void* record) {
  const double score = Load(dtype, record);
  return std::isnan(score) ? HUGE_VAL : score;
}

}  // namespace

void SortGroups(const Site& site, int64_t groups, const Address& d, const VectorOperand& scores,
                const Address& indices) {
  const int64_t count = groups * kSortedTogether;
  const int64_t size = SizeOf(scores.dtype);
  constexpr int64_t kIndexBytes = sizeof(uint32_t);
  LaneWalk walk(site, {count}, kRecordBytes);
  walk.Use({d, Access::kWrite, {count * kRecordBytes}});
  walk.Use({scores.address, Access::kRead, {count * size}});
  walk.Use({indices, Access::kRead, {count * kIndexBytes}});
  if (!walk.Issue(VectorCost::kMove, kGuessedSortPasses)) return;
  const Program& program = walk.program();
  std::vector<std::array<uint32_t, 2>> records(count);
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(records[i].data(), program.Bytes(scores.address + i * size), size);
    std::memcpy(&records[i][1], program.Bytes(indices + i * kIndexBytes), kIndexBytes);
  }
  for (auto group = records.begin(); group != records.end(); group += kSortedTogether) {
    std::stable_sort(group, group + kSortedTogether, [&](const auto& a, const auto& b) {
      return RankOf(scores.dtype, &a) > RankOf(scores.dtype, &b);
    });
  }
  std::memcpy(program.Bytes(d), records.data(), count * kRecordBytes);
}

std::array<int64_t, 4> MergeLists(const Site& site, const Merging& merging, const Address& d) {
  Program& program = Program::Current();
  const auto& [dtype, lists, lengths, stops_early] = merging;
  if (!program.Runs(CoreKind::kVector, site)) return {};
  if (stops_early && !program.computes()) program.DemandData();
  std::vector<Operand> sources;
  for (size_t i = 0; i < lists.size(); ++i) {
    if (lengths[i] == 0) continue;
    // A list may begin within a block.
    const int64_t skew = lists[i].offset % kBlockBytes;
    sources.push_back({lists[i] + -skew, Access::kRead, {skew + lengths[i] * kRecordBytes}});
    program.Prepare(site, sources.back());
  }

  std::array<int64_t, 4> taken = program.computes() ? std::array<int64_t, 4>{} : lengths;
  std::vector<uint64_t> merged;
  const auto head = [&](int list) {
    return program.Bytes(merging.lists[list] + taken[list] * kRecordBytes);
  };
  while (taken != lengths) {
    int best = -1;
    for (int list = 0; list < std::ssize(lists); ++list) {
      if (taken[list] == lengths[list]) continue;
      if (best < 0 || RankOf(dtype, head(list)) > RankOf(dtype, head(best))) best = list;
    }
    if (taken[best] > 0 && RankOf(dtype, head(best)) > RankOf(dtype, head(best) - kRecordBytes)) {
      program.Report(FindingKind::kIllegalInstruction, Severity::kWarning, site,
                     "a list is not sorted by falling score, so neither is a chip's result");
    }
    std::memcpy(&merged.emplace_back(), head(best), kRecordBytes);
    if (++taken[best] == lengths[best] && stops_early) break;
  }

  const int64_t count = taken[0] + taken[1] + taken[2] + taken[3];
  LaneWalk walk(site, {count}, kRecordBytes);
  walk.Use({d, Access::kWrite, {count * kRecordBytes}});
  for (const Operand& source : sources) walk.Use(source);
  if (walk.Issue(VectorCost::kMove, kGuessedMergePasses)) {
    std::memcpy(program.Bytes(d), merged.data(), count * kRecordBytes);
  }
  return taken;
}

}  // namespace tilebench
