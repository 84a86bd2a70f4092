#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "kernel_operator.h"
#include "lib/conv_backprop/conv3d_bp_filter_task.h"
#include "lib/conv_backprop/conv_common.h"
#include "lib/conv_backprop/detail/tile_product.h"

// Kernels name these without a namespace.
using AscendC::tiling::Conv3DBackpropFilterTilingData;
using AscendC::tiling::TConv3DBpFilterTiling;

namespace ConvBackpropApi {

// POSITION is the GM of ConvCommonApi::TPosition or of AscendC::TPosition.
template <auto POSITION, ConvCommonApi::ConvFormat FORMAT, typename T>
struct ConvType {
  static constexpr auto pos = POSITION;
  static constexpr ConvCommonApi::ConvFormat format = FORMAT;
  using Type = T;
};

// Computes tasks of a filter gradient on one cube core, a base-block tile at a time. Dealing the
// tasks to cores is the caller's job.
template <typename InputType, typename WeightSizeType, typename GradOutputType,
          typename GradWeightType>
class Conv3DBackpropFilter {
 public:
  using SrcT = typename InputType::Type;
  using DstT = typename GradWeightType::Type;
  static_assert(std::is_same_v<SrcT, typename GradOutputType::Type> && std::is_same_v<DstT, float>,
                "Input and GradOutput have one type, and GradWeight is float");
  static_assert(InputType::format == ConvCommonApi::ConvFormat::NDC1HWC0 &&
                    GradOutputType::format == ConvCommonApi::ConvFormat::NDC1HWC0 &&
                    GradWeightType::format == ConvCommonApi::ConvFormat::FRACTAL_Z_3D,
                "Input and GradOutput are NDC1HWC0, and GradWeight is FRACTAL_Z_3D");

  struct {
    bool isFirstIter_ = true;  // set it again before each further task
  } ctx;

  // Once, and first. Takes buffers from the kernel's TPipe, or else from its own. `Tiling` is any
  // struct with TConv3DBpFilterTiling's fields, such as GET_TILING_DATA declares. With `cutWidth`,
  // L1 holds part of one output row's window at a time instead of whole rows.
  template <typename Tiling>
  __aicore__ void Init(const Tiling* tiling, bool cutWidth = false) {
#define CONV3D_BP_FILTER_COPY(type, name) t_.name = tiling->name;
    CONV3D_BP_FILTER_DW_FIELDS(CONV3D_BP_FILTER_COPY)
#undef CONV3D_BP_FILTER_COPY
    AscendC::TPipe& pipe = GetTPipePtr() != nullptr ? *GetTPipePtr() : own_pipe_.emplace();
    sums_.Init(pipe, t_, cutWidth);
    pipe.InitBuffer(l0c_, t_.cl0Pbuffer,
                    sizeof(float) * t_.baseM * detail::RoundUp(t_.baseN, detail::kFractal));
    if (t_.hf32Flag != 0) AscendC::SetHF32Mode(AscendC::HF32Mode::ENABLE);
  }

  // Both tensors are advanced to the task's plane, first channel block and first row.
  __aicore__ void SetInput(const AscendC::GlobalTensor<SrcT>& input) { x_ = input; }
  __aicore__ void SetGradOutput(const AscendC::GlobalTensor<SrcT>& gradOutput) { dy_ = gradOutput; }

  // M output channels, N / (hk * wk) input channels and K / wo whole output rows of one plane.
  __aicore__ void SetSingleShape(uint64_t singleCoreM, uint64_t singleCoreN, uint64_t singleCoreK) {
    shape_ = {singleCoreM, singleCoreN, singleCoreK};
    task_.reset();
  }
  __aicore__ void SetStartPosition(uint32_t hoStartIdx) { first_row_ = hoStartIdx; }

  // Stands in for the last two calls, and starts the task. The tensors are then not advanced.
  __aicore__ void SetTask(const Conv3DBpFilterTask& task) {
    task_ = task;
    ctx.isFirstIter_ = true;
  }

  // Computes the task's next tile into L0C, over all of its K. False once none is left.
  template <bool sync = true>
  __aicore__ bool Iterate(bool /*enPartialSum*/ = false) {
    DropTile();
    if (ctx.isFirstIter_) {
      ctx.isFirstIter_ = false;
      BeginTask();
    } else if (!finished_) {
      finished_ = t_.iterateOrder == 1 ? !Advance(m_, n_) : !Advance(n_, m_);
    }
    if (finished_) return false;
    const AscendC::LocalTensor<float> tile = l0c_.template AllocTensor<float>();
    sums_.Compute(tile, m_.Tile(), n_.Tile());
    l0c_.EnQue(tile);
    tile_ = l0c_.template DeQue<float>();
    return true;
  }

