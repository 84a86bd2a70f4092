#pragma once

#include <cmath>
#include <numbers>
#include <random>

namespace tilebench {

// For tests: seeded noise that, unlike the standard distributions, is the same with every library.
class TestNoise {
 public:
  // Between 0 and 1, and never either.
  double Uniform() { return (static_cast<double>(random_()) + 0.5) * 0x1p-32; }
  double Normal() {
    const double radius = std::sqrt(-2 * std::log(Uniform()));
    return radius * std::cos(2 * std::numbers::pi * Uniform());
  }
  // Student's t with 3 degrees of freedom.
  double Student3() {
    const double z = Normal();
    double squares = 0;
    for (int i = 0; i < 3; ++i) squares += std::pow(Normal(), 2);
    return z / std::sqrt(squares / 3);
  }

 private:
  std::mt19937 random_{1};
};

}  // namespace tilebench
