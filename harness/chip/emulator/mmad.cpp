#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/buffer.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/cube.h"
#include "tilebench/chip/emulator/detail/float_product.h"
#include "tilebench/chip/emulator/detail/transpose.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/recorder.h"
#include "tilebench/tensor/convert.h"
#include "tilebench/tensor/float_bits.h"

namespace tilebench {
namespace {

constexpr int64_t kAccumulatorBytes = 4;
constexpr int64_t kAccumulatorFractalBytes = kFractalRows * kFractalRows * kAccumulatorBytes;

// The operands' sizes in fractals, and the bytes between A's.
struct ProductGrid {
  int64_t per_block;
  int64_t m_blocks;
  int64_t n_blocks;
  int64_t k_blocks;
  int64_t a_m_pitch = kFractalBytes;
  int64_t a_k_pitch = kFractalBytes;

  // Where an element of C lies among the accumulators.
  [[nodiscard]] int64_t SumIndex(int64_t m, int64_t n) const {
    return (n / kFractalRows * m_blocks * kFractalRows + m) * kFractalRows + n % kFractalRows;
  }
};

ProductGrid GridOf(const MatrixProduct& product, const Device& device) {
  const int64_t per_block = kBlockBytes / SizeOf(product.dtype);
  ProductGrid grid{per_block, CeilDiv(product.m, kFractalRows), CeilDiv(product.n, kFractalRows),
                   CeilDiv(product.k, per_block)};
  if (product.a_is_vector) {
    grid.a_k_pitch = kBlockBytes;
  } else if (device.table->cube.l0a_is_nz) {
    grid.a_k_pitch *= grid.m_blocks;
  } else {
    const bool pads = product.pads_k_to_16 && product.dtype == DType::kFloat32;
    grid.a_m_pitch *= pads ? RoundUp(grid.k_blocks, 2) : grid.k_blocks;
  }
  return grid;
}

Extent ExtentOfA(const MatrixProduct& product, const ProductGrid& grid) {
  if (product.a_is_vector) return {grid.k_blocks * kBlockBytes};
  if (grid.a_k_pitch > kFractalBytes) return {grid.k_blocks * grid.a_k_pitch};
  return {grid.k_blocks * kFractalBytes, grid.m_blocks, grid.a_m_pitch};
}

// This thread's room for widened operands.
float* WideningScratch(int64_t floats) {
  thread_local Buffer scratch;
  if (scratch.size() < floats * sizeof(float)) scratch = Buffer(floats * sizeof(float));
  return reinterpret_cast<float*>(scratch.data());
}

void WidenA(const MatrixProduct& product, const ProductGrid& grid, const std::byte* a, float* to) {
  const int64_t per_fractal = kFractalRows * grid.per_block;
  if (product.a_is_vector) std::fill_n(to, grid.k_blocks * per_fractal, 0.0F);
  for (int64_t m = 0; m < grid.m_blocks; ++m) {
    for (int64_t k = 0; k < grid.k_blocks; ++k, to += per_fractal) {
      ToFloats(product.dtype, a + m * grid.a_m_pitch + k * grid.a_k_pitch,
               product.a_is_vector ? grid.per_block : per_fractal, to);
    }
  }
}

// Turns each fractal, so that n runs along the host's lanes.
void WidenB(DType dtype, const ProductGrid& grid, const std::byte* b, float* to) {
  const int64_t per_fractal = kFractalRows * grid.per_block;
  for (int64_t n = 0; n < grid.n_blocks; ++n) {
    // The fractals are turned into the upper end of their own room, and widened from there.
    float* const end = to + grid.k_blocks * per_fractal;
    std::byte* const turned = reinterpret_cast<std::byte*>(end) - grid.k_blocks * kFractalBytes;
    for (int64_t k = 0; k < grid.k_blocks; ++k) {
      FractalRows rows;
      RowsOf(b + (k * grid.n_blocks + n) * kFractalBytes, rows);
      if (dtype == DType::kFloat32) {
        TransposeBlocks<uint32_t>(rows, kFractalRows, turned + k * kFractalBytes, 2 * kBlockBytes);
      } else {
        TransposeBlocks<uint16_t>(rows, kFractalRows, turned + k * kFractalBytes, kBlockBytes);
      }
    }
    if (dtype != DType::kFloat32) ToFloats(dtype, turned, end - to, to);
    to = end;
  }
}

void RoundToHf32(std::span<float> values, int fraction_bits, Hf32Ties ties) {
  const int dropped = FormatOf(DType::kFloat32).fraction_bits - fraction_bits;
  for (float& value : values) {
    if (std::isnan(value)) continue;
    const auto bits = std::bit_cast<uint32_t>(value);
    const bool tie_grows =
        ties == Hf32Ties::kToEven ? (bits >> dropped & 1) != 0 : ties == Hf32Ties::kAwayFromZero;
    const uint32_t half = (1U << (dropped - 1)) - (tie_grows ? 0 : 1);
    value = std::bit_cast<float>((bits + half) >> dropped << dropped);
  }
}

void MultiplyWidened(Program& program, const MatrixProduct& product, const ProductGrid& grid,
                     bool hf32) {
  const int64_t per_strip = grid.k_blocks * grid.per_block * kFractalRows;
  const int64_t floats = (grid.m_blocks + grid.n_blocks) * per_strip;
  float* a = WideningScratch(floats);
  float* b = a + grid.m_blocks * per_strip;
  WidenA(product, grid, program.Bytes(product.a), a);
  WidenB(product.dtype, grid, program.Bytes(product.b), b);
  if (hf32) {
    RoundToHf32({a, a + floats}, program.device().hf32_fraction_bits, program.modes().hf32_ties);
  }
  MultiplyFloats({a, b, reinterpret_cast<float*>(program.Bytes(product.c)), grid.m_blocks,
                  grid.n_blocks, product.k, grid.per_block, product.accumulates});
}

void MultiplyIntoHalves(Program& program, const MatrixProduct& product, const ProductGrid& grid) {
  const auto* a = reinterpret_cast<const uint16_t*>(program.Bytes(product.a));
  const auto* b = reinterpret_cast<const uint16_t*>(program.Bytes(product.b));
  auto* c = reinterpret_cast<uint16_t*>(program.Bytes(product.c));
  constexpr int64_t kSide = kFractalRows;
  for (int64_t m = 0; m < product.m; ++m) {
    for (int64_t n = 0; n < product.n; ++n) {
      uint16_t& accumulator = c[grid.SumIndex(m, n)];
      if (!product.accumulates) accumulator = 0;
      for (int64_t block = 0; block < grid.k_blocks; ++block) {
        const uint16_t* row =
            a + (m / kSide * grid.a_m_pitch + block * grid.a_k_pitch) / 2 + m % kSide * kSide;
        const uint16_t* column = b + (block * grid.n_blocks * kSide + n) * kSide;
        float sum = Float16ToFloat(accumulator);
        for (int64_t k = 0; k < std::min(kSide, product.k - block * kSide); ++k) {
          sum += Float16ToFloat(row[k]) * Float16ToFloat(column[k]);
        }
        accumulator = FloatToFloat16(sum);
      }
    }
  }
}

// Of two bytes, or of two pairs of int4.
template <bool kHasNibbles>
int32_t ByteProduct(int16_t left, int16_t right) {
  if constexpr (kHasNibbles) {
    const auto low = [](int16_t byte) { return ((byte & 15) ^ 8) - 8; };
    return low(left) * low(right) + (left >> 4) * (right >> 4);
  } else {
    return left * right;
  }
}

template <typename Left, typename Right, bool kHasNibbles = false>
void MultiplyBytes(Program& program, const MatrixProduct& product, const ProductGrid& grid) {
  const auto* a = reinterpret_cast<const Left*>(program.Bytes(product.a));
  const auto* b = reinterpret_cast<const Right*>(program.Bytes(product.b));
  auto* c = reinterpret_cast<int32_t*>(program.Bytes(product.c));
  // Zeros past k make every block whole, and so the inner loop one that compilers vectorise.
  std::vector<int16_t> row(grid.k_blocks * kBlockBytes);
  for (int64_t m = 0; m < product.m; ++m) {
    const Left* first = a + m / kFractalRows * grid.a_m_pitch + m % kFractalRows * kBlockBytes;
    for (int64_t k = 0; k < product.k; ++k) {
      row[k] = int16_t{first[k / kBlockBytes * grid.a_k_pitch + k % kBlockBytes]};
    }
    for (int64_t n = 0; n < product.n; ++n) {
      int32_t sum = 0;  // of at most 4095 products, each below 2^16
      for (int64_t block = 0; block < grid.k_blocks; ++block) {
        const Right* column = b + block * grid.n_blocks * kFractalBytes + n * kBlockBytes;
        for (int k = 0; k < kBlockBytes; ++k) {
          sum += ByteProduct<kHasNibbles>(row[block * kBlockBytes + k], column[k]);
        }
      }
      int32_t& accumulator = c[grid.SumIndex(m, n)];
      const int64_t total = int64_t{sum} + (product.accumulates ? accumulator : 0);
      accumulator = static_cast<int32_t>(std::clamp<int64_t>(total, INT32_MIN, INT32_MAX));
    }
  }
}

void MultiplySparse(Program& program, const MatrixProduct& product, const ProductGrid& grid) {
  const auto* a = reinterpret_cast<const int8_t*>(program.Bytes(product.a));
  const auto* b = reinterpret_cast<const int8_t*>(program.Bytes(product.b));
  auto* c = reinterpret_cast<int32_t*>(program.Bytes(product.c));
  for (int64_t m = 0; m < product.m; ++m) {
    const int8_t* row = a + m / kFractalRows * grid.a_m_pitch + m % kFractalRows * kBlockBytes;
    for (int64_t n = 0; n < product.n; ++n) {
      int32_t& accumulator = c[grid.SumIndex(m, n)];
      int64_t sum = product.accumulates ? accumulator : 0;
      for (int64_t kept = 0; kept < CeilDiv(product.k, 4) * 2; ++kept) {
        const int64_t at = kept / kBlockBytes * grid.n_blocks * kFractalBytes + n * kBlockBytes +
                           kept % kBlockBytes;
        const int index = std::to_integer<int>(product.sparse_indices[at / 4]) >> (at % 4 * 2) & 3;
        const int64_t k = kept / 2 * 4 + kept % 2 + index;
        if (k < product.k) {
          sum += int64_t{row[k / kBlockBytes * grid.a_k_pitch + k % kBlockBytes]} * b[at];
        }
      }
      accumulator = static_cast<int32_t>(std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX));
    }
  }
}

void StartFromBias(Program& program, const MatrixProduct& product, const ProductGrid& grid) {
  constexpr int64_t kRowBytes = kFractalRows * kAccumulatorBytes;
  std::byte* row = program.Bytes(product.c);
  for (int64_t n = 0; n < grid.n_blocks; ++n) {
    for (int64_t m = 0; m < grid.m_blocks * kFractalRows; ++m, row += kRowBytes) {
      std::memcpy(row, program.Bytes(*product.bias + n * kRowBytes), kRowBytes);
    }
  }
}

}  // namespace

