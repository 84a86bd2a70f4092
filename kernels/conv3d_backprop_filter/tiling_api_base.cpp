#include "tiling/conv_backprop/conv3d_bp_filter_tiling_base.h"

namespace ConvBackpropApi {
namespace {

using ConvCommonApi::ConvDtype;
using ConvCommonApi::ConvFormat;
using ConvCommonApi::TPosition;

PlatformInfo InfoOf(const platform_ascendc::PlatformAscendC& platform) {
  using platform_ascendc::CoreMemType;
  PlatformInfo info = {.socVersion = platform.GetSocVersion()};
  platform.GetCoreMemSize(CoreMemType::L1, info.l1Size);
  platform.GetCoreMemSize(CoreMemType::L0_C, info.l0CSize);
  platform.GetCoreMemSize(CoreMemType::UB, info.ubSize);
  platform.GetCoreMemSize(CoreMemType::L0_A, info.l0ASize);
  platform.GetCoreMemSize(CoreMemType::L0_B, info.l0BSize);
  return info;
}

}  // namespace

Conv3dBpFilterTilingBase::Conv3dBpFilterTilingBase()
    : Conv3dBpFilterTilingBase(PlatformInfo{.l1Size = 512 << 10,
                                            .l0CSize = 128 << 10,
                                            .ubSize = 256 << 10,
                                            .l0ASize = 64 << 10,
                                            .l0BSize = 64 << 10}) {}

Conv3dBpFilterTilingBase::Conv3dBpFilterTilingBase(
    const platform_ascendc::PlatformAscendC& ascendcPlatform)
    : Conv3dBpFilterTilingBase(InfoOf(ascendcPlatform)) {}

Conv3dBpFilterTilingBase::Conv3dBpFilterTilingBase(const PlatformInfo& platform)
    : platformInfo(platform) {
  platformInfo.btSize = 1024;
  platformInfo.fbSize = 2048;
}

void Conv3dBpFilterTilingBase::SetWeightShape(int64_t cout, int64_t cin, int64_t d, int64_t h,
                                              int64_t w) {
  cout_ = cout;
  cin_ = cin;
  weight_ = {d, h, w};
}

void Conv3dBpFilterTilingBase::SetInputShape(int64_t n, int64_t c, int64_t d, int64_t h,
                                             int64_t w) {
  batch_ = n;
  cin_ = c;
  input_ = {d, h, w};
}

void Conv3dBpFilterTilingBase::SetGradOutputShape(int64_t n, int64_t c, int64_t d, int64_t h,
                                                  int64_t w) {
  batch_ = n;
  cout_ = c;
  grad_output_ = {d, h, w};
}

void Conv3dBpFilterTilingBase::SetWeightType(TPosition pos, ConvFormat format, ConvDtype dtype) {
  weight_type_ = {pos, format, dtype};
}

void Conv3dBpFilterTilingBase::SetInputType(TPosition pos, ConvFormat format, ConvDtype dtype) {
  input_type_ = {pos, format, dtype};
}

void Conv3dBpFilterTilingBase::SetGradOutputType(TPosition pos, ConvFormat format,
                                                 ConvDtype dtype) {
  grad_output_type_ = {pos, format, dtype};
}

void Conv3dBpFilterTilingBase::SetPadding(int64_t padFront, int64_t padBack, int64_t padUp,
                                          int64_t padDown, int64_t padLeft, int64_t padRight) {
  pad_before_ = {padFront, padUp, padLeft};
  pad_after_ = {padBack, padDown, padRight};
}

void Conv3dBpFilterTilingBase::SetStride(int64_t strideD, int64_t strideH, int64_t strideW) {
  stride_ = {strideD, strideH, strideW};
}

void Conv3dBpFilterTilingBase::SetDilation(int64_t dilationD, int64_t dilationH,
                                           int64_t dilationW) {
  dilation_ = {dilationD, dilationH, dilationW};
}

}  // namespace ConvBackpropApi
