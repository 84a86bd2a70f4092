#include "tilebench/runner/detail/naming.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tilebench/base/json_fields.h"
#include "tilebench/runner/detail/request.h"
#include "tilebench/toolkit/compiler/custom_operation.h"
#include "tilebench/toolkit/compiler/user_kernel.h"

namespace tilebench {
namespace {

// "1x2x2" for a list. A path stands for its file's name.
std::string Token(const Json& value) {
  if (value.is_string()) {
    const std::string text = value;
    return text.starts_with('/') ? std::filesystem::path(text).stem().string() : text;
  }
  if (!value.is_structured()) return value.dump();
  std::vector<std::string> parts;
  for (const Json& item : value) parts.push_back(Token(item));
  return fmt::to_string(fmt::join(parts, "x"));
}

std::string ParamLabel(const ParamSpec& spec, const ParamValue& value) {
  const Json json = std::visit([](const auto& held) { return Json(held); }, value);
  if (json.is_array() && spec.required) return Token(json);
  return json.is_string() ? spec.name + '-' + Token(json) : SweepLabel({spec.name}, json);
}

// A custom operator has no parameters: its outputs say what it is.
std::vector<std::string> OutputLabels(const JsonField& definition) {
  std::vector<std::string> labels;
  if (!definition.Has("outputs")) return labels;
  for (const std::string& name : definition["outputs"].Keys()) {
    const JsonField output = definition["outputs"][name];
    labels.push_back(output.Has("shape") ? name + Token(output["shape"].json()) : name);
  }
  return labels;
}

}  // namespace

std::string DerivedName(const JsonField& definition) {
  const bool custom = IsCustom(definition);
  const auto operation = custom ? MakeCustomOperation({}, {}) : OperationOf(definition);
  const Request request = ParseRequest(definition, *operation);
  const std::string device = request.device.empty() ? operation->DefaultDevice() : request.device;

  std::vector<std::string> parts = {operation->Name()};
  for (const ParamSpec& spec : operation->ParamSpecs()) {
    const auto given = request.params.find(spec.name);
    if (given == request.params.end() || (!spec.required && given->second == spec.fallback)) {
      continue;
    }
    parts.push_back(ParamLabel(spec, given->second));
  }
  if (custom) std::ranges::copy(OutputLabels(definition), std::back_inserter(parts));
  if (request.dtype) {
    parts.emplace_back(Name(*request.dtype));
  } else if (!custom) {
    const Device chip = AtField(definition, [&] { return LoadDevice(device); });
    parts.emplace_back(Name(operation->DefaultDType(chip)));
  }
  parts.push_back(Token(device));
  return fmt::to_string(fmt::join(parts, "_"));
}

bool ShowsInDerivedName(const KeyPath& key) {
  return key[0] == "op" || key[0] == "params" || key[0] == "dtype" || key[0] == "device";
}

std::string SweepLabel(const KeyPath& key, const Json& value) {
  if (value.is_string()) return Token(value);
  if (value.is_null() || value.empty()) return "default";
  if (value.is_boolean()) return value.get<bool>() ? key.back() : "no_" + key.back();
  if (!value.is_object()) return key.back() + Token(value);
  std::vector<std::string> parts;
  for (const auto& item : value.items()) {
    if (item.key() != kTilingFolder) parts.push_back(SweepLabel({item.key()}, item.value()));
  }
  return fmt::to_string(fmt::join(parts, "_"));
}

}  // namespace tilebench
