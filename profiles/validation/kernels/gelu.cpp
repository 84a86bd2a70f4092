// GELU as x / (1 + exp(a * (x + b * x^3))), in tiles of 8,192 floats.
#include "pieces.h"

constexpr uint32_t kTile = 8192;
constexpr float kOuter = -1.595769f;
constexpr float kCubic = 0.044715f;

// From `t`, which holds the polynomial, to y.
__aicore__ inline void Finish(const LocalTensor<float>& y, const LocalTensor<float>& x,
                              const LocalTensor<float>& t, float factor) {
  PipeBarrier<PIPE_V>();
  Muls(t, t, factor, kTile);
  PipeBarrier<PIPE_V>();
  Exp(t, t, kTile);
  PipeBarrier<PIPE_V>();
  Adds(t, t, 1.0f, kTile);
  PipeBarrier<PIPE_V>();
  Div(y, x, t, kTile);
}

extern "C" __global__ __aicore__ void gelu_queued(GM_ADDR a, GM_ADDR y, GM_ADDR tiling) {
  const int64_t tiles = *reinterpret_cast<__gm__ uint32_t*>(tiling);
  TPipe pipe;
  TQue<TPosition::VECIN, 2> in;
  TQue<TPosition::VECOUT, 2> out;
  TBuf<> buffers[2];
  pipe.InitBuffer(in, 2, kTile * sizeof(float));
  pipe.InitBuffer(out, 2, kTile * sizeof(float));
  for (TBuf<>& buffer : buffers) pipe.InitBuffer(buffer, kTile * sizeof(float));
  const LocalTensor<float> cube = buffers[0].Get<float>(), linear = buffers[1].Get<float>();
  for (int64_t tile = 0; tile < tiles; ++tile) {
    LoadPiece<float>(in, a, tile * kTile, kTile);
    const LocalTensor<float> x = in.DeQue<float>();
    const LocalTensor<float> result = out.AllocTensor<float>();
    PipeBarrier<PIPE_V>();
    Mul(cube, x, x, kTile);
    PipeBarrier<PIPE_V>();
    Mul(cube, cube, x, kTile);
    Muls(linear, x, 1 / kCubic, kTile);
    PipeBarrier<PIPE_V>();
    Add(cube, cube, linear, kTile);
    Finish(result, x, cube, kOuter * kCubic);
    PipeBarrier<PIPE_V>();
    out.EnQue(result);
    in.FreeTensor(x);
    StorePiece<float>(out, y, tile * kTile, kTile);
  }
}

// Of an 8192 x 8192 matrix, each of 64 blocks takes 256 rows of one half.
extern "C" __global__ __aicore__ void gelu_flagged(GM_ADDR a, GM_ADDR y) {
  constexpr uint32_t kSide = 8192, kColumns = kSide / 2, kRows = 256, kRowBytes = kColumns * 4;
  const uint32_t origin = GetBlockIdx() % 32 * kRows * kSide + GetBlockIdx() / 32 * kColumns;
  FreeFlags<HardEvent::V_MTE2> inputs(2);
  FreeFlags<HardEvent::MTE3_V> outputs(2);
  for (uint32_t tile = 0; tile < kRows / 2; ++tile) {
    const uint32_t side = tile % 2;
    const uint32_t at = origin + tile * 2 * kSide;
    const LocalTensor<float> x(TPosition::VECCALC, side * kTile * 4, kTile);
    const LocalTensor<float> t(TPosition::VECCALC, (2 + side) * kTile * 4, kTile);
    inputs.Acquire(side);
    DataCopyPad(x, Global<float>(a)[at], DataCopyExtParams{2, kRowBytes, kRowBytes, 0, 0}, {});
    Order<HardEvent::MTE2_V>();
    outputs.Acquire(side);
    Mul(t, x, x, kTile);
    PipeBarrier<PIPE_V>();
    Mul(t, t, x, kTile);
    PipeBarrier<PIPE_V>();
    Muls(t, t, kCubic, kTile);
    PipeBarrier<PIPE_V>();
    Add(t, x, t, kTile);
    Finish(t, x, t, kOuter);
    inputs.Release(side);
    Order<HardEvent::V_MTE3>();
    DataCopyPad(Global<float>(y)[at], t, DataCopyExtParams{2, kRowBytes, 0, kRowBytes, 0});
    outputs.Release(side);
  }
  inputs.Close();
  outputs.Close();
}
