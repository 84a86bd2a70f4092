#include "reference/reference.h"

#include <numeric>
#include <vector>

#include "reference/detail/blocks.h"
#include "reference/detail/gemm.h"
#include "tilebench/base/parallel.h"

namespace tilebench::reference {
namespace {

// The transpose of the forward convolution, as it is defined: each pixel of dy, times each tap, is
// added to the pixel of dx that the tap read. So only real terms arise, whatever the stride. A task
// owns a band of dx's rows, which are numbered through the whole batch.
class InputGradient {
 public:
  InputGradient(const Tensor& dy, const Tensor& w, const Shape& input,
                const Conv2dAttributes& attributes)
      : dy_(dy),
        w_(w),
        attributes_(attributes),
        height_(input[1]),
        width_(input[2]),
        channels_(input[3]),
        filters_(w.shape()[0]),
        kernel_height_(w.shape()[1]),
        kernel_width_(w.shape()[2]),
        group_channels_(w.shape()[3]),
        group_filters_(filters_ / attributes.groups),
        depthwise_(group_channels_ == 1 && group_filters_ == 1),
        dx_(DType::kFloat64, input),
        dy_factor_(DType::kFloat64,
                   {input[0], height_, depthwise_ ? 1 : width_, attributes.groups}),
        depthwise_taps_(depthwise_ ? TapsFirst(w) : std::vector<double>()) {}

  Result Compute() const {
    const int64_t band =
        CeilDiv(kBandPixels, dy_.shape()[2]) * std::min(attributes_.stride[0], height_);
    ParallelChunks(dx_.shape()[0] * height_, band, [&](int64_t begin, int64_t end) {
      ComputeBand({begin, end});
    });
    // Depthwise sums are short, and a factor per element would cost as much as the values: so
    // Hoelder's bound, max |dy| times the sum of |w|. Otherwise Cauchy-Schwarz.
    return {.values = dx_,
            .terms = group_filters_ * MostTaps(0) * MostTaps(1),
            .magnitude = {depthwise_ ? dy_factor_ : TakeSquareRoots(dy_factor_), WeightFactor()}};
  }

 private:
  static constexpr int64_t kBandPixels = 448;      // of dy
  static constexpr int64_t kProductColumns = 192;  // of (tap along W, channel)

  // Neighbouring pixels of one row of dy, and the row of dx that they reach.
  struct Run {
    int64_t dy_row;
    Share width;
    int64_t dx_row;
  };

  // A thread's work space. `pixels` holds the runs, one after another.
  struct Scratch {
    std::vector<Run> runs;
    std::vector<double> pixels;
    std::vector<double> weights;
    std::vector<double> products;
  };

  static std::vector<double> TapsFirst(const Tensor& w) {
    const std::vector<double> values = w.Values();
    const int64_t taps = w.size() / w.shape()[0];
    std::vector<double> transposed(values.size());
    for (int64_t i = 0; i < w.size(); ++i) {
      transposed[i % taps * w.shape()[0] + i / taps] = values[i];
    }
    return transposed;
  }

  // The most taps along H (0) or W (1) that reach one pixel: every step-th does.
  [[nodiscard]] int64_t MostTaps(int axis) const {
    const int64_t stride = attributes_.stride[axis];
    const int64_t step = stride / std::gcd(stride, attributes_.dilation[axis]);
    return std::min(CeilDiv(w_.shape()[1 + axis], step), dy_.shape()[1 + axis]);
  }

  // Calls visit(dy pixel in the run, dx pixel) for each pixel whose tap `kw` lands inside dx.
  void ForEachLanding(const Run& run, int64_t kw, const auto& visit) const {
    const int64_t stride = attributes_.stride[1];
    const int64_t offset = kw * attributes_.dilation[1] - attributes_.padding[2];
    const Share inside = OutputsInside(run.width, stride, offset, width_);
    for (int64_t ow = inside.begin; ow < inside.end; ++ow) {
      visit(ow - run.width.begin, run.dx_row * width_ + ow * stride + offset);
    }
  }

  void ComputeBand(Share rows) const {
    // Writing before any read spares each fresh page a second fault.
    const int64_t factors = dy_factor_.shape()[2] * attributes_.groups;
    std::fill_n(DoublesOf(dy_factor_) + rows.begin * factors, rows.size() * factors, 0.0);
    std::fill_n(DoublesOf(dx_) + rows.begin * width_ * channels_, rows.size() * width_ * channels_,
                0.0);

    const Cut width_cut(dy_.shape()[2], kBandPixels);
    thread_local Scratch scratch;  // kept, since each band would page it in anew
    for (int64_t kh = 0; kh < kernel_height_; ++kh) {
      for (int64_t part = 0; part < width_cut.parts(); ++part) {
        FindRuns(rows, kh, width_cut[part], scratch.runs);
        depthwise_ ? AddDepthwise(kh, scratch) : AddProducts(kh, scratch);
      }
    }
  }

  void FindRuns(Share rows, int64_t kh, Share width, std::vector<Run>& runs) const {
    const int64_t stride = attributes_.stride[0];
    runs.clear();
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      const int64_t origin = row % height_ + attributes_.padding[0] - kh * attributes_.dilation[0];
      if (origin < 0 || origin % stride != 0 || origin / stride >= dy_.shape()[1]) continue;
      runs.push_back({row / height_ * dy_.shape()[1] + origin / stride, width, row});
    }
  }

  void WidenRun(const Run& run, double* pixels) const {
    Widen(dy_, (run.dy_row * dy_.shape()[2] + run.width.begin) * filters_,
          run.width.size() * filters_, pixels);
  }

