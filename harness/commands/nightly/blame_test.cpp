#include "tilebench/commands/common/test_repository.h"
#include "tilebench/commands/nightly/test_nights.h"
#include "tilebench/runner/listing.h"

namespace tilebench {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class NightsInGit : public Nights {
 protected:
  NightsInGit() {
    program_.Write(".gitignore", "h\n.cache\n");
    program_.Write("add.cpp", TestRepository::kKernel);
    program_.Write("steps.h", TestRepository::kHeader);
    WriteCases({R"({"name": "mine", "op": "addcustom", "params": {"shape": [8192]},
                    "kernel": {"source": "add.cpp", "entry": "add"}})",
                AddOnCores("other", 8)});
    git_.Commit("Start");
  }

  std::string Change(const std::string& file, const std::string& from, const std::string& to) {
    git_.Edit(file, from, to);
    return git_.Commit("Edit " + file);
  }
  // It shifts every line of the kernel.
  std::string Comment() {
    return Change("add.cpp", "#include \"steps", "// a remark\n#include \"steps");
  }

  // Every night also has a commit that no case reads.
  int PlayNight() {
    program_.Write("README", last_night_);
    before_ = std::exchange(last_night_, git_.Commit("Write the manual"));
    return Gate({"cases.json"});
  }

  [[nodiscard]] Json CaseOf(const std::string& name) const {
    for (const Json& gated : night_.at("cases")) {
      if (gated["name"] == name) return gated;
    }
    return {};
  }

  // Each commit of a change, followed by the lines that it is said to have written.
  [[nodiscard]] std::vector<std::string> Suspects(const std::string& name,
                                                  size_t change = 0) const {
    std::vector<std::string> suspects;
    const Json gated = CaseOf(name);
    for (const Json& commit : gated.at("changes").at(change).at("commits")) {
      suspects.push_back(commit["commit"]);
      for (const Json& line : commit["lines"]) suspects.push_back(line);
    }
    return suspects;
  }

  [[nodiscard]] std::vector<std::string> Moved() const {
    std::vector<std::string> places;
    for (const Json& line : CaseOf("mine").value("moved_lines", Json::array())) {
      places.push_back(fmt::format("{}:{}", std::filesystem::path(line["file"]).filename().string(),
                                   line["line"].get<int>()));
    }
    return places;
  }

  void ExpectInEveryReport(const std::string& text) const {
    for (const std::string file : {"night.json", "summary.md", "junit.xml", "report.html"}) {
      EXPECT_THAT(boost::erase_all_copy(program_.Read("h/latest/" + file), "\\"), HasSubstr(text))
          << file;
    }
  }

  TestRepository git_{program_};
  std::string last_night_;  // its commit
  std::string before_;
};

