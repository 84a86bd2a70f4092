// A launch's timeline, from a run folder's trace_view.json.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>

#include "tilebench/base/text.h"
#include "tilebench/commands/run/run_view.h"

namespace tilebench::cli {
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

// The launches that have a timeline, by their case and their place in it. An arm may launch
// another kernel there.
using LaunchesByPlace = std::map<std::pair<std::string, int>, TracedLaunch>;

LaunchesByPlace LaunchesOfArm(const ArmFolder& arm, Document& document) {
  const std::filesystem::path file = arm.folder / "warm/trace_view.json";
  if (std::error_code ignored; arm.folder.empty() || !exists(file, ignored)) return {};
  LaunchesByPlace launches;
  std::map<std::string, int> counts;
  try {
    for (TracedLaunch& launch : ReadTracedLaunches(file)) {
      const std::string name = launch.name.substr(0, launch.name.rfind('/'));
      const int place = counts[name]++;
      if (!launch.cores.empty()) launches[{name, place}] = std::move(launch);
    }
  } catch (const std::exception&) {  // the rest of the report does without this file
    document.Add(
        Paragraph{OfArm("warm/trace_view.json is damaged, or too large to read", arm.name)});
  }
  return launches;
}

// A row for the launch's overhead, which is the time before any core starts and after the last
// ends, and then one for each pipe.
void AddLaunchRows(const TracedLaunch& launch, const std::string& arm, std::optional<Tone> tone,
                   Figure& figure) {
  const auto add = [&](Layer bars, const std::string& name) {
    bars.mark = Mark::kBars;
    bars.y.assign(bars.x.size(), figure.y.names.size());
    figure.layers.push_back(std::move(bars));
    figure.y.names.push_back(arm.empty() ? name : arm + ", " + name);
  };
  double first_us = launch.duration_us;
  double last_us = 0;
  for (const auto& [core, pipes] : launch.cores) {
    for (const auto& [pipe, bars] : pipes) {
      first_us = std::min(first_us, std::ranges::min(bars.x));
      last_us = std::max(last_us, std::ranges::max(bars.end));
    }
  }
  last_us = std::min(last_us, launch.duration_us);
  add({.tone = Tone::kDoubtful,
       .x = {0, last_us},
       .end = {first_us, launch.duration_us},
       .shade = {1, 1}},
      fmt::format("launch overhead, {} us", FormatUs(launch.duration_us - last_us + first_us)));
  for (const std::string& core : LastCores(launch)) {
    for (auto [pipe, bars] : launch.cores.at(core)) {
      bars.tone = tone;
      add(std::move(bars), fmt::format("{}: {}", core, pipe));
    }
  }
}

}  // namespace

void AddTimelines(const ArmFolder& a, const ArmFolder& b, Document& document) {
  document.BeginSection("Core timeline");
  const LaunchesByPlace in_b = LaunchesOfArm(b, document);
  const LaunchesByPlace in_a = in_b.empty() ? LaunchesByPlace() : LaunchesOfArm(a, document);
  struct Shown {
    const TracedLaunch* before;  // null unless A has it, and it took another time
    const TracedLaunch* after;
    double change_us;
  };
  std::vector<Shown> launches;
  for (const auto& [place, launch] : in_b) {
    const auto found = in_a.find(place);
    const double change_us =
        found == in_a.end() ? 0 : std::abs(launch.duration_us - found->second.duration_us);
    launches.push_back({change_us > 0 ? &found->second : nullptr, &launch, change_us});
  }
  std::ranges::stable_sort(launches, std::greater(), [](const Shown& one) {
    return std::pair(one.change_us, one.after->duration_us);
  });
  launches.resize(std::min(launches.size(), kTimelinesInReport));
  for (const auto& [before, after, change_us] : launches) {
    Figure figure = {
        .title = OfArm(fmt::format("{}: {} us", after->name, FormatUs(after->duration_us)), b.name),
        .caption =
            "Warm, on the core that finishes last. A pale bar is a stretch that was only partly "
            "busy. In the launch's overhead no core runs.",
        .x = {.label = "modelled time since the launch, us", .from_zero = true},
        .wide = true};
    if (before != nullptr) {
      figure.title += OfArm(fmt::format(" against {} us", FormatUs(before->duration_us)), a.name);
      AddLaunchRows(*before, a.name, Tone::kPlain, figure);
    }
    AddLaunchRows(*after, before != nullptr ? b.name : "", std::nullopt, figure);
    document.Add(std::move(figure));
  }
}

}  // namespace tilebench::cli
