#include "tilebench/toolkit/ascendc/basic/cube/fixpipe.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/cube.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/rules.h"
#include "tilebench/toolkit/ascendc/basic/copy/atomic.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {
namespace {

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

[[noreturn]] void FailUnset(const Site& site, const char* what, const char* setter) {
  Program::Current().Fail(FindingKind::kRegisterState, site, UnsetRegisterMessage(what, setter));
}

bool HasOneScale(QuantMode_t mode) { return mode >= DEQF16 && mode < VDEQF16; }

std::vector<Quantization> QuantizationOf(const Site& site, const FixpipeEnds& ends,
                                         const FixpipeFields& fields) {
  Program& program = Program::Current();
  CubeRegisters& registers = RegistersOf(program).cube;
  if (fields.quantPre < DEQF16) return {};
  if (HasOneScale(fields.quantPre)) {
    registers.quantization_scalar = fields.deqScalar;
    return {QuantizationIn(program, site, fields.deqScalar, ends.to_dtype)};
  }
  std::vector<uint64_t> words(fields.nSize);
  const std::span<std::byte> bytes = std::as_writable_bytes(std::span(words));
  if (ends.scales) {
    LoadTable(site, Pipe::kFixpipe, bytes, *ends.scales);
  } else {
    if (!registers.column_scales_offset) {
      FailUnset(site, "the place of its scales", "SetFixPipeConfig");
    }
    const int64_t offset = *registers.column_scales_offset;
    if (offset + bytes.size() > registers.column_scales.size()) {
      program.Fail(FindingKind::kIllegalInstruction, site,
                   "this quantPre needs a scale for each column; copy them to C2PIPE2GM");
    }
    std::copy_n(registers.column_scales.begin() + offset, bytes.size(), bytes.begin());
  }
  std::vector<Quantization> columns(words.size());
  std::ranges::transform(words, columns.begin(), [&](uint64_t word) {
    return QuantizationIn(program, site, word, ends.to_dtype);
  });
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

void CheckDrainTypes(const Site& site, const FixpipeEnds& ends, const FixpipeFields& fields) {
  Program& program = Program::Current();
  const bool is_nz = ends.layout == AscendC::CO2Layout::NZ;
  const bool to_l1 = ends.to.space == Space::kL1;
  RequireCall(site, to_l1 ? CallName("Fixpipe.to_L1") : "Fixpipe", ends.from_dtype, ends.to_dtype);
  if (to_l1 && !is_nz) RequireCall(site, "Fixpipe.row-major_to_L1");
  if (!Converts(ScalarModeOf(fields.quantPre), ends.from_dtype, ends.to_dtype)) {
    program.Fail(FindingKind::kIllegalInstruction, site,
                 fmt::format("this quantPre does not turn {} into {}, and a chip does not choose "
                             "one by the types",
                             Name(ends.from_dtype), Name(ends.to_dtype)));
  }
  if (fields.isChannelSplit &&
      (!is_nz || ends.to_dtype != DType::kFloat32 || fields.unitFlag != 0)) {
    program.Fault(FindingKind::kIllegalInstruction, site,
                  "a chip splits channels only of float results in NZ, and without a unit flag");
  }
  CheckAtomicType(site, ends.to, ends.to_dtype);
}

// Everything but the quantization, and the pitches whose units depend on the architecture.
Drain DrainOf(const Site& site, const FixpipeEnds& ends, const FixpipeFields& fields,
              const AscendC::Nz2NdParams& matrices) {
  Program& program = Program::Current();
  const bool is_nz = ends.layout == AscendC::CO2Layout::NZ;
  program.RequireRange(site, "nSize", fields.nSize, 0, kMaxDrainColumns);
  program.RequireRange(site, "mSize", fields.mSize, 0, is_nz ? UINT16_MAX : kMaxRowMajorDrainRows);
  program.RequireRange(site, "srcStride", fields.srcStride, 0, UINT16_MAX);
  CheckDrainTypes(site, ends, fields);
  if (!is_nz) {
    program.RequireRange(site, "ndNum", matrices.ndNum, 0, UINT16_MAX);
    RegistersOf(program).cube.drained_matrices = matrices;
  }
  Drain drain{.to = ends.to,
              .from = ends.from,
              .to_dtype = ends.to_dtype,
              .from_dtype = ends.from_dtype,
              .m = fields.mSize,
              .n = fields.nSize,
              .from_pitch = fields.srcStride * kSumRowBytes,
              .column_width = !is_nz                  ? 0
                              : fields.isChannelSplit ? 8
                                                      : 16,
              .to_pitch = fields.dstStride * SizeOf(ends.to_dtype),
              .matrices = is_nz ? 1 : matrices.ndNum,
              .to_matrix_pitch = matrices.dstNdStride * SizeOf(ends.to_dtype),
              .from_matrix_pitch = matrices.srcNdStride * kSumRowBytes,
              .relu = fields.reluEn,
              .unit_flag = UnitFlagOf(site, fields.unitFlag) != UnitFlag::kNone};
  if (is_nz) RequireMultiple(site, "nSize", drain.n, drain.column_width);
  if (is_nz && IsGlobal(drain.to.space) && drain.to.offset % kBlockBytes != 0) {
    program.Report(FindingKind::kMisaligned, Severity::kError, site,
                   "a chip writes a result in NZ only at a multiple of 32 bytes in GM");
  }
  return drain;
}

// In NZ, bytes go into columns of 32. A last 16 stay a column of their own.
void DrainColumns(const Site& site, Drain drain) {
  if (drain.column_width != 0 && SizeOf(drain.to_dtype) == 1) {
    Drain pairs = drain;
    pairs.n = RoundDown(drain.n, kBlockBytes);
    pairs.column_width = kBlockBytes;
    DrainAccumulators(site, pairs);
    drain.n -= pairs.n;
    drain.to.offset += pairs.n / kBlockBytes * drain.to_pitch;
    drain.from.offset += pairs.n / kFractalRows * drain.from_pitch;
    if (drain.quantization.size() > 1) drain.quantization = drain.quantization.subspan(pairs.n);
  }
  DrainAccumulators(site, drain);
}

// `whole` has been issued, perhaps in parts.
void FollowUnitFlags(const Site& site, const Drain& whole, int flag) {
  RegistersOf().cube.unit_flags.OnDrain(
      site, UnitFlagOf(site, flag), whole.from.offset,
      {whole.m * kSumRowBytes, CeilDiv(whole.n, kFractalRows), whole.from_pitch, whole.matrices,
       whole.from_matrix_pitch});
}

void CheckUbTarget(const Site& site, const Drain& drain, const UbTarget& target) {
  Program& program = Program::Current();
  const bool to_ub = drain.to.space == Space::kUb;
  program.RequireRange(site, "dualDstCtl", target.split, kUnsplit,
                       to_ub ? kSplitColumns : kUnsplit);
  if (!IsGlobal(drain.to.space) && target.is_meant != to_ub) {
    program.Fault(FindingKind::kIllegalInstruction, site,
                  fmt::format("the destination is in {}, but by the FixpipeConfig's isToUB a chip "
                              "writes {}",
                              Name(drain.to.space), target.is_meant ? "UB" : "L1"));
  }
  if (target.split != kUnsplit && (drain.relu || drain.to_dtype != drain.from_dtype)) {
    program.Fail(FindingKind::kIllegalInstruction, site,
                 "with dualDstCtl, a chip can neither convert the sums nor apply a ReLU");
  }
  if (to_ub && drain.column_width == 0) {
    RequireMultiple(site, "nSize", drain.n, kBlockBytes / SizeOf(drain.to_dtype));
  }
}

// Gives each vector core half of the rows, or of the columns.
void DrainHalves(const Site& site, Drain drain, int split) {
  if (split == kSplitRows ? drain.m % 2 != 0 : drain.n % 32 != 0) {
    Program::Current().Fail(
        FindingKind::kMisaligned, site,
        "halving a tile needs an even mSize, or an nSize that is a multiple of 32");
  }
  (split == kSplitRows ? drain.m : drain.n) /= 2;
  DrainColumns(site, drain);
  drain.to.peer = 2;
  drain.from.offset +=
      split == kSplitRows ? drain.m * kSumRowBytes : drain.n / kFractalRows * drain.from_pitch;
  DrainColumns(site, drain);
}

}  // namespace

// The scale is a float32 cut to 10 fraction bits. Bits 37 to 45 are a signed offset, and bit 46
// says whether a result of one byte has a sign.
Quantization QuantizationIn(Program& program, const Site& site, uint64_t word, DType to) {
  const Quantization by{.scale = std::bit_cast<float>(static_cast<uint32_t>(word) & 0xFFFFE000),
                        .shift = ShiftIn(word),
                        .offset = static_cast<int>(static_cast<int64_t>(word << 18) >> 55),
                        .is_signed = (word >> 46 & 1) != 0};
  if (!program.computes()) return by;
  if (!std::isnormal(by.scale) && by.scale != 0) {
    program.Report(FindingKind::kIllegalInstruction, Severity::kError, site,
                   fmt::format("a scale is {}, and a chip takes no infinity, NaN or subnormal "
                               "number; the low 32 bits of the word are those of a float",
                               by.scale));
  }
  if (SizeOf(to) == 1 && by.is_signed != (to == DType::kInt8)) {
    program.Report(FindingKind::kIllegalInstruction, Severity::kWarning, site,
                   fmt::format("the result is {}, but by bit 46 of the scale's word a chip "
                               "saturates it as {}",
                               Name(to), by.is_signed ? "int8" : "uint8"));
  }
  return by;
}

int ShiftIn(uint64_t word) {
  const bool shifts = Program::Current().architecture().cube.quantization_shifts;
  return shifts && (word >> 36 & 1) != 0 ? 1 + static_cast<int>(word >> 32 & 15) : 0;
}

void ConfigureFixpipe(const Site& site, const AscendC::TBuffAddr& scales, bool clears_unit_flags) {
  RequireCall(site, "SetFixPipeConfig");
  CubeRegisters& registers = RegistersOf().cube;
  if (clears_unit_flags) registers.unit_flags.Clear();
  if (scales.logicPos == static_cast<uint8_t>(AscendC::TPosition::C2PIPE2GM)) {
    Program::Current().RequireRange(site, "the offset in C2PIPE2GM", scales.bufferAddr, 0,
                                    INT32_MAX);
    registers.column_scales_offset = scales.bufferAddr;
  }
}

void IssueFixpipe(const Site& site, const FixpipeEnds& ends,
                  const AscendC::FixpipeParamsV220& params) {
  constexpr int64_t kMaxMatrixStride = 512;
  Program& program = Program::Current();
  if (!program.Runs(CoreKind::kCube, site)) return;
  Drain drain = DrainOf(site, ends, params, params);
  const std::vector<Quantization> quantization = QuantizationOf(site, ends, params);
  drain.quantization = quantization;
  if (drain.column_width != 0) drain.to_pitch = params.dstStride * kBlockBytes;
  drain.from_matrix_pitch *= program.architecture().cube.matrix_stride_rows;
  if (drain.matrices > 1 && !program.architecture().copies.wide_strides) {
    program.RequireRange(site, "srcNdStride", params.srcNdStride, 0, kMaxMatrixStride);
    program.RequireRange(site, "dstNdStride", params.dstNdStride, 0, UINT16_MAX);
  }
  if (drain.to.space == Space::kUb && !program.HasMemory(Space::kUb)) drain.to.peer = 1;
  DrainColumns(site, drain);
  FollowUnitFlags(site, drain, params.unitFlag);
}

void IssueFixpipe(const Site& site, const FixpipeEnds& ends,
                  const AscendC::DataCopyCO12DstParams& params) {
  Program& program = Program::Current();
  if (!program.Runs(CoreKind::kCube, site)) return;
  const CubeRegisters& registers = RegistersOf(program).cube;
  program.RequireRange(site, "reluPre", params.reluPre, 0, 1);
  AscendC::FixpipeParamsV220 whole(params.nSize, params.mSize, params.srcStride, params.dstStride,
                                   params.reluPre != 0);
  if (params.nz2ndEn) {
    if (!registers.drained_matrices) FailUnset(site, "ndNum", "SetFixpipeNz2ndFlag");
    static_cast<AscendC::Nz2NdParams&>(whole) = *registers.drained_matrices;
  }
  if (HasOneScale(params.quantPre)) {
    if (!registers.quantization_scalar) FailUnset(site, "its scale", "SetFixpipePreQuantFlag");
    whole.deqScalar = *registers.quantization_scalar;
  }
  whole.quantPre = params.quantPre;
  whole.unitFlag = params.unitFlag;
  whole.isChannelSplit = params.channelSplit;
  IssueFixpipe(site, ends, whole);
}

void IssueFixpipe(const Site& site, const FixpipeEnds& ends, const FixpipeFields& fields,
                  const AscendC::Nz2NdParams& matrices, const UbTarget& target) {
  Program& program = Program::Current();
  // A device file that adds the path into UB gets the parameters for it too.
  if (!program.device().has_l0c_to_ub || program.trace().is_coupled) {
    RequireCall(site, "Fixpipe.FixpipeParamsArch3510");
  }
  if (!program.Runs(CoreKind::kCube, site)) return;
  Drain drain = DrainOf(site, ends, fields, matrices);
  const std::vector<Quantization> quantization = QuantizationOf(site, ends, fields);
  drain.quantization = quantization;
  const bool to_ub = drain.to.space == Space::kUb;
  CheckUbTarget(site, drain, target);
  if (to_ub) drain.to.peer = target.split == kUnsplit && target.second_core ? 2 : 1;
  if (target.split == kUnsplit) {
    DrainColumns(site, drain);
  } else {
    DrainHalves(site, drain, target.split);
  }
  FollowUnitFlags(site, drain, fields.unitFlag);
}

void IssueFixpipe(const Site& site, FixpipeEnds ends, const AscendC::FixpipeColumns& params) {
  const int64_t rows = params.burstLen * kBlockBytes / kSumRowBytes;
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
  const tilebench::Site site = tilebench::CallSite("SetFixpipeNz2ndFlag");
  tilebench::Program::Current().RequireRange(site, "ndNum", matrices, 1, UINT16_MAX);
  lowering::RegistersOf().cube.drained_matrices = Nz2NdParams(matrices, src_stride, dst_stride);
}

void AscendC::SetFixpipePreQuantFlag(uint64_t scalar) {
  lowering::RegistersOf().cube.quantization_scalar = scalar;
}
