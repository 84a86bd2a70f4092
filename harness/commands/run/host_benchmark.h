#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "tilebench/base/json.h"
#include "tilebench/runner/run_case.h"

namespace tilebench::cli {

struct BenchmarkOptions {
  RunOptions run;
  int64_t repetitions = 5;
  double min_seconds = 0.1;  // of each warm repetition
  bool onednn = false;
  std::function<void(int64_t index)> on_case;
};

// Measures Emulate under Google Benchmark, in this process, and returns that library's JSON. Each
// case gives "<name>/warm", where the host's caches hold what the last iteration left, and
// "<name>/cold", where they were flushed outside the timed interval. The counter `device_us` is the
// modelled time with the device's L2 in the same state. With `onednn`, "<name>/onednn" is that
// library's time for the same arithmetic, where it has a primitive for it.
Json BenchmarkOnHost(const std::vector<PreparedCase>& cases, const BenchmarkOptions& options);

}  // namespace tilebench::cli
