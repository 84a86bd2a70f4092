#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/times/records/profile.h"

namespace tilebench {

struct StepRange {
  int32_t first = 0;
  int32_t last = 0;
};

// "3", "3-7" or "3,5-7". Throws InputError.
std::vector<StepRange> ParseSteps(const std::string& text);

// The launches that a user asks for. Whatever is left empty keeps everything.
struct LaunchFilter {
  std::vector<StepRange> steps = {};
  // Regular expressions, to be found in a launch's name, type or case.
  std::string keep = {};
  std::string exclude = {};
  std::string encoding = {};         // of the files that they are read from
  std::optional<int32_t> rank = {};  // a profile that names none is kept whole
};

// Adds a note of what it dropped. Throws InputError if nothing is left.
void ApplyFilter(const LaunchFilter& filter, Profile& profile);

// ReadProfile and ApplyFilter on each path, side by side.
std::vector<Profile> ReadProfiles(const std::vector<std::filesystem::path>& paths,
                                  const LaunchFilter& filter = {});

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
