#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include "tilebench/base/text_reader.h"
#include "tilebench/times/records/profile.h"

namespace tilebench {

// From zero to a day. Anything longer is a slip, and sums of shorter ones cannot overflow.
constexpr bool IsPlausibleDuration(double us) { return us >= 0 && us <= 86400e6; }

// A file's own text for a KernelSignature.
struct TensorCells {
  std::string_view shapes, dtypes, formats;
};
struct SignatureCells {
  std::string_view name, type, core;
  TensorCells inputs, outputs;
};

// Whether this is the kernel that runs a collective on the vector cores. The profilers list such a
// collective under its hcom_ name too.
bool CarriesCollective(std::string_view name, std::string_view core);
constexpr const char* kListedTwiceNote =
    "collectives that are listed twice, as hcom_* and as their kernel, count once";

struct CoreCounts {
  int cube = 0;
  int vector = 0;

  auto operator<=>(const CoreCounts&) const = default;
};

// Collects launches from one file or several. Launches of one kernel share its signature.
class ProfileBuilder {
 public:
  explicit ProfileBuilder(std::string origin, std::string encoding = "");

  [[nodiscard]] Profile& profile() { return profile_; }

  // For each of the profile's files: the user's encoding, and a note if it falls back on another.
  Decoding decoding();

  // Of the launches that are added from now on.
  void SetRank(int32_t rank) { rank_ = rank; }
  // Set profile().source first. The reference lasts until the next call.
  LaunchRecord& Add(const SignatureCells& cells);
  // Evidence that the chip has this many cores. The counts with most votes are taken.
  void VoteForCores(CoreCounts cores) { ++core_votes_[cores]; }
  // The same note twice counts once.
  void Note(std::string note);

  // Throws InputError if no launch has a time.
  Profile Finish() &&;

 private:
  void DropSecondListings();

  Profile profile_;
  int32_t rank_ = kNoRank;
  std::string encoding_;
  std::string key_;  // of the last launch, kept for its memory
  std::unordered_map<std::string, int32_t> signature_of_key_;
  std::map<CoreCounts, int64_t> core_votes_;
};

}  // namespace tilebench
