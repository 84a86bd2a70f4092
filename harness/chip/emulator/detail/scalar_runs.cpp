#include "tilebench/chip/emulator/detail/scalar_runs.h"

#include <algorithm>

namespace tilebench {
namespace {

constexpr size_t kMaxOpenRuns = 16;
// Keeps an event's m, rows and row_bytes far from overflowing.
constexpr uint32_t kMaxRunWords = 1 << 27;
// Under the arena's narrowest gap, so that no stride leads from one tensor into the next.
constexpr int64_t kMaxGuessedPitch = 1 << 15;

inline bool Touches(const Region& run, const Region& element) {
  if (run.space != element.space || element.end() <= run.offset || run.end() <= element.offset) {
    return false;
  }
  if (run.rows == 1 || element.offset < run.offset) return true;
  const int64_t column = (element.offset - run.offset) % run.row_pitch;
  return column < run.row_bytes || column + element.row_bytes > run.row_pitch;
}

inline bool Holds(const Region& run, const Region& element) {
  if (element.offset < run.offset || element.end() > run.end()) return false;
  if (run.rows == 1) return true;
  return (element.offset - run.offset) % run.row_pitch + element.row_bytes <= run.row_bytes;
}

}  // namespace

inline bool ScalarRuns::SamePlace(const Run& run, const Step& access) {
  const Region& region = *run.region;
  return region.access == access.element.access && run.origin == access.origin &&
         region.space == access.element.space;
}

inline void ScalarRuns::Charge(Run& run, const Step& access) {
  Event& event = *run.event;
  event.m += access.words;
  run.cycles += access.cycles;
  event.scalar_cycles = static_cast<float>(run.cycles);
  if (event.m >= kMaxRunWords) CloseAll();
}

inline bool ScalarRuns::Extend(const Run& run, const Region& element, bool guess_stride) {
  Region& region = *run.region;
  if (guess_stride) {
    const int64_t pitch = std::abs(element.offset - region.offset);
    if (!run.may_stride || region.rows != 1 || region.row_bytes != element.row_bytes ||
        pitch < region.row_bytes || pitch > kMaxGuessedPitch) {
      return false;
    }
    region.row_pitch = pitch;
    ++region.rows;
  } else if (Holds(region, element)) {
    return true;
  } else if (region.rows == 1) {
    if (element.offset != region.end() && element.end() != region.offset) return false;
    region.row_bytes += element.row_bytes;
  } else {
    const bool is_next = element.offset == region.offset + region.rows * region.row_pitch ||
                         element.offset == region.offset - region.row_pitch;
    if (!is_next || element.row_bytes != region.row_bytes) return false;
    ++region.rows;
  }
  region.offset = std::min(region.offset, element.offset);
  return true;
}

bool ScalarRuns::Continue(const Step& access) {
  const Region& element = access.element;
  const bool is_read = element.access == Access::kRead;
  // Joining a run moves the access back to that run's place in the trace. It must not pass a read
  // of what it writes, nor a write of what it reads.
  size_t first = 0;
  bool is_written = false;
  for (size_t i = 0; i < open_.size(); ++i) {
    const Region& other = *open_[i].region;
    if (is_read == (other.access == Access::kRead) || !Touches(other, element)) continue;
    first = i + 1;
    is_written = is_written || (is_read && Holds(other, element));
  }
  // A read of what an open run wrote adds nothing to any check, so it is only counted.
  if (is_written) first = 0;

  for (const bool guess_stride : {false, true}) {
    for (size_t i = open_.size(); i-- > first;) {
      if (!SamePlace(open_[i], access)) continue;
      if (!is_written && !Extend(open_[i], element, guess_stride)) continue;
      Charge(open_[i], access);
      return true;
    }
  }
  return false;
}

void ScalarRuns::Open(const Step& access) {
  const auto locate = [&](Run& run) {
    run.event = &trace_.EventAt(run.index);
    run.region = &trace_.FirstRegionOf(*run.event);
  };
  std::ranges::for_each(open_, locate);
  // Two rows that a third did not follow were no stride: perhaps two arrays, walked in step.
  const bool guessed_wrong = std::ranges::any_of(
      open_, [&](const Run& run) { return SamePlace(run, access) && run.region->rows == 2; });
  // Closing the oldest first keeps the order that Continue needs: it precedes every open run.
  if (open_.size() == kMaxOpenRuns) open_.erase(open_.begin());
  Run& run = open_.emplace_back();
  run.origin = access.origin;
  run.index = trace_.event_count() - 1;
  run.may_stride = !guessed_wrong;
  locate(run);
  run.cycles = run.event->scalar_cycles;
}

}  // namespace tilebench
