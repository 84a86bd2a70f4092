#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/times/records/pipes.h"

namespace tilebench {

// What made the modelled times of a stored file that names no `timing_model`.
constexpr const char* kFirstTimingModel = "1";

// Where a profile's times come from. Times of different sources are never compared.
enum class TimeSource : uint8_t {
  kModel,  // the emulator's device time, which is exact
  kChip,
  kHost,  // Google Benchmark, whose records are repetitions rather than a workload's launches
};
// "modelled" or "measured"
std::string_view Name(TimeSource source);

enum class CacheState : uint8_t { kUnknown, kWarm, kCold };
std::string_view Name(CacheState cache);

// Each is the profile's own list, with ';' between tensors: "4,512;512", "FLOAT;FLOAT", "ND;ND".
struct TensorColumns {
  std::string shapes;
  std::string dtypes;
  std::string formats;
};

// The rank of a process that belongs to no group, or does not say.
constexpr int32_t kNoRank = -1;

// What a launch ran, and on what. Text that the profile does not give is empty.
struct KernelSignature {
  std::string case_name;  // in a modelled profile only
  std::string name;
  std::string type;
  std::string core;  // AI_CORE, AI_VECTOR_CORE, MIX_AIC...
  TensorColumns inputs;
  TensorColumns outputs;
  bool communication = false;
  int32_t rank = kNoRank;  // of the process that launched it

  [[nodiscard]] const std::string& type_or_name() const { return type.empty() ? name : type; }
};

// Per core, summed over its waves. An idle kind of core holds zeros.
struct PipeTimes {
  float cube_us = 0;
  float vector_us = 0;
  PerProfiledPipe<float> busy_us;
};

// One launch. It is kept small, since a profile may hold millions.
struct LaunchRecord {
  static constexpr int32_t kUnknown = -1;
  static constexpr int64_t kUnknownStart = std::numeric_limits<int64_t>::min();

  int64_t start_ns = kUnknownStart;
  double duration_us = std::numeric_limits<double>::quiet_NaN();
  int32_t signature = 0;  // an index into Profile::signatures
  int32_t step = kUnknown;
  int32_t device = kUnknown;
  int32_t stream = kUnknown;
  int32_t block_dim = 0;           // 0 if unknown
  std::optional<PipeTimes> pipes;  // none if they were not collected, or are impossible
  CacheState cache = CacheState::kUnknown;

  [[nodiscard]] bool timed() const { return !std::isnan(duration_us); }
  [[nodiscard]] bool has_start() const { return start_ns != kUnknownStart; }
};

// What a run folder, or Google Benchmark, says about one of its cases.
struct CaseFacts {
  bool failed = false;
  bool calibrated = true;
  std::string device;
  std::string device_fingerprint;
  std::string timing_model = kFirstTimingModel;

  // Differs between two times of one kernel if anything but the kernel may have moved them.
  [[nodiscard]] std::string Model() const { return device_fingerprint + '/' + timing_model; }
};

struct Profile {
  std::string origin;  // its path, for messages
  TimeSource source = TimeSource::kChip;
  std::vector<KernelSignature> signatures;
  std::deque<LaunchRecord> launches;  // in the file's order
  std::map<std::string, CaseFacts> cases;
  // A chip's core counts, where its counters give them away; otherwise 0.
  int cube_cores = 0;
  int vector_cores = 0;
  int64_t impossible_counters = 0;  // launches whose counters were set aside
  std::vector<std::string> notes;   // what a reader of the results should know about the file
  // The file gave only counts and totals by type, so each launch stands at its type's mean.
  bool only_means = false;
  // A filter took launches from among the others, so a gap between two is no idle time.
  bool has_holes = false;

  [[nodiscard]] const KernelSignature& of(const LaunchRecord& launch) const {
    return signatures[launch.signature];
  }
  [[nodiscard]] bool Holds(CacheState cache) const;
  // The state that totals are taken over: warm where there are both.
  [[nodiscard]] CacheState MainCache() const;
  // How many different steps its launches name.
  [[nodiscard]] int64_t CountSteps() const;
  // Those that launched anything. It may hold kNoRank.
  [[nodiscard]] std::set<int32_t> Ranks() const;
};

}  // namespace tilebench
