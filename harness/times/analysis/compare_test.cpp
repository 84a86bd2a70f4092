#include "tilebench/times/analysis/compare.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tilebench/base/error.h"
#include "tilebench/base/test_refusals.h"
#include "tilebench/times/analysis/compare_text.h"
#include "tilebench/times/analysis/filter.h"
#include "tilebench/times/analysis/test_profiles.h"

namespace tilebench {
namespace {

using enum TimingVerdict;
using testing::Contains;
using testing::HasSubstr;

ProfileComparison Compared(const std::vector<TestKernel>& a, const std::vector<TestKernel>& b,
                           const CompareOptions& options = {}) {
  return CompareProfiles(MeasuredProfile(a), MeasuredProfile(b), options);
}

const ComparedRow& RowNamed(const ProfileComparison& comparison, const std::string& name) {
  return comparison.rows.at(std::ranges::find(comparison.rows, name, &ComparedRow::name) -
                            comparison.rows.begin());
}

// Faults that users of other tools have reported.

TEST(Compare, UsesEverySampleOfARepeatedName) {
  const ProfileComparison comparison = Compared({{"k", {10, 10, 10}}}, {{"k", {10, 20, 20, 20}}});
  const ComparedRow& row = RowNamed(comparison, "k");
  EXPECT_EQ(row.a.count, 3);
  EXPECT_EQ(row.b.count, 4);
  EXPECT_EQ(row.a.total_us, 30);
  EXPECT_EQ(row.b.total_us, 70);
  EXPECT_THAT(comparison.verdict, testing::AnyOf(kRegression, kUnresolved));
}

TEST(Compare, ListsAKernelThatOnlyOneSideHas) {
  const std::vector<TestKernel> both = {{"p", {100}}, {"q", {10000}}};
  const ProfileComparison comparison = Compared(both, {{"p", {100}}});
  EXPECT_EQ(RowNamed(comparison, "p").verdict, kUnchanged);
  EXPECT_EQ(RowNamed(comparison, "q").verdict, kRemoved);
  EXPECT_EQ(Compared({{"p", {100}}}, both).verdict, kRegression);
}

TEST(Compare, SetsASlowFirstLaunchAsideAndSaysSo) {
  std::vector<double> warming = Repeated(300, 21);
  warming[0] = 55;
  const ProfileComparison comparison = Compared({{"k", Repeated(300, 21)}}, {{"k", warming}});
  EXPECT_EQ(comparison.verdict, kUnchanged);
  EXPECT_EQ(comparison.b.us, 299 * 21 + 55);
  EXPECT_THAT(comparison.rows[0].explanation, HasSubstr("set aside (55.00 us, then about 21.00)"));
}

TEST(Compare, DropsNoHelperUnlessAsked) {
  Profile profile = MeasuredProfile({{"ReduceSum", Repeated(3, 50)},
                                     {"Add", Repeated(3, 5)},
                                     {"ReduceSum", Repeated(3, 8), "64"}});
  EXPECT_EQ(CompareProfiles(profile, profile).a.us, 3 * 63);
  ApplyFilter({.exclude = "^Reduce"}, profile);
  EXPECT_EQ(CompareProfiles(profile, profile).a.us, 3 * 5);
}

TEST(Compare, WeighsThreeKernelsFusedIntoOne) {
  for (const int calls : {1, 20}) {
    const std::vector<double> ten = Repeated(calls, 10);
    const ProfileComparison comparison =
        Compared({{"x", ten}, {"y", ten}, {"z", ten}}, {{"xyz", Repeated(calls, 20)}});
    EXPECT_EQ(comparison.verdict, kImprovement);
    EXPECT_THAT(comparison.reason, HasSubstr("1.5 times"));
  }
}

TEST(Compare, FindsNoChangeBetweenRealRunsOfOneBuild) {
  std::vector<Profile> runs;
  for (const char* level : {"1", "2", "0"}) {
    const std::optional<Profile> run =
        SharedProfile(std::string("kd_910b_alexnet_level") + level + ".csv");
    if (!run) GTEST_SKIP() << "TILEBENCH_SHARED is not set";
    runs.push_back(*run);
  }
  const ProfileComparison forward = CompareProfiles(runs[0], runs[1]);
  EXPECT_NEAR(forward.a.us, 8873.737, 1e-6);
  EXPECT_NEAR(forward.b.us, 8868.215, 1e-6);
  EXPECT_EQ(forward.verdict, kUnchanged);
  EXPECT_EQ(CompareProfiles(runs[1], runs[0]).verdict, kUnchanged);
  EXPECT_FALSE(CompareProfiles(runs[2], runs[0]).failed());

  for (LaunchRecord& launch : runs[1].launches) {
    if (runs[1].of(launch).name == "Conv2D1") launch.duration_us *= 1.3;
  }
  EXPECT_EQ(CompareProfiles(runs[0], runs[1]).reason, "Slower in B: Conv2D1.");
}

TEST(Compare, FindsOneRealRunInTwoFormatsIdentical) {
  const std::optional<Profile> a = SharedProfile("kd_910b_mlp_blocknum.csv");
  const std::optional<Profile> b = SharedProfile("os_910b_mlp_blocknum.csv");
  if (!a || !b) GTEST_SKIP() << "TILEBENCH_SHARED is not set";
  const ProfileComparison comparison = CompareProfiles(*a, *b);
  EXPECT_EQ(comparison.verdict, kUnchanged);
  EXPECT_EQ(comparison.a.us, comparison.b.us);
  for (const ComparedRow& row : comparison.rows) EXPECT_EQ(row.a.total_us, row.b.total_us);
}

// Matching and weighing.

TEST(Compare, KeepsShapesApartAndRollsThemUpByType) {
  const ProfileComparison comparison =
      Compared({{"k", Repeated(9, 10), "8"}, {"k", Repeated(9, 500), "800"}},
               {{"k", Repeated(9, 15), "8"}, {"k", Repeated(9, 450), "800"}});
  EXPECT_EQ(comparison.verdict, kRegression);
  EXPECT_EQ(comparison.rows[0].shapes, "8");
  EXPECT_EQ(comparison.rows[1].verdict, kImprovement);
  ASSERT_EQ(comparison.types.size(), 1);
  EXPECT_EQ(comparison.types[0].b_us, 9 * 465);
}

TEST(Compare, DoesNotTakeCallSitesOfDifferentCostForNoise) {
  std::vector<double> a;
  std::vector<double> b;
  for (int i = 0; i < 12; ++i) {
    a.push_back((i % 3 + 1) * 100 + i % 2);
    b.push_back((i % 3 + 1) * 110 - i % 2);
  }
  EXPECT_EQ(Compared({{"k", a}}, {{"k", b}}).verdict, kRegression);
}

TEST(Compare, MatchesKernelsThatAGraphCompilerRenumbered) {
  Profile a = MeasuredProfile({{"Cast", {10}}});
  Profile b = a;
  a.signatures[0].name = "Cast66";
  b.signatures[0].name = "Cast70";
  EXPECT_EQ(CompareProfiles(a, b).rows.size(), 1);
}

TEST(Compare, ComparesRunsOfDifferentLengthPerStepOrFlagsThem) {
  const std::vector<TestKernel> five = {{"p", Repeated(5, 10)}, {"q", Repeated(5, 30)}};
  const std::vector<TestKernel> ten = {{"p", Repeated(10, 10)}, {"q", Repeated(10, 30)}};
  EXPECT_EQ(CompareProfiles(MeasuredProfile(five, true), MeasuredProfile(ten, true)).verdict,
            kUnchanged);
  const ProfileComparison stepless = Compared(five, ten);
  EXPECT_EQ(stepless.verdict, kUnresolved);
  EXPECT_THAT(stepless.notes, Contains(HasSubstr("differ in length")));
  EXPECT_EQ(Compared(ten, {{"p", Repeated(5, 15)}, {"q", Repeated(5, 30)}}).verdict, kRegression);
  EXPECT_EQ(Compared(five, {{"p", Repeated(5, 10)}, {"q", Repeated(10, 30)}}).verdict, kRegression);
}

TEST(Compare, ComparesRivalsPerLaunchWhateverTheirLoopCounts) {
  const std::vector<TestKernel> library = {{"fill", {40, 40}}, {"library", Repeated(90, 8)}};
  const auto rival = [&](size_t launches, double us) {
    return Compared(library, {{"fill", {40, 40}}, {"rival", Repeated(launches, us)}});
  };
  EXPECT_EQ(rival(45, 8).verdict, kUnresolved);
  EXPECT_EQ(rival(200, 8).verdict, kUnresolved);
  EXPECT_EQ(rival(45, 10).verdict, kRegression);
  EXPECT_EQ(rival(200, 6).verdict, kImprovement);
  EXPECT_THAT(FormatTotals(rival(45, 10)), testing::StartsWith("A 800.0 us, B 980.0 us: +22.5%"));
}

TEST(Compare, AKernelOfBothLoopsShowsThatFewerLaunchesAreAFusion) {
  const TestKernel shared = {"matmul", Repeated(50, 2)};
  EXPECT_EQ(
      Compared({shared, {"mul", Repeated(100, 8)}}, {shared, {"fused", Repeated(50, 8)}}).verdict,
      kImprovement);
}

TEST(Compare, TheLastLineLeavesOutWhatItsPercentageDoes) {
  std::vector<double> warming = Repeated(100, 10);
  warming[0] = 9000;
  const ProfileComparison comparison = Compared({{"k", Repeated(100, 10)}}, {{"k", warming}});
  EXPECT_THAT(FormatTotals(comparison), testing::StartsWith("A 1000 us, B 1000 us: +0.0%"));
  EXPECT_THAT(comparison.notes, Contains(HasSubstr("9990 us in B")));
}

TEST(Compare, ARunThatGrewByIdlingIsHostBoundAndNoGain) {
  const Profile a = MeasuredProfile({{"k", Repeated(30, 10)}, {"other", Repeated(30, 10)}});
  Profile b = MeasuredProfile({{"k", Repeated(30, 8)}, {"other", Repeated(30, 10)}});
  EXPECT_EQ(CompareProfiles(a, b).verdict, kImprovement);
  for (LaunchRecord& launch : b.launches) launch.start_ns *= 2;
  EXPECT_TRUE(CompareProfiles(a, b).host_bound);
  EXPECT_EQ(CompareProfiles(a, b).verdict, kUnresolved);
  EXPECT_FALSE(CompareProfiles(b, a).host_bound);
  // The time of kernels that a filter drops is no idle time.
  ApplyFilter({.exclude = "other"}, b);
  EXPECT_FALSE(CompareProfiles(a, b).host_bound);
}

// Ranks that each launch 40 kernels once. The last one's take `last_factor` times as long.
Profile ProfileOfRanks(int ranks, double last_factor) {
  Profile profile{.origin = "ranks"};
  for (int32_t index = 0; index < 40 * ranks; ++index) {
    const int32_t rank = index / 40;
    const double noise = 1 + 0.01 * std::sin(index * 7 * last_factor);
    profile.signatures.push_back({.name = std::to_string(index % 40) + 'k', .rank = rank});
    profile.launches.push_back(
        {.duration_us = 50 * noise * (rank == ranks - 1 ? last_factor : 1), .signature = index});
  }
  return profile;
}

TEST(CompareRanks, OneSlowRankOfManyIsARegression) {
  const ProfileComparison comparison =
      CompareProfiles(ProfileOfRanks(8, 1), ProfileOfRanks(8, 1.05));
  EXPECT_LT(comparison.ratio.value_or(TimeRatio{2}).value, 1.01);
  EXPECT_EQ(comparison.reason, "B takes longer on rank 7.");
  EXPECT_EQ(CompareProfiles(ProfileOfRanks(8, 1), ProfileOfRanks(8, 1.001)).verdict, kUnchanged);
}

TEST(CompareRanks, AMissingRankIsNoGain) {
  const ProfileComparison comparison = CompareProfiles(ProfileOfRanks(2, 1), ProfileOfRanks(1, 1));
  EXPECT_EQ(comparison.verdict, kUnresolved);
  EXPECT_THAT(comparison.missing_ranks, testing::ElementsAre(1));
  EXPECT_THAT(
      [] {
        CompareProfiles(ProfileOfRanks(2, 1), MeasuredProfile({{"k", {1}}}));
      },
      IsRefusedWith("pick one with --rank"));
}

TEST(Compare, TakesATypesMeanForOneSampleAndMatchesByType) {
  const auto means = [](const std::string& total) {
    return ParseProfileCsv("OP Type,Core Type,Count,Total Time(us)\nAdd,AI_CORE,100," + total, "s");
  };
  EXPECT_EQ(CompareProfiles(means("1000"), means("1050")).verdict, kUnresolved);
  EXPECT_EQ(CompareProfiles(means("1000"), means("2000")).verdict, kRegression);
  Profile launches = MeasuredProfile({{"Add", Repeated(90, 5)}, {"Add", Repeated(10, 55), "8"}});
  launches.signatures[1].name = "aclnnAdd_Add";
  EXPECT_EQ(CompareProfiles(means("1000"), launches).verdict, kUnchanged);
}

TEST(Compare, TakesLaunchCountsWithinTheThresholdAsEqual) {
  EXPECT_EQ(Compared({{"k", Repeated(201, 21)}}, {{"k", Repeated(200, 21)}}).verdict, kUnchanged);
}

TEST(Compare, SaysWhyAnIntervalAboveTheThresholdIsNoVerdict) {
  const ProfileComparison comparison = Compared({{"k", {10, 10, 10}}}, {{"k", {10, 20, 20, 20}}});
  EXPECT_THAT(comparison.notes, Contains(HasSubstr("stronger evidence")));
}

TEST(Compare, DoesNotTakeAMissingDurationForAGain) {
  const double missing = LaunchRecord().duration_us;
  const std::vector<TestKernel> a = {{"p", {10, 10, 10}}, {"q", {90}}};
  EXPECT_EQ(Compared(a, {{"p", {10, missing, 10}}, {"q", {90}}}).verdict, kUnchanged);
  EXPECT_EQ(Compared(a, {{"p", {10, 10, 10}}, {"q", {missing}}}).verdict, kUnresolved);
}

TEST(Compare, LeavesALoneLaunchUnresolvedUnlessItMovesFar) {
  EXPECT_EQ(Compared({{"k", {100}}}, {{"k", {112}}}).verdict, kUnresolved);
  EXPECT_EQ(Compared({{"k", {100}}}, {{"k", {200}}}).verdict, kRegression);
}

TEST(Compare, TakesTheScatterOfSeveralProfilesForNoise) {
  const auto runs = [](const std::vector<double>& levels) {
    std::vector<Profile> profiles;
    profiles.reserve(levels.size());
    for (const double us : levels) profiles.push_back(MeasuredProfile({{"k", Repeated(20, us)}}));
    return profiles;
  };
  EXPECT_EQ(CompareProfiles(runs({100, 101, 99}), runs({106, 107, 105})).verdict, kRegression);
  EXPECT_EQ(CompareProfiles(runs({100, 110, 90}), runs({106, 116, 96})).verdict, kUnresolved);
  EXPECT_EQ(CompareProfiles(runs({100, 101, 99}), runs({100, 100})).b.us, 2000);
}

TEST(Compare, ChecksLaunchCountsStatedBeforehand) {
  const std::vector<TestKernel> full = {{"Ffn", Repeated(4, 100)},
                                        {"MatMul", Repeated(4, 30), "8,64"}};
  const std::vector<TestKernel> skipping = {{"Ffn", Repeated(4, 100)}};
  const auto expecting = [](const char* text) {
    return CompareOptions{.expected = {ParseExpectedLaunches(text)}};
  };
  EXPECT_EQ(Compared(full, skipping).verdict, kImprovement);
  const ProfileComparison caught = Compared(full, skipping, expecting("MatMul@8,64=+0"));
  EXPECT_TRUE(caught.failed());
  EXPECT_EQ(caught.verdict, kUnresolved);
  EXPECT_FALSE(Compared(full, skipping, expecting("MatMul@8,64=-4")).failed());
  EXPECT_TRUE(Compared(full, skipping, expecting("MatMul@8,32=-4")).failed());
  EXPECT_FALSE(CompareProfiles(MeasuredProfile(full, true), MeasuredProfile(skipping, true),
                               expecting("MatMul=-1/step"))
                   .failed());
  EXPECT_THROW(Compared(full, skipping, expecting("MatMul=-1/step")), InputError);
  for (const char* bad : {"MatMul", "=1", "k=one", "k=+-1", "k=99999999999"}) {
    EXPECT_THROW(ParseExpectedLaunches(bad), InputError) << bad;
  }
}

// Modelled profiles.

struct TestCase {
  std::string name;
  double warm_us;
  double cold_us;
  std::string kernel = "k";
};

Profile ModelledProfile(const std::vector<TestCase>& cases) {
  std::vector<ModelledLaunch> warm;
  std::vector<ModelledLaunch> cold;
  for (const TestCase& entry : cases) {
    for (const auto& [launches, us] :
         {std::pair(&warm, entry.warm_us), std::pair(&cold, entry.cold_us)}) {
      if (us == 0) continue;
      launches->push_back({.case_name = entry.name,
                           .kernel = entry.kernel,
                           .type = "Add",
                           .duration_us = us,
                           .clock_mhz = 1,
                           .vector = {.cores = 1, .blocks = 1, .total = us}});
      launches->back().busy_cycles[ProfiledPipe::kVectorMte2] = us - 2;
    }
  }
  return ProfileOfLaunches(warm, cold, "run");
}

TEST(CompareModelled, IsExactAgainstTheThreshold) {
  const Profile a = ModelledProfile({{"c", 100, 200}});
  EXPECT_EQ(CompareProfiles(a, ModelledProfile({{"c", 101, 200}})).verdict, kUnchanged);
  EXPECT_EQ(CompareProfiles(a, ModelledProfile({{"c", 101.01, 200}})).verdict, kRegression);
  EXPECT_EQ(CompareProfiles(a, ModelledProfile({{"c", 104, 200}}), {.threshold = 0.05}).verdict,
            kUnchanged);
  EXPECT_EQ(CompareProfiles(a, ModelledProfile({{"c", 100.001, 200}}), {.threshold = 0}).verdict,
            kRegression);
}

TEST(CompareModelled, MatchesCasesWhateverTheirKernelAndNamesThePipe) {
  const ProfileComparison comparison = CompareProfiles(ModelledProfile({{"c", 100, 200}}),
                                                       ModelledProfile({{"c", 100, 250, "new"}}));
  ASSERT_EQ(comparison.rows.size(), 2);
  EXPECT_EQ(comparison.reason, "Slower in B: c (cold).");
  EXPECT_EQ(comparison.rows[0].explanation, "k -> new; aiv_mte2 198.0 -> 248.0 us");
  EXPECT_EQ(comparison.b.us, 100);
}

TEST(CompareModelled, NeverComparesAcrossStatesOrClocks) {
  const Profile cold = ModelledProfile({{"c", 0, 200}});
  EXPECT_EQ(CompareProfiles(ModelledProfile({{"c", 100, 200}}), cold).verdict, kUnchanged);
  EXPECT_THROW(CompareProfiles(ModelledProfile({{"c", 100, 0}}), cold), InputError);
  EXPECT_THROW(CompareProfiles(MeasuredProfile({{"c", {200}}}), cold), InputError);
}

TEST(CompareModelled, TakesNeitherANewCaseForASlowdownNorAFailedOneForAGain) {
  const Profile a = ModelledProfile({{"c", 100, 200}});
  EXPECT_EQ(CompareProfiles(a, ModelledProfile({{"c", 100, 200}, {"d", 50, 60}})).verdict,
            kUnchanged);
  Profile wrong = ModelledProfile({{"c", 10, 20}});
  wrong.cases["c"].failed = true;
  EXPECT_EQ(CompareProfiles(a, wrong).verdict, kUnresolved);
  EXPECT_TRUE(CompareProfiles(a, wrong).failed());
}

TEST(CompareModelled, ACaseThatOneOfASidesRunsLacksIsNoFasterThere) {
  const std::vector both = {ModelledProfile({{"c", 100, 200}, {"d", 50, 60}})};
  const std::vector uneven = {both[0], ModelledProfile({{"c", 100, 200}})};
  const ProfileComparison comparison = CompareProfiles(uneven, both);
  EXPECT_EQ(comparison.verdict, kUnchanged);
  EXPECT_EQ(RowNamed(comparison, "d").a.count, 1);
}

TEST(CompareHost, JudgesRepetitionsWhateverTheirNumber) {
  const auto repetitions = [](size_t count, double us) {
    Profile profile = MeasuredProfile({{"bench", Repeated(count, us)}});
    profile.source = TimeSource::kHost;
    return profile;
  };
  EXPECT_EQ(CompareProfiles(repetitions(10, 5), repetitions(30, 5)).verdict, kUnchanged);
  EXPECT_EQ(CompareProfiles(repetitions(30, 5), repetitions(10, 6)).verdict, kRegression);
}

TEST(CompareText, KeepsNamesAsText) {
  const ProfileComparison comparison = Compared({{"=<b>|x\n", {10}}}, {{"=<b>|x\n", {10}}});
  EXPECT_THAT(FormatCsv(comparison), HasSubstr("\n'=<b>|x\\x0"));
}

TEST(CompareText, KeepsALongListOfInputsInCsv) {
  const std::vector<TestKernel> kernels = {{"k", {10}, "1;2;3;4;5;6"}};
  const ProfileComparison comparison = Compared(kernels, kernels);
  EXPECT_THAT(FormatCsv(comparison), HasSubstr(",1;2;3;4;5;6,"));
}

TEST(Threshold, IsAPercentage) {
  EXPECT_EQ(ParseThreshold("5%"), 0.05);
  EXPECT_EQ(ParseThreshold("5"), 0.05);
  EXPECT_EQ(ParseThreshold("0.5%"), 0.005);
  EXPECT_EQ(ParseThreshold("0"), 0);
  for (const char* text : {"", "%", "-1", "nan", "5x", "1e999"}) {
    EXPECT_THROW(ParseThreshold(text), InputError) << text;
  }
}

TEST(Threshold, RefusesWhatMayBeAFraction) {
  EXPECT_THAT([] { ParseThreshold("0.5"); }, IsRefusedWith("write 0.5% or 50%"));
}

}  // namespace
}  // namespace tilebench
