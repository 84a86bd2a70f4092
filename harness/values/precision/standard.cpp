#include "tilebench/values/precision/standard.h"

#include <algorithm>

#include "tilebench/base/error.h"
#include "tilebench/base/letter_case.h"
#include "tilebench/base/text.h"
#include "tilebench/values/precision/detail/vendor_standards.h"

namespace tilebench {
namespace {

constexpr std::string_view kStandardNames[] = {"derived", "exact",   "single", "mixed",
                                               "dual_l0", "dual_l1", "dual_l2"};

}  // namespace

std::string_view Name(Standard standard) { return kStandardNames[static_cast<int>(standard)]; }

std::vector<std::string> StandardNames() {
  return {std::begin(kStandardNames), std::end(kStandardNames)};
}

Standard ParseStandard(std::string_view name) {
  std::string lower = Lowercase(std::string(name));
  std::ranges::replace(lower, '-', '_');
  if (lower == "dual") return Standard::kDualL0;
  const auto* found = std::ranges::find(kStandardNames, lower);
  if (found == std::end(kStandardNames)) {
    throw InputError(UnknownName("standard", name, StandardNames()));
  }
  return static_cast<Standard>(found - kStandardNames);
}

DataRecipe RecipeFor(Standard standard, uint64_t seed) {
  switch (standard) {
    case Standard::kExact:
      return {seed, Distribution::kIntegers};
    case Standard::kSingle:  // it judges relative errors alone, which no sum that cancels can meet
      return {seed, Distribution::kPositive};
    case Standard::kMixed:
    case Standard::kDualL0:
      return {seed, Distribution::kNormal};
    case Standard::kDualL1:
    case Standard::kDualL2:
      return {seed, Distribution::kOutliers};
    case Standard::kDerived:
      break;
  }
  return {seed, Distribution::kUniform};
}

Tolerance DefaultTolerance(DType dtype) {
  if (!IsFloat(dtype)) return {};
  const precision::VendorLimits limits = precision::LimitsOf(dtype);
  return {.rtol = limits.rtol, .atol = limits.atol};
}

}  // namespace tilebench
