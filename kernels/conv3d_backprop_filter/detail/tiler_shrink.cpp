// What the vendor's tiler does when the first block does not fit even single-buffered. The steps,
// faults included, are kept as they are, since any change would alter answers that do fit. Callers
// check the result.

#include <algorithm>

#include "kernels/conv3d_backprop_filter/detail/tiler.h"

namespace tilebench::conv3d {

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

}  // namespace tilebench::conv3d
