#include <gmock/gmock.h>

#include "tilebench/commands/common/test_program.h"
#include "tilebench/commands/triage/triage_report.h"
#include "tilebench/tensor/layout.h"
#include "tilebench/tensor/npy.h"
#include "tilebench/values/diagnosis/order_search.h"

namespace tilebench {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class TriageCommandTest : public ::testing::Test {
 protected:
  // Runs the case, and gives its sound output.
  Tensor Dump(const std::string& definition, const std::string& output) {
    program_.Write("case.json", R"({"name": "c", "seed": 3, )" + definition + "}");
    EXPECT_TRUE(program_.Run({"run", "case.json", "--dump", "--out", "run"}).ok());
    return ReadNpy(program_.Path("run/tensors/c/" + output + ".npy"));
  }
  Tensor DumpSum() {
    return Dump(R"("op": "addcustom", "params": {"shape": [8, 1024]}, "tuning": {"block_dim": 8})",
                "z");
  }

  void WriteRaw(const std::string& name, const Tensor& tensor) const {
    program_.Write(
        name, {reinterpret_cast<const char*>(tensor.data()), static_cast<size_t>(tensor.bytes())});
  }

  // What the command says as it refuses these arguments.
  [[nodiscard]] std::string Refusal(const std::vector<std::string>& arguments) const {
    const ProcessResult result = program_.Run(arguments);
    EXPECT_EQ(result.exit_code, 2) << result.out;
    return result.err;
  }

  TestProgram program_;
};

TEST_F(TriageCommandTest, FindsTheProgramWhoseShareIsWrong) {
  Tensor z = DumpSum();
  EXPECT_TRUE(program_.Run({"triage", "case.json"}).ok());
  for (int64_t i = 3 * 1024; i < 4 * 1024; ++i) z.Set(i, -z.At(i));
  WriteRaw("z.bin", z);
  const ProcessResult result = program_.Run({"triage", "case.json", "--actual", "z=z.bin"});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.out, AllOf(HasSubstr("multiplied by -1"), HasSubstr("on core boundaries"),
                                HasSubstr("(block 3)")));

  const Json report = program_.RunJson({"triage", "case.json", "--actual", "z.bin"});
  EXPECT_EQ(report["cause"], "scale");
  EXPECT_EQ(report["others"], Json::array());
  EXPECT_EQ(report["where"][0]["ranges"], Json::parse("[[3, 4]]"));
  EXPECT_EQ(report["writers"]["first_wrong"][0]["block"], 3);
  EXPECT_THAT(report["writers"]["first_wrong"][0]["instruction"].get<std::string>(),
              HasSubstr("DataCopy"));

  const Json again = ToJson(FromJson<TriageReport>({report, "the report"}));
  for (const char* key :
       {"kind", "cause", "message", "wrong", "metrics", "histogram", "error_map"}) {
    EXPECT_EQ(again[key], report[key]);
  }
}

TEST_F(TriageCommandTest, ReadsTheDevicesLayoutAndTriesOtherAtomicOrders) {
  const Tensor dw = Dump(
      R"("op": "conv3d_backprop_filter", "kernel": "split_k_atomic", "params": {"input": [8, 16, 4, 16, 16], "weight": [16, 16, 1, 2, 2]})",
      "dw");
  const Layout layout = {Format::kFractalZ3d};
  const Tensor device(dw.dtype(), DeviceShape(dw.shape(), layout));
  ToDevice(dw, layout, device.data());
  WriteRaw("dw.bin", device);
  EXPECT_EQ(
      program_.RunJson({"triage", "case.json", "--actual", "dw=dw.bin", "--orders", "0"})["cause"],
      "layout");

  const Json report = program_.RunJson(
      {"triage", "case.json", "--actual", "dw=dw.bin", "--layout", "FRACTAL_Z_3D"});
  EXPECT_EQ(report["cause"], "none");
  EXPECT_GT(report["order_spread"]["varying"], 0);
  EXPECT_EQ(report["order_spread"]["failing"], 0);
}

TEST_F(TriageCommandTest, NamesTheLineOfAUsersKernelThatWroteTheFirstWrongElement) {
  program_.Write("add.cpp", R"(#include "kernel_operator.h"
    using namespace AscendC;
    extern "C" __global__ __aicore__ void add(GM_ADDR x, GM_ADDR y, GM_ADDR z) {
      GlobalTensor<float> in, out;
      in.SetGlobalBuffer((__gm__ float*)x);
      out.SetGlobalBuffer((__gm__ float*)z);
      TPipe pipe;
      TBuf<TPosition::VECCALC> buffer;
      pipe.InitBuffer(buffer, 256 * sizeof(float));
      DataCopy(buffer.Get<float>(), in, 256);
      PipeBarrier<PIPE_ALL>();
      DataCopy(out, buffer.Get<float>(), 256);
    })");
  program_.Write("case.json", R"({"op": "addcustom", "dtype": "float32", "params": {"shape": [256]},
    "kernel": {"source": "add.cpp", "entry": "add", "block_dim": 1, "args": ["x", "y", "z"]}})");
  EXPECT_THAT(program_.Run({"run", "case.json"}).out, HasSubstr("tilebench triage"));
  const Json report = program_.RunJson({"triage", "case.json"});
  EXPECT_EQ(report["cause"], "missing_terms");
  EXPECT_EQ(report["writers"]["first_wrong"][0]["line"], 12);
}

