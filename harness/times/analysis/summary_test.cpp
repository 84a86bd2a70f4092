#include "tilebench/times/analysis/summary.h"

#include <gtest/gtest.h>

#include "tilebench/base/error.h"
#include "tilebench/times/analysis/filter.h"
#include "tilebench/times/analysis/test_profiles.h"

namespace tilebench {
namespace {

ProfileSummary SummaryOfCsv(const std::string& text) {
  return SummarizeProfile(ParseProfileCsv(text, "p.csv"));
}

TEST(Summary, CountsOverlappingStreamsOnceAsBusy) {
  const ProfileSummary summary = SummaryOfCsv(
      "Stream ID,Name,Start "
      "Time(us),Duration(us)\n1,a,1736408883704643.212,10\n2,b,1736408883704643.212,10\n");
  EXPECT_EQ(summary.total_us, 20);
  EXPECT_EQ(summary.occupancy.value_or(Occupancy()).busy_us, 10);
}

TEST(Summary, KeepsCommunicationApart) {
  const ProfileSummary summary = SummaryOfCsv(
      "Name,Accelerator Core,Start Time(us),Duration(us)\n"
      "hcom_allReduce__586_0_1,HCCL,5,20\nk,AI_CORE,0,10\nhcom_allReduce__586_1_1,N/A,40,1\n");
  const Occupancy occupancy = summary.occupancy.value_or(Occupancy());
  EXPECT_EQ(summary.communication_us, 21);
  EXPECT_EQ(occupancy.exposed_communication_us(), 16);
  EXPECT_EQ(occupancy.span_us, 41);
  EXPECT_EQ(summary.names.size(), 2);
}

TEST(Summary, GroupsByTypeNameAndShapeLongestFirst) {
  const ProfileSummary summary =
      SummaryOfCsv("Name,Type,Input Shapes,Duration(us)\na,T,8,1\na,T,16,2\nb,T,8,4\nc,U,8,8\n");
  EXPECT_EQ(summary.types.size(), 2);
  EXPECT_EQ(summary.names.size(), 3);
  EXPECT_EQ(summary.shapes.size(), 4);
  EXPECT_EQ(summary.types[1].times.total_us, 7);
  EXPECT_EQ(summary.shapes.back().shapes, "8");
  EXPECT_FALSE(summary.occupancy);
}

TEST(Summary, NamesEachKernelsBound) {
  const ProfileSummary summary = SummaryOfCsv(
      "Name,Duration(us),aic_mac_ratio,aiv_vec_ratio,aiv_scalar_ratio,aiv_mte2_ratio\n"
      "a,6,0.9,0,0,0\nb,5,0,0.8,0.1,0.5\nc,4,0,0.2,0.1,0.9\nd,3,0,0.1,0.7,0.2\ne,2,0,0.1,0.1,0."
      "1\nf,1,N/A,N/A,N/A,N/A\n");
  std::string bounds;
  for (const SummaryGroup& group : summary.shapes) {
    bounds += std::string(Name(group.times.Bound())) + ' ';
  }
  EXPECT_EQ(bounds, "cube vector memory scalar latency unknown ");
}

TEST(Summary, ShowsASlowFirstLaunchBesideTheRest) {
  std::vector<double> us = Repeated(200, 21);
  us[0] = 55;
  const KernelTimes times = SummarizeProfile(MeasuredProfile({{"k", us}})).shapes[0].times;
  EXPECT_EQ(times.slow_starts, 1);
  EXPECT_EQ(times.first_us, 55);
  EXPECT_EQ(times.median_us, 21);
}

TEST(LaunchFilter, TakesStepsAndNames) {
  const auto total_with = [](const LaunchFilter& filter) {
    Profile profile = MeasuredProfile({{"Add", {1, 2, 4, 8}}, {"Mul", Repeated(4, 100)}}, true);
    ApplyFilter(filter, profile);
    return SummarizeProfile(profile).total_us;
  };
  EXPECT_EQ(total_with({.steps = ParseSteps("0,2-3"), .keep = "^A"}), 13);
  EXPECT_EQ(total_with({.exclude = "Add"}), 400);
  EXPECT_THROW(total_with({.steps = ParseSteps("9")}), InputError);
  EXPECT_THROW(total_with({.keep = "Conv"}), InputError);
  EXPECT_THROW(total_with({.keep = "("}), InputError);
  for (const char* bad : {"", "3-", "5-3", "a", "1,,2", "-1", "99999999999"}) {
    EXPECT_THROW(ParseSteps(bad), InputError) << bad;
  }
}

}  // namespace
}  // namespace tilebench
