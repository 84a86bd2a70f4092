#pragma once

#include <cstdint>

#include "tilebench/chip/emulator/program.h"
#include "tilebench/toolkit/ascendc/library/row_function.h"

// What the normalisations share.
namespace tilebench::ascendc::detail {

struct NormalizedShape {
  int64_t rows;
  int64_t columns;
  int64_t pitch;
  double share;  // by which a row's sum becomes its mean

  [[nodiscard]] RowOperand Rows(const VectorOperand& tensor) const {
    return {tensor, pitch, pitch};
  }
  [[nodiscard]] double MeanOf(const Row& row) const;
  [[nodiscard]] double MeanSquareAbout(double centre, const Row& row) const;
};

// A chip takes the reciprocal from the tiling. Its last bit of rounding is left out here.
double ShareOf(int64_t columns, float tiled);

template <typename Tiling>
NormalizedShape NormalizedShapeOf(const Site& site, const Tiling& tiling, float tiled_share) {
  Program& program = Program::Current();
  program.RequireRange(site, "the tiling's bLength", tiling.bLength, 1, INT32_MAX);
  program.RequireRange(site, "the tiling's sLength", tiling.sLength, 1, INT32_MAX);
  program.RequireRange(site, "the tiling's hLength", tiling.hLength, 1, INT32_MAX);
  program.RequireRange(site, "the tiling's originalHLength", tiling.originalHLength, 0,
                       tiling.hLength);
  const int64_t columns = tiling.originalHLength != 0 ? tiling.originalHLength : tiling.hLength;
  return {int64_t{tiling.bLength} * tiling.sLength, columns, tiling.hLength,
          ShareOf(columns, tiled_share)};
}

}  // namespace tilebench::ascendc::detail
