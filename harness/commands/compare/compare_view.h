#pragma once

#include <cstdint>
#include <string>

#include "tilebench/commands/common/profile_options.h"
#include "tilebench/times/analysis/compare.h"

namespace tilebench::cli {

// The options and the printing that `compare` and `ab` share.
struct ComparisonView {
  CompareOptions options;
  std::string format = "text";
  std::string fail_on = "regression";
  int64_t top = kDefaultTopRows;

  // --threshold --expect --fused --fail-on --format --top
  void Declare(Options& declared);

  // In the chosen format. The JSON document is the command's to print.
  void Print(const ProfileComparison& comparison, Console& console) const;
  [[nodiscard]] bool Fails(const ProfileComparison& comparison) const;
};

}  // namespace tilebench::cli
