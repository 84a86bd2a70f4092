#include "kernels/addcustom/detail/program.h"

#include <algorithm>

#include "kernel_operator.h"
#include "kernels/addcustom/detail/tiling.h"
#include "kernels/common/program.h"
#include "kernels/common/tiling.h"
#include "tilebench/base/arithmetic.h"

namespace tilebench::addcustom {
namespace {

using AscendC::GlobalTensor;
using AscendC::LocalTensor;
using AscendC::TPosition;

template <typename T>
class TiledAdd {
 public:
  __aicore__ TiledAdd(GM_ADDR x, GM_ADDR y, GM_ADDR z, const Tiling& tiling) : tiling_(tiling) {
    const Share runs = ShareOfThisBlock(CeilDiv(tiling.length, tiling.grain));
    const int64_t begin = std::min(runs.begin * tiling.grain, tiling.length);
    length_ = std::min(runs.end * tiling.grain, tiling.length) - begin;
    x_ = GlobalAt<T>(x)[begin];
    y_ = GlobalAt<T>(y)[begin];
    z_ = GlobalAt<T>(z)[begin];
    if (tiling.inputs_bypass_l2) {
      x_.SetL2CacheHint(AscendC::CacheMode::CACHE_MODE_DISABLE);
      y_.SetL2CacheHint(AscendC::CacheMode::CACHE_MODE_DISABLE);
    }

    const uint32_t tile_bytes = tiling.tile_length * sizeof(T);
    pipe_.InitBuffer(x_queue_, tiling.buffers, tile_bytes);
    pipe_.InitBuffer(bank_shift_, kBankShiftBytes);
    pipe_.InitBuffer(y_queue_, tiling.buffers, tile_bytes);
    pipe_.InitBuffer(z_queue_, tiling.buffers, tile_bytes);
    if (tiling.adds_in_float) pipe_.InitBuffer(floats_, 2 * tiling.tile_length * sizeof(float));
  }

  __aicore__ void Process() {
    const int64_t tiles = CeilDiv(length_, tiling_.tile_length);
    for (int64_t tile = 0, loaded = 0; tile < tiles; ++tile) {
      for (; loaded < std::min(tile + tiling_.preload, tiles); ++loaded) {
        CopyIn(x_queue_, x_, loaded);
        CopyIn(y_queue_, y_, loaded);
      }
      Compute(LengthOf(tile));
      CopyOut(tile);
    }
  }

 private:
  using InputQueue = AscendC::TQue<TPosition::VECIN, kMaxBuffers>;

  [[nodiscard]] __aicore__ int32_t LengthOf(int64_t tile) const {
    return std::min<int64_t>(tiling_.tile_length, length_ - tile * tiling_.tile_length);
  }

  // DataCopy would drop what does not fill a block.
  [[nodiscard]] __aicore__ AscendC::DataCopyExtParams BytesOf(int64_t tile) const {
    return {1, LengthOf(tile) * static_cast<int64_t>(sizeof(T)), 0, 0, 0};
  }

  __aicore__ void CopyIn(InputQueue& queue, const GlobalTensor<T>& source, int64_t tile) {
    const LocalTensor<T> local = queue.AllocTensor<T>();
    AscendC::DataCopyPad(local, source[tile * tiling_.tile_length], BytesOf(tile), {});
    queue.EnQue(local);
  }

  __aicore__ void Compute(int32_t count) {
    const LocalTensor<T> x = x_queue_.DeQue<T>();
    const LocalTensor<T> y = y_queue_.DeQue<T>();
    const LocalTensor<T> z = z_queue_.AllocTensor<T>();
    if (tiling_.adds_in_float) {
      AddInFloat(z, x, y, count);
    } else {
      AscendC::Add(z, x, y, count);
    }
    z_queue_.EnQue(z);
    x_queue_.FreeTensor(x);
    y_queue_.FreeTensor(y);
  }

  __aicore__ void AddInFloat(const LocalTensor<T>& z, const LocalTensor<T>& x,
                             const LocalTensor<T>& y, int32_t count) {
    const LocalTensor<float> sum = floats_.Get<float>();
    const LocalTensor<float> addend = sum[tiling_.tile_length];
    AscendC::Cast(sum, x, AscendC::RoundMode::CAST_NONE, count);
    AscendC::Cast(addend, y, AscendC::RoundMode::CAST_NONE, count);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Add(sum, sum, addend, count);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Cast(z, sum, AscendC::RoundMode::CAST_RINT, count);
    AscendC::PipeBarrier<PIPE_V>();
  }

  __aicore__ void CopyOut(int64_t tile) {
    const LocalTensor<T> z = z_queue_.DeQue<T>();
    AscendC::DataCopyPad(z_[tile * tiling_.tile_length], z, BytesOf(tile));
    z_queue_.FreeTensor(z);
  }

  Tiling tiling_;
  int64_t length_;  // of this block's share
  GlobalTensor<T> x_;
  GlobalTensor<T> y_;
  GlobalTensor<T> z_;
  AscendC::TPipe pipe_;
  InputQueue x_queue_;
  InputQueue y_queue_;
  AscendC::TQue<TPosition::VECOUT, 1> z_queue_;
  AscendC::TBuf<TPosition::VECCALC> bank_shift_;
  AscendC::TBuf<TPosition::VECCALC> floats_;
};

template <typename T>
__global__ __aicore__ void AddCustom(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR tiling) {
  TiledAdd<T>(x, y, z, ReadTiling<Tiling>(tiling)).Process();
}

}  // namespace

Entry EntryFor(DType dtype) {
  return ascendc::WithFloatType(dtype, []<typename T>(T) { return EntryOf(AddCustom<T>); });
}

}  // namespace tilebench::addcustom
