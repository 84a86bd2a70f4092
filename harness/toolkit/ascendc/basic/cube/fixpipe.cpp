#include "tilebench/toolkit/ascendc/basic/cube/fixpipe.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/cube.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {
namespace {

constexpr int64_t kAccumulatorRowBytes = 64;
// The hardware's limits, by the vendor's API reference.
constexpr int64_t kMaxDrainColumns = 4095;
constexpr int64_t kMaxRowMajorDrainRows = 8192;
// The values of dualDstCtl.
constexpr int kUnsplit = 0;
constexpr int kSplitRows = 1;
constexpr int kSplitColumns = 2;

// The mode that does the same with one scale for all columns.
QuantMode_t ScalarModeOf(QuantMode_t mode) {
  return mode >= VDEQF16 ? static_cast<QuantMode_t>(mode - VDEQF16 + DEQF16) : mode;
}

// The scale is a float32 cut to 10 fraction bits; bits 37 to 45 are a signed offset.
Quantization QuantizationIn(uint64_t word, QuantMode_t mode) {
  Quantization quantization{std::bit_cast<float>(static_cast<uint32_t>(word) & 0xFFFFE000)};
  if (ScalarModeOf(mode) != DEQF16) {
    quantization.bias = static_cast<float>(static_cast<int64_t>(word << 18) >> 55);
  }
  return quantization;
}

std::vector<Quantization> QuantizationOf(const Site& site, const FixpipeEnds& ends,
                                         const FixpipeFields& fields) {
  Program& program = Program::Current();
  if (fields.quantPre < DEQF16 || !program.Runs(CoreKind::kCube, site)) return {};
  if (fields.quantPre < VDEQF16) return {QuantizationIn(fields.deqScalar, fields.quantPre)};
  std::vector<uint64_t> words(fields.nSize);
  const std::span<std::byte> bytes = std::as_writable_bytes(std::span(words));
  if (ends.scales) {
    LoadTable(site, Pipe::kFixpipe, bytes, *ends.scales);
  } else {
    const Registers& registers = RegistersOf(program);
    const int64_t offset = registers.column_scales_offset;
    if (offset < 0 || offset + bytes.size() > registers.column_scales.size()) {
      program.Fail(FindingKind::kIllegalInstruction, site,
                   "this quantPre needs a scale for each column; copy them to C2PIPE2GM, and call "
                   "SetFixPipeConfig");
    }
    std::copy_n(registers.column_scales.begin() + offset, bytes.size(), bytes.begin());
  }
  std::vector<Quantization> columns(words.size());
  std::ranges::transform(words, columns.begin(),
                         [&](uint64_t word) { return QuantizationIn(word, fields.quantPre); });
  return columns;
}

bool Converts(QuantMode_t mode, DType from, DType to) {
  using enum DType;
  switch (mode) {
    case NoQuant:
      return to == from;
    case F322F16:
      return from == kFloat32 && to == kFloat16;
    case F322BF16:
      return from == kFloat32 && to == kBfloat16;
    case DEQF16:
      return from == kInt32 && to == kFloat16;
    default:
      return from == (mode == REQ8 ? kInt32 : kFloat32) && SizeOf(to) == 1;
  }
}

// Everything but the quantization, and the pitches whose units depend on the architecture.
Drain DrainOf(const Site& site, const FixpipeEnds& ends, const FixpipeFields& fields,
              const AscendC::Nz2NdParams& matrices) {
  Program& program = Program::Current();
  const bool is_nz = ends.layout == AscendC::CO2Layout::NZ;
  program.RequireRange(site, "nSize", fields.nSize, 0, kMaxDrainColumns);
  program.RequireRange(site, "mSize", fields.mSize, 0, is_nz ? UINT16_MAX : kMaxRowMajorDrainRows);
  program.RequireRange(site, "srcStride", fields.srcStride, 0, UINT16_MAX);
  if (!Converts(ScalarModeOf(fields.quantPre), ends.from_dtype, ends.to_dtype) ||
      (is_nz && SizeOf(ends.to_dtype) == 1)) {
    program.Fail(FindingKind::kIllegalInstruction, site,
                 fmt::format("this quantPre and layout do not turn {} into {}",
                             Name(ends.from_dtype), Name(ends.to_dtype)));
  }
  Drain drain{.to = ends.to,
              .from = ends.from,
              .to_dtype = ends.to_dtype,
              .from_dtype = ends.from_dtype,
              .m = fields.mSize,
              .n = fields.nSize,
              .from_pitch = fields.srcStride * kAccumulatorRowBytes,
              .column_width = !is_nz                  ? 0
                              : fields.isChannelSplit ? 8
                                                      : 16,
              .to_pitch = fields.dstStride * SizeOf(ends.to_dtype),
              .matrices = is_nz ? 1 : matrices.ndNum,
              .to_matrix_pitch = matrices.dstNdStride * SizeOf(ends.to_dtype),
              .from_matrix_pitch = matrices.srcNdStride * kAccumulatorRowBytes,
              .relu = fields.reluEn,
              .unit_flag = fields.unitFlag != 0};
  if (is_nz && drain.n % drain.column_width != 0) {
    program.Fail(
        FindingKind::kMisaligned, site,
        fmt::format("nSize is {}, and must be a multiple of {}", drain.n, drain.column_width));
  }
  return drain;
}

}  // namespace

