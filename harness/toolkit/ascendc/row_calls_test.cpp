// The high-level calls that mask, dequantise, rank or turn the rows of a matrix.
#include <gmock/gmock.h>

#include <bit>
#include <cmath>

#include "tilebench/toolkit/ascendc/test_chip.h"

namespace tilebench {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

// Two rows of a mask, 32 bytes apart, that start with these values.
AscendC::LocalTensor<uint8_t> TwoMaskRows(const std::vector<double>& first,
                                          const std::vector<double>& second) {
  std::vector<double> bytes = first;
  bytes.resize(32);
  bytes.insert(bytes.end(), second.begin(), second.end());
  bytes.resize(64);
  return UbTensor<uint8_t>(2, bytes);
}

TEST(Masking, SelectTakesItsFirstSourceWhereTheByteIsZero) {
  OnCoreWithPipe([] {
    const auto x = UbTensor<float>(0, Ramp(16, 1));
    const auto y = UbTensor<float>(1);
    const auto mask = TwoMaskRows({0, 1, 7}, {1, 0, 0});
    AscendC::SelectWithBytesMask<float, uint8_t, false>(y, x, -1.0F, mask, UbTensor<uint8_t>(3),
                                                        {2, 8, 32});
    EXPECT_THAT(ValuesOf(y, 11), ElementsAre(1, -1, -1, 4, 5, 6, 7, 8, -1, 10, 11));
    AscendC::Select(y, -1.0F, x, mask, UbTensor<uint8_t>(3), {2, 8, 32});
    EXPECT_THAT(ValuesOf(y, 10), ElementsAre(-1, 2, 3, -1, -1, -1, -1, -1, 9, -1));
  });
}

TEST(Masking, DropOutTakesBytesOrBits) {
  OnCoreWithPipe([] {
    const auto x = UbTensor<float>(0, Ramp(128, 1));
    const auto y = UbTensor<float>(1);
    AscendC::DropOut(y, x, TwoMaskRows({1, 0, 1}, {0, 1}), 0.5F, {2, 8, 32});
    EXPECT_THAT(ValuesOf(y, 10), ElementsAre(2, 0, 6, 0, 0, 0, 0, 0, 0, 20));
    AscendC::DropOut(y, x, TwoMaskRows({0b110, 1}, {1}), 0.25F, {2, 64, 32});
    EXPECT_THAT(ValuesOf(y, 10), ElementsAre(0, 8, 12, 0, 0, 0, 0, 0, 36, 0));
    EXPECT_THAT(ValuesOf(y[64], 2), ElementsAre(260, 0));
    AscendC::DropOut<float, false, AscendC::DROPOUT_MODE_BIT_ALIGN>(y, x, TwoMaskRows({0, 1}, {}),
                                                                    1, {2, 8, 32});
    EXPECT_THAT(ValuesOf(y[7], 3), ElementsAre(0, 9, 0));
  });
}

TEST(Masking, SelectTakesAScalarOrItsBitsFromTheComparisonRegister) {
  OnCoreWithPipe([] {
    const auto x = UbTensor<float>(0, Ramp(64, 1));
    const auto y = UbTensor<float>(1);
    const auto bits = UbTensor<uint8_t>(2, {0b0101});
    AscendC::SetVectorMask<float>(4);
    AscendC::SetCmpMask(UbTensor<float>(3, {50}));
    AscendC::Select(y, bits, x, 1, {});
    EXPECT_THAT(ValuesOf(y, 4), ElementsAre(1, 50, 3, 50));
    AscendC::SetCmpMask(UbTensor<uint32_t>(3, {static_cast<double>(bits.address_.bufferAddr)}));
    AscendC::Select<float, AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE>(y, x[8], x, 1, {});
    EXPECT_THAT(ValuesOf(y, 4), ElementsAre(9, 2, 11, 4));
  });
}

TEST(Quantization, DequantScalesEachColumn) {
  OnCoreWithPipe([] {
    const auto sums = UbTensor<int32_t>(0, Ramp(16, 1));
    auto scales = UbTensor<float>(1, Ramp(8, 0.5, 0.5));
    const auto y = UbTensor<float>(2, std::vector<double>(16, -1));
    AscendC::AscendDequant(y, sums, scales, {2, 8, 2});
    EXPECT_THAT(ValuesOf(y, 11), ElementsAre(0.5, 2, -1, -1, -1, -1, -1, -1, 4.5, 10, -1));
    AscendC::AscendDequant(y, sums, scales, {1, 16, 8});  // is taken for two rows
    EXPECT_THAT(ValuesOf(y[7], 4), ElementsAre(32, 4.5, 10, 16.5));

    AscendC::Duplicate(y, -1, 16);
    scales.SetSize(8);
    AscendC::AscendDequant(y, sums, scales, 10);
    EXPECT_THAT(ValuesOf(y[7], 4), ElementsAre(32, 4.5, 10, -1));

    const auto narrow = UbTensor<bfloat16_t>(3);  // whose rows are padded to 16
    AscendC::AscendDequant(narrow, sums, 2.0F, {2, 8, 8});
    EXPECT_THAT(ValuesOf(narrow[16], 2), ElementsAre(18, 20));
    const auto words = UbTensor<uint64_t>(4, {0x40400000, 0x40800000});  // 3.0 and 4.0
    AscendC::AscendDequant(UbTensor<half>(3), sums, words, {2, 8, 2});
    EXPECT_THAT(ValuesOf(UbTensor<half>(3)[16], 2), ElementsAre(27, 40));
  });
}

TEST(Quantization, AntiQuantHasAScaleAndAnOffsetForEachGroup) {
  OnCoreWithPipe([] {
    auto x = UbTensor<int8_t>(0, Ramp(128, -64));
    x.SetSize(128);
    const auto y = UbTensor<half>(1);
    const auto offsets = UbTensor<half>(2, Ramp(64));
    const auto scales = UbTensor<half>(3, Ramp(64, 1, 0.25));
    const auto expect = [&](auto coefficient_of) {
      for (int i = 0; i < 128; ++i) {
        const int at = coefficient_of(i);
        ASSERT_EQ(y.GetValue(i), half((i - 64 + at) * (1 + at * 0.25))) << i;
      }
    };
    AscendC::AscendAntiQuant<int8_t, half, false>(y, x, offsets, scales, 4, {2, 32, 2, 32});
    expect([](int i) { return i / 64 * 32 + i % 32; });
    AscendC::AscendAntiQuant<int8_t, half, true>(y, x, offsets, scales, 64, {2, 2, 2, 2});
    expect([](int i) { return i / 32; });
    auto one_row = offsets;
    const uint32_t shape[] = {1, 32};
    one_row.SetShapeInfo({2, shape, AscendC::DataFormat::ND});
    AscendC::AscendAntiQuant<int8_t, half, false>(y, x, one_row, scales, 4);
    expect([](int i) { return i % 32; });

    auto nibbles = UbTensor<uint8_t>(0, {0xF3}).ReinterpretCast<AscendC::int4b_t>();
    nibbles.SetSize(2);
    AscendC::AscendAntiQuant<AscendC::int4b_t, half, false>(y, nibbles, half(2), half(0.5), 1);
    EXPECT_THAT(ValuesOf(y, 2), ElementsAre(2.5, 0.5));
  });
  const auto without_a_shape = [] {
    const auto scales = UbTensor<half>(2);
    AscendC::AscendAntiQuant<int8_t, half, false>(UbTensor<half>(1), UbTensor<int8_t>(0), scales,
                                                  scales, 4);
  };
  EXPECT_THAT(TestChip().FirstFinding(without_a_shape), HasSubstr("AntiQuantShapeInfo"));
}

TEST(TopK, RanksEachRow) {
  OnCoreWithPipe([] {
    std::vector<double> rows(64, 0);
    rows[5] = rows[20] = 7;
    rows[9] = 8;
    rows[32 + 3] = -2;
    const auto x = UbTensor<half>(0, rows);
    const auto values = UbTensor<half>(1);
    const auto indices = UbTensor<int32_t>(2);
    const auto given = UbTensor<int32_t>(3, Ramp(64, 100));
    const auto finished = UbTensor<bool>(4, {0, 1});
    AscendC::TopK<half, false, true>(values, indices, x, {}, finished, 3, {}, {2, 32, 30});
    EXPECT_THAT(ValuesOf(values, 3), ElementsAre(8, 7, 7));
    EXPECT_THAT(ValuesOf(values[16], 3), ElementsAre(0, 0, 0));
    EXPECT_THAT(ValuesOf(indices, 3), ElementsAre(9, 5, 20));
    EXPECT_THAT(ValuesOf(indices[8], 3), ElementsAre(30, 30, 30));
    AscendC::TopK<half, true, false, false, AscendC::TopKMode::TOPK_NSMALL>(
        values, indices, x, given, {}, 2, {}, {2, 32, 32}, false);
    EXPECT_THAT(ValuesOf(values, 4), ElementsAre(0, 0, -2, 0));
    EXPECT_THAT(ValuesOf(indices, 4), ElementsAre(100, 101, 135, 132));
  });
}

TEST(RowStatistics, AFlashSoftmaxCanPackThem) {
  static constexpr AscendC::SoftmaxConfig kPacked{false, 0, 0,
                                                  AscendC::SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};
  OnCoreWithPipe([] {
    const auto x = UbTensor<float>(0, {1, 1, 1, 1, 1, 1, 1, 1, 3, 3, 3, 3, 3, 3, 3, 3});
    const auto sum = UbTensor<float>(1, {2, 5});
    const auto max = UbTensor<float>(2, {1, 2});
    const auto rescale = UbTensor<float>(3);
    AscendC::SoftmaxFlashV2<float, true, false, false, false, kPacked>(
        x, sum, max, x, rescale, sum, max, AscendC::SoftMaxTiling{}, {2, 8, 2, 8});
    EXPECT_THAT(ValuesOf(max, 2), ElementsAre(1, 3));
    EXPECT_THAT(ValuesOf(rescale, 2), ElementsAre(1, DoubleNear(std::exp(-1), 1e-7)));
    EXPECT_THAT(ValuesOf(sum, 2), ElementsAre(10, DoubleNear(8 + 5 * std::exp(-1), 1e-6)));
  });
}

TEST(RowStatistics, ALayerNormOfAMatrixGivesTheReciprocalDeviation) {
  static constexpr AscendC::LayerNormConfig kNoBeta{.isNoBeta = true};
  OnCoreWithPipe([] {
    const auto x = UbTensor<float>(0, {1, 5, 0, 0, 0, 0, 0, 0, 10, 2});
    const auto y = UbTensor<float>(1);
    const auto mean = UbTensor<float>(2);
    const auto rstd = UbTensor<float>(3);
    const auto gamma = UbTensor<float>(4, {2, 3});
    AscendC::LayerNorm(y, mean, rstd, x, gamma, gamma, 0, {2, 2, 8}, {});
    EXPECT_THAT(ValuesOf(mean, 2), ElementsAre(3, 6));
    EXPECT_THAT(ValuesOf(rstd, 2), ElementsAre(0.5, 0.25));
    EXPECT_THAT(ValuesOf(y[8], 2), ElementsAre(4, 0));
    AscendC::LayerNorm<float, float, false, kNoBeta>(y, mean, rstd, x, gamma, gamma, 0, {2, 2, 8},
                                                     {});
    EXPECT_THAT(ValuesOf(y, 2), ElementsAre(-2, 3));
  });
}

TEST(Turning, ATilingGivesTheMatrixsShape) {
  const auto turn = [](AscendC::TransposeType type) {
    const auto y = UbTensor<float>(1);
    AscendC::ConfusionTranspose(y, UbTensor<float>(0, Ramp(16 * 32)), type,
                                {.param1 = 16, .param2 = 32});
    EXPECT_THAT(ValuesOf(y[15], 3), ElementsAre(15 * 32, 1, 33));
  };
  OnCoreWithPipe([&] { turn(AscendC::TransposeType::TRANSPOSE_ND2ND_ONLY); });
  EXPECT_THAT(TestChip().FirstFinding([&] { turn(AscendC::TransposeType::TRANSPOSE_NZ2ND_0213); }),
              HasSubstr("does not emulate ConfusionTranspose"));
}

TEST(Turning, GatherbTakesWholeBlocks) {
  OnCoreWithPipe([] {
    const auto y = UbTensor<half>(1);
    AscendC::Gatherb(y, UbTensor<half>(0, Ramp(256)), UbTensor<uint32_t>(2, Ramp(16, 480, -32)), 2,
                     {2, 16});
    for (int i = 0; i < 256; ++i) {
      ASSERT_EQ(y.GetValue(i / 16 * 32 + i % 16), 240 - i / 16 * 16 + i % 16);
    }
  });
}

}  // namespace
}  // namespace tilebench
