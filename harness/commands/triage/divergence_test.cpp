#include "tilebench/commands/triage/divergence.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "tilebench/base/test_refusals.h"
#include "tilebench/commands/common/test_program.h"
#include "tilebench/tensor/generate.h"
#include "tilebench/tensor/npy.h"

namespace tilebench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Dumps a chain of calls, each of which mixes its input's neighbours, as msprobe would.
class ModelDumps : public testing::Test {
 protected:
  struct Chain {
    DType dtype = DType::kFloat32;
    int faulty = -1;  // the call whose output is multiplied by `factor`
    double factor = 1.5;
    int spoiled = -1;  // the call whose input is, on its way from the call before
    bool saves_tensors = true;
    int listed = kCalls;  // how many calls dump.json has
  };
  static constexpr int kCalls = 40;

  static std::string CallName(int index) { return fmt::format("Torch.mix.{}.forward", index); }

  static Tensor Mixed(const Tensor& x, double own, double next) {
    Tensor y(x.dtype(), x.shape());
    for (int64_t i = 0; i < x.size(); i += 2) {
      y.Set(i, own * x.At(i) + next * x.At(i + 1));
      y.Set(i + 1, own * x.At(i + 1) - next * x.At(i));
    }
    return y;
  }

  void Dump(const std::string& folder, const Chain& chain) const {
    const auto describe = [&](const Tensor& tensor, const std::string& name) {
      if (chain.saves_tensors) {
        WriteNpy(program_.Path(folder + "/dump_tensor_data/" + name), tensor);
      }
      const std::vector<double> values = tensor.Values();
      double squares = 0;
      for (const double value : values) squares += value * value;
      const auto python = [](double value) {
        return std::isinf(value) ? (value > 0 ? "Infinity" : "-Infinity")
                                 : fmt::format("{}", value);
      };
      return fmt::format(
          R"([{{"type": "torch.Tensor", "dtype": "torch.{}", "shape": [8, 64], "Max": {}, "Min": {},
          "Mean": 0, "Norm": {}, "data_name": "{}"}}, null, {{"type": "str", "value": "a\"NaN"}}])",
          Name(tensor.dtype()), python(std::ranges::max(values)), python(std::ranges::min(values)),
          python(std::sqrt(squares)), name);
    };
    Tensor x = Generate("x", DType::kFloat16, {8, 64}, {}).As(chain.dtype);
    std::string calls;
    for (int index = 0; index < kCalls; ++index) {
      if (index == chain.spoiled) x = Mixed(x, chain.factor, 0);
      const double factor = index == chain.faulty ? chain.factor : 1;
      const Tensor y = Mixed(x, 0.6 * factor, 0.8 * factor);
      const std::string name = CallName(index);
      const std::string call =
          fmt::format(R"("{}": {{"input_args": {}, "output": {}}})", name,
                      describe(x, name + ".input.0.npy"), describe(y, name + ".output.0.npy"));
      if (index < chain.listed) calls += (index > 0 ? "," : "") + call;
      x = y;
    }
    program_.Write(folder + "/dump.json", R"({"task": "tensor", "data": {)" + calls + "}}");
  }

  [[nodiscard]] Divergence Walk() const {
    return TriageModelDumps(program_.Path("npu"), program_.Path("gpu")).divergence.value();
  }

  TestProgram program_;
};

TEST_F(ModelDumps, RoundingThatBuildsUpIsNoDivergence) {
  Dump("gpu/step0/proc7", {});
  Dump("npu/step0/rank0", {DType::kFloat16});
  const Divergence none = Walk();
  EXPECT_EQ(none.call, "");
  EXPECT_EQ(none.calls_agreeing, kCalls);
  EXPECT_GT(none.largest_error, 0x1p-10);
  EXPECT_TRUE(program_.Run({"triage", "--actual", "npu", "--expected", "gpu"}).ok());
}

TEST_F(ModelDumps, NamesTheFirstCallItsLineAndItsCause) {
  Dump("gpu/step0/rank0", {});
  Dump("npu/step0/rank0", {.dtype = DType::kFloat16, .faulty = 30, .factor = 1.05});
  program_.Write("npu/step0/rank0/stack.json", R"({"0": [["Torch.mix.30.forward"], [
    "File /lib/torch/nn/module.py, line 5, in call, \n result = call(x) + 1", "File net.py, line 12, in forward, \n y = mix(x) + x"]]
})");
  const ProcessResult result =
      program_.Run({"triage", "--actual", "npu", "--expected", "gpu", "--json"});
  EXPECT_EQ(result.exit_code, 1);
  const Json report = ParseJson(result.out, "standard output");
  EXPECT_EQ(report["divergence"]["call"], CallName(30));
  EXPECT_EQ(report["divergence"]["site"], "net.py, line 12, in forward");
  EXPECT_EQ(report["divergence"]["wrong_inputs"], Json::array());
  EXPECT_EQ(report["cause"], "scale");
  EXPECT_EQ(ToJson(FromJson<TriageReport>({report, "the report"}))["divergence"],
            report["divergence"]);
}

TEST_F(ModelDumps, BlamesTheRankWhoseInputsAgreeInTheEarliestStep) {
  for (const char* folder : {"step2/rank0", "step2/rank1", "step10/rank0", "step10/rank1"}) {
    Dump(std::string("gpu/") + folder, {});
    Dump(std::string("npu/") + folder, {.faulty = 0});
  }
  Dump("npu/step2/rank0", {.spoiled = 5});
  Dump("npu/step2/rank1", {});
  EXPECT_EQ(Walk().call, CallName(5));
  EXPECT_THAT(Walk().wrong_inputs, ElementsAre("input.0"));
  Dump("npu/step2/rank1", {.faulty = 9});
  EXPECT_EQ(Walk().call, CallName(9));
  EXPECT_THAT(Walk().folder, HasSubstr("step2/rank1"));
}

TEST_F(ModelDumps, ComparesStatisticsWhereNoTensorWasSaved) {
  Dump("gpu", {});
  Dump("npu", {.dtype = DType::kFloat16, .saves_tensors = false});
  EXPECT_EQ(Walk().call, "");
  EXPECT_EQ(Walk().by_statistics, kCalls);
  Dump("npu",
       {.dtype = DType::kFloat16, .faulty = kCalls - 1, .factor = 1e6, .saves_tensors = false});
  EXPECT_EQ(Walk().call, CallName(kCalls - 1));
  EXPECT_THAT(Walk().problem, HasSubstr("its Max is inf"));
}

TEST_F(ModelDumps, FindsByTheirFilesTheCallsThatACrashLeftUnlisted) {
  Dump("gpu", {});
  Dump("npu", {.faulty = 9, .listed = 3});
  EXPECT_EQ(Walk().call, CallName(9));
  EXPECT_EQ(Walk().calls_agreeing, 9);
}

TEST_F(ModelDumps, RefusesFoldersWithNothingToCompare) {
  Dump("gpu", {});
  program_.Write("npu/notes.txt", "");
  EXPECT_THAT([&] { return Walk(); }, IsRefusedWith("no msprobe dump"));
  program_.Write("npu/dump.json", R"({"data": {"Torch.other.0.forward": {}}})");
  EXPECT_THAT([&] { return Walk(); }, IsRefusedWith("no call in common"));
  program_.Write("npu/dump.json", R"({"data": {"Torch.)");
  EXPECT_THAT([&] { return Walk(); }, IsRefusedWith("dump.json"));
}

}  // namespace
}  // namespace tilebench
