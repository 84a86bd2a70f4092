#include "tilebench/times/analysis/fixed_cost_suspects.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tilebench/times/records/read_profile.h"

namespace tilebench {
namespace {

TEST(Screens, OnlyManyProgramsACoreMakeASuspect) {
  const Profile profile = ParseProfileCsv(
      "Name,Duration(us),Block Dim,aiv_vec_time(us),aiv_scalar_time(us),aiv_mte2_time(us)\n"
      "healthy,900,48,800,50,700\nscalar_heavy,800,48,300,400,500\n"
      "row_per_program,500,9304,100,120,80\ncopy,400,960,1,50,390\n",
      "p.csv");
  const std::vector<ScreenedKernel> kernels = ScreenForFixedCost(profile).kernels;
  std::string fired;
  for (const ScreenedKernel& kernel : kernels) {
    fired += fmt::format("{}:{:d}{:d}{:d} ", kernel.name, kernel.scalar_over_vector.fires,
                         kernel.suspect(), kernel.idle_share.fires);
  }
  EXPECT_EQ(fired, "row_per_program:111 copy:010 healthy:000 scalar_heavy:100 ");
  EXPECT_FALSE(kernels[1].scalar_over_vector.value);
  EXPECT_FALSE(ScreenForFixedCost(profile, 4096).kernels[0].suspect());
}

TEST(Screens, ASuspectsOwnWavesDoNotPassForMoreCores) {
  const Profile profile = ParseProfileCsv(
      "Name,Block Dim,Duration(us),aicore_time(us),aic_mac_ratio,cube_utilization(%)\n"
      "four_waves,96,10,8,0.5,80\n",
      "p.csv");
  EXPECT_EQ(ScreenForFixedCost(profile).kernels[0].programs_per_core.value, 4);
}

}  // namespace
}  // namespace tilebench
