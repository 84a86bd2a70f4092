#pragma once

#include <cstdint>
#include <vector>

#include "tilebench/base/arithmetic.h"
#include "tilebench/values/precision/expected.h"

namespace tilebench::precision {

// Multiplies out the factors of Expected::magnitude, a run of elements at a time.
class Magnitudes {
 public:
  // `expected` must outlive it. Throws std::invalid_argument if a factor does not fit the output.
  explicit Magnitudes(const Expected& expected);

  // For each element of `block`, the bound on the sum of its |terms|; 0 if there are no factors.
  void Fill(Share block, double* magnitudes) const;
  [[nodiscard]] double At(int64_t element) const;

 private:
  // One digit of a factor's index. At output element i, it is i / step % count.
  struct Digit {
    int64_t step;
    int64_t count;
  };
  struct Factor {
    const double* entries;
    std::vector<Digit> digits;  // least significant first; never none

    [[nodiscard]] const double* EntryAt(int64_t element) const;
    void Multiply(Share block, double* magnitudes) const;
  };

  static Factor Index(const Tensor& factor, const Shape& output);

  std::vector<Factor> factors_;
};

}  // namespace tilebench::precision
