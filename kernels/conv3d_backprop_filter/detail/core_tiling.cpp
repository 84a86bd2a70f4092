#include "kernels/conv3d_backprop_filter/detail/core_tiling.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <optional>

#include "kernels/common/checks.h"
#include "lib/conv_backprop/detail/limits.h"
#include "lib/conv_backprop/detail/window.h"

namespace tilebench::conv3d {
namespace {

struct WidthCut {
  Blocking blocking;
  int64_t input_elements = 0;  // in one L1 buffer of x
};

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
    const api::InputWindow window =
        api::WindowOf(tiling, positions, api::BoxOfColumns(tiling, api::RunFrom(n, b.n, g.n())));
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

// The blocking for windows that lie under part of one output row. It shrinks `base` where `tuning`
// lets it, down to one tap at one position, which fits whatever the stride, dilation and padding.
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

constexpr int64_t kMaxBase = 2048;
constexpr int64_t kMaxSteps = 64;
constexpr int64_t kLargestDefault = 256;  // to which an extent is grown

// With a 1x1 kernel, no stride and no padding, a plane may as well be one long row. Cutting that
// loads exactly the pixels needed, where whole rows would overlap.
Geometry Flattened(Geometry g) {
  const auto pointwise = [](const ConvAxis& a) {
    return a.kernel == 1 && a.stride == 1 && a.output == a.input;
  };
  if (pointwise(g.h) && pointwise(g.w) && g.k() <= INT32_MAX) {
    g.w.input = g.w.output = g.h.input * g.w.input;
    g.h.input = g.h.output = 1;
  }
  return g;
}

// A sliver at the edge would load as much of the other side as a full tile does, so tiles are made
// about equal; and exactly so, if that takes at most a quarter more of them.
int64_t EvenTile(int64_t extent, int64_t most) {
  const int64_t fractals = CeilDiv(extent, kFractalRows);
  const int64_t even = EvenPart(fractals, most / kFractalRows);
  for (int64_t part = even; 5 * part >= 4 * even; --part) {
    if (fractals % part == 0) return part * kFractalRows;
  }
  return even * kFractalRows;
}

// The tiler's first block with the user's extents put in; the others give way until L0 holds it.
Blocking BaseBlock(const Tiler& tiler, const Geometry& g, const Tuning& tuning) {
  Blocking b = tiler.FirstBlock();
  b.m = std::min(tuning.Get("base_m", b.m), g.m());
  b.n = std::min(tuning.Get("base_n", b.n), RoundUp(g.n(), kFractalRows));
  b.k = std::min(tuning.Get("base_k", b.k), RoundUp(g.k(), kFractalRows));
  // Only in float32 may the tiler end a block inside a fractal of K, which wastes half of it.
  b.k = RoundUp(b.k, kFractalRows);

  const auto give_way = [&](const char* knob, int64_t& extent, auto fits) {
    if (tuning.contains(knob)) return;
    while (extent > kFractalRows && !fits()) extent -= kFractalRows;
  };
  const int64_t least_m = tuning.contains("base_m") ? b.m : kFractalRows;
  const int64_t least_k = tuning.contains("base_k") ? b.k : kFractalRows;
  give_way("base_n", b.n, [&] { return tiler.FitsL0({.m = least_m, .n = b.n, .k = least_k}); });
  give_way("base_m", b.m, [&] { return tiler.FitsL0({.m = b.m, .n = b.n, .k = least_k}); });
  give_way("base_k", b.k, [&] { return tiler.FitsL0(b); });

  if (!tuning.contains("base_m")) b.m = EvenTile(g.m(), b.m);
  if (!tuning.contains("base_n")) {
    // N may use the room that a narrower M leaves.
    while (b.n < kLargestDefault && tiler.FitsL0({.m = b.m, .n = b.n + kFractalRows, .k = b.k})) {
      b.n += kFractalRows;
    }
    b.n = EvenTile(g.n(), b.n);
  }

  if (!tuning.contains("base_k")) {
    // Each Mmad costs the scalar unit eight queue calls, so K takes the room that M and N leave.
    while (b.k < std::min(g.k(), kLargestDefault) &&
           tiler.FitsL0({.m = b.m, .n = b.n, .k = b.k + kFractalRows})) {
      b.k += kFractalRows;
    }
  }

  b.l0c_buffers = 2;
  if (!tiler.FitsL0(b)) b.l0c_buffers = 1;
  return b;
}

// Nothing if whole rows do not fit twice.
std::optional<Blocking> WithWholeRows(const Tiler& tiler, const Geometry& g, Blocking b,
                                      const Tuning& tuning) {
  if (!tiler.WholeRowObstacle().empty() ||
      g.taps() * g.c0() + b.n > ConvBackpropApi::detail::kMaxColumnStart) {
    return std::nullopt;
  }
  b = tiler.DeepestSteps(b).value_or(b);
  b.l1_a_buffers = b.l1_b_buffers = 2;
  const int64_t per_plane = CeilDiv(g.k(), b.k);
  // A short last step would end before the next plane's first had arrived.
  const int64_t steps = EvenPart(per_plane, b.step_kb);
  b.step_ka = std::min(tuning.Get("step_ka", steps), per_plane);
  b.step_kb = std::min(tuning.Get("step_kb", steps), per_plane);
  while (!tiler.Fits(b) && !tuning.contains("step_ka") && b.step_ka > 1) --b.step_ka;
  while (!tiler.Fits(b) && !tuning.contains("step_kb") && b.step_kb > 1) --b.step_kb;
  return tiler.Fits(b) ? std::optional(b) : std::nullopt;
}

Status NoRoom(const char* buffers, const Blocking& b, const Device& device, const char* cure) {
  return Status::Invalid(
      fmt::format("a base block of {} x {} x {} (base_m, base_n, base_k) does not fit {} on {}; {}",
                  b.m, b.n, b.k, buffers, device.name, cure));
}

}  // namespace

std::vector<Knob> CoreKnobs() {
  return {
      {"base_m",
       "output channels in one Mmad; a multiple of 16",
       kFractalRows,
       kMaxBase,
       {64, 128, 256}},
      {"base_n",
       "taps times input channels in one Mmad; a multiple of 16",
       kFractalRows,
       kMaxBase,
       {64, 128, 144, 256}},
      {"base_k",
       "output positions in one Mmad; a multiple of 16",
       kFractalRows,
       kMaxBase,
       {32, 64, 128}},
      {"step_ka", "base blocks along K in one L1 buffer of dy", 1, kMaxSteps, {1, 2, 4, 8}},
      {"step_kb", "base blocks along K in one L1 buffer of x", 1, kMaxSteps, {1, 2, 4, 8}},
      {"cut_width",
       "1: L1 holds part of one output row's window; 0: whole rows of x",
       0,
       1,
       {0, 1}},
  };
}

Status ChooseCoreTiling(const LaunchParam& param, CoreTiling& tiling, Tuning& chosen) {
  const Tuning& tuning = param.tuning;
  if (Status status = CheckBaseBlock(tuning); !status.Ok()) return status;
  const Device& device = param.device;
  const Capacities capacities = CapacitiesOf(device);
  const bool may_cut = tuning.Get("cut_width", 1) == 1;
  const Geometry g = may_cut ? Flattened(MergedGeometryOf(param)) : MergedGeometryOf(param);
  // A tile's sum stays in L0C through batch and depth, which is the tiler's split along M and N.
  const Tiler tiler(g, capacities, Split::kMN);
  const Blocking base = BaseBlock(tiler, g, tuning);
  if (!tiler.FitsL0(base)) return NoRoom("L0A, L0B and L0C", base, device, "lower one of them");

  const std::optional<Blocking> whole = WithWholeRows(tiler, g, base, tuning);
  // Steps shorter than a row would load each row several times.
  const bool cut_is_better = !whole || g.h.output == 1 || whole->step_kb * whole->k < g.w.output;
  tiling.cut_width = tuning.Get("cut_width", cut_is_better ? 1 : 0) == 1;
  if (tiling.cut_width) {
    const std::optional<WidthCut> cut = CutWidth(tiler, g, capacities.l1, base, tuning);
    if (!cut) return NoRoom("L1 and LoadData3D", base, device, "lower the knobs or leave them out");
    tiling.dw = tiler.Encode(cut->blocking, cut->input_elements).dwTiling;
  } else {
    if (!whole) {
      return NoRoom("L1 with whole rows of x", base, device, "leave out tuning.cut_width");
    }
    tiling.dw = tiler.Encode(*whole, tiler.InputElements(*whole)).dwTiling;
  }
  tiling.dw.hf32Flag = param.params.Bool("hf32") ? 1 : 0;

  const auto& t = tiling.dw;
  // A block that had to become smaller than a fractal is what the knob's 16 leads to.
  chosen.insert({{"base_m", t.baseM},
                 {"base_n", RoundUp(t.baseN, kFractalRows)},
                 {"base_k", RoundUp(t.baseK, kFractalRows)},
                 {"step_ka", t.stepKa},
                 {"step_kb", t.stepKb},
                 {"cut_width", tiling.cut_width ? 1 : 0}});
  return Status::OkStatus();
}

}  // namespace tilebench::conv3d
