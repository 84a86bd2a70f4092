// C = A B' on the cube, for row-major A [m, k] and B [n, k]. L0A and L0B are double-buffered.
#pragma once

#include "common.h"

constexpr uint32_t kBaseK = 64;

// Steps of kBaseK in one copy to L1. They are constants, as in the measured kernels.
#if defined(STEPS_OF_A)
constexpr uint32_t kStepsOfA = STEPS_OF_A;
#elif defined(__DAV_C310__)
constexpr uint32_t kStepsOfA = 4;
#else
constexpr uint32_t kStepsOfA = 8;
#endif
constexpr uint32_t kStepsOfB = 4;

struct Tile {
  uint32_t row;
  uint32_t column;
  uint32_t rows;
  uint32_t columns;
};

// The cores form a grid of parts, down C first. If that does not reach the bottom, they pass again.
template <typename Rung, typename Visit>
__aicore__ void ForEachTile(const Rung& rung, uint32_t block, Visit visit) {
  const uint32_t grid_rows = AscendC::GetBlockNum() / Pieces(rung.n, rung.core_n);
  const uint32_t left = block / grid_rows * rung.core_n;
  const uint32_t right = Least(left + rung.core_n, rung.n);
  for (uint32_t top = block % grid_rows * rung.core_m; top < rung.m;
       top += grid_rows * rung.core_m) {
    const uint32_t bottom = Least(top + rung.core_m, rung.m);
    for (uint32_t column = left; column < right; column += rung.base_n) {
      for (uint32_t row = top; row < bottom; row += rung.base_m) {
        visit(Tile{row, column, Least(rung.base_m, bottom - row),
                   Least(rung.base_n, right - column)});
      }
    }
  }
}

// One operand's way through its half of L1, in chunks of kSteps steps and in two buffers.
template <uint32_t kSide, uint32_t kSteps>
class Feed {
 public:
  __aicore__ Feed(GM_ADDR matrix, uint32_t k)
      : matrix_(Global<half>(matrix)),
        l1_(TPosition::A1, kSide * 2 * kBufferSize * sizeof(half), 2 * kBufferSize),
        k_(k),
        chunks_(k / kChunkColumns),
        free_(2, 2 * kSide) {}

  __aicore__ void Begin(uint32_t first_row, uint32_t rows) {
    first_row_ = first_row;
    rows_ = rows;
    padded_rows_ = Pieces(rows, kFractalSide) * kFractalSide;
    Fetch(0);
  }
  __aicore__ void Fetch(uint32_t chunk) {
    if (chunk >= chunks_) return;
    free_.Acquire(chunk % 2);
    CopyToFractals(l1_[chunk % 2 * kBufferSize], matrix_[first_row_ * k_ + chunk * kChunkColumns],
                   rows_, kChunkColumns, k_);
    SetFlag<HardEvent::MTE2_MTE1>(2 * kSide + chunk % 2);
  }

  __aicore__ LocalTensor<half> Take(uint32_t step) {
    const uint32_t buffer = step / kSteps % 2;
    if (step % kSteps == 0) WaitFlag<HardEvent::MTE2_MTE1>(2 * kSide + buffer);
    return l1_[buffer * kBufferSize + step % kSteps * kBaseK * padded_rows_];
  }
  // A chunk's last step hands its buffer to the next but one.
  __aicore__ void Return(uint32_t step) {
    if (step % kSteps != kSteps - 1) return;
    free_.Release(step / kSteps % 2);
    Fetch(step / kSteps + 2);
  }
  __aicore__ void Close() { free_.Close(); }

  __aicore__ uint32_t padded_rows() const { return padded_rows_; }

 private:
  static constexpr uint32_t kBufferSize = (128 << 10) / sizeof(half);
  static constexpr uint32_t kChunkColumns = kSteps * kBaseK;

  GlobalTensor<half> matrix_;
  LocalTensor<half> l1_;
  uint32_t k_;
  uint32_t chunks_;
  FreeFlags<HardEvent::MTE1_MTE2> free_;
  uint32_t first_row_ = 0;
  uint32_t rows_ = 0;
  uint32_t padded_rows_ = 0;
};

