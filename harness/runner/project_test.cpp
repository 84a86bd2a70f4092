#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tilebench/runner/detail/journal.h"
#include "tilebench/runner/prepared_suite.h"
#include "tilebench/runner/source_lines.h"
#include "tilebench/runner/test_support.h"
#include "tilebench/toolkit/compiler/project_error.h"

namespace tilebench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// y[i] = x[i] * factor + shift, for a list x. `mode` plants a fault in the tiling.
constexpr const char* kListHost = R"(
#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(Terms)
TILING_DATA_FIELD_DEF(float, factor);
END_TILING_DATA_DEF
BEGIN_TILING_DATA_DEF(ScaleTiling)
TILING_DATA_FIELD_DEF(uint8_t, count);
TILING_DATA_FIELD_DEF_STRUCT(Terms, terms);
TILING_DATA_FIELD_DEF_ARR(int32_t, 4, lengths);
END_TILING_DATA_DEF
REGISTER_TILING_DATA_CLASS(ScaleAll, ScaleTiling)
int Undefined();
ge::graphStatus Tile(gert::TilingContext* context) {
  const std::string mode = context->GetAttrs()->GetStr(0);
  if (mode == "refuse") return printf("not today\n"), ge::GRAPH_FAILED;
  if (mode == "crash") return context->GetOptionalInputShape(2)->GetShape().GetDimNum();
  if (mode == "undefined") return Undefined();
  if (mode.find("/calls") != std::string::npos) fputs("tiled\n", fopen(mode.c_str(), "a"));
  if (mode == "other key") context->SetTilingKey(7);
  ScaleTiling tiling;
  tiling.set_count(context->GetIrInputInstanceInfo(0)->GetInstanceNum());
  for (int i = 0; i < tiling.get_count(); ++i) {
    tiling.get_lengths()[i] = context->GetDynamicInputTensor(0, i)->GetShapeSize() - (mode == "short" ? 1 : 0);
  }
  const auto* powers = context->GetAttrs()->GetListInt(1);
  tiling.terms.set_factor(*context->GetRequiredInputTensor(1)->GetData<float>() * powers->GetData()[powers->GetSize() - 1]);
  tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  context->GetWorkspaceSizes(1)[0] = platform.GetLibApiWorkSpaceSize() + (mode == "no room" ? 0 : 4096);
  return context->SetBlockDim(std::min<uint32_t>(platform.GetCoreNumAiv(), tiling.get_count()));
}
struct ScaleAll : ops::OpDef {
  explicit ScaleAll(const char* name) : OpDef(name) {
    Input("x").ParamType(ops::DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_INT32, ge::DT_COMPLEX64});
    Input("factor").ValueDepend(ops::REQUIRED).DataTypeList({ge::DT_FLOAT});
    Input("shift").ParamType(ops::OPTIONAL).DataTypeList({ge::DT_FLOAT});
    Output("y").ParamType(ops::DYNAMIC).Follow("x");
    Attr("mode").AttrType(ops::OPTIONAL).String("");
    Attr("times").AttrType(ops::OPTIONAL).ListInt({5, 1});
    SetInferShape([](gert::InferShapeContext* context) {
      for (size_t i = 0; i < context->GetComputeNodeOutputNum(); ++i) *context->GetOutputShape(i) = *context->GetInputShape(i);
      return ge::GRAPH_SUCCESS;
    });
    AICore().SetTiling(Tile).AddConfig("ascend910b");
  }
};
OP_ADD(ScaleAll);
}
)";

constexpr const char* kListKernel = R"(
#include "kernel_operator.h"
#ifdef ASCENDC_CPU_DEBUG
#error a project is compiled as for the chip
#endif
__global__ __aicore__ void scale_all(GM_ADDR x, GM_ADDR, GM_ADDR shift, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
  using namespace AscendC;
  GET_TILING_DATA(plan, tiling);
  if (!TILING_KEY_IS(0)) return;
  [[maybe_unused]] volatile int unused_share = 8 / (plan.lengths[0] - 1);
  const Terms* terms = &plan.terms;
  workspace[128 * GetBlockIdx()] = workspace == GetUserWorkspace(workspace);
  for (int i = GetBlockIdx(); i < plan.count && workspace[128 * GetBlockIdx()]; i += GetBlockNum()) {
    for (int at = 0; at < plan.lengths[i]; ++at) {
      ListTensorDesc(y).GetDataPtr<DTYPE_Y>(i)[at] = ListTensorDesc(x).GetDataPtr<DTYPE_X>(i)[at] * terms->factor + (shift ? *(DTYPE_SHIFT*)shift : 0);
    }
  }
  DataCacheCleanAndInvalid<uint8_t, CacheLine::ENTIRE_DATA_CACHE>(GlobalTensor<uint8_t>());
}
)";

