#include "tilebench/tensor/detail/random.h"

#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilebench/tensor/detail/random_simd.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilebench::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Ints = hn::RebindToSigned<Floats>;
using Words = hn::RebindToUnsigned<Floats>;
using FloatVector = hn::Vec<Floats>;

HWY_INLINE FloatVector All(float value) { return hn::Set(Floats(), value); }

// Uniform on [-1, 1], from the counters first, first + 1... The mixer is Chris Wellons's triple32
// (https://nullprogram.com/blog/2018/07/31/), with half of the key added before each of two rounds.
HWY_INLINE FloatVector Signed(uint64_t key, uint32_t first) {
  const Words words;
  auto x = hn::Add(hn::Iota(words, 0), hn::Set(words, first + static_cast<uint32_t>(key)));
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<17>(x)), hn::Set(words, 0xED5AD4BB));
  x = hn::Add(x, hn::Set(words, static_cast<uint32_t>(key >> 32)));
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<11>(x)), hn::Set(words, 0xAC4C1B51));
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<15>(x)), hn::Set(words, 0x31848BAB));
  x = hn::Or(hn::Xor(x, hn::ShiftRight<14>(x)), hn::Set(words, 1));  // odd: symmetric, never 0
  return hn::Mul(hn::ConvertTo(Floats(), hn::BitCast(Ints(), x)), All(0x1p-31F));
}

// c1 x + c3 x^3 + ... + c9 x^9. Not MulAdd, which fuses on some targets only.
HWY_INLINE FloatVector OddSeries(FloatVector x, const std::array<float, 5>& coefficients) {
  FloatVector sum = All(coefficients[4]);
  for (int i = 3; i >= 0; --i) sum = hn::Add(hn::Mul(sum, hn::Mul(x, x)), All(coefficients[i]));
  return hn::Mul(sum, x);
}

// For normal x > 0. With x = m 2^e and m near 1, ln x = e ln 2 + 2 atanh((m - 1) / (m + 1)).
HWY_INLINE FloatVector Log(FloatVector x) {
  const auto bits = hn::BitCast(Ints(), x);
  const auto e = hn::ShiftRight<23>(hn::Sub(bits, hn::BitCast(Ints(), All(0.70710678F))));
  const FloatVector m = hn::BitCast(Floats(), hn::Sub(bits, hn::ShiftLeft<23>(e)));
  const FloatVector s = hn::Div(hn::Sub(m, All(1)), hn::Add(m, All(1)));
  return hn::Add(hn::Mul(hn::ConvertTo(Floats(), e), All(std::numbers::ln2_v<float>)),
                 OddSeries(s, {2, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9}));
}

void Uniform(uint64_t key, float scale, float offset, RandomBatch& batch) {
  for (size_t i = 0; i < batch.size(); i += hn::Lanes(Floats())) {
    hn::StoreU(hn::Add(hn::Mul(Signed(key, i), All(scale)), All(offset)), Floats(), &batch[i]);
  }
}

void Integers(uint64_t key, float bound, RandomBatch& batch) {
  const FloatVector rounder = All(0x1.8p23F);  // adding it leaves no fraction, and no negative zero
  for (size_t i = 0; i < batch.size(); i += hn::Lanes(Floats())) {
    const FloatVector spread = hn::Mul(Signed(key, i), All(bound + 0.5F));
    const FloatVector whole = hn::Sub(hn::Add(spread, rounder), rounder);
    hn::StoreU(hn::Clamp(whole, All(0 - bound), All(bound)), Floats(), &batch[i]);
  }
}

// Box-Muller. The sine over half a turn has the distribution that it has over a whole one.
void Normal(uint64_t key, RandomBatch& batch) {
  for (size_t i = 0; i < batch.size(); i += hn::Lanes(Floats())) {
    const FloatVector radius = hn::Sqrt(hn::Mul(All(-2), Log(hn::Abs(Signed(key, i)))));
    const FloatVector angle =
        hn::Mul(Signed(key, batch.size() + i), All(std::numbers::pi_v<float> / 2));
    const FloatVector sine =
        OddSeries(angle, {1, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880});
    hn::StoreU(hn::Mul(radius, sine), Floats(), &batch[i]);
  }
}

}  // namespace tilebench::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilebench::detail {

HWY_EXPORT(Uniform);
HWY_EXPORT(Integers);
HWY_EXPORT(Normal);

void DrawUniform(uint64_t key, float scale, float offset, RandomBatch& batch) {
  HWY_DYNAMIC_DISPATCH(Uniform)(key, scale, offset, batch);
}

void DrawIntegers(uint64_t key, float bound, RandomBatch& batch) {
  HWY_DYNAMIC_DISPATCH(Integers)(key, bound, batch);
}

void DrawNormal(uint64_t key, RandomBatch& batch) { HWY_DYNAMIC_DISPATCH(Normal)(key, batch); }

}  // namespace tilebench::detail
#endif
