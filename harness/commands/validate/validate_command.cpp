#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/regex.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/common/case_options.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/validate/scores.h"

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

void AddLadder(std::span<const ScoredRow> rows, Document& document) {
  constexpr double kLargeError = 0.25;
  Table table({"row", "set", "about", ">measured us", ">modelled us", ">error",
               "pipes, measured/modelled us"});
  for (const ScoredRow& scored : rows) {
    const MeasuredRow& row = scored.row;
    std::vector<Cell> cells = {row.spec.name(), Name(row.set), row.about,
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
  document.Add(Heading{rows[0].row.ladder});
  document.Add(std::move(table), 2);
  document.Add(Gap{});
}

void AddErrorSummary(std::span<const ScoredRow> rows, Document& document) {
  Table table({"set", "time of", ">rows", ">mean error", ">worst", "worst row"});
  for (const RowSet set : kRowSets) {
    const auto add = [&](std::string_view time, const ErrorSummary& errors) {
      if (errors.rows == 0) return;
      table.Add({Name(set), time, std::to_string(errors.rows), PlainPercent(errors.mean),
                 PlainPercent(errors.worst), errors.worst_row});
    };
    if (set >= RowSet::kFitted) add("task, by kernel", SummarizeByKernel(rows, set));
    for (const std::optional<Pipe> pipe : TaskAndPipes()) {
      add(MeasuredTime{pipe}.name(), SummarizeErrors(rows, set, pipe));
    }
  }
  document.Add(std::move(table));
  const Ranking ranking = RankRungs(rows);
  if (ranking.pairs == 0) return;
  document.Add(Gap{});
  document.Add(Paragraph{fmt::format(
      "Of {} pairs of rungs that differ by over {:.0f}% on the chip, the model ranks {} alike.",
      ranking.pairs, 100 * kRankingMargin, ranking.pairs - ranking.misranked.size())});
  for (const Ranking::Pair& pair : ranking.misranked) {
    document.Add(Note{fmt::format("{} is faster than {} on the chip, but not in the model",
                                  pair.faster, pair.slower),
                      Tone::kDoubtful},
                 2);
  }
}

// A table for each ladder, then the errors of each set of rows and the ranking of the rungs.
Document ScoresDocument(std::span<const ScoredRow> rows, const std::vector<std::string>& problems,
                        bool gated) {
  Document document;
  for (auto begin = rows.begin(); begin != rows.end();) {
    const auto end = std::find_if(begin, rows.end(), [&](const ScoredRow& scored) {
      return scored.row.ladder != begin->row.ladder;
    });
    AddLadder({begin, end}, document);
    begin = end;
  }
  AddErrorSummary(rows, document);
  for (const std::string& problem : problems) document.Add(Note{problem, Tone::kBad});
  if (gated && problems.empty()) {
    document.Add(Paragraph{"The errors are within the recorded limits.", Tone::kGood});
  }
  return document;
}

// Another version of clang moves the errors a little.
bool Agree(const std::vector<MeasuredKernel>& a, const std::vector<MeasuredKernel>& b) {
  constexpr double kSlack = 0.01;
  return std::ranges::equal(a, b, [](const MeasuredKernel& one, const MeasuredKernel& other) {
    return one.name == other.name && std::abs(one.error - other.error) <= kSlack;
  });
}

class ValidateCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"validate",
            "Compare modelled times with times measured on real chips",
            {"tilebench validate", "tilebench validate --filter '^add_'",
             "tilebench validate --filter mm_a2_c8 --print-cases > rung.json",
             "tilebench validate my_rows.json --set device=my_chip.json"}};
  }

  void Declare(Options& options) override {
    cases_.Declare(options, "ROWS",
                   "Files or folders of measured rows (default: the shipped ones)");
    options.Choice("--only", only_, RowSetNames(), "Take only the rows of this set");
    options.Flag("--print-cases", print_cases_,
                 "Print the rows as a case file, for run or explain, instead of timing them");
    options.Text("--record FILE", record_,
                 "Write each kernel's error there, as profiles/validation/errors.json holds it");
  }

  Exit Run(Console& console) override {
    std::vector<MeasuredRow> rows = SelectRows();
    std::vector<Case> cases;
    cases.reserve(rows.size());
    for (const MeasuredRow& row : rows) cases.push_back(row.spec.With(cases_.selection.settings));
    if (print_cases_) {
      const std::string suite = FormatSuite(cases, ".");
      console.Raw(suite);
      console.PrintJson(ParseJson(suite, "the rows"));
      return Exit::kOk;
    }

    SuiteOptions options = cases_.ForSuite(console);
    options.run = {.timing_only = true, .check_hazards = false};
    options.workers = 0;
    const std::vector<PreparedCase> prepared = PrepareAll(cases);
    const std::vector<CaseResult> results = RunSuite(prepared, options);
    std::vector<ScoredRow> scored;
    scored.reserve(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      scored.push_back(
          Score(std::move(rows[i]), results[i], prepared[i].plan().param.device.architecture));
    }
    return Report(scored, console);
  }

 private:
  [[nodiscard]] std::vector<MeasuredRow> SelectRows() const {
    const Selection& selection = cases_.selection;
    std::vector<std::filesystem::path> sources(selection.sources.begin(), selection.sources.end());
    if (sources.empty()) sources.push_back(ShippedRowsFolder());
    std::vector<MeasuredRow> rows = LoadMeasuredRows(sources);
    const std::string example = Printable(rows[0].spec.name());
    const Regex filter(selection.filter, "--filter");
    std::erase_if(rows, [&](const MeasuredRow& row) {
      return !filter.FoundIn(row.spec.name()) || (!only_.empty() && Name(row.set) != only_);
    });
    if (rows.empty()) {
      throw InputError(
          fmt::format("--filter and --only leave no row; rows have names such as '{}'", example));
    }
    return rows;
  }

  Exit Report(std::span<const ScoredRow> rows, Console& console) const {
    // The recorded limits are those of all the shipped rows, as they are shipped.
    const bool gated = !cases_.given() && cases_.selection.filter.empty() && only_.empty();
    std::vector<std::string> problems;
    if (gated) problems = Breaches(rows, RecordedErrorLimits());
    std::vector<MeasuredKernel> record = RecordOf(rows);
    if (!record_.empty()) {
      WriteFields(record_, [&](JsonFields& f) { ListFields(f, record); });
    } else if (gated && !Agree(record, ShippedMeasuredKernels())) {
      problems.emplace_back(
          "the errors that results quote are out of date; run with --record "
          "profiles/validation/errors.json");
    }
    for (const ScoredRow& scored : rows) {
      if (!scored.modelled_us.empty()) continue;
      problems.push_back(fmt::format("{} failed: {}", scored.row.spec.name(), scored.failure));
    }

    console.Print(ScoresDocument(rows, problems, gated));
    console.PrintJson(ValidationDocument(rows, problems));
    return FailIf(!problems.empty());
  }

  CaseOptions cases_;
  std::string only_;
  std::string record_;
  bool print_cases_ = false;
};

TILEBENCH_REGISTER_COMMAND(ValidateCommand);

}  // namespace
}  // namespace tilebench::cli
