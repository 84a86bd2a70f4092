// Kernels that load, compute and store one short row at a time.
#include "normalize.h"

struct RowsTiling {
  uint32_t blocks;
  uint32_t rows;  // of each block for a normalisation, otherwise of all
  uint32_t last_rows;
  uint32_t width;
};

template <bool kAffine>
class NormalizeRows {
 public:
  __aicore__ void Run(GM_ADDR x, GM_ADDR weights, GM_ADDR y, GM_ADDR tiling_address) {
    const auto* tiling = reinterpret_cast<__gm__ RowsTiling*>(tiling_address);
    const uint32_t block = GetBlockIdx();
    if (block >= tiling->blocks) return;
    width_ = tiling->width;
    const uint32_t first = block * tiling->rows;
    const uint32_t rows = block + 1 == tiling->blocks ? tiling->last_rows : tiling->rows;
    pipe_.InitBuffer(in_, 2, width_ * sizeof(half));
    pipe_.InitBuffer(out_, 2, width_ * sizeof(half));
    for (TBuf<>& buffer : floats_) pipe_.InitBuffer(buffer, width_ * sizeof(float));
    if (kAffine) LoadWeights(Global<half>(weights));
    const float reciprocal = 1.0f / static_cast<int32_t>(width_);

    for (uint32_t row = 0; row < rows; ++row) {
      const uint32_t at = (first + row) * width_;
      LoadPiece<half>(in_, x, at, width_);
      const LocalTensor<half> loaded = in_.DeQue<half>();
      const LocalTensor<float> from = floats_[0].Get<float>();
      const LocalTensor<float> to = floats_[1].Get<float>();
      const LocalTensor<float> spare = floats_[3].Get<float>();
      Cast(from, loaded, RoundMode::CAST_NONE, width_);
      in_.FreeTensor(loaded);
      Normalize(to, from, {floats_[2].Get<float>(), spare, spare}, width_, reciprocal);
      if (kAffine) {
        Mul(to, to, affine_[0].Get<float>(), width_);
        Add(to, to, affine_[1].Get<float>(), width_);
      }
      // As measured, nothing makes the store wait for the cast.
      const LocalTensor<half> result = out_.AllocTensor<half>();
      Cast(result, to, RoundMode::CAST_RINT, width_);
      DataCopyPad(Global<half>(y + at * sizeof(half)), result, OneRun<half>(width_));
      out_.FreeTensor(result);
    }
  }

 private:
  __aicore__ void LoadWeights(const GlobalTensor<half>& weights) {
    for (TBuf<>& buffer : affine_) pipe_.InitBuffer(buffer, width_ * sizeof(float));
    const LocalTensor<float> scale = affine_[0].Get<float>();
    const LocalTensor<float> bias = affine_[1].Get<float>();
    const LocalTensor<half> halves = affine_[2].Get<half>();
    DataCopy(halves, weights, width_);
    Cast(scale, halves, RoundMode::CAST_NONE, width_);
    DataCopy(halves[width_], weights[width_], width_);
    for (uint32_t i = 0; i < width_; ++i) {
      scale.SetValue(i, static_cast<float>(halves.GetValue(i)));
      bias.SetValue(i, static_cast<float>(halves.GetValue(width_ + i)));
    }
  }

  TPipe pipe_;
  InputQueue in_;
  OutputQueue out_;
  TBuf<> floats_[4], affine_[4];
  uint32_t width_;
};

extern "C" __global__ __aicore__ void normalize_rows(GM_ADDR a, GM_ADDR b, GM_ADDR y,
                                                     GM_ADDR tiling) {
  NormalizeRows<false>().Run(a, b, y, tiling);
}

extern "C" __global__ __aicore__ void normalize_affine(GM_ADDR a, GM_ADDR b, GM_ADDR y,
                                                       GM_ADDR tiling) {
  NormalizeRows<true>().Run(a, b, y, tiling);
}

// Each element of a becomes a row of y.
extern "C" __global__ __aicore__ void expand(GM_ADDR a, GM_ADDR y, GM_ADDR tiling_address) {
  TPipe pipe;
  const auto* tiling = reinterpret_cast<__gm__ RowsTiling*>(tiling_address);
  if (GetBlockIdx() >= tiling->blocks) return;
  const Share share(tiling->rows, tiling->blocks);
  const uint32_t width = tiling->width;
  InputQueue in;
  OutputQueue out;
  pipe.InitBuffer(in, 2, sizeof(half));
  pipe.InitBuffer(out, 2, width * sizeof(half));
  for (uint64_t row = share.first; row < share.first + share.count; ++row) {
    LoadPiece<half>(in, a, row, 1);
    const LocalTensor<half> value = in.DeQue<half>();
    const LocalTensor<half> filled = out.AllocTensor<half>();
    Duplicate(filled, value.GetValue(0), width);
    out.EnQue(filled);
    in.FreeTensor(value);
    StorePiece<half>(out, y, row * width, width);
  }
}
