#include "tilebench/runner/detail/program_case.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "tilebench/base/text.h"
#include "tilebench/toolkit/compiler/custom_operation.h"
#include "tilebench/toolkit/program/user_program.h"

namespace tilebench {
namespace {

std::string DeviceOfProgram(const JsonField& definition) {
  return definition.Has("device") ? definition["device"].AsString()
                                  : MakeCustomOperation({}, {})->DefaultDevice();
}

}  // namespace

std::string NameOfProgram(const JsonField& definition) {
  constexpr size_t kMaxArgumentBytes = 100;
  const JsonField program = definition["program"];
  const std::vector<JsonField> sources = program["sources"].Items();
  std::string arguments;
  for (const JsonField& word :
       program.Has("args") ? program["args"].Items() : std::vector<JsonField>()) {
    arguments += '_' + (word.json().is_string() ? word.AsString() : word.json().dump());
  }
  const auto stem = [](const std::filesystem::path& path) { return path.stem().string(); };
  return fmt::format("{}{}_{}", sources.empty() ? kProgramOperation : stem(sources[0].AsString()),
                     StartOf(arguments, kMaxArgumentBytes), stem(DeviceOfProgram(definition)));
}

Plan PlanOfProgramCase(const JsonField& definition) {
  for (const std::string& key : definition.Keys()) {
    if (std::set<std::string>{"name", "program", "device", "allow_findings"}.contains(key)) {
      continue;
    }
    definition[key].Fail(
        "has no meaning beside `program`, whose own code makes the data, launches the kernels and "
        "checks the results; change it through `program.args` or `program.defines`");
  }
  return PlanOfProgram(definition["program"], DeviceOfProgram(definition));
}

std::vector<Finding> FindingsOfProgram(const ProgramOutcome& program,
                                       std::vector<Finding> of_launches) {
  for (Finding& finding : of_launches) {
    if (finding.place.launch < 0) continue;
    finding.message += "; launched as " + program.launches[finding.place.launch].place;
  }
  std::vector<Finding> findings = program.findings;
  std::ranges::move(of_launches, std::back_inserter(findings));
  std::set<std::string> seen;
  std::erase_if(findings, [&](const Finding& each) { return !seen.insert(each.message).second; });
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
  return findings;
}

std::pair<CaseStatus, std::string> StatusOfProgram(const ProgramOutcome& program,
                                                   const CaseResult& result,
                                                   const RunOptions& options) {
  if (program.was_stopped) return {CaseStatus::kFail, "the program did not run to its end"};
  if (program.exit_code != 0) {
    return {CaseStatus::kFail, fmt::format("the program exited with {}", program.exit_code)};
  }
  if (program.launches.empty()) return {CaseStatus::kUnverified, "it launched no kernel"};
  if (!result.timed()) return {CaseStatus::kFail, "the kernel did not run to its end"};
  if (!options.check_hazards) return {CaseStatus::kUnverified, kNotChecked};
  return {CaseStatus::kPass, ""};
}

}  // namespace tilebench
