#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "tilebench/tensor/dtype.h"

// A short polynomial nearly always settles how a function's value rounds to 16 or 32 bits: the
// result is certain if both ends of the estimate's error bound round alike. The few other elements
// are left to the exact path in double, so the bits are always that path's.
namespace tilebench {

enum class Estimated : uint8_t { kExp, kLn, kErf, kTanh, kSigmoid, kGelu, kSwish };

struct Estimate {
  Estimated function;
  DType dtype;   // of both operands
  double b = 0;  // as in Routine::kSwish
};

// Returns how many leading elements it has done, which is none for other types.
int64_t EstimateLeading(const Estimate& estimate, std::byte* d, const std::byte* a, int64_t count);

// Whether going through `a` in order would read what has been written to `d`. What comes of that
// depends on the length of the steps, so tuned paths leave it to the general one.
inline bool WritesAhead(const void* d, const void* a, int64_t bytes) {
  return reinterpret_cast<uint64_t>(d) - reinterpret_cast<uint64_t>(a) - 1 <
         static_cast<uint64_t>(bytes) - 1;
}

// Calls exact(first, count) for what the estimate leaves.
template <typename Exact>
void EstimateOr(const Estimate& estimate, std::byte* d, const std::byte* a, int64_t count,
                const Exact& exact) {
  const int64_t size = SizeOf(estimate.dtype);
  if (WritesAhead(d, a, count * size)) return exact(0, count);
  // The exact steps grow while the estimate gets nowhere.
  constexpr int64_t kFirstStep = 16;
  for (int64_t at = 0, step = 0; at < count; at += step) {
    const int64_t done = EstimateLeading(estimate, d + at * size, a + at * size, count - at);
    at += done;
    step = std::min(done == 0 ? 2 * step + kFirstStep : kFirstStep, count - at);
    if (step > 0) exact(at, step);
  }
}

}  // namespace tilebench
