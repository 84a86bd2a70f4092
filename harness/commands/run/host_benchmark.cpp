#include "tilebench/commands/run/host_benchmark.h"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tilebench/base/host_memory.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/muted_output.h"
#include "tilebench/base/parallel.h"
#include "tilebench/base/text.h"
#include "tilebench/ops/native_baseline.h"

namespace tilebench::cli {
namespace {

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

}  // namespace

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

}  // namespace tilebench::cli
