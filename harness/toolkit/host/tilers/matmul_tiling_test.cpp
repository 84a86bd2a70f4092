#include <gtest/gtest.h>

#include <random>
#include <tuple>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/hazards/hazards.h"
#include "tilebench/chip/timing/timing.h"
#include "tilebench/toolkit/ascendc/test_chip.h"
#include "tiling/tiling_api.h"

namespace tilebench {
namespace {

namespace mt = matmul_tiling;

template <typename T>
constexpr mt::DataType kTypeOf = std::is_same_v<T, half>     ? mt::DataType::DT_FLOAT16
                                 : std::is_same_v<T, float>  ? mt::DataType::DT_FLOAT
                                 : std::is_same_v<T, int8_t> ? mt::DataType::DT_INT8
                                                             : mt::DataType::DT_INT32;

struct Product {
  int m, n, k;
  bool transposes_a = false;
  bool transposes_b = false;
  bool has_bias = false;
};

template <typename In = half, typename Out = float>
mt::MultiCoreMatmulTiling TilerFor(const Product& p, int cores, const char* soc = "ascend910b2") {
  fe::PlatFormInfos chip(soc);
  mt::MultiCoreMatmulTiling tiler{platform_ascendc::PlatformAscendC(&chip)};
  tiler.SetAType(mt::TPosition::GM, mt::CubeFormat::ND, kTypeOf<In>, p.transposes_a);
  tiler.SetBType(mt::TPosition::GM, mt::CubeFormat::ND, kTypeOf<In>, p.transposes_b);
  tiler.SetCType(mt::TPosition::GM, mt::CubeFormat::ND, kTypeOf<Out>);
  tiler.SetShape(p.m, p.n, p.k);
  tiler.SetBias(p.has_bias);
  tiler.SetDim(cores);
  return tiler;
}

TCubeTiling TilingOf(mt::MultiCoreMatmulTiling tiler) {
  TCubeTiling tiling;
  EXPECT_EQ(tiler.GetTiling(tiling), 0);
  return tiling;
}

// The usual kernel: each cube core finds its rectangle from the tiling.
template <typename In, typename Out, const AscendC::MatmulConfig& kConfig, bool kA, bool kB>
void MultiplyPart(const TCubeTiling& t, const std::array<uint8_t*, 4>& tensors) {
  using namespace AscendC;  // NOLINT(google-build-using-namespace)
  const auto global = [&]<typename T>(int index, T /*type*/, int64_t first) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<T*>(tensors[index]) + first);
    return tensor;
  };
  const int64_t down = tilebench::CeilDiv(t.M, t.singleCoreM);
  const int64_t row = GetBlockIdx() % down * t.singleCoreM;
  const int64_t column = GetBlockIdx() / down * t.singleCoreN;
  Matmul<MatmulType<TPosition::GM, CubeFormat::ND, In, kA>,
         MatmulType<TPosition::GM, CubeFormat::ND, In, kB>,
         MatmulType<TPosition::GM, CubeFormat::ND, Out>,
         MatmulType<TPosition::GM, CubeFormat::ND, Out>, kConfig>
      matmul;
  REGIST_MATMUL_OBJ(nullptr, nullptr, matmul, &t);
  matmul.SetTensorA(global(0, In{}, kA ? row : row * t.Ka), kA);
  matmul.SetTensorB(global(1, In{}, kB ? column * t.Kb : column), kB);
  if (t.isBias != 0) matmul.SetBias(global(3, Out{}, column));
  if (t.transLength > 0) {
    matmul.SetLocalWorkspace(LocalTensor<uint8_t>(TPosition::VECCALC, 0, t.transLength));
  }
  matmul.SetTail(std::min<int>(t.singleCoreM, t.M - row),
                 std::min<int>(t.singleCoreN, t.N - column));
  matmul.IterateAll(global(2, Out{}, row * t.N + column));
  matmul.End();
}

