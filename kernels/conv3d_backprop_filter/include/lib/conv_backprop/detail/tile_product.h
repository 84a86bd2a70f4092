#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "kernel_operator.h"
#include "lib/conv_backprop/detail/operand.h"

namespace ConvBackpropApi::detail {

// A task, relative to the two tensors. Its K runs through the output positions of plane after
// plane: those at `depths` of the first batch entry, then those of the second, and so on.
struct Product {
  Share m;  // channels of dy
  Share n;
  Share k;
  Share depths = {0, 1};
  int64_t depth_shift = 0;  // output plane d meets plane d * strideD + depth_shift of x
  // Where channel 0 of the first plane would be, in elements. It may lie before the tensor.
  int64_t dy_origin = 0;
  int64_t x_origin = 0;
};

// Sums one base-block tile of a Product over all of its K, in L0C.
template <typename T>
class TileProduct {
 public:
  __aicore__ void Init(AscendC::TPipe& pipe, const TConv3DBpFilterTiling& t, bool cut_width) {
    t_ = &t;
    cut_width_ = cut_width;
    const int64_t k = RoundUp(t.baseK, kFractal);
    a_.Init(pipe, t.al1Pbuffer, int64_t{t.stepM} * t.baseM * t.stepKa * t.baseK, t.al0Pbuffer,
            t.baseM * k);
    b_.Init(pipe, t.bl1Pbuffer, t.bl1Bound, t.bl0Pbuffer, RoundUp(t.baseN, kFractal) * k);
  }

  __aicore__ void Begin(const AscendC::GlobalTensor<T>& x, const AscendC::GlobalTensor<T>& dy,
                        const Product& product) {
    x_ = x;
    dy_ = dy;
    p_ = product;
    a_holds_ = b_holds_ = {};
  }

  // `m` is in whole fractals, and so may pass the product's last channel.
  __aicore__ void Compute(const AscendC::LocalTensor<float>& tile, Share m, Share n) {
    if (p_.k.size() == 0) {
      a_.LoadZeros();
      b_.LoadZeros();
      Multiply(tile, m, n, {0, 1}, true);
    }
    // L1 is filled afresh for each segment of K: a plane, or with the width cut, an output row.
    const int64_t area = int64_t{t_->ho} * t_->wo;
    const int64_t period = cut_width_ ? t_->wo : area;
    Plane plane;
    int64_t segment_end = RoundDown(p_.k.begin, period);
    for (int64_t k = p_.k.begin; k < p_.k.end;) {
      if (k >= plane.k.end) plane = PlaneAt(k);
      segment_end += period;
      const int64_t end = std::min(segment_end, p_.k.end) - plane.k.begin;
      int64_t a_end = 0;  // of the positions that L1 holds
      int64_t b_end = 0;
      while (k - plane.k.begin < end) {
        const Share positions = RunFrom(k - plane.k.begin, t_->baseK, end);
        if (positions.begin >= a_end) {
          a_end = std::min(positions.begin + t_->stepKa * t_->baseK, end);
          LoadA(plane, {positions.begin, a_end}, m);
        }
        if (positions.begin >= b_end) {
          b_end = std::min(positions.begin + t_->stepKb * t_->baseK, end);
          LoadB(plane, {positions.begin, b_end}, n);
        }
        Multiply(tile, m, n, positions, k == p_.k.begin);
        k += positions.size();
      }
    }
  }

  __aicore__ void End() {
    a_.Release();
    b_.Release();
  }

 private:
  static constexpr int64_t kC0 = kBlockBytes / sizeof(T);

  // An output plane's part of K, and where it and the plane of x that it meets begin, in elements.
  struct Plane {
    Share k;
    int64_t dy_origin = 0;
    int64_t x_origin = 0;
  };

