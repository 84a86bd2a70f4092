#include "tilebench/commands/explain/explain.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <optional>

#include "tilebench/base/muted_output.h"
#include "tilebench/commands/explain/trials.h"

namespace tilebench {
namespace {

// The knob's best value, if that is enough of a gain. `trials` must have varied one knob at a time.
std::optional<Advice> AdviseOnKnob(const Knob& knob, const Trials& trials) {
  constexpr int64_t kUnset = INT64_MIN;
  const Trial& start = trials.start();
  const Trial* best = &start;
  for (const Trial& trial : trials.sound()) {
    const bool varies_it = trial.given.Get(knob.name, kUnset) != start.given.Get(knob.name, kUnset);
    if (varies_it && trial.warm_us < best->warm_us) best = &trial;
  }
  const double gain = 1 - best->warm_us / start.warm_us;
  if (gain < kLeastAdvisedGain) return std::nullopt;

  const int64_t now = start.taken.Get(knob.name, 0);
  const Tuning change = {{knob.name, best->given.at(knob.name)}};
  Advice advice = {.remedy = "set tuning." + FormatTuning(change),
                   .evidence = fmt::format("it is {} now", now),
                   .gain = gain,
                   .tuning = change};
  if (knob.name == kBlockDim) {
    const bool fewer = best->taken.Get(kBlockDim, now) < now;
    advice.kind = fewer ? AdviceKind::kFewerPrograms : AdviceKind::kMorePrograms;
    advice.remedy = fmt::format("launch {} blocks: {}", fewer ? "fewer" : "more", advice.remedy);
  } else if (!knob.help.empty()) {
    advice.evidence += fmt::format(" ({})", knob.help);
  }
  return advice;
}

void AddKnobAdvice(Trials& trials, std::vector<Advice>& all) {
  const std::vector<Knob> knobs = trials.Knobs();
  std::vector<Tuning> neighbours;
  for (const Knob& knob : knobs) {
    std::ranges::move(Variations(trials.start(), knob), std::back_inserter(neighbours));
  }
  trials.Try(neighbours);
  for (const Knob& knob : knobs) {
    std::optional<Advice> advice = AdviseOnKnob(knob, trials);
    if (!advice) continue;
    // A run is better proof than a replay.
    std::erase_if(all, [&](const Advice& other) {
      return other.kind == advice->kind && other.tuning.empty();
    });
    all.push_back(*std::move(advice));
  }
}

}  // namespace

CaseExplanation Explain(const PreparedCase& prepared, const SuiteOptions& suite_options,
                        const ExplainOptions& options) {
  const Plan& plan = prepared.plan();
  const Device& device = plan.param.device;
  Trials trials(prepared, suite_options);
  CaseExplanation explanation = {trials.start_result(), device, plan.info.tiling};
  if (explanation.result.failed()) return explanation;

  const CaseTiming& timing = explanation.result.timing;
  {
    const MutedOutput muted;
    const InputSource inputs = [&] { return prepared.Inputs(); };
    const std::vector<Trace> traces =
        Execute(plan, inputs, prepared.ExecutionOptions(/*timing_only=*/true)).traces;
    for (size_t i = 0; i < traces.size(); ++i) {
      explanation.budgets.push_back(
          {BufferUses(traces[i], device), RooflineOf(traces[i], timing.warm.at(i), device)});
    }
    explanation.advice = AdviseFromTraces(traces, device, timing);
  }
  if (options.try_knobs) AddKnobAdvice(trials, explanation.advice);
  std::ranges::stable_sort(explanation.advice, std::greater(), &Advice::gain);
  return explanation;
}

}  // namespace tilebench
