#include "tilebench/commands/ab/ab.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <set>
#include <utility>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/runner/profile.h"
#include "tilebench/runner/run_folder.h"

namespace tilebench {
namespace {

// B's cases in the order of their partners in A.
std::vector<Case> Partners(const std::vector<Case>& a, const std::vector<Case>& b) {
  std::map<std::string, const Case*> unpaired;
  for (const Case& spec : b) unpaired[spec.name()] = &spec;
  const auto has_namesake = [&](const Case& spec) { return unpaired.contains(spec.name()); };
  if (a.size() == b.size() && std::ranges::none_of(a, has_namesake)) return b;

  const auto refuse = [](const Case& spec) {
    return InputError(fmt::format(
        "{}: the other arm has no case of this name; give both the same names, or use --filter",
        spec.Label()));
  };
  std::vector<Case> partners;
  for (const Case& spec : a) {
    if (!has_namesake(spec)) throw refuse(spec);
    partners.push_back(*unpaired.extract(spec.name()).mapped());
  }
  if (!unpaired.empty()) throw refuse(*unpaired.begin()->second);
  return partners;
}

Json KeyOrNull(const Case& spec, const char* key) { return spec.definition().value(key, Json()); }

void RequireSameInputs(ArmPair& pair) {
  const auto refuse = [&](std::string_view how) {
    return InputError(
        fmt::format("{}: the arms' inputs differ {}; `ab` needs the same inputs, so "
                    "`run` each and `compare` the folders instead",
                    pair.b.spec().Label(), how));
  };
  const std::vector<TensorSpec>& a = pair.a.plan().param.inputs;
  const std::vector<TensorSpec>& b = pair.b.plan().param.inputs;
  if (!std::ranges::equal(a, b, {}, &TensorSpec::shape, &TensorSpec::shape)) {
    throw refuse("in shape");
  }
  if (!std::ranges::equal(a, b, {}, &TensorSpec::dtype, &TensorSpec::dtype)) {
    pair.notes.emplace_back("the arms' inputs are of different types");
    return;
  }
  const auto agree = [&](const char* key) {
    return KeyOrNull(pair.a.spec(), key) == KeyOrNull(pair.b.spec(), key);
  };
  if (agree("op") && agree("inputs") && agree("distribution")) return;
  const std::vector<Tensor> a_inputs = pair.a.Inputs();
  const std::vector<Tensor> b_inputs = pair.b.Inputs();
  for (size_t i = 0; i < a.size(); ++i) {
    if (CountDifferences(a_inputs[i], b_inputs[i]) > 0) {
      throw refuse(fmt::format("in the values of {}", Printable(a[i].name)));
    }
  }
}

ArmPair MakePair(const Case& a, const Case& b) {
  Json definition = b.definition();
  definition["name"] = a.name();
  definition.erase("seed");
  if (a.definition().contains("seed")) definition["seed"] = a.definition()["seed"];
  ArmPair pair{PreparedCase(a), PreparedCase(Case(std::move(definition), b.origin()))};
  if (KeyOrNull(a, "seed") != KeyOrNull(b, "seed")) pair.notes.emplace_back("B runs with A's seed");
  RequireSameInputs(pair);
  return pair;
}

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

// Of a difference. If this much rests on guesses, a note says so.
constexpr double kDoubtfulShare = 0.5;

void ExplainDifference(const ArmPair& pair, double threshold, const SuiteOptions& options,
                       AbCase& both) {
  constexpr double kLeastPart = 0.05;  // of the difference, for a line to be named
  constexpr size_t kMostLines = 8;
  const double us = both.b.warm_us() - both.a.warm_us();
  if (!both.a.timed() || !both.b.timed() || std::abs(us) <= threshold * both.a.warm_us()) return;
  both.moved_lines = MovedLines(SourceLinesOf(both.a.timing.warm, both.a),
                                SourceLinesOf(both.b.timing.warm, both.b), &SourceLine::busy_us,
                                kLeastPart * std::abs(us));
  both.moved_lines.resize(std::min(both.moved_lines.size(), kMostLines));
  both.guesses = WeighGuesses(std::array{pair.a, pair.b}, us, options, kDoubtfulShare);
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
                        ". Give it a `reference` or `expected` values that zeros would fail.";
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

std::vector<ArmPair> PairArms(const std::vector<Case>& a, const std::vector<Case>& b) {
  const std::vector<Case> partners = Partners(a, b);
  std::vector<ArmPair> pairs;
  pairs.reserve(a.size());
  for (size_t i = 0; i < a.size(); ++i) pairs.push_back(MakePair(a[i], partners[i]));
  return pairs;
}

int64_t CountDifferences(const Tensor& a, const Tensor& b) {
  int64_t differing = 0;
  if (a.dtype() != b.dtype()) {
    for (int64_t i = 0; i < a.size(); ++i) {
      differing += a.At(i) != b.At(i) && !(std::isnan(a.At(i)) && std::isnan(b.At(i)));
    }
  } else if (a.size() > 0 && std::memcmp(a.data(), b.data(), a.bytes()) != 0) {
    const int64_t width = SizeOf(a.dtype());
    for (int64_t at = 0; at < a.bytes(); at += width) {
      differing += std::memcmp(a.data() + at, b.data() + at, width) != 0;
    }
  }
  return differing;
}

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
  options.run.by_line = true;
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
  for (size_t i = 0; i < pairs.size(); ++i) {
    ExplainDifference(pairs[i], result.comparison.threshold, options, result.cases[i]);
  }
  std::vector<std::string>& notes = result.comparison.notes;
  for (const ArmPair& pair : pairs) {
    for (const std::string& note : pair.notes) notes.push_back(pair.a.spec().name() + ": " + note);
  }
  for (const AbCase& both : result.cases) {
    if (!both.guesses || std::abs(both.guesses->share) < kDoubtfulShare) continue;
    notes.push_back(fmt::format("{}: of the difference, {}; confirm it on a chip", both.a.name,
                                both.guesses->Describe()));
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
    f("moved_lines", both.moved_lines);
    f("guessed", both.guesses);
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
      f.Optional("moved_lines", both.moved_lines);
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