  __aicore__ Plane PlaneAt(int64_t k) const {
    const int64_t area = int64_t{t_->ho} * t_->wo;
    const int64_t plane = k / area;
    const int64_t entry = plane / p_.depths.size();
    const int64_t depth = p_.depths.begin + plane - entry * p_.depths.size();
    const int64_t dy_index = entry * t_->dout + depth;
    const int64_t x_index = entry * t_->di + depth * t_->strideD + p_.depth_shift;
    return {.k = {plane * area, (plane + 1) * area},
            .dy_origin = p_.dy_origin + dy_index * t_->group * RoundUp(t_->cout, kC0) * area,
            .x_origin = p_.x_origin + x_index * t_->group * t_->cin1G * t_->hi * t_->wi * kC0};
  }

  // If one buffer holds all of K, it takes the whole step of tiles around `tile` and is kept for
  // them: `held` remembers which. Returns what must be loaded, which may be nothing.
  __aicore__ Share ToLoad(Share tile, Share whole, int64_t step, Share positions,
                          Share& held) const {
    if (positions.size() < p_.k.size()) return tile;
    if (held.begin <= tile.begin && tile.begin < held.end) return {};
    held = RunFrom(whole.begin + RoundDown(tile.begin - whole.begin, step), step, whole.end);
    return held;
  }

  __aicore__ void LoadA(const Plane& plane, Share positions, Share tile) {
    const Share m = ToLoad(tile, {p_.m.begin, RoundUp(p_.m.end, kFractal)}, t_->stepM * t_->baseM,
                           positions, a_holds_);
    if (m.size() == 0) return;
    // In float32, a fractal of M spans two channel blocks, and dy may lack the second.
    const Share blocks = {m.begin / kC0, CeilDiv(std::min(m.end, p_.m.end), kC0)};
    const InputWindow window = {
        .channel_blocks = blocks,
        .h = {.extent = 1, .count = 1},
        .w = {.extent = positions.size(), .count = positions.size(), .first = positions.begin},
        .first_position = positions.begin,
        .first_column = m.begin};
    a_.Load(dy_, plane.dy_origin, 1, plane.k.size(), window, m.end / kC0 - blocks.end);
  }

  __aicore__ void LoadB(const Plane& plane, Share positions, Share tile) {
    const Share n = ToLoad(tile, p_.n, t_->stepN * t_->baseN, positions, b_holds_);
    if (n.size() == 0) return;
    if (n.begin != boxed_.begin || n.end != boxed_.end) {
      boxed_ = n;
      box_ = BoxOfColumns(*t_, n);
    }
    b_.Load(x_, plane.x_origin, t_->hi, t_->wi, WindowOf(*t_, positions, box_));
  }

  __aicore__ void Multiply(const AscendC::LocalTensor<float>& tile, Share m, Share n,
                           Share positions, bool first) {
    AscendC::LocalTensor<T> a = a_.Unfold(positions, m);
    AscendC::LocalTensor<T> b = b_.Unfold(positions, n);
    AscendC::MmadParams params;
    params.m = m.size();
    params.n = n.size();
    params.k = positions.size();
    params.cmatrixInitVal = first;
    // Before the 950, a transposed A has its K in sixteens.
    params.kDirectionAlign = std::is_same_v<T, float> && !AscendC::lowering::KeepsL0aInNz();
    AscendC::Mmad(tile, a, b, params);
    if (m.size() / kFractal * (n.size() / kFractal) < kLeastOrderedFractals) {
      AscendC::PipeBarrier<PIPE_M>();
    }
    a_.Free(a);
    b_.Free(b);
  }

  const TConv3DBpFilterTiling* t_ = nullptr;
  bool cut_width_ = false;
  AscendC::GlobalTensor<T> x_;
  AscendC::GlobalTensor<T> dy_;
  Product p_;
  Operand<T, AscendC::TPosition::A1, AscendC::TPosition::A2> a_;
  Operand<T, AscendC::TPosition::B1, AscendC::TPosition::B2> b_;
  Share a_holds_;
  Share b_holds_;
  Share boxed_;  // the columns that box_ was found for
  ColumnBox box_;
};

}  // namespace ConvBackpropApi::detail
