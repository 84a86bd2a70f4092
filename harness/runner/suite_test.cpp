#include "tilebench/runner/suite.h"

#include <gmock/gmock.h>

#include <boost/algorithm/string.hpp>
#include <nlohmann/json.hpp>

#include "tilebench/base/process.h"
#include "tilebench/runner/detail/case_name.h"
#include "tilebench/runner/test_support.h"

namespace tilebench {
namespace {

using testing::ElementsAre;

std::vector<std::string> NamesOf(const std::vector<Case>& cases) {
  std::vector<std::string> names(cases.size());
  std::ranges::transform(cases, names.begin(), &Case::name);
  return names;
}

class CaseFiles : public CaseFolder {};

TEST_F(CaseFiles, DefaultsMergeDeeplyThroughNestedGroups) {
  const auto cases =
      Load(R"({"defaults": {"op": "addcustom", "seed": 7, "tuning": {"a": 1, "b": 2}},
    "cases": [{"name": "one", "tuning": {"b": 3}},
              {"defaults": {"seed": 8}, "cases": [{"name": "two", "tuning": {"a": null}}]}]})");
  EXPECT_EQ(cases[0].definition().dump(),
            R"({"name":"one","op":"addcustom","seed":7,"tuning":{"a":1,"b":3}})");
  EXPECT_EQ(cases[1].definition().dump(),
            R"({"name":"two","op":"addcustom","seed":8,"tuning":{"b":2}})");
}

TEST_F(CaseFiles, ANullMacroStaysToUndefineIt) {
  const auto cases =
      Load(R"({"defaults": {"op": "custom", "kernel": {"defines": {"A": 1, "B": null}}},
    "cases": [{"name": "one", "kernel": {"defines": {"A": null}}},
              {"name": "two", "sweep": {"kernel.defines.C": [null]}}]})");
  const auto macros = [](const Case& spec) {
    return spec.definition()["kernel"]["defines"].dump();
  };
  EXPECT_EQ(macros(cases[0]), R"({"B":null,"A":null})");
  EXPECT_EQ(macros(cases[1]), R"({"A":1,"B":null,"C":null})");
  EXPECT_EQ(macros(cases[1].With({"kernel.defines.A=null"})), R"({"A":null,"B":null,"C":null})");
}

TEST_F(CaseFiles, TheSchemaThatAFileNamesIsNoPartOfItsCases) {
  const Json plain = Load(R"({"name": "n", "op": "addcustom"})")[0].definition();
  for (const char* text :
       {R"({"$schema": "s.json", "name": "n", "op": "addcustom"})",
        R"({"$schema": "s.json", "cases": [{"name": "n", "op": "addcustom"}]})"}) {
    EXPECT_EQ(Load(text)[0].definition(), plain) << text;
  }
}

TEST_F(CaseFiles, ASweepTakesEveryCombinationAndSuffixesTheName) {
  const auto cases = Load(R"({"name": "add", "op": "addcustom",
    "sweep": {"dtype": ["float16", "float32"], "params": {"shape": [[8], [2, 4]]}}})");
  EXPECT_THAT(NamesOf(cases), ElementsAre("add_float16_shape8", "add_float16_shape2x4",
                                          "add_float32_shape8", "add_float32_shape2x4"));
  EXPECT_EQ(cases[3].definition()["params"].dump(), R"({"shape":[2,4]})");
}

TEST_F(CaseFiles, SweptFilesOfOneNameStayApart) {
  EXPECT_THAT(NamesOf(Load(R"({"name": "k", "op": "custom",
    "sweep": {"kernel.source": ["old/add.cpp", "new/add.cpp"]}})")),
              ElementsAre("k_add-0", "k_add-1"));
}

TEST_F(CaseFiles, ADerivedNameIgnoresSpeltOutDefaultsKernelAndTuning) {
  const std::string name = "addcustom_2x9_float16_ascend910b2";
  EXPECT_EQ(Load(R"({"op": "addcustom", "params": {"shape": [2, 9]}})")[0].name(), name);
  EXPECT_EQ(Load(R"({"op": "addcustom", "params": {"shape": [2, 9]}, "dtype": "float16",
    "device": "ascend910b2", "kernel": "other", "tuning": {"block_dim": 3}})")[0]
                .name(),
            name);
  EXPECT_THAT(NamesOf(Load(R"({"op": "addcustom", "params": {"shape": [2, 9]},
    "sweep": {"dtype": ["float16"], "tuning.block_dim": [4]}})")),
              ElementsAre(name + "_block_dim4"));
}

