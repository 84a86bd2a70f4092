#include "tilebench/chip/emulator/detail/float_arithmetic.h"

#include <algorithm>

#include "tilebench/chip/emulator/detail/estimates.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilebench/chip/emulator/detail/float_arithmetic_simd.cpp"
#include <hwy/foreach_target.h>

#include "tilebench/tensor/float_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilebench::HWY_NAMESPACE {
namespace {

using FloatMask = hn::Mask<FloatTag>;

// The instance of a template for the one of the three types that `dtype` names.
#undef TILEBENCH_BY_TYPE
#define TILEBENCH_BY_TYPE(function, dtype)                  \
  ((dtype) == DType::kFloat32   ? function<DType::kFloat32> \
   : (dtype) == DType::kFloat16 ? function<DType::kFloat16> \
                                : function<DType::kBfloat16>)

HWY_INLINE FloatMask AreNan(Floats x) { return hn::Not(hn::Eq(x, x)); }
HWY_INLINE Floats Rectify(Floats x) { return hn::IfThenZeroElse(x <= hn::Zero(kFloats), x); }

template <VectorOp kOp>
HWY_INLINE Floats Combine(Floats a, Floats b) {
  using enum VectorOp;
  // clang-format off
  switch (kOp) {
    case kAbs:        return hn::Abs(a);
    case kNeg:        return hn::Neg(a);
    case kRelu:       return Rectify(a);
    case kSqrt:       return hn::Sqrt(a);
    case kReciprocal: return hn::Set(kFloats, 1) / a;
    case kAdd:        return a + b;
    case kSub:        return a - b;
    case kMul:        return a * b;
    case kDiv:        return a / b;
    case kMax:        return hn::IfThenElse(hn::Or(AreNan(b), a < b), b, a);
    case kMin:        return hn::IfThenElse(hn::Or(AreNan(b), b < a), b, a);
    case kLeakyRelu:  return hn::IfThenElse(a < hn::Zero(kFloats), a * b, a);
    case kAddRelu:    return Rectify(a + b);
    default:          return Rectify(a - b);
  }
  // clang-format on
}

// float32 has over twice a 16-bit type's precision, so rounding through it changes no result.
template <VectorOp kOp, DType kType>
void CombineRun(void* d, const void* a, const void* b, float scalar, int64_t count) {
  const Floats constant = hn::Set(kFloats, scalar);
  const int64_t whole = count & -kLanes;
  if (b == nullptr) {
#pragma GCC unroll 2
    for (int64_t i = 0; i < whole; i += kLanes) {
      StoreLanes<kType>(Combine<kOp>(LoadLanes<kType>(a, i), constant), d, i);
    }
  } else {
#pragma GCC unroll 2
    for (int64_t i = 0; i < whole; i += kLanes) {
      StoreLanes<kType>(Combine<kOp>(LoadLanes<kType>(a, i), LoadLanes<kType>(b, i)), d, i);
    }
  }
  if (const int64_t left = count - whole; left > 0) {
    const Floats second = b == nullptr ? constant : LoadSomeLanes<kType>(b, whole, left);
    StoreSomeLanes<kType>(Combine<kOp>(LoadSomeLanes<kType>(a, whole, left), second), d, whole,
                          left);
  }
}

using CombineFunction = void (*)(void*, const void*, const void*, float, int64_t);

// Null for an operation that is not one of Combine's.
template <DType kType>
CombineFunction CombinerOf(VectorOp op) {
  using enum VectorOp;
  // clang-format off
  switch (op) {
    case kAbs:        return CombineRun<kAbs, kType>;
    case kNeg:        return CombineRun<kNeg, kType>;
    case kRelu:       return CombineRun<kRelu, kType>;
    case kSqrt:       return CombineRun<kSqrt, kType>;
    case kReciprocal: return CombineRun<kReciprocal, kType>;
    case kAdd:        return CombineRun<kAdd, kType>;
    case kSub:        return CombineRun<kSub, kType>;
    case kMul:        return CombineRun<kMul, kType>;
    case kDiv:        return CombineRun<kDiv, kType>;
    case kMax:        return CombineRun<kMax, kType>;
    case kMin:        return CombineRun<kMin, kType>;
    case kLeakyRelu:  return CombineRun<kLeakyRelu, kType>;
    case kAddRelu:    return CombineRun<kAddRelu, kType>;
    case kSubRelu:    return CombineRun<kSubRelu, kType>;
    default:          return nullptr;
  }
  // clang-format on
}

HWY_INLINE FloatMask Relate(Relation relation, Floats a, Floats b) {
  using enum Relation;
  if (relation == kLess) return a < b;
  if (relation == kGreater) return a > b;
  if (relation == kLessOrEqual) return a <= b;
  if (relation == kGreaterOrEqual) return a >= b;
  return relation == kEqual ? a == b : hn::Not(a == b);
}

// Up to kLanes of the elements from `index` to `count`.
template <DType kType>
HWY_INLINE Floats LoadUpTo(const void* array, int64_t index, int64_t count) {
  return count - index >= kLanes ? LoadLanes<kType>(array, index)
                                 : LoadSomeLanes<kType>(array, index, count - index);
}

template <DType kType>
uint64_t CompareRun(Relation relation, const void* a, const void* b, float scalar, int64_t count) {
  uint64_t bits = 0;
  for (int64_t i = 0; i < count; i += kLanes) {
    const Floats second = b == nullptr ? hn::Set(kFloats, scalar) : LoadUpTo<kType>(b, i, count);
    uint8_t bytes[8] = {};
    hn::StoreMaskBits(kFloats, Relate(relation, LoadUpTo<kType>(a, i, count), second), bytes);
    bits |= uint64_t{bytes[0] | (kLanes > 8 ? bytes[1] << 8U : 0U)} << i;
  }
  return bits & ~uint64_t{0} >> (64 - count);
}

// A minimum is the maximum of the negated values.
template <DType kType>
int64_t FindExtremeIn(VectorOp op, const void* values, int64_t count) {
  const Floats sign = hn::Set(kFloats, op == VectorOp::kMax ? 0.0F : -0.0F);
  const Floats lowest = hn::Set(kFloats, -INFINITY);
  const int64_t pairs_end = count & -(2 * kLanes);
  Floats tops[2] = {lowest, lowest};
  FloatMask ordered = lowest == lowest;  // NOLINT(misc-redundant-expression)
  for (int64_t i = 0; i < pairs_end; i += 2 * kLanes) {
    const Floats first = hn::Xor(LoadLanes<kType>(values, i), sign);
    const Floats second = hn::Xor(LoadLanes<kType>(values, i + kLanes), sign);
    ordered = hn::And(ordered, hn::And(hn::Eq(first, first), hn::Eq(second, second)));
    tops[0] = hn::Max(tops[0], first);
    tops[1] = hn::Max(tops[1], second);
  }
  for (int64_t i = pairs_end; i < count; i += kLanes) {
    const Floats next = hn::Xor(LoadUpTo<kType>(values, i, count), sign);
    ordered = hn::And(ordered, hn::Eq(next, next));
    tops[0] = hn::Max(
        tops[0], hn::IfThenElse(hn::FirstN(kFloats, std::min(count - i, kLanes)), next, lowest));
  }
  const bool has_nan = !hn::AllTrue(kFloats, ordered);
  const Floats top = hn::Xor(hn::MaxOfLanes(kFloats, hn::Max(tops[0], tops[1])), sign);
  for (int64_t i = 0;; i += kLanes) {
    const Floats next = LoadUpTo<kType>(values, i, count);
    const FloatMask found = has_nan ? AreNan(next) : next == top;
    if (!hn::AllFalse(kFloats, found)) return i + hn::FindFirstTrue(kFloats, found);
  }
}

// Of the 2 * kLanes values from here on.
HWY_INLINE Floats SumsOfPairs(const float* values) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(kFloats, values[0] + values[1]);
#else
  const Floats first = hn::LoadU(kFloats, values);
  const Floats second = hn::LoadU(kFloats, values + kLanes);
  return hn::ConcatEven(kFloats, second, first) + hn::ConcatOdd(kFloats, second, first);
#endif
}

