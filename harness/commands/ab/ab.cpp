#include "tilebench/commands/ab/ab.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "tilebench/base/files.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/ab/arms.h"
#include "tilebench/runner/profile.h"
#include "tilebench/runner/run_folder.h"

namespace tilebench {
namespace {

using Arm = CaseResult AbCase::*;

std::vector<CaseResult> ResultsOf(const std::vector<AbCase>& cases, Arm arm) {
  std::vector<CaseResult> results;
  results.reserve(cases.size());
  for (const AbCase& both : cases) results.push_back(both.*arm);
  return results;
}

AbCase RunArms(const ArmPair& pair, const SuiteOptions& options) {
  std::vector<CaseResult> results = RunSuite({pair.a, pair.b}, options);
  const std::vector<Tensor> a = std::exchange(results[0].outputs, {});
  const std::vector<Tensor> b = std::exchange(results[1].outputs, {});
  AbCase both{.a = std::move(results[0]), .b = std::move(results[1])};
  if (!both.a.timed() || !both.b.timed() || a.empty() ||
      !std::ranges::equal(a, b, {}, &Tensor::size, &Tensor::size)) {
    return both;
  }
  int64_t differing = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    both.elements += a[i].size();
    differing += CountDifferences(a[i], b[i]);
  }
  both.differing_elements = differing;
  return both;
}

std::vector<std::string> NamesWhere(const std::vector<AbCase>& cases, auto holds) {
  std::vector<std::string> names;
  for (const AbCase& both : cases) {
    if (holds(both)) names.push_back(both.a.name);
  }
  return names;
}

// An arm that is not shown to be right cannot be better.
void SettleWinner(AbResult& result) {
  ProfileComparison& comparison = result.comparison;
  const auto not_passed = [&](Arm arm) {
    return NamesWhere(result.cases,
                      [&](const AbCase& both) { return (both.*arm).status != CaseStatus::kPass; });
  };
  const std::vector<std::string> doubted = not_passed(&AbCase::b);
  const std::set<std::string> doubted_set(doubted.begin(), doubted.end());
  for (ComparedRow& row : comparison.rows) {
    if (row.verdict == TimingVerdict::kImprovement && doubted_set.contains(row.name)) {
      row.verdict = TimingVerdict::kUnresolved;
    }
  }
  for (ComparedType& type : comparison.types) {
    if (type.verdict == TimingVerdict::kImprovement && !doubted.empty()) {
      type.verdict = TimingVerdict::kUnresolved;
    }
  }
  const auto failed_in_a =
      NamesWhere(result.cases, [](const AbCase& both) { return both.a.failed(); });
  if (comparison.verdict == TimingVerdict::kRegression) {
    if (not_passed(&AbCase::a).empty()) result.winner = 'A';
  } else if (!failed_in_a.empty() && comparison.failed_cases.empty()) {
    comparison.verdict = TimingVerdict::kUnresolved;
    comparison.reason = "Failed in A: " + FewOf(failed_in_a) + '.';
  } else if (comparison.verdict == TimingVerdict::kImprovement && doubted.empty()) {
    result.winner = 'B';
  } else if (comparison.verdict == TimingVerdict::kImprovement) {
    comparison.verdict = TimingVerdict::kUnresolved;
    comparison.reason = "B is faster, but cannot win while it is unverified: " + FewOf(doubted) +
                        ". Give its outputs `expected` values.";
  }
}

void ListArm(JsonFields& f, const CaseResult& arm) {
  f("kernel", arm.kernel);
  f("fingerprint", arm.fingerprint);
  f("device", arm.device);
  f("tuning", arm.tuning);
  f("status", arm.status);
  f("message", arm.message);
  ListTotalTimes(f, arm);
}

}  // namespace

bool AbCase::ran_the_same() const {
  return differing_elements == 0 && a.fingerprint == b.fingerprint &&
         a.device_fingerprint == b.device_fingerprint;
}

bool AbResult::failed() const {
  return comparison.failed() ||
         std::ranges::any_of(cases, [](const AbCase& both) { return both.a.failed(); });
}

AbResult RunAb(const std::vector<ArmPair>& pairs, const SuiteOptions& suite_options,
               const CompareOptions& compare_options) {
  AbResult result;
  SuiteOptions options = suite_options;
  options.run.fingerprints = true;
  options.run.keep_outputs = true;
  if (suite_options.on_start) {
    options.on_start = [&](const Case& next, int64_t done, int64_t /*total*/) {
      suite_options.on_start(next, 2 * std::ssize(result.cases) + done, 2 * std::ssize(pairs));
    };
  }
  // A pair at a time, so that only its outputs are held.
  for (const ArmPair& pair : pairs) result.cases.push_back(RunArms(pair, options));

  result.comparison =
      CompareProfiles(ProfileOfResults(ResultsOf(result.cases, &AbCase::a), "A"),
                      ProfileOfResults(ResultsOf(result.cases, &AbCase::b), "B"), compare_options);
  SettleWinner(result);
  std::vector<std::string>& notes = result.comparison.notes;
  for (const ArmPair& pair : pairs) {
    for (const std::string& note : pair.notes) notes.push_back(pair.a.spec().name() + ": " + note);
  }
  const auto same =
      NamesWhere(result.cases, [](const AbCase& both) { return both.ran_the_same(); });
  if (!same.empty()) {
    notes.insert(notes.begin(),
                 fmt::format("both arms ran the same thing, with identical instructions: {}. "
                             "Did the change take effect?",
                             FewOf(same)));
  }
  return result;
}

void ListFields(JsonFields& f, const AbResult& result) {
  f.Write(result.comparison);
  f("kind", "ab");
  if (f.NotNull("winner", result.winner != 0)) f("winner", std::string(1, result.winner));
  f.List("cases", result.cases, [](JsonFields& f, const AbCase& both) {
    f("name", both.a.name);
    f.Object("a", [&](JsonFields& f) { ListArm(f, both.a); });
    f.Object("b", [&](JsonFields& f) { ListArm(f, both.b); });
    f("elements", both.elements);
    f("differing_elements", both.differing_elements);
    f("ran_the_same", both.ran_the_same());
  });
}

void WriteAb(const AbResult& result, const std::filesystem::path& folder) {
  const Provenance provenance = Provenance::Current();
  WriteRun({provenance, ResultsOf(result.cases, &AbCase::a)}, folder / "a");
  WriteRun({provenance, ResultsOf(result.cases, &AbCase::b)}, folder / "b");
  WriteDocument(folder / kAbFile, result);
}

AbResult ReadAb(const std::filesystem::path& folder) {
  Run a = ReadRun(folder / "a");
  Run b = ReadRun(folder / "b");
  AbResult result;
  ReadFields(folder / kAbFile, [&](JsonFields& f) {
    f.Read(result.comparison);
    f.List("cases", result.cases, [](JsonFields& f, AbCase& both) {
      f("elements", both.elements);
      f("differing_elements", both.differing_elements);
    });
    f.Check("cases", a.cases.size() == result.cases.size() && b.cases.size() == a.cases.size(),
            "does not match the arms' runs");
  });
  for (size_t i = 0; i < result.cases.size(); ++i) {
    result.cases[i].a = std::move(a.cases[i]);
    result.cases[i].b = std::move(b.cases[i]);
  }
  return result;
}

}  // namespace tilebench
