#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "tilebench/toolkit/ascendc/test_chip.h"

namespace tilebench {
namespace {

using AscendC::RoundMode;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;

TEST(Elementwise, CountFormTouchesOnlyThatManyAndTheRestIsPoison) {
  OnVectorCore([] {
    const auto z = UbTensor<half>(2);
    AscendC::Add(z, UbTensor<half>(0, {1, 2048, 65504}), UbTensor<half>(1, {2, 1, 32}), 3);
    EXPECT_THAT(ValuesOf(z, 4), ElementsAre(3, 2048, HUGE_VAL, IsNan()));
  });
}

TEST(Elementwise, EachCallComputesItsFormula) {
  OnVectorCore([] {
    const auto a = UbTensor<float>(0, {4, -1});
    const auto b = UbTensor<float>(1, {2, 3});
    const auto d = UbTensor<float>(2);
    const auto gives = [&](double first, double second) {
      const std::vector<double> values = ValuesOf(d, 2);
      AscendC::Duplicate(d, 10, 2);
      return values == std::vector<double>{static_cast<float>(first), static_cast<float>(second)};
    };
    EXPECT_TRUE((AscendC::Sub(d, a, b, 2), gives(2, -4)));
    EXPECT_TRUE((AscendC::Mul(d, a, b, 2), gives(8, -3)));
    EXPECT_TRUE((AscendC::Div(d, a, b, 2), gives(2, -1.0 / 3)));
    EXPECT_TRUE((AscendC::Max(d, a, b, 2), gives(4, 3)));
    EXPECT_TRUE((AscendC::Mins(d, a, 0, 2), gives(0, -1)));
    EXPECT_TRUE((AscendC::Abs(d, a, 2), gives(4, 1)));
    EXPECT_TRUE((AscendC::Relu(d, a, 2), gives(4, 0)));
    EXPECT_TRUE((AscendC::SubRelu(d, a, b, 2), gives(2, 0)));
    EXPECT_TRUE((AscendC::LeakyRelu(d, a, 0.5, 2), gives(4, -0.5)));
    EXPECT_TRUE((AscendC::Exp(d, a, 2), gives(std::exp(4), std::exp(-1))));
    EXPECT_TRUE((AscendC::Ln(d, b, 2), gives(std::log(2), std::log(3))));
    EXPECT_TRUE((AscendC::Rsqrt(d, b, 2), gives(1 / std::sqrt(2), 1 / std::sqrt(3))));
    EXPECT_TRUE((AscendC::Axpy(d, a, 3, 2), gives(22, 7)));
    EXPECT_TRUE((AscendC::MulAddDst(d, a, b, 2), gives(18, 7)));
    EXPECT_TRUE((AscendC::FusedMulAdd(d, a, b, 2), gives(42, -7)));
  });
}

TEST(Elementwise, IntegersWrapAndShiftByTheirSign) {
  OnVectorCore([] {
    const auto d = UbTensor<int16_t>(1);
    const auto a = UbTensor<int16_t>(0, {32767, -5});
    AscendC::Adds(d, a, 1, 2);
    EXPECT_THAT(ValuesOf(d, 2), ElementsAre(-32768, -4));
    AscendC::ShiftRight(d, a, 1, 2);
    EXPECT_THAT(ValuesOf(d, 2), ElementsAre(16383, -3));
    AscendC::ShiftRight(d.ReinterpretCast<uint16_t>(), a.ReinterpretCast<uint16_t>(), 1, 2);
    EXPECT_THAT(ValuesOf(d, 2), ElementsAre(16383, 32765));
  });
}

TEST(Elementwise, MasksRepeatsAndStridesMatchAPlainLoop) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 40; ++round) {
    const uint64_t mask[] = {round % 2 == 0 ? random() : ~0ULL >> random() % 64 << random() % 8, 0};
    const int repeats = 1 + random() % 3;
    const int block[] = {1 + round % 3, static_cast<int>(random() % 3)};
    const int repeat[] = {8 * block[0] + round / 20, static_cast<int>(random() % 10)};
    std::vector<double> wanted(640, -1);
    for (int r = 0; r < repeats; ++r) {
      for (int lane = 0; lane < 64; ++lane) {
        const auto at = [&](int i) { return (r * repeat[i] + lane / 8 * block[i]) * 8 + lane % 8; };
        if ((mask[0] >> lane & 1) != 0) wanted[at(0)] = 2 * at(1);
      }
    }
    OnVectorCore([&] {
      const auto d = UbTensor<float>(1, Ramp(640, -1, 0));
      AscendC::Muls(d, UbTensor<float>(0, Ramp(640)), 2, mask, repeats,
                    {block[0], block[1], repeat[0], repeat[1]});
      EXPECT_EQ(ValuesOf(d, 640), wanted) << round;
    });
  }
}

