#include "tilebench/runner/reference_function.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/runner/run_suite.h"
#include "tilebench/runner/test_support.h"

namespace tilebench {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class UsersReference : public CaseFolder {
 protected:
  // The function of that name in a file with this text, and any further keys of a case.
  ReferenceFunction Function(const std::string& named, const std::string& text,
                             Json definition = Json::object()) {
    WriteFileAtomically(Path(named.substr(0, named.find(':'))), text);
    definition["reference"] = Path(named);
    return ReferenceFunction::Parse({definition, "case"}).value();
  }

  std::vector<Expected> Evaluate(const ReferenceFunction& function) {
    return function.Evaluate({x_}, {{"y", DType::kFloat32, {2, 3}}});
  }

  // A case whose kernel computes y = 2 x, for up to 256 elements.
  std::vector<Case> LoadDoubling(const std::string& keys) {
    WriteFileAtomically(Path("twice.cpp"), R"(#include "kernel_operator.h"
      using namespace AscendC;
      extern "C" __global__ __aicore__ void twice(GM_ADDR x, GM_ADDR y) {
        GlobalTensor<float> in, out;
        in.SetGlobalBuffer((__gm__ float*)x);
        out.SetGlobalBuffer((__gm__ float*)y);
        TPipe pipe;
        TBuf<TPosition::VECCALC> buffer;
        pipe.InitBuffer(buffer, 256 * sizeof(float));
        LocalTensor<float> tile = buffer.Get<float>();
        DataCopy(tile, in, 256);
        PipeBarrier<PIPE_ALL>();
        Muls(tile, tile, 2.0f, 256);
        PipeBarrier<PIPE_ALL>();
        DataCopy(out, tile, 256);
      })");
    return Load(R"({"op": "custom", "dtype": "float32", "inputs": {"x": {"shape": [4, 64]}},
      "outputs": {"y": {}}, "kernel": {"source": "twice.cpp", "entry": "twice"}, )" +
                keys + "}");
  }

  void TearDown() override { SetReferenceTimeout(kDefaultTimeoutSeconds); }

  Tensor x_ = Tensor::FromValues(DType::kFloat16, {2, 3}, {1, 2, 3, 4, 5, 6});
};

TEST_F(UsersReference, IsCalledInBothPrecisionsWithItsAttrs) {
  const ReferenceFunction function = Function("golden.py:f", R"(
def f(x, index, *, by):
    assert index.dtype == "int32"
    return {"sums": x.sum(axis=1), "y": x / by + index}

if __name__ == "__main__":
    raise SystemExit("a script's own work")
)",
                                              {{"attrs", {{"by", 3}}}});
  const std::vector inputs = {x_, Tensor::FromValues(DType::kInt32, {1}, {0})};
  EXPECT_THAT(function.OutputShapes(inputs, {"y", "sums"}), ElementsAre(Shape{2, 3}, Shape{2}));
  const std::vector<Expected> expected =
      function.Evaluate(inputs, {{"y", DType::kFloat32, {2, 3}}, {"sums", DType::kFloat32, {2}}});
  EXPECT_EQ(expected[0].values.At(0), 1.0 / 3);
  EXPECT_EQ(expected[0].black_box->float32_run.At(0), 1.0F / 3);
  EXPECT_THAT(expected[1].values.Values(), ElementsAre(6, 15));
}

TEST_F(UsersReference, ItsFaultsAreItsOwnAndNameTheLine) {
  const std::pair<const char*, const char*> faults[] = {
      {"def f(x):\n  y = x\n  raise ValueError('no good')", "golden.py:3: ValueError: no good"},
      {"def f(x):\n  if x.size:\n    return x.T\n  return x",
       "golden.py:3: it returned the shape [3,2], but y is [2,3]"},
      {"def f(x):\n  return x, x", "golden.py:2: it returned 2 arrays"},
      {"def f(x):\n  x *= 2", "it returned nothing"},
      {"def f(x):\n  return x * 1j", "complex"},
      {"\ndef f(x, y):\n  return x", "golden.py:2: TypeError"},
      {"def f(x):\n  return (x", "golden.py:2: SyntaxError"},
      {"def g(x):\n  return x", "no such function (the file has: g)"},
      {"import no_such_module", "golden.py:1: ModuleNotFoundError"},
      {"import os\ndef f(x):\n  os._exit(3)", "its process"}};
  for (const auto& [text, words] : faults) {
    const ReferenceFunction function = Function("golden.py:f", text);
    EXPECT_THAT([&] { Evaluate(function); },
                AllOf(IsRefusedWith("the reference golden.py:f failed"), IsRefusedWith(words)));
  }
}

