#pragma once

#include <cstdint>
#include <vector>

#include "tilebench/tensor/tensor.h"

// Float64 references. They take tensors of any type, whose shapes the caller has checked, and give
// the same bits for any thread count. Padding adds no term, so an infinity or a NaN spreads exactly
// as it does in a plain loop over the real terms.
namespace tilebench::reference {

// An output, with the facts about its sums from which an error bound follows.
struct Result {
  Tensor values;      // float64
  int64_t terms = 1;  // no element is a sum of more terms than this
  // Factors whose product is at least the sum of the finite |terms| of each element, in the form
  // that Expected::magnitude takes.
  std::vector<Tensor> magnitude;
};

}  // namespace tilebench::reference
