#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <sstream>
#include <vector>

#include "tilebench/base/host_memory.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/json.h"
#include "tilebench/base/muted_output.h"
#include "tilebench/base/parallel.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/common/case_options.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/shared_options.h"
#include "tilebench/commands/run/run_view.h"
#include "tilebench/ops/native_baseline.h"
#include "tilebench/runner/run_case.h"

namespace tilebench::cli {
namespace {

struct BenchmarkOptions {
  RunOptions run;
  int64_t repetitions = 5;
  double min_seconds = 0.1;  // of each warm repetition
  bool onednn = false;
  std::function<void(int64_t index)> on_case;
};

// Twice the largest cache, within limits: a virtual machine reports its whole host's.
int64_t FlushBytes() {
  int64_t largest = int64_t{16} << 20;
  for (const auto& cache : benchmark::CPUInfo::Get().caches) {
    largest = std::max<int64_t>(largest, cache.size);
  }
  return std::min({2 * largest, int64_t{512} << 20, HostMemoryBytes() / 8});
}

// Every thread takes part, so that each core's own caches are flushed too.
void FlushHostCaches(const Buffer& ballast) {
  constexpr int64_t kLineBytes = 64;
  constexpr int64_t kBytesPerTask = int64_t{1} << 20;
  ParallelChunks(ballast.size(), kBytesPerTask, [&](int64_t begin, int64_t end) {
    for (int64_t at = begin; at < end; at += kLineBytes) ballast.data()[at] ^= std::byte{1};
  });
}

// As flags, these settings stay out of the benchmarks' names.
void InitializeBenchmarks(const BenchmarkOptions& options) {
  static std::array<std::string, 3> words;  // the library keeps the first
  words = {"tilebench", fmt::format("--benchmark_repetitions={}", options.repetitions),
           fmt::format("--benchmark_min_time={}", options.min_seconds)};
  std::array arguments = {words[0].data(), words[1].data(), words[2].data()};
  int count = arguments.size();
  benchmark::Initialize(&count, arguments.data());
  benchmark::AddCustomContext("tilebench_version", std::string(Version()));
  benchmark::AddCustomContext("host_threads", std::to_string(HostThreads()));
}

benchmark::internal::Benchmark* AddBenchmark(
    const std::string& name, const std::function<void(benchmark::State&)>& measure) {
  return benchmark::RegisterBenchmark(name.c_str(), measure)
      ->MeasureProcessCPUTime()
      ->Unit(benchmark::kMillisecond);
}

// Runs those that were added since the last call, and gives their report.
Json RunAddedBenchmarks() {
  std::ostringstream text;
  benchmark::JSONReporter reporter;
  reporter.SetOutputStream(&text);
  benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::ClearRegisteredBenchmarks();
  return ParseJson(text.str(), "Google Benchmark's report");
}

// One case at a time, so that only its tensors take memory.
Json BenchmarkCase(const PreparedCase& prepared, const BenchmarkOptions& options,
                   const Buffer& ballast) {
  std::vector<Tensor> inputs;
  const InputSource read_inputs = [&] {
    if (inputs.empty()) inputs = prepared.Inputs();
    return inputs;
  };
  const auto measure = [&](benchmark::State& state, bool cold) {
    CaseTiming timing;
    while (state.KeepRunning()) {
      if (cold) FlushHostCaches(ballast);
      Emulation emulation = Emulate(prepared, read_inputs, options.run);
      state.SetIterationTime(emulation.host_seconds);
      timing = std::move(emulation.timing);
    }
    state.counters["device_us"] = TotalMicroseconds(cold ? timing.cold : timing.warm);
  };
  const std::string name = Printable(prepared.spec().name());
  AddBenchmark(name + "/warm", [&](auto& state) { measure(state, false); })->UseManualTime();
  // A flush can take far longer than a small case, so a cold repetition is one iteration.
  AddBenchmark(name + "/cold", [&](auto& state) { measure(state, true); })
      ->UseManualTime()
      ->Iterations(1);

  const NativeRun native = options.onednn ? OneDnnBaseline(prepared.plan()) : nullptr;
  if (native) {
    AddBenchmark(name + "/onednn", [&](benchmark::State& state) {
      native();  // untimed, to wake its threads and fill the caches
      while (state.KeepRunning()) native();
    })->UseRealTime();
  }
  Emulate(prepared, read_inputs, options.run);  // starts the threads and loads the kernel
  return RunAddedBenchmarks();
}

// Measures Emulate under Google Benchmark, in this process, and returns that library's JSON. Each
// case gives "<name>/warm", where the host's caches hold what the last iteration left, and
// "<name>/cold", where they were flushed outside the timed interval. The counter `device_us` is the
// modelled time with the device's L2 in the same state. With `onednn`, "<name>/onednn" is that
// library's time for the same arithmetic, where it has a primitive for it.
Json BenchmarkOnHost(const std::vector<PreparedCase>& cases, const BenchmarkOptions& options) {
  const MutedOutput muted;
  InitializeBenchmarks(options);
  const Buffer ballast(FlushBytes());
  Json document = {
      {"format", 1}, {"kind", "bench"}, {"context", nullptr}, {"benchmarks", Json::array()}};
  Json& rows = document["benchmarks"];
  for (int64_t index = 0; index < std::ssize(cases); ++index) {
    options.on_case(index);
    Json report = BenchmarkCase(cases[index], options, ballast);
    if (index == 0) document["context"] = report["context"];
    // The library numbers the benchmarks of each report from 0.
    const int64_t first_family = rows.empty() ? 0 : rows.back()["family_index"].get<int64_t>() + 1;
    for (Json& row : report["benchmarks"]) {
      row["family_index"] = first_family + row["family_index"].get<int64_t>();
      rows.push_back(std::move(row));
    }
  }
  return document;
}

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
    const std::vector<PreparedCase> prepared =
        PrepareAll(cases_.LoadWithoutPrograms("bench repeats a kernel inside one process"));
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
