#pragma once

#include "tilebench/toolkit/ascendc/basic/types.h"

// Names that tilebench does not emulate, but that public kernels mention in code which a given case
// never reaches. They compile with any arguments, and fail by name when they run.

// A function or a method. Its template arguments may be types or values.
#define TILEBENCH_DECLARED_ONLY(Name)                 \
  template <typename..., typename... Arguments>       \
  static int64_t Name(const Arguments&...) {          \
    ::tilebench::ascendc::detail::Unsupported(#Name); \
  }                                                   \
  template <auto, auto..., typename... Arguments>     \
  static int64_t Name(const Arguments&...) {          \
    ::tilebench::ascendc::detail::Unsupported(#Name); \
  }
