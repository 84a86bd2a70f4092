#pragma once

#include <stddef.h>  // NOLINT(modernize-deprecated-headers): for the global names
#include <stdint.h>  // NOLINT(modernize-deprecated-headers)

#include <initializer_list>
#include <type_traits>

#include "tilebench/toolkit/ascendc/basic/keywords.h"

// What every source of a host program begins with. Not for use by hand.
namespace tilebench::program {

// The second value between <<< and >>>, which only other chips use.
struct UnusedSetting {
  UnusedSetting() = default;
  template <typename Any>
  UnusedSetting(Any /*value*/) {}
};

// An argument of ACLRT_LAUNCH_KERNEL, whose caller has not seen the kernel's declaration.
struct LooseArgument {
  template <typename Any>
  LooseArgument(const Any& value) : bytes(&value), size(sizeof value) {
    if constexpr (std::is_arithmetic_v<Any> || std::is_enum_v<Any>) {
      is_number = true;
      integer = static_cast<int64_t>(value);
      real = static_cast<double>(value);
    } else if constexpr (std::is_convertible_v<Any, const void*>) {
      is_pointer = true;
      pointer = value;
    }
  }

  const void* bytes;
  size_t size;
  bool is_number = false;
  bool is_pointer = false;
  int64_t integer = 0;
  double real = 0;
  const void* pointer = nullptr;
};

uint32_t LaunchByName(const char* kernel, uint32_t blocks, void* stream,
                      std::initializer_list<LooseArgument> arguments);

}  // namespace tilebench::program

// NOLINTBEGIN(readability-identifier-naming): the kernel compiler knows these names
void tilebench_start();

// Launches the kernel that this thread has just called. Its <<< stands `lines_back` lines above.
void tilebench_launch(int lines_back, uint32_t blocks,
                      tilebench::program::UnusedSetting unused = {}, void* stream = nullptr);
// NOLINTEND(readability-identifier-naming)

#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel
#define TILEBENCH_DECLARE_LAUNCHER(kernel)                                               \
  template <typename... Arguments>                                                       \
  uint32_t aclrtlaunch_##kernel(uint32_t blocks, void* stream, Arguments... arguments) { \
    return ::tilebench::program::LaunchByName(#kernel, blocks, stream, {arguments...});  \
  }

#ifdef TILEBENCH_PROGRAM
#undef __kfc_workspace__
#define __kfc_workspace__ TILEBENCH_ANNOTATE("tilebench.workspace")
#endif
