// C = A B' by the Matmul class, for row-major A [m, k] and B [n, k].
#define ASCENDC_CUBE_ONLY
#include "common.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

#ifdef __DAV_C310__
constexpr uint32_t kConstantBaseM = 256;
#else
constexpr uint32_t kConstantBaseM = 128;
#endif
constexpr uint32_t kBaseK = 64;

constexpr MatmulApiStaticTiling ConstantTiling(bool unit_flag) {
  MatmulConfig config = GetMMConfig<MatmulConfigMode::CONFIG_MDL>(
      MatmulShapeParams{.basicM = kConstantBaseM, .basicN = 256, .basicK = kBaseK});
  config.enUnitFlag = unit_flag;
  return GetMatmulApiTiling(config);
}
constexpr MatmulApiStaticTiling kConstant = ConstantTiling(false);
constexpr MatmulApiStaticTiling kConstantWithUnitFlag = ConstantTiling(true);

// The cores form a grid of parts, down C first. If that does not reach the bottom, they pass again.
template <const auto& kConfig, typename Rung>
__aicore__ void Multiply(const Rung& rung, GM_ADDR a, GM_ADDR b, GM_ADDR c) {
  TCubeTiling tiling{};
  tiling.M = rung.m;
  tiling.N = rung.n;
  tiling.Ka = rung.k;
  tiling.baseM = rung.base_m;
  tiling.baseN = rung.base_n;
  tiling.baseK = kBaseK;
  tiling.stepM = tiling.stepN = tiling.dbL0C = 1;
  tiling.stepKa = rung.step_a;
  tiling.stepKb = rung.step_b;
  tiling.depthA1 = rung.l1_buffers * rung.step_a;
  tiling.depthB1 = rung.l1_buffers * rung.step_b;
  tiling.dbL0A = tiling.dbL0B = 2;

  using Plain = MatmulType<TPosition::GM, CubeFormat::ND, half>;
  TPipe pipe;
  Matmul<Plain, MatmulType<TPosition::GM, CubeFormat::ND, half, true>, Plain, Plain, kConfig>
      product;
  product.Init(&tiling, &pipe);
  const uint32_t grid_rows = GetBlockNum() / Pieces(rung.n, rung.core_n);
  const uint32_t left = GetBlockIdx() / grid_rows * rung.core_n;
  for (uint32_t top = GetBlockIdx() % grid_rows * rung.core_m; top < rung.m;
       top += grid_rows * rung.core_m) {
    product.SetTail(Least(rung.core_m, rung.m - top), Least(rung.core_n, rung.n - left));
    product.SetTensorA(Global<half>(a)[top * rung.k]);
    product.SetTensorB(Global<half>(b)[left * rung.k], true);
    product.IterateAll(Global<half>(c)[top * rung.n + left]);
  }
  product.End();
}

// 0 is the Norm template, 1 is MDL, and 2 is MDL with a constant tiling.
template <int kTemplate>
__global__ __aicore__ void matmul_class_rung(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR tiling) {
  GET_TILING_DATA(rung, tiling);
  if constexpr (kTemplate == 0) {
    Multiply<CFG_NORM>(rung, a, b, c);
  } else if constexpr (kTemplate == 1) {
    Multiply<CFG_MDL>(rung, a, b, c);
  } else if (rung.unit_flag) {
    Multiply<kConstantWithUnitFlag>(rung, a, b, c);
  } else {
    Multiply<kConstant>(rung, a, b, c);
  }
}
