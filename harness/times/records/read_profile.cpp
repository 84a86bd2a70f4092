#include "tilebench/times/records/read_profile.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <fstream>
#include <utility>
#include <vector>

#include "tilebench/base/document_kind.h"
#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/text.h"
#include "tilebench/times/records/detail/profile_files.h"
#include "tilebench/times/records/detail/readers.h"
#include "tilebench/times/records/run_file.h"

namespace tilebench {
namespace {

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
  if (IsDatabase(file)) return ReadProfileDatabase(file, builder);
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

void ReadProfilerFolder(const std::filesystem::path& folder, std::optional<int32_t> wanted,
                        ProfileBuilder& builder) {
  const FoundProfiles found = FindProfileFiles(folder);
  const bool only_wanted = wanted && found.by_rank.contains(*wanted);
  for (const auto& [rank, files] : found.by_rank) {
    if (only_wanted && rank != wanted) continue;
    const size_t before = builder.profile().launches.size();
    builder.SetRank(rank);
    for (const std::filesystem::path& file : files) ReadProfileFile(file, builder);
    if (rank != kNoRank && builder.profile().launches.size() == before) {
      builder.Note(fmt::format("rank {} launched no kernel", rank));
    }
    if (files.size() > 1) {
      builder.Note(fmt::format("joined {} files, from {} to {}", files.size(),
                               files.front().lexically_relative(folder).string(),
                               files.back().lexically_relative(folder).string()));
    }
  }
  if (only_wanted) return;
  for (const std::string& note : found.notes) builder.Note(note);
}

}  // namespace

bool IsDatabase(const std::filesystem::path& file) {
  constexpr std::string_view kMagic = "SQLite format 3";
  // Reading the start of a pipe would use it up.
  if (std::error_code ignored; !is_regular_file(file, ignored)) return false;
  std::string start(kMagic.size(), '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start == kMagic || file.extension() == ".db";
}

Profile ReadProfile(const std::filesystem::path& path, const std::string& encoding,
                    std::optional<int32_t> rank) {
  ProfileBuilder builder(Printable(path.string()), encoding);
  if (std::error_code ignored; !is_directory(path, ignored)) {
    const std::filesystem::path file = IsPresent(path) ? MainFileFor(path) : path;
    if (file != path) builder.Note(fmt::format("read {} instead", file.filename().string()));
    if (IsPresent(file)) builder.SetRank(RankOfFile(file));
    ReadProfileFile(file, builder);
  } else if (ReadCacheFolders(path, builder) || IsPresent(path / kRunFile)) {
    ReadRunJsonIn(path, builder);
  } else {
    ReadProfilerFolder(path, rank, builder);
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
  if (!IsPresent(path)) return path.extension() == ".csv" || path.extension() == ".db";
  if (std::error_code ignored; is_directory(path, ignored) || IsDatabase(path)) return true;
  TextReader text = TextReader::OfFile(path, {encoding});
  const Syntax syntax = SyntaxOf(text);
  if (syntax == Syntax::kCsv) return path.extension() != ".json";
  if (syntax == Syntax::kJsonArray) return text.Peek().find("\"ph\"") != std::string::npos;
  const Json document = ReadJsonObject(std::move(text));
  return document.contains("benchmarks") || KindOfDocument(document) == DocumentKind::kRun;
}

}  // namespace tilebench
