#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/base/json_fields.h"
#include "tilebench/times/analysis/filter.h"

namespace tilebench {

// The default for the least step that counts, as a fraction.
constexpr double kTrendThreshold = 0.01;
// Among measured times, the nights that a level must last.
constexpr size_t kShortestLevel = 2;

// A lasting change in a series of times.
struct StepChange {
  size_t at = 0;  // the first value of the new level
  double before = 0;
  double after = 0;

  [[nodiscard]] double ratio() const { return after / before; }
};

// A modelled case, or a measured kernel with one set of inputs, in one cache state.
struct SeriesKey {
  std::string name;
  std::string shapes;
  std::string dtypes;
  CacheState cache = CacheState::kUnknown;
  int32_t rank = kNoRank;  // if the profile has several

  auto operator<=>(const SeriesKey&) const = default;
};

// Parallel lists, over the nights that have a time for the series.
struct TrendSeries {
  std::vector<size_t> nights;       // indices into Trend::nights
  std::vector<double> us;           // a case's whole time, or a kernel's typical launch
  std::vector<std::string> models;  // as CaseFacts::Model gives them
  std::vector<StepChange> steps;
};

struct TrendChange {
  SeriesKey series;
  std::string at;  // the first night of the new level
  StepChange step;
  bool device_model_changed = false;
  bool stands = false;          // it is a slowdown, no change of the model, and has not been undone
  bool shapes_changed = false;  // or dtypes, so the two levels are of different problems
  std::string since = {};       // the last night of the old level
};

struct NightCommit {
  std::string hash;
  bool uncommitted = false;  // the night ran with edits on top of it
};

// What a history knows of a night, beside its times.
struct NightFacts {
  NightCommit commit;
  std::map<std::string, std::string> renamed = {};  // cases, from their earlier names
  std::set<std::string> reshaped = {};
};

struct Trend {
  TimeSource source = TimeSource::kChip;
  std::vector<std::string> nights;
  std::map<std::string, NightCommit> commits;  // by night, where it is known
  std::map<SeriesKey, TrendSeries> series;
  size_t series_count = 0;  // a trend that was read back holds fewer
  // Of a chip's profiles: all compute time, per step where steps are known. It shows more launches.
  TrendSeries total;
  bool total_still_slower = false;  // a step up in it has not been undone
  // Standing slowdowns first, then by size. A cold step is left out beside a warm one.
  std::vector<TrendChange> changes;
  std::vector<std::string> warnings;

  // Whether any slowdown stands.
  [[nodiscard]] bool regressed() const;
  // Those that changed, in the changes' order, and then the few longest.
  [[nodiscard]] std::vector<SeriesKey> NotableSeries() const;
};

// Takes the nights in order, and keeps a few numbers of each.
class TrendBuilder {
 public:
  // Skips, with a warning, a profile on another clock than the first.
  void Add(const std::string& night, const Profile& profile, const NightFacts& known = {});
  void Skip(const std::string& night, std::string_view why);
  Trend Finish(double threshold = kTrendThreshold) &&;

 private:
  void Rename(const std::string& from, const std::string& to);

  Trend trend_;
  std::map<std::string, std::set<size_t>> reshaped_;  // by case: indices of nights
};

// A folder's entries but the hidden ones, by name, with night9 before night10. Throws InputError.
std::vector<std::filesystem::path> EntriesInNameOrder(const std::filesystem::path& folder);

// Over a folder with a profile for each night. One that is empty or unreadable is skipped.
Trend TrendOfProfiles(const std::filesystem::path& folder, const LaunchFilter& filter = {},
                      double threshold = kTrendThreshold);

// "name (shapes; cold)"
std::string Describe(const SeriesKey& key);

// Of the series, only the notable ones are stored.
void ListFields(JsonFields& f, Trend& trend);

}  // namespace tilebench
