#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <random>

#include "tilebench/base/arithmetic.h"
#include "tilebench/toolkit/ascendc/test_cube.h"

namespace tilebench {
namespace {

using AscendC::LocalTensor;
using AscendC::TPosition;

template <typename T>
void MultiplyIntoGm(const TestChip& chip, const AscendC::MmadParams& params) {
  using Sum = std::conditional_t<sizeof(T) == 1, int32_t, float>;
  const LocalTensor<Sum> c(TPosition::CO1, 0, 0);
  AscendC::Mmad(c, LocalTensor<T>(TPosition::A2, 0, 0), LocalTensor<T>(TPosition::B2, 0, 0),
                params);
  AscendC::Fixpipe(chip.Global<Sum>(2), c,
                   AscendC::FixpipeParamsV220(params.n, params.m, RoundUp(params.m, 16), params.n));
}

// A matrix in L1 is a one-row image under a 1 x 1 filter.
template <typename T>
void LoadMatrix(TPosition to, const LocalTensor<T>& from, int rows, int columns, bool transposes) {
  AscendC::LoadData3DParamsV2<T> params;
  params.l1H = 1;
  params.l1W = params.mExtension = rows;
  params.channelSize = params.kExtension = RoundUp(columns, 32 / sizeof(T));
  params.enTranspose = transposes;
  AscendC::LoadData(LocalTensor<T>(to, 0, 0), from, params);
}

template <typename T>
void CheckProducts(const std::string& device) {
  std::mt19937 random(3);
  TestChip chip(device);
  FillWithSmallIntegers<T>(chip, random);
  for (int round = 0; round < 8; ++round) {
    const int m = 2 + random() % 50;
    const int n = 1 + random() % 70;
    const int k = 1 + random() % 70;
    const bool turned = round % 2 == 1;  // A is given as [k, m]
    const auto kernel = [&] {
      const int rows = turned ? k : m;
      LoadMatrix(TPosition::A2, LoadNz<T>(chip, 0, rows, m * k / rows), rows, m * k / rows, turned);
      LoadMatrix(TPosition::B2, LoadNz<T>(chip, 1, k, n), k, n, true);
      AscendC::MmadParams params(m, n, k);
      params.kDirectionAlign = turned;
      MultiplyIntoGm<T>(chip, params);
    };
    ASSERT_EQ(chip.FirstFinding(kernel, {LaunchKind::kCube}), "");
    for (int i = 0; i < m * n; ++i) {
      float sum = 0;
      for (int j = 0; j < k; ++j) {
        sum += chip.Host<T>(0)[turned ? j * m + i / n : i / n * k + j] *
               chip.Host<T>(1)[j * n + i % n];
      }
      ASSERT_EQ(chip.Host<float>(2)[i], sum)
          << device << " " << m << "x" << n << "x" << k << " at " << i;
    }
  }
}

TEST(Mmad, MultipliesInt4AfterATransposingLoad) {
  using Nibbles = LocalTensor<AscendC::int4b_t>;
  constexpr int kRows = 16;
  constexpr int kSide = 64;
  TestChip chip;
  std::mt19937 random(5);
  for (const int tensor : {0, 1}) {
    std::generate_n(chip.Host<uint8_t>(tensor), 4096, std::ref(random));
  }
  const auto element = [&](int tensor, int index) {
    return static_cast<int8_t>(chip.Host<uint8_t>(tensor)[index / 2] << (index % 2 == 0 ? 4 : 0)) >>
           4;
  };
  for (const int gap : {0, 1}) {
    const auto kernel = [&] {
      const Nibbles a(TPosition::A2, 0, 0);
      const Nibbles b(TPosition::B2, 0, 0);
      const LocalTensor<int32_t> c(TPosition::CO1, 0, 0);
      AscendC::LoadData(
          a, LoadNz<int8_t>(chip, 0, kRows, kSide / 2).ReinterpretCast<AscendC::int4b_t>(),
          AscendC::LoadData2DParams(0, 1, 1));
      // With a gap, the fractals of two squares alternate along n.
      AscendC::LoadDataWithTranspose(
          b, LoadNz<int8_t>(chip, 1, 2 * kSide, kSide / 2).ReinterpretCast<AscendC::int4b_t>(),
          AscendC::LoadData2dTransposeParams(0, 2, 1, gap == 0 ? 3 : 0, gap));
      AscendC::Mmad(c, a, b, AscendC::MmadParams(kRows, 2 * kSide, kSide));
      AscendC::Fixpipe(chip.Global<int32_t>(2), c,
                       AscendC::FixpipeParamsV220(2 * kSide, kRows, kRows, 2 * kSide));
    };
    ASSERT_EQ(chip.FirstFinding(kernel, {.kind = LaunchKind::kCube}), "");
    for (int index = 0; index < kRows * 2 * kSide; ++index) {
      const int fractal = index % (2 * kSide) / kRows;
      const int square = gap == 0 ? fractal / 4 : fractal % 2;
      const int column = (gap == 0 ? fractal % 4 : fractal / 2) * kRows + index % kRows;
      int sum = 0;
      for (int k = 0; k < kSide; ++k) {
        sum += element(0, index / (2 * kSide) * kSide + k) *
               element(1, (square * kSide + k) * kSide + column);
      }
      ASSERT_EQ(chip.Host<int32_t>(2)[index], sum) << gap << ", " << index;
    }
  }
}

TEST(Cube, MultipliesRaggedMatricesInEitherLayoutOfL0A) {
  for (const char* device : {"ascend910b2", "ascend950"}) {
    CheckProducts<half>(device);
    CheckProducts<bfloat16_t>(device);
    CheckProducts<float>(device);
  }
}

TEST(Cube, MultipliesBytesThroughATransposingLoad) {
  std::mt19937 random(4);
  TestChip chip;
  FillWithSmallIntegers<int8_t>(chip, random);
  chip.Run(
      [&] {
        AscendC::LoadData(LocalTensor<int8_t>(TPosition::A2, 0, 0), LoadNz<int8_t>(chip, 0, 16, 32),
                          {0, 1, 1, 0, 0, false, 0});
        AscendC::LoadDataWithTranspose(LocalTensor<int8_t>(TPosition::B2, 0, 0),
                                       LoadNz<int8_t>(chip, 1, 32, 32), {0, 1, 1, 0, 0});
        MultiplyIntoGm<int8_t>(chip, {16, 32, 32});
      },
      {LaunchKind::kCube});
  for (int i = 0; i < 16 * 32; ++i) {
    int sum = 0;
    for (int k = 0; k < 32; ++k) {
      sum += chip.Host<int8_t>(0)[i / 32 * 32 + k] * chip.Host<int8_t>(1)[k * 32 + i % 32];
    }
    ASSERT_EQ(chip.Host<int32_t>(2)[i], sum) << i;
  }
}

TEST(Cube, Img2colGivesAPaddedStridedDilatedConvolution) {
  constexpr int kHeight = 7, kWidth = 9, kOutWidth = 5, kFirst = 3, kCount = 21, kDepth = 6 * 16;
  std::mt19937 random(5);
  TestChip chip;
  FillWithSmallIntegers<half>(chip, random);
  const auto kernel = [&] {
    const uint8_t pads[] = {1, 1, 2, 0};
    AscendC::LoadData(
        LocalTensor<half>(TPosition::A2, 0, 0), LoadNz<half>(chip, 0, kHeight * kWidth, 16),
        AscendC::LoadData3DParamsV2<half>(pads, kHeight, kWidth, 16, kDepth, kCount, 0, kFirst, 2,
                                          1, 3, 2, 1, 2, false, false, 3));
    LoadMatrix(TPosition::B2, LoadNz<half>(chip, 1, kDepth, 1), kDepth, 1, true);
    MultiplyIntoGm<half>(chip, {kCount, 1, kDepth});
  };
  ASSERT_EQ(chip.FirstFinding(kernel, {LaunchKind::kCube}), "");
  for (int m = kFirst; m < kFirst + kCount; ++m) {
    float sum = 0;
    for (int k = 0; k < kDepth; ++k) {
      const int h = m / kOutWidth - 2 + k / 48 * 2;
      const int w = m % kOutWidth * 2 - 1 + k / 16 % 3;
      const bool inside = h >= 0 && h < kHeight && w >= 0 && w < kWidth;
      sum += (inside ? chip.Host<half>(0)[(h * kWidth + w) * 16 + k % 16] : half(3)) *
             chip.Host<half>(1)[k];
    }
    EXPECT_EQ(chip.Host<float>(2)[m - kFirst], sum) << m;
  }
}

// The image is [whole blocks, height, width, 16], and then [height, width, the other channels].
TEST(Cube, Img2colTakesAFewLastChannels) {
  constexpr int kSide = 5, kPixels = kSide * kSide, kTaps = 9;
  std::mt19937 random(9);
  TestChip chip;
  FillWithSmallIntegers<half>(chip, random);
  for (const int channels : {4, 8, 20, 40}) {
    const int depth = kTaps * channels;
    const auto kernel = [&] {
      const uint8_t pads[] = {1, 1, 1, 1};
      const LocalTensor<half> image(TPosition::A1, 0, 0);
      AscendC::DataCopy(image, chip.Global<half>(0), 2048);
      AscendC::LoadData(
          LocalTensor<half>(TPosition::A2, 0, 0), image,
          AscendC::LoadData3DParamsV2<half>(pads, kSide, kSide, channels, depth, kPixels, 0, 0, 1,
                                            1, 3, 3, 1, 1, false, false, 2));
      LoadMatrix(TPosition::B2, LoadNz<half>(chip, 1, depth, 1), depth, 1, true);
      MultiplyIntoGm<half>(chip, {kPixels, 1, depth});
    };
    ASSERT_EQ(chip.FirstFinding(kernel, {LaunchKind::kCube}), "");
    for (int m = 0; m < kPixels; ++m) {
      float sum = 0;
      for (int k = 0; k < depth; ++k) {
        const int first = k / (kTaps * 16) * 16;
        const int width = std::min(16, channels - first);
        const int tap = (k - first * kTaps) / width;
        const int h = m / kSide - 1 + tap / 3;
        const int w = m % kSide - 1 + tap % 3;
        const bool inside = h >= 0 && h < kSide && w >= 0 && w < kSide;
        const int at = first * kPixels + (h * kSide + w) * width + k % width;
        sum += (inside ? chip.Host<half>(0)[at] : half(2)) * chip.Host<half>(1)[k];
      }
      ASSERT_EQ(chip.Host<float>(2)[m], sum) << channels << " channels, at " << m;
    }
  }
}

TEST(Cube, Img2colTransposesBytesOnThe950) {
  constexpr int kM = 20, kN = 64, kK = 70;
  std::mt19937 random(10);
  TestChip chip("ascend950");
  FillWithSmallIntegers<int8_t>(chip, random);
  const auto kernel = [&] {
    LoadMatrix(TPosition::A2, LoadNz<int8_t>(chip, 0, kM, kK), kM, kK, false);
    LoadMatrix(TPosition::B2, LoadNz<int8_t>(chip, 1, kK, kN), kK, kN, true);
    MultiplyIntoGm<int8_t>(chip, {kM, kN, kK});
  };
  ASSERT_EQ(chip.FirstFinding(kernel, {LaunchKind::kCube}), "");
  for (int i = 0; i < kM * kN; ++i) {
    int sum = 0;
    for (int k = 0; k < kK; ++k) {
      sum += chip.Host<int8_t>(0)[i / kN * kK + k] * chip.Host<int8_t>(1)[k * kN + i % kN];
    }
    ASSERT_EQ(chip.Host<int32_t>(2)[i], sum) << i;
  }
}

TEST(Cube, Hf32RoundsTheOperandsAndInfinityTimesZeroIsNan) {
  TestChip chip;
  chip.Host<float>(0)[0] = 1 + 0x3p-12F;
  chip.Host<float>(0)[1] = HUGE_VALF;
  chip.Host<float>(1)[0] = 1;
  chip.Run(
      [&] {
        AscendC::SetHF32Mode(true);
        LoadMatrix(TPosition::A2, LoadNz<float>(chip, 0, 2, 1), 2, 1, false);
        LoadMatrix(TPosition::B2, LoadNz<float>(chip, 1, 1, 2), 1, 2, true);
        MultiplyIntoGm<float>(chip, {2, 2, 1});
      },
      {LaunchKind::kCube});
  EXPECT_THAT(std::vector(chip.Host<float>(2), chip.Host<float>(2) + 4),
              testing::ElementsAre(1 + 0x1p-10F, 0, HUGE_VALF, testing::IsNan()));
}

TEST(Cube, ACubeCallInAVectorKernelSaysWhichCoreItNeeds) {
  TestChip chip;
  EXPECT_THAT(chip.FirstFinding([&] { LoadNz<half>(chip, 0, 16, 16); }),
              testing::HasSubstr("needs a cube core"));
}

TEST(Mmad, StartsEachRowFromTheBiasTable) {
  TestChip chip;
  std::fill_n(chip.Host<half>(0), 1024, 1);
  for (int n = 0; n < 32; ++n) chip.Host<half>(1)[n] = -n;
  const auto kernel = [&] {
    LoadMatrix(TPosition::A2, LoadNz<half>(chip, 0, 20, 16), 20, 16, false);
    LoadMatrix(TPosition::B2, LoadNz<half>(chip, 0, 16, 32), 16, 32, true);
    const LocalTensor<float> bias(TPosition::C2, 64, 32);
    AscendC::DataCopy(bias, LoadNz<half>(chip, 1, 1, 32), {1, 1, 0, 0});
    const LocalTensor<float> c(TPosition::CO1, 0, 0);
    AscendC::Mmad(c, LocalTensor<half>(TPosition::A2, 0, 0), LocalTensor<half>(TPosition::B2, 0, 0),
                  bias, {20, 32, 16, 0, false, false});
    AscendC::SetFixpipeNz2ndFlag(1, 0, 0);
    AscendC::DataCopy(chip.Global<float>(2), c,
                      AscendC::DataCopyCO12DstParams(32, 20, 32, 32, NoQuant, 1, false, true));
  };
  ASSERT_EQ(chip.FirstFinding(kernel, {LaunchKind::kCube}), "");
  for (int i = 0; i < 20 * 32; ++i) ASSERT_EQ(chip.Host<float>(2)[i], std::max(16 - i % 32, 0));
}

TEST(DataCopy, RefusesTheFirstChipsPathFromL0CToUb) {
  const auto kernel = [] {
    AscendC::DataCopy(LocalTensor<float>(TPosition::CO2, 0, 0),
                      LocalTensor<float>(TPosition::CO1, 0, 0), {1, 1, 0, 0},
                      AscendC::DataCopyEnhancedParams());
  };
  EXPECT_THAT(TestChip().FirstFinding(kernel, {LaunchKind::kCube}),
              testing::HasSubstr("use Fixpipe"));
}

// One fractal of each operand, B given as [n, k], with a bias that goes through L0C.
template <typename Sum, typename Left, typename Right>
void CheckProductOnThe310P() {
  constexpr int kK = 32 / sizeof(Left);
  std::mt19937 random(12);
  TestChip chip("ascend310p");
  FillWithSmallIntegers<Right>(chip, random);
  const auto kernel = [&] {
    const LocalTensor<Left> a(TPosition::A2, 0, 0);
    const LocalTensor<Right> b(TPosition::B2, 0, 0);
    const LocalTensor<Sum> c(TPosition::CO1, 0, 0);
    AscendC::LoadData(a, chip.Global<Left>(0), {0, 1, 1});
    AscendC::LoadData(b, chip.Global<Right>(1), {0, 1, 1});
    AscendC::BroadCastVecToMM(c, UbTensor<Sum>(0, Ramp(16)), 1, 1, 0, 0);
    AscendC::Mmad(c, a, b, {16, 16, kK, 0, false, false});
    AscendC::DataCopyEnhancedParams enhanced(AscendC::BlockMode::BLOCK_MODE_MATRIX);
    enhanced.isRelu = true;
    AscendC::DataCopy(UbTensor<Sum>(1), c, {1, 1, 0, 0}, enhanced);
    AscendC::DataCopy(chip.Global<Sum>(2), UbTensor<Sum>(1), 256);
  };
  ASSERT_EQ(chip.FirstFinding(kernel, {LaunchKind::kCube}), "");
  for (int i = 0; i < 256; ++i) {
    const Left* row = chip.Host<Left>(0) + i / 16 * kK;
    const double sum = std::inner_product(row, row + kK, chip.Host<Right>(1) + i % 16 * kK, 0.0);
    ASSERT_EQ(chip.Host<Sum>(2)[i], std::max(sum + i % 16, 0.0)) << i;
  }
}

TEST(Cube, ACoupledCoreMultipliesItsOwnTypesIntoUb) {
  CheckProductOnThe310P<float, half, half>();
  CheckProductOnThe310P<half, half, half>();
  CheckProductOnThe310P<int32_t, uint8_t, int8_t>();
  CheckProductOnThe310P<int32_t, uint8_t, uint8_t>();
}

TEST(Mmad, ASparseMatrixKeepsTwoOfEveryFour) {
  constexpr int kN = 32;
  constexpr int kK = 128;
  std::mt19937 random(7);
  TestChip chip;
  FillWithSmallIntegers<int8_t>(chip, random);
  // Tensor 1 holds the kept half of B as [n, k / 2]. The indices are in the order of its fractals.
  constexpr int kIndicesAt = 1 << 16;
  uint8_t* indices = chip.Host<uint8_t>(0) + kIndicesAt;
  std::fill_n(indices, kN * kK / 8, 0);
  std::vector<int> whole(kN * kK, 0);
  for (int n = 0; n < kN; ++n) {
    for (int kept = 0; kept < kK / 2; kept += 2) {
      const int first = static_cast<int>(random() % 3);
      const int second = first + static_cast<int>(random() % (3 - first));
      whole[n * kK + 2 * kept + first] = int{chip.Host<int8_t>(1)[n * kK / 2 + kept]};
      whole[n * kK + 2 * kept + 1 + second] = int{chip.Host<int8_t>(1)[n * kK / 2 + kept + 1]};
      const int at = (kept / 32 * kN + n) * 32 + kept % 32;
      indices[at / 4] |= (first | second << 2) << at % 4 * 2;
    }
  }
  const auto kernel = [&] {
    const LocalTensor<int8_t> a(TPosition::A2, 0, 0);
    const LocalTensor<int8_t> b(TPosition::B2, 1024, 0);
    const LocalTensor<int32_t> c(TPosition::CO1, 0, 0);
    const LocalTensor<uint8_t> in_l1(TPosition::B1, 1 << 18, 0);
    AscendC::DataCopy(in_l1, chip.Global<uint8_t>(0)[kIndicesAt], kN * kK / 8);
    AscendC::LoadData(a, LoadNz<int8_t>(chip, 0, 16, kK), {0, 4, 1});
    AscendC::LoadDataWithSparse(b, LoadNz<int8_t>(chip, 1, kN, kK / 2), in_l1, {0, 4});
    AscendC::MmadWithSparse(c, a, b, {16, kN, kK});
    AscendC::Fixpipe(chip.Global<int32_t>(2), c, AscendC::FixpipeParamsV220(kN, 16, 16, kN));
  };
  ASSERT_EQ(chip.FirstFinding(kernel, {LaunchKind::kCube}), "");
  for (int i = 0; i < 16 * kN; ++i) {
    const int8_t* row = chip.Host<int8_t>(0) + i / kN * kK;
    ASSERT_EQ(chip.Host<int32_t>(2)[i], std::inner_product(row, row + kK, &whole[i % kN * kK], 0));
  }
}

TEST(LoadData, ThePackedFormUnfoldsAsThePlainOneDoes) {
  std::mt19937 random(8);
  TestChip chip;
  FillWithSmallIntegers<half>(chip, random);
  const uint8_t pads[4] = {1, 0, 2, 1};
  const auto product = [&](bool is_packed) {
    const auto kernel = [&] {
      const LocalTensor<half> a(TPosition::A2, 0, 0);
      const LocalTensor<half> image = LoadNz<half>(chip, 0, 9 * 12, 16);
      if (is_packed) {
        AscendC::Load3DSetFMatrixCal(9, 12, pads);
        AscendC::SetLoadDataPaddingValue(half(0));
        AscendC::LoadData(a, image,
                          AscendC::LoadData3DParamsV2Pro{.channelSize = 16,
                                                         .extConfig = 0x0002'0020'0010'0030,
                                                         .filterConfig = 0x02'01'02'03'01'02});
      } else {
        AscendC::LoadData(a, image,
                          AscendC::LoadData3DParamsV2<half>(pads, 9, 12, 16, 48, 16, 32, 2, 2, 1, 3,
                                                            2, 1, 2, false, false, 0));
      }
      LoadMatrix(TPosition::B2, LoadNz<half>(chip, 1, 48, 16), 48, 16, true);
      MultiplyIntoGm<half>(chip, {16, 16, 48});
    };
    std::fill_n(chip.Host<float>(2), 256, 0.0F);
    EXPECT_EQ(chip.FirstFinding(kernel, {LaunchKind::kCube}), "");
    return std::vector<float>(chip.Host<float>(2), chip.Host<float>(2) + 256);
  };
  const std::vector<float> plain = product(false);
  EXPECT_THAT(plain, testing::Contains(testing::Ne(0)));
  EXPECT_EQ(product(true), plain);
}

}  // namespace
}  // namespace tilebench
