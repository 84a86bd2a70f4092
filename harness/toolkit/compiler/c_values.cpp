#include "tilebench/toolkit/compiler/c_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/tensor/tensor.h"
#include "tilebench/toolkit/ascendc/library/library_tilings.h"

namespace tilebench::loader {
namespace {

// A value in memory. Its declaration is `type name extents`.
struct CValue {
  std::string type;
  std::string extents;
  int64_t alignment = 1;
  std::vector<std::byte> bytes;
};

// By its name in C++ or in NumPy. Throws InputError.
DType TypeNamed(std::string_view name) {
  for (int i = 0; i < kDTypeCount; ++i) {
    if (name == CTypeName(static_cast<DType>(i))) return static_cast<DType>(i);
  }
  return ParseDType(name);
}

DType ParseType(const JsonField& type) {
  const std::string name = type.AsString();
  try {
    return TypeNamed(name);
  } catch (const InputError& error) {
    type.Fail(error.what());
  }
}

uint64_t IntegerBits(DType dtype, const JsonField& value) {
  if (dtype == DType::kBool && value.json().is_boolean()) return value.AsBool() ? 1 : 0;
  if (dtype == DType::kUint64 && value.json().is_number_unsigned()) {
    return value.json().get<uint64_t>();
  }
  const auto highest = SizeOf(dtype) == 8 ? INT64_MAX : static_cast<int64_t>(Highest(dtype));
  return value.AsInt(static_cast<int64_t>(Lowest(dtype)), highest);
}

Tensor RoundedFloat(DType dtype, const JsonField& value) {
  Tensor rounded = Tensor::FromValues(dtype, {1}, {value.AsNumber()});
  if (!std::isfinite(rounded.At(0))) value.Fail(fmt::format("too large for {}", Name(dtype)));
  return rounded;
}

std::vector<std::byte> Encode(DType dtype, const JsonField& value) {
  std::vector<std::byte> bytes(SizeOf(dtype));
  if (IsFloat(dtype)) {
    std::memcpy(bytes.data(), RoundedFloat(dtype, value).data(), bytes.size());
  } else {
    const uint64_t bits = IntegerBits(dtype, value);
    std::memcpy(bytes.data(), &bits, bytes.size());  // hosts and chips are all little-endian
  }
  return bytes;
}

// One of the toolkit's structs, from an object with any of its fields. The others are zero.
CValue LayOutLibraryTiling(const JsonField& type, const JsonField& values) {
  struct Member {
    const char* type;
    const char* name;
  };
#define TILEBENCH_MEMBER(Type, name) {#Type, #name},
#define TILEBENCH_STRUCT(Name, FIELDS) {#Name, {FIELDS(TILEBENCH_MEMBER)}},
  const std::map<std::string, std::vector<Member>> structs = {
      TILEBENCH_LIBRARY_TILINGS(TILEBENCH_STRUCT)};
#undef TILEBENCH_STRUCT
#undef TILEBENCH_MEMBER
  const auto found = structs.find(type.AsString());
  if (found == structs.end()) {
    std::vector<std::string> known;
    known.reserve(structs.size());
    for (const auto& [name, members] : structs) known.push_back(name);
    type.Fail(UnknownName("toolkit struct", type.AsString(), known));
  }
  // Every member has 4 bytes, so none is padded.
  CValue whole{"::AscendC::" + found->first, "", sizeof(int32_t), {}};
  std::vector<std::string> names;
  for (const Member& member : found->second) {
    const DType dtype = TypeNamed(member.type);
    const std::vector<std::byte> bytes = values.Has(member.name)
                                             ? Encode(dtype, values[member.name])
                                             : std::vector<std::byte>(SizeOf(dtype));
    whole.bytes.insert(whole.bytes.end(), bytes.begin(), bytes.end());
    names.emplace_back(member.name);
  }
  values.AllowOnly(names);
  return whole;
}

CValue LayOutStruct(const JsonField& fields);

// A number, a list of fields (a struct), a list of like values (an array), or an object.
CValue LayOutValue(const JsonField& field, const JsonField& value) {
  if (value.json().is_object()) return LayOutLibraryTiling(field["type"], value);
  if (!value.json().is_array()) {
    const DType dtype = ParseType(field["type"]);
    return {std::string(CTypeName(dtype)), "", SizeOf(dtype), Encode(dtype, value)};
  }
  const std::vector<JsonField> items = value.Items();
  if (items.empty()) value.Fail("C has no empty arrays or structs; give at least one value");
  if (items[0].json().is_object()) {
    CValue nested = LayOutStruct(value);
    nested.type = fmt::format("struct {{ {}}}", nested.type);
    return nested;
  }
  CValue array = LayOutValue(field, items[0]);
  for (size_t i = 1; i < items.size(); ++i) {
    const CValue element = LayOutValue(field, items[i]);
    if (element.type != array.type || element.extents != array.extents) {
      items[i].Fail("every element of an array must have the form of the first");
    }
    array.bytes.insert(array.bytes.end(), element.bytes.begin(), element.bytes.end());
  }
  array.extents.insert(0, fmt::format("[{}]", items.size()));
  return array;
}

// The result's `type` is the list of members.
CValue LayOutStruct(const JsonField& fields) {
  CValue whole;
  std::set<std::string> names;
  for (const JsonField& field : fields.Items()) {
    field.AllowOnly({"name", "type", "value"});
    const std::string name = field["name"].AsString();
    if (!IsIdentifier(name)) field["name"].Fail("a field's name must be a C identifier");
    if (!names.insert(name).second) field.Fail(fmt::format("'{}' is given twice", name));
    const CValue member = LayOutValue(field, field["value"]);
    whole.type += fmt::format("{} {}{}; ", member.type, name, member.extents);
    whole.alignment = std::max(whole.alignment, member.alignment);
    whole.bytes.resize(RoundUp(std::ssize(whole.bytes), member.alignment));
    whole.bytes.insert(whole.bytes.end(), member.bytes.begin(), member.bytes.end());
  }
  whole.bytes.resize(RoundUp(std::ssize(whole.bytes), whole.alignment));
  return whole;
}

}  // namespace

bool IsIdentifierCharacter(char c) {
  return c == '_' || IsDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool IsIdentifier(std::string_view text) {
  return !text.empty() && !IsDigit(text[0]) && std::ranges::all_of(text, IsIdentifierCharacter);
}

std::string_view CTypeName(DType dtype) {
  constexpr std::string_view kNames[kDTypeCount] = {
      "bool",    "int8_t",   "uint8_t", "int16_t",    "uint16_t", "int32_t", "uint32_t",
      "int64_t", "uint64_t", "half",    "bfloat16_t", "float",    "double"};
  return kNames[static_cast<int>(dtype)];
}

std::string_view TypeCodeName(DType dtype) {
  constexpr std::string_view kCodes[kDTypeCount] = {
      "DT_BOOL",  "DT_INT8",   "DT_UINT8",   "DT_INT16", "DT_UINT16", "DT_INT32", "DT_UINT32",
      "DT_INT64", "DT_UINT64", "DT_FLOAT16", "DT_BF16",  "DT_FLOAT",  "DT_DOUBLE"};
  return kCodes[static_cast<int>(dtype)];
}

Scalar ParseScalar(const JsonField& scalar) {
  scalar.AllowOnly({"type", "value"});
  const DType dtype = ParseType(scalar["type"]);
  if (!IsFloat(dtype) || SizeOf(dtype) > 2) return {dtype, Encode(dtype, scalar["value"])};
  const Tensor wide = RoundedFloat(dtype, scalar["value"]).As(DType::kFloat32);
  return {DType::kFloat32, {wide.data(), wide.data() + wide.bytes()}};
}

TilingStruct ParseTiling(const JsonField& fields) {
  CValue whole = LayOutStruct(fields);
  TilingStruct tiling{std::move(whole.type), std::move(whole.bytes), {}};
  for (const JsonField& field : fields.Items()) {
    const Json& value = field["value"].json();
    if (value.is_number_integer()) {
      tiling.integers.emplace_back(field["name"].AsString(), value.get<int64_t>());
    }
  }
  return tiling;
}

}  // namespace tilebench::loader
