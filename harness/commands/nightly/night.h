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
#include "tilebench/runner/run_folder.h"
#include "tilebench/times/records/profile.h"

namespace tilebench {

// What became of a case, from the least to the most urgent. Files hold the names, not the numbers.
enum class NightVerdict : uint8_t {
  kUnchanged,
  kUnresolved,
  kAdded,
  kImprovement,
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

// A case; or a kernel of a profile, with one set of inputs.
struct NightCase {
  std::string name;
  NightVerdict verdict = NightVerdict::kUnchanged;
  std::string message = {};
  std::string reproduce = {};  // a command, if the case itself failed
  GatedUs time = {};           // a case's warm time, or the total of a kernel's launches
  GatedUs cold = {};
  GatedUs fixed = {};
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

  [[nodiscard]] bool failed() const;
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
