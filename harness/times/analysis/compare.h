#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/base/json_fields.h"
#include "tilebench/times/analysis/earlier_nights.h"
#include "tilebench/times/analysis/filter.h"
#include "tilebench/times/analysis/kernel_times.h"

namespace tilebench {

// The last two are for rows only.
enum class TimingVerdict : uint8_t {
  kUnchanged,
  kUnresolved,
  kImprovement,
  kRegression,
  kAdded,
  kRemoved
};
std::string_view Name(TimingVerdict verdict);

// The default thresholds: changes below these fractions do not count.
constexpr double kModelledThreshold = 0.01;
constexpr double kMeasuredThreshold = 0.03;

// A percentage, "5%" or "5", as a fraction. Throws InputError for anything else, and for a bare
// number between 0 and 1, which its writer may mean either way.
double ParseThreshold(const std::string& text);

struct CompareOptions {
  std::optional<double> threshold = {};  // a fraction
  std::vector<LaunchExpectation> expected = {};
  std::vector<LaunchExpectation> fused = {};
  // Oldest first, for one measured profile a side. They give A's times and each row's noise.
  std::span<const EarlierNight> nights = {};
};

// B's time over A's, for runs of equal length, with its 95% interval. Verdicts are stricter than
// that, as they allow for the number of rows. Modelled times have no interval: all three agree.
struct TimeRatio {
  double value = 1;
  double low = 1;
  double high = 1;
};

// Where a row's noise was taken from, from the best evidence to the weakest.
enum class NoiseBasis : uint8_t { kExact, kEarlierNights, kOwnSamples, kOtherRows, kAssumed };
std::string_view Name(NoiseBasis basis);

// Of several profiles a side, counts and totals are means over the profiles.
struct ComparedSide {
  double count = 0;
  double total_us = 0;
  KernelTimes launches;  // all profiles' together; slow starts are left out of the verdict
  std::string kernel;    // of the longest launch
};

// A kernel with one set of inputs; or a whole case, of modelled profiles.
struct ComparedRow {
  std::string name;
  std::string type;
  std::string shapes;
  std::string dtypes;
  CacheState cache = CacheState::kUnknown;
  ComparedSide a;
  ComparedSide b;
  TimingVerdict verdict = TimingVerdict::kUnresolved;
  std::optional<TimeRatio> ratio;  // none unless both sides have sound times
  NoiseBasis noise = NoiseBasis::kExact;
  bool device_model_changed = false;  // the same device by name, but described or timed otherwise
  std::string explanation;            // which pipe or count accounts for the change
  int32_t rank = kNoRank;             // if the sides have several
};

// All kernels of a type, on one rank if there are several; or, without a type, of a rank.
struct ComparedType {
  std::string type;
  double a_count = 0;
  double b_count = 0;
  double a_us = 0;
  double b_us = 0;
  TimingVerdict verdict = TimingVerdict::kUnresolved;
  std::optional<TimeRatio> ratio;
  int32_t rank = kNoRank;
};

struct RootCause {
  std::string id;  // R1 to R5
  std::string message;
};

struct CheckedExpectation {
  std::string text;
  bool holds = false;
  std::string message;
};

// One side's profiles as a whole, in the main cache state.
struct ComparedTotals {
  std::vector<std::string> origins;
  double us = 0;  // without communication
  // What the ratio is of: at A's length, and without whatever the verdict sets aside.
  std::optional<double> compared_us;
  double communication_us = 0;
  double launches = 0;
  std::optional<double> steps;
  std::optional<double> busy_us;
  std::optional<double> span_us;
};

struct ProfileComparison {
  TimingVerdict verdict = TimingVerdict::kUnresolved;
  std::string reason;  // for the verdict, in a sentence
  TimeSource source = TimeSource::kChip;
  CacheState cache = CacheState::kUnknown;  // of the totals and the types
  double threshold = 0;
  ComparedTotals a;
  ComparedTotals b;
  std::optional<TimeRatio> ratio;
  bool lengths_differ = false;
  bool host_bound = false;        // B lasts longer because its device sits idle
  std::vector<ComparedRow> rows;  // regressions first, then by the size of the change
  std::vector<ComparedType> types;
  std::vector<ComparedType> ranks;     // if there are several
  std::vector<int32_t> missing_ranks;  // which A has, and B lacks
  std::vector<RootCause> causes;
  std::vector<CheckedExpectation> expectations;
  std::vector<std::string> failed_cases;  // in B
  std::vector<std::string> notes;

  // A regression, a failed case or a broken expectation: whatever should stop a merge.
  [[nodiscard]] bool failed() const;
};

// A is the baseline, and each side has at least one profile. docs/methods.md gives the method.
// Throws InputError if the sides are on different clocks, or share no cache state.
ProfileComparison CompareProfiles(std::span<const Profile> a, std::span<const Profile> b,
                                  const CompareOptions& options = {});
ProfileComparison CompareProfiles(const Profile& a, const Profile& b,
                                  const CompareOptions& options = {});

// It reads the document of an `ab` too.
void ListFields(JsonFields& f, ProfileComparison& comparison);

}  // namespace tilebench
