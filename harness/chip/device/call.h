#pragma once

#include <cstdint>
#include <string_view>

#include "tilebench/tensor/dtype.h"

namespace tilebench {

// A row of an architecture's table of calls: "Add", or one form of a call, as in "Copy.by_count".
struct CallName {
  // Kernels make millions of calls, so the compiler hashes each name.
  consteval CallName(const char* name) : text(name), hash(Hash(name)) {}

  static constexpr uint64_t Hash(std::string_view name) {  // FNV-1a
    uint64_t hash = 0xCBF29CE484222325;
    for (const char c : name) hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001B3;
    return hash;
  }

  const char* text;
  uint64_t hash;
};

// The type of an operand's elements: a tensor's, or int4, which only exists on the chip.
struct ElementType {
  static constexpr int kCount = kDTypeCount + 1;

  constexpr ElementType(DType dtype) : index(static_cast<uint8_t>(dtype)) {}
  static constexpr ElementType Int4() { return static_cast<DType>(kDTypeCount); }
  bool operator==(const ElementType&) const = default;

  uint8_t index;
};

std::string_view Name(ElementType type);

}  // namespace tilebench
