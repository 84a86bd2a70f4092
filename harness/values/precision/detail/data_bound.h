#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tilebench/values/precision/detail/nearby_sizes.h"
#include "tilebench/values/precision/expected.h"

namespace tilebench::precision {

// How far an output may be from values whose arithmetic is unknown: an Expected with a BlackBox.
// An element's unit of error is
//
//   unit = v max(|g| + s, the type's least normal number) + n
//
//   g  the right value
//   v  the unit roundoff of the output's type, or of g's if that is coarser. A float32 kernel takes
//      many steps, so v is at least 2^-24 times 32 (128 without a function), or times half the root
//      of the longest sum that the inputs' sizes suggest
//   s  the root mean square of the element's row, for terms that may have cancelled. A row is the
//      last axis, or enough axes for 16 values; zeros and a mask's fill value do not count
//   n  with a function: its float32 run's error at the element, plus 8 times the upper quartile of
//      that error in the row
//
// Rounding errors have a long tail, so a limit that no sound element passes would hide a small
// fault in all of them. The bound therefore looks at the output: if too many elements are past a
// tighter limit, that one is in force.
class DataBound {
 public:
  // For the first `count` elements. `expected` must outlive it.
  DataBound(const Tensor& actual, const Expected& expected, int64_t count);

  // An element may be off by Error(truth, Scale(index)) before it is rounded.
  [[nodiscard]] double Scale(int64_t index) const;
  [[nodiscard]] double Error(double truth, double scale) const;
  // The same under the widest limit, whatever the output is like.
  [[nodiscard]] double WidestError(double truth, double scale) const;

  // Whether the element is an integer at a rounding boundary, and `actual` lies on its other side.
  [[nodiscard]] bool AdmitsOtherSide(int64_t index, double actual) const;

  // Completes "these elements are not ...".
  [[nodiscard]] std::string Rule() const;

 private:
  void MeasureNoise(int64_t count);
  [[nodiscard]] double Amplification(int64_t count) const;
  void ChooseLimit(const Tensor& actual, int64_t count);
  [[nodiscard]] bool TooManyCrossBoundaries(const Tensor& actual, int64_t count) const;
  [[nodiscard]] bool IsOtherSide(int64_t index, double actual) const;

  const Tensor& truth_;
  const BlackBox& box_;
  DType dtype_;
  NearbySizes sizes_;
  double least_normal_ = 0;
  double unit_ = 0;            // the relative error of one step of sound arithmetic
  std::vector<double> noise_;  // for each row, the unit that the float32 run's errors add
  size_t limit_ = 0;           // the one in force
  bool rounds_one_way_ = false;
  bool admits_other_sides_ = false;
};

}  // namespace tilebench::precision
