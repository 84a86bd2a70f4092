#include "tilebench/chip/emulator/detail/trace_writer.h"

#include <utility>

namespace tilebench {
namespace {

template <typename T>
void MoveInto(LargeVector<T>& list, Pending<T>& pending) {
  list.insert(list.end(), pending.items().begin(), pending.items().end());
  pending.Restart(list.size());
}

template <typename T>
void CopyFollowed(LargeVector<T>& list, const SharedVector<T>& leader, const Pending<T>& pending) {
  list.reserve(leader.size());
  list.assign(leader.begin(), leader.begin() + pending.flushed());
}

template <typename T>
void Follow(const SharedVector<T>& leader, Pending<T>& pending) {
  pending.Restart(pending.total(), leader.data() + pending.total());
}

}  // namespace

void TraceWriter::Open() { leader_ = pool_.Prepare(trace_); }

void TraceWriter::Close() {
  Flush();
  const bool is_leaders = leader_ && events_.total() == leader_->events.size() &&
                          local_regions_.total() == leader_->local_regions.size();
  if (!is_leaders) Complete();
  if (is_leaders) pool_.Adopt(trace_, *leader_);
  if (is_leaders || pool_.Add(trace_)) {
    const int64_t own_bytes = trace_.outer_regions.size() * sizeof(Region);
    budget_.used -= std::max<int64_t>(budgeted_bytes_ - own_bytes, 0);
  }
  leader_.reset();
  events_ = {};
  local_regions_ = {};
  outer_regions_ = {};
}

void TraceWriter::Flush() {
  if (!leader_ || !leader_->events.HoldsAt(events_.flushed(), events_.items()) ||
      !leader_->local_regions.HoldsAt(local_regions_.flushed(), local_regions_.items())) {
    return Complete();
  }
  Follow(leader_->events, events_);
  Follow(leader_->local_regions, local_regions_);
  MoveInto(trace_.outer_regions, outer_regions_);
}

void TraceWriter::Complete() {
  if (const auto leader = std::exchange(leader_, std::nullopt)) {
    CopyFollowed(trace_.events.Edit(), leader->events, events_);
    CopyFollowed(trace_.local_regions.Edit(), leader->local_regions, local_regions_);
  }
  MoveInto(trace_.events.Edit(), events_);
  MoveInto(trace_.local_regions.Edit(), local_regions_);
  MoveInto(trace_.outer_regions, outer_regions_);
}

bool TraceWriter::KeepWithinBudget() {
  const int64_t bytes =
      trace_.events.size() * sizeof(Event) +
      (trace_.local_regions.size() + trace_.outer_regions.size()) * sizeof(Region);
  budget_.used += bytes - std::exchange(budgeted_bytes_, bytes);
  if (budget_.used > budget_.limit) budget_.exceeded = true;
  if (!budget_.exceeded) return true;
  leader_.reset();
  trace_.events.Edit().clear();
  trace_.local_regions.Edit().clear();
  trace_.outer_regions.clear();
  events_.Restart(0);
  local_regions_.Restart(0);
  outer_regions_.Restart(0);
  return false;
}

Event& TraceWriter::EventAt(size_t index) {
  return index >= events_.flushed() ? events_.items()[index - events_.flushed()]
                                    : trace_.events.Edit()[index];
}

Region& TraceWriter::FirstRegionOf(const Event& event) {
  const size_t index = event.first_region;
  Pending<Region>& pending = regions(event.region_list);
  if (index >= pending.flushed()) return pending.items()[index - pending.flushed()];
  return event.region_list == RegionList::kLocal ? trace_.local_regions.Edit()[index]
                                                 : trace_.outer_regions[index];
}

const Site* TraceWriter::LastSite() {
  if (batch_size() > 0) return &events_.items().back().site;
  const SharedVector<Event>& flushed = leader_ ? leader_->events : trace_.events;
  return events_.flushed() > 0 ? &flushed[events_.flushed() - 1].site : nullptr;
}

}  // namespace tilebench
