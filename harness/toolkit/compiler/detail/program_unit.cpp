#include "tilebench/toolkit/compiler/detail/program_unit.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "tilebench/base/error.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/toolkit/compiler/c_values.h"
#include "tilebench/toolkit/compiler/detail/diagnostics.h"
#include "tilebench/toolkit/compiler/detail/host_code.h"
#include "tilebench/toolkit/compiler/detail/vendor_headers.h"
#include "tilebench/toolkit/compiler/source_places.h"
#include "tilebench/toolkit/compiler/source_text.h"
#include "tilebench/toolkit/host/vendor_headers.h"

namespace tilebench::loader {
namespace {

namespace fs = std::filesystem;
using Macros = std::map<std::string, std::string>;

constexpr const char* kKernelApi = "#include <kernel_operator.h>\n";
// Sources lean on the standard headers that come with the vendor's.
constexpr const char* kTilingApi =
    "#include <cmath>\n#include <iostream>\n#include <map>\n#include <memory>\n"
    "#include_next <tiling/tiling_api.h>\n";

Macros CoreMacros(const ProgramUnit& unit) {
  Macros macros = {{"__NPU_ARCH__", std::to_string(unit.device.architecture)}};
  for (const auto& [name, value] : unit.device.table->cores.of(unit.core).macros) {
    macros[name] = value;
  }
  return macros;
}

std::string Definitions(const Macros& macros) {
  std::string text;
  for (const auto& [name, value] : macros) text += Define(name, value);
  return text;
}

// Our headers always see the chip's macros, and never the user's, of which a T or an N would break
// them. The second inclusion is that of toolkit_macros.h.
std::string KernelApiHeader(const ProgramUnit& unit) {
  const Macros core = CoreMacros(unit);
  std::string before;
  std::string after;
  for (const Macros* macros : {&unit.program.defines, &core}) {
    for (const auto& [name, value] : *macros) {
      if (name == "ASCENDC_CPU_DEBUG") continue;
      before += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", name);
      after.insert(0, fmt::format("#pragma pop_macro(\"{}\")\n", name));
    }
  }
  return fmt::format(
      "#ifdef TILEBENCH_KERNEL_API\n#include_next <kernel_operator.h>\n#else\n"
      "#define TILEBENCH_KERNEL_API\n{}{}"
      "#include <tilebench/toolkit/compiler/detail/program_macros.h>\n{}{}#endif\n",
      before, Definitions(core),
      unit.for_cpu_interface ? "#include <tilebench/toolkit/program/cpu_interface.h>\n"
                             : "#define TILING_KEY_VAR 0UL\n",
      after);
}

Headers ProgramStandIns() {
  Headers files = host::StandIns();
  for (const auto& [name, content] : kStandIns) {
    const std::string_view path = name;
    if (!files.contains(name)) files[name] = content;
    if (path.starts_with("acl/") || (files[name] != content && !path.starts_with("kernel_"))) {
      continue;
    }
    files[name].insert(0, kKernelApi);
  }
  for (const char* name : {"opdev/fp16_t.h", "opdev/bfloat16.h"}) {
    files[name] = "#include <tilebench/toolkit/program/host_floats.h>\n";
  }
  return files;
}

// For a header of one of the toolkit's families, or the one that the vendor's build writes for a
// kernel's launcher.
std::optional<std::string> ProgramStandIn(const std::string& name) {
  constexpr std::string_view kLauncher = "aclrtlaunch_";
  const std::string stem = fs::path(name).stem();
  if (stem.starts_with(kLauncher) && IsIdentifier(stem) && name == stem + ".h") {
    return fmt::format("#pragma once\n#include <acl/acl.h>\nTILEBENCH_DECLARE_LAUNCHER({})\n",
                       stem.substr(kLauncher.size()));
  }
  if (IsOfStandInFamily(name)) return kKernelApi;
  return std::nullopt;
}

std::string TextOf(const ProgramUnit& unit, bool sees_core) {
  const bool is_host = unit.side == Side::kHost;
  Macros ours = {{"__CCE__", "1"}, {"__TILEBENCH__", "1"}, {"TILEBENCH_PROGRAM", "1"}};
  for (const auto& [name, value] : unit.device.table->constants) {
    ours["TILEBENCH_" + name] = std::to_string(value);
  }
  if (sees_core) ours.merge(CoreMacros(unit));
  if (unit.for_cpu_interface) {
    ours.insert({{"__CCE_KT_TEST__", "1"}, {"ASCENDC_CPU_DEBUG", "1"}});
  } else {
    ours[is_host ? "__NPU_HOST__" : "__NPU_DEVICE__"] = "1";
  }
  const bool compares_codes = std::ranges::any_of(unit.program.defines, [](const auto& macro) {
    return macro.first.starts_with("ORIG_DTYPE_");
  });
  if (!compares_codes) ours["TILEBENCH_CODES_ARE_CONSTANTS"] = "1";

  std::string text = Definitions(ours) + "#include <tilebench/toolkit/program/launch.h>\n";
  // It runs before the initialisers of the program's own globals.
  if (is_host) {
    text += "[[gnu::constructor(101)]] static void TilebenchStart() { tilebench_start(); }\n";
  }
  if (unit.source.extension() == ".asc") text += kKernelApi;
  return text + StartFile("<program.defines>") + Definitions(unit.program.defines) +
         StartFile(unit.source.filename().string()) + ReadSource(unit.source) + "\n";
}

Unit UnitOf(const ProgramUnit& from, bool sees_core) {
  Unit unit{.compiler = ChooseCompiler(),
            .folder = from.source.parent_path(),
            .source_name = from.source.filename(),
            .include_dirs = RelativeTo(from.source.parent_path(), from.program.include_dirs),
            .text = TextOf(from, sees_core),
            .overrides = {{"kernel_operator.h", KernelApiHeader(from)},
                          {"tiling/tiling_api.h", kTilingApi}},
            .stand_ins = ProgramStandIns(),
            .make_stand_in = ProgramStandIn};
  if (!unit.compiler.traces) {
    throw InputError(
        "a host program needs the kernel compiler, which splits its sources into host and device "
        "code; see docs/reference/kernels.md");
  }
  std::vector<std::string>& command = unit.compiler.command;
  command.insert(command.end(), from.program.cxxflags.begin(), from.program.cxxflags.end());
  command.insert(command.end(), {"-O1", kReadableDwarf, "-gline-tables-only"});
  return unit;
}

// A kernel that names no cores may need either kind.
BlockCores CoresOfAny(const std::vector<BlockCores>& kernels) {
  BlockCores any;
  for (const BlockCores& cores : kernels) {
    if (cores.cubes > 0 || cores.vectors == 0) any.cubes = 1;
    if (cores.vectors > 0 || cores.cubes == 0) any.vectors = 1;
  }
  return any;
}

Compiled CompileSide(const ProgramUnit& from, bool sees_core, const fs::path& scratch,
                     const fs::path& output) {
  const Unit unit = UnitOf(from, sees_core);
  Compiled compiled{.entry = from.side == Side::kHost ? "host code"
                                                      : fmt::format("{} kernels", Name(from.core))};
  Preprocessed text(unit.Preprocess(scratch, compiled.inputs));
  // Under the CPU interface, the first is a macro and the second is declared.
  const auto is_cpu_call = [](std::string_view token) {
    return token == "ICPU_RUN_KF" || token == "GmAlloc";
  };
  if (!from.for_cpu_interface && std::ranges::any_of(text.tokens, is_cpu_call)) {
    throw NeedsCpuInterface();
  }

  const fs::path report_file = scratch / "report.json";
  std::vector<std::string> arguments = {"-c", "-x", "c++-cpp-output", "-", "-o", output};
  AddPluginArguments(report_file, from.side, arguments);
  const ProcessResult process = unit.Run(arguments, WithLaunchesAsCalls(text), scratch);
  const std::optional<SourceReport> report = TakeSourceReport(report_file);
  if (report && !report->errors.empty()) {
    throw InputError(
        ExplainErrors(*report, {.folder = unit.folder, .source_name = unit.source_name}));
  }
  if (!process.ok() || !report) throw InputError(ExplainOutput(process.err, from.source));
  compiled.cores = CoresOfAny(report->kernel_cores);
  return compiled;
}

}  // namespace

Build CompileProgramUnit(const ProgramUnit& unit) {
  const bool sees_core = unit.side != Side::kHost || unit.for_cpu_interface;
  const auto compile = [&](const fs::path& scratch, const fs::path& output) {
    try {
      return CompileSide(unit, sees_core, scratch, output);
    } catch (const InputError&) {
      // A source that the vendor's build gives only to a device may not parse without its macros.
      if (sees_core) throw;
      return CompileSide(unit, /*sees_core=*/true, scratch, output);
    }
  };
  const std::string key =
      UnitOf(unit, sees_core).Key({unit.device.name, {static_cast<char>(unit.side)}});
  return FindOrBuild({key, unit.source, unit.device.name, compile});
}

}  // namespace tilebench::loader
