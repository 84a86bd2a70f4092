#pragma once

#include <concepts>
#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/copy/atomic.h"
#include "tilebench/toolkit/ascendc/basic/copy/moved_type.h"
#include "tilebench/toolkit/ascendc/basic/tensors.h"

namespace AscendC {

// The constructors take any integer, so that a braced list never narrows.

// In blocks of 32 bytes, except in DataCopyPad. A stride is the gap from one row's end to the next.
struct DataCopyParams {
  constexpr DataCopyParams() : DataCopyParams(1, 0, 0, 0) {}
  constexpr DataCopyParams(int64_t count, int64_t length, int64_t src, int64_t dst)
      : blockCount(count), blockLen(length), srcStride(src), dstStride(dst) {}
  uint16_t blockCount;
  uint16_t blockLen;
  union {
    uint16_t srcStride;
    uint16_t srcGap;
  };
  union {
    uint16_t dstStride;
    uint16_t dstGap;
  };
};

// The length, and the gap in GM, are in bytes; the gap in UB is in blocks.
struct DataCopyExtParams {
  constexpr DataCopyExtParams(int64_t count = 1, int64_t length = 0, int64_t src = 0,
                              int64_t dst = 0, int64_t reserved = 0)
      : blockCount(count), blockLen(length), srcStride(src), dstStride(dst), rsv(reserved) {}
  constexpr explicit DataCopyExtParams(const DataCopyParams& narrow)
      : DataCopyExtParams(narrow.blockCount, narrow.blockLen, narrow.srcStride, narrow.dstStride) {}
  uint16_t blockCount;
  uint32_t blockLen;
  uint32_t srcStride;
  uint32_t dstStride;
  uint32_t rsv;
};

template <typename T>
struct DataCopyPadExtParams {
  constexpr DataCopyPadExtParams() = default;
  template <typename Value = T>
  constexpr DataCopyPadExtParams(bool pad, int64_t left, int64_t right, Value value)
      : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(static_cast<T>(value)) {}
  bool isPad = false;
  uint8_t leftPadding = 0;  // elements
  uint8_t rightPadding = 0;
  T paddingValue = 0;
};
template <typename T>
DataCopyPadExtParams(bool, int64_t, int64_t, T) -> DataCopyPadExtParams<T>;

// Its paddingValue holds an element's bits.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
  using DataCopyPadExtParams::DataCopyPadExtParams;
};

struct Nd2NzParams {
  constexpr Nd2NzParams() : Nd2NzParams(0, 0, 0, 0, 0, 0, 0, 0) {}
  constexpr Nd2NzParams(int64_t matrices, int64_t rows, int64_t columns, int64_t src_matrix,
                        int64_t src_row, int64_t dst_column, int64_t dst_row, int64_t dst_matrix)
      : ndNum(matrices),
        nValue(Std::min(rows, UINT16_MAX)),
        dValue(columns),
        srcNdMatrixStride(src_matrix),
        srcDValue(src_row),
        dstNzC0Stride(dst_column),
        dstNzNStride(dst_row),
        dstNzMatrixStride(dst_matrix) {}
  // Wider than the hardware's fields, so that a value past a limit is named instead of wrapped.
  uint32_t ndNum;
  uint16_t nValue;  // as the vendor's, since kernels deduce types from it; its limit is lower still
  uint32_t dValue;
  uint32_t srcNdMatrixStride;  // elements
  uint32_t srcDValue;          // elements
  uint32_t dstNzC0Stride;      // blocks
  uint32_t dstNzNStride;       // blocks
  uint32_t dstNzMatrixStride;  // elements
};

struct Nz2NdParamsFull {
  constexpr Nz2NdParamsFull(int64_t matrices = 1, int64_t rows = 0, int64_t columns = 0,
                            int64_t src_matrix = 1, int64_t src_column = 0, int64_t dst_row = 0,
                            int64_t dst_matrix = 1)
      : ndNum(matrices),
        nValue(rows),
        dValue(columns),
        srcNdMatrixStride(src_matrix),
        srcNStride(src_column),
        dstDStride(dst_row),
        dstNdMatrixStride(dst_matrix) {}
  uint16_t ndNum;
  uint16_t nValue;
  uint16_t dValue;
  uint16_t srcNdMatrixStride;  // 256 elements
  uint16_t srcNStride;         // 16 elements
  uint16_t dstDStride;         // elements
  uint16_t dstNdMatrixStride;  // elements
};

// Compact lays DataCopyPad's rows end to end in the core's memory.
enum class PaddingMode : uint8_t { Normal, Compact };

}  // namespace AscendC

