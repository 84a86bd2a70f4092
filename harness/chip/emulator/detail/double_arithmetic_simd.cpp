#include "tilebench/chip/emulator/detail/double_arithmetic.h"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilebench/chip/emulator/detail/double_arithmetic_simd.cpp"
#include <hwy/foreach_target.h>

#include "tilebench/chip/emulator/detail/portable_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilebench::HWY_NAMESPACE {
namespace {

HWY_INLINE Doubles Rectified(Doubles x) { return Choose(x <= 0, 0, x); }

HWY_INLINE Doubles ResultOf(VectorOp op, Doubles d, Doubles a, Doubles b) {
  using enum VectorOp;
  // clang-format off
  switch (op) {
    case kAbs:           return Magnitude(a);
    case kNeg:           return -a;
    case kRelu:          return Rectified(a);
    case kExp:           return Exp(a);
    case kLn:            return Log(a);
    case kSqrt:          return Root(a);
    case kRsqrt:         return 1 / Root(a);
    case kReciprocal:    return 1 / a;
    case kAdd:           return a + b;
    case kSub:           return a - b;
    case kMul:           return a * b;
    case kDiv:           return a / b;
    case kMax:           return Choose(hn::Or(IsNan(b), a < b), b, a);
    case kMin:           return Choose(hn::Or(IsNan(b), b < a), b, a);
    case kLeakyRelu:     return Choose(a < 0, a * b, a);
    case kAddRelu:       return Rectified(a + b);
    case kSubRelu:       return Rectified(a - b);
    case kMulAddDst:     return a * b + d;
    case kMulDstAdd:     return a * d + b;
    case kMulDstAddRelu: return Rectified(a * d + b);
    default:             return a;
  }
  // clang-format on
}

Doubles Logistic(Doubles x) { return 1 / (1 + Exp(-x)); }

Doubles AreaSine(Doubles x) {
  const Doubles size = Magnitude(x);
  const Doubles area = Log1p(size + size * size / (1 + Root(1 + size * size)));
  return Choose(size == HUGE_VAL, x, WithSignOf(x, area));
}

Doubles HyperbolicTangent(Doubles x) {
  const Doubles shrunk = Expm1(-2 * Magnitude(x));
  return WithSignOf(x, shrunk / (shrunk + 2));
}

// The approximation by tanh, which is the vendor's.
Doubles TanhGelu(Doubles x) {
  constexpr double kTwiceRootOfTwoOverPi = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x * Logistic(kTwiceRootOfTwoOverPi * (x + 0.044715 * x * x * x));
}

// The vendor's approximation of erf by a parabola.
Doubles QuadraticGelu(Doubles x) {
  constexpr double kVertex = 1.769;
  const Doubles before_vertex = Clamped(Magnitude(0.7071 * x), 0, kVertex) - kVertex;
  return x * (WithSignOf(x, 0.5 - 0.1444 * before_vertex * before_vertex) + 0.5);
}

// An infinity outweighs a NaN, as in C's hypot.
Doubles Hypotenuse(Doubles a, Doubles b) {
  return Choose(hn::Or(Magnitude(a) == HUGE_VAL, Magnitude(b) == HUGE_VAL), HUGE_VAL,
                Root(a * a + b * b));
}

// With the special cases of C's pow.
Doubles Raised(Doubles base, Doubles exponent) {
  const Doubles size = Choose(Magnitude(base) == 1, 1, Exp(exponent * Log(Magnitude(base))));
  const Condition is_odd = Magnitude(exponent - 2 * Whole(exponent / 2)) == 1;
  const Condition is_complex =
      hn::AndNot(exponent == Whole(exponent), hn::And(-HUGE_VAL < base, base < 0));
  return Choose(hn::Or(exponent == 0, base == 1), 1,
                Choose(is_complex, NAN, Choose(is_odd, WithSignOf(base, size), size)));
}

// The vendor's formula, in float32. It loses digits as the quotient grows.
double Remainder(double a, double b) {
  const double quotient = std::trunc(static_cast<float>(a / b));
  return a - static_cast<float>(quotient * b);
}
// The start of the series of exp(x): 1 and that many terms.
double ExpSeries(double x, double terms) {
  double sum = 1;
  for (int term = terms >= 1 && terms <= UINT8_MAX ? static_cast<int>(terms) : 0; term > 0;
       --term) {
    sum = 1 + sum * x / term;
  }
  return sum;
}
double ExclusiveOr(double a, double b) {
  return static_cast<double>(std::llrint(a) ^ std::llrint(b));
}

HWY_INLINE Doubles ResultOf(Routine routine, Doubles a, Doubles b) {
  using enum Routine;
  // clang-format off
  switch (routine) {
    case kFloor:   return Whole(a, Rounding::kFloor);
    case kCeil:    return Whole(a, Rounding::kCeil);
    case kTrunc:   return Whole(a, Rounding::kTrunc);
    case kRound:   return Whole(a);
    case kFrac:    return a - Whole(a, Rounding::kTrunc);
    case kSign:    return Choose(a > 0, 1, Choose(a < 0, -1, 0));
    case kLog2:    return Log(a) / std::numbers::ln2;
    case kLog10:   return Log(a) / std::numbers::ln10;
    case kSin:     return Sin(a);
    case kCos:     return Cos(a);
    case kTan:     return Sin(a) / Cos(a);
    case kAsin:    return Atan(a / Root((1 - a) * (1 + a)));
    case kAcos:    return 2 * Atan(Root((1 - a) / (1 + a)));
    case kAtan:    return Atan(a);
    case kSinh:    return (Expm1(a) - Expm1(-a)) / 2;
    case kCosh:    return (Exp(a) + Exp(-a)) / 2;
    case kTanh:    return HyperbolicTangent(a);
    case kAsinh:   return AreaSine(a);
    case kAcosh:   return Choose(a < 1, NAN, AreaSine(Root((a - 1) * (a + 1))));
    case kAtanh:   return (Log1p(a) - Log1p(-a)) / 2;
    case kErf:     return Erf(a);
    case kErfc:    return Erfc(a);
    case kSigmoid: return Logistic(a);
    case kGelu:    return TanhGelu(a);
    case kFasterGeluV2: return QuadraticGelu(a);
    case kRelu:    return Rectified(a);
    case kExpSeries: return Exp(Whole(a, Rounding::kFloor)) *
                            LaneByLane(ExpSeries, a - Whole(a, Rounding::kFloor), b);
    case kSwish:   return a * Logistic(a * b);
    case kPower:   return Raised(a, b);
    case kHypot:   return Hypotenuse(a, b);
    case kFmod:    return LaneByLane(Remainder, a, b);
    case kXor:     return LaneByLane(ExclusiveOr, a, b);
  }
  // clang-format on
  return a;
}

}  // namespace

