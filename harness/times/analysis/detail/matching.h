#pragma once

#include <string>
#include <vector>

#include "tilebench/times/analysis/detail/profile_pair.h"
#include "tilebench/times/analysis/detail/tally.h"

namespace tilebench {

// One side's launches of a row, and the samples that they give.
struct RowSamples {
  LaunchTally all;
  int64_t slow_starts = 0;
  std::vector<double> steady_us;   // the timed launches but those
  std::vector<double> profile_us;  // the mean of these in each profile that has any
  // How many profiles its counts and totals are means over.
  double profiles = 0;
  // Launches per profile, without those outside steps if the number of steps differs.
  double count = 0;
  // The part of the samples' variance that does not recur, launch for launch, on the other side.
  // One kernel and shape may serve several call sites, each with a time of its own.
  double unshared = 1;
};

// A row's launches on one night; there may be none.
struct NightTime {
  double launches = 0;
  double typical_us = 0;
  double mean_us = 0;
};

struct MatchedRow {
  std::string name;
  const KernelSignature* kernel = nullptr;  // of the longest launch, in B if it has any
  bool mixes_shapes = false;
  CacheState cache = CacheState::kUnknown;
  RowSamples a;
  RowSamples b;
  int32_t rank = kNoRank;         // if the sides have several
  std::vector<NightTime> nights;  // if there are earlier nights: on each, and then in B

  [[nodiscard]] bool on_both_sides() const { return a.all.count() > 0 && b.all.count() > 0; }
  [[nodiscard]] bool timed_on_both_sides() const {
    return !a.steady_us.empty() && !b.steady_us.empty();
  }
};

// Pairs the sides' kernels by name, input shapes, dtypes and rank, and cases by name. Communication
// is left out. The rows point into the profiles.
std::vector<MatchedRow> MatchRows(const ProfilePair& sides, std::span<const EarlierNight> nights,
                                  std::vector<std::string>& notes);

// The name without the numbers that a graph compiler hands out: "Cast66" gives "Cast".
std::string NameStem(const KernelSignature& kernel);

}  // namespace tilebench
