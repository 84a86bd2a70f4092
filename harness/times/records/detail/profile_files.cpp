#include "tilebench/times/records/detail/profile_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

using PathList = std::vector<std::filesystem::path>;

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
  if (error) {
    throw InputError(
        fmt::format("cannot read {}: {}", Printable(folder.string()), error.message()));
  }
  std::ranges::sort(files);
  return files;
}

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

std::vector<std::filesystem::path> FindProfileFiles(const std::filesystem::path& folder) {
  const PathList files = FilesUnder(folder, kMaxFolderDepth);
  const std::string origin = Printable(folder.string());
  // Richest first: a folder often holds the same launches in several forms.
  for (const auto& [prefix, suffix] :
       {std::pair<std::string_view, std::string_view>{"kernel_details", ".csv"},
        {"op_summary", ".csv"},
        {"OpBasicInfo", ".csv"},
        {"aicore_intermediate", "_detail.csv"},
        {"trace_view", ".json"}}) {
    PathList found = Named(files, prefix, suffix);
    if (found.empty()) continue;
    // `msprof op` writes a file for each launch.
    if (found.size() == 1 || prefix == "OpBasicInfo") return found;
    if (PathList newest = NewestExport(found); !newest.empty()) return newest;
    throw InputError(fmt::format("{}: holds {} profiles, such as {} and {}; name one of them",
                                 origin, found.size(), Printable(found[0].string()),
                                 Printable(found[1].string())));
  }
  throw InputError(fmt::format(
      "{}: no kernels: found no run.json, kernel_details.csv, op_summary*.csv, OpBasicInfo*.csv or "
      "trace_view.json in it{}",
      origin,
      Named(files, "", ".db").empty() ? "" : "; it has a database, so export the profile as text"));
}

}  // namespace tilebench
