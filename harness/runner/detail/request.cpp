#include "tilebench/runner/detail/request.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/base/json_fields.h"
#include "tilebench/base/text.h"
#include "tilebench/ops/registry.h"
#include "tilebench/runner/case.h"
#include "tilebench/toolkit/compiler/custom_operation.h"

namespace tilebench {
namespace {

ParamValue ParseParam(const JsonField& field, const ParamSpec& spec) {
  if (std::holds_alternative<bool>(spec.fallback)) return field.AsBool();
  if (std::holds_alternative<int64_t>(spec.fallback)) return field.AsInt();
  if (std::holds_alternative<std::string>(spec.fallback)) return field.AsString();
  return field.AsInts();
}

Params ParseParams(const JsonField& field, const std::vector<ParamSpec>& specs) {
  std::vector<std::string> names;
  Params params;
  for (const ParamSpec& spec : specs) {
    names.push_back(spec.name);
    if (field.Has(spec.name)) params[spec.name] = ParseParam(field[spec.name], spec);
  }
  field.AllowOnly(names);
  return params;
}

// In a Request, an empty name stands for the default; a user who gives one meant something else.
std::string NonEmptyName(const JsonField& field) {
  std::string name = field.AsString();
  if (name.empty()) field.Fail("is empty; give a name, or leave the key out");
  return name;
}

// "params", "tuning", or null if no operator knows the key.
const char* SectionOfKey(const std::string& key) {
  for (const auto& operation : AllOperations()) {
    if (std::ranges::count(operation->ParamSpecs(), key, &ParamSpec::name) > 0) return "params";
    for (const auto& kernel : operation->kernels()) {
      if (std::ranges::count(KnobsOf(*kernel), key, &Knob::name) > 0) return "tuning";
    }
  }
  return nullptr;
}

}  // namespace

bool IsCustom(const JsonField& definition) {
  if (definition.Has("project")) return true;
  return !definition.Has("program") && definition["op"].AsString() == kCustomOperation;
}

std::shared_ptr<const Operation> OperationOf(const JsonField& definition) {
  const std::string wanted = definition["op"].AsString();
  std::vector<std::string> names;
  for (const auto& operation : AllOperations()) {
    names.push_back(operation->Name());
    if (names.back() == wanted) return operation;
  }
  names.emplace_back(kCustomOperation);
  definition["op"].Fail(UnknownName("operator", wanted, names));
}

void RequireCaseKeys(const JsonField& definition) {
  for (const std::string& key : definition.Keys()) {
    if (std::ranges::count(CaseKeys(), key) > 0) continue;
    if (const char* section = SectionOfKey(key)) {
      definition.Fail(fmt::format("unknown key '{0}'; did you mean '{1}.{0}'?", key, section));
    }
  }
  definition.AllowOnly(CaseKeys());
}

Request ParseRequest(const JsonField& definition, const Operation& operation) {
  Request request;
  if (definition.Has("params")) {
    request.params = ParseParams(definition["params"], operation.ParamSpecs());
  }
  if (definition.Has("device")) request.device = NonEmptyName(definition["device"]);
  if (definition.Has("dtype")) request.dtype = ParseName(definition["dtype"], ParseDType);
  if (definition.Has("kernel") && !definition["kernel"].json().is_object()) {
    request.kernel = NonEmptyName(definition["kernel"]);
  }
  if (definition.Has("tuning")) {
    const JsonField tuning = definition["tuning"];
    for (const std::string& knob : tuning.Keys()) {
      const JsonField value = tuning[knob];
      request.tuning[knob] = value.json().is_boolean() ? int64_t{value.AsBool()} : value.AsInt();
    }
  }
  return request;
}

}  // namespace tilebench
