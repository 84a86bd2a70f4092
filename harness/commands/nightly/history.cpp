#include "tilebench/commands/nightly/history.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <span>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/regex.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/nightly/folder_page.h"

namespace tilebench {
namespace {

namespace fs = std::filesystem;

constexpr int kHistoryFormat = 1;
constexpr const char* kHistoryMarker = "history.json";
constexpr const char* kNightsFolder = "nights";
constexpr const char* kLatestLink = "latest";

// False for a damaged file, which says nothing of its format.
bool IsNewerThan(int format, const fs::path& file) {
  try {
    int64_t stated = 0;
    ReadFields(file, [&](JsonFields& f) { f("format", stated); });
    return stated > format;
  } catch (const InputError&) {
    return false;
  }
}

fs::path StartHistoryIfEmpty(const fs::path& folder) {
  std::error_code error;
  if (fs::create_directories(folder, error); error) {
    throw InputError(fmt::format("cannot create {}: {}; choose another --history",
                                 Printable(folder.string()), error.message()));
  }
  // The history may have a disk to itself.
  const auto is_lost_and_found = [](const fs::path& entry) {
    return entry.filename() == "lost+found";
  };
  if (std::ranges::all_of(EntriesInNameOrder(folder), is_lost_and_found)) {
    WriteFields(folder / kHistoryMarker,
                [](JsonFields& f) { f.Header("history", kHistoryFormat); });
  }
  return folder;
}

Descriptor OpenLockFile(const fs::path& file) {
  return Descriptor(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
}

// The system releases it when the process ends, however it ends.
Descriptor TakeLock(const fs::path& file, const Warn& warn) {
  Descriptor lock = OpenLockFile(file);
  if (lock.number() >= 0 && flock(lock.number(), LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno == EWOULDBLOCK) {
    warn("another night is using this history; waiting for it to end");
    if (flock(lock.number(), LOCK_EX) == 0) return lock;
  }
  const std::string reason = std::generic_category().message(errno);
  throw InputError(fmt::format("cannot lock {}: {}", Printable(file.string()), reason));
}

// Removes the half-written nights of processes that were killed.
void RemoveDrafts(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(".tilebench-")) remove_all(entry, ignored);
  }
}

// The trend can do without night.json.
Night ReadNightOrNameIt(const fs::path& folder) {
  Night night;
  try {
    night = ReadDocument<Night>(folder / kNightFile);
  } catch (const InputError&) {
    night = {};
  }
  night.name = folder.filename();
  return night;
}

// `latest` is a folder where a copy of the history followed links, or the file system has none.
std::error_code PointLatestAt(const fs::path& history, const fs::path& target) {
  std::error_code error;
  const fs::path draft = history / ".latest";
  remove_all(draft, error);
  create_directory_symlink(target, draft, error);
  if (error) copy(history / target, draft, fs::copy_options::recursive, error);
  if (!error && !(is_symlink(draft) && is_symlink(history / kLatestLink))) {
    remove_all(history / kLatestLink, error);
  }
  if (!error) rename(draft, history / kLatestLink, error);
  return error;
}

}  // namespace

int64_t NumberOfNight(const fs::path& night) {
  const std::string name = night.filename();
  int32_t number = 0;
  std::from_chars(name.data(), name.data() + name.size(), number);
  return number;
}

bool History::IsAt(const fs::path& folder) {
  std::error_code ignored;
  return exists(folder / kHistoryMarker, ignored);
}

History::History(fs::path folder) : folder_(std::move(folder)) {
  if (!IsAt(folder_)) {
    throw InputError(
        fmt::format("{}: is no history, as it has no {}; `tilebench nightly` starts one in a new "
                    "or empty folder",
                    Printable(folder_.string()), kHistoryMarker));
  }
  if (IsNewerThan(kHistoryFormat, folder_ / kHistoryMarker)) {
    throw InputError(Printable((folder_ / kHistoryMarker).string()) +
                     ": a newer tilebench keeps this history; use that one");
  }
}

std::vector<fs::path> History::Nights() const {
  if (std::error_code ignored; !exists(folder_ / kNightsFolder, ignored)) return {};
  std::vector<fs::path> nights = EntriesInNameOrder(folder_ / kNightsFolder);
  std::erase_if(nights, [](const fs::path& night) { return NumberOfNight(night) <= 0; });
  std::ranges::stable_sort(nights, {}, NumberOfNight);
  return nights;
}

std::optional<Snapshot> History::Baseline() const {
  if (std::error_code ignored; !exists(folder_ / kBaselineFile, ignored)) return std::nullopt;
  try {
    return ReadSnapshot(folder_ / kBaselineFile);
  } catch (const InputError& error) {
    if (IsNewerThan(kSnapshotFormat, folder_ / kBaselineFile)) throw;
    throw InputError(fmt::format(
        "{}; restore it, or delete it and make the last night the baseline with `tilebench accept`",
        error.what()));
  }
}

void History::AddNightsTo(TrendBuilder& builder, size_t most, const LaunchFilter& filter) const {
  // A malformed expression is the request's fault, and no reason to skip a night.
  const Regex checked[] = {{filter.keep, "--filter"}, {filter.exclude, "--exclude"}};
  const std::vector<fs::path> nights = Nights();
  for (const fs::path& night : std::span(nights).last(std::min(most, nights.size()))) {
    try {
      const Snapshot times = ReadSnapshot(night / kTimesFile);
      AddNightTo(builder, times, ReadNightOrNameIt(night), filter);
    } catch (const InputError& error) {
      builder.Skip(night.filename(), error.what());
    }
  }
}

void AddNightTo(TrendBuilder& builder, const Snapshot& times, const Night& night,
                const LaunchFilter& filter) {
  Profile profile = times.AsProfile();
  if (!profile.launches.empty()) ApplyFilter(filter, profile);
  NightFacts facts = {{night.provenance.commit, !night.Uncommitted().empty()}};
  for (const NightCase& gated : night.cases) {
    if (!gated.renamed_from.empty()) facts.renamed[gated.renamed_from] = gated.name;
    if (gated.verdict == NightVerdict::kShapesChanged) facts.reshaped.insert(gated.name);
  }
  builder.Add(night.name, profile, facts);
}

LockedHistory::LockedHistory(const fs::path& folder, const Warn& warn)
    : History(StartHistoryIfEmpty(folder)), lock_(TakeLock(folder / ".lock", warn)) {
  RemoveDrafts(folder_ / kNightsFolder);
}

std::optional<LockedHistory> LockedHistory::IfFree(const fs::path& folder) {
  if (!IsAt(folder) || IsNewerThan(kHistoryFormat, folder / kHistoryMarker)) return std::nullopt;
  Descriptor lock = OpenLockFile(folder / ".lock");
  if (flock(lock.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return std::nullopt;
  return LockedHistory(History(folder), std::move(lock));
}

void LockedHistory::MarkUnfinished(const std::function<void(const fs::path&)>& write) const {
  std::error_code ignored;
  remove_all(folder_ / kLatestLink, ignored);
  try {
    write(folder_ / kUnfinishedFolder);
  } catch (const InputError&) {
    return;  // the night's own writing will say why
  }
  std::ignore = PointLatestAt(folder_, kUnfinishedFolder);  // without a link, nothing is stale
}

fs::path LockedHistory::NextNight(const std::string& started) const {
  const std::vector<fs::path> nights = Nights();
  const int64_t number = nights.empty() ? 1 : NumberOfNight(nights.back()) + 1;
  return folder_ / kNightsFolder /
         fmt::format("{:05}-{}", number, started.substr(0, started.find('T')));
}

void LockedHistory::FinishNight(const fs::path& night, const Warn& warn) const {
  std::error_code error;
  remove_all(journal(), error);
  error = PointLatestAt(folder_, kNightsFolder / night.filename());
  if (error) warn(fmt::format("cannot link {}/latest: {}", folder_.string(), error.message()));
  remove_all(folder_ / kUnfinishedFolder, error);
}

void LockedHistory::StoreBaseline(const Snapshot& baseline) const {
  WriteFileAtomically(folder_ / kBaselineFile, FormatSnapshot(baseline));
}

Trend TrendOfFolder(const fs::path& folder, const LaunchFilter& filter, double threshold) {
  Trend trend;
  if (History::IsAt(folder)) {
    TrendBuilder builder;
    History(folder).AddNightsTo(builder, SIZE_MAX, filter);
    trend = std::move(builder).Finish(threshold);
  } else {
    trend = TrendOfProfiles(folder, filter, threshold);
  }
  if (trend.nights.empty()) {
    throw InputError(fmt::format(
        "{}: no night can be read; name a history, or a folder with a profile for each night{}",
        Printable(folder.string()), trend.warnings.empty() ? "" : " (" + trend.warnings[0] + ')'));
  }
  return trend;
}

}  // namespace tilebench
