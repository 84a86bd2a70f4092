#pragma once

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <type_traits>

#include "tilebench/toolkit/host/mki/containers.h"

// NOLINTBEGIN(readability-identifier-naming, performance-enum-size): the vendor's names
namespace Mki {

constexpr size_t DIM_0 = 0, DIM_1 = 1, DIM_2 = 2, DIM_3 = 3, DIM_4 = 4;
constexpr size_t DIM_5 = 5, DIM_6 = 6, DIM_7 = 7, DIM_8 = 8, DIM_9 = 9;
constexpr size_t NZ_DIM = 4;
constexpr int64_t FP16_ALIGN_NUM = 16;

#ifdef __aarch64__
using fp16_t = __fp16;
#elif defined(__FLT16_MAX__)
using fp16_t = _Float16;
#endif

inline const char* GetEnv(const char* name) { return std::getenv(name); }

enum class PlatformType {
  ASCEND_310P,
  ASCEND_910A,
  ASCEND_910B,
  ASCEND_310B,
  ASCEND_950,
  PLATFORM_INVALID
};
enum class CoreType { CORE_TYPE_VECTOR, CORE_TYPE_CUBE };

// Describes the process's chip. Sizes are in bytes.
class PlatformInfo {
 public:
  static PlatformInfo& Instance();

  static uint32_t GetCoreNum(CoreType type);
  static uint64_t GetL2Size();
  static uint64_t GetL1Size();
  static uint64_t GetL0ASize();
  static uint64_t GetL0BSize();
  static uint64_t GetL0CSize();
  static uint64_t GetUbSize();
  static bool SupportL0c2out();
  static PlatformType GetPlatformType();
  static std::string GetPlatformName();  // as add_kernel names it
};

namespace Utils {

template <typename T>
T CeilDiv(T dividend, T divisor) {
  return divisor != 0 ? (dividend + divisor - 1) / divisor : 0;
}
inline size_t RoundUp(size_t size, size_t unit = 32) { return CeilDiv(size, unit) * unit; }
inline size_t RoundDown(size_t size, size_t unit = 32) {
  return unit != 0 ? size - size % unit : 0;
}

// The room taken in the tiling's buffer. A constant tensor gets a block to spare.
inline uint64_t GetTensorAlignedSize(uint64_t bytes) { return RoundUp(bytes, 64); }
template <typename From, typename To = From, typename Items = SVector<From>>
size_t GetConstTensorSize(const Items& items) {
  return RoundUp(items.size() * sizeof(To), 64) + 64;
}

template <typename T>
struct Compare {
  static bool IsEqual(const T& left, const T& right) {
    if constexpr (std::is_floating_point_v<T>) {
      return std::abs(left - right) < (std::is_same_v<T, float> ? 1e-6 : 1e-9);
    } else {
      return left == right;
    }
  }
};

}  // namespace Utils
}  // namespace Mki
// NOLINTEND(readability-identifier-naming, performance-enum-size)
