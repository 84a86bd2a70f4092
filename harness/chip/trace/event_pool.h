#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "tilebench/chip/trace/trace.h"

namespace tilebench {

// Makes the programs of one launch share equal events and local regions. Any thread may call it.
class EventPool {
 public:
  struct Contents {
    SharedVector<Event> events;
    SharedVector<Region> local_regions;
  };

  // For a program that is about to start: the lists of the last that ended on its kind of core,
  // which it is likely to repeat. Makes room for as many outer regions.
  std::optional<Contents> Prepare(ProgramTrace& program);
  // Takes a program that has ended. Returns whether it now shares an earlier one's lists.
  bool Add(ProgramTrace& program);
  // The same for a program that is known to have had these.
  void Adopt(ProgramTrace& program, const Contents& contents);

 private:
  struct Latest {
    std::optional<Contents> contents;
    size_t outer_regions = 0;
  };

  std::mutex mutex_;
  std::unordered_map<size_t, std::vector<Contents>> by_length_;  // the latest few of each
  std::array<Latest, kCoreKindCount> latest_;
};

}  // namespace tilebench
