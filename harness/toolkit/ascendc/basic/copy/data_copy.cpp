#include "tilebench/toolkit/ascendc/basic/copy/data_copy.h"

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/cube.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {
namespace {

// The hardware's limits, by the vendor's API reference.
constexpr int64_t kMaxCopyRows = 4095;
constexpr int64_t kMaxPaddedRowBytes = 2097151;
constexpr int64_t kMaxNzExtent = 16384;

void CheckPaddedCopy(const Site& site, const AscendC::DataCopyExtParams& params) {
  Program& program = Program::Current();
  program.RequireRange(site, "blockCount", params.blockCount, 0, kMaxCopyRows);
  program.RequireRange(site, "blockLen", params.blockLen, 0, kMaxPaddedRowBytes);
}

}  // namespace

void CopyElements(const Site& site, const Address& to, const Address& from, int64_t count,
                  int64_t element_bytes) {
  const int64_t bytes = count * element_bytes;
  const int64_t copied = RoundDown(bytes, kBlockBytes);
  if (copied < bytes) {
    Program::Current().Report(
        FindingKind::kTruncatedCopy, Severity::kError, site,
        fmt::format("{} elements are {} bytes, and only whole blocks of 32 are copied, so the last "
                    "{} elements are lost; use DataCopyPad",
                    count, bytes, (bytes - copied) / element_bytes));
  }
  if (to.space == Space::kBiasTable) {
    return LoadBias(site, to, from, DType::kFloat32,
                    RoundUp(copied, 2 * kBlockBytes) / sizeof(float));
  }
  Copy(site, {to, from, copied});
}

void CopyBlocks(const Site& site, const Address& to, const Address& from,
                const AscendC::DataCopyParams& params) {
  Program::Current().RequireRange(site, "blockCount", params.blockCount, 0, kMaxCopyRows);
  if (to.space == Space::kBiasTable) return CopyBias(site, to, from, DType::kFloat32, params);
  const int64_t bytes = params.blockLen * kBlockBytes;
  Copy(site, {to, from, bytes, params.blockCount, bytes + params.dstStride * kBlockBytes,
              bytes + params.srcStride * kBlockBytes});
}

void CopyNdToNz(const Site& site, const Address& to, const Address& from, int64_t element_bytes,
                const AscendC::Nd2NzParams& params) {
  Program& program = Program::Current();
  program.RequireRange(site, "ndNum", params.ndNum, 0, kMaxCopyRows);
  program.RequireRange(site, "nValue", params.nValue, 0, kMaxNzExtent);
  program.RequireRange(site, "dValue", params.dValue, 0, UINT16_MAX);
  program.RequireRange(site, "srcNdMatrixStride", params.srcNdMatrixStride, 0, UINT16_MAX);
  program.RequireRange(site, "srcDValue", params.srcDValue, 0, UINT16_MAX);
  program.RequireRange(site, "dstNzC0Stride", params.dstNzC0Stride, 0, kMaxNzExtent);
  program.RequireRange(site, "dstNzNStride", params.dstNzNStride, 0, kMaxNzExtent);
  program.RequireRange(site, "dstNzMatrixStride", params.dstNzMatrixStride, 0, UINT16_MAX);
  CopyToNz(site,
           {to, from, params.dValue * element_bytes, params.nValue,
            params.dstNzNStride * kBlockBytes, params.srcDValue * element_bytes},
           {params.dstNzC0Stride * kBlockBytes, params.ndNum,
            params.dstNzMatrixStride * element_bytes, params.srcNdMatrixStride * element_bytes});
}

void CopyNzToNd(const Site& site, const Address& to, const Address& from, int64_t element_bytes,
                const AscendC::Nz2NdParamsFull& params) {
  const int64_t width = kFractalRows * element_bytes;
  for (int64_t matrix = 0; matrix < params.ndNum; ++matrix) {
    const Address nd = to + matrix * params.dstNdMatrixStride * element_bytes;
    const Address nz = from + matrix * params.srcNdMatrixStride * kFractalRows * width;
    for (int64_t column = 0; column < params.dValue / kFractalRows; ++column) {
      Copy(site, {nd + column * width, nz + column * params.srcNStride * width, width,
                  params.nValue, params.dstDStride * element_bytes, width});
    }
  }
}

void CopyBias(const Site& site, const Address& to, const Address& from, DType dtype,
              const AscendC::DataCopyParams& params) {
  Program& program = Program::Current();
  program.RequireSpace(site, "the destination", to, {Space::kBiasTable});
  const int64_t unit = program.architecture().copies.bias_unit_bytes;
  const int64_t count = params.blockLen * unit / SizeOf(dtype);
  const int64_t to_pitch = count * SizeOf(DType::kFloat32) + params.dstStride * unit;
  const int64_t from_pitch = params.blockLen * unit + params.srcStride * kBlockBytes;
  for (int64_t row = 0; row < params.blockCount; ++row) {
    LoadBias(site, to + row * to_pitch, from + row * from_pitch, dtype, count);
  }
}

void CopyBytesIn(const Site& site, const Address& to, const Address& from, int64_t element_bytes,
                 const AscendC::DataCopyExtParams& params, const AscendC::DataCopyPadParams& pad) {
  Program& program = Program::Current();
  CheckPaddedCopy(site, params);
  program.RequireRange(site, "leftPadding", pad.leftPadding, 0, kBlockBytes / element_bytes);
  program.RequireRange(site, "rightPadding", pad.rightPadding, 0, kBlockBytes / element_bytes);
  RowPadding padding{pad.leftPadding * element_bytes, pad.rightPadding * element_bytes,
                     element_bytes};
  if (padding.left + padding.right > 0) {
    // Unless a value is given, the filler is arbitrary; poison stands for that.
    padding.bits = pad.isPad ? pad.paddingValue : RegistersOf(program).copy_padding.value_or(~0ULL);
  }
  const int64_t bytes = params.blockLen;
  const int64_t padded = RoundUp(padding.left + bytes + padding.right, kBlockBytes);
  CopyPadded(site,
             {to, from, bytes, params.blockCount, padded + params.dstStride * kBlockBytes,
              bytes + params.srcStride},
             padding);
}

void CopyBytesOut(const Site& site, const Address& to, const Address& from,
                  const AscendC::DataCopyExtParams& params) {
  CheckPaddedCopy(site, params);
  const int64_t bytes = params.blockLen;
  Copy(site, {to, from, bytes, params.blockCount, bytes + params.dstStride,
              RoundUp(bytes, kBlockBytes) + params.srcStride * kBlockBytes});
}

void CopyScales(const AscendC::TBuffAddr& to, const Address& from, int64_t bytes) {
  // By the vendor's API reference, its quantisation part has 2 KiB before the 950, and then 4.
  const Site site = CallSite("DataCopy");
  Program& program = Program::Current();
  const int64_t capacity = program.architecture().copies.scale_buffer_bytes;
  program.RequireRange(site, "the offset in C2PIPE2GM", to.bufferAddr, 0, capacity);
  program.RequireRange(site, "the end in C2PIPE2GM", to.bufferAddr + bytes, 0, capacity);
  std::vector<std::byte>& scales = RegistersOf(program).column_scales;
  scales.resize(capacity, std::byte{0xFF});
  LoadTable(site, Pipe::kFixpipe, std::span(scales).subspan(to.bufferAddr, bytes), from);
}

void CopyScales(const AscendC::TBuffAddr& to, const Address& from,
                const AscendC::DataCopyParams& params) {
  constexpr int64_t kUnit = 4 * kBlockBytes;
  const int64_t bytes = params.blockLen * kUnit;
  for (int64_t row = 0; row < params.blockCount; ++row) {
    CopyScales({.bufferAddr = to.bufferAddr + row * (bytes + params.dstStride * kUnit)},
               from + row * (bytes + params.srcStride * kBlockBytes), bytes);
  }
}

void SetCopyPadding(uint64_t bits) { RegistersOf().copy_padding = bits; }

void FillGlobal(const Site& site, const Address& to, int64_t count, Pattern value) {
  constexpr int64_t kMaxPieceBytes = 32 << 10;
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

void SetAtomicMode(std::optional<Atomic> operation, std::optional<DType> dtype) {
  AtomicMode& mode = Program::Current().modes().atomic;
  if (operation) mode.op = static_cast<AtomicOp>(*operation);
  if (dtype) mode.dtype = *dtype;
}

}  // namespace tilebench::ascendc::detail
