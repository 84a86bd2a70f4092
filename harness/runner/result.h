#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/base/json_fields.h"
#include "tilebench/chip/timing/timing.h"
#include "tilebench/chip/trace/finding.h"
#include "tilebench/ops/launch_param.h"
#include "tilebench/runner/similar_kernels.h"
#include "tilebench/tensor/layout.h"
#include "tilebench/times/records/profile.h"
#include "tilebench/values/precision/verdict.h"

namespace tilebench {

enum class CaseStatus : uint8_t {
  kPass,
  kFail,        // a wrong value, or a finding that is an error: a crash or a timeout, too
  kUnverified,  // nothing was found wrong, but some output was not checked, or zeros would pass
  kError,       // the harness could not run the case
};
std::string_view Name(CaseStatus status);
std::string_view Name(LaunchKind kind);

// A tensor as a profile shows it.
struct ProfiledTensor {
  DType dtype = DType::kFloat32;
  Format format = Format::kNd;
  Shape shape;  // on the device
};

struct LaunchSummary {
  std::string type;
  LaunchKind kind = LaunchKind::kVector;
  int64_t block_dim = 0;
  int cores = 0;  // how many blocks can run at once
  bool hf32 = false;
  std::vector<ProfiledTensor> inputs;
  std::vector<ProfiledTensor> outputs;
};

// How one output compared with its reference.
struct OutputCheck {
  std::string name;
  Verdict verdict;
};

// Host time is measured, and so is noisy.
struct HostTimes {
  double emulate_s = 0;  // execution, both replays and the hazard check
  double reference_s = 0;
  double total_s = 0;  // with data generation, layout changes, comparison and dumps
};

struct CaseResult {
  std::string name;
  std::string op;
  std::string kernel;  // the one that really ran
  std::string dtype;
  std::string device;
  std::string device_fingerprint;
  // The model's version and the kernel's compiler: "2, clang 19" or "2, untraced".
  std::string timing_model = kFirstTimingModel;
  bool calibrated = false;  // whether the device's timing is
  double clock_mhz = 0;
  std::array<int, kCoreKindCount> core_counts{};  // on the device
  std::shared_ptr<const Json> definition;         // Case::definition
  std::string arguments;                          // Case::ShortArguments
  std::string command;                            // the one that takes them, if not any command
  std::string kernel_source;                      // a user's kernel's main file
  Tuning tuning;                                  // the value that each knob took
  bool compiled = false;                          // whether this run compiled the kernel

  CaseStatus status = CaseStatus::kError;
  std::string message;  // why, for any status but a pass
  std::vector<OutputCheck> checks;
  std::vector<Finding> findings;  // those that the case allows are warnings here
  std::vector<std::string> notices;
  std::string printed;           // by the kernel
  std::string approximate_call;  // the first whose result a chip only approximates, with its line

  // Parallel lists, which are empty unless every launch ran to its end.
  std::vector<LaunchSummary> launches;
  CaseTiming timing;
  std::optional<LikelyError> likely_error;  // of the warm time; none on an uncalibrated device

  // If RunOptions asks for them: hashes of the instructions issued, source lines apart, and of
  // the set of output bytes written, whoever wrote them.
  std::string fingerprint;
  std::string written_ranges;

  // With RunOptions::keep_outputs, in the plan's order. They are no part of the JSON.
  std::vector<Tensor> outputs;
  HostTimes host;

  [[nodiscard]] bool failed() const {
    return status == CaseStatus::kFail || status == CaseStatus::kError;
  }
  [[nodiscard]] bool timed() const { return !launches.empty(); }
  [[nodiscard]] double warm_us() const { return TotalMicroseconds(timing.warm); }
  [[nodiscard]] double cold_us() const { return TotalMicroseconds(timing.cold); }
  // Of the longest warm launch. Takes a timed result.
  [[nodiscard]] PipeShare BusiestPipe() const;
};

void ListFields(JsonFields& f, Finding& finding);
// An element of run.json's `cases`. It leaves the timelines out.
void ListFields(JsonFields& f, CaseResult& result);
// Writes its `warm_us` and `cold_us`, which are null unless it is timed.
void ListTotalTimes(JsonFields& f, const CaseResult& result);

// A shell command that runs the result's case again, or gives it to another command.
std::string ReproducerOf(const CaseResult& result, const std::string& command = "run");

}  // namespace tilebench
