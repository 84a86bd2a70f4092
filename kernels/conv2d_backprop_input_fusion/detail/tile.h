#pragma once

#include <algorithm>
#include <cstdint>

#include "tilebench/base/arithmetic.h"

namespace tilebench::conv2d {

// How far a piece of the work reaches along each axis of the convolution.
struct Tile {
  // The part of dx that is summed at once.
  int64_t images = 1;
  int64_t rows = 1;
  int64_t columns = 1;
  int64_t groups = 1;
  int64_t in_channels = 1;  // per group
  // The part of its sum that one step adds.
  int64_t out_channels = 1;  // per group
  int64_t tap_rows = 1;
  int64_t tap_columns = 1;

  [[nodiscard]] constexpr int64_t pixels() const { return images * rows * columns; }
  [[nodiscard]] constexpr int64_t channels() const { return groups * in_channels; }
  [[nodiscard]] constexpr int64_t taps() const { return tap_rows * tap_columns; }
  [[nodiscard]] constexpr int64_t depth() const { return taps() * out_channels; }
};

// How many of `tile` cover `whole`, along each axis.
constexpr Tile CountTiles(const Tile& whole, const Tile& tile) {
  return {
      CeilDiv(whole.images, tile.images),           CeilDiv(whole.rows, tile.rows),
      CeilDiv(whole.columns, tile.columns),         CeilDiv(whole.groups, tile.groups),
      CeilDiv(whole.in_channels, tile.in_channels), CeilDiv(whole.out_channels, tile.out_channels),
      CeilDiv(whole.tap_rows, tile.tap_rows),       CeilDiv(whole.tap_columns, tile.tap_columns)};
}

// Counts through the pieces of several axes at once, as the digits of one number.
class PieceIndex {
 public:
  explicit constexpr PieceIndex(int64_t index) : rest_(index) {}

  // This index's piece of [0, extent) cut every `size`. The axis asked for first changes fastest.
  constexpr Share Next(int64_t extent, int64_t size) {
    if (extent <= size) return {0, extent};  // most axes are not cut, and dividing is slow
    const int64_t pieces = CeilDiv(extent, size);
    const int64_t slower = rest_ / pieces;
    const int64_t begin = (rest_ - slower * pieces) * size;
    rest_ = slower;
    return {begin, std::min(extent, begin + size)};
  }

 private:
  int64_t rest_;
};

}  // namespace tilebench::conv2d
