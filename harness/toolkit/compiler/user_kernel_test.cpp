#include "tilebench/toolkit/compiler/user_kernel.h"

#include <nlohmann/json.hpp>

#include "tilebench/chip/hazards/hazards.h"
#include "tilebench/ops/execute.h"
#include "tilebench/toolkit/compiler/compile_cache.h"
#include "tilebench/toolkit/compiler/custom_operation.h"
#include "tilebench/toolkit/compiler/detail/test_project.h"

namespace tilebench::loader {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(OwnKernel, HasTheVendorCompilersBuiltIns) {
  Write("k.cpp", R"(#include "adv_api/math/sin.h"
    #include "kernel_operator_vec_unary_intf.h"
    #include <algorithm>
    #include <cmath>
    using namespace tik2;
    template <typename T> T max(T, T) { return 9; }
    __global__ __aicore__ void k(__gm__ half* x, __gm__ float* z) {
      if constexpr (g_coreType == AIV) {
        const float16_t h = 1.5f;
        union { half value; uint16_t bits; } pun = {h};
        assert(pun.bits == 0x3E00);
        pun.bits = pun.bits ASSERT(pun.bits != 0 && "a chip's build needs no semicolon here");
        const auto mixed = [](auto v) {  // not every compiler has a built-in half
          if constexpr (std::is_class_v<decltype(v)>) return float(v); else return v > 1 ? v : 0.0f;
        };
        const float values[] = {mixed(h), std::max(h, half(h + h)), min(3, 4u), max(1, 2),
                                sqrt(4.0f), abs(-2.5f), bfloat16_t(h), half(bfloat16_t(7))};
        float* mine = (float*)ParamOffset<float>((GM_ADDR)z, 4);
        for (int i = 0; i < 4; ++i) WriteGmByPassDCache(mine + i, values[4 * block_idx + i]);
      }
    })");
  const Execution run = Run(PlanOf(R"({"source": "k.cpp", "block_dim": 2})"));
  EXPECT_THAT(run.outputs[0].Values(), ElementsAre(1.5, 3, 3, 9, 2, 2.5, 1.5, 7));
}

TEST_F(OwnKernel, HasTheVendorsHeadersAndCodes) {
  Write("index.cpp", R"(#include "impl/dav_c220/kernel_operator_reg_others_impl.h"
    #include "lib/matmul_intf.h"
    #include "securec.h"
    struct Sizes { int32_t count; };
    REGISTER_TILING_DEFAULT(Sizes);
    extern "C" __global__ __aicore__ void index(GM_ADDR x, __gm__ float* z, GM_ADDR tiling) {
      GET_TILING_DATA(sizes, tiling);
      int32_t copy = 0;
      const bool is_copied = memcpy_s(&copy, 4, &sizes.count, 4) == EOK;
      const bool is_refused = memset_s(&copy, 4, 0, 5) != EOK;
      const float values[] = {DT_INT4, FORMAT_FRACTAL_NZ, copy, is_copied, is_refused,
                              AscendC::CeilDiv(copy, 2), int(BatchMode::BATCH_LESS_THAN_L1),
                              __bf16(3)};
      for (int i = 0; i < 8; ++i) AscendC::WriteGmByPassDCache(z + i, values[i]);
    })");
  const Execution run = Run(PlanOf(R"({"source": "index.cpp", "args": ["x", "z", "tiling"],
    "tiling": [{"name": "unused_name", "type": "int32", "value": 7}]})"));
  EXPECT_THAT(run.outputs[0].Values(), ElementsAre(29, 29, 7, 1, 1, 4, 1, 3));
}

TEST_F(OwnKernel, MayHaveItsOwnUndefinedTypeInAnAscSource) {
  Write("own.asc", R"(enum Printed { DT_UNDEFINED = -1 };
    __global__ __aicore__ void own(__gm__ float* z) {
      for (int i = 0; i < 8; ++i) z[i] = DT_UNDEFINED + AscendC::DT_UNDEFINED;
    })");
  const Execution run = Run(PlanOf(R"({"source": "own.asc", "args": ["z"]})"));
  EXPECT_THAT(run.outputs[0].Values(), testing::Each(27));
}

TEST_F(OwnKernel, GetsItsArgumentsAndMacrosFromASourceWithHostCode) {
  Write("inc/sizes.h", "struct Sizes { uint8_t small; int64_t large[2]; };\n");
  Write("my \"k\".asc",
        "\xEF\xBB\xBF"
        R"(#include "acl/acl.h"
    #include "kernel_operator.h"
    #include "sizes.h"
    template <int kNumber>
    __global__ __aicore__ void probe(__gm__ half* x, GM_ADDR absent, __gm__ float* z, half scale,
                                     Sizes by_value, GM_ADDR workspace, GM_ADDR tiling) {
      GET_TILING_DATA(sizes, tiling);
      const float values[] = {kNumber, absent == nullptr && workspace != nullptr, float(scale),
                              by_value.large[1], sizes.small, sizeof(DTYPE_X) + TILING_KEY_IS(7),
                              __NPU_ARCH__, T};
      AscendC::GlobalTensor<float> out;
      out.SetGlobalBuffer(z);
      for (int i = 0; i < 8; ++i) out.SetValue(i, values[i]);
    }
    __global__ __aicore__ void another_kernel() { AscendC::NoSuchCall(); }
    int main() { aclrtStream stream; torch::Anything(); probe<1><<<8, nullptr, stream>>>(0); })");
  const auto kernel = [](int small) {
    return R"({"source": "my \"k\".asc", "entry": "probe<N + 1>", "include_dirs": ["inc"],
      "defines": {"N": 40}, "knobs": {"T": [5, 6]}, "tiling_key": 7,
      "args": ["x", null, "z", {"type": "float16", "value": 0.5}, "tiling", "workspace", "tiling"],
      "tiling": [{"name": "small", "type": "uint8", "value": )" +
           std::to_string(small) + R"(},
                 {"name": "large", "type": "int64", "value": [1, -2]}]})";
  };
  EXPECT_THAT(Run(PlanOf(kernel(3), {{"T", 6}})).outputs[0].Values(),
              ElementsAre(41, 1, 0.5, -2, 3, 3, 2201, 6));
  EXPECT_TRUE(kernel_->compiled());
  const std::string fingerprint = kernel_->fingerprint();
  EXPECT_THAT(kernel_->Knobs()[0].candidates, ElementsAre(5, 6));

  EXPECT_EQ(Run(PlanOf(kernel(4), {{"T", 6}})).outputs[0].At(4), 4);
  EXPECT_FALSE(kernel_->compiled()) << "a tiling's values are no part of the build";
  EXPECT_EQ(kernel_->fingerprint(), fingerprint);
  const std::string library = ReadFile(ListCache().at(0).library, INT32_MAX);
  EXPECT_THAT(library, testing::Not(HasSubstr("Mmad"))) << "a vector kernel holds no cube code";
}

