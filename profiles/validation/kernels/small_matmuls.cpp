// Many small products, each by one call of the Matmul class.
#define ASCENDC_CUBE_ONLY
#include "common.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

struct BatchTiling {
  uint32_t matrices;
  uint32_t per_core;
  uint32_t words[sizeof(TCubeTiling) / 4];  // read, and then replaced by what they would hold
};

extern "C" __global__ __aicore__ void small_matmuls(GM_ADDR a, GM_ADDR b, GM_ADDR y,
                                                    GM_ADDR address) {
  constexpr uint32_t kM = 256, kN = 32, kK = 256;
  const auto* batch = reinterpret_cast<__gm__ BatchTiling*>(address);
  TCubeTiling tiling;
  for (uint32_t i = 0; i < sizeof tiling / 4; ++i) {
    reinterpret_cast<uint32_t*>(&tiling)[i] = batch->words[i];
  }
  // The measured tiler's choice is not published. These base sizes fill L0A twice.
  tiling.usedCoreNum = 1;
  tiling.M = tiling.singleCoreM = kM;
  tiling.N = tiling.singleCoreN = tiling.baseN = kN;
  tiling.Ka = tiling.Kb = tiling.singleCoreK = kK;
  tiling.baseM = tiling.baseK = 128;
  tiling.stepM = tiling.stepN = 1;
  tiling.stepKa = tiling.stepKb = tiling.depthB1 = 2;
  tiling.depthA1 = 4;
  tiling.dbL0A = tiling.dbL0B = 2;
  tiling.dbL0C = 1;

  using Halves = MatmulType<TPosition::GM, CubeFormat::ND, half>;
  TPipe pipe;
  Matmul<Halves, Halves, MatmulType<TPosition::GM, CubeFormat::ND, float>> product;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);
  const uint32_t first = GetBlockIdx() * batch->per_core;
  const uint32_t end = Least(first + batch->per_core, batch->matrices);
  for (uint32_t i = first; i < end; ++i) {
    product.SetTensorA(Global<half>(a)[i * kM * kK]);
    product.SetTensorB(Global<half>(b)[i * kK * kN]);
    product.IterateAll(Global<float>(y)[i * kM * kN]);
    product.End();
  }
}
