#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/tensors.h"

namespace tilebench::ascendc::detail {

// The text reaches the case's result, in program order.
void Print(const char* format, ...);
void Dump(const Site& site, const Address& address, DType dtype, uint32_t tag, uint32_t count);
[[noreturn]] void Abort(const Site& site, const char* why);

// What ASSERT leaves behind.
struct Asserted {
  void operator+() const {}
  template <typename T>
  friend T operator+(T value, Asserted /*nothing*/) {
    return value;
  }
};

template <typename T>
auto Printed(T value) {
  if constexpr (AscendC::SupportType<T, half, bfloat16_t>()) {
    return static_cast<double>(value);
  } else {
    return value;
  }
}

}  // namespace tilebench::ascendc::detail

namespace AscendC {

template <typename... Values>
void printf(const char* format, Values... values) {
  lowering::Print(format, lowering::Printed(values)...);
}

template <typename... Values>
void PRINTF(const char* format, Values... values) {
  lowering::Print(format, lowering::Printed(values)...);
}

template <typename T, template <typename> class Tensor>
void DumpTensor(const Tensor<T>& tensor, uint32_t tag, uint32_t count) {
  lowering::Dump(tilebench::CallSite("DumpTensor"), tensor.address(), lowering::DTypeOf<T>(), tag,
                 count);
}

template <typename T, template <typename> class Tensor>
void DumpTensor(const Tensor<T>& tensor, uint32_t tag, uint32_t count, const ShapeInfo& /*shape*/) {
  DumpTensor(tensor, tag, count);
}

template <typename T, template <typename> class Tensor>
void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t tag, uint32_t first, uint32_t count) {
  DumpTensor(tensor[first], tag, count);
}

// Every run has a timeline.
inline void MetricsProfStart() {}
inline void MetricsProfStop() {}
inline void PrintTimeStamp(uint32_t /*tag*/) {}

[[noreturn]] inline void Trap() {
  lowering::Abort(tilebench::CallSite("Trap"), "the kernel gave up");
}

}  // namespace AscendC

// A false condition is a `crash` finding. Whatever follows the condition is ignored.
#define ascendc_assert(condition, ...) \
  ((condition)                         \
       ? void()                        \
       : ::AscendC::lowering::Abort(::tilebench::CallSite("an assertion"), "false: " #condition))
#define ASCENDC_ASSERT(condition, ...) ascendc_assert(condition)

// The vendor's build for a chip expands ASSERT to nothing, so many sources lack the semicolon
// before one. A plus sign can both start a statement and continue an expression.
#define ASSERT(condition) +(ascendc_assert(condition), ::AscendC::lowering::Asserted{})
