#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tilebench/ops/kernel_info.h"

// How a tiling travels from the host to a program.
namespace tilebench {

// The struct that the host passed to TilingTensor.
template <typename Tiling>
Tiling ReadTiling(const uint8_t* address) {
  static_assert(std::has_unique_object_representations_v<Tiling>,
                "`tune` tells plans apart by their tilings' bytes, and padding holds arbitrary "
                "ones: fill it with a field");
  Tiling tiling;
  std::memcpy(&tiling, address, sizeof tiling);
  return tiling;
}

// TilingTensor for a table of integers, whose length is not known at compile time.
template <typename Integer>
DeviceTensor TableTensor(std::string name, const std::vector<Integer>& table) {
  static_assert(std::is_integral_v<Integer>);
  const std::span<const std::byte> bytes = std::as_bytes(std::span(table));
  return {.name = std::move(name),
          .shape = {std::ssize(bytes)},
          .content = std::vector(bytes.begin(), bytes.end())};
}

}  // namespace tilebench
