// z = x + y. Rows are split evenly over the cores, and the buffers lie where the tiling says.
#include "common.h"

extern "C" __global__ __aicore__ void add_rung(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR tiling) {
  GET_TILING_DATA(rung, tiling);
  auto x_gm = Global<half>(x);
  auto y_gm = Global<half>(y);
  auto z_gm = Global<half>(z);
  if (rung.bypass_l2) {
    x_gm.SetL2CacheHint(AscendC::CacheMode::CACHE_MODE_DISABLE);
    y_gm.SetL2CacheHint(AscendC::CacheMode::CACHE_MODE_DISABLE);
  }
  const uint32_t block = AscendC::GetBlockIdx();
  const uint32_t begin = PartStart(rung.rows, AscendC::GetBlockNum(), block) * rung.columns;
  const uint32_t end = PartStart(rung.rows, AscendC::GetBlockNum(), block + 1) * rung.columns;

  FreeFlags<HardEvent::V_MTE2> inputs(rung.buffers);
  FreeFlags<HardEvent::MTE3_V> outputs(rung.buffers);
  for (uint32_t at = begin, turn = 0; at < end; at += rung.tile) {
    const uint32_t count = Least(rung.tile, end - at);
    LocalTensor<half> x_ub(TPosition::VECCALC, rung.x_at[turn], count);
    LocalTensor<half> y_ub(TPosition::VECCALC, rung.y_at[turn], count);
    LocalTensor<half> z_ub(TPosition::VECCALC, rung.z_at[turn], count);

    inputs.Acquire(turn);
    AscendC::DataCopy(x_ub, x_gm[at], count);
    AscendC::DataCopy(y_ub, y_gm[at], count);
    Order<HardEvent::MTE2_V>();
    outputs.Acquire(turn);
    if (rung.scalar) {
      Order<HardEvent::V_S>();
      for (uint32_t i = 0; i < count; ++i) {
        const float sum =
            static_cast<float>(x_ub.GetValue(i)) + static_cast<float>(y_ub.GetValue(i));
        z_ub.SetValue(i, static_cast<half>(sum));
      }
      Order<HardEvent::S_V>();
    } else {
      AscendC::Add(z_ub, x_ub, y_ub, count);
    }
    inputs.Release(turn);
    Order<HardEvent::V_MTE3>();
    AscendC::DataCopy(z_gm[at], z_ub, count);
    outputs.Release(turn);
    if (++turn == rung.buffers) turn = 0;
  }
  inputs.Close();
  outputs.Close();
}
