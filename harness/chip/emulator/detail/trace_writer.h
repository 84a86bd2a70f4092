#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "tilebench/chip/trace/event_pool.h"

namespace tilebench {

// The bytes that the traces of one launch may take.
struct TraceBudget {
  int64_t limit;
  std::atomic<int64_t> used = 0;
  std::atomic<bool> exceeded = false;
};

// The items that are to follow the first `flushed` of a list.
template <typename T>
class Pending {
 public:
  // Gives `count` more, to be assigned. A vector's own way costs every event a call.
  [[gnu::always_inline]] T* Add(size_t count = 1) {
    if (end_ - next_ < static_cast<ptrdiff_t>(count)) [[unlikely]] {
      Grow();
    }
    __builtin_prefetch(
        reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(next_ + count) + to_twin_));
    total_ += count;
    return std::exchange(next_, next_ + count);
  }
  [[nodiscard]] std::span<T> items() { return {room_.data(), next_}; }
  [[nodiscard]] size_t flushed() const { return flushed_; }
  [[nodiscard]] size_t total() const { return total_; }

  // Forgets the items. The next ones will be compared with those from `twins` on, if it is not
  // null.
  void Restart(size_t flushed, const T* twins = nullptr) {
    total_ = flushed_ = flushed;
    next_ = room_.data();
    to_twin_ = twins ? reinterpret_cast<uintptr_t>(twins) - reinterpret_cast<uintptr_t>(next_) : 0;
  }

 private:
  [[gnu::noinline]] void Grow() {
    constexpr size_t kLeastRoom = 16;
    room_.resize(std::max(2 * room_.size(), kLeastRoom));
    next_ = room_.data() + (total_ - flushed_);
    end_ = room_.data() + room_.size();
  }

  T* next_ = nullptr;
  T* end_ = nullptr;
  uintptr_t to_twin_ = 0;  // in bytes
  size_t total_ = 0;
  size_t flushed_ = 0;
  std::vector<T> room_;
};

// Writes one program's trace, a batch of events at a time. Most programs repeat the events of the
// one that ended last, their leader. While that holds, a batch is only compared with the leader's,
// and so never leaves the host's cache.
class TraceWriter {
 public:
  TraceWriter(ProgramTrace& trace, EventPool& pool, TraceBudget& budget)
      : trace_(trace), pool_(pool), budget_(budget) {}

  // The trace is this program's alone between these two, and whole after them.
  void Open();
  void Close();
  // Ends a batch whose events will never change.
  void Flush();
  // Ends a batch and makes the trace whole, where its events can still be changed.
  void Complete();
  // Empties the trace if the launch has exceeded its budget, and says whether it did not.
  bool KeepWithinBudget();

  [[gnu::always_inline]] Event& AddEvent() { return *events_.Add() = {}; }
  [[gnu::always_inline]] Pending<Region>& regions(RegionList list) {
    return list == RegionList::kLocal ? local_regions_ : outer_regions_;
  }
  [[nodiscard]] size_t event_count() const { return events_.total(); }
  [[nodiscard]] size_t batch_size() const { return events_.total() - events_.flushed(); }

  // For an event of this batch or of a whole trace. Good until the next is added.
  Event& EventAt(size_t index);
  Region& FirstRegionOf(const Event& event);
  // Null before the first event. Safe in a signal handler.
  [[nodiscard]] const Site* LastSite();

 private:
  Pending<Event> events_;
  Pending<Region> local_regions_;
  Pending<Region> outer_regions_;
  ProgramTrace& trace_;
  EventPool& pool_;
  TraceBudget& budget_;
  std::optional<EventPool::Contents> leader_;
  int64_t budgeted_bytes_ = 0;  // of this trace, that the budget knows of
};

}  // namespace tilebench
