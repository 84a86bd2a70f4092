#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/text.h"
#include "tilebench/commands/report/detail/fields.h"
#include "tilebench/commands/report/detail/sections.h"
#include "tilebench/runner/result.h"

namespace tilebench::report {
namespace {

void AddTroubles(const Run& run, Page& page) {
  Table& table = page.AddSection("What needs a look").table;
  table.headings = {"Case", "Status", "Why"};
  for (const bool failures : {true, false}) {
    for (const CaseResult& result : run.cases) {
      if (result.failed() != failures) continue;
      const bool passed = result.status == CaseStatus::kPass;
      if (passed && result.findings.empty()) continue;
      Cell why = passed ? "warning: " + result.findings[0].message : result.message;
      if (failures) why.code = ReproducerOf(result);
      table.rows.push_back({result.name, Badge(Name(result.status)), why});
    }
  }
}

}  // namespace

void AddRunVerdict(const Run& run, Page& page) {
  const auto count = [&](CaseStatus status) {
    return std::ranges::count(run.cases, status, &CaseResult::status);
  };
  const Provenance& made = run.provenance;
  Verdict verdict = {.tone = Tone::kGood,
                     .headline = "The run passed",
                     .reason = "Times are modelled.",
                     .facts = {{"commit", made.commit},
                               {"started", made.started},
                               {"host", made.host},
                               {"version", made.version},
                               {"compiler", made.compiler}}};
  if (run.failed()) {
    verdict.tone = Tone::kBad;
    verdict.headline = "The run failed";
  } else if (count(CaseStatus::kUnverified) > 0) {
    verdict.tone = Tone::kDoubtful;
    verdict.headline = "The run is not fully verified";
  }
  for (const CaseStatus status :
       {CaseStatus::kFail, CaseStatus::kError, CaseStatus::kUnverified, CaseStatus::kPass}) {
    if (count(status) == 0) continue;
    verdict.tiles.push_back(
        {std::to_string(count(status)), std::string(Name(status)), ToneOfWord(Name(status))});
  }
  page.OfferVerdict(std::move(verdict));
  AddTroubles(run, page);
}

void AddAllCases(const Run& run, Page& page) {
  Table& table = page.AddSection("All cases").table;
  table.headings = {"Case",   "Status",   "Device",   "Kernel",
                    ">Error", ">Warm us", ">Cold us", "Busiest pipe"};
  for (const CaseResult& result : run.cases) {
    double error = 0;
    for (const OutputCheck& check : result.checks) error = std::max(error, check.verdict.error);
    std::vector<Cell>& row = table.rows.emplace_back(std::vector<Cell>{
        result.name, Badge(Name(result.status)),
        result.device + (result.calibrated ? "" : " (uncalibrated)"), result.kernel,
        result.checks.empty() ? std::string() : fmt::format("{:.2g}", error)});
    if (!result.timed()) continue;
    const PipeShare busiest = result.BusiestPipe();
    row.insert(row.end(), {FormatUs(result.warm_us()), FormatUs(result.cold_us()),
                           fmt::format("{} {:.0f}%", Name(busiest.pipe), 100 * busiest.share)});
  }
}

}  // namespace tilebench::report
