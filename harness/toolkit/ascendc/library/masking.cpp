#include "tilebench/toolkit/ascendc/library/masking.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/toolkit/ascendc/library/row_function.h"

namespace tilebench::ascendc::detail {
namespace {

// The mask becomes halves, and those bits, which select.
void CountMaskedFill(Tally& tally, int64_t count, const Masking& masking, bool is_padded) {
  tally.Chain(Basic::kFill, kFloatsPerBlock);
  tally.SetWidth(SizeOf(DType::kFloat16));
  if (is_padded) tally.Chain(Basic::kCompact, CeilDiv(count * SizeOf(masking.mask.dtype), 2));
  tally.Chain(Basic::kCast, count);
  tally.Chain(Basic::kUnary, count);
  tally.SetWidth(SizeOf(masking.a.dtype));
  tally.Chain(Basic::kBinary, count);
}

// Bits select. Bytes become halves, and for floats then floats, and multiply.
void CountDropOut(Tally& tally, int64_t count, DType dtype, bool has_bits, int64_t padded_bytes) {
  tally.SetWidth(SizeOf(DType::kFloat16));
  tally.Chain(Basic::kCompact, padded_bytes / 2);
  tally.Chain(has_bits ? Basic::kUnary : Basic::kCast, has_bits ? 1 : count);
  tally.SetWidth(SizeOf(dtype));
  if (!has_bits && dtype != DType::kFloat16) tally.Chain(Basic::kCast, count);
  tally.Chain(Basic::kBinary, count);
  tally.Chain(Basic::kUnary, count);
}

uint32_t DropOutModeOf(const AscendC::DropOutShapeInfo& shape) {
  if (shape.srcLastAxis < shape.maskLastAxis) return AscendC::DROPOUT_MODE_BYTE_MISALIGN;
  if (shape.srcLastAxis == shape.maskLastAxis) return AscendC::DROPOUT_MODE_BYTE_ALIGN;
  return AscendC::DROPOUT_MODE_BIT_MISALIGN;
}

}  // namespace

void IssueMaskedFill(const Site& site, const AscendC::SelectWithBytesMaskShapeInfo& shape,
                     const Masking& masking, double scalar, bool replaces_zeros, bool reuses_mask) {
  constexpr int64_t kMaskUnit = 16;
  const auto& [d, a, mask, scratch] = masking;
  RequireCall(site, "Select.by_bytes", a.dtype);
  RequireCall(site, "Select.byte_mask", mask.dtype);
  const int64_t columns = shape.srcLastAxis;
  const int64_t count = columns * shape.firstAxis;
  Program::Current().RequireRange(site, "maskLastAxis", shape.maskLastAxis, columns, UINT32_MAX);
  RowCall call(site, {.in_place = "dst=src"}, scratch, shape.firstAxis,
               [&](Tally& tally, int64_t rows) {
                 CountMaskedFill(tally, rows * columns, masking, shape.maskLastAxis != columns);
               });
  call.Result("dst", {d, columns, columns});
  call.Source("src", {a, columns, columns});
  call.Source("mask", {mask, columns, shape.maskLastAxis});
  int64_t copy_bytes = 0;
  if (shape.maskLastAxis != columns && shape.firstAxis > 1) {
    RequireMultiple(site, "maskLastAxis", shape.maskLastAxis,
                    std::max(kMaskUnit, kBlockBytes / SizeOf(mask.dtype)));
    copy_bytes = count * SizeOf(mask.dtype);
    if (reuses_mask) call.Spoils(mask.address, std::exchange(copy_bytes, 0));
  }
  call.Needs(MaskedFillScratch(count, copy_bytes));
  call.Compute([=](std::span<Row> results, std::span<const Row> sources) {
    for (int64_t i = 0; i < columns; ++i) {
      results[0][i] = (sources[1][i] == 0) == replaces_zeros ? scalar : sources[0][i];
    }
  });
}

void IssueDropOut(const Site& site, const AscendC::DropOutShapeInfo& shape, uint32_t mode,
                  const Masking& masking, float keep_probability) {
  const auto& [d, a, mask, scratch] = masking;
  Program& program = Program::Current();
  RequireCall(site, "DropOut", a.dtype);
  if (!(keep_probability > 0 && keep_probability <= 1)) {
    program.Fault(
        FindingKind::kIllegalInstruction, site,
        fmt::format("keepProb is {}, and must be above 0 and at most 1", keep_probability));
  }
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
  RowCall call(
      site,
      {.in_place = "dst=src", .read_first = has_bits ? "" : "mask", .needs_normal_mask = has_bits},
      scratch, shape.firstAxis, [&](Tally& tally, int64_t rows) {
        CountDropOut(tally, rows * columns, masking.a.dtype, has_bits,
                     mask_pitch == mask_bytes ? 0 : rows * mask_bytes);
      });
  call.Result("dst", {d, columns, columns});
  call.Source("src", {a, columns, columns});
  call.Source("mask", {mask, mask_bytes, mask_pitch});
  if (mask_pitch != mask_bytes && shape.firstAxis > 1) {
    RequireMultiple(site, "the number of the mask's bytes that count in a row", mask_bytes, 2);
    call.Spoils(mask.address, shape.firstAxis * mask_bytes);
  }
  call.Needs(DropOutScratch(shape.firstAxis * columns, SizeOf(a.dtype), has_bits));
  call.Compute([=](std::span<Row> results, std::span<const Row> sources) {
    for (int64_t i = 0; i < columns; ++i) {
      // A bit selects, but a byte multiplies, and so lets a NaN through.
      if (!has_bits) {
        results[0][i] = sources[0][i] * sources[1][i] * scale;
      } else if ((static_cast<int>(sources[1][i / 8]) >> i % 8 & 1) != 0) {
        results[0][i] = sources[0][i] * scale;
      }
    }
  });
}

}  // namespace tilebench::ascendc::detail
