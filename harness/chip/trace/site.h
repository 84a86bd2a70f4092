#pragma once

#include <cstdint>

namespace tilebench {

// The call in a kernel's source that issued an instruction. The strings are static.
struct Site {
  const char* call = "";
  const char* file = "";
  uint32_t line = 0;

  // As a default argument, this is the site of the call that takes the default.
  static constexpr Site Here(const char* call, const char* file = __builtin_FILE(),
                             uint32_t line = __builtin_LINE()) {
    return {call, file, line};
  }
};

}  // namespace tilebench