  void AddDepthwise(int64_t kh, Scratch& scratch) const {
    for (const Run& run : scratch.runs) {
      scratch.pixels.resize(run.width.size() * channels_);
      WidenRun(run, scratch.pixels.data());
      for (int64_t kw = 0; kw < kernel_width_; ++kw) {
        const double* tap = &depthwise_taps_[(kh * kernel_width_ + kw) * channels_];
        ForEachLanding(run, kw, [&](int64_t from, int64_t to) {
          AddRowProducts(&scratch.pixels[from * channels_], tap, channels_,
                         DoublesOf(dx_) + to * channels_);
        });
      }
      double* largest = DoublesOf(dy_factor_) + run.dx_row * channels_;
      for (int64_t pixel = 0; pixel < run.width.size(); ++pixel) {
        KeepLargestFinite(&scratch.pixels[pixel * channels_], channels_, largest);
      }
    }
  }

  void AddProducts(int64_t kh, Scratch& scratch) const {
    if (scratch.runs.empty()) return;
    const int64_t run_pixels = scratch.runs[0].width.size();
    const int64_t pixels = std::ssize(scratch.runs) * run_pixels;
    scratch.pixels.resize(pixels * filters_);
    for (size_t i = 0; i < scratch.runs.size(); ++i) {
      double* run = &scratch.pixels[i * run_pixels * filters_];
      WidenRun(scratch.runs[i], run);
      AddSquares(scratch.runs[i], run, scratch.products);
    }

    const int64_t tap_row = kernel_width_ * group_channels_;
    const Cut column_cut(tap_row, kProductColumns);
    scratch.weights.resize(group_filters_ * column_cut.longest());
    for (int64_t group = 0; group < attributes_.groups; ++group) {
      for (int64_t part = 0; part < column_cut.parts(); ++part) {
        const Share columns = column_cut[part];
        WidenBlock(
            w_, kernel_height_ * tap_row, {group * group_filters_, (group + 1) * group_filters_},
            {kh * tap_row + columns.begin, kh * tap_row + columns.end}, scratch.weights.data());
        scratch.products.assign(pixels * columns.size(), 0.0);
        MultiplyAdd({pixels, columns.size(), group_filters_,
                     &scratch.pixels[group * group_filters_], filters_, scratch.weights.data(),
                     columns.size(), scratch.products.data(), columns.size()});
        for (size_t i = 0; i < scratch.runs.size(); ++i) {
          Scatter(scratch.runs[i], group, columns,
                  &scratch.products[i * run_pixels * columns.size()]);
        }
      }
    }
  }

  // Adds products [pixel of the run, columns] to the pixels of dx that their taps reach.
  void Scatter(const Run& run, int64_t group, Share columns, const double* products) const {
    for (int64_t column = columns.begin; column < columns.end;) {
      const int64_t channel = column % group_channels_;
      const int64_t count = std::min(group_channels_ - channel, columns.end - column);
      ForEachLanding(run, column / group_channels_, [&](int64_t from, int64_t to) {
        const double* terms = products + from * columns.size() + (column - columns.begin);
        double* sums = DoublesOf(dx_) + to * channels_ + group * group_channels_ + channel;
        AddRow(terms, count, sums);
      });
      column += count;
    }
  }

  void AddSquares(const Run& run, const double* pixels, std::vector<double>& squares) const {
    const int64_t groups = attributes_.groups;
    squares.resize(run.width.size() * groups);
    for (int64_t i = 0; i < std::ssize(squares); ++i) {
      squares[i] = SumOfFiniteSquares(pixels + i * group_filters_, group_filters_);
    }
    for (int64_t kw = 0; kw < kernel_width_; ++kw) {
      ForEachLanding(run, kw, [&](int64_t from, int64_t to) {
        double* sums = DoublesOf(dy_factor_) + to * groups;
        for (int64_t group = 0; group < groups; ++group) {
          sums[group] += squares[from * groups + group];
        }
      });
    }
  }

  // A norm of all the weights of each channel of dx.
  [[nodiscard]] Tensor WeightFactor() const {
    Tensor norms(DType::kFloat64, {1, 1, 1, channels_});
    const int64_t group_taps = group_filters_ * kernel_height_ * kernel_width_;
    std::vector<double> weights(group_channels_);
    for (int64_t tap = 0; tap < group_taps * attributes_.groups; ++tap) {
      Widen(w_, tap * group_channels_, group_channels_, weights.data());
      double* sums = DoublesOf(norms) + tap / group_taps * group_channels_;
      if (depthwise_) {
        *sums += FiniteOrZero(std::abs(weights[0]));
      } else {
        AddFiniteSquares(weights.data(), group_channels_, sums);
      }
    }
    return depthwise_ ? norms : TakeSquareRoots(norms);
  }

  const Tensor& dy_;
  const Tensor& w_;
  const Conv2dAttributes& attributes_;
  int64_t height_;
  int64_t width_;
  int64_t channels_;
  int64_t filters_;
  int64_t kernel_height_;
  int64_t kernel_width_;
  int64_t group_channels_;
  int64_t group_filters_;
  bool depthwise_;
  Tensor dx_;
  Tensor dy_factor_;
  std::vector<double> depthwise_taps_;  // [kH,kW,C]
};

}  // namespace

Result Conv2dBackpropInput(const Tensor& dy, const Tensor& w, const Shape& input,
                           const Conv2dAttributes& attributes) {
  if (ElementCount(input) == 0 || dy.size() == 0 || w.size() == 0) {
    return {.values = Tensor(DType::kFloat64, input)};
  }
  return InputGradient(dy, w, input, attributes).Compute();
}

}  // namespace tilebench::reference
