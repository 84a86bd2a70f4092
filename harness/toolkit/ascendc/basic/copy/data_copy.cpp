#include "tilebench/toolkit/ascendc/basic/copy/data_copy.h"

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/cube.h"
#include "tilebench/chip/emulator/rules.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {
namespace {

// The hardware's limits, by the vendor's API reference.
constexpr int64_t kMaxCopyRows = 4095;
constexpr int64_t kMaxPaddedRowBytes = 2097151;
constexpr int64_t kMaxNzExtent = 16384;
// The page gives the 950 half of this, but the vendor's library doubles the counts there.
constexpr int64_t kScaleUnitBytes = 128;

void CheckBlockCounts(const Site& site, int64_t rows, int64_t blocks) {
  Program& program = Program::Current();
  const int64_t least = program.architecture().copies.skips_empty ? 0 : 1;
  program.RequireRange(site, "blockCount", rows, least, kMaxCopyRows);
  program.RequireRange(site, "blockLen", blocks, least, INT64_MAX);
}

Transfer Between(const Address& to, const Address& from, Transfer transfer) {
  transfer.to = to;
  transfer.from = from;
  return transfer;
}

// A plain DataCopy, by count or in rows.
void CopyWholeBlocks(const Site& site, const Transfer& transfer, MovedType type) {
  const auto& [to, from, row_bytes, rows, to_pitch, from_pitch] = transfer;
  Program& program = Program::Current();
  RequireCall(site, "DataCopy", type.type);
  CheckAtomicType(site, to, type.type);
  const bool to_ub = to.space == Space::kUb;
  const bool from_ub = from.space == Space::kUb;
  if (to.space == Space::kL0C) {
    program.Fail(FindingKind::kIllegalInstruction, site,
                 "only a DataCopy with DataCopyEnhancedParams can write L0C");
  }
  const Address& far = to_ub ? from : to;
  if (to_ub != from_ub && IsGlobal(far.space) && far.offset % type.bytes != 0) {
    program.Report(FindingKind::kMisaligned, Severity::kError, site,
                   fmt::format("the address in GM is not a multiple of the element's {} bytes, as "
                               "a chip needs; DataCopyPad takes any address",
                               type.bytes));
  }
  // The copy goes upward, so a destination below its source is safe.
  if (to_ub && from_ub && rows == 1 && to.offset > from.offset) {
    CheckOverlap(site, {"the destination", to, row_bytes}, {"the source", from, row_bytes});
  }
  if (IsServedL1(to)) {
    return RegistersOf(program).matmul->CopyThroughCube(
        site, to, from, Extent{row_bytes, rows, from_pitch}.span(),
        [&](const Address& l1, const Address& gm) { Copy(site, Between(l1, gm, transfer)); });
  }
  Copy(site, transfer);
}

void CheckPaddedCopy(const Site& site, const Address& local, MovedType type,
                     const AscendC::DataCopyExtParams& params, AscendC::PaddingMode mode) {
  Program& program = Program::Current();
  RequireCall(site, "DataCopyPad", type.type);
  if (local.space == Space::kL1) RequireCall(site, "DataCopyPad.in_L1");
  if (IsServedL1(local)) Unsupported("DataCopyPad between a vector core and TSCM");
  if (mode == AscendC::PaddingMode::Compact) RequireCall(site, "DataCopyPad.Compact");
  program.RequireRange(site, "blockCount", params.blockCount, 0, kMaxCopyRows);
  program.RequireRange(site, "blockLen", params.blockLen, 0, kMaxPaddedRowBytes);
  if (params.blockLen % type.bytes != 0) {
    program.Report(FindingKind::kMisaligned, Severity::kError, site,
                   fmt::format("blockLen is {}. It counts bytes, not elements, and a chip needs a "
                               "multiple of the element's {}",
                               params.blockLen, type.bytes));
  }
}

void CheckNdToNz(const Site& site, const AscendC::Nd2NzParams& params) {
  Program& program = Program::Current();
  const int64_t most = program.architecture().copies.wide_strides ? UINT32_MAX : UINT16_MAX;
  program.RequireRange(site, "ndNum", params.ndNum, 0, kMaxCopyRows);
  program.RequireRange(site, "nValue", params.nValue, 0, kMaxNzExtent);
  program.RequireRange(site, "dValue", params.dValue, 0, most);
  program.RequireRange(site, "srcNdMatrixStride", params.srcNdMatrixStride, 0, most);
  const bool has_rows = params.ndNum > 0 && params.nValue > 1 && params.dValue > 0;
  program.RequireRange(site, "srcDValue", params.srcDValue, has_rows ? 1 : 0, most);
  program.RequireRange(site, "dstNzC0Stride", params.dstNzC0Stride, 0, kMaxNzExtent);
  program.RequireRange(site, "dstNzNStride", params.dstNzNStride, 0, kMaxNzExtent);
  program.RequireRange(site, "dstNzMatrixStride", params.dstNzMatrixStride, 0, most);
}

// Columns of more than one block take a copy each.
void CopyToWideColumns(const Site& site, const Transfer& transfer, const NzLayout& layout,
                       int64_t width) {
  Program::Current().RequireRange(site, "dstNzNStride, for columns of 16 floats,",
                                  transfer.to_pitch / kBlockBytes, width / kBlockBytes,
                                  kMaxNzExtent);
  for (int64_t matrix = 0; matrix < layout.matrices; ++matrix) {
    for (int64_t done = 0; done < transfer.row_bytes; done += width) {
      Transfer column = transfer;
      column.to.offset += matrix * layout.to_matrix_pitch + done / width * layout.column_pitch;
      column.from.offset += matrix * layout.from_matrix_pitch + done;
      column.row_bytes = std::min(width, transfer.row_bytes - done);
      CopyPadded(site, column, {.bits = 0});
    }
  }
}

void CheckNzToNd(const Site& site, const AscendC::Nz2NdParamsFull& params) {
  constexpr int64_t kMaxExtent = 8192;
  Program& program = Program::Current();
  program.RequireRange(site, "ndNum", params.ndNum, 0, kMaxCopyRows);
  if (params.ndNum == 0) return;
  program.RequireRange(site, "nValue", params.nValue, 1, kMaxExtent);
  program.RequireRange(site, "dValue", params.dValue, 1, kMaxExtent);
  program.RequireRange(site, "srcNStride", params.srcNStride, 0, 4096);
  if (params.ndNum > 1) {
    program.RequireRange(site, "srcNdMatrixStride", params.srcNdMatrixStride, 1, 512);
    program.RequireRange(site, "dstNdMatrixStride", params.dstNdMatrixStride, 1, UINT16_MAX);
  }
  if (params.nValue > 1) {
    program.RequireRange(site, "dstDStride", params.dstDStride, params.dValue, UINT16_MAX);
  }
  if (params.dValue % kFractalRows != 0) {
    // Where it has DataCopyPad, the vendor's library copies the rest all the same.
    const bool copies_rest = program.architecture().Find("DataCopyPad") != nullptr;
    program.Report(
        FindingKind::kMisaligned, copies_rest ? Severity::kWarning : Severity::kError, site,
        fmt::format("dValue is {}, and the vendor asks for a multiple of 16", params.dValue));
  }
}

}  // namespace

