#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tilebench/commands/nightly/test_nights.h"

namespace tilebench {
namespace {

class ChipNights : public Nights {
 protected:
  // A night of 20 launches of a kernel on each of its shapes, each with its time.
  int PlayShapes(const std::vector<double>& times, std::vector<std::string> words = {}) {
    std::string csv = "Name,Input Shapes,Duration(us)\n";
    for (size_t i = 0; i < 20 * times.size(); ++i) {
      csv += fmt::format("k,{},{}\n", 100 + i % times.size(), times[i % times.size()]);
    }
    program_.Write("tonight.csv", csv);
    words.insert(words.end(), {"--profile", "tonight.csv"});
    return Gate(words);
  }

  void WriteRank(int rank, double us) const {
    std::string csv = "Name,Duration(us)\n";
    for (int i = 0; i < 20; ++i) csv += fmt::format("k,{}\n", us);
    program_.Write(fmt::format("p/{0}/profiler_info_{0}.json", rank), "{}");
    program_.Write(fmt::format("p/{}/kernel_details.csv", rank), csv);
  }
};

TEST_F(ChipNights, LearnAKernelsNoiseFromThePassingNights) {
  for (const double us : {100.0, 102.5, 97.5, 102.0, 98.0}) ASSERT_EQ(PlayShapes({us}), 0);
  EXPECT_EQ(PlayShapes({104}, {"--baseline-nights", "1"}), 1);
  EXPECT_EQ(PlayShapes({104.1}), 0);
  EXPECT_THAT(night_["notes"].dump(), testing::HasSubstr("noise is that of 5 passing nights"));
  // A regression that stays is never taken for noise.
  for (int night = 0; night < 4; ++night) EXPECT_EQ(PlayShapes({150.0 + night}), 1);
  EXPECT_EQ(program_.Run({"accept", "--history", "h"}).exit_code, 0);
  EXPECT_EQ(PlayShapes({159}), 0);
}

TEST_F(ChipNights, TheFirstListsEachKernel) {
  ASSERT_EQ(PlayShapes({100, 50}), 0);
  EXPECT_EQ(night_["cases"].size(), 3);
  EXPECT_EQ(VerdictOf("k 101"), "added");
}

TEST_F(ChipNights, APageDoesNotCallALastingSlowdownUndone) {
  for (int night = 0; night < 8; ++night) PlayShapes({(night < 5 ? 100 : 150) + night % 2 * 0.5});
  const std::string page = program_.Read("h/latest/report.html");
  EXPECT_THAT(page, testing::ContainsRegex("all kernels[^\n]*still slower"));
}

TEST_F(ChipNights, ACreepFailsOnceItAddsUp) {
  int night = 0;
  while (night < 12 && PlayShapes({100.0 + night / 2.0}) == 0) ++night;
  EXPECT_LT(night, 12);
}

TEST_F(ChipNights, OneProfileGatedAgainShowsNoNoise) {
  for (int night = 0; night < 4; ++night) ASSERT_EQ(PlayShapes({100}), 0);
  EXPECT_THAT(night_["notes"].dump(), testing::Not(testing::HasSubstr("passing nights")));
}

TEST_F(ChipNights, NameAVanishedShapeAndFailOnAStatedCount) {
  EXPECT_EQ(PlayShapes({10}, {"--expect", "k@101=20"}), 1);
  EXPECT_EQ(night_["became_baseline"], false);
  EXPECT_EQ(PlayShapes({10, 20}, {"--expect", "k@101=20", "--expect", "k=+5"}), 0);
  EXPECT_EQ(PlayShapes({10}), 0);
  EXPECT_EQ(VerdictOf("(whole profile)"), "unresolved");
  EXPECT_THAT(program_.Read("h/latest/summary.md"), testing::HasSubstr("k 101 has vanished"));
  EXPECT_EQ(PlayShapes({10}, {"--expect", "k@101=+0"}), 1);
  EXPECT_EQ(VerdictOf("--expect k@101=+0"), "error");
}

TEST_F(ChipNights, FailOnOneSlowOrMissingRank) {
  WriteRank(0, 10);
  WriteRank(1, 10);
  ASSERT_EQ(Gate({"--profile", "p"}), 0);
  WriteRank(1, 12);
  EXPECT_EQ(Gate({"--profile", "p"}), 1);
  EXPECT_EQ(VerdictOf("k on rank 1"), "regression");
  EXPECT_EQ(VerdictOf("k on rank 0"), "unchanged");
  EXPECT_EQ(Gate({"--profile", "p", "--rank", "0"}), 0);
  EXPECT_EQ(Gate({"--profile", "p", "--rank", "2"}), 2);
  std::filesystem::remove_all(program_.Path("p/1"));
  EXPECT_EQ(Gate({"--profile", "p"}), 1);
  EXPECT_EQ(VerdictOf("(rank 1)"), "vanished");
}

}  // namespace
}  // namespace tilebench
