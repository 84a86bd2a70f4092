#include "tilebench/chip/emulator/detail/estimates.h"

#include <array>
#include <cmath>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilebench/chip/emulator/detail/estimates_simd.cpp"
#include <hwy/foreach_target.h>

#include "tilebench/tensor/double_lanes-inl.h"
#include "tilebench/tensor/float_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilebench::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
int64_t EstimateInLanes(const Estimate& /*estimate*/, std::byte* /*d*/, const std::byte* /*a*/,
                        int64_t /*count*/) {
  return 0;
}
#else
namespace {

// Twice the worst relative error of any estimate here. Their own bits may differ between targets.
constexpr double kErrorBound = 0x1p-36;

// Both polynomials interpolate at Chebyshev's points, and begin with the constant term.
// (exp(r) - 1) / r for |r| <= ln 2 / 2, to 4.7e-12.
constexpr double kExpTerms[] = {0x1.fffffffff61ddp-1,  0x1.fffffffffe062p-2, 0x1.5555557e7777ep-3,
                                0x1.55555565c7e0ep-5,  0x1.1110a6173845ep-7, 0x1.6c166bde96885p-10,
                                0x1.a17e052cd2c8fp-13, 0x1.a136bf03ec612p-16};
// From here on, erf rounds to 1 in float32.
constexpr double kErfLimit = 3.9375;
// erf(x) / x, in powers of x^2 - kErfLimit^2 / 2, to 6.1e-13.
constexpr double kErfTerms[] = {
    0x1.6fc14a09a6ae4p-2,  -0x1.7b0283ff0a97fp-6,  0x1.234d71a880d75p-9,  -0x1.ea1a6f121b596p-13,
    0x1.a4b0b1dc39de1p-16, -0x1.63bda55c91195p-19, 0x1.21de81d694c49p-22, -0x1.c0e6bf839794ap-26,
    0x1.47a9ef439ed5bp-29, -0x1.c11ccd271697ep-33, 0x1.2091af84664a7p-36, -0x1.5bf8a79f91e0cp-40,
    0x1.8ad1b8647dd40p-44, -0x1.a4a13f52ab4d3p-48, 0x1.a18c1ed87b2cdp-52, -0x1.8e94dc5bcf85cp-56,
    0x1.82fed60c06f0ep-60, -0x1.458394d51c576p-64, 0x1.6051213f07915p-69, -0x1.272e19a33a8c0p-73,
    0x1.0d6aec96e398ap-76, -0x1.6cd43b50311b6p-81};

HWY_INLINE Doubles Fma(Doubles a, Doubles b, Doubles c) {
  return hn::MulAdd(a.lanes, b.lanes, c.lanes);
}

// A NaN may give anything.
HWY_INLINE Doubles Within(Doubles x, double limit) {
  return hn::Min(hn::Max(x.lanes, Doubles(-limit).lanes), Doubles(limit).lanes);
}

// The even and the odd terms are summed side by side.
template <int kCount>
HWY_INLINE Doubles Polynomial(const double (&terms)[kCount], Doubles x) {
  const Doubles square = x * x;
  Doubles even = terms[kCount - 2];
  Doubles odd = terms[kCount - 1];
#pragma GCC unroll 16
  for (int i = kCount - 4; i >= 0; i -= 2) {
    even = Fma(even, square, terms[i]);
    odd = Fma(odd, square, terms[i + 1]);
  }
  return Fma(odd, x, even);
}

// exp(x) + offset, where the offset is 0 or +-1. Beyond 700 in size, x counts as that.
template <int kOffset>
HWY_INLINE Doubles ExpPlus(Doubles x) {
  constexpr double kRounder = kFirstWithoutFraction + kExponentBias;
  x = Within(x, 700);
  const Doubles biased = Fma(x, std::numbers::log2e, kRounder);
  const Doubles rest = Fma(biased - kRounder, -std::numbers::ln2, x);
  const Doubles power =
      hn::BitCast(kDoubles, hn::ShiftLeft<52>(hn::BitCast(kDoubleBits, biased.lanes)));
  return Fma(power * rest, Polynomial(kExpTerms, rest), kOffset == 0 ? power : power + kOffset);
}

// Infinite where the exact path has a special case.
HWY_INLINE Doubles Logarithm(Doubles x) {
  // atanh(s) / s, in powers of s^2 <= 0.03, to 4e-14.
  static constexpr double kTerms[] = {1,       1.0 / 3,  1.0 / 5,  1.0 / 7,
                                      1.0 / 9, 1.0 / 11, 1.0 / 13, 1.0 / 15};
  const Doubles twos = ExponentOf(x * std::numbers::sqrt2);
  const Doubles fraction = x * TwoTo(-twos);
  const Doubles ratio = (fraction - 1) / (fraction + 1);
  const Doubles result =
      Fma(twos, std::numbers::ln2, 2 * ratio * Polynomial(kTerms, ratio * ratio));
  return Choose(hn::And(x > 0, x < HUGE_VAL), result, HUGE_VAL);
}

// The formulas are those of the exact path.
template <Estimated kFunction>
HWY_INLINE Doubles ValueOf(Doubles x, Doubles b) {
  using enum Estimated;
  if constexpr (kFunction == kExp) {
    return ExpPlus<0>(x);
  } else if constexpr (kFunction == kLn) {
    return Logarithm(x);
  } else if constexpr (kFunction == kErf) {
    x = Within(x, kErfLimit);
    return x * Polynomial(kErfTerms, Fma(x, x, -kErfLimit * kErfLimit / 2));
  } else if constexpr (kFunction == kTanh) {
    const Doubles shrunk = ExpPlus<-1>(-2 * Magnitude(x));
    return WithSignOf(x, shrunk / (shrunk + 2));
  } else if constexpr (kFunction == kSigmoid) {
    return 1 / ExpPlus<1>(-x);
  } else if constexpr (kFunction == kGelu) {
    constexpr double kTwiceRootOfTwoOverPi = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    return x / ExpPlus<1>(-kTwiceRootOfTwoOverPi * (x + 0.044715 * x * x * x));
  } else {
    return x / ExpPlus<1>(-x * b);
  }
}

// Writes kLanes estimates.
template <Estimated kFunction>
HWY_INLINE void EstimateLanes(Floats x, Doubles b, double* estimates) {
  const hn::Half<FloatTag> half;
  const Doubles lower = ValueOf<kFunction>(hn::PromoteTo(kDoubles, hn::LowerHalf(half, x)), b);
  const Doubles upper = ValueOf<kFunction>(hn::PromoteTo(kDoubles, hn::UpperHalf(half, x)), b);
  hn::Store(lower.lanes, kDoubles, estimates);
  hn::Store(upper.lanes, kDoubles, estimates + kLanes / 2);
}

// Gives the estimates as floats that round to the right kType, and says whether that is certain.
// An infinite estimate never is, since one end of its bound is a NaN.
template <DType kType>
HWY_INLINE bool Settle(Floats x, const double* estimates, Floats& result) {
  const hn::Half<FloatTag> half;
  const Doubles lower = hn::Load(kDoubles, estimates);
  const Doubles upper = hn::Load(kDoubles, estimates + kLanes / 2);
  const Floats outer =
      hn::Combine(kFloats, hn::DemoteTo(half, Fma(upper, kErrorBound, upper).lanes),
                  hn::DemoteTo(half, Fma(lower, kErrorBound, lower).lanes));
  const Floats inner =
      hn::Combine(kFloats, hn::DemoteTo(half, Fma(upper, -kErrorBound, upper).lanes),
                  hn::DemoteTo(half, Fma(lower, -kErrorBound, lower).lanes));
  auto certain = inner == outer;
  if constexpr (kType != DType::kFloat32) {
    // Rounding twice goes wrong only if the float lies halfway.
    const Floats step = hn::Abs(outer) * hn::Set(kFloats, 0x1p-22F) + hn::Set(kFloats, 0x1p-149F);
    certain = hn::And(certain, hn::Or(hn::IsInf(outer), RoundLanes<kType>(outer - step) ==
                                                            RoundLanes<kType>(outer + step)));
  }
  const auto is_nan = hn::Not(hn::Eq(x, x));
  result = hn::IfThenElse(is_nan, x, outer);
  return hn::AllTrue(kFloats, hn::Or(certain, is_nan));
}

template <Estimated kFunction, DType kType>
int64_t EstimateRun(double b, std::byte* d, const std::byte* a, int64_t count) {
  // Two short loops overlap their turns better than one long one.
  constexpr int64_t kBatch = 128;
  HWY_ALIGN double estimates[kBatch];
  Floats result;
  const int64_t whole = count & -kLanes;
  for (int64_t first = 0; first < whole; first += kBatch) {
    const int64_t end = std::min(first + kBatch, whole);
    for (int64_t i = first; i < end; i += kLanes) {
      EstimateLanes<kFunction>(LoadLanes<kType>(a, i), b, estimates + (i - first));
    }
    for (int64_t i = first; i < end; i += kLanes) {
      if (!Settle<kType>(LoadLanes<kType>(a, i), estimates + (i - first), result)) return i;
      StoreLanes<kType>(result, d, i);
    }
  }
  if (whole == count) return count;
  const Floats rest = LoadSomeLanes<kType>(a, whole, count - whole);
  EstimateLanes<kFunction>(rest, b, estimates);
  if (!Settle<kType>(rest, estimates, result)) return whole;
  StoreSomeLanes<kType>(result, d, whole, count - whole);
  return count;
}

template <DType kType>
int64_t EstimateAs(const Estimate& estimate, std::byte* d, const std::byte* a, int64_t count) {
  using enum Estimated;
  constexpr std::array kRuns = {EstimateRun<kExp, kType>,     EstimateRun<kLn, kType>,
                                EstimateRun<kErf, kType>,     EstimateRun<kTanh, kType>,
                                EstimateRun<kSigmoid, kType>, EstimateRun<kGelu, kType>,
                                EstimateRun<kSwish, kType>};
  return kRuns[static_cast<int>(estimate.function)](estimate.b, d, a, count);
}

}  // namespace

int64_t EstimateInLanes(const Estimate& estimate, std::byte* d, const std::byte* a, int64_t count) {
  using enum DType;
  if (!std::isfinite(estimate.b)) return 0;
  if (estimate.dtype == kFloat32) return EstimateAs<kFloat32>(estimate, d, a, count);
  if (estimate.dtype == kFloat16) return EstimateAs<kFloat16>(estimate, d, a, count);
  return estimate.dtype == kBfloat16 ? EstimateAs<kBfloat16>(estimate, d, a, count) : 0;
}
#endif

}  // namespace tilebench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilebench {

HWY_EXPORT(EstimateInLanes);

int64_t EstimateLeading(const Estimate& estimate, std::byte* d, const std::byte* a, int64_t count) {
  return HWY_DYNAMIC_DISPATCH(EstimateInLanes)(estimate, d, a, count);
}

}  // namespace tilebench
#endif
