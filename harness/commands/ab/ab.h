#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/runner/guesses.h"
#include "tilebench/runner/listing.h"
#include "tilebench/runner/prepared_suite.h"
#include "tilebench/tensor/tensor.h"
#include "tilebench/times/analysis/compare.h"

namespace tilebench {

// All but the first arise only against a revision, and get no verdict on speed.
enum class Pairing : uint8_t { kBoth, kAdded, kRemoved, kShapesChanged };
std::string_view Name(Pairing pairing);

// Two ways to run one problem, under one name.
struct ArmPair {
  PreparedSuite arms;  // A and then B; of an added or a removed case, the one that there is
  Pairing pairing = Pairing::kBoth;
  bool same_inputs = true;
  std::vector<std::string> notes = {};  // on how the arms were made to match
};

// "in shape", or "in the values of x". Empty if they agree, or are of different types.
std::string HowInputsDiffer(const PreparedCase& a, const PreparedCase& b);

// Pairs cases by name or, if no name is shared, by position. B takes A's name and seed. Throws
// InputError for a case without a partner, or a pair whose inputs differ.
std::vector<ArmPair> PairArms(const std::vector<Case>& a, const std::vector<Case>& b);

// Of two tensors of one size: the elements whose bits differ or, if their types do, whose values.
int64_t CountDifferences(const Tensor& a, const Tensor& b);

// The file that marks a folder as the result of an `ab`.
constexpr const char* kAbFile = "ab.json";

struct AbCase;
using Arm = CaseResult AbCase::*;

struct AbCase {
  CaseResult a;  // neither keeps its outputs, and one that is missing has only its name
  CaseResult b;
  Pairing pairing = Pairing::kBoth;
  int64_t elements = 0;
  std::optional<int64_t> differing_elements;  // none if an arm gave no outputs
  // Both are filled only if the arms' warm times differ by more than the threshold.
  std::vector<MovedLine> moved_lines = {};
  std::optional<Guesses> guesses = {};  // of that difference

  [[nodiscard]] bool has_a() const { return pairing != Pairing::kAdded; }
  [[nodiscard]] bool has_b() const { return pairing != Pairing::kRemoved; }
  [[nodiscard]] bool Has(Arm arm) const { return arm == &AbCase::a ? has_a() : has_b(); }
  [[nodiscard]] bool failed_in_a() const { return has_a() && a.failed(); }
  [[nodiscard]] bool failed_in_b() const { return has_b() && b.failed(); }
  // The same instructions on the same device, with the same results.
  [[nodiscard]] bool ran_the_same() const;
};

// What became of one case, from the least to the most urgent.
enum class AbVerdict : uint8_t {
  kUnchanged,
  kRemoved,
  kAdded,
  kShapesChanged,
  kImprovement,
  kUnverified,  // in B
  kRegression,
  kFailedInA,
  kFailedInB,
};
std::string_view Name(AbVerdict verdict);

// Arm A of `ab --base`.
struct BaseRevision {
  std::string name;  // as it was given
  std::string commit;
};

struct AbResult {
  std::optional<BaseRevision> base;
  std::vector<AbCase> cases;
  ProfileComparison comparison;
  char winner = 0;  // 'A' or 'B' if that arm is faster and passed every case; otherwise 0
  Sources sources;

  // Of the cases that have this arm.
  [[nodiscard]] std::vector<CaseResult> ResultsOf(Arm arm) const;
  [[nodiscard]] AbVerdict VerdictOn(const AbCase& both) const;
  // A case that fails only at a revision has been mended since, which is no failure.
  [[nodiscard]] bool failed() const;
};

// Runs and verifies both arms of each pair, and compares them.
AbResult RunAb(const std::vector<ArmPair>& pairs, const SuiteOptions& suite_options = {},
               const CompareOptions& compare_options = {}, std::optional<BaseRevision> base = {});

// A comparison's document, with `winner` and `cases`. It reads back as a ProfileComparison.
void ListFields(JsonFields& f, const AbResult& result);

// kAbFile, kSourcesFile, and the run folders a/ and b/.
void WriteAb(const AbResult& result, const std::filesystem::path& folder);
// All of that but the winner and the sources. Throws InputError.
AbResult ReadAb(const std::filesystem::path& folder);

}  // namespace tilebench
