#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include "tilebench/toolkit/ascendc/basic/tensors.h"

namespace tilebench {
class Program;
struct Quantization;
}  // namespace tilebench

enum QuantMode_t : uint8_t {
  NoQuant,
  F322F16,
  F322BF16,
  DEQF16,
  QF322B8_PRE,
  REQ8,
  // The same three, with a scale for each column.
  VDEQF16,
  VQF322B8_PRE,
  VREQ8,
};

namespace AscendC {
using ::QuantMode_t;

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR };
struct FixpipeConfig {
  CO2Layout format;
  bool isToUB = false;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};

struct Nz2NdParams {
  constexpr Nz2NdParams(int64_t matrices = 1, int64_t src = 0, int64_t dst = 0)
      : ndNum(matrices), srcNdStride(src), dstNdStride(dst) {}
  constexpr Nz2NdParams(bool row_major, int64_t matrices, int64_t src, int64_t dst, int64_t columns)
      : ndNum(matrices),
        srcNdStride(src),
        dstNdStride(dst),
        nz2ndEn(row_major),
        originalNSize(columns) {}
  uint32_t ndNum;
  uint32_t srcNdStride;
  uint32_t dstNdStride;  // elements
  // Only FixpipeParams reads these.
  bool nz2ndEn = false;
  uint32_t originalNSize = 0;
};

}  // namespace AscendC

namespace tilebench::ascendc::detail {

struct FixpipeFields {
  FixpipeFields() = default;
  FixpipeFields(int64_t n, int64_t m, int64_t src, int64_t dst, bool relu = false)
      : nSize(n), mSize(m), srcStride(src), dstStride(dst), reluEn(relu) {}

  uint32_t nSize = 0;
  uint32_t mSize = 0;
  uint32_t srcStride = 0;  // rows of 16 accumulators
  uint32_t dstStride = 0;
  bool reluEn = false;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  uint8_t unitFlag = 0;
  bool isChannelSplit = false;
};

}  // namespace tilebench::ascendc::detail

namespace AscendC {

// In NZ, dstStride counts blocks. srcNdStride counts fractals of accumulators, or on the 950 rows.
struct FixpipeParamsV220 : lowering::FixpipeFields, Nz2NdParams {
  using FixpipeFields::FixpipeFields;
  FixpipeParamsV220(int64_t n, int64_t m, int64_t src, int64_t dst, bool relu, QuantMode_t quant,
                    int64_t scalar, uint16_t matrices, uint16_t src_matrix, uint16_t dst_matrix,
                    uint8_t flag)
      : FixpipeFields(n, m, src, dst, relu), Nz2NdParams{matrices, src_matrix, dst_matrix} {
    quantPre = quant;
    deqScalar = scalar;
    unitFlag = flag;
  }
};

using FixpipeParamsM300 = FixpipeParamsV220;

struct QuantParams {
  constexpr QuantParams(QuantMode_t mode = NoQuant, uint64_t scalar = 0)
      : quantPre(mode), deqScalar(scalar) {}
  QuantMode_t quantPre;
  uint64_t deqScalar;
};

// The earlier form, which counts columns of 16 accumulators.
struct FixpipeColumns {
  constexpr FixpipeColumns(int64_t columns = 1, int64_t blocks = 1, int64_t src = 0,
                           int64_t dst = 0)
      : cburstNum(columns), burstLen(blocks), srcStride(src), dstStride(dst) {}
  uint16_t cburstNum;
  uint16_t burstLen;   // a column's blocks in L0C
  uint16_t srcStride;  // fractals between two columns
  uint32_t dstStride;  // blocks between two columns; for a row-major result, a row's elements
  QuantParams quantParams;
  bool reluEn = false;
  Nz2NdParams nz2ndParams;
  uint8_t unitFlag = 0;
};

template <typename = int32_t>
struct FixpipeParams : FixpipeColumns {
  using FixpipeColumns::FixpipeColumns;
};

// DataCopy's way to say the same, with the rest in registers.
struct DataCopyCO12DstParams {
  constexpr DataCopyCO12DstParams() = default;
  constexpr DataCopyCO12DstParams(int64_t n, int64_t m, int64_t dst, int64_t src, QuantMode_t quant,
                                  int64_t relu, bool splits, bool row_major)
      : nSize(n),
        mSize(m),
        dstStride(dst),
        srcStride(src),
        quantPre(quant),
        reluPre(relu),
        channelSplit(splits),
        nz2ndEn(row_major) {}
  uint32_t nSize = 0;
  uint32_t mSize = 0;
  uint32_t dstStride = 0;
  uint32_t srcStride = 0;
  QuantMode_t quantPre = NoQuant;
  uint8_t reluPre = 0;
  bool channelSplit = false;
  bool nz2ndEn = false;
  uint8_t unitFlag = 0;
  uint8_t sid = 0;
};
void SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t src_stride, uint32_t dst_stride);
void SetFixpipePreQuantFlag(uint64_t scalar);

// dstStride always counts elements. srcNdStride counts rows of 16 accumulators.
template <CO2Layout = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 : lowering::FixpipeFields {
  using FixpipeFields::FixpipeFields;
  Nz2NdParams params;
  uint8_t dualDstCtl = 0;  // 1 halves the rows between the two vector cores; 2 the columns
  bool subBlockId = false;
};
template <CO2Layout kLayout = CO2Layout::ROW_MAJOR>
using FixpipeParamsC310 = FixpipeParamsArch3510<kLayout>;

}  // namespace AscendC

