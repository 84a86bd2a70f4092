#include "tilebench/chip/device/device_file.h"

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "tilebench/base/letter_case.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/device/detail/device_files.h"

namespace tilebench {
namespace {

Json StoredValue(const detail::Constant& constant) {
  if (int64_t* const* bytes = std::get_if<int64_t*>(&constant.target)) {
    return static_cast<double>(**bytes) / constant.BytesPerUnit();
  }
  return std::visit([](const auto* value) { return Json(*value); }, constant.target);
}

detail::Family FamilyOf(const Device& device) {
  return device.is_dsp() ? detail::Family::kDsp : detail::Family::kAscend;
}

}  // namespace

std::vector<std::string> ShippedDeviceNames() {
  std::vector<std::string> names;
  std::error_code error;
  for (const std::filesystem::directory_entry& entry :
       std::filesystem::directory_iterator(detail::ShippedDevicesFolder(), error)) {
    const std::string name = entry.path().stem().string();
    if (entry.path().extension() == ".json" && !name.starts_with('.')) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

Device Slowed(Device device, std::span<const std::string> constants, double factor) {
  const auto timing = std::make_shared<TimingConstants>(*device.timing);
  for (const detail::Constant& constant : detail::SchemaOf(FamilyOf(device), device, *timing)) {
    if (std::ranges::count(constants, constant.name) == 0) continue;
    *std::get<double*>(constant.target) *= constant.is_rate() ? 1 / factor : factor;
  }
  device.timing = timing;
  return device;
}

std::string FormatDevice(const Device& device) {
  const detail::Family family = FamilyOf(device);
  // A schema points at values that it may change.
  Device chip = device;
  TimingConstants timing = *device.timing;
  Json constants = Json::object();
  for (const detail::Constant& constant : detail::SchemaOf(family, chip, timing)) {
    constants[constant.name] = StoredValue(constant);
  }
  Json file = {{"format", detail::kDeviceFormat}, {"name", device.name},
               {"summary", device.summary},       {"family", Name(family)},
               {"calibrated", device.calibrated}, {"constants", constants}};
  if (!device.is_dsp() && device.table != &LoadArchitecture(device.architecture)) {
    file["soc"] = Lowercase(device.table->platform.soc_version);
  }
  return FormatJson(file);
}

}  // namespace tilebench
