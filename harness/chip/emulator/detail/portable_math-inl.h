// Functions built from IEEE's basic operations alone, since C libraries differ in their last bits.
// For arguments in float32's range, each is good to a few units in a double's last place.
// Include it after <hwy/foreach_target.h>.
#if defined(TILEBENCH_PORTABLE_MATH_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEBENCH_PORTABLE_MATH_INL_H_
#undef TILEBENCH_PORTABLE_MATH_INL_H_
#else
#define TILEBENCH_PORTABLE_MATH_INL_H_
#endif

#include <cmath>
#include <numbers>

#include "tilebench/tensor/double_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilebench::HWY_NAMESPACE {

constexpr double kQuarterTurn = std::numbers::pi / 2;

inline Doubles Exp(Doubles x) {
  // ln 2 in two parts; the first has few enough bits for its multiples to be exact.
  constexpr double kLn2High = 0x1.62e42fee00000p-1;
  constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
  x = Clamped(x, -800, 800);
  const Doubles twos = Whole(x * std::numbers::log2e);
  const Doubles rest = x - twos * kLn2High - twos * kLn2Low;
  Doubles series = 1;
#pragma GCC unroll 13
  for (int term = 13; term > 0; --term) series = 1 + series * (rest * (1.0 / term));
  // In two steps, as 2^twos may be beyond a double.
  const Doubles half = Whole(twos / 2);
  return series * TwoTo(half) * TwoTo(twos - half);
}

inline Doubles Log(Doubles x) {
  // x = fraction * 2^twos, with the fraction near 1.
  Doubles twos = ExponentOf(x);
  twos = Choose(x * TwoTo(-twos) < std::numbers::sqrt2, twos, twos + 1);
  const Doubles fraction = x * TwoTo(-twos);
  // ln f = 2 atanh((f - 1) / (f + 1))
  const Doubles ratio = (fraction - 1) / (fraction + 1);
  Doubles series = 0;
#pragma GCC unroll 11
  for (int term = 21; term > 0; term -= 2) series = series * (ratio * ratio) + 1.0 / term;
  const Doubles ordinary = twos * std::numbers::ln2 + 2 * ratio * series;
  return Choose(x > 0, Choose(x == HUGE_VAL, x, ordinary), Choose(x == 0, -HUGE_VAL, NAN));
}

// Kahan's corrections: in these two, a ratio cancels the error of rounding near 1.
inline Doubles Expm1(Doubles x) {
  const Doubles grown = Exp(x);
  return Choose(grown == 1, x, Choose(Magnitude(x) > 1, grown - 1, (grown - 1) * x / Log(grown)));
}

inline Doubles Log1p(Doubles x) {
  const Doubles sum = 1 + x;
  const Doubles logarithm = Log(sum);
  return Choose(sum == 1, x, Choose(Magnitude(x) >= 1, logarithm, logarithm * x / (sum - 1)));
}

// sin(x + quarter_turns * pi / 2). Past 2^30 or so, it loses digits.
inline Doubles TurnedSine(Doubles x, int quarter_turns) {
  constexpr double kQuarterTurnRest = 0x1.1a62633145c07p-54;  // what kQuarterTurn lacks of pi / 2
  const auto within_reach = [](double angle, double turn) {
    return std::abs(angle) > 0x1p50 ? std::fmod(angle, turn) : angle;
  };
  const auto less_turns = [](double angle, double turns) {
    return std::fma(-turns, kQuarterTurn, angle);
  };
  x = LaneByLane(within_reach, x, 4 * kQuarterTurn);
  const Doubles turns = Whole(x / kQuarterTurn);
  const Doubles rest = LaneByLane(less_turns, x, turns) - turns * kQuarterTurnRest;
  const Doubles all_turns = turns + quarter_turns;
  const Doubles quadrant = all_turns - 4 * Whole(all_turns / 4, Rounding::kFloor);
  const Condition is_sine = hn::Or(quadrant == 0, quadrant == 2);
  Doubles series = 1;
  for (int power = 18; power > 1; power -= 2) {
    series = 1 - series * rest * rest / Choose(is_sine, (power + 1) * power, power * (power - 1));
  }
  return Choose(quadrant < 2, series, -series) * Choose(is_sine, rest, 1);
}

inline Doubles Sin(Doubles x) { return TurnedSine(x, 0); }
inline Doubles Cos(Doubles x) { return TurnedSine(x, 1); }

inline Doubles Atan(Doubles x) {
  const Condition is_steep = Magnitude(x) > 1;
  Doubles slope = Choose(is_steep, 1 / x, x);
  // Halving the angle twice leaves under 0.2.
  for (int halving = 0; halving < 2; ++halving) slope = slope / (1 + Root(1 + slope * slope));
  Doubles series = 0;
  for (int term = 23; term > 0; term -= 2) series = 1.0 / term - series * (slope * slope);
  const Doubles angle = 4 * slope * series;
  return Choose(is_steep, WithSignOf(x, kQuarterTurn) - angle, angle);
}

// Below this in magnitude, erf is a series; above it, erfc is a continued fraction.
constexpr double kErfSeriesLimit = 2;

inline Doubles ErfBySeries(Doubles x) {
  Doubles series = 1;
  for (int term = 65; term > 1; term -= 2) series = 1 + series * (2 * x * x * (1.0 / term));
  return 2 * std::numbers::inv_sqrtpi * x * Exp(-x * x) * series;
}

inline Doubles ErfcByFraction(Doubles x) {
  Doubles fraction = x;
  for (int term = 60; term > 0; --term) fraction = x + term / 2.0 / fraction;
  return std::numbers::inv_sqrtpi * Exp(-x * x) / fraction;
}

inline Doubles Erf(Doubles x) {
  const Condition is_near = Magnitude(x) < kErfSeriesLimit;
  if (hn::AllTrue(kDoubles, is_near)) return ErfBySeries(x);
  return Choose(is_near, ErfBySeries(x), WithSignOf(x, 1 - ErfcByFraction(Magnitude(x))));
}

// Good to 13 digits.
inline Doubles Erfc(Doubles x) {
  return Choose(x < kErfSeriesLimit, 1 - Erf(x), ErfcByFraction(x));
}

}  // namespace tilebench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
