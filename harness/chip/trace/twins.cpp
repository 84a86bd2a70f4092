#include "tilebench/chip/trace/twins.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <optional>
#include <type_traits>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/parallel.h"

namespace tilebench {
namespace {

// A site's strings are static, so their addresses will do.
bool SameEvent(const Event& a, const Event& b) {
  constexpr size_t kBytesBeforePadding = 52;
  static_assert(offsetof(Event, site.line) + sizeof(Site::line) == kBytesBeforePadding);
  return std::memcmp(&a, &b, kBytesBeforePadding) == 0;
}

bool SameRegion(const Region& a, const Region& b) {
  static_assert(std::has_unique_object_representations_v<Region>);
  return std::memcmp(&a, &b, sizeof a) == 0;
}

// How far one program's accesses of a tensor lie from another's.
struct TensorShift {
  std::optional<int64_t> bytes;
  bool varies = false;
  bool is_written = false;
};

bool LiesAlike(const Trace& trace, const ProgramTrace& first, const ProgramTrace& second) {
  constexpr int64_t kPaddingUnit = 512;  // to which allocations are aligned
  if (first.outer_regions.size() != second.outer_regions.size()) return false;
  std::vector<TensorShift> shifts(trace.allocations.size());
  for (size_t i = 0; i < first.outer_regions.size(); ++i) {
    const Region& region = first.outer_regions[i];
    Region other = second.outer_regions[i];
    const int64_t bytes = IsGlobal(region.space) ? other.offset - region.offset : 0;
    other.offset -= bytes;
    if (!SameRegion(region, other)) return false;
    if (!IsGlobal(region.space)) continue;

    const int index = trace.AllocationAt(region.offset);
    const Allocation& tensor = trace.allocations[index];
    const int64_t room = bytes == 0 ? RoundUp(tensor.bytes, kPaddingUnit) : tensor.bytes;
    if (region.offset + std::min<int64_t>(bytes, 0) < tensor.offset ||
        region.end() + std::max<int64_t>(bytes, 0) > tensor.offset + room) {
      return false;
    }
    TensorShift& shift = shifts[index];
    shift.varies |= shift.bytes.value_or(bytes) != bytes;
    shift.is_written |= region.access != Access::kRead;
    shift.bytes = bytes;
    if (shift.varies && shift.is_written) return false;
  }
  return true;
}

bool AreTwins(const Trace& trace, const ProgramTrace& first, const ProgramTrace& second) {
  return first.core == second.core && first.is_coupled == second.is_coupled &&
         first.local_regions.identity() == second.local_regions.identity() &&
         first.sequences == second.sequences && !trace.allocations.empty() &&
         LiesAlike(trace, first, second);
}

}  // namespace

void EventPool::Prepare(ProgramTrace& program) {
  const std::scoped_lock lock(mutex_);
  if (spares_.empty()) {
    // Made afresh on this thread, so as to share no cache line with the next program's.
    program.events = {};
    program.local_regions = {};
  } else {
    program.events = spares_.back().events;
    program.local_regions = spares_.back().local_regions;
    spares_.pop_back();
  }
  program.events.Edit().reserve(last_events_);
  program.local_regions.Edit().reserve(last_local_regions_);
  program.outer_regions.reserve(last_outer_regions_);
}

int64_t EventPool::Add(ProgramTrace& program) {
  constexpr size_t kMostCandidates = 4;  // which keeps a launch of unlike programs linear
  std::unique_lock lock(mutex_);
  last_events_ = program.events.size();
  last_local_regions_ = program.local_regions.size();
  last_outer_regions_ = program.outer_regions.size();
  const std::vector<Contents> candidates = by_length_[program.events.size()];
  lock.unlock();
  const auto same = std::ranges::find_if(candidates, [&](const Contents& known) {
    return std::ranges::equal(known.events, program.events, SameEvent) &&
           std::ranges::equal(known.local_regions, program.local_regions, SameRegion);
  });

  lock.lock();
  if (same == candidates.end()) {
    std::vector<Contents>& known = by_length_[program.events.size()];
    if (known.size() == kMostCandidates) known.erase(known.begin());
    known.push_back({program.events, program.local_regions});
    return 0;
  }
  program.events.Edit().clear();
  program.local_regions.Edit().clear();
  spares_.push_back({program.events, program.local_regions});
  program.events = same->events;
  program.local_regions = same->local_regions;
  return program.events.size() * sizeof(Event) + program.local_regions.size() * sizeof(Region);
}

std::vector<int> FindTwins(const Trace& trace) {
  const std::vector<ProgramTrace>& programs = trace.programs;
  std::vector<int> twins(programs.size());
  std::unordered_map<const void*, int> firsts;
  for (int i = 0; i < std::ssize(programs); ++i) {
    twins[i] = firsts.try_emplace(programs[i].events.identity(), i).first->second;
  }
  ParallelFor(std::ssize(programs), [&](int64_t i) {
    if (twins[i] != i && !AreTwins(trace, programs[twins[i]], programs[i])) twins[i] = i;
  });
  return twins;
}

}  // namespace tilebench
