#include "tilebench/runner/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tilebench/base/error.h"
#include "tilebench/runner/result_folder.h"

namespace tilebench {
namespace {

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