void LoadBias(const Site& site, const Address& to, const Address& from, DType dtype,
              int64_t count) {
  Program& program = Program::Current();
  program.RequireSpace(site, "the source", from, {Space::kL1});
  if (!program.Runs(CoreKind::kCube, site) ||
      !program.Issue({.opcode = Opcode::kCopy, .pipe = Pipe::kMte1, .site = site},
                     {{to, Access::kWrite, {count * kAccumulatorBytes}},
                      {from, Access::kRead, {count * SizeOf(dtype)}}})) {
    return;
  }
  Note<effect::BiasLoaded>(program, dtype);
  if (SizeOf(dtype) == kAccumulatorBytes) {
    std::memcpy(program.Bytes(to), program.Bytes(from), count * kAccumulatorBytes);
  } else {
    ToFloats(dtype, program.Bytes(from), count, reinterpret_cast<float*>(program.Bytes(to)));
  }
}

void LoadTable(const Site& site, Pipe pipe, std::span<std::byte> table, const Address& from) {
  Program& program = Program::Current();
  program.RequireSpace(site, "the source", from, {Space::kL1});
  if (program.Runs(CoreKind::kCube, site) &&
      program.Issue({.opcode = Opcode::kCopy, .pipe = pipe, .site = site},
                    {{from, Access::kRead, {std::ssize(table)}}})) {
    std::memcpy(table.data(), program.Bytes(from), table.size());
  }
}

