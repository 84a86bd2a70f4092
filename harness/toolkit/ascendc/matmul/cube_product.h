#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "tilebench/toolkit/ascendc/basic/copy/data_copy.h"
#include "tilebench/toolkit/ascendc/matmul/callbacks.h"
#include "tilebench/toolkit/ascendc/matmul/policies.h"

// A matrix product on one core, tile by tile, from GM or L1 to GM. A coupled core may also leave C
// in its UB.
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
  // The matrix holds two int4 in each byte. The product then counts k in pairs.
  bool has_nibbles = false;

  [[nodiscard]] bool has_nibbles_along_outer() const { return has_nibbles && !is_k_inner; }
  [[nodiscard]] bool is_in_l1() const { return matrix.origin.space == Space::kL1; }
  [[nodiscard]] Factor From(int64_t outer, int64_t k) const {
    if (has_nibbles_along_outer()) return {matrix.From(2 * k, outer / 2), false, true};
    return {is_k_inner ? matrix.From(outer, k) : matrix.From(k, outer), is_k_inner, has_nibbles};
  }
};

struct ProductSize {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;

  bool operator==(const ProductSize&) const = default;
};

struct Tile {
  int64_t row = 0;
  int64_t column = 0;
  int64_t rows = 0;
  int64_t columns = 0;
};

// How A or B passes through L1 and L0, in base blocks, as a TCubeTiling says it. With a depth of
// zero the product chooses for itself, as it does for any count of buffers that is zero.
struct FactorBuffering {
  int64_t depth = 0;       // that L1 holds
  int64_t outer_step = 1;  // side by side along m or n
  int64_t k_step = 1;
  int l0_buffers = 0;

  bool operator==(const FactorBuffering&) const = default;
};

struct Buffering {
  FactorBuffering a;
  FactorBuffering b;
  int l0c_buffers = 0;
  bool fetches_steps = false;  // a whole k_step in one copy (MDL), rather than block by block
  bool uses_unit_flag = true;

  bool operator==(const Buffering&) const = default;
};

// Of the indices of a sparse B, for the 32 bytes that a row has in one fractal.
constexpr int64_t kIndexRowBytes = 8;

struct CubeProduct {
  Site site;
  // Names one walk over C. What it has fetched stays valid in L1 until another walk begins.
  int64_t walk = 0;
  Factor a;
  Factor b;
  std::optional<StoredMatrix> bias = {};
  ProductSize size;  // positive, as is the base
  ProductSize base;  // of one Mmad
  Buffering buffering;
  bool walks_n_first = false;
  TileChoice tiles = TileChoice::kAll;
  bool relu = false;
  std::optional<uint64_t> scale = {};  // as a Fixpipe's deqScalar
  std::optional<Address> scales = {};  // in GM, one such for each column
  bool is_constant = false;  // its tiling was fixed at compile time, which saves scalar work
  bool hf32 = false;
  bool hf32_ties_away = false;  // from zero, rather than to even
  LocalView local_workspace;    // through which a core without a Fixpipe moves C and the bias
  Callbacks callbacks = {};
  int object = -1;                                  // the number of its Matmul in REGIST_MATMUL_OBJ
  std::optional<StoredMatrix> sparse_indices = {};  // with these, B holds half of the k
  std::optional<Address> sums = {};  // the kernel's own place in L0C for a tile, which it moves out

  [[nodiscard]] int64_t KOfB(int64_t k) const { return sparse_indices ? k / 2 : k; }
  [[nodiscard]] bool LeavesOut(int64_t index) const;
  [[nodiscard]] int64_t TileCount() const;
  [[nodiscard]] Tile TileAt(int64_t index) const;
};

struct ProductOutput {
  StoredMatrix c;
  Atomic atomic = Atomic::kNone;
};

// Books scalar work of the vendor's library, of which a constant tiling leaves only a share.
void SpendOnProduct(double cycles, bool is_constant);

class ProductRun;

// The cube core's side of every Matmul of a program. From a walk's first tile to its last, it holds
// buffers in whatever the TPipe has not given out. L0C holds one tile that has not been taken.
class CubeEngine {
 public:
  // Leaves a tile's sums in L0C. With `accumulates`, they add to those that are there.
  void Compute(const CubeProduct& product, int64_t tile, bool accumulates = false);
  // Moves a tile to the origin of `output.c`. Computes it first, unless it is in L0C.
  void Take(const CubeProduct& product, int64_t tile, const ProductOutput& output);
  // Gives the buffers back, if this walk has them.
  void EndWalk(int64_t walk);
  void Close();

 private:
  std::shared_ptr<ProductRun> run_;
  int64_t walk_ = 0;
  std::optional<int64_t> tile_in_l0c_;
};

}  // namespace tilebench::ascendc::detail
