#include <thread>
#include <utility>

#include "conv_parameter.h"
#include "kernels/conv2d_backprop_input_fusion/test_support.h"

namespace tilebench::conv2d {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;

// The convolution of the DSP library's two examples: 5x5x4 from 3x3x8, stride 2, pad 1.
class Conv2dCApi : public ::testing::Test {
 protected:
  static constexpr double kUntouched = 77;

  void SetUp() override { Use(DType::kFloat32); }
  void TearDown() override { tilebench_dsp_select_chip(nullptr); }

  void Use(DType dtype) {
    const Plan plan =
        PlanOf({Convolution({1, 5, 5, 4}, {8, 3, 3, 4},
                            {{"stride", Shape{2, 2}}, {"padding", Shape{1, 1, 1, 1}}}),
                "mt7004", dtype});
    inputs_ = InputsOf(plan, Distribution::kIntegers);
    expected_ = plan.operation->Reference(plan.param, inputs_)[0].values.Values();
    dx_ = Filled(plan.param.outputs[0], kUntouched);
  }

  template <typename T, typename... Mask>
  void Call(void (*function)(const T*, const T*, T*, ConvParameter*, Mask...), Mask... mask) {
    function(inputs_[0].elements<T>().data(), inputs_[1].elements<T>().data(),
             dx_.elements<T>().data(), &parameter_, mask...);
  }

  void ExpectSuccess(const char* chip) {
    EXPECT_STREQ(tilebench_dsp_last_error(), nullptr);
    EXPECT_EQ(dx_.Values(), expected_);
    ASSERT_NE(tilebench_dsp_last_profile(), nullptr);
    EXPECT_STREQ(tilebench_dsp_last_profile()->chip, chip);
  }

  void ExpectRefusal(const std::string& words) {
    EXPECT_THAT(tilebench_dsp_last_error(), HasSubstr(words));
    EXPECT_THAT(dx_.Values(), Each(kUntouched));
    EXPECT_EQ(tilebench_dsp_last_profile(), nullptr);
  }

