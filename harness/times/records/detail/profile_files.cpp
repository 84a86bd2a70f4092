#include "tilebench/times/records/detail/profile_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/json_fields.h"
#include "tilebench/base/text.h"
#include "tilebench/times/records/detail/readers.h"
#include "tilebench/times/records/read_profile.h"

namespace tilebench {
namespace {

constexpr int kMaxFolderDepth = 6;
constexpr size_t kMaxFolderEntries = 200'000;

PathList FilesUnder(const std::filesystem::path& folder, int depth) {
  PathList files;
  size_t entries = 0;
  std::error_code error;
  std::filesystem::recursive_directory_iterator entry(
      folder, std::filesystem::directory_options::skip_permission_denied, error);
  for (; !error && entry != end(entry); entry.increment(error)) {
    if (++entries > kMaxFolderEntries) {
      throw InputError(fmt::format("{}: holds more than {} files; name the profile inside it",
                                   Printable(folder.string()), kMaxFolderEntries));
    }
    const bool hidden = entry->path().filename().string().starts_with('.');
    if (hidden || entry.depth() >= depth) entry.disable_recursion_pending();
    if (std::error_code ignored; !hidden && entry->is_regular_file(ignored)) {
      files.push_back(entry->path());
    }
  }
  if (error) throw SystemFailure("read", folder, error.value());
  std::ranges::sort(files);
  return files;
}

// How the files' names begin and end. Richest first: a folder often holds the same launches in
// several forms.
constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kProfileForms = {{
    {"kernel_details", ".csv"},
    {"op_summary", ".csv"},
    {"ascend_", ".db"},
    {"msprof", ".db"},
    {"OpBasicInfo", ".csv"},
    {"aicore_intermediate", "_detail.csv"},
    {"trace_view", ".json"},
    {"op_statistic", ".csv"},
}};

PathList Named(PathList files, std::string_view prefix, std::string_view suffix) {
  std::erase_if(files, [&](const auto& file) { return !IsNamed(file, prefix, suffix); });
  return files;
}

// What follows the last '_' of the name, which is a time stamp in the profilers' exports.
std::string StampOf(const std::filesystem::path& file) {
  const std::string stem = file.stem().string();
  return stem.substr(stem.rfind('_') + 1);
}

// msprof cuts a long op_summary into slices, and leaves earlier exports of the same data in place.
// Empty if the files are not such exports.
PathList NewestExport(const PathList& files) {
  constexpr size_t kStampDigits = 14;  // YYYYMMDDhhmmss
  const auto is_export = [&](const std::filesystem::path& file) {
    return file.parent_path() == files.front().parent_path() &&
           StampOf(file).size() == kStampDigits;
  };
  if (!std::ranges::all_of(files, is_export)) return {};
  const PathList slices = Named(files, "op_summary_slice_", ".csv");
  if (slices.empty()) return {*std::ranges::max_element(files, {}, StampOf)};
  PathList newest;  // of each slice, whose exports sort side by side
  for (const auto& file : slices) {
    const auto slice = [&](const std::string& path) { return path.substr(0, path.rfind('_')); };
    if (!newest.empty() && slice(newest.back()) == slice(file)) newest.pop_back();
    newest.push_back(file);
  }
  return newest;
}

// The files of the richest form among these. Throws InputError if they are several profiles.
PathList RichestForm(const PathList& files, const std::string& origin) {
  for (const auto& [prefix, suffix] : kProfileForms) {
    PathList found = Named(files, prefix, suffix);
    if (found.empty()) continue;
    // `msprof op` writes a file for each launch.
    if (found.size() == 1 || prefix == "OpBasicInfo") return found;
    if (PathList newest = NewestExport(found); !newest.empty()) return newest;
    throw InputError(fmt::format(
        "{}: holds {} profiles that are not known to be of different ranks, such as {} and {}; "
        "name one of them",
        origin, found.size(), Printable(found[0].string()), Printable(found[1].string())));
  }
  return {};
}

bool IsRankFile(const std::filesystem::path& file) {
  return IsNamed(file, "profiler_info", ".json");
}

// The rank that profiler_info_<rank>.json states, or failing that the one in its name.
int32_t RankStatedBy(const std::filesystem::path& file) {
  int32_t rank = kNoRank;
  const std::string stamp = StampOf(file);
  std::from_chars(stamp.data(), stamp.data() + stamp.size(), rank);
  try {
    ReadFields(file, [&](JsonFields& f) { f("rank_id", rank); });
    return std::max(rank, kNoRank);
  } catch (const InputError&) {
    return std::max(rank, kNoRank);
  }
}

// The folders that each hold one process's output, with its rank.
class RankFolders {
 public:
  void Add(const std::filesystem::path& rank_file) {
    const auto [entry, is_new] = ranks_.emplace(rank_file.parent_path(), RankStatedBy(rank_file));
    if (!is_new) entry->second = kNoRank;
  }

