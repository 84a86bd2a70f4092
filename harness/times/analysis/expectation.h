#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tilebench/times/records/profile.h"

namespace tilebench {

// A launch count that the user states beforehand: KERNEL[@SHAPES][=COUNT[/step]].
struct LaunchExpectation {
  std::string text;    // as given
  std::string kernel;  // a name or a type, in full
  std::optional<std::string> shapes;
  std::optional<int64_t> count;
  bool relative = false;  // COUNT has a sign: that many more in B than in A
  bool per_step = false;

  [[nodiscard]] bool Matches(const KernelSignature& signature) const;
};

// For --expect, which needs a count, and --fused, whose count has no sign. Both throw InputError.
LaunchExpectation ParseExpectedLaunches(const std::string& text);
LaunchExpectation ParseFusedKernel(const std::string& text);

}  // namespace tilebench