TEST(Elementwise, CounterModeIgnoresTheRepeats) {
  OnVectorCore([] {
    const auto d = UbTensor<float>(1);
    AscendC::SetMaskCount();
    AscendC::SetVectorMask<float, AscendC::MaskMode::COUNTER>(0, 70);
    AscendC::Abs<float, false>(d, UbTensor<float>(0, Ramp(80, 0, -1)), AscendC::MASK_PLACEHOLDER, 1,
                               {});
    AscendC::SetMaskNorm();
    EXPECT_EQ(ValuesOf(d, 70), Ramp(70));
    EXPECT_THAT(d.GetValue(70), IsNan());
  });
}

TEST(Elementwise, ACallByCountLeavesTheMaskFullOrObeysIt) {
  OnVectorCore([] {
    const auto a = UbTensor<float>(0, Ramp(64));
    const auto d = UbTensor<float>(1, Ramp(64, 0, 0));
    AscendC::SetVectorMask<float>(2);
    AscendC::Adds<float, false>(d, a, 1, 64);
    EXPECT_THAT(ValuesOf(d, 3), ElementsAre(1, 2, 0));
    AscendC::Abs(a, a, 1);
    AscendC::Adds<float, false>(d, a, 1, AscendC::MASK_PLACEHOLDER, 1, {});
    EXPECT_EQ(ValuesOf(d, 64), Ramp(64, 1));
  });
}

TEST(Elementwise, AndCountsLanesOf16Bits) {
  OnVectorCore([] {
    const auto d = UbTensor<int32_t>(1, {-1, -1});
    AscendC::And(d, d, UbTensor<int32_t>(0, {5, 5}), 2);
    EXPECT_THAT(ValuesOf(d, 2), ElementsAre(5, -1));
  });
}

TEST(Elementwise, WideIntegersStayExact) {
  static constexpr uint64_t kLarge = (1ULL << 63) + 1;
  EXPECT_EQ(TestChip("ascend950").FirstFinding([] {
    const auto a = UbTensor<uint64_t>(0, {3});
    const auto bits = UbTensor<uint8_t>(1);
    AscendC::Maxs(a, a, kLarge, 1);
    EXPECT_EQ(a.GetValue(0), kLarge);
    AscendC::CompareScalar(bits, a, kLarge - 1, AscendC::CMPMODE::GT, 1);
    EXPECT_EQ(bits.GetValue(0) & 1, 1);
  }),
            "");
}

TEST(Compare, WorksOnWholeRepeatsWhateverItsCountOrMask) {
  const auto kernel = [] {
    const auto a = UbTensor<float>(0, Ramp(128));
    const auto bits = UbTensor<uint8_t>(1, Ramp(16, 0, 0));
    AscendC::CompareScalar(bits, a, 0, AscendC::CMPMODE::GE, 96);
    EXPECT_THAT(ValuesOf(bits[7], 2), ElementsAre(0xFF, 0));
    AscendC::CompareScalar(bits, a, 60, AscendC::CMPMODE::GE, 8, 1, {});
    EXPECT_EQ(bits.GetValue(7), 0xF0);
  };
  EXPECT_THAT(TestChip().FirstFinding(kernel), HasSubstr("leaves the last 32 bits"));
}