  // Writes the last tile to its place after `output`, the task's origin; with enSequentialWrite,
  // packed at `output` itself. With enAtomic it adds, so the caller zeroes the gradient first.
  template <bool sync = true>
  __aicore__ void GetTensorC(const AscendC::GlobalTensor<DstT>& output, uint8_t enAtomic = 1,
                             bool enSequentialWrite = false) {
    ascendc_assert(tile_.has_value(), "GetTensorC must follow an Iterate that returned true");
    const int64_t rows = enSequentialWrite ? m_.Tile().size() : t_.cout1G * kC0;
    const int64_t offset = enSequentialWrite ? 0 : n_.offset * rows + m_.offset * kC0;
    AscendC::FixpipeParamsV220 params;
    params.mSize = params.srcStride = m_.Tile().size();
    params.nSize = n_.Tile().size();
    params.dstStride = rows * kC0 * sizeof(float) / detail::kBlockBytes;
    params.isChannelSplit = kC0 == 8;
    if (enAtomic != 0) AscendC::SetAtomicAdd<float>();
    AscendC::Fixpipe<float, float, AscendC::CFG_NZ>(output[offset], *tile_, params);
    if (enAtomic != 0) AscendC::SetAtomicNone();
  }

  // The whole task. Afterwards the object is ready for another.
  template <bool sync = true>
  __aicore__ void IterateAll(const AscendC::GlobalTensor<DstT>& output, uint8_t enAtomic = 1) {
    while (Iterate()) GetTensorC(output, enAtomic);
    ctx.isFirstIter_ = true;
  }

  // Once, and last.
  __aicore__ void End() {
    DropTile();
    sums_.End();
    if (t_.hf32Flag != 0) AscendC::SetHF32Mode(AscendC::HF32Mode::DISABLE);
  }

 private:
  static constexpr int64_t kC0 = detail::kBlockBytes / sizeof(SrcT);

  // A place along M or N of the task.
  struct Cursor {
    detail::Share whole;
    int64_t base = 0;
    int64_t step = 0;  // in elements, like the others
    int64_t offset = 0;

    [[nodiscard]] detail::Share Tile() const {
      return detail::RunFrom(whole.begin + offset, base, whole.end);
    }
    // Each returns false if it has come round to the start instead.
    bool NextInStep() {
      const int64_t start = detail::RoundDown(offset, step);
      offset += base;
      if (offset >= std::min(start + step, whole.size())) offset = start;
      return offset != start;
    }
    bool NextStep() {
      offset = offset + step < whole.size() ? offset + step : 0;
      return offset != 0;
    }
  };

  __aicore__ static bool Advance(Cursor& fast, Cursor& slow) {
    return fast.NextInStep() || slow.NextInStep() || fast.NextStep() || slow.NextStep();
  }

  __aicore__ void BeginTask() {
    ascendc_assert(t_.channelSize == kC0,
                   "Iterate needs Init, with a tiling made for the inputs' type");
    const detail::Product product = task_ ? ProductOf(*task_) : ProductInOnePlane();
    sums_.Begin(x_, dy_, product);
    m_ = {{product.m.begin, detail::RoundUp(product.m.end, detail::kFractal)},
          t_.baseM,
          t_.stepM * t_.baseM};
    n_ = {product.n, t_.baseN, t_.stepN * t_.baseN};
    finished_ = product.m.size() <= 0 || product.n.size() <= 0;
  }

  __aicore__ detail::Product ProductOf(const Conv3DBpFilterTask& task) const {
    return {.m = task.m,
            .n = task.n,
            .k = task.k,
            .depths = detail::OutputDepths(t_, task.kd),
            .depth_shift = task.kd * t_.dilationD - t_.padFront,
            .dy_origin = task.group * detail::RoundUp(t_.cout, kC0) * t_.ho * t_.wo,
            .x_origin = task.group * t_.cin1G * t_.hi * t_.wi * kC0};
  }

  __aicore__ detail::Product ProductInOnePlane() const {
    const int64_t taps = int64_t{t_.hk} * t_.wk;
    const detail::Share rows =
        detail::RunFrom(std::min<int64_t>(first_row_, t_.ho), shape_.k / t_.wo, t_.ho);
    const int64_t first_input_row = std::max<int64_t>(rows.begin * t_.strideH - t_.padUp, 0);
    return {.m = {0, static_cast<int64_t>(shape_.m)},
            .n = {0, detail::RoundUp(shape_.n / taps, kC0) * taps},
            .k = {rows.begin * t_.wo, rows.end * t_.wo},
            .dy_origin = -rows.begin * t_.wo * kC0,
            .x_origin = -first_input_row * t_.wi * kC0};
  }

  __aicore__ void DropTile() {
    if (tile_) l0c_.FreeTensor(*tile_);
    tile_.reset();
  }

  std::optional<AscendC::TPipe> own_pipe_;
  TConv3DBpFilterTiling t_;
  AscendC::GlobalTensor<SrcT> x_;
  AscendC::GlobalTensor<SrcT> dy_;
  struct {
    uint64_t m = 0, n = 0, k = 0;
  } shape_;
  uint32_t first_row_ = 0;
  std::optional<Conv3DBpFilterTask> task_;

  detail::TileProduct<SrcT> sums_;
  AscendC::TQue<AscendC::TPosition::CO1, 1> l0c_;
  std::optional<AscendC::LocalTensor<float>> tile_;
  Cursor m_;
  Cursor n_;
  bool finished_ = false;
};

}  // namespace ConvBackpropApi
