#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/parallel.h"
#include "tilebench/values/diagnosis/detail/candidates.h"
#include "tilebench/values/diagnosis/locate.h"
#include "tilebench/values/precision/numbers.h"

// Terms that are missing from a sum or counted twice: the error of every element is then the sum of
// the same slices of its terms.
namespace tilebench::diagnosis {
namespace {

// A way to cut every element's sum into the same number of slices: by batch, say.
struct Slicing {
  std::string name;  // "batch", "height x width", "axis 2 of x"
  int64_t count = 0;
  std::function<std::vector<double>(const Probe&)> sums;  // of each slice
};

// Slices are numbered row-major over the axes whose bits are in `set`.
Slicing ByAxesOfSum(const Formula& formula, const Shape& shape, unsigned set) {
  Slicing slicing{.count = 1};
  TermWalk numbering(shape.size());
  for (int axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    const bool cuts = (set >> axis & 1) != 0;
    for (int64_t position = 0; position < shape[axis]; ++position) {
      numbering[axis].push_back({cuts ? position * slicing.count : 0});
    }
    if (!cuts) continue;
    slicing.count *= shape[axis];
    slicing.name = formula.axes[axis] + (slicing.name.empty() ? "" : " x ") + slicing.name;
  }
  slicing.sums = [count = slicing.count, slices = precision::OperandIndices(
                                             numbering, &TermOffset::left)](const Probe& probe) {
    std::vector<double> sums(count);
    for (int64_t i = 0; i < probe.terms.size(); ++i) sums[slices[i]] += probe.terms[i];
    return sums;
  };
  return slicing;
}

Slicing ByAxisOfOperand(const OutputSample& sample, int which, size_t axis) {
  const Tensor& operand = sample.formula().operands[which];
  const Shape& shape = operand.shape();
  const int64_t stride = ElementCount(Shape(shape.begin() + axis + 1, shape.end()));
  return {fmt::format("axis {} of {}", axis, sample.OperandName(which)), shape[axis],
          [&sample, which, stride, count = shape[axis], size = operand.size()](const Probe& probe) {
            const std::vector<int64_t> indices =
                precision::OperandIndices(sample.formula().walk(probe.index),
                                          which == 0 ? &TermOffset::left : &TermOffset::right);
            std::vector<double> sums(count);
            // Neighbouring terms mostly share a slice, so one division serves a run of them.
            for (int64_t i = 0; i < probe.terms.size();) {
              if (indices[i] < 0 || indices[i] >= size) {
                ++i;
                continue;
              }
              const int64_t run = indices[i] / stride;
              double sum = 0;
              do {
                sum += probe.terms[i++];
              } while (i < probe.terms.size() && indices[i] >= run * stride &&
                       indices[i] < (run + 1) * stride);
              sums[run % count] += sum;
            }
            return sums;
          }};
}

// Joins the slices of `fine`: slice i goes to i / step % count.
Slicing Regrouped(const Slicing& fine, std::string name, int64_t step, int64_t count) {
  return {std::move(name), count, [sums_of = fine.sums, step, count](const Probe& probe) {
            const std::vector<double> parts = sums_of(probe);
            std::vector<double> sums(count);
            for (int64_t i = 0; i < std::ssize(parts); ++i) sums[i / step % count] += parts[i];
            return sums;
          }};
}

// Kernels tile the innermost axes of a sum: as few of them as make a run worth tiling.
void AddTilings(const Formula& formula, const Shape& shape, std::vector<Slicing>& slicings) {
  constexpr int64_t kShortestRun = 64;
  constexpr int64_t kShortestTile = 16;
  constexpr int64_t kLongestTile = 512;
  constexpr int64_t kMostTiles = 80;  // any set of these can still be solved for
  if (ElementCount(shape) > kMostTermsToTryAllTiles) return;
  unsigned set = 0;
  int64_t length = 1;
  for (int axis = std::ssize(shape) - 1; axis >= 0 && length < kShortestRun; --axis) {
    if (shape[axis] > 1) set |= 1U << axis;
    length *= shape[axis];
  }
  const Slicing run = ByAxesOfSum(formula, shape, set);
  const std::string name = std::has_single_bit(set) ? run.name : "(" + run.name + ")";
  // Of those that fit equally well the first is named, so the shortest period and the longest tile.
  for (int64_t tile = kShortestTile; tile <= kLongestTile && tile < length; tile *= 2) {
    slicings.push_back(Regrouped(run, fmt::format("{} mod {}", name, tile), 1, tile));
  }
  for (int64_t tile = kLongestTile; tile >= kShortestTile; tile /= 2) {
    if (const int64_t tiles = CeilDiv(length, tile); tiles > 1 && tiles <= kMostTiles) {
      slicings.push_back(Regrouped(run, fmt::format("{} / {}", name, tile), tile, tiles));
    }
  }
}

// By every set of the sum's axes, smallest sets first, then by each axis of each operand, and
// then by tile and by place in a tile.
std::vector<Slicing> SlicingsOf(const OutputSample& sample) {
  const Formula& formula = sample.formula();
  const Shape shape = precision::SumShape(formula);
  unsigned trivial = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) trivial |= shape[axis] == 1 ? 1U << axis : 0;
  std::vector<unsigned> sets((1U << shape.size()) - 1);
  std::iota(sets.begin(), sets.end(), 1);
  std::ranges::stable_sort(sets, {}, [](unsigned set) { return std::popcount(set); });

