#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/base/descriptor.h"
#include "tilebench/commands/nightly/snapshot.h"
#include "tilebench/times/analysis/trend.h"

namespace tilebench {

// In each night's folder, beside the documents that the report reads.
constexpr const char* kTimesFile = "times.json";
// In a history, for as long as its last night has not been stored.
constexpr const char* kUnfinishedFolder = "unfinished";

using Warn = std::function<void(const std::string&)>;

// The number that a night's name starts with, or 0. It takes the name or the folder.
int64_t NumberOfNight(const std::filesystem::path& night);

// A folder of nights; docs/reference/formats.md has its layout. Whatever is stored appears whole
// and by one rename, so readers need no lock.
class History {
 public:
  static bool IsAt(const std::filesystem::path& folder);
  // Throws InputError if the folder is no history, or a newer tilebench's.
  explicit History(std::filesystem::path folder);

  // The nights' folders, oldest first.
  [[nodiscard]] std::vector<std::filesystem::path> Nights() const;
  // None before the first passing night. Throws InputError if it is damaged.
  [[nodiscard]] std::optional<Snapshot> Baseline() const;
  // Adds the last `most` nights, skipping those that cannot be read.
  void AddNightsTo(TrendBuilder& builder, size_t most, const LaunchFilter& filter = {}) const;

 protected:
  std::filesystem::path folder_;
};

// A history that no other process writes to meanwhile.
class LockedHistory : public History {
 public:
  // Starts one in a new or empty folder. Waits for any other writer, and says so.
  LockedHistory(const std::filesystem::path& folder, const Warn& warn);
  // None if the folder is no history of this release's, or another writer has it.
  static std::optional<LockedHistory> IfFree(const std::filesystem::path& folder);

  // For SuiteOptions::journal. It outlives a killed night.
  [[nodiscard]] std::filesystem::path journal() const { return folder_ / "journal"; }
  // Where a night that starts at this time belongs.
  [[nodiscard]] std::filesystem::path NextNight(const std::string& started) const;
  // Takes `latest` from the last night, and points it at kUnfinishedFolder once `write` has filled
  // that. If it cannot, as on a full disk, there is no `latest`.
  void MarkUnfinished(const std::function<void(const std::filesystem::path&)>& write) const;
  // Points `latest` at the stored night, and clears the journal.
  void FinishNight(const std::filesystem::path& night, const Warn& warn) const;
  void StoreBaseline(const Snapshot& baseline) const;

 private:
  LockedHistory(History history, Descriptor lock)
      : History(std::move(history)), lock_(std::move(lock)) {}

  Descriptor lock_;
};

// Adds one night's times, with its commit and what became of its cases' names and shapes.
void AddNightTo(TrendBuilder& builder, const Snapshot& times, const Night& night,
                const LaunchFilter& filter = {});

// Over a history, or a folder of profiles. Throws InputError if no night can be read.
Trend TrendOfFolder(const std::filesystem::path& folder, const LaunchFilter& filter = {},
                    double threshold = kTrendThreshold);

}  // namespace tilebench
