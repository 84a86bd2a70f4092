#pragma once

#include <algorithm>
#include <cstdint>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/address.h"
#include "tilebench/chip/trace/launch_kind.h"
#include "tilebench/tensor/dtype.h"
#include "tilebench/tensor/rounding.h"

// What the host tells the kernels, and the geometry that both derive from it.
namespace tilebench::matmul_cast {

// Where the vector cores find the cube's float32 sums.
enum class SumsIn : uint8_t { kUb, kGm };

// Rows in UB begin on 32-byte blocks, so each type has a pitch of its own, in elements.
template <typename T>
constexpr int64_t RowPitch(int64_t columns) {
  return RoundUp(columns, kBlockBytes / sizeof(T));
}

// Fixpipe moves whole fractal columns, so that is the pitch of whatever the cube hands over.
constexpr int64_t CubePitch(int64_t columns) { return RoundUp(columns, kFractalRows); }

// A rectangle of a matrix.
struct Fragment {
  int64_t row;
  int64_t column;
  int64_t rows;
  int64_t columns;

  // Up to `count` rows from `first` on; perhaps none.
  [[nodiscard]] constexpr Fragment Rows(int64_t first, int64_t count) const {
    return {row + first, column, std::clamp<int64_t>(rows - first, 0, count), columns};
  }
  // The rows that the first of a block's vector cores takes; the second has the rest.
  [[nodiscard]] constexpr int64_t half_rows() const { return CeilDiv(rows, kVectorsPerCube); }
};

// c in tiles, numbered down the columns of one band of tile rows after another. Tiles that run at
// the same time then share rows of a and columns of b, which they find in L2.
struct TileGrid {
  static constexpr int64_t kBand = 8;

  int64_t m;
  int64_t n;
  int64_t tile_rows;
  int64_t tile_columns;

  [[nodiscard]] constexpr int64_t size() const {
    return CeilDiv(m, tile_rows) * CeilDiv(n, tile_columns);
  }
  [[nodiscard]] constexpr Fragment operator[](int64_t index) const {
    const int64_t band_tiles = kBand * CeilDiv(n, tile_columns);
    const int64_t top = index / band_tiles * kBand;
    const int64_t height = std::min(kBand, CeilDiv(m, tile_rows) - top);
    const int64_t row = (top + index % band_tiles % height) * tile_rows;
    const int64_t column = index % band_tiles / height * tile_columns;
    return {row, column, std::min(tile_rows, m - row), std::min(tile_columns, n - column)};
  }
};

// The tiles of one block, when they are dealt round in order.
struct BlockTiles {
  TileGrid grid;
  int64_t blocks;
  int64_t block;

  [[nodiscard]] constexpr int64_t size() const {
    return EvenShare(grid.size(), blocks, block).size();
  }
  [[nodiscard]] constexpr Fragment operator[](int64_t turn) const {
    return grid[turn * blocks + block];
  }
};

struct Tiling {
  int64_t m;
  int64_t n;
  int64_t k;
  int64_t base_m;  // one Mmad is base_m x base_k by base_k x base_n
  int64_t base_n;
  int64_t base_k;
  int64_t step_a;  // how many times base_k one load of a into L1 brings
  int64_t step_b;
  int64_t buffers;       // of each queue
  int64_t accumulators;  // tiles that L0C holds
  int64_t slots;         // tiles that may be on their way from the cube to the vector cores
  int64_t cast_rows;     // rows that a vector core casts at once
  DType input;
  DType output;
  Rounding rounding;
  bool l0a_is_nz;          // as in Architecture; otherwise it is Zz
  uint8_t unused[4] = {};  // in place of padding

  [[nodiscard]] constexpr TileGrid tiles() const { return {m, n, base_m, base_n}; }
  // The work items of a cast that is launched on its own.
  [[nodiscard]] constexpr TileGrid strips() const { return {m, n, cast_rows, base_n}; }
  [[nodiscard]] constexpr int64_t tile_elements() const { return base_m * base_n; }
  [[nodiscard]] constexpr int64_t strip_bytes(int64_t element_bytes) const {
    return cast_rows * RoundUp(base_n * element_bytes, kBlockBytes);
  }
};

}  // namespace tilebench::matmul_cast