TEST_F(OwnKernel, ATilingCommandSeesTheProblemAndDecidesTheLaunch) {
  Write("k.cpp", R"(#include "register/tilingdata_base.h"
    #include "tiling/tiling_api.h"
    BEGIN_TILING_DATA_DEF(Pair) TILING_DATA_FIELD_DEF_ARR(uint32_t, 2, both); END_TILING_DATA_DEF;
    __global__ __aicore__ void k(GM_ADDR x, GM_ADDR z, GM_ADDR workspace, GM_ADDR tiling) {
      REGISTER_TILING_DEFAULT(Pair);
      GET_TILING_DATA(pair, tiling);
    })");
  Write("tile.sh", R"(cat > request.json
    echo '{"block_dim": 3, "workspace_bytes": 64, "tiling": [{"name": "a", "type": "uint32", "value": 1}]}')");
  const Plan plan =
      PlanOf(R"({"source": "k.cpp", "tiling_command": ["sh", "tile.sh"]})", {{kBlockDim, 5}});
  const Json request = ReadJsonFile(folder_ / "request.json");
  EXPECT_EQ(request["inputs"]["x"].dump(), R"({"shape":[16],"dtype":"float16"})");
  EXPECT_EQ(request["device"], "ascend910b2");
  EXPECT_EQ(request["block_dim"], 5);
  EXPECT_EQ(plan.info.launches[0].block_dim, 3);
  EXPECT_THAT(Run(plan).traces[0].findings.at(0).message,
              testing::ContainsRegex("k.cpp:6.*struct of 8 bytes, but the case's `tiling` has 4"));
}

