#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "tilebench/chip/timing/timing.h"

namespace tilebench::detail {

// A replay's times by source line and pipe, summed over the cores.
class LineLedger {
 public:
  uint32_t IndexOf(const Site& site, CoreKind core, Pipe pipe) {
    const auto [entry, is_new] =
        indices_.try_emplace({site.line, site.file, site.call, core, pipe}, lines_.size());
    if (is_new) lines_.push_back({site.file, static_cast<int>(site.line), site.call, core, pipe});
    return entry->second;
  }
  LineTime& operator[](uint32_t index) { return lines_[index]; }

  // In the order in which the replay first met them.
  std::vector<LineTime> Means(const std::array<CoreTimes, kCoreKindCount>& times) && {
    for (LineTime& line : lines_) {
      const int cores = times[static_cast<int>(line.core)].cores;
      for (double* us : {&line.busy_us, &line.stall_us, &line.startup_us}) *us /= cores;
    }
    return std::move(lines_);
  }

 private:
  // A site's strings are static, so their addresses will do.
  std::map<std::tuple<uint32_t, const void*, const void*, CoreKind, Pipe>, uint32_t> indices_;
  std::vector<LineTime> lines_;
};

}  // namespace tilebench::detail
