#include "tilebench/toolkit/ascendc/basic/cube/load_data.h"

#include <fmt/core.h>

#include "tilebench/chip/emulator/cube.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {
namespace {

// The hardware's limits, by the vendor's API reference.
constexpr int64_t kMaxLoadRepeats = 255;
constexpr int64_t kMaxWindowStride = 63;

void RequireMultiple(const Site& site, const char* name, int64_t value, int64_t unit) {
  if (value % unit == 0) return;
  Program::Current().Fail(FindingKind::kMisaligned, site,
                          fmt::format("{} is {}, and must be a multiple of {}", name, value, unit));
}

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
}

}  // namespace

void Load2d(const Site& site, const Address& to, const Address& from, int64_t element_bytes,
            const AscendC::LoadData2DParams& params) {
  Program& program = Program::Current();
  program.RequireRange(site, "repeatTimes", params.repeatTimes, 0, kMaxLoadRepeats);
  program.RequireRange(site, "srcStride", params.srcStride, 0, UINT16_MAX);
  if (params.ifTranspose) {
    program.RequireRange(site, "a transposed element's size", element_bytes, 2, 2);
  }
  const int64_t step = params.addrMode == 0 ? kFractalBytes : -kFractalBytes;
  LoadFractals(site, {.to = to,
                      .from = from + params.startIndex * kFractalBytes,
                      .element_bytes = element_bytes,
                      .inner = {params.repeatTimes, (params.dstGap + 1) * kFractalBytes,
                                params.srcStride * step},
                      .transposes = params.ifTranspose});
}

void Load2d(const Site& site, const Address& to, const Address& from, int64_t element_bytes,
            const AscendC::LoadData2DParamsV2& params) {
  Program& program = Program::Current();
  program.RequireRange(site, "mStep", params.mStep, 0, kMaxLoadRepeats);
  program.RequireRange(site, "kStep", params.kStep, 0, kMaxLoadRepeats);
  const int64_t from_pitch = params.srcStride * kFractalBytes;
  const int64_t to_pitch = params.dstStride * kFractalBytes;
  FractalLoad load{
      .to = to,
      .from = from + (params.mStartPosition * kFractalBytes + params.kStartPosition * from_pitch),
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

void Load2d(const Site& site, const Address& to, const Address& from, int64_t element_bytes,
            const AscendC::LoadData2dTransposeParams& params) {
  Program::Current().RequireRange(site, "repeatTimes", params.repeatTimes, 0, kMaxLoadRepeats);
  const int64_t square = element_bytes == 2 ? kFractalBytes : 2 * kFractalBytes;
  LoadFractals(site, {.to = to,
                      .from = from + params.startIndex * square,
                      .element_bytes = element_bytes,
                      .inner = {params.repeatTimes, (params.dstGap + 1) * kFractalBytes,
                                params.srcStride * (params.addrMode == 0 ? square : -square)},
                      .transposes = true,
                      .to_second = (params.dstFracGap + 1) * kFractalBytes});
}

void Load3d(const Site& site, const Address& to, const Address& from, int64_t element_bytes,
            const UnfoldParams& params) {
  constexpr int64_t kFilterFlagAdds = 256;
  Program& program = Program::Current();
  const Registers& registers = RegistersOf(program);
  const FeatureMap& map = registers.feature_map;
  CheckUnfoldLimits(program, site, params, map);
  const int64_t per_block = kBlockBytes / element_bytes;
  RequireMultiple(site, "kStartPt", params.kStartPt, per_block);
  if (params.channelSize % per_block != 0) {
    program.Fail(FindingKind::kIllegalInstruction, site,
                 "tilebench takes only a channelSize that fills whole blocks of 32 bytes");
  }
  const Img2col load{
      .to = to,
      .from = from,
      .element_bytes = element_bytes,
      .height = {map.l1H, params.filterH + params.filterSizeH * kFilterFlagAdds, params.strideH,
                 params.dilationFilterH, map.padList[2], map.padList[3]},
      .width = {map.l1W, params.filterW + params.filterSizeW * kFilterFlagAdds, params.strideW,
                params.dilationFilterW, map.padList[0], map.padList[1]},
      .channel_blocks = params.channelSize / per_block,
      .m_start = params.mStartPt,
      .m_count = params.mExtension,
      .k_start = params.kStartPt,
      .k_count = params.kExtension,
      .transposes = params.enTranspose,
      .pad_bits = registers.feature_map_padding,
      .to_stride = registers.unfold_stride};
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

void SetFeatureMap(const FeatureMap& map) { RegistersOf().feature_map = map; }

void SetFeatureMapPadding(uint64_t bits) { RegistersOf().feature_map_padding = bits; }

void FillLocal(const Site& site, const Address& to, int64_t repeats, int64_t blocks, int64_t gap,
               Pattern value) {
  Program& program = Program::Current();
  program.RequireRange(site, "repeatTimes", repeats, 0, INT16_MAX);
  program.RequireRange(site, "blockNum", blocks, 0, INT16_MAX);
  program.RequireRange(site, "dstGap", gap, 0, INT16_MAX);
  const int64_t unit = to.space == Space::kL1 ? kBlockBytes : kFractalBytes;
  Fill(site, to, {blocks * unit, repeats, (blocks + gap) * unit}, value);
}

}  // namespace tilebench::ascendc::detail

void AscendC::SetLoadDataRepeat(const LoadDataRepeatParam& params) {
  tilebench::Program& program = tilebench::Program::Current();
  if (params.repeatTime != 1) {
    program.Fail(tilebench::FindingKind::kIllegalInstruction,
                 tilebench::CallSite("SetLoadDataRepeat"),
                 "tilebench takes only a repeatTime of 1");
  }
  lowering::RegistersOf(program).unfold_stride = params.dstStride;
}
