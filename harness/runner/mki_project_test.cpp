#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tilebench/base/installation.h"
#include "tilebench/base/process.h"
#include "tilebench/base/python.h"
#include "tilebench/runner/run_case.h"
#include "tilebench/runner/test_support.h"
#include "tilebench/toolkit/compiler/detail/compiler_choice.h"

namespace tilebench {
namespace {

// result = gain * values + offsets[0]. The offset reaches the kernel in a constant tensor, and it
// also adds its scratch, so it is right only if every argument is in its place and that is cleared.
constexpr const char* kAffineHost = R"(#include <mki/base/operation_base.h>
#include <mki/utils/platform/platform_info.h>
#include "params/affine.h"
namespace Demo {
using namespace Mki;
struct AffineKernel : KernelBase {
  using KernelBase::KernelBase;
  bool CanSupport(const LaunchParam&) const override { return true; }
  uint64_t GetTilingSize(const LaunchParam&) const override { return 256; }
  Status InitImpl(const LaunchParam& launch) override {
    const auto& param = launch.GetParam<OpParam::Affine>();
    const TensorDesc& values = launch.GetInTensor(0).desc;
    MKI_CHECK(values.dims[1] == 8, "rows of " << values.dims[1], return Status::FailStatus(1, "too wide"));
    auto* tiling = reinterpret_cast<float*>(kernelInfo_.GetTilingHostAddr());
    tiling[0] = param.gain;
    tiling[param.fault == param.kOverrun ? 64 : 1] = values.dims[0];
    kernelInfo_.SetHwsyncIdx(0);
    kernelInfo_.SetConstTensorOffset(64);
    kernelInfo_.AddConstTensorData<int16_t, float>(3, param.offsets);
    if (param.fault != param.kNoScratch) kernelInfo_.GetScratchSizes() = {64};
    if (param.fault == param.kNone) kernelInfo_.SetMemsetInfo(4, 32);
    kernelInfo_.SetBlockDim(PlatformInfo::Instance().GetCoreNum(CoreType::CORE_TYPE_VECTOR));
    return Status::OkStatus();
  }
};
REG_KERNEL_BASE(AffineKernel);
struct BinaryKernel : AffineKernel { using AffineKernel::AffineKernel; };
REG_KERNEL_BASE(BinaryKernel);
struct AffineOperation : OperationBase {
  using OperationBase::OperationBase;
  Kernel* GetBestKernel(const LaunchParam& launch) const override {
    const bool is_float = launch.GetInTensor(0).desc.dtype == TENSOR_DTYPE_FLOAT;
    return IsConsistent(launch) ? GetKernelByName(is_float ? "AffineKernel" : "BinaryKernel") : nullptr;
  }
  Status InferShapeImpl(const LaunchParam& launch, SVector<Tensor>& outputs) const override {
    outputs[0].desc = launch.GetInTensor(0).desc;
    return Status::OkStatus();
  }
};
REG_OPERATION(AffineOperation);
})";

constexpr const char* kAffineParam = R"(#include <mki/tensor.h>
namespace Demo::OpParam {
struct Other { int unrelated; };
struct Affine {
  enum Fault { kNone, kOverrun, kNoScratch, kNoMemset } fault;
  float gain = 2;
  Mki::SVector<int16_t> offsets = {1};
  Mki::Tensor unsettable;
 private:
  int hidden_;
};
})";

constexpr const char* kAffineKernel = R"(#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void affine(GM_ADDR sync, GM_ADDR values, GM_ADDR result,
                                             GM_ADDR offsets, GM_ADDR scratch, GM_ADDR tiling) {
  const auto* t = (__gm__ float*)tiling;
  const float offset = *(__gm__ float*)offsets + *(__gm__ float*)scratch;
  GlobalTensor<float> in, out;
  in.SetGlobalBuffer((__gm__ float*)values);
  out.SetGlobalBuffer((__gm__ float*)result);
  TPipe pipe;
  TBuf<TPosition::VECCALC> buffer;
  pipe.InitBuffer(buffer, 32);
  LocalTensor<float> row = buffer.Get<float>();
  for (int at = GetBlockIdx(); at < (int)t[1]; at += GetBlockNum()) {
    DataCopy(row, in[at * 8], 8);
    PipeBarrier<PIPE_ALL>();
    Muls(row, row, t[0], 8);
    Adds(row, row, offset, 8);
    if (offset != 13) PipeBarrier<PIPE_ALL>();
    DataCopy(out[at * 8], row, 8);
    PipeBarrier<PIPE_ALL>();
  }
})";

