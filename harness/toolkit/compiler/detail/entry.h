#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tilebench/chip/trace/site.h"

// What the code that the loader wraps around a user's kernel calls. Not for use by hand.
namespace tilebench::loader {

// Copies the launch's tiling. An out_of_bounds fault if the case gives fewer bytes than that.
void CopyTiling(void* to, const void* tiling, size_t bytes, const Site& site);

template <typename Tiling>
std::remove_cv_t<Tiling> ReadTiling(const void* tiling, Site site = Site::Here("GET_TILING_DATA")) {
  std::remove_cv_t<Tiling> copy;
  CopyTiling(&copy, tiling, sizeof copy, site);
  return copy;
}

// Each of these becomes whatever type the kernel's parameter has, if it is of the right sort.

struct AddressArgument {
  void* address;

  template <typename T>
  operator T*() const {
    return static_cast<T*>(address);
  }
};

// A kernel takes its tiling by address, or as a struct by value.
struct TilingArgument : AddressArgument {
  template <typename Tiling>
  requires std::is_class_v<Tiling>
  operator Tiling() const { return ReadTiling<Tiling>(address, {.call = "the tiling argument"}); }
};

template <typename Stored>
struct ScalarArgument {
  const void* value;

  template <typename T>
  requires(!std::is_pointer_v<T>) operator T() const {
    return static_cast<T>(*static_cast<const Stored*>(value));
  }
};

}  // namespace tilebench::loader