TEST_F(CaseFiles, SettingsWinOverTheFileAndItsSweep) {
  const auto cases = Load(R"({"name": "add", "op": "addcustom", "seed": 1,
    "sweep": {"dtype": ["float16", "float32"], "tuning": [{"a": 1, "b": 1}]}})",
                          {"dtype=bfloat16", "seed=null", "tuning.a=5", "allow_findings=[a, b]"});
  ASSERT_EQ(cases.size(), 1);
  EXPECT_EQ(cases[0].definition()["dtype"], "bfloat16");
  EXPECT_EQ(cases[0].definition()["tuning"].dump(), R"({"a":5,"b":1})");
  EXPECT_EQ(cases[0].definition()["allow_findings"].dump(), R"(["a","b"])");
  EXPECT_FALSE(cases[0].field().Has("seed"));
}

TEST_F(CaseFiles, PathsAreRelativeToTheFileButASettingsToTheWorkingDirectory) {
  const Json definition = Load(R"({"name": "n", "op": "custom", "device": "chip.json",
    "kernel": {"source": "k.cpp", "include_dirs": ["inc"], "tiling_command": ["./t"]},
    "outputs": {"z": {"expected": "sub/../z.npy"}}, "sweep": {"inputs.x": ["x.npy"]}})",
                               {"inputs.y=y.npy"})[0]
                              .definition();
  EXPECT_EQ(definition["device"], Path("chip.json"));
  EXPECT_EQ(definition["kernel"]["source"], Path("k.cpp"));
  EXPECT_EQ(definition["kernel"]["include_dirs"][0], Path("inc"));
  EXPECT_EQ(definition["kernel"]["tiling_folder"], Path(""));
  EXPECT_EQ(definition["outputs"]["z"]["expected"]["file"], Path("z.npy"));
  EXPECT_EQ(definition["inputs"]["x"]["file"], Path("x.npy"));
  EXPECT_EQ(definition["inputs"]["y"]["file"],
            (std::filesystem::current_path() / "y.npy").string());
}

TEST_F(CaseFiles, ASavedSuiteGivesTheSameCasesBackFromAnotherFolder) {
  const auto cases = Load(R"({"name": "n", "op": "addcustom", "device": "./chip",
                              "inputs": {"x": "x.npy"}})");
  WriteFileAtomically(Path("tuned/suite.json"), FormatSuite(cases, Path("tuned")));
  EXPECT_EQ(LoadCases({{Path("tuned/suite.json")}})[0].definition(), cases[0].definition());
}

TEST_F(CaseFiles, TheShortReproducerPicksItsCaseAlone) {
  const std::vector<Case> cases = Load(
      R"json({"defaults": {"op": "addcustom", "params": {"shape": [8]}}, "cases": [{"name": "a"},
      {"name": "aa"}, {"name": "a.b"}, {"name": "a-b"}, {"name": "it's (x|y)+ $HOME\\"},
      {"name": "a\n"}, {"name": "加"}]})json",
      {"tuning.block_dim=2"});
  for (const Case& original : cases) {
    const std::string printed =
        RunProcess({"sh", "-c", "printf '%s\\n' " + original.ShortArguments()}).out;
    std::vector<std::string> words;
    boost::split(words, printed, boost::is_any_of("\n"));
    ASSERT_GE(words.size(), 5);
    const std::vector<Case> again = LoadCases({{words[0]}, {words[4]}, words[2]});
    ASSERT_EQ(again.size(), 1) << original.ShortArguments();
    EXPECT_EQ(again[0].definition(), original.definition());
  }
  EXPECT_THAT(cases[0].With({"seed=3"}).ShortArguments(), testing::EndsWith(" --set seed=3"));
  EXPECT_EQ(cases[0].WithTuning({{"block_dim", 4}}).ShortArguments(), "");
  EXPECT_EQ(cases[0].Identity(), cases[1].Identity());
  EXPECT_NE(cases[0].Identity(), cases[0].With({"seed=3"}).Identity());
}

