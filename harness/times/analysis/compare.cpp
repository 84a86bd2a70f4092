#include "tilebench/times/analysis/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <iterator>
#include <set>
#include <tuple>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/times/analysis/compare_text.h"
#include "tilebench/times/analysis/detail/noise.h"
#include "tilebench/times/analysis/detail/profile_pair.h"
#include "tilebench/times/analysis/detail/root_causes.h"
#include "tilebench/times/analysis/detail/row_verdicts.h"

namespace tilebench {
namespace {

constexpr double kLargestThresholdPercent = 10000;

// Regressions, then the other changes, then the rest; each by how much time moved.
std::pair<int, double> ReadingOrder(TimingVerdict verdict, double a_us, double b_us) {
  const double moved_us = std::abs(b_us - a_us);
  if (verdict == TimingVerdict::kRegression) return {0, -moved_us};
  const bool quiet = verdict == TimingVerdict::kUnchanged || verdict == TimingVerdict::kUnresolved;
  return {quiet ? 2 : 1, -moved_us};
}

void SortForReading(double b_scale, ProfileComparison& comparison) {
  std::ranges::stable_sort(comparison.rows, {}, [&](const ComparedRow& row) {
    return ReadingOrder(row.verdict, row.a.total_us, row.b.total_us * b_scale);
  });
  for (std::vector<ComparedType>* groups : {&comparison.types, &comparison.ranks}) {
    std::ranges::stable_sort(*groups, {}, [&](const ComparedType& group) {
      return ReadingOrder(group.verdict, group.a_us, group.b_us * b_scale);
    });
  }
}

void NoteRows(const ProfilePair& sides, ProfileComparison& comparison) {
  const auto note = [&](auto applies, std::string_view words) {
    std::set<std::string> names;
    for (const ComparedRow& row : comparison.rows) {
      if (applies(row)) names.insert(row.name);
    }
    if (names.empty()) return;
    comparison.notes.push_back(fmt::format("{}: {}", words, FewOf({names.begin(), names.end()})));
  };
  note([](const ComparedRow& row) { return row.device_model_changed; },
       "the device model changed between the runs, so the kernel may not be the cause");
  note(
      [](const ComparedRow& row) {
        return row.a.launches.slow_starts + row.b.launches.slow_starts > 0;
      },
      "slow first launches are in the totals, but are set aside for the verdict");
  note([](const ComparedRow& row) { return row.ratio && row.noise == NoiseBasis::kAssumed; },
       fmt::format("too few launches and rows to measure the noise, so {:g}% a launch is assumed",
                   100 * kAssumedDeviation));
  note(
      [&](const ComparedRow& row) {
        return row.verdict == TimingVerdict::kUnresolved && sides.source != TimeSource::kModel &&
               row.ratio && row.ratio->low > 1 + comparison.threshold;
      },
      "slower by their 95% intervals, but a verdict needs stronger evidence than that");
  const auto paired = [](const ComparedRow& row) { return row.a.count > 0 && row.b.count > 0; };
  if (sides.rows_stand_alone() && std::ranges::any_of(comparison.rows, paired)) {
    note(std::not_fn(paired), "on one side only, and so left out of the verdict");
  }
  if (comparison.a.communication_us + comparison.b.communication_us > 0) {
    comparison.notes.push_back(fmt::format(
        "communication is left out, as it mostly waits for other ranks: {} us in A, {} us in B",
        FormatUs(comparison.a.communication_us), FormatUs(comparison.b.communication_us)));
  }
}

std::vector<std::string> FailedCasesOf(std::span<const Profile> profiles) {
  std::set<std::string> failed;
  for (const Profile& profile : profiles) {
    for (const auto& [name, facts] : profile.cases) {
      if (facts.failed) failed.insert(name);
    }
  }
  return {failed.begin(), failed.end()};
}

// For the whole comparison. Any slowdown outweighs every gain.
std::pair<TimingVerdict, std::string> VerdictAndReason(const ComparisonEvidence& evidence,
                                                       const RunLengths& lengths,
                                                       double threshold) {
  using enum TimingVerdict;
  const std::string cure = " Record more launches or more profiles.";
  const JudgedChange& total = evidence.total;
  if (!evidence.slower_rows.empty()) {
    return {kRegression, "Slower in B: " + FewOf(evidence.slower_rows) + '.'};
  }
  if (!evidence.slower_ranks.empty()) {
    return {kRegression, "B takes longer on " + FewOf(evidence.slower_ranks) + '.'};
  }
  if (total.verdict == kRegression) return {kRegression, "B takes longer in all."};
  if (!evidence.slower_types.empty()) {
    return {kRegression, "Slower in B, as a type: " + FewOf(evidence.slower_types) + '.'};
  }
  if (!total.ratio) return {kUnresolved, "The sides have no sound compute times to compare."};
  if (!evidence.doubtful_rows.empty()) {
    return {kUnresolved, "Possibly slower in B: " + FewOf(evidence.doubtful_rows) + '.' + cure};
  }
  if (total.verdict == kImprovement) {
    return {kImprovement, fmt::format("B is {:.4g} times as fast in all.", 1 / total.ratio->value)};
  }
  if (!evidence.faster_rows.empty() && (total.ratio->value < 1 || total.verdict == kUnchanged)) {
    return {kImprovement, "Faster in B: " + FewOf(evidence.faster_rows) + '.'};
  }
  if (total.verdict == kUnresolved) return {kUnresolved, "The noise is too large to tell." + cure};
  if (evidence.any_unsound_row) {
    return {kUnresolved, "The rest is unchanged, but some rows have no sound times."};
  }
  if (lengths.guessed && std::abs(1 / lengths.b_scale - 1) > threshold) {
    return {kUnresolved, "Each launch takes as long as before, but B has another number of them."};
  }
  return {kUnchanged, "The total stays within the threshold, and no row is shown to have changed."};
}

// The last line gives the times that were compared, so the recorded ones are given here.
void NoteRecordedTotals(ProfileComparison& comparison) {
  const auto differs = [](const ComparedTotals& side) {
    constexpr double kUnseen = 5e-4;  // in a percentage with one decimal
    return side.compared_us && std::abs(*side.compared_us - side.us) > kUnseen * side.us;
  };
  // The level of several nights is not meant to be any one's total.
  const bool by_nights =
      std::ranges::count(comparison.rows, NoiseBasis::kEarlierNights, &ComparedRow::noise) > 0;
  if ((by_nights || !differs(comparison.a)) && !differs(comparison.b)) return;
  comparison.notes.push_back(fmt::format("as recorded, the launches take {} us in A and {} us in B",
                                         FormatUs(comparison.a.us), FormatUs(comparison.b.us)));
}

// Kernels that are no slower gain nothing while the device waits for the host to launch them.
void JudgeIdleTime(const ProfilePair& sides, double b_scale, ProfileComparison& comparison) {
  // The host's share of a run varies far more than a kernel's time. This is a guess.
  constexpr double kLeastGrowth = 0.1;
  const ComparedTotals& a = comparison.a;
  const ComparedTotals& b = comparison.b;
  if (sides.source != TimeSource::kChip || !a.span_us || !a.busy_us || !b.span_us || !b.busy_us ||
      std::ranges::any_of(sides.a.profiles, &Profile::has_holes) ||
      std::ranges::any_of(sides.b.profiles, &Profile::has_holes)) {
    return;
  }
  const double a_idle_us = std::max(*a.span_us - *a.busy_us, 0.0);
  const double b_idle_us = std::max(*b.span_us - *b.busy_us, 0.0) * b_scale;
  const double growth_us = *b.span_us * b_scale - *a.span_us;
  const double least_us = std::max(kLeastGrowth, comparison.threshold) * *a.span_us;
  if (growth_us <= least_us || b_idle_us - a_idle_us <= std::max(least_us, growth_us / 2)) return;
  comparison.host_bound = true;
  comparison.notes.push_back(fmt::format(
      "B is host-bound: its span is {} us against A's {} us ({}), as the device sits idle between "
      "launches for {} us against {} us{}",
      FormatUs(*b.span_us * b_scale), FormatUs(*a.span_us),
      FormatChange(*b.span_us * b_scale / *a.span_us), FormatUs(b_idle_us), FormatUs(a_idle_us),
      b_scale == 1 ? "" : ", at equal length"));
  if (comparison.verdict == TimingVerdict::kRegression) return;
  const bool faster = comparison.verdict == TimingVerdict::kImprovement;
  comparison.verdict = TimingVerdict::kUnresolved;
  comparison.reason = fmt::format(
      "B is host-bound: its kernels are {}, but the run lasts longer, as the device sits idle.",
      faster ? "faster" : "not shown to be slower");
}

std::vector<Profile> WithoutRanks(std::span<const Profile> side, const std::set<int32_t>& ranks) {
  std::vector<Profile> profiles(side.begin(), side.end());
  for (Profile& profile : profiles) {
    std::erase_if(profile.launches, [&](const LaunchRecord& launch) {
      return ranks.contains(profile.of(launch).rank);
    });
  }
  return profiles;
}

// Skipped work and wrong results both save time.
void WithholdUnearnedGain(ProfileComparison& comparison) {
  if (!comparison.failed() || comparison.verdict == TimingVerdict::kRegression) return;
  comparison.verdict = TimingVerdict::kUnresolved;
  comparison.reason = comparison.failed_cases.empty()
                          ? "B's launch counts are not as expected, so it may do other work than A."
                          : "Failed in B: " + FewOf(comparison.failed_cases) + '.';
}

// The stages are in detail/: profile_pair (what may be compared, and its totals), matching
// (launches into rows), run_lengths, row_verdicts (a verdict for each, by noise and significance)
// and root_causes.
ProfileComparison CompareEqualRanks(std::span<const Profile> a, std::span<const Profile> b,
                                    const CompareOptions& options) {
  ProfileComparison comparison;
  const ProfilePair sides(a, b, comparison.notes);
  comparison.source = sides.source;
  comparison.cache = sides.main_cache;
  comparison.threshold = options.threshold.value_or(
      sides.source == TimeSource::kModel ? kModelledThreshold : kMeasuredThreshold);
  comparison.a = TotalsOf(sides.a, sides);
  comparison.b = TotalsOf(sides.b, sides);

  const std::vector<MatchedRow> rows = MatchRows(sides, options.nights, comparison.notes);
  const RunLengths lengths = CompareRunLengths(sides, rows, comparison.notes);
  comparison.lengths_differ = lengths.differ() || (sides.source == TimeSource::kHost &&
                                                   comparison.a.launches != comparison.b.launches);
  const ComparisonEvidence evidence = JudgeRows(sides, rows, lengths, options.nights, comparison);
  comparison.ratio = evidence.total.ratio;
  std::tie(comparison.verdict, comparison.reason) =
      VerdictAndReason(evidence, lengths, comparison.threshold);
  SortForReading(lengths.b_scale, comparison);
  NoteRows(sides, comparison);
  NoteRecordedTotals(comparison);
  JudgeIdleTime(sides, lengths.b_scale, comparison);
  comparison.causes = FindRootCauses(sides, lengths, options, comparison);

  for (const LaunchExpectation& expectation : options.expected) {
    comparison.expectations.push_back(CheckExpectation(expectation, sides));
  }
  comparison.failed_cases = FailedCasesOf(b);
  WithholdUnearnedGain(comparison);
  return comparison;
}

}  // namespace

std::string_view Name(TimingVerdict verdict) {
  constexpr std::array<std::string_view, 6> kNames = {"unchanged",  "unresolved", "improvement",
                                                      "regression", "added",      "removed"};
  return kNames[static_cast<size_t>(verdict)];
}

std::string_view Name(NoiseBasis basis) {
  constexpr std::array<std::string_view, 5> kNames = {"exact", "earlier_nights", "own_samples",
                                                      "other_rows", "assumed"};
  return kNames[static_cast<size_t>(basis)];
}

double ParseThreshold(const std::string& text) {
  const bool has_sign = text.ends_with('%');
  const char* const end = text.data() + text.size() - has_sign;
  double percent = -1;
  const bool whole = std::from_chars(text.data(), end, percent).ptr == end;
  if (!whole || !(percent >= 0 && percent <= kLargestThresholdPercent)) {
    throw InputError(fmt::format("expected a percentage from 0% to {}%, such as 5%, not '{}'",
                                 kLargestThresholdPercent, Printable(text)));
  }
  if (!has_sign && percent > 0 && percent < 1) {
    throw InputError(fmt::format("'{}' could be a percentage or a fraction; write {:g}% or {:g}%",
                                 text, percent, 100 * percent));
  }
  return percent / 100;
}

bool ProfileComparison::failed() const {
  return verdict == TimingVerdict::kRegression || !failed_cases.empty() ||
         !std::ranges::all_of(expectations, &CheckedExpectation::holds);
}

ProfileComparison CompareProfiles(std::span<const Profile> a, std::span<const Profile> b,
                                  const CompareOptions& options) {
  const std::set<int32_t> unshared = UnsharedRanks(a, b);
  if (unshared.empty()) return CompareEqualRanks(a, b, options);
  ProfileComparison comparison =
      CompareEqualRanks(WithoutRanks(a, unshared), WithoutRanks(b, unshared), options);
  std::ranges::set_intersection(unshared, a[0].Ranks(),
                                std::back_inserter(comparison.missing_ranks));
  const std::string ranks = fmt::to_string(fmt::join(unshared, ", "));
  comparison.notes.push_back("ranks that some profile lacks are left out: " + ranks);
  if (!comparison.failed()) {
    comparison.verdict = TimingVerdict::kUnresolved;
    comparison.reason =
        "The sides have different ranks. On those that they share: " + comparison.reason;
  }
  return comparison;
}

ProfileComparison CompareProfiles(const Profile& a, const Profile& b,
                                  const CompareOptions& options) {
  return CompareProfiles(std::span(&a, 1), std::span(&b, 1), options);
}

}  // namespace tilebench
