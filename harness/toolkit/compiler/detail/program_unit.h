#pragma once

#include <filesystem>
#include <optional>

#include "tilebench/toolkit/compiler/detail/cached_build.h"
#include "tilebench/toolkit/compiler/program_build.h"

namespace tilebench::loader {

// One source of a program, as one side sees it.
struct ProgramUnit {
  const ProgramSources& program;
  const Device& device;
  std::filesystem::path source;
  Side side = Side::kHost;
  CoreKind core = CoreKind::kVector;  // on a device's side
  bool for_cpu_interface = false;
};

// Thrown for a source that uses the vendor's CPU test interface, if its unit is not for that.
struct NeedsCpuInterface {};

// An object file. Its `cores` are 1 for each kind that some kernel of the source may run on.
// Throws InputError with the user's lines.
Build CompileProgramUnit(const ProgramUnit& unit);

}  // namespace tilebench::loader
