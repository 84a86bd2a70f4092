#include "tilebench/values/diagnosis/detail/candidates.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tilebench/base/parallel.h"
#include "tilebench/values/precision/numbers.h"

namespace tilebench::diagnosis {
namespace {

constexpr double kMostBitsOfOneMatch = 12;
constexpr double kBitsToAccept = 10;
constexpr double kNearlyAll = 0.9;

// -log2 of the chance that an unrelated prediction, as far off as this error, would match it.
double BitsOfMatch(const Probe& probe) {
  if (!std::isfinite(probe.error())) return kMostBitsOfOneMatch;
  return std::clamp(std::log2(std::abs(probe.error()) / probe.resolution) - 1, 0.0,
                    kMostBitsOfOneMatch);
}

bool LooksUnwritten(const Probe& probe) { return probe.actual == 0 || std::isnan(probe.actual); }

double Consistency(const OutputSample& sample, const Candidate& candidate) {
  const Probes& right = sample.right();
  if (right.empty()) return 1;
  const auto agrees = [&](const Probe* probe) {
    const Fit fit = candidate.test(*probe);
    return fit == Fit::kMatch || (fit == Fit::kOpen && LooksUnwritten(*probe));
  };
  return static_cast<double>(std::ranges::count_if(right, agrees)) / right.size();
}

// Whether the matches are just the elements of one sign, as under abs or a leaky ReLU.
bool SplitBySign(const Probes& matched, const Probes& right) {
  constexpr size_t kEnough = 8;
  const double sign = matched[0]->truth < 0 ? -1 : 1;
  const auto has_sign = [sign](const Probe* probe) {
    return sign * probe->truth > 2 * probe->resolution;
  };
  const auto has_other = [sign](const Probe* probe) { return sign * probe->truth < 0; };
  return std::min(matched.size(), right.size()) >= kEnough &&
         std::ranges::none_of(matched, has_other) && std::ranges::none_of(right, has_sign) &&
         std::ranges::any_of(right, has_other);
}

}  // namespace

Probes FiniteProbes(Probes probes) {
  std::erase_if(probes, [](const Probe* probe) { return !std::isfinite(probe->error()); });
  return probes;
}

bool IsAffine(const Probe& probe, DType dtype, double factor, double offset) {
  const double slack = std::abs(factor) * (probe.margin + precision::Ulp(probe.truth, dtype)) +
                       precision::Ulp(probe.actual, dtype) + precision::Ulp(offset, dtype);
  return std::abs(probe.actual - (factor * probe.truth + offset)) <= slack;
}

std::string FormatFactor(double factor) {
  const double digits = std::clamp(3 - std::log10(std::abs(factor - 1)), 5.0, 9.0);
  return fmt::format("{:.{}g}", factor, std::isnan(digits) ? 1 : static_cast<int>(digits));
}

double MedianOver(const Probes& probes, const ProbeMeasure& measure) {
  std::vector<double> values;
  values.reserve(probes.size());
  for (const Probe* probe : probes) values.push_back(measure(*probe));
  return precision::MedianOf(std::move(values));
}

double RootMeanSquare(const Probes& probes, const ProbeMeasure& measure) {
  double squares = 0;
  double count = 0;
  for (const Probe* probe : probes) {
    const double value = measure(*probe);
    if (!std::isfinite(value)) continue;
    squares += value * value;
    count += 1;
  }
  return count > 0 ? std::sqrt(squares / count) : 0;
}

OutputSample::OutputSample(const CheckedOutput& output, const Allowance& allowance,
                           std::span<const uint8_t> wrong, int64_t wrong_count)
    : output_(output),
      allowance_(allowance),
      wrong_share_(static_cast<double>(wrong_count) / std::ssize(wrong)),
      first_wrong_(std::ranges::find(wrong, 1) - wrong.begin()) {
  const Tensor& truth = output.expected.values;
  double quantum = HUGE_VAL;
  double finite = 0;
  for (const int64_t index : precision::SampleIndices(std::ssize(wrong), 1024)) {
    const double value = truth.At(index);
    if (!std::isfinite(value)) continue;
    finite += 1;
    typical_value_ += value * value;
    if (value != 0) quantum = std::min(quantum, precision::Quantum(value));
  }
  typical_value_ = std::sqrt(typical_value_ / std::max(finite, 1.0));
  // Small whole numbers agree by chance, but only a varied sample shows the grid that they are on.
  if (quantum > 1) quantum = std::isinf(quantum) ? 0 : 1;

  constexpr int64_t kTermBudget = int64_t{1} << 22;
  constexpr int64_t kFewestProbes = 12;
  constexpr int64_t kMostProbes = 256;
  const int64_t terms = formula().defined() ? ElementCount(precision::SumShape(formula())) : 1;
  const int64_t count =
      std::clamp(kTermBudget / std::max<int64_t>(terms, 1), kFewestProbes, kMostProbes);
  std::vector<int64_t> indices = precision::SampleFlagged(wrong, 1, count);
  const size_t wrong_probes = indices.size();
  std::ranges::copy(precision::SampleFlagged(wrong, 0, count / 2), std::back_inserter(indices));

  probes_.resize(indices.size());
  ParallelFor(std::ssize(indices), [&](int64_t i) {
    Probe& probe = probes_[i];
    probe.index = indices[i];
    probe.actual = output.actual.At(probe.index);
    probe.truth = truth.At(probe.index);
    probe.margin = allowance.Margin(probe.index, probe.truth);
    const bool has_grid = probe.actual != 0 && std::isfinite(probe.actual);
    const double step = has_grid ? std::min(quantum, precision::Quantum(probe.actual)) : quantum;
    probe.resolution = probe.margin + std::max(precision::Ulp(probe.actual, dtype()), step);
    if (formula().defined()) probe.terms = precision::TermsOf(formula(), probe.index);
  });
  for (size_t i = 0; i < probes_.size(); ++i) {
    (i < wrong_probes ? wrong_ : right_).push_back(&probes_[i]);
  }
}

bool OutputSample::Gives(const Probe& probe, double value, double magnitude) const {
  const double margin =
      allowance_.MarginAt(value, std::max(magnitude, allowance_.Magnitude(probe.index)));
  return allowance_.Within(probe.actual, value, margin, expected().rounding);
}

std::string OutputSample::OperandName(int operand) const {
  return operand < std::ssize(output_.operand_names) ? output_.operand_names[operand]
                                                     : fmt::format("operand {}", operand);
}

std::optional<Match> TestCandidate(const OutputSample& sample, Candidate candidate,
                                   const Probes& open) {
  // A miss on a very long sum is costly, so fewer are allowed.
  constexpr int64_t kTermsPerMatch = int64_t{1} << 20;
  constexpr int64_t kMostMissesPerMatch = 6;
  const int64_t misses_per_match =
      std::clamp<int64_t>(kTermsPerMatch / (open[0]->terms.size() + 1), 1, kMostMissesPerMatch);
  Probes matched;
  Probes unconstrained;
  int64_t misses = 0;
  for (const Probe* probe : open) {
    // Integers past 2^53 can differ and yet be one double, which any hypothesis would match.
    const Fit fit = probe->actual == probe->truth ? Fit::kMiss : candidate.test(*probe);
    if (fit != Fit::kMiss) {
      (fit == Fit::kMatch ? matched : unconstrained).push_back(probe);
    } else if (++misses >= misses_per_match * (std::ssize(matched) + 1)) {
      return {};
    }
  }
  if (matched.empty()) return {};

  // An error of one step matches by chance about half the time, so it counts only if nearly all do.
  const double share = static_cast<double>(matched.size()) / (std::ssize(matched) + misses);
  const double least_bits = share >= kNearlyAll && !candidate.loose ? 1 : 0;
  double bits = 0;
  for (const Probe* probe : matched) {
    if (probe->actual != 0 || candidate.predicts_zeros) {
      bits += std::max(least_bits, BitsOfMatch(*probe));
    }
  }
  if (bits < kBitsToAccept + candidate.freedom) return {};
  // If only some match, each must be over four times as close as picking that share by chance.
  if (share < kNearlyAll && bits / matched.size() < 2 - std::log2(share)) return {};

  if (candidate.loose && SplitBySign(matched, sample.right())) return {};

  const double consistency = Consistency(sample, candidate);
  if (candidate.must_hold_everywhere && consistency < 1) return {};
  // Its gaps may hold anything, but it must not explain an output by calling most of it a gap.
  if (unconstrained.size() > 2 * matched.size()) {
    std::erase_if(unconstrained, [](const Probe* probe) { return !LooksUnwritten(*probe); });
  }
  if (share >= kNearlyAll) {
    matched.insert(matched.end(), unconstrained.begin(), unconstrained.end());
  }
  return Match{std::move(candidate), std::move(matched), consistency};
}

}  // namespace tilebench::diagnosis
