#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include "graph/tensor.h"
#include "tilebench/base/arithmetic.h"
#include "tilebench/toolkit/ascendc/library/scratch_rules.h"
#include "tilebench/toolkit/host/framework/logging.h"

// What the tilers share.
namespace tilebench::host {

// Says why a tiler refuses, where a host tiling's own errors go.
inline void LogRefusal(const char* tiler, const std::string& why) {
  LogError("", 0, "%s: %s", tiler, why.c_str());
}

inline int64_t CountOf(const ge::Shape& shape) {
  return std::max<int64_t>(shape.GetShapeSize(), 0);
}

// A shape as rows of its last dimension.
struct RowShape {
  explicit RowShape(const ge::Shape& shape)
      : columns(std::max<int64_t>(shape.GetDim(shape.GetDimNum() - 1), 0)),
        rows(columns == 0 ? 0 : CountOf(shape) / columns) {}
  RowShape(int64_t rows, int64_t columns) : columns(columns), rows(rows) {}

  int64_t columns;
  int64_t rows;
};

// How a matrix goes through the scratch: `rounds` pieces of `rows`, and then `tail` rows.
struct Pieces {
  Pieces(const char* tiler, const ascendc::detail::RowScratch& scratch, int64_t bytes, int64_t all,
         int64_t unit = 1)
      : rows(scratch.RowsIn(bytes, all)) {
    if (rows < all && rows > unit) rows = RoundDown(rows, unit);
    if (rows > 0) {
      rounds = all / rows;
      tail = all % rows;
    } else if (all > 0) {
      LogRefusal(tiler, fmt::format("one row needs {} bytes of scratch, and there are {}",
                                    scratch.For(all).Min(), bytes));
    }
  }

  uint32_t rows;
  uint32_t rounds = 0;
  uint32_t tail = 0;
};

// The vendor's functions give 32 bits. A size that needs more must not wrap round to one that fits.
inline uint32_t Saturated(int64_t bytes) { return std::min<int64_t>(bytes, UINT32_MAX); }

inline void TellSizes(const ascendc::detail::ScratchUse& use, uint32_t& max, uint32_t& min) {
  max = Saturated(use.Max());
  min = Saturated(use.Min());
}

// With `max`, a tiling takes all the rows at once.
inline void TellSizes(const ascendc::detail::RowScratch& scratch, int64_t rows, uint32_t& max,
                      uint32_t& min) {
  min = Saturated(scratch.For(rows).Min());
  max = std::max(min, Saturated(scratch.For(rows, rows).Max()));
}

}  // namespace tilebench::host
