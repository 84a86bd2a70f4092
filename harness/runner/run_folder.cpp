#include "tilebench/runner/run_folder.h"

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <thread>

#include "tilebench/base/error.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/parallel.h"
#include "tilebench/base/process.h"
#include "tilebench/chip/timing/trace_view.h"
#include "tilebench/runner/detail/timing_json.h"
#include "tilebench/runner/profile.h"
#include "tilebench/times/records/run_file.h"

namespace tilebench {
namespace {

#ifdef __clang__
constexpr const char* kCompiler = "clang " __clang_version__;
#else
constexpr const char* kCompiler = "gcc " __VERSION__;
#endif

constexpr std::pair<const char*, std::string Provenance::*> kProvenanceKeys[] = {
    {"version", &Provenance::version},
    {"commit", &Provenance::commit},
    {"compiler", &Provenance::compiler},
    {"host", &Provenance::host},
    {"started", &Provenance::started}};

std::string WorkingDirectoryCommit() {
  try {
    const ProcessResult git = RunProcess({"git", "rev-parse", "HEAD"}, {.timeout_seconds = 5});
    return git.ok() ? git.out.substr(0, git.out.find('\n')) : "";
  } catch (const InputError&) {
    return "";  // git is not installed
  }
}

void WriteProfile(const Run& run, std::vector<LaunchTiming> CaseTiming::*state,
                  const std::filesystem::path& folder) {
  const std::vector<ModelledLaunch> launches = ModelledLaunches(run.cases, state);
  WriteFileAtomically(folder / "kernel_details.csv", FormatKernelDetails(launches));

  std::vector<ViewedLaunch> viewed;
  for (const CaseResult& result : run.cases) {
    for (const LaunchTiming& timing : result.timing.*state) {
      const ModelledLaunch& launch = launches[viewed.size()];
      viewed.push_back({launch.case_name + '/' + launch.kernel, launch.start_us, &timing});
    }
  }
  WriteFileAtomically(folder / "trace_view.json", FormatTraceView(viewed));
}

Shard ParseStoredShard(const JsonField& field, size_t cases) {
  Shard shard = {.count = field["count"].AsInt(1, INT32_MAX),
                 .suite = field["suite"].AsString(),
                 .suite_size = field["suite_size"].AsInt(1),
                 .positions = field["positions"].AsInts()};
  shard.index = field["index"].AsInt(0, shard.count - 1);
  if (shard.positions.size() != cases) field["positions"].Fail("does not match the cases");
  return shard;
}

}  // namespace

Provenance Provenance::Current() {
  utsname system{};
  uname(&system);
  return {.version = std::string(Version()),
          .commit = WorkingDirectoryCommit(),
          .compiler = kCompiler,
          .host = fmt::format("{} ({}, {} processors)", system.nodename, system.machine,
                              std::thread::hardware_concurrency()),
          .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))};
}

bool Run::failed() const { return std::ranges::any_of(cases, &CaseResult::failed); }

Json ToJson(const Run& run) {
  Json json = {{"format", kRunFormat}, {"source", "modelled"}};
  for (const auto& [key, member] : kProvenanceKeys) json[key] = run.provenance.*member;
  if (const auto& shard = run.shard) {
    json["shard"] = {{"index", shard->index},
                     {"count", shard->count},
                     {"suite", shard->suite},
                     {"suite_size", shard->suite_size},
                     {"positions", shard->positions}};
  }
  Json& cases = json["cases"] = Json::array();
  for (const CaseResult& result : run.cases) cases.push_back(ToJson(result));
  return json;
}

Run ReadRun(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::path file = is_directory(path, ignored) ? path / kRunFile : path;
  const Json json = ReadResultFile(file);
  const JsonField field(json, file);
  field.RequireFormat(kRunFormat);
  Run run;
  for (const auto& [key, member] : kProvenanceKeys) run.provenance.*member = field[key].AsString();
  for (const JsonField& result : field["cases"].Items()) {
    run.cases.push_back(ParseCaseResult(result));
  }
  if (field.Has("shard")) run.shard = ParseStoredShard(field["shard"], run.cases.size());
  return run;
}

int64_t TimelineSpansFor(int64_t cases) {
  constexpr int64_t kSpansPerRun = 100'000;
  constexpr int64_t kMostSpansPerLaunch = 8'000;
  return std::min(kSpansPerRun / std::max<int64_t>(cases, 1), kMostSpansPerLaunch);
}

void WriteRun(const Run& run, const std::filesystem::path& folder) {
  ParallelFor(2, [&](int64_t cold) {
    WriteProfile(run, cold ? &CaseTiming::cold : &CaseTiming::warm,
                 folder / (cold ? "cold" : "warm"));
  });
  if (run.shard) {
    Json timelines = {{"format", kRunFormat}, {"cases", Json::array()}};
    for (const CaseResult& result : run.cases) {
      timelines["cases"].push_back(TimelinesToJson(result.timing));
    }
    WriteFileAtomically(folder / kTimelinesFile, FormatJson(timelines));
  }
  WriteFileAtomically(folder / kRunFile, FormatJson(ToJson(run)));
}

}  // namespace tilebench
