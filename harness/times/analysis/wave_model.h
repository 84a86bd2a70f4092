#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace tilebench {

// One way of dividing a fixed amount of work among programs, and how long it took.
struct WavePoint {
  int64_t programs = 1;
  double share = 1;  // of all the work, that the largest program does
  double us = 0;
};

// Programs run in waves of one per core, and each pays a fixed cost before its share of the work:
//   time = launch_us + start_us * busy cores + waves * (fixed_us + share * work_us)
// A kernel that saturates the memory is faster per core when it leaves cores idle. For it, the last
// term takes lone_work_us, but never comes to less than work_us / cores.
struct WaveModel {
  int cores = 1;
  double launch_us = 0;
  double start_us = 0;
  double fixed_us = 0;
  double work_us = 0;                  // all the work, summed over the cores, when all are busy
  std::optional<double> lone_work_us;  // all the work, on one core alone

  [[nodiscard]] double LaunchUs(int64_t programs) const;
  [[nodiscard]] int64_t Waves(int64_t programs) const;
  [[nodiscard]] double PredictUs(const WavePoint& point) const;
  // The part of that time that goes to starting cores and programs.
  [[nodiscard]] double FixedShare(const WavePoint& point) const;
  // The largest of |predicted - taken| / taken.
  [[nodiscard]] double WorstError(std::span<const WavePoint> points) const;
};

// `known`, with the fixed_us and work_us, neither negative, that give the least squared relative
// error. Takes points with times above zero and at least two different shares.
WaveModel FitWaveModel(std::span<const WavePoint> points, const WaveModel& known);

// Sets lone_work_us from a point that leaves most cores idle.
void FitLoneWork(const WavePoint& point, WaveModel& model);

}  // namespace tilebench
