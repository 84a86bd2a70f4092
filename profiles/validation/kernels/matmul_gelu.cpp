// C = GELU(A B'). The cube hands each tile to its two vector cores, half of the rows to each,
// through GM or, with kDirect, straight into their UB.
#include "matmul.h"

namespace {

constexpr uint8_t kWithinBlock = 2;
constexpr uint16_t kTileReady = 0;
constexpr uint16_t kUbFree = 1;

// x / (1 + exp(-2 u)), which is the tanh form with u = sqrt(2 / pi) (x + 0.044715 x^3).
__aicore__ void GeluByExp(const LocalTensor<float>& y, const LocalTensor<float>& x, int32_t count) {
  const auto then = [] { AscendC::PipeBarrier<PIPE_V>(); };
  AscendC::Mul(y, x, x, count);
  then();
  AscendC::Muls(y, y, 0.044715f, count);
  then();
  AscendC::Adds(y, y, 1.0f, count);
  then();
  AscendC::Mul(y, y, x, count);
  then();
  AscendC::Muls(y, y, -1.5957691f, count);
  then();
  AscendC::Exp(y, y, count);
  then();
  AscendC::Adds(y, y, 1.0f, count);
  then();
  AscendC::Div(y, x, y, count);
}

#ifdef __DAV_C310__
constexpr AscendC::FixpipeConfig kRowsToUb = {AscendC::CO2Layout::ROW_MAJOR, true};

__aicore__ void DrainToUb(const Tile& tile, const LocalTensor<float>& sums) {
  AscendC::FixpipeParamsArch3510<AscendC::CO2Layout::ROW_MAJOR> drain;
  drain.mSize = drain.srcStride = tile.rows;
  drain.nSize = drain.dstStride = tile.columns;
  drain.dualDstCtl = 1;
  drain.unitFlag = 3;
  LocalTensor<float> x(TPosition::VECIN, 0, tile.rows / 2 * tile.columns);
  AscendC::CrossCoreWaitFlag<kWithinBlock, PIPE_FIX>(kUbFree);
  AscendC::Fixpipe<float, float, kRowsToUb>(x, sums, drain);
}
#else
__aicore__ void DrainToUb(const Tile& tile, const LocalTensor<float>& sums);
#endif

template <bool kDirect, typename Rung>
__aicore__ void Activate(const Rung& rung, GM_ADDR c) {
  constexpr uint32_t kPerBlock = 32 / sizeof(float);
  if (kDirect) AscendC::CrossCoreSetFlag<kWithinBlock, PIPE_V>(kUbFree);
  ForEachTile(rung, AscendC::GetBlockIdx() / 2, [&](const Tile& tile) {
    const uint32_t rows = tile.rows / 2;
    const uint32_t count = rows * tile.columns;
    const uint32_t gap = (rung.n - tile.columns) / kPerBlock;
    const auto c_gm =
        Global<float>(c)[(tile.row + AscendC::GetSubBlockIdx() * rows) * rung.n + tile.column];
    LocalTensor<float> x(TPosition::VECIN, 0, count);
    LocalTensor<float> y(TPosition::VECOUT, count * sizeof(float), count);

    AscendC::CrossCoreWaitFlag<kWithinBlock>(kTileReady);
    if (!kDirect) {
      AscendC::DataCopy(x, c_gm, AscendC::DataCopyParams(rows, tile.columns / kPerBlock, gap, 0));
      Order<HardEvent::MTE2_V>();
    }
    GeluByExp(y, x, count);
    if (kDirect) AscendC::CrossCoreSetFlag<kWithinBlock, PIPE_V>(kUbFree);
    Order<HardEvent::V_MTE3>();
    AscendC::DataCopy(c_gm, y, AscendC::DataCopyParams(rows, tile.columns / kPerBlock, 0, gap));
    AscendC::PipeBarrier<PIPE_ALL>();
  });
}

}  // namespace

template <bool kDirect>
__global__ __aicore__ void matmul_gelu_rung(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR tiling) {
  GET_TILING_DATA(rung, tiling);
  if ASCEND_IS_AIV {
    return Activate<kDirect>(rung, c);
  }
  Multiply(rung, a, b, [&](const Tile& tile, const LocalTensor<float>& sums) {
    if constexpr (kDirect) {
      DrainToUb(tile, sums);
    } else {
      DrainToGm<float>(rung, c, tile, sums);
    }
    AscendC::CrossCoreSetFlag<kWithinBlock, PIPE_FIX>(kTileReady);
  });
  if (kDirect) AscendC::CrossCoreWaitFlag<kWithinBlock>(kUbFree);
}
