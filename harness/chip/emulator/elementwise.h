#pragma once

#include <cstdint>
#include <optional>

#include "tilebench/tensor/rounding.h"

namespace tilebench {

// What becomes of an element d, from the sources a and b.
enum class VectorOp : uint8_t {
  kCopy,  // a's bits
  kCast,  // between types; from float32 to float32, to a whole number
  kAbs,
  kNeg,
  kRelu,
  kNot,
  kExp,
  kLn,
  kSqrt,
  kRsqrt,
  kReciprocal,
  // From here on there is a b.
  kAdd,
  kSub,
  kMul,
  kDiv,
  kMax,
  kMin,
  kAnd,
  kOr,
  kShiftLeft,
  kShiftRight,
  kShiftRightRounded,
  kLeakyRelu,  // a < 0 ? a * b : a
  kAddRelu,
  kSubRelu,
  // From here on d is read too.
  kMulAddDst,  // a * b + d
  kMulDstAdd,  // a * d + b
  kMulDstAddRelu,
};

constexpr bool ReadsDestination(VectorOp op) { return op >= VectorOp::kMulAddDst; }

// Each result is rounded once, so exp, ln and the roots are more exact than a chip's. Integer
// arithmetic wraps, and conversions to an integer clamp.
struct Elementwise {
  VectorOp op = VectorOp::kCopy;
  DType to = DType::kFloat32;
  DType from = DType::kFloat32;
  std::optional<double> scalar = {};  // stands in for b
  Rounding rounding = Rounding::kNearestEven;
  bool saturates = false;  // 16-bit float results clamp, and NaN gives 0
};

// On host memory. `d` may be `a` or `b`.
void Compute(const Elementwise& operation, void* d, const void* a, const void* b, int64_t count);

}  // namespace tilebench
