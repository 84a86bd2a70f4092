#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/times/records/read_profile.h"

namespace tilebench {

// For tests: a kernel, and how long each of its launches takes.
struct TestKernel {
  std::string name;  // and type
  std::vector<double> us;
  std::string shapes = "4096,512";
  std::string in = "FLOAT16";
  std::string out = in;
};

// A chip's profile that launches the kernels in turn, back to back, until each has used its times.
// With `steps`, each turn is a step.
inline Profile MeasuredProfile(const std::vector<TestKernel>& kernels, bool steps = false) {
  Profile profile{.origin = "test"};
  size_t turns = 0;
  for (const TestKernel& kernel : kernels) {
    profile.signatures.push_back({.name = kernel.name,
                                  .type = kernel.name,
                                  .inputs = {kernel.shapes, kernel.in},
                                  .outputs = {kernel.shapes, kernel.out}});
    turns = std::max(turns, kernel.us.size());
  }
  int64_t now_ns = 0;
  for (int32_t turn = 0; turn < turns; ++turn) {
    for (int32_t index = 0; index < kernels.size(); ++index) {
      if (turn >= kernels[index].us.size()) continue;
      const double us = kernels[index].us[turn];
      profile.launches.push_back({now_ns, us, index, steps ? turn : LaunchRecord::kUnknown});
      if (!std::isnan(us)) now_ns += static_cast<int64_t>(us * 1e3);
    }
  }
  return profile;
}

inline std::vector<double> Repeated(size_t count, double us) { return std::vector(count, us); }

// Nothing if TILEBENCH_SHARED is not set.
inline std::optional<Profile> SharedProfile(const std::string& name) {
  const char* shared = std::getenv("TILEBENCH_SHARED");
  if (shared == nullptr) return std::nullopt;
  return ReadProfile(std::filesystem::path(shared) / "data/profiles" / name);
}

}  // namespace tilebench
