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

// Without kCopiesBytes, the blocks share only whole blocks of 32 bytes.
template <typename T, bool kCopiesBytes>
class TiledAdd {
 public:
  __aicore__ TiledAdd(GM_ADDR x, GM_ADDR y, GM_ADDR z, const Tiling& tiling) : tiling_(tiling) {
    const int64_t shared = kCopiesBytes ? tiling.length : RoundDown(tiling.length, kPerBlock);
    const Share runs = ShareOfThisBlock(CeilDiv(shared, tiling.grain));
    const int64_t begin = std::min(runs.begin * tiling.grain, shared);
    length_ = std::min(runs.end * tiling.grain, shared) - begin;
    if constexpr (!kCopiesBytes) {
      const bool is_last =
          shared == 0 ? AscendC::GetBlockIdx() == 0 : length_ > 0 && begin + length_ == shared;
      rest_ = is_last ? tiling.length - shared : 0;
    }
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
    if constexpr (!kCopiesBytes) AddRest();
  }

 private:
  static constexpr int64_t kPerBlock = kBlockBytes / sizeof(T);

  using InputQueue = AscendC::TQue<TPosition::VECIN, kMaxBuffers>;

  [[nodiscard]] __aicore__ int32_t LengthOf(int64_t tile) const {
    return std::min<int64_t>(tiling_.tile_length, length_ - tile * tiling_.tile_length);
  }

  // DataCopy would drop what does not fill a block.
  [[nodiscard]] __aicore__ AscendC::DataCopyExtParams BytesOf(int64_t tile) const {
    return {1, LengthOf(tile) * static_cast<int64_t>(sizeof(T)), 0, 0, 0};
  }

  // Adds the tensor's last 32 bytes, some of them for the second time. A tensor that is shorter
  // than that is left to the scalar unit.
  __aicore__ void AddRest() {
    if (rest_ == 0) return;
    if (length_ == 0) {
      for (int64_t i = 0; i < rest_; ++i) z_.SetValue(i, x_.GetValue(i) + y_.GetValue(i));
      AscendC::DataCacheCleanAndInvalid<T, AscendC::CacheLine::SINGLE_CACHE_LINE>(z_);
      return;
    }
    for (GlobalTensor<T>* tensor : {&x_, &y_, &z_}) {
      *tensor = (*tensor)[length_ + rest_ - kPerBlock];
    }
    length_ = kPerBlock;
    CopyIn(x_queue_, x_, 0);
    CopyIn(y_queue_, y_, 0);
    Compute(kPerBlock);
    AscendC::PipeBarrier<PIPE_MTE3>();
    CopyOut(0);
  }

  __aicore__ void CopyIn(InputQueue& queue, const GlobalTensor<T>& source, int64_t tile) {
    const LocalTensor<T> local = queue.AllocTensor<T>();
    if constexpr (kCopiesBytes) {
      AscendC::DataCopyPad(local, source[tile * tiling_.tile_length], BytesOf(tile), {});
    } else {
      AscendC::DataCopy(local, source[tile * tiling_.tile_length], LengthOf(tile));
    }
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
    if constexpr (kCopiesBytes) {
      AscendC::DataCopyPad(z_[tile * tiling_.tile_length], z, BytesOf(tile));
    } else {
      AscendC::DataCopy(z_[tile * tiling_.tile_length], z, LengthOf(tile));
    }
    z_queue_.FreeTensor(z);
  }

  Tiling tiling_;
  int64_t length_;    // of this block's share
  int64_t rest_ = 0;  // elements after it, which fill no block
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

template <typename T, bool kCopiesBytes>
__global__ __aicore__ void AddCustom(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR tiling) {
  TiledAdd<T, kCopiesBytes>(x, y, z, ReadTiling<Tiling>(tiling)).Process();
}

}  // namespace

Entry EntryFor(DType dtype, bool copies_bytes) {
  return ascendc::WithFloatType(dtype, [&]<typename T>(T) {
    return EntryOf(copies_bytes ? AddCustom<T, true> : AddCustom<T, false>);
  });
}

}  // namespace tilebench::addcustom