void CopyElements(const Site& site, const Address& to, const Address& from, int64_t count,
                  MovedType type) {
  const int64_t bytes = count * type.bytes;
  const int64_t copied = RoundDown(bytes, kBlockBytes);
  if (copied < bytes) {
    Program& program = Program::Current();
    program.Report(
        FindingKind::kTruncatedCopy, Severity::kError, site,
        fmt::format("{} elements are {} bytes, and only whole blocks of 32 are copied, so the last "
                    "{} elements are lost; {}",
                    count, bytes, (bytes - copied) / type.bytes,
                    program.architecture().Find("DataCopyPad") != nullptr ? "use DataCopyPad"
                                                                          : "round the count up"));
  } else {
    CheckBlockCounts(site, 1, copied / kBlockBytes);
  }
  if (to.space == Space::kBiasTable) {
    RequireCall(site, "DataCopy.bias", type.type);
    return LoadBias(site, to, from, DType::kFloat32,
                    RoundUp(copied, 2 * kBlockBytes) / sizeof(float));
  }
  CopyWholeBlocks(site, {to, from, copied}, type);
}

void CopyBlocks(const Site& site, const Address& to, const Address& from, MovedType type,
                const AscendC::DataCopyParams& params) {
  if (to.space == Space::kBiasTable) {
    return CopyBias(site, to, from, type.type, type.type, params);
  }
  CheckBlockCounts(site, params.blockCount, params.blockLen);
  const int64_t bytes = params.blockLen * kBlockBytes;
  CopyWholeBlocks(site,
                  {to, from, bytes, params.blockCount, bytes + params.dstStride * kBlockBytes,
                   bytes + params.srcStride * kBlockBytes},
                  type);
}