TEST_F(NightsInGit, TenNightsPutEachChangeDownToItsCommitAndLine) {
  ASSERT_EQ(PlayNight(), 0) << night_;

  // 2: the second of two equal lines gets slower, while other commits shift it.
  const std::string shift = Comment();
  const std::string loop = Change("add.cpp", "  Adds(", "  for (int i = 0; i < 9; ++i)\n    Adds(");
  const std::string shift_again = Comment();
  EXPECT_EQ(PlayNight(), 1);
  EXPECT_EQ(VerdictOf("mine"), "regression");
  EXPECT_EQ(VerdictOf("other"), "unchanged");
  const Json second = CaseOf("mine")["changes"][0];
  EXPECT_EQ(second["last_good"]["commit"], before_);
  EXPECT_EQ(second["first_bad"]["commit"], last_night_);
  EXPECT_EQ(second["commits_between"], 4);
  EXPECT_THAT(Moved(), ElementsAre("add.cpp:19"));
  EXPECT_THAT(Suspects("mine"), ElementsAre(shift, loop, "add.cpp:19", shift_again));
  EXPECT_EQ(CaseOf("mine")["reproduce"], "tilebench run cases.json --filter '^mine$'");
  ExpectInEveryReport(loop.substr(0, 10));
  const Sources::Arms arms = ReadSources(program_.Path("h/latest")).cases.at("mine");
  EXPECT_EQ(arms.b.value().texts.at("add.cpp").lines->size(),
            arms.a.value().texts.at("add.cpp").lines->size() + 3);

  // 3: a header does not compile. The other case still runs.
  const std::string typo = Change("steps.h", "Muls", "Mulz");
  EXPECT_EQ(PlayNight(), 1);
  EXPECT_EQ(VerdictOf("mine"), "error");
  EXPECT_EQ(VerdictOf("other"), "unchanged");
  EXPECT_THAT(Suspects("mine"), ElementsAre(typo, "steps.h:3"));

  // 4: mended, and the slowdown is still the second night's.
  Change("steps.h", "Mulz", "Muls");
  EXPECT_EQ(PlayNight(), 1);
  EXPECT_EQ(CaseOf("mine")["changes"], Json::array({second}));

  // 5: slower again, in the header; and the other case by its tuning.
  const std::string longer = Change("steps.h", "i < 8", "i < 30");
  const std::string tuning = Change("cases.json", R"("block_dim": 8)", R"("block_dim": 2)");
  EXPECT_EQ(PlayNight(), 1);
  EXPECT_THAT(Moved(), ElementsAre("steps.h:3", "add.cpp:19"));
  EXPECT_THAT(Suspects("mine", 1), ElementsAre(longer, "steps.h:3"));
  EXPECT_THAT(Suspects("other"), ElementsAre(tuning));
  const Json step = program_.RunJson({"trend", "h", "--filter", "other"})["changes"][0];
  EXPECT_EQ(step["since_commit"], before_);
  EXPECT_EQ(step["commit"], last_night_);
  EXPECT_THAT(program_.Run({"trend", "h"}).out,
              HasSubstr(before_.substr(0, 10) + ".." + last_night_.substr(0, 10)));
  ASSERT_EQ(Accept(), 0);

  // 6: a gain, and a rename.
  const std::string gain = Change("steps.h", "i < 30", "i < 8");
  Change("cases.json", "other", "theirs");
  EXPECT_EQ(PlayNight(), 0);
  EXPECT_EQ(VerdictOf("mine"), "improvement");
  EXPECT_THAT(Suspects("mine"), ElementsAre(gain, "steps.h:3"));
  EXPECT_EQ(night_["accept_gains"], "tilebench accept --history h --filter '^mine$'");
  EXPECT_EQ(VerdictOf("theirs"), "renamed");
  EXPECT_EQ(VerdictOf("other"), "absent");
  EXPECT_EQ(program_.RunJson({"trend", "h"})["series_count"], 4);

  // 7: the gain is lost before anyone accepts it.
  const std::string loss = Change("steps.h", "i < 8", "i < 30");
  EXPECT_EQ(PlayNight(), 0);
  EXPECT_EQ(VerdictOf("theirs"), "unchanged");
  EXPECT_THAT(Suspects("mine"), ElementsAre(loss, "steps.h:3"));
  ExpectInEveryReport("lost a gain that was never accepted");

  // 8: a wrong value, and a larger shape.
  const std::string wrong = Change("add.cpp", "  Add(", "  Sub(");
  Change("cases.json", "200000", "400000");
  EXPECT_EQ(PlayNight(), 1);
  EXPECT_EQ(VerdictOf("mine"), "wrong_value");
  EXPECT_THAT(Suspects("mine"), ElementsAre(wrong, "add.cpp:17"));
  EXPECT_EQ(VerdictOf("theirs"), "shapes_changed");
  EXPECT_THAT(program_.Run({"trend", "h"}).out, HasSubstr("its shapes or dtypes changed"));

  // 9: mended, with the earlier nights deleted, and the other case gone.
  std::filesystem::remove_all(program_.Path("h/nights"));
  Change("add.cpp", "  Sub(", "  Add(");
  const std::string theirs = boost::replace_first_copy(AddOnCores("theirs", 2), "200000", "400000");
  const std::string gone = Change("cases.json", ',' + theirs, "");
  EXPECT_EQ(PlayNight(), 1);
  EXPECT_EQ(VerdictOf("mine"), "unchanged");
  EXPECT_THAT(Suspects("theirs"), ElementsAre(gone));
  ASSERT_EQ(Accept(), 0);

  // 10: an edit that was never committed.
  git_.Edit("steps.h", "i < 30", "i < 60");
  EXPECT_EQ(Gate({"cases.json"}), 1);
  EXPECT_EQ(night_["uncommitted"], Json({"steps.h"}));
  EXPECT_EQ(CaseOf("mine")["changes"][0]["first_bad"]["uncommitted"], Json({"steps.h"}));
  EXPECT_THAT(Suspects("mine"), ElementsAre());
  EXPECT_THAT(Moved(), ElementsAre("steps.h:3"));
  ExpectInEveryReport("uncommitted edits of steps.h");
}

TEST_F(NightsInGit, AWaivedFindingShowsEverywhere) {
  git_.Edit("add.cpp", "PipeBarrier<PIPE_ALL>();  // before the store", "");
  git_.Edit("cases.json", R"("mine",)", R"("mine", "allow_findings": ["missing_sync"],)");
  const ProcessResult night =
      program_.Run({"nightly", "cases.json", "--history", "h", "--no-figures"});
  EXPECT_EQ(night.exit_code, 0);
  EXPECT_THAT(night.out, AllOf(HasSubstr("waived warning: missing_sync"), HasSubstr("add.cpp:19")));
  ExpectInEveryReport("missing_sync");
  ExpectInEveryReport("waived");
}

}  // namespace
}  // namespace tilebench
