#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "tilebench/commands/explain/checks/checks.h"

namespace tilebench::detail {
namespace {

// Not one that is part of another call, such as SyncAll or a TPipe's end, which must keep it.
bool IsRemovableBarrier(const Event& event) {
  if (event.opcode != Opcode::kBarrierAll) return false;
  const std::string_view call = event.site.call;
  return call == "PipeBarrier" || call == "pipe_barrier";
}

// Which event of one pipe last touched which bytes. It may hold more bytes than were touched, but
// never fewer.
class LastAccesses {
 public:
  void Add(const Region& region, int64_t event) {
    constexpr size_t kMostExtents = 32;  // past it, the last one grows
    std::vector<Extent>& extents = extents_[{region.space, region.access != Access::kRead}];
    auto same = std::ranges::find(extents, region.offset, &Extent::begin);
    if (same == extents.end() && extents.size() < kMostExtents) {
      return extents.push_back({region.offset, region.end(), event});
    }
    if (same == extents.end()) --same;
    *same = {std::min(same->begin, region.offset), std::max(same->end, region.end()), event};
  }

  // The last event that must end before this access begins, or -1.
  [[nodiscard]] int64_t LastConflict(const Region& region) const {
    int64_t last = -1;
    for (const auto& [use, extents] : extents_) {
      const auto [space, written] = use;
      if (space != region.space || (!written && region.access == Access::kRead)) continue;
      for (const auto& [begin, end, event] : extents) {
        if (begin < region.end() && region.offset < end) last = std::max(last, event);
      }
    }
    return last;
  }

 private:
  struct Extent {
    int64_t begin;
    int64_t end;
    int64_t event;
  };
  std::map<std::pair<Space, bool>, std::vector<Extent>> extents_;
};

// Replaces each barrier of all pipes by flags between just those instructions, on its two sides,
// that touch the same bytes.
class BarrierRewriter {
 public:
  static void Rewrite(const Trace& /*trace*/, ProgramTrace& program) {
    BarrierRewriter rewriter(program);
    for (int64_t index = 0; index < std::ssize(program.events); ++index) rewriter.Take(index);
    program.events.Edit() = rewriter.Rewritten();
  }

 private:
  explicit BarrierRewriter(const ProgramTrace& program) : program_(program) {}

  void Take(int64_t index) {
    const Event& event = program_.events[index];
    if (IsRemovableBarrier(event)) return NoteBarrier(index);
    // What another core will touch cannot be seen from here.
    if (event.opcode == Opcode::kSetCrossFlag && last_barrier_ >= 0) {
      inserted_.emplace(last_barrier_, program_.events[last_barrier_]);
    }
    for (int from = 0; from < kPipeCount; ++from) {
      int64_t conflict = -1;
      for (const Region& region : program_.RegionsOf(event)) {
        conflict = std::max(conflict, before_barrier_[from].LastConflict(region));
      }
      int64_t& ordered = ordered_[from][static_cast<int>(event.pipe)];
      if (conflict < ordered) continue;
      ordered = conflict + 1;
      Order(conflict, index);
    }
  }

  void NoteBarrier(int64_t index) {
    for (int64_t earlier = std::exchange(last_barrier_, index) + 1; earlier < index; ++earlier) {
      const Event& event = program_.events[earlier];
      for (const Region& region : program_.RegionsOf(event)) {
        before_barrier_[static_cast<int>(event.pipe)].Add(region, earlier);
      }
    }
  }

  void Order(int64_t first, int64_t then) {
    constexpr uint16_t kSpareFlag = UINT16_MAX;
    const Pipe from = program_.events[first].pipe;
    const Pipe to = program_.events[then].pipe;
    inserted_.insert(
        {first + 1, {.opcode = Opcode::kSetFlag, .pipe = from, .peer = to, .id = kSpareFlag}});
    inserted_.insert(
        {then, {.opcode = Opcode::kWaitFlag, .pipe = to, .peer = from, .id = kSpareFlag}});
  }

  [[nodiscard]] LargeVector<Event> Rewritten() const {
    LargeVector<Event> events;
    auto next = inserted_.begin();
    for (int64_t index = 0; index < std::ssize(program_.events); ++index) {
      for (; next != inserted_.end() && next->first == index; ++next) {
        events.push_back(next->second);
      }
      const Event& event = program_.events[index];
      if (!IsRemovableBarrier(event)) events.push_back(event);
    }
    return events;
  }

  const ProgramTrace& program_;
  std::multimap<int64_t, Event> inserted_;  // before the event of that index
  std::array<LastAccesses, kPipeCount> before_barrier_;
  // As [from][to]: the events of `from` below this index end before the next one of `to` begins.
  std::array<std::array<int64_t, kPipeCount>, kPipeCount> ordered_{};
  int64_t last_barrier_ = -1;
};

}  // namespace

std::optional<Advice> CheckBarriers(const TracedCase& traced) {
  SiteWeights sites;
  traced.ForEachEvent([&](const Trace&, const ProgramTrace&, const Event& event) {
    if (IsRemovableBarrier(event)) sites.Add(event.site);
  });
  if (sites.count() == 0) return std::nullopt;
  return Advice{AdviceKind::kBarriers,
                "order only the pipes that share a buffer, with queues or flags",
                fmt::format("{} barriers stop every pipe", sites.count()), sites.Worst(),
                traced.GainIfEdited(BarrierRewriter::Rewrite)};
}

}  // namespace tilebench::detail
