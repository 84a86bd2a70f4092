#include "tilebench/commands/explain/explain.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <optional>

#include "tilebench/base/muted_output.h"
#include "tilebench/commands/explain/trials.h"
#include "tilebench/times/analysis/statistics.h"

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

constexpr int kExplainFormat = 1;

void ListPipeShare(JsonFields& f, std::string_view key, const PipeShare& pipe) {
  f.Object(key, [&](JsonFields& f) {
    f("core", pipe.core);
    f("pipe", pipe.pipe);
    f("share", pipe.share);
  });
}

void ListCoreTimes(JsonFields& f, const CoreTimes& times) {
  f("count", times.cores);
  f("programs", times.programs);
  f("core_us", times.core_us);
  f.Object("finish_us", [balance = BalanceOf(times)](JsonFields& f) {
    f("first", balance.first_us);
    f("mean", balance.mean_us);
    f("last", balance.last_us);
  });
  for (int pipe = 0; pipe < kPipeCount; ++pipe) {
    const char* name = Name(static_cast<Pipe>(pipe));
    f.Object("busy_us", [&](JsonFields& f) { f(name, times.busy_us[pipe]); });
    f.Object("critical_us", [&](JsonFields& f) { f(name, times.critical_us[pipe]); });
  }
}

// A rate is null where nothing was read through L2.
void ListMemory(JsonFields& f, const Traffic& traffic) {
  const bool reads_l2 = traffic.l2_hit_bytes + traffic.l2_miss_bytes > 0;
  if (f.NotNull("l2_hit_rate", reads_l2)) f("l2_hit_rate", traffic.l2_hit_rate());
  f("read_bytes", traffic.memory_read_bytes);
  f("written_bytes", traffic.memory_write_bytes);
}

void ListRoofline(JsonFields& f, const Roofline& roofline, const LaunchTiming& timing) {
  if (f.NotNull("bound", !roofline.roofs.empty())) f("bound", roofline.roofs.front().resource);
  f("fraction", roofline.bound_us() / timing.duration_us);
  f.Object("roofs_us", [&](JsonFields& f) {
    for (const Roof& roof : roofline.roofs) f(roof.resource, roof.us);
  });
  f("multiply_adds", timing.traffic.multiply_adds);
}

void ListExplainedLaunch(JsonFields& f, const CaseExplanation& explanation, size_t index) {
  const LaunchSummary& launch = explanation.result.launches[index];
  const LaunchTiming& warm = explanation.result.timing.warm[index];
  const LaunchTiming& cold = explanation.result.timing.cold[index];
  const LaunchBudget& budget = explanation.budgets[index];
  const std::vector<Move> moves = MovesOf(warm.traffic, explanation.device);
  f("type", launch.type);
  f("block_dim", launch.block_dim);
  f("warm_us", warm.duration_us);
  f("cold_us", cold.duration_us);
  ListPipeShare(f, "critical_pipe", warm.CriticalPipe());
  ListPipeShare(f, "busiest_pipe", warm.BusiestPipe());
  f.Object("roofline", [&](JsonFields& f) { ListRoofline(f, budget.roofline, warm); });
  f.Object("cores", [&](JsonFields& f) {
    for (const CoreKind kind : {CoreKind::kCube, CoreKind::kVector, CoreKind::kDsp}) {
      if (warm.on(kind).cores == 0) continue;
      f.Object(Name(kind), [&](JsonFields& f) { ListCoreTimes(f, warm.on(kind)); });
    }
  });
  f.List("buffers", budget.buffers, [](JsonFields& f, const BufferUse& buffer) {
    f("name", buffer.space);
    f("bytes", buffer.bytes);
    f("capacity_bytes", buffer.capacity);
    f("headroom_bytes", buffer.headroom());
  });
  f.List("moved", moves, [](JsonFields& f, const Move& move) {
    f("from", move.from);
    f("to", move.to);
    f("bytes", move.bytes);
  });
  f.Object("memory", [&](JsonFields& f) {
    f.Object("warm", [&](JsonFields& f) { ListMemory(f, warm.traffic); });
    f.Object("cold", [&](JsonFields& f) { ListMemory(f, cold.traffic); });
  });
}

