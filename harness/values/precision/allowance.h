#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "tilebench/base/arithmetic.h"
#include "tilebench/values/precision/detail/blocks.h"
#include "tilebench/values/precision/detail/data_bound.h"
#include "tilebench/values/precision/detail/sum_bound.h"
#include "tilebench/values/precision/expected.h"
#include "tilebench/values/precision/standard.h"
#include "tilebench/values/precision/verdict.h"

namespace tilebench::precision {

// The values that each element of an output may hold. `expected` must outlive it.
class Allowance {
 public:
  // What `criteria` allow the elements of `actual`, as Judge applies it. Under the derived
  // standard, that is whatever the output's rounding makes of a value within the bound.
  Allowance(const Tensor& actual, const Expected& expected, const Criteria& criteria);
  // The correctly rounded value, and any other within `tolerance`.
  Allowance(const Expected& expected, DType dtype, const Tolerance& tolerance);

  // How far element `index` may be from its true value, before the output is rounded.
  [[nodiscard]] double Margin(int64_t index, double truth) const;
  // The same for any sum whose terms' magnitudes add up to `magnitude`.
  [[nodiscard]] double MarginAt(double truth, double magnitude) const;
  [[nodiscard]] bool Admits(int64_t index, double actual, double truth) const;
  // Whether `actual` can come from a value within `margin` of `truth`.
  [[nodiscard]] bool Within(double actual, double truth, double margin, Rounding mode) const;

  // Sets a flag for each element of `block` that is poison or is not admitted, and counts them.
  // The spans hold the block's values.
  int64_t MarkBad(const Tensor& output, Share block, std::span<const double> actual,
                  std::span<const double> truth, uint8_t* bad) const;

  // The bound on the sum of the element's |terms|, or for a black box what stands for it; 0 if
  // there is none.
  [[nodiscard]] double Magnitude(int64_t index) const {
    return data_bound_ ? data_bound_->Scale(index) : magnitudes_.At(index);
  }
  [[nodiscard]] bool bounds_a_sum() const { return bound_.has_value(); }
  // Completes "these elements are not ...".
  [[nodiscard]] std::string Rule() const;

 private:
  // A quick test that most blocks of a sound sum pass. Failing it proves nothing.
  [[nodiscard]] bool WellInsideBound(Share block, std::span<const double> actual,
                                     std::span<const double> truth) const;
  [[nodiscard]] bool AdmitsNonFinite(int64_t index, double actual, double truth) const;
  [[nodiscard]] bool AdmitsOutsideMargin(int64_t index, double actual, double truth) const;
  [[nodiscard]] bool HasExtremeOperands() const;

  const Expected& expected_;
  DType dtype_;
  Magnitudes magnitudes_;
  // One of these three decides, but for a tolerance whose atol follows the data.
  std::optional<SumBound> bound_;
  std::optional<DataBound> data_bound_;
  std::optional<Tolerance> tolerance_;
  mutable std::once_flag operands_read_;
  mutable bool has_extreme_operands_ = false;
};

// The elements of an output that an Allowance does not admit.
struct Tally {
  Extremes extremes;
  int64_t bad = 0;
  int64_t unwritten = 0;
  int64_t first_bad = -1;
  int64_t not_finite = 0;

  void AddBad(const Tensor& output, int64_t index);
  void Merge(const Tally& later);
};

// Over the first `count` elements. If `mask` is given, it gets a 0 or 1 for each.
Tally TallyBad(const Tensor& actual, const Tensor& truth, int64_t count, const Allowance& allowance,
               uint8_t* mask = nullptr);

}  // namespace tilebench::precision
