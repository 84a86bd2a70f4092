#include "tilebench/commands/nightly/profile_nights.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "tilebench/base/error.h"
#include "tilebench/base/json_fields.h"
#include "tilebench/commands/nightly/folder_page.h"

namespace tilebench {
namespace {

// Nights are looked for among this many times as many as are wanted. So the level stays with the
// baseline even as old nights are deleted, and a slow creep still adds up.
constexpr int64_t kNightsSearchedPerWanted = 4;

// The same for two copies of one profile, and in practice for no two runs.
double FingerprintOfNight(const std::vector<KernelOnNight>& kernels) {
  double us = 0;
  for (const KernelOnNight& kernel : kernels) us += kernel.launches * kernel.mean_us;
  return us;
}

struct StoredNight {
  EarlierNight night;
  bool passed = true;
  std::string held_to;  // the name of its baseline
};

// Reads each night at most once.
class StoredNights {
 public:
  StoredNights(const History& history, const Snapshot& baseline, const Profile& tonight) {
    for (const std::filesystem::path& folder : history.Nights()) {
      folders_[NumberOfNight(folder)] = folder;
    }
    seen_.insert(FingerprintOfNight(KernelsOfNight(tonight)));
    StoredNight accepted = {.night = {.kernels = KernelsOfNight(baseline.AsProfile())},
                            .held_to = baseline.night};
    seen_.insert(FingerprintOfNight(accepted.night.kernels));
    read_.emplace(NumberOfNight(baseline.night), std::move(accepted));
  }

  [[nodiscard]] int64_t last() const {
    return std::max(read_.rbegin()->first, folders_.empty() ? 0 : folders_.rbegin()->first);
  }

  // Null if it is missing or of no use.
  StoredNight* Find(int64_t number) {
    const auto [entry, is_new] = read_.try_emplace(number);
    if (is_new && folders_.contains(number)) entry->second = Read(folders_[number]);
    std::optional<StoredNight>& stored = entry->second;
    return stored ? &*stored : nullptr;
  }

  std::vector<EarlierNight> Take() && {
    std::vector<EarlierNight> nights;
    std::optional<std::string> held_to;
    int baseline = -1;
    for (auto entry = read_.rbegin(); entry != read_.rend(); ++entry) {
      std::optional<StoredNight>& stored = entry->second;
      if (!stored) continue;
      baseline += std::exchange(held_to, stored->held_to) != stored->held_to;
      stored->night.baseline = baseline;
      stored->night.nights_ago = static_cast<int>(nights.size()) + 1;
      nights.push_back(std::move(stored->night));
    }
    std::ranges::reverse(nights);
    return nights;
  }

 private:
  std::optional<StoredNight> Read(const std::filesystem::path& folder) {
    try {
      std::string verdict;
      std::optional<std::string> held_to;
      ReadFields(folder / kNightFile, [&](JsonFields& f) {
        f("verdict", verdict);
        f("baseline", held_to);
      });
      const Snapshot times = ReadSnapshot(folder / kTimesFile);
      if (!times.profile) return std::nullopt;
      StoredNight stored = {.night = {.kernels = KernelsOfNight(*times.profile)},
                            .passed = verdict == "pass",
                            .held_to = held_to.value_or(folder.filename())};
      if (!seen_.insert(FingerprintOfNight(stored.night.kernels)).second) return std::nullopt;
      return stored;
    } catch (const InputError&) {
      return std::nullopt;  // the trend's note names it
    }
  }

  std::map<int64_t, std::filesystem::path> folders_;
  std::map<int64_t, std::optional<StoredNight>> read_;
  std::set<double> seen_;
};

}  // namespace

std::vector<EarlierNight> ReadEarlierNights(const History& history, const Snapshot& baseline,
                                            const Profile& tonight, int64_t count) {
  if (count < 2) return {};
  StoredNights nights(history, baseline, tonight);
  // Marks the first `count` passing nights from `first` on, going in `direction`.
  const auto mark = [&](int64_t first, int direction, bool EarlierNight::*role) {
    int64_t marked = 0;
    for (int64_t i = 0; i < kNightsSearchedPerWanted * count && marked < count; ++i) {
      StoredNight* stored = nights.Find(first + direction * i);
      if (!stored || !stored->passed) continue;
      stored->night.*role = true;
      ++marked;
    }
    return marked;
  };
  const int64_t accepted = NumberOfNight(baseline.night);
  const int64_t last = nights.last();
  mark(accepted, 1, &EarlierNight::sets_level);
  // After a long spell of failures, the noise is that of the nights before it.
  if (mark(last, -1, &EarlierNight::shows_noise) < count) {
    mark(accepted, 1, &EarlierNight::shows_noise);
  }
  return std::move(nights).Take();
}

}  // namespace tilebench