__aicore__ inline void LoadInOrder(const LocalTensor<half>& to, const LocalTensor<half>& from,
                                   uint32_t rows) {
  AscendC::LoadData2DParams fractals;
  fractals.repeatTimes = rows / kFractalSide * (kBaseK / kFractalSide);
  fractals.srcStride = 1;
  AscendC::LoadData(to, from, fractals);
}

// A2 wants A's fractals row by row, which img2col with a 1 x 1 filter gives in one instruction.
__aicore__ inline void LoadA(const LocalTensor<half>& to, const LocalTensor<half>& from,
                             uint32_t rows) {
#ifdef __DAV_C310__
  return LoadInOrder(to, from, rows);
#endif
  AscendC::LoadData3DParamsV2<half> image;
  image.l1H = 1;
  image.l1W = image.mExtension = rows;
  image.channelSize = image.kExtension = kBaseK;
  AscendC::LoadData(to, from, image);
}

// Calls drain(tile, its sums in L0C) for each tile of this block.
template <typename Rung, typename Drain>
__aicore__ void Multiply(const Rung& rung, GM_ADDR a, GM_ADDR b, Drain drain) {
  constexpr uint32_t kL0Half = 32 << 10;
  Feed<0, kStepsOfA> feed_a(a, rung.k);
  Feed<1, kStepsOfB> feed_b(b, rung.k);
  FreeFlags<HardEvent::M_MTE1> l0(2);
  LocalTensor<float> sums(TPosition::CO1, 0, rung.base_m * rung.base_n);
  const uint32_t steps = rung.k / kBaseK;

  ForEachTile(rung, AscendC::GetBlockIdx(), [&](const Tile& tile) {
    feed_a.Begin(tile.row, tile.rows);
    feed_b.Begin(tile.column, tile.columns);
    feed_b.Fetch(1);
    feed_a.Fetch(1);
    for (uint32_t step = 0; step < steps; ++step) {
      LocalTensor<half> a_l0(TPosition::A2, step % 2 * kL0Half, rung.base_m * kBaseK);
      LocalTensor<half> b_l0(TPosition::B2, step % 2 * kL0Half, rung.base_n * kBaseK);
      l0.Acquire(step % 2);
      const LocalTensor<half> a_l1 = feed_a.Take(step);
      const LocalTensor<half> b_l1 = feed_b.Take(step);
      LoadA(a_l0, a_l1, feed_a.padded_rows());
      LoadInOrder(b_l0, b_l1, feed_b.padded_rows());
      SetFlag<HardEvent::MTE1_M>(step % 2);
      WaitFlag<HardEvent::MTE1_M>(step % 2);

      AscendC::MmadParams product;
      product.m = tile.rows;
      product.n = tile.columns;
      product.k = kBaseK;
      product.cmatrixInitVal = step == 0;
      if (rung.unit_flag) product.unitFlag = step + 1 == steps ? 3 : 2;
      AscendC::Mmad(sums, a_l0, b_l0, product);
      l0.Release(step % 2);
      feed_b.Return(step);
      feed_a.Return(step);
    }
    if (!rung.unit_flag) Order<HardEvent::M_FIX>();
    drain(tile, sums);
    if (!rung.unit_flag) Order<HardEvent::FIX_M>();
  });
  feed_a.Close();
  feed_b.Close();
  l0.Close();
}

template <typename Out, typename Rung>
__aicore__ void DrainToGm(const Rung& rung, GM_ADDR c, const Tile& tile,
                          const LocalTensor<float>& sums) {
  AscendC::FixpipeParamsV220 drain;
  drain.mSize = drain.srcStride = tile.rows;
  drain.nSize = tile.columns;
  drain.dstStride = rung.n;
  drain.quantPre = sizeof(Out) == sizeof(half) ? QuantMode_t::F322F16 : QuantMode_t::NoQuant;
  drain.unitFlag = rung.unit_flag ? 3 : 0;
  AscendC::Fixpipe(Global<Out>(c)[tile.row * rung.n + tile.column], sums, drain);
}