  std::vector<Slicing> slicings;
  for (const unsigned set : sets) {
    if ((set & trivial) == 0) slicings.push_back(ByAxesOfSum(formula, shape, set));
  }
  if (formula.kind == Formula::Kind::kProducts && shape.size() > 1) {
    for (const int which : {0, 1}) {
      for (size_t axis = 0; axis < formula.operands[which].shape().size(); ++axis) {
        if (formula.operands[which].shape()[axis] > 1) {
          slicings.push_back(ByAxisOfOperand(sample, which, axis));
        }
      }
    }
  }
  AddTilings(formula, shape, slicings);
  return slicings;
}

// For each slice, how many more times than once it was counted: -1 if it is missing.
using Miscounts = std::vector<int8_t>;

struct MiscountFit {
  Miscounts miscounts;
  double freedom = 0;  // log2 of how many there were to choose from
};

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
      int64_t step = even_share || tile ? length : count_;
      if (length % unit == 0) step = unit;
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

// Finds any set of slices, by taking multiples of their sums away from the probes' errors.
class SetSearch {
 public:
  SetSearch(const Slicing& slicing, const Probes& probes) : slices_(slicing.count) {
    for (const Probe* probe : probes) {
      const std::vector<double> sums = slicing.sums(*probe);
      for (int64_t slice = 0; slice < slicing.count; ++slice) slices_[slice].push_back(sums[slice]);
      residuals_.push_back(probe->error());
    }
    for (const std::vector<double>& slice : slices_) norms_.push_back(Dot(slice, slice));
  }

  // Among few slices: least squares by coordinate descent, rounded to whole counts.
  std::optional<MiscountFit> Solve() {
    constexpr int kSweeps = 64;
    std::vector<double> weights(slices_.size());
    for (size_t step = 0; step < kSweeps * slices_.size(); ++step) {
      const size_t slice = step % slices_.size();
      if (norms_[slice] == 0) continue;
      const double change = Dot(slices_[slice], residuals_) / norms_[slice];
      weights[slice] += change;
      TakeAway(slice, change);
    }
    Miscounts miscounts;
    for (const double weight : weights) {
      if (!(weight > -1.5 && weight < 3.5)) return {};  // from missing to counted four times
      miscounts.push_back(static_cast<int8_t>(std::lround(weight)));
    }
    // The same count for every slice that holds any term is a constant factor.
    std::set<int8_t> counts;
    for (size_t slice = 0; slice < slices_.size(); ++slice) {
      if (norms_[slice] > 0) counts.insert(miscounts[slice]);
    }
    if (counts.size() <= 1) return {};
    return MiscountFit{miscounts, 2.0 * miscounts.size()};
  }

  // A few among many: each step drops or repeats the slice that leaves the least error.
  std::optional<MiscountFit> PickFew() {
    constexpr int kMostSteps = 16;
    Miscounts miscounts(slices_.size());
    for (int steps = 0; steps <= kMostSteps; ++steps) {
      double best_gain = 0;
      size_t best = 0;
      int best_sign = 0;
      for (size_t slice = 0; slice < slices_.size(); ++slice) {
        const double along = Dot(slices_[slice], residuals_);
        const int sign = along < 0 ? -1 : 1;
        const double gain = 2 * std::abs(along) - norms_[slice];
        if (gain > best_gain && std::abs(miscounts[slice] + sign) <= 1) {
          std::tie(best_gain, best, best_sign) = std::tuple(gain, slice, sign);
        }
      }
      if (best_sign == 0 && steps == 0) break;
      if (best_sign == 0) return MiscountFit{miscounts, steps * std::log2(2 * slices_.size())};
      miscounts[best] += best_sign;
      TakeAway(best, best_sign);
    }
    return {};
  }

