#include "tilebench/times/analysis/detail/row_verdicts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "tilebench/times/analysis/compare_text.h"
#include "tilebench/times/analysis/detail/explanation.h"
#include "tilebench/times/analysis/detail/night_noise.h"
#include "tilebench/times/analysis/detail/noise.h"

namespace tilebench {
namespace {

using enum TimingVerdict;

// An unresolved row leaves the whole unresolved if it may have grown by this much of the total,
// and would count as a regression were it the only row.
constexpr double kMaterialShare = 0.005;

// A row that stays in the range of 95% of its nights is unchanged, if that rules out a change of
// this much of itself, or of this share of the total: a kernel of a few microseconds may move by
// 20%.
constexpr double kUsualTail = 0.025;
constexpr double kWidestUsualChange = 0.1;
constexpr double kWidestUsualShare = 0.001;
// Tonight's launches speak for themselves once their variance is this many times the nights'.
constexpr double kUnusualVariance = 4;

// A row, with its launches and their time on each side once the runs are of equal length.
struct EstimatedRow {
  const MatchedRow* samples = nullptr;
  size_t index = 0;
  LaunchEstimate a;
  LaunchEstimate b;
  double a_launches = 0;
  double b_launches = 0;
  bool sound = true;  // neither side failed, nor lacks all its durations
  bool in_totals = false;
  bool unusually_noisy = false;  // in B, against the earlier nights
};

// Rows that are judged by their sum.
struct RowGroup {
  ComparedType compared;
  TimeSums sums;
  std::vector<std::pair<size_t, double>> terms;  // each row's index, and its launches in A
  bool same_launches = true;
};

ComparedSide DescribeSide(const RowSamples& samples) {
  if (samples.all.count() == 0) return {};
  KernelTimes launches = samples.all.Times();
  launches.slow_starts = samples.slow_starts;
  return {launches.count / samples.profiles, launches.total_us / samples.profiles, launches,
          samples.all.kernel().name};
}

// The scatter between a side's profiles, which shows what moves all kernels together.
UncertainValue ScatterOfTotals(const ProfileSide& side, const ProfilePair& sides) {
  if (side.profiles.size() < 2 || sides.source != TimeSource::kChip) return {};
  std::vector<double> logs;  // of each profile's mean launch
  for (const Profile& profile : side.profiles) {
    double us = 0;
    double launches = 0;
    for (const LaunchRecord& launch : profile.launches) {
      if (!launch.timed() || profile.of(launch).communication || !sides.InTotals(side, launch)) {
        continue;
      }
      us += launch.duration_us;
      ++launches;
    }
    if (us > 0) logs.push_back(std::log(us / launches));
  }
  if (logs.size() < 2) return {};
  return {0, SampleVariance(logs) / logs.size(), std::max(logs.size() - 1.0, 2.0)};
}

class RowJudge {
 public:
  RowJudge(const ProfilePair& sides, const std::vector<MatchedRow>& rows, const RunLengths& lengths,
           std::span<const EarlierNight> nights, ProfileComparison& comparison)
      : sides_(sides),
        lengths_(lengths),
        comparison_(comparison),
        typical_nights_(nights, rows, &NightTime::typical_us),
        mean_nights_(nights, rows, &NightTime::mean_us) {
    const NoiseModel noise(sides.source, rows);
    const bool any_pair = std::ranges::any_of(rows, &MatchedRow::on_both_sides);
    for (const MatchedRow& row : rows) {
      EstimatedRow& estimated = rows_.emplace_back(Estimate(row, noise));
      estimated.index = rows_.size() - 1;
      if (mean_nights_.Knows(estimated.index)) EstimateFromNights(estimated);
      // A case that only one side ran is no change in anything's speed, unless it is all there is.
      estimated.in_totals = estimated.sound && CountsTowards(sides.main_cache, row.cache) &&
                            (row.on_both_sides() || !sides.rows_stand_alone() || !any_pair);
      if (estimated.in_totals) AddTo(totals_, estimated);
      if (estimated.sound && row.timed_on_both_sides()) {
        ++tested_rows_;
        tested_us_ += estimated.a_launches * std::exp(estimated.a.mean.value);
      }
    }
  }

