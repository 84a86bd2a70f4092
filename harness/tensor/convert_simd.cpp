#include "tilebench/tensor/convert.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilebench/tensor/convert_simd.cpp"
#include <hwy/foreach_target.h>

#include "tilebench/tensor/double_lanes-inl.h"
#include "tilebench/tensor/float_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilebench::HWY_NAMESPACE {

template <DType kFrom, DType kTo>
void ConvertRun(const void* source, int64_t count, void* destination) {
  int64_t i = 0;
#pragma GCC unroll 2
  for (; i + kLanes <= count; i += kLanes) {
    StoreLanes<kTo>(LoadLanes<kFrom>(source, i), destination, i);
  }
  if (i < count) {
    StoreSomeLanes<kTo>(LoadSomeLanes<kFrom>(source, i, count - i), destination, i, count - i);
  }
}

void WidenToFloats(DType dtype, const void* source, int64_t count, float* destination) {
  using enum DType;
  if (dtype == kFloat16) return ConvertRun<kFloat16, kFloat32>(source, count, destination);
  if (dtype == kBfloat16) return ConvertRun<kBfloat16, kFloat32>(source, count, destination);
  ConvertRun<kFloat32, kFloat32>(source, count, destination);
}

void NarrowFloats(const float* source, int64_t count, DType dtype, void* destination) {
  using enum DType;
  if (dtype == kFloat16) return ConvertRun<kFloat32, kFloat16>(source, count, destination);
  if (dtype == kBfloat16) return ConvertRun<kFloat32, kBfloat16>(source, count, destination);
  ConvertRun<kFloat32, kFloat32>(source, count, destination);
}

void WidenToDoubles(const float* source, int64_t count, double* destination) {
  const hn::ScalableTag<double> doubles;
  const hn::Rebind<float, decltype(doubles)> floats;
  const int64_t step = hn::Lanes(doubles);
  int64_t i = 0;
  for (; i + step <= count; i += step) {
    hn::StoreU(hn::PromoteTo(doubles, hn::LoadU(floats, source + i)), doubles, destination + i);
  }
  for (; i < count; ++i) destination[i] = source[i];
}

template <typename Tag>
HWY_INLINE void NarrowStep(Tag doubles, const double* source, uint64_t dropped,
                           float* destination) {
  const hn::RebindToUnsigned<Tag> words;
  const auto bits = hn::BitCast(words, hn::LoadU(doubles, source));
  const auto mask = hn::Set(words, dropped);
  // The sum carries into the last kept bit if any dropped one is set.
  const auto odd = hn::AndNot(mask, bits | ((bits & mask) + mask));
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
  // Here DemoteTo would turn an infinity into the highest float.
  double lanes[hn::MaxLanes(Tag())];
  hn::StoreU(hn::BitCast(doubles, odd), doubles, lanes);
  std::ranges::copy(lanes, destination);
#else
  const hn::Rebind<float, Tag> floats;
  hn::StoreU(hn::DemoteTo(floats, hn::BitCast(doubles, odd)), floats, destination);
#endif
}

// On the way to 16 bits, a value is rounded to odd at 12 fraction bits. A float holds that exactly,
// and it keeps enough for the second rounding to be correct.
void NarrowDoubles(const double* source, int64_t count, bool to_odd, float* destination) {
  const hn::ScalableTag<double> doubles;
  const uint64_t dropped = to_odd ? (uint64_t{1} << 40) - 1 : 0;
  const int64_t step = hn::Lanes(doubles);
  int64_t i = 0;
  for (; i + step <= count; i += step) NarrowStep(doubles, source + i, dropped, destination + i);
  for (; i < count; ++i) {
    NarrowStep(hn::CappedTag<double, 1>(), source + i, dropped, destination + i);
  }
}

// Each value is scaled until the format's last place is 1, rounded there, and scaled back.
void RoundToFloatType(DType dtype, Rounding mode, double* values, int64_t count) {
  const FloatFormat format = FormatOf(dtype);
  const double highest = Highest(dtype);
  const double too_high = RoundTo(2 * highest, format, mode);
  const double too_low = RoundTo(-2 * highest, format, mode);
  for (int64_t i = 0; i < count; i += kDoubleLanes) {
    const Doubles x = LoadDoubles(values + i, count - i);
    const Doubles exponent = Clamped(ExponentOf(x), format.min_exponent, format.max_exponent);
    const Doubles last_place = exponent - format.fraction_bits;
    Doubles rounded = Whole(x * TwoTo(-last_place), mode) * TwoTo(last_place);
    rounded = Choose(rounded > highest, too_high, Choose(rounded < -highest, too_low, rounded));
    StoreDoubles(Choose(Magnitude(x) == HUGE_VAL, x, rounded), values + i, count - i);
  }
}

void RoundToWhole(Rounding mode, double* values, int64_t count) {
  for (int64_t i = 0; i < count; i += kDoubleLanes) {
    StoreDoubles(Whole(LoadDoubles(values + i, count - i), mode), values + i, count - i);
  }
}

