// Eight int8 products of 1024 x 1024 by 1024 x 8192. The cube cores hand each tile through a
// workspace to their vector cores, which scale it and apply a GELU.
#define ASCENDC_CUBE_ONLY
#include "lib/matmul_intf.h"
#include "pieces.h"

struct GroupedTiling {
  uint32_t depth;  // tiles that a cube core may be ahead
  uint32_t vectors;
  uint32_t step_ka;
};

constexpr uint32_t kGroups = 8, kRows = 1024, kK = 1024, kN = 8192;
constexpr uint32_t kTileN = 256, kBlockN = 1024, kStrip = 24;
#ifdef __DAV_C310__
constexpr uint32_t kTileM = 256;
#else
constexpr uint32_t kTileM = 128;
#endif
constexpr uint16_t kReady = 5, kTaken = 3;

// Calls visit(group, row, column) for each of this core's blocks of four tiles.
template <typename Visit>
__aicore__ void ForEachBlock(const Visit& visit) {
  constexpr uint32_t kAcross = kN / kBlockN;
  const uint32_t per_group = kRows / kTileM * kAcross;
  for (uint32_t block = get_block_idx(); block < kGroups * per_group; block += GetBlockNum()) {
    visit(block / per_group, block / kAcross * kTileM, block % kAcross * kBlockN);
  }
}

__aicore__ inline GlobalTensor<int32_t> Slot(const GroupedTiling& t, GM_ADDR workspace,
                                             uint32_t tile) {
  const uint32_t slot = get_block_idx() + tile % t.depth * GetBlockNum();
  return Global<int32_t>(workspace)[slot * kTileM * kTileN];
}

__aicore__ void Multiply(const GroupedTiling& t, TPipe& pipe, GM_ADDR a, GM_ADDR b,
                         GM_ADDR workspace) {
  TCubeTiling tiling{};
  tiling.M = kRows;
  tiling.N = kN;
  tiling.Ka = tiling.Kb = tiling.singleCoreK = kK;
  tiling.singleCoreM = kTileM;
  tiling.singleCoreN = kBlockN;
  tiling.stepM = tiling.stepN = tiling.dbL0C = 1;
  tiling.stepKa = t.step_ka;
  tiling.depthA1 = 2 * t.step_ka;
  tiling.stepKb = 4;
  tiling.depthB1 = 8;
  tiling.dbL0A = tiling.dbL0B = 2;
  using Sums = MatmulType<TPosition::GM, CubeFormat::ND, int32_t>;
  static constexpr MatmulApiStaticTiling kConfig = [] {
    MatmulConfig config = GetMMConfig<MatmulConfigMode::CONFIG_MDL>(
        MatmulShapeParams{.basicM = kTileM, .basicN = kTileN, .basicK = 128});
    config.enUnitFlag = true;
    return GetMatmulApiTiling(config);
  }();
  MatmulImpl<MatmulType<TPosition::GM, CubeFormat::ND, int8_t>,
             MatmulType<TPosition::GM, CubeFormat::NZ, int8_t>, Sums, Sums, kConfig>
      product;
  product.Init(&tiling, &pipe);
  uint32_t tile = 0;
  ForEachBlock([&](uint32_t group, uint32_t row, uint32_t column) {
    product.SetOrgShape(kRows, kN, kK);
    product.SetSingleShape(kTileM, kBlockN, kK);
    product.SetTensorA(Global<int8_t>(a)[row * kK]);
    product.SetTensorB(Global<int8_t>(b)[(group * kN + column) * kK]);
    for (; product.Iterate(); ++tile) {
      if (tile >= t.depth) CrossCoreWaitFlag(kTaken);
      product.GetTensorC(Slot(t, workspace, tile), 0, true);
      CrossCoreSetFlag<2, PIPE_FIX>(kReady);
    }
  });
  for (uint32_t i = 0; i < t.depth; ++i) CrossCoreWaitFlag(kTaken);
  product.End();
}

