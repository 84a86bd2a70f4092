#include "reference/conv3d_backprop_filter.h"

#include <vector>

#include "reference/detail/blocks.h"
#include "reference/detail/gemm.h"
#include "reference/detail/patches.h"
#include "tilebench/base/parallel.h"

namespace tilebench::reference {
namespace {

// Adds up the slices along the first axis, in order.
Tensor SumOfSlices(const Tensor& slices, const Shape& shape) {
  if (slices.shape()[0] == 1) return slices.Reshaped(shape);
  Tensor total(DType::kFloat64, shape);
  ParallelChunks(total.size(), 4096, [&](int64_t begin, int64_t end) {
    double* sums = DoublesOf(total);
    for (int64_t slice = 0; slice < slices.shape()[0]; ++slice) {
      const double* values = DoublesOf(slices) + slice * total.size();
      for (int64_t i = begin; i < end; ++i) sums[i] = slice == 0 ? values[i] : sums[i] + values[i];
    }
  });
  return total;
}

// Per group, dw [filters, (channel, tap)] is dy [filters, points] times the transposed patches. A
// task takes one tile of dw over one slice of the points. The cuts depend on the shapes alone.
class FilterGradient {
 public:
  FilterGradient(const Tensor& x, const Tensor& dy, const Shape& weight,
                 const Conv3dAttributes& attributes)
      : x_(x),
        dy_(dy),
        weight_(weight),
        attributes_(attributes),
        taps_(weight[2] * weight[3] * weight[4]),
        filter_size_(weight[1] * taps_),
        volume_(dy.shape()[2] * dy.shape()[3] * dy.shape()[4]),
        filter_cut_(weight[0] / attributes.groups, kTileFilters),
        channel_cut_(weight[1], CeilDiv(kPatchRows, taps_)),
        point_cut_(dy.shape()[0] * volume_,
                   std::clamp<int64_t>(kMaxPatchElements / taps_, 1, kPatchColumns)),
        tiles_(attributes.groups * filter_cut_.parts() * channel_cut_.parts()),
        slices_(std::max<int64_t>(
            std::min(kWantedTasks / tiles_, point_cut_.parts() / kLeastSliceSteps), 1)),
        sums_(DType::kFloat64, {slices_, weight[0], filter_size_}),
        dy_squares_(DType::kFloat64, {slices_, weight[0]}),
        patch_squares_(DType::kFloat64, {slices_, attributes.groups, filter_size_}) {}

  Result Compute() const {
    ParallelFor(slices_ * tiles_, [&](int64_t task) { RunTask(task / tiles_, task % tiles_); });
    Shape per_group = weight_;
    per_group[0] = attributes_.groups;
    // Cauchy-Schwarz: the sum of |dy x| is at most the product of the two norms.
    return {.values = SumOfSlices(sums_, weight_),
            .terms = dy_.shape()[0] * volume_,
            .magnitude = {TakeSquareRoots(SumOfSlices(dy_squares_, {weight_[0], 1, 1, 1, 1})),
                          TakeSquareRoots(SumOfSlices(patch_squares_, per_group))}};
  }

 private:
  // A tile of dw, and the blocks of dy and of patches that feed it, stay in the second-level cache.
  static constexpr int64_t kTileFilters = 256;
  static constexpr int64_t kPatchRows = 288;
  static constexpr int64_t kPatchColumns = 128;
  static constexpr int64_t kMaxPatchElements = 1 << 20;
  static constexpr int64_t kWantedTasks = 128;
  static constexpr int64_t kLeastSliceSteps = 64;  // each slice costs a copy of dw

