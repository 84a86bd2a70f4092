#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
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

Figure WarmAgainstCold(const Run& run) {
  LayersByOperator layers;
  std::vector<double> warm_us;
  for (const CaseResult& result : run.cases) {
    if (!result.timed()) continue;
    warm_us.push_back(result.warm_us());
    layers[result.op].Add(result.warm_us(), result.cold_us() / result.warm_us());
  }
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
  bool any = false;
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
    any = true;
  }
  if (!any) return std::nullopt;
  Figure figure = {
      .title = "Roofline",
      .caption = "Cold, for the cases that multiply. Left of 1, memory is the limit.",
      .x = {"multiply-adds per byte, over the ridge point", true},
      .y = {"% of peak", true},
      .layers = {{Mark::kLine, Tone::kPlain, "", {least, 1, most}, {100 * least, 100, 100}}}};
  AppendLayers(layers, figure);
  return figure;
}

// One launch of a trace_view.json: the bars of each pipe of each core, by their track names.
struct TracedLaunch {
  std::string name;
  double start_us = 0;
  double duration_us = 0;
  std::map<std::string, std::map<std::string, Layer>> cores;
};

// Each launch's event, known by its task id, is followed by those of its pipes.
std::vector<TracedLaunch> ReadTracedLaunches(const std::filesystem::path& file) {
  std::vector<TracedLaunch> launches;
  std::map<int64_t, std::string> processes;
  std::map<int64_t, std::string> threads;
  for (const Json& event : ReadResultFile(file)) {
    const Json& args = event.at("args");
    if (event.at("ph") != "X") {
      if (event.at("name") == "process_name") processes[event.at("pid")] = args.at("name");
      if (event.at("name") == "thread_name") threads[event.at("tid")] = args.at("name");
      continue;
    }
    const double start_us =
        std::strtod(event.at("ts").get_ref<const std::string&>().c_str(), nullptr);
    const double duration_us = event.at("dur");
    if (args.contains("Task Id")) {
      launches.push_back({event.at("name"), start_us, duration_us});
    } else if (!launches.empty() && duration_us > 0) {
      Layer& bars = launches.back().cores[processes[event.at("pid")]][threads[event.at("tid")]];
      bars.x.push_back(start_us - launches.back().start_us);
      bars.end.push_back(bars.x.back() + duration_us);
      bars.shade.push_back(std::min(args.value("busy_us", duration_us) / duration_us, 1.0));
    }
  }
  return launches;
}

// The core of each kind that finishes last.
std::vector<std::string> LastCores(const TracedLaunch& launch) {
  std::map<std::string, std::pair<double, std::string>> by_kind;
  for (const auto& [core, pipes] : launch.cores) {
    auto& last = by_kind[core.substr(0, core.find(' '))];
    for (const auto& [pipe, bars] : pipes) {
      last = std::max(last, {std::ranges::max(bars.end), core});
    }
  }
  std::vector<std::string> cores;
  for (const auto& [kind, last] : by_kind) {
    if (!last.second.empty()) cores.push_back(last.second);
  }
  return cores;
}

Figure TimelineFigure(const TracedLaunch& launch) {
  Figure figure = {.title = launch.name,
                   .caption =
                       "Warm, on the core that finishes last. A pale bar is a stretch that was "
                       "only partly busy.",
                   .x = {.label = "modelled time in the launch, us", .from_zero = true},
                   .wide = true};
  for (const std::string& core : LastCores(launch)) {
    for (const auto& [pipe, bars] : launch.cores.at(core)) {
      Layer& layer = figure.layers.emplace_back(bars);
      layer.mark = Mark::kBars;
      layer.y.assign(layer.x.size(), figure.y.names.size());
      figure.y.names.push_back(fmt::format("{}: {}", core, pipe));
    }
  }
  return figure;
}

void AddTimelines(const std::filesystem::path& file, Document& document) {
  if (std::error_code ignored; !exists(file, ignored)) return;
  document.BeginSection("Core timeline");
  std::vector<TracedLaunch> launches;
  try {
    launches = ReadTracedLaunches(file);
  } catch (const std::exception&) {  // the rest of the report does without this file
    document.Add(Paragraph{"warm/trace_view.json is damaged, or too large to read."});
  }
  std::erase_if(launches, [](const TracedLaunch& launch) { return launch.cores.empty(); });
  std::ranges::stable_sort(launches, std::greater(), &TracedLaunch::duration_us);
  launches.resize(std::min(launches.size(), kTimelinesInReport));
  for (const TracedLaunch& launch : launches) document.Add(TimelineFigure(launch));
}

}  // namespace

void AddRunFigures(const Run& run, const std::filesystem::path& folder, Document& document) {
  const Profile profile = ProfileOfResults(run.cases, "the run");
  if (profile.launches.empty()) return;
  document.BeginSection("Device time");
  document.Add(WarmAgainstCold(run));
  if (std::optional<Figure> roofline = RooflineFigure(run)) document.Add(*std::move(roofline));
  AddPipeUse(SummarizeProfile(profile), document);
  AddTimelines(folder / "warm/trace_view.json", document);
}

}  // namespace tilebench::cli
