#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <functional>
#include <random>

#include "reference/detail/gemm.h"
#include "reference/reference.h"
#include "tilebench/base/parallel.h"
#include "tilebench/tensor/generate.h"

namespace tilebench::reference {
namespace {

// One element of an output, built term by term.
struct PlainSum {
  double value = 0;
  double magnitude = 0;
  int64_t terms = 0;

  void Add(double term) {
    value += term;
    if (std::isfinite(term)) magnitude += std::abs(term);
    ++terms;
  }
};
using PlainSums = std::vector<PlainSum>;

PlainSums PlainMatmul(const Tensor& a, const Tensor& b) {
  const std::vector<double> left = a.Values();
  const std::vector<double> right = b.Values();
  const int64_t k = b.shape()[0];
  const int64_t n = b.shape()[1];
  PlainSums c(a.shape()[0] * n);
  for (int64_t i = 0; i < std::ssize(c); ++i) {
    for (int64_t j = 0; j < k; ++j) c[i].Add(left[i / n * k + j] * right[j * n + i % n]);
  }
  return c;
}

PlainSums PlainConv3d(const Tensor& x, const Tensor& dy, const Shape& weight,
                      const Conv3dAttributes& conv) {
  const std::vector<double> input = x.Values();
  const std::vector<double> gradient = dy.Values();
  const int64_t taps = weight[2] * weight[3] * weight[4];
  const int64_t volume = x.shape()[2] * x.shape()[3] * x.shape()[4];
  PlainSums dw(ElementCount(weight));
  for (int64_t tap = 0; tap < taps; ++tap) {
    const Shape k = Unravel(tap, weight);
    for (int64_t i = 0; i < dy.size(); ++i) {
      const Shape out = Unravel(i, dy.shape());
      int64_t point = 0;
      bool inside[3];
      for (int axis = 0; axis < 3; ++axis) {
        const int64_t at = out[2 + axis] * conv.stride[axis] + k[2 + axis] * conv.dilation[axis] -
                           conv.padding[2 * axis];
        inside[axis] = at >= 0 && at < x.shape()[2 + axis];
        point = point * x.shape()[2 + axis] + at;
      }
      const bool real = inside[1] && inside[2];
      if (!inside[0] || !(real || conv.multiplies_plane_padding)) continue;
      const int64_t first = out[0] * x.shape()[1] + out[1] / (weight[0] / conv.groups) * weight[1];
      for (int64_t c = 0; c < weight[1]; ++c) {
        dw[(out[1] * weight[1] + c) * taps + tap].Add(
            gradient[i] * (real ? input[(first + c) * volume + point] : 0));
      }
    }
  }
  return dw;
}

PlainSums PlainConv2d(const Tensor& dy, const Tensor& w, const Shape& input,
                      const Conv2dAttributes& conv) {
  const std::vector<double> gradient = dy.Values();
  const std::vector<double> weights = w.Values();
  const Shape& kernel = w.shape();
  PlainSums dx(ElementCount(input));
  for (int64_t i = 0; i < dy.size(); ++i) {
    const Shape out = Unravel(i, dy.shape());
    for (int64_t tap = 0; tap < kernel[1] * kernel[2]; ++tap) {
      const int64_t h =
          out[1] * conv.stride[0] + tap / kernel[2] * conv.dilation[0] - conv.padding[0];
      const int64_t x =
          out[2] * conv.stride[1] + tap % kernel[2] * conv.dilation[1] - conv.padding[2];
      if (h < 0 || h >= input[1] || x < 0 || x >= input[2]) continue;
      const int64_t first = ((out[0] * input[1] + h) * input[2] + x) * input[3] +
                            out[3] / (kernel[0] / conv.groups) * kernel[3];
      for (int64_t c = 0; c < kernel[3]; ++c) {
        dx[first + c].Add(gradient[i] *
                          weights[(out[3] * kernel[1] * kernel[2] + tap) * kernel[3] + c]);
      }
    }
  }
  return dx;
}

double MagnitudeAt(const Result& result, int64_t index) {
  const Shape& shape = result.values.shape();
  const Shape at = Unravel(index, shape);
  double product = 1;
  for (const Tensor& factor : result.magnitude) {
    int64_t place = 0;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      place = place * factor.shape()[axis] + at[axis] / (shape[axis] / factor.shape()[axis]);
    }
    product *= factor.At(place);
  }
  return product;
}

void ExpectSameAsPlain(const std::function<Result()>& compute, const PlainSums& plain) {
  SetHostThreads(3);
  const Result result = compute();
  SetHostThreads(1);
  EXPECT_EQ(std::memcmp(compute().values.data(), result.values.data(), result.values.bytes()), 0);
  ASSERT_EQ(result.values.size(), std::ssize(plain));
  for (int64_t i = 0; i < result.values.size(); ++i) {
    const double value = result.values.At(i);
    const double bound = MagnitudeAt(result, i);
    ASSERT_TRUE(value == plain[i].value || (std::isnan(value) && std::isnan(plain[i].value)) ||
                std::abs(value - plain[i].value) <= 1e-12 * plain[i].magnitude)
        << "element " << i << " is " << value << ", not " << plain[i].value;
    ASSERT_TRUE(std::isfinite(bound) && bound >= plain[i].magnitude * (1 - 1e-12)) << i;
    ASSERT_GE(result.terms, plain[i].terms);
  }
}

class Reference : public testing::Test {
 protected:
  void TearDown() override { SetHostThreads(0); }

