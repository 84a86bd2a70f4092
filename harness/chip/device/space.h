#pragma once

#include <cstdint>

namespace tilebench {

// A memory that instructions address.
enum class Space : uint8_t {
  // Homes of tensors. All three share one arena, so an offset there names one byte of the chip.
  kGm,        // HBM behind L2, or a DSP's DDR
  kShared,    // a DSP's on-chip shared memory
  kResident,  // a tensor that the host put in a DSP core's private memory before the launch
  // Each core has its own of these, addressed from 0.
  kL1,
  kL0A,
  kL0B,
  kL0C,
  kUb,
  kBiasTable,
  kPrivate,  // what resident tensors leave of a DSP core's private memory
};
constexpr int kSpaceCount = static_cast<int>(Space::kPrivate) + 1;

constexpr bool IsGlobal(Space space) { return space <= Space::kResident; }

constexpr const char* Name(Space space) {
  constexpr const char* kNames[kSpaceCount] = {
      "GM", "shared memory", "private memory", "L1", "L0A", "L0B", "L0C", "UB",
      "BT", "private memory"};
  return kNames[static_cast<int>(space)];
}

enum class CoreKind : uint8_t { kCube, kVector, kDsp };
constexpr int kCoreKindCount = 3;

constexpr const char* Name(CoreKind kind) {
  constexpr const char* kNames[kCoreKindCount] = {"cube", "vector", "dsp"};
  return kNames[static_cast<int>(kind)];
}

}  // namespace tilebench
