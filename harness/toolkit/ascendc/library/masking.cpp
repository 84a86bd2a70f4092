#include "tilebench/toolkit/ascendc/library/masking.h"

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/toolkit/ascendc/library/row_function.h"

namespace tilebench::ascendc::detail {
namespace {

// Guesses, from the steps that the vendor's API reference lists.
constexpr int kMaskedFillPasses = 3;
constexpr int kByteDropOutPasses = 4;
constexpr int kBitDropOutPasses = 2;

uint32_t DropOutModeOf(const AscendC::DropOutShapeInfo& shape) {
  if (shape.srcLastAxis < shape.maskLastAxis) return AscendC::DROPOUT_MODE_BYTE_MISALIGN;
  if (shape.srcLastAxis == shape.maskLastAxis) return AscendC::DROPOUT_MODE_BYTE_ALIGN;
  return AscendC::DROPOUT_MODE_BIT_MISALIGN;
}

}  // namespace

void IssueMaskedFill(const Site& site, const AscendC::SelectWithBytesMaskShapeInfo& shape,
                     const VectorOperand& d, const VectorOperand& a, double scalar,
                     const VectorOperand& mask, bool replaces_zeros) {
  const int64_t columns = shape.srcLastAxis;
  Program::Current().RequireRange(site, "maskLastAxis", shape.maskLastAxis, columns, UINT32_MAX);
  RowFunction fill{shape.firstAxis,
                   kMaskedFillPasses,
                   {{d, columns, columns}},
                   {{a, columns, columns}, {mask, columns, shape.maskLastAxis}}};
  fill.is_pure = true;
  fill.compute = [=](std::span<Row> results, std::span<const Row> sources) {
    for (int64_t i = 0; i < columns; ++i) {
      results[0][i] = (sources[1][i] == 0) == replaces_zeros ? scalar : sources[0][i];
    }
  };
  ApplyToRows(site, fill);
}

void IssueDropOut(const Site& site, const AscendC::DropOutShapeInfo& shape, uint32_t mode,
                  const VectorOperand& d, const VectorOperand& a, const VectorOperand& mask,
                  float keep_probability) {
  Program& program = Program::Current();
  program.RequireRange(site, "dropOutMode", mode, 0, AscendC::DROPOUT_MODE_BIT_MISALIGN);
  if (mode == 0) mode = DropOutModeOf(shape);
  const bool has_bits = mode >= AscendC::DROPOUT_MODE_BIT_ALIGN;
  const bool is_packed =
      mode == AscendC::DROPOUT_MODE_BYTE_ALIGN || mode == AscendC::DROPOUT_MODE_BIT_ALIGN;
  const int64_t columns = shape.srcLastAxis;
  const int64_t mask_bytes = has_bits ? CeilDiv(columns, 8) : columns;
  const int64_t mask_pitch = is_packed ? mask_bytes : shape.maskLastAxis;
  program.RequireRange(site, "maskLastAxis", mask_pitch, mask_bytes, UINT32_MAX);
  const double scale = RoundTo(1 / keep_probability, a.dtype);
  RowFunction drop{shape.firstAxis,
                   has_bits ? kBitDropOutPasses : kByteDropOutPasses,
                   {{d, columns, columns}},
                   {{a, columns, columns}, {mask, mask_bytes, mask_pitch}}};
  drop.is_pure = true;
  drop.compute = [=](std::span<Row> results, std::span<const Row> sources) {
    for (int64_t i = 0; i < columns; ++i) {
      // A bit selects, but a byte multiplies, and so lets a NaN through.
      if (!has_bits) {
        results[0][i] = sources[0][i] * sources[1][i] * scale;
      } else if ((static_cast<int>(sources[1][i / 8]) >> i % 8 & 1) != 0) {
        results[0][i] = sources[0][i] * scale;
      }
    }
  };
  ApplyToRows(site, drop);
}

}  // namespace tilebench::ascendc::detail
