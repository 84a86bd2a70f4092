#include "tilebench/commands/nightly/earlier_run.h"

#include <fmt/core.h>

#include <map>

#include "tilebench/base/error.h"
#include "tilebench/base/regex.h"
#include "tilebench/base/text.h"

namespace tilebench {

Run ReadRunOf(const std::vector<PreparedCase>& cases, const std::filesystem::path& folder,
              const std::string& filter) {
  const auto refuse = [&](std::string_view why, std::string_view name) {
    throw InputError(fmt::format("{}: {} '{}'; give --run a whole run of the same CASES",
                                 Printable(folder.string()), why, Printable(name)));
  };
  Run run = ReadRun(folder);
  if (run.shard && run.shard->count > 1) {
    throw InputError(Printable(folder.string()) +
                     ": is one shard; `tilebench merge` them all first");
  }
  const Regex wanted(filter, "--filter");
  std::map<std::string, CaseResult> by_name;
  for (CaseResult& result : run.cases) {
    if (wanted.FoundIn(result.name)) by_name.emplace(std::string(result.name), std::move(result));
  }
  run = {.provenance = run.provenance};
  for (const PreparedCase& prepared : cases) {
    const std::string& name = prepared.spec().name();
    auto entry = by_name.extract(name);
    if (entry.empty()) refuse("lacks the case", name);
    const CaseResult& result = entry.mapped();
    const Plan& plan = prepared.plan();
    if (result.device_fingerprint != plan.param.device.fingerprint) {
      refuse("had another device model for", name);
    }
    if (result.kernel != plan.kernel->Name() || result.tuning != plan.info.tuning) {
      refuse("had another kernel or tuning for", name);
    }
    run.cases.push_back(std::move(entry.mapped()));
  }
  if (!by_name.empty()) refuse("also holds the case", by_name.begin()->first);
  return run;
}

}  // namespace tilebench
