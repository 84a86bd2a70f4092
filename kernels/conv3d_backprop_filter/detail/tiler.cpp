#include "kernels/conv3d_backprop_filter/detail/tiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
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

}  // namespace tilebench::conv3d
