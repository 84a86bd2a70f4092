#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/base/json.h"
#include "tilebench/tensor/dtype.h"

// A case's JSON values as a C++ kernel sees them.
namespace tilebench::loader {

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsIdentifierCharacter(char c);
bool IsIdentifier(std::string_view text);

// "half", "uint32_t"
std::string_view CTypeName(DType dtype);
// "DT_FLOAT16", "DT_UINT32"
std::string_view TypeCodeName(DType dtype);

struct Scalar {
  DType dtype = DType::kInt32;
  std::vector<std::byte> bytes;
};

// Reads {"type": ..., "value": ...}. A 16-bit float is rounded, and then held as float32.
Scalar ParseScalar(const JsonField& scalar);

struct TilingStruct {
  std::string members;  // as C++ declarations
  std::vector<std::byte> bytes;
  std::vector<std::pair<std::string, int64_t>> integers;  // the top-level ones, for people to read
};

// Lays out a list of {"name", "type", "value"} as a C compiler would.
TilingStruct ParseTiling(const JsonField& fields);

}  // namespace tilebench::loader
