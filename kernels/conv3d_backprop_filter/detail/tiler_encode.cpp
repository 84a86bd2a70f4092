#include <algorithm>
#include <tuple>

#include "kernels/conv3d_backprop_filter/detail/tiler.h"

namespace tilebench::conv3d {
namespace {

void EncodeGeometry(const Geometry& g, AscendC::tiling::TConv3DBpFilterTiling& t) {
  t.batch = g.batch;
  t.group = g.groups;
  t.cin = g.in_channels;
  t.cout = g.out_channels;
  t.cin1G = CeilDiv(g.in_channels, g.c0());
  t.cout1G = g.m() / g.c0();
  t.channelSize = g.c0();

  const auto fields = [](const ConvAxis& a) {
    return std::tie(a.input, a.output, a.kernel, a.stride, a.dilation, a.pad_before, a.pad_after);
  };
  std::tie(t.di, t.dout, t.dk, t.strideD, t.dilationD, t.padFront, t.padBack) = fields(g.d);
  std::tie(t.hi, t.ho, t.hk, t.strideH, t.dilationH, t.padUp, t.padDown) = fields(g.h);
  std::tie(t.wi, t.wo, t.wk, t.strideW, t.dilationW, t.padLeft, t.padRight) = fields(g.w);
}

}  // namespace

AscendC::tiling::Conv3DBackpropFilterTilingData Tiler::Encode(const Blocking& b,
                                                              int64_t input_elements) const {
  AscendC::tiling::Conv3DBackpropFilterTilingData data;
  data.params.totalL1Size = capacities_.l1;

  auto& t = data.dwTiling;
  EncodeGeometry(g_, t);
  t.al0Pbuffer = t.bl0Pbuffer = 2;
  t.cl0Pbuffer = b.l0c_buffers;
  t.al1Pbuffer = b.l1_a_buffers;
  t.bl1Pbuffer = b.l1_b_buffers;
  t.baseM = b.m;
  t.baseN = b.n;
  t.baseK = b.k;
  t.m0 = t.n0 = kFractalRows;
  t.k0 = g_.c0();
  t.stepM = b.step_m;
  t.stepN = b.step_n;
  t.stepKa = b.step_ka;
  t.stepKb = b.step_kb;
  t.iterateOrder = g_.m() > g_.n() ? 1 : 0;
  t.bl1Bound = input_elements;

  // A task is what L1 holds, in whole channel blocks and output rows, and all of the third axis.
  const auto whole = [](int64_t extent, int64_t unit) {
    return std::max(RoundDown(extent, unit), unit);
  };
  auto& task = data.basicBlockTiling;
  task.singleCoreM = split_ == Split::kNK ? g_.m() : b.step_m * b.m;
  task.singleCoreN = split_ == Split::kMK ? g_.n() : whole(b.step_n * b.n, g_.taps() * g_.c0());
  task.singleCoreK =
      split_ == Split::kMN ? g_.k() : whole(std::max(b.step_ka, b.step_kb) * b.k, g_.w.output);
  t.singleCoreDk = t.singleCoreGroup = t.singleCoreBatch = 1;
  t.singleCoreCout = task.singleCoreM;
  t.singleCoreCin = task.singleCoreN / g_.taps();
  t.singleCoreHo = task.singleCoreK / g_.w.output;
  return data;
}

}  // namespace tilebench::conv3d
