#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/commands/validate/scores.h"

namespace tilebench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// One ladder of these rows.
std::vector<MeasuredRow> Rows(const std::string& rows) {
  const TemporaryFolder folder;
  WriteFileAtomically(folder.path() / "rows.json", R"({
    "format": 1, "case": {"op": "custom", "kernel": {"source": "k.cpp", "entry": "k"}},
    "tiling": {"a": 1, "b": 2},
    "ladders": [{"name": "ladder", "case": {"kernel": {"block_dim": 4}}, "rows": [)" +
                                                       rows + "]}]}");
  return LoadMeasuredRows({folder.path()});
}

std::string ErrorIn(const std::string& rows) {
  try {
    Rows(rows);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

// Rungs measured at 100, 104 and 200 us.
std::vector<ScoredRow> Modelled(double first, double second, double third) {
  const std::vector<MeasuredRow> rows = Rows(R"({"id": "a", "measured_us": {"task": 100}},
    {"id": "b", "measured_us": {"task": 104}},
    {"id": "c", "set": "calibration", "measured_us": {"task": 200}})");
  return {{rows[0], {first}}, {rows[1], {second}}, {rows[2], {third}}};
}

TEST(MeasuredRows, MergeTheFileTheLadderAndTheRow) {
  const MeasuredRow row =
      Rows(R"({"id": "r", "tiling": {"a": 7}, "measured_us": {"mte2": 3, "task": 5}})")[0];
  const Json& kernel = row.spec.definition()["kernel"];
  EXPECT_EQ(kernel["entry"], "k");
  EXPECT_EQ(kernel["block_dim"], 4);
  EXPECT_EQ(kernel["tiling"][0]["value"], 7);
  EXPECT_EQ(kernel["tiling"][1]["name"], "b");
  EXPECT_EQ(row.measured[0].name(), "task");
  EXPECT_EQ(row.measured[1].pipe, Pipe::kMte2);
}

TEST(MeasuredRows, BadOnesAreRefused) {
  EXPECT_THAT(ErrorIn(""), HasSubstr("no measured row"));
  EXPECT_THAT(ErrorIn(R"({"id": "r", "measured_us": {"tsk": 1}})"), HasSubstr("mean 'task'"));
  EXPECT_THAT(ErrorIn(R"({"id": "r", "measured_us": {"task": 0}})"), HasSubstr("measured_us.task"));
  EXPECT_THAT(ErrorIn(R"({"id": "r", "measured_us": {}})"), HasSubstr("is empty"));
  EXPECT_THAT(
      ErrorIn(
          R"({"id": "r", "measured_us": {"task": 1}}, {"id": "r", "measured_us": {"task": 1}})"),
      HasSubstr("used twice"));
}

TEST(MeasuredRows, TheShippedOnesHoldMostRungsOutOfTheFit) {
  const std::vector<MeasuredRow> rows = LoadMeasuredRows({ShippedRowsFolder()});
  EXPECT_EQ(std::ranges::count(rows, RowSet::kCalibration, &MeasuredRow::set), 32);
  EXPECT_EQ(std::ranges::count(rows, RowSet::kValidation, &MeasuredRow::set), 46);
  EXPECT_EQ(std::ranges::count(rows, RowSet::kHeldOut, &MeasuredRow::set), 42);
}

TEST(Scores, ScaleTheWarmTimesOfAllLaunches) {
  LaunchTiming launch{.duration_us = 10};
  launch.core_times[static_cast<int>(CoreKind::kVector)] = {.cores = 1, .busy_us = {0, 4}};
  CaseResult result{.status = CaseStatus::kUnverified, .launches = {{}, {}}};
  result.timing.warm = {launch, launch};
  const MeasuredRow row =
      Rows(R"({"id": "r", "scale": 3, "measured_us": {"task": 50, "vec": 24}})")[0];
  EXPECT_THAT(Score(row, result).modelled_us, ElementsAre(60, 24));
  EXPECT_DOUBLE_EQ(Score(row, result).Error(0), 0.2);

  result.status = CaseStatus::kFail;
  EXPECT_THAT(Score(row, result).modelled_us, IsEmpty());
}

TEST(Scores, KeepTheSetsApartAndDoNotLetSignsCancel) {
  const ErrorSummary errors = SummarizeErrors(Modelled(120, 93.6, 999), RowSet::kValidation);
  EXPECT_EQ(errors.rows, 2);
  EXPECT_NEAR(errors.mean, 0.15, 1e-12);
  EXPECT_EQ(errors.worst_row, "a");
}

TEST(Scores, CountAKernelOnceHoweverManyRowsItHas) {
  std::vector<ScoredRow> rows = Modelled(110, 114.4, 260);
  for (ScoredRow& scored : rows) scored.row.set = RowSet::kHeldOut;
  rows[2].row.kernel = "lone";
  const ErrorSummary errors = SummarizeByKernel(rows, RowSet::kHeldOut);
  EXPECT_NEAR(errors.mean, 0.2, 1e-12);
  EXPECT_EQ(errors.worst_row, "lone");
  EXPECT_THAT(Breaches(rows, {.held_out_mean = 0.25, .held_out_worst = 0.25}),
              ElementsAre(HasSubstr("worst held-out")));
}

TEST(Scores, TakeTheColdTimeOfAColdRow) {
  CaseResult result{.status = CaseStatus::kUnverified, .launches = {{}}};
  result.timing = {.cold = {{.duration_us = 30}}, .warm = {{.duration_us = 10}}};
  const MeasuredRow row = Rows(R"({"id": "r", "cache": "cold", "measured_us": {"task": 5}})")[0];
  EXPECT_THAT(Score(row, result).modelled_us, ElementsAre(30));
}

TEST(Scores, RankOnlyRungsThatDifferOnTheChip) {
  EXPECT_EQ(RankRungs(Modelled(110, 100, 200)).pairs, 2);
  EXPECT_THAT(RankRungs(Modelled(110, 100, 200)).misranked, IsEmpty());
  EXPECT_EQ(RankRungs(Modelled(110, 100, 110)).misranked.size(), 1);
}

TEST(Scores, EachLimitCanBeBreached) {
  const ErrorLimits limits{.validation_mean = 0.1, .validation_worst = 0.15};
  EXPECT_THAT(Breaches(Modelled(100, 104, 200), limits), IsEmpty());
  EXPECT_THAT(Breaches(Modelled(112, 116, 200), limits), ElementsAre(HasSubstr("mean")));
  EXPECT_THAT(Breaches(Modelled(118, 104, 200), limits), ElementsAre(HasSubstr("worst")));
  EXPECT_THAT(Breaches(Modelled(100, 104, 102), limits), ElementsAre(HasSubstr("ranked")));
}

}  // namespace
}  // namespace tilebench