namespace tilebench::ascendc::detail {

struct FixpipeEnds {
  Address to;
  Address from;
  DType to_dtype;
  DType from_dtype;
  AscendC::CO2Layout layout;
  std::optional<Address> scales;  // in L1, one for each column; else those of SetFixPipeConfig
};
template <typename Destination, typename U>
FixpipeEnds EndsOf(const Destination& dst, const AscendC::LocalTensor<U>& src,
                   AscendC::CO2Layout layout = {}, const std::optional<Address>& scales = {}) {
  return {dst.address(), src.address(), DTypeOf<typename Destination::PrimType>(),
          DTypeOf<U>(),  layout,        scales};
}

void ConfigureFixpipe(const Site& site, const AscendC::TBuffAddr& scales, bool clears_unit_flags);
// How far a word of quantization parameters asks to shift a sum.
int ShiftIn(uint64_t word);
// All that such a word asks for, if the result has this type.
Quantization QuantizationIn(Program& program, const Site& site, uint64_t word, DType to);
// These parameters choose the layout themselves.
void IssueFixpipe(const Site& site, FixpipeEnds ends, const AscendC::FixpipeColumns& params);
void IssueFixpipe(const Site& site, const FixpipeEnds& ends,
                  const AscendC::FixpipeParamsV220& params);
void IssueFixpipe(const Site& site, const FixpipeEnds& ends,
                  const AscendC::DataCopyCO12DstParams& params);
struct UbTarget {
  bool is_meant;  // FixpipeConfig::isToUB
  int split;      // dualDstCtl
  bool second_core;
};
void IssueFixpipe(const Site& site, const FixpipeEnds& ends, const FixpipeFields& fields,
                  const AscendC::Nz2NdParams& matrices, const UbTarget& target);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

template <typename T, typename U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR,
          template <typename> class To>
void Fixpipe(const To<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& params) {
  lowering::IssueFixpipe(tilebench::CallSite("Fixpipe"), lowering::EndsOf(dst, src, kConfig.format),
                         params);
}

template <typename T, typename U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR,
          template <typename> class To, CO2Layout kLayout>
void Fixpipe(const To<T>& dst, const LocalTensor<U>& src,
             const FixpipeParamsArch3510<kLayout>& params) {
  lowering::IssueFixpipe(tilebench::CallSite("Fixpipe"), lowering::EndsOf(dst, src, kConfig.format),
                         params, params.params,
                         {kConfig.isToUB, params.dualDstCtl, params.subBlockId});
}

template <typename T, typename U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR,
          template <typename> class To, CO2Layout kLayout>
void Fixpipe(const To<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& scales,
             const FixpipeParamsArch3510<kLayout>& params) {
  lowering::IssueFixpipe(tilebench::CallSite("Fixpipe"),
                         lowering::EndsOf(dst, src, kConfig.format, scales.address()), params,
                         params.params, {kConfig.isToUB, params.dualDstCtl, params.subBlockId});
}

template <typename T, typename U, template <typename> class To,
          std::same_as<DataCopyCO12DstParams> Params>
void DataCopy(const To<T>& dst, const LocalTensor<U>& src, const Params& params) {
  const CO2Layout layout = params.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ;
  lowering::IssueFixpipe(tilebench::CallSite("DataCopy"), lowering::EndsOf(dst, src, layout),
                         params);
}

template <typename T, typename U, const FixpipeConfig& kConfig = CFG_ROW_MAJOR,
          template <typename> class To>
void Fixpipe(const To<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& scales,
             const FixpipeParamsV220& params) {
  lowering::IssueFixpipe(tilebench::CallSite("Fixpipe"),
                         lowering::EndsOf(dst, src, kConfig.format, scales.address()), params);
}

template <typename T, typename U, template <typename> class To, typename Sum>
void Fixpipe(const To<T>& dst, const LocalTensor<U>& src, const FixpipeParams<Sum>& params) {
  lowering::IssueFixpipe(tilebench::CallSite("Fixpipe"), lowering::EndsOf(dst, src), params);
}
template <typename T, typename U, template <typename> class To, typename Sum>
void Fixpipe(const To<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& scales,
             const FixpipeParams<Sum>& params) {
  lowering::IssueFixpipe(tilebench::CallSite("Fixpipe"),
                         lowering::EndsOf(dst, src, {}, scales.address()), params);
}

// Names the scales, in C2PIPE2GM, of later copies out of L0C. A tensor in L0C names none.
template <typename T, bool kSetsRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& scales, bool clears_unit_flags = false) {
  if (kSetsRelu) lowering::Unsupported("a ReLU with a slope for each column");
  lowering::ConfigureFixpipe(tilebench::CallSite("SetFixPipeConfig"), scales.address_,
                             clears_unit_flags);
}
// The slopes are reserved: no mode reads them.
template <typename T>
void SetFixPipeConfig(const LocalTensor<T>& /*slopes*/, const LocalTensor<T>& scales,
                      bool clears_unit_flags = false) {
  SetFixPipeConfig(scales, clears_unit_flags);
}

}  // namespace AscendC
