#include "tilebench/times/analysis/detail/helper_kernels.h"

#include <algorithm>
#include <charconv>
#include <string>
#include <string_view>
#include <utility>

namespace tilebench {
namespace {

// Of the largest tensor in "4,512;512". 0 if there is none.
double MostElements(std::string_view shapes) {
  double most = 0;
  double elements = 1;
  for (const char* at = shapes.begin(); at != shapes.end();) {
    int64_t extent = 1;
    at = std::from_chars(at, shapes.end(), extent).ptr;
    elements *= std::max<int64_t>(extent, 1);
    most = std::max(most, elements);
    if (at != shapes.end() && *at++ == ';') elements = 1;
  }
  return most;
}

// Of the widest floating-point tensor in "FLOAT16;INT64". 0 if there is none.
int MostFloatBits(std::string_view dtypes) {
  const std::string list = std::string(dtypes) + ';';
  for (const auto& [ending, bits] : {std::pair{"DOUBLE;", 64},
                                     {"FLOAT;", 32},
                                     {"FLOAT32;", 32},
                                     {"FLOAT16;", 16},
                                     {"BF16;", 16},
                                     {"FLOAT8", 8}}) {
    if (list.find(ending) != std::string::npos) return bits;
  }
  return 0;
}

// It casts the main tensor, not a small operand: up on the way in, or down on the way out from a
// type that an operand has.
bool IsPromotion(const KernelSignature& cast, const KernelSignature& fused, bool before) {
  const double inputs = MostElements(fused.inputs.shapes);
  const double outputs = MostElements(fused.outputs.shapes);
  const double main = outputs > 0 ? std::min(inputs, outputs) : inputs;
  const double elements = MostElements(cast.inputs.shapes);
  if (elements > 0 && elements < main / 2) return false;
  const int from = MostFloatBits(cast.inputs.dtypes);
  const int to = MostFloatBits(cast.outputs.dtypes);
  if (from == 0 || to == 0) return true;
  const int operands = MostFloatBits(fused.inputs.dtypes);
  return before ? to >= from : to <= from && (operands == 0 || operands >= from);
}

}  // namespace

HelperKind HelperKindOf(const KernelSignature& kernel) {
  // A name such as aclnnCat_TensorMoveAiCore_TensorMove or trans_TransData_3 ends with its type.
  std::string_view type = kernel.type_or_name();
  type = type.substr(0, type.find_last_not_of("0123456789_") + 1);
  if (kernel.type.empty()) type.remove_prefix(type.find_last_of("_/") + 1);
  if (type.ends_with('V') || type.ends_with('D')) type.remove_suffix(1);  // SliceD, SliceV2

  constexpr std::pair<std::string_view, HelperKind> kHelpers[] = {
      {"Cast", HelperKind::kCast},          {"Slice", HelperKind::kSlice},
      {"StridedSlice", HelperKind::kSlice}, {"AsStrided", HelperKind::kSlice},
      {"Split", HelperKind::kSlice},        {"SplitV", HelperKind::kSlice},
      {"TensorMove", HelperKind::kMove},    {"TransData", HelperKind::kMove},
      {"Transpose", HelperKind::kMove},     {"ViewCopy", HelperKind::kMove},
      {"Contiguous", HelperKind::kMove}};
  for (const auto& [name, kind] : kHelpers) {
    if (type == name) return kind;
  }
  return HelperKind::kNone;
}

bool ServesKernel(const KernelSignature& helper, const KernelSignature& fused, bool before) {
  switch (HelperKindOf(helper)) {
    case HelperKind::kCast:
      return IsPromotion(helper, fused, before);
    case HelperKind::kSlice:
      return before;
    case HelperKind::kMove:
      return helper.outputs.dtypes.empty() ||
             MostFloatBits(helper.inputs.dtypes) == MostFloatBits(helper.outputs.dtypes);
    case HelperKind::kNone:
      break;
  }
  return false;
}

}  // namespace tilebench
