#include "tilebench/commands/explain/lines_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "tilebench/base/text.h"
#include "tilebench/commands/run/run_view.h"

namespace tilebench::cli {
namespace {

constexpr int kContextLines = 2;

std::vector<Cell> TimedRow(const SourceLine& line, double total_us, const std::string& text) {
  constexpr double kHotShare = 0.1;
  constexpr double kLeastUs = 0.0005;
  const auto time = [](double us) { return us < kLeastUs ? "" : fmt::format("{:.3f}", us); };
  const double share = line.critical_us / total_us;
  return {{share < 0.005 ? "" : fmt::format("{:.0f}%", 100 * share),
           share >= kHotShare ? Tone::kDoubtful : Tone::kPlain},
          time(line.busy_us),
          time(line.stall_us),
          PipeLabel(line.core, line.pipe),
          line.line == 0 ? "" : std::to_string(line.line),
          text};
}

// Takes the lines of one file.
Table AnnotatedFile(std::span<const SourceLine> lines, const CaseResult& result) {
  const std::vector<std::string> text = ReadSourceText(lines[0].file, result);
  Table table({">critical", ">busy us", ">stall us", "pipe", ">line", "source"});
  int shown = 0;
  const auto show_through = [&](int last) {
    for (; shown < std::min<int>(last, text.size()); ++shown) {
      table.Add({"", "", "", "", std::to_string(shown + 1), text[shown]});
    }
  };
  for (const SourceLine& line : lines) {
    const int context = line.line - 1 - kContextLines;
    if (!text.empty() && context > shown + kContextLines + 1) {
      if (shown > 0) {
        show_through(shown + kContextLines);
        table.Add({"", "", "", "", "", "..."});
      }
      shown = context;
    }
    show_through(line.line - 1);
    const bool has_text = line.line >= 1 && line.line <= std::ssize(text);
    table.Add(TimedRow(line, result.warm_us(), has_text ? text[line.line - 1] : line.text));
    shown = line.line;
  }
  return table;
}

}  // namespace

void AddAnnotatedSource(std::span<const SourceLine> lines, const CaseResult& result,
                        Document& document) {
  for (auto begin = lines.begin(); begin != lines.end();) {
    const auto end = std::find_if(begin, lines.end(),
                                  [&](const SourceLine& line) { return line.file != begin->file; });
    document.Add(Gap{});
    const std::string file = std::filesystem::path(begin->file).lexically_normal();
    document.Add(Heading{file.empty() ? "Outside the source" : Printable(file)}, 2);
    document.Add(AnnotatedFile({begin, end}, result), 4);
    begin = end;
  }
}

}  // namespace tilebench::cli
