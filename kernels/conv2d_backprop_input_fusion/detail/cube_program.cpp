// The cube kernel's device code, in Ascend C. Each tile of dx is one matrix product, summed in L0C:
//
//   A [pixel, (block of co, tap, co)]   img2col of a window of dy
//   B [(block of co, tap, co), ci]      the phase's taps of w, in reverse
//
// Fixpipe then spreads its rows over dx, a stride apart. Each element is written once, by one core.

#include <algorithm>
#include <optional>
#include <type_traits>

#include "kernel_operator.h"
#include "kernels/common/program.h"
#include "kernels/common/tiling.h"
#include "kernels/conv2d_backprop_input_fusion/detail/cube_work.h"

namespace tilebench::conv2d {
namespace {

using AscendC::GlobalTensor;
using AscendC::LocalTensor;
using AscendC::TPosition;
using AscendC::TQue;

template <typename T>
class CubeCore {
 public:
  __aicore__ CubeCore(const CubeTiling& tiling, GM_ADDR dy, GM_ADDR w, GM_ADDR dx)
      : geometry_(tiling.geometry),
        padded_(WholePhase(geometry_, tiling.dtype)),
        base_k_(tiling.base_k),
        work_(tiling),
        dy_(GlobalAt<T>(dy)),
        w_(GlobalAt<T>(w)),
        dx_(GlobalAt<T>(dx)) {
    pipe_.InitBuffer(dy_queue_, tiling.dy_l1.count, tiling.dy_l1.bytes);
    pipe_.InitBuffer(w_queue_, tiling.w_l1.count, tiling.w_l1.bytes);
    pipe_.InitBuffer(a_queue_, tiling.l0a.count, tiling.l0a.bytes);
    pipe_.InitBuffer(b_queue_, tiling.l0b.count, tiling.l0b.bytes);
    pipe_.InitBuffer(sums_queue_, tiling.l0c.count, tiling.l0c.bytes);
    if (tiling.hf32) AscendC::SetHF32Mode(AscendC::HF32Mode::ENABLE);
  }

  __aicore__ void Run() {
    const Share mine = ShareOfThisBlock(work_.tiles());
    for (int64_t index = mine.begin; index < mine.end; ++index) {
      if (const CubeTile tile = work_.TileAt(index); tile.pixels() > 0) SumTile(tile);
    }
    if (weights_key_) w_queue_.FreeTensor(weights_);
  }

 private:
  static constexpr int64_t kC0 = kBlockBytes / sizeof(T);

  // Where in w a step's weights begin, which settles all that they are. -n stands for n zeros.
  using WeightsKey = int64_t;

  __aicore__ void SumTile(const CubeTile& tile) {
    LocalTensor<float> sums = sums_queue_.AllocTensor<float>();
    bool started = false;
    const int64_t steps = work_.StepsOf(tile);
    for (int64_t index = 0; index < steps; ++index) {
      const CubeStep step = work_.StepAt(tile, index);
      if (step.dy_pixels() == 0) continue;
      LoadWeights(tile, step);
      LoadDy(tile, step);
      Multiply(tile, step, sums, started);
      started = true;
    }
    if (!started) Multiply(tile, LoadZeros(tile), sums, started);
    sums_queue_.EnQue(sums);
    Store(tile);
  }

  // To L1 as [block of co, tap, ci, c0], which is L0B's own order.
  __aicore__ void LoadWeights(const CubeTile& tile, const CubeStep& step) {
    const int64_t n = tile.in_channels.size();
    const int64_t tap_pitch = padded_.in_channels;  // these three count rows of c0 elements
    const int64_t block_pitch = geometry_.height.kernel * geometry_.width.kernel * tap_pitch;
    const int64_t origin =
        (tile.group * padded_.out_channels + step.out_channels.begin) / kC0 * block_pitch +
        tile.in_channels.begin;
    const auto source_of = [&](int64_t r, int64_t s) {
      return origin +
             (tile.rows.phase.Tap(r) * geometry_.width.kernel + tile.columns.phase.Tap(s)) *
                 tap_pitch;
    };
    if (!ReplaceWeights(source_of(step.rows.taps.begin, step.columns.taps.begin))) return;

    const int64_t blocks = CeilDiv(step.out_channels.size(), kC0);
    const bool strided = block_pitch - n <= kMaxCopyPitch;
    AscendC::DataCopyParams copy;
    copy.blockCount = strided ? blocks : 1;
    copy.blockLen = n;
    copy.srcStride = strided ? block_pitch - n : 0;
    copy.dstStride = (step.taps() - 1) * n;
    for (int64_t block = 0; block < blocks; block += copy.blockCount) {
      int64_t target = block * step.taps() * n;
      for (int64_t r = step.rows.taps.begin; r < step.rows.taps.end; ++r) {
        for (int64_t s = step.columns.taps.begin; s < step.columns.taps.end; ++s, target += n) {
          AscendC::DataCopy(weights_[target * kC0],
                            w_[(source_of(r, s) + block * block_pitch) * kC0], copy);
        }
      }
    }
    PublishWeights();
  }