// Runs a tiling, which must draw no finding, and gives its warm time. With `checks`, A and B hold
// small integers, and some elements of C in every row and column are compared.
template <typename In = half, typename Out = float>
double RunTiling(const Product& p, const TCubeTiling& tiling, bool is_mdl, bool checks,
                 const char* soc = "ascend910b2") {
  const Device device = LoadDevice(soc);
  Arena arena{{{.name = "a", .bytes = int64_t{p.m} * p.k * int{sizeof(In)}},
               {.name = "b", .bytes = int64_t{p.k} * p.n * int{sizeof(In)}},
               {.name = "c", .bytes = int64_t{p.m} * p.n * int{sizeof(Out)}},
               {.name = "bias", .bytes = p.n * int64_t{sizeof(Out)}}}};
  std::array<uint8_t*, 4> tensors{};
  for (int i = 0; i < 4; ++i) {
    tensors[i] = reinterpret_cast<uint8_t*>(arena.base() + arena.allocations()[i].offset);
  }
  const auto value = [](int64_t index) { return static_cast<int>(index * 7919 % 1009 % 5) - 2; };
  const In values[] = {In(-2), In(-1), In(0), In(1), In(2)};
  for (const auto& [tensor, count] : {std::pair(0, p.m * p.k), std::pair(1, p.k * p.n)}) {
    for (int i = 0; checks && i < count; ++i) {
      reinterpret_cast<In*>(tensors[tensor])[i] = values[value(i) + 2];
    }
  }
  for (int i = 0; i < p.n; ++i) reinterpret_cast<Out*>(tensors[3])[i] = value(i);

  using AscendC::CFG_MDL, AscendC::CFG_NORM;
  constexpr std::array kKernels = {
      MultiplyPart<In, Out, CFG_NORM, false, false>, MultiplyPart<In, Out, CFG_NORM, false, true>,
      MultiplyPart<In, Out, CFG_NORM, true, false>,  MultiplyPart<In, Out, CFG_NORM, true, true>,
      MultiplyPart<In, Out, CFG_MDL, false, false>,  MultiplyPart<In, Out, CFG_MDL, false, true>,
      MultiplyPart<In, Out, CFG_MDL, true, false>,   MultiplyPart<In, Out, CFG_MDL, true, true>};
  const auto kernel = kKernels[4 * is_mdl + 2 * p.transposes_a + p.transposes_b];
  const Trace trace =
      LaunchKernel(
          device, arena,
          {.kind = LaunchKind::kCube, .block_dim = tiling.usedCoreNum, .timing_only = !checks},
          [&] { kernel(tiling, tensors); })
          .value()
          .trace;
  for (const Finding& finding : trace.findings) ADD_FAILURE() << finding.message;
  if (!checks) return TotalMicroseconds(TimeLaunches({&trace, 1}, device).warm);
  for (const Finding& finding : FindHazards({&trace, 1})) ADD_FAILURE() << finding.message;
  for (int i = 0; i < std::max(p.m, p.n); ++i) {
    const int m = i % p.m;
    const int n = p.n - 1 - i % p.n;
    int sum = p.has_bias ? value(n) : 0;
    for (int k = 0; k < p.k; ++k) {
      sum += value(p.transposes_a ? k * p.m + m : m * p.k + k) *
             value(p.transposes_b ? n * p.k + k : k * p.n + n);
    }
    EXPECT_EQ(reinterpret_cast<Out*>(tensors[2])[m * p.n + n], sum) << m << ", " << n;
    if (testing::Test::HasFailure()) break;
  }
  return 0;
}

template <typename In, typename Out>
void CheckRandomRequests(const char* soc, int rounds) {
  std::mt19937 random(sizeof(In));
  const auto upto = [&](int most) { return 1 + static_cast<int>(random() % most); };
  const auto coin = [&] { return upto(2) == 1; };
  for (int round = 0; round < rounds; ++round) {
    const auto size = [&](int most) { return upto(coin() ? 40 : most); };
    Product p{size(600), size(600), size(1500), coin(), coin(), coin()};
    if (soc == std::string("ascend310p")) p.n = RoundUp(p.n, 8);  // it writes whole blocks
    const int cores = upto(coin() ? 2 : 8);
    auto tiler = TilerFor<In, Out>(p, cores, soc);
    const int l1 = coin() ? (96 << 10) + upto(300 << 10) : -1;
    const int l0c = coin() ? 16 << 10 << upto(2) : -1;
    const int base_m = upto(4) == 1 ? 32 * upto(3) : -1;
    ASSERT_EQ(tiler.SetBufferSpace(l1, l0c), 0);
    ASSERT_EQ(tiler.SetFixSplit(base_m), 0);
    const TCubeTiling t = TilingOf(tiler);
    SCOPED_TRACE(testing::Message() << soc << " round " << round);
    ASSERT_LE(t.usedCoreNum, cores);
    ASSERT_EQ(t.usedCoreNum, CeilDiv(p.m, t.singleCoreM) * CeilDiv(p.n, t.singleCoreN));
    EXPECT_TRUE(base_m == -1 || t.baseM == base_m);
    EXPECT_TRUE(l1 == -1 ||
                (t.depthA1 * t.baseM + t.depthB1 * t.baseN) * t.baseK * sizeof(In) <= l1);
    EXPECT_TRUE(l0c == -1 || t.baseM * t.baseN * t.dbL0C * 4 <= l0c);
    RunTiling<In, Out>(p, t, coin(), true, soc);
  }
}

TEST(MatmulTiling, FitsAndGivesTheProductForRandomRequests) {
  CheckRandomRequests<half, float>("ascend910b2", 60);
  CheckRandomRequests<float, float>("ascend910b2", 30);
  CheckRandomRequests<int8_t, int32_t>("ascend910b2", 30);
  for (const char* soc : {"ascend950", "ascend310p", "ascend310b"}) {
    CheckRandomRequests<half, float>(soc, 12);
  }
}

