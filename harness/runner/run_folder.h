#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/runner/result.h"
#include "tilebench/runner/shard.h"
#include "tilebench/times/records/run_file.h"

namespace tilebench {

// What made a run.
struct Provenance {
  std::string version;
  std::string commit;  // of the working directory; empty outside a git repository
  std::string compiler;
  std::string host;
  std::string started;  // UTC, as 2026-01-31T02:00:00Z

  static Provenance Current();
};

struct Run {
  Provenance provenance;
  std::vector<CaseResult> cases;
  std::optional<Shard> shard = {};

  [[nodiscard]] bool failed() const;
};

void ListFields(JsonFields& f, Provenance& provenance);
// run.json, which is also what `run --json` prints.
void ListFields(JsonFields& f, Run& run);
// Takes a run folder or its run.json. Throws InputError.
Run ReadRun(const std::filesystem::path& path);
// Adds the timelines that a shard's folder keeps beside its run.json. Throws InputError.
void ReadShardTimelines(const std::filesystem::path& folder, Run& run);

// The RunOptions::timeline_spans that keeps trace_view.json small for a suite of this size.
int64_t TimelineSpansFor(int64_t cases);

// Writes run.json and the warm/ and cold/ profiles into a folder, which may hold other things.
void WriteRun(const Run& run, const std::filesystem::path& folder);

// The run that one process would have made of all these shards' run folders. Throws InputError for
// a shard that is missing, doubled or of another suite.
Run MergeRuns(const std::vector<std::filesystem::path>& folders);

}  // namespace tilebench
