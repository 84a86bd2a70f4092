// A matrix product with K as the outer loop. The vector cores repack both inputs into fractals, the
// cube cores add each slice's products into a float workspace, and the vector cores cast that.
#include "tiles.h"

constexpr uint16_t kRepacked = 0;
constexpr uint16_t kMultiplied = 1;

// Two buffers in and two out, at fixed addresses.
class Stream {
 public:
  template <typename From, typename Load, typename Work, typename Store>
  __aicore__ void Pass(const Load& load, const Work& work, const Store& store) {
    const uint32_t side = passes_++ % 2;
    const LocalTensor<From> in(TPosition::VECCALC, side * kBufferBytes, 0);
    const LocalTensor<half> out(TPosition::VECCALC, (2 + side) * kBufferBytes, 0);
    inputs_.Acquire(side);
    load(in);
    Order<HardEvent::MTE2_V>();
    outputs_.Acquire(side);
    work(out, in);
    inputs_.Release(side);
    Order<HardEvent::V_MTE3>();
    store(out);
    outputs_.Release(side);
  }
  __aicore__ void Close() {
    inputs_.Close();
    outputs_.Close();
  }

 private:
  static constexpr uint32_t kBufferBytes = 48 << 10;
  FreeFlags<HardEvent::V_MTE2> inputs_{2};
  FreeFlags<HardEvent::MTE3_V> outputs_{2};
  uint32_t passes_ = 0;
};

__aicore__ void Repack(Stream& stream, const GlobalTensor<half>& to, const GlobalTensor<half>& from,
                       uint32_t rows, uint32_t columns) {
  constexpr uint32_t kWidest = 1536;
  const uint32_t across = Pieces(columns, kWidest);
  const uint32_t width = Padded(Pieces(columns, across));
  for (uint32_t piece = GetBlockIdx(); piece < rows / 16 * across; piece += 2 * GetBlockNum()) {
    const uint64_t row = piece / across * 16, column = piece % across * width;
    const uint32_t blocks = Least(width, columns - column) / 16;
    stream.Pass<half>(
        [&](const LocalTensor<half>& in) {
          DataCopy(in, from[row * columns + column],
                   DataCopyParams(16, blocks, columns / 16 - blocks, 0));
        },
        [&](const LocalTensor<half>& out, const LocalTensor<half>& in) {
          for (uint32_t top = 0; top < 16; top += 8) {
            Copy(out[top * 16], in[top * blocks * 16], 128, blocks,
                 CopyRepeatParams(1, blocks, 16, 1));
          }
        },
        [&](const LocalTensor<half>& out) {
          DataCopy(to[column * rows + row * 16], out, DataCopyParams(blocks, 16, 0, rows - 16));
        });
  }
}

__aicore__ void CastSums(Stream& stream, const GlobalTensor<half>& to,
                         const GlobalTensor<float>& from, uint32_t total) {
  constexpr uint32_t kPiece = 8192;
  for (uint32_t at = GetBlockIdx() * kPiece; at < total; at += 2 * GetBlockNum() * kPiece) {
    const uint32_t count = Least(kPiece, total - at);
    stream.Pass<float>([&](const LocalTensor<float>& in) { DataCopy(in, from[at], count); },
                       [&](const LocalTensor<half>& out, const LocalTensor<float>& in) {
                         Cast(out, in, RoundMode::CAST_RINT, count);
                       },
                       [&](const LocalTensor<half>& out) { DataCopy(to[at], out, count); });
  }
}

class SliceProducts {
 public:
  __aicore__ SliceProducts(const GemmTiling& tiling, const GlobalTensor<half>& a,
                           const GlobalTensor<half>& b, const GlobalTensor<float>& c)
      : t_(tiling), a_(a), b_(b), c_(c) {}

  __aicore__ void Run() {
    const uint32_t tiles = Pieces(t_.m, t_.tile_m) * Pieces(t_.n, t_.tile_n);
    first_ = PartStart(tiles, GetBlockNum(), GetBlockIdx());
    own_ = PartStart(tiles, GetBlockNum(), GetBlockIdx() + 1) - first_;
    const uint32_t turns = own_ * Pieces(t_.k, t_.tile_k);
    if (turns > 0) FetchB(0);
    for (uint32_t turn = 0; turn < turns; ++turn) {
      const Turn now = TurnAt(turn);
      const bool loads_a = turn % own_ == 0 || TurnAt(turn - 1).at.row != now.at.row;
      const bool ends_a = (turn + 1) % own_ == 0 || TurnAt(turn + 1).at.row != now.at.row;
      if (loads_a) {
        l1_free_.Acquire(kA);
        CopyFractals(InL1(kA), a_, t_.m, {now.at.row, now.start}, t_.tile_m, now.depth);
        SetFlag<HardEvent::MTE2_MTE1>(kA);
      }
      if (turn + 1 < turns) FetchB(turn + 1);
      if (turn == own_) SetAtomicAdd<float>();
      if (loads_a) WaitFlag<HardEvent::MTE2_MTE1>(kA);
      WaitFlag<HardEvent::MTE2_MTE1>(turn % 2);
      for (uint32_t top = 0; top < t_.tile_m; top += kPart) MultiplyPart(now, top, InL1(turn % 2));
      l1_free_.Release(turn % 2);
      if (ends_a) l1_free_.Release(kA);
    }
    SetAtomicNone();
    l1_free_.Close();
    l0_free_.Close();
    sums_free_.Close();
  }

