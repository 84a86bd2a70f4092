#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tilebench {

// The pipes that a profile has columns for: a cube core's, then a vector core's.
enum class ProfiledPipe : uint8_t {
  kMac,         // the matrix unit
  kCubeScalar,  // control and addressing
  kMte1,        // L1 to L0A and L0B
  kCubeMte2,    // global memory into the core
  kCubeMte3,    // the core to global memory; a column on the Ascend 950 only
  kFixpipe,     // L0C to global memory or L1
  kVec,         // the vector unit
  kVectorScalar,
  kVectorMte2,
  kVectorMte3,
};

inline constexpr std::array kProfiledPipes = {
    ProfiledPipe::kMac,       ProfiledPipe::kCubeScalar,   ProfiledPipe::kMte1,
    ProfiledPipe::kCubeMte2,  ProfiledPipe::kCubeMte3,     ProfiledPipe::kFixpipe,
    ProfiledPipe::kVec,       ProfiledPipe::kVectorScalar, ProfiledPipe::kVectorMte2,
    ProfiledPipe::kVectorMte3};

constexpr bool OnCubeCore(ProfiledPipe pipe) { return pipe < ProfiledPipe::kVec; }

// The stem of the pipe's two columns, such as "aic_mac" for aic_mac_time(us) and aic_mac_ratio.
constexpr std::string_view ColumnStem(ProfiledPipe pipe) {
  constexpr std::array<std::string_view, kProfiledPipes.size()> kStems = {
      "aic_mac",     "aic_scalar", "aic_mte1",   "aic_mte2", "aic_mte3",
      "aic_fixpipe", "aiv_vec",    "aiv_scalar", "aiv_mte2", "aiv_mte3"};
  return kStems[static_cast<size_t>(pipe)];
}

template <typename T>
struct PerProfiledPipe {
  std::array<T, kProfiledPipes.size()> values{};

  constexpr T& operator[](ProfiledPipe pipe) { return values[static_cast<size_t>(pipe)]; }
  constexpr const T& operator[](ProfiledPipe pipe) const {
    return values[static_cast<size_t>(pipe)];
  }
};

}  // namespace tilebench
