// Elementwise kernels in the manner of a first Ascend C program: a class with its state in members,
// queues, and no prefetching.
#include "normalize.h"

struct FlatTiling {
  uint32_t blocks;
  uint32_t total;
  uint32_t per_core;
  uint32_t last_core;
  uint32_t width;
};

constexpr uint32_t kTile = 8192;

// Body is the derived class, with kInputs inputs. The first has the type First.
template <typename Body, int kInputs, typename First, typename T>
class Flat {
 public:
  __aicore__ void Run(TPipe& pipe, GM_ADDR const* inputs, GM_ADDR output, GM_ADDR tiling) {
    tiling_ = reinterpret_cast<__gm__ FlatTiling*>(tiling);
    const uint32_t block = GetBlockIdx();
    if (block >= tiling_->blocks) return;
    start_ = block * tiling_->per_core;
    length_ = block + 1 == tiling_->blocks ? tiling_->last_core : tiling_->per_core;
    pipe.InitBuffer(in_[0], 2, kTile * sizeof(First));
    for (int i = 1; i < kInputs; ++i) pipe.InitBuffer(in_[i], 2, kTile * sizeof(T));
    static_cast<Body*>(this)->Prepare(pipe);

    const uint32_t tiles = (length_ + kTile - 1) / kTile;
    for (uint32_t tile = 0; tile < tiles; ++tile) {
      const uint32_t count = tile + 1 == tiles ? length_ - tile * kTile : kTile;
      const uint32_t at = start_ + tile * kTile;
      LoadPiece<First>(in_[0], inputs[0], at, count);
      for (int i = 1; i < kInputs; ++i) LoadPiece<T>(in_[i], inputs[i], at, count);
      const LocalTensor<First> first = in_[0].template DeQue<First>();
      LocalTensor<T> rest[kInputs];
      for (int i = 1; i < kInputs; ++i) rest[i] = in_[i].template DeQue<T>();
      const LocalTensor<T> y = out_.AllocTensor<T>();
      static_cast<Body*>(this)->Compute(y, first, rest, count);
      out_.EnQue(y);
      in_[0].FreeTensor(first);
      for (int i = 1; i < kInputs; ++i) in_[i].FreeTensor(rest[i]);
      StorePiece<T>(out_, output, at, count);
    }
  }

  __aicore__ void Prepare(TPipe& pipe) { pipe.InitBuffer(out_, 2, kTile * sizeof(T)); }

 protected:
  __gm__ FlatTiling* tiling_;
  InputQueue in_[kInputs];
  OutputQueue out_;
  uint32_t start_;
  uint32_t length_;
};

struct AddFour : Flat<AddFour, 4, half, half> {
  __aicore__ void Prepare(TPipe& pipe) {
    pipe.InitBuffer(sum, kTile * sizeof(half));
    Flat::Prepare(pipe);
  }
  __aicore__ void Compute(const LocalTensor<half>& y, const LocalTensor<half>& a,
                          const LocalTensor<half>* rest, uint32_t count) {
    const LocalTensor<half> t = sum.Get<half>();
    Add(t, a, rest[1], count);
    Add(t, t, rest[2], count);
    Add(y, t, rest[3], count);
  }
  TBuf<> sum;
};

struct Multiply : Flat<Multiply, 2, half, half> {
  __aicore__ void Compute(const LocalTensor<half>& y, const LocalTensor<half>& a,
                          const LocalTensor<half>* rest, uint32_t count) {
    Mul(y, a, rest[1], count);
  }
};

struct Negate : Flat<Negate, 1, uint8_t, uint8_t> {
  __aicore__ void Prepare(TPipe& pipe) {
    Flat::Prepare(pipe);
    pipe.InitBuffer(halves, 3 * kTile * sizeof(half));
  }
  __aicore__ void Compute(const LocalTensor<uint8_t>& y, const LocalTensor<uint8_t>& x,
                          const LocalTensor<uint8_t>* /*rest*/, uint32_t count) {
    const LocalTensor<half> t = halves.Get<half>();
    Cast(t, x, RoundMode::CAST_NONE, count);
    Duplicate(t[kTile], half(1), count);
    Sub(t[2 * kTile], t[kTile], t, count);
    Cast(y, t[2 * kTile], RoundMode::CAST_NONE, count);
  }
  TBuf<> halves;
};

