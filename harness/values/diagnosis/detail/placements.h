#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tilebench/tensor/layout.h"
#include "tilebench/values/precision/hypothesis.h"

// The ways in which a tensor's elements can end up in the wrong places.
namespace tilebench::diagnosis {

struct Placement {
  Cause cause;
  std::string mistake;  // follows the tensor's name: "is flipped along axis 2"
  std::string advice;
  // The element that lands at a row-major place; negative if none does.
  std::function<int64_t(int64_t)> source;
};

// Testing one on an operand means recomputing whole sums, so those get only the likeliest.
enum class Breadth : uint8_t { kLikeliest, kAll };

// Flips, permutations, blocked layouts, row pitches, transposed tiles, and an axis whose stride is
// ignored.
std::vector<Placement> PlacementsOf(const Shape& shape, DType dtype,
                                    const std::vector<std::string>& axes, Breadth breadth);

// A shift by one or two along an axis.
std::vector<Placement> ShiftsOf(const Shape& shape, const std::vector<std::string>& axes);

// The leading elements of a device layout, read as a row-major tensor.
Placement DeviceLayoutAsPlain(const Shape& shape, const Layout& layout);

}  // namespace tilebench::diagnosis
