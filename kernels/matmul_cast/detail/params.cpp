#include "kernels/matmul_cast/detail/params.h"

#include <algorithm>
#include <string>

namespace tilebench::matmul_cast {
namespace {

constexpr const char* kSameAsInput = "same";

// In the order of Rounding.
std::vector<std::string> RoundNames() { return {"rint", "round", "floor", "ceil", "trunc"}; }

}  // namespace

std::vector<ParamSpec> Specs() {
  return {
      {.name = "m", .fallback = int64_t{0}, .help = "rows of a and c", .required = true},
      {.name = "n", .fallback = int64_t{0}, .help = "columns of b and c", .required = true},
      {.name = "k", .fallback = int64_t{0}, .help = "columns of a, rows of b", .required = true},
      {.name = "out_dtype",
       .fallback = std::string(kSameAsInput),
       .help = "the type of c; integer types saturate",
       .choices = {kSameAsInput, "float16", "bfloat16", "float32", "int32", "int8"}},
      {.name = "round",
       .fallback = RoundNames().front(),
       .help = "how a float32 sum is rounded; ties go to even with rint, away from 0 with round",
       .choices = RoundNames()},
  };
}

DType OutputTypeOf(const LaunchParam& param) {
  const std::string& name = param.params.String("out_dtype");
  return name == kSameAsInput ? param.dtype : ParseDType(name);
}

Rounding RoundingOf(const LaunchParam& param) {
  if (OutputTypeOf(param) == DType::kFloat32) return Rounding::kNearestEven;
  const std::vector<std::string> names = RoundNames();
  return static_cast<Rounding>(std::ranges::find(names, param.params.String("round")) -
                               names.begin());
}

}  // namespace tilebench::matmul_cast
