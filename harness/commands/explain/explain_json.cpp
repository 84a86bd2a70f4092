#include "tilebench/commands/explain/explain.h"

namespace tilebench {
namespace {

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
