// Faults of indexing: the right arithmetic on, or into, the wrong elements.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "tilebench/values/diagnosis/detail/candidates.h"
#include "tilebench/values/diagnosis/detail/placements.h"

namespace tilebench::diagnosis {
namespace {

bool HoldsValueOf(const Evidence& evidence, double actual, int64_t source) {
  return evidence.allowance().Admits(source, actual, evidence.expected().values.At(source));
}

Fit FitOf(const Evidence& evidence, const Probe& probe, const Formula& formula,
          const precision::Misread& misread = {}) {
  const auto [sum, magnitude] = precision::TotalsOf(formula, probe.index, misread);
  return MatchIf(evidence.Gives(probe, sum, magnitude));
}

// Looks through the expected values for the run of elements around a wrong one.
std::optional<Placement> FindDisplacement(const Evidence& evidence, const Probe& probe) {
  constexpr int64_t kRun = 8;
  const Tensor& output = evidence.subject().actual;
  const Tensor& truth = evidence.expected().values;
  const int64_t size = output.size();
  if (size < 2 * kRun || probe.actual == 0 || !std::isfinite(probe.actual)) return {};
  const int64_t before = probe.index % kRun;
  const int64_t run = std::min(kRun, size - probe.index + before);
  for (int64_t source = before; source - before + run <= size; ++source) {
    if (std::abs(truth.At(source) - probe.actual) > 4 * probe.resolution) continue;
    const int64_t distance = source - probe.index;
    int64_t matches = 0;
    for (int64_t i = probe.index - before;
         matches < run && HoldsValueOf(evidence, output.At(i), i + distance); ++i) {
      ++matches;
    }
    if (matches < run) continue;
    return Placement{
        Cause::kLayout,
        fmt::format("holds values that belong {} elements {}", std::abs(distance),
                    distance > 0 ? "further on" : "earlier"),
        "Check each program's and each tile's offset, and whether it is in bytes or elements.",
        [=](int64_t index) { return (index + distance + size) % size; }};
  }
  return {};
}

// The right elements at the start, over and over.
Placement RepeatedStart(int64_t period) {
  return {Cause::kLayout, fmt::format("repeats its first {} elements", period),
          "Check that each program and each tile adds its own offset when it reads.",
          [period](int64_t index) { return index % period; }};
}

}  // namespace

Candidates MisplacedOutput(const Evidence& evidence, const Probes& open) {
  const Subject& subject = evidence.subject();
  const Shape& shape = subject.actual.shape();
  std::vector<Placement> placements;
  if (subject.device_layout && !IsPlain(subject.device_layout->format)) {
    placements.push_back(DeviceLayoutAsPlain(shape, *subject.device_layout));
  }
  std::ranges::move(PlacementsOf(shape, evidence.dtype(), subject.axes, Breadth::kAll),
                    std::back_inserter(placements));
  if (!evidence.formula().defined() && shape.size() > 2) {
    std::ranges::move(ShiftsOf(shape, subject.axes), std::back_inserter(placements));
  }
  if (evidence.first_wrong() > 1) placements.push_back(RepeatedStart(evidence.first_wrong()));
  const size_t listed = placements.size();
  if (auto displacement = FindDisplacement(evidence, *open.front())) {
    placements.push_back(std::move(*displacement));
  }

  Candidates candidates;
  for (Placement& placement : placements) {
    const double freedom = std::log2(candidates.size() < listed ? listed : subject.actual.size());
    candidates.push_back({placement.cause, "the output " + placement.mistake, placement.advice,
                          [&evidence, source_of = std::move(placement.source)](const Probe& probe) {
                            const int64_t source = source_of(probe.index);
                            return source < 0
                                       ? Fit::kOpen
                                       : MatchIf(HoldsValueOf(evidence, probe.actual, source));
                          },
                          freedom});
  }
  return candidates;
}

Candidates OperatorMistakes(const Evidence& evidence, const Probes& /*open*/) {
  const std::vector<Hypothesis>& hypotheses = evidence.subject().hypotheses;
  Candidates candidates;
  for (const Hypothesis& hypothesis : hypotheses) {
    candidates.push_back({hypothesis.cause, hypothesis.mistake, hypothesis.advice,
                          [&evidence, formula = hypothesis.formula()](const Probe& probe) {
                            return FitOf(evidence, probe, formula);
                          },
                          std::log2(hypotheses.size())});
  }
  return candidates;
}

Candidates MisreadOperands(const Evidence& evidence, const Probes& open) {
  // These are the dearest to test, and change most terms: a small error cannot come from them.
  const double random_walk = RootMeanSquare(open, [](const Probe& probe) {
    return probe.terms.Magnitude() / std::sqrt(probe.terms.size());
  });
  if (RootMeanSquare(open, &Probe::error) < random_walk / 8) return {};
  const Formula& formula = evidence.formula();
  Candidates candidates;
  for (int which = 0; which < std::ssize(formula.operands); ++which) {
    const Tensor& operand = formula.operands[which];
    const std::vector<Placement> placements =
        PlacementsOf(operand.shape(), operand.dtype(), {}, Breadth::kLikeliest);
    for (const Placement& placement : placements) {
      candidates.push_back(
          {placement.cause, evidence.OperandName(which) + " " + placement.mistake, placement.advice,
           [&evidence, misread = precision::Misread{which, placement.source}](const Probe& probe) {
             return FitOf(evidence, probe, evidence.formula(), misread);
           },
           std::log2(2 * placements.size())});
    }
  }
  return candidates;
}

}  // namespace tilebench::diagnosis
