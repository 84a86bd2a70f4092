#include "tilebench/chip/hazards/detail/unread_loads.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

namespace tilebench::hazards {
namespace {

struct UnreadLoad {
  const Event* event;
  const Region* tile;
  const Event* replaced = nullptr;  // an earlier load of the same bytes, which nothing read
};

bool LoadsFromGm(const Event& event, std::span<const Region> regions) {
  return (event.opcode == Opcode::kCopy || event.opcode == Opcode::kCopyToNz) &&
         (event.traits & Event::kPolls) == 0 && regions.size() == 2 &&
         !IsGlobal(regions[0].space) && IsGlobal(regions[1].space);
}

}  // namespace

void CheckUnreadLoads(const Trace& trace, int program, Report& report) {
  constexpr size_t kLoadsFollowed = 8;  // the latest, which keeps the check linear
  const ProgramTrace& traced = trace.programs[program];
  std::vector<UnreadLoad> unread;
  const auto warn = [&](const UnreadLoad& load) {
    report.Add({FindingKind::kQueueMisuse, Severity::kWarning, &traced, load.event}, [&] {
      return fmt::format(
          "{} overwrites {}, which {} loaded and nothing has read, on the {}; a chip only loses "
          "the time, unless that tile was needed",
          Describe(load.event->site), DescribeBytes(trace, load.tile->space, Bounds(*load.tile)),
          Describe(load.replaced->site), Describe(traced));
    });
  };
  for (const Event& event : traced.events) {
    const std::span<const Region> regions = traced.RegionsOf(event);
    if (LoadsFromGm(event, regions)) {
      const auto same = std::ranges::find_if(unread, [&](const UnreadLoad& load) {
        return load.tile->space == regions[0].space && Geometry(*load.tile) == Geometry(regions[0]);
      });
      if (same != unread.end()) {
        *same = {&event, regions.data(), same->event};
        continue;
      }
      if (unread.size() == kLoadsFollowed) unread.erase(unread.begin());
      unread.push_back({&event, regions.data()});
      continue;
    }
    for (const Region& region : regions) {
      if (region.access == Access::kWrite) continue;
      std::erase_if(unread, [&](const UnreadLoad& load) {
        const bool is_read = load.tile->space == region.space &&
                             !Intersect(Bounds(*load.tile), Bounds(region)).empty();
        if (is_read && load.replaced != nullptr) warn(load);
        return is_read;
      });
    }
  }
}

}  // namespace tilebench::hazards