// The tests share one folder, so that its code is compiled once.
class ProjectTest : public testing::Test {
 protected:
  static std::string Path(const std::string& name) {
    static const TemporaryFolder folder;
    return canonical(folder.path()) / name;
  }

  static void SetUpTestSuite() {
    WriteFileAtomically(Path("ScaleAll/op_host/scale_all.cpp"), kListHost);
    WriteFileAtomically(Path("ScaleAll/op_kernel/scale_all.cpp"), kListKernel);
    WriteFileAtomically(Path("golden.py"),
                        "def scale(xs, factor, shift, times, mode=None):\n"
                        "    return [x * factor[0] * times[-1] + (0 if shift is None else "
                        "shift[0]) for x in xs]\n");
  }

  std::vector<Case> Load(std::vector<std::string> settings) {
    settings.insert(settings.begin(),
                    {R"(inputs.x=[{"shape": [3, 5]}, {"shape": [7]}])", "inputs.factor.values=3",
                     "reference=" + Path("golden.py:scale"), "name=s"});
    return LoadFrom("ScaleAll", settings);
  }
  std::vector<Case> LoadFrom(const std::string& source,
                             const std::vector<std::string>& settings = {}) {
    return LoadCases({.sources = {Path(source)},
                      .settings = settings,
                      .warn = [&](const std::string& text) { warnings_.push_back(text); }});
  }
  static std::vector<CaseResult> RunAll(const std::vector<Case>& cases) {
    return RunSuite(PrepareSuite(cases, {.contains = IsA<ProjectError>}));
  }
  CaseResult RunFloats(std::vector<std::string> settings) {
    settings.emplace_back("dtype=float32");
    return RunAll(Load(settings)).at(0);
  }

  std::vector<std::string> warnings_;
};

TEST_F(ProjectTest, CoversTheDeclaredTypes) {
  const std::vector<CaseResult> results = RunAll(Load({}));
  ASSERT_EQ(results.size(), 2);
  EXPECT_EQ(results[0].name, "s_float32");
  EXPECT_EQ(results[1].name, "s_int32_float32");
  for (const CaseResult& result : results) {
    EXPECT_EQ(result.status, CaseStatus::kPass) << result.message;
    EXPECT_EQ(result.checks.size(), 2);
    EXPECT_EQ(result.launches.at(0).type, "ScaleAll");
    EXPECT_EQ(result.launches.at(0).block_dim, 2);
  }
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("not run in complex64")));
}

TEST_F(ProjectTest, PassesAttributesAndOptionalInputs) {
  const CaseResult result = RunFloats({"inputs.shift.values=0.5", "attrs.times=[2]"});
  EXPECT_EQ(result.status, CaseStatus::kPass) << result.message;
}

TEST_F(ProjectTest, ForcesTheCasesTypeOnNoInputIfOneHasIt) {
  const std::vector<CaseResult> results =
      RunAll(Load({"dtype=int32", R"(inputs.x=[{"shape": [3], "dtype": "int32"}])"}));
  EXPECT_EQ(results.at(0).status, CaseStatus::kPass) << results[0].message;
}

TEST_F(ProjectTest, GoesOnAfterADivisionByZeroAsAChipDoes) {
  const CaseResult result = RunFloats({R"(inputs.x=[{"shape": [1]}])"});
  EXPECT_EQ(result.status, CaseStatus::kPass) << result.message;
  EXPECT_THAT(result.findings,
              testing::Contains(testing::Field(&Finding::message, HasSubstr("integer by zero"))));
}

TEST_F(ProjectTest, TellsTheTilingAnotherCoreCount) {
  const CaseResult result = RunFloats({"tuning.block_dim=1"});
  EXPECT_EQ(result.status, CaseStatus::kPass) << result.message;
  EXPECT_EQ(result.launches.at(0).block_dim, 1);
}

TEST_F(ProjectTest, TilesACaseOnce) {
  EXPECT_EQ(RunFloats({"attrs.mode=" + Path("calls")}).status, CaseStatus::kPass);
  EXPECT_EQ(ReadFile(Path("calls"), 100), "tiled\n");
}

