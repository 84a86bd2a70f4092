#pragma once

// How tables of times show what was launched.

#include <cstddef>
#include <string>

#include "tilebench/commands/common/table.h"

namespace tilebench::cli {

constexpr size_t kCaseNameWidth = 64;
constexpr size_t kKernelNameWidth = 48;
constexpr size_t kShapesWidth = 32;

// A profile's input shapes, abridged, and the first input's type.
inline std::string InputsCell(const std::string& shapes, const std::string& dtypes) {
  return Abridged(shapes, kShapesWidth) + ' ' + dtypes.substr(0, dtypes.find(';'));
}

}  // namespace tilebench::cli
