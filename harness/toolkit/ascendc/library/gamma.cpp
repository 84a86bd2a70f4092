// Lgamma and Digamma, from routines that give the same bits on every host.

#include <cmath>
#include <numbers>

#include "tilebench/toolkit/ascendc/library/math_library.h"

namespace tilebench::ascendc::detail {
namespace {

using std::numbers::pi;

// From here on, four terms of the asymptotic series are good to 1e-15.
constexpr double kLeastForSeries = 24;

double NaturalLog(double x) { return Evaluate(Routine::kLog2, x) * std::numbers::ln2; }

// Pi times the distance from x to the nearest integer.
double ReflectionAngle(double x) { return pi * (x - std::nearbyint(x)); }

}  // namespace

double LogOfGamma(double x) {
  if (std::isinf(x) || (x <= 0 && x == std::floor(x))) return HUGE_VAL;
  if (x == 1 || x == 2) return 0;
  if (x < 0) {
    return NaturalLog(pi / std::abs(Evaluate(Routine::kSin, ReflectionAngle(x)))) -
           LogOfGamma(1 - x);
  }
  double product = 1;
  while (x < kLeastForSeries) product *= x++;
  const double r = 1 / (x * x);
  const double series = (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r / 1680))) / x;
  return (x - 0.5) * NaturalLog(x) - x + NaturalLog(2 * pi) / 2 + series - NaturalLog(product);
}

double DigammaOf(double x) {
  if (x < 0 && x == std::floor(x)) return NAN;
  if (x < 0) return DigammaOf(1 - x) - pi / Evaluate(Routine::kTan, ReflectionAngle(x));
  double sum = 0;
  while (x < kLeastForSeries) sum += 1 / x++;
  const double r = 1 / (x * x);
  const double series = r * (1.0 / 12 - r * (1.0 / 120 - r * (1.0 / 252 - r / 240)));
  return NaturalLog(x) - 0.5 / x - series - sum;
}

}  // namespace tilebench::ascendc::detail
