#include "tilebench/commands/ab/differences.h"

#include <cmath>
#include <cstring>

namespace tilebench {

int64_t CountDifferences(const Tensor& a, const Tensor& b) {
  int64_t differing = 0;
  if (a.dtype() != b.dtype()) {
    for (int64_t i = 0; i < a.size(); ++i) {
      differing += a.At(i) != b.At(i) && !(std::isnan(a.At(i)) && std::isnan(b.At(i)));
    }
  } else if (a.size() > 0 && std::memcmp(a.data(), b.data(), a.bytes()) != 0) {
    const int64_t width = SizeOf(a.dtype());
    for (int64_t at = 0; at < a.bytes(); at += width) {
      differing += std::memcmp(a.data() + at, b.data() + at, width) != 0;
    }
  }
  return differing;
}

}  // namespace tilebench
