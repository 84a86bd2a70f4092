#include "tilebench/toolkit/compiler/detail/recipe.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tilebench/base/letter_case.h"
#include "tilebench/base/text.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/toolkit/compiler/detail/unit.h"
#include "tilebench/toolkit/compiler/source_text.h"

namespace tilebench::loader {
namespace {

// The two CPU macros are those of the vendor's own build for a host processor, under which sources
// leave out what only its device compiler can parse.
std::string DeviceMacros(int architecture, CoreKind core, bool for_chip) {
  const Architecture& table = LoadArchitecture(architecture);
  std::string text = Define("__NPU_ARCH__", std::to_string(architecture));
  for (const auto& [name, value] : table.cores.of(core).macros) text += Define(name, value);
  text += Define("__TILEBENCH__", "1");
  if (!for_chip) text += Define("__CCE_KT_TEST__", "1") + Define("ASCENDC_CPU_DEBUG", "1");
  for (const auto& [name, value] : table.constants) {
    text += Define("TILEBENCH_" + name, std::to_string(value));
  }
  return text;
}

// The vendor's compiler gives a .asc source the type codes as constants, not macros, and the host
// code in such sources often has a DT_UNDEFINED of its own. No #if needs that code.
std::string UndefinedTypeAsConstant(const KernelSpec& spec) {
  if (spec.source.extension() != ".asc") return "";
  return "namespace AscendC { constexpr int kTilebenchUndefined = DT_UNDEFINED;\n"
         "#undef DT_UNDEFINED\n"
         "constexpr int DT_UNDEFINED = kTilebenchUndefined; }\n";
}

// DTYPE_X is an alias as well as a macro, so a source may still declare that name for itself.
std::string TensorMacros(const KernelSpec& spec, const LaunchParam& param) {
  std::string text;
  std::set<std::string> seen;
  for (const std::vector<TensorSpec>* tensors : {&param.inputs, &param.outputs}) {
    for (const TensorSpec& tensor : *tensors) {
      const std::string name = Uppercase(tensor.name);
      if (!IsIdentifier(name) || !seen.insert(name).second) continue;
      const std::string type = "DTYPE_" + name;
      text += Define("ORIG_" + type, TypeCodeName(tensor.dtype)) +
              Define("FORMAT_" + name, "FORMAT_ND");
      if (spec.defines.contains(type)) continue;
      text += fmt::format("using {} = {};\n", type, CTypeName(tensor.dtype)) + Define(type, type);
    }
  }
  return text;
}

std::string TilingDeclarations(const KernelSpec& spec, const HostTiling& host) {
  std::string text = Define("TILING_KEY_VAR", fmt::format("{}UL", host.tiling_key));
  if (!spec.declarations.empty()) return text + spec.declarations;
  text += fmt::format("struct TilebenchTiling {{ {}}};\n", host.tiling ? host.tiling->members : "");
  if (spec.tiling_struct.empty()) return text;
  return text + fmt::format("using {} = TilebenchTiling;\n", spec.tiling_struct);
}

std::string UserMacros(const KernelSpec& spec, const Tuning& tuning) {
  std::string text;
  for (const auto& [name, value] : spec.defines) {
    text += value ? Define(name, *value) : fmt::format("#undef {}\n", name);
  }
  for (const Knob& knob : spec.knobs) {
    text += Define(knob.name, std::to_string(tuning.at(knob.name)));
  }
  return text;
}

std::string ArgumentList(const std::vector<Argument>& args) {
  std::string list;
  for (size_t i = 0; i < args.size(); ++i) {
    std::string type = "AddressArgument";
    if (const auto* scalar = std::get_if<Scalar>(&args[i])) {
      type = fmt::format("ScalarArgument<{}>", CTypeName(scalar->dtype));
    } else if (IsTensor(args[i], kTilingArgument)) {
      type = "TilingArgument";
    }
    list += fmt::format("{}::tilebench::loader::{}{{tilebench_arguments[{}]}}", i > 0 ? ", " : "",
                        type, i);
  }
  return list;
}

// The entry is named from the global scope, where it hides any name of ours.
std::string ExportedFunction(const std::string& entry, const std::string& list) {
  return fmt::format(
      "extern \"C\" __attribute__((visibility(\"default\"))) void {}(void* const* "
      "tilebench_arguments) {{ {}{}({}); }}\n",
      kEntrySymbol, entry.starts_with("::") ? "" : "::", entry, list);
}

}  // namespace

std::string Recipe::Text() const {
  return DeviceMacros(architecture, core, for_chip) + body + StartFile(kEntryFile) +
         ExportedFunction(entry, arguments) +
         fmt::format("#ifdef ASCENDC_CUBE_ONLY\nvoid {}();\n#endif\n", kCubeOnlySymbol);
}

Recipe MakeRecipe(const KernelSpec& spec, const LaunchParam& param, const Variant& variant) {
  Recipe recipe{
      .folder = spec.source.parent_path(),
      .source_name = spec.source.filename(),
      .entry = spec.entry,
      .device = param.device.name,
      .include_dirs = RelativeTo(spec.source.parent_path(), spec.include_dirs),
      .architecture = param.device.architecture,
      .core = variant.core.value_or(CoreKind::kVector),
      .guesses_entry = spec.guesses_entry,
      .guesses_core = !variant.core,
      .for_debugger = spec.for_debugger,
      .for_chip = spec.for_chip,
      .wrapped_key = spec.is_wrapped ? std::optional(variant.host.tiling_key) : std::nullopt,
      .find_header = spec.find_header,
      .cxxflags = spec.cxxflags,
      .arguments = ArgumentList(variant.args)};
  // The user's macros come after our headers, which a macro named T or N would break.
  recipe.body = "#include <tilebench/toolkit/compiler/detail/toolkit_macros.h>\n" +
                UndefinedTypeAsConstant(spec) + TensorMacros(spec, param) + StartFile(kTilingFile) +
                TilingDeclarations(spec, variant.host) + StartFile(kDefinesFile) +
                UserMacros(spec, variant.tuning) + StartFile(recipe.source_name) +
                ReadSource(spec.source) + "\n";
  return recipe;
}

}  // namespace tilebench::loader
