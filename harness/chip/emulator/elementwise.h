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

// Each operation rounds once, so exp, ln and the roots are more exact than a chip's; a multiply-add
// within one type is two. Integer arithmetic wraps, and conversions to an integer clamp.
struct Elementwise {
  VectorOp op = VectorOp::kCopy;
  DType to = DType::kFloat32;
  DType from = DType::kFloat32;
  std::optional<double> scalar = {};  // stands in for b
  Rounding rounding = Rounding::kNearestEven;
  bool saturates = false;                    // 16-bit float results clamp, and NaN gives 0
  std::optional<int64_t> exact_scalar = {};  // the bits of a 64-bit integer that `scalar` rounds
};

// For integers as ToIntegers gives them.
constexpr bool IsLess(DType dtype, int64_t a, int64_t b) {
  return dtype == DType::kUint64 ? static_cast<uint64_t>(a) < static_cast<uint64_t>(b) : a < b;
}

// On host memory. `d` may be `a` or `b`.
void Compute(const Elementwise& operation, void* d, const void* a, const void* b, int64_t count);

}  // namespace tilebench
