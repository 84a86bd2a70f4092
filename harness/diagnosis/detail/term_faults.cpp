// Terms that are missing from a sum or counted twice: the error of every element is then the sum of
// the same slices of its terms.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <optional>

#include "tilebench/base/parallel.h"
#include "tilebench/diagnosis/detail/candidates.h"
#include "tilebench/diagnosis/detail/slicings.h"
#include "tilebench/diagnosis/wording.h"

namespace tilebench::diagnosis {
namespace {

// For each slice, how many more times than once it was counted: -1 if it is missing.
using Miscounts = std::vector<int8_t>;

// Finds the run of slices whose sum is nearest to the errors of a few probes.
class RunSearch {
 public:
  RunSearch(const Slicing& slicing, const Probes& probes)
      : probes_(probes), count_(slicing.count), least_cost_(kMissCost * std::ssize(probes) / 2) {
    for (const Probe* probe : probes) {
      std::vector<double> sums = slicing.sums(*probe);
      sums.insert(sums.begin(), 0);
      std::partial_sum(sums.begin(), sums.end(), sums.begin());
      prefixes_.push_back(std::move(sums));
    }
  }

  // Among many slices, it tries only heads, tails, tiles, even shares and runs of whole units.
  std::optional<Miscounts> Best() {
    constexpr int64_t kMostUnits = 512;
    const auto unit = static_cast<int64_t>(std::bit_ceil<uint64_t>(CeilDiv(count_, kMostUnits)));
    for (int64_t length = 1; length < count_; ++length) {
      Try({count_ - length, count_});
      const bool even_share =
          length == CeilDiv(count_, CeilDiv(count_, length)) && length >= unit / 8;
      const bool tile = std::has_single_bit<uint64_t>(length) && length >= unit / 256;
      const int64_t step = length % unit == 0 ? unit : even_share || tile ? length : count_;
      for (int64_t begin = 0; begin + length < count_; begin += step) Try({begin, begin + length});
    }
    if (best_sign_ == 0) return {};
    Miscounts miscounts(count_);
    std::fill_n(miscounts.begin() + best_.begin, best_.size(), best_sign_);
    return miscounts;
  }

  [[nodiscard]] int64_t tried() const { return tried_; }

 private:
  static constexpr double kMissCost = 4;  // capped, so that another fault's elements cannot veto

  void Try(Share run) {
    ++tried_;
    for (const int sign : {-1, 1}) {
      double cost = 0;
      for (size_t i = 0; i < probes_.size() && cost < least_cost_; ++i) {
        const double miss =
            (probes_[i]->error() - sign * (prefixes_[i][run.end] - prefixes_[i][run.begin])) /
            probes_[i]->resolution;
        cost += std::min(kMissCost, miss * miss);
      }
      // Where resolution hides a difference, the run that was tried first is the simpler.
      if (cost >= least_cost_ * (1 - 1e-6)) continue;
      least_cost_ = cost;
      best_ = run;
      best_sign_ = sign;
    }
  }

  const Probes& probes_;
  int64_t count_;
  std::vector<std::vector<double>> prefixes_;
  double least_cost_;
  Share best_;
  int best_sign_ = 0;
  int64_t tried_ = 0;
};

// Any set of a few slices: least squares by coordinate descent, rounded to whole counts.
std::optional<Miscounts> SolveMiscounts(const Slicing& slicing, const Probes& probes) {
  constexpr int kSweeps = 64;
  if (3 * slicing.count > std::ssize(probes)) return {};
  std::vector<std::vector<double>> sums;
  std::vector<double> residuals;
  for (const Probe* probe : probes) {
    sums.push_back(slicing.sums(*probe));
    residuals.push_back(probe->error());
  }
  std::vector<double> weights(slicing.count);
  for (int64_t step = 0; step < kSweeps * slicing.count; ++step) {
    const int64_t slice = step % slicing.count;
    double along = 0;
    double norm = 0;
    for (size_t i = 0; i < sums.size(); ++i) {
      along += sums[i][slice] * residuals[i];
      norm += sums[i][slice] * sums[i][slice];
    }
    if (norm == 0) continue;
    weights[slice] += along / norm;
    for (size_t i = 0; i < sums.size(); ++i) residuals[i] -= along / norm * sums[i][slice];
  }
  Miscounts miscounts;
  for (const double weight : weights) {
    if (!(weight > -1.5 && weight < 3.5)) return {};
    miscounts.push_back(static_cast<int8_t>(std::lround(weight)));
  }
  // The same count for all is a constant factor.
  if (std::ranges::count(miscounts, miscounts[0]) == slicing.count) return {};
  return miscounts;
}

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

}  // namespace

Candidates MiscountedTerms(const Evidence& evidence, const Probes& open) {
  Probes finite = open;
  std::erase_if(finite, [](const Probe* probe) { return !std::isfinite(probe->error()); });
  if (!evidence.formula().defined() || finite.empty()) return {};
  const Probes few(
      finite.begin(),
      finite.begin() +
          std::min<int64_t>(std::ssize(finite),
                            std::clamp<int64_t>((1 << 20) / finite[0]->terms.size(), 8, 64)));

  const std::vector<Slicing> slicings = SlicingsOf(evidence);
  std::vector<Candidates> found(slicings.size());
  ParallelFor(std::ssize(slicings), [&](int64_t i) {
    const Slicing& slicing = slicings[i];
    const double choice = std::log2(slicings.size());
    RunSearch search(slicing, few);
    if (const auto run = search.Best())
      found[i].push_back(
          Miscounted(evidence, slicing, *run, choice + std::log2(2 * search.tried())));
    if (const auto set = SolveMiscounts(slicing, finite))
      found[i].push_back(Miscounted(evidence, slicing, *set, choice + 2 * slicing.count));
  });
  Candidates candidates;
  for (Candidates& some : found) std::ranges::move(some, std::back_inserter(candidates));
  return candidates;
}

}  // namespace tilebench::diagnosis
