#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tilebench/base/json_fields.h"
#include "tilebench/times/records/profile.h"

namespace tilebench {

// What limits a kernel, judged by its busiest pipe.
enum class KernelBound : uint8_t {
  kUnknown,  // the profile has no pipe counters for it
  kCube,
  kVector,
  kMemory,      // mte2, mte3 or fixpipe
  kOnChipCopy,  // mte1
  kScalar,
  kLatency,  // no pipe is busy for even a third of the time
};
std::string_view Name(KernelBound bound);

// A group of launches in a few numbers. Times other than the total are per launch.
struct KernelTimes {
  int64_t count = 0;
  int64_t timed = 0;  // those with a duration; the times are 0 if there is none
  double total_us = 0;
  double median_us = 0;
  double min_us = 0;
  double max_us = 0;
  double first_us = 0;
  int64_t slow_starts = 0;         // first launches far slower than the rest
  int32_t block_dim = 0;           // the largest; 0 if unknown
  std::optional<PipeTimes> pipes;  // means over the launches with sound counters

  [[nodiscard]] double mean_us() const { return timed > 0 ? total_us / timed : 0; }
  // Without pipes, these give the first pipe and 0.
  [[nodiscard]] ProfiledPipe BusiestPipe() const;
  [[nodiscard]] double PipeSumUs() const;
  [[nodiscard]] KernelBound Bound() const;
};

// The busy time of each pipe that has any, by its column's stem.
void ListFields(JsonFields& f, PipeTimes& pipes);

}  // namespace tilebench
