#pragma once

#include <cstdint>

#include "kernels/conv2d_backprop_input_fusion/detail/cube_tiling.h"

// How the cube kernel's work is numbered: tiles of dx, and the steps of each.
namespace tilebench::conv2d {

// A tile along the height or the width.
struct TileSide {
  Phase phase;
  Share positions;
};

struct CubeTile {
  TileSide rows;
  TileSide columns;
  int64_t image = 0;
  int64_t group = 0;
  Share in_channels;  // whole fractals

  [[nodiscard]] int64_t pixels() const { return rows.positions.size() * columns.positions.size(); }
};

// A step along the height or the width.
struct StepSide {
  Share taps;  // of the phase
  DyWindow window;
};

struct CubeStep {
  StepSide rows;
  StepSide columns;
  Share out_channels;

  [[nodiscard]] int64_t taps() const { return rows.taps.size() * columns.taps.size(); }
  [[nodiscard]] int64_t dy_pixels() const {
    return rows.window.sources.size() * columns.window.sources.size();
  }
};

class CubeWork {
 public:
  explicit CubeWork(const CubeTiling& tiling);

  [[nodiscard]] int64_t tiles() const;
  // It may have no pixel.
  [[nodiscard]] CubeTile TileAt(int64_t index) const;
  [[nodiscard]] int64_t StepsOf(const CubeTile& tile) const;
  // It may have no pixel of dy.
  [[nodiscard]] CubeStep StepAt(const CubeTile& tile, int64_t index) const;

 private:
  Geometry geometry_;
  Tile tile_;
  Tile whole_;
  // Phase 0 of each axis, which is its only one without a stride.
  Phase first_rows_;
  Phase first_columns_;
};

}  // namespace tilebench::conv2d
