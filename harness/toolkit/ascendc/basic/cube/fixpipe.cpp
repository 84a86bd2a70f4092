#include "tilebench/toolkit/ascendc/basic/cube/fixpipe.h"

#include <fmt/core.h>

#include <bit>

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

// Everything but the pitches whose units depend on the architecture.
Drain DrainOf(const Site& site, const FixpipeEnds& ends, const FixpipeFields& fields,
              const AscendC::Nz2NdParams& matrices) {
  Program& program = Program::Current();
  const bool is_nz = ends.layout == AscendC::CO2Layout::NZ;
  program.RequireRange(site, "nSize", fields.nSize, 0, kMaxDrainColumns);
  program.RequireRange(site, "mSize", fields.mSize, 0, is_nz ? UINT16_MAX : kMaxRowMajorDrainRows);
  program.RequireRange(site, "srcStride", fields.srcStride, 0, UINT16_MAX);
  if (fields.quantPre >= VDEQF16) {
    program.Fail(FindingKind::kIllegalInstruction, site,
                 "tilebench does not quantize with a scale for each column");
  }
  if (!Converts(fields.quantPre, ends.from_dtype, ends.to_dtype) ||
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
  if (fields.quantPre >= DEQF16) {
    // The scale is a float32 cut to 10 fraction bits; bits 37 to 45 are a signed offset.
    drain.scale = std::bit_cast<float>(static_cast<uint32_t>(fields.deqScalar) & 0xFFFFE000);
    if (fields.quantPre != DEQF16) drain.bias = static_cast<int64_t>(fields.deqScalar << 18) >> 55;
  }
  return drain;
}

}  // namespace

void IssueFixpipe(const Site& site, const FixpipeEnds& ends,
                  const AscendC::FixpipeParamsV220& params) {
  Drain drain = DrainOf(site, ends, params, params);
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
  drain.from.offset += split == kSplitRows ? drain.m * kAccumulatorRowBytes
                                           : drain.n / kFractalRows * drain.from_pitch;
  DrainAccumulators(site, drain);
}

}  // namespace tilebench::ascendc::detail

void AscendC::SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t src_stride, uint32_t dst_stride) {
  lowering::RegistersOf().drained_matrices = {matrices, src_stride, dst_stride};
}

void AscendC::SetFixpipePreQuantFlag(uint64_t scalar) {
  lowering::RegistersOf().quantization_scalar = scalar;
}