TEST_F(CaseFiles, TheReproducerSurvivesARealShell) {
  for (const std::string name :
       {"it's $(a) `b` \"c\" *", "12", "null", "[x", "a\nb\x1b[2J", "é=1"}) {
    const Case original(Json{{"name", name},
                             {"op", "addcustom"},
                             {"params", {{"shape", {2, 9}}}},
                             {"inputs", {{"x", "a b.npy"}}}},
                        "test");
    const std::string words =
        RunProcess({"sh", "-c", "printf '%s\\n' " + original.ShellArguments()}).out;
    Selection selection;
    std::istringstream lines(words);
    for (std::string line; std::getline(lines, line);) {
      if (line != "--set") selection.settings.push_back(line);
    }
    EXPECT_EQ(LoadCases(selection)[0].definition(), original.definition()) << name;
  }
}

TEST_F(CaseFiles, ChangedCopiesKeepTheirName) {
  const Case original = AddCase();
  const Case changed = original.With({"device=ascend950"}).WithTuning({{"block_dim", 3}});
  EXPECT_EQ(changed.name(), original.name());
  EXPECT_EQ(changed.definition()["tuning"]["block_dim"], 3);
  EXPECT_FALSE(original.field().Has("tuning"));
}

TEST_F(CaseFiles, MistakesAreNamedWithTheirCure) {
  const std::pair<const char*, const char*> kMistakes[] = {
      {R"({"op": "addcustom", "parms": {}})", "unknown key 'parms'; did you mean 'params'?"},
      {R"({"op": "addcustom", "shape": [8]})", "did you mean 'params.shape'?"},
      {R"({"defaults": {"block_dim": 8}, "cases": []})", "did you mean 'tuning.block_dim'?"},
      {R"([{"op": "addcustom"}])", "is a bare list"},
      {R"({"op": "addcustom", "sweep": {"name": ["a", "b"]}})", "sweep.name: cannot be swept"},
      {R"({"op": "adcustom"})", "did you mean 'addcustom'?"},
      {R"({"op": "addcustom", "dtype": "fp16"})", "did you mean 'float16'?"},
      {R"({"op": "addcustom", "params": {"shap": [1]}})", "did you mean 'shape'?"},
      {R"({"op": "addcustom", "params": {"shape": [1.5]}})",
       "params.shape[0]: expected an integer"},
      {R"({"cases": [{"name": "a", "op": "x"}, {"name": "a", "op": "y"}]})", "'a' is taken by"},
      {R"({"defaults": {"sed": 1}, "cases": []})", "defaults: unknown key 'sed'"},
      {R"({"cases": []})", "`cases` is empty"},
      {R"({"cases": [3]})", "cases[0]: expected an object"},
      {R"({"name": "", "op": "addcustom"})", "name takes 1 to"},
      {R"({"op": "addcustom", "sweep": {"seed": []}})", "sweep.seed: is empty"},
      {R"({"op": "addcustom", "sweep": {"seed": 1}})", "sweep.seed: expected a list"},
      {R"({"format": 2})", "newer tilebench"}};
  for (const auto& mistake : kMistakes) {
    EXPECT_THAT([&] { Load(mistake.first); }, IsRefusedWith(mistake.second)) << mistake.first;
  }
  EXPECT_THAT([] { LoadCases({{"smok"}}); }, IsRefusedWith("did you mean 'smoke'?"));
  EXPECT_THAT([] { LoadCases({{"smoke"}, {"seed"}}); }, IsRefusedWith("is not KEY=VALUE"));
  EXPECT_THAT([] { LoadCases({{"smoke"}, {}, "("}); }, IsRefusedWith("not a regular expression"));
  EXPECT_THAT([] { LoadCases({{"smoke"}, {}, "^$"}); }, IsRefusedWith("matches none"));
}

TEST_F(CaseFiles, AnExplosiveSweepIsRefusedAtOnce) {
  Json sweep;
  for (int axis = 0; axis < 100; ++axis) sweep["tuning.k" + std::to_string(axis)] = {1, 2};
  const std::string text = Json{{"op", "addcustom"}, {"sweep", sweep}}.dump();
  EXPECT_THAT([&] { Load(text); }, IsRefusedWith("more than 100000 cases"));
}

}  // namespace
}  // namespace tilebench
