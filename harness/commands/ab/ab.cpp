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

bool HaveSameInputTypes(const PreparedCase& a, const PreparedCase& b) {
  return std::ranges::equal(a.plan().param.inputs, b.plan().param.inputs, {}, &TensorSpec::dtype,
                            &TensorSpec::dtype);
}

ArmPair MakePair(const Case& a, const Case& b) {
  Json definition = b.definition();
  definition["name"] = a.name();
  definition.erase("seed");
  if (a.definition().contains("seed")) definition["seed"] = a.definition()["seed"];
  const bool same_seed = KeyOrNull(a, "seed") == KeyOrNull(b, "seed");
  const bool is_kept = same_seed && a.name() == b.name();
  ArmPair pair = {PrepareSuite({a, is_kept ? b : Case(std::move(definition), b.origin())}, {})};
  if (!same_seed) pair.notes.emplace_back("B runs with A's seed");
  const std::vector<PreparedCase>& arms = pair.arms.cases;
  if (const std::string how = HowInputsDiffer(arms[0], arms[1]); !how.empty()) {
    throw InputError(
        fmt::format("{}: the arms' inputs differ {}; `ab` needs the same inputs, so "
                    "`run` each and `compare` the folders instead",
                    arms[1].spec().Label(), how));
  }
  if (!HaveSameInputTypes(arms[0], arms[1])) {
    pair.notes.emplace_back("the arms' inputs are of different types");
  }
  return pair;
}

