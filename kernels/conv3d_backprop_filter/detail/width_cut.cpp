#include "kernels/conv3d_backprop_filter/detail/width_cut.h"

#include <algorithm>
#include <vector>

#include "lib/conv_backprop/detail/limits.h"
#include "lib/conv_backprop/detail/window.h"

namespace tilebench::conv3d {
namespace {

namespace api = ConvBackpropApi::detail;

constexpr int64_t kMostDefaultSteps = 8;

// Whether LoadData3D's fields hold this window, wherever along the axis it is placed.
bool WithinLimits(const api::AxisWindow& window, const ConvAxis& axis) {
  const int64_t most_padding =
      std::min(std::max(axis.pad_before, axis.pad_after), window.extent - 1);
  return window.stride <= api::kMaxStride && window.dilation <= api::kMaxDilation &&
         window.filter <= api::kMaxFilter && most_padding <= api::kMaxPad;
}

// The elements in the largest window of any tile; nothing if LoadData3D cannot unfold one of them.
std::optional<int64_t> LargestWindow(const Tiler& tiler, const Geometry& g, const Blocking& b) {
  const auto tiling = tiler.Encode(b, 0).dwTiling;
  const Share positions = {0, std::min(b.step_kb * b.k, g.w.output)};
  int64_t largest = 0;
  // After taps() tiles at most, they begin at the same taps again.
  for (int64_t n = 0; n < std::min(g.n(), g.taps() * b.n); n += b.n) {
    const api::InputWindow window = api::WindowOf(tiling, positions, api::RunFrom(n, b.n, g.n()));
    if (!WithinLimits(window.h, g.h) || !WithinLimits(window.w, g.w) ||
        n - window.first_column > api::kMaxColumnStart) {
      return std::nullopt;
    }
    largest =
        std::max(largest, window.channel_blocks.size() * std::min(window.h.extent, g.h.input) *
                              std::min(window.w.extent, g.w.input) * g.c0());
  }
  return largest;
}

// `b` with the most steps that L1 holds twice.
std::optional<WidthCut> WithMostSteps(const Tiler& tiler, const Geometry& g, int64_t l1_bytes,
                                      Blocking b, const Tuning& tuning) {
  b.l1_a_buffers = b.l1_b_buffers = 2;
  // LoadData3D takes part of a fractal only at the end of a window.
  const bool whole_fractals = b.k % kFractalRows == 0;
  const int64_t per_row = CeilDiv(g.w.output, b.k);
  for (int64_t most = kMostDefaultSteps; most >= 1; --most) {
    const int64_t steps = EvenPart(per_row, most);
    b.step_ka = whole_fractals ? std::min(tuning.Get("step_ka", steps), per_row) : 1;
    b.step_kb = whole_fractals ? std::min(tuning.Get("step_kb", steps), per_row) : 1;
    const std::optional<int64_t> window = LargestWindow(tiler, g, b);
    if (window && 2 * g.element_bytes * (b.m * b.step_ka * b.k + *window) <= l1_bytes) {
      return WidthCut{b, *window};
    }
  }
  return std::nullopt;
}

// From `extent` down in fractals, and then `last`. An extent that the user chose stays, unless it
// is one fractal, the least that a knob can ask for.
std::vector<int64_t> ExtentsToTry(int64_t extent, bool fixed, int64_t last) {
  if (fixed && extent > kFractalRows) return {extent};
  std::vector<int64_t> extents;
  for (; extent >= kFractalRows; extent -= kFractalRows) extents.push_back(extent);
  if (last < kFractalRows) extents.push_back(last);
  return extents;
}

}  // namespace

std::optional<WidthCut> CutWidth(const Tiler& tiler, const Geometry& geometry, int64_t l1_bytes,
                                 const Blocking& base, const Tuning& tuning) {
  const int64_t width = geometry.w.output;
  std::optional<WidthCut> best;
  int64_t best_work = 0;
  Blocking b = base;
  for (const int64_t n : ExtentsToTry(base.n, tuning.contains("base_n"), geometry.c0())) {
    for (const int64_t k : ExtentsToTry(std::min(base.k, RoundUp(width, kFractalRows)),
                                        tuning.contains("base_k"), 1)) {
      const int64_t work = n * std::min(k, width);
      if (work <= best_work) break;
      b.n = n;
      b.k = k;
      if (const auto cut = WithMostSteps(tiler, geometry, l1_bytes, b, tuning)) {
        best = cut;
        best_work = work;
      }
    }
  }
  return best;
}

}  // namespace tilebench::conv3d
