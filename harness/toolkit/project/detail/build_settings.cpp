#include "tilebench/toolkit/project/detail/build_settings.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/base/json.h"
#include "tilebench/base/letter_case.h"
#include "tilebench/toolkit/compiler/cmake_script.h"
#include "tilebench/toolkit/project/messages.h"

namespace tilebench::project {
namespace {

namespace fs = std::filesystem;

constexpr const char* kScriptFolders[] = {".", "op_host", "op_kernel"};
constexpr const char* kRepositoryConfig = "scripts/kernel/binary_config/ascendc_config.json";

// Options that concern only the vendor's code generator are passed over.
void ApplyOption(const std::string& option, const fs::path& folder, loader::KernelSpec& spec) {
  const size_t equals = std::min(option.find('='), option.size());
  const std::string value = equals < option.size() ? option.substr(equals + 1) : "1";
  spec.auto_sync = AutoSyncIn(option).value_or(spec.auto_sync);
  if (option.starts_with("-D") && loader::IsIdentifier(option.substr(2, equals - 2))) {
    spec.defines[option.substr(2, equals - 2)] = value;
  }
  if (std::error_code ignored;
      option.starts_with("-I") && is_directory(folder / option.substr(2), ignored)) {
    spec.include_dirs.push_back(canonical(folder / option.substr(2)));
  }
}

// A setting is a value, or an object with one for each chip.
const Json& SettingFor(const Json& entry, const char* key, const std::string& chip) {
  static const Json none;
  if (!entry.contains(key)) return none;
  if (!entry[key].is_object()) return entry[key];
  return entry[key].contains(chip) ? entry[key][chip] : none;
}

void ApplyRepositoryConfig(const SourceTree& tree, const std::string& op, const std::string& chip,
                           loader::KernelSpec& spec) {
  const fs::path file = tree.root() / kRepositoryConfig;
  if (!is_regular_file(file)) return;
  for (const Json& entry : ReadJsonFile(file)) {
    if (SettingFor(entry, "name", chip) != op) continue;
    const Json& chips = SettingFor(entry, "compute_units", chip);
    if (!chips.is_null() && std::count(chips.begin(), chips.end(), Json(chip)) == 0) continue;
    if (const Json& on = SettingFor(entry, "auto_sync", chip); on.is_boolean()) spec.auto_sync = on;
    for (const Json& option : SettingFor(entry, "compile_options", chip)) {
      if (option.is_string()) ApplyOption(option, tree.root(), spec);
    }
  }
}

// A command that names no chip is for all.
bool IsFor(const CmakeCommand& command, const std::string& chip) {
  std::vector<std::string> chips = command.After("COMPUTE_UNITS");
  if (chips.empty()) chips = command.After("COMPUTE_UNIT");
  return chips.empty() || std::ranges::count(chips, chip, Lowercase) > 0;
}

void ApplyCommand(const CmakeCommand& command, const fs::path& folder, const std::string& op,
                  const fs::path& kernels, loader::KernelSpec& spec) {
  if (command.name == "add_kernel_sources") {
    for (const std::string& file : command.After("KERNEL_SRC")) spec.source = kernels / file;
    for (const std::string& word : command.After("AUTO_SYNC")) spec.auto_sync = IsOn(word);
  } else if (command.name == "add_ops_compile_options" || command.name == "npu_op_kernel_options") {
    const auto names_it = [&](const std::string& word) { return IsSameName(word, op); };
    if (!command.Has("ALL") && std::ranges::none_of(command.words, names_it)) return;
  } else {
    return;
  }
  for (const std::string& option : command.After("OPTIONS")) ApplyOption(option, folder, spec);
}

}  // namespace

std::vector<std::string> DependenciesOf(const SourceTree& tree) {
  std::vector<std::string> names;
  for (const char* folder : kScriptFolders) {
    for (const CmakeCommand& command : ReadCmakeScript(tree.folder() / folder)) {
      const bool lists_them = command.name == "add_dependent_ops";
      std::ranges::copy(lists_them ? command.words : command.After("DEPENDENCIES"),
                        std::back_inserter(names));
    }
  }
  return names;
}

void ApplyBuildSettings(const SourceTree& tree, const std::string& op, const std::string& chip,
                        loader::KernelSpec& spec) {
  ApplyRepositoryConfig(tree, op, chip, spec);
  for (const char* name : kScriptFolders) {
    const fs::path folder = tree.folder() / name;
    for (const CmakeCommand& command : ReadCmakeScript(folder)) {
      if (IsFor(command, chip)) {
        ApplyCommand(command, folder, op, tree.folder() / "op_kernel", spec);
      }
    }
  }
}

std::string NoticeOnAutoSync(const SourceTree& tree) {
  // Only the repositories that have that file give an operator this folder.
  if (!is_directory(tree.folder() / "op_host/config")) return "";
  if (is_regular_file(tree.root() / kRepositoryConfig)) return "";
  return std::string("auto_sync is taken to be on, which hides missing flags, as there is no ") +
         kRepositoryConfig + " to say otherwise; copy that file too, or set kernel.auto_sync";
}

}  // namespace tilebench::project
