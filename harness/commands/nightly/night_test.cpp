#include <set>

#include "tilebench/commands/nightly/test_nights.h"

namespace tilebench {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST_F(Nights, GoodGoodSlowerStillSlowerFixed) {
  std::vector<int> exits;
  for (const int cores : {8, 8, 2, 2, 8}) exits.push_back(Play({AddOnCores("a", cores), Add("b")}));
  EXPECT_THAT(exits, testing::ElementsAre(0, 0, 1, 1, 0));

  const Json changes = program_.RunJson({"trend", "h"})["changes"];
  ASSERT_EQ(changes.size(), 2);
  for (const Json& change : changes) {
    EXPECT_EQ(change["name"], "a");
    EXPECT_THAT(change["at"].get<std::string>(),
                testing::StartsWith(change["ratio"] > 1 ? "00003" : "00005"));
    EXPECT_EQ(change["stands"], false);
  }
}

TEST_F(Nights, AcceptTakesOnlyWhatItsFilterPicks) {
  ASSERT_EQ(Play({AddOnCores("a", 8), AddOnCores("b", 8), Add("c")}), 0);
  const std::vector<std::string> slower = {AddOnCores("a", 2), AddOnCores("b", 2)};
  EXPECT_EQ(Play(slower), 1);
  EXPECT_EQ(VerdictOf("c"), "vanished");
  EXPECT_EQ(Accept("nothing"), 2);
  EXPECT_EQ(Accept("^[ac]$"), 0);
  EXPECT_EQ(Play(slower), 1);
  EXPECT_EQ(VerdictOf("a"), "unchanged");
  EXPECT_EQ(VerdictOf("b"), "regression");
  EXPECT_EQ(VerdictOf("c"), "absent");
  EXPECT_EQ(Accept(), 0);
  EXPECT_EQ(Play(slower), 0);
}

TEST_F(Nights, ANewCaseIsGatedFromItsFirstNightAndAFilteredOneHasNotVanished) {
  ASSERT_EQ(Play({Add("a")}), 0);
  EXPECT_EQ(Play({Add("a"), AddOnCores("b", 8)}), 0);
  EXPECT_EQ(VerdictOf("b"), "added");
  EXPECT_EQ(Play({Add("a"), AddOnCores("b", 2)}), 1);
  EXPECT_EQ(Gate({"cases.json", "--filter", "a"}), 0);
}

TEST_F(Nights, CostsAreFittedToTheBaselinesProgramCounts) {
  ASSERT_EQ(Play({Add("a")}), 0);
  Json baseline = ReadJsonFile(program_.Path("h/baseline.json"));
  const Json counts = baseline["cases"][0]["fitted_programs"] = {5, 10, 20};
  program_.Write("h/baseline.json", FormatJson(baseline));
  Play({Add("a")});
  EXPECT_EQ(ReadJsonFile(program_.Path("h/latest/times.json"))["cases"][0]["fitted_programs"],
            counts);
}

TEST_F(Nights, AnAcceptedSlowdownIsNoLongerNoted) {
  for (const int cores : {8, 2, 2}) Play({AddOnCores("a", cores)});
  EXPECT_THAT(night_["notes"].dump(), HasSubstr("a has been slower since night 00002"));
  ASSERT_EQ(Accept(), 0);
  EXPECT_EQ(Play({AddOnCores("a", 2)}), 0);
  EXPECT_EQ(night_["notes"], Json::array());
}

TEST_F(Nights, AChangedDeviceModelIsNoRegressionAndHidesNone) {
  const auto play = [&](int mhz, int cores) {
    WriteChip(fmt::format(R"("clock": {})", mhz));
    WriteCases({AddOnCores("a", cores), AddOnCores("b", 8)});
    return Gate({"cases.json", "--set", "device=chip.json"});
  };
  ASSERT_EQ(play(1800, 8), 0) << night_;
  EXPECT_EQ(play(900, 8), 0);
  EXPECT_EQ(VerdictOf("a"), "device_model_changed");
  EXPECT_EQ(program_.RunJson({"trend", "h"})["changes"][0]["device_model_changed"], true);
  EXPECT_THAT(program_.Read("h/latest/report.html"), Not(HasSubstr("badge bad")));

  // The faster clock more than makes up for the slower kernel.
  EXPECT_EQ(play(3600, 4), 1);
  EXPECT_EQ(VerdictOf("a"), "regression");
  EXPECT_LT(night_["cases"][0]["ratio"], 1);
  EXPECT_EQ(VerdictOf("b"), "device_model_changed");
  EXPECT_EQ(play(3600, 4), 1);
  EXPECT_EQ(VerdictOf("b"), "unchanged");
  EXPECT_EQ(play(3600, 8), 0);
}

TEST_F(Nights, ACaseThatMovesToAnotherDeviceIsJudgedOnTheOldOne) {
  ASSERT_EQ(Play({Add("a", R"(, "device": "ascend910b1")")}), 0);
  EXPECT_EQ(Play({Add("a", R"(, "device": "ascend910b4")")}), 0);
  EXPECT_EQ(VerdictOf("a"), "device_model_changed");
}

TEST_F(Nights, ASlowdownThatTheOldDeviceCannotJudgeWaitsForAccept) {
  WriteChip(R"("ub.capacity": 32)");
  ASSERT_EQ(Play({Add("a", R"(, "device": "chip.json")")}), 0) << night_;
  WriteChip(R"("clock": 200)");
  const std::string large_tiles =
      Add("a", R"(, "device": "chip.json", "tuning": {"tile_length": 8192})");
  EXPECT_EQ(Play({large_tiles}), 1) << night_;
  EXPECT_EQ(VerdictOf("a"), "stale_baseline");
  EXPECT_EQ(Accept(), 0);
  EXPECT_EQ(Play({large_tiles}), 0);
}

// z = x + y, after SETUP idle instructions in each program. FAULT 1 subtracts, and 2 does not wait.
constexpr const char* kPlantedKernel = R"(#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void add(GM_ADDR x, GM_ADDR y, GM_ADDR z, int setup, int fault) {
  GlobalTensor<half> xs, ys, zs;
  xs.SetGlobalBuffer((__gm__ half*)x), ys.SetGlobalBuffer((__gm__ half*)y), zs.SetGlobalBuffer((__gm__ half*)z);
  TPipe pipe;
  TBuf<TPosition::VECCALC> buffer;
  pipe.InitBuffer(buffer, 1024);
  LocalTensor<half> t = buffer.Get<half>();
  for (int i = 0; i < setup; ++i) Duplicate(t, half(0), 128), PipeBarrier<PIPE_ALL>();
  for (int at = GetBlockIdx() * 128; at < 49152; at += GetBlockNum() * 128) {
    DataCopy(t, xs[at], 128), DataCopy(t[128], ys[at], 128);
    if (fault != 2) PipeBarrier<PIPE_ALL>();
    fault == 1 ? Sub(t[256], t, t[128], 128) : Add(t[256], t, t[128], 128);
    PipeBarrier<PIPE_ALL>();
    DataCopy(zs[at], t[256], 128);
    PipeBarrier<PIPE_ALL>();
  }
})";

