#include "tilebench/toolkit/ascendc/basic/cube/load_data.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/cube.h"
#include "tilebench/chip/emulator/rules.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {
namespace {

// The hardware's limits, by the vendor's API reference.
constexpr int64_t kMaxLoadRepeats = 255;
constexpr int64_t kMaxWindowStride = 63;

void CheckUnfoldLimits(Program& program, const Site& site, const UnfoldParams& params,
                       const FeatureMap& map) {
  program.RequireRange(site, "l1H", map.l1H, 0, INT16_MAX);
  program.RequireRange(site, "l1W", map.l1W, 0, INT16_MAX);
  program.RequireRange(site, "channelSize", params.channelSize, 0, UINT16_MAX);
  program.RequireRange(site, "kExtension", params.kExtension, 0, UINT16_MAX);
  program.RequireRange(site, "mExtension", params.mExtension, 0, UINT16_MAX);
  program.RequireRange(site, "kStartPt", params.kStartPt, 0, UINT16_MAX);
  program.RequireRange(site, "mStartPt", params.mStartPt, 0, INT16_MAX);
  program.RequireRange(site, "strideW", params.strideW, 1, kMaxWindowStride);
  program.RequireRange(site, "strideH", params.strideH, 1, kMaxWindowStride);
  program.RequireRange(site, "filterW", params.filterW, 0, UINT8_MAX);
  program.RequireRange(site, "filterH", params.filterH, 0, UINT8_MAX);
  program.RequireRange(site, "dilationFilterW", params.dilationFilterW, 0, UINT8_MAX);
  program.RequireRange(site, "dilationFilterH", params.dilationFilterH, 0, UINT8_MAX);
  if (params.enSmallK) {
    program.Fault(FindingKind::kIllegalInstruction, site, "no chip has enSmallK any longer");
  }
}

// The channels past the last whole block.
int64_t LastChannels(const Site& site, int64_t channels, int64_t per_block) {
  const int64_t rest = channels % per_block;
  if (rest == 0 || rest == 4 || rest == 8 || rest == 16) return rest;
  Program::Current().Fail(
      FindingKind::kIllegalInstruction, site,
      fmt::format("channelSize is {}. A chip takes whole blocks of {} channels, and after them "
                  "only 4, 8 or 16 more; pad the image",
                  channels, per_block));
}

uint64_t PaddingOf(Program& program, const Site& site, const FeatureMap& map) {
  const CubeRegisters& registers = RegistersOf(program).cube;
  if (registers.padding || std::ranges::max(map.padList) == 0) return registers.padding.value_or(0);
  const bool is_zero = registers.padding_was_cleared;
  program.Report(FindingKind::kRegisterState, is_zero ? Severity::kWarning : Severity::kError, site,
                 fmt::format("pads with a register that the kernel has not set, and which {}; call "
                             "SetLoadDataPaddingValue",
                             is_zero ? "is 0 only because the vendor's TPipe happens to clear it"
                                     : "on a chip holds what an earlier kernel left"));
  return is_zero ? 0 : ~0ULL;
}

template <typename Params>
void CheckFractalLimits(Program& program, const Site& site, const Params& params) {
  program.RequireRange(site, "startIndex", params.startIndex, 0, UINT16_MAX);
  program.RequireRange(site, "repeatTimes", params.repeatTimes, 0, kMaxLoadRepeats);
  program.RequireRange(site, "srcStride", params.srcStride, 0, UINT16_MAX);
  program.RequireRange(site, "dstGap", params.dstGap, 0, UINT16_MAX);
}

void RequireTransposableSource(Program& program, const Site& site, const Address& from) {
  program.RequireSpace(site, "the source of a transposing load", from, {Space::kL1});
}

}  // namespace

void Load2d(const Site& site, const Address& to, const Address& from, MovedType type,
            const AscendC::LoadData2DParams& params) {
  Program& program = Program::Current();
  RequireCall(site, "LoadData.2D", type.type);
  CheckFractalLimits(program, site, params);
  if (params.ifTranspose) {
    RequireTransposableSource(program, site, from);
    program.RequireRange(site, "a transposed element's size", type.bytes, 2, 2);
  }
  const bool steps_back = params.addrMode != 0 && to.space == Space::kL1;
  if (params.addrMode != 0 && !steps_back) {
    program.Report(FindingKind::kIllegalInstruction, Severity::kWarning, site,
                   "addrMode counts only from GM to L1; here a chip steps upward all the same");
  }
  const bool counts_strides =
      program.architecture().cube.load_start_counts_strides && from.space == Space::kL1;
  const int64_t first = int64_t{params.startIndex} * (counts_strides ? params.srcStride : 1);
  const int64_t step = steps_back ? -kFractalBytes : kFractalBytes;
  LoadFractals(site, {.to = to,
                      .from = from + first * kFractalBytes,
                      .element_bytes = type.bytes,
                      .inner = {params.repeatTimes, (params.dstGap + 1) * kFractalBytes,
                                params.srcStride * step},
                      .transposes = params.ifTranspose});
}

