#include "tilebench/chip/hazards/detail/core_race.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <tuple>

#include "tilebench/chip/hazards/detail/byte_set.h"

namespace tilebench::hazards {
namespace {

// One pipe's accesses of one kind to one region, by time.
using Visits = std::span<const SharedAccess>;

// Everyone's accesses of one kind to one region. A workspace that cores hand back and forth is
// touched thousands of times, but makes few groups.
struct AccessGroup {
  const Region* region;
  int64_t end;
  std::vector<Visits> visitors;
};

class RaceFinder {
 public:
  RaceFinder(const Trace& trace, const CoreOrder& order, const PolledFlags& flags, Report& report)
      : trace_(trace), order_(order), flags_(flags), report_(report) {}

  // Sweeps the groups by address, setting each against the earlier ones that reach into it.
  void Run(std::span<SharedAccess> accesses) {
    constexpr int kAccessCount = static_cast<int>(Access::kAtomic) + 1;
    std::array<std::vector<const AccessGroup*>, kAccessCount> open;
    for (const SharedAccess& access : accesses) {
      if ((EventOf(access).traits & Event::kPolls) != 0) polled_.Add(*access.region);
    }
    const std::vector<AccessGroup> groups = Group(accesses);
    for (const AccessGroup& group : groups) {
      open[static_cast<int>(group.region->access)].push_back(&group);
      for (int access = 0; access < std::ssize(open); ++access) {
        if (!Conflict(static_cast<Access>(access), group.region->access)) continue;
        std::erase_if(open[access], [&](const auto* g) { return g->end <= group.region->offset; });
        for (const AccessGroup* other : open[access]) Compare(*other, group);
      }
      if (races_ >= kEnoughRaces) return;
    }
  }

 private:
  // A kernel in which everything races would take quadratic time to describe in full.
  static constexpr int kEnoughRaces = 1000;

  [[nodiscard]] const Event& EventOf(const SharedAccess& access) const {
    return EventAt(trace_.programs[access.program], access.time);
  }

  [[nodiscard]] bool Precedes(const SharedAccess& a, const SharedAccess& b) const {
    return order_.Precedes(a, b) || flags_.Precedes(a, b);
  }

  static std::vector<AccessGroup> Group(std::span<SharedAccess> accesses) {
    const auto what = [](const SharedAccess& a) {
      return std::pair(Geometry(*a.region), a.region->access);
    };
    const auto who = [](const SharedAccess& a) { return std::pair(a.program, a.pipe); };
    std::ranges::sort(accesses, [&](const SharedAccess& a, const SharedAccess& b) {
      if (what(a) != what(b)) return what(a) < what(b);
      return std::pair(who(a), a.time) < std::pair(who(b), b.time);
    });
    std::vector<AccessGroup> groups;
    for (auto first = accesses.begin(); first != accesses.end();) {
      if (first == accesses.begin() || what(*first) != what(*(first - 1))) {
        groups.push_back({first->region, first->region->end(), {}});
      }
      const auto last = std::find_if(first, accesses.end(), [&](const SharedAccess& a) {
        return what(a) != what(*first) || who(a) != who(*first);
      });
      groups.back().visitors.emplace_back(first, last);
      first = last;
    }
    return groups;
  }

  void Compare(const AccessGroup& a, const AccessGroup& b) {
    const std::optional<Interval> bytes = SharedBytes(*a.region, *b.region);
    // The vendor lets every core clear the counters of a software barrier.
    if (!bytes || polled_.Contains({bytes->begin, bytes->begin + 1})) return;
    for (const Visits first : a.visitors) {
      for (const Visits second : b.visitors) {
        if (first[0].program != second[0].program && Race(first, second, *bytes)) return;
      }
    }
  }

  // A pipe's knowledge only grows, so the accesses of `many` that precede an access form a prefix,
  // and the rest follow it if the first of them does.
  bool Race(Visits few, Visits many, Interval bytes) {
    if (few.size() > many.size()) std::swap(few, many);
    for (const SharedAccess& access : few) {
      const auto precedes = [&](const SharedAccess& other) { return Precedes(other, access); };
      size_t reach = 1;  // the prefix usually grows by one access or so
      while (reach < many.size() && precedes(many[reach - 1])) reach *= 2;
      const Visits near = many.first(std::min(reach, many.size()));
      many = many.subspan(std::ranges::partition_point(near, precedes) - near.begin());
      if (!many.empty() && !Precedes(access, many[0])) {
        ReportRace(access, many[0], bytes);
        return true;
      }
    }
    return false;
  }

  void ReportRace(SharedAccess a, SharedAccess b, Interval bytes) {
    ++races_;
    if (EventOf(b).site.line < EventOf(a).site.line) std::swap(a, b);
    const Site& first = EventOf(a).site;
    const Site& second = EventOf(b).site;
    report_.Add(
        {FindingKind::kCoreRace, Severity::kError, &trace_.programs[a.program], &EventOf(a),
         second},
        [&] {
          return fmt::format(
              "{} on the {} {} {}, and {} on the {} {} them, in no fixed order; give each core its "
              "own bytes, or put SyncAll or a cross-core flag between the two",
              Describe(first), Describe(trace_.programs[a.program]), Verb(a.region->access),
              DescribeBytes(trace_, a.region->space, bytes), Describe(second),
              Describe(trace_.programs[b.program]), Verb(b.region->access));
        });
  }

  const Trace& trace_;
  const CoreOrder& order_;
  const PolledFlags& flags_;
  Report& report_;
  ByteSet polled_;
  int races_ = 0;
};

}  // namespace

void CheckCoreRaces(const Trace& trace, const CoreOrder& order, const PolledFlags& flags,
                    std::span<SharedAccess> accesses, Report& report) {
  RaceFinder(trace, order, flags, report).Run(accesses);
}

}  // namespace tilebench::hazards