void SetColumnScales(const AscendC::TBuffAddr& scales) {
  RegistersOf().column_scales_offset = scales.bufferAddr;
}

void IssueFixpipe(const Site& site, const FixpipeEnds& ends,
                  const AscendC::FixpipeParamsV220& params) {
  Drain drain = DrainOf(site, ends, params, params);
  const std::vector<Quantization> quantization = QuantizationOf(site, ends, params);
  drain.quantization = quantization;
  if (drain.column_width != 0) drain.to_pitch = params.dstStride * kBlockBytes;
  drain.from_matrix_pitch *= kFractalRows;
  if (drain.to.space == Space::kUb) drain.to.peer = 1;
  DrainAccumulators(site, drain);
}

void IssueFixpipe(const Site& site, const FixpipeEnds& ends,
                  const AscendC::DataCopyCO12DstParams& params) {
  const Registers& registers = RegistersOf();
  AscendC::FixpipeParamsV220 whole(params.nSize, params.mSize, params.srcStride, params.dstStride,
                                   params.reluPre != 0);
  static_cast<AscendC::Nz2NdParams&>(whole) = registers.drained_matrices;
  whole.quantPre = params.quantPre;
  whole.deqScalar = registers.quantization_scalar;
  whole.unitFlag = params.unitFlag;
  whole.isChannelSplit = params.channelSplit;
  IssueFixpipe(site, ends, whole);
}

void IssueFixpipe(const Site& site, const FixpipeEnds& ends, const FixpipeFields& fields,
                  const AscendC::Nz2NdParams& matrices, int split, bool second_core) {
  Program& program = Program::Current();
  Drain drain = DrainOf(site, ends, fields, matrices);
  const std::vector<Quantization> quantization = QuantizationOf(site, ends, fields);
  drain.quantization = quantization;
  const bool to_ub = drain.to.space == Space::kUb;
  program.RequireRange(site, "dualDstCtl", split, kUnsplit, to_ub ? kSplitColumns : kUnsplit);
  if (to_ub) drain.to.peer = split == kUnsplit && second_core ? 2 : 1;
  if (split == kUnsplit) return DrainAccumulators(site, drain);

  if (split == kSplitRows ? drain.m % 2 != 0 : drain.n % 32 != 0) {
    program.Fail(FindingKind::kMisaligned, site,
                 "halving a tile needs an even mSize, or an nSize that is a multiple of 32");
  }
  (split == kSplitRows ? drain.m : drain.n) /= 2;
  DrainAccumulators(site, drain);
  drain.to.peer = 2;
  if (split == kSplitColumns && quantization.size() > 1) {
    drain.quantization = drain.quantization.subspan(drain.n);
  }
  drain.from.offset += split == kSplitRows ? drain.m * kAccumulatorRowBytes
                                           : drain.n / kFractalRows * drain.from_pitch;
  DrainAccumulators(site, drain);
}

void IssueFixpipe(const Site& site, FixpipeEnds ends, const AscendC::FixpipeColumns& params) {
  const int64_t rows = params.burstLen * kBlockBytes / kAccumulatorRowBytes;
  AscendC::FixpipeParamsV220 whole(params.cburstNum * kFractalRows, rows,
                                   params.srcStride * kFractalRows + RoundUp(rows, kFractalRows),
                                   params.dstStride, params.reluEn);
  static_cast<AscendC::Nz2NdParams&>(whole) = params.nz2ndParams;
  whole.quantPre = params.quantParams.quantPre;
  whole.deqScalar = params.quantParams.deqScalar;
  whole.unitFlag = params.unitFlag;
  if (params.nz2ndParams.nz2ndEn) {
    ends.layout = AscendC::CO2Layout::ROW_MAJOR;
    whole.nSize = params.nz2ndParams.originalNSize;
  } else {
    ends.layout = AscendC::CO2Layout::NZ;
    whole.dstStride += params.burstLen * SizeOf(ends.to_dtype) / SizeOf(ends.from_dtype);
  }
  IssueFixpipe(site, ends, whole);
}

}  // namespace tilebench::ascendc::detail

void AscendC::SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t src_stride, uint32_t dst_stride) {
  lowering::RegistersOf().drained_matrices = {matrices, src_stride, dst_stride};
}

void AscendC::SetFixpipePreQuantFlag(uint64_t scalar) {
  lowering::RegistersOf().quantization_scalar = scalar;
}