 private:
  static constexpr uint32_t kPart = 128;
  static constexpr uint32_t kA = 2;  // its buffer in L1 follows the two of B

  struct Turn {
    TilePlace at;
    uint32_t start;
    uint32_t depth;
  };

  __aicore__ Turn TurnAt(uint32_t turn) const {
    const uint32_t start = turn / own_ * t_.tile_k;
    return {PlaceOf(t_, first_ + turn % own_), start, Least(t_.tile_k, t_.k - start)};
  }
  __aicore__ LocalTensor<half> InL1(uint32_t buffer) const {
    return {TPosition::A1, buffer * t_.tile_k * t_.tile_n * 2, 0};
  }

  __aicore__ void FetchB(uint32_t turn) {
    const Turn next = TurnAt(turn);
    l1_free_.Acquire(turn % 2);
    CopyFractals(InL1(turn % 2), b_, t_.k, {next.start, next.at.column}, next.depth, t_.tile_n);
    SetFlag<HardEvent::MTE2_MTE1>(turn % 2);
  }

  __aicore__ void MultiplyPart(const Turn& turn, uint32_t top, const LocalTensor<half>& b_in_l1) {
    const uint32_t side = parts_++ % 2;
    const LocalTensor<float> sums(TPosition::CO1, side << 16, 0);
    sums_free_.Acquire(side);
    for (uint32_t k = 0; k < turn.depth; k += t_.step_k) {
      const uint32_t l0 = steps_++ % 2, step = Least(t_.step_k, turn.depth - k);
      const LocalTensor<half> a(TPosition::A2, l0 << 15, 0), b(TPosition::B2, l0 << 15, 0);
      l0_free_.Acquire(l0);
      LoadFractalRows(a, InL1(kA)[k * t_.tile_m + top * 16], kPart / 16, step / 16, t_.tile_m / 16,
                      false);
      LoadFractalRows(b, b_in_l1[k * 16], step / 16, t_.tile_n / 16, turn.depth / 16, true);
      Order<HardEvent::MTE1_M>();
      Mmad(sums, a, b, MmadParams(kPart, t_.tile_n, step, 0, false, k == 0));
      l0_free_.Release(l0);
    }
    Order<HardEvent::M_FIX>();
    Fixpipe(c_[(turn.at.row + top) * t_.n + turn.at.column], sums,
            FixpipeParamsV220(t_.tile_n, kPart, kPart, t_.n, false));
    sums_free_.Release(side);
  }

  const GemmTiling t_;
  const GlobalTensor<half> a_, b_;
  const GlobalTensor<float> c_;
  FreeFlags<HardEvent::MTE1_MTE2> l1_free_{3};
  FreeFlags<HardEvent::M_MTE1> l0_free_{2};
  FreeFlags<HardEvent::FIX_M> sums_free_{2};
  uint32_t first_ = 0, own_ = 0, parts_ = 0, steps_ = 0;
};

extern "C" __global__ __aicore__ void split_k(GM_ADDR a, GM_ADDR b, GM_ADDR y, GM_ADDR workspace,
                                              GM_ADDR tiling) {
  const GemmTiling t = *reinterpret_cast<__gm__ GemmTiling*>(tiling);
  const GlobalTensor<half> packed_a = Global<half>(workspace);
  const GlobalTensor<half> packed_b = packed_a[uint64_t{t.m} * t.k];
  const GlobalTensor<float> sums = Global<float>(workspace + uint64_t{t.m + t.n} * t.k * 2);
  if ASCEND_IS_AIC {
    CrossCoreWaitFlag(kRepacked);
    SliceProducts(t, packed_a, packed_b, sums).Run();
    CrossCoreSetFlag<2, PIPE_FIX>(kMultiplied);
  } else {
    Stream stream;
    Repack(stream, packed_a, Global<half>(a), t.m, t.k);
    Repack(stream, packed_b, Global<half>(b), t.k, t.n);
    SyncAll();
    CrossCoreSetFlag<2, PIPE_MTE3>(kRepacked);
    CrossCoreWaitFlag(kMultiplied);
    SyncAll();
    CastSums(stream, Global<half>(y), sums, t.m * t.n);
    stream.Close();
  }
}