TEST(Copy, CountsTheElementsOfEachRepeatInCounterMode) {
  for (const int count : {8, 72}) {
    OnVectorCore([&] {
      const auto d = UbTensor<float>(1);
      AscendC::SetMaskCount();
      AscendC::Copy(d, UbTensor<float>(0, Ramp(256)), count, 2, {1, 1, count / 8, 16});
      AscendC::SetMaskNorm();
      EXPECT_THAT(ValuesOf(d[count - 1], 2), ElementsAre(count - 1, 128));
    });
  }
}

TEST(ReduceSum, ByCountAddsItsRepeatsInTurn) {
  OnVectorCore([] {
    const auto a = UbTensor<half>(0, Ramp(512, 0, 0));
    const auto sum = UbTensor<half>(1);
    for (int repeat = 0; repeat < 4; ++repeat) a.SetValue(128 * repeat, repeat == 0 ? 2048 : 1);
    AscendC::ReduceSum(sum, a, a, 512);
    AscendC::ReduceSum(sum[16], a, UbTensor<half>(2), 128, 4, 8);
    EXPECT_THAT(ValuesOf(sum, 1), ElementsAre(2048));
    EXPECT_THAT(ValuesOf(sum[16], 1), ElementsAre(2050));
  });
}

TEST(Cast, RoundsByItsModeAndClamps) {
  OnVectorCore([] {
    const auto from = UbTensor<float>(0, {2.5, -2.5, 3.5, 1e20, NAN});
    const auto to = UbTensor<int32_t>(1);
    const auto cast = [&](RoundMode mode) {
      return AscendC::Cast(to, from, mode, 5), ValuesOf(to, 5);
    };
    EXPECT_THAT(cast(RoundMode::CAST_RINT), ElementsAre(2, -2, 4, INT32_MAX, 0));
    EXPECT_THAT(cast(RoundMode::CAST_ROUND), ElementsAre(3, -3, 4, INT32_MAX, 0));
    EXPECT_THAT(cast(RoundMode::CAST_FLOOR), ElementsAre(2, -3, 3, INT32_MAX, 0));
    EXPECT_THAT(cast(RoundMode::CAST_CEIL), ElementsAre(3, -2, 4, INT32_MAX, 0));
    EXPECT_THAT(cast(RoundMode::CAST_TRUNC), ElementsAre(2, -2, 3, INT32_MAX, 0));
    AscendC::Cast(UbTensor<half>(2), UbTensor<float>(3, {2048.5, 1e6}), RoundMode::CAST_ODD, 2);
    EXPECT_THAT(ValuesOf(UbTensor<half>(2), 2), ElementsAre(2050, 65504));
  });
}

TEST(Cast, PacksTwoInt4ToAByte) {
  OnVectorCore([] {
    const auto packed = UbTensor<uint8_t>(1);
    const auto nibbles = packed.ReinterpretCast<AscendC::int4b_t>();
    AscendC::Cast(nibbles, UbTensor<half>(0, {1, -2, 6.5, 100}), RoundMode::CAST_CEIL, 4);
    EXPECT_THAT(ValuesOf(packed, 2), ElementsAre(0xE1, 0x77));
    AscendC::Cast(UbTensor<half>(2), nibbles, RoundMode::CAST_NONE, 4);
    EXPECT_THAT(ValuesOf(UbTensor<half>(2), 4), ElementsAre(1, -2, 7, 7));
  });
}

TEST(Cast, SaturatesWhenAsked) {
  OnVectorCore([] {
    AscendC::AscendCUtils::SetOverflow(0);
    AscendC::Cast(UbTensor<half>(1), UbTensor<float>(0, {-1e6, NAN}), RoundMode::CAST_NONE, 2);
    EXPECT_THAT(ValuesOf(UbTensor<half>(1), 2), ElementsAre(-65504, 0));
  });
}

