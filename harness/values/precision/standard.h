#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/tensor/generate.h"

namespace tilebench {

// The rules by which an output can be judged. docs/reference/precision.md defines each.
enum class Standard : uint8_t {
  kDerived,  // a bound that follows from the types and the data
  kExact,    // equal to the correctly rounded reference
  kSingle,   // the vendor's single benchmark
  kMixed,    // the vendor's mixed tolerance
  kDualL0,   // the vendor's dual benchmark, at its three levels
  kDualL1,
  kDualL2,
};

// "derived", "exact", "single", "mixed", "dual_l0", "dual_l1", "dual_l2"
std::string_view Name(Standard standard);
std::vector<std::string> StandardNames();
// Ignores case, and takes "dual" for "dual_l0". Throws InputError with the nearest right name.
Standard ParseStandard(std::string_view name);

// The input data that a standard calls for, when a case names no distribution.
DataRecipe RecipeFor(Standard standard, uint64_t seed);

// An element matches if |actual - expected| <= atol + rtol * |expected|.
struct Tolerance {
  double rtol = 0;
  double atol = 0;
  double max_bad_fraction = 0;
  // Nobody chose `atol`, so it is lowered wherever the data of a black box calls for less.
  bool atol_follows_data = false;
};

// The mixed standard's rtol and atol, or zero for an integer type, with no bad element allowed.
Tolerance DefaultTolerance(DType dtype);

}  // namespace tilebench
