#include "tilebench/times/records/kernel_details.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tilebench/times/records/csv.h"
#include "tilebench/times/records/read_profile.h"

namespace tilebench {
namespace {

// 40 programs of 9,000 cycles on 20 cores at 1800 MHz: two waves of 5 us.
ModelledLaunch TwoWaveMatMul() {
  ModelledLaunch launch{.case_name = "mm",
                        .kernel = "tiled",
                        .type = "MatMul",
                        .start_us = 1.5,
                        .duration_us = 12.5,
                        .block_dim = 40,
                        .inputs = {{{32, 64}, "float32"}, {{}, ""}},
                        .outputs = {{{32}, "bfloat16"}},
                        .clock_mhz = 1800,
                        .cube = {.cores = 20, .blocks = 40, .total = 360'000}};
  launch.busy_cycles[ProfiledPipe::kMac] = 90'000;
  return launch;
}

TEST(KernelDetails, FollowsTheProfilersFormulasAndStyle) {
  const std::string text = FormatKernelDetails(std::vector{TwoWaveMatMul()});
  EXPECT_EQ(std::ranges::count(text.substr(0, text.find('\n')), ',') + 1, 46);
  EXPECT_EQ(text.substr(text.find('\n') + 1),
            "0,4294967295,0,0,mm/tiled,MatMul,modelled,AI_CORE,1.500\t,12.500,0,40,0,NO,"
            R"("""32,64;""",FLOAT;DT_UNDEFINED,ND;NULL,"""32""",DT_BF16,ND,N/A,)"
            "10.0,360000,2.5,0.25,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,"
            "0.0,0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,0.0,80.000\n");
}

TEST(KernelDetails, WaitIsTheGapAfterThePreviousLaunch) {
  std::vector launches(2, TwoWaveMatMul());
  launches[1].start_us = 14.25;
  EXPECT_THAT(FormatKernelDetails(launches), testing::HasSubstr("14.250\t,12.500,0.250000,"));
}

TEST(KernelDetails, ReadsBackWhateverTheCaseIsCalled) {
  for (const char* name :
       {"=cmd()", "'=x", "a,\"b\"\nc", "../x/y", "Total", "# 1", "hcom_1", "N/A", " padded"}) {
    ModelledLaunch launch = TwoWaveMatMul();
    launch.case_name = name;
    const Profile profile = ProfileOfLaunches({&launch, 1}, {}, "run");
    EXPECT_EQ(profile.signatures[0].case_name, name);
    EXPECT_EQ(profile.signatures[0].name, "tiled");
    EXPECT_FALSE(profile.signatures[0].communication);
    EXPECT_EQ(profile.launches[0].pipes.value_or(PipeTimes()).busy_us[ProfiledPipe::kMac], 2.5);
  }
}

TEST(CsvCell, KeepsAFormulaAsText) {
  EXPECT_EQ(CsvCell("=1+1"), "'=1+1");
  EXPECT_EQ(CsvCell("@a,b"), "\"'@a,b\"");
  EXPECT_EQ(CsvCell("plain"), "plain");
}

}  // namespace
}  // namespace tilebench
