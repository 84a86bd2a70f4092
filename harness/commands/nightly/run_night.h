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
  std::vector<std::string> notes = {};  // on the request, for the night to repeat
  Warn warn = [](const std::string&) {};
};

// Each gates one night and stores it, with its reports, in the history. A case that cannot be
// prepared is that case's error. They throw InputError with no night stored.
Night RunNight(const std::vector<Case>& cases, const NightOptions& options);
Night RunNight(Profile profile, const NightOptions& options);

}  // namespace tilebench
