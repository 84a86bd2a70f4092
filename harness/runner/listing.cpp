#include "tilebench/runner/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

#include "tilebench/base/files.h"
#include "tilebench/base/hash.h"
#include "tilebench/runner/line_diff.h"

namespace tilebench {
namespace {

constexpr int kSourcesFormat = 1;

std::string FileNameOf(const std::filesystem::path& file) { return file.filename(); }

// The file of `after` that `file` became: the same, one that moved, or the only new one.
std::optional<std::string> LaterFileOf(const std::string& file, const Listing& before,
                                       const Listing& after) {
  if (after.texts.contains(file)) return file;
  std::vector<std::string> fresh;
  for (const auto& [name, text] : after.texts) {
    if (before.texts.contains(name)) continue;
    if (FileNameOf(name) == FileNameOf(file)) return name;
    fresh.push_back(name);
  }
  const bool one_went = before.texts.size() == after.texts.size() && fresh.size() == 1;
  return one_went ? std::optional(fresh[0]) : std::nullopt;
}

std::map<LinePlace, LinePlace> FollowLines(const Listing& before, const Listing& after) {
  std::map<LinePlace, LinePlace> became;
  for (const auto& [file, text] : before.texts) {
    const std::optional<std::string> later = LaterFileOf(file, before, after);
    if (!later) continue;
    const std::vector<int> indices = MatchLines(*text.lines, *after.texts.at(*later).lines);
    for (int index = 0; index < std::ssize(indices); ++index) {
      if (indices[index] >= 0) became[{file, index + 1}] = {*later, indices[index] + 1};
    }
  }
  return became;
}

}  // namespace

void ListFields(JsonFields& f, Listing& listing) {
  f.Keyed("files", listing.texts, [](JsonFields& f, std::string& file, SourceText& text) {
    f("file", file);
    f("hash", text.hash);
  });
  f.List("lines", listing.lines, [](JsonFields& f, SourceLine& line) {
    ListFields(f, line);
    f("critical_us", line.critical_us);
    f.Enum("core", line.core, CoreKind::kDsp);
    f.Enum("pipe", line.pipe, Pipe::kFixpipe);
  });
}

Listing TextStore::ListingOf(const CaseResult& result,
                             const std::set<std::filesystem::path>& kernel_files) {
  Listing listing = {SourceLinesOf(result.timing.warm, result)};
  std::set<std::string> files;
  std::set<std::string> file_names;
  for (SourceLine& line : listing.lines) {
    for (double* us : {&line.busy_us, &line.stall_us, &line.startup_us, &line.critical_us}) {
      *us = std::round(*us * 1e4) / 1e4;  // to keep stored numbers short
    }
    if (line.line > 0 && files.insert(line.file).second) file_names.insert(FileNameOf(line.file));
  }
  std::string said = result.message;
  for (const Finding& finding : result.findings) said += finding.message;
  for (const std::filesystem::path& file : kernel_files) {
    const std::string name = FileNameOf(file);
    if (!file_names.contains(name) && said.find(name + ':') != std::string::npos) {
      files.insert(file);
    }
  }
  for (const std::string& file : files) {
    std::vector<std::string> lines = ReadSourceText(file, result);
    if (lines.empty()) continue;
    const std::string hash = HashOf(fmt::to_string(fmt::join(lines, "\n")));
    auto& shared = by_hash_[hash];
    if (!shared) shared = std::make_shared<std::vector<std::string>>(std::move(lines));
    listing.texts[file] = {hash, shared};
  }
  return listing;
}

void TextStore::List(JsonFields& f, const std::vector<Listing*>& listings) {
  TextStore store;
  for (const Listing* listing : f.reading() ? std::vector<Listing*>() : listings) {
    for (const auto& [file, text] : listing->texts) store.by_hash_[text.hash] = text.lines;
  }
  if (f.Has("texts", !store.by_hash_.empty())) {
    f.Keyed("texts", store.by_hash_, [](JsonFields& f, std::string& hash, auto& shared) {
      std::vector<std::string> lines = shared ? *shared : std::vector<std::string>();
      f("hash", hash);
      f("lines", lines);
      if (f.reading()) shared = std::make_shared<std::vector<std::string>>(std::move(lines));
    });
  }
  if (!f.reading()) return;
  for (Listing* listing : listings) {
    for (auto& [file, text] : listing->texts) text.lines = store.by_hash_[text.hash];
    std::erase_if(listing->texts, [](const auto& entry) { return !entry.second.lines; });
  }
}

std::vector<MovedLine> LinesBehindChange(const Listing& before, const Listing& after,
                                         double change_us) {
  constexpr double kLeastPart = 0.05;  // of the change, for a line to be named
  constexpr double kLeastUs = 0.005;
  constexpr size_t kMostLines = 8;
  if (before.lines.empty() || after.lines.empty()) return {};
  std::vector<MovedLine> moved =
      MovedLines(before.lines, after.lines, &SourceLine::busy_us,
                 std::max(kLeastPart * std::abs(change_us), kLeastUs), FollowLines(before, after));
  moved.resize(std::min(moved.size(), kMostLines));
  // A line that was edited may no longer take any time, and then has its earlier text.
  for (MovedLine& one : moved) {
    const auto text = after.texts.find(one.line.file);
    if (one.removed || text == after.texts.end()) continue;
    const std::vector<std::string>& lines = *text->second.lines;
    if (one.line.line < 1 || one.line.line > std::ssize(lines)) continue;
    one.line.text = boost::trim_left_copy(lines[one.line.line - 1]);
  }
  return moved;
}

void ListFields(JsonFields& f, Sources& sources) {
  f.Header("sources", kSourcesFormat);
  f.Keyed("cases", sources.cases, [](JsonFields& f, std::string& name, Sources::Arms& arms) {
    f("name", name);
    f("a", arms.a);
    f("b", arms.b);
  });
  std::vector<Listing*> listings;
  for (auto& [name, arms] : sources.cases) {
    if (arms.a) listings.push_back(&*arms.a);
    if (arms.b) listings.push_back(&*arms.b);
  }
  TextStore::List(f, listings);
}

void WriteSources(const Sources& sources, const std::filesystem::path& folder) {
  const std::string text =
      ToJson(sources).dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
  WriteFileAtomically(folder / kSourcesFile, {text, "\n"});
}

Sources ReadSources(const std::filesystem::path& folder) {
  if (std::error_code ignored; !exists(folder / kSourcesFile, ignored)) return {};
  return ReadDocument<Sources>(folder / kSourcesFile);
}

}  // namespace tilebench
