// Double lanes that read like plain numbers and give the same bits on every SIMD target, being
// built from IEEE's basic operations alone. Include it after <hwy/foreach_target.h>.
#if defined(TILEBENCH_DOUBLE_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEBENCH_DOUBLE_LANES_INL_H_
#undef TILEBENCH_DOUBLE_LANES_INL_H_
#else
#define TILEBENCH_DOUBLE_LANES_INL_H_
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "tilebench/tensor/rounding.h"

HWY_BEFORE_NAMESPACE();
namespace tilebench::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using DoubleTag = hn::CappedTag<double, 8>;
using Condition = hn::Mask<DoubleTag>;
constexpr DoubleTag kDoubles;
constexpr hn::RebindToUnsigned<DoubleTag> kDoubleBits;
constexpr int64_t kDoubleLanes = hn::MaxLanes(kDoubles);

// A plain number converts to this, and fills every lane.
struct Doubles {
  HWY_INLINE Doubles(hn::Vec<DoubleTag> values) : lanes(values) {}
  HWY_INLINE Doubles(double value) : lanes(hn::Set(kDoubles, value)) {}
  hn::Vec<DoubleTag> lanes;
};

HWY_INLINE Doubles operator-(Doubles a) { return hn::Neg(a.lanes); }
HWY_INLINE Doubles operator+(Doubles a, Doubles b) { return a.lanes + b.lanes; }
HWY_INLINE Doubles operator-(Doubles a, Doubles b) { return a.lanes - b.lanes; }
HWY_INLINE Doubles operator*(Doubles a, Doubles b) { return a.lanes * b.lanes; }
HWY_INLINE Doubles operator/(Doubles a, Doubles b) { return a.lanes / b.lanes; }
// There is no !=, since targets disagree on what it gives for a NaN.
HWY_INLINE Condition operator==(Doubles a, Doubles b) { return a.lanes == b.lanes; }
HWY_INLINE Condition operator<(Doubles a, Doubles b) { return a.lanes < b.lanes; }
HWY_INLINE Condition operator>(Doubles a, Doubles b) { return a.lanes > b.lanes; }
HWY_INLINE Condition operator<=(Doubles a, Doubles b) { return a.lanes <= b.lanes; }
HWY_INLINE Condition operator>=(Doubles a, Doubles b) { return a.lanes >= b.lanes; }

HWY_INLINE Doubles Choose(Condition condition, Doubles yes, Doubles no) {
  return hn::IfThenElse(condition, yes.lanes, no.lanes);
}
HWY_INLINE Condition IsNan(Doubles x) { return hn::Not(hn::Eq(x.lanes, x.lanes)); }
HWY_INLINE Doubles Magnitude(Doubles x) { return hn::Abs(x.lanes); }
HWY_INLINE Doubles WithSignOf(Doubles sign, Doubles x) { return hn::CopySign(x.lanes, sign.lanes); }
HWY_INLINE Doubles Root(Doubles x) { return hn::Sqrt(x.lanes); }
// A NaN stays.
HWY_INLINE Doubles Clamped(Doubles x, Doubles low, Doubles high) {
  return Choose(x < low, low, Choose(x > high, high, x));
}

// From here up, a double has no fraction; added to a smaller one, it rounds the fraction away.
constexpr double kFirstWithoutFraction = 0x1p52;
constexpr double kExponentBias = 1023;

// 2^exponent, for the exponent of a normal double.
HWY_INLINE Doubles TwoTo(Doubles exponent) {
  const Doubles in_low_bits = exponent + (kFirstWithoutFraction + kExponentBias);
  return hn::BitCast(kDoubles, hn::ShiftLeft<52>(hn::BitCast(kDoubleBits, in_low_bits.lanes)));
}

// The e of a normal double 1.f * 2^e.
HWY_INLINE Doubles ExponentOf(Doubles x) {
  const auto biased = hn::ShiftRight<52>(hn::BitCast(kDoubleBits, Magnitude(x).lanes));
  const Doubles in_low_bits =
      hn::Or(hn::BitCast(kDoubles, biased), hn::Set(kDoubles, kFirstWithoutFraction));
  return in_low_bits - (kFirstWithoutFraction + kExponentBias);
}

// RoundToInteger, lane by lane.
HWY_INLINE Doubles Whole(Doubles x, Rounding mode = Rounding::kNearestEven) {
  const Doubles size = Magnitude(x);
  const Doubles nearest = size + kFirstWithoutFraction - kFirstWithoutFraction;
  const Doubles below = Choose(nearest > size, nearest - 1, nearest);
  const Doubles above = Choose(nearest < size, nearest + 1, nearest);
  Doubles rounded = nearest;
  if (mode == Rounding::kNearestAway) rounded = Choose(size - below >= 0.5, above, below);
  if (mode == Rounding::kFloor) rounded = Choose(x < 0, above, below);
  if (mode == Rounding::kCeil) rounded = Choose(x > 0, above, below);
  if (mode == Rounding::kTrunc) rounded = below;
  if (mode == Rounding::kOdd) {
    const Doubles half = below / 2 + kFirstWithoutFraction - kFirstWithoutFraction;
    rounded = Choose(half * 2 == below, above, below);
  }
  return Choose(size < kFirstWithoutFraction, WithSignOf(x, rounded), x);
}

// Up to kDoubleLanes of the `left` values that remain. Other lanes load as 0.
HWY_INLINE Doubles LoadDoubles(const double* from, int64_t left) {
  if (left >= kDoubleLanes) return hn::LoadU(kDoubles, from);
  double padded[kDoubleLanes] = {};
  std::copy_n(from, left, padded);
  return hn::LoadU(kDoubles, padded);
}

HWY_INLINE void StoreDoubles(Doubles values, double* to, int64_t left) {
  if (left >= kDoubleLanes) return hn::StoreU(values.lanes, kDoubles, to);
  double padded[kDoubleLanes];
  hn::StoreU(values.lanes, kDoubles, padded);
  std::copy_n(padded, left, to);
}

// For what has no form in lanes.
HWY_INLINE Doubles LaneByLane(double (*function)(double, double), Doubles a, Doubles b) {
  double firsts[kDoubleLanes];
  double seconds[kDoubleLanes];
  hn::StoreU(a.lanes, kDoubles, firsts);
  hn::StoreU(b.lanes, kDoubles, seconds);
  for (int64_t i = 0; i < kDoubleLanes; ++i) firsts[i] = function(firsts[i], seconds[i]);
  return hn::LoadU(kDoubles, firsts);
}

}  // namespace tilebench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
