#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/chip/timing/roofline.h"
#include "tilebench/commands/compare/compare_view.h"
#include "tilebench/commands/run/run_view.h"
#include "tilebench/runner/profile.h"

namespace tilebench::cli {
namespace {

// Reference lines reach past the outermost points by this factor.
constexpr double kOverhang = 1.5;

// One point says no more than its row of the table.
constexpr size_t kLeastPoints = 2;

// A layer for each operator, so that each has one colour in both figures.
using LayersByOperator = std::map<std::string, Layer>;

void AppendLayers(const LayersByOperator& layers, Figure& figure) {
  for (const auto& [op, layer] : layers) figure.layers.emplace_back(layer).label = op;
}

// The device as it was in the run; none if its file has changed or gone since.
std::optional<Device> DeviceOfResult(const CaseResult& result) {
  try {
    const JsonField spec(*result.definition, result.name);
    Device device = LoadDevice(spec.Has("device") ? spec["device"].AsString() : result.device);
    if (device.fingerprint == result.device_fingerprint) return device;
  } catch (const InputError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

// The least time that a cold case's multiply-adds take, and the least that its memory traffic does.
std::pair<double, double> RoofTimesUs(const Device& device, const CaseResult& result) {
  double compute_us = 0;
  double memory_us = 0;
  for (size_t i = 0; i < result.launches.size(); ++i) {
    const LaunchSummary& launch = result.launches[i];
    const Traffic& traffic = result.timing.cold[i].traffic;
    memory_us += MemoryRoofUs(traffic, device);
    if (traffic.multiply_adds == 0 || launch.inputs.empty()) continue;
    const auto element_bytes = static_cast<int>(SizeOf(launch.inputs[0].dtype));
    compute_us += traffic.multiply_adds /
                  (launch.cores * PeakMultiplyAddsPerUs(device, element_bytes, launch.hf32));
  }
  return {compute_us, memory_us};
}

std::optional<Figure> WarmAgainstCold(const Run& run) {
  LayersByOperator layers;
  std::vector<double> warm_us;
  for (const CaseResult& result : run.cases) {
    if (!result.timed()) continue;
    warm_us.push_back(result.warm_us());
    layers[result.op].Add(result.warm_us(), result.cold_us() / result.warm_us());
    layers[result.op].texts.push_back(result.name);
  }
  if (warm_us.size() < kLeastPoints) return std::nullopt;
  const auto [least, most] = std::ranges::minmax(warm_us);
  Figure figure = {
      .title = "Warm against cold",
      .caption = "How much longer each case takes when L2 starts empty.",
      .x = {"modelled warm time, us", true},
      .y = {"cold time / warm time"},
      .layers = {{Mark::kDashes, Tone::kPlain, "", {least / kOverhang, most * kOverhang}, {1, 1}}}};
  AppendLayers(layers, figure);
  return figure;
}

// Both axes are relative to each case's own cores and dtype, so that one roof serves them all.
std::optional<Figure> RooflineFigure(const Run& run) {
  std::map<std::string, std::optional<Device>> devices;  // by fingerprint
  LayersByOperator layers;
  // The roof is drawn over this range at least, so that its ridge at 1 shows.
  double least = 0.2;
  double most = 5;
  size_t points = 0;
  for (const CaseResult& result : run.cases) {
    if (!result.timed()) continue;
    Layer& layer = layers[result.op];
    const auto [device, is_new] = devices.try_emplace(result.device_fingerprint);
    if (is_new) device->second = DeviceOfResult(result);
    if (!device->second) continue;
    const auto [compute_us, memory_us] = RoofTimesUs(*device->second, result);
    if (compute_us <= 0 || memory_us <= 0) continue;
    layer.Add(compute_us / memory_us, 100 * compute_us / result.cold_us());
    least = std::min(least, layer.x.back() / kOverhang);
    most = std::max(most, layer.x.back() * kOverhang);
    layer.texts.push_back(result.name);
    ++points;
  }
  if (points < kLeastPoints) return std::nullopt;
  Figure figure = {
      .title = "Roofline",
      .caption = "Cold, for the cases that multiply. Left of 1, memory is the limit.",
      .x = {"multiply-adds per byte, over the ridge point", true},
      .y = {"% of peak", true},
      .layers = {{Mark::kLine, Tone::kPlain, "", {least, 1, most}, {100 * least, 100, 100}}}};
  AppendLayers(layers, figure);
  return figure;
}

}  // namespace

void AddRunFigures(const Run& run, const ArmFolder& own, const ArmFolder& earlier,
                   Document& document) {
  const Profile profile = ProfileOfResults(run.cases, "the run");
  if (profile.launches.empty()) return;
  AddPipeUse(SummarizeProfile(profile), PipeWhole::kCore, own.name, document);
  AddTimelines(earlier, own, document);
  document.BeginSection("Device time");
  for (std::optional<Figure> figure : {WarmAgainstCold(run), RooflineFigure(run)}) {
    if (!figure) continue;
    figure->title = OfArm(figure->title, own.name);
    document.Add(*std::move(figure));
  }
}

}  // namespace tilebench::cli
