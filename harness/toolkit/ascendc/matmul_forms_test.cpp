// A Matmul's callbacks, its batches, and products that cores share.

#include "tilebench/toolkit/ascendc/test_matmul.h"

namespace tilebench {
namespace {

using AscendC::CubeFormat;
using AscendC::LayoutMode;
using AscendC::TPosition;
using testing::HasSubstr;

// `info` is the pitch of the rows, and `data` the elements to skip.
template <int kBaseRows>
void CopyInWithGaps(const AscendC::LocalTensor<int8_t>& to, const void* matrix, int row, int column,
                    int rows, int columns, uint64_t info, uint64_t data) {
  AscendC::GlobalTensor<half> from;
  from.SetGlobalBuffer(static_cast<half*>(const_cast<void*>(matrix)));
  AscendC::DataCopy(to.ReinterpretCast<half>(), from[data + row * kBaseRows * info + column * 32],
                    WholeToNz(rows, columns, info));
}

void CopyOutShifted(const void* to, const AscendC::LocalTensor<int8_t>& sums, const void* told,
                    uint64_t /*info*/, uint64_t data) {
  const auto& tile = *static_cast<const AscendC::matmul_options::DataCopyOutParams*>(told);
  AscendC::GlobalTensor<float> c;
  c.SetGlobalBuffer(static_cast<float*>(const_cast<void*>(to)) + data);
  AscendC::FixpipeParamsV220 params;
  params.nSize = tile.oriNSize;
  params.mSize = tile.burstLen / 2;
  params.srcStride = RoundUp(params.mSize, 16);
  params.dstStride = tile.dstStride;
  params.unitFlag = tile.enUnitFlag ? 3 : 0;
  AscendC::Fixpipe(c, sums.ReinterpretCast<float>(), params);
}

template <const auto& kConfig>
std::string RunWithCallbacks(FormsChip& chip, const AscendC::TCubeTiling& tiling, LaunchKind kind) {
  using Copies =
      AscendC::MatmulCallBackFunc<CopyOutShifted, CopyInWithGaps<16>, CopyInWithGaps<32>>;
  const auto kernel = [&] {
    AscendC::Matmul<HalvesInGm, HalvesInGm, FloatsInGm, FloatsInGm, kConfig, Copies> matmul;
    REGIST_MATMUL_OBJ(nullptr, nullptr, matmul, &tiling);
    if (AscendC::GetSubBlockIdx() == 1) return;
    matmul.SetUserDefInfo(100);
    matmul.SetSelfDefineData(8);
    matmul.SetTensorA(chip.Global<half>(0));
    matmul.SetTensorB(chip.Global<half>(1));
    matmul.IterateAll(chip.Global<float>(2));
  };
  return chip.Outcome(kernel, kind);
}

TEST(MatmulCallbacks, MoveEveryBlock) {
  AscendC::TCubeTiling in_steps = kSmallTiles;
  in_steps.stepM = in_steps.stepN = in_steps.stepKb = 1;
  in_steps.depthA1 = in_steps.depthB1 = in_steps.stepKa = 2;
  for (const LaunchKind kind : {LaunchKind::kCube, LaunchKind::kMix}) {
    FormsChip norm;
    ASSERT_EQ(RunWithCallbacks<AscendC::CFG_NORM>(norm, kSmallTiles, kind), "");
    norm.ExpectProduct(kSmallTiles, {100, 1, 8}, {100, 1, 8}, {48, 1, 8});
    FormsChip mdl;
    ASSERT_EQ(RunWithCallbacks<AscendC::CFG_MDL>(mdl, in_steps, kind), "");
    mdl.ExpectProduct(kSmallTiles, {100, 1, 8}, {100, 1, 8}, {48, 1, 8});
  }
  FormsChip coupled("ascend310b");
  EXPECT_THAT(RunWithCallbacks<AscendC::CFG_NORM>(coupled, kSmallTiles, LaunchKind::kCube),
              HasSubstr("cannot take callbacks"));
}

// Two batches of 2 x 3 matrices. A has one matrix for every three of B.
AscendC::TCubeTiling TilingOfHeads() {
  AscendC::TCubeTiling t{.M = 5, .N = 8, .Ka = 20};
  t.ALayoutInfoB = t.BLayoutInfoB = t.CLayoutInfoB = 2;
  t.ALayoutInfoN = t.BLayoutInfoN = t.CLayoutInfoN = 2;
  t.ALayoutInfoG = 1;
  t.BLayoutInfoG = t.CLayoutInfoG = 3;
  t.ALayoutInfoS = t.CLayoutInfoS1 = t.M;
  t.BLayoutInfoS = t.CLayoutInfoS2 = t.N;
  t.ALayoutInfoD = t.BLayoutInfoD = t.Ka;
  return t;
}

// Matrix `index`, of s x d, in a tensor of two batches of `heads`.
Strided MatrixIn(LayoutMode layout, int heads, int s, int d, int index) {
  if (layout == LayoutMode::BSNGD) {
    return {heads * d, 1, (index / heads * s * heads + index % heads) * d};
  }
  if (layout == LayoutMode::SBNGD) return {2 * heads * d, 1, index * d};
  return {d, 1, index * s * d};
}

template <LayoutMode kIn, LayoutMode kOut>
std::string RunBatches(FormsChip& chip, const AscendC::TCubeTiling& t, int count_of_a, int takes) {
  static constexpr AscendC::MatmulConfig kConfig = AscendC::GetNormalConfig(false, true);
  using In = AscendC::MatmulType<TPosition::GM, CubeFormat::ND, half, true, kIn>;
  using Out = AscendC::MatmulType<TPosition::GM, CubeFormat::ND, float, false, kOut>;
  return chip.Outcome([&] {
    AscendC::Matmul<In, In, Out, FloatsInGm, kConfig> matmul;
    REGIST_MATMUL_OBJ(nullptr, nullptr, matmul, &t);
    if (AscendC::GetSubBlockIdx() == 1) return;
    matmul.SetTensorA(chip.Global<half>(0));
    matmul.SetTensorB(chip.Global<half>(1), true);
    matmul.SetWorkspace(chip.Global<float>(2));
    matmul.template IterateNBatch<false>(2, count_of_a, 6, false);
    for (int batch = 0; batch < takes; ++batch) {
      EXPECT_EQ(matmul.template GetBatchTensorC<false>(count_of_a, 6).GetPhyAddr(),
                chip.Host<float>(2) + batch * 6 * t.M * t.N);
    }
  });
}

template <LayoutMode kIn, LayoutMode kOut>
void CheckLayouts() {
  FormsChip chip;
  const AscendC::TCubeTiling t = TilingOfHeads();
  ASSERT_EQ((RunBatches<kIn, kOut>(chip, t, 2, 2)), "");
  for (int index = 0; index < 12; ++index) {
    const Strided b = MatrixIn(kIn, 6, t.N, t.Ka, index);
    chip.ExpectProduct(t, MatrixIn(kIn, 2, t.M, t.Ka, index / 3), {1, b.row, b.first},
                       MatrixIn(kOut, 6, t.M, t.N, index));
  }
}

TEST(MatmulBatches, MatchPlainLoopsInEveryLayout) {
  CheckLayouts<LayoutMode::BSNGD, LayoutMode::BNGS1S2>();
  CheckLayouts<LayoutMode::SBNGD, LayoutMode::BSNGD>();
  CheckLayouts<LayoutMode::BNGS1S2, LayoutMode::SBNGD>();
}

TEST(MatmulBatches, MisuseIsNamed) {
  const auto outcome = [](const AscendC::TCubeTiling& t, int count_of_a = 2, int takes = 0) {
    FormsChip chip;
    return RunBatches<LayoutMode::BSNGD, LayoutMode::BNGS1S2>(chip, t, count_of_a, takes);
  };
  const auto with = [](int32_t AscendC::TCubeTiling::*field, int value) {
    AscendC::TCubeTiling t = TilingOfHeads();
    t.*field = value;
    return t;
  };
  EXPECT_THAT(outcome(TilingOfHeads(), 2, 3), HasSubstr("no batch to take"));
  EXPECT_THAT(outcome(TilingOfHeads(), 3), HasSubstr("at most N * G"));
  EXPECT_THAT(outcome(TilingOfHeads(), 1), HasSubstr("differ otherwise"));
  EXPECT_THAT(outcome(with(&AscendC::TCubeTiling::BLayoutInfoD, 0)), HasSubstr("not positive"));
  EXPECT_THAT(outcome(with(&AscendC::TCubeTiling::CLayoutInfoG, 1)), HasSubstr("sums over its G"));
  EXPECT_THAT(outcome(with(&AscendC::TCubeTiling::Ka, 4096)), HasSubstr("of A and B in L1"));
}

// Both vector cores add the product to C, and then read it.
template <bool kIsShared, bool kIsDualMaster>
std::string RunSharedProduct(FormsChip& chip, bool both_ask = true) {
  static constexpr AscendC::MatmulConfig kConfig{.doNorm = true,
                                                 .enableMixDualMaster = kIsDualMaster};
  using In =
      AscendC::MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::NONE, kIsShared>;
  return chip.Outcome([&] {
    AscendC::Matmul<In, In, FloatsInGm, FloatsInGm, kConfig> matmul;
    REGIST_MATMUL_OBJ(nullptr, nullptr, matmul, &kSmallTiles);
    if (!both_ask && AscendC::GetSubBlockIdx() == 1) return;
    matmul.SetTensorA(chip.Global<half>(0));
    matmul.SetTensorB(chip.Global<half>(1));
    matmul.IterateAll(chip.Global<float>(2), /*atomic=*/1);
    AscendC::DataCopy(UbTensor<float>(0), chip.Global<float>(2), kElementsOfC);
  });
}

TEST(MatmulSharing, OneProductServesBothVectorCores) {
  for (const auto run : {RunSharedProduct<true, false>, RunSharedProduct<true, true>}) {
    FormsChip chip;
    ASSERT_EQ(run(chip, true), "");
    chip.ExpectProduct(kSmallTiles, {64}, {48}, {48});
  }
  FormsChip chip;
  EXPECT_THAT((RunSharedProduct<true, false>(chip, false)), HasSubstr("deadlock"));
  EXPECT_THAT((RunSharedProduct<false, true>(chip)), HasSubstr("IBSHARE on both"));
}

}  // namespace
}  // namespace tilebench
