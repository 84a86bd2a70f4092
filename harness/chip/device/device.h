#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tilebench/chip/device/space.h"

namespace tilebench {

struct Architecture;
struct TimingConstants;

// A chip, as its device file describes it.
struct Device {
  std::string name;
  std::string summary;
  std::string fingerprint;  // changes with any value that can change a result or a time
  bool calibrated = false;  // whether the timing constants were checked against a real chip
  std::vector<std::string> guessed;  // the times and rates among them that are marked so
  double clock_mhz = 0;

  std::array<int, kCoreKindCount> core_counts{};
  std::array<int64_t, kSpaceCount> capacities{};  // bytes; per core for a local space

  // What the instruction set offers.
  int architecture = 0;              // Ascend C's __NPU_ARCH__; 0 on a DSP
  int hf32_fraction_bits = 0;        // 0 without HF32
  bool has_float16 = true;           // arithmetic on float16
  bool has_vector_bfloat16 = false;  // vector arithmetic on bfloat16, beyond casts
  bool has_l0c_to_ub = false;        // Fixpipe can write a vector core's UB
  bool saturates = false;            // 16-bit float results clamp, and NaN gives 0, instead of IEEE

  // The headers of these two are not installed.
  const Architecture* table = nullptr;  // of that architecture; null on a DSP
  std::shared_ptr<const TimingConstants> timing;

  [[nodiscard]] int cores(CoreKind kind) const { return core_counts[static_cast<int>(kind)]; }
  [[nodiscard]] int64_t capacity(Space space) const { return capacities[static_cast<int>(space)]; }
  [[nodiscard]] int64_t l2_bytes() const;  // shared by all cores; 0 on a DSP
  [[nodiscard]] bool is_dsp() const { return cores(CoreKind::kDsp) > 0; }
};

// A shipped device by name, or a device file by path. Throws InputError.
Device LoadDevice(const std::string& name_or_path);

}  // namespace tilebench