constexpr const char* kAffinePythonTest = R"(import os, sys, unittest, numpy
sys.path.append(os.environ["MKI_HOME_PATH"] + "/tests/pythontest")
import op_test
class Test(op_test.OpTest):
    def golden_calc(self, inputs): return [2 * inputs[0] + self.offset]
    def golden_compare(self, outputs, golden): return (outputs[0] == golden[0]).all()
    def check(self, given, expected):
        self.offset = expected
        self.set_param("AffineOperation", {"offsets": [given]})
        x = numpy.arange(16, dtype="float32").reshape(2, 8)
        self.execute([x], [numpy.zeros_like(x)])
    def test(self):
        self.check(5, 5)
        self.assertRaisesRegex(AssertionError, "golden_compare rejects", self.check, 5, 6)
        self.assertRaisesRegex(AssertionError, "affine.cpp:20", self.check, 13, 13)
unittest.main()
)";

// One test, since each would build the operator anew.
class MkiProject : public CaseFolder {
 protected:
  void SetUp() override {
    if (!loader::ChooseCompiler().traces) GTEST_SKIP() << "this build has no kernel compiler";
    WriteFileAtomically(Path("include/params/affine.h"), kAffineParam);
    WriteFileAtomically(Path("ops/affine/host.cpp"), kAffineHost);
    WriteFileAtomically(Path("ops/affine/device/affine.cpp"), kAffineKernel);
    WriteFileAtomically(Path("ops/affine/CMakeLists.txt"), R"(
      set(sources ${CMAKE_CURRENT_LIST_DIR}/host.cpp)
      add_operation(AffineOperation "${sources}")
      add_kernel(other ascend310p vector device/missing.cpp AffineKernel)
      add_kernel(affine ascend910b vector device/affine.cpp AffineKernel))");
    WriteFileAtomically(Path("tests/affine_test.py"), kAffinePythonTest);
    WriteFileAtomically(Path("golden.py"),
                        "def f(x, gain=2, offsets=(1,), fault=0): return gain * x + offsets[0]");
  }

  CaseResult Run(const std::vector<std::string>& settings) {
    const std::vector<Case> cases = Load(R"({"project": "ops/affine", "reference": "golden.py:f",
      "inputs": {"values": {"shape": [60, 8], "dtype": "float32"}}})",
                                         settings);
    return RunCase(PreparedCase(cases.at(0)));
  }

  std::string Refusal(const std::string& setting) {
    try {
      return Run({setting}).message;
    } catch (const InputError& error) {
      return error.what();
    }
  }
};

TEST_F(MkiProject, RunsAndRefusesByItsOwnClasses) {
  using testing::HasSubstr;
  const CaseResult plain = Run({});
  ASSERT_EQ(plain.status, CaseStatus::kPass) << plain.message;
  EXPECT_EQ(plain.checks.at(0).name, "result");
  EXPECT_EQ(plain.launches.at(0).block_dim, 48);
  const CaseResult tuned = Run({"attrs.gain=0.5", "attrs.offsets=[-3]", "tuning.block_dim=5"});
  ASSERT_EQ(tuned.status, CaseStatus::kPass) << tuned.message;
  EXPECT_EQ(tuned.launches.at(0).block_dim, 5);
  EXPECT_EQ(Run({"attrs.fault=3"}).status, CaseStatus::kFail);

  EXPECT_THAT(Refusal("inputs.values.shape=[2,9]"), HasSubstr("too wide; host.cpp:13: rows of 9"));
  EXPECT_THAT(Refusal("inputs.values.shape=[8]"),
              HasSubstr("index 1 of an SVector of size 1 at host.cpp:13"));
  EXPECT_THAT(Refusal("inputs.values.dtype=float16"),
              HasSubstr("BinaryKernel, which has no add_kernel"));
  EXPECT_THAT(Refusal("outputs.result.shape=[4,8]"), HasSubstr("[4, 8], and should be"));
  EXPECT_THAT(Refusal("attrs.offsets=[40000]"), HasSubstr("cannot hold [40000]"));
  EXPECT_THAT(Refusal("attrs.unsettable=1"), HasSubstr("unsettable"));
  EXPECT_THAT(Refusal("attrs.fault=1"), HasSubstr("more than the 256 bytes"));
  EXPECT_THAT(Refusal("attrs.fault=2"),
              HasSubstr("passes (sync_address, values, result, const_tensor, tiling)"));

  for (const std::string& python : PythonCandidates()) {
    if (!RunProcess({"env", python, "-c", "import numpy"}).ok()) continue;
    const ProcessResult tested = RunProcess(
        {python, "-B", Path("tests/affine_test.py")},
        {.environment = {"MKI_HOME_PATH=" + (InstallRoot() / "share/tilebench/mki").string()}});
    EXPECT_TRUE(tested.ok()) << tested.err;
    return;
  }
  ADD_FAILURE() << "no Python has NumPy";
}

}  // namespace
}  // namespace tilebench
