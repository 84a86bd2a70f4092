#include "tilebench/toolkit/program/detail/kernels.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <map>

#include "tilebench/base/error.h"

namespace tilebench::program {
namespace {

// By symbol. It outlives the program's own globals, whose destructors may launch.
std::map<std::string_view, DeviceKernel>& AllKernels() {
  // NOLINTNEXTLINE(cppcoreguidelines-owning-memory)
  static auto& kernels = *new std::map<std::string_view, DeviceKernel>;
  return kernels;
}

const KernelRecord* DeviceKernel::*side_being_loaded = nullptr;

void LoadSide(const std::string& library, const KernelRecord* DeviceKernel::*side) {
  side_being_loaded = side;
  if (library.empty() || dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL) != nullptr) return;
  throw InputError(fmt::format("cannot load the compiled kernels: {}", dlerror()));
}

}  // namespace

LaunchCores DeviceKernel::Cores() const {
  const KernelRecord& said = any();
  if (said.cubes > 0 && said.vectors > 0) return {LaunchKind::kMix, said.vectors};
  if (said.cubes > 0 || vector == nullptr) return {LaunchKind::kCube};
  if (said.vectors > 0 || cube == nullptr) return {LaunchKind::kVector};

  const bool cube_works =
      (cube->calls & kCubeCalls) != 0 || (vector->calls == 0 && cube->calls != 0);
  if (!cube_works) return {LaunchKind::kVector};
  // Copies and flags beside cube calls are the cube's, in code that asks for no kind of core.
  const bool vector_works =
      (vector->calls & kVectorCalls) != 0 || vector->calls == kEitherCoresCalls;
  return {vector_works ? LaunchKind::kMix : LaunchKind::kCube};
}

void LoadKernels(const Settings& settings) {
  LoadSide(settings.vector_library, &DeviceKernel::vector);
  LoadSide(settings.cube_library, &DeviceKernel::cube);
}

const DeviceKernel* FindKernel(const char* KernelRecord::*key, std::string_view value) {
  for (const auto& [symbol, kernel] : AllKernels()) {
    if (kernel.any().*key == value) return &kernel;
  }
  return nullptr;
}

// NOLINTNEXTLINE(readability-identifier-naming): the kernel compiler knows this name
extern "C" void tilebench_add_kernel(const KernelRecord* record) {
  AllKernels()[record->symbol].*side_being_loaded = record;
}

}  // namespace tilebench::program