TEST_F(ProjectTest, AFaultOfTheHostCodeIsOneCases) {
  const std::vector<CaseResult> results = RunAll(
      Load({"dtype=float32", "reference=null",
            R"(sweep.attrs.mode=["refuse", "crash", "undefined", "short", "no room", "sound"])"}));
  EXPECT_THAT(results[0].message, HasSubstr("returned GRAPH_FAILED; not today"));
  EXPECT_THAT(results[1].message,
              HasSubstr("tiling crashed: Segmentation fault at scale_all.cpp:19"));
  EXPECT_THAT(results[2].message, HasSubstr("needs optiling::Undefined()"));
  EXPECT_THAT(results[3].message, HasSubstr("unwritten_output"));
  EXPECT_THAT(results[4].message, HasSubstr("out_of_bounds"));
  EXPECT_EQ(results[5].status, CaseStatus::kUnverified) << results[5].message;
}

TEST_F(ProjectTest, NamesAKeyThatTheKernelPassesOver) {
  EXPECT_THAT(RunFloats({"attrs.mode=other key"}).notices,
              testing::Contains(HasSubstr("no TILING_KEY_IS takes its tiling's key, 7")));
  EXPECT_THAT(RunFloats({}).notices, testing::Not(testing::Contains(HasSubstr("TILING_KEY_IS"))));
}

TEST_F(ProjectTest, NamesWhatTheDefinitionLacks) {
  EXPECT_THAT(RunAll(Load({"dtype=int8"})).at(0).message, HasSubstr("no signature with x[0] int8"));
  EXPECT_THAT([&] { RunFloats({"attrs.times=2"}); }, IsRefusedWith("defines it as list of int"));
  EXPECT_THAT([&] { RunFloats({"attrs.tims=[2]"}); }, IsRefusedWith("did you mean 'times'"));
  EXPECT_THAT([&] { RunFloats({"inputs.factor=null"}); }, IsRefusedWith("needs the input factor"));
  EXPECT_THAT([&] { RunFloats({"device=ascend910_9362"}); },
              IsRefusedWith("is defined for ascend910b"));
}

TEST_F(ProjectTest, HasTheTextOfItsKernel) {
  EXPECT_THAT(ReadSourceText("scale_all.cpp", RunFloats({})),
              testing::Contains(HasSubstr("GET_TILING_DATA(plan")));
}

TEST_F(ProjectTest, SaysThatAutoSyncIsAssumedInACopyWithoutTheRepositorysSettings) {
  const auto doubts = testing::Contains(HasSubstr("auto_sync is taken to be on"));
  EXPECT_THAT(RunFloats({}).notices, testing::Not(doubts));
  std::filesystem::create_directory(Path("ScaleAll/op_host/config"));
  EXPECT_THAT(RunFloats({}).notices, doubts);
  EXPECT_THAT(RunFloats({"kernel.auto_sync=true"}).notices, testing::Not(doubts));
  std::filesystem::remove(Path("ScaleAll/op_host/config"));
}

TEST_F(ProjectTest, AJournalForgetsWhatOtherBuildSettingsGave) {
  const auto entry = [&] {
    return JournalEntry(Path("journal"), PreparedCase(Load({"dtype=float32"}).at(0)), {});
  };
  const std::filesystem::path before = entry();
  WriteFileAtomically(Path("ScaleAll/op_kernel/CMakeLists.txt"),
                      "add_kernel_sources(AUTO_SYNC false)");
  EXPECT_NE(entry(), before);
  std::filesystem::remove(Path("ScaleAll/op_kernel/CMakeLists.txt"));
  EXPECT_EQ(entry(), before);
}

TEST_F(ProjectTest, ReadsTheVendorsTables) {
  WriteFileAtomically(Path("ScaleAll/tests/empty.csv"), "\n");
  EXPECT_THAT([&] { LoadFrom("ScaleAll/tests/empty.csv"); }, IsRefusedWith("no cases: the file"));
  WriteFileAtomically(
      Path("ScaleAll/tests/cases.csv"),
      R"csv(testcase_name,input_shapes,input_dtypes,attributes,input_data_ranges,is_enabled
one,"(((2, 3), (4,)), (1,), None)","('int32', 'float32')","{'times': [2], 'factor': 4}","((-9, 9),)",True
off,"(((2,),), (1,))","('float32',)",{},,False
odd,"(((2,),), (1,))","('int4', 'float32')",{},,
)csv");
  const std::vector<Case> rows = LoadFrom("ScaleAll/tests/cases.csv");
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0].definition()["inputs"], Json::parse(R"({
      "x": [{"shape": [2, 3], "dtype": "int32", "range": [-9, 9]}, {"shape": [4], "dtype": "int32", "range": [-9, 9]}],
      "factor": {"shape": [1], "dtype": "float32", "values": 4}})"));
  EXPECT_EQ(rows[0].definition()["attrs"].dump(), R"({"times":[2]})");

  WriteFileAtomically(Path("ScaleAll/tests/atk.json"), R"([{"id": 7, "inputs": [
      [{"name": "self", "type": "tensors", "dtype": "fp32", "shape": [6], "range_values": [1, 2]}],
      {"name": "factor", "type": "scalar", "dtype": "fp32", "range_values": 2.5},
      {"name": "mode", "type": "attr", "dtype": "string", "range_values": ["crash", "sound"]},
      {"name": "approximate", "type": "attr", "dtype": "bool", "range_values": true}]}])");
  const CaseResult result =
      RunAll(LoadFrom("ScaleAll/tests/atk.json", {"reference=" + Path("golden.py:scale")})).at(0);
  EXPECT_EQ(result.name, "ScaleAll_7");
  EXPECT_EQ(result.status, CaseStatus::kPass) << result.message;
  EXPECT_THAT(warnings_, ElementsAre("1 of 2 rows are left out, as tilebench has no int4",
                                     HasSubstr("no place for the table's approximate")));
}