TEST_F(TriageCommandTest, AgreesWithRunUnderEveryRule) {
  const Tensor z = DumpSum();
  Tensor near = z.As(DType::kFloat64).Clone();
  near.Set(5, near.At(5) + 0.05);
  WriteNpy(program_.Path("near.npy"), near);
  const std::pair<std::vector<std::string>, const char*> rules[] = {
      {{"standard=derived"}, "pass"},
      {{"outputs.z.expected=near.npy"}, "fail"},
      {{"outputs.z.expected=near.npy", "standard=mixed", "distribution=uniform"}, "pass"},
      {{"outputs.z.expected=near.npy", "outputs.z.tolerance.atol=0.1"}, "pass"},
      {{"outputs.z.expected=near.npy", "outputs.z.tolerance.atol=3"}, "unverified"},
      {{"op=matmul_cast", R"(params={"m": 64, "n": 64, "k": 512})", "tuning=null", "standard=exact",
        "distribution=uniform"},
       "fail"}};
  for (const auto& [settings, status] : rules) {
    std::vector<std::string> words = {"run", "case.json", "--json"};
    for (const std::string& setting : settings) words.insert(words.end(), {"--set", setting});
    const ProcessResult run = program_.Run(words);
    words[0] = "triage";
    const ProcessResult triage = program_.Run(words);
    EXPECT_EQ(ParseJson(run.out, "run")["cases"][0]["status"], status) << settings.back();
    EXPECT_EQ(ParseJson(triage.out, "triage")["status"], status) << settings.back();
    EXPECT_EQ(triage.exit_code, run.exit_code) << settings.back();
  }
}

TEST_F(TriageCommandTest, RefusesADumpThatDoesNotFit) {
  const Tensor z = DumpSum();
  WriteRaw("wide.bin", z.As(DType::kFloat32));
  WriteNpy(program_.Path("turned.npy"), z.Reshaped({1024, 8}));
  WriteNpy(program_.Path("whole.npy"), z.As(DType::kInt32));
  EXPECT_THAT(Refusal({"triage", "case.json", "--actual", "z=wide.bin"}),
              AllOf(HasSubstr("32768"), HasSubstr("16384")));
  EXPECT_TRUE(
      program_.Run({"triage", "case.json", "--actual", "z=wide.bin", "--dtype", "float32"}).ok());
  EXPECT_THAT(Refusal({"triage", "case.json", "--actual", "z=turned.npy"}),
              AllOf(HasSubstr("[1024,8]"), HasSubstr("[8,1024]")));
  EXPECT_THAT(Refusal({"triage", "case.json", "--actual", "z=whole.npy"}),
              AllOf(HasSubstr("int32"), HasSubstr("float16")));
  EXPECT_THAT(Refusal({"triage", "case.json", "--actual", "zz=wide.bin"}), HasSubstr("'z'"));
  EXPECT_THAT(Refusal({"triage", "--set", "op=addcustom", "--set", "params.shape=[8,1024]",
                       "--actual", "z=wide.bin"}),
              HasSubstr("seed"));
  EXPECT_THAT(Refusal({"triage", "--actual", "turned.npy"}), HasSubstr("--expected"));
}

TEST_F(TriageCommandTest, NeedsNoCase) {
  const Tensor z = DumpSum();
  const std::string expected = "run/tensors/c/z.ref.npy";
  WriteNpy(program_.Path("bfloat.npy"), ReadNpy(program_.Path(expected)).As(DType::kBfloat16));
  EXPECT_TRUE(program_.Run({"triage", "--actual", "bfloat.npy", "--expected", expected}).ok());
  std::fill_n(z.data() + z.bytes() - 10, 10, std::byte{0xFF});
  WriteRaw("z.bin", z);
  EXPECT_THAT(Refusal({"triage", "--actual", "z.bin", "--expected", expected}),
              HasSubstr("--dtype"));
  const Json report = program_.RunJson(
      {"triage", "--actual", "z.bin", "--dtype", "float16", "--expected", expected});
  EXPECT_EQ(report["cause"], "unwritten");
  EXPECT_EQ(report["first_wrong"], Json::parse("[7, 1019]"));
}

TEST_F(TriageCommandTest, ReduceOrderTellsAnOrderThatDependsOnTheShape) {
  ASSERT_TRUE(
      program_.Run({"reduce-order", "--write-probes", "p", "--length", "48", "--rows", "64"}).ok());
  EXPECT_THAT(Refusal({"reduce-order", "--write-probes", "p", "--length", "48"}),
              HasSubstr("exists"));
  EXPECT_TRUE(
      program_.Run({"reduce-order", "--write-probes", "p", "--length", "48", "--overwrite"}).ok());
  for (const auto& [count, family] :
       {std::pair{16, SumOrder::Family::kHalving}, {64, SumOrder::Family::kSequential}}) {
    const std::vector<double> rows =
        ReadNpy(program_.Path("p/probe_" + std::to_string(count) + ".npy")).Values();
    Tensor sums(DType::kFloat32, {count});
    for (int row = 0; row < count; ++row) {
      sums.Set(row, SumInOrder({family}, std::span(rows).subspan(row * 48, 48), DType::kFloat32));
    }
    WriteRaw(std::to_string(count) + ".bin", sums);
  }
  const Json one =
      program_.RunJson({"reduce-order", "--input", "p/probe_16.npy", "--actual", "16.bin"});
  EXPECT_EQ(one["verdict"], "identified");
  EXPECT_EQ(one["matches"][0]["order"], "halving");
  const Json both = program_.RunJson({"reduce-order", "--input", "p/probe_16.npy", "--actual",
                                      "16.bin", "--input", "p/probe_64.npy", "--actual", "64.bin"});
  EXPECT_EQ(both["verdict"], "shape_dependent");
  EXPECT_EQ(both["calls"][1]["matches"][0]["order"], "sequential");
  EXPECT_THAT(Refusal({"reduce-order", "--input", "p/probe_16.npy", "--actual", "64.bin"}),
              AllOf(HasSubstr("64 sums"), HasSubstr("16 rows")));
}

}  // namespace
}  // namespace tilebench
