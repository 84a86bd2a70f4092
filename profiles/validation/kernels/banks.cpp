// A thousand float32 Adds of 64 repeats, with the operands where the tiling says.
#include "common.h"

extern "C" __global__ __aicore__ void banks_rung(GM_ADDR tiling) {
  GET_TILING_DATA(rung, tiling);
  constexpr uint32_t kRepeats = 64;
  constexpr uint64_t kLanes = 64;
  LocalTensor<float> x(TPosition::VECCALC, rung.x_offset, kRepeats * kLanes);
  LocalTensor<float> y(TPosition::VECCALC, rung.y_offset, kRepeats * kLanes);
  LocalTensor<float> z(TPosition::VECCALC, rung.z_offset, kRepeats * kLanes);
  const AscendC::BinaryRepeatParams strides(1, rung.x_block_stride, 1, 8, rung.x_repeat_stride, 8);
  for (int i = 0; i < 1000; ++i) AscendC::Add(z, x, y, kLanes, kRepeats, strides);
}