  [[nodiscard]] int32_t RankOf(const std::filesystem::path& file) const {
    for (auto folder = file; folder.has_relative_path();) {
      folder = folder.parent_path();
      const auto found = ranks_.find(folder);
      if (found != ranks_.end() && found->second != kNoRank) return found->second;
    }
    try {
      return IsDatabase(file) ? RankInDatabase(file) : kNoRank;
    } catch (const InputError&) {
      return kNoRank;  // it is refused if it comes to be read
    }
  }

 private:
  std::map<std::filesystem::path, int32_t> ranks_;
};

}  // namespace

bool IsNamed(const std::filesystem::path& file, std::string_view prefix, std::string_view suffix) {
  const std::string name = file.filename().string();
  return name.starts_with(prefix) && name.ends_with(suffix);
}

std::filesystem::path FindBeside(const std::filesystem::path& file, std::string_view prefix) {
  const PathList found =
      Named(FilesUnder(file.has_parent_path() ? file.parent_path() : ".", 0), prefix, ".csv");
  if (found.empty()) return {};
  const auto twin = std::ranges::find(found, StampOf(file), StampOf);
  return twin != found.end() ? *twin : found.back();
}

int32_t RankOfFile(const std::filesystem::path& file) {
  const std::filesystem::path whole = absolute(file).lexically_normal();
  RankFolders folders;
  if (whole.parent_path().filename() == "ASCEND_PROFILER_OUTPUT") {
    for (const auto& other : FilesUnder(whole.parent_path().parent_path(), 0)) {
      if (IsRankFile(other)) folders.Add(other);
    }
  }
  return folders.RankOf(whole);
}

FoundProfiles FindProfileFiles(const std::filesystem::path& folder) {
  const std::string origin = Printable(folder.string());
  const PathList files = FilesUnder(folder, kMaxFolderDepth);
  RankFolders folders;
  for (const auto& file : files) {
    if (IsRankFile(file)) folders.Add(file);
  }
  std::map<int32_t, PathList> by_rank;
  for (const auto& file : files) {
    const auto has_form = [&](auto form) { return IsNamed(file, form.first, form.second); };
    if (IsRankFile(file) || std::ranges::any_of(kProfileForms, has_form)) {
      by_rank[folders.RankOf(file)].push_back(file);
    }
  }

  FoundProfiles found;
  if (by_rank.size() - by_rank.count(kNoRank) < 2) {
    if (PathList lone = RichestForm(files, origin); !lone.empty()) {
      const int32_t rank = folders.RankOf(lone[0]);
      found.by_rank.emplace(rank != kNoRank ? rank : RankOfFile(lone[0]), lone);
    }
    by_rank.clear();
  }
  for (auto& [rank, own] : by_rank) {
    std::erase_if(own, IsRankFile);
    if (rank != kNoRank && own.empty()) {
      found.notes.push_back(fmt::format("rank {} has no kernel list, and is left out", rank));
    } else if (rank != kNoRank) {
      found.by_rank.emplace(rank, RichestForm(own, origin));
    } else if (!own.empty()) {
      found.notes.push_back(fmt::format("{} is of no known rank, and is left out",
                                        own[0].lexically_relative(folder).string()));
    }
  }
  if (!found.by_rank.empty()) return found;
  throw InputError(origin +
                   ": no kernels: found no run.json, kernel_details.csv, op_summary*.csv, "
                   "ascend_pytorch_profiler*.db, msprof*.db, OpBasicInfo*.csv, trace_view.json or "
                   "op_statistic*.csv in it");
}

}  // namespace tilebench