  ComparisonEvidence JudgeAll() {
    for (const EstimatedRow& row : rows_) comparison_.rows.push_back(JudgeRow(row));
    JudgeGroups();
    return evidence_;
  }

 private:
  [[nodiscard]] bool Failed(const std::string& name) const {
    const CaseFacts* a = sides_.a.FactsOf(name);
    const CaseFacts* b = sides_.b.FactsOf(name);
    return (a && a->failed) || (b && b->failed);
  }

  [[nodiscard]] EstimatedRow Estimate(const MatchedRow& row, const NoiseModel& noise) const {
    EstimatedRow estimated{
        .samples = &row, .a_launches = row.a.count, .b_launches = row.b.count * lengths_.b_scale};
    if (lengths_.guessed && row.on_both_sides()) estimated.b_launches = estimated.a_launches;
    if (std::abs(estimated.b_launches - estimated.a_launches) < kCountRounding) {
      estimated.b_launches = estimated.a_launches;
    }
    if (sides_.source == TimeSource::kHost) {  // Repetitions are samples of one piece of work.
      estimated.a_launches = row.a.count > 0;
      estimated.b_launches = row.b.count > 0;
    }
    const auto lacks_times = [](const RowSamples& side) {
      return side.count > 0 && side.steady_us.empty();
    };
    estimated.sound = !Failed(row.name) && !lacks_times(row.a) && !lacks_times(row.b);
    if (!row.a.steady_us.empty()) estimated.a = noise.Estimate(row.a);
    if (!row.b.steady_us.empty()) estimated.b = noise.Estimate(row.b);
    return estimated;
  }

  // Among call sites of different cost the long launches are no outliers. A few launches may rise
  // and fall with the other side's by chance, so they must do so very closely.
  [[nodiscard]] const NightNoise& NightsFor(const MatchedRow& row) const {
    constexpr size_t kManyLaunches = 8;
    constexpr double kCloselyShared = 0.01;
    const bool call_sites =
        row.b.unshared < (row.b.steady_us.size() < kManyLaunches ? kCloselyShared : 1);
    return call_sites ? mean_nights_ : typical_nights_;
  }

  // The level's own error is in tonight's variance, so A gets none.
  void EstimateFromNights(EstimatedRow& row) const {
    const NightNoise& typical = NightsFor(*row.samples);
    const LaunchEstimate own = row.b;
    row.a = {
        {typical.Level(row.index)}, {mean_nights_.Level(row.index)}, NoiseBasis::kEarlierNights};
    row.b = {typical.Tonight(row.index), mean_nights_.TonightAlone(row.index), row.a.basis};
    row.b.mean.value = own.mean.value;
    const double least = own.typical.variance / kUnusualVariance;
    row.unusually_noisy = own.basis == NoiseBasis::kOwnSamples && least > row.b.typical.variance;
    if (row.unusually_noisy) row.b.typical.variance = least;
  }

  static void AddTo(TimeSums& sums, const EstimatedRow& row) {
    sums.AddToA(row.a_launches, row.a.mean);
    sums.AddToB(row.b_launches, row.b.mean);
  }

  [[nodiscard]] ComparedRow DescribeRow(const MatchedRow& row) const {
    const TensorColumns inputs = row.mixes_shapes ? TensorColumns() : row.kernel->inputs;
    const CaseFacts* a = sides_.a.FactsOf(row.name);
    const CaseFacts* b = sides_.b.FactsOf(row.name);
    return {.name = row.name,
            .type = row.kernel->type_or_name(),
            .shapes = inputs.shapes,
            .dtypes = inputs.dtypes,
            .cache = row.cache,
            .a = DescribeSide(row.a),
            .b = DescribeSide(row.b),
            .device_model_changed = a && b && a->device == b->device && a->Model() != b->Model(),
            .rank = row.rank};
  }

