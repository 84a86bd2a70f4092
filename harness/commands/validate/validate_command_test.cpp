#include <gmock/gmock.h>

#include "tilebench/commands/common/test_program.h"

namespace tilebench {
namespace {

using testing::HasSubstr;

TEST(Validate, SetsAShippedRungAgainstItsMeasurementOnAnyDevice) {
  const TestProgram program;
  const Json shipped = program.RunJson({"validate", "--filter", "ubbank_s[13]"});
  EXPECT_NEAR(shipped["rows"][1]["times"]["vec"]["modelled_us"], 83.34, 0.1);
  EXPECT_EQ(shipped["ranking"]["pairs"], 1);
  EXPECT_EQ(shipped["passed"], true);

  program.Write("slow.json",
                R"({"format": 1, "extends": "ascend910b2", "constants": {"clock": 900}})");
  const ProcessResult slow =
      program.Run({"validate", "--filter", "ubbank_s1", "--set", "device=slow.json"});
  EXPECT_THAT(slow.out, HasSubstr("+99.9%"));
}

TEST(Validate, TakesAUsersRowsAndPrintsThemAsCases) {
  const TestProgram program;
  program.Write("mine.json", R"({"format": 1, "ladders": [{"name": "mine", "rows": [
    {"id": "small", "case": {"op": "addcustom", "params": {"shape": [64]}},
     "measured_us": {"task": 1000}}]}]})");
  EXPECT_LT(program.RunJson({"validate", "mine.json"})["rows"][0]["times"]["task"]["error"], -0.99);

  program.Write("cases.json", program.Run({"validate", "mine.json", "--print-cases"}).out);
  EXPECT_EQ(program.RunJson({"run", "cases.json"})["cases"][0]["status"], "pass");
  EXPECT_THAT(program.Run({"validate", "--filter", "nothing"}).err, HasSubstr("leave no row"));
}

}  // namespace
}  // namespace tilebench
