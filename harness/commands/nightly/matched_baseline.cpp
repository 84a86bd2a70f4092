#include "tilebench/commands/nightly/matched_baseline.h"

#include "tilebench/base/regex.h"

namespace tilebench {

MatchedBaseline MatchBaseline(Snapshot baseline, const PreparedSuite& suite,
                              const std::string& filter) {
  const Regex wanted(filter, "--filter");
  std::map<std::string, std::string> identities;
  for (const auto& [name, times] : baseline.cases) {
    if (wanted.FoundIn(name)) identities[name] = times.identity;
  }
  MatchedBaseline matched = {std::move(baseline), RenamedCases(identities, suite.specs)};
  for (const auto& [name, earlier] : matched.renamed) matched.times.Rename(earlier, name);
  for (const PreparedCase& prepared : suite.cases) {
    const std::string& name = prepared.spec().name();
    const CaseTimes* before = matched.times.Find(name);
    if (!before || before->tensors.empty() || before->tensors == prepared.Tensors()) continue;
    matched.reshaped[name] = before->tensors;
    matched.times.cases.erase(name);
  }
  return matched;
}

}  // namespace tilebench
