#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "tilebench/tensor/rounding.h"
#include "tilebench/tensor/tensor.h"

// Small facts about single numbers, and repeatable sampling.
namespace tilebench::precision {

// Equal, or both NaN.
inline bool Same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

inline bool Representable(double value, DType dtype) { return Same(RoundTo(value, dtype), value); }

// The largest relative error of rounding to nearest.
inline double UnitRoundoff(int fraction_bits) { return std::ldexp(1.0, -fraction_bits - 1); }

// Float32's range with fewer fraction bits.
FloatFormat Hf32Format(int fraction_bits);

// The gap between neighbouring values of `dtype` around `value`.
double Ulp(double value, DType dtype);

// The largest power of two that divides `value`, which is finite and not 0.
double Quantum(double value);

// Whether every byte of the element is still kPoisonByte.
bool IsPoison(const Tensor& tensor, int64_t index);
// The same, unless the truth is that very NaN, as when a kernel copies one from its input.
bool LooksUnwritten(const Tensor& tensor, int64_t index, double truth);

// The upper of the middle values. There is at least one, and none is NaN.
double MedianOf(std::vector<double> values);

// A fixed permutation of the 64-bit numbers that looks random (SplitMix64's output function).
constexpr uint64_t Scramble(uint64_t x) {
  x += 0x9E3779B97F4A7C15;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

// Up to `count` rising indices below `size`: one from each of `count` equal runs, at a scrambled
// place in it so that the sample cannot fall in step with an axis.
std::vector<int64_t> SampleIndices(int64_t size, int64_t count);
// Such a sample of the places where `flags` holds `flag`, in a scrambled order.
std::vector<int64_t> SampleFlagged(std::span<const uint8_t> flags, uint8_t flag, int64_t count);

}  // namespace tilebench::precision
