#include "tilebench/values/diagnosis/diagnosis.h"

#include <algorithm>
#include <cmath>

#include "tilebench/base/parallel.h"
#include "tilebench/values/diagnosis/detail/hints.h"
#include "tilebench/values/diagnosis/detail/trial.h"
#include "tilebench/values/precision/numbers.h"
#include "tilebench/values/precision/tally.h"

namespace tilebench {
namespace diagnosis {
namespace {

using Family = Candidates (*)(const Evidence&, const Probes&);

// Where two explain an output equally well, the earlier one is named. Those that have nothing to
// fit come first, since on regular data a fitted one can mimic them.
constexpr Family kFamilies[] = {RoundingModes, Unwritten,        OutOfRange,      RoundedOperands,
                                NarrowSums,    OperatorMistakes, MisplacedOutput, MiscountedTerms,
                                Constants,     MisreadOperands,  MistakenType};
// Those whose signature is exact enough to be believed inside a tolerance.
constexpr Family kSubtleFamilies[] = {RoundingModes, NarrowSums, Constants};

// Those that the derived bound of a long float32 sum is wide enough to hide.
constexpr Family kHiddenFamilies[] = {RoundedOperands, MiscountedTermsOfOneSign};

constexpr int kMostCauses = 3;
constexpr double kConsistent = 0.9;  // the share of right elements that must agree with a cause

// By explaining clearly more, or as much while agreeing with clearly more of the right elements.
bool Beats(const Support& challenger, const Support& holder) {
  constexpr double kClearGain = 1.02;
  constexpr double kClearLead = 0.1;
  const double gain = static_cast<double>(challenger.explained.size()) / holder.explained.size();
  return gain > kClearGain ||
         (gain >= 1 && challenger.consistency > holder.consistency + kClearLead);
}

void TryFamily(const Evidence& evidence, Family family, const Probes& open,
               std::vector<Support>& supported) {
  Candidates candidates = family(evidence, open);
  std::vector<std::optional<Support>> results(candidates.size());
  ParallelFor(std::ssize(candidates), [&](int64_t i) {
    results[i] = PutOnTrial(evidence, std::move(candidates[i]), open);
  });
  for (std::optional<Support>& result : results) {
    if (!result) continue;
    supported.push_back(std::move(*result));
    if (Beats(supported.back(), supported.front())) std::swap(supported.back(), supported.front());
  }
}

// The candidates that explain some of the `open` probes, with the best one first.
std::vector<Support> Supported(const Evidence& evidence, std::span<const Family> families,
                               const Probes& open) {
  std::vector<Support> supported;
  for (const Family family : families) {
    TryFamily(evidence, family, open, supported);
    if (!supported.empty() && supported[0].explained.size() == open.size() &&
        supported[0].consistency >= kConsistent) {
      break;
    }
  }
  return supported;
}

NamedCause CauseOf(const Evidence& evidence, const Support& support) {
  return {support.candidate.cause, support.candidate.mistake, support.candidate.advice,
          static_cast<double>(support.explained.size()) / evidence.wrong().size(),
          support.consistency >= kConsistent};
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

// Takes the best explanation, then the best for what that leaves, and so on.
void Explain(const Evidence& evidence, Diagnosis& result) {
  std::vector<NamedCause> causes;
  std::vector<NamedCause> rivals;
  Probes open = evidence.wrong();
  while (!open.empty() && causes.size() < kMostCauses) {
    std::vector<Support> supported = Supported(evidence, kFamilies, open);
    if (supported.empty() || 2 * supported[0].explained.size() < open.size()) {
      TryFamily(evidence, NarrowSumsInAnyOrder, open, supported);
    }
    if (supported.empty()) break;
    const Support& best = supported[0];
    for (const Support& rival : supported) {
      const Cause cause = rival.candidate.cause;
      const bool is_new = cause != best.candidate.cause &&
                          std::ranges::find(rivals, cause, &NamedCause::cause) == rivals.end();
      if (causes.empty() && is_new && !Beats(best, rival)) {
        rivals.push_back(CauseOf(evidence, rival));
      }
    }
    causes.push_back(CauseOf(evidence, best));
    std::erase_if(open, [&](const Probe* probe) {
      return std::ranges::find(best.explained, probe) != best.explained.end();
    });
  }

  Rank(causes);
  std::erase_if(rivals, [&](const NamedCause& rival) {
    return std::ranges::count(causes, rival.cause, &NamedCause::cause) > 0;
  });
  if (!causes.empty() && 2 * open.size() <= evidence.wrong().size()) {
    result.main = causes.front();
    causes.erase(causes.begin());
    causes.insert(causes.end(), rivals.begin(), rivals.end());
  } else {
    result.main = {Cause::kUnknown, "no hypothesis reproduces most of the wrong elements",
                   AdviceWithoutCause(evidence)};
  }
  result.others = std::move(causes);
}

Diagnosis MarkWrong(const Subject& subject, const Allowance& allowance) {
  Diagnosis result;
  result.wrong.resize(
      std::min(subject.actual.size(), subject.valid_elements.value_or(subject.actual.size())));
  const precision::Tally tally =
      precision::TallyBad(subject.actual, subject.expected.values, std::ssize(result.wrong),
                          allowance, result.wrong.data());
  result.wrong_count = tally.bad;
  result.first_wrong = tally.first_bad;
  return result;
}

// A fault that stays inside the allowance is named only if it gives the whole output to within the
// far smaller `margin`.
std::optional<Diagnosis> DiagnoseSubtle(const Subject& subject, std::span<const Family> families,
                                        double margin) {
  constexpr double kWhole = 0.98;
  const Allowance strict(subject.expected, subject.actual.dtype(), Tolerance{.atol = margin});
  Diagnosis result = MarkWrong(subject, strict);
  if (result.wrong_count == 0) return {};
  const Evidence evidence(subject, strict, result.wrong, result.wrong_count);
  const std::vector<Support> supported = Supported(evidence, families, evidence.wrong());
  if (supported.empty()) return {};
  result.main = CauseOf(evidence, supported[0]);
  result.sampled = std::ssize(evidence.wrong());
  if (result.main.share < kWhole || !result.main.everywhere) return {};
  return result;
}

// A fault inside the derived bound shows all the same if recomputing with it takes away most of
// what varies in the error, which it cannot do to rounding noise.
std::optional<Diagnosis> DiagnoseHidden(const Subject& subject) {
  constexpr int64_t kSampled = 256;
  constexpr size_t kFewestErrors = 32;
  const Expected& expected = subject.expected;
  if (subject.tolerance || !expected.formula.defined() || expected.operand_fraction_bits > 0 ||
      subject.actual.dtype() != DType::kFloat32) {
    return {};
  }
  std::vector<double> errors;
  for (const int64_t index : precision::SampleIndices(subject.actual.size(), kSampled)) {
    const double error = subject.actual.At(index) - expected.values.At(index);
    if (std::isfinite(error)) errors.push_back(error);
  }
  // Errors that repeat, as those of constant data do, could agree with a hypothesis by chance.
  std::ranges::sort(errors);
  if (errors.size() < kFewestErrors || std::ranges::adjacent_find(errors) != errors.end()) {
    return {};
  }
  const double between_quartiles = errors[errors.size() * 3 / 4] - errors[errors.size() / 4];
  return DiagnoseSubtle(subject, kHiddenFamilies, between_quartiles / 2);
}

Diagnosis DiagnoseWithin(const Subject& subject, const Allowance& allowance) {
  Diagnosis result = MarkWrong(subject, allowance);
  if (result.wrong_count == 0) {
    if (std::optional<Diagnosis> hidden = DiagnoseHidden(subject)) return std::move(*hidden);
    result.main = {.mistake = "rounding explains every difference", .share = 1};
    return result;
  }
  const Evidence evidence(subject, allowance, result.wrong, result.wrong_count);
  result.sampled = std::ssize(evidence.wrong());
  Explain(evidence, result);
  return result;
}

}  // namespace
}  // namespace diagnosis

Diagnosis Diagnose(const Subject& subject) {
  if (subject.looks_inside_tolerance) {
    if (auto subtle = diagnosis::DiagnoseSubtle(subject, diagnosis::kSubtleFamilies, 0)) {
      return std::move(*subtle);
    }
  }
  using precision::Allowance;
  const DType dtype = subject.actual.dtype();
  return diagnosis::DiagnoseWithin(
      subject, subject.tolerance ? Allowance(subject.expected, dtype, *subject.tolerance)
                                 : Allowance(subject.expected, dtype));
}

}  // namespace tilebench