 private:
  static double Dot(const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  }
  void TakeAway(size_t slice, double times) {
    for (size_t i = 0; i < residuals_.size(); ++i) residuals_[i] -= times * slices_[slice][i];
  }

  std::vector<std::vector<double>> slices_;  // the sum of each, for each probe
  std::vector<double> norms_;                // the sum of each one's squares
  std::vector<double> residuals_;
};

std::optional<MiscountFit> BestRun(const Slicing& slicing, Probes probes) {
  constexpr int64_t kTermBudget = int64_t{1} << 20;
  constexpr int64_t kFewestProbes = 8;
  constexpr int64_t kMostProbes = 64;
  const int64_t affordable =
      std::clamp(kTermBudget / probes[0]->terms.size(), kFewestProbes, kMostProbes);
  probes.resize(std::min(std::ssize(probes), affordable));
  RunSearch search(slicing, probes);
  const std::optional<Miscounts> run = search.Best();
  if (!run) return {};
  return MiscountFit{*run, std::log2(2 * search.tried())};
}

std::optional<MiscountFit> BestSet(const Slicing& slicing, const Probes& probes) {
  constexpr int64_t kProbesPerUnknown = 3;
  constexpr int64_t kFewestProbesToPick = 64;
  constexpr int64_t kMostSlicesToPick = 4096;
  if (kProbesPerUnknown * slicing.count <= std::ssize(probes)) {
    return SetSearch(slicing, probes).Solve();
  }
  if (std::ssize(probes) < kFewestProbesToPick || slicing.count > kMostSlicesToPick) return {};
  return SetSearch(slicing, probes).PickFew();
}

// The slices whose sums come nearest to the probes' errors, which are finite: the best run of
// slices, and the best set of them. Neither has been tested yet.
std::vector<MiscountFit> FitMiscounts(const Slicing& slicing, const Probes& probes) {
  std::vector<MiscountFit> fits;
  if (auto run = BestRun(slicing, probes)) fits.push_back(std::move(*run));
  if (auto set = BestSet(slicing, probes)) fits.push_back(std::move(*set));
  return fits;
}

std::string NameSlices(const Slicing& slicing, const Miscounts& miscounts, int sign) {
  const std::vector<Share> ranges =
      RangesWhere(slicing.count, [&](int64_t slice) { return miscounts[slice] * sign > 0; });
  if (ranges.empty()) return "";
  const bool tail = ranges.size() == 1 && ranges[0].end == slicing.count && ranges[0].size() > 1;
  return fmt::format("the terms at {} = {} ({}of {})", slicing.name, FormatRanges(ranges),
                     tail ? fmt::format("the last {} ", ranges[0].size()) : "", slicing.count);
}

Candidate Miscounted(const OutputSample& sample, const Slicing& slicing, const Miscounts& miscounts,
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
  candidate.test = [&sample, sums_of = slicing.sums, miscounts](const Probe& probe) {
    const std::vector<double> sums = sums_of(probe);
    const double value =
        std::inner_product(sums.begin(), sums.end(), miscounts.begin(), probe.truth);
    return MatchIf(
        sample.Gives(probe, value, probe.terms.Magnitude() + std::abs(value - probe.truth)));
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

Candidates MiscountedTerms(const OutputSample& sample, const Probes& open) {
  const Probes finite = FiniteProbes(open);
  if (!sample.formula().defined() || finite.empty()) return {};
  const std::vector<Slicing> slicings = SlicingsOf(sample);
  std::vector<Candidates> found(slicings.size());
  ParallelFor(std::ssize(slicings), [&](int64_t i) {
    for (const auto& [miscounts, freedom] : FitMiscounts(slicings[i], finite)) {
      found[i].push_back(
          Miscounted(sample, slicings[i], miscounts, std::log2(slicings.size()) + freedom));
    }
  });
  Candidates candidates;
  for (Candidates& some : found) std::ranges::move(some, std::back_inserter(candidates));
  return candidates;
}

Candidates MiscountedTermsOfOneSign(const OutputSample& sample, const Probes& open) {
  constexpr double kMostlyOneWay = 0.9;
  const int64_t low =
      std::ranges::count_if(open, [](const Probe* probe) { return probe->error() < 0; });
  if (std::max(low, std::ssize(open) - low) < kMostlyOneWay * open.size()) return {};
  // A sound sum loses swamped terms too.
  if (RootMeanSquare(open, SwampedTerms) > RootMeanSquare(open, &Probe::error) / 2) return {};
  return MiscountedTerms(sample, open);
}

}  // namespace tilebench::diagnosis
