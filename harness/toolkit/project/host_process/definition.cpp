#include "tilebench/toolkit/project/host_process/definition.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "platform/platform_info.h"
#include "tilebench/base/letter_case.h"
#include "tilebench/toolkit/compiler/c_values.h"
#include "tilebench/toolkit/project/chip_names.h"

namespace tilebench::project {
namespace {

// In the order of host::AttrValue.
constexpr const char* kAttrTypes[] = {
    "bool",         "int",         "float",         "string",
    "list of bool", "list of int", "list of float", "list of list of int"};

// A float as its shortest decimal, which is what the source says.
Json JsonOf(const host::AttrValue& value) {
  if (const auto* number = std::get_if<float>(&value)) return std::stod(fmt::to_string(*number));
  return std::visit([](const auto& held) { return Json(held); }, value);
}

void Override(std::deque<ops::OpParamDef>& all, const std::deque<ops::OpParamDef>& for_chip) {
  for (const ops::OpParamDef& own : for_chip) {
    const auto general = std::ranges::find(all, own.name, &ops::OpParamDef::name);
    if (general == all.end()) continue;
    general->kind = own.kind;
    general->is_read_by_host = general->is_read_by_host || own.is_read_by_host;
    if (own.initial_value) general->initial_value = own.initial_value;
    if (!own.types.empty()) {
      std::tie(general->types, general->types_are_free) = std::tie(own.types, own.types_are_free);
    }
    if (!own.formats.empty()) {
      std::tie(general->formats, general->formats_are_free) =
          std::tie(own.formats, own.formats_are_free);
    }
  }
}

// Spells a list out for every signature. The bound lists vary fastest; `period` is how many
// signatures they and the free lists before this one make.
template <typename Code, typename NameOf>
std::vector<std::string> Column(const std::vector<Code>& list, bool is_free, size_t bound,
                                size_t total, size_t& period, NameOf name_of) {
  std::vector<std::string> column;
  for (size_t row = 0; row < total && !list.empty(); ++row) {
    column.push_back(name_of(list[(is_free ? row / period : row % bound) % list.size()]));
  }
  if (is_free) period *= std::max<size_t>(list.size(), 1);
  return column;
}

void DescribeParameters(const ops::OpDef& source, Definition& definition) {
  std::vector<ops::OpParamDef> all(source.inputs.begin(), source.inputs.end());
  all.insert(all.end(), source.outputs.begin(), source.outputs.end());
  size_t bound = 1;
  size_t free = 1;
  for (const ops::OpParamDef& each : all) {
    for (const auto& [size, is_free] : {std::pair(each.types.size(), each.types_are_free),
                                        std::pair(each.formats.size(), each.formats_are_free)}) {
      if (is_free) free *= std::max<size_t>(size, 1);
      if (!is_free) bound = std::max(bound, size);
    }
  }
  size_t period = bound;
  for (const ops::OpParamDef& each : all) {
    Parameter parameter{
        .name = each.name,
        .dtypes = Column(each.types, each.types_are_free, bound, bound * free, period, TypeNameOf),
        .formats = Column(each.formats, each.formats_are_free, bound, bound * free, period,
                          ge::GetFormatName),
        .is_read_by_host = each.is_read_by_host,
        .initial_value = each.initial_value};
    if (each.kind == ops::OPTIONAL) parameter.presence = Presence::kOptional;
    if (each.kind == ops::DYNAMIC) parameter.presence = Presence::kList;
    const auto leader = std::ranges::find(definition.inputs, each.follows, &Parameter::name);
    if (leader != definition.inputs.end() && parameter.dtypes.empty()) {
      parameter.dtypes = leader->dtypes;
    }
    if (leader != definition.inputs.end() && parameter.formats.empty()) {
      parameter.formats = leader->formats;
    }
    const bool is_input = definition.inputs.size() < source.inputs.size();
    (is_input ? definition.inputs : definition.outputs).push_back(std::move(parameter));
  }
}

}  // namespace

Definition Describe(const std::string& op, ops::OpDef source) {
  const host::OpFunctions& functions = host::FunctionsOf(op);
  Definition definition{.op = op, .has_tiling = functions.tile != nullptr};
  for (auto& [chip, config] : source.AICore().configs) {
    definition.chips.push_back(chip);
    if (chip != ChipName(host::ProcessPlatform().device())) continue;
    Override(source.inputs, config.inputs);
    Override(source.outputs, config.outputs);
    definition.kernel_file = config.settings["opFile.value"];
    definition.kernel_function = config.settings["opInterface.value"];
  }
  DescribeParameters(source, definition);
  for (const size_t input : functions.read_inputs) {
    if (input < definition.inputs.size()) definition.inputs[input].is_read_by_host = true;
  }
  const auto add = [&](const std::string& name, const host::AttrValue& value, bool is_required) {
    definition.attrs.push_back({name, kAttrTypes[value.index()],
                                is_required ? nullptr : std::make_shared<Json>(JsonOf(value))});
  };
  for (const ops::OpAttrDef& each : source.attrs()) add(each.name, each.value, each.is_required);
  for (const auto& [name, value] : functions.private_attrs) {
    if (std::ranges::count(definition.attrs, name, &Attribute::name) == 0) add(name, value, false);
  }
  return definition;
}

std::string TypeNameOf(ge::DataType type) {
  const std::string code =
      type == ge::DT_BF16 ? "DT_BF16" : ge::TypeUtils::DataTypeToSerialString(type);
  for (int ours = 0; ours < kDTypeCount; ++ours) {
    const auto dtype = static_cast<DType>(ours);
    if (loader::TypeCodeName(dtype) == code) return std::string(Name(dtype));
  }
  return Lowercase(code.substr(std::size("DT")));
}

ge::DataType TypeCalled(const std::string& name) {
  for (int code = 0; code < ge::DT_MAX; ++code) {
    if (TypeNameOf(static_cast<ge::DataType>(code)) == name) return static_cast<ge::DataType>(code);
  }
  return ge::DT_UNDEFINED;
}

}  // namespace tilebench::project