namespace tilebench::ascendc::detail {

void CopyElements(const Site& site, const Address& to, const Address& from, int64_t count,
                  MovedType type);
void CopyBlocks(const Site& site, const Address& to, const Address& from, MovedType type,
                const AscendC::DataCopyParams& params);
void CopyNdToNz(const Site& site, const Address& to, const Address& from, MovedType type,
                const AscendC::Nd2NzParams& params);
void CopyNzToNd(const Site& site, const Address& to, const Address& from, MovedType type,
                const AscendC::Nz2NdParamsFull& params);
// Into BT, where a length counts the architecture's bias_unit_bytes.
void CopyBias(const Site& site, const Address& to, const Address& from, ElementType to_type,
              ElementType from_type, const AscendC::DataCopyParams& params);
void CopyBytesIn(const Site& site, const Address& to, const Address& from, MovedType type,
                 const AscendC::DataCopyExtParams& params, const AscendC::DataCopyPadParams& pad,
                 AscendC::PaddingMode mode);
void CopyBytesOut(const Site& site, const Address& to, const Address& from, MovedType type,
                  const AscendC::DataCopyExtParams& params, AscendC::PaddingMode mode);
// From L1 into the Fixpipe's buffer of scales, where a length counts four blocks.
inline bool HoldsScales(const AscendC::LocalTensor<uint64_t>& tensor) {
  return tensor.GetPosition() == static_cast<int32_t>(AscendC::TPosition::C2PIPE2GM);
}
void CopyScales(const AscendC::TBuffAddr& to, const Address& from,
                const AscendC::DataCopyParams& params);
void CopyScales(const AscendC::TBuffAddr& to, const Address& from, int64_t bytes);
void SetCopyPadding(const Site& site, uint64_t bits);
void FillGlobal(const Site& site, const Address& to, int64_t count, Pattern value);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

// Copies whole blocks only: what is left of `count` past the last one is lost.
template <typename T, template <typename> class To, template <typename> class From>
void DataCopy(const To<T>& dst, const From<T>& src, uint32_t count) {
  if constexpr (std::is_same_v<To<T>, LocalTensor<uint64_t>>) {
    if (lowering::HoldsScales(dst)) {
      return lowering::CopyScales(dst.address_, src.address(), count * sizeof(T));
    }
  }
  lowering::CopyElements(tilebench::CallSite("DataCopy"), dst.address(), src.address(),
                         std::is_same_v<T, int4b_t> ? count / 2 : count,
                         lowering::MovedTypeOf<T>());
}

template <typename T, template <typename> class To, template <typename> class From>
void DataCopy(const To<T>& dst, const From<T>& src, const DataCopyParams& params) {
  if constexpr (std::is_same_v<To<T>, LocalTensor<uint64_t>>) {
    if (lowering::HoldsScales(dst)) {
      return lowering::CopyScales(dst.address_, src.address(), params);
    }
  }
  lowering::CopyBlocks(tilebench::CallSite("DataCopy"), dst.address(), src.address(),
                       lowering::MovedTypeOf<T>(), params);
}

template <typename T>
requires(SupportType<T, half, bfloat16_t>()) void DataCopy(const LocalTensor<float>& dst,
                                                           const LocalTensor<T>& src,
                                                           const DataCopyParams& params) {
  lowering::CopyBias(tilebench::CallSite("DataCopy"), dst.address(), src.address(),
                     tilebench::DType::kFloat32, lowering::DTypeOf<T>(), params);
}

template <typename T, std::same_as<Nz2NdParamsFull> Params>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& params) {
  lowering::CopyNzToNd(tilebench::CallSite("DataCopy"), dst.address(), src.address(),
                       lowering::MovedTypeOf<T>(), params);
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params) {
  lowering::CopyNdToNz(tilebench::CallSite("DataCopy"), dst.address(), src.address(),
                       lowering::MovedTypeOf<T>(), params);
}
// From UB into L1.
template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params) {
  lowering::CopyNdToNz(tilebench::CallSite("DataCopy"), dst.address(), src.address(),
                       lowering::MovedTypeOf<T>(), params);
}

template <typename T, PaddingMode kMode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                 const DataCopyExtParams& params, const DataCopyPadExtParams<T>& pad) {
  const uint64_t bits = lowering::PatternOf(pad.paddingValue).bits;
  lowering::CopyBytesIn(tilebench::CallSite("DataCopyPad"), dst.address(), src.address(),
                        lowering::MovedTypeOf<T>(), params,
                        {pad.isPad, pad.leftPadding, pad.rightPadding, bits}, kMode);
}

// A deduced parameter takes no braced list, which keeps these overloads apart.
template <typename T, PaddingMode kMode = PaddingMode::Normal, std::same_as<DataCopyPadParams> Pad>
requires(!std::same_as<T, uint64_t>) void DataCopyPad(const LocalTensor<T>& dst,
                                                      const GlobalTensor<T>& src,
                                                      const DataCopyExtParams& params,
                                                      const Pad& pad) {
  lowering::CopyBytesIn(tilebench::CallSite("DataCopyPad"), dst.address(), src.address(),
                        lowering::MovedTypeOf<T>(), params, pad, kMode);
}

template <typename T, PaddingMode kMode = PaddingMode::Normal, std::same_as<DataCopyParams> Params>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params,
                 const DataCopyPadParams& pad) {
  lowering::CopyBytesIn(tilebench::CallSite("DataCopyPad"), dst.address(), src.address(),
                        lowering::MovedTypeOf<T>(), DataCopyExtParams(params), pad, kMode);
}

template <typename T, PaddingMode kMode = PaddingMode::Normal, typename Params = DataCopyExtParams>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& params) {
  lowering::CopyBytesOut(tilebench::CallSite("DataCopyPad"), dst.address(), src.address(),
                         lowering::MovedTypeOf<T>(), DataCopyExtParams(params), kMode);
}

// What DataCopyPad pads with when its isPad is false. One whose isPad is true sets it too.
template <typename T, TPosition = TPosition::MAX>
void SetPadValue(T value) {
  lowering::SetCopyPadding(tilebench::CallSite("SetPadValue"), lowering::PatternOf(value).bits);
}

// Fills GM through the spare end of UB, and waits until it is done.
template <typename T>
void InitOutput(const GlobalTensor<T>& dst, uint32_t count, std::type_identity_t<T> value = 0) {
  lowering::FillGlobal(tilebench::CallSite("InitOutput"), dst.address(), count,
                       lowering::PatternOf(value));
}
template <typename T>
void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count, std::type_identity_t<T> value) {
  lowering::FillGlobal(tilebench::CallSite("InitGlobalMemory"), dst.address(), count,
                       lowering::PatternOf(value));
}

template <typename T>
void Fill(const GlobalTensor<T>& dst, uint64_t count, std::type_identity_t<T> value) {
  InitGlobalMemory(dst, count, value);
}

}  // namespace AscendC
