#pragma once

#include <cstdint>

namespace tilebench {

// Which cores a launch runs on. Each block of a mixed launch is one cube program and two
// vector programs, or if it asks, one.
enum class LaunchKind : uint8_t { kVector, kCube, kMix, kDsp };
constexpr int kVectorsPerCube = 2;

}  // namespace tilebench
