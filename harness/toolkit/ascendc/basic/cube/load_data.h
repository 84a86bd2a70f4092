#pragma once

#include <concepts>
#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/copy/moved_type.h"
#include "tilebench/toolkit/ascendc/basic/tensors.h"

// From L1 into the cube's operand buffers. Fields are wider than the hardware's, so that a value
// past a limit is named instead of wrapped. Strides and gaps count fractals.
namespace AscendC {

struct LoadData2DParams {
  constexpr LoadData2DParams(int64_t start = 0, int64_t repeats = 0, int64_t stride = 0,
                             int64_t stream = 0, int64_t gap = 0, bool transpose = false,
                             int64_t backwards = 0)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(stride),
        sid(stream),
        dstGap(gap),
        ifTranspose(transpose),
        addrMode(backwards) {}
  uint32_t startIndex;
  uint32_t repeatTimes;
  uint32_t srcStride;
  uint32_t sid;
  uint32_t dstGap;
  bool ifTranspose;
  uint32_t addrMode;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
  constexpr LoadData2DParamsV2() : LoadData2DParamsV2(0, 0, 0, 0, 0, 0, false, 0) {}
  constexpr LoadData2DParamsV2(int64_t m_start, int64_t k_start, int64_t m_step, int64_t k_step,
                               int64_t src, int64_t dst, bool transpose, int64_t stream)
      : mStartPosition(m_start),
        kStartPosition(k_start),
        mStep(m_step),
        kStep(k_step),
        srcStride(src),
        dstStride(dst),
        ifTranspose(transpose),
        sid(stream) {}
  uint32_t mStartPosition;
  uint32_t kStartPosition;
  uint32_t mStep;
  uint32_t kStep;
  int32_t srcStride;
  uint32_t dstStride;
  bool ifTranspose;
  uint32_t sid;
};

// Its startIndex and srcStride count squares.
struct LoadData2dTransposeParams {
  constexpr LoadData2dTransposeParams(int64_t start = 0, int64_t repeats = 0, int64_t stride = 0,
                                      int64_t gap = 0, int64_t fractal_gap = 0,
                                      int64_t backwards = 0)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(stride),
        dstGap(gap),
        dstFracGap(fractal_gap),
        addrMode(backwards) {}
  uint32_t startIndex;
  uint32_t repeatTimes;
  uint32_t srcStride;
  uint32_t dstGap;
  uint32_t dstFracGap;
  uint32_t addrMode;
};

// A 3D load in packed fields, for the feature map and the padding that were set last.
struct LoadData3DParamsV2Pro {
  uint16_t channelSize = 0;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
  // 16 bits each, from the lowest: kExtension, mExtension, kStartPt, mStartPt.
  uint64_t extConfig = 0;
  // 8 bits each, for W and then H: the stride, the filter's size, the dilation.
  uint64_t filterConfig = 0x010101010101;
};

}  // namespace AscendC

