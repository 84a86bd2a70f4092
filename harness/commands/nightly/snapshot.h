#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "tilebench/base/json.h"
#include "tilebench/commands/fixed_cost/fixed_cost_gate.h"
#include "tilebench/commands/nightly/night.h"
#include "tilebench/runner/listing.h"
#include "tilebench/times/records/profile.h"

namespace tilebench {

constexpr const char* kBaselineFile = "baseline.json";
constexpr int kSnapshotFormat = 1;

// All that is gated of one case, and what explains a change in it. Times are modelled.
struct CaseTimes {
  double warm_us = 0;
  double cold_us = 0;
  std::optional<FittedCosts> costs;
  std::string kernel;
  int32_t block_dim = 0;  // of the longest launch
  PipeTimes pipes;        // warm, summed over the launches
  std::string device;
  std::string device_fingerprint;
  std::string timing_model = kFirstTimingModel;
  // A device file that extends no other. Null if the snapshot's file does not hold it.
  std::shared_ptr<const Json> device_model;
  // Earlier releases stored none of the rest.
  std::string tensors = {};   // PreparedCase::Tensors
  std::string identity = {};  // Case::Identity
  // Only a history has these.
  std::optional<Revision> revision = {};
  std::set<std::string> files = {};     // that it reads, as Repository::TrackedNameOf names them
  std::optional<Listing> listing = {};  // a night keeps it in kSourcesFile instead

  [[nodiscard]] bool SharesDeviceWith(const CaseTimes& other) const {
    return device_fingerprint == other.device_fingerprint;
  }
};

// The times of one night, or the baseline that nights are held to. It has cases or a profile.
struct Snapshot {
  std::string night;    // the last one that anything in it was taken from
  std::string version;  // of the tilebench that modelled that night
  std::map<std::string, CaseTimes> cases;
  std::optional<Profile> profile;

  // Null if it has no such case.
  [[nodiscard]] const CaseTimes* Find(const std::string& name) const;
  void Rename(const std::string& from, const std::string& to);
  // The profile; or else one with a warm and a cold launch for each case.
  [[nodiscard]] Profile AsProfile() const;
  [[nodiscard]] FixedCostBaseline Costs() const;
};

// JSON with a line for each case, by name, so that a change of one case is a change of one line.
std::string FormatSnapshot(const Snapshot& snapshot);
// Throws InputError.
Snapshot ReadSnapshot(const std::filesystem::path& file);

}  // namespace tilebench
