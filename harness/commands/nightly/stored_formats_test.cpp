// Histories that an earlier release wrote must keep working. Those under testdata/ stand for them:
// never write them anew, but add another beside them when a format's number rises.

#include "tilebench/base/document_kind.h"
#include "tilebench/chip/device/device.h"
#include "tilebench/commands/nightly/history.h"
#include "tilebench/commands/nightly/night.h"
#include "tilebench/commands/nightly/test_nights.h"
#include "tilebench/times/analysis/compare.h"
#include "tilebench/times/analysis/summary.h"

namespace tilebench {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class StoredHistories : public Nights {
 protected:
  // Copies it to "h".
  void Restore(const std::string& name) const {
    // In a build tree, the profiles are a link into the sources.
    const fs::path sources = fs::canonical(ProfilesFolder()).parent_path();
    fs::remove_all(program_.Path("h"));
    fs::copy(sources / "harness/commands/nightly/testdata" / name, program_.Path("h"),
             fs::copy_options::recursive);
  }

  [[nodiscard]] fs::path LastNight() const { return History(program_.Path("h")).Nights().back(); }

  void ExpectEveryCommandToOpenIt() const {
    EXPECT_EQ(program_.RunJson({"trend", "h"})["warnings"], Json::array());
    const ProcessResult report = program_.Run({"report", "h", "--no-figures"});
    EXPECT_EQ(report.err, "");
    EXPECT_THAT(program_.Read("h/report.html"),
                HasSubstr("Night " + LastNight().filename().string() + " failed"));
    EXPECT_EQ(Accept(), 0);
  }
};

// Each key of `then` is still there, down through objects and the first items of lists.
void ExpectKeysKept(const Json& then, const Json& now, const std::string& path) {
  if (then.is_array() && !then.empty() && !now.empty()) ExpectKeysKept(then[0], now[0], path);
  if (!then.is_object()) return;
  for (const auto& item : then.items()) {
    ASSERT_TRUE(now.contains(item.key())) << path << ": " << item.key();
    ExpectKeysKept(item.value(), now[item.key()], path + '.' + item.key());
  }
}

TEST_F(StoredHistories, OfCasesOpenAndGoOn) {
  Restore("cases_format_1");
  const Snapshot baseline = History(program_.Path("h")).Baseline().value();
  const CaseTimes& times = baseline.cases.at("a");
  EXPECT_EQ(times.warm_us, 2.8688);
  EXPECT_EQ(times.cold_us, 3.4142);
  EXPECT_EQ(times.costs.value().fixed_us, 0.7943);
  EXPECT_THAT(times.costs.value().programs, testing::ElementsAre(48, 96, 192, 384));
  EXPECT_EQ(times.block_dim, 8);
  program_.Write("stored_chip.json", FormatJson(*times.device_model));
  EXPECT_EQ(LoadDevice(program_.Path("stored_chip.json")).clock_mhz, 1800);
  ExpectEveryCommandToOpenIt();

  // The stored times are from the first timing model, so a slower night is not blamed on the
  // kernel.
  const fs::path stored = LastNight();
  EXPECT_EQ(Play({AddOnCores("a", 2)}), 0);
  EXPECT_EQ(VerdictOf("a"), "device_model_changed");
  EXPECT_THAT(night_.dump(), HasSubstr("the timing model changed from 1 to "));
  // The baseline has followed, and gates again.
  EXPECT_EQ(Play({AddOnCores("a", 1)}), 1);
  EXPECT_EQ(VerdictOf("a"), "regression");
  for (const char* file : {"night.json", "times.json"}) {
    ExpectKeysKept(ReadJsonFile(stored / file), ReadJsonFile(LastNight() / file), file);
  }
}

TEST_F(StoredHistories, OfProfilesOpenAndGoOn) {
  Restore("profiles_format_1");
  const Profile profile = History(program_.Path("h")).Baseline().value().profile.value();
  const LaunchRecord& launch = profile.launches.at(0);
  EXPECT_EQ(profile.source, TimeSource::kChip);
  EXPECT_EQ(profile.of(launch).inputs.shapes, "64;64");
  EXPECT_EQ(launch.start_ns, 1'000'000);
  EXPECT_EQ(launch.duration_us, 10);
  EXPECT_EQ(launch.step, 1);
  EXPECT_EQ(launch.device, 3);
  EXPECT_EQ(launch.stream, 5);
  EXPECT_EQ(launch.block_dim, 8);
  EXPECT_EQ(launch.pipes.value().vector_us, 9);
  EXPECT_EQ(launch.pipes.value().busy_us[ProfiledPipe::kVec], 2);
  EXPECT_EQ(launch.pipes.value().busy_us[ProfiledPipe::kVectorMte2], 6);
  ExpectEveryCommandToOpenIt();

  program_.Write("tonight.csv", "Name,Type,Duration(us)\nAdd,Add,20\n");
  EXPECT_EQ(Gate({"--profile", "tonight.csv"}), 0) << night_;
}

// Reads the file into its struct and writes that again, which must change nothing but add `kind`
// and `timing_model`.
template <typename Document>
void ExpectReadWhole(const fs::path& file) {
  Json again = ToJson(ReadDocument<Document>(file));
  EXPECT_EQ(KindOfDocument(again), KindOfDocument(ReadJsonFile(file))) << file;
  EXPECT_EQ(again.erase("kind"), 1) << file;
  if (again.contains("cases")) {
    for (Json& each : again["cases"]) each.erase("timing_model");
  }
  EXPECT_EQ(FormatJson(again), FormatJson(ReadJsonFile(file))) << file;
}

TEST_F(StoredHistories, DocumentsReadBackWhole) {
  for (const char* history : {"profiles_format_1", "cases_format_1"}) {
    Restore(history);
    const fs::path night = LastNight();
    ExpectReadWhole<Night>(night / "night.json");
    ExpectReadWhole<ProfileComparison>(night / "compare.json");
    ExpectReadWhole<Trend>(night / "trend.json");
    if (exists(night / "summary.json")) ExpectReadWhole<ProfileSummary>(night / "summary.json");
  }
  ExpectReadWhole<tilebench::Run>(LastNight() / "run.json");
  ExpectReadWhole<FixedCostReport>(LastNight() / "fixed_cost.json");
}

TEST_F(StoredHistories, ANewerFormatIsRefusedAsSuch) {
  const auto expect_refusal = [&](const fs::path& file, const std::vector<std::string>& command) {
    const std::string before = program_.Read(file);
    Json document = ParseJson(before, "the fixture");
    document["format"] = 2;
    program_.Write(file, FormatJson(document));
    const ProcessResult result = program_.Run(command);
    EXPECT_EQ(result.exit_code, 2) << file;
    EXPECT_THAT(result.err, testing::AllOf(HasSubstr(file.filename()), HasSubstr("newer"),
                                           testing::Not(HasSubstr("delete"))));
    program_.Write(file, before);
  };
  Restore("cases_format_1");
  WriteCases({Add("a")});
  for (const char* file : {"h/history.json", "h/baseline.json"}) {
    expect_refusal(file, {"nightly", "cases.json", "--history", "h"});
  }
  expect_refusal(LastNight() / "times.json", {"accept", "--history", "h"});
  for (const char* file :
       {"night.json", "run.json", "compare.json", "fixed_cost.json", "trend.json"}) {
    expect_refusal(LastNight() / file, {"report", LastNight(), "--no-figures"});
  }
}

TEST_F(Nights, EveryStoredDocumentHasAFormatAndAKind) {
  for (const int cores : {8, 2}) Play({AddOnCores("a", cores)});
  int documents = 0;
  for (const auto& entry : fs::recursive_directory_iterator(program_.Path("h"))) {
    const fs::path& file = entry.path();
    // A trace_view.json is in Perfetto's format.
    if (file.extension() != ".json" || file.filename() == "trace_view.json") continue;
    const Json document = ReadJsonFile(file);
    EXPECT_TRUE(document.contains("format") && document.contains("kind")) << file;
    ++documents;
  }
  EXPECT_GE(documents, 13);
}

}  // namespace
}  // namespace tilebench
