#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "tilebench/toolkit/ascendc/test_cube.h"

namespace tilebench {
namespace {

using AscendC::LocalTensor;
using AscendC::TPosition;

// Leaves A * B in L0C, for an A of 16 x 32 and a B of 32 x 32, both int8_t.
LocalTensor<int32_t> MultiplyBytesInL0c(const TestChip& chip) {
  const LocalTensor<int8_t> a(TPosition::A2, 0, 0);
  const LocalTensor<int8_t> b(TPosition::B2, 0, 0);
  const LocalTensor<int32_t> c(TPosition::CO1, 0, 0);
  AscendC::LoadData(a, LoadNz<int8_t>(chip, 0, 16, 32), {0, 1, 1});
  AscendC::LoadData(b, LoadNz<int8_t>(chip, 1, 32, 32), {0, 2, 1});
  AscendC::MmadImpl(c, a, b, {16, 32, 32});
  return c;
}

// B is given as [n, k].
int ByteProductAt(const TestChip& chip, int m, int n) {
  const int8_t* row = chip.Host<int8_t>(0) + m * 32;
  return std::inner_product(row, row + 32, chip.Host<int8_t>(1) + n * 32, 0);
}

TEST(Fixpipe, CountsColumnsInItsEarlierForm) {
  std::mt19937 random(5);
  TestChip chip;
  FillWithSmallIntegers<int8_t>(chip, random);
  const auto kernel = [&] {
    const LocalTensor<int32_t> c = MultiplyBytesInL0c(chip);
    AscendC::FixpipeParams<int32_t> params(2, 10 * 2, 0, 4);  // 10 rows, and a gap of 2 rows
    AscendC::Fixpipe(chip.Global<int32_t>(2), c, params);
    params.nz2ndParams = {true, 1, 0, 0, 20};
    params.dstStride = 24;
    AscendC::Fixpipe(chip.Global<int32_t>(2)[1024], c, params);
  };
  ASSERT_EQ(chip.FirstFinding(kernel, {LaunchKind::kCube}), "");
  for (int m = 0; m < 10; ++m) {
    for (int n = 0; n < 20; ++n) {
      ASSERT_EQ(chip.Host<int32_t>(2)[(n / 16 * 12 + m) * 16 + n % 16], ByteProductAt(chip, m, n));
      ASSERT_EQ(chip.Host<int32_t>(2)[1024 + m * 24 + n], ByteProductAt(chip, m, n));
    }
  }
}

TEST(Fixpipe, CountsTheStrideOfMatricesInTheChipsUnit) {
  for (const auto& [device, stride] : {std::pair("ascend910b2", 1), std::pair("ascend950", 16)}) {
    std::mt19937 random(13);
    TestChip chip(device);
    FillWithSmallIntegers<int8_t>(chip, random);
    const AscendC::FixpipeParamsV220 params(16, 16, 16, 16, false, NoQuant, 0, 2, stride, 256, 0);
    const auto kernel = [&] {
      AscendC::Fixpipe(chip.Global<int32_t>(2), MultiplyBytesInL0c(chip), params);
    };
    ASSERT_EQ(chip.FirstFinding(kernel, {LaunchKind::kCube}), "");
    for (int i = 0; i < 256; ++i) {
      ASSERT_EQ(chip.Host<int32_t>(2)[256 + i], ByteProductAt(chip, i / 16, 16 + i % 16));
    }
  }
}

void CheckScalesOfColumns(const char* device) {
  std::mt19937 random(6);
  TestChip chip(device);
  FillWithSmallIntegers<int8_t>(chip, random);
  constexpr int kScalesAt = 4096;
  const auto scale = [](int n) { return 0.25F * static_cast<float>(n + 1); };
  for (int n = 0; n < 32; ++n) {
    chip.Host<uint64_t>(0)[kScalesAt + n] = std::bit_cast<uint32_t>(scale(n));
  }
  const auto kernel = [&](bool names_the_scales) {
    const LocalTensor<int32_t> c = MultiplyBytesInL0c(chip);
    const LocalTensor<uint64_t> in_l1(TPosition::C1, 1 << 18, 32);
    AscendC::DataCopy(in_l1, chip.Global<uint64_t>(0)[kScalesAt], 32);
    AscendC::FixpipeParamsV220 params(32, 16, 16, 16);
    params.quantPre = VDEQF16;
    AscendC::Fixpipe<half, int32_t, AscendC::CFG_NZ>(chip.Global<half>(2), c, in_l1, params);

    AscendC::TPipe pipe;
    AscendC::TBuf<TPosition::C2PIPE2GM> buffer;
    pipe.InitBuffer(buffer, 1024);
    const LocalTensor<uint64_t> in_pipe = buffer.Get<uint64_t>()[16];
    AscendC::DataCopy(in_pipe, in_l1, {1, 2, 0, 0});
    if (names_the_scales) AscendC::SetFixPipeConfig(in_pipe);
    AscendC::SetFixpipeNz2ndFlag(1, 0, 0);
    AscendC::DataCopy(chip.Global<half>(2)[1024], c,
                      AscendC::DataCopyCO12DstParams(32, 16, 32, 16, VDEQF16, 0, false, true));
  };
  EXPECT_THAT(chip.FirstFinding([&] { kernel(false); }, {LaunchKind::kCube}),
              testing::HasSubstr("SetFixPipeConfig"));
  ASSERT_EQ(chip.FirstFinding([&] { kernel(true); }, {LaunchKind::kCube}), "");
  for (int m = 0; m < 16; ++m) {
    for (int n = 0; n < 32; ++n) {
      const half expected = static_cast<float>(ByteProductAt(chip, m, n)) * scale(n);
      ASSERT_EQ(chip.Host<half>(2)[(n / 16 * 16 + m) * 16 + n % 16], expected);
      ASSERT_EQ(chip.Host<half>(2)[1024 + m * 32 + n], expected);
    }
  }
}

TEST(Fixpipe, TakesAScaleForEachColumn) {
  for (const char* device : {"ascend910b2", "ascend950"}) CheckScalesOfColumns(device);
}

TEST(Fixpipe, ShiftsScalesRoundsAndOffsetsBytesInMergedColumns) {
  std::mt19937 random(11);
  TestChip chip;
  FillWithSmallIntegers<int8_t>(chip, random);
  const auto kernel = [&] {
    const LocalTensor<int32_t> c = MultiplyBytesInL0c(chip);
    AscendC::FixpipeParamsV220 params(32, 16, 16, 16);
    params.quantPre = REQ8;
    // A shift of 1, a scale of 2.5, an offset of 3, and a sign.
    params.deqScalar = std::bit_cast<uint32_t>(2.5F) | 1ULL << 36 | 3ULL << 37 | 1ULL << 46;
    AscendC::Fixpipe<int8_t, int32_t, AscendC::CFG_NZ>(chip.Global<int8_t>(2), c, params);
    params.nSize = 16;
    params.deqScalar &= ~(1ULL << 46);
    AscendC::Fixpipe<uint8_t, int32_t, AscendC::CFG_NZ>(chip.Global<uint8_t>(2)[1024], c, params);
  };
  ASSERT_EQ(chip.FirstFinding(kernel, {LaunchKind::kCube}), "");
  for (int m = 0; m < 16; ++m) {
    for (int n = 0; n < 32; ++n) {
      const int value =
          static_cast<int>(std::nearbyint(2.5 * (ByteProductAt(chip, m, n) >> 1))) + 3;
      ASSERT_EQ(chip.Host<int8_t>(2)[m * 32 + n], std::clamp(value, -128, 127));
      if (n >= 16) continue;
      ASSERT_EQ(chip.Host<uint8_t>(2)[1024 + m * 16 + n], std::clamp(value, 0, 255));
    }
  }
}

}  // namespace
}  // namespace tilebench
