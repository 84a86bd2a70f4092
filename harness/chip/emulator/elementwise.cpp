#include "tilebench/chip/emulator/elementwise.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

#include "tilebench/chip/emulator/detail/double_arithmetic.h"
#include "tilebench/chip/emulator/detail/estimates.h"
#include "tilebench/chip/emulator/detail/float_arithmetic.h"
#include "tilebench/tensor/convert.h"

namespace tilebench {
namespace {

// A signed type keeps its sign bit, as the vendor's page on ShiftLeft shows.
uint64_t ShiftedLeft(DType dtype, uint64_t x, uint64_t shift) {
  const int64_t bits = SizeOf(dtype) * 8;
  const uint64_t sign = Lowest(dtype) < 0 ? uint64_t{1} << (bits - 1) : 0;
  return shift >= bits ? 0 : (x << shift & ~sign) | (x & sign);
}

// Unsigned arithmetic, so that overflow wraps.
uint64_t OfIntegers(VectorOp op, DType dtype, uint64_t d, int64_t a, int64_t b) {
  const uint64_t x = a;
  const uint64_t y = b;
  const uint64_t shift = std::min<uint64_t>(y, 63);
  using enum VectorOp;
  if (dtype == DType::kUint64) {
    if (op == kDiv && y != 0) return x / y;
    if (op == kShiftRight) return y > shift ? 0 : x >> y;
    if (op == kAddRelu) return x + y;
    if (op == kSubRelu) return x - y;
  }
  // clang-format off
  switch (op) {
    case kAbs:               return a < 0 ? -x : x;
    case kNeg:               return -x;
    case kRelu:              return std::max<int64_t>(a, 0);
    case kNot:               return ~x;
    case kReciprocal:        return OfIntegers(kDiv, dtype, d, 1, a);
    case kAdd:               return x + y;
    case kSub:               return x - y;
    case kMul:               return x * y;
    case kDiv:               return b == 0 ? -1 : b == -1 ? -x : a / b;
    case kMax:               return IsLess(dtype, a, b) ? b : a;
    case kMin:               return IsLess(dtype, b, a) ? b : a;
    case kAnd:               return x & y;
    case kOr:                return x | y;
    case kShiftLeft:         return ShiftedLeft(dtype, x, y);
    case kShiftRight:        return a >> shift;
    case kShiftRightRounded: return shift == 0 ? a : (a >> shift) + (a >> (shift - 1) & 1);
    case kAddRelu:           return std::max<int64_t>(x + y, 0);
    case kSubRelu:           return std::max<int64_t>(x - y, 0);
    case kMulAddDst:         return x * y + d;
    case kMulDstAdd:         return x * d + y;
    case kMulDstAddRelu:     return IsLess(dtype, x * d + y, 0) ? 0 : x * d + y;
    default:                 return x;
  }
  // clang-format on
}

void ComputeIntegers(const Elementwise& operation, std::byte* d, const std::byte* a,
                     const std::byte* b, int64_t count) {
  // Not leaves a float's bits to integer arithmetic too.
  const DType same_size = SizeOf(operation.from) == 2 ? DType::kUint16 : DType::kUint32;
  const DType dtype = IsFloat(operation.from) ? same_size : operation.from;
  int64_t results[kBatchLength];
  int64_t firsts[kBatchLength];
  int64_t seconds[kBatchLength];
  ToIntegers(dtype, d, count, results);
  ToIntegers(dtype, a, count, firsts);
  if (b != nullptr) {
    ToIntegers(dtype, b, count, seconds);
  } else {
    int64_t constant = 0;
    Store(operation.scalar.value_or(0), DType::kInt64, &constant);
    std::fill_n(seconds, count, operation.exact_scalar.value_or(constant));
  }
  for (int64_t i = 0; i < count; ++i) {
    results[i] = OfIntegers(operation.op, dtype, results[i], firsts[i], seconds[i]);
  }
  FromIntegers(results, count, dtype, d);
}

// Rounded to odd, so that rounding it again to a narrower float is as good as rounding once.
double NearlyExact(int64_t value) {
  constexpr int64_t kLowBits = 0x7FF;  // what a double may lack of 64 bits
  const bool fits = value > -(int64_t{1} << 53) && value < int64_t{1} << 53;
  if (fits || (value & kLowBits) == 0) return static_cast<double>(value);
  return static_cast<double>((value & ~kLowBits) | (kLowBits + 1));
}

bool Saturates(const Elementwise& operation) {
  return operation.saturates && IsFloat(operation.to) && SizeOf(operation.to) == 2;
}

void ComputeReals(const Elementwise& operation, std::byte* d, const std::byte* a,
                  const std::byte* b, int64_t count) {
  double results[kBatchLength];
  double firsts[kBatchLength];
  double seconds[kBatchLength];
  if (operation.from == DType::kInt64) {
    int64_t integers[kBatchLength];
    ToIntegers(DType::kInt64, a, count, integers);
    std::transform(integers, integers + count, firsts, NearlyExact);
  } else {
    ToDoubles(operation.from, a, count, firsts);
  }
  if (b != nullptr) {
    ToDoubles(operation.from, b, count, seconds);
  } else {
    std::fill_n(seconds, count, operation.scalar.value_or(0));
  }
  if (ReadsDestination(operation.op)) {
    ToDoubles(operation.to, d, count, results);
  } else {
    std::fill_n(results, count, 0);
  }

  CombineDoubles(operation.op, results, firsts, seconds, count);
  if (operation.op == VectorOp::kCast && operation.to == operation.from) {
    RoundAllToIntegers(operation.rounding, results, count);
  }
  if (Saturates(operation)) {
    const double highest = Highest(operation.to);
    for (double& result : std::span(results, count)) {
      result = std::isnan(result) ? 0 : std::clamp(result, -highest, highest);
    }
  }
  if (operation.rounding != Rounding::kNearestEven) {
    RoundAllTo(operation.to, operation.rounding, results, count);
  }
  FromDoubles(results, count, operation.to, d);
}

// The vendor's overview of the compound calls says that they are no more exact than their parts.
void MultiplyThenAdd(const Elementwise& operation, std::byte* d, const std::byte* a,
                     const std::byte* b, int64_t count) {
  double products[kBatchLength];  // room for any type
  const bool adds_d = operation.op == VectorOp::kMulAddDst;
  Elementwise step = operation;
  step.op = VectorOp::kMul;
  Compute(step, products, a, adds_d ? b : d, count);
  step.op = operation.op == VectorOp::kMulDstAddRelu ? VectorOp::kAddRelu : VectorOp::kAdd;
  step.scalar.reset();
  Compute(step, d, products, adds_d ? d : b, count);
}

[[gnu::noinline]] void ComputeInBatches(const Elementwise& operation, void* d, const void* a,
                                        const void* b, int64_t count) {
  const bool keeps_type = operation.to == operation.from;
  const bool is_integral =
      keeps_type && (!IsFloat(operation.from) || operation.op == VectorOp::kNot);
  const bool takes_two_steps = keeps_type && ReadsDestination(operation.op);
  const auto compute = is_integral       ? ComputeIntegers
                       : takes_two_steps ? MultiplyThenAdd
                                         : ComputeReals;
  for (int64_t i = 0; i < count; i += kBatchLength) {
    const int64_t at = i * SizeOf(operation.from);
    compute(operation, static_cast<std::byte*>(d) + i * SizeOf(operation.to),
            static_cast<const std::byte*>(a) + at,
            b == nullptr ? nullptr : static_cast<const std::byte*>(b) + at,
            std::min(kBatchLength, count - i));
  }
}

// The tuned paths, which give the same bits as ComputeReals.
bool ComputeQuickly(const Elementwise& operation, void* d, const void* a, const void* b,
                    int64_t count) {
  if (Saturates(operation) || operation.rounding != Rounding::kNearestEven) return false;
  const bool is_exp = operation.op == VectorOp::kExp;
  if ((is_exp || operation.op == VectorOp::kLn) && operation.to == operation.from) {
    auto* to = static_cast<std::byte*>(d);
    const auto* from = static_cast<const std::byte*>(a);
    const int64_t size = SizeOf(operation.to);
    EstimateOr({is_exp ? Estimated::kExp : Estimated::kLn, operation.to}, to, from, count,
               [&](int64_t first, int64_t left) {
                 ComputeInBatches(operation, to + first * size, from + first * size, nullptr, left);
               });
    return true;
  }
  if (operation.op != VectorOp::kCast) return ComputeInFloats(operation, d, a, b, count);
  if (operation.from == operation.to || operation.from == DType::kInt64) return false;
  if (operation.from == DType::kFloat32) {
    FromFloats(static_cast<const float*>(a), count, operation.to, d);
  } else if (operation.to == DType::kFloat32) {
    ToFloats(operation.from, a, count, static_cast<float*>(d));
  }
  return operation.from == DType::kFloat32 || operation.to == DType::kFloat32;
}

}  // namespace

void Compute(const Elementwise& operation, void* d, const void* a, const void* b, int64_t count) {
  if (operation.op == VectorOp::kCopy) {
    std::memmove(d, a, count * SizeOf(operation.to));
    return;
  }
  if (!ComputeQuickly(operation, d, a, b, count)) ComputeInBatches(operation, d, a, b, count);
}

}  // namespace tilebench
