#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/base/json_fields.h"
#include "tilebench/commands/common/repository.h"
#include "tilebench/runner/run_folder.h"
#include "tilebench/runner/source_lines.h"
#include "tilebench/times/records/profile.h"

namespace tilebench {

// What became of a case, from the least to the most urgent. Files hold the names, not the numbers.
enum class NightVerdict : uint8_t {
  kUnchanged,
  kUnresolved,
  kAdded,
  kRenamed,
  kImprovement,
  kShapesChanged,  // or its dtypes, so its time says nothing of its kernel
  kDeviceModelChanged,
  kStaleBaseline,  // slower on a changed device model, which the baseline cannot follow unasked
  kVanished,
  kUnverified,
  kFixedCostRegression,
  kRegression,
  kError,
  kHazard,
  kWrongValue,
};
std::string_view Name(NightVerdict verdict);
constexpr bool Fails(NightVerdict verdict) { return verdict >= NightVerdict::kStaleBaseline; }
constexpr bool IsSlower(NightVerdict verdict) {
  return verdict == NightVerdict::kRegression || verdict == NightVerdict::kFixedCostRegression;
}
// A failure that `accept` can clear, since the case's values are not in doubt.
constexpr bool CanBeAccepted(NightVerdict verdict) {
  return IsSlower(verdict) || verdict == NightVerdict::kVanished ||
         verdict == NightVerdict::kStaleBaseline;
}
constexpr bool IsQuiet(NightVerdict verdict) { return verdict <= NightVerdict::kUnresolved; }

struct GatedUs {
  std::optional<double> baseline;
  std::optional<double> tonight;

  [[nodiscard]] std::optional<double> ratio() const {
    return baseline > 0 && tonight ? std::optional(*tonight / *baseline) : std::nullopt;
  }
};

// What a night ran.
struct Revision {
  std::string night;
  std::string commit;                    // empty outside a git repository
  std::vector<std::string> uncommitted;  // a case's files that differed from that commit
};
void ListFields(JsonFields& f, Revision& revision);

// Where a case's verdict began. For a gain, `last_good` is the last night without it.
struct CaseChange {
  struct Suspect {
    Commit commit;
    std::vector<std::string> lines = {};  // that it last edited, of those moved or at fault
  };
  Revision last_good;
  Revision first_bad;
  std::optional<int64_t> commits_between = {};  // none if git cannot tell
  bool narrowed = false;                        // to the commits that touched the case's files
  std::vector<Suspect> commits = {};            // oldest first
};

struct NightFinding {
  Finding finding;
  bool waived = false;  // by the case's `allow_findings`
};

// A case; or a kernel of a profile, with one set of inputs.
struct NightCase {
  std::string name;
  NightVerdict verdict = NightVerdict::kUnchanged;
  std::string message = {};
  std::string reproduce = {};  // a command, if its verdict fails
  GatedUs time = {};           // a case's warm time, or the total of a kernel's launches
  GatedUs cold = {};
  GatedUs fixed = {};
  std::string renamed_from = {};
  std::vector<NightFinding> findings = {};
  std::vector<std::string> notices = {};
  std::vector<std::string> uncommitted = {};  // as in Revision
  bool lost_gain = false;  // one that was never accepted; the rest is then about that loss
  std::vector<CaseChange> changes = {};     // oldest first; several if it grew on later nights
  std::vector<MovedLine> moved_lines = {};  // since the baseline
};

struct Night {
  std::string name;
  std::filesystem::path folder;
  TimeSource source = TimeSource::kModel;
  Provenance provenance;
  std::map<std::string, std::string> devices;  // by fingerprint: the name, or the file
  std::optional<std::string> baseline;         // the night that it was held to
  bool became_baseline = false;
  std::vector<NightCase> cases;  // the most urgent first
  std::vector<std::string> notes;
  std::string accept_gains;  // the command that does, if there are any

  [[nodiscard]] bool failed() const;
  // The files of any case that differed from the commit.
  [[nodiscard]] std::vector<std::string> Uncommitted() const;
  // The cases that a summary lists: those that changed, or without a baseline those that failed.
  [[nodiscard]] std::vector<const NightCase*> NotableCases() const;
  // The most urgent first.
  [[nodiscard]] std::map<NightVerdict, int64_t, std::greater<>> CountVerdicts() const;
  // "2 regression, 1 vanished, 150 unchanged"
  [[nodiscard]] std::string Tally() const;
};

// Each device that the cases ran on, as Night::devices holds them.
std::map<std::string, std::string> DevicesOf(std::span<const CaseResult> results);

// night.json, which is also what `nightly --json` prints.
void ListFields(JsonFields& f, Night& night);
// The names and verdicts in a night.json. Throws InputError.
std::map<std::string, NightVerdict> ReadVerdicts(const std::filesystem::path& file);

}  // namespace tilebench
