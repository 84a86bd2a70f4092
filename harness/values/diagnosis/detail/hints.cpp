#include "tilebench/values/diagnosis/detail/hints.h"

#include <algorithm>
#include <cmath>

namespace tilebench::diagnosis {
namespace {

// Whether `measure` and the true value lie on the same side of their medians more often, or less
// often, than chance allows. Unlike a correlation, this is not swayed by a few huge values.
bool FollowsTruth(const Probes& probes, const ProbeMeasure& measure) {
  constexpr double kDeviations = 3;
  const double middle = MedianOver(probes, measure);
  const double true_middle = MedianOver(probes, &Probe::truth);
  const double agreeing = std::ranges::count_if(probes, [&](const Probe* probe) {
    return (measure(*probe) < middle) == (probe->truth < true_middle);
  });
  const double count = std::ssize(probes);
  return std::abs(2 * agreeing - count) > kDeviations * std::sqrt(count);
}

}  // namespace

std::string AdviceWithoutCause(const Evidence& evidence) {
  constexpr size_t kFewestProbes = 64;
  const Probes finite = FiniteProbes(evidence.wrong());
  if (finite.size() >= kFewestProbes) {
    if (!FollowsTruth(finite, &Probe::actual)) {
      return "The wrong values bear no relation to the right ones. Fill the output with NaN before "
             "the launch, to see whether they are stale memory; then check offsets and inputs.";
    }
    if (!FollowsTruth(finite, &Probe::error)) {
      return "The right values are there, with something unrelated added. If sums are added into "
             "the output, zero it first; otherwise look for a bias, or for a few misread terms.";
    }
  }
  if (evidence.wrong_share() < 0.5) {
    return "Most of the output is right, which suggests a fault of indexing or synchronisation. "
           "Try the exact standard's small integers.";
  }
  return "Errors everywhere suggest a missing step or other inputs. Check that both sides had the "
         "same inputs, then try inputs of ones.";
}

}  // namespace tilebench::diagnosis