TEST_F(OwnKernel, ASoftwareBarrierNeedsAWorkspaceThatTheHostHasCleared) {
  Write("k.cpp", R"(__global__ __aicore__ void k(GM_ADDR x, GM_ADDR z, GM_ADDR workspace) {
      AscendC::GlobalTensor<int32_t> counters;
      counters.SetGlobalBuffer((__gm__ int32_t*)workspace);
      AscendC::SyncAll(counters, AscendC::LocalTensor<int32_t>(AscendC::TPosition::VECCALC, 0, 16));
    })");
  const std::string kernel = R"({"source": "k.cpp", "block_dim": 2, "workspace_bytes": 64)";
  EXPECT_EQ(FindHazards(Run(PlanOf(kernel + "}")).traces).at(0).kind,
            FindingKind::kUninitializedRead);
  for (const Finding& finding :
       FindHazards(Run(PlanOf(kernel + R"(, "zero_workspace": true})")).traces)) {
    EXPECT_EQ(finding.kind, FindingKind::kUnwrittenOutput) << finding.message;
  }
}

TEST_F(OwnKernel, EachHalfOfAMixedKernelSeesItsOwnMacros) {
  Write("k.cpp", R"(__global__ __aicore__ void k(GM_ADDR x, GM_ADDR z) {
    #ifdef __DAV_C220_CUBE__
      AscendC::printf("cube ");
    #else
      AscendC::printf("vector ");
    #endif
    })");
  EXPECT_EQ(Run(PlanOf(R"({"source": "k.cpp", "core": "mix"})")).printed, "cube vector vector ");
}

TEST_F(TracedKernel, TheSourceSaysItsEntryAndItsCores) {
  const auto cores_of = [&](const std::string& head, const std::string& body,
                            const char* keys = "") {
    Write("any-name.cpp",
          "void helper() {}\n" + head + " void compute(GM_ADDR x, GM_ADDR z) {" + body +
              R"(AscendC::printf(ASCEND_IS_AIC ? "c" : "v%d", AscendC::GetTaskRatio()); })");
    const Plan plan = PlanOf(std::string(R"({"source": "any-name.cpp")") + keys + "}");
    EXPECT_EQ(plan.info.launches[0].type, "compute");
    return Run(plan).printed;
  };
  EXPECT_EQ(cores_of("__global__ [aicore]", ""), "v1");
  EXPECT_EQ(cores_of("extern \"C\" __global__ __cube__", ""), "c");
  EXPECT_EQ(cores_of("__global__ [host, aicore] __mix__(1, 1)", ""), "cv1");
  const std::string by_key = R"(KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
      KERNEL_TASK_TYPE(7, KERNEL_TYPE_MIX_AIC_1_2);
      if (TILING_KEY_IS(8)) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); })";
  EXPECT_EQ(cores_of("__global__", by_key), "c");
  EXPECT_EQ(cores_of("__global__", by_key, R"(, "tiling_key": 7)"), "cv2v2");
  EXPECT_EQ(cores_of("__global__", by_key, R"(, "core": "vector")"), "v1")
      << "the case has the last word";

  Write("two.cpp", "__global__ void first() {} __global__ void second() {}");
  EXPECT_THAT([&] { PlanOf(R"({"source": "two.cpp"})"); },
              IsRefusedWith("function: first or second"));
}

TEST_F(OwnKernel, TakesMoreCompilerOptions) {
  Write("k.cpp", R"(void k(GM_ADDR x, GM_ADDR z) { AscendC::printf("%d", (char)200 > 0); })");
  EXPECT_EQ(Run(PlanOf(R"({"source": "k.cpp"})")).printed, "0");
  EXPECT_EQ(Run(PlanOf(R"({"source": "k.cpp", "cxxflags": ["-funsigned-char"]})")).printed, "1");
}

