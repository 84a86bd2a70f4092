#pragma once

#include <cstdint>

namespace tilebench {

// Kinds of the kernel's own scalar operations. The kernel compiler counts them, and a device file
// gives each its cycles.
enum class ScalarOp : uint8_t {
  kInteger,   // add, shift, logic, compare, select, subscript; multiply or divide by a power of two
  kMultiply,  // also a division by any other constant
  kDivide,    // of integers, or a remainder
  kFloat,     // add, multiply, compare or convert
  kFloatDivide,  // also a square root, or a function of the C library
  kBranch,       // a conditional one, taken or not
  kCall,         // of a function of the kernel's own that is too large to be counted in place
};
constexpr int kScalarOpCount = static_cast<int>(ScalarOp::kCall) + 1;

// As a device file spells it after "scalar.".
constexpr const char* Name(ScalarOp op) {
  constexpr const char* kNames[kScalarOpCount] = {"integer",      "multiply", "divide", "float",
                                                  "float_divide", "branch",   "call"};
  return kNames[static_cast<int>(op)];
}

}  // namespace tilebench
