#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tilebench/chip/device/space.h"
#include "tilebench/chip/trace/launch_kind.h"
#include "tilebench/ops/launch_param.h"
#include "tilebench/tensor/layout.h"

namespace tilebench {

// A piece of device memory. One named like an input is filled from it, and one named like an output
// is read back, each through `layout`. Any other is a workspace, unless it has `content`.
struct DeviceTensor {
  std::string name;
  DType dtype = DType::kUint8;
  Shape shape;  // before `layout`
  Layout layout = {};
  Space home = Space::kGm;
  std::vector<std::byte> content = {};  // what the host writes there first: a tiling, say
};

inline DeviceTensor OnDevice(const TensorSpec& spec, Layout layout = {}) {
  return {spec.name, spec.dtype, spec.shape, layout};
}

// The device gets the tiling's bytes. Padding is zeroed where the compiler can, so that equal
// tilings give equal bytes.
template <typename Tiling>
DeviceTensor TilingTensor(std::string name, Tiling tiling) {
  static_assert(std::is_trivially_copyable_v<Tiling>);
#if __has_builtin(__builtin_clear_padding)
  __builtin_clear_padding(&tiling);
#endif
  const auto* bytes = reinterpret_cast<const std::byte*>(&tiling);
  return {
      .name = std::move(name), .shape = {sizeof tiling}, .content = {bytes, bytes + sizeof tiling}};
}

// Runs once per program, with the device address of each argument.
using Entry = std::function<void(std::span<uint8_t* const>)>;

// The Entry that calls a kernel function whose parameters are all device addresses.
template <typename... Addresses>
Entry EntryOf(void (*kernel)(Addresses...)) {
  return [kernel](std::span<uint8_t* const> args) {
    if (args.size() < sizeof...(Addresses)) {
      throw std::logic_error("its function takes " + std::to_string(sizeof...(Addresses)) +
                             " arguments, and its Launch lists " + std::to_string(args.size()));
    }
    [&]<size_t... kIndex>(std::index_sequence<kIndex...>) { kernel(args[kIndex]...); }
    (std::index_sequence_for<Addresses...>());
  };
}

// One kernel launch, and so one row of a profile.
struct Launch {
  std::string type;  // the profile's Type column: "MemSet", "Conv3DBackpropFilter"
  LaunchKind kind = LaunchKind::kVector;
  int64_t block_dim = 1;
  Entry entry;
  // Device tensors by name. The entry's arguments are these three lists, end to end; a profile
  // shows the first two. An empty name is a null pointer.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::vector<std::string> extras = {};
  int cores = 0;                           // if not 0, the launch may use only this many cores
  int vectors_per_cube = kVectorsPerCube;  // in a mixed launch; may be 1
  bool auto_sync = true;  // false for a kernel that is built with --cce-auto-sync=off
  // The workspace that begins with the vendor's system part, if one does.
  std::string system_workspace = {};

  [[nodiscard]] std::vector<std::string> Arguments() const {
    std::vector<std::string> names = inputs;
    names.insert(names.end(), outputs.begin(), outputs.end());
    names.insert(names.end(), extras.begin(), extras.end());
    return names;
  }
};

// What a kernel's host tiling produces.
struct KernelInfo {
  std::vector<DeviceTensor> tensors;
  std::vector<Launch> launches;  // in order
  // The value that each knob took. MakePlan adds block_dim and the knobs that the user gave.
  Tuning tuning;
  std::vector<std::pair<std::string, int64_t>> tiling;  // further decisions, for people to read
};

}  // namespace tilebench
