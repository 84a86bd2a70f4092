// The high-level calls that normalise, their gradients, and those that pad and quantise.
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "tilebench/toolkit/ascendc/test_chip.h"

namespace tilebench {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;
using Values = std::vector<double>;

// Eighths from -2 to 2, which every float type holds.
Values Uneven(int count, int seed) {
  Values values(count);
  for (int i = 0; i < count; ++i) values[i] = (i * i * 7 + i * seed + seed) % 33 / 8.0 - 2;
  return values;
}

struct PlainNorm {
  explicit PlainNorm(const Values& x, double epsilon = 0.25) {
    for (const double value : x) mean += value / x.size();
    for (const double value : x) variance += (value - mean) * (value - mean) / x.size();
    for (const double value : x) y.push_back((value - mean) / std::sqrt(variance + epsilon));
  }
  double mean = 0;
  double variance = 0;
  Values y;
};

AscendC::LocalTensor<float> Floats(int slot, const Values& values = {}) {
  return UbTensor<float>(slot, values);
}

TEST(Norms, DeepNormNormalisesTheScaledSum) {
  OnCoreWithPipe([] {
    const Values x = Uneven(16, 1);
    const Values gx = Uneven(16, 2);
    AscendC::DeepNorm(Floats(0), Floats(1), Floats(2), Floats(3, x), Floats(4, gx),
                      Floats(5, Ramp(8)), Floats(6, Values(8, 2)), 3, 0.25,
                      {.bLength = 1, .sLength = 2, .hLength = 8, .originalHLength = 6});
    Values z;
    for (int i = 8; i < 14; ++i) z.push_back(3 * x[i] + gx[i]);
    PlainNorm plain(z);
    for (int i = 0; i < 6; ++i) plain.y[i] = 2 * plain.y[i] + i;
    EXPECT_THAT(ValuesOf(Floats(0)[8], 6), Pointwise(DoubleNear(1e-6), plain.y));
    EXPECT_NEAR(Floats(1).GetValue(1), plain.mean, 1e-6);
    EXPECT_NEAR(Floats(2).GetValue(1), plain.variance, 1e-5);
  });
}

TEST(Norms, LayerNormGradAgreesWithDifferences) {
  OnCoreWithPipe([] {
    const Values x = Uneven(8, 1);
    const Values dy = Uneven(8, 2);
    const Values gamma = Uneven(8, 3);
    const auto loss = [&](int at, double step) {
      Values moved = x;
      moved[at] += step;
      const Values y = PlainNorm(moved).y;
      double sum = 0;
      for (int i = 0; i < 8; ++i) sum += y[i] * gamma[i] * dy[i];
      return sum;
    };
    const PlainNorm plain(x);
    AscendC::LayerNormGrad(Floats(0), Floats(1), Floats(2, dy), Floats(3, x),
                           Floats(4, {plain.variance}), Floats(5, {plain.mean}), Floats(6, gamma),
                           0.25, {.bLength = 1, .sLength = 1, .hLength = 8});
    for (int i = 0; i < 8; ++i) {
      EXPECT_NEAR(Floats(0).GetValue(i), (loss(i, 1e-5) - loss(i, -1e-5)) / 2e-5, 1e-5);
    }
    EXPECT_THAT(ValuesOf(Floats(1), 8), Pointwise(DoubleNear(1e-6), plain.y));

    AscendC::LayerNormGradBeta(Floats(0), Floats(1), Floats(2, Ramp(16)), Floats(3, Ramp(16, 1)),
                               {.bLength = 2, .sLength = 1, .hLength = 8});
    EXPECT_THAT(ValuesOf(Floats(0), 2), ElementsAre(0 * 1 + 8 * 9, 1 * 2 + 9 * 10));
    EXPECT_THAT(ValuesOf(Floats(1), 2), ElementsAre(1 + 9, 2 + 10));
  });
}

TEST(Norms, WelfordAndNormalizeMakeALayerNorm) {
  OnCoreWithPipe([] {
    static constexpr AscendC::WelfordUpdateConfig kKeepsRest{true};
    const Values x = Uneven(21, 5);  // two steps of 8, and one of 5
    const auto src = Floats(0, Uneven(24, 5));
    Floats(1, Values(8));
    Floats(2, Values(8));
    for (uint32_t step = 0; step < 3; ++step) {
      const int from = 1 + step % 2 * 2;
      AscendC::WelfordUpdate<float, float, false, kKeepsRest>(
          Floats(4 - from), Floats(5 - from), Floats(from), Floats(from + 1), src[8 * step],
          {1, 8, step < 2 ? 8U : 5U, 1.0F / (step + 1)});
    }
    const PlainNorm plain(x);
    const AscendC::WelfordFinalizePara shape{3, 8, 3, 5, 2, 3, 1.0F / 8, 1.0F / 21};
    AscendC::WelfordFinalize(Floats(5), Floats(6), Floats(3), Floats(4), shape);
    EXPECT_NEAR(Floats(5).GetValue(0), plain.mean, 1e-6);
    EXPECT_NEAR(Floats(6).GetValue(0), plain.variance, 1e-6);
    AscendC::WelfordFinalize(Floats(1), Floats(2), Floats(3), Floats(4),
                             UbTensor<int32_t>(7, {3, 3, 3, 3, 3, 2, 2, 2}), shape);
    EXPECT_EQ(ValuesOf(Floats(2), 8), ValuesOf(Floats(6), 8));
    AscendC::Normalize<float, float, false, AscendC::NLCFG_NOOPT>(
        Floats(8), Floats(9), Floats(5), Floats(6), src, src, src, 0.25, {1, 21, 24});
    EXPECT_THAT(ValuesOf(Floats(8), 21), Pointwise(DoubleNear(1e-5), plain.y));
  });
}

TEST(Norms, BatchNormGoesDownColumnsAndGroupNormOverPlanes) {
  OnCoreWithPipe([] {
    const Values x = Uneven(32, 4);
    AscendC::BatchNorm(Floats(0), Floats(1), Floats(2), Floats(3, x), Floats(4, {1, 1, 1, 2}),
                       Floats(5, {0, 0, 0, 5}), 0.25, {.originalBLength = 4, .meanVarSize = 8});
    const PlainNorm column({x[2], x[10], x[18], x[26]});
    EXPECT_NEAR(Floats(0).GetValue(26), 2 * column.y[3] + 5, 1e-6);
    EXPECT_NEAR(Floats(2).GetValue(2), column.variance, 1e-6);

    Values padded = x;
    for (int i = 0; i < 32; ++i) padded[i] *= i % 8 < 2 ? 1 : 0;
    AscendC::GroupNorm(Floats(0), Floats(1), Floats(2), Floats(3, padded), Floats(4), Floats(5),
                       0.25, {.n = 1, .c = 4, .hw = 2, .g = 2, .d = 2, .hwAlignSize = 8});
    const PlainNorm group({x[16], x[17], x[24], x[25]});
    EXPECT_THAT(ValuesOf(Floats(0)[24], 3),
                Pointwise(DoubleNear(1e-6), {2 * group.y[2] + 5, 2 * group.y[3] + 5, 0.0}));
    EXPECT_NEAR(Floats(1).GetValue(1), group.mean, 1e-6);
  });
}

TEST(Softmaxes, FlashV3WithoutAShiftIsFlashV2) {
  OnCoreWithPipe([] {
    const auto x = UbTensor<half>(0, Uneven(512, 1));
    const auto step = [&](float alpha) {
      AscendC::SoftmaxFlashV3<half, float, true>(UbTensor<half>(1), Floats(2), Floats(3), Floats(4),
                                                 x, UbTensor<half>(5), Floats(6, Values(8, 1)),
                                                 Floats(7, Values(8, 10)), Floats(8, Values(8, 3)),
                                                 {}, {1, 512, 1, 512, 2, 8, alpha});
    };
    step(0);
    const Values values = Uneven(512, 1);
    double sum = 10;
    for (const double value : values) sum += std::exp(value - 3);
    const double mean = PlainNorm(values).mean;
    EXPECT_NEAR(Floats(2).GetValue(7), (mean + 1) / 2, 1e-6);
    EXPECT_NEAR(Floats(3).GetValue(7), sum, 1e-4);
    // With a gain of 1, the earlier maximum moves by the change of the mean.
    step(0.5);
    const double max = 3 + (1 - mean) / 2;
    EXPECT_NEAR(Floats(4).GetValue(0), max, 1e-6);
    const double first_eighth = PlainNorm({values.begin(), values.begin() + 64}).mean;
    EXPECT_NEAR(UbTensor<half>(1).GetValue(0),
                std::exp(values[0] + first_eighth - mean + (mean - 1) / 2 - max), 1e-5);

    AscendC::SoftmaxGradFront(Floats(0), Floats(1, Ramp(8)), Floats(2, Values(8, 2)),
                              AscendC::SoftMaxTiling(), {1, 8, 1, 8});
    EXPECT_EQ(ValuesOf(Floats(0), 8), Values(8, 56));
  });
}

TEST(Padding, PadAndUnPadChangeTheWidth) {
  OnCoreWithPipe([] {
    AscendC::Pad(Floats(1), Floats(0, Ramp(16, 1)), {1, 2, -1}, {.srcHeight = 2, .srcWidth = 5});
    EXPECT_THAT(ValuesOf(Floats(1), 10), ElementsAre(-1, 1, 2, 3, 4, 5, -1, -1, -1, 6));
    AscendC::Pad(Floats(1), Floats(0), {0, 1, -1},
                 {.srcHeight = 2, .srcWidth = 8, .srcOriWidth = 6});
    EXPECT_THAT(ValuesOf(Floats(1), 9), ElementsAre(1, 2, 3, 4, 5, 6, -1, 8, 9));
    AscendC::UnPad(Floats(1), Floats(0), {0, 5}, {.srcHeight = 2, .srcWidth = 8});
    EXPECT_THAT(ValuesOf(Floats(1), 6), ElementsAre(1, 2, 3, 9, 10, 11));
  });
  EXPECT_THAT(TestChip().FirstFinding(WithPipe([] {
    AscendC::Pad(Floats(1), Floats(0, Ramp(16)), {0, 1, 0}, {.srcHeight = 2, .srcWidth = 5});
  })),
              HasSubstr("leftPad + rightPad"));
}

TEST(Padding, TransDataGoesToBlocksAndBack) {
  using AscendC::DataFormat, AscendC::MakeShape;
  static constexpr AscendC::TransDataConfig kToBlocks{DataFormat::NCDHW, DataFormat::NDC1HWC0};
  static constexpr AscendC::TransDataConfig kToFractals{DataFormat::NCDHW,
                                                        DataFormat::FRACTAL_Z_3D};
  static constexpr AscendC::TransDataConfig kFromFractals{DataFormat::FRACTAL_Z_3D,
                                                          DataFormat::NCDHW};
  const auto shapes = [](const auto& from, const auto& to) {
    const auto source = AscendC::MakeLayout(from, AscendC::MakeStride());
    const auto result = AscendC::MakeLayout(to, AscendC::MakeStride());
    return AscendC::TransDataParams<decltype(source), decltype(result)>{source, result};
  };
  const auto plain = MakeShape(2, 17, 2, 1, 3);
  const auto fractals = MakeShape(2, 2, 1, 3, 1, 16, 16);
  OnCoreWithPipe([&] {
    const auto x = UbTensor<int16_t>(0, Ramp(2 * 17 * 2 * 16));
    const auto y = UbTensor<int16_t>(1);
    const AscendC::LocalTensor<uint8_t> scratch(AscendC::TPosition::VECCALC, 3 * kSlotBytes,
                                                4 * kSlotBytes);
    const int element = ((1 * 17 + 16) * 2 + 1) * 16 + 2;  // n = 1, c = 16, d = 1, w = 2
    AscendC::TransData<kToBlocks>(y, x, shapes(plain, MakeShape(2, 2, 2, 1, 3, 16)));
    EXPECT_THAT(ValuesOf(y[(((1 * 2 + 1) * 2 + 1) * 3 + 2) * 16], 2), ElementsAre(element, 0));
    AscendC::TransData<kToFractals>(y, x, scratch, shapes(plain, fractals));
    EXPECT_EQ(y.GetValue((((1 * 2 + 1) * 3 + 2) * 16 + 1) * 16), element);
    AscendC::TransData<kFromFractals>(UbTensor<int16_t>(2), y, scratch, shapes(fractals, plain));
    EXPECT_EQ(UbTensor<int16_t>(2).GetValue(element), element);
  });
  EXPECT_THAT(TestChip().FirstFinding(WithPipe([&] {
    AscendC::TransData<kToBlocks>(UbTensor<half>(1), UbTensor<half>(0), shapes(plain, fractals));
  })),
              HasSubstr("goes with (2, 2, 2, 1, 3, 16)"));
}

TEST(Quantization, AscendQuantRoundsInHalfAndSaturates) {
  OnCoreWithPipe([] {
    Values x(64, 1);
    std::ranges::copy(Values{0.75, 1.25, 100, -100, 50.26}, x.begin());
    const auto q = UbTensor<int8_t>(1);
    AscendC::AscendQuant(q, Floats(0, x), 2, 0, 32);
    // As a half, 50.26 is 50.25.
    EXPECT_THAT(ValuesOf(q, 5), ElementsAre(2, 2, 127, -128, 100));
    AscendC::AscendQuant(q, Floats(0), Floats(2, Ramp(32)), Floats(3, Values(32, -1)), 32, 32, 64);
    EXPECT_THAT(ValuesOf(q[31], 3), ElementsAre(30, -1, 0));
  });
}

TEST(Reductions, TakeProductsTruthsAndXors) {
  using AscendC::Pattern::Reduce::AR, AscendC::Pattern::Reduce::RA;
  OnCoreWithPipe([] {
    const uint32_t shape[] = {3, 3};
    AscendC::ReduceProd<float, AR>(Floats(1), Floats(0, Ramp(24, 1)), shape, true);
    EXPECT_THAT(ValuesOf(Floats(1), 2), ElementsAre(6, 9 * 10 * 11));
    AscendC::ReduceProd<float, RA>(Floats(1), Floats(0), shape, true);
    EXPECT_THAT(ValuesOf(Floats(1), 2), ElementsAre(9 * 17, 2 * 10 * 18));
    Values bits(96);
    bits[0] = bits[1] = bits[2] = bits[33] = bits[70] = 1;
    const auto y = UbTensor<uint8_t>(1);
    AscendC::ReduceAny<uint8_t, AR>(y, UbTensor<uint8_t>(0, bits), shape, true);
    EXPECT_THAT(ValuesOf(y, 3), ElementsAre(1, 1, 0));
    AscendC::ReduceAll<uint8_t, AR>(y, UbTensor<uint8_t>(0), shape, true);
    EXPECT_THAT(ValuesOf(y, 3), ElementsAre(1, 0, 0));
    const auto sum = UbTensor<int16_t>(2);
    AscendC::ReduceXorSum(sum, UbTensor<int16_t>(0, {5, -1, 30000, 30000}),
                          UbTensor<int16_t>(1, {3, 1, 0, 0}), 2);
    EXPECT_EQ(sum.GetValue(0), 6 - 2);
    AscendC::ReduceXorSum(sum, UbTensor<int16_t>(0), UbTensor<int16_t>(1), 4);
    EXPECT_EQ(sum.GetValue(0), INT16_MAX);
  });
}

TEST(Gammas, AgreeWithTheCLibrary) {
  OnCoreWithPipe([] {
    const Values x = {0.0078125, 0.5, 1.25, 2.5, 7, 100, 65536, -0.25, -7.625};
    AscendC::Lgamma(Floats(1), Floats(0, x), x.size());
    AscendC::Digamma(Floats(2), Floats(0), x.size());
    for (size_t i = 0; i < x.size(); ++i) {
      const double step = 1e-6 * std::abs(x[i]);
      const double slope = (std::lgamma(x[i] + step) - std::lgamma(x[i] - step)) / (2 * step);
      EXPECT_FLOAT_EQ(Floats(1).GetValue(i), std::lgamma(x[i]));
      EXPECT_FLOAT_EQ(Floats(2).GetValue(i), slope);
    }
    AscendC::Lgamma(Floats(1), Floats(0, {0, -3, 1}), 3);
    EXPECT_THAT(ValuesOf(Floats(1), 3), ElementsAre(HUGE_VAL, HUGE_VAL, 0));
  });
}

class PoolWithGaps {
 public:
  void InitBuffer(AscendC::TQue<AscendC::TPosition::VECIN, 2>& queue, uint32_t bytes) {
    const uint32_t start = GetCurAddr() + 64;
    queue.InitStartBufHandle(GetBufHandle(0), 2, bytes);
    for (int i = 0; i < 2; ++i) {
      queue.InitBufHandle(this, i, GetBufHandle(0), start + i * bytes, bytes);
    }
    SetCurAddr(start + 2 * bytes);
  }
  EXTERN_IMPL_BUFPOOL(PoolWithGaps, AscendC::TPosition::VECCALC, 4);
};

TEST(OwnPool, PutsBuffersWhereTheKernelSays) {
  const auto finding = [](uint32_t bytes) {
    return TestChip().FirstFinding([=] {
      AscendC::TPipe pipe;
      AscendC::TBuf<> before;
      pipe.InitBuffer(before, 1024);
      PoolWithGaps pool;
      pipe.InitBufPool(pool, 512);
      AscendC::TQue<AscendC::TPosition::VECIN, 2> queue;
      pool.InitBuffer(queue, bytes);
      auto tensor = queue.AllocTensor<float>();
      EXPECT_EQ(tensor.address().offset, 1024 + 64);
      queue.FreeTensor(tensor);
      pool.Reset();
      EXPECT_EQ(pool.GetCurAddr(), 1024);
    });
  };
  EXPECT_EQ(finding(224), "");
  EXPECT_THAT(finding(256), HasSubstr("576 bytes of a pool of 512"));
}

}  // namespace
}  // namespace tilebench
