// C = A B' on the cube, for row-major A [m, k] and B [n, k]. L0A and L0B are double-buffered.
#pragma once

#include "common.h"

constexpr uint32_t kBaseK = 64;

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

// One operand's way through its half of L1, in chunks of `steps` times kBaseK columns. The
// sizes vary from rung to rung here, so it counts its way along, and adds no division to the loop.
class Feed {
 public:
  __aicore__ Feed(GM_ADDR matrix, TPosition half_of_l1, uint32_t k, uint32_t steps,
                  uint32_t buffers)
      : matrix_(Global<half>(matrix)),
        side_(half_of_l1 == TPosition::A1 ? 0 : 1),
        l1_(half_of_l1, side_ * 2 * kBufferSize * sizeof(half), 2 * kBufferSize),
        k_(k),
        steps_(steps),
        chunks_(k / (steps * kBaseK)),
        buffers_(buffers),
        free_(buffers, 2 * side_) {}

  __aicore__ void Begin(uint32_t first_row, uint32_t rows) {
    first_row_ = first_row;
    rows_ = rows;
    fetched_ = chunk_ = step_in_chunk_ = 0;
  }

  // Fetches up to the chunk in use, or with `ahead`, as far beyond it as there are buffers.
  __aicore__ void Fetch(bool ahead) {
    const uint32_t chunk_columns = steps_ * kBaseK;
    for (; fetched_ < Least(chunk_ + (ahead ? buffers_ : 1), chunks_); ++fetched_) {
      const uint32_t buffer = BufferOf(fetched_);
      free_.Acquire(buffer);
      CopyToFractals(l1_[buffer * kBufferSize], matrix_[first_row_ * k_ + fetched_ * chunk_columns],
                     rows_, chunk_columns, k_);
      SetFlag<HardEvent::MTE2_MTE1>(2 * side_ + buffer);
    }
  }

  __aicore__ LocalTensor<half> Take() {
    const uint32_t buffer = BufferOf(chunk_);
    if (step_in_chunk_ == 0) WaitFlag<HardEvent::MTE2_MTE1>(2 * side_ + buffer);
    return l1_[buffer * kBufferSize + step_in_chunk_ * kBaseK * padded_rows()];
  }
  __aicore__ void Return() {
    if (++step_in_chunk_ < steps_) return;
    step_in_chunk_ = 0;
    free_.Release(BufferOf(chunk_++));
  }
  __aicore__ void Close() { free_.Close(); }

  __aicore__ uint32_t padded_rows() const { return Pieces(rows_, kFractalSide) * kFractalSide; }

 private:
  static constexpr uint32_t kBufferSize = (128 << 10) / sizeof(half);

  // There are one or two.
  __aicore__ uint32_t BufferOf(uint32_t chunk) const { return chunk & (buffers_ - 1); }

  GlobalTensor<half> matrix_;
  uint32_t side_;
  LocalTensor<half> l1_;
  uint32_t k_;
  uint32_t steps_;
  uint32_t chunks_;
  uint32_t buffers_;
  FreeFlags<HardEvent::MTE1_MTE2> free_;
  uint32_t first_row_ = 0;
  uint32_t rows_ = 0;
  uint32_t fetched_ = 0;
  uint32_t chunk_ = 0;
  uint32_t step_in_chunk_ = 0;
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
  Feed feed_a(a, TPosition::A1, rung.k, rung.step_a, rung.l1_buffers);
  Feed feed_b(b, TPosition::B1, rung.k, rung.step_b, rung.l1_buffers);
  FreeFlags<HardEvent::M_MTE1> l0(2);
  LocalTensor<float> sums(TPosition::CO1, 0, rung.base_m * rung.base_n);
  const uint32_t steps = rung.k / kBaseK;

  ForEachTile(rung, AscendC::GetBlockIdx(), [&](const Tile& tile) {
    feed_a.Begin(tile.row, tile.rows);
    feed_b.Begin(tile.column, tile.columns);
    for (uint32_t step = 0; step < steps; ++step) {
      for (const bool ahead : {false, true}) {
        feed_b.Fetch(ahead);
        feed_a.Fetch(ahead);
      }
      LocalTensor<half> a_l0(TPosition::A2, step % 2 * kL0Half, rung.base_m * kBaseK);
      LocalTensor<half> b_l0(TPosition::B2, step % 2 * kL0Half, rung.base_n * kBaseK);
      l0.Acquire(step % 2);
      const LocalTensor<half> a_l1 = feed_a.Take();
      const LocalTensor<half> b_l1 = feed_b.Take();
      LoadA(a_l0, a_l1, feed_a.padded_rows());
      LoadInOrder(b_l0, b_l1, feed_b.padded_rows());
      feed_a.Return();
      feed_b.Return();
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