TEST(Cast, RefusesTheSaturationModesThatAreNotEmulated) {
  using enum AscendC::SaturationMode;
  const auto outcome = [](void (*set)(bool), bool enable) {
    return TestChip().FirstFinding([=] { set(enable); });
  };
  EXPECT_EQ(outcome(AscendC::SetSaturationFlag<CAST>, true), "");
  EXPECT_THAT(outcome(AscendC::SetSaturationFlag<CAST>, false), HasSubstr("does not emulate"));
  EXPECT_EQ(outcome(AscendC::SetSaturationFlag<INT>, false), "");
  EXPECT_THAT(outcome(AscendC::SetSaturationFlag<INT>, true), HasSubstr("does not emulate"));
}

TEST(Elementwise, WhatTheChipLacksIsNamed) {
  const auto add = [] {
    AscendC::Add(UbTensor<bfloat16_t>(0), UbTensor<bfloat16_t>(0), UbTensor<bfloat16_t>(0), 1);
  };
  EXPECT_THAT(TestChip().FirstFinding(add), HasSubstr("no Add for bfloat16"));
  EXPECT_EQ(TestChip("ascend950").FirstFinding(add), "");
  EXPECT_THAT(TestChip().FirstFinding([] {
    AscendC::Cast(UbTensor<int32_t>(0), UbTensor<float>(1), RoundMode::CAST_NONE, 1);
  }),
              HasSubstr("no Cast (NONE) from float32 to int32"));
}

TEST(VectorRegisters, OnlySomeChipsHaveTheirCalls) {
  const auto expect = [](const char* has, const char* lacks, const char* says, void (*call)()) {
    const auto kernel = [call] {
      const auto x = UbTensor<half>(0, {1, 3, 2});
      AscendC::WholeReduceMax(UbTensor<half>(1), x, 3, 1, 1, 1, 8);
      call();
    };
    EXPECT_EQ(TestChip(has).FirstFinding(kernel), "");
    EXPECT_THAT(TestChip(lacks).FirstFinding(kernel), HasSubstr(says));
  };
  expect("ascend910b2", "ascend310b", "no SetDeqScale", [] { AscendC::SetDeqScale(half(2)); });
  expect("ascend910b2", "ascend310b", "no SetCmpMask",
         [] { AscendC::SetCmpMask(UbTensor<half>(0)); });
  expect("ascend950", "ascend310p", "no GetReduceRepeatSumSpr", [] { AscendC::GetAccVal<half>(); });
  expect("ascend910b2", "ascend950", "(with index)", [] {
    half value;
    half index;
    AscendC::GetReduceMaxMinCount(value, index);
  });
  expect("ascend310p", "ascend910b2", "(value only)", [] {
    half value;
    AscendC::GetReduceMaxMinCount(value);
    EXPECT_EQ(value, 3);
  });
  EXPECT_THAT(TestChip("ascend310b").FirstFinding([] { AscendC::GetCmpMask(UbTensor<half>(0)); }),
              HasSubstr("no GetCmpMask"));
}

TEST(Select, TakesTheBitsOfACompare) {
  OnVectorCore([] {
    const auto a = UbTensor<float>(0, Ramp(128));
    const auto bits = UbTensor<uint8_t>(1);
    const auto d = UbTensor<float>(2);
    AscendC::CompareScalar(bits, a, 66, AscendC::CMPMODE::GE, 128);
    EXPECT_THAT(ValuesOf(bits[7], 3), ElementsAre(0, 0xFC, 0xFF));
    AscendC::Select(d, bits, a, -1.0F, AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE, 128);
    EXPECT_THAT(ValuesOf(d[64], 4), ElementsAre(-1, -1, 66, 67));
    AscendC::Select(d, bits, a, UbTensor<float>(3, Ramp(128, 5, 0)),
                    AscendC::SELMODE::VSEL_CMPMASK_SPR, 128);
    EXPECT_EQ(d.GetValue(70), 5);  // every repeat takes the first 64 bits
  });
}

