#pragma once

#include "tilebench/tensor/tensor.h"

namespace tilebench::precision {

// What the two operands of a sum of products say about its partial sums. The defaults assume the
// worst, and stand for operands that are not known.
struct OperandTraits {
  // From 0, if either operand's signs look like tosses of a coin, to 1, if those of both follow a
  // pattern, so that terms can pile up before they cancel.
  double coherence = 1;
  // The chance that two terms of a sum are equal in magnitude, and so round alike.
  double repetition = 1;
  // The largest magnitude over the root mean square, for the flatter operand; 0 if unknown.
  double crest = 0;
  // A power of two that divides every term; 0 if none is coarse enough to matter.
  double quantum = 0;
  // If `quantum` is not 0: no operand has more significant bits than this.
  int significant_bits = 0;
};

OperandTraits DescribeOperands(const Tensor& left, const Tensor& right);

}  // namespace tilebench::precision
