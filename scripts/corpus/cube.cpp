// The corpus's matrix product: y = x a', for x of `rows` by `n` and a of 32 by `n`, into float32.
#include "switches.h"

extern "C" __global__ __aicore__ void cube(GM_ADDR x, GM_ADDR a, GM_ADDR /*b*/, GM_ADDR y,
                                           uint32_t /*kernel*/, uint32_t variant, int rows, int n,
                                           int tile) {
  using T = DTYPE_X;
  constexpr int kRows = 16, kColumns = 32, kMost = 256, kPerBlock = 32 / sizeof(T);
  TPipe pipe;
  const auto left = Buffer<T, TPosition::A1>(pipe, kRows * kMost);
  const auto right = Buffer<T, TPosition::B1>(pipe, kColumns * kMost);
  const auto l0a = Buffer<T, TPosition::A2>(pipe, kRows * kMost);
  const auto l0b = Buffer<T, TPosition::B2>(pipe, kColumns * kMost);
  const auto sums = Buffer<float, TPosition::CO1>(pipe, kRows * kColumns);
  const auto block_of = [&](int height, int count) {
    return Nd2NzParams(1, height, count, 0, n, height, 1, 0);
  };
  if (IS("matmul_hf32")) SetHF32Mode(true);
  for (int r = GetBlockIdx() * kRows; r < rows; r += GetBlockNum() * kRows) {
    const bool splits = IS("matmul_atomic_parts") || IS("matmul_parts_overwrite");
    for (int at = 0; at < (IS("matmul_drops_k_tail") ? n / tile * tile : n); at += tile) {
      const int count = Least(tile, n - at);
      const int row = IS("matmul_no_row_offset") ? 0 : r;
      DataCopy(left, Gm<T>(x)[row * n + at], block_of(kRows, count));  // "matmul_no_row_offset" "matmul_drops_k_tail"
      DataCopy(right, Gm<T>(a)[IS("matmul_k_not_advanced") ? 0 : at], block_of(kColumns, count));
      Sync();
      LoadData(l0a, left, LoadData2DParams(0, count / kPerBlock, 1, 0, 0, false, 0));
      if (!IS("matmul_l0b_not_reloaded") || count == tile) {
        LoadData(l0b, right, LoadData2DParams(0, 2 * count / kPerBlock, 1, 0, 0, false, 0));
      }
      Sync();
      bool starts = at == 0 || splits || IS("matmul_restarts_each_step");
      if (IS("matmul_sums_not_reset") && r >= GetBlockNum() * kRows) starts = false;
      const MmadParams step(kRows, kColumns, count, 0, false, starts);
      Mmad(sums, l0a, l0b, step);  // "matmul_restarts_each_step" "matmul_sums_not_reset" "matmul_hf32" "matmul_l0b_not_reloaded"
      Sync();
      const bool is_last = at + tile >= (IS("matmul_drops_k_tail") ? n / tile * tile : n);
      if (!splits && !is_last) continue;
      if (IS("matmul_atomic_parts") && at > 0) SetAtomicAdd<float>();
      const FixpipeParamsV220 out(kColumns, kRows, kRows, kColumns, IS("matmul_stray_relu"));
      Fixpipe(Gm<float>(y)[r * kColumns], sums, out);  // "matmul_parts_overwrite" "matmul_stray_relu"
      SetAtomicNone();
      Sync();
    }
  }
  SetHF32Mode(false);
}
