#pragma once

#include <cstdint>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "tilebench/chip/trace/trace.h"

// Most programs of a launch issue the same instructions, and differ only in where they are in the
// tensors. Their events are stored once, and what follows from the events is worked out once.
namespace tilebench {

// Makes the programs of one launch share equal events and local regions. Any thread may call it.
class EventPool {
 public:
  // Gives a program that is about to start as much room as the last one took.
  void Prepare(ProgramTrace& program);
  // Takes a program that has ended. Returns how many bytes of it were there already.
  int64_t Add(ProgramTrace& program);

 private:
  struct Contents {
    SharedVector<Event> events;
    SharedVector<Region> local_regions;
  };

  std::mutex mutex_;
  std::unordered_map<size_t, std::vector<Contents>> by_length_;  // the latest few of each
  std::vector<Contents> spares_;  // emptied, and still in the host's cache
  size_t last_events_ = 0;
  size_t last_local_regions_ = 0;
  size_t last_outer_regions_ = 0;
};

// For each program, an earlier one that is its twin and has none itself; or else its own index.
// Twins differ in their block and in their global offsets alone. Those keep to the same tensors,
// and in a tensor that the programs write they all differ by one amount. So two accesses of one
// twin conflict just if those of the other do. An access past a tensor's end is the same in both.
std::vector<int> FindTwins(const Trace& trace);

}  // namespace tilebench
