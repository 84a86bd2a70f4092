#include "tilebench/times/records/read_profile.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>
#include <vector>

#include "tilebench/base/document_kind.h"
#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/text.h"
#include "tilebench/times/records/detail/readers.h"
#include "tilebench/times/records/run_file.h"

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

// Whether the file's name begins and ends so.
bool IsNamed(const std::filesystem::path& file, std::string_view prefix, std::string_view suffix) {
  const std::string name = file.filename().string();
  return name.starts_with(prefix) && name.ends_with(suffix);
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

// The CSV file in `file`'s folder whose name begins with `prefix`, or an empty path. Of several,
// it is the one with `file`'s time stamp, or else the last by name.
std::filesystem::path FindBeside(const std::filesystem::path& file, std::string_view prefix) {
  const PathList found =
      Named(FilesUnder(file.has_parent_path() ? file.parent_path() : ".", 0), prefix, ".csv");
  if (found.empty()) return {};
  const auto twin = std::ranges::find(found, StampOf(file), StampOf);
  return twin != found.end() ? *twin : found.back();
}

// The files that together hold the one profile under a profiler's output folder, in order. Throws
// InputError if it holds none, or several.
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

enum class Syntax { kCsv, kJsonObject, kJsonArray };

Syntax SyntaxOf(const TextReader& text) {
  std::string marks;  // the first two that are not white space
  for (const char c : text.Peek()) {
    if (static_cast<uint8_t>(c) > ' ') marks += c;
    if (marks.size() == 2) break;
  }
  if (marks.starts_with('{') || marks == "//" || marks == "/*") return Syntax::kJsonObject;
  return marks == "[{" || marks == "[]" ? Syntax::kJsonArray : Syntax::kCsv;
}

bool IsPresent(const std::filesystem::path& path) {
  std::error_code ignored;
  return exists(path, ignored);
}

Json ReadJsonObject(TextReader text) {
  std::string whole;
  while (!text.Peek().empty()) {
    whole += text.Next();
    if (std::ssize(whole) > kMaxResultBytes) throw TooLong(text.origin(), kMaxResultBytes);
  }
  // Google Benchmark writes these bare words for a counter's 0 / 0, though JSON has none of them.
  for (const std::string_view word : {"\": NaN", "\": -NaN", "\": Infinity", "\": -Infinity"}) {
    std::string null = "\":null";
    null.resize(word.size(), ' ');
    for (size_t at = whole.find(word); at != std::string::npos; at = whole.find(word, at)) {
      whole.replace(at, word.size(), null);
    }
  }
  return ParseJson(whole, text.origin());
}

CacheState CacheOfFolder(const std::filesystem::path& file) {
  const std::filesystem::path folder = absolute(file).lexically_normal().parent_path().filename();
  if (folder == "warm") return CacheState::kWarm;
  return folder == "cold" ? CacheState::kCold : CacheState::kUnknown;
}

// False if the folder has no warm/ or cold/ profile.
bool ReadCacheFolders(const std::filesystem::path& folder, ProfileBuilder& builder) {
  bool found = false;
  for (const CacheState cache : {CacheState::kWarm, CacheState::kCold}) {
    const std::filesystem::path file = folder / Name(cache) / "kernel_details.csv";
    if (!IsPresent(file)) continue;
    ReadLaunchTable(TextReader::OfFile(file, builder.decoding()), cache, builder);
    found = true;
  }
  return found;
}

void ReadRunJsonIn(const std::filesystem::path& folder, ProfileBuilder& builder) {
  const std::filesystem::path file = folder / kRunFile;
  if (!IsPresent(file)) return;
  const Json document = ReadResultFile(file);
  ReadRunDocument(JsonField(document, Printable(file.string())), builder);
}

void ReadCsvFile(const std::filesystem::path& file, TextReader text, ProfileBuilder& builder) {
  if (IsNamed(file, "aicore_intermediate", "_detail.csv")) {
    return ReadLegacyMindSpore(file, builder);
  }
  const Profile& profile = builder.profile();
  const size_t before = profile.launches.size();
  const CacheState cache = CacheOfFolder(file);
  ReadLaunchTable(std::move(text), cache, builder);
  if (profile.source == TimeSource::kModel && cache != CacheState::kUnknown) {
    ReadRunJsonIn(file.parent_path() / "..", builder);
  }
  if (IsNamed(file, "OpBasicInfo", ".csv") && profile.launches.size() == before + 1) {
    const std::filesystem::path pipes = FindBeside(file, "PipeUtilization");
    if (pipes.empty()) return;
    ReadPipeUtilization(TextReader::OfFile(pipes, builder.decoding()), builder);
  }
}

void ReadJsonObjectFile(const std::filesystem::path& file, TextReader text,
                        ProfileBuilder& builder) {
  const std::string origin = text.origin();
  const Json document = ReadJsonObject(std::move(text));
  if (document.contains("benchmarks")) return ReadGoogleBenchmark({document, origin}, builder);
  if (KindOfDocument(document) != DocumentKind::kRun) {
    throw InputError(fmt::format(
        "{}: is neither Google Benchmark's output nor a run.json{}", origin,
        document.contains("traceEvents") ? "; it is a trace, but not an Ascend profiler's"
                                         : "; if it holds cases, `tilebench run` them first"));
  }
  if (file.filename() == kRunFile) ReadCacheFolders(file.parent_path(), builder);
  ReadRunDocument({document, origin}, builder);
}

// A profiler's lesser file stands for the richer one beside it, if that is there.
std::filesystem::path MainFileFor(const std::filesystem::path& file) {
  std::filesystem::path main;
  if (IsNamed(file, "trace_view", ".json")) main = FindBeside(file, "kernel_details");
  if (IsNamed(file, "PipeUtilization", ".csv")) main = FindBeside(file, "OpBasicInfo");
  if (IsNamed(file, "op_statistic", ".csv")) main = FindBeside(file, "kernel_details");
  return main.empty() ? file : main;
}

void ReadProfileFile(const std::filesystem::path& file, ProfileBuilder& builder) {
  TextReader text = TextReader::OfFile(file, builder.decoding());
  switch (SyntaxOf(text)) {
    case Syntax::kCsv:
      return ReadCsvFile(file, std::move(text), builder);
    case Syntax::kJsonObject:
      return ReadJsonObjectFile(file, std::move(text), builder);
    case Syntax::kJsonArray:
      return ReadTraceEvents(std::move(text), builder);
  }
}

}  // namespace

