#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "tilebench/chip/timing/detail/moment.h"
#include "tilebench/chip/timing/timing.h"

namespace tilebench::detail {

// Links each piece of work to the one that it had to wait for.
class CriticalPath {
 public:
  // Gives the work's number, to be the cause of later moments.
  uint32_t Add(CoreKind core, Pipe pipe, Moment start, double end_ns) {
    Work& before = works_[start.cause];
    if (start.cause != 0 && before.core == core && before.pipe == pipe &&
        start.ns <= before.end_ns) {
      before.end_ns = std::max(before.end_ns, end_ns);
      return start.cause;
    }
    works_.push_back({start.ns, end_ns, start.cause, core, pipe});
    return works_.size() - 1;
  }

  // Walks back from `end`. Between two pieces of work, the scalar pipe was issuing or signalling.
  void Attribute(Moment end, std::array<CoreTimes, kCoreKindCount>& times) const {
    while (end.cause != 0) {
      const Work& work = works_[end.cause];
      auto& critical_us = times[static_cast<int>(work.core)].critical_us;
      const double left_ns = std::clamp(end.ns, work.start_ns, work.end_ns);
      critical_us[static_cast<int>(Pipe::kScalar)] += std::max(end.ns - left_ns, 0.0) / kNsPerUs;
      critical_us[static_cast<int>(work.pipe)] += (left_ns - work.start_ns) / kNsPerUs;
      end = {std::min(end.ns, work.start_ns), work.cause};
    }
  }

 private:
  struct Work {
    double start_ns;
    double end_ns;
    uint32_t cause;
    CoreKind core;
    Pipe pipe;
  };
  std::vector<Work> works_ = {Work{}};
};

}  // namespace tilebench::detail
