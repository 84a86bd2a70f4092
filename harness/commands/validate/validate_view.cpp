#include "tilebench/commands/validate/validate_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tilebench/base/text.h"

namespace tilebench::cli {
namespace {

std::string SignedPercent(double error) { return fmt::format("{:+.1f}%", 100 * error); }
std::string PlainPercent(double error) { return fmt::format("{:.1f}%", 100 * error); }

// "mac 3076/3081  mte2 3436/3502"
std::string PipeComparison(const ScoredRow& scored) {
  const auto figure = [](double us) { return fmt::format("{:.{}f}", us, us < 100 ? 1 : 0); };
  std::string text;
  for (size_t i = 0; i < scored.modelled_us.size(); ++i) {
    const MeasuredTime& time = scored.row.measured[i];
    if (!time.pipe) continue;
    text += fmt::format("{}{} {}/{}", text.empty() ? "" : "  ", time.name(), figure(time.us),
                        figure(scored.modelled_us[i]));
  }
  return text;
}

void PrintLadder(std::span<const ScoredRow> rows, Console& console) {
  constexpr double kLargeError = 0.25;
  Table table({"row", "set", "about", ">measured us", ">modelled us", ">error",
               "pipes, measured/modelled us"},
              2);
  for (const ScoredRow& scored : rows) {
    const MeasuredRow& row = scored.row;
    std::vector<Table::Cell> cells = {row.spec.name(), Name(row.set), row.about,
                                      fmt::format("{:.1f}", row.measured[0].us)};
    if (scored.modelled_us.empty()) {
      cells.emplace_back("failed", Tone::kBad);
    } else {
      const double error = scored.Error(0);
      cells.emplace_back(fmt::format("{:.1f}", scored.modelled_us[0]));
      cells.emplace_back(SignedPercent(error),
                         std::abs(error) > kLargeError ? Tone::kDoubtful : Tone::kPlain);
      cells.emplace_back(PipeComparison(scored));
    }
    table.Add(std::move(cells));
  }
  console.Line(Printable(rows[0].row.ladder), Tone::kHeading);
  console.Print(table);
  console.Line();
}

void PrintValidationSummary(std::span<const ScoredRow> rows, Console& console) {
  Table table({"set", "time of", ">rows", ">mean error", ">worst", "worst row"});
  for (const RowSet set : kRowSets) {
    for (const std::optional<Pipe> pipe : TaskAndPipes()) {
      const ErrorSummary errors = SummarizeErrors(rows, set, pipe);
      if (errors.rows == 0) continue;
      table.Add({Name(set), MeasuredTime{pipe}.name(), std::to_string(errors.rows),
                 PlainPercent(errors.mean), PlainPercent(errors.worst), errors.worst_row});
    }
  }
  console.Print(table);
  const Ranking ranking = RankRungs(rows);
  if (ranking.pairs == 0) return;
  console.Line();
  console.Line(fmt::format(
      "Of {} pairs of rungs that differ by over {:.0f}% on the chip, the model ranks {} alike.",
      ranking.pairs, 100 * kRankingMargin, ranking.pairs - ranking.misranked.size()));
  for (const Ranking::Pair& pair : ranking.misranked) {
    console.Line(fmt::format("  {} is faster than {} on the chip, but not in the model",
                             Printable(pair.faster), Printable(pair.slower)),
                 Tone::kDoubtful);
  }
}

}  // namespace

void PrintScoredRows(std::span<const ScoredRow> rows, Console& console) {
  for (auto begin = rows.begin(); begin != rows.end();) {
    const auto end = std::find_if(begin, rows.end(), [&](const ScoredRow& scored) {
      return scored.row.ladder != begin->row.ladder;
    });
    PrintLadder({begin, end}, console);
    begin = end;
  }
  PrintValidationSummary(rows, console);
}

}  // namespace tilebench::cli
