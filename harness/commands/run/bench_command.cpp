#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/case_options.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/shared_options.h"
#include "tilebench/commands/run/host_benchmark.h"
#include "tilebench/commands/run/run_view.h"

namespace tilebench::cli {
namespace {

// Over one benchmark's repetitions.
struct HostTime {
  double median_ms = 0;
  double variation = 0;

  [[nodiscard]] std::string Text() const {
    return median_ms == 0 ? "" : fmt::format("{:.3f} +-{:2.0f}%", median_ms, 100 * variation);
  }
};

HostTime HostTimeOf(const Json& report, const CaseResult& result, std::string_view state) {
  const std::string prefix = fmt::format("{}/{}/", Printable(result.name), state);
  HostTime time;
  for (const Json& row : report["benchmarks"]) {
    if (!row.value("run_name", "").starts_with(prefix)) continue;
    const std::string aggregate = row.value("aggregate_name", "");
    if (aggregate == "median") time.median_ms = row["real_time"];
    if (aggregate == "cv") time.variation = row["real_time"];
  }
  return time;
}

Table HostTimes(const std::vector<CaseResult>& results, const Json& report, bool onednn) {
  Table table({"case", ">host warm ms", ">host cold ms", onednn ? ">oneDNN ms" : "",
               onednn ? ">warm/oneDNN" : "", ">device warm us", ">device cold us", ""});
  for (const CaseResult& result : results) {
    if (result.failed()) continue;
    const HostTime warm = HostTimeOf(report, result, "warm");
    const HostTime native = HostTimeOf(report, result, "onednn");
    table.Add(
        {result.name, warm.Text(), HostTimeOf(report, result, "cold").Text(), native.Text(),
         native.median_ms == 0 ? "" : fmt::format("{:.2f}", warm.median_ms / native.median_ms),
         fmt::format("{:.2f}", result.warm_us()), fmt::format("{:.2f}", result.cold_us()),
         result.calibrated ? "" : "uncalibrated"});
  }
  return table;
}

Document BenchDocument(const std::vector<CaseResult>& results, const Json& report, bool onednn) {
  Document document;
  if (Table table = HostTimes(results, report, onednn); !table.empty()) {
    document.Add(std::move(table));
    document.Add(Gap{});
    document.Add(Paragraph{
        "Host times are measured: the median cost of emulating, and its relative deviation."});
    document.Add(Paragraph{"Device times are modelled."});
  }
  for (const CaseResult& result : results) {
    if (result.failed()) AddResultDetails(result, document);
  }
  return document;
}

class BenchCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"bench",
            "Measure what emulating costs this host, warm and cold, under Google Benchmark",
            {"tilebench bench smoke --filter add",
             "tilebench bench cases.json --repetitions 20 --out before.json"}};
  }

  void Declare(Options& options) override {
    cases_.Declare(options);
    options
        .Integer("--repetitions N", benchmark_.repetitions, 2, 10'000,
                 "Samples of each case and state")
        .ShowDefault();
    options
        .Number("--min-time SECONDS", benchmark_.min_seconds, 1e-6, 3600,
                "How long a warm sample iterates")
        .ShowDefault();
    DeclareTimingOnly(options, benchmark_.run.timing_only);
    options.Flag("--onednn", benchmark_.onednn, "Also time oneDNN on the same arithmetic");
    out_.Declare(options, "Also save the JSON, which `summary` and `compare` read");
  }

  Exit Run(Console& console) override {
    out_.RequireRoom();
    // Measuring happens in this process, so a case first has to survive a run in the worker.
    const std::vector<PreparedCase> prepared = PrepareAll(cases_.Load());
    SuiteOptions options = cases_.ForSuite(console);
    options.run = benchmark_.run;
    const std::vector<CaseResult> results = RunSuite(prepared, options);
    std::vector<PreparedCase> sound;
    Json failures = Json::array();
    for (size_t index = 0; index < results.size(); ++index) {
      if (results[index].failed()) {
        failures.push_back({{"name", results[index].name}, {"message", results[index].message}});
      } else {
        sound.push_back(prepared[index]);
      }
    }

    Json report = {{"format", 1}, {"kind", "bench"}, {"benchmarks", Json::array()}};
    if (!sound.empty()) {
      benchmark_.on_case = [&](int64_t index) {
        console.Progress(index + 1, std::ssize(sound), "measuring " + sound[index].spec().name());
      };
      report = BenchmarkOnHost(sound, benchmark_);
    }
    report["failed"] = failures;
    console.Print(BenchDocument(results, report, benchmark_.onednn));
    out_.Write(FormatJson(report));
    console.PrintJson(report);
    return FailIf(!failures.empty());
  }

 private:
  CaseOptions cases_;
  BenchmarkOptions benchmark_;
  OutputFile out_;
};

TILEBENCH_REGISTER_COMMAND(BenchCommand);

}  // namespace
}  // namespace tilebench::cli
