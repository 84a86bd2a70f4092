#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "tilebench/chip/trace/event.h"

namespace tilebench::detail {

// Numbers a program's marks from 1. A mark holds the time of one raising of a flag, and the i-th
// wait on a flag pairs with its i-th set, whichever of them is issued first. A number is used again
// once its wait is certain to be over, which keeps a replay's marks in the host's cache.
class Marks {
 public:
  explicit Marks(int64_t queue_depth) : queue_depth_(queue_depth) {}

  // One that is never used again.
  uint32_t Fresh() { return end_++; }
  uint32_t OfSet(const Event& set) { return Next(FlagOf(set.pipe, set.peer, set.id), &Flag::sets); }
  uint32_t OfWait(const Event& wait) {
    const uint32_t mark = Next(FlagOf(wait.peer, wait.pipe, wait.id), &Flag::waits);
    // The wait has left its queue when that has taken as many more steps as it holds.
    Waiter& waiter = waiters_[static_cast<int>(wait.pipe)];
    waiter.waits.push_back({mark, waiter.steps + (wait.pipe == Pipe::kScalar ? 0 : queue_depth_)});
    return mark;
  }
  // Follows each step.
  void CountStep(Pipe pipe) {
    Waiter& waiter = waiters_[static_cast<int>(pipe)];
    if (!waiter.waits.empty() && waiter.waits.front().over_at == waiter.steps) {
      spare_.push_back(waiter.waits.front().mark);
      waiter.waits.pop_front();
    }
    ++waiter.steps;
  }
  // One past the last.
  [[nodiscard]] uint32_t end() const { return end_; }

 private:
  struct Flag {
    std::vector<uint32_t> marks;
    size_t sets = 0;
    size_t waits = 0;
  };
  struct Wait {
    uint32_t mark;
    int64_t over_at;  // one of its pipe's steps
  };
  struct Waiter {
    int64_t steps = 0;
    std::deque<Wait> waits;
  };

  Flag& FlagOf(Pipe from, Pipe to, uint16_t id) {
    std::vector<Flag>& flags = flags_[static_cast<int>(from) * kPipeCount + static_cast<int>(to)];
    if (id >= flags.size()) flags.resize(id + 1);
    return flags[id];
  }
  uint32_t Next(Flag& flag, size_t Flag::*count) {
    if (flag.*count == flag.marks.size()) {
      if (spare_.empty()) spare_.push_back(Fresh());
      flag.marks.push_back(spare_.back());
      spare_.pop_back();
    }
    return flag.marks[(flag.*count)++];
  }

  int64_t queue_depth_;
  uint32_t end_ = 1;
  std::vector<uint32_t> spare_;
  std::array<Waiter, kPipeCount> waiters_;
  std::array<std::vector<Flag>, kPipeCount * kPipeCount> flags_;  // per pair of pipes, by id
};

}  // namespace tilebench::detail