TEST_F(OwnKernel, RunsUntracedWithAnotherCompiler) {
  setenv("TILEBENCH_CXX", "g++", 1);
  Write("k.cpp", R"(__global__ __aicore__ void k(GM_ADDR x, __gm__ float* z) {
      for (int i = 0; i < 8; ++i) z[i] = i;
    }
    int main() { torch::Anything(); k<<<8, nullptr, stream>>>(0); })");
  const Execution run = Run(PlanOf(R"({"source": "k.cpp"})"));
  EXPECT_EQ(run.compiler(), 0);
  EXPECT_EQ(run.outputs[0].At(7), 7);
  EXPECT_THAT(FindHazards(run.traces), testing::IsEmpty());
  EXPECT_THAT([&] { PlanOf(R"({"source": "k.cpp", "entry": "main"})"); }, IsRefusedWith("k.cpp:4"));
}

TEST_F(OwnKernel, TakesAListOfTensorsAndFindsItsWorkspaceSet) {
  Write("k.cpp", R"(#include "kernel_operator_list_tensor_intf.h"
    __global__ __aicore__ void k(GM_ADDR tensors, GM_ADDR workspace) {
      AscendC::ListTensorDesc list(tensors);
      AscendC::TensorDesc<float> z;
      uint64_t shape[8];
      z.SetShapeAddr(shape);
      list.GetDesc(z, 1);
      const float values[] = {list.GetSize(), z.GetDim(), z.GetIndex(), z.GetShape(0),
                              z.GetDataObj().GetSize(), list.GetDataPtr<float>(1) == z.GetDataPtr(),
                              workspace != nullptr, GetSysWorkSpacePtr() == workspace};
      for (int i = 0; i < 8; ++i) z.GetDataObj().SetValue(i, values[i]);
      list.GetDataPtr<float>(2);
    })");
  const Execution run = Run(PlanOf(R"({"source": "k.cpp", "args": [["x", "z"], "workspace"]})"));
  EXPECT_THAT(run.outputs[0].Values(), ElementsAre(2, 1, 1, 8, 8, 1, 1, 1));
  EXPECT_THAT(run.traces[0].findings.at(0).message, HasSubstr("tensor 2 of a list of 2"));
}

TEST_F(OwnKernel, AMatmulTakesItsTilingFromTheCaseAndBringsItsOwnWorkspace) {
  Write("matmul.cpp", R"(#include "lib/matmul_intf.h"
    __global__ __aicore__ void matmul(__gm__ half* x, __gm__ float* z, GM_ADDR tiling) {
      using namespace matmul;
      GET_TILING_DATA(data, tiling);
      TPipe pipe;
      using Input = MatmulType<TPosition::GM, CubeFormat::ND, half>;
      Matmul<Input, Input, MatmulType<TPosition::VECIN, CubeFormat::ND, float>> product;
      REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &data.cube);
      if (GetBlockIdx() > 0) return;
      GlobalTensor<half> input;
      input.SetGlobalBuffer(x);
      input.SetValue(0, 3);
      input.SetValue(7, 2);
      product.SetTensorA(input);
      product.SetTensorB(input);
      const LocalTensor<float> c(TPosition::VECIN, 0, 8);
      product.IterateAll(c);
      for (int i = 0; i < 8; ++i) z[i] = c.GetValue(i);
    })");
  const Execution run = Run(PlanOf(R"({"source": "matmul.cpp", "core": "mix", "tiling": [
      {"name": "cube", "type": "TCubeTiling", "value": {"M": 1, "N": 8, "Ka": 1}}]})"));
  EXPECT_THAT(run.traces[0].findings, testing::IsEmpty());
  EXPECT_EQ(run.outputs[0].At(0), 9);
  EXPECT_EQ(run.outputs[0].At(7), 6);
}

