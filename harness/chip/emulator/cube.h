#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "tilebench/chip/emulator/address.h"
#include "tilebench/tensor/dtype.h"

// The cube core's instructions. A fractal is 16 blocks: 16 values of m (or n), each with a block of
// consecutive k. L0B keeps the fractals of one k block together. So does L0A where the architecture
// has l0a_is_nz, and elsewhere those of one m block. L0C holds columns of 16 accumulators.
namespace tilebench {

struct Device;

constexpr int64_t kSumRowBytes = 64;  // one row of such a column

// A grid of fractals from L1 (or GM) into L0A or L0B. Pitches are in bytes.
struct FractalLoad {
  struct Axis {
    int64_t count = 1;
    int64_t to_pitch = 0;
    int64_t from_pitch = 0;  // may be negative
  };
  Address to;
  Address from;
  int64_t element_bytes = 2;
  Axis inner;
  Axis outer = {};
  // Each item is then a square: one fractal of 2-byte elements, two side by side of 4-byte ones, or
  // two stacked of bytes. The second fractal lies these distances after the first.
  bool transposes = false;
  int64_t to_second = kFractalBytes;
  int64_t from_second = kFractalBytes;
};
void LoadFractals(const Site& site, const FractalLoad& load);

// The same for 4-bit elements, transposing. Each item is a square of four fractals: end to end in
// the source, and `to_second` apart in the destination.
constexpr int64_t kNibbleSquareSide = 2 * kBlockBytes;
void LoadTransposedNibbles(const Site& site, const FractalLoad& load);

// Part of the matrix that unfolds an image of [channel blocks, height, width, one block]. Its row m
// is an output position, and its column k is (channel block, filter row, filter column, channel).
// A last plane of [height, width, a few channels] may follow the whole blocks.
struct Img2col {
  struct Axis {
    int64_t size = 1;
    int64_t filter = 1;
    int64_t stride = 1;
    int64_t dilation = 1;
    int64_t pad_before = 0;
    int64_t pad_after = 0;
  };
  Address to;
  Address from;
  int64_t element_bytes = 2;
  Axis height;
  Axis width;
  int64_t channel_blocks = 1;
  int64_t last_channels = 0;  // of that last plane; they divide a block
  int64_t m_start = 0;
  int64_t m_count = 0;
  int64_t k_start = 0;  // in elements, and a multiple of a block
  int64_t k_count = 0;
  bool transposes = false;  // L0B always does
  uint64_t pad_bits = 0;
  int64_t to_stride = 0;  // in fractals, from one k block to the next; 0 packs them
};
void Unfold(const Site& site, const Img2col& load);
// What it does to the bytes, on memory that stands for load.from and load.to.
void UnfoldOnHost(const Img2col& load, const Device& device, const std::byte* from, std::byte* to);

// Whether an instruction waits for its turn at a tile of L0C, and then passes the turn on. The
// values are those of Ascend C.
enum class UnitFlag : uint8_t { kNone = 0, kKeep = 2, kPass = 3 };

// C (+)= A * B. Each element takes its products one at a time, in rising k, by fused float32
// multiply-adds. The order on a real chip is not published.
struct MatrixProduct {
  Address c;
  Address a;
  Address b;
  DType dtype = DType::kFloat16;  // of A and B; bytes accumulate in int32
  bool has_nibbles = false;       // each byte is two int4, and k counts bytes
  bool b_is_signed = false;       // though A is uint8
  // The sums are float16, and rounded after each block of k, which is a guess.
  bool sums_halves = false;
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  bool accumulates = false;
  bool a_is_vector = false;   // A is one plain row
  bool pads_k_to_16 = false;  // A's rows of float32 fractals are an even number long
  UnitFlag unit_flag = UnitFlag::kNone;
  std::optional<Address> bias = {};  // n accumulators in BT, from which each row of C starts
  // With these, B is int8 and holds only two of every four k. Each of its elements has two bits
  // here, the first element's lowest, which say where among the four it stands; the second of a
  // pair counts from 1.
  const std::byte* sparse_indices = nullptr;
};
void Multiply(const Site& site, MatrixProduct product);

// From L1 into BT, where 16-bit floats become float32.
void LoadBias(const Site& site, const Address& to, const Address& from, DType dtype, int64_t count);

// From L1 into a table that only `pipe` reads: the Fixpipe's scales, or a sparse product's indices.
void LoadTable(const Site& site, Pipe pipe, std::span<std::byte> table, const Address& from);

struct Quantization {
  float scale = 1;
  int shift = 0;  // first, to the right; a sum that is shifted is then clamped to 16 bits
  // For a result of one byte. The offset is added after rounding.
  int offset = 0;
  bool is_signed = true;
};

// Accumulators out of L0C into GM, L1 or UB. Pitches are in bytes.
struct Drain {
  Address to;
  Address from;
  DType to_dtype = DType::kFloat32;
  DType from_dtype = DType::kFloat32;
  int64_t m = 0;
  int64_t n = 0;
  int64_t from_pitch = 0;  // between columns of 16
  // 0 writes row-major, `to_pitch` a row. 8, 16 or 32 writes columns that wide, `to_pitch` a
  // column.
  int64_t column_width = 0;
  int64_t to_pitch = 0;
  int64_t matrices = 1;
  int64_t to_matrix_pitch = 0;
  int64_t from_matrix_pitch = 0;
  bool relu = false;
  std::span<const Quantization> quantization = {};  // none, one for all, or one for each column
  bool unit_flag = false;
};
void DrainAccumulators(const Site& site, const Drain& drain);

}  // namespace tilebench
