#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tilebench/base/hash.h"
#include "tilebench/commands/nightly/gate.h"
#include "tilebench/times/analysis/compare_text.h"
#include "tilebench/times/analysis/filter.h"
#include "tilebench/times/analysis/summary.h"

namespace tilebench {
namespace {

constexpr const char* kWholeProfile = "(whole profile)";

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
  if (!row.explanation.empty()) gated.message += (row.ratio ? "; " : "") + row.explanation;
  // Work that moves between kernels or shapes is for the totals to weigh.
  if (row.verdict == TimingVerdict::kRegression && comparison.verdict != row.verdict) {
    gated.verdict = NightVerdict::kUnresolved;
  }
  if (row.verdict == TimingVerdict::kRemoved) {
    const bool reshaped = running.contains(row.name);
    if (reshaped) gated.verdict = NightVerdict::kUnresolved;
    gated.message = reshaped ? "it now runs on other inputs" : kVanishedMessage;
  }
  return gated;
}

// Steps are not narrowed, as the baseline's own may have other numbers.
Profile NarrowedLikeTonight(Profile baseline, const GateOptions& options) {
  baseline.origin = "the baseline of night " + baseline.origin;
  ApplyFilter({.keep = options.filter, .exclude = options.exclude}, baseline);
  baseline.notes.clear();
  return baseline;
}

Gated GateKernels(ProfileComparison comparison) {
  const NightCase whole = {.name = kWholeProfile,
                           .verdict = NightVerdictOf(comparison.verdict),
                           .message = comparison.reason + ' ' + FormatTotals(comparison),
                           .time = {comparison.a.us, comparison.b.us}};
  Gated gated = {.cases = {whole}, .notes = {"A is the baseline, and B is tonight."}};
  std::set<std::string> running;
  for (const ComparedRow& row : comparison.rows) {
    if (row.b.count > 0) running.insert(row.name);
  }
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

Gated GateProfile(const Profile& tonight, const Snapshot& baseline, const GateOptions& options) {
  Gated gated;
  if (baseline.profile) {
    gated = GateKernels(CompareProfiles(NarrowedLikeTonight(*baseline.profile, options), tonight,
                                        {.threshold = options.threshold}));
  } else {
    gated = {.cases = {{kWholeProfile, NightVerdict::kAdded}}, .notes = NotesOn(tonight)};
  }
  for (const auto& [name, facts] : tonight.cases) {
    if (facts.failed) gated.cases.push_back({name, NightVerdict::kError, "the benchmark failed"});
  }
  // Within a verdict the comparison's order stays: the whole, and then the largest changes.
  std::ranges::stable_sort(gated.cases, std::greater(), &NightCase::verdict);
  return gated;
}

}  // namespace tilebench