  void RunTask(int64_t slice, int64_t tile) const {
    const Share channels = channel_cut_[tile % channel_cut_.parts()];
    const Share filters = filter_cut_[tile / channel_cut_.parts() % filter_cut_.parts()];
    const int64_t group = tile / channel_cut_.parts() / filter_cut_.parts();
    const int64_t first_filter = group * (weight_[0] / attributes_.groups) + filters.begin;
    const int64_t rows = channels.size() * taps_;

    Patches patches(x_, dy_.shape(), weight_, attributes_);
    std::vector<double> patch(rows * point_cut_.longest());
    std::vector<double> gradient(filters.size() * point_cut_.longest());
    std::vector<double> sums(filters.size() * rows);
    double* dy_squares = DoublesOf(dy_squares_) + slice * weight_[0] + first_filter;
    double* patch_squares = DoublesOf(patch_squares_) +
                            (slice * attributes_.groups + group) * filter_size_ +
                            channels.begin * taps_;

    const Share steps = EvenShare(point_cut_.parts(), slices_, slice);
    for (int64_t step = steps.begin; step < steps.end; ++step) {
      const int64_t points = point_cut_[step].size();
      patches.MoveTo(point_cut_[step]);
      patches.Gather({group * weight_[1] + channels.begin, group * weight_[1] + channels.end},
                     patch.data());
      WidenGradient({first_filter, first_filter + filters.size()}, point_cut_[step],
                    gradient.data());
      const Gemm product = {
          filters.size(), rows,        points, gradient.data(),      points, patch.data(),
          points,         sums.data(), rows,   /*b_transposed=*/true};
      if (std::isfinite(SumOfSquares(gradient.data(), filters.size() * points))) {
        MultiplyAdd(product);
      } else {
        MultiplyAddWithoutPadding(product, patches);
      }
      for (int64_t i = 0; channels.begin == 0 && i < filters.size(); ++i) {
        dy_squares[i] += SumOfFiniteSquares(&gradient[i * points], points);
      }
      for (int64_t i = 0; filters.begin == 0 && i < rows; ++i) {
        patch_squares[i] += SumOfFiniteSquares(&patch[i * points], points);
      }
    }
    for (int64_t i = 0; i < filters.size(); ++i) {
      const int64_t filter = slice * weight_[0] + first_filter + i;
      std::copy_n(&sums[i * rows], rows,
                  DoublesOf(sums_) + filter * filter_size_ + channels.begin * taps_);
    }
  }

  void WidenGradient(Share filters, Share points, double* block) const {
    for (int64_t point = points.begin; point < points.end;) {
      const int64_t count = std::min(points.end - point, volume_ - point % volume_);
      const int64_t start = point / volume_ * weight_[0] * volume_ + point % volume_;
      for (int64_t i = 0; i < filters.size(); ++i) {
        Widen(dy_, start + (filters.begin + i) * volume_, count,
              block + i * points.size() + (point - points.begin));
      }
      point += count;
    }
  }

  // Infinity times a padding zero would be NaN, so each tap takes a dy that is zero there too.
  void MultiplyAddWithoutPadding(const Gemm& all, const Patches& patches) const {
    const int64_t channels = all.n / taps_;
    for (int64_t tap = 0; tap < taps_; ++tap) {
      std::vector<double> gradient(all.a, all.a + all.m * all.k);
      for (int64_t i = 0; i < all.m; ++i) patches.DropPadding(tap, &gradient[i * all.k]);
      std::vector<double> sums(all.m * channels);
      MultiplyAdd({all.m, channels, all.k, gradient.data(), all.k, all.b + tap * all.k,
                   taps_ * all.k, sums.data(), channels, /*b_transposed=*/true});
      for (int64_t i = 0; i < std::ssize(sums); ++i) all.c[i * taps_ + tap] += sums[i];
    }
  }

  const Tensor& x_;
  const Tensor& dy_;
  const Shape& weight_;
  const Conv3dAttributes& attributes_;
  int64_t taps_;
  int64_t filter_size_;
  int64_t volume_;  // output points per batch entry
  Cut filter_cut_;
  Cut channel_cut_;
  Cut point_cut_;
  int64_t tiles_;
  int64_t slices_;
  Tensor sums_;
  Tensor dy_squares_;
  Tensor patch_squares_;
};

}  // namespace

Result Conv3dBackpropFilter(const Tensor& x, const Tensor& dy, const Shape& weight,
                            const Conv3dAttributes& attributes) {
  if (ElementCount(weight) == 0) return {.values = Tensor(DType::kFloat64, weight)};
  return FilterGradient(x, dy, weight, attributes).Compute();
}

}  // namespace tilebench::reference