TEST(Reduce, SumsAsATreeAndFindsTheFirstExtreme) {
  OnVectorCore([] {
    const auto d = UbTensor<half>(1);
    AscendC::ReduceSum(d, UbTensor<half>(0, Ramp(4096, 1, 0)), d, 4096);
    EXPECT_EQ(d.GetValue(0), 4096);  // a running sum would stop at 2048
    EXPECT_EQ(AscendC::GetAccVal<half>(), 4096);
    AscendC::ReduceMax(d, UbTensor<half>(0, {0, 7, 3, 7}), d, 300, true);
    EXPECT_EQ(d.GetValue(0), 7);
    EXPECT_EQ(d.ReinterpretCast<uint16_t>().GetValue(1), 1);
  });
}

TEST(Reduce, GivesOneResultPerGroup) {
  OnVectorCore([] {
    const auto a = UbTensor<float>(0, Ramp(128));
    const auto d = UbTensor<float>(1);
    AscendC::WholeReduceSum(d[1], a, 4, 2, 1, 1, 8);
    EXPECT_THAT(ValuesOf(d, 4), ElementsAre(IsNan(), 6, 262, IsNan()));
    AscendC::BlockReduceMax(d, a, 2, 64, 1, 1, 8);
    EXPECT_EQ(ValuesOf(d, 16), Ramp(16, 7, 8));
    AscendC::PairReduceSum(d, a, 1, 64, 1, 1, 8);
    EXPECT_EQ(ValuesOf(d, 32), Ramp(32, 1, 4));
  });
}

TEST(Rearrange, MovesElementsBetweenLanes) {
  OnVectorCore([] {
    const auto a = UbTensor<half>(0, Ramp(256));
    const auto d = UbTensor<half>(1);
    AscendC::Gather(d, a, UbTensor<uint32_t>(2, {10, 0, 400}), 2, 3);
    EXPECT_THAT(ValuesOf(d, 3), ElementsAre(6, 1, 201));
    uint64_t kept = 0;
    AscendC::GatherMask(d, a, 2, true, 4, {1, 2, 1, 0}, kept);
    EXPECT_THAT(ValuesOf(d, kept), ElementsAre(1, 3, 17, 19));
    AscendC::Brcb(d, a, 1, {});
    EXPECT_THAT(ValuesOf(d[31], 2), ElementsAre(1, 2));
    AscendC::Transpose(d, a);
    EXPECT_EQ(ValuesOf(d[32], 16), Ramp(16, 2, 16));
    AscendC::CreateVecIndex(d, 5, 200);
    EXPECT_EQ(ValuesOf(d, 200), Ramp(200, 5));
  });
}

TEST(Cast, RoundsInt64Once) {
  OnVectorCore([] {
    const auto a = UbTensor<int64_t>(0);
    const auto d = UbTensor<float>(1);
    a.SetValue(0, (int64_t{1} << 60) + (int64_t{1} << 36) + 1);  // just past a tie
    a.SetValue(1, -(int64_t{1} << 60) - 1);
    AscendC::Cast(d, a, RoundMode::CAST_RINT, 2);
    EXPECT_THAT(ValuesOf(d, 2), ElementsAre(0x1.000002p60, -0x1p60));
    AscendC::Cast(d, a, RoundMode::CAST_FLOOR, 2);
    EXPECT_THAT(ValuesOf(d, 2), ElementsAre(0x1p60, -0x1.000002p60));
  });
}

TEST(Tensors, CarryAShapeAndAQueueCarriesATag) {
  OnVectorCore([] {
    AscendC::TPipe pipe;
    AscendC::TQue<AscendC::TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 1, 32);
    auto tensor = queue.AllocTensor<float>();
    const uint32_t shape[] = {2, 4};
    tensor.SetShapeInfo({2, shape});
    EXPECT_EQ(AscendC::GetShapeSize(tensor.GetShapeInfo()), 8);
    tensor.SetUserTag(7);
    queue.EnQue(tensor);
    EXPECT_EQ(queue.DeQue<float>().GetUserTag(), 7);
    queue.FreeTensor(tensor);
  });
}

}  // namespace
}  // namespace tilebench
