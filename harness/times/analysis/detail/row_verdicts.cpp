#include "tilebench/times/analysis/detail/row_verdicts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "tilebench/times/analysis/detail/explanation.h"
#include "tilebench/times/analysis/detail/noise.h"

namespace tilebench {
namespace {

using enum TimingVerdict;

// An unresolved row leaves the whole unresolved if it may have grown by this much of the total,
// and would count as a regression were it the only row.
constexpr double kMaterialShare = 0.005;

// A row, with its launches and their time on each side once the runs are of equal length.
struct EstimatedRow {
  const MatchedRow* samples = nullptr;
  LaunchEstimate a;
  LaunchEstimate b;
  double a_launches = 0;
  double b_launches = 0;
  bool sound = true;  // neither side failed, nor lacks all its durations
  bool in_totals = false;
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
           ProfileComparison& comparison)
      : sides_(sides), lengths_(lengths), comparison_(comparison) {
    const NoiseModel noise(sides.source, rows);
    const bool any_pair = std::ranges::any_of(rows, &MatchedRow::on_both_sides);
    for (const MatchedRow& row : rows) {
      EstimatedRow& estimated = rows_.emplace_back(Estimate(row, noise));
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
    JudgeTypes();
    evidence_.total = JudgeTotal();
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
            .device_model_changed = a && b && a->device == b->device && a->Model() != b->Model()};
  }

  ComparedRow JudgeRow(const EstimatedRow& estimated) {
    const MatchedRow& samples = *estimated.samples;
    ComparedRow row = DescribeRow(samples);
    row.noise = std::max(estimated.a.basis, estimated.b.basis);
    if (!samples.on_both_sides() && !Failed(row.name)) {
      row.verdict = row.a.count > 0 ? kRemoved : kAdded;
    } else if (!estimated.sound || !samples.timed_on_both_sides()) {
      row.explanation = Failed(row.name) ? "the case failed" : "a side has no usable duration";
      evidence_.any_unsound_row |= !estimated.sound;
      return row;
    } else {
      JudgePair(estimated, row);
    }
    row.explanation = ExplainRow(row, sides_.source == TimeSource::kModel);
    return row;
  }

  void JudgePair(const EstimatedRow& estimated, ComparedRow& row) {
    const double a_us = estimated.a_launches * std::exp(estimated.a.mean.value);
    const double rate = AlarmRateFor(kRowsAlarmRate, tested_rows_, a_us / tested_us_);
    const UncertainValue per_launch = Difference(estimated.b.typical, estimated.a.typical);
    UncertainValue whole = per_launch;
    whole.value += std::log(estimated.b_launches / estimated.a_launches);
    const JudgedChange change = JudgeChange(whole, rate, comparison_.threshold);
    row.verdict = change.verdict;
    row.ratio = change.ratio;

    // Work that moves between kernels changes their counts, and only the totals can weigh that.
    const bool by_itself =
        sides_.rows_stand_alone() || whole.value == per_launch.value ||
        JudgeChange(per_launch, rate, comparison_.threshold).verdict == row.verdict;
    const std::string label = sides_.main_cache == row.cache
                                  ? row.name
                                  : fmt::format("{} ({})", row.name, Name(row.cache));
    if (by_itself && row.verdict == kRegression) evidence_.slower_rows.push_back(label);
    if (by_itself && row.verdict == kImprovement) evidence_.faster_rows.push_back(label);
    if (row.verdict == kUnresolved &&
        a_us * std::expm1(per_launch.value) > kMaterialShare * totals_.a_us() &&
        JudgeChange(per_launch, kTotalAlarmRate, comparison_.threshold).verdict == kRegression) {
      evidence_.doubtful_rows.push_back(label);
    }
  }

  // A slowdown too small to show in any one launch may show in all those of a type.
  void JudgeTypes() {
    struct Group {
      ComparedType type;
      TimeSums sums;
      bool same_launches = true;
    };
    std::map<std::string, Group> groups;
    for (size_t i = 0; i < rows_.size(); ++i) {
      const ComparedRow& row = comparison_.rows[i];
      if (!CountsTowards(sides_.main_cache, row.cache)) continue;
      Group& group = groups[row.type];
      group.type.a_count += row.a.count;
      group.type.b_count += row.b.count;
      group.type.a_us += row.a.total_us;
      group.type.b_us += row.b.total_us;
      if (rows_[i].in_totals) AddTo(group.sums, rows_[i]);
      group.same_launches &= std::abs(rows_[i].a_launches - rows_[i].b_launches) < kCountRounding;
    }
    for (auto& [name, group] : groups) {
      ComparedType& type = group.type;
      type.type = name;
      if (type.a_count == 0 || type.b_count == 0) {
        type.verdict = type.a_count > 0 ? kRemoved : kAdded;
      } else if (group.sums.a_us() > 0 && group.sums.b_us() > 0) {
        const double rate =
            AlarmRateFor(kTypesAlarmRate, groups.size(), group.sums.a_us() / totals_.a_us());
        const JudgedChange change = JudgeChange(group.sums.LogRatio(), rate, comparison_.threshold);
        type.verdict = change.verdict;
        type.ratio = change.ratio;
        if (group.same_launches && type.verdict == kRegression) {
          evidence_.slower_types.push_back(name);
        }
      }
      comparison_.types.push_back(std::move(type));
    }
  }

  [[nodiscard]] JudgedChange JudgeTotal() const {
    if (totals_.a_us() <= 0 || totals_.b_us() <= 0) return {};
    const UncertainValue change =
        totals_.LogRatio(ScatterOfTotals(sides_.a, sides_), ScatterOfTotals(sides_.b, sides_));
    return JudgeChange(change, kTotalAlarmRate, comparison_.threshold);
  }

  const ProfilePair& sides_;
  RunLengths lengths_;
  ProfileComparison& comparison_;
  std::vector<EstimatedRow> rows_;  // parallel to the comparison's
  TimeSums totals_;
  // The rows that get a test, and their time in A, for sharing out the false alarms.
  double tested_rows_ = 0;
  double tested_us_ = 0;
  ComparisonEvidence evidence_;
};

}  // namespace

ComparisonEvidence JudgeRows(const ProfilePair& sides, const std::vector<MatchedRow>& rows,
                             const RunLengths& lengths, ProfileComparison& comparison) {
  return RowJudge(sides, rows, lengths, comparison).JudgeAll();
}

}  // namespace tilebench