  // False if L1 holds those weights already. Otherwise weights_ is a buffer to fill and publish.
  __aicore__ bool ReplaceWeights(WeightsKey key) {
    if (weights_key_ == key) return false;
    if (weights_key_) w_queue_.FreeTensor(weights_);
    weights_key_ = key;
    weights_ = w_queue_.AllocTensor<T>();
    return true;
  }

  __aicore__ void PublishWeights() {
    w_queue_.EnQue(weights_);
    weights_ = w_queue_.DeQue<T>();
  }

  // To L1 as [block of co, row, column, c0]. The copy pads the last block with zeros.
  __aicore__ void LoadDy(const CubeTile& tile, const CubeStep& step) {
    const Share rows = step.rows.window.sources;
    const Share columns = step.columns.window.sources;
    const int64_t pixel_pitch = geometry_.groups * geometry_.out_channels;
    const int64_t row_pitch = geometry_.width.output * pixel_pitch;

    AscendC::Nd2NzParams copy;
    copy.ndNum = 1;
    copy.nValue = pixel_pitch <= kMaxCopyPitch ? columns.size() : 1;
    copy.dValue = step.out_channels.size();
    copy.srcNdMatrixStride = 0;
    copy.srcDValue = std::min(pixel_pitch, kMaxCopyPitch);
    copy.dstNzC0Stride = step.dy_pixels();
    copy.dstNzNStride = 1;
    copy.dstNzMatrixStride = 0;
    if (pixel_pitch <= kMaxCopyPitch && columns.size() == geometry_.width.output) {
      copy.nValue = step.dy_pixels();
    } else if (row_pitch <= kMaxCopyPitch) {
      copy.ndNum = rows.size();
      copy.srcNdMatrixStride = row_pitch;
      copy.dstNzMatrixStride = columns.size() * kC0;
    }

    const int64_t origin = (tile.image * geometry_.height.output + rows.begin) * row_pitch +
                           columns.begin * pixel_pitch + tile.group * geometry_.out_channels +
                           step.out_channels.begin;
    const LocalTensor<T> window = dy_queue_.AllocTensor<T>();
    for (int64_t pixel = 0; pixel < step.dy_pixels(); pixel += copy.ndNum * copy.nValue) {
      const int64_t row = pixel / columns.size();
      const int64_t source =
          origin + row * row_pitch + (pixel - row * columns.size()) * pixel_pitch;
      AscendC::DataCopy(window[pixel * kC0], dy_[source], copy);
    }
    dy_queue_.EnQue(window);
  }

  // Only a product can set L0C, so a tile that no tap reaches takes the shortest one, of zeros.
  __aicore__ CubeStep LoadZeros(const CubeTile& tile) {
    const auto clear = [](const LocalTensor<T>& buffer, int64_t blocks) {
      AscendC::Fill(buffer, AscendC::InitConstValueParams<T>(1, blocks, 0, T(0)));
    };
    if (ReplaceWeights(-tile.in_channels.size())) {
      clear(weights_, tile.in_channels.size());
      PublishWeights();
    }
    const LocalTensor<T> window = dy_queue_.AllocTensor<T>();
    clear(window, tile.pixels());
    dy_queue_.EnQue(window);
    return {.rows = {{0, 1}, {tile.rows.positions}},
            .columns = {{0, 1}, {tile.columns.positions}},
            .out_channels = {0, kC0}};
  }

  static __aicore__ AscendC::LoadData3DParamsV2<T> Img2colOf(const CubeTile& tile,
                                                             const CubeStep& step) {
    AscendC::LoadData3DParamsV2<T> load;
    load.padList[0] = step.columns.window.pad_before;
    load.padList[1] = step.columns.window.pad_after;
    load.padList[2] = step.rows.window.pad_before;
    load.padList[3] = step.rows.window.pad_after;
    load.l1H = step.rows.window.sources.size();
    load.l1W = step.columns.window.sources.size();
    load.channelSize = RoundUp(step.out_channels.size(), kC0);
    load.mExtension = tile.pixels();
    load.filterH = step.rows.taps.size();
    load.filterW = step.columns.taps.size();
    load.dilationFilterH = load.filterH > 1 ? tile.rows.phase.source_step : 1;
    load.dilationFilterW = load.filterW > 1 ? tile.columns.phase.source_step : 1;
    return load;
  }