void Load2d(const Site& site, const Address& to, const Address& from, MovedType type,
            const AscendC::LoadData2DParamsV2& params) {
  Program& program = Program::Current();
  RequireCall(site, "LoadData.LoadData2DParamsV2", type.type);
  if (params.ifTranspose) RequireTransposableSource(program, site, from);
  const int64_t element_bytes = type.bytes;
  program.RequireRange(site, "mStep", params.mStep, 0, kMaxLoadRepeats);
  program.RequireRange(site, "kStep", params.kStep, 0, kMaxLoadRepeats);
  const int64_t from_pitch = params.srcStride * kFractalBytes;
  const int64_t to_pitch = params.dstStride * kFractalBytes;
  FractalLoad load{.to = to,
                   .from = from + (params.mStartPosition * kFractalBytes +
                                   params.kStartPosition * std::abs(from_pitch)),
                   .element_bytes = element_bytes,
                   .inner = {params.mStep, kFractalBytes, kFractalBytes},
                   .outer = {params.kStep, to_pitch, from_pitch},
                   .transposes = params.ifTranspose};
  if (params.ifTranspose) {
    // A square is this many fractals high, and this many wide.
    const int64_t high = element_bytes == 1 ? 2 : 1;
    const int64_t wide = element_bytes == 4 ? 2 : 1;
    RequireMultiple(site, "mStep", params.mStep, high);
    RequireMultiple(site, "kStep", params.kStep, wide);
    load.inner = {params.mStep / high, wide * to_pitch, high * kFractalBytes};
    load.outer = {params.kStep / wide, high * kFractalBytes, wide * from_pitch};
    load.to_second = wide == 2 ? to_pitch : kFractalBytes;
    load.from_second = wide == 2 ? from_pitch : kFractalBytes;
  }
  LoadFractals(site, load);
}

void Load2d(const Site& site, const Address& to, const Address& from, MovedType type,
            const AscendC::LoadData2dTransposeParams& params) {
  Program& program = Program::Current();
  RequireCall(site,
              to.space == Space::kL0A ? CallName("LoadDataWithTranspose.to_L0A")
                                      : "LoadDataWithTranspose.to_L0B",
              type.type);
  RequireTransposableSource(program, site, from);
  CheckFractalLimits(program, site, params);
  program.RequireRange(site, "dstFracGap", params.dstFracGap, 0, UINT16_MAX);
  const int64_t element_bytes = type.bytes;
  const bool has_nibbles = type.type == ElementType::Int4();
  const int64_t square =
      has_nibbles ? kNibbleSquareSide * kBlockBytes : (element_bytes == 2 ? 1 : 2) * kFractalBytes;
  (has_nibbles ? LoadTransposedNibbles : LoadFractals)(
      site, {.to = to,
             .from = from + params.startIndex * square,
             .element_bytes = element_bytes,
             .inner = {params.repeatTimes, (params.dstGap + 1) * kFractalBytes,
                       params.srcStride * (params.addrMode == 0 ? square : -square)},
             .transposes = true,
             .to_second = (params.dstFracGap + 1) * kFractalBytes});
}

