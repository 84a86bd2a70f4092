#pragma once

#include "tilebench/values/precision/detail/operand_traits.h"
#include "tilebench/values/precision/expected.h"

namespace tilebench::precision {

// How far rounding can take an accumulator from the true sum, in any order that is not chosen by
// looking at the values. docs/precision.md derives it.
class SumBound {
 public:
  explicit SumBound(const Expected& expected);

  // Both take the true sum, and an upper bound on the sum of its terms' magnitudes.
  [[nodiscard]] double Error(double sum, double magnitude) const;
  [[nodiscard]] bool MayOverflow(double sum, double magnitude) const;

  // Error(sum, magnitude) is at least this share of `magnitude`, whatever the sum.
  [[nodiscard]] double LeastShare() const;

 private:
  // The sizes that partial sums can reach, by where they come from.
  struct Excursions {
    double wander;     // terms of random sign: the root of the sum of their squares
    double drift;      // terms of one sign that stay in the result
    double cancelled;  // terms of one sign that later ones take back
  };
  [[nodiscard]] Excursions ExcursionsOf(double result, double magnitude) const;

  OperandTraits traits_;
  bool always_exact_;  // the output is one correctly rounded operation, or a sum of integers
  double terms_;
  double root_terms_;
  double wander_share_ = 1;         // R / S in the manual's symbols
  double cancelled_roundings_ = 0;  // N
  double roundoff_ = 0;             // u
  double operand_roundoff_ = 0;     // of a product of two operands that are rounded first
  double underflow_ = 0;
  double exact_up_to_ = 0;  // sums of magnitudes that need no rounding at all
  double highest_;
};

}  // namespace tilebench::precision
