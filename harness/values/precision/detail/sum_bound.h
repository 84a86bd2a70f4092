#pragma once

#include <cstdint>
#include <vector>

#include "tilebench/base/arithmetic.h"
#include "tilebench/tensor/tensor.h"
#include "tilebench/values/precision/expected.h"

namespace tilebench::precision {

// Multiplies out the factors of Expected::magnitude, a run of elements at a time.
class Magnitudes {
 public:
  // `expected` must outlive it. Throws std::invalid_argument if a factor does not fit the output.
  explicit Magnitudes(const Expected& expected);

  // For each element of `block`, the bound on the sum of its |terms|; 0 if there are no factors.
  void Fill(Share block, double* magnitudes) const;
  [[nodiscard]] double At(int64_t element) const;

 private:
  // One digit of a factor's index. At output element i, it is i / step % count.
  struct Digit {
    int64_t step;
    int64_t count;
  };
  struct Factor {
    const double* entries;
    std::vector<Digit> digits;  // least significant first; never none

    [[nodiscard]] const double* EntryAt(int64_t element) const;
    void Multiply(Share block, double* magnitudes) const;
  };

  static Factor Index(const Tensor& factor, const Shape& output);

  std::vector<Factor> factors_;
};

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

// How far rounding can take an accumulator from the true sum, in any order that is not chosen by
// looking at the values.
//
// Take K terms with the sum g and the sum of magnitudes S, and the unit roundoff u. The worst case,
// K u S, would pass an output of zeros: at K = 280,000 it is 1.7% of S, and a sum of random terms
// is about 0.2% of S. So the bound asks how large partial sums can be, and whether their errors
// line up:
//
//   terms            size                                 errors             roundings, in effect
//   of random sign   R = S min(1, c / sqrt K), + |g| / 2  are independent    8 sqrt K
//   that stay        D = max(p |g|, |g| - 8 S / sqrt K)   can lean one way   K
//   that cancel      C = p (S - |g|) / 2                  line up if equal   N
//
//   N = min(K, 8 sqrt K + K sqrt r)
//   e = u min(8 sqrt K (R + |g| / 2) + K D + N C, K S) + K m / 2
//
// c, p and r are the operands' crest, coherence and repetition; m is the accumulator's least
// subnormal. Given its end, a random walk's partial sums form a Brownian bridge. An addition errs
// with a variance of at most (u s)^2 / 3, so the total passes x u sqrt(K / 3) R with a chance near
// exp(-pi x): below 1e-15 at x = 8 sqrt 3, which gives the factor 8.
//
// HF32 operands, of unit roundoff h, add (2h + h^2) min(4 R + D + 2 C, S) unless they already fit.
// If all terms are multiples of a power of two q and S <= q / u, nothing is rounded and e = 0.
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
  double wander_share_ = 1;         // R / S
  double cancelled_roundings_ = 0;  // N
  double roundoff_ = 0;             // u
  double operand_roundoff_ = 0;     // of a product of two operands that are rounded first
  double underflow_ = 0;
  double exact_up_to_ = 0;  // sums of magnitudes that need no rounding at all
  double highest_;
};

}  // namespace tilebench::precision
