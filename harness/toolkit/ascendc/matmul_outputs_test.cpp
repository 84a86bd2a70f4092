// A Matmul's results other than a whole C: triangles, split channels, single steps and L0C.

#include <algorithm>

#include "tilebench/toolkit/ascendc/test_matmul.h"

namespace tilebench {
namespace {

using AscendC::CubeFormat;
using AscendC::TPosition;
using testing::HasSubstr;

// In a kernel.
template <typename Matmul>
void StartSmallTiles(const FormsChip& chip, Matmul& matmul) {
  matmul.Init(&kSmallTiles);
  matmul.SetTensorA(chip.Global<half>(0));
  matmul.SetTensorB(chip.Global<half>(1));
}

float PartOfProduct(const FormsChip& chip, int m, int n, int first_k = 0, int end_k = 64) {
  float sum = 0;
  for (int k = first_k; k < end_k; ++k) {
    sum += chip.Host<half>(0)[m * 64 + k] * chip.Host<half>(1)[k * 48 + n];
  }
  return sum;
}

template <const auto& kConfig, typename... Types>
struct PolicyOfOurOwn : AscendC::Impl::Detail::MatmulPolicy<kConfig, Types...> {};

TEST(MatmulOutputs, ATriangleLeavesTheOtherTilesAlone) {
  const auto outcome = []<template <const auto&, typename...> class Policy>(FormsChip & chip) {
    std::fill_n(chip.Host<float>(2), kElementsOfC, 0.5F);
    return chip.Outcome(
        [&] {
          AscendC::Matmul<HalvesInGm, HalvesInGm, FloatsInGm, FloatsInGm, AscendC::CFG_NORM,
                          AscendC::MatmulCallBackFunc<>, Policy>
              matmul;
          StartSmallTiles(chip, matmul);
          matmul.IterateAll(chip.Global<float>(2));
        },
        LaunchKind::kCube);
  };
  FormsChip upper;
  FormsChip lower;
  ASSERT_EQ(outcome.operator()<AscendC::Impl::Detail::TrianUpperMatmulPolicy>(upper), "");
  ASSERT_EQ(outcome.operator()<AscendC::Impl::Detail::TrianLowerMatmulPolicy>(lower), "");
  for (int i = 0; i < kElementsOfC; ++i) {
    const int below = i / 48 / 16 - i % 48 / 32;
    const float sum = PartOfProduct(upper, i / 48, i % 48);
    ASSERT_EQ(upper.Host<float>(2)[i], below <= 0 ? sum : 0.5F) << i;
    ASSERT_EQ(lower.Host<float>(2)[i], below >= 0 ? sum : 0.5F) << i;
  }
  EXPECT_THAT(outcome.operator()<PolicyOfOurOwn>(upper),
              HasSubstr("MatmulPolicy of the kernel's own"));
}

TEST(MatmulOutputs, SplitChannelsAreEightWide) {
  static constexpr AscendC::MatmulConfig kSplit{.doNorm = true, .isEnableChannelSplit = true};
  const auto outcome = []<CubeFormat kFormat>(FormsChip& chip) {
    return chip.Outcome(
        [&] {
          AscendC::Matmul<HalvesInGm, HalvesInGm,
                          AscendC::MatmulType<TPosition::GM, kFormat, float>, FloatsInGm, kSplit>
              matmul;
          StartSmallTiles(chip, matmul);
          matmul.IterateAll(chip.Global<float>(2));
        },
        LaunchKind::kCube);
  };
  FormsChip chip;
  ASSERT_EQ(outcome.operator()<CubeFormat::NZ>(chip), "");
  for (int i = 0; i < kElementsOfC; ++i) {
    const int m = i / 48;
    const int n = i % 48;
    ASSERT_EQ(chip.Host<float>(2)[(n / 8 * 48 + m) * 8 + n % 8], PartOfProduct(chip, m, n)) << i;
  }
  EXPECT_THAT(outcome.operator()<CubeFormat::ND>(chip), HasSubstr("in NZ"));
}

TEST(MatmulOutputs, PartialOutputGivesEachStepByItself) {
  static constexpr AscendC::MatmulConfig kPartial{.doMultiDataLoad = true, .isPartialOutput = true};
  FormsChip chip;
  int pieces = 0;
  ASSERT_EQ(chip.Outcome(
                [&] {
                  AscendC::Matmul<HalvesInGm, HalvesInGm, FloatsInGm, FloatsInGm, kPartial> matmul;
                  StartSmallTiles(chip, matmul);
                  while (matmul.Iterate())
                    matmul.GetTensorC(chip.Global<float>(2)[512 * pieces++], 0, true);
                },
                LaunchKind::kCube),
            "");
  EXPECT_EQ(pieces, 3 * 2 * 2);
  for (int i = 0; i < 4 * 512; ++i) {
    const int k = i / 512 % 2 * 32;
    ASSERT_EQ(chip.Host<float>(2)[i],
              PartOfProduct(chip, i / 1024 * 16 + i % 512 / 32, i % 32, k, k + 32))
        << i;
  }
}

TEST(MatmulOutputs, StayInTheKernelsOwnL0C) {
  static constexpr AscendC::MatmulConfig kNoUnitFlag{.doNorm = true, .enUnitFlag = false};
  const auto outcome = [](FormsChip& chip, bool waits) {
    return chip.Outcome(
        [&] {
          AscendC::TPipe pipe;
          AscendC::TQue<TPosition::CO1, 1> queue;
          pipe.InitBuffer(queue, 1, 128 << 10);
          AscendC::Matmul<HalvesInGm, HalvesInGm,
                          AscendC::MatmulType<TPosition::CO1, CubeFormat::NZ, float>, FloatsInGm,
                          kNoUnitFlag>
              matmul;
          StartSmallTiles(chip, matmul);
          matmul.SetTail(16);
          auto sums = queue.AllocTensor<float>();
          for (int tile = 0; tile < 2; ++tile) matmul.Iterate(false, sums[tile * 16 * 32]);
          if (waits) {
            queue.EnQue(sums);
            sums = queue.DeQue<float>();
          }
          AscendC::Fixpipe(chip.Global<float>(2), sums,
                           AscendC::FixpipeParamsV220(48, 16, 16, 48, false));
          queue.FreeTensor(sums);
          matmul.End();
        },
        LaunchKind::kCube);
  };
  FormsChip chip;
  ASSERT_EQ(outcome(chip, true), "");
  chip.ExpectProduct({.M = 16, .N = 48, .Ka = 64}, {64}, {48}, {48});
  EXPECT_THAT(outcome(chip, false), HasSubstr("missing_sync"));
}

}  // namespace
}  // namespace tilebench
