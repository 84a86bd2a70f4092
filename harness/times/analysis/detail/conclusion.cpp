#include "tilebench/times/analysis/detail/conclusion.h"

#include <fmt/core.h>

#include <cmath>
#include <tuple>
#include <utility>

#include "tilebench/base/text.h"

namespace tilebench {
namespace {

std::pair<TimingVerdict, std::string> VerdictAndReason(const ComparisonEvidence& evidence,
                                                       const RunLengths& lengths,
                                                       double threshold) {
  using enum TimingVerdict;
  const std::string cure = " Record more launches or more profiles.";
  const JudgedChange& total = evidence.total;
  if (!evidence.slower_rows.empty()) {
    return {kRegression, "Slower in B: " + FewOf(evidence.slower_rows) + '.'};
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

}  // namespace

void Conclude(const ComparisonEvidence& evidence, const RunLengths& lengths,
              ProfileComparison& comparison) {
  comparison.ratio = evidence.total.ratio;
  std::tie(comparison.verdict, comparison.reason) =
      VerdictAndReason(evidence, lengths, comparison.threshold);
}

}  // namespace tilebench
