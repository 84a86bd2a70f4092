#include "reference/detail/patches.h"

#include <algorithm>

#include "reference/detail/blocks.h"

namespace tilebench::reference {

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

}  // namespace tilebench::reference
