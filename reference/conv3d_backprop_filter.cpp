#include "reference/reference.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "reference/detail/blocks.h"
#include "reference/detail/gemm.h"
#include "tilebench/base/arithmetic.h"
#include "tilebench/base/parallel.h"

namespace tilebench::reference {
namespace {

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

Patches::Patches(const Tensor& x, const Shape& output, const Shape& weight,
                 const Conv3dAttributes& attributes)
    : x_(x),
      attributes_(attributes),
      input_{x.shape()[2], x.shape()[3], x.shape()[4]},
      output_{output[2], output[3], output[4]},
      kernel_{weight[2], weight[3], weight[4]},
      reading_(kernel_[2]) {}

int64_t Patches::Source(int axis, int64_t output, int64_t tap) const {
  return output * attributes_.stride[axis] + tap * attributes_.dilation[axis] -
         attributes_.padding[2 * axis];
}

bool Patches::ReadsInput(int axis, int64_t output, int64_t tap) const {
  const int64_t source = Source(axis, output, tap);
  return source >= 0 && source < input_[axis];
}

Share Patches::ReadingInput(const Run& run, int64_t width_tap) const {
  return OutputsInside(run.width, attributes_.stride[2], Source(2, 0, width_tap), input_[2]);
}

void Patches::MoveTo(Share points) {
  columns_ = points.size();
  runs_.clear();
  for (int64_t point = points.begin; point < points.end; point += runs_.back().width.size()) {
    const int64_t row = point / output_[2];
    const int64_t first = point % output_[2];
    runs_.push_back({.batch = row / output_[1] / output_[0],
                     .depth = row / output_[1] % output_[0],
                     .height = row % output_[1],
                     .width = {first, std::min(output_[2], first + points.end - point)},
                     .column = point - points.begin});
  }
}

void Patches::Gather(Share channels, double* block) {
  for (const Run& run : runs_) GatherRun(run, channels, block);
}

// Each row of x is converted once, and then serves every tap along W.
void Patches::GatherRun(const Run& run, Share channels, double* block) {
  const auto [depth_taps, height_taps, width_taps] = kernel_;
  const int64_t stride = attributes_.stride[2];
  const int64_t first = std::clamp<int64_t>(Source(2, run.width.begin, 0), 0, input_[2]);
  line_.resize(std::clamp(Source(2, run.width.end - 1, width_taps - 1) + 1, first, input_[2]) -
               first);
  for (int64_t kw = 0; kw < width_taps; ++kw) reading_[kw] = ReadingInput(run, kw);

  double* row = block + run.column;
  for (int64_t channel = channels.begin; channel < channels.end; ++channel) {
    for (int64_t kd = 0; kd < depth_taps; ++kd) {
      const int64_t plane =
          (run.batch * x_.shape()[1] + channel) * input_[0] + Source(0, run.depth, kd);
      for (int64_t kh = 0; kh < height_taps; ++kh) {
        const bool real = ReadsInput(0, run.depth, kd) && ReadsInput(1, run.height, kh);
        if (real) {
          Widen(x_, (plane * input_[1] + Source(1, run.height, kh)) * input_[2] + first,
                std::ssize(line_), line_.data());
        }
        for (int64_t kw = 0; kw < width_taps; ++kw, row += columns_) {
          const int64_t count = real ? reading_[kw].size() : 0;
          if (count < run.width.size()) std::fill_n(row, run.width.size(), 0.0);
          if (count == 0) continue;
          const double* from = &line_[Source(2, reading_[kw].begin, kw) - first];
          double* to = row + (reading_[kw].begin - run.width.begin);
          if (stride == 1) {
            std::copy_n(from, count, to);
          } else {
            for (int64_t i = 0; i < count; ++i) to[i] = from[i * stride];
          }
        }
      }
    }
  }
}

void Patches::DropPadding(int64_t tap, double* row) const {
  const int64_t kw = tap % kernel_[2];
  const int64_t kh = tap / kernel_[2] % kernel_[1];
  const int64_t kd = tap / kernel_[2] / kernel_[1];
  for (const Run& run : runs_) {
    for (int64_t width = run.width.begin; width < run.width.end; ++width, ++row) {
      const bool in_plane = ReadsInput(1, run.height, kh) && ReadsInput(2, width, kw);
      if (!ReadsInput(0, run.depth, kd) || !(in_plane || attributes_.multiplies_plane_padding)) {
        *row = 0;
      }
    }
  }
}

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
