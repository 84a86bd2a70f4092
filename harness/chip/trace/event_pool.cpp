#include "tilebench/chip/trace/event_pool.h"

#include <algorithm>

namespace tilebench {

std::optional<EventPool::Contents> EventPool::Prepare(ProgramTrace& program) {
  const std::scoped_lock lock(mutex_);
  const Latest& latest = latest_[static_cast<int>(program.core)];
  program.outer_regions.reserve(latest.outer_regions);
  return latest.contents;
}

bool EventPool::Add(ProgramTrace& program) {
  constexpr size_t kMostCandidates = 4;  // which keeps a launch of unlike programs linear
  std::unique_lock lock(mutex_);
  const std::vector<Contents> candidates = by_length_[program.events.size()];
  lock.unlock();
  const auto same = std::ranges::find_if(candidates, [&](const Contents& known) {
    return known.local_regions.size() == program.local_regions.size() &&
           known.events.HoldsAt(0, program.events) &&
           known.local_regions.HoldsAt(0, program.local_regions);
  });
  if (same != candidates.end()) {
    Adopt(program, *same);
    return true;
  }

  lock.lock();
  std::vector<Contents>& known = by_length_[program.events.size()];
  if (known.size() == kMostCandidates) known.erase(known.begin());
  known.push_back({program.events, program.local_regions});
  latest_[static_cast<int>(program.core)] = {known.back(), program.outer_regions.size()};
  return false;
}

void EventPool::Adopt(ProgramTrace& program, const Contents& contents) {
  const std::scoped_lock lock(mutex_);
  program.events = contents.events;
  program.local_regions = contents.local_regions;
  latest_[static_cast<int>(program.core)] = {contents, program.outer_regions.size()};
}

}  // namespace tilebench
