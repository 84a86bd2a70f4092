#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/hazards/hazards.h"
#include "tilebench/toolkit/ascendc/test_chip.h"

namespace tilebench {
namespace {

using AscendC::CubeFormat;
using AscendC::TPosition;
using testing::HasSubstr;

template <typename T, CubeFormat kFormat = CubeFormat::ND>
using InGm = AscendC::MatmulType<TPosition::GM, kFormat, T, /*kTransposes=*/true>;

// A is tensor 0, and the bias follows it; B is tensor 1, and the workspace follows it; C is
// tensor 2.
constexpr int kSecondHalf = TestChip::kTensorBytes / 2;

// Small integers, so that every sum is exact.
template <typename In, typename Out, CubeFormat kFormat = CubeFormat::ND>
class Problem {
 public:
  Problem(const char* device, const AscendC::TCubeTiling& sizes, int variant)
      : chip(device),
        tiling(sizes),
        transposes_a_((variant & 1) != 0),
        transposes_b_((variant & 2) != 0),
        has_bias_((variant & 4) != 0) {
    std::mt19937 random(variant);
    const auto draw = [&] { return static_cast<int>(random() % 5) - 2; };
    for (int k = 0; k < tiling.Ka; ++k) {
      for (int m = 0; m < tiling.M; ++m) A(m, k) = draw();
      for (int n = 0; n < tiling.N; ++n) B(k, n) = draw();
    }
    for (int n = 0; n < tiling.N; ++n) chip.Host<Out>(0)[kBiasStart + n] = has_bias_ ? draw() : 0;
  }

  // In a kernel.
  template <typename Matmul>
  void Bind(Matmul& matmul) const {
    matmul.SetTensorA(chip.Global<In>(0), transposes_a_);
    matmul.SetTensorB(chip.Global<In>(1), transposes_b_);
    if (has_bias_) matmul.SetBias(chip.Global<Out>(0)[kBiasStart]);
  }
  [[nodiscard]] uint8_t* workspace() const { return chip.Host<uint8_t>(1) + kSecondHalf; }

  // Runs the kernel, which must leave `times` the product in C, with no finding.
  void Check(const std::function<void()>& kernel, LaunchKind kind, int times = 1) {
    trace = chip.Run(kernel, {.kind = kind});
    for (const Finding& finding : trace.findings) ADD_FAILURE() << finding.message;
    for (const Finding& finding : FindHazards({&trace, 1})) ADD_FAILURE() << finding.message;
    for (int m = 0; m < tiling.M; ++m) {
      for (int n = 0; n < tiling.N; ++n) {
        float sum = chip.Host<Out>(0)[kBiasStart + n];
        for (int k = 0; k < tiling.Ka; ++k) sum += A(m, k) * B(k, n);
        const Out actual = chip.Host<Out>(2)[IndexOf(m, n, tiling.M, tiling.N, kFractalRows)];
        ASSERT_EQ(actual, times * sum) << m << ", " << n;
      }
    }
  }

  TestChip chip;
  AscendC::TCubeTiling tiling;
  Trace trace;  // of the last Check

 private:
  static constexpr int kBiasStart = kSecondHalf / sizeof(Out);

  static int64_t IndexOf(int row, int column, int rows, int columns, int width = 32 / sizeof(In)) {
    if (kFormat == CubeFormat::ND) return row * columns + column;
    return (column / width * RoundUp(rows, kFractalRows) + row) * width + column % width;
  }
  In& A(int m, int k) {
    return chip.Host<In>(
        0)[transposes_a_ ? IndexOf(k, m, tiling.Ka, tiling.M) : IndexOf(m, k, tiling.M, tiling.Ka)];
  }
  In& B(int k, int n) {
    return chip.Host<In>(
        1)[transposes_b_ ? IndexOf(n, k, tiling.N, tiling.Ka) : IndexOf(k, n, tiling.Ka, tiling.N)];
  }

