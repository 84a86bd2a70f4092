#pragma once

#include "reference/result.h"

namespace tilebench::reference {

// [m,k] times [k,n].
Result Matmul(const Tensor& a, const Tensor& b);

}  // namespace tilebench::reference
