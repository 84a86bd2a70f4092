#pragma once

#include "reference/result.h"

namespace tilebench::reference {

// x + y, for tensors of one shape. That is a single operation, so there is no `magnitude`.
Result Add(const Tensor& x, const Tensor& y);

}  // namespace tilebench::reference
