#include "tilebench/runner/detail/project_types.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "tilebench/runner/detail/project_case.h"
#include "tilebench/toolkit/project/signatures.h"

namespace tilebench {
namespace {

// Types, by the name of the input.
using TypeChoice = std::vector<std::pair<std::string, std::string>>;

std::vector<TypeChoice> TypeChoices(const JsonField& definition, std::set<std::string>& unknown) {
  const auto project = ProjectOf(definition);
  const project::Definition& op = project->definition();
  const project::Call call = {StatedInputs(definition, op)};
  std::vector<TypeChoice> choices;
  for (const size_t signature : project::MatchingSignatures(op, call)) {
    TypeChoice choice;
    bool is_known = true;
    for (size_t at = 0; at < op.inputs.size(); ++at) {
      const auto is_typed = [](const project::Operand& input) { return !input.dtype.empty(); };
      if (op.inputs[at].dtypes.empty() || std::ranges::all_of(call.inputs[at], is_typed)) continue;
      const std::string& dtype = op.inputs[at].dtypes[signature];
      choice.emplace_back(op.inputs[at].name, dtype);
      if (project::IsKnownType(dtype)) continue;
      is_known = false;
      unknown.insert(dtype);
    }
    if (is_known && std::ranges::count(choices, choice) == 0) choices.push_back(choice);
  }
  return choices;
}

// One type if all have it, and otherwise each input's.
std::string SuffixOf(const TypeChoice& choice) {
  std::string suffix;
  bool is_uniform = true;
  for (const auto& [input, dtype] : choice) {
    suffix += '_' + dtype;
    is_uniform = is_uniform && dtype == choice[0].second;
  }
  return is_uniform ? '_' + choice[0].second : suffix;
}

}  // namespace

std::vector<Json> WithEachType(const JsonField& definition,
                               const std::function<void(const std::string&)>& warn) {
  std::set<std::string> unknown;
  std::vector<TypeChoice> choices;
  try {
    if (IsProjectCase(definition) && !definition.Has("dtype")) {
      choices = TypeChoices(definition, unknown);
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): preparing the case reports it
  }
  if (!unknown.empty() && warn) {
    warn(fmt::format("{} is not run in {}, of which tilebench has no tensors",
                     definition["name"].AsString(), fmt::join(unknown, " or ")));
  }
  if (choices.size() < 2) return std::vector<Json>(1, definition.json());

  std::vector<Json> cases;
  for (const TypeChoice& choice : choices) {
    Json& each = cases.emplace_back(definition.json());
    each["name"] = definition["name"].AsString() + SuffixOf(choice);
    for (const auto& [input, dtype] : choice) {
      Json& entry = each["inputs"][input];
      if (entry.is_object()) entry.emplace("dtype", dtype);
      for (size_t index = 0; entry.is_array() && index < entry.size(); ++index) {
        entry[index].emplace("dtype", dtype);
      }
    }
  }
  return cases;
}

}  // namespace tilebench
