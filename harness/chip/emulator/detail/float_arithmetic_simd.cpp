#include "tilebench/chip/emulator/detail/float_arithmetic.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilebench/chip/emulator/detail/float_arithmetic_simd.cpp"
#include <hwy/foreach_target.h>

#include "tilebench/tensor/float_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tilebench::HWY_NAMESPACE {

HWY_INLINE Floats Combine(VectorOp op, Floats a, Floats b) {
  if (op == VectorOp::kAdd) return a + b;
  if (op == VectorOp::kSub) return a - b;
  return op == VectorOp::kMul ? a * b : a / b;
}

// float32 has over twice a 16-bit type's precision, so rounding through it changes no result.
template <DType kType>
void CombineRun(VectorOp op, void* d, const void* a, const void* b, float scalar, int64_t count) {
  const Floats constant = hn::Set(kFloats, scalar);
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    const Floats second = b == nullptr ? constant : LoadLanes<kType>(b, i);
    StoreLanes<kType>(Combine(op, LoadLanes<kType>(a, i), second), d, i);
  }
  if (const int64_t left = count - i; left > 0) {
    const Floats second = b == nullptr ? constant : LoadSomeLanes<kType>(b, i, left);
    StoreSomeLanes<kType>(Combine(op, LoadSomeLanes<kType>(a, i, left), second), d, i, left);
  }
}

void CombineAnyRun(const Elementwise& operation, void* d, const void* a, const void* b,
                   int64_t count) {
  const auto run = operation.to == DType::kFloat16    ? CombineRun<DType::kFloat16>
                   : operation.to == DType::kBfloat16 ? CombineRun<DType::kBfloat16>
                                                      : CombineRun<DType::kFloat32>;
  run(operation.op, d, a, operation.scalar ? nullptr : b,
      static_cast<float>(operation.scalar.value_or(0)), count);
}

}  // namespace tilebench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilebench {

HWY_EXPORT(CombineAnyRun);

bool ComputeInFloats(const Elementwise& operation, void* d, const void* a, const void* b,
                     int64_t count) {
  const bool applies = operation.op >= VectorOp::kAdd && operation.op <= VectorOp::kDiv &&
                       operation.to == operation.from && IsFloat(operation.to) &&
                       operation.to != DType::kFloat64;
  if (applies) HWY_DYNAMIC_DISPATCH(CombineAnyRun)(operation, d, a, b, count);
  return applies;
}

}  // namespace tilebench
#endif
