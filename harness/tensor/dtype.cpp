#include "tilebench/tensor/dtype.h"

#include <fmt/core.h>

#include <array>
#include <limits>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

constexpr std::array<std::string_view, kDTypeCount> kDTypeNames = {
    "bool",  "int8",   "uint8",   "int16",    "uint16",  "int32",  "uint32",
    "int64", "uint64", "float16", "bfloat16", "float32", "float64"};

template <typename T>
constexpr std::pair<double, double> kRangeOf = {std::numeric_limits<T>::lowest(),
                                                static_cast<double>(std::numeric_limits<T>::max())};

constexpr std::pair<double, double> kDTypeRanges[kDTypeCount] = {
    kRangeOf<bool>,     kRangeOf<int8_t>,  kRangeOf<uint8_t>,         kRangeOf<int16_t>,
    kRangeOf<uint16_t>, kRangeOf<int32_t>, kRangeOf<uint32_t>,        kRangeOf<int64_t>,
    kRangeOf<uint64_t>, {-65504, 65504},   {-0x1.FEp127, 0x1.FEp127}, kRangeOf<float>,
    kRangeOf<double>};

}  // namespace

std::string_view Name(DType dtype) { return kDTypeNames[static_cast<int>(dtype)]; }

DType ParseDType(std::string_view name) {
  // Spelling alone would lead from these common names to the wrong type.
  constexpr std::pair<std::string_view, std::string_view> kNicknames[] = {
      {"fp16", "float16"},  {"half", "float16"}, {"bf16", "bfloat16"}, {"fp32", "float32"},
      {"float", "float32"}, {"fp64", "float64"}, {"double", "float64"}};
  for (const auto& [nickname, meant] : kNicknames) {
    if (nickname != name) continue;
    throw InputError(fmt::format("unknown dtype '{}'; did you mean '{}'?", name, meant));
  }
  return static_cast<DType>(IndexOfName("dtype", name, kDTypeNames));
}

FloatFormat FormatOf(DType dtype) {
  switch (dtype) {
    case DType::kFloat16:
      return {10, -14, 15};
    case DType::kBfloat16:
      return {7, -126, 127};
    case DType::kFloat32:
      return {23, -126, 127};
    default:
      return {52, -1022, 1023};
  }
}

double Lowest(DType dtype) { return kDTypeRanges[static_cast<int>(dtype)].first; }
double Highest(DType dtype) { return kDTypeRanges[static_cast<int>(dtype)].second; }

}  // namespace tilebench
