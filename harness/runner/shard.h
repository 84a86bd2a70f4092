#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tilebench/runner/prepared_case.h"
#include "tilebench/runner/run_case.h"

namespace tilebench {

// One of `count` parts of a suite.
struct Shard {
  int64_t index = 0;
  int64_t count = 1;
  // Filled by TakeShard: a hash of the whole suite and of how it is checked, its size, and where
  // this part's cases stand.
  std::string suite = {};
  int64_t suite_size = 0;
  std::vector<int64_t> positions = {};
};

// "I/N", with I from 0. Throws InputError.
Shard ParseShard(const std::string& text);

// This shard's cases, in order. Shards are balanced by estimated cost, and are the same on every
// machine. It reads every tensor file of the suite.
std::vector<PreparedCase> TakeShard(const std::vector<PreparedCase>& suite, Shard& shard,
                                    const RunOptions& options = {});

}  // namespace tilebench
