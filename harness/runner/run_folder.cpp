#include "tilebench/runner/run_folder.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <map>
#include <thread>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/parallel.h"
#include "tilebench/base/process.h"
#include "tilebench/chip/timing/trace_view.h"
#include "tilebench/runner/detail/timing_json.h"
#include "tilebench/runner/profile.h"
#include "tilebench/runner/result_folder.h"

namespace tilebench {
namespace {

#ifdef __clang__
constexpr const char* kCompiler = "clang " __clang_version__;
#else
constexpr const char* kCompiler = "gcc " __VERSION__;
#endif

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

void ListShard(JsonFields& f, Shard& shard) {
  f.AtLeast("index", shard.index, 0);
  f.AtLeast("count", shard.count, 1);
  f.Check("index", shard.index < shard.count, "must be below the count");
  f("suite", shard.suite);
  f.AtLeast("suite_size", shard.suite_size, 1);
  f("positions", shard.positions);
}

// kTimelinesFile, which a shard keeps for the merged run's trace_view.json.
void ListShardTimelines(JsonFields& f, Run& run) {
  f.Header("timelines", kRunFormat);
  f.Parallel("cases", run.cases,
             [](JsonFields& f, CaseResult& result) { ListTimelines(f, result.timing); });
}

struct ShardRun {
  std::string folder;
  Shard shard;
  Run run;
};

ShardRun ReadShardRun(const std::filesystem::path& folder) {
  Run run = ReadRun(folder / kRunFile);
  if (!run.shard) {
    throw InputError(fmt::format("{}: is no shard; it was run without --shard", folder.string()));
  }
  const Shard shard = *run.shard;
  ReadShardTimelines(folder, run);
  return {folder, shard, std::move(run)};
}

void RequireSameSuite(const ShardRun& first, const ShardRun& other) {
  const auto require = [&](bool same, std::string_view difference) {
    if (same) return;
    throw InputError(fmt::format("{} and {} are not shards of one run: they differ in {}",
                                 first.folder, other.folder, difference));
  };
  require(first.shard.count == other.shard.count, "the number of shards");
  require(
      first.shard.suite == other.shard.suite,
      "their cases, seeds, tensor files, kernels or devices, or in --timing-only or --no-verify");
  require(first.run.provenance.version == other.run.provenance.version, "tilebench's version");
  require(first.run.provenance.commit == other.run.provenance.commit, "the commit");
}

void RequireEveryShard(const std::map<int64_t, ShardRun>& shards) {
  constexpr size_t kMostListed = 20;
  const int64_t count = shards.begin()->second.shard.count;
  std::vector<std::string> missing;
  for (int64_t index = 0; index < count && missing.size() < kMostListed; ++index) {
    if (!shards.contains(index)) missing.push_back(fmt::format("{}/{}", index, count));
  }
  if (missing.empty()) return;
  throw InputError(fmt::format("only {} of {} shards were given; missing: {}", shards.size(), count,
                               fmt::join(missing, ", ")));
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

void ListFields(JsonFields& f, Provenance& provenance) {
  f("version", provenance.version);
  f("commit", provenance.commit);
  f("compiler", provenance.compiler);
  f("host", provenance.host);
  f("started", provenance.started);
}

void ListFields(JsonFields& f, Run& run) {
  f.Header("run", kRunFormat);
  f("source", "modelled");
  ListFields(f, run.provenance);
  f.Object("shard", run.shard, ListShard);
  f("cases", run.cases);
  f.Check("shard", !run.shard || run.shard->positions.size() == run.cases.size(),
          "its positions do not match the cases");
}

Run ReadRun(const std::filesystem::path& path) {
  std::error_code ignored;
  return ReadDocument<Run>(is_directory(path, ignored) ? path / kRunFile : path);
}

void ReadShardTimelines(const std::filesystem::path& folder, Run& run) {
  ReadFields(folder / kTimelinesFile, [&](JsonFields& f) { ListShardTimelines(f, run); });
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
    WriteFields(folder / kTimelinesFile,
                [&](JsonFields& f) { ListShardTimelines(f, const_cast<Run&>(run)); });
  }
  WriteDocument(folder / kRunFile, run);
}

Run MergeRuns(const std::vector<std::filesystem::path>& folders) {
  std::map<int64_t, ShardRun> shards;
  for (const std::filesystem::path& folder : folders) {
    ShardRun next = ReadShardRun(folder);
    if (!shards.empty()) RequireSameSuite(shards.begin()->second, next);
    const int64_t index = next.shard.index;
    if (shards.contains(index)) {
      throw InputError(fmt::format("shard {}/{} is given twice: {} and {}", index, next.shard.count,
                                   shards[index].folder, next.folder));
    }
    shards[index] = std::move(next);
  }
  if (shards.empty()) throw InputError("no shard was given");
  RequireEveryShard(shards);

  Run merged = {shards[0].run.provenance};
  std::map<int64_t, CaseResult> by_position;
  for (auto& [index, part] : shards) {
    merged.provenance.started = std::min(merged.provenance.started, part.run.provenance.started);
    for (size_t each = 0; each < part.run.cases.size(); ++each) {
      by_position[part.shard.positions[each]] = std::move(part.run.cases[each]);
    }
  }
  if (std::ssize(by_position) != shards[0].shard.suite_size) {
    throw InputError(fmt::format("the shards hold {} of their suite's {} cases", by_position.size(),
                                 shards[0].shard.suite_size));
  }
  for (auto& [position, result] : by_position) merged.cases.push_back(std::move(result));
  return merged;
}

}  // namespace tilebench
