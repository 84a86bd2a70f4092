#include "kernels/conv3d_backprop_filter/detail/geometry.h"

#include <algorithm>

namespace tilebench::conv3d {
namespace {

// Past this, the products between different groups outnumber those that padding would add.
constexpr int64_t kMostMerged = kFractalRows * kFractalRows;

Geometry Merged(Geometry g, int64_t merged) {
  g.groups /= merged;
  g.in_channels *= merged;
  g.out_channels *= merged;
  return g;
}

// Products for each tap and position, padded channels included.
double PaddedProducts(const Geometry& g) {
  return 1.0 * g.groups * g.m() * RoundUp(g.in_channels, g.c0());
}

}  // namespace

Geometry GeometryOf(const LaunchParam& param) {
  const Params& params = param.params;
  const int64_t groups = params.Int("groups");
  return {.batch = params.Ints("input")[0],
          .groups = groups,
          .in_channels = params.Ints("weight")[1],
          .out_channels = params.Ints("weight")[0] / groups,
          .d = ConvAxisOf(kForm, params, 0),
          .h = ConvAxisOf(kForm, params, 1),
          .w = ConvAxisOf(kForm, params, 2),
          .element_bytes = SizeOf(param.dtype)};
}

int64_t MergedGroups(const LaunchParam& param) {
  const Geometry g = GeometryOf(param);
  int64_t best = 1;
  for (int64_t merged = 2; merged <= std::min(g.groups, kMostMerged); ++merged) {
    if (g.groups % merged != 0) continue;
    if (PaddedProducts(Merged(g, merged)) < PaddedProducts(Merged(g, best))) best = merged;
  }
  return param.tuning.Get(kMergedGroupsKnob, best);
}

Geometry MergedGeometryOf(const LaunchParam& param) {
  return Merged(GeometryOf(param), MergedGroups(param));
}

}  // namespace tilebench::conv3d
