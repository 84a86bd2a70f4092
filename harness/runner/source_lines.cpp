#include "tilebench/runner/source_lines.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/runner/line_diff.h"
#include "tilebench/toolkit/compiler/source_text.h"

namespace tilebench {
namespace {

// An edit that mostly changes how long its line waits, as one of a barrier does, makes it a new
// line.
std::map<LinePlace, LinePlace> WithoutEditedWaits(std::span<const SourceLine> before,
                                                  std::span<const SourceLine> after,
                                                  double least_us,
                                                  std::map<LinePlace, LinePlace> became) {
  std::map<LinePlace, const SourceLine*> later;
  for (const SourceLine& line : after) later[{line.file, line.line}] = &line;
  for (const SourceLine& old : before) {
    const auto move = became.find({old.file, old.line});
    if (move == became.end() || !later.contains(move->second)) continue;
    const SourceLine& now = *later.at(move->second);
    if (now.text != old.text && std::abs(now.stall_us - old.stall_us) >
                                    std::max(least_us, std::abs(now.busy_us - old.busy_us))) {
      became.erase(move);
    }
  }
  return became;
}

}  // namespace

std::string SourceLine::Place() const {
  if (line == 0) return "no line";
  return fmt::format("{}:{}", std::filesystem::path(file).filename().string(), line);
}

void ListFields(JsonFields& f, SourceLine& line) {
  f("file", line.file);
  f("line", line.line);
  f("text", line.text);
  f("busy_us", line.busy_us);
  f("stall_us", line.stall_us);
  f("startup_us", line.startup_us);
}

std::vector<std::string> ReadSourceText(const std::string& file, const CaseResult& result) {
  if (result.definition == nullptr) return {};
  Json sources = result.definition->value(Json::json_pointer("/program/sources"), Json::array());
  if (!result.kernel_source.empty()) sources.push_back(result.kernel_source);
  // The compiler names a file from the source's folder, or by its whole path.
  std::filesystem::path source = std::filesystem::path(file).root_path();
  for (const Json& each : sources) {
    if (!each.is_string()) continue;  // in a case that was refused for it
    source = each.get<std::string>();
    if (std::error_code ignored; exists(source.parent_path() / file, ignored)) break;
  }
  if (source.empty()) return {};
  std::vector<std::string> lines;
  try {
    boost::split(lines, loader::ReadSource(source.parent_path() / file), boost::is_any_of("\n"));
  } catch (const InputError&) {
    return {};
  }
  for (std::string& line : lines) {
    boost::replace_all(line, "\t", "    ");
    line = Printable(boost::trim_right_copy(line));
  }
  return lines;
}

std::vector<SourceLine> SourceLinesOf(std::span<const LaunchTiming> launches,
                                      const CaseResult& result) {
  struct Merged {
    SourceLine line;
    double longest_us = -1;
  };
  // Work without a line is told apart by its call.
  std::map<std::tuple<std::string, int, std::string>, Merged> merged;
  for (const LaunchTiming& launch : launches) {
    for (const LineTime& part : launch.lines) {
      auto& [line, longest_us] = merged[{part.file, part.line, part.line == 0 ? part.call : ""}];
      line.busy_us += part.busy_us;
      line.stall_us += part.stall_us;
      line.startup_us += part.startup_us;
      line.critical_us += part.critical_us;
      if (part.busy_us + part.stall_us <= longest_us) continue;
      longest_us = part.busy_us + part.stall_us;
      std::tie(line.file, line.line, line.text, line.core, line.pipe) =
          std::tie(part.file, part.line, part.call, part.core, part.pipe);
    }
  }
  std::vector<SourceLine> lines;
  std::vector<std::string> text;
  for (auto& [place, entry] : merged) {
    SourceLine& line = entry.line;
    if (lines.empty() || lines.back().file != line.file) text = ReadSourceText(line.file, result);
    if (line.line >= 1 && line.line <= std::ssize(text)) {
      line.text = boost::trim_left_copy(text[line.line - 1]);
    }
    lines.push_back(std::move(line));
  }
  return lines;
}

void ListFields(JsonFields& f, MovedLine& moved) {
  f("file", moved.line.file);
  f("line", moved.line.line);
  f("text", moved.line.text);
  f("before_us", moved.before_us);
  f("after_us", moved.after_us);
  f.OmitEmpty("stall_us", moved.stall_us);
  f.OmitEmpty("removed", moved.removed);
}

std::map<LinePlace, LinePlace> FollowTimedLines(std::span<const SourceLine> before,
                                                std::span<const SourceLine> after) {
  struct Version {
    std::vector<int> numbers;
    std::vector<std::string> texts;
  };
  std::map<std::string, std::array<Version, 2>> by_file;
  for (const bool is_after : {false, true}) {
    for (const SourceLine& line : is_after ? after : before) {
      if (line.line == 0) continue;
      by_file[line.file][is_after].numbers.push_back(line.line);
      by_file[line.file][is_after].texts.push_back(line.text);
    }
  }
  std::map<LinePlace, LinePlace> became;
  for (const auto& [file, versions] : by_file) {
    const std::vector<int> indices = MatchLines(versions[0].texts, versions[1].texts);
    for (size_t i = 0; i < indices.size(); ++i) {
      if (indices[i] < 0) continue;
      became[{file, versions[0].numbers[i]}] = {file, versions[1].numbers[indices[i]]};
    }
  }
  return became;
}

std::vector<MovedLine> MovedLines(std::span<const SourceLine> before,
                                  std::span<const SourceLine> after, double SourceLine::*time,
                                  double least_us, const std::map<LinePlace, LinePlace>& became) {
  struct Pair {
    MovedLine moved;
    std::array<std::optional<double>, 2> stalls_us;  // of the sides that have the line
  };
  const std::map<LinePlace, LinePlace> same =
      time == &SourceLine::busy_us ? WithoutEditedWaits(before, after, least_us, became) : became;
  std::set<LinePlace> kept;
  for (const auto& [from, to] : same) kept.insert(to);
  // By the line's later place, or else by its text.
  std::map<std::pair<LinePlace, std::string>, Pair> pairs;
  for (const bool is_after : {false, true}) {
    for (SourceLine line : is_after ? after : before) {
      LinePlace place = {line.file, line.line};
      const bool is_kept = is_after ? kept.contains(place) : same.contains(place);
      if (is_kept && !is_after) std::tie(line.file, line.line) = place = same.at(place);
      auto& [moved, stalls_us] = is_kept ? pairs[{place, ""}] : pairs[{{}, line.text}];
      moved.removed = !is_after && !is_kept && !became.empty() && line.line > 0;
      if (!stalls_us[is_after] || line.*time > moved.line.*time) moved.line = line;
      (is_after ? moved.after_us : moved.before_us) += line.*time;
      stalls_us[is_after] = stalls_us[is_after].value_or(0) + line.stall_us;
    }
  }
  std::vector<MovedLine> lines;
  for (auto& [key, pair] : pairs) {
    if (time == &SourceLine::busy_us && !(pair.stalls_us[0] && pair.stalls_us[1])) {
      pair.moved.before_us += pair.stalls_us[0].value_or(0);
      pair.moved.after_us += pair.stalls_us[1].value_or(0);
      pair.moved.stall_us = pair.stalls_us[0].value_or(0) + pair.stalls_us[1].value_or(0);
    }
    if (std::abs(pair.moved.change_us()) >= least_us) lines.push_back(std::move(pair.moved));
  }
  std::ranges::stable_sort(lines, std::greater(),
                           [](const MovedLine& moved) { return std::abs(moved.change_us()); });
  return lines;
}

}  // namespace tilebench
