#include "kernels/conv3d_backprop_filter/detail/tiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "lib/conv_backprop/detail/limits.h"

namespace tilebench::conv3d {
namespace {

constexpr int64_t kWidestVendorKernel = 32;

// Base blocks that L1 holds of two sides, in the order tried.
using Depths = std::pair<int64_t, int64_t>;
constexpr Depths kEvenLadder[] = {{16, 16}, {14, 14}, {12, 12}, {10, 10}, {8, 8},
                                  {6, 6},   {4, 4},   {2, 2},   {1, 1}};
// The first side is the one that stays resident while K is split.
constexpr Depths kResidentLadder[] = {{8, 8}, {8, 4}, {4, 4}, {4, 2}, {2, 2}, {2, 1}, {1, 1}};

void EncodeGeometry(const Geometry& g, AscendC::tiling::TConv3DBpFilterTiling& t) {
  t.batch = g.batch;
  t.group = g.groups;
  t.cin = g.in_channels;
  t.cout = g.out_channels;
  t.cin1G = CeilDiv(g.in_channels, g.c0());
  t.cout1G = g.m() / g.c0();
  t.channelSize = g.c0();

  const auto fields = [](const ConvAxis& a) {
    return std::tie(a.input, a.output, a.kernel, a.stride, a.dilation, a.pad_before, a.pad_after);
  };
  std::tie(t.di, t.dout, t.dk, t.strideD, t.dilationD, t.padFront, t.padBack) = fields(g.d);
  std::tie(t.hi, t.ho, t.hk, t.strideH, t.dilationH, t.padUp, t.padDown) = fields(g.h);
  std::tie(t.wi, t.wo, t.wk, t.strideW, t.dilationW, t.padLeft, t.padRight) = fields(g.w);
}

}  // namespace

Split VendorSplit(const Geometry& g) {
  const bool strided = g.h.stride > 1 || g.w.stride > 1;
  if (strided && (g.taps() % kFractalRows == 0 || kFractalRows % g.taps() == 0) && g.batch >= 1) {
    return Split::kMN;
  }
  return g.m() > g.n() ? Split::kNK : Split::kMK;
}

std::string Tiler::WholeRowObstacle() const {
  namespace limits = ConvBackpropApi::detail;
  const struct {
    const char* what;
    int64_t value;
    int64_t most;
  } bounds[] = {
      {"the height or width stride", std::max(g_.h.stride, g_.w.stride), limits::kMaxStride},
      {"the height or width dilation", std::max(g_.h.dilation, g_.w.dilation),
       limits::kMaxDilation},
      {"a height or width pad",
       std::max({g_.h.pad_before, g_.h.pad_after, g_.w.pad_before, g_.w.pad_after}),
       limits::kMaxPad},
      {"the kernel's height", g_.h.kernel, limits::kMaxFilter},
      {"the kernel's width", g_.w.kernel, kWidestVendorKernel},
      {"the input's width", g_.w.input, capacities_.l1 / kBlockBytes},
  };
  for (const auto& [what, value, most] : bounds) {
    if (value > most) return fmt::format("{} is {}, and may be at most {}", what, value, most);
  }
  return "";
}

Blocking Tiler::VendorBlocking() const {
  const Blocking first = FirstBlock();
  if (const auto deepest = DeepestSteps(first)) return *deepest;
  return Shrunk(first);
}

Blocking Tiler::FirstBlock() const {
  Blocking nominal = {.m = 128, .n = 128, .k = 128, .l0c_buffers = 2};
  if (split_ == Split::kMN) {
    nominal = g_.m() > 128 ? Blocking{.m = 256, .n = 128, .k = 64}
                           : Blocking{.m = 128, .n = 256, .k = 64};
  }
  if (g_.element_bytes == 4) nominal.k /= 2;

  Blocking b = nominal;
  b.m = std::min(nominal.m, g_.m());
  b.n = std::min(nominal.n, RoundUp(g_.n(), kFractalRows));
  b.k = g_.k() < nominal.k
            ? g_.k()
            : SnapToRows(std::min({g_.k(), RoundDown(nominal.k * nominal.m / b.m, g_.c0()),
                                   RoundDown(nominal.k * nominal.n / b.n, kFractalRows)}));
  return b;
}

std::optional<Blocking> Tiler::DeepestSteps(Blocking block) const {
  std::span<const Depths> ladder = kResidentLadder;
  if (split_ == Split::kMN) ladder = kEvenLadder;
  if (g_.batch <= 0) ladder = ladder.last(1);
  for (auto [depth_a, depth_b] : ladder) {
    if (split_ == Split::kNK) std::swap(depth_a, depth_b);
    const Blocking candidate = WithDepths(block, depth_a, depth_b);
    if (VendorFits(candidate)) return candidate;
  }
  return std::nullopt;
}

Blocking Tiler::WithDepths(Blocking b, int64_t depth_a, int64_t depth_b) const {
  b.l1_a_buffers = std::min<int64_t>(depth_a, 2);
  b.l1_b_buffers = std::min<int64_t>(depth_b, 2);
  const int64_t blocks_a = depth_a / b.l1_a_buffers;
  const int64_t blocks_b = depth_b / b.l1_b_buffers;
  b.step_ka = std::min(blocks_a, CeilDiv(g_.k(), b.k));
  b.step_kb = std::min(blocks_b, CeilDiv(g_.k(), b.k));
  // The resident side spends on M or N what K leaves of its depth.
  if (split_ == Split::kMK) {
    b.step_m = std::min(blocks_a / b.step_ka, CeilDiv(g_.m(), b.m));
    b.step_ka = RoundDown(b.step_ka, b.step_kb);
  } else if (split_ == Split::kNK) {
    b.step_n = std::min(blocks_b / b.step_kb, CeilDiv(g_.n(), b.n));
    b.step_kb = RoundDown(b.step_kb, b.step_ka);
  }
  return b;
}

// A smaller block does not always need less: one that ends with a row, or with a channel block,
// spares the next. So every N and K is tried, each with the largest M that is left room.
std::optional<Blocking> Tiler::LargestFitting() const {
  constexpr int64_t kMost = ConvBackpropApi::detail::kMaxMmadExtent;
  std::optional<Blocking> best;
  int64_t best_work = 0;
  for (int64_t k = g_.c0(); k <= kMost; k += g_.c0()) {
    for (int64_t n = kFractalRows; n <= kMost && FitsL0({.n = n, .k = k}); n += kFractalRows) {
      Blocking b = {.m = kFractalRows, .n = n, .k = k};
      if (!Fits(b)) continue;
      while (b.m <= std::min(g_.m(), kMost) && Fits(b)) b.m += kFractalRows;
      b.m -= kFractalRows;
      const int64_t work = b.m * std::min(n, g_.n()) * std::min(k, g_.k());
      if (work > best_work) {
        best = b;
        best_work = work;
      }
    }
  }
  if (best && split_ != Split::kMN) {
    best->l0c_buffers = 2;
    if (!FitsL0(*best)) best->l0c_buffers = 1;
  }
  return best;
}

bool Tiler::FitsOperands(const Blocking& b) const {
  const int64_t line_bytes = 2 * g_.element_bytes * RoundUp(b.k, kFractalRows);
  return line_bytes * b.m <= capacities_.l0a && line_bytes * b.n <= capacities_.l0b;
}

bool Tiler::FitsL0(const Blocking& b) const {
  return FitsOperands(b) && int64_t{sizeof(float)} * b.l0c_buffers * b.m * b.n <= capacities_.l0c;
}

int64_t Tiler::InputElements(const Blocking& b) const {
  return InputRows(b.step_kb * b.k) * g_.w.input *
         ChannelBlocks(CeilDiv(b.step_n * b.n, kFractalRows)) * kFractalRows;
}

int64_t Tiler::L1Excess(const Blocking& b) const {
  const int64_t elements =
      b.l1_a_buffers * b.step_m * b.m * b.step_ka * b.k + b.l1_b_buffers * InputElements(b);
  return g_.element_bytes * elements - capacities_.l1;
}

// The most that a run of `positions` outputs may touch, if it starts at a multiple of its length.
int64_t Tiler::InputRows(int64_t positions) const {
  const int64_t width = g_.w.output;
  const bool aligned = positions % width == 0 || width % positions == 0;
  return g_.h.Reach(aligned ? CeilDiv(positions, width) : positions / width + 2);
}

// Likewise for a run of `columns` taps.
int64_t Tiler::ChannelBlocks(int64_t columns) const {
  return CeilDiv(columns, g_.taps()) + (2 * columns % g_.taps() == 0 ? 0 : 1);
}

int64_t Tiler::SnapToRows(int64_t positions) const {
  const int64_t width = g_.w.output;
  return width < positions && width % g_.c0() == 0 ? RoundDown(positions, width) : positions;
}

// What the vendor's tiler does when the first block does not fit even single-buffered. The steps,
// faults included, are kept as they are, since any change would alter answers that do fit. Callers
// check the result.

Blocking Tiler::Shrunk(Blocking b) const {
  if (CutK(b)) return b;
  CutMAndN(b);
  Regrow(b);
  return b;
}

// Returns whether that was enough.
bool Tiler::CutK(Blocking& b) const {
  const int64_t c0 = g_.c0();
  const int64_t width = g_.w.output;
  const int64_t saved_per_c0 =
      32 * b.m +
      CeilDiv(32 * c0 * ChannelBlocks(CeilDiv(b.n, c0)) * g_.w.input * g_.h.stride, width);
  b.k -= c0 * CeilDiv(std::max<int64_t>(L1Excess(b), 0), saved_per_c0);
  if (b.k < c0) {
    b.k = c0;
    return false;
  }
  while (b.k > c0 && !VendorFits(b)) {
    b.k -= c0;
    if (b.k <= width && (width % b.k == 0 || width % c0 != 0)) break;
  }
  return VendorFits(b);
}

void Tiler::CutMAndN(Blocking& b) const {
  while (!VendorFits(b) && b.m > b.n) b.m -= kFractalRows;
  while (!VendorFits(b) && b.n > b.m) b.n -= kFractalRows;
  if (VendorFits(b)) return;

  const int64_t line_bytes = kFractalRows * g_.element_bytes;
  const int64_t saved_per_fractal =
      line_bytes * b.k + CeilDiv(line_bytes * InputRows(b.k) * g_.w.input, g_.taps());
  const int64_t cut = kFractalRows * CeilDiv(std::max<int64_t>(L1Excess(b), 0), saved_per_fractal);
  b.m = b.n = std::max(b.m - cut, kFractalRows);
  while (b.m > kFractalRows && !VendorFits(b)) {
    if (ChannelBlocks(CeilDiv(b.m, g_.c0())) < ChannelBlocks(CeilDiv(b.n, g_.c0()))) {
      b.n = b.m;
    } else {
      b.m -= kFractalRows;
    }
  }
}

void Tiler::Regrow(Blocking& b) const {
  const auto most_beside = [&](int64_t capacity, int64_t extent) {
    return std::max(kFractalRows,
                    RoundDown(capacity / g_.element_bytes / 2 / extent, kFractalRows));
  };
  // A block that still overflows L1 grows without that limit: the vendor's count is unsigned.
  const int64_t spare = -L1Excess(b);
  const int64_t most_in_l1 =
      spare < 0 ? g_.m() : b.m + RoundDown(spare / (g_.element_bytes * b.k), kFractalRows);
  b.m = std::min({g_.m(), most_beside(capacities_.l0c, b.m), most_in_l1});

  if (VendorFits(b)) {
    while (VendorFits(b)) b.k += g_.c0();
    b.k -= g_.c0();
  }
  b.k = g_.k() < b.k ? g_.k()
                     : SnapToRows(std::min({b.k, most_beside(capacities_.l0a, b.m),
                                            most_beside(capacities_.l0b, b.n)}));
}

AscendC::tiling::Conv3DBackpropFilterTilingData Tiler::Encode(const Blocking& b,
                                                              int64_t input_elements) const {
  AscendC::tiling::Conv3DBackpropFilterTilingData data;
  data.params.totalL1Size = capacities_.l1;

  auto& t = data.dwTiling;
  EncodeGeometry(g_, t);
  t.al0Pbuffer = t.bl0Pbuffer = 2;
  t.cl0Pbuffer = b.l0c_buffers;
  t.al1Pbuffer = b.l1_a_buffers;
  t.bl1Pbuffer = b.l1_b_buffers;
  t.baseM = b.m;
  t.baseN = b.n;
  t.baseK = b.k;
  t.m0 = t.n0 = kFractalRows;
  t.k0 = g_.c0();
  t.stepM = b.step_m;
  t.stepN = b.step_n;
  t.stepKa = b.step_ka;
  t.stepKb = b.step_kb;
  t.iterateOrder = g_.m() > g_.n() ? 1 : 0;
  t.bl1Bound = input_elements;

  // A task is what L1 holds, in whole channel blocks and output rows, and all of the third axis.
  const auto whole = [](int64_t extent, int64_t unit) {
    return std::max(RoundDown(extent, unit), unit);
  };
  auto& task = data.basicBlockTiling;
  task.singleCoreM = split_ == Split::kNK ? g_.m() : b.step_m * b.m;
  task.singleCoreN = split_ == Split::kMK ? g_.n() : whole(b.step_n * b.n, g_.taps() * g_.c0());
  task.singleCoreK =
      split_ == Split::kMN ? g_.k() : whole(std::max(b.step_ka, b.step_kb) * b.k, g_.w.output);
  t.singleCoreDk = t.singleCoreGroup = t.singleCoreBatch = 1;
  t.singleCoreCout = task.singleCoreM;
  t.singleCoreCin = task.singleCoreN / g_.taps();
  t.singleCoreHo = task.singleCoreK / g_.w.output;
  return data;
}

}  // namespace tilebench::conv3d
