// A Matmul's operands outside GM or of int4, its callbacks, its batches, and products that cores
// share.

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/hazards/hazards.h"
#include "tilebench/toolkit/ascendc/test_chip.h"

namespace tilebench {
namespace {

using AscendC::CubeFormat;
using AscendC::LayoutMode;
using AscendC::TPosition;
using testing::HasSubstr;

template <TPosition kAt, CubeFormat kFormat = CubeFormat::ND>
using HalvesAt = AscendC::MatmulType<kAt, kFormat, half, true>;
using HalvesInGm = HalvesAt<TPosition::GM>;
using FloatsInGm = AscendC::MatmulType<TPosition::GM, CubeFormat::ND, float>;

// Where element (row, column) of a matrix lies.
struct Strided {
  int row = 0;
  int column = 1;
  int first = 0;

  int operator()(int at_row, int at_column) const {
    return first + at_row * row + at_column * column;
  }
};

// Small integers in tensors 0 and 1. Tensor 2 starts with C, and the workspace follows that.
class FormsChip : public TestChip {
 public:
  explicit FormsChip(const char* name = "ascend910b2") : TestChip(name) {
    std::mt19937 random(1);
    for (const int tensor : {0, 1}) {
      for (int i = 0; i < 1 << 15; ++i) Host<half>(tensor)[i] = static_cast<int>(random() % 5) - 2;
    }
  }

  [[nodiscard]] uint8_t* workspace() const { return Host<uint8_t>(2) + (64 << 10); }

  // The first finding, hazards included, or "".
  std::string Outcome(const std::function<void()>& kernel, LaunchKind kind = LaunchKind::kMix) {
    const Trace trace = Run(kernel, {.kind = kind});
    const std::vector<Finding> findings =
        trace.findings.empty() ? FindHazards({&trace, 1}) : trace.findings;
    return findings.empty() ? "" : std::string(Name(findings[0].kind)) + ": " + findings[0].message;
  }

  void ExpectProduct(const AscendC::TCubeTiling& t, Strided a, Strided b, Strided c) const {
    for (int m = 0; m < t.M; ++m) {
      for (int n = 0; n < t.N; ++n) {
        float sum = 0;
        for (int k = 0; k < t.Ka; ++k) sum += Host<half>(0)[a(m, k)] * Host<half>(1)[b(k, n)];
        ASSERT_EQ(Host<float>(2)[c(m, n)], sum) << m << ", " << n;
      }
    }
  }
};

constexpr AscendC::TCubeTiling kSmallTiles{
    .M = 40, .N = 48, .Ka = 64, .baseM = 16, .baseN = 32, .baseK = 32};
constexpr int kElementsOfA = 40 * 64;
constexpr int kElementsOfC = 40 * 48;

AscendC::Nd2NzParams WholeToNz(int rows, int columns, int pitch) {
  return {1, rows, columns, 0, pitch, RoundUp(rows, 16), 1, 0};
}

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
