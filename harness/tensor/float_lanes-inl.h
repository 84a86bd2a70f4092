// Float lanes that give the same bits on every SIMD target. Highway compiles a source once per
// target, so this header has its toggling guard. Include it after <hwy/foreach_target.h>.
#if defined(TILEBENCH_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEBENCH_LANES_INL_H_
#undef TILEBENCH_LANES_INL_H_
#else
#define TILEBENCH_LANES_INL_H_
#endif

#include <hwy/highway.h>

#include <cmath>
#include <cstring>

#include "tilebench/tensor/dtype.h"
#include "tilebench/tensor/float_bits.h"

// Below AVX2, Highway neither fuses MulAdd nor converts float16 infinities and NaNs correctly.
#undef TILEBENCH_WIDE_X86
#define TILEBENCH_WIDE_X86 (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2)

HWY_BEFORE_NAMESPACE();
namespace tilebench::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// At most a fractal's row, so that 16 is a multiple of the lane count.
using FloatTag = hn::CappedTag<float, 16>;
using Floats = hn::Vec<FloatTag>;
constexpr FloatTag kFloats;
constexpr int64_t kLanes = hn::MaxLanes(kFloats);

// a * b + c, rounded once.
HWY_INLINE Floats FusedMulAdd(Floats a, Floats b, Floats c) {
#if TILEBENCH_WIDE_X86 || HWY_ARCH_ARM_A64
  return hn::MulAdd(a, b, c);
#else
  float lanes[3][kLanes];
  hn::StoreU(a, kFloats, lanes[0]);
  hn::StoreU(b, kFloats, lanes[1]);
  hn::StoreU(c, kFloats, lanes[2]);
  for (int64_t i = 0; i < kLanes; ++i) {
    lanes[2][i] = std::fma(lanes[0][i], lanes[1][i], lanes[2][i]);
  }
  return hn::LoadU(kFloats, lanes[2]);
#endif
}

HWY_INLINE Floats CanonicalNans(Floats values) {
  const hn::RebindToUnsigned<FloatTag> bits;
  return hn::IfThenElse(values == values, values,  // NOLINT(misc-redundant-expression)
                        hn::BitCast(kFloats, hn::Set(bits, kNan32)));
}

// kLanes elements of float16, bfloat16 or float32, from element `index` on, at any alignment.
template <DType kType>
HWY_INLINE Floats LoadLanes(const void* array, int64_t index = 0) {
  const auto* halves = static_cast<const uint16_t*>(array) + index;
  if constexpr (kType == DType::kFloat32) {
    return hn::LoadU(kFloats, static_cast<const float*>(array) + index);
  } else if constexpr (kType == DType::kBfloat16) {
    const auto wide = hn::PromoteTo(hn::RebindToUnsigned<FloatTag>(),
                                    hn::LoadU(hn::Rebind<uint16_t, FloatTag>(), halves));
    return hn::BitCast(kFloats, hn::ShiftLeft<16>(wide));
  } else {
#if TILEBENCH_WIDE_X86
    const auto bits = hn::LoadU(hn::Rebind<uint16_t, FloatTag>(), halves);
    return hn::PromoteTo(kFloats, hn::BitCast(hn::Rebind<hwy::float16_t, FloatTag>(), bits));
#else
    float lanes[kLanes];
    for (int64_t i = 0; i < kLanes; ++i) lanes[i] = Float16ToFloat(halves[i]);
    return hn::LoadU(kFloats, lanes);
#endif
  }
}

// Rounds to nearest, ties to even, and writes NaNs in their canonical form.
template <DType kType>
HWY_INLINE void StoreLanes(Floats values, void* array, int64_t index = 0) {
  auto* halves = static_cast<uint16_t*>(array) + index;
  [[maybe_unused]] const hn::Rebind<uint16_t, FloatTag> narrow;
  if constexpr (kType == DType::kFloat32) {
    hn::StoreU(CanonicalNans(values), kFloats, static_cast<float*>(array) + index);
  } else if constexpr (kType == DType::kBfloat16) {
    const hn::RebindToUnsigned<FloatTag> words;
    const auto bits = hn::BitCast(words, values);
    const auto odd = hn::ShiftRight<16>(bits) & hn::Set(words, 1);
    const auto rounded = hn::ShiftRight<16>(bits + hn::Set(words, 0x7FFF) + odd);
    const auto result =
        hn::IfThenElse(hn::RebindMask(words, hn::IsNaN(values)), hn::Set(words, kNan16), rounded);
    hn::StoreU(hn::DemoteTo(narrow, hn::BitCast(hn::RebindToSigned<FloatTag>(), result)), narrow,
               halves);
  } else {
#if TILEBENCH_WIDE_X86
    const auto result = hn::DemoteTo(hn::Rebind<hwy::float16_t, FloatTag>(), CanonicalNans(values));
    hn::StoreU(hn::BitCast(narrow, result), narrow, halves);
#else
    float lanes[kLanes];
    hn::StoreU(values, kFloats, lanes);
    for (int64_t i = 0; i < kLanes; ++i) halves[i] = FloatToFloat16(lanes[i]);
#endif
  }
}

// The values that kType would hold.
template <DType kType>
HWY_INLINE Floats RoundLanes(Floats values) {
  if constexpr (kType == DType::kFloat32) return values;
  HWY_ALIGN uint16_t halves[kLanes];
  StoreLanes<kType>(values, halves);
  return LoadLanes<kType>(halves);
}

// LoadLanes and StoreLanes for the first `count` <= kLanes lanes. They touch no byte beyond; other
// lanes load as 0.
template <DType kType>
HWY_INLINE Floats LoadSomeLanes(const void* array, int64_t index, int64_t count) {
  if constexpr (kType == DType::kFloat32 && !HWY_MEM_OPS_MIGHT_FAULT) {
    return hn::MaskedLoad(hn::FirstN(kFloats, count), kFloats,
                          static_cast<const float*>(array) + index);
  }
  HWY_ALIGN char padded[kLanes * SizeOf(kType)] = {};
  std::memcpy(padded, static_cast<const char*>(array) + index * SizeOf(kType),
              count * SizeOf(kType));
  return LoadLanes<kType>(padded);
}

template <DType kType>
HWY_INLINE void StoreSomeLanes(Floats values, void* array, int64_t index, int64_t count) {
  if constexpr (kType == DType::kFloat32 && !HWY_MEM_OPS_MIGHT_FAULT) {
    return hn::BlendedStore(CanonicalNans(values), hn::FirstN(kFloats, count), kFloats,
                            static_cast<float*>(array) + index);
  }
  HWY_ALIGN char padded[kLanes * SizeOf(kType)];
  StoreLanes<kType>(values, padded);
  std::memcpy(static_cast<char*>(array) + index * SizeOf(kType), padded, count * SizeOf(kType));
}

}  // namespace tilebench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
