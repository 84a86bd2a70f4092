#pragma once

#include <gmock/gmock.h>

#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#include "tilebench/base/error.h"
#include "tilebench/base/test_dice.h"
#include "tilebench/chip/hazards/hazards.h"
#include "tilebench/chip/timing/timing.h"
#include "tilebench/ops/execute.h"
#include "tilebench/ops/registry.h"
#include "tilebench/ops/test_inputs.h"
#include "tilebench/values/precision/verdict.h"

// What the operators' tests share.
namespace tilebench {

inline Params Convolution(const Shape& input, const Shape& weight, Params more = {}) {
  more.insert({{"input", input}, {"weight", weight}});
  return more;
}

// The message of the InputError that make_plan() throws.
std::string RefusalBy(const auto& make_plan) {
  try {
    make_plan();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

inline std::string Describe(const Plan& plan) {
  std::string text = plan.kernel->Name() + " on " + plan.param.device.name + " in ";
  text += Name(plan.param.dtype);
  for (const auto& [key, value] : plan.param.params) text += " " + key + "=" + FormatParam(value);
  for (const auto& [key, value] : plan.info.tuning) text += " " + key + "=" + std::to_string(value);
  return text;
}

inline Tensor Filled(const TensorSpec& spec, double value) {
  return Tensor::FromValues(spec.dtype, spec.shape,
                            std::vector<double>(ElementCount(spec.shape), value));
}

inline bool SameBits(const Tensor& a, const Tensor& b) {
  return a.bytes() == b.bytes() && std::memcmp(a.data(), b.data(), a.bytes()) == 0;
}

// The one output, from launches that must have no finding of any kind.
inline Tensor Compute(const Plan& plan, const std::vector<Tensor>& inputs) {
  const Execution execution = Execute(plan, inputs);
  for (const Finding& finding : FindHazards(execution.traces)) {
    ADD_FAILURE() << Describe(plan) << ": " << finding.message;
  }
  return execution.outputs.at(0);
}

// Judges the one output against the operator's reference.
inline void ExpectRight(const Plan& plan, const std::vector<Tensor>& inputs,
                        Standard standard = Standard::kExact) {
  const Expected expected = plan.operation->Reference(plan.param, inputs).at(0);
  const Verdict verdict = Judge(Compute(plan, inputs), expected, {standard});
  EXPECT_TRUE(verdict.passed) << Describe(plan) << ": " << verdict.message;
}

// On the standard's own data. The exact one takes small integers, whose sums are exact in any
// order.
inline void ExpectRight(const Plan& plan, Standard standard = Standard::kExact) {
  ExpectRight(plan, InputsOf(plan, RecipeFor(standard, 1).distribution), standard);
}

// From a timing-only execution, in which no built-in kernel may look at the data.
inline CaseTiming TimingOf(const Plan& plan) {
  const auto no_inputs = []() -> std::vector<Tensor> { throw std::logic_error("asked for data"); };
  return TimeLaunches(Execute(plan, no_inputs, {.timing_only = true}).traces, plan.param.device);
}

// About one in `odds` of the knobs, with their values.
inline Tuning SomeOf(Dice& dice, const Tuning& knobs, int64_t odds = 2) {
  Tuning tuning;
  for (const auto& knob : knobs) {
    if (dice.UpTo(odds) == 1) tuning.insert(knob);
  }
  return tuning;
}

// About half of the knobs, each with a value from 1 to its limit.
inline Tuning AnyTuning(Dice& dice, const Tuning& limits) {
  Tuning tuning = SomeOf(dice, limits);
  for (auto& [knob, value] : tuning) value = dice.UpTo(value);
  return tuning;
}

}  // namespace tilebench
