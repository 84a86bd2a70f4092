#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tilebench/runner/source_lines.h"

// A kernel's source as it was when it ran, with the time of each line. It outlives edits of the
// files, so a later night can tell which lines moved, and a report can show them.
namespace tilebench {

// In a night's folder, and in that of an `ab`.
constexpr const char* kSourcesFile = "sources.json";

// One version of a file.
struct SourceText {
  std::string hash;
  std::shared_ptr<const std::vector<std::string>> lines;  // as ReadSourceText gives them
};

struct Listing {
  std::vector<SourceLine> lines;  // warm; none unless the case was timed by line
  // By SourceLine::file: the files that have a time, or that a finding or the message names.
  std::map<std::string, SourceText> texts;
};
// A text is stored by its hash alone. TextStore keeps the lines.
void ListFields(JsonFields& f, Listing& listing);

// The texts of many listings, each held once.
class TextStore {
 public:
  // Reads the files now. `kernel_files` are those that the kernel was built from.
  Listing ListingOf(const CaseResult& result, const std::set<std::filesystem::path>& kernel_files);

  // The key `texts` of a document that holds these listings. List it after them: reading fills in
  // their texts.
  static void List(JsonFields& f, const std::vector<Listing*>& listings);

 private:
  std::map<std::string, std::shared_ptr<const std::vector<std::string>>> by_hash_;
};

// The few lines that account for a change of `change_us` in a case's time, by their busy time and
// the largest move first. Lines are followed through a diff of the two versions.
std::vector<MovedLine> LinesBehindChange(const Listing& before, const Listing& after,
                                         double change_us);

// The content of kSourcesFile. Of a night, A is the baseline and B is tonight.
struct Sources {
  struct Arms {
    std::optional<Listing> a;
    std::optional<Listing> b;
  };
  std::map<std::string, Arms> cases;
};
void ListFields(JsonFields& f, Sources& sources);
// Without indentation, which would double its size.
void WriteSources(const Sources& sources, const std::filesystem::path& folder);
// Empty if the folder has no such file. Throws InputError.
Sources ReadSources(const std::filesystem::path& folder);

}  // namespace tilebench