std::string PlantedCase(const std::string& name, int setup, int fault) {
  return fmt::format(R"({{"name": "{}", "op": "addcustom", "params": {{"shape": [49152]}},
    "kernel": {{"source": "add.cpp", "entry": "add", "block_dim": 1, "args": ["x", "y", "z",
      {{"type": "int32", "value": {}}}, {{"type": "int32", "value": {}}}]}}}})",
                     name, setup, fault);
}

TEST_F(Nights, FailOnAWrongValueAHazardAndAFixedCostThatTheUsualTimeHides) {
  program_.Write("add.cpp", kPlantedKernel);
  ASSERT_EQ(
      Play({PlantedCase("wrong", 0, 0), PlantedCase("racy", 0, 0), PlantedCase("costly", 0, 0)}), 0)
      << night_;
  EXPECT_EQ(
      Play({PlantedCase("wrong", 0, 1), PlantedCase("racy", 0, 2), PlantedCase("costly", 20, 0)}),
      1);
  EXPECT_EQ(VerdictOf("wrong"), "wrong_value");
  EXPECT_EQ(VerdictOf("racy"), "hazard");
  EXPECT_EQ(VerdictOf("costly"), "fixed_cost_regression");
  EXPECT_THAT(program_.Read("h/latest/junit.xml"), HasSubstr(R"(tests="3" failures="3")"));
  EXPECT_THAT(program_.Read("h/latest/report.html"), HasSubstr("Errors of wrong"));
  EXPECT_EQ(program_.RunJson({"accept", "--history", "h"})["refused"], Json({"racy", "wrong"}));
}

TEST_F(Nights, AnUnverifiedNightFailsAndTheFirstPassingOneIsTheBaseline) {
  WriteCases({Add("a")});
  ASSERT_EQ(program_.Run({"run", "cases.json", "--timing-only", "--out", "quick"}).exit_code, 0);
  EXPECT_EQ(Gate({"cases.json", "--run", "quick"}), 1);
  EXPECT_EQ(VerdictOf("a"), "unverified");
  EXPECT_EQ(night_["became_baseline"], false);

  ASSERT_EQ(program_.Run({"run", "cases.json", "--out", "whole"}).exit_code, 0);
  EXPECT_EQ(Gate({"cases.json", "--run", "whole"}), 0);
  EXPECT_EQ(night_["became_baseline"], true);
  WriteCases({Add("a"), Add("b")});
  EXPECT_EQ(Gate({"cases.json", "--run", "whole"}), 2);
  WriteCases({Add("a")});
  EXPECT_EQ(Gate({"cases.json", "--run", "whole", "--set", "tuning.block_dim=3"}), 2);
  EXPECT_EQ(Gate({"cases.json", "--run", "whole", "--set", "params.shape=[199999]"}), 2);
  EXPECT_THAT(night_["error"].get<std::string>(), HasSubstr("had other shapes"));
}

