#include "tilebench/times/analysis/detail/launch_counts.h"

#include <fmt/core.h>

#include <cmath>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"

namespace tilebench {

double CountLaunches(const LaunchExpectation& expectation, const ProfileSide& side,
                     const SidePair& sides) {
  if (expectation.per_step && side.steps == 0) {
    throw InputError(fmt::format("{}: has no steps; give '{}' for the whole profile, without /step",
                                 side.profiles[0].origin, Printable(expectation.text)));
  }
  double count = 0;
  for (const Profile& profile : side.profiles) {
    for (const LaunchRecord& launch : profile.launches) {
      count += sides.InTotals(side, launch) && expectation.Matches(profile.of(launch)) &&
               (!expectation.per_step || launch.step != LaunchRecord::kUnknown);
    }
  }
  return count / side.profiles.size() / (expectation.per_step ? side.steps : 1);
}

CheckedExpectation CheckExpectation(const LaunchExpectation& expectation, const SidePair& sides) {
  if (expectation.relative && !expectation.per_step && sides.steps_differ()) {
    throw InputError(fmt::format("--expect: A has {:g} steps and B has {:g}; write '{}/step'",
                                 sides.a.steps, sides.b.steps, Printable(expectation.text)));
  }
  const double a = CountLaunches(expectation, sides.a, sides);
  const double b = CountLaunches(expectation, sides.b, sides);
  const double found = expectation.relative ? b - a : b;
  const bool holds = std::abs(found - expectation.count.value_or(0)) < kCountRounding;
  std::string message = fmt::format("{}: {:.10g} launches{} in A and {:.10g} in B",
                                    expectation.text, a, expectation.per_step ? " a step" : "", b);
  if (a == 0 && b == 0) {
    message += "; no kernel has that name or type and those shapes";
  } else if (found < expectation.count.value_or(0) && !holds) {
    message += "; B may be skipping work";
  }
  return {expectation.text, holds, message};
}

}  // namespace tilebench
