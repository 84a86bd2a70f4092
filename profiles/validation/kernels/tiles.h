#pragma once

#include "common.h"

using namespace AscendC;

struct GemmTiling {
  uint32_t m, n, k;
  uint32_t tile_m, tile_n, tile_k;  // in L1
  uint32_t step_k;                  // in L0
  uint32_t band;                    // tiles
  uint32_t bands_are_columns;
};

struct TilePlace {
  uint32_t row;
  uint32_t column;
};

// Tiles are numbered across a band, and then along it. Odd bands run backwards.
__aicore__ inline TilePlace PlaceOf(const GemmTiling& t, uint32_t tile) {
  const uint32_t rows = Pieces(t.m, t.tile_m), columns = Pieces(t.n, t.tile_n);
  const uint32_t cut = t.bands_are_columns ? columns : rows;
  const uint32_t length = t.bands_are_columns ? rows : columns;
  const uint32_t band = tile / (t.band * length), within = tile % (t.band * length);
  const uint32_t width = Least(t.band, cut - band * t.band);
  const uint32_t across = band * t.band + within % width;
  const uint32_t along = band % 2 == 0 ? within / width : length - 1 - within / width;
  return t.bands_are_columns ? TilePlace{along * t.tile_m, across * t.tile_n}
                             : TilePlace{across * t.tile_m, along * t.tile_n};
}

__aicore__ inline uint32_t Padded(uint32_t count) { return Pieces(count, 16) * 16; }

// A piece of a matrix that lies in GM as columns of fractals, `height` rows high.
__aicore__ inline void CopyFractals(const LocalTensor<half>& to, const GlobalTensor<half>& matrix,
                                    uint32_t height, TilePlace at, uint32_t rows,
                                    uint32_t columns) {
  DataCopy(to, matrix[uint64_t{at.column} * height + at.row * 16],
           DataCopyParams(columns / 16, rows, height - rows, 0));
}

// From columns of `height` fractals in L1 to L0, one row of fractals at a time.
template <typename T>
__aicore__ inline void LoadFractalRows(const LocalTensor<T>& to, const LocalTensor<T>& from,
                                       uint32_t rows, uint32_t columns, uint32_t height,
                                       bool transposes) {
  constexpr uint32_t kFractal = 512 / sizeof(T);
  for (uint32_t row = 0; row < rows; ++row) {
    LoadData(to[row * columns * kFractal], from[row * kFractal],
             LoadData2DParams(0, columns, height, 0, 0, transposes, 0));
  }
}
