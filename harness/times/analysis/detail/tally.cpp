#include "tilebench/times/analysis/detail/tally.h"

#include <algorithm>
#include <numeric>

#include "tilebench/times/analysis/statistics.h"

namespace tilebench {

void LaunchTally::Add(const LaunchRecord& launch, const KernelSignature& kernel) {
  if (count_++ == 0 || launch.duration_us > longest_us_) {
    kernel_ = &kernel;
    longest_us_ = launch.timed() ? launch.duration_us : 0;
  }
  if (launch.timed()) durations_.push_back(launch.duration_us);
  block_dim_ = std::max(block_dim_, launch.block_dim);
  if (!launch.pipes) return;
  ++with_pipes_;
  cube_us_ += launch.pipes->cube_us;
  vector_us_ += launch.pipes->vector_us;
  for (const ProfiledPipe pipe : kProfiledPipes) busy_us_[pipe] += launch.pipes->busy_us[pipe];
}

void LaunchTally::Add(const LaunchTally& other) {
  if (count_ == 0 || other.longest_us_ > longest_us_) {
    kernel_ = other.kernel_;
    longest_us_ = other.longest_us_;
  }
  count_ += other.count_;
  durations_.insert(durations_.end(), other.durations_.begin(), other.durations_.end());
  block_dim_ = std::max(block_dim_, other.block_dim_);
  with_pipes_ += other.with_pipes_;
  cube_us_ += other.cube_us_;
  vector_us_ += other.vector_us_;
  for (const ProfiledPipe pipe : kProfiledPipes) busy_us_[pipe] += other.busy_us_[pipe];
}

KernelTimes LaunchTally::Times() const {
  KernelTimes times{.count = count_, .timed = std::ssize(durations_), .block_dim = block_dim_};
  if (durations_.empty()) return times;
  times.total_us = std::accumulate(durations_.begin(), durations_.end(), 0.0);
  times.median_us = SampleMedian(durations_);
  times.min_us = std::ranges::min(durations_);
  times.max_us = longest_us_;
  times.first_us = durations_.front();
  times.slow_starts = CountSlowStarts(durations_);
  if (with_pipes_ > 0) {
    const auto mean = [&](double sum) { return static_cast<float>(sum / with_pipes_); };
    PipeTimes pipes{.cube_us = mean(cube_us_), .vector_us = mean(vector_us_)};
    for (const ProfiledPipe pipe : kProfiledPipes) pipes.busy_us[pipe] = mean(busy_us_[pipe]);
    times.pipes = pipes;
  }
  return times;
}

}  // namespace tilebench