  ComparedRow JudgeRow(const EstimatedRow& estimated) {
    const MatchedRow& samples = *estimated.samples;
    ComparedRow row = DescribeRow(samples);
    row.noise = std::max(estimated.a.basis, estimated.b.basis);
    if (row.noise == NoiseBasis::kEarlierNights) {
      row.a.total_us = row.a.count * std::exp(estimated.a.mean.value);
    }
    if (!samples.on_both_sides() && !Failed(row.name)) {
      row.verdict = row.a.count > 0 ? kRemoved : kAdded;
    } else if (!estimated.sound || !samples.timed_on_both_sides()) {
      row.explanation = Failed(row.name) ? "the case failed" : "a side has no usable duration";
      evidence_.any_unsound_row |= !estimated.sound;
      return row;
    } else {
      JudgePair(estimated, row);
    }
    if (sides_.only_means) row.a.kernel = row.b.kernel = row.name;
    const std::string cause = ExplainRow(row, sides_.source == TimeSource::kModel);
    row.explanation += (cause.empty() || row.explanation.empty() ? "" : "; ") + cause;
    return row;
  }

  void JudgePair(const EstimatedRow& estimated, ComparedRow& row) {
    const double a_us = estimated.a_launches * std::exp(estimated.a.mean.value);
    const bool by_nights = row.noise == NoiseBasis::kEarlierNights;
    const double rate = AlarmRateFor(kRowsAlarmRate, tested_rows_, a_us / tested_us_);
    const UncertainValue per_launch = Difference(estimated.b.typical, estimated.a.typical);
    UncertainValue whole = per_launch;
    whole.value += std::log(estimated.b_launches / estimated.a_launches);
    const JudgedChange change = JudgeChange(whole, rate, comparison_.threshold);
    row.verdict = change.verdict;
    row.ratio = change.ratio;
    if (by_nights && row.verdict == kUnresolved && whole.value == per_launch.value) {
      row.verdict = JudgeByNights(estimated, whole, rate, row.explanation);
    }

    // Work that moves between kernels changes their counts, and only the totals can weigh that.
    const bool by_itself =
        sides_.rows_stand_alone() || whole.value == per_launch.value ||
        JudgeChange(per_launch, rate, comparison_.threshold).verdict == row.verdict;
    const std::string label = sides_.main_cache == row.cache
                                  ? OnRank(row.name, row.rank)
                                  : fmt::format("{} ({})", row.name, Name(row.cache));
    if (by_itself && row.verdict == kRegression) evidence_.slower_rows.push_back(label);
    if (by_itself && row.verdict == kImprovement) evidence_.faster_rows.push_back(label);
    if (row.verdict == kUnresolved &&
        a_us * std::expm1(per_launch.value) > kMaterialShare * totals_.a_us() &&
        JudgeChange(per_launch, kTotalAlarmRate, comparison_.threshold).verdict == kRegression) {
      evidence_.doubtful_rows.push_back(label);
    }
  }

  // An unresolved row of which earlier nights tell more: it may stand out once the night's shift is
  // taken off, or over several nights; or it may be doing just what it does on every night.
  TimingVerdict JudgeByNights(const EstimatedRow& estimated, const UncertainValue& change,
                              double rate, std::string& remark) const {
    const double ratio = std::exp(change.value);
    const double threshold = comparison_.threshold;
    if (std::abs(ratio - 1) > threshold && !estimated.unusually_noisy) {
      const int nights =
          NightsFor(*estimated.samples).NightsApart(estimated.index, ratio > 1 ? 1 : -1, rate);
      if (nights > 1) remark = fmt::format("on each of the last {} nights", nights);
      if (nights > 0) return ratio > 1 ? kRegression : kImprovement;
    }
    const bool usual =
        std::abs(ratio - 1) <= threshold || std::abs(change.value) <= Margin(change, kUsualTail);
    const double a_us = estimated.a_launches * std::exp(estimated.a.mean.value);
    const double widest =
        std::max({threshold, kWidestUsualChange, kWidestUsualShare * totals_.a_us() / a_us});
    const bool narrow = JudgeChange(change, rate, widest).verdict == kUnchanged;
    return usual && narrow ? kUnchanged : kUnresolved;
  }

  void AddToGroup(size_t index, RowGroup& group) const {
    const ComparedRow& row = comparison_.rows[index];
    const EstimatedRow& estimated = rows_[index];
    group.compared.a_count += row.a.count;
    group.compared.b_count += row.b.count;
    group.compared.a_us += row.a.total_us;
    group.compared.b_us += row.b.total_us;
    group.same_launches &= std::abs(estimated.a_launches - estimated.b_launches) < kCountRounding;
    if (!estimated.in_totals) return;
    AddTo(group.sums, estimated);
    group.terms.emplace_back(index, estimated.a_launches);
  }

