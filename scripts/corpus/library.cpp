// The corpus's kernels that use queues, masks, broadcasts and the high-level calls.
#include "switches.h"

template <typename T>
struct Kernels {
  static constexpr int kMost = 4096;  // elements in a buffer

  GlobalTensor<T> x, a, b, y;
  uint32_t variant;
  int rows, n, tile;
  TPipe pipe;
  TQue<TPosition::VECIN, 1> inputs;
  TQue<TPosition::VECOUT, 1> outputs;
  LocalTensor<float> u, v, w, p, q, s, work;
  LocalTensor<half> h;

  __aicore__ void Init() {
    pipe.InitBuffer(inputs, 2, kMost * sizeof(T));
    pipe.InitBuffer(outputs, 2, kMost * sizeof(T));
    for (auto* buffer : {&u, &v, &w, &p, &q, &s, &work}) *buffer = Buffer<float>(pipe, kMost);
    h = Buffer<half>(pipe, kMost);
  }

  __aicore__ void Load(const LocalTensor<float>& to, const GlobalTensor<T>& from, int count) {
    LocalTensor<T> in = inputs.AllocTensor<T>();
    DataCopy(in, from, count);
    inputs.EnQue(in);
    in = inputs.DeQue<T>();
    if constexpr (sizeof(T) == 4) {
      DataCopy(to, in, count);
    } else {
      Cast(to, in, RoundMode::CAST_NONE, count);
    }
    inputs.FreeTensor(in);
  }

  __aicore__ void Store(const GlobalTensor<T>& to, const LocalTensor<float>& from, int count) {
    LocalTensor<T> out = outputs.AllocTensor<T>();
    if constexpr (sizeof(T) == 4) {
      Adds(out, from, 0.0F, count);
    } else {
      Cast(out, from, IS("rope_rounds_up") ? RoundMode::CAST_CEIL : RoundMode::CAST_RINT, count);
    }
    outputs.EnQue(out);
    out = outputs.DeQue<T>();
    DataCopyPad(to, out, {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0});
    outputs.FreeTensor(out);
  }

  // Rotates the pairs (x[i], x[i + n / 2]) by the cosines a and the sines b.
  __aicore__ void Rope() {
    const int half_row = n / 2;
    for (int r = GetBlockIdx(); r < rows; r += GetBlockNum()) {
      Load(u, x[r * n], n);
      if (!IS("rope_angles_loaded_once") || r == GetBlockIdx()) Load(p, a[r * n], n);
      Load(q, b[(IS("rope_sines_of_row_0") ? 0 : r) * n], n);
      Muls(v, u[half_row], IS("rope_no_minus") ? 1.0F : -1.0F, half_row);
      Adds(v[half_row], u[IS("rope_wrong_half") ? half_row : 0], 0.0F, half_row);
      Mul(u, u, p, n);
      if (IS("rope_fused")) {
        MulAddDst(u, v, q, n);
      } else {
        Mul(v, v, q, n);
        IS("rope_subtracts") ? Sub(u, u, v, n) : Add(u, u, v, n);
      }
      Store(y[r * n], u, n);
    }
  }

  // log(1 + exp(x)), and x itself above 20.
  __aicore__ void Softplus() {
    const auto bits = h.template ReinterpretCast<uint8_t>();
    for (int at = GetBlockIdx() * tile; at < rows * n; at += GetBlockNum() * tile) {
      const int count = Least(tile, rows * n - at);
      Duplicate(u, 0.0F, tile);
      Load(u, x[at], count);
      if (IS("softplus_exp_in_half")) {
        Cast(h, u, RoundMode::CAST_RINT, tile);
        Exp(h, h, tile);  // "softplus_exp_in_half"
        Cast(v, h, RoundMode::CAST_NONE, tile);
      } else {
        Exp(v, u, tile);  // "softplus_no_threshold"
      }
      Adds(v, v, 1.0F, IS("softplus_half_the_lanes") ? tile / 2 : tile);
      IS("softplus_base_2") ? Log2(w, v, tile) : Ln(w, v, tile);
      CompareScalar(bits, u, IS("softplus_low_threshold") ? 2.0F : 20.0F, IS("softplus_mask_inverted") ? CMPMODE::GT : CMPMODE::LE, tile);
      if (!IS("softplus_no_threshold")) Select(w, bits, w, u, SELMODE::VSEL_TENSOR_TENSOR_MODE, tile);
      Store(y[at], w, count);
    }
  }