void Load3d(const Site& site, const Address& to, const Address& from, MovedType type,
            const UnfoldParams& params) {
  constexpr int64_t kFilterFlagAdds = 256;
  Program& program = Program::Current();
  const bool transposes = params.enTranspose || to.space == Space::kL0B;
  RequireCall(site, transposes ? CallName("LoadData.3D_transposed") : "LoadData.3D", type.type);
  if (type.type == ElementType::Int4()) Unsupported("a 3D load of int4b_t");
  if (!program.Runs(CoreKind::kCube, site)) return;
  const CubeRegisters& registers = RegistersOf(program).cube;
  const std::optional<FeatureMap>& set_map = registers.feature_maps[params.fMatrixCtrl ? 1 : 0];
  if (!set_map) {
    program.Fail(FindingKind::kRegisterState, site,
                 UnsetRegisterMessage("the image's size", params.fMatrixCtrl
                                                              ? "SetFmatrix with FMATRIX_RIGHT"
                                                              : "SetFmatrix with FMATRIX_LEFT"));
  }
  const FeatureMap& map = *set_map;
  CheckUnfoldLimits(program, site, params, map);
  const int64_t element_bytes = type.bytes;
  const int64_t per_block = kBlockBytes / element_bytes;
  RequireMultiple(site, "kStartPt", params.kStartPt, per_block);
  const Img2col load{
      .to = to,
      .from = from,
      .element_bytes = element_bytes,
      .height = {map.l1H, params.filterH + params.filterSizeH * kFilterFlagAdds, params.strideH,
                 params.dilationFilterH, map.padList[2], map.padList[3]},
      .width = {map.l1W, params.filterW + params.filterSizeW * kFilterFlagAdds, params.strideW,
                params.dilationFilterW, map.padList[0], map.padList[1]},
      .channel_blocks = params.channelSize / per_block,
      .last_channels = LastChannels(site, params.channelSize, per_block),
      .m_start = params.mStartPt,
      .m_count = params.mExtension,
      .k_start = params.kStartPt,
      .k_count = params.kExtension,
      .transposes = params.enTranspose,
      .pad_bits = PaddingOf(program, site, map),
      .to_stride = program.architecture().cube.l0a_is_nz ? registers.unfold_stride.value_or(0) : 0};
  const bool is_empty = map.l1H == 0 || map.l1W == 0 || params.channelSize == 0 ||
                        load.height.filter == 0 || load.width.filter == 0;
  if (!is_empty) Unfold(site, load);
}

UnfoldParams Unpack(const AscendC::LoadData3DParamsV2Pro& packed) {
  const auto extent = [&](int field) {
    return static_cast<uint16_t>(packed.extConfig >> 16 * field);
  };
  const auto filter = [&](int field) {
    return static_cast<uint8_t>(packed.filterConfig >> 8 * field);
  };
  return {.channelSize = packed.channelSize,
          .kExtension = extent(0),
          .mExtension = extent(1),
          .kStartPt = extent(2),
          .mStartPt = extent(3),
          .strideW = filter(0),
          .strideH = filter(1),
          .filterW = filter(2),
          .filterH = filter(3),
          .dilationFilterW = filter(4),
          .dilationFilterH = filter(5),
          .enTranspose = packed.enTranspose,
          .enSmallK = packed.enSmallK,
          .filterSizeW = packed.filterSizeW,
          .filterSizeH = packed.filterSizeH,
          .fMatrixCtrl = packed.fMatrixCtrl};
}

void SetFeatureMap(const FeatureMap& map, bool of_right_matrix) {
  RegistersOf().cube.feature_maps[of_right_matrix ? 1 : 0] = map;
}

void SetFeatureMapPadding(uint64_t bits) { RegistersOf().cube.padding = bits; }

void ClearFeatureMapPadding() {
  Program& program = Program::Current();
  if (!program.architecture().cube.pipe_zeroes_padding) return;
  CubeRegisters& registers = RegistersOf(program).cube;
  registers.padding.reset();
  registers.padding_was_cleared = true;
}

void RequireUnfoldStride(const Site& site) {
  RequireCall(site, "LoadDataWithStride");
  if (RegistersOf().cube.unfold_stride) return;
  Program::Current().Report(FindingKind::kRegisterState, Severity::kError, site,
                            UnsetRegisterMessage("dstStride", "SetLoadDataRepeatWithStride"));
}

void FillLocal(const Site& site, const Address& to, ElementType type, int64_t repeats,
               int64_t blocks, int64_t gap, Pattern value) {
  Program& program = Program::Current();
  RequireCall(site, "Fill", type);
  program.RequireRange(site, "repeatTimes", repeats, 0, INT16_MAX);
  program.RequireRange(site, "blockNum", blocks, 0, INT16_MAX);
  program.RequireRange(site, "dstGap", gap, 0, INT16_MAX);
  if (program.architecture().cube.fills_whole_fractals) {
    return Fill(site, to, {repeats * kFractalBytes}, value);
  }
  const int64_t unit = to.space == Space::kL1 ? kBlockBytes : kFractalBytes;
  Fill(site, to, {blocks * unit, repeats, (blocks + gap) * unit}, value);
}

}  // namespace tilebench::ascendc::detail

void AscendC::SetLoadDataRepeat(const LoadDataRepeatParam& params) {
  tilebench::Program& program = tilebench::Program::Current();
  const tilebench::Site site = tilebench::CallSite("SetLoadDataRepeat");
  tilebench::RequireCall(site, "SetLoadDataRepeat");
  if (params.repeatTime != 1) {
    program.Fail(tilebench::FindingKind::kIllegalInstruction, site,
                 "tilebench takes only a repeatTime of 1");
  }
  lowering::RegistersOf(program).cube.unfold_stride = params.dstStride;
}
