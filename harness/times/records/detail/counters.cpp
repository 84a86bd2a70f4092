#include "tilebench/times/records/detail/counters.h"

#include <cmath>
#include <string>
#include <utility>

#include "tilebench/times/records/detail/numbers.h"

namespace tilebench {
namespace {

// A core's time is the mean program's times the number of waves, so with a short last wave of
// long programs it can pass the duration, though never twice over.
constexpr double kMaxCoreTimeOverDuration = 2;
// A counter may pass its limit by this factor, and then by this much, as profilers round them.
constexpr double kCounterSlack = 1.05;
constexpr double kCounterRounding = 0.01;

constexpr int kMostCubeCores = 36;  // the most seen in a profile: the largest Ascend 950's
constexpr int kVectorCoresPerCubeCore = 2;

// A counter that is no number is impossible rather than a reason to refuse the file.
double ReadCounter(const CsvTable& table, CsvColumn column) {
  if (!column) return 0;
  const std::string_view cell = table.Cell(column);
  if (cell == "0.0" || cell == "0") return 0;  // half of all cells
  if (IsMissingCell(cell)) return 0;
  return ParseCellNumber(cell, table.decimal_mark()).value_or(-1);
}

// Books a one-core chip's shared pipes to the unit that the kernel used.
void SplitOneCore(PipeTimes& times) {
  times.vector_us = times.cube_us;
  if (times.busy_us[ProfiledPipe::kMac] > 0) return;
  times.cube_us = 0;
  std::swap(times.busy_us[ProfiledPipe::kCubeScalar], times.busy_us[ProfiledPipe::kVectorScalar]);
  std::swap(times.busy_us[ProfiledPipe::kCubeMte2], times.busy_us[ProfiledPipe::kVectorMte2]);
  std::swap(times.busy_us[ProfiledPipe::kCubeMte3], times.busy_us[ProfiledPipe::kVectorMte3]);
}

// By the profiler's formulas, 100 * core time * programs / (utilization * duration) is the cores
// times the waves, so a product past any chip's count is of several waves and says nothing. It is
// rounded down, as a 950's core times are a little longer than the formula's.
int ImpliedCubeCores(double percent, const LaunchRecord& launch, double cube_us) {
  if (percent <= 0) return 0;
  const double cores = 100 * cube_us * launch.block_dim / (percent * launch.duration_us);
  constexpr double kPrintingError = 0.1;
  const double whole = std::floor(cores + kPrintingError);
  return whole >= 1 && whole <= kMostCubeCores ? static_cast<int>(whole) : 0;
}

}  // namespace

CounterColumns::CounterColumns(const CsvHeader& header)
    : cube_{header.Find({"aicore_time", "aic_time"}),
            header.Find({"aic_total_cycles", "total_cycles"})},
      vector_{header.Find({"aiv_time"}), header.Find({"aiv_total_cycles"})},
      utilization_(header.Find({"cube_utilization"})),
      one_core_(header.Find({"vec_ratio", "vec_exe_ratio"})) {
  for (const ProfiledPipe pipe : kProfiledPipes) {
    std::string stem(ColumnStem(pipe));
    std::string other_stem = pipe == ProfiledPipe::kMac ? "aic_cube" : stem;
    if (one_core_) {
      if (pipe > ProfiledPipe::kVec) break;
      stem = stem.substr(stem.find('_') + 1);
      other_stem = stem + "_exe";
    }
    times_[pipe] = header.Find({stem + "_time", other_stem + "_time"});
    ratios_[pipe] = header.Find({stem + "_ratio", other_stem + "_ratio"});
  }
}

template <typename Counter>
CounterReading CounterColumns::ReadWith(Counter counter, const LaunchRecord& launch) const {
  if (!launch.timed()) return {};
  bool possible = true;
  const auto within = [&](double value, double limit) {
    possible &= value >= 0 && value <= limit * kCounterSlack + kCounterRounding;
    return possible ? static_cast<float>(value) : 0.0F;
  };
  const auto core_time = [&](const Core& core) {
    const double time = counter(core.time);
    // Without a program count the profiler writes no times, though the ratios are sound.
    const bool only_ratios = time == 0 && counter(core.cycles) > 0;
    return within(only_ratios ? launch.duration_us : time,
                  launch.duration_us * kMaxCoreTimeOverDuration);
  };

  PipeTimes times{.cube_us = core_time(cube_), .vector_us = core_time(vector_)};
  bool any_busy = false;
  for (const ProfiledPipe pipe : kProfiledPipes) {
    const bool on_cube = OnCubeCore(pipe) || one_core_;
    double core_us = on_cube ? times.cube_us : times.vector_us;
    if (!(on_cube ? cube_ : vector_).time) core_us = launch.duration_us;
    const double ratio = within(counter(ratios_[pipe]), 1);
    const double time = counter(times_[pipe]);
    times.busy_us[pipe] = within(time != 0 ? time : ratio * core_us, core_us);
    any_busy |= times.busy_us[pipe] > 0;
  }
  within(counter(utilization_), 100 * kMaxCoreTimeOverDuration);
  if (!possible) return {.impossible = true};

  CounterReading reading{.cube_cores =
                             ImpliedCubeCores(counter(utilization_), launch, times.cube_us)};
  reading.vector_cores = reading.cube_cores * (one_core_ ? 1 : kVectorCoresPerCubeCore);
  if (one_core_) SplitOneCore(times);
  if (any_busy) reading.pipes = times;
  return reading;
}

CounterReading CounterColumns::Read(const CsvTable& table, const LaunchRecord& launch) const {
  return ReadWith([&](CsvColumn column) { return ReadCounter(table, column); }, launch);
}

CounterReading CounterColumns::Read(std::span<const std::optional<double>> values,
                                    const LaunchRecord& launch) const {
  return ReadWith([&](CsvColumn column) { return column ? values[column.index].value_or(0) : 0; },
                  launch);
}

}  // namespace tilebench
