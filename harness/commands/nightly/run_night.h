#pragma once

#include <filesystem>
#include <vector>

#include "tilebench/commands/nightly/gate.h"
#include "tilebench/commands/nightly/history.h"

namespace tilebench {

struct NightOptions {
  std::filesystem::path history;
  GateOptions gate = {};
  SuiteOptions suite = {};
  std::filesystem::path run = {};  // a run folder of the same cases, to be gated in their place
  bool figures = true;             // in the report
  Warn warn = [](const std::string&) {};
};

// Each gates one night and stores it, with its reports, in the history. They throw InputError with
// nothing stored.
Night RunNight(const std::vector<PreparedCase>& cases, const NightOptions& options);
Night RunNight(Profile profile, const NightOptions& options);

}  // namespace tilebench
