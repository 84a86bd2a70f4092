#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tilebench/chip/device/device.h"
#include "tilebench/chip/device/timing_constants.h"

namespace tilebench::detail {

enum class Family : uint8_t { kAscend, kDsp };
constexpr const char* Name(Family family) { return family == Family::kDsp ? "dsp" : "ascend"; }

// A constant of a device file, and the member that takes it.
struct Constant {
  std::string name;
  std::string_view unit;  // a value in KiB, MiB or GiB is stored in bytes
  std::variant<bool*, int*, int64_t*, double*> target;
  double min = 0;
  double max = 1e6;
  // For a constant that is newer than the first device files, which lack it and must still open.
  std::optional<double> fallback = {};

  [[nodiscard]] bool is_time() const { return unit == "ns" || unit == "cycles"; }
  [[nodiscard]] bool is_rate() const { return unit.find('/') != std::string_view::npos; }
  [[nodiscard]] int64_t BytesPerUnit() const {
    if (unit == "GiB") return 1 << 30;
    if (unit == "MiB") return 1 << 20;
    return unit == "KiB" ? 1 << 10 : 1;
  }
};

// Every constant of a chip of this family, pointing into `device` and `timing`. Fingerprints depend
// on the order.
std::vector<Constant> SchemaOf(Family family, Device& device, TimingConstants& timing);

}  // namespace tilebench::detail
