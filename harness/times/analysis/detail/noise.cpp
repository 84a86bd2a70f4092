#include "tilebench/times/analysis/detail/noise.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace tilebench {
namespace {

// A side with fewer samples than this is thin: it cannot vouch for its own noise.
constexpr size_t kFullSamples = 8;
// Thin rows needed to raise the assumed noise, and to replace it.
constexpr size_t kSomeThinRows = 5;
constexpr size_t kEnoughThinRows = 12;
// Thin rows of like length share a noise. Each such band overlaps the next by three quarters.
constexpr size_t kRowsPerBand = 32;
// Full rows needed to measure drift between runs, and the most used, as QnScale is quadratic.
constexpr size_t kFullRowsForDrift = 12;
constexpr size_t kMaxRowsForDrift = 512;
// Scatter is real, between a side's runs or between the rows' ratios, once its variance is this
// many times what the launches' own noise explains.
constexpr double kRealScatterOfRuns = 3;
constexpr double kRealScatterOfRows = 4;

// Noise that is borrowed or assumed is given heavy tails: 4 degrees of freedom for two sides.
constexpr double kBorrowedFreedom = 2;
// Guessed floors for one launch's deviation while thin rows are few: relative, and a chip's jitter.
constexpr double kLeastBorrowedDeviation = 0.01;
constexpr double kAssumedJitterUs = 0.15;

constexpr double Squared(double x) { return x * x; }

bool IsThin(const RowSamples& samples) { return samples.steady_us.size() < kFullSamples; }

std::vector<double> LogsOf(std::vector<double> values) {
  for (double& value : values) value = LogOfUs(value);
  return values;
}

// Launches of one run share its conditions, so the runs' own scatter counts where it is larger.
void AllowForRuns(const RowSamples& samples, UncertainValue& estimate) {
  const double runs = samples.profile_us.size();
  if (runs < 2 || samples.profile_us.size() == samples.steady_us.size()) return;
  const double between = SampleVariance(LogsOf(samples.profile_us)) / runs;
  if (between > kRealScatterOfRuns * estimate.variance) {
    estimate.freedom = std::min(estimate.freedom, std::max(runs - 1, kBorrowedFreedom));
  }
  estimate.variance = std::max(estimate.variance, between);
}

constexpr double kShownTail = 0.025;  // on each side of the 95% interval
constexpr double kEquivalenceTail = 0.05;
constexpr double kRoundingError = 1e-12;
constexpr double kWidestLogMargin = 20;  // keeps an interval finite

}  // namespace

NoiseModel::NoiseModel(TimeSource source, const std::vector<MatchedRow>& rows) : source_(source) {
  if (source == TimeSource::kModel) return;
  LearnFromThinRows(rows);
  LearnFromFullRows(rows);
}

// Most kernels are untouched by a change, so the scatter of their ratios is noise. Short kernels
// scatter more than long ones.
void NoiseModel::LearnFromThinRows(const std::vector<MatchedRow>& rows) {
  struct ThinRow {
    double us;
    double log_ratio;
    double launches_worth;  // the ratio's deviation over one launch's
  };
  std::vector<ThinRow> thin;
  std::vector<double> log_ratios;
  for (const MatchedRow& row : rows) {
    if (!row.timed_on_both_sides() || !(IsThin(row.a) || IsThin(row.b))) continue;
    const double a = SampleMean(LogsOf(row.a.steady_us));
    const double b = SampleMean(LogsOf(row.b.steady_us));
    thin.push_back({std::exp((a + b) / 2), b - a,
                    std::sqrt(1.0 / row.a.steady_us.size() + 1.0 / row.b.steady_us.size())});
    log_ratios.push_back(b - a);
  }
  if (thin.size() < kSomeThinRows) return;
  enough_thin_rows_ = thin.size() >= kEnoughThinRows;
  const double shift = SampleMedian(log_ratios);
  std::ranges::sort(thin, {}, &ThinRow::us);
  std::vector<double> scores;  // each row's departure from the common shift, as of one launch
  scores.reserve(thin.size());
  for (const ThinRow& row : thin) scores.push_back((row.log_ratio - shift) / row.launches_worth);

  const size_t width = std::min(kRowsPerBand, thin.size());
  for (size_t next = 0;; next += kRowsPerBand / 4) {
    const size_t first = std::min(next, thin.size() - width);
    bands_.push_back(
        {thin[first + width / 2].us, QnScale(std::span(scores).subspan(first, width))});
    if (first + width == thin.size()) break;
  }
}

// Full rows give a typical deviation, and show whether kernels drift between the runs.
void NoiseModel::LearnFromFullRows(const std::vector<MatchedRow>& rows) {
  std::vector<double> deviations;
  std::vector<double> log_ratios;
  std::vector<double> variances;
  for (const MatchedRow& row : rows) {
    std::vector<UncertainValue> full;
    for (const RowSamples* side : {&row.a, &row.b}) {
      if (IsThin(*side)) continue;
      full.push_back(TrimmedMean(LogsOf(side->steady_us)));
      full.back().variance *= side->unshared;
      deviations.push_back(std::sqrt(full.back().variance * side->steady_us.size()));
    }
    if (full.size() < 2 || log_ratios.size() == kMaxRowsForDrift) continue;
    const UncertainValue change = Difference(full[1], full[0]);
    log_ratios.push_back(change.value);
    variances.push_back(change.variance);
  }
  if (!deviations.empty()) full_rows_deviation_ = SampleMedian(deviations);
  if (log_ratios.size() < kFullRowsForDrift) return;
  const double seen = Squared(QnScale(log_ratios));
  const double explained = SampleMedian(variances);
  // A ratio has two sides, and each gets half the excess.
  if (seen > kRealScatterOfRows * explained) drift_variance_ = (seen - explained) / 2;
}