  // log(sum(exp(x))) of each row, with a running maximum in scalars.
  __aicore__ void LogSumExp() {
    for (int r = GetBlockIdx(); r < rows; r += GetBlockNum()) {
      float top = -3e38F;
      for (int at = 0; at < n; at += tile) {
        Load(u, x[r * n + at], Least(tile, n - at));
        ReduceMax(s, u, work, Least(tile, n - at));
        if (s.GetValue(0) > top) top = s.GetValue(0);
      }
      Duplicate(v, 0.0F, tile);
      for (int at = IS("lse_skips_first_tile") ? tile : 0; at < n; at += tile) {
        const int count = Least(tile, n - at);
        const int lanes = IS("lse_counts_padding") ? tile : count;
        Duplicate(u, 0.0F, tile);
        Load(u, x[r * n + at], count);
        Adds(u, u, IS("lse_adds_the_max") ? top : -top, lanes);
        Exp(u, u, lanes);
        Add(v, v, u, lanes);  // "lse_counts_padding" "lse_skips_first_tile"
      }
      ReduceSum(s, v, work, IS("lse_sums_one_repeat") ? 64 : tile);
      Ln(s, s, 1);
      if (!IS("lse_max_not_restored")) Adds(s, s, top, 1);
      Store(y[r], s, 1);
    }
  }

  // Each row over its length, eight rows of 256 at a time, with the lengths broadcast by Brcb.
  __aicore__ void Normalize() {
    constexpr int kRows = 8, kColumns = 256;
    for (int r = GetBlockIdx() * kRows; r < rows; r += GetBlockNum() * kRows) {
      Load(u, x[r * kColumns], kRows * kColumns);
      Mul(v, u, u, kRows * kColumns);
      WholeReduceSum(w, v, IS("unit_mask_of_32") ? 32 : 64, 4 * kRows, 1, 1, 8);
      PairReduceSum(v, w, 1, 4 * kRows, 1, 1, 8);
      PairReduceSum(s, v, 1, 2 * kRows, 1, 1, 8);
      if (IS("unit_half_length")) {
        Cast(h, s, RoundMode::CAST_RINT, kRows);  // "unit_half_length"
        Cast(s, h, RoundMode::CAST_NONE, kRows);
      }
      Sqrt(s, s, kRows);
      Brcb(p, s, 1, {1, 8});
      const uint8_t step = IS("unit_length_of_first_row") ? 0 : 1;
      for (int at = 0; at < kColumns; at += 64) {
        Div(q[at], u[at], p, 64, kRows, {1, 1, 0, 32, 32, step});  // "unit_length_of_first_row"
      }
      Store(y[r * kColumns], q, kRows * kColumns);
    }
  }

  // softmax(x / 4 + a) by the high-level call.
  __aicore__ void Scores() {
    for (int r = GetBlockIdx(); r < rows; r += GetBlockNum()) {
      Load(u, x[r * n], n);
      Load(p, a[IS("scores_bias_of_next_row") ? Least(r + 1, rows - 1) * n : r * n], n);
      if (IS("scores_scaled_late")) Add(u, u, p, n);
      Muls(u, u, IS("scores_wrong_scale") ? 0.125F : 0.25F, n);
      if (!IS("scores_scaled_late")) Add(u, u, p, n);
      if (IS("scores_bias_twice")) Add(u, u, p, n);
      const uint32_t length = n;
      const uint32_t valid = IS("scores_short_row") ? length - 16 : length;
      SoftMax<float>(v, u, work.template ReinterpretCast<uint8_t>(), SoftMaxTiling(), {1, length, 1, valid});  // "scores_short_row"
      Store(y[r * n], v, n);
    }
  }
};

extern "C" __global__ __aicore__ void library(GM_ADDR x, GM_ADDR a, GM_ADDR b, GM_ADDR y,
                                              uint32_t kernel, uint32_t variant, int rows, int n,
                                              int tile) {
  using T = DTYPE_X;
  Kernels<T> all{Gm<T>(x), Gm<T>(a), Gm<T>(b), Gm<T>(y), variant, rows, n, tile};
  all.Init();
  switch (kernel) {
    case Hash("rope"):     return all.Rope();
    case Hash("softplus"): return all.Softplus();
    case Hash("lse"):      return all.LogSumExp();
    case Hash("unit"):     return all.Normalize();
    case Hash("scores"):   return all.Scores();
    default:               Trap();
  }
}
