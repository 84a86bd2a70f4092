#include "kernels/conv3d_backprop_filter/detail/cube_program.h"

#include <algorithm>

#include "kernel_operator.h"
#include "kernels/common/program.h"
#include "kernels/common/tiling.h"
#include "kernels/conv3d_backprop_filter/detail/schedule.h"
#include "lib/conv_backprop/conv3d_bp_filter_api.h"

namespace tilebench::conv3d {
namespace {

using ConvCommonApi::ConvFormat;

template <ConvFormat kFormat, typename T>
using InGm = ConvBackpropApi::ConvType<ConvCommonApi::TPosition::GM, kFormat, T>;

template <typename T>
using FilterGradient = ConvBackpropApi::Conv3DBackpropFilter<
    InGm<ConvFormat::NDC1HWC0, T>, InGm<ConvFormat::ND, int32_t>, InGm<ConvFormat::NDC1HWC0, T>,
    InGm<ConvFormat::FRACTAL_Z_3D, float>>;

template <typename T, Combine kCombine>
__global__ __aicore__ void ComputeUnits(GM_ADDR x, GM_ADDR dy, GM_ADDR dw, GM_ADDR tiling,
                                        GM_ADDR unit_starts) {
  const auto schedule = ReadTiling<Schedule>(tiling);
  const auto* const starts =
      reinterpret_cast<const __gm__ int64_t*>(unit_starts) + AscendC::GetBlockIdx();
  const AscendC::GlobalTensor<float> gradient = GlobalAt<float>(dw);
  FilterGradient<T> op;
  op.Init(&schedule.core.dw, schedule.core.cut_width);
  op.SetInput(GlobalAt<T>(x));
  op.SetGradOutput(GlobalAt<T>(dy));

  constexpr bool kAtomic = kCombine == Combine::kAtomic;
  for (int64_t round = 0; round < schedule.rounds; ++round) {
    for (int64_t unit = starts[0]; unit < starts[1];) {
      const int64_t slice = unit % schedule.slices;
      const int64_t count = kAtomic ? std::min(schedule.slices - slice, starts[1] - unit) : 1;
      const auto task = schedule.Task(unit / schedule.slices, {slice, slice + count}, round);
      unit += count;
      if (kAtomic && task.k.size() == 0) continue;
      const int64_t copy = kAtomic ? 0 : slice * schedule.gradient_size();
      op.SetTask(task);
      op.IterateAll(gradient[copy + GradWeightOffset(schedule.core.dw, task)], kAtomic ? 1 : 0);
    }
  }
  op.End();
}

}  // namespace

Entry CubeEntry(DType dtype, Combine combine) {
  return ascendc::WithFloatType(dtype, [combine]<typename T>(T /*zero*/) {
    return EntryOf(combine == Combine::kAtomic ? ComputeUnits<T, Combine::kAtomic>
                                               : ComputeUnits<T, Combine::kStored>);
  });
}

}  // namespace tilebench::conv3d
