#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "lib/conv_backprop/conv3d_bp_filter_tiling_fields.h"
#include "tilebench/base/arithmetic.h"

// Which part of x lies behind a piece of the unfolded matrix. It is plain arithmetic, so the host
// sizes L1 with the code by which the kernel fills it. The kernel runs it for every load, so it
// divides as seldom as it can.
namespace ConvBackpropApi::detail {

using AscendC::tiling::TConv3DBpFilterTiling;
using tilebench::CeilDiv;
using tilebench::RoundDown;
using tilebench::RoundUp;
using tilebench::Share;

constexpr int64_t kFractal = 16;     // rows in a fractal
constexpr int64_t kBlockBytes = 32;  // in one of its rows

// The run of `length` from `begin`, cut short at `end`.
constexpr Share RunFrom(int64_t begin, int64_t length, int64_t end) {
  return {begin, std::min(begin + length, end)};
}

// The smallest rectangle around a run of a row-major array.
struct Rectangle {
  Share rows;
  Share columns;

  constexpr Rectangle(Share run, int64_t width) {
    const int64_t row = run.begin / width;
    rows = {row, row + 1};
    columns = {run.begin - row * width, run.end - row * width};
    if (columns.end > width) {
      rows.end = CeilDiv(run.end, width);
      columns = {0, width};
    }
  }
};

// One axis of a window. LoadData3D sees `extent` lines: padding, `count` lines of x, and padding.
struct AxisWindow {
  int64_t extent = 0;
  int64_t pad_before = 0;
  int64_t count = 0;
  int64_t first = 0;  // the first of those lines, in x
  int64_t pitch = 1;  // from one to the next, in x
  int64_t filter = 1;
  int64_t stride = 1;
  int64_t dilation = 1;

  [[nodiscard]] constexpr int64_t pad_after() const { return extent - pad_before - count; }
};

struct AxisOfX {
  int64_t length;
  int64_t stride;
  int64_t dilation;
  int64_t pad;
  bool may_skip;  // whether lines that no tap touches can be left out of the copy

  [[nodiscard]] constexpr AxisWindow Window(Share outputs, Share taps) const {
    // A step that is never taken limits nothing.
    const int64_t output_step = outputs.size() > 1 ? stride : 0;
    const int64_t tap_step = taps.size() > 1 ? dilation : 0;
    AxisWindow window = {.filter = taps.size()};
    if (may_skip) window.pitch = std::max<int64_t>(std::gcd(output_step, tap_step), 1);
    const auto in_pitches = [pitch = window.pitch](int64_t lines) {
      return pitch == 1 ? lines : CeilDiv(lines, pitch);
    };
    window.stride = std::max<int64_t>(in_pitches(output_step), 1);
    window.dilation = std::max<int64_t>(in_pitches(tap_step), 1);
    window.extent = (outputs.size() - 1) * window.stride + (taps.size() - 1) * window.dilation + 1;

    const int64_t start = outputs.begin * stride + taps.begin * dilation - pad;
    const auto lines_before = [&](int64_t line) {
      return std::min(in_pitches(std::max<int64_t>(line - start, 0)), window.extent);
    };
    window.pad_before = lines_before(0);
    window.count = lines_before(length) - window.pad_before;
    window.first = start + window.pad_before * window.pitch;
    return window;
  }
};

// A box of one plane of x, and the convolution that unfolds it.
struct InputWindow {
  Share channel_blocks;
  AxisWindow h;
  AxisWindow w;
  // Where the unfolded box lies in the plane's K x N matrix.
  int64_t first_position = 0;
  int64_t first_column = 0;

  [[nodiscard]] constexpr bool all_padding() const { return h.count == 0 || w.count == 0; }
};

// The channel blocks and taps around some columns of a plane's K x N matrix. They narrow to part
// of the kernel if the columns lie in one channel block.
struct ColumnBox {
  Share channel_blocks;
  Share tap_rows;
  Share tap_columns;
  int64_t first_column = 0;
};

inline ColumnBox BoxOfColumns(const TConv3DBpFilterTiling& t, Share columns) {
  const int64_t c0 = t.channelSize;
  const int64_t taps = int64_t{t.hk} * t.wk;
  const Rectangle blocks({columns.begin / c0, columns.end / c0}, taps);
  const Rectangle kernel(blocks.columns, t.wk);
  return {blocks.rows, kernel.rows, kernel.columns,
          (blocks.rows.begin * taps + kernel.rows.begin * t.wk + kernel.columns.begin) * c0};
}

// The window behind rows `positions` of those columns. It narrows to part of the width if the
// positions lie in one output row.
inline InputWindow WindowOf(const TConv3DBpFilterTiling& t, Share positions, const ColumnBox& box) {
  const Rectangle outputs(positions, t.wo);
  return {
      .channel_blocks = box.channel_blocks,
      .h = AxisOfX{t.hi, t.strideH, t.dilationH, t.padUp, true}.Window(outputs.rows, box.tap_rows),
      .w = AxisOfX{t.wi, t.strideW, t.dilationW, t.padLeft, false}.Window(outputs.columns,
                                                                          box.tap_columns),
      .first_position = outputs.rows.begin * t.wo + outputs.columns.begin,
      .first_column = box.first_column};
}

// The output planes for which kernel plane `kd` falls inside x rather than in its padding.
inline Share OutputDepths(const TConv3DBpFilterTiling& t, int64_t kd) {
  const auto outputs_before = [&](int64_t depth) {
    const int64_t distance = std::max<int64_t>(depth + t.padFront - kd * t.dilationD, 0);
    return std::min<int64_t>(CeilDiv(distance, t.strideD), t.dout);
  };
  return {outputs_before(0), outputs_before(t.di)};
}

}  // namespace ConvBackpropApi::detail