// Its tiling lies with another operator, and its kernel needs a barrier with auto_sync off.
TEST_F(ProjectTest, FindsSharedCodeAndSettingsInItsRepository) {
  const auto write = [](const std::string& name, std::string_view text) {
    WriteFileAtomically(Path("repo/" + name), text);
  };
  write("common/inc/op_host/blocks.h", "int BlockCount();");
  write("common/src/op_host/blocks.cpp", "int BlockCount() { return 1; }");
  write("math/fill/op_host/CMakeLists.txt",
        "set(NEEDS fill_common) # both\nadd_modules_sources(OPTYPE fill\n DEPENDENCIES ${NEEDS})");
  write("math/fill/op_kernel/CMakeLists.txt",
        "add_kernel_sources(COMPUTE_UNITS ascend910b AUTO_SYNC false\n"
        "  OPTIONS \"-DSTART=2 -O3\" --cce-auto-sync-log=sync.log)\n"
        "add_kernel_sources(KERNEL_SRC arch35/fill.cpp COMPUTE_UNITS ascend950)");
  write("math/fill/op_host/arch35/fill_tiling.cpp", "#error for another chip");
  write("math/fill/op_host/fill_def.cpp", R"(#include "register/op_def_registry.h"
      struct Fill : ops::OpDef { explicit Fill(const char* name) : OpDef(name) {
        Output("y").DataType({ge::DT_FLOAT}); Attr("step").Int(); } };
      OP_ADD(Fill);)");
  write("shared/fill_common/op_kernel/key.h",
        R"(#include "ascendc/host_api/tiling/template_argument.h"
      ASCENDC_TPL_ARGS_DECL(Fill, ASCENDC_TPL_UINT_DECL(STEP, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 1, 3, 5, 20),
                            ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT16, C_DT_FLOAT));
      ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(STEP, ASCENDC_TPL_UI_LIST, 20), ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT)),);)");
  write("shared/fill_common/op_host/arch32/tiling.cpp", R"(#include "register/op_impl_registry.h"
      #include "op_host/blocks.h"
      #include "../../op_kernel/key.h"
      IMPL_OP_OPTILING(Fill).Tiling([](gert::TilingContext* context) {
        ASCENDC_TPL_SEL_PARAM(context, *context->GetAttrs()->GetInt(0), C_DT_FLOAT,);
        return context->SetBlockDim(BlockCount()); });)");
  write("math/fill/op_kernel/fill.cpp", R"(#include "../fill_common/key.h"
      template <int STEP, typename T> __global__ __aicore__ void fill(GM_ADDR y, GM_ADDR, GM_ADDR) {
        using namespace AscendC;
        LocalTensor<T> tile(TPosition::VECCALC, 0, 64);
        GlobalTensor<T> out;
        out.SetGlobalBuffer((T*)y);
        Duplicate(tile, T(START), 64);
        Adds(tile, tile, T(STEP), 64);
        PipeBarrier<PIPE_ALL>();
        DataCopy(out, tile, 64); })");
  write("golden.py", "def fill(step):\n    return [2.0 + step] * 64\n");
  const auto run = [&](const std::string& setting) {
    return RunAll(LoadFrom("repo/math/fill",
                           {"attrs.step=20", "reference=" + Path("repo/golden.py:fill"), setting}))
        .at(0);
  };
  EXPECT_THAT(run("seed=1").message, HasSubstr("missing_sync"));
  EXPECT_EQ(run("kernel.auto_sync=true").status, CaseStatus::kPass);
  EXPECT_THAT(run("attrs.step=4").message, HasSubstr("ASCENDC_TPL_SEL leaves out STEP = 4"));
}

}  // namespace
}  // namespace tilebench