TEST_F(UsersReference, IsStoppedAtTheTimeLimit) {
  const ReferenceFunction function = Function(
      "golden.py:f", "import time\ndef f(x):\n  while x[0, 0] == 1: time.sleep(1)\n  return x");
  EXPECT_THAT(function.OutputShapes({Tensor(DType::kFloat32, {1, 1})}, {"y"}),
              ElementsAre(Shape{1, 1}));
  SetReferenceTimeout(1);
  EXPECT_THAT([&] { Evaluate(function); }, IsRefusedWith("golden.py:3: stopped at 1 s"));
}

TEST_F(UsersReference, SaysWhenItsPythonIsMissing) {
  WriteFileAtomically(Path("golden.py"), "def f(x): return x");
  const Json definition = {
      {"reference", {{"function", Path("golden.py:f")}, {"python", Path("absent/python3")}}}};
  EXPECT_THAT(
      [&] {
        Evaluate(ReferenceFunction::Parse({definition, "case"}).value());
      },
      IsRefusedWith("absent/python3"));
}

TEST_F(UsersReference, MayBeCppWithEigen) {
  const ReferenceFunction function = Function("golden.cpp:f", R"(using namespace tilebench;
    template <typename T> std::tuple<Array<T>, Array<T>> f(const Array<T>& x, const Attrs& attrs) {
      if (x.rows() == 1) return {x + x.transpose(), x};
      return {x / T(attrs.Number("by")), x.rowwise().sum()};
    })",
                                              {{"attrs", {{"by", 3}}}});
  EXPECT_THAT(function.OutputShapes({x_}, {"y", "sums"}), ElementsAre(Shape{2, 3}, Shape{2}));
  const std::vector<Expected> expected =
      function.Evaluate({x_}, {{"y", DType::kFloat32, {2, 3}}, {"sums", DType::kFloat32, {2}}});
  EXPECT_EQ(expected[0].values.At(0), 1.0 / 3);
  EXPECT_EQ(expected[0].black_box->float32_run.At(0), 1.0F / 3);
  EXPECT_THAT(expected[1].values.Values(), ElementsAre(6, 15));
  EXPECT_THAT(
      [&] {
        return function.OutputShapes({x_.Reshaped({6})}, {"y", "sums"});
      },
      IsRefusedWith("golden.cpp:3: Eigen requires"));
}

TEST_F(UsersReference, JudgesASweepFromOneProcess) {
  WriteFileAtomically(Path("golden.py"), R"(
with open("starts", "a") as log:
    log.write("+")
def scaled(x, factor):
    assert 3 <= x.min() and x.max() <= 4
    return factor * x
)");
  const std::vector<CaseResult> results =
      RunSuite(PrepareAll(LoadDoubling(R"("reference": "golden.py:scaled", "sweep": {
        "inputs.x.range": [[3, 4]], "attrs.factor": [2, 2.001], "seed": [1, 2]})")),
               {.workers = 2});
  std::vector<CaseStatus> statuses(results.size());
  std::ranges::transform(results, statuses.begin(), &CaseResult::status);
  using enum CaseStatus;
  EXPECT_THAT(statuses, ElementsAre(kPass, kPass, kFail, kFail));
  EXPECT_EQ(ReadFile(Path("starts"), 100), "+");
}

TEST_F(UsersReference, ItsFaultIsNoVerdictOnTheKernel) {
  WriteFileAtomically(Path("golden.py"), "def f(x):\n  return 1 // 0");
  const std::vector<CaseResult> results = RunSuite(PrepareAll(
      LoadDoubling(R"("reference": "golden.py:f", "sweep": {"outputs.y.shape": [[4, 64]]})")));
  EXPECT_EQ(results[0].status, CaseStatus::kError);
  EXPECT_THAT(results[0].message, HasSubstr("golden.py:2: ZeroDivisionError"));
}

TEST_F(UsersReference, BadKeysAreRefusedByName) {
  WriteFileAtomically(Path("golden.py"), "def f(x): return x");
  const std::pair<const char*, const char*> refused[] = {
      {R"("reference": "golden.py")", "a file and a function"},
      {R"("reference": "absent.py:f")", "absent.py"},
      {R"("reference": {"function": "golden.py:f", "tensors": "jax"})", "torch"},
      {R"("reference": "golden.py:f", "sweep": {"inputs.x.range": [[2, 1]]})", "[low, high]"}};
  for (const auto& [keys, words] : refused) {
    EXPECT_THAT([&] { PrepareAll(LoadDoubling(keys)); }, IsRefusedWith(words));
  }
  EXPECT_THAT([&] { PreparedCase(AddCase({"reference=" + Path("golden.py:f")})); },
              IsRefusedWith("custom case"));
}

}  // namespace
}  // namespace tilebench