TEST_F(Nights, AChipsProfilesAreGatedAlike) {
  const auto play = [&](double add_us, double mul_us) {
    std::string csv = "Step Id,Name,Type,Duration(us)\n";
    for (int step = 0; step < 20; ++step) {
      const double noise = 1 + 0.002 * (step % 5);
      csv += fmt::format("{},Add,Add,{}\n", step, add_us * noise);
      if (mul_us > 0) csv += fmt::format("{},Mul,Mul,{}\n", step, mul_us * noise);
    }
    program_.Write("tonight.csv", csv);
    return Gate({"--profile", "tonight.csv"});
  };
  EXPECT_EQ(play(10, 20), 0);
  EXPECT_EQ(play(10.1, 20), 0);
  EXPECT_EQ(play(12, 24), 1);
  EXPECT_EQ(night_["cases"][0]["name"], "(whole profile)");
  EXPECT_EQ(Accept("Add"), 0);
  EXPECT_EQ(play(12, 24), 1);
  EXPECT_EQ(VerdictOf("Add"), "unchanged");
  EXPECT_EQ(play(12, 20), 0);
  for (const char* narrowing : {"--filter", "--exclude"}) {
    EXPECT_EQ(Gate({"--profile", "tonight.csv", narrowing, "Add"}), 0) << narrowing;
    EXPECT_EQ(VerdictOf("(whole profile)"), "unchanged");
  }
  EXPECT_EQ(play(12, 0), 1);
  EXPECT_EQ(VerdictOf("Mul"), "vanished");
  EXPECT_EQ(Play({Add("a")}), 2);
  EXPECT_EQ(program_.Run({"baseline", "cases.json", "--check", "h"}).exit_code, 2);
}

TEST_F(Nights, KernelsWithManyTensorsGetShortNamesThatDiffer) {
  const std::string shapes = fmt::to_string(fmt::join(std::vector(100, 4096), ";"));
  program_.Write("tonight.csv",
                 fmt::format("Name,Input Shapes,Duration(us)\nAdd,{0};1,5\nAdd,{0};2,5\n", shapes));
  for (int night = 0; night < 2; ++night) ASSERT_EQ(Gate({"--profile", "tonight.csv"}), 0);
  std::set<std::string> names;
  for (const Json& gated : night_["cases"]) names.emplace(gated["name"]);
  EXPECT_THAT(names, testing::ElementsAre("(whole profile)", testing::SizeIs(testing::Lt(60)),
                                          testing::SizeIs(testing::Lt(60))));
}

TEST_F(Nights, NamesStayTextInEveryFormat) {
  ASSERT_EQ(Play({Add("<script>"), Add("=cmd()"), Add("../x"), Add("a|b\"&")}), 0) << night_;
  ASSERT_EQ(Play({Add("other")}), 1);
  for (const std::string file : {"report.html", "junit.xml", "summary.md"}) {
    const std::string text = program_.Read("h/latest/" + file);
    EXPECT_THAT(text, HasSubstr("&lt;script&gt;")) << file;
    EXPECT_THAT(text, Not(HasSubstr("<script"))) << file;
  }
  EXPECT_THAT(program_.Read("h/latest/junit.xml"), HasSubstr(R"(name="a|b&quot;&amp;")"));
  EXPECT_THAT(program_.Read("h/latest/summary.md"), HasSubstr(R"(| a\|b"&amp; |)"));
  EXPECT_THAT(program_.Read("h/latest/cases.csv"), HasSubstr("'=cmd()"));
  for (const auto& entry : std::filesystem::recursive_directory_iterator(program_.Path(""))) {
    EXPECT_NE(entry.path().stem(), "x");
  }
}

TEST_F(Nights, ACommittedBaselineCatchesASlowdownAndStaysAsItIs) {
  const auto baseline = [&](const char* option) {
    return program_.Run({"baseline", "cases.json", option, "kept"}).exit_code;
  };
  WriteCases({AddOnCores("a", 8)});
  ASSERT_EQ(baseline("--out"), 0);
  const std::string written = program_.Read("kept/baseline.json");
  EXPECT_EQ(baseline("--check"), 0);
  WriteCases({AddOnCores("a", 2)});
  EXPECT_EQ(baseline("--check"), 1);
  EXPECT_EQ(baseline("--out"), 2);
  EXPECT_EQ(program_.Read("kept/baseline.json"), written);
}

TEST_F(Nights, ACommittedBaselineTellsASlowerDeviceFromASlowerKernel) {
  const auto baseline = [&](const char* option) {
    night_ = program_.RunJson({"baseline", "cases.json", "--set", "device=chip.json", option, "b"});
  };
  WriteChip(R"("clock": 1800)");
  WriteCases({AddOnCores("same", 8), AddOnCores("slower", 8)});
  baseline("--out");
  WriteChip(R"("clock": 900)");
  WriteCases({AddOnCores("same", 8), AddOnCores("slower", 2)});
  baseline("--check");
  EXPECT_EQ(VerdictOf("same"), "stale_baseline");
  EXPECT_EQ(VerdictOf("slower"), "regression");
}

}  // namespace
}  // namespace tilebench
