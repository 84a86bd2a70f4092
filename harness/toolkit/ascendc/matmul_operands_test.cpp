// A Matmul's operands outside GM, sparse, or of int4.

#include <algorithm>

#include "tilebench/toolkit/ascendc/test_matmul.h"

namespace tilebench {
namespace {

using AscendC::CubeFormat;
using AscendC::TPosition;
using testing::HasSubstr;

// In a kernel: this vector core's own A, from GM.
AscendC::LocalTensor<half> OwnAInUb(const FormsChip& chip, int count = kElementsOfA) {
  const AscendC::LocalTensor<half> a(TPosition::VECOUT, 0, count);
  AscendC::DataCopy(a, chip.Global<half>(0)[AscendC::GetSubBlockIdx() * kElementsOfA], count);
  return a;
}

void ExpectOneProductForEachCore(const FormsChip& chip, Strided b = {48}) {
  for (const int core : {0, 1}) {
    chip.ExpectProduct(kSmallTiles, {64, 1, core * kElementsOfA}, b, {48, 1, core * kElementsOfC});
  }
}

TEST(MatmulOperands, ASparseBKeepsTwoOfEveryFour) {
  constexpr AscendC::TCubeTiling kTiling{
      .M = 20, .N = 80, .Ka = 192, .baseM = 32, .baseN = 64, .baseK = 128};
  constexpr int kIndices = 1 << 16;
  FormsChip chip;
  std::mt19937 random(2);
  const auto draw = [&] { return static_cast<int8_t>(random() % 7 - 3); };
  int8_t* const a = chip.Host<int8_t>(0);
  std::generate_n(a, 20 * 192, draw);
  std::fill_n(chip.Host<uint8_t>(1) + kIndices, 80 * 192 / 8, 0);
  std::vector<int> expected(20 * 80);
  for (int n = 0; n < 80; ++n) {
    for (int kept = 0; kept < 96; ++kept) {
      const int8_t value = chip.Host<int8_t>(1)[n * 96 + kept] = draw();
      const int index = kept % 2 + random() % 2;
      chip.Host<uint8_t>(1)[kIndices + (kept / 32 * 80 + n) * 8 + kept % 32 / 4] |= index
                                                                                    << kept % 4 * 2;
      for (int m = 0; m < 20; ++m) {
        expected[m * 80 + n] += value * a[m * 192 + kept / 2 * 4 + kept % 2 + index];
      }
    }
  }
  ASSERT_EQ(chip.Outcome(
                [&] {
                  AscendC::Matmul<AscendC::MatmulType<TPosition::GM, CubeFormat::ND, int8_t>,
                                  AscendC::SparseMatmulType<TPosition::GM, TPosition::GM,
                                                            CubeFormat::ND, int8_t, true>,
                                  AscendC::MatmulType<TPosition::GM, CubeFormat::ND, int32_t>>
                      matmul;
                  matmul.Init(&kTiling);
                  matmul.SetTensorA(chip.Global<int8_t>(0));
                  matmul.SetTensorB(chip.Global<int8_t>(1), true);
                  matmul.SetSparseIndex(chip.Global<uint8_t>(1)[kIndices]);
                  matmul.IterateAll(chip.Global<int32_t>(2));
                },
                LaunchKind::kCube),
            "");
  EXPECT_EQ(std::vector(chip.Host<int>(2), chip.Host<int>(2) + 20 * 80), expected);
}

TEST(MatmulOperands, ComeFromUb) {
  const auto outcome = [](FormsChip& chip, int count, bool waits) {
    return chip.Outcome([&] {
      AscendC::Matmul<HalvesAt<TPosition::VECOUT>, HalvesInGm, FloatsInGm> matmul;
      REGIST_MATMUL_OBJ(nullptr, chip.workspace(), matmul, &kSmallTiles);
      const auto a = OwnAInUb(chip, count);
      if (waits) AscendC::PipeBarrier<PIPE_ALL>();
      matmul.SetTensorA(a);
      matmul.SetTensorB(chip.Global<half>(1));
      matmul.IterateAll(chip.Global<float>(2)[AscendC::GetSubBlockIdx() * kElementsOfC]);
    });
  };
  for (const char* device : {"ascend910b2", "ascend950"}) {
    FormsChip chip(device);
    ASSERT_EQ(outcome(chip, kElementsOfA, true), "");
    ExpectOneProductForEachCore(chip);
    EXPECT_THAT(outcome(chip, kElementsOfA, false), HasSubstr("missing_sync"));
    EXPECT_THAT(outcome(chip, kElementsOfA - 16, true), HasSubstr("its single shape needs"));
  }
}

TEST(MatmulOperands, ABiasComesFromUb) {
  FormsChip chip;
  const AscendC::TCubeTiling tiling{.M = 1, .N = 8, .Ka = 1};
  const auto kernel = [&] {
    using Bias = AscendC::MatmulType<TPosition::VECOUT, CubeFormat::ND, float>;
    AscendC::Matmul<HalvesInGm, HalvesInGm, FloatsInGm, Bias> matmul;
    REGIST_MATMUL_OBJ(nullptr, chip.workspace(), matmul, &tiling);
    if (AscendC::GetSubBlockIdx() == 1) return;
    const AscendC::LocalTensor<float> bias(TPosition::VECOUT, 0, 8);
    AscendC::Duplicate(bias, 100.0F, 8);
    matmul.SetTensorA(chip.Global<half>(0));
    matmul.SetTensorB(chip.Global<half>(1));
    matmul.SetBias(bias);
    matmul.IterateAll(chip.Global<float>(2));
  };
  ASSERT_EQ(chip.Outcome(kernel), "");
  for (int n = 0; n < 8; ++n) {
    EXPECT_EQ(chip.Host<float>(2)[n] - 100, chip.Host<half>(0)[0] * chip.Host<half>(1)[n]);
  }
}

TEST(MatmulOperands, EachVectorCoreHasItsOwnTscm) {
  using InTscm = HalvesAt<TPosition::TSCM, CubeFormat::NZ>;
  const auto outcome = [](FormsChip& chip, bool transposes_b, int bytes_of_b) {
    return chip.Outcome([&] {
      AscendC::TPipe pipe;
      AscendC::TSCM<TPosition::VECOUT> of_a;
      pipe.InitBuffer(of_a, 1, 48 * 64 * sizeof(half));
      AscendC::Matmul<InTscm, InTscm, FloatsInGm> matmul;
      REGIST_MATMUL_OBJ(&pipe, chip.workspace(), matmul, &kSmallTiles);
      AscendC::TSCM<TPosition::GM> of_b;
      pipe.InitBuffer(of_b, 1, bytes_of_b);
      const auto in_ub = OwnAInUb(chip);
      AscendC::PipeBarrier<PIPE_ALL>();
      const auto a = of_a.AllocTensor<half>();
      const auto b = of_b.AllocTensor<half>();
      AscendC::DataCopy(a, in_ub, WholeToNz(40, 64, 64));
      AscendC::DataCopy(b, chip.Global<half>(1),
                        transposes_b ? WholeToNz(48, 64, 64) : WholeToNz(64, 48, 48));
      of_a.EnQue(a);
      of_b.EnQue(b);
      matmul.SetTensorA(of_a.DeQue<half>());
      matmul.SetTensorB(of_b.DeQue<half>(), transposes_b);
      matmul.IterateAll(chip.Global<float>(2)[AscendC::GetSubBlockIdx() * kElementsOfC]);
      of_a.FreeTensor(a);
      of_b.FreeTensor(b);
    });
  };
  for (const bool transposes_b : {false, true}) {
    FormsChip chip(transposes_b ? "ascend950" : "ascend910b2");
    ASSERT_EQ(outcome(chip, transposes_b, 48 * 64 * sizeof(half)), "");
    ExpectOneProductForEachCore(chip, transposes_b ? Strided{1, 64} : Strided{48});
    EXPECT_THAT(outcome(chip, transposes_b, 256 << 10), HasSubstr("a copy of TSCM for each"));
  }
}

TEST(MatmulOperands, ACubeCoreTakesThemFromItsL1) {
  FormsChip chip;
  const auto kernel = [&] {
    AscendC::TPipe pipe;
    AscendC::TBuf<TPosition::A1> buffer;
    pipe.InitBuffer(buffer, 48 * 64 * sizeof(half));
    AscendC::Matmul<HalvesAt<TPosition::A1, CubeFormat::NZ>, HalvesInGm, FloatsInGm> matmul;
    matmul.Init(&kSmallTiles);
    AscendC::DataCopy(buffer.Get<half>(), chip.Global<half>(0), WholeToNz(64, 40, 40));
    AscendC::PipeBarrier<PIPE_ALL>();
    matmul.SetTensorA(buffer.Get<half>(), true);
    matmul.SetTensorB(chip.Global<half>(1));
    matmul.IterateAll(chip.Global<float>(2));
  };
  ASSERT_EQ(chip.Outcome(kernel, LaunchKind::kCube), "");
  chip.ExpectProduct(kSmallTiles, {1, 40}, {48}, {48});
}

std::string RunNibbles(FormsChip& chip, const AscendC::TCubeTiling& tiling, bool transposes_b) {
  using In = AscendC::MatmulType<TPosition::GM, CubeFormat::ND, AscendC::int4b_t, true>;
  using Out = AscendC::MatmulType<TPosition::GM, CubeFormat::ND, int32_t>;
  const auto kernel = [&] {
    AscendC::Matmul<In, In, Out> matmul;
    matmul.Init(&tiling);
    matmul.SetTensorA(chip.Global<AscendC::int4b_t>(0));
    matmul.SetTensorB(chip.Global<AscendC::int4b_t>(1), transposes_b);
    matmul.IterateAll(chip.Global<int32_t>(2));
  };
  return chip.Outcome(kernel, LaunchKind::kCube);
}

TEST(MatmulOperands, MayBeInt4) {
  FormsChip chip;
  std::mt19937 random(1);
  const auto upto = [&](int most) { return 1 + static_cast<int>(random() % most); };
  for (const int tensor : {0, 1}) {
    std::generate_n(chip.Host<uint8_t>(tensor), 1 << 16, std::ref(random));
  }
  const auto element = [&](int tensor, int index) {
    return static_cast<int8_t>(chip.Host<uint8_t>(tensor)[index / 2] << (index % 2 == 0 ? 4 : 0)) >>
           4;
  };
  for (int round = 0; round < 12; ++round) {
    SCOPED_TRACE(round);
    const AscendC::TCubeTiling t{.M = upto(40),
                                 .N = 2 * upto(80),
                                 .Ka = 2 * upto(300),
                                 .baseM = 32,
                                 .baseN = 32 * upto(4),
                                 .baseK = 64 * upto(2)};
    const bool transposes_b = round % 2 == 1;
    const Strided b = transposes_b ? Strided{1, t.Ka} : Strided{t.N};
    ASSERT_EQ(RunNibbles(chip, t, transposes_b), "");
    for (int m = 0; m < t.M; ++m) {
      for (int n = 0; n < t.N; ++n) {
        int sum = 0;
        for (int k = 0; k < t.Ka; ++k) sum += element(0, m * t.Ka + k) * element(1, b(k, n));
        ASSERT_EQ(chip.Host<int32_t>(2)[m * t.N + n], sum) << m << ", " << n;
      }
    }
  }
  EXPECT_THAT(RunNibbles(chip, {.M = 2, .N = 8, .Ka = 3}, false), HasSubstr("whole bytes"));
  FormsChip newer("ascend950");
  EXPECT_THAT(RunNibbles(newer, {.M = 2, .N = 8, .Ka = 2}, false),
              HasSubstr("cannot multiply int4b_t"));
}

}  // namespace
}  // namespace tilebench