namespace tilebench::ascendc::detail {

struct FeatureMap {
  uint8_t padList[4] = {};  // left, right, top, bottom
  uint32_t l1H = 0;
  uint32_t l1W = 0;
};

struct UnfoldParams : FeatureMap {
  uint32_t channelSize = 0;
  uint32_t kExtension = 0;
  uint32_t mExtension = 0;
  uint32_t kStartPt = 0;
  uint32_t mStartPt = 0;
  uint32_t strideW = 1;
  uint32_t strideH = 1;
  uint32_t filterW = 1;
  uint32_t filterH = 1;
  uint32_t dilationFilterW = 1;
  uint32_t dilationFilterH = 1;
  bool enTranspose = false;
  bool enSmallK = false;
  bool filterSizeW = false;  // adds 256 to filterW
  bool filterSizeH = false;
  bool fMatrixCtrl = false;
};

void Load2d(const Site& site, const Address& to, const Address& from, MovedType type,
            const AscendC::LoadData2DParams& params);
void Load2d(const Site& site, const Address& to, const Address& from, MovedType type,
            const AscendC::LoadData2DParamsV2& params);
void Load2d(const Site& site, const Address& to, const Address& from, MovedType type,
            const AscendC::LoadData2dTransposeParams& params);
// With the feature map and the padding that were set last.
void Load3d(const Site& site, const Address& to, const Address& from, MovedType type,
            const UnfoldParams& params);
UnfoldParams Unpack(const AscendC::LoadData3DParamsV2Pro& packed);
void SetFeatureMap(const FeatureMap& map, bool of_right_matrix = false);
void SetFeatureMapPadding(uint64_t bits);
// What InitSocState does to that.
void ClearFeatureMapPadding();
void RequireUnfoldStride(const Site& site);
void FillLocal(const Site& site, const Address& to, ElementType type, int64_t repeats,
               int64_t blocks, int64_t gap, Pattern value);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

template <typename T>
struct LoadData3DParamsV2 : lowering::UnfoldParams {
  LoadData3DParamsV2() = default;
  LoadData3DParamsV2(const uint8_t pads[4], uint16_t height, uint16_t width, uint16_t channels,
                     uint16_t k_count, uint16_t m_count, uint16_t k_start, uint16_t m_start,
                     uint8_t stride_w, uint8_t stride_h, uint8_t filter_w, uint8_t filter_h,
                     uint8_t dilation_w, uint8_t dilation_h, bool transpose, bool small_k, T pad,
                     bool wide = false, bool tall = false, bool right_matrix = false)
      : UnfoldParams{{{pads[0], pads[1], pads[2], pads[3]}, height, width},
                     channels,
                     k_count,
                     m_count,
                     k_start,
                     m_start,
                     stride_w,
                     stride_h,
                     filter_w,
                     filter_h,
                     dilation_w,
                     dilation_h,
                     transpose,
                     small_k,
                     wide,
                     tall,
                     right_matrix},
        padValue(pad) {}
  T padValue = 0;
};

struct IsResetLoad3dConfig {
  bool isSetFMatrix = true;
  bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG;
enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct LoadDataRepeatParam {
  uint16_t repeatStride = 0;
  uint8_t repeatTime = 1;
  uint8_t repeatMode = 0;
  uint16_t dstStride = 0;
};
using LoadDataRepeatParamWithStride = LoadDataRepeatParam;

template <typename T>
struct InitConstValueParams {
  InitConstValueParams() = default;
  InitConstValueParams(int64_t repeats, int64_t blocks, int64_t gap, T value)
      : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}
  uint32_t repeatTimes = 0;
  uint32_t blockNum = 0;  // blocks in L1, fractals in L0
  uint32_t dstGap = 0;
  T initValue = 0;
};

template <typename T, template <typename> class From>
void LoadData(const LocalTensor<T>& dst, const From<T>& src, const LoadData2DParams& params) {
  lowering::Load2d(tilebench::CallSite("LoadData"), dst.address(), src.address(),
                   lowering::MovedTypeOf<T>(), params);
}

template <typename T, template <typename> class From, std::same_as<LoadData2DParamsV2> Params>
void LoadData(const LocalTensor<T>& dst, const From<T>& src, const Params& params) {
  lowering::Load2d(tilebench::CallSite("LoadData"), dst.address(), src.address(),
                   lowering::MovedTypeOf<T>(), params);
}

template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& params) {
  lowering::Load2d(tilebench::CallSite("LoadDataWithTranspose"), dst.address(), src.address(),
                   lowering::MovedTypeOf<T>(), params);
}

inline void SetFmatrix(uint16_t height, uint16_t width, const uint8_t pads[4], FmatrixMode mode) {
  lowering::SetFeatureMap({{pads[0], pads[1], pads[2], pads[3]}, height, width},
                          mode == FmatrixMode::FMATRIX_RIGHT);
}

template <typename T>
void SetLoadDataPaddingValue(T value) {
  lowering::SetFeatureMapPadding(lowering::PatternOf(value).bits);
}

// Takes dstStride, which counts only where L0A is in NZ. More than one repeat is refused.
void SetLoadDataRepeat(const LoadDataRepeatParam& params);
inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParam& params) {
  SetLoadDataRepeat(params);
}

template <typename T, const IsResetLoad3dConfig& kConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src,
              const LoadData3DParamsV2<T>& params) {
  if (kConfig.isSetFMatrix) lowering::SetFeatureMap(params);
  if (kConfig.isSetPadding) SetLoadDataPaddingValue(params.padValue);
  lowering::Load3d(tilebench::CallSite("LoadData"), dst.address(), src.address(),
                   lowering::MovedTypeOf<T>(), params);
}

template <typename T, std::same_as<LoadData3DParamsV2Pro> Params>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& params) {
  lowering::Load3d(tilebench::CallSite("LoadData"), dst.address(), src.address(),
                   lowering::MovedTypeOf<T>(), lowering::Unpack(params));
}

template <typename T, const IsResetLoad3dConfig& kConfig = IS_RESER_LOAD3D_DEFAULT_CONFIG>
void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const LoadData3DParamsV2<T>& params) {
  lowering::RequireUnfoldStride(tilebench::CallSite("LoadDataWithStride"));
  LoadData<T, kConfig>(dst, src, params);
}

template <typename T>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<T>& params) {
  lowering::FillLocal(tilebench::CallSite("Fill"), dst.address(), lowering::MovedTypeOf<T>().type,
                      params.repeatTimes, params.blockNum, params.dstGap,
                      lowering::PatternOf(params.initValue));
}

template <typename T>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<T>& params) {
  Fill(dst, params);
}

}  // namespace AscendC