template <DType kType>
void AddPairsAs(bool saturates, float* values, int64_t count, int64_t sums) {
  static_assert(kPairSlack >= 2 * kLanes);
  saturates = saturates && kType != DType::kFloat32;
  const Floats highest = hn::Set(kFloats, saturates ? static_cast<float>(Highest(kType)) : 0);
  hn::StoreU(hn::Zero(kFloats), kFloats, values + count);
  hn::StoreU(hn::Zero(kFloats), kFloats, values + count + kLanes);
  while (count > sums) {
    if (count % 2 != 0) values[count++] = -0.0F;  // which changes no value, not even a zero's sign
    count /= 2;
    for (int64_t i = 0; i < count; i += kLanes) {
      Floats sum = RoundLanes<kType>(SumsOfPairs(values + 2 * i));
      if (saturates) sum = hn::IfThenElse(hn::Abs(sum) > highest, hn::CopySign(highest, sum), sum);
      hn::StoreU(sum, kFloats, values + i);
    }
  }
}

}  // namespace

bool CombineInFloats(const Elementwise& operation, void* d, const void* a, const void* b,
                     int64_t count) {
  const CombineFunction run = TILEBENCH_BY_TYPE(CombinerOf, operation.to)(operation.op);
  if (run == nullptr) return false;
  run(d, a, operation.scalar ? nullptr : b, static_cast<float>(operation.scalar.value_or(0)),
      count);
  return true;
}

