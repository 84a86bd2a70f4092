#include "tilebench/values/precision/detail/blocks.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilebench/values/precision/detail/scan_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilebench::precision::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// `count` is a multiple of the lane count.
template <typename Tag>
Extremes ExtremesOfVectors(Tag tag, const double* actual, const double* expected, size_t count) {
  auto errors = hn::Zero(tag);
  auto magnitudes = hn::Zero(tag);
  auto all_finite = hn::Eq(errors, errors);
  const auto infinity = hn::Inf(tag);
  for (size_t i = 0; i < count; i += hn::Lanes(tag)) {
    const auto wanted = hn::LoadU(tag, expected + i);
    const auto error = hn::Abs(hn::Sub(hn::LoadU(tag, actual + i), wanted));
    const auto magnitude = hn::Abs(wanted);
    const auto finite = hn::Lt(error, infinity);
    all_finite = hn::And(all_finite, finite);
    errors = hn::Max(errors, hn::IfThenElseZero(finite, error));
    magnitudes = hn::Max(magnitudes, hn::IfThenElseZero(hn::Lt(magnitude, infinity), magnitude));
  }
  return {hn::GetLane(hn::MaxOfLanes(tag, errors)), hn::GetLane(hn::MaxOfLanes(tag, magnitudes)),
          hn::AllTrue(tag, all_finite)};
}

Extremes ExtremesOf(const double* actual, const double* expected, size_t count) {
  const hn::ScalableTag<double> wide;
  const size_t whole = count - count % hn::Lanes(wide);
  Extremes extremes = ExtremesOfVectors(wide, actual, expected, whole);
  extremes.Merge(ExtremesOfVectors(hn::CappedTag<double, 1>(), actual + whole, expected + whole,
                                   count - whole));
  return extremes;
}

bool AllWithinOf(const double* actual, const double* expected, double share, const double* scales,
                 size_t count) {
  const hn::ScalableTag<double> tag;
  size_t i = 0;
  for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
    const auto error = hn::Abs(hn::Sub(hn::LoadU(tag, actual + i), hn::LoadU(tag, expected + i)));
    const auto limit = hn::Mul(hn::Set(tag, share), hn::LoadU(tag, scales + i));
    if (!hn::AllTrue(tag, hn::Le(error, limit))) return false;
  }
  while (i < count && std::abs(actual[i] - expected[i]) <= share * scales[i]) ++i;
  return i == count;
}

}  // namespace tilebench::precision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilebench::precision {

HWY_EXPORT(ExtremesOf);
HWY_EXPORT(AllWithinOf);

Extremes FindExtremes(std::span<const double> actual, std::span<const double> expected) {
  return HWY_DYNAMIC_DISPATCH(ExtremesOf)(actual.data(), expected.data(), actual.size());
}

bool AllWithin(std::span<const double> actual, std::span<const double> expected, double share,
               const double* scales) {
  return HWY_DYNAMIC_DISPATCH(AllWithinOf)(actual.data(), expected.data(), share, scales,
                                           actual.size());
}

}  // namespace tilebench::precision
#endif