struct Where : Flat<Where, 3, uint8_t, half> {
  __aicore__ void Compute(const LocalTensor<half>& y, const LocalTensor<uint8_t>& condition,
                          const LocalTensor<half>* rest, uint32_t count) {
    Cast(y, condition, RoundMode::CAST_NONE, count);
    const LocalTensor<half> a = rest[1];
    const LocalTensor<half> b = rest[2];
    for (uint32_t i = 0; i < count; ++i) {
      const float chosen = static_cast<float>(y.GetValue(i));
      const half if_set = a.GetValue(i);
      const half if_clear = b.GetValue(i);
      if (chosen != 0.0f) {
        y.SetValue(i, if_set);
      } else {
        y.SetValue(i, if_clear);
      }
    }
  }
};

struct NormalizeTile : Flat<NormalizeTile, 1, half, half> {
  __aicore__ void Prepare(TPipe& pipe) {
    Flat::Prepare(pipe);
    width = tiling_->width;
    for (TBuf<>& buffer : tiles) pipe.InitBuffer(buffer, kTile * sizeof(float));
    pipe.InitBuffer(sum, sizeof(float));
    for (TBuf<>& buffer : rows) pipe.InitBuffer(buffer, width * sizeof(float));
    for (TBuf<>& buffer : unused) pipe.InitBuffer(buffer, width * sizeof(half));
  }
  __aicore__ void Compute(const LocalTensor<half>& y, const LocalTensor<half>& x,
                          const LocalTensor<half>* /*rest*/, uint32_t count) {
    const LocalTensor<float> from = tiles[0].Get<float>();
    const LocalTensor<float> to = tiles[1].Get<float>();
    Cast(from, x, RoundMode::CAST_NONE, count);
    const uint32_t row_count = count / width;
    const RowScratch scratch{sum.Get<float>(), rows[0].Get<float>(), rows[1].Get<float>()};
    const float reciprocal = 1.0f / static_cast<int32_t>(width);
    for (TBuf<>& buffer : unused) DataCopy(buffer.Get<half>(), weights, width);
    for (uint32_t row = 0; row < row_count; ++row) {
      Normalize(to[row * width], from[row * width], scratch, width, reciprocal);
    }
    Cast(y, to, RoundMode::CAST_RINT, count);
  }
  GlobalTensor<half> weights;
  TBuf<> tiles[2], sum, rows[2], unused[2];
  uint32_t width;
};

extern "C" __global__ __aicore__ void add_four(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR d,
                                               GM_ADDR y, GM_ADDR tiling) {
  TPipe pipe;
  GM_ADDR const inputs[] = {a, b, c, d};
  AddFour().Run(pipe, inputs, y, tiling);
}

extern "C" __global__ __aicore__ void multiply(GM_ADDR a, GM_ADDR b, GM_ADDR y, GM_ADDR tiling) {
  TPipe pipe;
  GM_ADDR const inputs[] = {a, b};
  Multiply().Run(pipe, inputs, y, tiling);
}

extern "C" __global__ __aicore__ void negate(GM_ADDR a, GM_ADDR y, GM_ADDR tiling) {
  TPipe pipe;
  Negate().Run(pipe, &a, y, tiling);
}

extern "C" __global__ __aicore__ void where(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR y,
                                            GM_ADDR tiling) {
  TPipe pipe;
  GM_ADDR const inputs[] = {a, b, c};
  Where().Run(pipe, inputs, y, tiling);
}

extern "C" __global__ __aicore__ void normalize_tile(GM_ADDR a, GM_ADDR b, GM_ADDR y,
                                                     GM_ADDR tiling) {
  TPipe pipe;
  NormalizeTile kernel;
  kernel.weights = Global<half>(b);
  kernel.Run(pipe, &a, y, tiling);
}
