#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/regex.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/common/case_options.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/validate/scores.h"
#include "tilebench/commands/validate/validate_view.h"

namespace tilebench::cli {
namespace {

class ValidateCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"validate",
            "Set modelled times against times measured on real chips",
            {"tilebench validate", "tilebench validate --filter '^add_'",
             "tilebench validate --filter mm_a2_c8 --print-cases > rung.json",
             "tilebench validate my_rows.json --set device=my_chip.json"}};
  }

  void Declare(Options& options) override {
    cases_.Declare(options, "ROWS",
                   "Files or folders of measured rows (default: the shipped ones)");
    options.Choice("--only", only_, {"calibration", "validation", "library"},
                   "Take only the rows of this set");
    options.Flag("--print-cases", print_cases_,
                 "Print the rows as a case file, for run or explain, instead of timing them");
  }

  Exit Run(Console& console) override {
    std::vector<MeasuredRow> rows = SelectRows();
    std::vector<Case> cases;
    cases.reserve(rows.size());
    for (const MeasuredRow& row : rows) cases.push_back(row.spec.With(cases_.selection.settings));
    if (print_cases_) {
      const std::string suite = FormatSuite(cases, ".");
      console.Raw(suite);
      console.Document(ParseJson(suite, "the rows"));
      return Exit::kOk;
    }

    SuiteOptions options = cases_.ForSuite(console);
    options.run = {.timing_only = true, .check_hazards = false};
    options.workers = 0;
    const std::vector<CaseResult> results = RunSuite(PrepareAll(cases), options);
    std::vector<ScoredRow> scored;
    scored.reserve(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      scored.push_back(Score(std::move(rows[i]), results[i]));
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
    for (const ScoredRow& scored : rows) {
      if (!scored.modelled_us.empty()) continue;
      problems.push_back(fmt::format("{} failed: {}", scored.row.spec.name(), scored.failure));
    }

    PrintScoredRows(rows, console);
    for (const std::string& problem : problems) console.Line(Printable(problem), Tone::kBad);
    if (gated && problems.empty()) {
      console.Line("The errors are within the recorded limits.", Tone::kGood);
    }
    console.Document(ValidationDocument(rows, problems));
    return FailIf(!problems.empty());
  }

  CaseOptions cases_;
  std::string only_;
  bool print_cases_ = false;
};

TILEBENCH_REGISTER_COMMAND(ValidateCommand);

}  // namespace
}  // namespace tilebench::cli
