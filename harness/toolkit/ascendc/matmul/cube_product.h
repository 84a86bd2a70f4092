#pragma once

#include <cstdint>
#include <optional>

#include "tilebench/toolkit/ascendc/basic/copy/data_copy.h"

// A whole matrix product on one core, from GM to GM. A coupled core may also leave C in its UB.
namespace tilebench::ascendc::detail {

// Row-major, or cut into columns `nz_width` elements wide that are each row-major.
struct StoredMatrix {
  Address origin;
  DType dtype = DType::kFloat16;
  int64_t pitch = 0;  // the elements of a row; with an nz_width, the rows of a column
  int64_t nz_width = 0;

  // The same matrix, with its origin there. In NZ, `column` is a multiple of the width.
  [[nodiscard]] StoredMatrix From(int64_t row, int64_t column) const {
    const int64_t index = nz_width == 0 ? row * pitch + column : column * pitch + row * nz_width;
    return {origin + index * SizeOf(dtype), dtype, pitch, nz_width};
  }
};

// A or B. Its "outer" axis is m or n.
struct Factor {
  StoredMatrix matrix;
  bool is_k_inner = true;  // k runs along the stored rows

  [[nodiscard]] Factor From(int64_t outer, int64_t k) const {
    return {is_k_inner ? matrix.From(outer, k) : matrix.From(k, outer), is_k_inner};
  }
};

struct ProductSize {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
};

struct Tile {
  int64_t row = 0;
  int64_t column = 0;
  int64_t rows = 0;
  int64_t columns = 0;
};

struct CubeProduct {
  Site site;
  Factor a;
  Factor b;
  StoredMatrix c;
  std::optional<StoredMatrix> bias = {};
  ProductSize size;  // positive, as is the base
  ProductSize base;  // of one Mmad
  bool walks_n_first = false;
  Atomic atomic = Atomic::kNone;
  bool hf32 = false;
  bool hf32_ties_away = false;  // from zero, rather than to even
  LocalView local_workspace;    // through which a core without a Fixpipe moves C and the bias

  [[nodiscard]] Tile TileAt(int64_t index) const;
};

// Issues its instructions, double-buffered in whatever the TPipe has not given out.
void RunProduct(const CubeProduct& product);

}  // namespace tilebench::ascendc::detail
