#pragma once

#include <cstdint>
#include <optional>

#include "kernels/conv3d_backprop_filter/detail/tiler.h"

namespace tilebench::conv3d {

struct WidthCut {
  Blocking blocking;
  int64_t input_elements = 0;  // in one L1 buffer of x
};

// The blocking for windows that lie under part of one output row. It shrinks `base` where `tuning`
// lets it, down to one tap at one position, which fits whatever the stride, dilation and padding.
std::optional<WidthCut> CutWidth(const Tiler& tiler, const Geometry& geometry, int64_t l1_bytes,
                                 const Blocking& base, const Tuning& tuning);

}  // namespace tilebench::conv3d
