#include "tilebench/tensor/generate.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/error.h"
#include "tilebench/base/parallel.h"
#include "tilebench/base/text.h"
#include "tilebench/tensor/convert.h"
#include "tilebench/tensor/detail/bytes.h"
#include "tilebench/tensor/detail/random.h"

namespace tilebench {
namespace {

constexpr std::array<std::string_view, 7> kDistributionNames = {
    "uniform", "positive", "tiny", "normal", "integers", "outliers", "special"};

// Value `counter` of the SplitMix64 sequence that starts at `key`.
uint64_t SplitMix(uint64_t key, uint64_t counter) {
  uint64_t x = key + (counter + 1) * 0x9E3779B97F4A7C15;
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

uint64_t StreamKey(uint64_t seed, std::string_view name) {
  uint64_t key = SplitMix(seed, 0);
  for (const unsigned char letter : name) key = SplitMix(key, letter);
  return key;
}

// Every whole number up to this is a value of the type, and one that DrawIntegers can give.
int64_t ExactIntegerLimit(DType dtype) {
  const double limit =
      IsFloat(dtype) ? std::ldexp(2, FormatOf(dtype).fraction_bits) : Highest(dtype);
  return static_cast<int64_t>(std::min(limit, 0x1p22));
}

void Draw(uint64_t key, DType dtype, const DataRecipe& recipe, detail::RandomBatch& batch) {
  constexpr int64_t kIntegerTypeBound = 100;
  if (recipe.distribution == Distribution::kIntegers || !IsFloat(dtype)) {
    const int64_t bound =
        recipe.distribution == Distribution::kIntegers ? recipe.integer_bound : kIntegerTypeBound;
    detail::DrawIntegers(key, std::clamp<int64_t>(bound, 0, ExactIntegerLimit(dtype)), batch);
    if (Lowest(dtype) == 0 || recipe.distribution == Distribution::kPositive) {
      for (float& value : batch) value = std::abs(value);
    }
    return;
  }
  switch (recipe.distribution) {
    case Distribution::kNormal:
      return detail::DrawNormal(key, batch);
    case Distribution::kPositive:
      return detail::DrawUniform(key, 0.5F, 0.5F, batch);
    case Distribution::kTiny:
      return detail::DrawUniform(key, 0.001F, 0, batch);
    default:
      return detail::DrawUniform(key, 1, 0, batch);
  }
}

// Cuts the tensor into `count` even runs, and calls change(run, index) for one random element of
// each, so that no element is picked twice.
void Scatter(uint64_t key, const Tensor& tensor, int64_t count, const auto& change) {
  count = std::min(count, tensor.size());
  ParallelChunks(count, 1 << 14, [&](int64_t begin, int64_t end) {
    for (int64_t run = begin; run < end; ++run) {
      const Share share = EvenShare(tensor.size(), count, run);
      change(run, share.begin + static_cast<int64_t>(SplitMix(key, run) % share.size()));
    }
  });
}

// As in the vendor's commercial precision standard (hicann/cannbot-skills, ops-precision-standard).
void AddOutliers(uint64_t key, Tensor& tensor) {
  Scatter(key, tensor, std::max<int64_t>(1, tensor.size() / 1000),
          [&](int64_t /*run*/, int64_t index) { tensor.Set(index, tensor.At(index) * 1000); });
}

void AddSpecialValues(uint64_t key, Tensor& tensor) {
  const FloatFormat format = FormatOf(tensor.dtype());
  const double normal = std::ldexp(1, format.min_exponent);
  const double least = std::ldexp(normal, -format.fraction_bits);
  const std::array small = {0.0,    -0.0,   least, -least, normal - least, least - normal,
                            normal, -normal};
  Scatter(key, tensor, CeilDiv(tensor.size(), 64),
          [&](int64_t run, int64_t index) { tensor.Set(index, small[run % small.size()]); });

  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::array extreme = {kInfinity, Highest(tensor.dtype()),
                              std::numeric_limits<double>::quiet_NaN(), Lowest(tensor.dtype()),
                              -kInfinity};
  Scatter(~key, tensor, extreme.size(),
          [&](int64_t run, int64_t index) { tensor.Set(index, extreme[run]); });
}

}  // namespace

std::string_view Name(Distribution distribution) {
  return kDistributionNames[static_cast<int>(distribution)];
}

std::vector<std::string> DistributionNames() {
  return {kDistributionNames.begin(), kDistributionNames.end()};
}

Distribution ParseDistribution(std::string_view name) {
  return static_cast<Distribution>(IndexOfName("distribution", name, kDistributionNames));
}

Tensor Generate(std::string_view name, DType dtype, const Shape& shape, const DataRecipe& recipe) {
  Tensor tensor(dtype, shape);
  const uint64_t key = StreamKey(recipe.seed, name);
  const int64_t size = SizeOf(dtype);
  ParallelChunks(tensor.size(), detail::kBytesPerTask / size, [&](int64_t begin, int64_t end) {
    detail::RandomBatch batch;
    for (int64_t at = begin; at < end; at += std::ssize(batch)) {
      Draw(SplitMix(key, at), dtype, recipe, batch);
      FromFloats(batch.data(), std::min(std::ssize(batch), end - at), dtype,
                 tensor.data() + at * size);
    }
  });
  if (!IsFloat(dtype)) return tensor;
  const uint64_t placement_key = StreamKey(key, "placement");
  if (recipe.distribution == Distribution::kOutliers) AddOutliers(placement_key, tensor);
  if (recipe.distribution == Distribution::kSpecial) AddSpecialValues(placement_key, tensor);
  return tensor;
}

ValueRange ValuesInside(ValueRange range, DType dtype, Distribution distribution) {
  if (range.low < Lowest(dtype) || range.high > Highest(dtype)) {
    throw InputError(
        fmt::format("{} holds only {:g} to {:g}", Name(dtype), Lowest(dtype), Highest(dtype)));
  }
  if (distribution == Distribution::kIntegers) {
    range = {std::ceil(range.low), std::floor(range.high)};
  }
  range = {RoundTo(range.low, dtype, Rounding::kCeil),
           RoundTo(range.high, dtype, Rounding::kFloor)};
  if (range.low <= range.high) return range;
  throw InputError(fmt::format("no {} value lies in it; expected [low, high]", Name(dtype)));
}

Tensor GenerateInside(ValueRange range, std::string_view name, DType dtype, const Shape& shape,
                      const DataRecipe& recipe) {
  constexpr double kDeviationsAcross = 8;
  const ValueRange inside = ValuesInside(range, dtype, recipe.distribution);
  const bool whole = !IsFloat(dtype) || recipe.distribution == Distribution::kIntegers;
  const bool normal = !whole && recipe.distribution == Distribution::kNormal;
  const double end = whole ? inside.high + 1 : inside.high;
  Tensor tensor(dtype, shape);
  const uint64_t key = StreamKey(recipe.seed, name);
  const int64_t size = SizeOf(dtype);
  ParallelChunks(tensor.size(), detail::kBytesPerTask / size, [&](int64_t begin, int64_t stop) {
    detail::RandomBatch deviations;
    std::array<double, std::tuple_size_v<detail::RandomBatch>> values;
    for (int64_t at = begin; at < stop; at += std::ssize(values)) {
      const int64_t count = std::min(std::ssize(values), stop - at);
      if (normal) detail::DrawNormal(SplitMix(key, at), deviations);
      for (int64_t i = 0; i < count; ++i) {
        const double share = normal ? 0.5 + deviations[i] / kDeviationsAcross
                                    : static_cast<double>(SplitMix(key, at + i) >> 11) * 0x1p-53;
        const double value = inside.low * (1 - share) + end * share;
        values[i] = std::clamp(whole ? std::floor(value) : value, inside.low, inside.high);
      }
      FromDoubles(values.data(), count, dtype, tensor.data() + at * size);
    }
  });
  return tensor;
}

}  // namespace tilebench
