#pragma once

#include <optional>
#include <vector>

#include "tilebench/times/analysis/compare.h"
#include "tilebench/times/analysis/detail/matching.h"
#include "tilebench/times/analysis/statistics.h"

namespace tilebench {

// A guess at one launch's relative deviation, for when the profiles give no evidence.
constexpr double kAssumedDeviation = 0.03;
// Half the 0.02 us step of a chip's timer.
constexpr double kTimerErrorUs = 0.01;

// One side's time for a launch of a row. Values are natural logarithms of microseconds, so that
// variances are relative.
struct LaunchEstimate {
  UncertainValue typical;  // heedless of outliers: for judging the row
  UncertainValue mean;     // with them: for totals
  NoiseBasis basis = NoiseBasis::kExact;
};

// How noisy a pair of measured sides is, learnt from all their rows.
class NoiseModel {
 public:
  NoiseModel(TimeSource source, const std::vector<MatchedRow>& rows);

  // Takes samples with at least one steady time.
  [[nodiscard]] LaunchEstimate Estimate(const RowSamples& samples) const;

 private:
  // One launch's relative standard deviation, among rows of about this length.
  struct Band {
    double us;
    double deviation;
  };

  void LearnFromThinRows(const std::vector<MatchedRow>& rows);
  void LearnFromFullRows(const std::vector<MatchedRow>& rows);
  [[nodiscard]] LaunchEstimate FromOwnSamples(const RowSamples& samples) const;
  [[nodiscard]] LaunchEstimate FromFewSamples(const RowSamples& samples) const;
  [[nodiscard]] double DeviationAt(double us) const;

  TimeSource source_;
  std::vector<Band> bands_;  // by rising length
  bool enough_thin_rows_ = false;
  std::optional<double> full_rows_deviation_;  // of one launch
  double drift_variance_ = 0;  // by which a kernel moves between runs, however often it is launched
};

// The chance of a false alarm that each family of tests may spend, in each direction.
constexpr double kTotalAlarmRate = 0.002;
constexpr double kRowsAlarmRate = 0.002;
constexpr double kTypesAlarmRate = 0.001;
constexpr double kRanksAlarmRate = 0.001;

// One test's part of its family's rate: half is dealt out evenly, and half by share of the time.
constexpr double AlarmRateFor(double family_rate, double tests, double time_share) {
  return family_rate * (1 / tests + time_share) / 2;
}

struct JudgedChange {
  TimingVerdict verdict = TimingVerdict::kUnresolved;
  std::optional<TimeRatio> ratio;
};

// A change is real if it passes the threshold and differs from zero at `alarm_rate`. There is none
// if it lies within the threshold with 95% confidence on either side. Else the data cannot tell.
JudgedChange JudgeChange(const UncertainValue& log_ratio, double alarm_rate, double threshold);

// A sum of times on each side, with the noise of each term.
class TimeSums {
 public:
  // `log_us` is the time of one launch.
  void AddToA(double launches, const UncertainValue& log_us) { a_.Add(launches, log_us); }
  void AddToB(double launches, const UncertainValue& log_us) { b_.Add(launches, log_us); }

  [[nodiscard]] double a_us() const { return a_.us; }
  [[nodiscard]] double b_us() const { return b_.us; }
  // Takes sums that are both above zero. `least` is each side's variance from other evidence.
  [[nodiscard]] UncertainValue LogRatio(const UncertainValue& a_least = {},
                                        const UncertainValue& b_least = {}) const;

 private:
  struct Sum {
    void Add(double launches, const UncertainValue& log_us);
    [[nodiscard]] UncertainValue Log(const UncertainValue& least) const;

    double us = 0;
    double variance = 0;
    double weighted_freedom = 0;
  };

  Sum a_;
  Sum b_;
};

}  // namespace tilebench