double NoiseModel::DeviationAt(double us) const {
  if (bands_.empty()) return 0;
  auto band = std::ranges::lower_bound(bands_, us, {}, &Band::us);
  if (band == bands_.end()) return bands_.back().deviation;
  const bool nearer_below = band != bands_.begin() && us * us < band->us * (band - 1)->us;
  return (nearer_below ? band - 1 : band)->deviation;
}

LaunchEstimate NoiseModel::FromOwnSamples(const RowSamples& samples) const {
  const double count = samples.steady_us.size();
  const double mean_us = SampleMean(samples.steady_us);
  const double variance = mean_us > 0 ? SampleVariance(samples.steady_us) / Squared(mean_us) : 0;
  LaunchEstimate estimate{.typical = TrimmedMean(LogsOf(samples.steady_us)),
                          .mean = {LogOfUs(mean_us), variance / count, count - 1},
                          .basis = NoiseBasis::kOwnSamples};
  for (UncertainValue* value : {&estimate.typical, &estimate.mean}) {
    value->variance *= samples.unshared;
    if (drift_variance_ > value->variance) value->freedom = kBorrowedFreedom;
    value->variance += drift_variance_;
  }
  return estimate;
}

LaunchEstimate NoiseModel::FromFewSamples(const RowSamples& samples) const {
  const std::vector<double> logs = LogsOf(samples.steady_us);
  const double count = logs.size();
  const double mean_us = std::max(SampleMean(samples.steady_us), kLeastUs);
  const double own = SampleVariance(logs);
  double borrowed = DeviationAt(mean_us);
  double variance = std::max(Squared(borrowed), own * samples.unshared);
  double freedom = kBorrowedFreedom;
  if (!enough_thin_rows_) {
    borrowed = std::max({borrowed, full_rows_deviation_.value_or(kAssumedDeviation),
                         kLeastBorrowedDeviation,
                         source_ == TimeSource::kChip ? kAssumedJitterUs / mean_us : 0});
    variance = (Squared(borrowed) + (count - 1) * own) / count;  // the guess is worth one sample
    freedom = std::max(freedom, count);
  }
  variance = variance / count + (enough_thin_rows_ ? 0 : drift_variance_);
  const bool from_rows = enough_thin_rows_ || full_rows_deviation_;
  return {.typical = {SampleMean(logs), variance, freedom},
          .mean = {LogOfUs(mean_us), variance, freedom},
          .basis = from_rows ? NoiseBasis::kOtherRows : NoiseBasis::kAssumed};
}

LaunchEstimate NoiseModel::Estimate(const RowSamples& samples) const {
  if (source_ == TimeSource::kModel) {
    const UncertainValue exact{.value = LogOfUs(SampleMean(samples.steady_us))};
    return {exact, exact};
  }
  LaunchEstimate estimate = IsThin(samples) ? FromFewSamples(samples) : FromOwnSamples(samples);
  // Among call sites of different cost, the long launches are no outliers: they matter most.
  if (samples.unshared < 1) estimate.typical = estimate.mean;
  for (UncertainValue* value : {&estimate.typical, &estimate.mean}) {
    AllowForRuns(samples, *value);
    if (source_ != TimeSource::kChip) continue;
    const double timer_error = kTimerErrorUs / std::max(std::exp(value->value), kTimerErrorUs);
    value->variance += Squared(timer_error) / samples.steady_us.size();
  }
  return estimate;
}

JudgedChange JudgeChange(const UncertainValue& log_ratio, double alarm_rate, double threshold) {
  const double centre = std::abs(log_ratio.value) < kRoundingError ? 0 : log_ratio.value;
  const auto factor = [&](double tail) {
    return std::exp(std::min(Margin(log_ratio, tail), kWidestLogMargin));
  };
  const double value = std::exp(centre);
  const double shown = factor(kShownTail);
  const TimeRatio ratio{value, value / shown, value * shown};
  const double most = 1 + threshold + kRoundingError;
  const double least = 1 - threshold - kRoundingError;
  if (value > most || value < least) {
    const bool real = std::max(value, 1 / value) > factor(alarm_rate);
    const TimingVerdict direction =
        value > 1 ? TimingVerdict::kRegression : TimingVerdict::kImprovement;
    return {real ? direction : TimingVerdict::kUnresolved, ratio};
  }
  // Identical times are one run read twice, whatever noise is assumed.
  const double doubt = centre == 0 ? 1 : factor(kEquivalenceTail);
  const bool within = value * doubt <= most && value / doubt >= least;
  return {within ? TimingVerdict::kUnchanged : TimingVerdict::kUnresolved, ratio};
}

void TimeSums::Sum::Add(double launches, const UncertainValue& log_us) {
  const double term_us = launches * std::exp(log_us.value);
  const double term_variance = term_us * term_us * log_us.variance;
  us += term_us;
  variance += term_variance;
  weighted_freedom += term_variance * log_us.freedom;
}

// A sum of heavy-tailed terms is as heavy-tailed as they are, so their freedoms do not add up.
UncertainValue TimeSums::Sum::Log(const UncertainValue& least) const {
  const double relative = variance / (us * us);
  if (least.variance > relative) return {std::log(us), least.variance, least.freedom};
  return {std::log(us), relative, variance > 0 ? weighted_freedom / variance : 1};
}

UncertainValue TimeSums::LogRatio(const UncertainValue& a_least,
                                  const UncertainValue& b_least) const {
  return Difference(b_.Log(b_least), a_.Log(a_least));
}

}  // namespace tilebench
