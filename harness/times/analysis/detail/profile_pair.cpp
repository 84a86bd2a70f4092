#include "tilebench/times/analysis/detail/profile_pair.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/times/analysis/detail/tally.h"
#include "tilebench/times/analysis/summary.h"

namespace tilebench {
namespace {

std::string_view ClockOf(const Profile& profile) {
  if (profile.source == TimeSource::kHost) return "measured host time";
  return profile.source == TimeSource::kModel ? "modelled device time" : "measured device time";
}

bool KnowsCache(const ProfileSide& side) {
  return side.Holds(CacheState::kWarm) || side.Holds(CacheState::kCold);
}

ProfileSide CheckedSide(std::span<const Profile> profiles, const Profile& first) {
  ProfileSide side{.profiles = profiles};
  bool all_have_steps = true;
  for (const Profile& profile : profiles) {
    if (profile.source != first.source) {
      throw InputError(fmt::format(
          "{} holds {} and {} holds {}; compare profiles of one kind, or use `tilebench summary`",
          first.origin, ClockOf(first), profile.origin, ClockOf(profile)));
    }
    if (profile.MainCache() != profiles[0].MainCache()) {
      throw InputError(fmt::format("{} is {} and {} is {}; give each side one cache state",
                                   profiles[0].origin, Name(profiles[0].MainCache()),
                                   profile.origin, Name(profile.MainCache())));
    }
    const int64_t steps = profile.CountSteps();
    all_have_steps &= steps > 0;
    side.steps += steps;
  }
  side.steps = all_have_steps ? side.steps / profiles.size() : 0;
  return side;
}

}  // namespace

bool ProfileSide::Holds(CacheState cache) const {
  return cache == unknown_means || std::ranges::any_of(profiles, [&](const Profile& profile) {
           return profile.Holds(cache);
         });
}

const CaseFacts* ProfileSide::FactsOf(const std::string& case_name) const {
  const CaseFacts* facts = nullptr;
  for (const Profile& profile : profiles) {
    const auto found = profile.cases.find(case_name);
    if (found != profile.cases.end() && (!facts || found->second.failed)) facts = &found->second;
  }
  return facts;
}

ProfilePair::ProfilePair(std::span<const Profile> a_profiles, std::span<const Profile> b_profiles,
                         std::vector<std::string>& notes)
    : a(CheckedSide(a_profiles, a_profiles[0])),
      b(CheckedSide(b_profiles, a_profiles[0])),
      source(a_profiles[0].source) {
  for (auto [side, other, letter] : {std::tuple(&a, &b, 'A'), std::tuple(&b, &a, 'B')}) {
    for (const Profile& profile : side->profiles) {
      only_means |= profile.only_means;
      several_ranks |= profile.Ranks().size() > 1;
      for (const std::string& note : NotesOn(profile)) {
        notes.push_back(fmt::format("{}: {}", profile.origin, note));
      }
    }
    if (source == TimeSource::kHost || KnowsCache(*side) || !KnowsCache(*other)) continue;
    side->unknown_means = other->profiles[0].MainCache();
    if (side->profiles[0].launches.empty()) continue;
    notes.push_back(fmt::format("{} does not say whether it is warm or cold; it is taken to be {}",
                                letter, Name(side->unknown_means)));
  }
  for (const CacheState cache : {CacheState::kWarm, CacheState::kCold}) {
    if (a.Holds(cache) && b.Holds(cache)) {
      caches.push_back(cache);
    } else if (a.Holds(cache) || b.Holds(cache)) {
      notes.push_back(fmt::format("only {} has {} times, so they are left out",
                                  a.Holds(cache) ? 'A' : 'B', Name(cache)));
    }
  }
  if (caches.empty() && KnowsCache(a) && KnowsCache(b)) {
    throw InputError(fmt::format(
        "{} is {} and {} is {}; compare warm with warm, and cold with cold", a_profiles[0].origin,
        Name(a_profiles[0].MainCache()), b_profiles[0].origin, Name(b_profiles[0].MainCache())));
  }
  caches.push_back(CacheState::kUnknown);
  main_cache = caches.front();
}

bool ProfilePair::InTotals(const ProfileSide& side, const LaunchRecord& launch) const {
  return CountsTowards(main_cache, side.StateOf(launch));
}

std::set<int32_t> UnsharedRanks(std::span<const Profile> a, std::span<const Profile> b) {
  std::map<int32_t, size_t> holders;
  const Profile* several = nullptr;
  const Profile* nameless = nullptr;
  for (const std::span<const Profile> side : {a, b}) {
    for (const Profile& profile : side) {
      const std::set<int32_t> ranks = profile.Ranks();
      for (const int32_t rank : ranks) ++holders[rank];
      if (ranks.size() > 1) several = &profile;
      if (ranks.contains(kNoRank)) nameless = &profile;
    }
  }
  if (!several) return {};
  if (nameless) {
    throw InputError(fmt::format("{} has several ranks and {} names none; pick one with --rank",
                                 several->origin, nameless->origin));
  }
  std::set<int32_t> unshared;
  for (const auto& [rank, count] : holders) {
    if (count < a.size() + b.size()) unshared.insert(rank);
  }
  if (unshared.size() < holders.size()) return unshared;
  throw InputError(fmt::format("{} and {} have no rank in common; name one rank's folder of each",
                               a[0].origin, b[0].origin));
}

ComparedTotals TotalsOf(const ProfileSide& side, const ProfilePair& sides) {
  ComparedTotals totals;
  Occupancy occupancy;
  bool has_occupancy = true;
  for (const Profile& profile : side.profiles) {
    totals.origins.push_back(profile.origin);
    for (const LaunchRecord& launch : profile.launches) {
      if (!sides.InTotals(side, launch)) continue;
      const bool communication = profile.of(launch).communication;
      if (!communication) ++totals.launches;
      if (!launch.timed()) continue;
      (communication ? totals.communication_us : totals.us) += launch.duration_us;
    }
    const std::optional<Occupancy> own = MeasureOccupancy(profile, sides.main_cache);
    has_occupancy &= own.has_value();
    occupancy.busy_us += own ? own->busy_us : 0;
    occupancy.span_us += own ? own->span_us : 0;
  }
  const double profiles = side.profiles.size();
  totals.us /= profiles;
  totals.communication_us /= profiles;
  totals.launches /= profiles;
  if (side.steps > 0) totals.steps = side.steps;
  if (has_occupancy) {
    totals.busy_us = occupancy.busy_us / profiles;
    totals.span_us = occupancy.span_us / profiles;
  }
  return totals;
}

double CountLaunches(const LaunchExpectation& expectation, const ProfileSide& side,
                     const ProfilePair& sides) {
  if (expectation.per_step && side.steps == 0) {
    throw InputError(fmt::format("{}: has no steps; give '{}' for the whole profile, without /step",
                                 side.profiles[0].origin, Printable(expectation.text)));
  }
  double count = 0;
  for (const Profile& profile : side.profiles) {
    for (const LaunchRecord& launch : profile.launches) {
      count += sides.InTotals(side, launch) && expectation.Matches(profile.of(launch)) &&
               (!expectation.per_step || launch.step != LaunchRecord::kUnknown);
    }
  }
  return count / side.profiles.size() / (expectation.per_step ? side.steps : 1);
}

CheckedExpectation CheckExpectation(const LaunchExpectation& expectation,
                                    const ProfilePair& sides) {
  if (expectation.relative && !expectation.per_step && sides.steps_differ()) {
    throw InputError(fmt::format("--expect: A has {:g} steps and B has {:g}; write '{}/step'",
                                 sides.a.steps, sides.b.steps, Printable(expectation.text)));
  }
  const double a = CountLaunches(expectation, sides.a, sides);
  const double b = CountLaunches(expectation, sides.b, sides);
  const double found = expectation.relative ? b - a : b;
  const bool holds = std::abs(found - expectation.count.value_or(0)) < kCountRounding;
  std::string message = fmt::format("{}: {:.10g} launches{} in A and {:.10g} in B",
                                    expectation.text, a, expectation.per_step ? " a step" : "", b);
  if (a == 0 && b == 0) {
    message += "; no kernel has that name or type and those shapes";
  } else if (found < expectation.count.value_or(0) && !holds) {
    message += "; B may be skipping work";
  }
  return {expectation.text, holds, message};
}

}  // namespace tilebench
