#include "tilebench/commands/tune/documents.h"

#include <nlohmann/json.hpp>

namespace tilebench {
namespace {

constexpr int kExplainFormat = 1;
constexpr int kTuneFormat = 1;

template <typename Pairs>
Json ObjectOf(const Pairs& pairs) {
  Json object = Json::object();
  for (const auto& [key, value] : pairs) object[key] = value;
  return object;
}

template <typename Items, typename Convert>
Json ListOf(const Items& items, const Convert& convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

Json CaseHeading(const CaseResult& result) {
  return {{"name", result.name},
          {"op", result.op},
          {"kernel", result.kernel},
          {"device", result.device},
          {"source", "modelled"},
          {"calibrated", result.calibrated},
          {"status", Name(result.status)},
          {"message", result.message},
          {"findings", ListOf(result.findings, [](const Finding& finding) {
             return Json{{"kind", Name(finding.kind)},
                         {"severity", Name(finding.severity)},
                         {"message", finding.message}};
           })}};
}

Json PipeJson(const PipeShare& pipe) {
  return {{"core", Name(pipe.core)}, {"pipe", Name(pipe.pipe)}, {"share", pipe.share}};
}

Json CoresJson(const LaunchTiming& timing) {
  Json cores = Json::object();
  for (const CoreKind kind : {CoreKind::kCube, CoreKind::kVector, CoreKind::kDsp}) {
    const CoreTimes& times = timing.on(kind);
    if (times.cores == 0) continue;
    const Balance balance = BalanceOf(times);
    Json& entry = cores[Name(kind)];
    entry = {{"count", times.cores},
             {"programs", times.programs},
             {"core_us", times.core_us},
             {"finish_us",
              {{"first", balance.first_us}, {"mean", balance.mean_us}, {"last", balance.last_us}}}};
    for (int pipe = 0; pipe < kPipeCount; ++pipe) {
      entry["busy_us"][Name(static_cast<Pipe>(pipe))] = times.busy_us[pipe];
      entry["critical_us"][Name(static_cast<Pipe>(pipe))] = times.critical_us[pipe];
    }
  }
  return cores;
}

// A rate is null where nothing was read through L2.
Json MemoryJson(const Traffic& traffic) {
  const bool reads_l2 = traffic.l2_hit_bytes + traffic.l2_miss_bytes > 0;
  return {{"l2_hit_rate", reads_l2 ? Json(traffic.l2_hit_rate()) : Json()},
          {"read_bytes", traffic.memory_read_bytes},
          {"written_bytes", traffic.memory_write_bytes}};
}

Json RooflineJson(const Roofline& roofline, const LaunchTiming& timing) {
  Json roofs = Json::object();
  for (const Roof& roof : roofline.roofs) roofs[roof.resource] = roof.us;
  return {{"bound", roofline.roofs.empty() ? Json() : Json(roofline.roofs.front().resource)},
          {"fraction", roofline.bound_us() / timing.duration_us},
          {"roofs_us", roofs},
          {"multiply_adds", timing.traffic.multiply_adds}};
}

Json LaunchJson(const CaseExplanation& explanation, size_t index) {
  const LaunchSummary& launch = explanation.result.launches[index];
  const LaunchTiming& warm = explanation.result.timing.warm[index];
  const LaunchTiming& cold = explanation.result.timing.cold[index];
  const LaunchBudget& budget = explanation.budgets[index];
  return {
      {"type", launch.type},
      {"block_dim", launch.block_dim},
      {"warm_us", warm.duration_us},
      {"cold_us", cold.duration_us},
      {"critical_pipe", PipeJson(warm.CriticalPipe())},
      {"busiest_pipe", PipeJson(warm.BusiestPipe())},
      {"roofline", RooflineJson(budget.roofline, warm)},
      {"cores", CoresJson(warm)},
      {"buffers", ListOf(budget.buffers,
                         [](const BufferUse& buffer) {
                           return Json{{"name", Name(buffer.space)},
                                       {"bytes", buffer.bytes},
                                       {"capacity_bytes", buffer.capacity},
                                       {"headroom_bytes", buffer.headroom()}};
                         })},
      {"moved", ListOf(MovesOf(warm.traffic, explanation.device),
                       [](const Move& move) {
                         return Json{{"from", move.from}, {"to", move.to}, {"bytes", move.bytes}};
                       })},
      {"memory", {{"warm", MemoryJson(warm.traffic)}, {"cold", MemoryJson(cold.traffic)}}}};
}

Json AdviceJson(const Advice& advice) {
  return {{"kind", Name(advice.kind)},
          {"remedy", advice.remedy},
          {"evidence", advice.evidence},
          {"sites", advice.sites},
          {"gain", advice.gain},
          {"gain_is_bound", advice.gain_is_bound},
          {"tuning", ObjectOf(advice.tuning)}};
}

Json ExplanationJson(const CaseExplanation& explanation) {
  const CaseResult& result = explanation.result;
  Json json = CaseHeading(result);
  json["tuning"] = ObjectOf(result.tuning);
  json["tiling"] = ObjectOf(explanation.tiling);
  json["warm_us"] = result.timed() ? Json(result.warm_us()) : Json();
  json["cold_us"] = result.timed() ? Json(result.cold_us()) : Json();
  json["launches"] = Json::array();
  for (size_t i = 0; i < explanation.budgets.size(); ++i) {
    json["launches"].push_back(LaunchJson(explanation, i));
  }
  json["advice"] = ListOf(explanation.advice, AdviceJson);
  return json;
}

Json TrialJson(const Trial& trial) {
  return {
      {"tuning", ObjectOf(trial.taken)}, {"warm_us", trial.warm_us}, {"cold_us", trial.cold_us}};
}

Json TunedJson(const TunedCase& tuned) {
  Json json = CaseHeading(tuned.result);
  if (tuned.result.failed()) return json;
  json["start"] = TrialJson(tuned.start);
  json["best"] = TrialJson(tuned.best);
  json["gain"] = tuned.gain;
  json["runs"] = tuned.runs;
  json["exhaustive"] = tuned.exhaustive;
  json["ranked"] = ListOf(tuned.ranked, TrialJson);
  json["dropped"] = ListOf(tuned.dropped, [](const DroppedTrial& trial) {
    return Json{
        {"tuning", ObjectOf(trial.given)}, {"cause", Name(trial.cause)}, {"reason", trial.reason}};
  });
  return json;
}

}  // namespace

Json ToJson(std::span<const CaseExplanation> explanations) {
  return {{"format", kExplainFormat}, {"cases", ListOf(explanations, ExplanationJson)}};
}

Json ToJson(std::span<const TunedCase> cases, const TuneOptions& options) {
  return {
      {"format", kTuneFormat}, {"cache", Name(options.cache)}, {"cases", ListOf(cases, TunedJson)}};
}

}  // namespace tilebench
