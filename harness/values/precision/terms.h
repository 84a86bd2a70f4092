#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "tilebench/tensor/rounding.h"
#include "tilebench/values/precision/formula.h"

// Recomputing single elements from a Formula.
namespace tilebench::precision {

// Term i of one element is left[i] * right[i], row-major over the axes of the sum.
struct Terms {
  std::vector<double> left;
  std::vector<double> right;

  [[nodiscard]] int64_t size() const { return std::ssize(left); }
  [[nodiscard]] double operator[](int64_t i) const { return left[i] * right[i]; }
  [[nodiscard]] double Sum() const;
  [[nodiscard]] double Magnitude() const;  // the sum of |terms|
  // With the operands as a narrower type holds them.
  [[nodiscard]] Terms Rounded(FloatFormat format, Rounding mode = Rounding::kNearestEven) const;
};

Terms TermsOf(const Formula& formula, int64_t element);

// Reads one operand from other places: element i comes from element source(i).
struct Misread {
  int operand = -1;
  std::function<int64_t(int64_t)> source;
};

struct TermTotals {
  double sum = 0;
  double magnitude = 0;  // the sum of |terms|
};

// Far quicker than TermsOf for a long sum, since it never holds all the terms.
TermTotals TotalsOf(const Formula& formula, int64_t element, const Misread& misread = {});

// Where one operand of each term lies. An index outside the operand stands for padding.
std::vector<int64_t> OperandIndices(const TermWalk& walk, int64_t TermOffset::*side);

// The extent of each axis of the sum.
Shape SumShape(const Formula& formula);

// The terms added one by one, with the running sum rounded to `accumulator` after each `block`.
double RunningSum(const Terms& terms, DType accumulator, int64_t block = 1);

}  // namespace tilebench::precision
