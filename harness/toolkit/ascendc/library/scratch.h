#pragma once

#include <optional>

#include "tilebench/toolkit/ascendc/basic/vector/lanes.h"

namespace tilebench::ascendc::detail {

// The scratch tensor that a high-level call was given. Without one, the call takes the part of UB
// that the TPipe has not handed out.
struct ScratchArgument {
  ScratchArgument() = default;
  ScratchArgument(const Scratch& tensor) : given(tensor.view()) {}

  std::optional<LocalView> given;
};

}  // namespace tilebench::ascendc::detail