void Multiply(const Site& site, MatrixProduct product) {
  Program& program = Program::Current();
  program.RequireSpace(site, "the result", product.c, {Space::kL0C});
  program.RequireSpace(site, "the left matrix", product.a, {Space::kL0A});
  program.RequireSpace(site, "the right matrix", product.b, {Space::kL0B});
  if (product.bias) program.RequireSpace(site, "the bias", *product.bias, {Space::kBiasTable});
  if (!program.Runs(CoreKind::kCube, site) || product.k == 0) return;
  const int64_t sum_fractal_bytes = product.sums_halves ? kFractalBytes : kAccumulatorFractalBytes;
  if (product.c.offset % sum_fractal_bytes != 0) {
    program.Fail(FindingKind::kMisaligned, site,
                 fmt::format("writes L0C at offset {}, which is not a multiple of {} bytes",
                             product.c.offset, sum_fractal_bytes));
  }
  const ProductGrid grid = GridOf(product, program.device());
  const bool hf32 = program.modes().hf32 && product.dtype == DType::kFloat32 &&
                    program.device().hf32_fraction_bits > 0;
  const int64_t k_of_b = product.sparse_indices != nullptr ? CeilDiv(product.k, 4) * 2 : product.k;
  const bool passes_tile = product.unit_flag == UnitFlag::kPass;
  const Event event{.opcode = Opcode::kMmad,
                    .pipe = Pipe::kCube,
                    .variant = static_cast<uint8_t>(product.unit_flag),
                    .traits = static_cast<uint8_t>((hf32 ? Event::kHf32 : 0) |
                                                   (passes_tile ? Event::kUnitFlag : 0)),
                    .element_bytes = static_cast<uint8_t>(SizeOf(product.dtype)),
                    .m = static_cast<uint32_t>(product.m),
                    .n = static_cast<uint32_t>(product.n),
                    .k = static_cast<uint32_t>(k_of_b),
                    .site = site};
  const Extent c{grid.m_blocks * grid.n_blocks * sum_fractal_bytes};
  const Extent b{CeilDiv(k_of_b, grid.per_block) * grid.n_blocks * kFractalBytes};
  const Operand operands[] = {
      {product.c, product.accumulates ? Access::kUpdate : Access::kWrite, c},
      {product.a, Access::kRead, ExtentOfA(product, grid)},
      {product.b, Access::kRead, b},
      {product.bias.value_or(Address{}),
       Access::kRead,
       {grid.n_blocks * kFractalRows * kAccumulatorBytes}}};
  if (!program.Issue(event, std::span(operands).first(product.bias ? 4 : 3))) return;
  if (product.sparse_indices == nullptr && !product.sums_halves && !product.has_nibbles) {
    Note<effect::Multiplied>(program, product, grid.a_m_pitch, grid.a_k_pitch,
                             hf32 ? program.device().hf32_fraction_bits : 0);
  }
  if (product.bias) {
    StartFromBias(program, product, grid);
    product.accumulates = true;
  }
  if (product.sparse_indices != nullptr) return MultiplySparse(program, product, grid);
  if (product.has_nibbles) return MultiplyBytes<int8_t, int8_t, true>(program, product, grid);
  if (product.dtype == DType::kInt8) return MultiplyBytes<int8_t, int8_t>(program, product, grid);
  if (product.dtype == DType::kUint8) {
    return product.b_is_signed ? MultiplyBytes<uint8_t, int8_t>(program, product, grid)
                               : MultiplyBytes<uint8_t, uint8_t>(program, product, grid);
  }
  if (product.sums_halves) return MultiplyIntoHalves(program, product, grid);
  MultiplyWidened(program, product, grid, hf32);
}

}  // namespace tilebench
