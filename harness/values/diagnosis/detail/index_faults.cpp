// Faults of indexing: the right arithmetic on, or into, the wrong elements.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "tilebench/values/diagnosis/detail/candidates.h"
#include "tilebench/values/diagnosis/detail/placements.h"

namespace tilebench::diagnosis {
namespace {

bool HoldsValueOf(const OutputSample& sample, double actual, int64_t source) {
  return sample.allowance().Admits(source, actual, sample.expected().values.At(source));
}

Fit FitOf(const OutputSample& sample, const Probe& probe, const Formula& formula,
          const precision::Misread& misread = {}) {
  const auto [sum, magnitude] = precision::TotalsOf(formula, probe.index, misread);
  return MatchIf(sample.Gives(probe, sum, magnitude));
}

// Looks through the expected values for the run of elements around a wrong one.
std::optional<Placement> FindDisplacement(const OutputSample& sample, const Probe& probe) {
  constexpr int64_t kRun = 8;
  const Tensor& output = sample.output().actual;
  const Tensor& truth = sample.expected().values;
  const int64_t size = sample.size();
  if (size < 2 * kRun || probe.actual == 0 || !std::isfinite(probe.actual)) return {};
  const int64_t before = probe.index % kRun;
  const int64_t run = std::min(kRun, size - probe.index + before);
  for (int64_t source = before; source - before + run <= size; ++source) {
    if (std::abs(truth.At(source) - probe.actual) > 4 * probe.resolution) continue;
    const int64_t distance = source - probe.index;
    int64_t matches = 0;
    for (int64_t i = probe.index - before;
         matches < run && HoldsValueOf(sample, output.At(i), i + distance); ++i) {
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

Candidates MisplacedOutput(const OutputSample& sample, const Probes& open) {
  const CheckedOutput& output = sample.output();
  const Shape& shape = output.actual.shape();
  std::vector<Placement> placements;
  if (output.device_layout && !IsPlain(output.device_layout->format)) {
    placements.push_back(DeviceLayoutAsPlain(shape, *output.device_layout));
  }
  std::ranges::move(PlacementsOf(shape, sample.dtype(), output.axes, Breadth::kAll),
                    std::back_inserter(placements));
  if (!sample.formula().defined() && shape.size() > 2) {
    std::ranges::move(ShiftsOf(shape, output.axes), std::back_inserter(placements));
  }
  if (sample.first_wrong() > 1) placements.push_back(RepeatedStart(sample.first_wrong()));
  const size_t listed = placements.size();
  if (auto displacement = FindDisplacement(sample, *open.front())) {
    placements.push_back(std::move(*displacement));
  }

  Candidates candidates;
  for (Placement& placement : placements) {
    const double freedom = std::log2(candidates.size() < listed ? listed : output.actual.size());
    candidates.push_back({placement.cause, "the output " + placement.mistake, placement.advice,
                          [&sample, source_of = std::move(placement.source)](const Probe& probe) {
                            const int64_t source = source_of(probe.index);
                            if (source < 0 || source >= sample.size()) return Fit::kOpen;
                            return MatchIf(HoldsValueOf(sample, probe.actual, source));
                          },
                          freedom});
  }
  return candidates;
}

Candidates OperatorMistakes(const OutputSample& sample, const Probes& /*open*/) {
  const std::vector<Hypothesis>& hypotheses = sample.output().hypotheses;
  Candidates candidates;
  for (const Hypothesis& hypothesis : hypotheses) {
    candidates.push_back({hypothesis.cause, hypothesis.mistake, hypothesis.advice,
                          [&sample, formula = hypothesis.formula()](const Probe& probe) {
                            return FitOf(sample, probe, formula);
                          },
                          std::log2(hypotheses.size())});
  }
  return candidates;
}

Candidates MisreadOperands(const OutputSample& sample, const Probes& open) {
  // These are the dearest to test, and change most terms: a small error cannot come from them.
  const double random_walk = RootMeanSquare(open, [](const Probe& probe) {
    return probe.terms.Magnitude() / std::sqrt(probe.terms.size());
  });
  if (RootMeanSquare(open, &Probe::error) < random_walk / 8) return {};
  const Formula& formula = sample.formula();
  Candidates candidates;
  for (int which = 0; which < std::ssize(formula.operands); ++which) {
    const Tensor& operand = formula.operands[which];
    const std::vector<Placement> placements =
        PlacementsOf(operand.shape(), operand.dtype(), {}, Breadth::kLikeliest);
    for (const Placement& placement : placements) {
      candidates.push_back(
          {placement.cause, sample.OperandName(which) + " " + placement.mistake, placement.advice,
           [&sample, misread = precision::Misread{which, placement.source}](const Probe& probe) {
             return FitOf(sample, probe, sample.formula(), misread);
           },
           std::log2(2 * placements.size())});
    }
  }
  return candidates;
}

}  // namespace tilebench::diagnosis
