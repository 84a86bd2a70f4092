#include <fmt/format.h>

#include <map>

#include "tilebench/commands/common/test_repository.h"
#include "tilebench/runner/listing.h"

namespace tilebench {
namespace {

using testing::HasSubstr;

// The case file lies in a subfolder. The kernel's header is in a submodule, and includes one from
// beside the repository. One input is an ignored file.
class AbAgainstRevision : public testing::Test {
 protected:
  AbAgainstRevision() {
    program_.Write("outside/factor.h", "#define FACTOR 1\n");
    program_.Write("lib/steps.h", std::string("#include \"factor.h\"\n") + TestRepository::kHeader);
    TestRepository(program_, "lib/").Commit("Start");
    git_.Git({"submodule", "add", "-q", program_.Path("lib"), "lib"});
    program_.Write("repo/.gitignore", "data\n");
    program_.Write("repo/data/x.bin", std::string(16384, '\x38'));
    program_.Write("repo/src/add.cpp", TestRepository::kKernel);
    WriteCases({kMine});
  }

  static constexpr const char* kMine = R"({"name": "mine", "params": {"shape": [8192]},
      "inputs": {"x": "../data/x.bin"}, "kernel": {"source": "../src/add.cpp", "entry": "add",
      "include_dirs": ["../lib", "../../outside"]}})";

  static std::string Plain(const std::string& name, int length) {
    return fmt::format(R"({{"name": "{}", "params": {{"shape": [{}]}}}})", name, length);
  }
  void WriteCases(const std::vector<std::string>& cases, const std::string& file = "cases.json") {
    program_.Write("repo/test/" + file,
                   fmt::format(R"({{"defaults": {{"op": "addcustom"}}, "cases": [{}]}})",
                               fmt::join(cases, ",")));
  }

  // The exit status. It keeps the document in `ab_`.
  int Ab(std::vector<std::string> more = {}, const std::string& file = "cases.json") {
    more.insert(more.begin(), {"ab", "repo/test/" + file, "--base", "HEAD", "--json"});
    const ProcessResult result = program_.Run(more);
    ab_ = ParseJson(result.out, "standard output");
    return result.exit_code;
  }
  [[nodiscard]] std::map<std::string, std::string> Verdicts() const {
    std::map<std::string, std::string> verdicts;
    for (const Json& both : ab_.at("cases")) verdicts[both["name"]] = both["outcome"];
    return verdicts;
  }
  // Of every file and folder, those of .git too.
  [[nodiscard]] std::map<std::string, int64_t> WriteTimes() const {
    std::map<std::string, int64_t> times;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(program_.Path("repo"))) {
      times[entry.path()] = entry.last_write_time().time_since_epoch().count();
    }
    return times;
  }

  TestProgram program_;
  TestRepository git_{program_, "repo/"};
  Json ab_;
};

TEST_F(AbAgainstRevision, PairsWhatChangedAndTouchesNothing) {
  WriteCases({kMine, Plain("old", 100), Plain("grows", 200), Plain("before", 300)});
  const std::string base = git_.Commit("Start");
  WriteCases({Plain("new", 400), Plain("grows", 90000), Plain("after", 300), kMine});
  git_.Edit("lib/steps.h", "i < 8", "i < 30");
  const auto untouched = WriteTimes();

  EXPECT_EQ(Ab({"--out", "out"}), 1) << ab_;
  EXPECT_EQ(WriteTimes(), untouched);
  EXPECT_EQ(ab_["base"]["commit"], base);
  const std::map<std::string, std::string> expected = {{"mine", "regression"},
                                                       {"old", "removed"},
                                                       {"new", "added"},
                                                       {"grows", "shapes_changed"},
                                                       {"after", "unchanged"}};
  EXPECT_EQ(Verdicts(), expected);
  EXPECT_EQ(ab_["cases"][3]["differing_elements"], 0);
  EXPECT_EQ(ab_["cases"][3]["moved_lines"][0]["line"], 4);
  const Sources::Arms arms = ReadSources(program_.Path("out")).cases.at("mine");
  EXPECT_THAT(arms.a.value().texts.at("./../lib/steps.h").lines->at(3), HasSubstr("i < 8"));
  EXPECT_THAT(arms.b.value().texts.at("./../lib/steps.h").lines->at(3), HasSubstr("i < 30"));
  EXPECT_EQ(program_.Run({"report", "out", "--no-figures"}).exit_code, 0);
  EXPECT_THAT(program_.Read("out/report.html"), HasSubstr("shapes_changed"));

  // A case file that the revision lacks still measures the revision's kernel.
  WriteCases({kMine}, "fresh.json");
  EXPECT_EQ(Ab({}, "fresh.json"), 1);
  EXPECT_EQ(Verdicts().at("mine"), "regression");
  EXPECT_EQ(Ab({"--filter", "new"}), 0) << ab_;
  EXPECT_EQ(program_.Run({"ab", "repo/test/cases.json", "--base", "nowhere"}).exit_code, 2);
}

TEST_F(AbAgainstRevision, AnArmThatDoesNotCompileFailsOnlyInTheWorkingTree) {
  WriteCases({Plain("first", 100), kMine});
  git_.Commit("Start");
  git_.Edit("src/add.cpp", "Finish", "Finnish");
  const ProcessResult broken =
      program_.Run({"ab", "repo/test/cases.json", "--base", "HEAD", "--format", "markdown"});
  EXPECT_EQ(broken.exit_code, 1);
  EXPECT_THAT(broken.out,
              testing::ContainsRegex(
                  "--\\|\n\\| mine \\|[^\n]*Finnish[^\n]*\n\\| first \\| unchanged [^\n]*\n\n"));

  git_.Commit("Break it");
  git_.Edit("src/add.cpp", "Finnish", "Finish");
  EXPECT_EQ(Ab(), 0) << ab_;
  EXPECT_EQ(Verdicts().at("mine"), "failed_in_a");
  EXPECT_THAT(ab_["cases"][1]["a"]["message"].get<std::string>(), HasSubstr("HEAD:src/add.cpp"));
}

}  // namespace
}  // namespace tilebench