void ListExplanation(JsonFields& f, const CaseExplanation& explanation) {
  ListCaseHeading(f, explanation.result);
  f("tuning", explanation.result.tuning);
  f("tiling", explanation.tiling);
  ListTotalTimes(f, explanation.result);
  f.List("launches", explanation.budgets, [&](JsonFields& f, const LaunchBudget& budget) {
    ListExplainedLaunch(f, explanation, &budget - explanation.budgets.data());
  });
  f("likely_error", explanation.result.likely_error);
  f("guessed", explanation.guesses);
  if (!explanation.lines.empty()) {
    f.List("lines", explanation.lines, [](JsonFields& f, const SourceLine& line) {
      f.Write(line);
      f("critical_us", line.critical_us);
      f("core", line.core);
      f("pipe", line.pipe);
    });
  }
  f.List("advice", explanation.advice, [](JsonFields& f, const Advice& advice) {
    f("kind", advice.kind);
    f("remedy", advice.remedy);
    f("evidence", advice.evidence);
    f("sites", advice.sites);
    f("gain", advice.gain);
    f("gain_is_bound", advice.gain_is_bound);
    f("tuning", advice.tuning);
  });
}

}  // namespace

std::vector<BufferUse> BufferUses(const Trace& trace, const Device& device) {
  std::vector<BufferUse> uses;
  for (int index = 0; index < kSpaceCount; ++index) {
    BufferUse use = {.space = static_cast<Space>(index)};
    if (IsGlobal(use.space)) continue;
    use.capacity = device.capacity(use.space);
    for (const ProgramTrace& program : trace.programs) {
      use.bytes = std::max(use.bytes, program.peak_bytes[index]);
    }
    for (const Allocation& tensor : trace.allocations) {
      if (use.space == Space::kPrivate && tensor.home == Space::kResident) {
        use.bytes += tensor.bytes;
      }
    }
    if (use.bytes > 0) uses.push_back(use);
  }
  return uses;
}

std::vector<Move> MovesOf(const Traffic& traffic, const Device& device) {
  const auto name = [&](int index) {
    const auto space = static_cast<Space>(index);
    if (space == Space::kResident) return "resident tensors";
    return space == Space::kGm && device.is_dsp() ? MainMemoryName(device) : Name(space);
  };
  std::vector<Move> moves;
  for (int from = 0; from < kSpaceCount; ++from) {
    for (int to = 0; to < kSpaceCount; ++to) {
      const int64_t bytes = traffic.moved[from][to];
      if (bytes > 0) moves.push_back({name(from), name(to), bytes});
    }
  }
  return moves;
}

Balance BalanceOf(const CoreTimes& times) {
  if (times.finish_us.empty()) return {};
  const auto [first_us, last_us] = std::ranges::minmax(times.finish_us);
  return {first_us, SampleMean(times.finish_us), last_us};
}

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
    if (options.by_line) {
      explanation.lines =
          SourceLinesOf(TimeLaunches(traces, device, {.by_line = true}).warm, explanation.result);
    }
  }
  if (options.try_knobs) {
    AddKnobAdvice(trials, explanation.advice);
    explanation.guesses = WeighGuesses({&prepared, 1}, explanation.result.warm_us(), suite_options);
  }
  std::ranges::stable_sort(explanation.advice, std::greater(), &Advice::gain);
  return explanation;
}

void ListCaseHeading(JsonFields& f, const CaseResult& result) {
  f("name", result.name);
  f("op", result.op);
  f("kernel", result.kernel);
  f("device", result.device);
  f("source", "modelled");
  f("calibrated", result.calibrated);
  f("status", result.status);
  f("message", result.message);
  f("findings", result.findings);
}

void ListFields(JsonFields& f, const std::vector<CaseExplanation>& explanations) {
  f.Header("explain", kExplainFormat);
  f.List("cases", explanations, ListExplanation);
}

}  // namespace tilebench
