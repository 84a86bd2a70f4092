#include "tilebench/commands/common/figure.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tilebench/base/error.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/json.h"
#include "tilebench/base/process.h"
#include "tilebench/base/python.h"
#include "tilebench/base/text.h"

namespace tilebench::cli {
namespace {

constexpr int kFiguresFormat = 1;
constexpr int kExitWithoutMatplotlib = 3;
constexpr double kDrawingTimeoutSeconds = 300;

Json PrintableList(const std::vector<std::string>& texts) {
  Json list = Json::array();
  for (const std::string& text : texts) list.push_back(Printable(text));
  return list;
}

Json FigureJson(const Figure& figure) {
  constexpr const char* kMarks[] = {"points",  "rings", "line",     "dashes",
                                    "columns", "bars",  "whiskers", "cells"};
  const auto axis = [](const Axis& one) {
    return Json{{"label", one.label},
                {"log", one.log},
                {"from_zero", one.from_zero},
                {"names", PrintableList(one.names)}};
  };
  Json layers = Json::array();
  for (const Layer& layer : figure.layers) {
    layers.push_back({{"mark", kMarks[static_cast<int>(layer.mark)]},
                      {"tone", layer.tone ? StyleOf(*layer.tone) : "next"},
                      {"label", Printable(layer.label)},
                      {"x", layer.x},
                      {"y", layer.y},
                      {"end", layer.end},
                      {"shade", layer.shade},
                      {"texts", PrintableList(layer.texts)}});
  }
  return {{"wide", figure.wide}, {"x", axis(figure.x)}, {"y", axis(figure.y)}, {"layers", layers}};
}

std::vector<std::string> LinesOf(const std::string& text) {
  std::istringstream stream(text);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace

Drawings Draw(const std::vector<const Figure*>& figures) {
  if (figures.empty()) return {};
  Json request = {{"format", kFiguresFormat}, {"figures", Json::array()}};
  for (const Figure* figure : figures) request["figures"].push_back(FigureJson(*figure));
  const ProcessOptions options = {.input = FormatJson(request),
                                  .timeout_seconds = kDrawingTimeoutSeconds};
  const std::string script = InstallRoot() / "share/tilebench/draw_figures.py";

  std::string problem =
      "no Python with matplotlib was found; install it (apt install python3-matplotlib), or set "
      "TILEBENCH_PYTHON to a Python that has it";
  for (const std::string& python : PythonCandidates()) {
    ProcessResult drawn;
    try {
      drawn = RunProcess({python, script}, options);
    } catch (const InputError&) {
      continue;  // there is no such program
    }
    std::vector<std::string> images = LinesOf(drawn.out);
    std::erase_if(images, [](const std::string& line) { return !line.starts_with("data:image/"); });
    if (drawn.ok() && images.size() == figures.size()) return {.images = std::move(images)};
    const std::vector<std::string> complaints = LinesOf(drawn.err);
    if (drawn.exit_code != kExitWithoutMatplotlib && !complaints.empty()) {
      problem =
          fmt::format("{} {} ({}); set TILEBENCH_PYTHON to a Python with a working matplotlib",
                      python, drawn.Ending(), complaints.back());
    }
  }
  return {.problem = "the report has no figures: " + problem};
}

}  // namespace tilebench::cli
