// A matrix product in the manner of the catlass library's basic kernel: L1, L0A and L0B are
// double-buffered, and the unit flag hands L0C over.
#include "tiles.h"

enum class Storage { kRowMajor, kColumnMajor, kFractal };

// With kPreloads, each core begins at another slice of K, and fetches across the end of a tile.
template <typename T, Storage kB, bool kPreloads>
class Gemm {
 public:
  __aicore__ Gemm(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR tiling)
      : t_(*reinterpret_cast<__gm__ GemmTiling*>(tiling)),
        a_(Global<T>(a)),
        b_(Global<T>(b)),
        c_(Global<T>(c)),
        slices_(Pieces(t_.k, t_.tile_k)),
        first_slice_(kPreloads ? GetBlockIdx() % slices_ : 0) {}

  __aicore__ void Run() {
    const uint32_t tiles = Pieces(t_.m, t_.tile_m) * Pieces(t_.n, t_.tile_n);
    const uint32_t cores = GetBlockNum();
    for (uint32_t tile = GetBlockIdx(); tile < tiles; tile += cores) {
      const TilePlace at = PlaceOf(t_, tile);
      if (!kPreloads || tile < cores) Fetch(at, 0);
      for (uint32_t slice = 0; slice < slices_; ++slice) {
        if (slice + 1 < slices_) {
          Fetch(at, slice + 1);
        } else if (kPreloads && tile + cores < tiles) {
          Fetch(PlaceOf(t_, tile + cores), 0);
        }
        Multiply(at, slice);
      }
      FixpipeParamsV220 out(Columns(at), Rows(at), Padded(Rows(at)), t_.n, false);
      if (sizeof(T) == 2) out.quantPre = QuantMode_t::F322F16;
      out.unitFlag = 3;
      Fixpipe(c_[uint64_t{at.row} * t_.n + at.column], sums_, out);
    }
    l1_free_.Close();
    l0_free_.Close();
  }

 private:
  static constexpr uint32_t kC0 = 32 / sizeof(T);

  __aicore__ uint32_t Rows(TilePlace at) const { return Least(t_.tile_m, t_.m - at.row); }
  __aicore__ uint32_t Columns(TilePlace at) const { return Least(t_.tile_n, t_.n - at.column); }
  __aicore__ uint32_t Start(uint32_t slice) const {
    return (kPreloads ? (first_slice_ + slice) % slices_ : slice) * t_.tile_k;
  }
  __aicore__ LocalTensor<T> InL1(uint32_t side, bool is_b) const {
    const uint32_t a_size = t_.tile_m * t_.tile_k, b_size = t_.tile_n * t_.tile_k;
    const uint32_t offset = is_b ? 2 * a_size + side * b_size : side * a_size;
    return {TPosition::A1, offset * static_cast<uint32_t>(sizeof(T)), 0};
  }

  __aicore__ void Fetch(TilePlace at, uint32_t slice) {
    const uint32_t side = fetched_++ % 2, start = Start(slice);
    const uint32_t depth = Least(t_.tile_k, t_.k - start);
    l1_free_.Acquire(side);
    CopyToFractals(InL1(side, false), a_[uint64_t{at.row} * t_.k + start], Rows(at), depth, t_.k);
    SetFlag<HardEvent::MTE2_MTE1>(side);
    l1_free_.Acquire(2 + side);
    const LocalTensor<T> b = InL1(side, true);
    if constexpr (kB == Storage::kRowMajor) {
      CopyToFractals(b, b_[uint64_t{start} * t_.n + at.column], depth, Columns(at), t_.n);
    } else if constexpr (kB == Storage::kColumnMajor) {
      CopyToFractals(b, b_[uint64_t{at.column} * t_.k + start], Columns(at), depth, t_.k);
    } else {
      CopyFractals(b, b_, t_.k, {start, at.column}, depth, Columns(at));
    }
    SetFlag<HardEvent::MTE2_MTE1>(2 + side);
  }

  __aicore__ void Multiply(TilePlace at, uint32_t slice) {
    const uint32_t side = used_++ % 2, depth = Least(t_.tile_k, t_.k - Start(slice));
    const uint32_t m = Padded(Rows(at)), n = Padded(Columns(at));
    for (uint32_t k = 0; k < depth; k += t_.step_k) {
      const uint32_t half_of_l0 = steps_++ % 2, step = Least(t_.step_k, depth - k);
      const bool is_last = k + step == depth;
      const LocalTensor<T> a(TPosition::A2, half_of_l0 << 15, 0),
          b(TPosition::B2, half_of_l0 << 15, 0);
      l0_free_.Acquire(half_of_l0);
      if (k == 0) WaitFlag<HardEvent::MTE2_MTE1>(side);
      LoadFractalRows(a, InL1(side, false)[k * m], m / 16, step / kC0, m / 16, false);
      if (is_last) l1_free_.Release(side);
      if (k == 0) WaitFlag<HardEvent::MTE2_MTE1>(2 + side);
      if constexpr (kB == Storage::kColumnMajor) {
        LoadFractalRows(b, InL1(side, true)[k * n], 1, step / kC0 * n / 16, 1, false);
      } else {
        LoadFractalRows(b, InL1(side, true)[k * 16], step / 16, n / 16, depth / 16, true);
      }
      if (is_last) l1_free_.Release(2 + side);
      Order<HardEvent::MTE1_M>();
      const uint8_t unit_flag = is_last && slice + 1 == slices_ ? 3 : 2;
      Mmad(sums_, a, b, MmadParams(m, n, step, unit_flag, false, slice == 0 && k == 0));
      if (m / 16 * (n / 16) < 10) PipeBarrier<PIPE_M>();
      l0_free_.Release(half_of_l0);
    }
  }

  const GemmTiling t_;
  const GlobalTensor<T> a_, b_, c_;
  const LocalTensor<float> sums_{TPosition::CO1, 0, 0};
  const uint32_t slices_, first_slice_;
  FreeFlags<HardEvent::MTE1_MTE2> l1_free_{4};
  FreeFlags<HardEvent::M_MTE1> l0_free_{2};
  uint32_t fetched_ = 0, used_ = 0, steps_ = 0;
};

extern "C" __global__ __aicore__ void gemm(GM_ADDR a, GM_ADDR b, GM_ADDR y, GM_ADDR tiling) {
  Gemm<half, Storage::kRowMajor, false>(a, b, y, tiling).Run();
}

extern "C" __global__ __aicore__ void gemv(GM_ADDR a, GM_ADDR b, GM_ADDR y, GM_ADDR tiling) {
  Gemm<float, Storage::kColumnMajor, false>(a, b, y, tiling).Run();
}

extern "C" __global__ __aicore__ void preloading_gemm(GM_ADDR a, GM_ADDR b, GM_ADDR y,
                                                      GM_ADDR tiling) {
  Gemm<half, Storage::kFractal, true>(a, b, y, tiling).Run();
}
