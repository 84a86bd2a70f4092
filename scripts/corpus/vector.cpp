// The corpus's vector kernels. Each works in float32 on inputs x, a and b of `rows` by `n`.
#include "switches.h"

// Macros, so that an instruction's line is the kernel's own.
#define LOAD(to, from, count) do { Sync(); \
  if constexpr (sizeof(T) == 4) { DataCopyPad(to, from, Bytes<T>(count), {}); Sync(); } \
  else { DataCopyPad(raw, from, Bytes<T>(count), {}); Sync(); Cast(to, raw, RoundMode::CAST_NONE, count); } } while (0)
#define STORE_AS(to, from, count, mode) do { \
  if constexpr (sizeof(T) == 4) { Sync(); DataCopyPad(to, from, Bytes<T>(count)); } \
  else { Cast(raw, from, mode, count); Sync(); DataCopyPad(to, raw, Bytes<T>(count)); } Sync(); } while (0)
#define STORE(to, from, count) STORE_AS(to, from, count, RoundMode::CAST_RINT)
#define THROUGH(type, values, count) do { auto narrow = h.template ReinterpretCast<type>(); \
  Cast(narrow, values, RoundMode::CAST_RINT, count); Cast(values, narrow, RoundMode::CAST_NONE, count); } while (0)
#define FIRST(values) (Sync(), (values).GetValue(0))