void CombineInLanes(VectorOp op, double* d, const double* a, const double* b, int64_t count) {
  for (int64_t i = 0; i < count; i += kDoubleLanes) {
    const int64_t left = count - i;
    StoreDoubles(
        ResultOf(op, LoadDoubles(d + i, left), LoadDoubles(a + i, left), LoadDoubles(b + i, left)),
        d + i, left);
  }
}

void EvaluateInLanes(Routine routine, double* d, const double* a, const double* b, int64_t count) {
  // Of one base above 1, as in a softmax, Raised needs one logarithm and has no special case.
  if (routine == Routine::kPower && count > 0 && a[0] > 1 && a[0] < HUGE_VAL &&
      std::memcmp(a, a + 1, (count - 1) * sizeof(double)) == 0) {
    const Doubles logarithm = Log(a[0]);
    for (int64_t i = 0; i < count; i += kDoubleLanes) {
      StoreDoubles(Exp(LoadDoubles(b + i, count - i) * logarithm), d + i, count - i);
    }
    return;
  }
  for (int64_t i = 0; i < count; i += kDoubleLanes) {
    const int64_t left = count - i;
    StoreDoubles(ResultOf(routine, LoadDoubles(a + i, left), LoadDoubles(b + i, left)), d + i,
                 left);
  }
}

}  // namespace tilebench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilebench {

HWY_EXPORT(CombineInLanes);
HWY_EXPORT(EvaluateInLanes);

void CombineDoubles(VectorOp op, double* d, const double* a, const double* b, int64_t count) {
  HWY_DYNAMIC_DISPATCH(CombineInLanes)(op, d, a, b, count);
}

void EvaluateDoubles(Routine routine, double* d, const double* a, const double* b, int64_t count) {
  HWY_DYNAMIC_DISPATCH(EvaluateInLanes)(routine, d, a, b, count);
}

}  // namespace tilebench
#endif
