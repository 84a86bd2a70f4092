#include "tilebench/times/analysis/case_notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "tilebench/base/text.h"

namespace tilebench {

std::vector<std::string> NotesOn(const Profile& profile) {
  std::vector<std::string> notes = profile.notes;
  std::vector<std::string> failed;
  std::set<std::string> uncalibrated;
  for (const auto& [name, facts] : profile.cases) {
    if (facts.failed) failed.push_back(name);
    if (!facts.calibrated) uncalibrated.insert(facts.device);
  }
  if (!failed.empty()) notes.push_back("failed, so their times mean nothing: " + FewOf(failed));
  if (!uncalibrated.empty()) {
    notes.push_back(fmt::format("timing is uncalibrated on {}", fmt::join(uncalibrated, ", ")));
  }
  return notes;
}

}  // namespace tilebench
