#include <future>

#include "tilebench/commands/nightly/run_night.h"
#include "tilebench/commands/nightly/test_nights.h"
#include "tilebench/runner/interruption.h"
#include "tilebench/runner/suite.h"

namespace tilebench {
namespace {

TEST_F(Nights, AnInterruptedNightStoresNothingAndResumes) {
  WriteCases({Add("a"), Add("b")});
  const std::vector<Case> cases = LoadCases({{program_.Path("cases.json")}});
  NightOptions options = {.history = program_.Path("h"), .figures = false};
  double first_attempt_s = 0;
  options.suite.on_finish = [&](const CaseResult& result) {
    first_attempt_s = result.host.total_s;
    throw Interruption();
  };
  EXPECT_THROW(RunNight(cases, options), Interruption);
  EXPECT_THAT(History(options.history).Nights(), testing::IsEmpty());
  EXPECT_THAT(program_.Read("h/latest/junit.xml"), testing::HasSubstr("has not ended"));

  options.suite.on_finish = {};
  const Night night = RunNight(cases, options);
  EXPECT_FALSE(night.failed());
  EXPECT_EQ(ReadRun(night.folder).cases[0].host.total_s, first_attempt_s);
  EXPECT_FALSE(exists(program_.Path("h/journal")));
}

TEST_F(Nights, ARefusedNightLeavesNoPassInLatest) {
  const std::vector<std::string> refusals[] = {{"missing.json"}, {"cases.json", "--no-such-flag"}};
  for (const std::vector<std::string>& words : refusals) {
    ASSERT_EQ(Play({Add("a")}), 0);
    EXPECT_THAT(program_.Read("h/latest/junit.xml"), testing::HasSubstr(R"(errors="0")"));
    EXPECT_FALSE(exists(program_.Path("h/unfinished")));
    // As a copy that follows links leaves it.
    const std::filesystem::path night = canonical(program_.Path("h/latest"));
    std::filesystem::remove(program_.Path("h/latest"));
    copy(night, program_.Path("h/latest"));

    EXPECT_EQ(Gate(words), 2);
    EXPECT_THAT(program_.Read("h/latest/junit.xml"), testing::HasSubstr(R"(errors="1")"));
    EXPECT_THAT(program_.Read("h/latest/summary.md"), testing::HasSubstr(words.back()));
    EXPECT_EQ(ReadJsonFile(program_.Path("h/latest/night.json"))["verdict"], "fail");
    EXPECT_EQ(ReadJsonFile(night / "night.json")["verdict"], "pass");
  }
}

TEST_F(Nights, AFullDiskHarmsNothingStored) {
  ASSERT_EQ(Play({Add("a")}), 0);
  const std::string baseline = program_.Read("h/baseline.json");
  WriteCases({Add("a"), Add("b")});
  ProcessOptions options = {.folder = program_.Path("")};
#ifdef TILEBENCH_THREAD_SANITIZER
  options.environment = {"TMPDIR=/nonexistent"};  // or its runtime dies writing a file of its own
#endif
  for (const char* blocks : {"0", "16"}) {
    const ProcessResult full =
        RunProcess({"sh", "-c", R"(ulimit -f "$1"; exec "$0" nightly cases.json --history h)",
                    InstallRoot() / "tilebench", blocks},
                   options);
    EXPECT_EQ(full.exit_code, 2);
    EXPECT_THAT(full.err, testing::HasSubstr("cannot write"));
    EXPECT_EQ(History(program_.Path("h")).Nights().size(), 1);
    EXPECT_EQ(program_.Read("h/baseline.json"), baseline);
    if (exists(program_.Path("h/latest"))) {
      EXPECT_THAT(program_.Read("h/latest/junit.xml"), testing::HasSubstr("<error"));
    }
  }
  EXPECT_EQ(Gate({"cases.json"}), 0);
}

TEST_F(Nights, ADamagedNightIsSkippedButADamagedBaselineIsNeverReplaced) {
  ASSERT_EQ(Play({AddOnCores("a", 8)}), 0);
  for (const char* file : {"times.json", "night.json", "run.json"}) {
    program_.Write(std::string("h/latest/") + file, "{");
  }
  EXPECT_EQ(Play({AddOnCores("a", 2)}), 1);
  EXPECT_THAT(night_["notes"].dump(), testing::HasSubstr("skipped 00001"));

  program_.Write("h/baseline.json", "");
  EXPECT_EQ(Gate({"cases.json"}), 2);
  EXPECT_THAT(night_["error"].get<std::string>(), testing::HasSubstr("baseline.json"));
}

TEST_F(Nights, TwoAtOnceTakeTurns) {
  WriteCases({Add("a")});
  const auto play = [&] {
    return program_.RunJson({"nightly", "cases.json", "--history", "h", "--no-figures"});
  };
  auto other = std::async(std::launch::async, play);
  const Json nights[] = {play(), other.get()};
  EXPECT_NE(nights[0]["night"], nights[1]["night"]);
  EXPECT_NE(nights[0]["became_baseline"], nights[1]["became_baseline"]);
  EXPECT_EQ(History(program_.Path("h")).Nights().size(), 2);
}

TEST_F(Nights, AFolderOfOtherFilesOrOfANewerVersionIsLeftAlone) {
  program_.Write("h/notes.txt", "mine");
  EXPECT_EQ(Play({Add("a")}), 2);
  program_.Write("h/history.json", R"({"format": 2})");
  EXPECT_EQ(Play({Add("a")}), 2);
  EXPECT_EQ(EntriesInNameOrder(program_.Path("h")).size(), 2);
}

}  // namespace
}  // namespace tilebench
