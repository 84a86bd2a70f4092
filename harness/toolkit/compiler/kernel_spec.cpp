#include "tilebench/toolkit/compiler/kernel_spec.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/base/text.h"
#include "tilebench/toolkit/compiler/user_kernel.h"

namespace tilebench::loader {
namespace {

namespace fs = std::filesystem;

fs::path ExistingPath(const JsonField& field, const fs::path& folder, fs::file_type type) {
  const fs::path path = folder / field.AsString();
  std::error_code ignored;
  if (fs::status(path, ignored).type() != type) {
    field.Fail(fmt::format("there is no {} '{}'; paths are relative to the case's file",
                           type == fs::file_type::directory ? "folder" : "file",
                           Printable(path.string())));
  }
  // A source that is a link finds its headers beside the link, as it does for a compiler.
  if (type == fs::file_type::directory) return fs::canonical(path);
  return fs::canonical(path.parent_path()) / path.filename();
}

std::vector<JsonField> ItemsAt(const JsonField& kernel, const char* key) {
  return kernel.Has(key) ? kernel[key].Items() : std::vector<JsonField>();
}

LaunchKind ParseCore(const JsonField& core) {
  constexpr LaunchKind kKinds[] = {LaunchKind::kVector, LaunchKind::kCube, LaunchKind::kMix};
  return kKinds[core.AsChoice("core", {"vector", "cube", "mix"})];
}

bool IsFunctionName(std::string_view entry) {
  const std::string_view name = entry.substr(0, entry.find('<'));
  return !name.empty() && !IsDigit(name[0]) && name[0] != ' ' &&
         entry.find_first_of("\r\n;#") == std::string::npos &&
         std::ranges::all_of(
             name, [](char c) { return IsIdentifierCharacter(c) || c == ':' || c == ' '; });
}

std::string ParseEntry(const JsonField& kernel, const fs::path& source) {
  if (!kernel.Has("entry")) {
    return IsFunctionName(source.stem().string()) ? source.stem() : "kernel";
  }
  std::string entry = kernel["entry"].AsString();
  if (!IsFunctionName(entry)) {
    kernel.Fail(fmt::format(
        "'{}' cannot be the kernel function's name; set `entry` to one such as add or add<half, 8>",
        Printable(entry)));
  }
  return entry;
}

Argument ParseArgument(const JsonField& argument) {
  if (argument.json().is_null()) return std::string();
  if (argument.json().is_object()) return ParseScalar(argument);
  if (argument.json().is_array()) {
    TensorList list;
    for (const JsonField& name : argument.Items()) list.push_back(name.AsString());
    return list;
  }
  if (!argument.json().is_string() || argument.AsString().empty()) {
    argument.Fail(
        "expected a tensor's name, a list of names, null, or a number such as "
        R"({"type": "uint32", "value": 8})");
  }
  return argument.AsString();
}

std::vector<std::string> MacroNames(const JsonField& object) {
  std::vector<std::string> names = object.Keys();
  for (const std::string& name : names) {
    if (!IsIdentifier(name)) object[name].Fail("a macro's name must be a C identifier");
  }
  return names;
}

std::optional<std::string> ParseDefine(const JsonField& value) {
  if (value.json().is_null()) return std::nullopt;
  if (value.json().is_boolean()) return value.AsBool() ? "1" : "0";
  if (value.json().is_number()) return value.json().dump();
  std::string text = value.AsString();
  if (text.find_first_of("\r\n") != std::string::npos || text.ends_with('\\')) {
    value.Fail("a macro's value must fit on one line");
  }
  return text;
}

void ParseKnobs(const JsonField& kernel, KernelSpec& spec) {
  const JsonField knobs = kernel["knobs"];
  for (const std::string& name : MacroNames(knobs)) {
    if (name == kBlockDim) knobs[name].Fail("every kernel has this knob already");
    Knob knob{name, "a macro of the kernel's source", INT32_MIN, INT32_MAX};
    for (const JsonField& item : knobs[name].Items()) {
      knob.candidates.push_back(item.AsInt(knob.min, knob.max));
    }
    if (knob.candidates.empty()) knobs[name].Fail("list at least one value to try");
    spec.defines.erase(name);
    const bool is_given = kernel.Has("defines") && kernel["defines"].Has(name) &&
                          !kernel["defines"][name].json().is_null();
    spec.knob_defaults[name] =
        is_given ? kernel["defines"][name].AsInt(knob.min, knob.max) : knob.candidates[0];
    spec.knobs.push_back(std::move(knob));
  }
}

}  // namespace

bool IsTensor(const Argument& argument, std::string_view name) {
  const auto* tensor = std::get_if<std::string>(&argument);
  return tensor != nullptr && *tensor == name;
}

std::vector<std::string> TensorsIn(const std::vector<Argument>& args) {
  std::vector<std::string> names;
  for (const Argument& argument : args) {
    if (const auto* list = std::get_if<TensorList>(&argument)) {
      names.insert(names.end(), list->begin(), list->end());
    } else if (const auto* name = std::get_if<std::string>(&argument); name && !name->empty()) {
      names.push_back(*name);
    }
  }
  return names;
}

std::vector<std::string> HostTiling::Keys() {
  return {"tiling", "tiling_key", kBlockDim, "workspace_bytes"};
}

void HostTiling::Read(const JsonField& object) {
  constexpr int64_t kMaxWorkspaceBytes = int64_t{1} << 48;
  if (object.Has("tiling")) tiling = ParseTiling(object["tiling"]);
  if (object.Has("tiling_key")) {
    const JsonField key = object["tiling_key"];
    tiling_key = key.json().is_number_unsigned() ? key.json().get<uint64_t>() : key.AsInt(0);
  }
  if (object.Has(kBlockDim)) block_dim = object[kBlockDim].AsInt(1, kMaxBlockDim);
  if (object.Has("workspace_bytes")) {
    workspace_bytes = object["workspace_bytes"].AsInt(0, kMaxWorkspaceBytes);
  }
}

void ReadBuildKeys(const JsonField& kernel, KernelSpec& spec) {
  if (kernel.Has("core")) spec.kind = ParseCore(kernel["core"]);
  if (kernel.Has("defines")) {
    for (const std::string& name : MacroNames(kernel["defines"])) {
      spec.defines[name] = ParseDefine(kernel["defines"][name]);
    }
  }
  std::vector<fs::path> folders;
  for (const JsonField& path : ItemsAt(kernel, "include_dirs")) {
    folders.push_back(ExistingPath(path, spec.folder, fs::file_type::directory));
  }
  spec.include_dirs.insert(spec.include_dirs.begin(), folders.begin(), folders.end());
  for (const JsonField& flag : ItemsAt(kernel, "cxxflags")) {
    spec.cxxflags.push_back(flag.AsString());
  }
  if (kernel.Has("auto_sync")) spec.auto_sync = kernel["auto_sync"].AsBool();
  if (kernel.Has("knobs")) ParseKnobs(kernel, spec);
}

KernelSpec ParseKernelSpec(const JsonField& kernel, const fs::path& folder) {
  std::vector<std::string> keys = HostTiling::Keys();
  keys.insert(keys.begin(), {"source", "entry", "core", "args", "defines", "include_dirs",
                             "cxxflags", "knobs", "tiling_command", kTilingFolder, "tiling_struct",
                             "auto_sync", "system_workspace", "zero_workspace"});
  kernel.AllowOnly(keys);

  KernelSpec spec;
  spec.folder = fs::absolute(folder.empty() ? "." : folder);
  spec.source = ExistingPath(kernel["source"], spec.folder, fs::file_type::regular);
  spec.entry = ParseEntry(kernel, spec.source);
  spec.guesses_entry = !kernel.Has("entry");
  ReadBuildKeys(kernel, spec);
  if (kernel.Has("args")) spec.args.emplace();
  for (const JsonField& argument : ItemsAt(kernel, "args")) {
    spec.args->push_back(ParseArgument(argument));
  }
  spec.system_workspace = kernel.Has("system_workspace") && kernel["system_workspace"].AsBool();
  spec.zero_workspace = kernel.Has("zero_workspace") && kernel["zero_workspace"].AsBool();

  spec.host.Read(kernel);
  if (kernel.Has("tiling_struct")) {
    spec.tiling_struct = kernel["tiling_struct"].AsString();
    if (!IsIdentifier(spec.tiling_struct)) kernel["tiling_struct"].Fail("expected a C identifier");
  }
  for (const JsonField& word : ItemsAt(kernel, "tiling_command")) {
    spec.tiling_command.push_back(word.AsString());
  }
  if (kernel.Has("tiling_command") && spec.tiling_command.empty()) {
    kernel["tiling_command"].Fail(
        R"(expected a program and its arguments: ["python3", "tile.py"])");
  }
  return spec;
}

}  // namespace tilebench::loader
