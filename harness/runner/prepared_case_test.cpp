#include "tilebench/runner/prepared_case.h"

#include <gmock/gmock.h>

#include <set>

#include "tilebench/ops/registry.h"
#include "tilebench/runner/detail/case_data.h"
#include "tilebench/runner/run_case.h"
#include "tilebench/runner/test_support.h"
#include "tilebench/tensor/npy.h"

namespace tilebench {
namespace {

using testing::ElementsAre;

class CaseTensors : public CaseFolder {
 protected:
  void Save(const std::string& name, DType dtype, Shape shape, const std::vector<double>& values) {
    const Tensor tensor = Tensor::FromValues(dtype, std::move(shape), values);
    if (name.ends_with(".npy")) return WriteNpy(Path(name), tensor);
    WriteFileAtomically(Path(name), {reinterpret_cast<const char*>(tensor.data()),
                                     static_cast<size_t>(tensor.bytes())});
  }
  PreparedCase Prepare(const std::string& keys) {
    return PreparedCase(
        Load(R"({"op": "addcustom", "params": {"shape": [2, 3]}, )" + keys + "}")[0]);
  }

  const std::vector<double> counting_ = {1, 2, 3, 4, 5, 6};
};

TEST_F(CaseTensors, ReadsNumpyAndRawFilesAndSaysWhenRoundingChangedThem) {
  Save("x.npy", DType::kFloat64, {2, 3}, {1, 2, 3, 4, 5, 0.1});
  Save("y.bin", DType::kFloat32, {6}, counting_);
  const PreparedCase prepared =
      Prepare(R"("inputs": {"x": "x.npy", "y": {"file": "y.bin", "dtype": "float32"}})");
  std::vector<std::string> notices;
  const std::vector<Tensor> inputs = prepared.Inputs(&notices);
  EXPECT_EQ(inputs[0].dtype(), DType::kFloat16);
  EXPECT_EQ(inputs[1].Values(), counting_);
  EXPECT_THAT(notices,
              ElementsAre("x was rounded from float64 to float16, which changed 1 of 6 elements"));
  EXPECT_TRUE(prepared.names_its_inputs());
}

TEST_F(CaseTensors, ReadsADeviceLayout) {
  std::vector<double> blocked(2 * 16);  // two pixels of one block of channels
  blocked[0] = 1, blocked[16] = 2, blocked[1] = 3, blocked[17] = 4;
  Save("x.bin", DType::kFloat16, {32}, blocked);
  const PreparedCase prepared(Load(R"({"op": "addcustom", "params": {"shape": [1, 2, 1, 1, 2]},
    "inputs": {"x": {"file": "x.bin", "layout": "NDC1HWC0"}}})")[0]);
  EXPECT_THAT(prepared.Inputs()[0].Values(), ElementsAre(1, 2, 3, 4));
}

TEST_F(CaseTensors, GeneratesTheRestFromTheSeedAndTheDistribution) {
  const auto first_input = [&](const char* keys) { return Prepare(keys).Inputs()[0].Values(); };
  EXPECT_EQ(first_input(R"("seed": 5)"), first_input(R"("seed": 5, "device": "ascend950")"));
  EXPECT_NE(first_input(R"("seed": 5)"), first_input(R"("seed": 6)"));
  EXPECT_THAT(first_input(R"("distribution": "integers")"),
              testing::Each(testing::AnyOf(-2, -1, 0, 1, 2)));
  EXPECT_FALSE(Prepare(R"("name": "unseeded")").names_its_inputs());
}

TEST_F(CaseTensors, AnOutputIsJudgedByItsExpectedFileToleranceAndValidElements) {
  Save("x.npy", DType::kFloat16, {2, 3}, counting_);
  Save("z.npy", DType::kFloat32, {2, 3}, {2, 4, 6, 8, 10, 13});
  Save("head.bin", DType::kFloat16, {2}, {2, 4});
  const auto status = [&](const std::string& output) {
    return RunCase(Prepare(R"("inputs": {"x": "x.npy", "y": "x.npy"}, "outputs": {"z": {)" +
                           output + "}}"))
        .status;
  };
  EXPECT_EQ(status(R"("expected": "z.npy")"), CaseStatus::kFail);
  EXPECT_EQ(status(R"("expected": "z.npy", "tolerance": {"atol": 1})"), CaseStatus::kPass);
  EXPECT_EQ(status(R"("expected": "z.npy", "valid_elements": 5)"), CaseStatus::kPass);
  EXPECT_EQ(status(R"("expected": "head.bin", "valid_elements": 2)"), CaseStatus::kPass);
}

TEST_F(CaseTensors, AnExpectedIntegerKeepsAllOfItsBits) {
  const Tensor wanted(DType::kInt64, {2, 3});
  wanted.elements<int64_t>()[0] = (int64_t{1} << 60) + 1;
  WriteNpy(Path("z.npy"), wanted);
  const PreparedCase prepared = Prepare(R"("outputs": {"z": {"expected": "z.npy"}})");
  const Expected expected = {prepared.Reference(prepared.Inputs())[0].values};
  const Tensor output = wanted.Clone();
  EXPECT_TRUE(Judge(output, expected, {.tolerance = Tolerance{}}).passed);
  --output.elements<int64_t>()[0];
  EXPECT_FALSE(Judge(output, expected, {.tolerance = Tolerance{}}).passed);
}

TEST_F(CaseTensors, ANumberAsInitFillsTheOutput) {
  const ExecuteOptions options =
      Prepare(R"("outputs": {"z": {"init": 1.5}})").ExecutionOptions(false);
  EXPECT_EQ(options.initial_outputs.at("z").Values(), std::vector(6, 1.5));
}

TEST_F(CaseTensors, ACustomCaseTakesWhatItLeavesOutFromItsFiles) {
  Save("x.npy", DType::kFloat32, {2, 3}, counting_);
  Save("index.npy", DType::kInt32, {6}, counting_);
  const Case custom = Load(R"({"op": "custom", "dtype": "bfloat16",
    "inputs": {"x": "x.npy", "index": "index.npy", "scale": {"shape": [4], "dtype": "float32"}},
    "outputs": {"z": {"expected": "x.npy", "dtype": "float16"}}})")[0];
  LaunchParam param;
  ASSERT_TRUE(DescribedOperation(custom.field())->InferShape(param).Ok());
  std::vector<std::string> specs;
  for (const auto* list : {&param.inputs, &param.outputs}) {
    for (const TensorSpec& spec : *list) {
      specs.push_back(std::string(Name(spec.dtype)) + FormatShape(spec.shape));
    }
  }
  EXPECT_THAT(specs, ElementsAre("bfloat16[2,3]", "int32[6]", "float32[4]", "float16[2,3]"));
}

TEST_F(CaseTensors, BadTensorsAndKeysAreRefusedBeforeAnyWork) {
  Save("transposed.npy", DType::kFloat16, {3, 2}, counting_);
  Save("short.bin", DType::kFloat16, {5}, {1, 2, 3, 4, 5});
  WriteFileAtomically(Path("broken.npy"), "\x93NUMPY\x01");
  const std::pair<const char*, const char*> kMistakes[] = {
      {R"("inputs": {"x": "transposed.npy"})", "holds [3,2] (6 elements), but x is [2,3]"},
      {R"("inputs": {"x": "short.bin"})", "short.bin"},
      {R"("inputs": {"x": "broken.npy"})", "broken.npy"},
      {R"("inputs": {"x": "absent.npy"})", "absent.npy"},
      {R"("inputs": {"xx": "short.bin"})", "did you mean 'x'?"},
      {R"("inputs": {"x": {"file": "short.bin", "layout": "NDC1HWC0"}})", "with 5 axes"},
      {R"("outputs": {"z": {"dtype": "int8"}})", "makes this output float16 [2,3]"},
      {R"("outputs": {"z": {"tolerance": {"rtol": -1}}})", "rtol: cannot be negative"},
      {R"("outputs": {"z": {"valid_elements": 7}})", "from 1 to 6"},
      {R"("outputs": {"z": {"layout": "NDC1HWC0"}})", "belongs inside `expected`"},
      {R"("inputs": {"x": {"dtype": "float32"}})", "x is generated as float16"},
      {R"("device": "")", "device: is empty"},
      {R"("kernel": "")", "kernel: is empty"},
      {R"("standard": "exakt")", "did you mean 'exact'?"},
      {R"("allow_findings": ["core_rase"])", "did you mean 'core_race'?"},
      {R"("tuning": {"block_dim": 0})", "tuning.block_dim"}};
  for (const auto& mistake : kMistakes) {
    EXPECT_THAT([&] { Prepare(mistake.first); }, IsRefusedWith(mistake.second)) << mistake.first;
  }
}

TEST(ShippedSuites, CanAllRunAndCoverTheOperatorsAndDevices) {
  for (const std::string& suite : ShippedSuiteNames()) {
    std::set<std::string> operators;
    std::set<std::string> devices;
    const std::vector<PreparedCase> cases = PrepareAll(LoadCases({{suite}}));
    for (const PreparedCase& prepared : cases) {
      operators.insert(prepared.plan().operation->Name());
      devices.insert(prepared.plan().param.device.name);
    }
    if (suite != "smoke" && suite != "nightly") continue;
    for (const auto& operation : AllOperations()) {
      const std::string name = operation->Name();
      EXPECT_TRUE(operators.contains(name) || name.starts_with("test_"))
          << suite << " lacks " << name;
    }
    if (suite != "nightly") continue;
    EXPECT_GE(cases.size(), 150);
    EXPECT_GE(devices.size(), 7);
  }
}

}  // namespace
}  // namespace tilebench