Profile ReadProfile(const std::filesystem::path& path, const std::string& encoding) {
  ProfileBuilder builder(Printable(path.string()), encoding);
  if (std::error_code ignored; !is_directory(path, ignored)) {
    const std::filesystem::path file = IsPresent(path) ? MainFileFor(path) : path;
    if (file != path) builder.Note(fmt::format("read {} instead", file.filename().string()));
    ReadProfileFile(file, builder);
  } else if (ReadCacheFolders(path, builder) || IsPresent(path / kRunFile)) {
    ReadRunJsonIn(path, builder);
  } else {
    const std::vector<std::filesystem::path> files = FindProfileFiles(path);
    for (const std::filesystem::path& file : files) ReadProfileFile(file, builder);
    if (files.size() > 1) {
      builder.Note(fmt::format("joined {} files, from {} to {}", files.size(),
                               files.front().lexically_relative(path).string(),
                               files.back().lexically_relative(path).string()));
    }
  }
  return std::move(builder).Finish();
}

Profile ParseProfileCsv(std::string_view bytes, const std::string& origin) {
  ProfileBuilder builder(origin);
  ReadLaunchTable(TextReader::OfBytes(std::string(bytes), origin, builder.decoding()),
                  CacheState::kUnknown, builder);
  return std::move(builder).Finish();
}

Profile ProfileOfLaunches(std::span<const ModelledLaunch> warm,
                          std::span<const ModelledLaunch> cold, const std::string& origin) {
  if (warm.empty() && cold.empty()) return {.origin = origin, .source = TimeSource::kModel};
  ProfileBuilder builder(origin);
  ReadLaunchTable(TextReader::OfText(FormatKernelDetails(warm), origin), CacheState::kWarm,
                  builder);
  ReadLaunchTable(TextReader::OfText(FormatKernelDetails(cold), origin), CacheState::kCold,
                  builder);
  return std::move(builder).Finish();
}

bool LooksLikeProfile(const std::filesystem::path& path, const std::string& encoding) {
  if (!IsPresent(path)) return path.extension() == ".csv";
  if (std::error_code ignored; is_directory(path, ignored)) return true;
  TextReader text = TextReader::OfFile(path, {encoding});
  const Syntax syntax = SyntaxOf(text);
  if (syntax == Syntax::kCsv) return path.extension() != ".json";
  if (syntax == Syntax::kJsonArray) return text.Peek().find("\"ph\"") != std::string::npos;
  const Json document = ReadJsonObject(std::move(text));
  return document.contains("benchmarks") || KindOfDocument(document) == DocumentKind::kRun;
}

}  // namespace tilebench