  int64_t Between(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random_() % (most - least + 1));
  }

  // Every other tensor holds infinities and a NaN.
  Tensor Random(const Shape& shape) {
    constexpr DType kTypes[] = {DType::kFloat16, DType::kBfloat16, DType::kFloat32};
    return Generate(
        "t", kTypes[Between(0, 2)], shape,
        {random_(), Between(0, 1) == 0 ? Distribution::kNormal : Distribution::kSpecial});
  }

  template <typename Attributes>
  Attributes RandomAttributes() {
    Attributes conv;
    for (int64_t& stride : conv.stride) stride = Between(1, 3);
    for (int64_t& dilation : conv.dilation) dilation = Between(1, 2);
    for (int64_t& pad : conv.padding) pad = Between(0, 4);
    conv.groups = Between(1, 3);
    return conv;
  }

  // 0 if the kernel does not fit.
  static int64_t OutputSize(int64_t input, int64_t kernel, const auto& conv, int axis) {
    const int64_t room = input + conv.padding[2 * axis] + conv.padding[2 * axis + 1] -
                         (kernel - 1) * conv.dilation[axis] - 1;
    return room < 0 ? 0 : room / conv.stride[axis] + 1;
  }

  void CheckConv3d(const Shape& input, const Shape& weight, const Conv3dAttributes& conv) {
    SCOPED_TRACE(FormatShape(input) + FormatShape(weight));
    Shape output = {input[0], weight[0]};
    for (int axis = 0; axis < 3; ++axis) {
      output.push_back(OutputSize(input[2 + axis], weight[2 + axis], conv, axis));
    }
    const Tensor x = Random(input);
    const Tensor dy = Random(output);
    ExpectSameAsPlain([&] { return Conv3dBackpropFilter(x, dy, weight, conv); },
                      PlainConv3d(x, dy, weight, conv));
  }

  void CheckConv2d(const Shape& input, const Shape& weight, const Conv2dAttributes& conv) {
    SCOPED_TRACE(FormatShape(input) + FormatShape(weight));
    const Tensor dy = Random({input[0], OutputSize(input[1], weight[1], conv, 0),
                              OutputSize(input[2], weight[2], conv, 1), weight[0]});
    const Tensor w = Random(weight);
    ExpectSameAsPlain([&] { return Conv2dBackpropInput(dy, w, input, conv); },
                      PlainConv2d(dy, w, input, conv));
  }

  std::mt19937 random_{1};
};

