#include <algorithm>
#include <span>
#include <string_view>

#include "graph/types.h"
#include "tilebench/base/arithmetic.h"

namespace ge {
namespace {

struct Code {
  const char* name;
  int code;
  int bits = 0;
};

#define TILEBENCH_ROW(name, ...) Code{#name, __VA_ARGS__},
constexpr Code kDataTypes[] = {TILEBENCH_GE_DATA_TYPES(TILEBENCH_ROW)};
constexpr Code kFormats[] = {TILEBENCH_GE_FORMATS(TILEBENCH_ROW)};
#undef TILEBENCH_ROW
constexpr Code kNoDataType = {"UNDEFINED", DT_UNDEFINED};
constexpr Code kNoFormat = {"RESERVED", FORMAT_RESERVED};

template <typename Key, typename Field>
Code Find(std::span<const Code> codes, const Key& key, Field field, const Code& fallback) {
  const auto found = std::ranges::find(codes, key, field);
  return found == codes.end() ? fallback : *found;
}

Code CodeOf(DataType type) { return Find(kDataTypes, type, &Code::code, kNoDataType); }

}  // namespace

int GetSizeByDataType(DataType type) {
  const int bits = CodeOf(type).bits;
  if (bits == 0) return -1;
  return bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

int64_t GetSizeInBytes(int64_t elements, DataType type) {
  const int bits = CodeOf(type).bits;
  return bits == 0 || elements < 0 ? -1 : tilebench::CeilDiv(elements * bits, int64_t{8});
}

const char* GetFormatName(Format format) {
  return Find(kFormats, GetPrimaryFormat(format), &Code::code, kNoFormat).name;
}

std::string TypeUtils::DataTypeToSerialString(DataType type) {
  return type == DT_BF16 ? "DT_BFLOAT16" : std::string("DT_") + CodeOf(type).name;
}

std::string TypeUtils::FormatToSerialString(Format format) { return GetFormatName(format); }

DataType TypeUtils::SerialStringToDataType(const std::string& name) {
  const auto spelling = [](const Code& row) {
    return DataTypeToSerialString(static_cast<DataType>(row.code));
  };
  return static_cast<DataType>(Find(kDataTypes, name, spelling, kNoDataType).code);
}

Format TypeUtils::SerialStringToFormat(const std::string& name) {
  return static_cast<Format>(Find(kFormats, name, &Code::name, kNoFormat).code);
}

bool TypeUtils::GetDataTypeLength(DataType type, uint32_t& length) {
  const int size = GetSizeByDataType(type);
  if (size > 0) length = size;
  return size > 0;
}

}  // namespace ge
