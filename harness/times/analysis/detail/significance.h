#pragma once

#include <optional>

#include "tilebench/times/analysis/compare.h"
#include "tilebench/times/analysis/statistics.h"

namespace tilebench {

// The chance of a false alarm that each family of tests may spend, in each direction.
constexpr double kTotalAlarmRate = 0.002;
constexpr double kRowsAlarmRate = 0.002;
constexpr double kTypesAlarmRate = 0.001;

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