class Epilogue {
 public:
  __aicore__ Epilogue(const GroupedTiling& tiling, TPipe& pipe, GM_ADDR scales, GM_ADDR y)
      : t_(tiling), scales_(scales), y_(Global<half>(y)) {
    pipe.InitBuffer(column_scales_, 2, kTileN * sizeof(float));
    pipe.InitBuffer(row_scales_, 2, kStrip * sizeof(float));
    pipe.InitBuffer(in_, 2, kStrip * kTileN * sizeof(int32_t));
    pipe.InitBuffer(out_, 2, kStrip * kTileN * sizeof(half));
    pipe.InitBuffer(work_, 4 * kStrip * kTileN * sizeof(float));
  }

  __aicore__ void Run(GM_ADDR workspace) {
    uint32_t tile = 0;
    uint32_t strip = 0;
    ForEachBlock([&](uint32_t group, uint32_t row, uint32_t block_column) {
      for (uint32_t column = block_column; column < block_column + kBlockN; column += kTileN) {
        LoadPiece<float>(column_scales_, scales_, group * kN + column, kTileN);
        const LocalTensor<float> scales = column_scales_.DeQue<float>();
        const GlobalTensor<int32_t> sums = Slot(t_, workspace, tile++);
        CrossCoreWaitFlag(kReady);
        for (uint32_t top = 0; top < kTileM; top += kStrip) {
          if (strip++ % t_.vectors != GetSubBlockIdx()) continue;
          Finish(sums[top * kTileN], scales, row + top, column, Least(kStrip, kTileM - top));
        }
        column_scales_.FreeTensor(scales);
        CrossCoreSetFlag<2, PIPE_MTE2>(kTaken);
      }
    });
  }

 private:
  __aicore__ void Finish(const GlobalTensor<int32_t>& from, const LocalTensor<float>& scales,
                         uint32_t row, uint32_t column, uint32_t rows) {
    constexpr uint32_t kSize = kStrip * kTileN;
    const uint32_t count = rows * kTileN;
    const LocalTensor<float> values = work_.Get<float>(), factors = values[kSize];
    const LocalTensor<uint8_t> scratch = values[2 * kSize].ReinterpretCast<uint8_t>();
    LocalTensor<int32_t> sums = in_.AllocTensor<int32_t>();
    DataCopy(sums, from, count);
    in_.EnQue(sums);
    LoadPiece<float>(row_scales_, scales_, kGroups * kN + row, rows);
    const LocalTensor<float> of_rows = row_scales_.DeQue<float>();
    const uint32_t wide[] = {rows, kTileN}, narrow[] = {rows, 1};
    Broadcast<float, 2, 1>(factors, of_rows, wide, narrow, scratch);
    row_scales_.FreeTensor(of_rows);
    sums = in_.DeQue<int32_t>();
    AscendDequant(values, sums, scales, scratch, DequantParams{rows, kTileN, kTileN});
    in_.FreeTensor(sums);
    PipeBarrier<PIPE_V>();
    Mul(factors, values, factors, count);
    PipeBarrier<PIPE_V>();
    FasterGelu(values, factors, scratch, count);
    PipeBarrier<PIPE_V>();
    LocalTensor<half> result = out_.AllocTensor<half>();
    Cast(result, values, RoundMode::CAST_NONE, count);
    out_.EnQue(result);
    result = out_.DeQue<half>();
    DataCopyPad(y_[row * kN + column], result,
                DataCopyExtParams(rows, kTileN * sizeof(half), 0, (kN - kTileN) * sizeof(half), 0));
    out_.FreeTensor(result);
  }

  const GroupedTiling t_;
  GM_ADDR scales_;  // of each group's columns, and then of the rows
  GlobalTensor<half> y_;
  InputQueue column_scales_, row_scales_, in_;
  OutputQueue out_;
  TBuf<> work_;
};

extern "C" __global__ __aicore__ void grouped_matmul(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR y,
                                                     GM_ADDR workspace, GM_ADDR tiling) {
  const GroupedTiling t = *reinterpret_cast<__gm__ GroupedTiling*>(tiling);
  TPipe pipe;
  if ASCEND_IS_AIC {
    Multiply(t, pipe, a, b, workspace);
  } else {
    Epilogue(t, pipe, c, y).Run(workspace);
  }
}
