#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "reference/conv3d_backprop_filter.h"
#include "tilebench/base/arithmetic.h"

namespace tilebench::reference {

// One block at a time of a 3-D convolution's im2col matrix. Its rows are (channel, tap), in a
// filter's own order, and its columns are the output points (n, d, h, w), flattened.
class Patches {
 public:
  // `x` and `attributes` must outlive it.
  Patches(const Tensor& x, const Shape& output, const Shape& weight,
          const Conv3dAttributes& attributes);

  // Makes `points` the block's columns.
  void MoveTo(Share points);
  // Writes the rows of these channels of x as a dense matrix, with zeros for padding.
  void Gather(Share channels, double* block);
  // Zeroes those values of a row over the points that give no term at this tap.
  void DropPadding(int64_t tap, double* row) const;

 private:
  // Neighbouring points of one output row.
  struct Run {
    int64_t batch;
    int64_t depth;
    int64_t height;
    Share width;
    int64_t column;  // of the first, in the block
  };

  // The input coordinate that `output` reads at `tap`, along D (0), H (1) or W (2).
  [[nodiscard]] int64_t Source(int axis, int64_t output, int64_t tap) const;
  [[nodiscard]] bool ReadsInput(int axis, int64_t output, int64_t tap) const;
  [[nodiscard]] Share ReadingInput(const Run& run, int64_t width_tap) const;
  void GatherRun(const Run& run, Share channels, double* block);

  const Tensor& x_;
  const Conv3dAttributes& attributes_;
  std::array<int64_t, 3> input_;
  std::array<int64_t, 3> output_;
  std::array<int64_t, 3> kernel_;
  int64_t columns_ = 0;
  std::vector<Run> runs_;
  std::vector<Share> reading_;  // for each tap along W
  std::vector<double> line_;    // part of one row of x
};

}  // namespace tilebench::reference
