#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "tilebench/base/arithmetic.h"
#include "tilebench/toolkit/ascendc/test_chip.h"

namespace tilebench {
namespace {

using AscendC::LocalTensor;
using AscendC::TPosition;

// [rows, columns] from GM into L1, as columns of blocks.
template <typename T>
LocalTensor<T> LoadNz(const TestChip& chip, int tensor, int rows, int columns) {
  const LocalTensor<T> local(TPosition::A1, tensor << 17, 0);
  AscendC::DataCopy(local, chip.Global<T>(tensor), {1, rows, columns, 0, columns, rows, 1, 0});
  return local;
}

template <typename T>
void FillWithSmallIntegers(const TestChip& chip, std::mt19937& random) {
  for (int tensor = 0; tensor < 2; ++tensor) {
    std::generate_n(chip.Host<T>(tensor), 20000,
                    [&] { return static_cast<T>(static_cast<int>(random() % 9) - 4); });
  }
}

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
                  bias, {20, 32, 16});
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

}  // namespace
}  // namespace tilebench
