#include <gtest/gtest.h>

#include "kernels/conv3d_backprop_filter/detail/tiler.h"
#include "tilebench/runner/prepared_case.h"
#include "tilebench/runner/suite.h"

namespace tilebench::conv3d {
namespace {

Tuning VendorKnobs(const LaunchParam& param) {
  const Geometry geometry = GeometryOf(param);
  const Tiler tiler(geometry, CapacitiesOf(param.device), VendorSplit(geometry));
  const Blocking blocking = tiler.VendorBlocking();
  return {{"base_m", blocking.m},        {"base_n", blocking.n},        {"base_k", blocking.k},
          {"step_ka", blocking.step_ka}, {"step_kb", blocking.step_kb}, {"cut_width", 0}};
}

TEST(Conv3dVendorSuite, HoldsNightlyLayersWithTheVendorTilersAnswers) {
  for (const PreparedCase& layer : PrepareAll(LoadCases({{"conv3d_vendor_tiling"}}))) {
    const std::string& name = layer.spec().name();
    const LaunchParam& param = layer.plan().param;
    EXPECT_EQ(param.tuning, VendorKnobs(param)) << name;
    const PreparedCase nightly(LoadCases({{"nightly"}, {}, "^" + name + "$"}).front());
    EXPECT_EQ(param.params, nightly.plan().param.params) << name;
  }
}

}  // namespace
}  // namespace tilebench::conv3d