AbCase RunArms(const ArmPair& pair, const SuiteOptions& options) {
  std::vector<CaseResult> results = RunSuite(pair.arms, options);
  if (results.size() == 1) {
    results.insert(pair.pairing == Pairing::kAdded ? results.begin() : results.end(),
                   {.name = results[0].name});
  }
  const std::vector<Tensor> a = std::exchange(results[0].outputs, {});
  const std::vector<Tensor> b = std::exchange(results[1].outputs, {});
  AbCase both{.a = std::move(results[0]), .b = std::move(results[1]), .pairing = pair.pairing};
  if (!pair.same_inputs || !both.a.timed() || !both.b.timed() || a.empty() ||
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

Sources::Arms ListingsOf(const ArmPair& pair, const AbCase& both, TextStore& texts) {
  Sources::Arms listings;
  auto prepared = pair.arms.cases.begin();
  size_t place = 0;
  for (const Arm arm : {&AbCase::a, &AbCase::b}) {
    if (!both.Has(arm)) continue;
    const std::vector<std::filesystem::path> named = pair.arms.specs[place].Paths();
    const auto files = pair.arms.errors.contains(place++) ? std::set(named.begin(), named.end())
                                                          : (prepared++)->KernelFiles();
    (arm == &AbCase::a ? listings.a : listings.b) = texts.ListingOf(both.*arm, files);
  }
  return listings;
}

// Of a difference. If this much rests on guesses, a note says so.
constexpr double kDoubtfulShare = 0.5;

void ExplainDifference(const ArmPair& pair, const Sources::Arms& listings, double threshold,
                       const SuiteOptions& options, AbCase& both) {
  if (both.pairing != Pairing::kBoth || !both.a.timed() || !both.b.timed()) return;
  const double us = both.b.warm_us() - both.a.warm_us();
  if (std::abs(us) <= threshold * both.a.warm_us()) return;
  both.moved_lines = LinesBehindChange(listings.a.value(), listings.b.value(), us);
  both.guesses = WeighGuesses(pair.arms.cases, us, options, kDoubtfulShare);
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

void CompareArms(const CompareOptions& options, AbResult& result) {
  result.comparison = CompareProfiles(ProfileOfResults(result.ResultsOf(&AbCase::a), "A"),
                                      ProfileOfResults(result.ResultsOf(&AbCase::b), "B"), options);
  SettleWinner(result);
}

// Only the cases that are the same problem on both sides, and fail on neither, are held to their
// times. Any that fails in the working tree still fails the whole.
void CompareWithRevision(const CompareOptions& options, AbResult& result) {
  AbResult comparable;
  std::ranges::copy_if(result.cases, std::back_inserter(comparable.cases), [](const AbCase& both) {
    return both.pairing == Pairing::kBoth && !both.a.failed() && !both.b.failed();
  });
  CompareArms(options, comparable);
  ProfileComparison& comparison = result.comparison = std::move(comparable.comparison);
  comparison.failed_cases =
      NamesWhere(result.cases, [](const AbCase& both) { return both.failed_in_b(); });
  if (comparison.failed_cases.empty()) {
    result.winner = comparable.winner;
    return;
  }
  const std::string failed = "Failed in B: " + FewOf(comparison.failed_cases) + '.';
  const bool is_slower = comparison.verdict == TimingVerdict::kRegression;
  comparison.reason = is_slower ? failed + ' ' + comparison.reason : failed;
  if (!is_slower) comparison.verdict = TimingVerdict::kUnresolved;
}

}  // namespace

std::string_view Name(Pairing pairing) {
  constexpr std::string_view kNames[] = {"both", "added", "removed", "shapes_changed"};
  return kNames[static_cast<int>(pairing)];
}

std::string HowInputsDiffer(const PreparedCase& a, const PreparedCase& b) {
  const std::vector<TensorSpec>& specs = a.plan().param.inputs;
  if (!std::ranges::equal(specs, b.plan().param.inputs, {}, &TensorSpec::shape,
                          &TensorSpec::shape)) {
    return "in shape";
  }
  const auto agree = [&](const char* key) {
    return KeyOrNull(a.spec(), key) == KeyOrNull(b.spec(), key);
  };
  if (!HaveSameInputTypes(a, b)) return "";
  if (agree("op") && agree("inputs") && agree("distribution") && agree("seed")) return "";
  const std::vector<Tensor> a_inputs = a.Inputs();
  const std::vector<Tensor> b_inputs = b.Inputs();
  for (size_t i = 0; i < specs.size(); ++i) {
    if (CountDifferences(a_inputs[i], b_inputs[i]) > 0) {
      return "in the values of " + Printable(specs[i].name);
    }
  }
  return "";
}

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

std::vector<CaseResult> AbResult::ResultsOf(Arm arm) const {
  std::vector<CaseResult> results;
  for (const AbCase& both : cases) {
    if (both.Has(arm)) results.push_back(both.*arm);
  }
  return results;
}

bool AbResult::failed() const {
  return comparison.failed() || (!base && std::ranges::any_of(cases, &AbCase::failed_in_a));
}

std::string_view Name(AbVerdict verdict) {
  constexpr std::string_view kNames[] = {"unchanged",      "removed",     "added",
                                         "shapes_changed", "improvement", "unverified",
                                         "regression",     "failed_in_a", "failed_in_b"};
  return kNames[static_cast<int>(verdict)];
}

AbVerdict AbResult::VerdictOn(const AbCase& both) const {
  using enum AbVerdict;
  if (!both.has_b()) return kRemoved;
  if (both.failed_in_b()) return kFailedInB;
  if (both.failed_in_a()) return kFailedInA;
  AbVerdict verdict = both.b.status == CaseStatus::kUnverified ? kUnverified : kUnchanged;
  if (both.pairing != Pairing::kBoth) {
    return std::max(verdict, both.has_a() ? kShapesChanged : kAdded);
  }
  for (const ComparedRow& row : comparison.rows) {
    if (row.name != both.a.name) continue;
    if (row.verdict == TimingVerdict::kRegression) return kRegression;
    if (row.verdict == TimingVerdict::kImprovement) verdict = std::max(verdict, kImprovement);
  }
  return verdict;
}

AbResult RunAb(const std::vector<ArmPair>& pairs, const SuiteOptions& suite_options,
               const CompareOptions& compare_options, std::optional<BaseRevision> base) {
  AbResult result = {std::move(base)};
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
  TextStore texts;
  for (const ArmPair& pair : pairs) {
    const AbCase& both = result.cases.emplace_back(RunArms(pair, options));
    result.sources.cases[both.a.name] = ListingsOf(pair, both, texts);
  }

  (result.base ? CompareWithRevision : CompareArms)(compare_options, result);
  std::vector<std::string>& notes = result.comparison.notes;
  for (size_t i = 0; i < pairs.size(); ++i) {
    AbCase& both = result.cases[i];
    ExplainDifference(pairs[i], result.sources.cases[both.a.name], result.comparison.threshold,
                      options, both);
    for (const std::string& note : pairs[i].notes) notes.push_back(both.a.name + ": " + note);
  }
  for (const AbCase& both : result.cases) {
    if (!both.guesses || std::abs(both.guesses->share) < kDoubtfulShare) continue;
    notes.push_back(fmt::format("{}: of the difference, {}; confirm it on a chip", both.a.name,
                                both.guesses->Describe()));
  }
  const auto same =
      NamesWhere(result.cases, [](const AbCase& both) { return both.ran_the_same(); });
  if (!same.empty() && !result.base) {  // a commit leaves most cases as they were
    notes.insert(notes.begin(),
                 fmt::format("both arms ran the same thing, with identical instructions: {}. "
                             "Did the change take effect?",
                             FewOf(same)));
  }
  return result;
}

}  // namespace tilebench
