#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "tilebench/base/large_vector.h"
#include "tilebench/chip/timing/detail/line_ledger.h"
#include "tilebench/chip/timing/detail/moment.h"
#include "tilebench/chip/timing/timing.h"

namespace tilebench::detail {

// Links each piece of work to the one that it had to wait for.
class CriticalPath {
 public:
  // Whose work a piece is. `line` is its place in the ledger.
  static uint32_t Owner(CoreKind core, Pipe pipe, uint32_t line) {
    return (line * kCoreSlots + static_cast<int>(core)) * kPipeSlots + static_cast<int>(pipe);
  }

  // Gives the work's number, to be the cause of later moments.
  [[gnu::always_inline]] uint32_t Add(uint32_t owner, const Moment& start, double end_ns) {
    Work& before = works_[start.cause];
    if (before.owner == owner && start.ns <= before.end_ns) {
      before.end_ns = std::max(before.end_ns, end_ns);
      return static_cast<uint32_t>(start.cause);
    }
    Work& work = works_.emplace_back();
    work.start_ns = start.ns;
    work.end_ns = end_ns;
    work.cause = static_cast<uint32_t>(start.cause);
    work.owner = owner;
    return ++last_;
  }

  // Walks back from `end`. Between two pieces of work, the scalar pipe was issuing or signalling.
  void Attribute(Moment end, std::array<CoreTimes, kCoreKindCount>& times,
                 LineLedger* ledger) const {
    while (end.cause != 0) {
      const Work& work = works_[end.cause];
      auto& critical_us = times[work.owner / kPipeSlots % kCoreSlots].critical_us;
      const double left_ns = std::clamp(end.ns, work.start_ns, work.end_ns);
      critical_us[static_cast<int>(Pipe::kScalar)] += std::max(end.ns - left_ns, 0.0) / kNsPerUs;
      critical_us[work.owner % kPipeSlots] += (left_ns - work.start_ns) / kNsPerUs;
      if (ledger != nullptr) {
        (*ledger)[LineOf(work.owner)].critical_us +=
            (std::max(end.ns, left_ns) - work.start_ns) / kNsPerUs;
      }
      end = {std::min(end.ns, work.start_ns), work.cause};
    }
  }

  static uint32_t LineOf(uint32_t owner) { return owner / (kPipeSlots * kCoreSlots); }

 private:
  static constexpr uint32_t kNobody = UINT32_MAX;
  static constexpr uint32_t kPipeSlots = 8;
  static constexpr uint32_t kCoreSlots = 4;
  static_assert(kPipeCount < kPipeSlots && kCoreKindCount < kCoreSlots);

  struct Work {
    double start_ns;
    double end_ns;
    uint32_t cause;
    uint32_t owner;
  };
  LargeVector<Work> works_ = {
      Work{.owner = kNobody}};  // the first stands for the start of the launch
  uint32_t last_ = 0;
};

}  // namespace tilebench::detail
