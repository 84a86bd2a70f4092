#include "tilebench/toolkit/ascendc/basic/cube/enhanced_copy.h"

#include <bit>
#include <optional>

#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/cube.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/rules.h"
#include "tilebench/toolkit/ascendc/basic/cube/fixpipe.h"

namespace tilebench::ascendc::detail {
namespace {

// How many rows of each fractal move.
int64_t RowsOfMode(const Site& site, AscendC::BlockMode mode) {
  if (mode == AscendC::BlockMode::BLOCK_MODE_MATRIX) return kFractalRows;
  if (mode == AscendC::BlockMode::BLOCK_MODE_VECTOR) return 1;
  Program::Current().Fail(FindingKind::kIllegalInstruction, site,
                          "between L0C and UB, a chip takes only a blockMode of BLOCK_MODE_MATRIX "
                          "or BLOCK_MODE_VECTOR");
}

std::optional<Quantization> DequantizationOf(const Site& site, DType to, DType from,
                                             const AscendC::DataCopyEnhancedParams& enhanced) {
  using enum AscendC::DeqScale;
  const bool scales_sums = from == DType::kInt32 && to != from;
  if (enhanced.deqScale == DEQ_NONE) {
    if (!scales_sums) return std::nullopt;
    Program::Current().Fail(FindingKind::kIllegalInstruction, site,
                            "a chip turns int32 sums into another type only with a deqScale");
  }
  if (!scales_sums || to != DType::kFloat16 ||
      (enhanced.deqScale != DEQ && enhanced.deqScale != DEQ16)) {
    Unsupported("this deqScale; only DEQ and DEQ16 run, from int32_t to half");
  }
  if (enhanced.deqScale == DEQ) {
    return Quantization{Float16ToFloat(static_cast<uint16_t>(enhanced.deqValue))};
  }
  return Quantization{std::bit_cast<float>(static_cast<uint32_t>(enhanced.deqValue)),
                      ShiftIn(enhanced.deqValue)};
}

void CopySumsOut(const Site& site, const MovedTensor& to, const MovedTensor& from,
                 const AscendC::DataCopyParams& params,
                 const AscendC::DataCopyEnhancedParams& enhanced) {
  constexpr int kReluBit = 47;
  const auto to_dtype = static_cast<DType>(to.element.type.index);
  const auto from_dtype = static_cast<DType>(from.element.type.index);
  const int64_t rows = RowsOfMode(site, enhanced.blockMode);
  const int64_t fractal = kFractalRows * kFractalRows * from.element.bytes;
  const int64_t piece = rows * kFractalRows * to.element.bytes;
  const std::optional<Quantization> scale = DequantizationOf(site, to_dtype, from_dtype, enhanced);
  const bool word_has_relu =
      enhanced.deqScale == AscendC::DeqScale::DEQ16 && (enhanced.deqValue >> kReluBit & 1) != 0;
  DrainAccumulators(
      site, {.to = to.address,
             .from = from.address,
             .to_dtype = to_dtype,
             .from_dtype = from_dtype,
             .m = rows,
             .n = params.blockLen * kFractalRows,
             .from_pitch = fractal,
             .column_width = kFractalRows,
             .to_pitch = piece,
             .matrices = params.blockCount,
             .to_matrix_pitch = params.blockLen * piece + params.dstStride * kBlockBytes,
             .from_matrix_pitch = (params.blockLen + params.srcStride) * fractal,
             .relu = enhanced.isRelu || word_has_relu,
             .quantization = scale ? std::span(&*scale, 1) : std::span<const Quantization>()});
}

void CopySumsIn(const Site& site, const MovedTensor& to, const MovedTensor& from,
                const AscendC::DataCopyParams& params, AscendC::BlockMode mode) {
  const int64_t fractal = kFractalRows * kFractalRows * to.element.bytes;
  const int64_t piece = RowsOfMode(site, mode) * kFractalRows * to.element.bytes;
  for (int64_t i = 0; i < params.blockCount; ++i) {
    Copy(site, {to.address + i * (params.blockLen + params.dstStride) * fractal,
                from.address + i * (params.blockLen * piece + params.srcStride * kBlockBytes),
                piece, params.blockLen, fractal, piece});
  }
}

}  // namespace

void CopyEnhanced(const Site& site, const MovedTensor& to, const MovedTensor& from,
                  const AscendC::DataCopyParams& params,
                  const AscendC::DataCopyEnhancedParams& enhanced) {
  Program& program = Program::Current();
  const bool leaves_sums = from.address.space == Space::kL0C;
  if (!leaves_sums && to.address.space != Space::kL0C) {
    return CopyBlocks(site, to.address, from.address, from.element, params);
  }
  if (program.architecture().DrainPipe() != Pipe::kVector) {
    program.Fail(FindingKind::kIllegalInstruction, site,
                 program.device().name + " has no such copy between L0C and UB; use Fixpipe");
  }
  RequireCall(site, leaves_sums ? CallName("DataCopy.L0C_to_UB") : "DataCopy.UB_to_L0C",
              from.element.type, to.element.type);
  program.RequireRange(site, "blockCount", params.blockCount, 1, 4095);
  program.RequireRange(site, "blockLen", params.blockLen, 1, UINT16_MAX);
  if (leaves_sums) return CopySumsOut(site, to, from, params, enhanced);
  CopySumsIn(site, to, from, params, enhanced.blockMode);
}

void BroadcastIntoSums(const Site& site, const MovedTensor& to, const MovedTensor& from,
                       const AscendC::DataCopyParams& params) {
  Program& program = Program::Current();
  RequireCall(site, "BroadCastVecToMM", from.element.type, to.element.type);
  program.RequireSpace(site, "the destination", to.address, {Space::kL0C});
  program.RequireRange(site, "blockCount", params.blockCount, 1, UINT8_MAX);
  program.RequireRange(site, "blockLen", params.blockLen, 1, UINT8_MAX);
  const int64_t row = kFractalRows * to.element.bytes;
  const int64_t fractal = kFractalRows * row;
  RequireMultiple(site, "the offset in L0C", to.address.offset, fractal);
  for (int64_t i = 0; i < params.blockCount; ++i) {
    const Address target = to.address + i * (params.blockLen + params.dstStride) * fractal;
    const Address source =
        from.address + i * (params.blockLen * row + params.srcStride * kBlockBytes);
    for (int64_t j = 0; j < params.blockLen; ++j) {
      Copy(site, {target + j * fractal, source + j * row, row, kFractalRows, row, 0});
    }
  }
}

}  // namespace tilebench::ascendc::detail
