#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/commands/ab/arms.h"
#include "tilebench/runner/run_suite.h"
#include "tilebench/times/analysis/compare.h"

namespace tilebench {

// The file that marks a folder as the result of an `ab`.
constexpr const char* kAbFile = "ab.json";

struct AbCase {
  CaseResult a;  // neither keeps its outputs
  CaseResult b;
  int64_t elements = 0;
  std::optional<int64_t> differing_elements;  // none if an arm gave no outputs

  // The same instructions on the same device, with the same results.
  [[nodiscard]] bool ran_the_same() const;
};

struct AbResult {
  std::vector<AbCase> cases;
  ProfileComparison comparison;
  char winner = 0;  // 'A' or 'B' if that arm is faster and passed every case; otherwise 0

  [[nodiscard]] bool failed() const;
};

// Runs and verifies both arms of each pair, and compares them.
AbResult RunAb(const std::vector<ArmPair>& pairs, const SuiteOptions& suite_options = {},
               const CompareOptions& compare_options = {});

// A comparison's document, with `winner` and `cases`. It reads back as a ProfileComparison.
void ListFields(JsonFields& f, const AbResult& result);

// kAbFile, and the run folders a/ and b/.
void WriteAb(const AbResult& result, const std::filesystem::path& folder);
// All of that but the winner. Throws InputError.
AbResult ReadAb(const std::filesystem::path& folder);

}  // namespace tilebench
