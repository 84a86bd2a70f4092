#include "tilebench/values/precision/detail/caveat.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "tilebench/values/precision/numbers.h"
#include "tilebench/values/precision/percent.h"

namespace tilebench::precision {
namespace {

// How many terms of average size fit inside the median element's margin.
int64_t TermsInsideMargin(const Expected& expected, const std::vector<int64_t>& sample,
                          const Allowance& allowance) {
  std::vector<double> shares;
  for (const int64_t index : sample) {
    const double share =
        allowance.Margin(index, expected.values.At(index)) / allowance.Magnitude(index);
    if (std::isfinite(share)) shares.push_back(std::min(share, 1.0));
  }
  return shares.empty() ? 0 : static_cast<int64_t>(MedianOf(shares) * expected.terms);
}

}  // namespace

std::string CaveatFor(const Expected& expected, DType dtype, int64_t count,
                      const Allowance& allowance) {
  constexpr int64_t kSampled = 2048;
  constexpr double kNearlyAllZero = 0.95;
  constexpr int64_t kMostEqualByChance = 8;
  constexpr int64_t kSmallestTile = 16;  // along a sum: the depth of a fractal

  if (count == 0) return "the output has no elements";
  const std::vector<int64_t> sample = SampleIndices(count, kSampled);
  const double first = RoundTo(expected.values.At(sample[0]), dtype, expected.rounding);
  double zeros = 0;
  double non_finite = 0;
  double repeats = 0;
  double blind = 0;
  for (const int64_t index : sample) {
    const double truth = expected.values.At(index);
    const double rounded = RoundTo(truth, dtype, expected.rounding);
    zeros += rounded == 0;
    non_finite += !std::isfinite(rounded);
    repeats += rounded == first;
    blind += rounded != 0 && std::isfinite(rounded) &&
             allowance.Margin(index, truth) >= std::abs(truth) / 2;
  }
  const double size = std::ssize(sample);
  if (zeros >= kNearlyAllZero * size) {
    return fmt::format("{} of the expected values are zero", Percent(zeros / size));
  }
  if (non_finite >= size / 2) {
    return fmt::format("{} of the expected values are infinite or NaN in {}",
                       Percent(non_finite / size), Name(dtype));
  }
  if (blind >= (size - zeros) / 2) {
    return fmt::format("the error allowed is over half the value in {} of the elements",
                       Percent(blind / size));
  }
  if (repeats == size && count > kMostEqualByChance) {
    return "the expected values are all equal, so a misplaced one would not show";
  }
  const int64_t hidden = allowance.derived() ? TermsInsideMargin(expected, sample, allowance) : 0;
  if (hidden >= kSmallestTile) {
    return fmt::format("the error allowed could hide the loss of {} of a sum's {} terms", hidden,
                       expected.terms);
  }
  return "";
}

}  // namespace tilebench::precision
