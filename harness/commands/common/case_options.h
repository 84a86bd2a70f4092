#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tilebench/commands/common/console.h"
#include "tilebench/commands/common/options.h"
#include "tilebench/runner/run_suite.h"
#include "tilebench/runner/suite.h"

namespace tilebench::cli {

// CASES... --set --filter --encoding --threads --timeout, for every command that takes cases.
struct CaseOptions {
  Selection selection;
  int64_t threads = 0;
  double timeout_seconds = kDefaultTimeoutSeconds;

  void Declare(
      Options& options, const std::string& sources = "CASES",
      const std::string& sources_help = "Case files, projects' folders, or shipped suites");
  // Only --threads and --timeout.
  void DeclareLimits(Options& options);

  // Whether the command line describes any case at all.
  [[nodiscard]] bool given() const {
    return !selection.sources.empty() || !selection.settings.empty();
  }
  // LoadCases. It also applies --threads to this process.
  [[nodiscard]] std::vector<Case> Load() const;
  // For a command that cannot work on a `program`. `why` says what it needs.
  [[nodiscard]] std::vector<Case> LoadWithoutPrograms(const std::string& why) const;
  // With the threads and the timeout filled in, and progress shown on `console`.
  [[nodiscard]] SuiteOptions ForSuite(Console& console) const;
};

}  // namespace tilebench::cli
