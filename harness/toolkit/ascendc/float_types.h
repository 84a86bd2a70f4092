#pragma once

#include "tilebench/toolkit/ascendc/basic/types.h"

namespace tilebench::ascendc {

// Calls visit(T{}) with the element type of float16, bfloat16 or float32. It lets an operator's
// host code choose among the instances of a kernel's template.
template <typename Visit>
auto WithFloatType(DType dtype, Visit visit) {
  if (dtype == DType::kFloat16) return visit(half{});
  if (dtype == DType::kBfloat16) return visit(bfloat16_t{});
  return visit(float{});
}

}  // namespace tilebench::ascendc
