#pragma once

#include <limits>
#include <type_traits>
#include <vector>

#include "tilebench/toolkit/host/framework/framework.h"
#include "tiling/platform/platform_ascendc.h"

// The helpers that the vendor's operator libraries share, under the name opbase.
namespace Ops::Base {  // NOLINT(readability-identifier-naming)

// Of the 950's elementwise templates, which tilebench lacks. Shared headers point to one.
struct EleBaseTilingDataV2;

template <typename T>
using IfInteger = std::enable_if_t<std::is_integral_v<T>, T>;

// A divisor of 0 leaves the value as it is, and a unit of 0 gives 0.
template <typename T>
IfInteger<T> FloorDiv(T value, T divisor) {
  return divisor != 0 ? value / divisor : value;
}
template <typename T>
IfInteger<T> CeilDiv(T value, T divisor) {
  const bool rounds_up = divisor != 0 && value % divisor != 0 && (value > 0) == (divisor > 0);
  return FloorDiv(value, divisor) + (rounds_up ? 1 : 0);
}
template <typename T>
IfInteger<T> FloorAlign(T value, T unit) {
  return FloorDiv(value, unit) * unit;
}
template <typename T>
IfInteger<T> CeilAlign(T value, T unit) {
  T aligned;
  return __builtin_mul_overflow(CeilDiv(value, unit), unit, &aligned)
             ? std::numeric_limits<T>::max()
             : aligned;
}
template <typename T>
bool IsFloatEqual(T a, T b) {
  return a == b || std::abs(a - b) <= std::numeric_limits<T>::epsilon();
}

bool IsUnknownRank(const gert::Shape& shape);
bool IsUnknownShape(const gert::Shape& shape);
void SetUnknownRank(gert::Shape& shape);
void SetUnknownShape(int64_t rank, gert::Shape& shape);
// {1} for a scalar.
const gert::Shape& EnsureNotScalar(const gert::Shape& shape);
template <typename Rank, typename Axis>
bool CheckAxisBounds(Rank rank, Axis axis) {
  const auto end = static_cast<int64_t>(rank);
  const auto at = static_cast<int64_t>(axis);
  return at == 0 || (at >= -end && at < end);
}

// NumPy's rule. False if the shapes do not go together.
bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result);
inline bool BroadcastShape(const gert::Shape* a, const gert::Shape* b, gert::Shape* result) {
  return BroadcastShape({a, b}, result);
}
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs);
inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
  return InferShape4Broadcast(context, 2);
}
// Every output is like the first input.
ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context);
// The axes are the second input, and keep_dims the first attribute.
ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context);

// The values of an input of 32-bit or 64-bit integers. False if the host cannot read them.
bool GetConstIntToShape(const gert::ExtendedKernelContext* context, int64_t input,
                        gert::Shape& values);
template <typename Context>
bool GetConstIntToShape(const Context* context, int64_t input, gert::Shape& values) {
  return GetConstIntToShape(static_cast<const gert::ExtendedKernelContext*>(context), input,
                            values);
}
template <typename Context, typename T>
bool GetConstInt(const Context* context, int64_t input, T& value) {
  gert::Shape values;
  if (!GetConstIntToShape(context, input, values)) return false;
  value = static_cast<T>(values[0]);
  return true;
}

template <typename Context>
platform_ascendc::PlatformAscendC PlatformOf(const Context* context) {
  return platform_ascendc::PlatformAscendC(context->GetPlatformInfo());
}
template <typename Context>
uint32_t GetAivCoreNum(const Context* context) {
  return PlatformOf(context).GetCoreNumAiv();
}
template <typename Context>
uint32_t GetAicCoreNum(const Context* context) {
  return PlatformOf(context).GetCoreNumAic();
}
template <typename Context>
uint32_t GetWorkspaceSize(const Context* context) {
  return PlatformOf(context).GetLibApiWorkSpaceSize();
}
template <typename Context>
uint32_t GetUbSize(const Context* context) {
  uint64_t bytes = 0;
  PlatformOf(context).GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
  return bytes;
}
// Whether its vector unit has registers.
bool IsRegbaseSocVersion(const gert::TilingContext* context);
bool IsRegbaseSocVersion(const gert::TilingParseContext* context);

// In bytes, and the same for every chip.
#define TILEBENCH_CONSTANT(Getter, value)       \
  template <typename Context>                   \
  uint32_t Getter(const Context* /*context*/) { \
    return value;                               \
  }
TILEBENCH_CONSTANT(GetUbBlockSize, 32)
TILEBENCH_CONSTANT(GetVRegSize, 256)
TILEBENCH_CONSTANT(GetCacheLineSize, 256)
TILEBENCH_CONSTANT(GetSectorCacheLineSize, 128)
#undef TILEBENCH_CONSTANT

}  // namespace Ops::Base
