#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tilebench/base/text_reader.h"
#include "tilebench/runner/case.h"

namespace tilebench {

// In one suite, sweeps included.
constexpr int64_t kMaxCases = 100'000;

// Which cases a command line asks for.
struct Selection {
  std::vector<std::string> sources;  // case files and tables, projects' folders, or shipped suites
  std::vector<std::string> settings = {};  // KEY=VALUE for every case; alone, they describe one
  std::string filter = {};                 // a regular expression to be found in a case's name
  Decoding decoding = {};
  // Told what a project or a table has to leave out.
  std::function<void(const std::string&)> warn = {};
};

// In order, with unique names, and never empty. Throws InputError.
std::vector<Case> LoadCases(const Selection& selection);

std::vector<std::string> ShippedSuiteNames();
std::filesystem::path ShippedSuitePath(const std::string& name);

// The text of a case file that gives these cases back, if it is saved in `folder`.
std::string FormatSuite(const std::vector<Case>& cases, const std::filesystem::path& folder);

}  // namespace tilebench
