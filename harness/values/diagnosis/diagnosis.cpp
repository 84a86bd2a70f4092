#include "tilebench/values/diagnosis/diagnosis.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "tilebench/base/parallel.h"
#include "tilebench/values/diagnosis/detail/candidates.h"
#include "tilebench/values/precision/allowance.h"
#include "tilebench/values/precision/numbers.h"

namespace tilebench {
namespace diagnosis {
namespace {

using Family = Candidates (*)(const OutputSample&, const Probes&);

// Where two explain an output equally well, the earlier one is named. Those that have nothing to
// fit come first, since on regular data a fitted one can mimic them.
constexpr Family kFamilies[] = {RoundingModes,   NanFromOverflow, Unwritten,        OutOfRange,
                                RoundedOperands, NarrowSums,      OperatorMistakes, MisplacedOutput,
                                MiscountedTerms, Constants,       MisreadOperands,  MistakenType,
                                RowsAndColumns};
// Those whose signature is exact enough to be believed inside a tolerance.
constexpr Family kSubtleFamilies[] = {RoundingModes, NarrowSums, Constants};
// And these, where nothing else fits.
constexpr Family kLastFamilies[] = {RowsAndColumns};

// Those that the derived bound of a long float32 sum is wide enough to hide.
constexpr Family kHiddenFamilies[] = {RoundedOperands, MiscountedTermsOfOneSign};

constexpr int kMostCauses = 3;
constexpr double kConsistent = 0.9;  // the share of right elements that must agree with a cause

// By explaining clearly more, or as much while agreeing with clearly more of the right elements.
bool Beats(const Match& other, const Match& best) {
  constexpr double kClearGain = 1.02;
  constexpr double kClearLead = 0.1;
  const double gain = static_cast<double>(other.explained.size()) / best.explained.size();
  if (other.candidate.general) return gain > kClearGain;
  return gain > kClearGain || (gain >= 1 && other.consistency > best.consistency + kClearLead);
}

void TryFamily(const OutputSample& sample, Family family, const Probes& open,
               std::vector<Match>& matches) {
  Candidates candidates = family(sample, open);
  std::vector<std::optional<Match>> results(candidates.size());
  ParallelFor(std::ssize(candidates), [&](int64_t i) {
    results[i] = TestCandidate(sample, std::move(candidates[i]), open);
  });
  for (std::optional<Match>& result : results) {
    if (!result) continue;
    matches.push_back(std::move(*result));
    if (Beats(matches.back(), matches.front())) std::swap(matches.back(), matches.front());
  }
}

// The candidates that explain some of the `open` probes, with the best one first.
std::vector<Match> MatchesOf(const OutputSample& sample, std::span<const Family> families,
                             const Probes& open) {
  std::vector<Match> matches;
  for (const Family family : families) {
    TryFamily(sample, family, open, matches);
    if (!matches.empty() && matches[0].explained.size() == open.size() &&
        matches[0].consistency >= kConsistent) {
      break;
    }
  }
  return matches;
}

NamedCause CauseOf(const OutputSample& sample, const Match& match) {
  return {match.candidate.cause, match.candidate.mistake, match.candidate.advice,
          static_cast<double>(match.explained.size()) / sample.wrong().size(),
          match.consistency >= kConsistent};
}

// Puts first the cause that is to be named.
void Rank(std::vector<NamedCause>& causes) {
  std::ranges::stable_sort(causes, std::greater(), &NamedCause::share);
  // A step in a narrow type both rounds and overflows, and the overflow is the graver.
  const auto overflow = std::ranges::find(causes, Cause::kOverflow, &NamedCause::cause);
  if (overflow != causes.end() &&
      (causes[0].cause == Cause::kLowPrecisionSum || causes[0].cause == Cause::kRoundedInputs)) {
    std::rotate(causes.begin(), overflow, overflow + 1);
  }
}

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

// What can be said when no hypothesis fits: how the wrong values relate to the right ones.
std::string UnknownMistake(const OutputSample& sample) {
  constexpr size_t kFewestProbes = 64;
  std::string text = "no hypothesis reproduces most of the wrong elements";
  const Probes finite = FiniteProbes(sample.wrong());
  if (finite.size() < kFewestProbes) return text;
  if (!FollowsTruth(finite, &Probe::actual)) {
    return text + ", which bear no relation to the right ones";
  }
  if (!FollowsTruth(finite, &Probe::error)) {
    return text + ", which are the right ones plus something unrelated";
  }
  return text;
}

// Takes the best explanation, then the best for what that leaves, and so on.
void Explain(const OutputSample& sample, Diagnosis& result) {
  std::vector<NamedCause> causes;
  std::vector<NamedCause> alternatives;
  Probes open = sample.wrong();
  while (!open.empty() && causes.size() < kMostCauses) {
    std::vector<Match> matches = MatchesOf(sample, kFamilies, open);
    if (matches.empty() || 2 * matches[0].explained.size() < open.size()) {
      TryFamily(sample, NarrowSumsInAnyOrder, open, matches);
    }
    if (matches.empty()) break;
    const Match& best = matches[0];
    for (const Match& other : matches) {
      const Cause cause = other.candidate.cause;
      const bool is_new =
          cause != best.candidate.cause &&
          std::ranges::find(alternatives, cause, &NamedCause::cause) == alternatives.end();
      if (causes.empty() && is_new && !other.candidate.general && !Beats(best, other)) {
        alternatives.push_back(CauseOf(sample, other));
      }
    }
    causes.push_back(CauseOf(sample, best));
    std::erase_if(open, [&](const Probe* probe) {
      return std::ranges::find(best.explained, probe) != best.explained.end();
    });
  }

  Rank(causes);
  std::erase_if(alternatives, [&](const NamedCause& other) {
    return std::ranges::count(causes, other.cause, &NamedCause::cause) > 0;
  });
  if (!causes.empty() && 2 * open.size() <= sample.wrong().size()) {
    result.main = causes.front();
    causes.erase(causes.begin());
    causes.insert(causes.end(), alternatives.begin(), alternatives.end());
  } else {
    result.main = {Cause::kUnknown, UnknownMistake(sample)};
  }
  result.others = std::move(causes);
}

Diagnosis MarkWrong(const CheckedOutput& output, const Allowance& allowance) {
  Diagnosis result;
  result.wrong.resize(output.valid_size());
  const precision::Tally tally =
      precision::TallyBad(output.actual, output.expected.values, std::ssize(result.wrong),
                          allowance, result.wrong.data());
  result.wrong_count = tally.bad;
  result.first_wrong = tally.first_bad;
  return result;
}

// A fault that stays inside the allowance is named only if it gives the whole output to within the
// far smaller `margin`.
std::optional<Diagnosis> DiagnoseSubtle(const CheckedOutput& output,
                                        std::span<const Family> families, double margin) {
  constexpr double kWhole = 0.98;
  const Allowance strict(output.expected, output.actual.dtype(), Tolerance{.atol = margin});
  Diagnosis result = MarkWrong(output, strict);
  if (result.wrong_count == 0) return {};
  const OutputSample sample(output, strict, result.wrong, result.wrong_count);
  const std::vector<Match> matches = MatchesOf(sample, families, sample.wrong());
  if (matches.empty()) return {};
  result.main = CauseOf(sample, matches[0]);
  result.sampled = std::ssize(sample.wrong());
  if (result.main.share < kWhole || !result.main.everywhere) return {};
  return result;
}

// A fault inside the derived bound shows all the same if recomputing with it takes away most of
// what varies in the error, which it cannot do to rounding noise.
std::optional<Diagnosis> DiagnoseHidden(const CheckedOutput& output) {
  constexpr int64_t kSampled = 256;
  constexpr size_t kFewestErrors = 32;
  const Expected& expected = output.expected;
  if (output.tolerance || expected.black_box || !expected.formula.defined() ||
      expected.operand_fraction_bits > 0 || output.actual.dtype() != DType::kFloat32) {
    return {};
  }
  std::vector<double> errors;
  for (const int64_t index : precision::SampleIndices(output.valid_size(), kSampled)) {
    const double error = output.actual.At(index) - expected.values.At(index);
    if (std::isfinite(error)) errors.push_back(error);
  }
  // Errors that repeat, as those of constant data do, could agree with a hypothesis by chance.
  std::ranges::sort(errors);
  if (errors.size() < kFewestErrors || std::ranges::adjacent_find(errors) != errors.end()) {
    return {};
  }
  const double between_quartiles = errors[errors.size() * 3 / 4] - errors[errors.size() / 4];
  return DiagnoseSubtle(output, kHiddenFamilies, between_quartiles / 2);
}

// Whether the wrong elements are what the operator's formula gives. The expected values then come
// from a file that holds something else, and any mistake too slight to matter would match them.
bool FollowsFormula(const OutputSample& sample) {
  const size_t following = std::ranges::count_if(sample.wrong(), [&](const Probe* probe) {
    const double sum = probe->terms.Sum();
    return probe->terms.size() > 0 && std::isfinite(sum) && sample.Gives(*probe, sum);
  });
  return following >= kConsistent * sample.wrong().size();
}

Diagnosis DiagnoseWithin(const CheckedOutput& output, const Allowance& allowance) {
  Diagnosis result = MarkWrong(output, allowance);
  if (result.wrong_count == 0) {
    if (std::optional<Diagnosis> hidden = DiagnoseHidden(output)) return std::move(*hidden);
    result.main = {.mistake = "rounding explains every difference", .share = 1};
    return result;
  }
  const OutputSample sample(output, allowance, result.wrong, result.wrong_count);
  result.sampled = std::ssize(sample.wrong());
  if (!FollowsFormula(sample)) {
    Explain(sample, result);
    return result;
  }
  CheckedOutput bare = output;
  bare.expected.formula = {};
  bare.expected.terms = 1;
  bare.hypotheses.clear();
  Explain(OutputSample(bare, allowance, result.wrong, result.wrong_count), result);
  result.main.advice =
      "The output is what the operator's own reference gives for these inputs, so check the "
      "`expected` file, and what it was made from.";
  return result;
}

Diagnosis FindCauses(const CheckedOutput& output, const Allowance& allowance) {
  Diagnosis result = DiagnoseWithin(output, allowance);
  if (result.sound() || !output.expected.black_box) return result;
  // A fault of rounding may have spoiled more elements than a black box's bound shows.
  if (auto subtle = DiagnoseSubtle(output, kSubtleFamilies, 0)) return *subtle;
  if (result.main.cause != Cause::kUnknown) return result;
  return DiagnoseSubtle(output, kLastFamilies, 0).value_or(result);
}

}  // namespace
}  // namespace diagnosis

CheckedOutput BareOutput(Tensor actual, Tensor expected) {
  constexpr int64_t kLongSum = int64_t{1} << 18;  // nothing says how long the sums were
  return {.actual = std::move(actual),
          .expected = {.values = std::move(expected), .black_box = BlackBox{kLongSum}}};
}

Diagnosis Diagnose(const CheckedOutput& output) {
  // The diagnosis may outlive `output`.
  const auto expected = std::make_shared<const Expected>(output.expected);
  const auto allowance = std::make_shared<const precision::Allowance>(
      output.actual, *expected,
      Criteria{.tolerance = output.tolerance, .valid_elements = output.valid_elements});
  Diagnosis result = diagnosis::FindCauses(output, *allowance);
  result.admits = [expected, allowance](int64_t index, double value) {
    return allowance->Admits(index, value, expected->values.At(index));
  };
  return result;
}

}  // namespace tilebench
