#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "tilebench/base/json_fields.h"
#include "tilebench/runner/result.h"

// A case's modelled time by line of source, and how it moves between two versions of a kernel.
namespace tilebench {

// One line, over all pipes and launches. The times are as in LineTime.
struct SourceLine {
  std::string file;
  int line = 0;
  std::string text;  // without its indentation; the call's name if the file cannot be read
  double busy_us = 0;
  double stall_us = 0;
  double startup_us = 0;
  double critical_us = 0;
  CoreKind core = CoreKind::kVector;  // with `pipe`, where it is busy or stalls longest
  Pipe pipe = Pipe::kScalar;

  // "add.cpp:26"
  [[nodiscard]] std::string Place() const;
};
// What a baseline keeps of it.
void ListFields(JsonFields& f, SourceLine& line);

// By file and line, for launches of this case that were timed by line.
std::vector<SourceLine> SourceLinesOf(std::span<const LaunchTiming> launches,
                                      const CaseResult& result);
// The lines of one of its kernel's files. None for a built-in kernel, or if the file is gone.
std::vector<std::string> ReadSourceText(const std::string& file, const CaseResult& result);

struct MovedLine {
  SourceLine line;  // the later version's, if it has one
  double before_us = 0;
  double after_us = 0;
  bool removed = false;  // the later source lacks it, so `line` is the earlier version's
  double stall_us = 0;   // of its time, if only one version has the line

  [[nodiscard]] double change_us() const { return after_us - before_us; }
  // "add.cpp:26", or "add.cpp:26 (removed)"
  [[nodiscard]] std::string Place() const { return line.Place() + (removed ? " (removed)" : ""); }
};
void ListFields(JsonFields& f, MovedLine& moved);

// A file and a line's number in it.
using LinePlace = std::pair<std::string, int>;

// Where earlier lines are now, by a diff of just these lines: for when the sources are not at hand.
std::map<LinePlace, LinePlace> FollowTimedLines(std::span<const SourceLine> before,
                                                std::span<const SourceLine> after);

// The lines whose `time` moved by `least_us` or more, the largest move first. An edit shifts the
// numbers of lines: `became` says where earlier ones are now. The others are paired by their text,
// and equal ones count together. A wait that only one side has, or that was edited, counts with its
// stall.
std::vector<MovedLine> MovedLines(std::span<const SourceLine> before,
                                  std::span<const SourceLine> after, double SourceLine::*time,
                                  double least_us,
                                  const std::map<LinePlace, LinePlace>& became = {});

}  // namespace tilebench
