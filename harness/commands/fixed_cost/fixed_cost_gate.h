#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/base/json_fields.h"
#include "tilebench/commands/fixed_cost/fixed_cost.h"

namespace tilebench {

// The file that `fixed-cost --out` writes and `--baseline` reads.
constexpr const char* kFixedCostFile = "fixed_cost.json";
// The default for the least rise that counts, as a fraction.
constexpr double kFixedCostThreshold = 0.05;

struct SweptTime {
  int64_t programs = 0;
  double us = 0;
};

// What the gate compares of a FixedCostCase.
struct FittedCosts {
  int64_t cores = 1;
  double fixed_us = 0;
  double work_us = 0;
  double compute_us = 0;
  std::string device_fingerprint;
  std::set<int64_t> programs = {};  // the counts that were fitted, if they are known
  std::string timing_model = kFirstTimingModel;
  double startup_us = 0;
  double drain_us = 0;
  double repeated_us = 0;
  std::vector<SweptTime> swept_us = {};  // at the fitted counts, which rise
  std::vector<SourceLine> lines = {};
};

// By case name. A case that had no fit has no costs.
using FixedCostBaseline = std::map<std::string, std::optional<FittedCosts>>;

// Takes a folder that holds kFixedCostFile, or the file. Throws InputError.
FixedCostBaseline ReadFixedCostBaseline(const std::filesystem::path& path);
FixedCostBaseline BaselineOf(const std::vector<FixedCostCase>& cases);
// For FixedCostOptions::fit_to, in a sweep that is to be held against this baseline.
std::map<std::string, std::set<int64_t>> FittedProgramsOf(const FixedCostBaseline& baseline);

enum class FixedCostVerdict : uint8_t {
  kUnchanged,
  kImprovement,
  kUnresolved,  // a side has no fit
  kAdded,       // the baseline lacks the case
  kPerElementRegression,
  kRegression,  // in the cost per program
};
std::string_view Name(FixedCostVerdict verdict);

struct FixedCostChange {
  FixedCostVerdict verdict = FixedCostVerdict::kUnresolved;
  std::string message;
  std::optional<FittedCosts> baseline;
  bool device_model_changed = false;

  [[nodiscard]] bool regressed() const {
    return verdict >= FixedCostVerdict::kPerElementRegression;
  }
};

// One change per case. The traces say which cost rose, and the sweep must prove it: a case that is
// no slower at any count never regresses.
std::vector<FixedCostChange> GateFixedCost(const std::vector<FixedCostCase>& cases,
                                           const FixedCostBaseline& baseline,
                                           double threshold = kFixedCostThreshold);

// The content of kFixedCostFile.
struct FixedCostReport {
  std::vector<FixedCostCase> cases;
  std::vector<FixedCostChange> changes = {};  // none, or parallel to `cases`
};
// Reading leaves out what only the fitting needs, so use model_us and fixed_share, not the model's
// own predictions.
void ListFields(JsonFields& f, FixedCostReport& report);

}  // namespace tilebench
