#pragma once

#include <deque>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "tilebench/base/json.h"
#include "tilebench/chip/device/detail/schema.h"

namespace tilebench::detail {

constexpr int kDeviceFormat = 1;

std::filesystem::path ShippedDevicesFolder();

// The file of a shipped device, or else `name_or_path` itself, from the folder `relative_to`.
// Throws InputError.
std::filesystem::path LocateDevice(const std::string& name_or_path,
                                   const std::filesystem::path& relative_to);

// A device file, followed by those that it extends. Every function throws InputError for a fault
// in any of them.
class DeviceFiles {
 public:
  explicit DeviceFiles(std::filesystem::path path);
  DeviceFiles(const DeviceFiles&) = delete;
  DeviceFiles& operator=(const DeviceFiles&) = delete;

  [[nodiscard]] const JsonField& first() const { return files_.front(); }
  [[nodiscard]] Family family() const;
  // What host code is told that the chip is, if not its architecture's usual one; or else empty.
  [[nodiscard]] const std::string& soc() const { return soc_; }

  // Requires the files to have known keys only, and between them every constant of the schema.
  void CheckKeys(const std::vector<Constant>& schema) const;
  // The entry for a constant in the first file that has one. It takes a checked name.
  [[nodiscard]] JsonField Entry(const std::string& name) const;
  // That entry's value. An entry is a bare value, or a value with its provenance.
  [[nodiscard]] JsonField ValueOf(const Constant& constant) const;
  [[nodiscard]] bool IsGuessed(const Constant& constant) const;
  [[nodiscard]] bool Gives(const Constant& constant) const {
    return FileWith(constant.name) != nullptr;
  }

 private:
  // Null if no file gives the constant.
  [[nodiscard]] const JsonField* FileWith(const std::string& name) const;

  std::deque<Json> documents_;
  std::vector<JsonField> files_;  // they point into documents_
  std::string soc_;
};

}  // namespace tilebench::detail