void CopyNdToNz(const Site& site, const Address& to, const Address& from, MovedType type,
                const AscendC::Nd2NzParams& params) {
  Program& program = Program::Current();
  const Architecture::Copies& copies = program.architecture().copies;
  const bool to_ub = to.space == Space::kUb;
  RequireCall(site, to_ub ? CallName("DataCopy.ND_to_NZ_in_UB") : "DataCopy.ND_to_NZ", type.type);
  if (!IsGlobal(from.space)) program.RequireSpace(site, "the destination", to, {Space::kL1});
  CheckNdToNz(site, params);
  if (copies.nz_through_ub) {
    LeaveGarbage(site, {Space::kUb, program.Capacity(Space::kUb) - AscendC::TMP_UB_SIZE},
                 AscendC::TMP_UB_SIZE);
  }
  const Transfer transfer{to,
                          from,
                          params.dValue * type.bytes,
                          params.nValue,
                          params.dstNzNStride * kBlockBytes,
                          params.srcDValue * type.bytes};
  const NzLayout layout{params.dstNzC0Stride * kBlockBytes, params.ndNum,
                        params.dstNzMatrixStride * type.bytes,
                        params.srcNdMatrixStride * type.bytes};
  const int64_t float_width = copies.nz_float_columns * type.bytes;
  if (to_ub && type.type == DType::kFloat32 && float_width > kBlockBytes) {
    return CopyToWideColumns(site, transfer, layout, float_width);
  }
  if (IsServedL1(to)) {
    const Extent source{transfer.row_bytes, transfer.rows, transfer.from_pitch, layout.matrices,
                        layout.from_matrix_pitch};
    return RegistersOf(program).matmul->CopyThroughCube(
        site, to, from, source.span(), [&](const Address& l1, const Address& gm) {
          CopyToNz(site, Between(l1, gm, transfer), layout);
        });
  }
  CopyToNz(site, transfer, layout);
}

void CopyNzToNd(const Site& site, const Address& to, const Address& from, MovedType type,
                const AscendC::Nz2NdParamsFull& params) {
  RequireCall(site, "DataCopy.NZ_to_ND", type.type);
  Program::Current().RequireSpace(site, "the source", from, {Space::kUb});
  CheckNzToNd(site, params);
  CheckAtomicType(site, to, type.type);
  const int64_t width = kFractalRows * type.bytes;
  const int64_t row_bytes = params.dValue * type.bytes;
  for (int64_t matrix = 0; matrix < params.ndNum; ++matrix) {
    const Address nd = to + matrix * params.dstNdMatrixStride * type.bytes;
    const Address nz = from + matrix * params.srcNdMatrixStride * kFractalRows * width;
    for (int64_t done = 0; done < row_bytes; done += width) {
      Copy(site, {nd + done, nz + done * params.srcNStride, std::min(width, row_bytes - done),
                  params.nValue, params.dstDStride * type.bytes, width});
    }
  }
}

void CopyBias(const Site& site, const Address& to, const Address& from, ElementType to_type,
              ElementType from_type, const AscendC::DataCopyParams& params) {
  Program& program = Program::Current();
  program.RequireSpace(site, "the destination", to, {Space::kBiasTable});
  RequireCall(site, "DataCopy.bias", from_type, to_type);
  CheckBlockCounts(site, params.blockCount, params.blockLen);
  const int64_t unit = program.architecture().copies.bias_unit_bytes;
  // Only a change of type widens the elements.
  const auto dtype = to_type == from_type ? DType::kFloat32 : static_cast<DType>(from_type.index);
  const int64_t count = params.blockLen * unit / SizeOf(dtype);
  if (count % kFractalRows != 0) {
    program.Report(FindingKind::kMisaligned, Severity::kError, site,
                   fmt::format("blockLen is {}, and must be even: a chip writes BT in pieces of 64 "
                               "bytes",
                               params.blockLen));
  }
  const int64_t to_pitch = count * SizeOf(DType::kFloat32) + params.dstStride * unit;
  const int64_t from_pitch = params.blockLen * unit + params.srcStride * kBlockBytes;
  for (int64_t row = 0; row < params.blockCount; ++row) {
    LoadBias(site, to + row * to_pitch, from + row * from_pitch, dtype, count);
  }
}

