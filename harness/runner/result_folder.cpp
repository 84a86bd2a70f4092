#include "tilebench/runner/result_folder.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <vector>

#include "tilebench/base/error.h"
#include "tilebench/base/hash.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFolderNameBytes = 200;

// Scratch folders, ours or those of a run that was killed, are not results.
bool HoldsAnything(const fs::path& folder) {
  return std::ranges::any_of(fs::directory_iterator(folder), [](const fs::directory_entry& entry) {
    return !entry.path().filename().string().starts_with(".tilebench-");
  });
}

}  // namespace

ResultFolder::ResultFolder(const fs::path& path, bool overwrite, std::string marker)
    : path_(path.has_filename() ? path : path.parent_path()),
      named_by_user_(!path.empty()),
      overwrite_(overwrite),
      marker_(std::move(marker)) {
  if (!named_by_user_) {
    path_ = fmt::format("results/{:%Y%m%d-%H%M%S}", fmt::gmtime(std::time(nullptr)));
  }
  try {
    existed_ = named_by_user_ && fs::exists(path_);
    if (existed_) RequireRoom();
    fs::create_directories(ScratchParent());
    const TemporaryFolder proof_that_it_is_writable(ScratchParent());
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("cannot write {}: {}; choose another --out", path_.string(),
                                 error.code().message()));
  }
}

const fs::path& ResultFolder::staging() const {
  if (!scratch_) {
    staging_ = scratch_.emplace(ScratchParent()).path() / "result";
    fs::create_directory(staging_);
  }
  return staging_;
}

fs::path ResultFolder::Publish() {
  if (existed_) {
    MoveEntriesIntoPlace();
    return path_;
  }
  // Renaming fails if another run has filled that folder since; a default name then moves on.
  fs::path place = path_;
  for (int attempt = 2;; ++attempt) {
    std::error_code failure;
    fs::rename(staging(), place, failure);
    if (!failure) return place;
    if (named_by_user_ || !fs::exists(place)) {
      throw InputError(fmt::format("cannot write {}: {}", place.string(), failure.message()));
    }
    place = fmt::format("{}-{}", path_.string(), attempt);
  }
}

// A folder that is already there may be a mount point, into which nothing can be renamed.
fs::path ResultFolder::ScratchParent() const {
  return existed_ ? fs::absolute(path_) : fs::absolute(path_).parent_path();
}

void ResultFolder::RequireRoom() const {
  const auto refuse = [&](std::string_view why) {
    throw InputError(fmt::format("{}: {}", path_.string(), why));
  };
  if (!fs::is_directory(path_)) refuse("is a file; --out takes a folder");
  if (!HoldsAnything(path_)) return;
  if (!fs::exists(path_ / marker_)) refuse("holds other files; give --out a new or empty folder");
  if (!overwrite_) refuse("already holds a result; choose another --out, or add --overwrite");
}

// The marker leaves first and arrives last, so a folder that has one is whole. What a user has
// added to the folder stays.
void ResultFolder::MoveEntriesIntoPlace() const {
  RequireRoom();
  std::vector<fs::path> names;
  // An earlier run may have had these, though this one has not.
  if (marker_ == kRunFile) names = {kTensorsFolder, kTimelinesFile};
  for (const auto& entry : fs::directory_iterator(staging())) {
    if (entry.path().filename() != marker_) names.push_back(entry.path().filename());
  }
  names.emplace_back(marker_);
  std::for_each(names.rbegin(), names.rend(),
                [&](const auto& old) { fs::remove_all(path_ / old); });
  for (const fs::path& name : names) {
    if (fs::exists(staging_ / name)) fs::rename(staging_ / name, path_ / name);
  }
}

std::string FolderNameOf(const std::string& case_name) {
  std::string name;
  for (const unsigned char letter : case_name) {
    const bool is_harmless = letter >= ' ' && letter != 0x7F && letter != '/' && letter != '\\' &&
                             letter != '%' && (letter != '.' || !name.empty());
    name += is_harmless ? std::string(1, letter) : fmt::format("%{:02X}", letter);
  }
  if (name.size() <= kMaxFolderNameBytes) return name;
  const std::string ending = '~' + HashOf(case_name);
  return std::string(StartOf(name, kMaxFolderNameBytes - ending.size())) + ending;
}

}  // namespace tilebench
