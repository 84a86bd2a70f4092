#pragma once

#include <map>
#include <string>

#include "tilebench/commands/nightly/snapshot.h"
#include "tilebench/runner/prepared_suite.h"

namespace tilebench {

// The baseline as tonight's cases are held to it.
struct MatchedBaseline {
  Snapshot times;  // under tonight's names, and without the cases whose tensors changed
  std::map<std::string, std::string> renamed = {};   // by tonight's name: the earlier one
  std::map<std::string, std::string> reshaped = {};  // by name: the earlier tensors
};

// A name that `filter` leaves out has not gone, so no case was renamed from it.
MatchedBaseline MatchBaseline(Snapshot baseline, const PreparedSuite& suite,
                              const std::string& filter);

}  // namespace tilebench
