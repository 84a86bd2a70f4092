#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tilebench/base/hash.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/nightly/gate.h"
#include "tilebench/commands/nightly/profile_nights.h"
#include "tilebench/times/analysis/compare_text.h"
#include "tilebench/times/analysis/filter.h"
#include "tilebench/times/analysis/summary.h"

namespace tilebench {
namespace {

// A kernel may take hundreds of tensors. A hash stands for the rest of so long a list, since CI
// servers follow a test by its name.
std::string ShortList(const std::string& list) {
  constexpr size_t kMostBytes = 80;
  constexpr size_t kKeptBytes = 40;
  if (list.size() <= kMostBytes) return list;
  return fmt::format("{}...#{:.8}", list.substr(0, kKeptBytes), HashOf(list));
}

std::string LabelOfRow(const ComparedRow& row) {
  std::string label = row.name;
  for (const std::string& list : {row.shapes, row.dtypes}) {
    if (!list.empty()) label += ' ' + ShortList(list);
  }
  label = OnRank(label, row.rank);
  return row.cache == CacheState::kCold ? label + " cold" : label;
}

// `running` holds the names of tonight's kernels.
NightCase CaseOfRow(const ComparedRow& row, const ProfileComparison& comparison,
                    const std::set<std::string>& running) {
  NightCase gated = {.name = LabelOfRow(row),
                     .verdict = NightVerdictOf(row.verdict),
                     .message = FormatRatio(row.ratio)};
  if (row.a.count > 0) gated.time.baseline = row.a.total_us;
  if (row.b.count > 0) gated.time.tonight = row.b.total_us;
  // Runs of different lengths are shown at the baseline's, as their ratio is.
  if (comparison.lengths_differ && row.ratio) {
    gated.time.tonight = row.a.total_us * row.ratio->value;
  }
  if (!row.explanation.empty()) gated.message += (row.ratio ? "; " : "") + row.explanation;
  // Work that moves between kernels or shapes is for the totals to weigh.
  if (row.verdict == TimingVerdict::kRegression && comparison.verdict != row.verdict) {
    gated.verdict = NightVerdict::kUnresolved;
  }
  if (row.verdict == TimingVerdict::kRemoved) {
    const bool reshaped = running.contains(row.name);
    if (reshaped) gated.verdict = NightVerdict::kUnresolved;
    gated.message = reshaped ? "it now runs on other inputs only" : kVanishedMessage;
  }
  return gated;
}

// Steps are not narrowed, as the baseline's own may have other numbers.
Profile NarrowedLikeTonight(Profile baseline, const GateOptions& options) {
  baseline.origin = "the baseline of night " + baseline.origin;
  ApplyFilter({.keep = options.filter, .exclude = options.exclude, .rank = options.rank}, baseline);
  baseline.notes.clear();
  return baseline;
}

// A fast path that skips one shape of a kernel leaves its name running, and looks like a gain.
std::vector<std::string> NoteVanishedShapes(const std::set<std::string>& running,
                                            ProfileComparison& comparison) {
  constexpr size_t kMostNamed = 10;
  std::set<std::string> with_new_inputs;
  std::vector<const ComparedRow*> gone;  // the longest first, as the rows are
  for (const ComparedRow& row : comparison.rows) {
    if (row.verdict == TimingVerdict::kAdded) with_new_inputs.insert(row.name);
    if (row.verdict == TimingVerdict::kRemoved && running.contains(row.name)) gone.push_back(&row);
  }
  std::vector<std::string> notes;
  for (const ComparedRow* row : gone) {
    const bool replaced = with_new_inputs.contains(row->name);
    if (!replaced && comparison.verdict == TimingVerdict::kImprovement) {
      comparison.verdict = TimingVerdict::kUnresolved;
      comparison.reason =
          "Tonight is faster, but a shape has vanished, so it may be skipping work.";
    }
    if (notes.size() == kMostNamed) continue;
    notes.push_back(fmt::format(
        "{} has vanished: the baseline launches it {:g} times, for {} us. The kernel {}.",
        LabelOfRow(*row), row->a.count, FormatUs(row->a.total_us),
        replaced ? "now runs on new inputs" : "still runs on its other inputs"));
  }
  if (gone.size() > notes.size()) {
    notes.push_back(fmt::format("{} more shapes have vanished, which cases.csv lists.",
                                gone.size() - notes.size()));
  }
  if (!gone.empty() && comparison.expectations.empty()) {
    notes.emplace_back("To fail such a night, state the launches: --expect 'KERNEL@SHAPES=+0'.");
  }
  return notes;
}

std::string NoteOnSides(const ProfileComparison& comparison, std::span<const EarlierNight> nights) {
  if (std::ranges::count(comparison.rows, NoiseBasis::kEarlierNights, &ComparedRow::noise) == 0) {
    return "A is the baseline, and B is tonight.";
  }
  const auto level = std::ranges::count(nights, true, &EarlierNight::sets_level);
  return fmt::format(
      "A is the baseline{}, and B is tonight. The noise is that of {} passing nights.",
      level > 1 ? fmt::format(" over {} nights", level) : "",
      std::ranges::count(nights, true, &EarlierNight::shows_noise));
}

// `accept` cannot put a stated count right, so a miss is an error.
void AddExpectations(const ProfileComparison& comparison, Gated& gated) {
  for (const CheckedExpectation& checked : comparison.expectations) {
    // The message starts with the same text as the name.
    gated.cases.push_back(
        {"--expect " + checked.text,
         checked.holds ? NightVerdict::kUnchanged : NightVerdict::kError,
         checked.message.substr(checked.message.find(' ', checked.text.size()) + 1)});
  }
}

Gated GateKernels(ProfileComparison comparison, std::span<const EarlierNight> nights) {
  std::set<std::string> running;
  for (const ComparedRow& row : comparison.rows) {
    if (row.b.count > 0) running.insert(row.name);
  }
  Gated gated = {.notes = NoteVanishedShapes(running, comparison)};
  gated.notes.push_back(NoteOnSides(comparison, nights));
  const NightCase whole = {.name = kWholeProfile,
                           .verdict = NightVerdictOf(comparison.verdict),
                           .message = comparison.reason + ' ' + FormatTotals(comparison),
                           .time = {comparison.a.compared_us.value_or(comparison.a.us),
                                    comparison.b.compared_us.value_or(comparison.b.us)}};
  gated.cases.push_back(whole);
  for (const int32_t rank : comparison.missing_ranks) {
    gated.cases.push_back(
        {fmt::format("(rank {})", rank), NightVerdict::kVanished, kVanishedMessage});
  }
  AddExpectations(comparison, gated);
  for (const ComparedRow& row : comparison.rows) {
    gated.cases.push_back(CaseOfRow(row, comparison, running));
  }
  // Summaries list no quiet case, but the totals are worth reading every night.
  if (IsQuiet(whole.verdict)) gated.notes.push_back(whole.message);
  for (const RootCause& cause : comparison.causes) {
    gated.notes.push_back(fmt::format("{}: {}", cause.id, cause.message));
  }
  gated.notes.insert(gated.notes.end(), comparison.notes.begin(), comparison.notes.end());
  gated.comparison = std::move(comparison);
  return gated;
}

}  // namespace

Gated GateProfile(const Profile& tonight, const Snapshot& baseline, const History& history,
                  const GateOptions& options) {
  CompareOptions compare = {.threshold = options.threshold, .expected = options.expected};
  Gated gated;
  if (baseline.profile) {
    const std::vector<EarlierNight> nights =
        ReadEarlierNights(history, baseline, tonight, options.baseline_nights);
    compare.nights = nights;
    gated = GateKernels(
        CompareProfiles(NarrowedLikeTonight(*baseline.profile, options), tonight, compare), nights);
  } else {
    gated = {.cases = {{kWholeProfile, NightVerdict::kAdded}}, .notes = NotesOn(tonight)};
    // Without a baseline, only the counts that are stated outright can be checked.
    std::erase_if(compare.expected, [](const LaunchExpectation& one) { return one.relative; });
    const ProfileComparison itself = CompareProfiles(tonight, tonight, compare);
    gated.cases[0].time.tonight = itself.b.us;
    AddExpectations(itself, gated);
    for (const ComparedRow& row : itself.rows) {
      gated.cases.push_back({LabelOfRow(row), NightVerdict::kAdded});
      gated.cases.back().time.tonight = row.b.total_us;
    }
  }
  for (const auto& [name, facts] : tonight.cases) {
    if (facts.failed) gated.cases.push_back({name, NightVerdict::kError, "the benchmark failed"});
  }
  // Within a verdict the comparison's order stays: the whole, and then the largest changes.
  std::ranges::stable_sort(gated.cases, std::greater(), &NightCase::verdict);
  return gated;
}

}  // namespace tilebench
