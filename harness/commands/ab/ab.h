#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/runner/guesses.h"
#include "tilebench/runner/prepared_case.h"
#include "tilebench/runner/run_suite.h"
#include "tilebench/runner/source_lines.h"
#include "tilebench/tensor/tensor.h"
#include "tilebench/times/analysis/compare.h"

namespace tilebench {

// Two ways to run one problem, under one name and on the same inputs.
struct ArmPair {
  PreparedCase a;
  PreparedCase b;
  std::vector<std::string> notes;  // on how B was made to match A
};

// Pairs cases by name or, if no name is shared, by position. B takes A's name and seed. Throws
// InputError for a case without a partner, or a pair whose inputs differ.
std::vector<ArmPair> PairArms(const std::vector<Case>& a, const std::vector<Case>& b);

// Of two tensors of one size: the elements whose bits differ or, if their types do, whose values.
int64_t CountDifferences(const Tensor& a, const Tensor& b);

// The file that marks a folder as the result of an `ab`.
constexpr const char* kAbFile = "ab.json";

struct AbCase {
  CaseResult a;  // neither keeps its outputs
  CaseResult b;
  int64_t elements = 0;
  std::optional<int64_t> differing_elements;  // none if an arm gave no outputs
  // Both are filled only if the arms' warm times differ by more than the threshold.
  std::vector<MovedLine> moved_lines = {};
  std::optional<Guesses> guesses = {};  // of that difference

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
