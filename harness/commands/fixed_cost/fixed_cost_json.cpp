#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/fixed_cost/fixed_cost_gate.h"

namespace tilebench {
namespace {

constexpr int kFixedCostFormat = 1;

void AddFit(const FixedCostCase& swept, Json& entry) {
  const FixedCostFit fit = swept.fit.value_or(FixedCostFit());
  const auto fitted = [&](double value) { return swept.fit ? Json(value) : Json(); };
  entry["fixed_us"] = fitted(fit.model.fixed_us);
  entry["fixed_share"] = swept.fit ? Json(fit.model.FixedShare(swept.Usual().wave())) : Json();
  entry["work_us"] = fitted(fit.model.work_us);
  entry["per_element_ns"] = fitted(1e3 * fit.model.work_us / std::max<int64_t>(swept.elements, 1));
  entry["compute_us"] = fitted(fit.compute_us);
  entry["launch_us"] = fitted(fit.model.launch_us);
  entry["start_us"] = fitted(fit.model.start_us);
  entry["cores"] = swept.fit ? Json(fit.model.cores) : Json();
  entry["fit_error"] = fitted(fit.error);
}

void AddGain(const FixedCostCase& swept, Json& entry) {
  const bool timed = !swept.points.empty();
  const std::optional<double> predicted = swept.PredictedGain();
  entry["block_dim"] = timed ? Json(swept.block_dim) : Json();
  entry["us"] = timed ? Json(swept.Usual().us) : Json();
  entry["best_block_dim"] = timed ? Json(swept.Best().block_dim) : Json();
  entry["best_us"] = timed ? Json(swept.Best().us) : Json();
  entry["gain"] = timed ? Json(swept.SweptGain()) : Json();
  entry["predicted_gain"] = predicted ? Json(*predicted) : Json();
  entry["type"] = timed && swept.GainType() != 0 ? Json(std::string(1, swept.GainType())) : Json();
}

void AddPoints(const FixedCostCase& swept, Json& entry) {
  entry["points"] = Json::array();
  entry["dropped"] = Json::array();
  for (const SweptPoint& point : swept.points) {
    entry["points"].push_back(
        {{"block_dim", point.block_dim},
         {"programs", point.programs},
         {"us", point.us},
         {"model_us", swept.fit ? Json(swept.fit->model.PredictUs(point.wave())) : Json()},
         {"fitted", point.fitted}});
  }
  for (const DroppedPoint& point : swept.dropped) {
    entry["dropped"].push_back({{"block_dim", point.block_dim}, {"reason", point.reason}});
  }
}

void AddChange(const FixedCostChange& change, Json& entry) {
  entry["verdict"] = Name(change.verdict);
  entry["change"] = change.message;
  entry["baseline_fixed_us"] = change.baseline ? Json(change.baseline->fixed_us) : Json();
  entry["baseline_work_us"] = change.baseline ? Json(change.baseline->work_us) : Json();
  entry["device_model_changed"] = change.device_model_changed;
}

std::optional<FittedCosts> ReadCosts(const JsonField& entry) {
  if (entry["fixed_us"].json().is_null()) return std::nullopt;
  FittedCosts costs{.cores = entry["cores"].AsInt(1, INT32_MAX),
                    .fixed_us = entry["fixed_us"].AsNumber(),
                    .work_us = entry["work_us"].AsNumber(),
                    .compute_us = entry["compute_us"].AsNumber(),
                    .device_fingerprint = entry["device_fingerprint"].AsString()};
  for (const JsonField& point : entry["points"].Items()) {
    if (point["fitted"].AsBool()) costs.programs.insert(point["programs"].AsInt(1, INT32_MAX));
  }
  return costs;
}

}  // namespace

Json FixedCostJson(const std::vector<FixedCostCase>& cases,
                   const std::vector<FixedCostChange>& changes) {
  Json list = Json::array();
  for (size_t i = 0; i < cases.size(); ++i) {
    const FixedCostCase& swept = cases[i];
    Json entry = {{"name", swept.name},
                  {"kernel", swept.kernel},
                  {"device", swept.device},
                  {"device_fingerprint", swept.device_fingerprint},
                  {"calibrated", swept.calibrated},
                  {"status", Name(swept.status)},
                  {"message", swept.message}};
    AddFit(swept, entry);
    AddGain(swept, entry);
    if (!changes.empty()) AddChange(changes[i], entry);
    AddPoints(swept, entry);
    list.push_back(std::move(entry));
  }
  return {{"format", kFixedCostFormat},
          {"source", "modelled"},
          {"cache", "warm"},
          {"cases", std::move(list)}};
}

FixedCostBaseline ReadFixedCostBaseline(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::path file = is_directory(path, ignored) ? path / kFixedCostFile : path;
  if (!exists(file, ignored)) {
    throw InputError("cannot read " + Printable(file.string()) +
                     ": No such file or directory; `tilebench fixed-cost --out` writes a baseline");
  }
  const Json json = ReadResultFile(file);
  const JsonField document(json, Printable(file.string()));
  document.RequireFormat(kFixedCostFormat);
  FixedCostBaseline baseline;
  for (const JsonField& entry : document["cases"].Items()) {
    baseline[entry["name"].AsString()] = ReadCosts(entry);
  }
  return baseline;
}

}  // namespace tilebench