TEST_F(Reference, AddsWithoutRounding) {
  const Tensor x = Generate("x", DType::kFloat16, {3, 100'001}, {});
  const Tensor y = Generate("y", DType::kFloat32, x.shape(), {});
  const Tensor z = Add(x, y).values;
  ASSERT_EQ(z.shape(), x.shape());
  for (int64_t i = 0; i < z.size(); ++i) ASSERT_EQ(z.At(i), x.At(i) + y.At(i));
}

TEST_F(Reference, MatmulMatchesPlainLoops) {
  for (const auto& [m, n, k] : {std::array{1, 1, 1}, {5, 7, 300}, {401, 9, 130}, {6, 777, 131}}) {
    const Tensor a = Random({m, k});
    const Tensor b = Random({k, n});
    ExpectSameAsPlain([&] { return Matmul(a, b); }, PlainMatmul(a, b));
  }
}

TEST_F(Reference, Conv3dMatchesPlainLoops) {
  for (int trial = 0; trial < 60; ++trial) {
    auto conv = RandomAttributes<Conv3dAttributes>();
    conv.multiplies_plane_padding = trial % 4 == 0;
    const int64_t channels = Between(1, 5);
    CheckConv3d(
        {Between(1, 2), channels * conv.groups, Between(1, 4), Between(1, 7), Between(1, 9)},
        {Between(1, 3) * conv.groups, channels, Between(1, 3), Between(1, 3), Between(1, 4)}, conv);
  }
}

TEST_F(Reference, Conv3dJoinsItsTilesAndSlices) {
  CheckConv3d({1, 80, 1, 3, 3}, {520, 40, 1, 3, 3}, {.padding = {0, 0, 1, 0, 0, 1}, .groups = 2});
  CheckConv3d({3, 2, 2, 20, 150}, {2, 2, 1, 1, 2}, {.padding = {0, 0, 0, 0, 1, 0}});
}

TEST_F(Reference, Conv2dMatchesPlainLoops) {
  for (int trial = 0; trial < 90; ++trial) {
    const auto conv = RandomAttributes<Conv2dAttributes>();
    const int64_t most = trial % 3 == 0 ? 1 : 9;  // 1 makes it depthwise
    const int64_t channels = Between(1, most);
    CheckConv2d({Between(1, 3), Between(1, 12), Between(1, 12), channels * conv.groups},
                {Between(1, most) * conv.groups, Between(1, 4), Between(1, 5), channels}, conv);
  }
}

TEST_F(Reference, Conv2dJoinsItsBandsAndTiles) {
  CheckConv2d({2, 3, 4, 250}, {3, 2, 3, 250}, {.padding = {1, 0, 1, 1}});
  CheckConv2d({2, 5, 1000, 2}, {2, 3, 3, 2}, {.stride = {2, 2}, .padding = {1, 1, 1, 1}});
  CheckConv2d({2, 4, 500, 3}, {3, 2, 3, 1}, {.groups = 3});
}

TEST_F(Reference, BoundsMagnitudesClosely) {
  const Tensor x = Generate("x", DType::kFloat16, {1, 2, 4, 20, 20}, {});
  const Tensor dy = Generate("dy", DType::kFloat16, {1, 2, 2, 10, 10}, {});
  const Conv3dAttributes conv = {.stride = {2, 2, 2}};
  const Shape weight = {2, 2, 2, 2, 2};
  // For uniform data the bound tends to 4/3 of the sum.
  EXPECT_LT(MagnitudeAt(Conv3dBackpropFilter(x, dy, weight, conv), 0),
            1.5 * PlainConv3d(x, dy, weight, conv)[0].magnitude);
}

TEST_F(Reference, EveryInstructionSetMultiplies) {
  const DataRecipe exact = {.distribution = Distribution::kIntegers};
  const Tensor a = Generate("a", DType::kFloat64, {13, 37}, exact);
  const Tensor b = Generate("b", DType::kFloat64, {37, 53}, exact);
  const PlainSums plain = PlainMatmul(a, b);
  for (const std::string& instruction_set : GemmInstructionSets()) {
    std::vector<double> c(plain.size(), 1);
    const Gemm gemm = {
        13, 53, 37, a.elements<double>().data(), 37, b.elements<double>().data(), 53, c.data(), 53};
    LoadGemm(instruction_set)(&gemm);
    for (size_t i = 0; i < c.size(); ++i) ASSERT_EQ(c[i], plain[i].value + 1) << instruction_set;
  }
}

}  // namespace
}  // namespace tilebench::reference