template <typename T>
__aicore__ inline DataCopyExtParams Bytes(int count) {
  return {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
}

template <typename T>
struct Kernels {
  static constexpr int kMost = 4096;  // elements in a buffer

  GlobalTensor<T> x, a, b, y;
  GlobalTensor<int8_t> bytes;
  uint32_t variant;
  int rows, n, tile;
  TPipe pipe;
  LocalTensor<float> u, v, w, p, q, s, work;
  LocalTensor<T> raw;
  LocalTensor<half> h, g;

  __aicore__ void Init() {
    for (auto* buffer : {&u, &v, &w, &p, &q, &s, &work}) *buffer = Buffer<float>(pipe, kMost);
    raw = Buffer<T>(pipe, kMost);
    h = Buffer<half>(pipe, kMost);
    g = Buffer<half>(pipe, kMost);
  }

  __aicore__ void Softmax() {
    for (int r = GetBlockIdx(); r < rows; r += GetBlockNum()) {
      const bool is_last = r + GetBlockNum() >= rows;
      const int pitch = IS("softmax_pitch") ? n - 16 : n;
      if (!(IS("softmax_last_not_loaded") && is_last)) LOAD(u, x[r * pitch], n);  // "softmax_pitch"
      ReduceMax(s, u, work, n);
      const float top = FIRST(s);
      Adds(v, u, IS("softmax_no_max") || IS("softmax_all_underflow") ? 0 : -top, n);
      if (IS("softmax_through_bfloat16")) THROUGH(bfloat16_t, v, n);
      Exp(v, v, n);  // "softmax_no_max" "softmax_all_underflow"
      float sum = 0;
      if (IS("softmax_scalar_sum")) {
        Sync();
        for (int i = 0; i < n; ++i) sum += v.GetValue(i);
      } else {
        ReduceSum(s, v, work, IS("softmax_sum_lacks_tail") ? n / 64 * 64 : n);
        sum = FIRST(s);
      }
      if (IS("softmax_divides")) {
        Duplicate(w, sum, n);
        Div(v, v, w, n);
      } else {
        Muls(v, v, 1 / sum, IS("softmax_tail_not_scaled") ? n / 64 * 64 : n);
      }
      STORE(y[r * n], v, IS("softmax_tail_not_stored") ? n / 64 * 64 : n);
    }
  }

  __aicore__ void LayerNorm() {
    LOAD(p, (IS("layernorm_beta_for_gamma") ? b : a), n);
    LOAD(q, b, n);
    for (int r = GetBlockIdx(); r < rows; r += GetBlockNum()) {
      LOAD(u, x[r * n], n);
      ReduceSum(s, u, work, n);
      float mean = FIRST(s) / n;
      if (IS("layernorm_half_mean")) mean = static_cast<half>(mean);
      const bool one_pass = IS("layernorm_one_pass") || IS("layernorm_cancels");
      Adds(v, u, -mean, n);
      Mul(w, one_pass ? u : v, one_pass ? u : v, n);
      ReduceSum(s, w, work, n);
      float variance = FIRST(s) / (IS("layernorm_unbiased") ? n - 1 : n);
      if (one_pass) variance -= mean * mean;  // "layernorm_cancels"
      Muls(v, v, 1 / sqrt(variance + (IS("layernorm_large_epsilon") ? 1e-2F : 1e-5F)), n);
      if (IS("layernorm_fused")) {
        FusedMulAdd(v, p, q, n);
      } else {
        Mul(v, v, p, n);
        if (!IS("layernorm_no_beta")) Add(v, v, q, n);
      }
      STORE(y[r * n], v, n);
    }
  }

  // In tiles along each row.
  __aicore__ void RmsNorm() {
    float sum = 0;
    for (int r = GetBlockIdx(); r < rows; r += GetBlockNum()) {
      if (!IS("rmsnorm_sum_not_reset")) sum = 0;
      for (int at = 0; at < n; at += tile) {
        const int count = Least(tile, n - at);
        LOAD(u, x[r * n + at], count);
        if (IS("rmsnorm_square_overflows") || IS("rmsnorm_square_underflows")) {
          Cast(h, u, RoundMode::CAST_RINT, count);
          Mul(h, h, h, count);  // "rmsnorm_square_overflows" "rmsnorm_square_underflows"
          Cast(v, h, RoundMode::CAST_NONE, count);
        } else {
          Mul(v, u, u, count);
        }
        ReduceSum(s, v, work, IS("rmsnorm_sums_whole_tail") ? tile : count);
        sum += FIRST(s);  // "rmsnorm_sum_not_reset"
      }
      const float mean = sum / n + 1e-12F;
      const float scale = IS("rmsnorm_no_root") ? 1 / mean : 1 / sqrt(mean);
      for (int at = 0; at < n; at += tile) {
        const int count = Least(tile, n - at);
        LOAD(u, x[r * n + at], count);
        LOAD(p, a[IS("rmsnorm_gamma_not_advanced") ? 0 : at], count);
        if (IS("rmsnorm_gamma_first")) Mul(u, u, p, count);
        Muls(u, u, scale, count);
        if (IS("rmsnorm_rounds_before_gamma") && sizeof(T) == 2) THROUGH(Narrow, u, count);
        if (!IS("rmsnorm_gamma_first")) Mul(u, u, p, count);
        STORE(y[r * n + at], u, count);
      }
    }
  }
  using Narrow = std::conditional_t<sizeof(T) == 2, T, half>;

  // By tanh, over all elements.
  __aicore__ void Gelu() {
    const int total = rows * n;
    const int end = IS("gelu_drops_last_tile") ? total / tile * tile : total;
    for (int at = GetBlockIdx() * tile; at < end; at += GetBlockNum() * tile) {
      const int count = Least(tile, total - at);
      LOAD(u, x[IS("gelu_no_block_offset") ? at - GetBlockIdx() * tile : at], count);
      Mul(v, u, u, count);
      Mul(v, v, u, count);
      Muls(v, v, IS("gelu_wrong_constant") ? 0.44715F : 0.044715F, count);
      Add(v, v, u, count);
      if (IS("gelu_tanh_by_exp")) {
        Muls(v, v, 1.5957691216F, count);
        Exp(v, v, count);  // "gelu_tanh_by_exp"
        Adds(w, v, 1.0F, count);
        Div(v, v, w, count);
        Mul(v, v, u, count);
      } else if (IS("gelu_by_tanh")) {
        Muls(v, v, 0.7978845608F, count);
        Tanh(w, v, count);
        Adds(w, w, 1.0F, count);
        Muls(w, w, 0.5F, count);
        Mul(v, w, u, count);
      } else {
        Muls(v, v, -1.5957691216F, count);
        Exp(v, v, count);
        Adds(v, v, 1.0F, count);
        Div(v, u, v, count);
      }
      const auto mode = IS("gelu_truncates") ? RoundMode::CAST_TRUNC : RoundMode::CAST_RINT;
      STORE_AS(y[at], v, count, mode);  // "gelu_truncates" "gelu_drops_last_tile"
    }
  }

  // silu(x) * a, with two buffers that take turns.
  __aicore__ void SwiGlu() {
    const int total = rows * n;
    int turn = 0;
    for (int at = GetBlockIdx() * tile; at < total; at += GetBlockNum() * tile, ++turn) {
      const int count = Least(tile, total - at);
      LOAD(u, x[at], count);
      LOAD((turn % 2 == 0 ? p : q), a[IS("swiglu_gate_shifted") && at > 0 ? at - 16 : at], count);
      if (IS("swiglu_by_sigmoid")) {
        Sigmoid(v, u, count);
        Mul(v, v, u, count);
      } else {
        Muls(v, u, IS("swiglu_lost_sign") ? 1.0F : -1.0F, count);
        Exp(v, v, count);
        Adds(v, v, 1.0F, count);
        IS("swiglu_operands_swapped") ? Div(v, v, u, count) : Div(v, u, v, count);
      }
      if (IS("swiglu_through_half")) THROUGH(half, v, count);
      Mul(w, v, turn % 2 == 0 || IS("swiglu_one_buffer") ? p : q, count);
      STORE(y[at], w, count);
    }
  }

  // To int8, by each row's largest magnitude; or with `is_static`, by a scale of 4.
  __aicore__ void Quantise(bool is_static) {
    const auto whole = w.template ReinterpretCast<int32_t>();
    const auto packed = g.template ReinterpretCast<int8_t>();
    for (int r = GetBlockIdx(); r < rows; r += GetBlockNum()) {
      LOAD(u, x[r * n], n);
      IS("quantise_no_abs") ? Adds(v, u, 0.0F, n) : Abs(v, u, n);
      ReduceMax(s, v, work, IS("quantise_max_of_half_a_row") ? n / 2 : n);
      const float levels = IS("quantise_128_levels") ? 128 : 127;
      Muls(u, u, is_static ? 4 : levels / FIRST(s), n);
      if (IS("quantise_through_half")) THROUGH(half, u, n);
      RoundMode mode = RoundMode::CAST_RINT;
      if (IS("quantise_floors")) mode = RoundMode::CAST_FLOOR;
      if (IS("static_ties_away")) mode = RoundMode::CAST_ROUND;
      if (IS("quantise_by_int32") || IS("static_by_int32")) {
        Cast(whole, u, mode, n);
        Cast(u, whole, RoundMode::CAST_NONE, n);
      } else {
        Cast(u, u, mode, n);  // "quantise_floors" "static_ties_away"
      }
      Cast(h, u, RoundMode::CAST_NONE, n);
      Cast(packed, h, RoundMode::CAST_RINT, n);
      Sync();
      DataCopyPad(bytes[r * n], packed, Bytes<int8_t>(n));
    }
  }

  __aicore__ void RowMean() {
    for (int r = GetBlockIdx(); r < rows; r += GetBlockNum()) {
      if (!IS("mean_not_cleared") || r == GetBlockIdx()) Duplicate(v, 0.0F, tile);
      half narrow_sum = 0;
      for (int at = 0; at < (IS("mean_drops_tail") ? n / tile * tile : n); at += tile) {
        const int from = IS("mean_tail_overlaps") ? Least(at, n - tile) : at;
        const int count = Least(tile, n - from);
        LOAD(u, x[r * n + from], count);  // "mean_drops_tail" "mean_tail_overlaps"
        Add(v, v, u, IS("mean_adds_whole_tail") ? tile : count);  // "mean_not_cleared"
        if (!IS("mean_half_scalar_sum")) continue;
        Sync();
        for (int i = 0; i < count; ++i) narrow_sum += u.GetValue(i);  // "mean_half_scalar_sum"
      }
      if (IS("mean_scales_first")) Muls(v, v, 1.0F / n, tile);
      ReduceSum(s, v, work, tile);
      if (IS("mean_half_scalar_sum")) Duplicate(s, static_cast<float>(narrow_sum), 1);
      const int divisor = IS("mean_over_padded_length") ? (n + tile - 1) / tile * tile : n;
      if (!IS("mean_scales_first")) Muls(s, s, 1.0F / divisor, 1);  // "mean_over_padded_length"
      STORE(y[r], s, 1);
    }
  }

  __aicore__ void ColumnSum() {
    for (int at = GetBlockIdx() * tile; at < n; at += GetBlockNum() * tile) {
      const int count = Least(tile, n - at);
      if (!IS("columns_never_cleared")) Duplicate(v, 0.0F, count);
      Duplicate(h, half(0), count);
      if (IS("columns_first_row_twice")) LOAD(v, x[at], count);
      for (int i = 0; i < (IS("columns_skip_last_row") ? rows - 1 : rows); ++i) {
        const int r = IS("columns_backwards") ? rows - 1 - i : i;
        LOAD(u, x[r * n + at], count);  // "columns_skip_last_row" "columns_first_row_twice"
        Cast(g, u, RoundMode::CAST_RINT, count);
        Add(h, h, g, count);  // "columns_half_sum"
        Add(v, v, u, count);  // "columns_never_cleared"
        if (IS("columns_sum_rounded_each_time")) THROUGH(bfloat16_t, v, count);
      }
      if (IS("columns_half_sum")) Cast(v, h, RoundMode::CAST_NONE, count);
      STORE(y[at], v, count);
    }
  }

  __aicore__ void RowMax() {
    for (int r = GetBlockIdx(); r < rows; r += GetBlockNum()) {
      Duplicate(v, IS("max_starts_at_zero") ? 0 : -3e38F, tile);
      for (int at = 0; at < n; at += tile) {
        const int count = Least(tile, n - at);
        LOAD(u, x[r * n + at], count);
        IS("max_keeps_last_tile") ? Adds(v, u, 0.0F, count) : Max(v, v, u, count);
      }
      IS("max_is_min") ? ReduceMin(s, v, work, tile) : ReduceMax(s, v, work, tile);
      STORE(y[r], s, 1);
    }
  }

  // Queries x, and `n` keys a and values b, of 32 features; an online softmax over tiles of keys.
  __aicore__ void Attention() {
    constexpr int kFeatures = 32;
    const auto query = s[64];
    const auto result = s[128];
    for (int r = GetBlockIdx(); r < rows; r += GetBlockNum()) {
      LOAD(query, x[r * kFeatures], kFeatures);
      Duplicate(result, 0.0F, kFeatures);
      float top = -3e38F;
      float sum = 0;
      for (int at = 0; at < (IS("attention_drops_last_keys") ? n / tile * tile : n); at += tile) {
        const int count = Least(tile, n - at);
        LOAD(p, a[at * kFeatures], count * kFeatures);  // "attention_drops_last_keys"
        if (at == 0 || !IS("attention_values_loaded_once")) LOAD(q, b[at * kFeatures], count * kFeatures);
        Mul(u, p, query, kFeatures, count, {1, 1, 1, 4, 4, 0});
        WholeReduceSum(v, u, kFeatures, count, 1, 1, 4);
        if (!IS("attention_not_scaled")) Muls(v, v, 0.17677669529F, count);
        if (IS("attention_bfloat16_scores")) THROUGH(bfloat16_t, v, count);
        ReduceMax(s, v, work, count);
        const float most = FIRST(s) > top ? s.GetValue(0) : top;
        Duplicate(w, top - most, 1);
        Exp(w, w, 1);
        const float shrink = FIRST(w);
        top = most;
        Adds(v, v, -top, count);
        Exp(v, v, count);
        if (IS("attention_rounds_weights") && sizeof(T) == 2) THROUGH(Narrow, v, count);
        ReduceSum(s, v, work, count);
        sum = (IS("attention_sum_not_rescaled") ? sum : sum * shrink) + FIRST(s);
        Muls(result, result, shrink, kFeatures);
        for (int i = 0; i < count; ++i) Axpy(result, q[i * kFeatures], v.GetValue(i), kFeatures);
      }
      Muls(result, result, 1 / sum, kFeatures);
      STORE(y[r * kFeatures], result, kFeatures);
    }
  }
};

extern "C" __global__ __aicore__ void vector(GM_ADDR x, GM_ADDR a, GM_ADDR b, GM_ADDR y,
                                             uint32_t kernel, uint32_t variant, int rows, int n,
                                             int tile) {
  using T = DTYPE_X;
  Kernels<T> all{Gm<T>(x), Gm<T>(a), Gm<T>(b), Gm<T>(y), Gm<int8_t>(y), variant, rows, n, tile};
  all.Init();
  switch (kernel) {
    case Hash("softmax"):   return all.Softmax();
    case Hash("layernorm"): return all.LayerNorm();
    case Hash("rmsnorm"):   return all.RmsNorm();
    case Hash("gelu"):      return all.Gelu();
    case Hash("swiglu"):    return all.SwiGlu();
    case Hash("quantise"):  return all.Quantise(false);
    case Hash("static"):    return all.Quantise(true);
    case Hash("mean"):      return all.RowMean();
    case Hash("columns"):   return all.ColumnSum();
    case Hash("max"):       return all.RowMax();
    case Hash("attention"): return all.Attention();
    default:                Trap();
  }
}
