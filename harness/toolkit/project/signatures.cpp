#include "tilebench/toolkit/project/signatures.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "tilebench/base/text.h"
#include "tilebench/chip/emulator/address.h"
#include "tilebench/toolkit/compiler/project_error.h"

namespace tilebench::project {
namespace {

// A format in blocks of channels. One of two dimensions is that of three, with a depth of one.
struct BlockedFormat {
  std::string_view name;
  std::string_view origin;
  Format layout;
};
constexpr BlockedFormat kBlockedFormats[] = {{"NDC1HWC0", "NCDHW", Format::kNdc1hwc0},
                                             {"NC1HWC0", "NCHW", Format::kNdc1hwc0},
                                             {"FRACTAL_Z_3D", "NCDHW", Format::kFractalZ3d},
                                             {"FRACTAL_Z", "NCHW", Format::kFractalZ3d}};

// Such a name only lists the axes of a row-major tensor.
bool IsPlainFormat(std::string_view format) {
  return format.find_first_not_of("NDCHWL") == std::string_view::npos;
}

// The framework joins the fewest groups of a filter that fill whole blocks on both of its axes.
int64_t MergedGroups(const Shape& filter, const Layout& layout) {
  const int64_t for_channels = layout.c0 / std::gcd(filter[1], layout.c0);
  const int64_t for_filters = kFractalRows / std::gcd(filter[0] / layout.groups, kFractalRows);
  return std::min(std::lcm(for_channels, for_filters), layout.groups);
}

bool Agrees(const Parameter& parameter, size_t signature, const Operand& operand) {
  if (!operand.dtype.empty() && !parameter.dtypes.empty() &&
      parameter.dtypes[signature] != operand.dtype) {
    return false;
  }
  if (operand.stored_format.empty() || parameter.formats.empty()) return true;
  const std::string& format = parameter.formats[signature];
  return format == operand.stored_format ||
         (format == "ND" && IsPlainFormat(operand.stored_format));
}

// Calls visit(parameter, operand) for each tensor of the call.
template <typename Visit>
void ForEachOperand(const Definition& definition, const Call& call, Visit visit) {
  for (size_t at = 0; at < call.inputs.size(); ++at) {
    for (const Operand& operand : call.inputs[at]) visit(definition.inputs[at], operand);
  }
  for (size_t at = 0; at < call.outputs.size(); ++at) {
    for (const Operand& operand : call.outputs[at]) visit(definition.outputs[at], operand);
  }
}

}  // namespace

std::vector<size_t> MatchingSignatures(const Definition& definition, const Call& call) {
  std::vector<std::pair<int, size_t>> ranked;
  for (size_t signature = 0; signature < definition.SignatureCount(); ++signature) {
    bool agrees = true;
    int obstacles = 0;
    ForEachOperand(definition, call, [&](const Parameter& parameter, const Operand& operand) {
      agrees = agrees && Agrees(parameter, signature, operand);
      if (!parameter.formats.empty() && !IsPlainFormat(parameter.formats[signature])) ++obstacles;
      if (!parameter.dtypes.empty() && !IsKnownType(parameter.dtypes[signature])) ++obstacles;
    });
    if (agrees) ranked.emplace_back(obstacles, signature);
  }
  std::ranges::sort(ranked);
  std::vector<size_t> signatures(ranked.size());
  std::ranges::transform(ranked, signatures.begin(), [](const auto& each) { return each.second; });
  return signatures;
}

size_t ChooseSignature(const Definition& definition, const Call& call) {
  const std::vector<size_t> matching = MatchingSignatures(definition, call);
  if (!matching.empty()) return matching.front();
  std::vector<std::string> stated;
  ForEachOperand(definition, call, [&](const Parameter& /*parameter*/, const Operand& operand) {
    if (operand.dtype.empty() && operand.stored_format.empty()) return;
    stated.push_back(fmt::format("{} {}{}{}", operand.name, operand.dtype,
                                 operand.stored_format.empty() ? "" : " in ",
                                 operand.stored_format));
  });
  throw ProjectError(
      fmt::format("the definition of {} has no signature with {}; `tilebench list FOLDER` shows "
                  "those that it has",
                  definition.op, Printable(FewOf(stated))));
}

void ApplySignature(const std::vector<Parameter>& parameters, size_t signature,
                    Operands& operands) {
  for (size_t at = 0; at < operands.size(); ++at) {
    const Parameter& parameter = parameters[at];
    for (Operand& operand : operands[at]) {
      if (operand.dtype.empty() && !parameter.dtypes.empty()) {
        operand.dtype = parameter.dtypes[signature];
      }
      if (operand.stored_format.empty()) {
        operand.stored_format = parameter.formats.empty() ? "ND" : parameter.formats[signature];
      }
      const auto* blocked =
          std::ranges::find(kBlockedFormats, operand.stored_format, &BlockedFormat::name);
      operand.format =
          blocked != std::end(kBlockedFormats) ? blocked->origin : operand.stored_format;
    }
  }
}

DeviceTensor Store(Operand& operand, DType block_type, const Json& attrs) {
  if (operand.dtype.empty()) {
    throw ProjectError(
        fmt::format("the project declares no type for {}; give its `dtype`", operand.name));
  }
  if (!IsKnownType(operand.dtype)) {
    throw ProjectError(fmt::format("{} would be {}, and tilebench has no tensors of that type",
                                   operand.name, operand.dtype));
  }
  DeviceTensor tensor{operand.name, ParseDType(operand.dtype), operand.shape.value_or(Shape())};
  operand.stored_shape = tensor.shape;
  if (IsPlainFormat(operand.stored_format)) return tensor;

  const auto* blocked =
      std::ranges::find(kBlockedFormats, operand.stored_format, &BlockedFormat::name);
  if (blocked == std::end(kBlockedFormats)) {
    throw ProjectError(fmt::format("{} would be stored as {}, which tilebench cannot lay out",
                                   operand.name, Printable(operand.stored_format)));
  }
  if (tensor.shape.size() != blocked->origin.size()) {
    throw ProjectError(fmt::format("{} is stored as {}, so give its shape as {}", operand.name,
                                   blocked->name, blocked->origin));
  }
  const bool lacks_depth = blocked->origin == "NCHW";
  if (lacks_depth) tensor.shape.insert(tensor.shape.begin() + 2, 1);
  tensor.layout = {blocked->layout, 32 / SizeOf(block_type)};
  if (const Json groups = attrs.value("groups", Json());
      blocked->layout == Format::kFractalZ3d && groups.is_number_integer() && groups > 1) {
    tensor.layout.groups = groups;
    tensor.layout.merged_groups = MergedGroups(tensor.shape, tensor.layout);
  }
  operand.stored_shape = DeviceShape(tensor.shape, tensor.layout);
  if (lacks_depth && blocked->layout == Format::kNdc1hwc0) {
    operand.stored_shape.erase(operand.stored_shape.begin() + 1);
  }
  return tensor;
}

bool IsKnownType(const std::string& dtype) {
  for (int known = 0; known < kDTypeCount; ++known) {
    if (Name(static_cast<DType>(known)) == dtype) return true;
  }
  return false;
}

}  // namespace tilebench::project