uint64_t CompareInLanes(Relation relation, DType dtype, const void* a, const void* b, float scalar,
                        int64_t count) {
  return TILEBENCH_BY_TYPE(CompareRun, dtype)(relation, a, b, scalar, count);
}

int64_t FindExtremeInLanes(VectorOp op, DType dtype, const void* values, int64_t count) {
  return TILEBENCH_BY_TYPE(FindExtremeIn, dtype)(op, values, count);
}

void AddPairsInLanes(DType dtype, bool saturates, float* values, int64_t count, int64_t sums) {
  TILEBENCH_BY_TYPE(AddPairsAs, dtype)(saturates, values, count, sums);
}

}  // namespace tilebench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilebench {

HWY_EXPORT(CombineInFloats);
HWY_EXPORT(CompareInLanes);
HWY_EXPORT(FindExtremeInLanes);
HWY_EXPORT(AddPairsInLanes);

bool ComputeInFloats(const Elementwise& operation, void* d, const void* a, const void* b,
                     int64_t count) {
  if (operation.to != operation.from || !FitsFloats(operation.to)) return false;
  // The four basic operations always run here, with their scalar as a float.
  if (operation.op < VectorOp::kAdd || operation.op > VectorOp::kDiv) {
    const int64_t bytes = count * SizeOf(operation.to);
    if (WritesAhead(d, a, bytes) || WritesAhead(d, b, bytes)) return false;
    if (operation.scalar && RoundTo(*operation.scalar, operation.to) != *operation.scalar) {
      return false;
    }
  }
  return HWY_DYNAMIC_DISPATCH(CombineInFloats)(operation, d, a, b, count);
}

uint64_t CompareFloats(Relation relation, DType dtype, const void* a, const void* b, float scalar,
                       int64_t count) {
  return HWY_DYNAMIC_DISPATCH(CompareInLanes)(relation, dtype, a, b, scalar, count);
}

int64_t FindExtreme(VectorOp op, DType dtype, const void* values, int64_t count) {
  return HWY_DYNAMIC_DISPATCH(FindExtremeInLanes)(op, dtype, values, count);
}

void AddInPairs(DType dtype, bool saturates, float* values, int64_t count, int64_t sums) {
  HWY_DYNAMIC_DISPATCH(AddPairsInLanes)(dtype, saturates, values, count, sums);
}

}  // namespace tilebench
#endif