  __aicore__ void Multiply(const CubeTile& tile, const CubeStep& step,
                           const LocalTensor<float>& sums, bool started) {
    LocalTensor<T> window = dy_queue_.DeQue<T>();
    AscendC::LoadData3DParamsV2<T> img2col = Img2colOf(tile, step);
    AscendC::LoadData2DParams fractals;
    fractals.srcStride = 1;
    AscendC::MmadParams product;
    product.m = std::max<int64_t>(tile.pixels(), 2);  // 1 would mean GEMV, with another layout of A
    product.n = tile.in_channels.size();

    const int64_t depth = img2col.channelSize * step.taps();
    for (int64_t k = 0; k < depth; k += base_k_) {
      product.k = std::min(base_k_, depth - k);
      product.cmatrixInitVal = !started && k == 0;
      img2col.kStartPt = k;
      img2col.kExtension = product.k;
      fractals.repeatTimes = product.k / kC0 * (product.n / kFractalRows);

      LocalTensor<T> a = a_queue_.AllocTensor<T>();
      AscendC::LoadData(a, window, img2col);
      a_queue_.EnQue(a);
      LocalTensor<T> b = b_queue_.AllocTensor<T>();
      AscendC::LoadData(b, weights_[k * product.n], fractals);
      b_queue_.EnQue(b);

      a = a_queue_.DeQue<T>();
      b = b_queue_.DeQue<T>();
      AscendC::Mmad(sums, a, b, product);
      if (NeedsBarrier(product)) AscendC::PipeBarrier<PIPE_M>();
      a_queue_.FreeTensor(a);
      b_queue_.FreeTensor(b);
    }
    dy_queue_.FreeTensor(window);
  }

  __aicore__ void Store(const CubeTile& tile) {
    const auto first_of = [](const Axis& axis, const TileSide& side) {
      return side.phase.first + side.positions.begin * axis.stride;
    };
    const Axis& height = geometry_.height;
    const Axis& width = geometry_.width;
    const int64_t columns = tile.columns.positions.size();
    const int64_t origin = (tile.image * height.input + first_of(height, tile.rows)) * width.input +
                           first_of(width, tile.columns);
    const int64_t row_step = height.stride * width.input;  // in pixels, as is origin

    AscendC::FixpipeParamsV220 store;
    store.nSize = tile.in_channels.size();
    store.srcStride = RoundUp(tile.pixels(), kFractalRows);
    store.mSize = row_step == columns * width.stride ? tile.pixels() : columns;
    if (width.stride > UINT32_MAX / padded_.channels()) store.mSize = 1;
    store.dstStride = store.mSize > 1 ? width.stride * padded_.channels() : store.nSize;
    if constexpr (std::is_same_v<T, half>) store.quantPre = QuantMode_t::F322F16;
    if constexpr (std::is_same_v<T, bfloat16_t>) store.quantPre = QuantMode_t::F322BF16;

    LocalTensor<float> sums = sums_queue_.DeQue<float>();
    const int64_t channel = tile.group * padded_.in_channels + tile.in_channels.begin;
    for (int64_t pixel = 0; pixel < tile.pixels(); pixel += store.mSize) {
      const int64_t row = pixel / columns;
      const int64_t target = origin + row * row_step + (pixel - row * columns) * width.stride;
      AscendC::Fixpipe(dx_[target * padded_.channels() + channel], sums[pixel * kFractalRows],
                       store);
    }
    sums_queue_.FreeTensor(sums);
  }

  Geometry geometry_;
  Tile padded_;
  int64_t base_k_;
  CubeWork work_;
  GlobalTensor<T> dy_;
  GlobalTensor<T> w_;
  GlobalTensor<T> dx_;

  AscendC::TPipe pipe_;
  TQue<TPosition::A1, 1> dy_queue_;
  TQue<TPosition::B1, 1> w_queue_;
  TQue<TPosition::A2, 1> a_queue_;
  TQue<TPosition::B2, 1> b_queue_;
  TQue<TPosition::CO1, 1> sums_queue_;
  LocalTensor<T> weights_;  // held from step to step
  std::optional<WeightsKey> weights_key_;
};

}  // namespace

__global__ __aicore__ void CubeProgram(GM_ADDR dy, GM_ADDR w, GM_ADDR dx, GM_ADDR tiling) {
  const auto data = ReadTiling<CubeTiling>(tiling);
  ascendc::WithFloatType(data.dtype, [&]<typename T>(T) { CubeCore<T>(data, dy, w, dx).Run(); });
}

}  // namespace tilebench::conv2d
