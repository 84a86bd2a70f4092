#include "tilebench/runner/detail/case_name.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/base/json_fields.h"
#include "tilebench/runner/detail/program_case.h"
#include "tilebench/runner/detail/request.h"
#include "tilebench/toolkit/compiler/custom_operation.h"
#include "tilebench/toolkit/compiler/user_kernel.h"

namespace tilebench {
namespace {

// "1x2x2" for a list. A path stands for its file's name, and any key or function in it.
std::string Token(const Json& value) {
  if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    if (!text.starts_with('/')) return text;
    const auto [file, part] = SplitFunction(text);
    return std::filesystem::path(file).stem().string() + (part.empty() ? "" : '-' + part);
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

// A custom operator has no parameters. Its reference and inputs say what it is, or else its
// outputs.
std::vector<std::string> CustomLabels(const JsonField& definition) {
  std::vector<std::string> labels;
  if (definition.Has("reference")) {
    const JsonField reference = definition["reference"];
    const JsonField named = reference.json().is_object() ? reference["function"] : reference;
    labels.push_back(SplitFunction(named.AsString()).second);
  }
  const char* section = labels.empty() ? "outputs" : "inputs";
  if (!definition.Has(section)) return labels;
  for (const std::string& name : definition[section].Keys()) {
    const JsonField tensor = definition[section][name];
    labels.push_back(tensor.Has("shape") ? name + Token(tensor["shape"].json()) : name);
  }
  return labels;
}

// Its folder, and then what the case says of each input and attribute.
std::string NameOfProjectCase(const JsonField& definition) {
  const std::filesystem::path folder = definition["project"].AsString();
  std::string name = (folder.has_filename() ? folder : folder.parent_path()).filename();
  const Json& given = definition.json();
  for (const std::string& input :
       definition.Has("inputs") ? definition["inputs"].Keys() : KeyPath()) {
    const Json& entry = given["inputs"][input];
    const Json& first = entry.is_array() && !entry.empty() ? entry[0] : entry;
    name += '_' + input + (first.contains("shape") ? Token(first["shape"]) : "");
    if (first.contains("dtype")) name += '_' + Token(first["dtype"]);
  }
  const Json attrs = AttrsOf(definition);
  for (const auto& item : attrs.items()) name += '_' + SweepLabel({item.key()}, item.value());
  for (const char* key : {"dtype", "device"}) {
    if (given.contains(key)) name += '_' + Token(given[key]);
  }
  return name;
}

}  // namespace

std::string DerivedName(const JsonField& definition) {
  if (IsProgram(definition)) return NameOfProgram(definition);
  if (definition.Has("project")) return NameOfProjectCase(definition);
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
  if (custom) std::ranges::copy(CustomLabels(definition), std::back_inserter(parts));
  if (request.dtype) {
    parts.emplace_back(Name(*request.dtype));
  } else if (!custom) {
    const Device chip = AtField(definition, [&] { return LoadDevice(device); });
    parts.emplace_back(Name(operation->DefaultDType(chip)));
  }
  parts.push_back(Token(device));
  return fmt::to_string(fmt::join(parts, "_"));
}

bool ShowsInDerivedName(const JsonField& definition, const KeyPath& key) {
  if (definition.Has("project") &&
      (KeyMatches(key, "attrs.*") || KeyMatches(key, "inputs.*.shape") ||
       KeyMatches(key, "inputs.*.dtype"))) {
    return true;
  }
  if (KeyMatches(key, "program.args")) return true;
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
