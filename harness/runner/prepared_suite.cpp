#include "tilebench/runner/prepared_suite.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/base/hash.h"
#include "tilebench/runner/interruption.h"

namespace tilebench {

std::vector<CaseResult> PreparedSuite::WithErrors(std::vector<CaseResult> results) const {
  std::vector<CaseResult> all;
  all.reserve(size());
  auto next = results.begin();
  for (const auto& [place, error] : errors) {
    while (all.size() < place) all.push_back(std::move(*next++));
    all.push_back(error);
  }
  std::move(next, results.end(), std::back_inserter(all));
  return all;
}

PreparedSuite PrepareSuite(const std::vector<Case>& cases, const PrepareOptions& options) {
  PreparedSuite suite = {.specs = cases};
  for (size_t place = 0; place < cases.size(); ++place) {
    try {
      PreparedCase prepared(cases[place]);
      if (options.check_memory) prepared.RequireMemory();
      suite.cases.push_back(std::move(prepared));
    } catch (const InputError& error) {
      ThrowIfInterrupted();  // a compiler that Ctrl-C ended is no fault of the case
      if (!options.contains || !options.contains(error)) throw;
      suite.errors[place] = UnpreparedResult(cases[place], error.what());
    }
  }
  return suite;
}

CaseResult UnpreparedResult(const Case& spec, std::string message) {
  // The definition may be what is wrong, so any of its keys may hold anything.
  const auto stated = [&](const char* pointer) -> std::string {
    const Json::json_pointer key(pointer);
    const Json& definition = spec.definition();
    return definition.contains(key) && definition[key].is_string() ? definition[key] : "";
  };
  if (const std::string label = spec.Label() + ": "; message.starts_with(label)) {
    message.erase(0, label.size());
  }
  return {.name = spec.name(),
          .op = stated("/op"),
          .kernel = stated("/kernel") + stated("/kernel/entry"),
          .dtype = stated("/dtype"),
          .device = stated("/device"),
          .timing_model = std::to_string(kTimingModelVersion),
          .definition = std::make_shared<Json>(spec.definition()),
          .arguments = spec.ShortArguments(),
          .status = CaseStatus::kError,
          .message = std::move(message)};
}

std::vector<CaseResult> RunSuite(const PreparedSuite& suite, const SuiteOptions& options) {
  return suite.WithErrors(RunSuite(suite.cases, options));
}

PreparedSuite TakeShard(const PreparedSuite& suite, Shard& shard, const RunOptions& options) {
  PreparedSuite taken = {TakeShard(suite.cases, shard, options)};
  shard.suite_size = suite.size();
  for (const auto& [place, error] : suite.errors) {
    shard.suite = HashOf(shard.suite + std::to_string(place) + error.name);
    // The positions so far leave this error out.
    const auto later = std::ranges::lower_bound(shard.positions, static_cast<int64_t>(place));
    std::for_each(later, shard.positions.end(), [](int64_t& position) { ++position; });
    if (shard.index != 0) continue;
    taken.errors[later - shard.positions.begin()] = error;
    shard.positions.insert(later, static_cast<int64_t>(place));
  }
  return taken;
}

}  // namespace tilebench
