// Terms that are missing from a sum or counted twice: the error of every element is then the sum of
// the same slices of its terms.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tilebench/base/parallel.h"
#include "tilebench/values/diagnosis/detail/candidates.h"
#include "tilebench/values/diagnosis/detail/miscounts.h"
#include "tilebench/values/diagnosis/wording.h"
#include "tilebench/values/precision/numbers.h"

namespace tilebench::diagnosis {
namespace {

std::string NameSlices(const Slicing& slicing, const Miscounts& miscounts, int sign) {
  const std::vector<Share> ranges =
      RangesWhere(slicing.count, [&](int64_t slice) { return miscounts[slice] * sign > 0; });
  if (ranges.empty()) return "";
  const bool tail = ranges.size() == 1 && ranges[0].end == slicing.count && ranges[0].size() > 1;
  return fmt::format("the terms at {} = {} ({}of {})", slicing.name, FormatRanges(ranges),
                     tail ? fmt::format("the last {} ", ranges[0].size()) : "", slicing.count);
}

Candidate Miscounted(const Evidence& evidence, const Slicing& slicing, const Miscounts& miscounts,
                     double freedom) {
  const std::string missing = NameSlices(slicing, miscounts, -1);
  const std::string repeated = NameSlices(slicing, miscounts, 1);
  Candidate candidate = {Cause::kMissingTerms, missing + " are missing from the sum",
                         "Check that loop's bound and its last tile, and that an accumulator is "
                         "not cleared or overwritten half way."};
  if (!repeated.empty()) {
    candidate = {Cause::kRepeatedTerms,
                 repeated + " are counted more than once" +
                     (missing.empty() ? "" : ", and " + missing + " not at all"),
                 "Check for tiles or programs that overlap, and for a buffer that is used again "
                 "before it is refilled."};
  }
  candidate.test = [&evidence, sums_of = slicing.sums, miscounts](const Probe& probe) {
    const std::vector<double> sums = sums_of(probe);
    const double value =
        std::inner_product(sums.begin(), sums.end(), miscounts.begin(), probe.truth);
    return MatchIf(
        evidence.Gives(probe, value, probe.terms.Magnitude() + std::abs(value - probe.truth)));
  };
  candidate.freedom = freedom;
  return candidate;
}

// The total of the terms that are too small to move a float32 sum of them all.
double SwampedTerms(const Probe& probe) {
  const double least = precision::Ulp(probe.terms.Magnitude(), DType::kFloat32) / 2;
  double total = 0;
  for (int64_t i = 0; i < probe.terms.size(); ++i) {
    total += std::abs(probe.terms[i]) <= least ? std::abs(probe.terms[i]) : 0;
  }
  return total;
}

}  // namespace

Candidates MiscountedTerms(const Evidence& evidence, const Probes& open) {
  const Probes finite = FiniteProbes(open);
  if (!evidence.formula().defined() || finite.empty()) return {};
  const std::vector<Slicing> slicings = SlicingsOf(evidence);
  std::vector<Candidates> found(slicings.size());
  ParallelFor(std::ssize(slicings), [&](int64_t i) {
    for (const auto& [miscounts, freedom] : FitMiscounts(slicings[i], finite)) {
      found[i].push_back(
          Miscounted(evidence, slicings[i], miscounts, std::log2(slicings.size()) + freedom));
    }
  });
  Candidates candidates;
  for (Candidates& some : found) std::ranges::move(some, std::back_inserter(candidates));
  return candidates;
}

Candidates MiscountedTermsOfOneSign(const Evidence& evidence, const Probes& open) {
  constexpr double kMostlyOneWay = 0.9;
  const int64_t low =
      std::ranges::count_if(open, [](const Probe* probe) { return probe->error() < 0; });
  if (std::max(low, std::ssize(open) - low) < kMostlyOneWay * open.size()) return {};
  // A sound sum loses swamped terms too.
  if (RootMeanSquare(open, SwampedTerms) > RootMeanSquare(open, &Probe::error) / 2) return {};
  return MiscountedTerms(evidence, open);
}

}  // namespace tilebench::diagnosis
