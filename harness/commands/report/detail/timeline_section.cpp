#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>

#include "tilebench/commands/report/detail/sections.h"
#include "tilebench/commands/report/report.h"

namespace tilebench::report {
namespace {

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

}  // namespace

void AddTimelines(const std::filesystem::path& run_folder, Page& page) {
  const std::filesystem::path file = run_folder / "warm/trace_view.json";
  if (std::error_code ignored; !exists(file, ignored)) return;
  Section& section = page.AddSection("Core timeline");
  std::vector<TracedLaunch> launches;
  try {
    launches = ReadTracedLaunches(file);
  } catch (const std::exception&) {  // the rest of the report does without this file
    section.paragraphs.emplace_back("warm/trace_view.json is damaged, or too large to read.");
  }
  std::erase_if(launches, [](const TracedLaunch& launch) { return launch.cores.empty(); });
  std::ranges::stable_sort(launches, std::greater(), &TracedLaunch::duration_us);
  launches.resize(std::min(launches.size(), kTimelinesInReport));
  for (const TracedLaunch& launch : launches) section.figures.push_back(TimelineFigure(launch));
}

}  // namespace tilebench::report