TEST_F(TracedKernel, CompileErrorsAreAtTheUsersLinesAndTellTyposFromWhatWeLack) {
  Write("k.cpp", R"(template <typename T> void Step(AscendC::LocalTensor<T> t) {
      AscendC::PhiloxRandom<T>(t);
    }
    void k(GM_ADDR x, GM_ADDR z) {
      AscendC::LocalTensor<half> t;
      t.GetSiez();
      int length = 1; Step(t); t.SetSize(lenght);
    }
    void two_arguments(GM_ADDR x, GM_ADDR z) {}
    void broken(GM_ADDR x, GM_ADDR z) { int a = ; })");
  EXPECT_THAT(
      [&] { PlanOf(R"({"source": "k.cpp"})"); },
      IsRefusedWith(
          "does not compile:\n  k.cpp:2: AscendC::PhiloxRandom is not supported by tilebench\n"
          "  k.cpp:6: AscendC::LocalTensor::GetSiez is not declared; did you mean GetSize?\n"
          "  k.cpp:7: lenght is not declared; did you mean length?"));
  EXPECT_THAT([&] { PlanOf(R"({"source": "k.cpp", "entry": "broken"})"); },
              IsRefusedWith("k.cpp:10: expected"));
  EXPECT_THAT([&] { PlanOf(R"({"source": "k.cpp", "entry": "two_arguments", "args": ["z"]})"); },
              IsRefusedWith("cannot call two_arguments with these `args`"));
  EXPECT_THAT([&] { PlanOf(R"({"source": "k.cpp", "entry": "absent"})"); },
              IsRefusedWith("set `entry`"));
  Write("k.cpp", "\n#include \"absent.h\"\n");
  EXPECT_THAT([&] { PlanOf(R"({"source": "k.cpp"})"); }, IsRefusedWith("`include_dirs`"));
  EXPECT_THAT(ListCache(), testing::IsEmpty());
}

TEST_F(OwnKernel, AWrongDescriptionIsRefusedBeforeAnythingIsCompiled) {
  Write("k.cpp", "");
  setenv("TILEBENCH_CXX", "no-such-compiler", 1);
  const std::pair<const char*, const char*> faults[] = {
      {R"("include_dirs": ["absent"])", "kernel.include_dirs[0]: there is no folder"},
      {R"("blockdim": 8)", "did you mean 'block_dim'"},
      {R"("block_dim": 0)", "kernel.block_dim"},
      {R"("core": "vectr")", "did you mean 'vector'"},
      {R"json("entry": "k(); f")json", "set `entry`"},
      {R"("args": ["x", "y", "z"])", "unknown tensor 'y'"},
      {R"("args": [["x", "y"], "z"])", "unknown tensor 'y'"},
      {R"("tiling": [{"name": "t", "type": "TCubeTilling", "value": {}}])", "mean 'TCubeTiling'"},
      {R"("tiling": [{"name": "t", "type": "TCubeTiling", "value": {"basem": 1}}])", "'baseM'"},
      {R"("args": ["x"])", "the output 'z' is not among them"},
      {R"("args": ["z", 8])", "kernel.args[1]: expected a tensor's name"},
      {R"("defines": {"A": "1\n#include <x>"})", "one line"},
      {R"("defines": {"A=1": 1})", "C identifier"},
      {R"("knobs": {"TILE": []})", "at least one value"},
      {R"("tiling_command": ["sh", "-c", "echo no luck >&2; exit 3"])", "exited with 3:\nno luck"},
      {R"("tiling_command": ["echo", "{\"tilling\": []}"])", "did you mean 'tiling'"}};
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { PlanOf(std::string(R"({"source": "k.cpp", )") + fault.first + "}"); },
                IsRefusedWith(fault.second));
  }
  EXPECT_THAT([&] { PlanOf(R"({"source": "absent.cpp"})"); }, IsRefusedWith("there is no file"));
  EXPECT_THAT([&] { PlanOf(R"({"source": "k.cpp"})", {}, "mt7004"); }, IsRefusedWith("is a DSP"));
}

}  // namespace
}  // namespace tilebench::loader
