#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "tilebench/times/analysis/compare.h"

namespace tilebench {

// Launch counts are means and may be scaled, so two that differ by less than this are equal.
constexpr double kCountRounding = 1e-6;

// The profiles on one side of a comparison.
struct ProfileSide {
  std::span<const Profile> profiles;
  double steps = 0;  // the mean over the profiles; 0 unless each has steps
  // What the side's launches count as, if none of them says whether it was warm or cold.
  CacheState unknown_means = CacheState::kUnknown;

  [[nodiscard]] CacheState StateOf(const LaunchRecord& launch) const {
    return launch.cache == CacheState::kUnknown ? unknown_means : launch.cache;
  }
  [[nodiscard]] bool Holds(CacheState cache) const;
  // Null if no profile speaks of the case.
  [[nodiscard]] const CaseFacts* FactsOf(const std::string& case_name) const;
};

// Two sides that may be compared, and the terms on which.
struct ProfilePair {
  // Throws InputError if they may not. Adds a note for whatever it has to assume or leave out.
  ProfilePair(std::span<const Profile> a_profiles, std::span<const Profile> b_profiles,
              std::vector<std::string>& notes);

  [[nodiscard]] bool steps_known() const { return a.steps > 0 && b.steps > 0; }
  [[nodiscard]] bool steps_differ() const { return steps_known() && a.steps != b.steps; }
  // Rows are cases or benchmarks that stand alone, rather than kernels of one workload.
  [[nodiscard]] bool rows_stand_alone() const { return source != TimeSource::kChip; }
  // Whether the launch is among those that totals, root causes and expectations are about.
  [[nodiscard]] bool InTotals(const ProfileSide& side, const LaunchRecord& launch) const;

  ProfileSide a;
  ProfileSide b;
  TimeSource source;
  bool only_means = false;         // of any profile
  bool several_ranks = false;      // and then every profile has the same ones
  std::vector<CacheState> caches;  // the states that are compared
  CacheState main_cache = CacheState::kUnknown;
};

// Where some profile has several ranks, those that only some of the profiles have. Throws
// InputError if none is left, or a profile names no rank.
std::set<int32_t> UnsharedRanks(std::span<const Profile> a, std::span<const Profile> b);

ComparedTotals TotalsOf(const ProfileSide& side, const ProfilePair& sides);

// Launches of the expectation's kernel on a side: per profile, or per step if it says so. Throws
// InputError if it does and the side has no steps.
double CountLaunches(const LaunchExpectation& expectation, const ProfileSide& side,
                     const ProfilePair& sides);

CheckedExpectation CheckExpectation(const LaunchExpectation& expectation, const ProfilePair& sides);

}  // namespace tilebench