void ClampToIntegerType(DType dtype, double* values, int64_t count) {
  const Doubles lowest = Lowest(dtype);
  const Doubles highest = Highest(dtype);
  for (int64_t i = 0; i < count; i += kDoubleLanes) {
    const Doubles x = LoadDoubles(values + i, count - i);
    // Adding zero turns -0 into the 0 that an integer holds.
    StoreDoubles(Choose(IsNan(x), 0, Clamped(x, lowest, highest) + 0), values + i, count - i);
  }
}

}  // namespace tilebench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilebench {
namespace {

HWY_EXPORT(WidenToFloats);
HWY_EXPORT(NarrowFloats);
HWY_EXPORT(WidenToDoubles);
HWY_EXPORT(NarrowDoubles);
HWY_EXPORT(RoundToFloatType);
HWY_EXPORT(RoundToWhole);
HWY_EXPORT(ClampToIntegerType);

constexpr int64_t kChunk = 1024;  // elements that pass through another type on the stack at once

bool HasLanes(DType dtype) { return IsFloat(dtype) && dtype != DType::kFloat64; }
// A double holds all their values, and every pattern of their bits is a different one.
bool IsNarrowInteger(DType dtype) { return dtype >= DType::kInt8 && dtype <= DType::kUint32; }

void ForEachChunk(int64_t count, const auto& visit) {
  for (int64_t at = 0; at < count; at += kChunk) visit(at, std::min(kChunk, count - at));
}

const std::byte* ElementAt(const void* array, DType dtype, int64_t index) {
  return static_cast<const std::byte*>(array) + index * SizeOf(dtype);
}

std::byte* ElementAt(void* array, DType dtype, int64_t index) {
  return static_cast<std::byte*>(array) + index * SizeOf(dtype);
}

}  // namespace

void ToFloats(DType dtype, const void* source, int64_t count, float* destination) {
  if (HasLanes(dtype)) {
    return HWY_DYNAMIC_DISPATCH(WidenToFloats)(dtype, source, count, destination);
  }
  ForEachChunk(count, [&](int64_t at, int64_t length) {
    double doubles[kChunk];
    ToDoubles(dtype, ElementAt(source, dtype, at), length, doubles);
    HWY_DYNAMIC_DISPATCH(NarrowDoubles)(doubles, length, /*to_odd=*/false, destination + at);
  });
}

void FromFloats(const float* source, int64_t count, DType dtype, void* destination) {
  if (HasLanes(dtype)) return HWY_DYNAMIC_DISPATCH(NarrowFloats)(source, count, dtype, destination);
  ForEachChunk(count, [&](int64_t at, int64_t length) {
    double doubles[kChunk];
    HWY_DYNAMIC_DISPATCH(WidenToDoubles)(source + at, length, doubles);
    FromDoubles(doubles, length, dtype, ElementAt(destination, dtype, at));
  });
}

void ToDoubles(DType dtype, const void* source, int64_t count, double* destination) {
  if (dtype == DType::kFloat32) {
    return HWY_DYNAMIC_DISPATCH(WidenToDoubles)(static_cast<const float*>(source), count,
                                                destination);
  }
  ForEachChunk(count, [&](int64_t at, int64_t length) {
    const std::byte* from = ElementAt(source, dtype, at);
    if (dtype == DType::kFloat64) {
      std::memmove(destination + at, from, length * sizeof(double));
    } else if (HasLanes(dtype)) {
      float floats[kChunk];
      ToFloats(dtype, from, length, floats);
      HWY_DYNAMIC_DISPATCH(WidenToDoubles)(floats, length, destination + at);
    } else if (IsNarrowInteger(dtype)) {
      int64_t integers[kChunk];
      ToIntegers(dtype, from, length, integers);
      std::copy_n(integers, length, destination + at);
    } else {
      for (int64_t i = 0; i < length; ++i) {
        destination[at + i] = Load(dtype, ElementAt(from, dtype, i));
      }
    }
  });
}

void FromDoubles(const double* source, int64_t count, DType dtype, void* destination) {
  ForEachChunk(count, [&](int64_t at, int64_t length) {
    std::byte* to = ElementAt(destination, dtype, at);
    if (HasLanes(dtype)) {
      float floats[kChunk];
      HWY_DYNAMIC_DISPATCH(NarrowDoubles)(source + at, length, dtype != DType::kFloat32, floats);
      FromFloats(floats, length, dtype, to);
    } else if (IsNarrowInteger(dtype)) {
      double rounded[kChunk];
      int64_t integers[kChunk];
      std::copy_n(source + at, length, rounded);
      RoundAllTo(dtype, Rounding::kNearestEven, rounded, length);
      std::copy_n(rounded, length, integers);
      FromIntegers(integers, length, dtype, to);
    } else {
      for (int64_t i = 0; i < length; ++i) Store(source[at + i], dtype, ElementAt(to, dtype, i));
    }
  });
}

void RoundAllTo(DType dtype, Rounding mode, double* values, int64_t count) {
  if (HasLanes(dtype)) HWY_DYNAMIC_DISPATCH(RoundToFloatType)(dtype, mode, values, count);
  if (IsFloat(dtype)) return;
  RoundAllToIntegers(mode, values, count);
  HWY_DYNAMIC_DISPATCH(ClampToIntegerType)(dtype, values, count);
}

void RoundAllToIntegers(Rounding mode, double* values, int64_t count) {
  HWY_DYNAMIC_DISPATCH(RoundToWhole)(mode, values, count);
}

}  // namespace tilebench
#endif
