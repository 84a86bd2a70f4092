#include "tilebench/chip/device/detail/device_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "tilebench/base/error.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/text.h"
#include "tilebench/chip/device/device_file.h"

namespace tilebench::detail {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostExtendedFiles = 16;

bool IsOneOf(const std::string& name, const std::vector<std::string>& names) {
  return std::ranges::find(names, name) != names.end();
}

// {"memory": {"latency": 3}} is a natural way to write "memory.latency", but not ours.
void RefuseNesting(const JsonField& constants, const std::vector<std::string>& names) {
  for (const std::string& key : constants.Keys()) {
    if (!constants[key].json().is_object()) continue;
    for (const std::string& inner : constants[key].Keys()) {
      const std::string name = fmt::format("{}.{}", key, inner);
      if (!IsOneOf(name, names)) continue;
      constants[key].Fail(fmt::format(R"(constants do not nest; write "{}" as one key)", name));
    }
  }
}

// A file that is named like an Atlas A3 need not say that it is one.
std::string SocOf(const JsonField& file, const fs::path& path) {
  if (file.Has("soc")) {
    file["soc"].AsChoice("soc", {"ascend910b", "ascend910_93"});
    return file["soc"].AsString();
  }
  const std::string name = file.Has("name") ? file["name"].AsString() : path.stem().string();
  return name.starts_with("ascend910_93") ? "ascend910_93" : "";
}

void CheckKeysOf(const JsonField& file, const std::vector<std::string>& names) {
  for (const std::string& key : file.Keys()) {
    if (IsOneOf(key, names)) file[key].Fail("this is a constant; move it into 'constants'");
  }
  file.AllowOnly({"$schema", "format", "name", "summary", "extends", "family", "soc", "calibrated",
                  "sources", "constants"});
  if (!file.Has("constants")) return;
  RefuseNesting(file["constants"], names);
  file["constants"].AllowOnly(names);
}

}  // namespace

fs::path ShippedDevicesFolder() { return ProfilesFolder() / "devices"; }

// A shipped name wins over a file of that name, so that a case means the same in any folder.
fs::path LocateDevice(const std::string& name_or_path, const fs::path& relative_to) {
  const std::vector<std::string> shipped = ShippedDeviceNames();
  if (IsOneOf(name_or_path, shipped)) return ShippedDevicesFolder() / (name_or_path + ".json");
  fs::path path = relative_to / name_or_path;
  std::error_code ignored;
  if (!name_or_path.empty() && fs::exists(path, ignored) && !fs::is_directory(path, ignored)) {
    return path;
  }
  if (name_or_path.find_first_of("./") == std::string::npos) {
    throw InputError(UnknownName("device", name_or_path, shipped) +
                     "; or give a device file's path");
  }
  if (const std::string stem = path.stem().string(); IsOneOf(stem, shipped)) {
    throw InputError(fmt::format("there is no file {}; for the shipped device, write '{}'",
                                 Printable(path.string()), stem));
  }
  return path;  // reading it gives the system's reason
}

DeviceFiles::DeviceFiles(fs::path path) {
  documents_.push_back(ReadJsonFile(path));
  for (;;) {
    const JsonField& file = files_.emplace_back(documents_.back(), Printable(path.string()));
    file.RequireFormat(kDeviceFormat);
    if (soc_.empty()) soc_ = SocOf(file, path);
    if (!file.Has("extends")) return;
    const JsonField parent = file["extends"];
    if (files_.size() == kMostExtendedFiles) {
      parent.Fail(fmt::format("the files extend each other in a circle, or more than {} deep",
                              kMostExtendedFiles));
    }
    const std::string parent_name = parent.AsString();
    try {
      path = LocateDevice(parent_name, path.parent_path());
      documents_.push_back(ReadJsonFile(path));
    } catch (const InputError& error) {
      parent.Fail(error.what());
    }
  }
}

Family DeviceFiles::family() const {
  if (!files_.back().Has("family")) {
    files_.back().Fail(fmt::format(
        "the key 'extends' is missing; name the nearest of {}, or give 'family' and every constant",
        fmt::join(ShippedDeviceNames(), ", ")));
  }
  const JsonField family = files_.back()["family"];
  family.AsChoice("family", {Name(Family::kAscend), Name(Family::kDsp)});
  for (const JsonField& file : files_) {
    if (file.Has("family") && file["family"].AsString() != family.AsString()) {
      file["family"].Fail("differs from that of the file it extends; leave it out");
    }
  }
  return family.AsString() == Name(Family::kDsp) ? Family::kDsp : Family::kAscend;
}

void DeviceFiles::CheckKeys(const std::vector<Constant>& schema) const {
  std::vector<std::string> names(schema.size());
  std::ranges::transform(schema, names.begin(), &Constant::name);
  for (const JsonField& file : files_) CheckKeysOf(file, names);

  names.clear();
  for (const Constant& constant : schema) {
    if (!constant.fallback && !Gives(constant)) names.push_back(constant.name);
  }
  if (names.empty()) return;
  first().Fail(fmt::format("the constant '{}' is missing{}; give each, or extend a shipped device",
                           names.front(),
                           names.size() > 1 ? fmt::format(", and {} more", names.size() - 1) : ""));
}

const JsonField* DeviceFiles::FileWith(const std::string& name) const {
  const auto found = std::ranges::find_if(files_, [&](const JsonField& file) {
    return file.Has("constants") && file["constants"].Has(name);
  });
  return found == files_.end() ? nullptr : &*found;
}

JsonField DeviceFiles::Entry(const std::string& name) const {
  const JsonField* file = FileWith(name);
  if (file == nullptr) throw std::logic_error("no device file gives " + name);
  return (*file)["constants"][name];
}

bool DeviceFiles::IsGuessed(const Constant& constant) const {
  if (!Gives(constant)) return false;
  const JsonField entry = Entry(constant.name);
  return entry.json().is_object() && entry.Has("mark") && entry["mark"].AsString() == "guessed";
}

JsonField DeviceFiles::ValueOf(const Constant& constant) const {
  JsonField entry = Entry(constant.name);
  if (!entry.json().is_object()) return entry;
  entry.AllowOnly({"value", "unit", "mark", "meaning", "source"});
  if (entry.Has("unit") && entry["unit"].AsString() != constant.unit) {
    entry["unit"].Fail(fmt::format("this constant's unit is {}; convert the value", constant.unit));
  }
  if (entry.Has("mark")) {
    entry["mark"].AsChoice("mark", {"documented", "measured", "fitted", "guessed"});
  }
  return entry["value"];
}

}  // namespace tilebench::detail
