#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/copy/data_copy.h"
#include "tilebench/toolkit/ascendc/basic/cube/load_data.h"
#include "tilebench/toolkit/ascendc/basic/cube/mmad.h"
#include "tilebench/toolkit/ascendc/basic/sync.h"
#include "tilebench/toolkit/ascendc/basic/system.h"
#include "tilebench/toolkit/ascendc/basic/vector/rearrange.h"

// Names from inside the vendor's library. Its reference leaves them out, but public kernels use
// them. Each is a public call in another spelling.
namespace tilebench::ascendc::detail {

// The low half of a __ubuf__ pointer is its offset. The kernel says nothing of where its data ends.
template <typename T>
AscendC::LocalTensor<T> UbTensorAt(const T* pointer) {
  const auto offset = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer));
  return {AscendC::TPosition::VECCALC, offset, 0};
}

template <typename T>
AscendC::GlobalTensor<T> GlobalTensorAt(const T* pointer) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(const_cast<T*>(pointer));
  return tensor;
}

}  // namespace tilebench::ascendc::detail

namespace AscendC {

struct AscendCUtils {
  static constexpr int32_t GetBitSize(int32_t bytes) { return bytes * ONE_BYTE_BIT_SIZE; }
  static constexpr int32_t GetC0Size() { return DEFAULT_C0_SIZE; }
  static constexpr int32_t GetC0Count(int32_t element_bytes) { return GetC0Size() / element_bytes; }
  // How many elements the last GatherMask kept.
  static int64_t GetRsvdCnt() { return lowering::KeptCount(); }
  // 0 makes 16-bit float results saturate; 1 follows IEEE.
  static void SetOverflow(uint64_t mode) { SetSaturationFlag<SaturationMode::FLOAT>(mode == 0); }

  template <typename T, bool kSetsMask = true>
  static void SetMask(const uint64_t& high, const uint64_t& low) {
    if (kSetsMask) SetVectorMask<T>(high, low);
  }
  // Always a bit for each lane, even in counter mode.
  template <typename T, bool kSetsMask = true>
  static void SetMask(int32_t length) {
    SetMask<T, kSetsMask>(lowering::LeadingBits(length - 64), lowering::LeadingBits(length));
  }
  template <bool kSetsMask = true>
  static void ResetMask() {
    if (kSetsMask) AscendC::ResetMask();
  }
  template <typename T>
  static void SetMaskCount() {
    AscendC::SetMaskCount();
  }
  template <typename T>
  static void SetMaskNorm() {
    AscendC::SetMaskNorm();
  }
};

template <typename T>
void DataCopyGM2UBImpl(T* dst, T* src, const DataCopyParams& params) {
  DataCopy(lowering::UbTensorAt(dst), lowering::GlobalTensorAt(src), params);
}
template <typename T>
void DataCopyUB2GMImpl(T* dst, T* src, const DataCopyParams& params) {
  DataCopy(lowering::GlobalTensorAt(dst), lowering::UbTensorAt(src), params);
}
template <typename T>
void DataCopyUB2UBImpl(T* dst, T* src, const DataCopyParams& params) {
  DataCopy(lowering::UbTensorAt(dst), lowering::UbTensorAt(src), params);
}
template <typename T, typename Params, typename Padding>
void DataCopyPadGm2UBImpl(T* dst, T* src, const Params& params, const Padding& padding) {
  DataCopyPad(lowering::UbTensorAt(dst), lowering::GlobalTensorAt(src), params, padding);
}
template <typename T, typename Params>
void DataCopyPadUB2GMImpl(T* dst, T* src, const Params& params) {
  DataCopyPad(lowering::GlobalTensorAt(dst), lowering::UbTensorAt(src), params);
}

template <typename T>
void TransDataTo5HDImpl(T* const* dst, T* const* src, const TransDataTo5HDParams& params) {
  LocalTensor<T> to[NCHW_CONV_ADDR_LIST_SIZE];
  LocalTensor<T> from[NCHW_CONV_ADDR_LIST_SIZE];
  for (int i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
    to[i] = lowering::UbTensorAt(dst[i]);
    from[i] = lowering::UbTensorAt(src[i]);
  }
  TransDataTo5HD(to, from, params);
}
template <typename T>
void TransDataTo5HDImpl(const uint64_t* dst, const uint64_t* src,
                        const TransDataTo5HDParams& params) {
  TransDataTo5HD<T>(dst, src, params);
}

template <typename T, typename U, typename S>
void MmadImpl(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
              const MmadParams& params) {
  Mmad(dst, fm, filter, params);
}
template <typename T, typename U, typename S, typename V>
void MmadImpl(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
              const LocalTensor<V>& bias, const MmadParams& params) {
  Mmad(dst, fm, filter, bias, params);
}

template <typename T, const IsResetLoad3dConfig& kConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG>
void LoadDataImpl(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                  const LoadData3DParamsV2<T>& params) {
  LoadData<T, kConfig>(dst, src, params);
}
template <typename T, template <typename> class From, typename Params>
void LoadDataImpl(const LocalTensor<T>& dst, const From<T>& src, const Params& params) {
  LoadData(dst, src, params);
}
inline void Load3DSetFMatrixCal(uint16_t height, uint16_t width, const uint8_t pads[4]) {
  SetFmatrix(height, width, pads, FmatrixMode::FMATRIX_LEFT);
}
template <typename T>
void Load3DSetPaddingCal(T value) {
  SetLoadDataPaddingValue(value);
}

// These leak from the vendor's TopK.
constexpr uint32_t EIGHT = 8;
constexpr uint32_t SIXTEEN = 16;

// The flags with which the vendor's SyncAll joins the cores.
constexpr uint16_t SYNC_AIC_FLAG = 11;
constexpr uint16_t SYNC_AIV_FLAG = 12;
constexpr uint16_t SYNC_AIC_AIV_FLAG = 13;
constexpr uint16_t SYNC_AIV_ONLY_ALL = 14;

// The message that ffts_cross_core_sync takes.
constexpr uint16_t GetffstMsg(uint16_t mode, uint16_t id) {
  return 1 | (mode & 3) << 4 | (id & 15) << 8;
}

template <typename T, typename Bits = uint64_t>
Bits GetScalarBitcodeValue(T value) {
  return __builtin_bit_cast(
      Bits, static_cast<lowering::UnsignedOfSize<sizeof(Bits)>>(lowering::PatternOf(value).bits));
}

// These prepare the vendor's own checks and its dump area, or only hold its compiler back. Here
// every access is checked, printing needs no memory, and calls are never reordered.
template <typename T>
void OOMCheckAddrRange(T* /*address*/, uint64_t /*bytes*/) {}
inline void InitDump(bool /*is_mixed*/, uint32_t /*bytes*/) {}
inline void InitDump(bool /*is_mixed*/, GM_ADDR /*start*/, uint32_t /*bytes*/) {}
inline void Barrier() {}

}  // namespace AscendC

// It fetches instructions ahead, and that cache is not emulated.
#define PRELOAD(length) ::AscendC::ICachePreLoad(length)