  std::vector<char> workspace_ = std::vector<char>(0x20000);
  ConvParameter parameter_{.workspace_ = workspace_.data(),
                           .buffer_size_ = 0x20000,
                           .nweights_ = 8 * 3 * 3 * 4,
                           .input_batch_ = 1,
                           .input_h_ = 5,
                           .input_w_ = 5,
                           .input_channel_ = 4,
                           .output_batch_ = 1,
                           .output_h_ = 3,
                           .output_w_ = 3,
                           .output_channel_ = 8,
                           .kernel_h_ = 3,
                           .kernel_w_ = 3,
                           .stride_h_ = 2,
                           .stride_w_ = 2,
                           .dilation_h_ = 1,
                           .dilation_w_ = 1,
                           .pad_u_ = 1,
                           .pad_d_ = 1,
                           .pad_l_ = 1,
                           .pad_r_ = 1,
                           .group_ = 1};
  std::vector<Tensor> inputs_;
  std::vector<double> expected_;
  Tensor dx_;
};

TEST_F(Conv2dCApi, Float32RunsOnAllEightCoresOfFt78ne) {
  Call(fp_conv2dbackpropinputfusion_s, 0xff);
  ExpectSuccess("ft78ne");
}

TEST_F(Conv2dCApi, Float16RunsInThePrivateMemoryOfMt7004) {
  Use(DType::kFloat16);
  parameter_.buffer_size_ = 0x10000;
  Call(hp_conv2dbackpropinputfusion_p);
  ExpectSuccess("mt7004");
  EXPECT_EQ(tilebench_dsp_last_profile()->cores, 1);
  EXPECT_EQ(tilebench_dsp_last_profile()->ddr_read_bytes, 0);
}

TEST_F(Conv2dCApi, TheProfileDescribesTheLaunch) {
  Use(DType::kFloat16);
  Call(hp_conv2dbackpropinputfusion_s, 0b1010);
  ExpectSuccess("mt7004");
  const TilebenchDspProfile& profile = *tilebench_dsp_last_profile();
  EXPECT_STREQ(profile.kernel, "dsp_general");
  EXPECT_EQ(profile.cores, 2);
  EXPECT_EQ(profile.calibrated, 0);
  EXPECT_EQ(profile.multiply_adds, 7 * 7 * 8 * 4);  // 7 of each axis's 9 taps land inside dx
  EXPECT_GE(profile.ddr_write_bytes, dx_.bytes());
  EXPECT_GT(profile.vector_us, 0);
  EXPECT_GT(profile.warm_us, profile.vector_us);
}

TEST_F(Conv2dCApi, TheQueriedWorkspaceIsEnoughAndAByteLessIsNot) {
  parameter_.buffer_size_ =
      conv2dbackpropinputfusion_workspace_size(&parameter_, TILEBENCH_DSP_SHARED) - 1;
  Call(fp_conv2dbackpropinputfusion_s, 1);
  ExpectRefusal("buffer_size_");
  ++parameter_.buffer_size_;
  Call(fp_conv2dbackpropinputfusion_s, 1);
  ExpectSuccess("ft78ne");

  Use(DType::kFloat32);
  parameter_.buffer_size_ =
      conv2dbackpropinputfusion_workspace_size(&parameter_, TILEBENCH_DSP_PRIVATE) - 1;
  Call(fp_conv2dbackpropinputfusion_p);
  ExpectRefusal("buffer_size_");
  ++parameter_.buffer_size_;
  Call(fp_conv2dbackpropinputfusion_p);
  ExpectSuccess("ft78ne");
}

TEST_F(Conv2dCApi, AnInconsistentFieldIsNamedAndDxIsLeftAlone) {
  const struct {
    int ConvParameter::*field;
    int value;
    const char* words;
  } faults[] = {{&ConvParameter::nweights_, 287, "nweights_ is 287, but must be 288"},
                {&ConvParameter::output_batch_, 2, "output_batch_"},
                {&ConvParameter::output_h_, 4, "output_h_ is 4, but must be 3"},
                {&ConvParameter::output_w_, 2, "output_w_"},
                {&ConvParameter::group_, 0, "group_ is 0"},
                {&ConvParameter::group_, 8, "group_ is 8"},
                {&ConvParameter::stride_w_, 0, "stride_w_ is 0"},
                {&ConvParameter::pad_l_, -1, "pad_l_ is -1"},
                {&ConvParameter::kernel_h_, INT32_MAX, "kernel"},
                {&ConvParameter::buffer_size_, -1, "buffer_size_"}};
  for (const auto& [field, value, words] : faults) {
    const int right = std::exchange(parameter_.*field, value);
    Call(fp_conv2dbackpropinputfusion_s, 1);
    ExpectRefusal(words);
    parameter_.*field = right;
  }
}

TEST_F(Conv2dCApi, NullPointersAreRefused) {
  float* const dx = dx_.elements<float>().data();
  fp_conv2dbackpropinputfusion_p(nullptr, dx, dx, &parameter_);
  ExpectRefusal("dy is null");
  fp_conv2dbackpropinputfusion_p(dx, dx, dx, nullptr);
  ExpectRefusal("conv_param is null");
  EXPECT_EQ(conv2dbackpropinputfusion_workspace_size(nullptr, TILEBENCH_DSP_SHARED), 0);
  parameter_.workspace_ = nullptr;
  Call(fp_conv2dbackpropinputfusion_p);
  ExpectRefusal("workspace_ is null");
}

TEST_F(Conv2dCApi, PrivateStorageHasACapacity) {
  parameter_.input_batch_ = parameter_.output_batch_ = 1000;
  Call(fp_conv2dbackpropinputfusion_p);
  ExpectRefusal("private memory");
}

TEST_F(Conv2dCApi, TheChosenChipDecidesTheCoresAndTypes) {
  ASSERT_EQ(tilebench_dsp_select_chip("mt7004"), 0);
  Call(fp_conv2dbackpropinputfusion_s, 0xff);
  ExpectRefusal("has 4 cores");
  Call(fp_conv2dbackpropinputfusion_s, 0);
  ExpectRefusal("core_mask");

  EXPECT_EQ(tilebench_dsp_select_chip("ascend910b2"), -1);
  EXPECT_THAT(tilebench_dsp_last_error(), HasSubstr("not a DSP"));
  EXPECT_EQ(tilebench_dsp_select_chip("ft78"), -1);
  EXPECT_THAT(tilebench_dsp_last_error(), HasSubstr("ft78ne"));
  Call(fp_conv2dbackpropinputfusion_s, 0xf);
  ExpectSuccess("mt7004");

  Use(DType::kFloat16);
  ASSERT_EQ(tilebench_dsp_select_chip("ft78ne"), 0);
  Call(hp_conv2dbackpropinputfusion_p);
  ExpectRefusal("float16");
}

TEST_F(Conv2dCApi, EachThreadHasItsOwnError) {
  Call(fp_conv2dbackpropinputfusion_s, 1);
  std::thread([] { fp_conv2dbackpropinputfusion_p(nullptr, nullptr, nullptr, nullptr); }).join();
  ExpectSuccess("ft78ne");
}

}  // namespace
}  // namespace tilebench::conv2d
