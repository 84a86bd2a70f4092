#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "platform/platform_info.h"
#include "tilebench/toolkit/project/host_process/definition.h"
#include "tilebench/toolkit/project/host_process/frameworks.h"
#include "tilebench/toolkit/project/host_process/tiling_structs.h"

namespace tilebench::project {
namespace {

// An output's shape until the host code sets it.
const gert::Shape kUnsetShape = {ge::UNKNOWN_DIM_NUM};

gert::Shape ToVendor(const Shape& shape) {
  gert::Shape result;
  for (const int64_t extent : shape) result.AppendDim(extent);
  return result;
}

gert::Operands ToVendor(const Operands& given) {
  gert::Operands operands;
  for (const std::vector<Operand>& list : given) {
    operands.parameters.push_back({operands.tensors.size(), list.size()});
    for (const Operand& operand : list) {
      gert::Tensor& tensor = operands.tensors.emplace_back();
      tensor.type = TypeCalled(operand.dtype);
      tensor.format = {ge::TypeUtils::SerialStringToFormat(operand.format),
                       ge::TypeUtils::SerialStringToFormat(operand.stored_format)};
      tensor.shape.MutableOriginShape() = ToVendor(operand.shape.value_or(Shape()));
      tensor.shape.MutableStorageShape() = ToVendor(operand.stored_shape);
      tensor.bytes = operand.bytes;
    }
  }
  return operands;
}

// The bytes of one value of that type, as an item of a list would hold them.
std::string Packed(std::string_view type, const Json& value, gert::RuntimeAttrs& attrs) {
  constexpr std::string_view kList = "list of ";
  const auto bytes_of = [](const auto& item) {
    return std::string(reinterpret_cast<const char*>(&item), sizeof item);
  };
  if (type == "bool") return bytes_of(value.get<bool>());
  if (type == "int") return bytes_of(value.get<int64_t>());
  if (type == "float") return bytes_of(value.get<float>());
  if (type == "string") return value;
  std::string items;
  for (const Json& item : value) items += Packed(type.substr(kList.size()), item, attrs);
  return bytes_of(gert::ContinuousVector(attrs.Keep(items.data(), items.size()), value.size()));
}

gert::ComputeNodeInfo NodeOf(const Definition& definition, const Call& call) {
  gert::ComputeNodeInfo node{.type = definition.op,
                             .inputs = ToVendor(call.inputs),
                             .outputs = ToVendor(call.outputs),
                             .platform = &host::ProcessPlatform()};
  for (const Attribute& attribute : definition.attrs) {
    const std::string bytes = Packed(attribute.type, call.attrs->at(attribute.name), node.attrs);
    node.attrs.Append(node.attrs.Keep(bytes.data(), bytes.size()));
  }
  return node;
}

// False, with the reason in the reply, if it does not succeed.
template <typename Context>
bool Run(host::Callback<Context> function, const char* name, gert::ComputeNodeInfo& node,
         HostReply& reply) {
  Context context(node);
  const ge::graphStatus status = function != nullptr ? function(&context) : ge::GRAPH_SUCCESS;
  if (status == ge::GRAPH_SUCCESS) return true;
  reply.failure = fmt::format("refused the case: {} returned {}", name,
                              status == ge::GRAPH_FAILED ? "GRAPH_FAILED" : std::to_string(status));
  return false;
}

HostReply Infer(const host::OpFunctions& functions, gert::ComputeNodeInfo& node, Operands outputs) {
  for (gert::Tensor& output : node.outputs.tensors) output.shape.MutableOriginShape() = kUnsetShape;
  HostReply reply{.outputs = std::move(outputs)};
  if (!Run(functions.infer_type, "InferDataType", node, reply)) return reply;
  if (!Run(functions.infer_shape, "InferShape", node, reply)) return reply;
  auto inferred = node.outputs.tensors.begin();
  for (std::vector<Operand>& list : reply.outputs) {
    for (Operand& output : list) {
      const gert::Shape& shape = inferred->GetOriginShape();
      output.shape = Shape(&shape[0], &shape[0] + shape.GetDimNum());
      if (std::ranges::any_of(*output.shape, [](int64_t extent) { return extent < 0; })) {
        output.shape.reset();
      }
      if (inferred->type != ge::DT_UNDEFINED) output.dtype = TypeNameOf(inferred->type);
      ++inferred;
    }
  }
  return reply;
}

HostReply Tile(const host::OpFunctions& functions, gert::ComputeNodeInfo& node) {
  HostReply reply;
  if (functions.new_compile_info != nullptr) node.compile_info = functions.new_compile_info();
  if (!Run(functions.parse, "TilingParse", node, reply)) return reply;
  if (!Run(functions.tile, "the tiling function", node, reply)) return reply;
  const auto* bytes = static_cast<const uint8_t*>(node.tiling.GetData());
  const size_t size = std::min(node.tiling.GetDataSize(), node.tiling.GetCapacity());
  reply.tiling = {.bytes = {bytes, bytes + size},
                  .key = node.tiling_key,
                  .block_dim = node.block_dim,
                  .workspace_bytes = static_cast<int64_t>(node.workspaces[0])};
  if (!node.tiling_is_plain) DeclareTilingStructs(node.type, reply.tiling);
  return reply;
}

}  // namespace

HostReply AnswerForOpDef(const HostRequest& request) {
  const auto& all = host::Definitions();
  auto chosen = std::ranges::find_if(
      all, [&](const auto& each) { return IsSameName(each.first, request.op); });
  if (all.empty()) return {.failure = "is missing: no source under op_host has an OP_ADD"};
  if (all.size() == 1) chosen = all.begin();
  if (chosen == all.end()) {
    std::vector<std::string> names;
    names.reserve(all.size());
    for (const auto& [name, make] : all) names.push_back(name);
    return {.failure = fmt::format("is one of several; set `op` to {}", fmt::join(names, " or "))};
  }
  const auto& [op, make] = *chosen;
  const Definition definition = Describe(op, make(op.c_str()));
  if (request.question == Question::kDescribe) return {.definition = definition};
  gert::ComputeNodeInfo node = NodeOf(definition, request.call);
  if (request.question == Question::kTile) return Tile(host::FunctionsOf(op), node);
  return Infer(host::FunctionsOf(op), node, request.call.outputs);
}

}  // namespace tilebench::project