  bool transposes_a_;
  bool transposes_b_;
  bool has_bias_;
};

template <typename In, typename Out, CubeFormat kFormat = CubeFormat::ND>
void CheckEveryVariant() {
  std::mt19937 random(sizeof(In));
  for (int round = 0; round < 32; ++round) {
    const auto size = [&](int most) { return 1 + static_cast<int>(random() % most); };
    const int most = round % 3 == 0 ? 9 : 70;
    AscendC::TCubeTiling sizes{.M = size(most),
                               .N = size(most),
                               .Ka = size(2 * most),
                               .baseM = 32,
                               .baseN = 32 * size(2),
                               .baseK = 16 * size(2),
                               .iterateOrder = size(2) - 1};
    SCOPED_TRACE(round);
    // The 310P multiplies no float, transposes no A of bytes, and writes whole blocks.
    const bool is_last_device = round / 8 == 3;
    if (is_last_device) sizes.N = RoundUp(sizes.N, 8);
    const int variant = is_last_device && sizeof(In) == 1 ? round & ~1 : round;
    constexpr const char* kDevices[] = {"ascend910b2", "ascend950", "ascend310b",
                                        sizeof(In) == 4 ? "ascend910b2" : "ascend310p"};
    Problem<In, Out, kFormat> problem(kDevices[round / 8], sizes, variant);
    problem.Check(
        [&] {
          AscendC::Matmul<InGm<In, kFormat>, InGm<In, kFormat>, InGm<Out, kFormat>> matmul;
          REGIST_MATMUL_OBJ(nullptr, nullptr, matmul, &problem.tiling);
          problem.Bind(matmul);
          matmul.SetLocalWorkspace(AscendC::LocalTensor<uint8_t>(TPosition::VECCALC, 0, 4096));
          matmul.IterateAll(problem.chip.template Global<Out>(2));
        },
        LaunchKind::kCube);
  }
}

TEST(Matmul, MatchesPlainLoopsForAnyShapeTranspositionAndBias) {
  CheckEveryVariant<half, float>();
  CheckEveryVariant<float, float>();
  CheckEveryVariant<int8_t, int32_t>();
  CheckEveryVariant<half, half, CubeFormat::NZ>();
}

int EventsOn(const Trace& trace, Pipe pipe) {
  return std::ranges::count_if(trace.programs[0].events, [&](const Event& event) {
    return event.pipe == pipe && event.region_count > 0;
  });
}

template <const auto& kConfig>
int CopiesIntoL1(const AscendC::TCubeTiling& tiling, int variant = 0) {
  Problem<half, float> problem("ascend910b2", tiling, variant);
  problem.Check(
      [&] {
        AscendC::Matmul<InGm<half>, InGm<half>, InGm<float>, InGm<float>, kConfig> matmul;
        matmul.Init(&problem.tiling);
        problem.Bind(matmul);
        matmul.IterateAll(problem.chip.Global<float>(2));
      },
      LaunchKind::kCube);
  return EventsOn(problem.trace, Pipe::kMte2);
}

TEST(Matmul, AnyDepthsAndStepsGiveTheProduct) {
  std::mt19937 random(1);
  const auto upto = [&](int most) { return 1 + static_cast<int>(random() % most); };
  for (int round = 0; round < 40; ++round) {
    SCOPED_TRACE(round);
    AscendC::TCubeTiling t{.M = upto(70), .N = upto(70), .Ka = upto(90)};
    t.baseM = t.baseN = t.baseK = 16;
    for (int32_t* step : {&t.stepM, &t.stepN, &t.stepKa, &t.stepKb}) *step = upto(4);
    for (int32_t* buffers : {&t.dbL0A, &t.dbL0B, &t.dbL0C}) *buffers = upto(2);
    t.depthA1 = t.stepM * t.stepKa * upto(2);
    t.depthB1 = t.stepN * t.stepKb * upto(2);
    t.iterateOrder = upto(2) - 1;
    t.isBias = 1;
    CopiesIntoL1<AscendC::CFG_NORM>(t, round);
    CopiesIntoL1<AscendC::CFG_MDL>(t, round);
  }
}

TEST(Matmul, TheTilingSaysWhatStaysInL1) {
  // Three tiles side by side, of four steps each.
  AscendC::TCubeTiling t{.M = 16, .N = 48, .Ka = 64, .baseM = 16, .baseN = 16, .baseK = 16};
  t.stepM = t.stepN = t.stepKa = t.stepKb = t.depthA1 = t.depthB1 = 1;
  EXPECT_EQ(CopiesIntoL1<AscendC::CFG_NORM>(t), 12 + 12);
  t.stepKa = t.depthA1 = 4;
  t.stepKb = t.depthB1 = 2;
  EXPECT_EQ(CopiesIntoL1<AscendC::CFG_NORM>(t), 4 + 12);
  EXPECT_EQ(CopiesIntoL1<AscendC::CFG_MDL>(t), 1 + 6);
}

TEST(Matmul, IterateComputesAndMayAddToTheLastTile) {
  TestChip chip;
  chip.Host<half>(0)[0] = 3;
  chip.Host<half>(0)[1] = 4;
  chip.Host<half>(1)[0] = 5;
  const AscendC::TCubeTiling tiling{.M = 1, .N = 1, .Ka = 1};
  const auto kernel = [&](bool first_accumulates) {
    AscendC::Matmul<InGm<half>, InGm<half>, InGm<float>> matmul;
    matmul.Init(&tiling);
    matmul.SetTensorB(chip.Global<half>(1));
    for (const int part : {0, 1}) {
      matmul.SetTensorA(chip.Global<half>(0)[part]);
      matmul.Iterate(part == 1 || first_accumulates);
    }
    matmul.GetTensorC(chip.Global<float>(2));
  };
  ASSERT_EQ(chip.FirstFinding([&] { kernel(false); }, {LaunchKind::kCube}), "");
  EXPECT_EQ(chip.Host<float>(2)[0], 35);
  EXPECT_THAT(chip.FirstFinding([&] { kernel(true); }, {LaunchKind::kCube}),
              HasSubstr("pass false for the first part"));
}

TEST(Matmul, QuantisesByOneScaleOrByOneForEachColumn) {
  constexpr int kColumns = 20;
  TestChip chip;
  chip.Host<int8_t>(0)[0] = 3;
  for (int n = 0; n < kColumns; ++n) {
    chip.Host<int8_t>(1)[n] = -2;
    chip.Host<uint64_t>(0)[8 + n] = std::bit_cast<uint32_t>(0.25F * n);
  }
  const AscendC::TCubeTiling tiling{.M = 1, .N = kColumns, .Ka = 1, .baseN = 16};
  const auto finding = [&](int scales) {
    const auto kernel = [&] {
      AscendC::Matmul<InGm<int8_t>, InGm<int8_t>, InGm<half>> matmul;
      matmul.Init(&tiling);
      matmul.SetTensorA(chip.Global<int8_t>(0));
      matmul.SetTensorB(chip.Global<int8_t>(1));
      if (scales == 1) matmul.SetQuantScalar(std::bit_cast<uint32_t>(0.5F));
      if (scales > 1) matmul.SetQuantVector(chip.Global<uint64_t>(0)[8]);
      matmul.IterateAll(chip.Global<half>(2));
    };
    return chip.FirstFinding(kernel, {LaunchKind::kCube});
  };
  EXPECT_THAT(finding(0), HasSubstr("needs a scale"));
  for (const int scales : {1, kColumns}) {
    ASSERT_EQ(finding(scales), "");
    for (int n = 0; n < kColumns; ++n) {
      EXPECT_EQ(static_cast<float>(chip.Host<half>(2)[n]), scales == 1 ? -3 : -1.5F * n);
    }
  }
}

TEST(Matmul, OnlyThe950AppliesARelu) {
  static constexpr AscendC::MatmulConfig kWithRelu{.enableRelu = true};
  const auto finding = [](TestChip& chip) {
    chip.Host<half>(0)[0] = 3;
    chip.Host<half>(1)[0] = -1;
    chip.Host<half>(1)[1] = 2;
    const AscendC::TCubeTiling tiling{.M = 1, .N = 8, .Ka = 1};
    const auto kernel = [&] {
      AscendC::Matmul<InGm<half>, InGm<half>, InGm<float>, InGm<float>, kWithRelu> matmul;
      matmul.Init(&tiling);
      matmul.SetTensorA(chip.Global<half>(0));
      matmul.SetTensorB(chip.Global<half>(1));
      matmul.IterateAll(chip.Global<float>(2));
    };
    return chip.FirstFinding(kernel, {LaunchKind::kCube});
  };
  TestChip older;
  EXPECT_THAT(finding(older), HasSubstr("enableRelu"));
  TestChip chip("ascend950");
  ASSERT_EQ(finding(chip), "");
  EXPECT_EQ(chip.Host<float>(2)[0], 0);
  EXPECT_EQ(chip.Host<float>(2)[1], 6);
}

TEST(Matmul, ABatchRepeatsTheMatricesOfItsShorterSide) {
  using Input =
      AscendC::MatmulType<TPosition::GM, CubeFormat::ND, float, false, AscendC::LayoutMode::NORMAL>;
  const AscendC::TCubeTiling tiling{.M = 1, .N = 8, .Ka = 1};
  for (const LaunchKind kind : {LaunchKind::kCube, LaunchKind::kMix}) {
    TestChip chip;
    for (int i = 0; i < 32; ++i) {
      chip.Host<float>(0)[i] = 1 + i;
      chip.Host<float>(1)[i] = 2 * i;
    }
    const auto finding = [&](int count_of_a) {
      const auto kernel = [&] {
        AscendC::Matmul<Input, Input, Input> matmul;
        REGIST_MATMUL_OBJ(nullptr, nullptr, matmul, &tiling);
        if (AscendC::GetSubBlockIdx() == 1) return;
        matmul.SetTensorA(chip.Global<float>(0));
        matmul.SetTensorB(chip.Global<float>(1));
        matmul.SetBias(chip.Global<float>(0));
        if (kind == LaunchKind::kMix) {
          return matmul.IterateBatch(chip.Global<float>(2), count_of_a, 4, false);
        }
        matmul.SetBatchNum(count_of_a, 4);
        matmul.IterateBatch(chip.Global<float>(2), false, 0, false);
      };
      return chip.FirstFinding(kernel, {kind});
    };
    EXPECT_THAT(finding(3), HasSubstr("one divides the other"));
    ASSERT_EQ(finding(2), "");
    for (int i = 0; i < 32; ++i) EXPECT_EQ(chip.Host<float>(2)[i], (i < 16 ? 2 : 4) * i + 1 + i);
  }
}

TEST(Matmul, BothVectorCoresAreServedAndMayAddToOneResult) {
  Problem<half, float> problem("ascend910b2", {.M = 40, .N = 24, .Ka = 50, .baseM = 16}, 4);
  problem.Check(
      [&] {
        AscendC::Matmul<InGm<half>, InGm<half>, InGm<float>> matmul;
        REGIST_MATMUL_OBJ(nullptr, nullptr, matmul, &problem.tiling);
        problem.Bind(matmul);
        const auto c = problem.chip.Global<float>(2);
        // One core asks for three tiles while the other waits for it.
        while (AscendC::GetSubBlockIdx() == 1 && matmul.Iterate()) matmul.GetTensorC(c);
        AscendC::SyncAll();
        matmul.IterateAll(c, /*atomic=*/1);
      },
      LaunchKind::kMix, 3);
}

TEST(Matmul, TilesReachUbPackedOrInPlace) {
  enum Form : uint8_t { kPacked, kStreamed, kWhole };
  for (const Form form : {kPacked, kStreamed, kWhole}) {
    SCOPED_TRACE(form);
    const int base_n = form == kWhole ? 16 : 32;
    Problem<half, float> problem("ascend910b2",
                                 {.M = 40, .N = 24, .Ka = 33, .baseM = 16, .baseN = base_n}, 6);
    const auto kernel = [&] {
      AscendC::TPipe pipe;
      AscendC::Matmul<InGm<half>, InGm<half>,
                      AscendC::MatmulType<TPosition::VECIN, CubeFormat::ND, float>, InGm<float>>
          matmul;
      REGIST_MATMUL_OBJ(&pipe, problem.workspace(), matmul, &problem.tiling);
      if (AscendC::GetSubBlockIdx() == 0) return;
      problem.Bind(matmul);
      AscendC::TQue<TPosition::VECOUT, 1> queue;
      pipe.InitBuffer(queue, 1, 40 * 24 * sizeof(float));
      matmul.SetWorkspace(problem.workspace(), 0);
      if (form == kStreamed) matmul.Iterate<false>();
      const int step = form == kWhole ? 40 : 16;
      for (int row = 0; row < 40; row += step) {
        const auto tile = queue.AllocTensor<float>();
        if (form == kPacked && matmul.Iterate()) matmul.GetTensorC(tile, 0, true);
        if (form == kStreamed) matmul.GetTensorC<false>(tile);
        if (form == kWhole) matmul.IterateAll(tile);
        queue.EnQue(tile);
        AscendC::DataCopy(problem.chip.Global<float>(2)[row * 24], queue.DeQue<float>(),
                          std::min(step, 40 - row) * 24);
        queue.FreeTensor(tile);
      }
    };
    problem.Check(kernel, LaunchKind::kMix);
  }
}

TEST(Matmul, EveryPairingOfIterateAndGetTensorCTakesEachTileOnce) {
  Problem<half, float> problem("ascend910b2", {.M = 40, .N = 24, .Ka = 20, .baseM = 16}, 0);
  const auto kernel = [&] {
    AscendC::Matmul<InGm<half>, InGm<half>, InGm<float>> matmul;
    REGIST_MATMUL_OBJ(nullptr, nullptr, matmul, &problem.tiling);
    problem.Bind(matmul);
    const auto c = problem.chip.Global<float>(2);
    while (matmul.Iterate()) matmul.GetTensorC<false>(c);
    AscendC::PipeBarrier<PIPE_ALL>();
    while (matmul.Iterate<false>()) matmul.GetTensorC<false>(c, /*atomic=*/1);
    matmul.Iterate<false>();
    for (int tile = 0; tile < 3; ++tile) matmul.GetTensorC(c, /*atomic=*/1);
  };
  problem.Check(kernel, LaunchKind::kCube, 3);
}

constexpr AscendC::MatmulConfig kWithoutBias = [] {
  AscendC::MatmulConfig config;
  config.enableSetBias = false;
  return config;
}();

TEST(Matmul, HeedsTheTieModeOfHf32AndAConfigurationWithoutBias) {
  for (const int ties_away : {0, 1}) {
    TestChip chip;
    const float last_place = std::ldexp(1.0F, -chip.device.hf32_fraction_bits);
    chip.Host<float>(0)[0] = 1 + last_place / 2;
    chip.Host<float>(1)[0] = 1;
    const AscendC::TCubeTiling tiling{.M = 1, .N = 1, .Ka = 1};
    const auto kernel = [&] {
      AscendC::Matmul<InGm<float>, InGm<float>, InGm<float>, InGm<float>, kWithoutBias> matmul;
      matmul.Init(&tiling);
      matmul.SetTensorA(chip.Global<float>(0));
      matmul.SetTensorB(chip.Global<float>(1));
      matmul.SetBias(chip.Global<float>(1));
      matmul.SetHF32(true, ties_away);
      matmul.IterateAll(chip.Global<float>(2));
    };
    ASSERT_EQ(chip.FirstFinding(kernel, {.kind = LaunchKind::kCube}), "");
    EXPECT_EQ(chip.Host<float>(2)[0], 1 + ties_away * last_place);
  }
}

TEST(Matmul, RefusesWhatAChipWouldNotDo) {
  TestChip chip;
  using Plain = AscendC::MatmulType<TPosition::GM, CubeFormat::ND, half>;
  const auto finding = [&](bool transposes) {
    const AscendC::TCubeTiling tiling{.M = 16, .N = 16, .Ka = 16};
    return chip.FirstFinding([&] {
      AscendC::Matmul<Plain, Plain, Plain> matmul;
      matmul.Init(&tiling);
      matmul.SetTensorA(chip.Global<half>(0));
      matmul.SetTensorB(chip.Global<half>(1), transposes);
      matmul.IterateAll(UbTensor<half>(0), /*atomic=*/1);
    });
  };
  EXPECT_THAT(finding(true), HasSubstr("set ISTRANS"));
  EXPECT_THAT(finding(false), HasSubstr("an atomic C is in UB"));
}

TEST(Matmul, MisuseIsNamed) {
  const auto finding = [](const AscendC::TCubeTiling& tiling, LaunchKind kind, bool iterates) {
    TestChip chip;
    return chip.FirstFinding(
        [&] {
          AscendC::Matmul<InGm<half>, InGm<half>, InGm<float>> matmul;
          if (kind == LaunchKind::kMix && AscendC::GetSubBlockIdx() == 1) return;
          REGIST_MATMUL_OBJ(nullptr, nullptr, matmul, &tiling);
          matmul.SetTensorA(chip.Global<half>(0));
          matmul.SetTensorB(chip.Global<half>(1));
          if (iterates) matmul.Iterate();
          matmul.GetTensorC(chip.Global<float>(2));
        },
        {.kind = kind});
  };
  const AscendC::TCubeTiling sound{.M = 512, .N = 256, .Ka = 16};
  AscendC::TCubeTiling vast = sound;
  vast.baseM = 512;
  EXPECT_EQ(finding(sound, LaunchKind::kCube, true), "");
  EXPECT_THAT(finding(sound, LaunchKind::kCube, false), HasSubstr("no tile to take"));
  EXPECT_THAT(finding(sound, LaunchKind::kVector, true), HasSubstr("needs a cube core"));
  EXPECT_THAT(finding(sound, LaunchKind::kMix, true), HasSubstr("returned before this line"));
  EXPECT_THAT(finding({}, LaunchKind::kCube, true), HasSubstr("never set"));
  EXPECT_THAT(finding(vast, LaunchKind::kCube, true), HasSubstr("bytes of L0C"));
}

TEST(Matmul, AConfigurationHasTheVendorsFields) {
  namespace options = AscendC::matmul_options;
  constexpr AscendC::MatmulConfig kListed{false, false, true, 16, 32, 64};
  EXPECT_EQ(AscendC::GetMatmulApiTiling(kListed).baseN, 32);
  constexpr auto kJoined = AscendC::GetMMConfig<AscendC::MatmulConfigMode::CONFIG_MDL>(
      options::MatmulBiasParams{false}, AscendC::MatmulShapeParams{.basicK = 48});
  EXPECT_TRUE(kJoined.doMultiDataLoad);
  EXPECT_FALSE(kJoined.enableSetBias);
  EXPECT_EQ(kJoined.basicK, 48);
}

TEST(Matmul, AConstantTilingIgnoresTheBufferingOfAHostsWithOtherBlocks) {
  static constexpr AscendC::MatmulConfig kFillsL0A{.basicM = 256, .basicN = 128, .basicK = 128};
  using In = AscendC::MatmulType<TPosition::GM, CubeFormat::ND, half>;
  using Out = AscendC::MatmulType<TPosition::GM, CubeFormat::ND, float>;
  static constexpr auto kConstant = AscendC::GetMatmulApiTiling<In, In, Out, Out>(kFillsL0A);
  TestChip chip;
  const auto finding = [&](int base_k) {
    AscendC::TCubeTiling tiling{
        .M = 256, .N = 128, .Ka = 128, .baseM = 256, .baseN = 128, .baseK = base_k};
    tiling.dbL0A = tiling.dbL0B = 2;
    tiling.depthA1 = tiling.depthB1 = tiling.stepM = tiling.stepN = 1;
    tiling.stepKa = tiling.stepKb = 1;
    const auto kernel = [&] {
      AscendC::Matmul<In, In, Out, Out, kConstant> product;
      product.Init(&tiling);
      product.SetTensorA(chip.Global<half>(0));
      product.SetTensorB(chip.Global<half>(1));
      product.IterateAll(chip.Global<float>(2));
    };
    return chip.FirstFinding(kernel, {.kind = LaunchKind::kCube});
  };
  EXPECT_EQ(finding(64), "");
  EXPECT_THAT(finding(128), testing::HasSubstr("131072 bytes of L0A"));
}

void OwnCopy() {}

TEST(Matmul, WhatIsNotEmulatedCompilesAndFailsByName) {
  static constexpr AscendC::MatmulConfig kPartial{.intraBlockPartSum = true};
  using Plain = AscendC::MatmulType<TPosition::GM, CubeFormat::ND, half>;
  using Bytes = AscendC::MatmulType<TPosition::GM, CubeFormat::ND, int8_t>;

  TestChip chip;
  const auto finding = [&](auto product) {
    const AscendC::TCubeTiling tiling{.M = 16, .N = 16, .Ka = 16};
    return chip.FirstFinding(
        [&] {
          product.Init(&tiling);
          product.IterateAll(chip.Global<half>(2));
        },
        {LaunchKind::kCube});
  };
  using testing::HasSubstr;
  EXPECT_THAT(finding(AscendC::Matmul<Plain, Plain, Plain, Plain, kPartial>()),
              HasSubstr("intraBlockPartSum"));
  EXPECT_THAT(finding(AscendC::Matmul<Plain, Bytes, Plain>()), HasSubstr("of these types"));
  using Callbacks = AscendC::MatmulCallBackFunc<nullptr, OwnCopy>;
  EXPECT_THAT(finding(AscendC::Matmul<Plain, Plain, Plain, Plain, AscendC::CFG_NORM, Callbacks>()),
              HasSubstr("callbacks"));
  EXPECT_THAT(
      chip.FirstFinding([] { AscendC::Matmul<Plain, Plain, Plain>().SetAntiQuantScalar(1, 2); }),
      HasSubstr("does not emulate SetAntiQuantScalar"));
}

}  // namespace
}  // namespace tilebench
