#include "tilebench/values/precision/numbers.h"

#include <algorithm>
#include <bit>

namespace tilebench::precision {

FloatFormat Hf32Format(int fraction_bits) {
  FloatFormat format = FormatOf(DType::kFloat32);
  format.fraction_bits = fraction_bits;
  return format;
}

double Ulp(double value, DType dtype) {
  if (!IsFloat(dtype)) return 1;
  const FloatFormat format = FormatOf(dtype);
  const int exponent = std::clamp(std::ilogb(value), format.min_exponent, format.max_exponent);
  return std::ldexp(1.0, exponent - format.fraction_bits);
}

double Quantum(double value) {
  constexpr int kDigits = 53;
  int exponent = 0;
  const auto digits =
      static_cast<uint64_t>(std::ldexp(std::frexp(std::abs(value), &exponent), kDigits));
  return std::ldexp(1.0, exponent - kDigits + std::countr_zero(digits));
}

bool LooksUnwritten(const Tensor& tensor, int64_t index, double truth) {
  constexpr int kShownBits = 19;  // the sign, the exponent and the fraction that bfloat16 has
  return IsPoison(tensor, index) && std::countl_one(std::bit_cast<uint64_t>(truth)) < kShownBits;
}

bool IsPoison(const Tensor& tensor, int64_t index) {
  const int64_t bytes = SizeOf(tensor.dtype());
  const std::byte* element = tensor.data() + index * bytes;
  return std::all_of(element, element + bytes,
                     [](std::byte byte) { return byte == std::byte{kPoisonByte}; });
}

double MedianOf(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

std::vector<int64_t> SampleIndices(int64_t size, int64_t count) {
  std::vector<int64_t> indices(std::min(size, count));
  for (int64_t i = 0; i < std::ssize(indices); ++i) {
    const int64_t begin = i * size / std::ssize(indices);
    const int64_t end = (i + 1) * size / std::ssize(indices);
    indices[i] = begin + static_cast<int64_t>(Scramble(i) % (end - begin));
  }
  return indices;
}

std::vector<int64_t> SampleFlagged(std::span<const uint8_t> flags, uint8_t flag, int64_t count) {
  std::vector<int64_t> picks = SampleIndices(std::ranges::count(flags, flag), count);
  auto next = picks.begin();
  for (int64_t index = 0, rank = 0; next != picks.end(); ++index) {
    if (flags[index] == flag && rank++ == *next) *next++ = index;
  }
  std::ranges::sort(picks, {}, Scramble);
  return picks;
}

}  // namespace tilebench::precision
