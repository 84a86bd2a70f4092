#include <gmock/gmock.h>

#include "tilebench/chip/timing/timing.h"
#include "tilebench/toolkit/ascendc/test_chip.h"
#include "tiling/tiling_api.h"

namespace tilebench {
namespace {

using namespace AscendC;  // NOLINT(google-build-using-namespace)
using ScratchTensor = LocalTensor<uint8_t>;

struct Bounds {
  uint32_t max = 0;
  uint32_t min = 0;
};

// Results go to slots 0 to 2, and sources are 3 and 4. The scratch takes the slots after them.
template <typename T>
LocalTensor<T> Slot(int slot) {
  return UbTensor<T>(slot);
}

// Whether the call draws a finding about its scratch, and its time.
std::pair<bool, double> RunWithScratch(uint32_t bytes,
                                       const std::function<void(const ScratchTensor&)>& call) {
  static TestChip chip;
  const Trace trace = chip.Run([&] {
    Duplicate(Slot<half>(3), half(1), kSlotBytes);
    TPipe pipe;
    TBuf<> slots;
    TBuf<> scratch;
    pipe.InitBuffer(slots, 5 * kSlotBytes);
    pipe.InitBuffer(scratch, bytes);
    call(scratch.Get<uint8_t>());
  });
  const bool overflows = std::ranges::any_of(trace.findings, [](const Finding& finding) {
    return finding.kind == FindingKind::kBufferOverflow;
  });
  return {overflows, TotalMicroseconds(TimeLaunches({&trace, 1}, chip.device).warm)};
}

// The least size passes and a block less is caught. The greatest is as quick as any more.
void ExpectBounds(const Bounds& bounds, const std::function<void(const ScratchTensor&)>& call) {
  ASSERT_LE(bounds.min, bounds.max);
  EXPECT_FALSE(RunWithScratch(bounds.min, call).first);
  if (bounds.min > 0) {
    EXPECT_TRUE(RunWithScratch(bounds.min - kBlockBytes, call).first);
  }
  EXPECT_EQ(RunWithScratch(bounds.max, call), RunWithScratch(6 * kSlotBytes, call));
}

// Calls `Function(arguments..., max, min)`.
#define BOUNDS(Function, ...)                      \
  [&] {                                            \
    Bounds bounds;                                 \
    Function(__VA_ARGS__, bounds.max, bounds.min); \
    return bounds;                                 \
  }()

#define EXPECT_BOUNDS(bounds, ...)                                                             \
  {                                                                                            \
    SCOPED_TRACE(#__VA_ARGS__);                                                                \
    ExpectBounds(bounds, [&]([[maybe_unused]] const ScratchTensor& scratch) { __VA_ARGS__; }); \
  }

template <typename T>
class ScratchSizes : public testing::Test {};
using HalfAndFloat = testing::Types<half, float>;
TYPED_TEST_SUITE(ScratchSizes, HalfAndFloat);

TYPED_TEST(ScratchSizes, AgreeWithTheElementwiseCalls) {
  using T = TypeParam;
  constexpr int kCount = 1000;
  const ge::Shape shape({10, kCount / 10});
#define OF_ONE(Name)                                                       \
  EXPECT_BOUNDS(BOUNDS(Get##Name##MaxMinTmpSize, shape, sizeof(T), false), \
                Name(Slot<T>(0), Slot<T>(3), scratch, kCount))
  // clang-format off
  OF_ONE(Acos) OF_ONE(Acosh) OF_ONE(Asin) OF_ONE(Asinh) OF_ONE(Atan) OF_ONE(Atanh) OF_ONE(Ceil)
  OF_ONE(Cos) OF_ONE(Cosh) OF_ONE(Digamma) OF_ONE(Erf) OF_ONE(Erfc) OF_ONE(Floor) OF_ONE(Frac)
  OF_ONE(Lgamma) OF_ONE(Log) OF_ONE(Log10) OF_ONE(Log2) OF_ONE(Sigmoid) OF_ONE(Sign) OF_ONE(Sin)
  OF_ONE(Sinh) OF_ONE(Tan) OF_ONE(Tanh) OF_ONE(Trunc);
  // clang-format on
#undef OF_ONE
  const auto d = [] { return Slot<T>(0); };
  const auto a = [] { return Slot<T>(3); };
  EXPECT_BOUNDS(BOUNDS(GetExpMaxMinTmpSize, shape, sizeof(T), false),
                Exp<T, 8>(d(), a(), scratch, kCount));
  EXPECT_BOUNDS(BOUNDS(GetGeluMaxMinTmpSize, shape, sizeof(T)),
                FasterGeluV2<T, true>(d(), a(), scratch, kCount));
  EXPECT_BOUNDS(BOUNDS(GetFmodMaxMinTmpSize, shape, sizeof(T), false),
                Fmod(d(), a(), a(), scratch, kCount));
  EXPECT_BOUNDS(BOUNDS(GetGeGLUMaxMinTmpSize, shape, sizeof(T), false),
                GeGLU(d(), a(), a(), scratch, kCount));
  EXPECT_BOUNDS(BOUNDS(GetSwiGLUMaxMinTmpSize, shape, sizeof(T)),
                SwiGLU(d(), a(), a(), 1, scratch, kCount));
  EXPECT_BOUNDS(BOUNDS(GetAxpyMaxMinTmpSize, shape, sizeof(T), false),
                Axpy(d(), a(), T(1), scratch, kCount));
  EXPECT_BOUNDS(BOUNDS(GetPowerMaxMinTmpSize, shape, ge::Shape({1}), false, sizeof(T), false),
                Power(d(), a(), T(2), scratch, kCount));

  uint32_t nodes = 0;
  uint32_t extra = 0;
  GetTanhTmpBufferFactorSize(sizeof(T), nodes, extra);
  EXPECT_EQ(nodes * sizeof(T) * kCount + extra,
            BOUNDS(GetTanhMaxMinTmpSize, shape, sizeof(T), false).max);
}

TYPED_TEST(ScratchSizes, AgreeWithTheCallsOnMatrices) {
  using T = TypeParam;
  constexpr uint32_t kRows = 20;
  constexpr uint32_t kColumns = 160;
  constexpr uint32_t kSize = sizeof(T);
  const ge::Shape shape({kRows, kColumns});
  const uint32_t sizes[] = {kRows, kColumns};
  const uint32_t column[] = {kRows, 1};
  const platform_ascendc::PlatformAscendC& chip =
      *platform_ascendc::PlatformAscendCManager::GetInstance();
  const ge::DataType type = kSize == 2 ? ge::DT_FLOAT16 : ge::DT_FLOAT;
  const auto d = [] { return Slot<T>(0); };
  const auto a = [] { return Slot<T>(3); };
  EXPECT_BOUNDS(BOUNDS(GetReduceMaxMaxMinTmpSize, shape, type, ReducePattern::AR, true, false),
                ReduceMax<T, AscendC::Pattern::Reduce::AR>(d(), a(), scratch, sizes, true));
  EXPECT_BOUNDS(
      BOUNDS(GetReduceSumMaxMinTmpSize, shape, ge::DT_FLOAT, ReducePattern::RA, true, false),
      ReduceSum<float, AscendC::Pattern::Reduce::RA>(Slot<float>(0), Slot<float>(3), scratch, sizes,
                                                     true));
  EXPECT_BOUNDS(BOUNDS(GetSumMaxMinTmpSize, kColumns, kSize, false),
                Sum(d(), a(), scratch, {kRows, kColumns, kColumns}));
  EXPECT_BOUNDS(BOUNDS(GetMeanMaxMinTmpSize, kColumns, kSize, 4, false),
                Mean<T, float>(d(), a(), scratch, {kRows, kColumns, kColumns}));
  EXPECT_BOUNDS(BOUNDS(GetCumSumMaxMinTmpSize, shape, kSize, true, false),
                CumSum(d(), Slot<T>(1), a(), scratch, {kRows, kColumns}));
  EXPECT_BOUNDS(BOUNDS(GetBroadCastMaxMinTmpSize, chip, ge::Shape({kRows, 1}), shape, kSize, false),
                Broadcast<T, 2, 1>(d(), a(), sizes, column, scratch));
  EXPECT_BOUNDS(
      BOUNDS(GetSelectMaxMinTmpSize, shape, ge::Shape({1}), kSize, ge::Shape({kRows, 192}), 1,
             false),
      Select<T, uint8_t, false>(d(), a(), T(0), Slot<uint8_t>(4), scratch, {kRows, kColumns, 192}));
  EXPECT_BOUNDS(BOUNDS(GetDropOutMaxMinTmpSize, shape, kSize, false),
                DropOut(d(), a(), Slot<uint8_t>(4), scratch, 0.5, {kRows, kColumns, kColumns}));
  EXPECT_BOUNDS(BOUNDS(GetAscendDequantMaxMinTmpSize, shape, 4),
                AscendDequant(Slot<float>(0), Slot<int32_t>(3), Slot<float>(4), scratch,
                              DequantParams{kRows, kColumns, kColumns}));
  EXPECT_BOUNDS(BOUNDS(GetTopKMaxMinTmpSize, chip, kColumns, kRows, false, false,
                       TopKMode::TOPK_NORMAL, true, kSize),
                TopK(d(), Slot<int32_t>(1), a(), Slot<int32_t>(4), Slot<bool>(4), scratch, 4, {},
                     {kRows, kColumns, kColumns}));
}

TYPED_TEST(ScratchSizes, AgreeWithTheCallsThatTakeATiling) {
  using T = TypeParam;
  constexpr uint32_t kRows = 20;
  constexpr uint32_t kColumns = 160;
  constexpr uint32_t kSize = sizeof(T);
  const ge::Shape shape({kRows, kColumns});
  const ge::Shape batch({2, kRows / 2, kColumns});
  const ge::Shape padded_batch({2, kRows / 2, kColumns, kColumns});
  const auto slot = Slot<T>;
  EXPECT_BOUNDS((Bounds{GetSoftMaxMaxTmpSize(shape, kSize, false),
                        GetSoftMaxMinTmpSize(shape, kSize, false)}),
                {
                  SoftMaxTiling tiling;
                  SoftMaxTilingFunc(shape, kSize, scratch.GetSize(), tiling);
                  SoftMax(slot(0), slot(3), scratch, tiling);
                });
  EXPECT_BOUNDS((Bounds{GetSoftMaxGradMaxTmpSize(shape, kSize, false, false),
                        GetSoftMaxGradMinTmpSize(shape, kSize, false, false)}),
                {
                  SoftMaxTiling tiling;
                  SoftMaxGradTilingFunc(shape, kSize, scratch.GetSize(), tiling);
                  SoftmaxGrad(slot(0), slot(3), slot(4), scratch, tiling);
                });
  EXPECT_BOUNDS(BOUNDS(GetRmsNormMaxMinTmpSize, batch, kSize), {
    RmsNormTiling tiling;
    GetRmsNormTilingInfo(batch, batch, scratch.GetSize(), kSize, tiling);
    RmsNorm(slot(0), slot(3), slot(4), scratch, T(1), tiling);
  });
  EXPECT_BOUNDS(BOUNDS(GetLayerNormMaxMinTmpSize, padded_batch, kSize, true), {
    LayerNormTiling tiling;
    GetLayerNormNDTilingInfo(padded_batch, scratch.GetSize(), kSize, true, tiling);
    LayerNorm<T, true>(slot(0), slot(1), slot(2), slot(3), slot(4), slot(4), scratch, T(1), tiling);
  });
  EXPECT_BOUNDS(BOUNDS(GetLayerNormMaxMinTmpSize, shape, kSize, false, true, false), {
    LayerNormSeparateTiling tiling;
    GetLayerNormNDTilingInfo(shape, scratch.GetSize(), kSize, false, true, tiling);
    LayerNorm(slot(0), Slot<float>(1), Slot<float>(2), slot(3), slot(4), slot(4), 1, scratch,
              {kRows, kColumns, kColumns}, tiling);
  });
}

TYPED_TEST(ScratchSizes, AgreeWithTheOtherNormalisations) {
  using T = TypeParam;
  constexpr uint32_t kSize = sizeof(T);
  const ge::Shape matrix({20, 160});
  const ge::Shape batch({2, 10, 160});
  const ge::Shape padded_batch({2, 10, 160, 160});
  const ge::Shape planes({2, 6, 5, 7});
  const auto slot = Slot<T>;
  const auto floats = Slot<float>;
  EXPECT_BOUNDS(BOUNDS(GetDeepNormMaxMinTmpSize, batch, kSize, false, false), {
    DeepNormTiling tiling;
    GetDeepNormTilingInfo(batch, batch, scratch.GetSize(), kSize, false, false, tiling);
    DeepNorm(slot(0), slot(1), slot(2), slot(3), slot(3), slot(4), slot(4), scratch, T(1), T(1),
             tiling);
  });
  EXPECT_BOUNDS(BOUNDS(GetLayerNormGradMaxMinTmpSize, ge::Shape({2, 5, 160, 160}), kSize, false), {
    LayerNormGradTiling tiling;
    GetLayerNormGradNDTilingInfo(ge::Shape({2, 5, 160, 160}), scratch.GetSize(), kSize, false,
                                 tiling);
    LayerNormGrad(slot(0), slot(1), slot(3), slot(3), slot(4), slot(4), slot(4), scratch, T(1),
                  tiling);
  });
  EXPECT_BOUNDS(BOUNDS(GetLayerNormGradBetaMaxMinTmpSize, padded_batch, kSize, false), {
    LayerNormGradBetaTiling tiling;
    GetLayerNormGradBetaNDTilingInfo(padded_batch, scratch.GetSize(), kSize, false, tiling);
    LayerNormGradBeta(slot(0), slot(1), slot(3), slot(4), scratch, tiling);
  });
  EXPECT_BOUNDS(BOUNDS(GetBatchNormMaxMinTmpSize, batch, batch, kSize, false), {
    BatchNormTiling tiling{.originalBLength = 2, .meanVarSize = 1600};
    GetBatchNormNDTilingInfo(batch, batch, scratch.GetSize(), kSize, false, tiling);
    BatchNorm(slot(0), slot(1), slot(2), slot(3), slot(4), slot(4), scratch, T(1), tiling);
  });
  EXPECT_BOUNDS(BOUNDS(GetGroupNormMaxMinTmpSize, planes, kSize, false, 3), {
    GroupNormTiling tiling;
    GetGroupNormNDTilingInfo(planes, scratch.GetSize(), kSize, false, 3, tiling);
    GroupNorm(slot(0), slot(1), slot(2), slot(3), slot(4), slot(4), scratch, T(1), tiling);
  });
  EXPECT_BOUNDS(BOUNDS(GetNormalizeMaxMinTmpSize, matrix, kSize, kSize, false, true, false),
                Normalize(slot(0), floats(1), floats(4), floats(4), slot(3), slot(4), slot(4),
                          scratch, 1, {20, 160, 160}));
  EXPECT_BOUNDS(BOUNDS(GetWelfordUpdateMaxMinTmpSize, ge::Shape({1, 800}), kSize, 4, false, false),
                WelfordUpdate(floats(0), floats(1), floats(4), floats(4), slot(3), scratch,
                              {1, 800, 800, 1}));
  EXPECT_BOUNDS(BOUNDS(GetWelfordFinalizeMaxMinTmpSize, ge::Shape({800}), 4, false),
                WelfordFinalize(floats(0), floats(1), floats(3), floats(4), scratch, {1, 800}));
  EXPECT_BOUNDS(BOUNDS(GetAscendQuantMaxMinTmpSize, matrix, kSize),
                AscendQuant(Slot<int8_t>(0), slot(3), scratch, 1, 0, 3200));
  EXPECT_BOUNDS(BOUNDS(GetPadMaxMinTmpSize, ge::Shape({16, 31}), kSize),
                Pad(slot(0), slot(3), {0, 1, 0}, scratch, {16, 31}));
  EXPECT_BOUNDS(BOUNDS(GetReduceXorSumMaxMinTmpSize, matrix, 2, false),
                ReduceXorSum(Slot<int16_t>(0), Slot<int16_t>(3), Slot<int16_t>(4), scratch, 3200));
}

TEST(RowTilers, AgreeWithSoftmaxFlashV3) {
  const ge::Shape shape({8, 512});
  Bounds bounds;
  GetSoftMaxFlashV3MaxMinTmpSize(shape, 2, 4, bounds.max, bounds.min, false);
  EXPECT_BOUNDS(bounds, {
    SoftMaxTiling tiling;
    SoftMaxFlashV3TilingFunc(shape, 2, 4, scratch.GetSize(), tiling, false);
    const auto unused = Slot<float>(4);
    SoftmaxFlashV3(Slot<half>(0), Slot<float>(1), Slot<float>(2), Slot<float>(4), Slot<half>(3),
                   unused, unused, unused, unused, scratch, tiling, {8, 512, 8, 512});
  });
}

TEST(RowTilers, FillTheHostsClassAsTheKernelsStruct) {
  const ge::Shape shape({2, 50, 128});
  optiling::SoftMaxTiling tiling;
  SoftMaxTilingFunc(shape, 4, 20 * GetSoftMaxMinTmpSize(shape, 4, false), tiling);
  SoftMaxTiling plain;
  ASSERT_EQ(tiling.GetDataSize(), sizeof(plain));
  tiling.SaveToBuffer(&plain, sizeof(plain));
  EXPECT_EQ(std::tuple(plain.srcM, plain.srcK, plain.splitM, plain.rangeM, plain.tailM),
            std::tuple(100, 128, 16, 6, 4));
  EXPECT_FALSE(IsBasicBlockInSoftMax(tiling));
}

}  // namespace
}  // namespace tilebench
