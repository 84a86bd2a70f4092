#include "tilebench/times/analysis/kernel_times.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace tilebench {

std::string_view Name(KernelBound bound) {
  constexpr std::array<std::string_view, 7> kNames = {"unknown",      "cube",   "vector", "memory",
                                                      "on-chip copy", "scalar", "latency"};
  return kNames[static_cast<size_t>(bound)];
}

ProfiledPipe KernelTimes::BusiestPipe() const {
  const PipeTimes times = pipes.value_or(PipeTimes());
  return *std::ranges::max_element(kProfiledPipes, {},
                                   [&](auto pipe) { return times.busy_us[pipe]; });
}

double KernelTimes::PipeSumUs() const {
  const auto busy = pipes.value_or(PipeTimes()).busy_us.values;
  return std::accumulate(busy.begin(), busy.end(), 0.0);
}

KernelBound KernelTimes::Bound() const {
  if (!pipes) return KernelBound::kUnknown;
  const ProfiledPipe busiest = BusiestPipe();
  constexpr double kLeastBoundingShare = 1.0 / 3;
  if (pipes->busy_us[busiest] < kLeastBoundingShare * mean_us()) return KernelBound::kLatency;
  switch (busiest) {
    case ProfiledPipe::kMac:
      return KernelBound::kCube;
    case ProfiledPipe::kVec:
      return KernelBound::kVector;
    case ProfiledPipe::kMte1:
      return KernelBound::kOnChipCopy;
    case ProfiledPipe::kCubeScalar:
    case ProfiledPipe::kVectorScalar:
      return KernelBound::kScalar;
    default:
      return KernelBound::kMemory;
  }
}

}  // namespace tilebench
