#include "tilebench/chip/device/device.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <bit>
#include <cmath>
#include <filesystem>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>

#include "tilebench/base/json_fields.h"
#include "tilebench/base/letter_case.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/device/detail/device_files.h"

namespace tilebench {
namespace {

namespace fs = std::filesystem;
using detail::Constant;
using detail::DeviceFiles;

// Stores the value, and returns it as a number.
double Assign(const Constant& constant, const JsonField& value) {
  if (bool* const* flag = std::get_if<bool*>(&constant.target)) {
    **flag = value.AsBool();
    return **flag ? 1 : 0;
  }
  const double number = value.AsNumber();
  if (number < constant.min || number > constant.max) {
    value.Fail(fmt::format("expected {} to {} ({}), not {}", constant.min, constant.max,
                           constant.unit, number));
  }
  if (int* const* count = std::get_if<int*>(&constant.target)) {
    **count = static_cast<int>(value.AsInt());
  } else if (int64_t* const* bytes = std::get_if<int64_t*>(&constant.target)) {
    const double kib = number * constant.BytesPerUnit() / 1024;
    if (kib != std::trunc(kib)) value.Fail("must come to a whole number of KiB");
    **bytes = static_cast<int64_t>(kib) * 1024;
  } else {
    *std::get<double*>(constant.target) = number;
  }
  return number;
}

void CheckConsistency(const Device& device, const DeviceFiles& files) {
  const auto require = [&](bool holds, const std::string& name, std::string_view rule) {
    if (!holds) files.Entry(name).Fail(rule);
  };
  const auto require_power_of_two = [&](int64_t value, const std::string& name) {
    require(std::has_single_bit(static_cast<uint64_t>(value)), name, "must be a power of two");
  };
  require_power_of_two(device.timing->memory.request_bytes, "memory.request");
  require_power_of_two(device.timing->memory.aligned_bytes, "memory.alignment");
  if (device.is_dsp()) return;
  require_power_of_two(device.timing->vector.bank_groups, "ub.bank_groups");
  require_power_of_two(device.timing->vector.bank_span_bytes, "ub.bank_span");
  const int per_cube = device.table->cores.vectors_per_cube;
  if (device.cores(CoreKind::kVector) != per_cube * device.cores(CoreKind::kCube)) {
    files.first().Fail(fmt::format(
        "vector_cores ({}) must be {} cube_cores ({}); set both", device.cores(CoreKind::kVector),
        per_cube == 2 ? "twice" : "as many as", device.cores(CoreKind::kCube)));
  }
}

// The architecture's table, for a chip that host code knows by another name. Like that table, it
// lives as long as the process.
const Architecture* WithSoc(const Architecture& table, const std::string& soc) {
  static std::mutex mutex;
  static std::map<std::pair<int, std::string>, Architecture> variants;
  const std::scoped_lock lock(mutex);
  const auto [variant, is_new] = variants.try_emplace({table.id, soc}, table);
  if (is_new) variant->second.platform.soc_version = Uppercase(soc);
  return &variant->second;
}

}  // namespace

int64_t Device::l2_bytes() const { return timing->on_chip.cache_bytes; }

Device LoadDevice(const std::string& name_or_path) {
  const fs::path path = detail::LocateDevice(name_or_path, {});
  const DeviceFiles files(path);
  const JsonField& file = files.first();

  Device device;
  device.name = file.Has("name") ? file["name"].AsString() : path.stem().string();
  if (device.name.empty()) file.Fail("the name is empty; give one, or leave the key out");
  if (file.Has("summary")) device.summary = file["summary"].AsString();
  device.calibrated = file.Has("calibrated") && file["calibrated"].AsBool();

  const auto timing = std::make_shared<TimingConstants>();
  const std::vector<Constant> schema = detail::SchemaOf(files.family(), device, *timing);
  files.CheckKeys(schema);
  std::string values;
  for (const Constant& constant : schema) {
    const Json fallback = constant.fallback.value_or(0);
    const double value = Assign(constant, files.Gives(constant) ? files.ValueOf(constant)
                                                                : JsonField(fallback, "a default"));
    values += fmt::format("{}={};", constant.name, value);
    if (value != 0 && (constant.is_time() || constant.is_rate()) && files.IsGuessed(constant)) {
      device.guessed.push_back(constant.name);
    }
  }
  device.capacities[static_cast<int>(Space::kResident)] = device.capacity(Space::kPrivate);
  device.fingerprint = fmt::format("{:016x}", XXH3_64bits(values.data(), values.size()));
  device.timing = timing;
  if (!device.is_dsp()) {
    device.table = AtField(files.Entry("architecture"),
                           [&] { return &LoadArchitecture(device.architecture); });
    if (!files.soc().empty()) device.table = WithSoc(*device.table, files.soc());
  }
  CheckConsistency(device, files);
  return device;
}

}  // namespace tilebench
