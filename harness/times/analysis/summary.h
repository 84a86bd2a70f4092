#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/base/json_fields.h"
#include "tilebench/times/analysis/kernel_times.h"
#include "tilebench/times/records/profile.h"

namespace tilebench {

// Launches that share a type, a name, or a name and inputs. What they do not share is empty.
struct SummaryGroup {
  std::string case_name;
  std::string name;
  std::string type;
  std::string shapes;
  std::string dtypes;
  bool communication = false;
  KernelTimes times;
  KernelBound bound = KernelBound::kUnknown;  // times.Bound(), kept where the pipes are not stored
  bool only_mean = false;                     // the profile does not give each launch's time
};

struct RankTotals {
  int32_t rank = kNoRank;
  int64_t launches = 0;
  double compute_us = 0;
  double communication_us = 0;
};

// How launches lie in time, summed over ranks and devices.
struct Occupancy {
  double span_us = 0;  // from the first start to the last end
  double busy_us = 0;  // in which anything ran
  double compute_busy_us = 0;

  [[nodiscard]] double exposed_communication_us() const { return busy_us - compute_busy_us; }
};

struct ProfileSummary {
  std::string origin;
  TimeSource source = TimeSource::kChip;
  CacheState cache = CacheState::kUnknown;
  int64_t launches = 0;
  int64_t steps = 0;  // 0 if unknown
  double total_us = 0;
  double communication_us = 0;
  std::optional<Occupancy> occupancy;  // none without start times
  int64_t impossible_counters = 0;
  std::vector<RankTotals> ranks;  // if there are several; all else is their sum
  // Longest first.
  std::vector<SummaryGroup> types;
  std::vector<SummaryGroup> names;
  std::vector<SummaryGroup> shapes;
  std::vector<std::string> notes;

  [[nodiscard]] double compute_us() const { return total_us - communication_us; }
};

// Over one cache state: by default the profile's main one. Throws InputError if it lacks `cache`.
ProfileSummary SummarizeProfile(const Profile& profile, std::optional<CacheState> cache = {});

void ListFields(JsonFields& f, ProfileSummary& summary);

// The profile's own notes, and which of its cases failed or have uncalibrated times.
std::vector<std::string> NotesOn(const Profile& profile);

// Nothing if a timed launch in that state has no start.
std::optional<Occupancy> MeasureOccupancy(const Profile& profile, CacheState cache);

}  // namespace tilebench
