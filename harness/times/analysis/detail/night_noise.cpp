#include "tilebench/times/analysis/detail/night_noise.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <map>

#include "tilebench/times/analysis/detail/noise.h"

namespace tilebench {
namespace {

constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();

// A row's noise is learnt once it has this many degrees of freedom: three nights give two.
constexpr double kLeastNightFreedom = 2;
// Rows needed to tell what moves them all from what moves one, and to trust a row's peers.
constexpr size_t kManyRows = 12;
constexpr size_t kPeers = 32;
// The launches from which a night's typical time withstands one outlier, and several.
constexpr double kLaunchesForMedian = 3;
constexpr double kLaunchesForTrimming = 8;
// A row that scatters over twice as far as its peers is noisy in itself, whatever weight they have.
constexpr double kLeastOwnShare = 0.25;
// No chip repeats a time more closely than this. It is a guess.
constexpr double kLeastNightDeviation = 0.001;
// A few nights cannot show how heavy the tails of one series are, so they are taken to be this.
constexpr double kLoneSeriesFreedom = 3;
// Lighter tails than those are believed with this many times for each degree of freedom.
constexpr double kTimesPerFreedom = 40;

// A change may be shown by tonight alone or by up to this many nights in a row. Each longer run
// gets a share of the alarm rate, which is small as its nights all share the level's error.
constexpr int kLongestRun = 3;
constexpr double kRunShareOfAlarms = 0.03;

// The variance of a night's distance from a level that this many other nights set, over its own.
double WithErrorOfLevel(size_t nights) { return 1 + 1.0 / nights; }

double BlendedVariance(const UncertainValue& own, double peers, double own_weight) {
  if (own.freedom == 0) return peers;
  return std::max(own_weight * own.variance + (1 - own_weight) * peers,
                  kLeastOwnShare * own.variance);
}

}  // namespace

NightNoise::NightNoise(std::span<const EarlierNight> nights, const std::vector<MatchedRow>& rows,
                       double NightTime::*time)
    : nights_(nights), of_means_(time == &NightTime::mean_us), rows_(rows.size()) {
  if (nights.empty()) return;
  for (size_t i = 0; i < rows.size(); ++i) {
    Row& row = rows_[i];
    for (const NightTime& night : rows[i].nights) {
      row.times.push_back(night.launches > 0 ? LogOfUs(night.*time) : kAbsent);
    }
    row.alone = row.times;
    row.known = rows[i].timed_on_both_sides() && !std::isnan(row.times.back()) &&
                Scatter(row.times).freedom >= kLeastNightFreedom &&
                !TimesOn(row.times, [&](size_t night) { return nights[night].sets_level; }).empty();
    if (!row.known) continue;
    known_rows_.push_back(i);
    const NightTime& tonight = rows[i].nights.back();
    const double timer_error = kTimerErrorUs / std::max(tonight.*time, kTimerErrorUs);
    row.least_variance = std::pow(std::max(timer_error, kLeastNightDeviation), 2);
  }
  if (known_rows_.empty()) return;
  RemoveShifts();
  FindPeers(rows);
  // One wild launch is the whole of a night of one launch, and is lost among many.
  std::array<std::vector<size_t>, 3> alike;
  for (const size_t index : known_rows_) {
    const double launches = rows[index].nights.back().launches;
    alike[(launches >= kLaunchesForMedian) + (launches >= kLaunchesForTrimming)].push_back(index);
  }
  for (const std::vector<size_t>& indices : alike) FitTails(indices);
}

template <typename Wanted>
std::vector<double> NightNoise::TimesOn(const Series& series, Wanted wanted) const {
  std::vector<double> times;
  times.reserve(nights_.size());
  for (size_t night = 0; night < nights_.size(); ++night) {
    if (!std::isnan(series[night]) && wanted(night)) times.push_back(series[night]);
  }
  return times;
}

// The nights of one baseline lie side by side, so Welford's sums start again with each. Noise
// gives gaps between neighbouring nights whose mean square is twice its variance. A creep or a step
// gives far less, and must not pass for noise, so the variance is at most that mean square.
template <typename LeftOut>
UncertainValue NightNoise::Scatter(const Series& series, LeftOut left_out) const {
  double squares = 0;
  double freedom = 0;
  double count = 0;
  double mean = 0;
  double last = 0;
  double squared_gaps = 0;
  for (size_t night = 0; night < nights_.size(); ++night) {
    if (night > 0 && nights_[night].baseline != nights_[night - 1].baseline) count = mean = 0;
    if (!nights_[night].shows_noise || std::isnan(series[night]) || left_out(night)) continue;
    freedom += count > 0;
    if (count > 0) squared_gaps += (series[night] - last) * (series[night] - last);
    last = series[night];
    const double gap = series[night] - mean;
    mean += gap / ++count;
    squares += gap * (series[night] - mean);
  }
  return {0, freedom > 0 ? std::min(squares, squared_gaps) / freedom : 0, freedom};
}

UncertainValue NightNoise::Scatter(const Series& series) const {
  return Scatter(series, [](size_t /*night*/) { return false; });
}

// A warm room or another clock moves every kernel. Most kernels are untouched by a change, so a
// night's shift is the median of its rows' distances from their usual times.
void NightNoise::RemoveShifts() {
  shift_ = {0, 0, kLoneSeriesFreedom};
  if (known_rows_.size() < kManyRows) return;
  std::vector<std::vector<double>> distances(nights_.size() + 1);
  for (const size_t index : known_rows_) {
    const Series& times = rows_[index].times;
    std::map<int, double> usual;  // by baseline
    for (size_t night = 0; night < times.size(); ++night) {
      if (std::isnan(times[night])) continue;
      const int baseline = night < nights_.size() ? nights_[night].baseline : 0;
      if (!usual.contains(baseline)) {
        usual[baseline] = TrimmedMeanOrMedian(
            TimesOn(times, [&](size_t other) { return nights_[other].baseline == baseline; }));
      }
      distances[night].push_back(times[night] - usual[baseline]);
    }
  }
  Series shifts;
  for (const std::vector<double>& of_night : distances) {
    shifts.push_back(of_night.empty() ? kAbsent : SampleMedian(of_night));
  }
  for (const size_t index : known_rows_) {
    for (size_t night = 0; night < shifts.size(); ++night) {
      rows_[index].alone[night] -= shifts[night];
    }
  }
  shift_ = Scatter(shifts);
  shift_.freedom = std::min(shift_.freedom, kLoneSeriesFreedom);
}

// Short kernels scatter more than long ones, and few launches more than many.
void NightNoise::FindPeers(const std::vector<MatchedRow>& rows) {
  std::ranges::stable_sort(known_rows_, {}, [&](size_t index) {
    const NightTime& tonight = rows[index].nights.back();
    return std::pair(std::bit_width(static_cast<uint64_t>(tonight.launches / 4)),
                     tonight.typical_us);
  });
  std::vector<double> variances;
  variances.reserve(known_rows_.size());
  for (const size_t index : known_rows_) variances.push_back(Scatter(rows_[index].alone).variance);
  const size_t width = std::min(kPeers, variances.size());
  for (size_t i = 0; i < variances.size(); ++i) {
    const auto first =
        variances.begin() + std::min(i - std::min(i, width / 2), variances.size() - width);
    Row& row = rows_[known_rows_[i]];
    row.peers_variance = std::max(SampleMedian({first, first + width}), row.least_variance);
  }
}

// Each earlier night is judged from the others, just as tonight will be. The distances that this
// gives choose the weight of a row's own scatter, and the Student distribution that fits them.
void NightNoise::FitTails(std::span<const size_t> alike) {
  struct Trial {
    double distance;
    UncertainValue own;
    double peers;
  };
  std::vector<Trial> trials;
  double freedom = 0;
  for (const size_t index : alike) {
    const Row& row = rows_[index];
    freedom += Scatter(row.alone).freedom;
    for (size_t night = 0; night < nights_.size(); ++night) {
      if (!nights_[night].shows_noise || std::isnan(row.alone[night])) continue;
      const std::vector<double> others = TimesOn(row.alone, [&](size_t other) {
        return other != night && nights_[other].shows_noise &&
               nights_[other].baseline == nights_[night].baseline;
      });
      if (others.empty()) continue;
      trials.push_back({(row.alone[night] - TrimmedMeanOrMedian(others)) /
                            std::sqrt(WithErrorOfLevel(others.size())),
                        Scatter(row.alone, [&](size_t other) { return other == night; }),
                        row.peers_variance});
    }
  }
  const double most_freedom =
      std::min(freedom, std::max(kLoneSeriesFreedom, freedom / kTimesPerFreedom));
  // So few times may lie close by chance, and a fit would follow the closest.
  if (alike.size() < kManyRows) {
    for (const size_t index : alike) rows_[index].tails = {.scale = 1, .freedom = most_freedom};
    return;
  }
  double best = -std::numeric_limits<double>::infinity();
  for (const double weight : {0.1, 0.3, 0.6, 0.9}) {
    std::vector<double> scores;
    double log_deviations = 0;
    for (const Trial& trial : trials) {
      const double deviation = std::sqrt(BlendedVariance(trial.own, trial.peers, weight));
      scores.push_back(trial.distance / deviation);
      log_deviations += std::log(deviation);
    }
    const StudentFit fit = FitStudent(scores, most_freedom);
    if (fit.log_likelihood - log_deviations <= best) continue;
    best = fit.log_likelihood - log_deviations;
    for (const size_t index : alike) {
      rows_[index].own_weight = weight;
      rows_[index].tails = fit;
    }
  }
}

std::optional<UncertainValue> NightNoise::Expected(const Row& row, int recent) const {
  const auto is_recent = [&](size_t night) { return nights_[night].nights_ago <= recent; };
  const std::vector<double> times = TimesOn(
      row.alone, [&](size_t night) { return nights_[night].sets_level && !is_recent(night); });
  const UncertainValue own = Scatter(row.alone, is_recent);
  if (times.empty() || own.freedom < kLeastNightFreedom) return std::nullopt;
  const double variance =
      row.tails.scale * row.tails.scale * BlendedVariance(own, row.peers_variance, row.own_weight);
  return UncertainValue{TrimmedMeanOrMedian(times),
                        std::max(variance, row.least_variance) * WithErrorOfLevel(times.size()),
                        row.tails.freedom};
}

// Sums hold tonight's outliers, so their levels must hold those of the other nights.
double NightNoise::Level(size_t row) const {
  std::vector<double> times =
      TimesOn(rows_[row].times, [&](size_t night) { return nights_[night].sets_level; });
  if (!of_means_) return TrimmedMeanOrMedian(std::move(times));
  for (double& time : times) time = std::exp(time);
  return LogOfUs(SampleMean(times));
}

UncertainValue NightNoise::TonightAlone(size_t row) const {
  UncertainValue tonight = Expected(rows_[row], 0).value_or(UncertainValue());
  tonight.value = rows_[row].times.back();
  return tonight;
}

UncertainValue NightNoise::Tonight(size_t row) const {
  const UncertainValue alone = TonightAlone(row);
  const double variance = alone.variance + shift_.variance;
  return {alone.value, variance,
          (alone.variance * alone.freedom + shift_.variance * shift_.freedom) / variance};
}

// One wild night looks like a step, and with heavy tails a large step is needed to rule it out.
// Two or three wild nights in a row are far rarer.
bool NightNoise::ApartFor(int run, const Row& row, int direction, double alarm_rate) const {
  std::vector<double> times = TimesOn(row.alone, [&](size_t night) {
    return nights_[night].baseline == 0 && nights_[night].nights_ago < run;
  });
  times.push_back(row.alone.back());
  const std::optional<UncertainValue> expected = Expected(row, run - 1);
  if (!expected || std::ssize(times) != run) return false;
  const double margin = Margin(
      *expected, run == 1 ? alarm_rate : std::pow(kRunShareOfAlarms * alarm_rate, 1.0 / run));
  return std::ranges::all_of(
      times, [&](double time) { return direction * (time - expected->value) > margin; });
}

int NightNoise::NightsApart(size_t row, int direction, double alarm_rate) const {
  for (int run = 1; run <= kLongestRun; ++run) {
    if (ApartFor(run, rows_[row], direction, alarm_rate)) return run;
  }
  return 0;
}

NightNoise::Series NightNoise::SumOf(Terms terms) const {
  Series sums(nights_.size() + 1);
  for (const auto& [row, launches] : terms) {
    if (!Knows(row)) continue;
    const Series& times = rows_[row].times;
    for (size_t night = 0; night < sums.size(); ++night) {
      sums[night] += launches * std::exp(std::isnan(times[night]) ? Level(row) : times[night]);
    }
  }
  for (double& sum : sums) sum = sum > 0 ? std::log(sum) : kAbsent;
  return sums;
}

bool NightNoise::StaysSlower(Terms terms, double alarm_rate) const {
  const Row sum = {.alone = SumOf(terms),
                   .least_variance = kLeastNightDeviation * kLeastNightDeviation,
                   .own_weight = 1,
                   .tails = {.scale = 1, .freedom = kLoneSeriesFreedom}};
  for (int run = 2; run <= kLongestRun; ++run) {
    if (ApartFor(run, sum, 1, alarm_rate)) return true;
  }
  return false;
}

UncertainValue NightNoise::ScatterOfSum(Terms terms) const {
  UncertainValue scatter = Scatter(SumOf(terms));
  if (scatter.freedom == 0) return {};
  scatter.variance *=
      WithErrorOfLevel(std::ranges::count(nights_, true, &EarlierNight::sets_level));
  scatter.freedom = std::min(scatter.freedom, kLoneSeriesFreedom);
  return scatter;
}

}  // namespace tilebench
