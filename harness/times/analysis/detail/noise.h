#pragma once

#include <optional>
#include <vector>

#include "tilebench/times/analysis/detail/matching.h"
#include "tilebench/times/analysis/statistics.h"

namespace tilebench {

// A guess at one launch's relative deviation, for when the profiles give no evidence.
constexpr double kAssumedDeviation = 0.03;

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

}  // namespace tilebench