void CopyBytesIn(const Site& site, const Address& to, const Address& from, MovedType type,
                 const AscendC::DataCopyExtParams& params, const AscendC::DataCopyPadParams& pad,
                 AscendC::PaddingMode mode) {
  Program& program = Program::Current();
  CheckPaddedCopy(site, to, type, params, mode);
  // The value goes through the register that SetPadValue sets, and stays there.
  std::optional<uint64_t>& filler = RegistersOf(program).copies.padding;
  if (pad.isPad) filler = pad.paddingValue;
  const int64_t bytes = params.blockLen;
  int64_t from_pitch = bytes + params.srcStride;
  // Where the stride has a sign, it may step back as far as the row's start.
  if (program.architecture().copies.wide_strides && from_pitch > UINT32_MAX) {
    from_pitch = static_cast<uint32_t>(from_pitch);
  }
  // Without a value, the filler is arbitrary; poison stands for that.
  RowPadding padding{.element_bytes = type.bytes, .bits = filler.value_or(~0ULL)};
  if (mode == AscendC::PaddingMode::Compact) {
    return CopyCompacted(site, {to, from, bytes, params.blockCount, 0, from_pitch}, padding);
  }
  program.RequireRange(site, "leftPadding", pad.leftPadding, 0, kBlockBytes / type.bytes);
  program.RequireRange(site, "rightPadding", pad.rightPadding, 0, kBlockBytes / type.bytes);
  padding.left = pad.leftPadding * type.bytes;
  padding.right = pad.rightPadding * type.bytes;
  if (padding.left + padding.right == 0) {
    padding.bits.reset();
  } else if (type.bytes == sizeof(uint64_t) && pad.isPad && pad.paddingValue != 0) {
    program.Fault(FindingKind::kIllegalInstruction, site,
                  "a chip pads 64-bit elements only with a paddingValue of 0");
  }
  const int64_t padded = RoundUp(padding.left + bytes + padding.right, kBlockBytes);
  CopyPadded(
      site,
      {to, from, bytes, params.blockCount, padded + params.dstStride * kBlockBytes, from_pitch},
      padding);
}

void CopyBytesOut(const Site& site, const Address& to, const Address& from, MovedType type,
                  const AscendC::DataCopyExtParams& params, AscendC::PaddingMode mode) {
  CheckPaddedCopy(site, from, type, params, mode);
  CheckAtomicType(site, to, type.type);
  const int64_t bytes = params.blockLen;
  const int64_t from_pitch = mode == AscendC::PaddingMode::Compact
                                 ? bytes
                                 : RoundUp(bytes, kBlockBytes) + params.srcStride * kBlockBytes;
  Copy(site, {to, from, bytes, params.blockCount, bytes + params.dstStride, from_pitch});
}

void CopyScales(const AscendC::TBuffAddr& to, const Address& from, int64_t bytes) {
  const Site site = CallSite("DataCopy");
  Program& program = Program::Current();
  const int64_t capacity = program.architecture().copies.scale_buffer_bytes;
  program.RequireRange(site, "the offset in C2PIPE2GM", to.bufferAddr, 0, capacity);
  program.RequireRange(site, "the end in C2PIPE2GM", to.bufferAddr + bytes, 0, capacity);
  RequireMultiple(site, "the offset in C2PIPE2GM", to.bufferAddr, kScaleUnitBytes);
  std::vector<std::byte>& scales = RegistersOf(program).cube.column_scales;
  scales.resize(capacity, std::byte{0xFF});
  LoadTable(site, Pipe::kFixpipe, std::span(scales).subspan(to.bufferAddr, bytes), from);
}

void CopyScales(const AscendC::TBuffAddr& to, const Address& from,
                const AscendC::DataCopyParams& params) {
  const int64_t bytes = params.blockLen * kScaleUnitBytes;
  for (int64_t row = 0; row < params.blockCount; ++row) {
    CopyScales({.bufferAddr = to.bufferAddr + row * (bytes + params.dstStride * kScaleUnitBytes)},
               from + row * (bytes + params.srcStride * kBlockBytes), bytes);
  }
}

void SetCopyPadding(const Site& site, uint64_t bits) {
  RequireCall(site, "SetPadValue");
  RegistersOf().copies.padding = bits;
}

void FillGlobal(const Site& site, const Address& to, int64_t count, Pattern value) {
  constexpr int64_t kMaxPieceBytes = 32 << 10;
  // The vendor's library does nothing on a cube core.
  if (!Program::Current().HasMemory(Space::kUb)) return;
  const LocalView spare = AscendC::TPipe::Spare(AscendC::TPosition::VECCALC);
  const int64_t bytes = count * value.bytes;
  const int64_t piece = std::clamp(std::min(spare.bytes, bytes), value.bytes, kMaxPieceBytes);
  const DType dtype = value.bytes == 1   ? DType::kUint8
                      : value.bytes == 2 ? DType::kUint16
                      : value.bytes == 4 ? DType::kUint32
                                         : DType::kUint64;
  IssueBarrier(site, PIPE_ALL);
  Broadcast(site, value, {.count = piece / value.bytes}, {spare.address, dtype});
  IssueBarrier(site, PIPE_ALL);
  for (int64_t done = 0; done < bytes; done += piece) {
    Copy(site, {to + done, spare.address, std::min(piece, bytes - done)});
  }
  IssueBarrier(site, PIPE_ALL);
}

}  // namespace tilebench::ascendc::detail