  // Rows that move together from night to night make a sum noisier than its terms say. And one
  // wild launch moves a sum, so its tails are heavy however tame the earlier nights were.
  [[nodiscard]] JudgedChange JudgeSum(UncertainValue change, const RowGroup& group,
                                      double rate) const {
    const UncertainValue scatter = mean_nights_.ScatterOfSum(group.terms);
    if (scatter.variance == 0) return JudgeChange(change, rate, comparison_.threshold);
    change.variance = std::max(change.variance, scatter.variance);
    change.freedom = std::min(change.freedom, scatter.freedom);
    JudgedChange judged = JudgeChange(change, rate, comparison_.threshold);
    // A type's rows have had such a test of their own.
    if (group.compared.type.empty() && std::expm1(change.value) > comparison_.threshold &&
        mean_nights_.StaysSlower(group.terms, rate)) {
      judged.verdict = kRegression;
    }
    return judged;
  }

  // As one of `groups` that share a rate of false alarms.
  void JudgeGroup(RowGroup& group, double family_rate, size_t groups) const {
    ComparedType& compared = group.compared;
    if (compared.a_count == 0 || compared.b_count == 0) {
      compared.verdict = compared.a_count > 0 ? kRemoved : kAdded;
    } else if (group.sums.a_us() > 0 && group.sums.b_us() > 0) {
      const double rate = AlarmRateFor(family_rate, groups, group.sums.a_us() / totals_.a_us());
      const JudgedChange change = JudgeSum(group.sums.LogRatio(), group, rate);
      compared.verdict = change.verdict;
      compared.ratio = change.ratio;
    }
  }

  // A slowdown too small to show in any one launch may show in all those of a type. One that is
  // lost in the total may show in a rank, which the others then wait for.
  void JudgeGroups() {
    std::map<std::pair<std::string, int32_t>, RowGroup> types;
    std::map<int32_t, RowGroup> ranks;
    RowGroup all;
    for (size_t i = 0; i < rows_.size(); ++i) {
      const ComparedRow& row = comparison_.rows[i];
      if (!CountsTowards(sides_.main_cache, row.cache)) continue;
      AddToGroup(i, types[{row.type, row.rank}]);
      if (sides_.several_ranks) AddToGroup(i, ranks[row.rank]);
      AddToGroup(i, all);
    }
    for (auto& [key, group] : types) {
      std::tie(group.compared.type, group.compared.rank) = key;
      JudgeGroup(group, kTypesAlarmRate, types.size());
      if (group.same_launches && group.compared.verdict == kRegression) {
        evidence_.slower_types.push_back(OnRank(key.first, key.second));
      }
      comparison_.types.push_back(group.compared);
    }
    for (auto& [rank, group] : ranks) {
      group.compared.rank = rank;
      JudgeGroup(group, kRanksAlarmRate, ranks.size());
      if (group.compared.verdict == kRegression) {
        evidence_.slower_ranks.push_back(fmt::format("rank {}", rank));
      }
      comparison_.ranks.push_back(group.compared);
    }
    if (totals_.a_us() <= 0 || totals_.b_us() <= 0) return;
    const UncertainValue change =
        totals_.LogRatio(ScatterOfTotals(sides_.a, sides_), ScatterOfTotals(sides_.b, sides_));
    evidence_.total = JudgeSum(change, all, kTotalAlarmRate);
    comparison_.a.compared_us = totals_.a_us();
    comparison_.b.compared_us = totals_.b_us();
  }

  const ProfilePair& sides_;
  RunLengths lengths_;
  ProfileComparison& comparison_;
  NightNoise typical_nights_;
  NightNoise mean_nights_;
  std::vector<EstimatedRow> rows_;  // parallel to the comparison's
  TimeSums totals_;
  // The rows that get a test, and their time in A, for sharing out the false alarms.
  double tested_rows_ = 0;
  double tested_us_ = 0;
  ComparisonEvidence evidence_;
};

}  // namespace

ComparisonEvidence JudgeRows(const ProfilePair& sides, const std::vector<MatchedRow>& rows,
                             const RunLengths& lengths, std::span<const EarlierNight> nights,
                             ProfileComparison& comparison) {
  return RowJudge(sides, rows, lengths, nights, comparison).JudgeAll();
}

}  // namespace tilebench