// Each rival is the quickest of up to 27 usual tilings: nine cuts, and three base blocks.
TEST(MatmulTiling, IsNearlyAsQuickAsPickedTilings) {
  struct Rival {
    Product product;
    int single_m, single_n, base_m, base_n;
  };
  for (const Rival& rival : {Rival{{1024, 1024, 1024}, 176, 256, 256, 128},
                             {{2048, 2048, 2048}, 688, 256, 128, 256},
                             {{4096, 4096, 1024}, 1376, 512, 128, 256},
                             {{4096, 1024, 128}, 1376, 128, 128, 128},
                             {{8192, 64, 512}, 352, 64, 256, 128},
                             {{256, 256, 8192}, 48, 64, 128, 256}}) {
    const Product& p = rival.product;
    const TCubeTiling own = TilingOf(TilerFor(p, 24));
    TCubeTiling t = own;
    std::tie(t.singleCoreM, t.singleCoreN, t.baseM, t.baseN) =
        std::tie(rival.single_m, rival.single_n, rival.base_m, rival.base_n);
    t.usedCoreNum = CeilDiv(p.m, t.singleCoreM) * CeilDiv(p.n, t.singleCoreN);
    t.baseK = 64;
    t.stepKa = t.stepKb = 4;
    t.depthA1 = t.depthB1 = 8;
    t.dbL0A = t.dbL0B = 2;
    t.dbL0C = t.baseM + t.baseN == 256 ? 2 : 1;
    t.iterateOrder = 0;
    const double own_us = RunTiling(p, own, true, false);
    const double picked_us = RunTiling(p, t, true, false);
    std::printf("%d x %d x %d: %.1f us, against %.1f\n", p.m, p.n, p.k, own_us, picked_us);
    EXPECT_LT(own_us, 1.2 * picked_us);
  }
}

TEST(MatmulTiling, HonoursWhatIsFixed) {
  auto tiler = TilerFor({1000, 1000, 4096}, 20);
  tiler.SetAlignSplit(96, 80, -1);
  tiler.SetSplitRange(64, -1, -1, -1, 256, -1);
  tiler.SetTraverse(mt::MatrixTraverse::FIRSTN);
  TCubeTiling t = TilingOf(tiler);
  EXPECT_EQ(t.singleCoreM % 96 + t.singleCoreN % 80, 0);
  EXPECT_LE(t.baseM, 64);
  EXPECT_GE(t.baseN, 256);
  EXPECT_EQ(t.iterateOrder, 1);
  EXPECT_EQ(t.singleCoreK, 4096);

  tiler = TilerFor({1000, 1000, 4096}, 20);
  tiler.SetSingleShape(100, -1, 512);
  t = TilingOf(tiler);
  EXPECT_EQ(std::tuple(t.usedCoreNum, t.singleCoreM, t.singleCoreN, t.singleCoreK),
            std::tuple(20, 100, 1000, 512));

  tiler = TilerFor({16, 16, 4096}, 8);
  tiler.EnableMultiCoreSplitK(true);
  optiling::TCubeTiling other_form;
  ASSERT_EQ(tiler.GetTiling(other_form), 0);
  EXPECT_EQ(other_form.get_singleCoreK(), 512);
  std::array<int32_t, 3> counts{};
  ASSERT_EQ(tiler.GetCoreNum(counts[0], counts[1], counts[2]), 0);
  EXPECT_EQ(counts, (std::array{8, 1, 1}));
  mt::SysTilingTempBufSize sizes;
  MultiCoreMatmulGetTmpBufSize(other_form, sizes);
  EXPECT_EQ(sizes.l0cSize, 16 * 16 * 4);
}

TEST(MatmulTiling, SparesSmallProductsUnevenCuts) {
  EXPECT_EQ(TilingOf(TilerFor({64, 64, 64}, 24)).usedCoreNum, 1);
  const TCubeTiling t = TilingOf(TilerFor({256, 512, 192}, 24));
  EXPECT_GT(t.usedCoreNum, 1);
  EXPECT_EQ(t.usedCoreNum * t.singleCoreM * t.singleCoreN, 256 * 512);
}

TEST(MatmulTiling, RefusesWhatCannotFit) {
  const auto result = [](const Product& p, const auto& set) {
    auto tiler = TilerFor(p, 1);
    set(tiler);
    TCubeTiling tiling;
    return tiler.GetTiling(tiling);
  };
  const Product large{.m = 512, .n = 512, .k = 512, .has_bias = true};
  EXPECT_EQ(result(large, [](auto& tiler) { tiler.SetFixSplit(128, 256); }), 0);
  EXPECT_EQ(result(large, [](auto& tiler) { tiler.SetFixSplit(256, 256); }), -1);  // L0C
  EXPECT_EQ(result(large, [](auto& tiler) { tiler.SetFixSplit(16, 512); }), -1);   // the bias table
  EXPECT_EQ(result(large, [](auto& tiler) { tiler.SetBufferSpace(512); }), -1);
  EXPECT_EQ(result(large, [](auto& tiler) { tiler.SetBatchNum(2); }), -1);
  EXPECT_EQ(result(large, [](auto& tiler) { tiler.SetDim(0); }), -1);
  EXPECT_EQ(result({0, 16, 16}, [](auto&) {}), -1);
  EXPECT_EQ(TilerFor(large, 1).SetFixSplit(24), -1);
  EXPECT_EQ(TilerFor(large, 1).SetBufferSpace(1 << 20), -1);
}

}  // namespace
}  // namespace tilebench
