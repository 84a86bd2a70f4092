#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "tilebench/toolkit/host/mki/operation.h"
#include "tilebench/toolkit/project/host_process/definition.h"
#include "tilebench/toolkit/project/host_process/frameworks.h"

namespace tilebench::project {
namespace {

constexpr std::string_view kListOf = "list of ";

Json ValueAsJson(std::string_view type, const host::MemberValue& value) {
  if (type == "bool") return value.integer != 0;
  if (type == "int") return value.integer;
  if (type == "float") return value.real;
  if (type == "string") return value.text;
  Json items = Json::array();
  for (const host::MemberValue& item : value.items) {
    items.push_back(ValueAsJson(type.substr(kListOf.size()), item));
  }
  return items;
}

// Whatever its type: the case is checked against the definition later.
host::MemberValue ValueOf(const Json& given) {
  host::MemberValue value;
  if (given.is_boolean()) value.integer = given.get<bool>() ? 1 : 0;
  if (given.is_number_integer()) value.integer = given;
  if (given.is_number()) value.real = given;
  if (given.is_string()) value.text = given;
  for (size_t at = 0; given.is_array() && at < given.size(); ++at) {
    value.items.push_back(ValueOf(given[at]));
  }
  return value;
}

// Gives the reason if it cannot.
std::string SetOpParam(const Call& call, Mki::LaunchParam& param) {
  param.SetParam(host::RegisteredOpParam().initial);
  for (const host::ParamMember& member : host::RegisteredOpParam().members) {
    if (member.type.empty() || !call.attrs || !call.attrs->contains(member.name)) continue;
    const Json& given = call.attrs->at(member.name);
    if (member.set(param.GetParam(), ValueOf(given))) continue;
    return fmt::format("cannot take attrs.{}: that member of its OpParam cannot hold {}",
                       member.name, given.dump());
  }
  return "";
}

// Its tensors have no names yet: only the kernel's source has those.
Definition DescribeOperation(const Mki::Operation& operation, const Mki::Any& param) {
  const auto parameters = [](int64_t count) {
    return std::vector<Parameter>(std::clamp<int64_t>(count, 0, Mki::DEFAULT_SVECTOR_SIZE));
  };
  Definition definition{.op = operation.GetName(),
                        .inputs = parameters(operation.GetInputNum(param)),
                        .outputs = parameters(operation.GetOutputNum(param)),
                        .has_tiling = true};
  for (const host::ParamMember& member : host::RegisteredOpParam().members) {
    if (member.type.empty()) continue;
    Attribute& attribute = definition.attrs.emplace_back(Attribute{member.name, member.type});
    if (!std::isfinite(member.initial.real)) continue;  // JSON has no such number
    attribute.fallback = std::make_shared<Json>(ValueAsJson(member.type, member.initial));
  }
  return definition;
}

Mki::Tensor TensorOf(const Operand& operand) {
  // Not null, and not to be read, as a device's address is to a host.
  void* const device_address = reinterpret_cast<void*>(512);  // NOLINT(performance-no-int-to-ptr)
  Mki::Tensor tensor;
  if (!operand.dtype.empty()) {
    tensor.desc.dtype = static_cast<Mki::TensorDType>(TypeCalled(operand.dtype));
  }
  tensor.desc.format =
      static_cast<Mki::TensorFormat>(ge::TypeUtils::SerialStringToFormat(operand.stored_format));
  const Shape dims =
      operand.stored_shape.empty() ? operand.shape.value_or(Shape()) : operand.stored_shape;
  tensor.desc.dims.assign(dims.begin(), dims.end());
  tensor.dataSize = tensor.Numel() * Mki::GetTensorElementSize(tensor.desc.dtype);
  if (operand.shape && (dims.empty() || tensor.Numel() > 0)) tensor.data = device_address;
  return tensor;
}

HostReply Inferred(const Mki::LaunchParam& param, Operands outputs) {
  for (size_t at = 0; at < outputs.size(); ++at) {
    const Mki::TensorDesc& found = param.GetOutTensor(at).desc;
    Operand& output = outputs[at].at(0);
    const std::string format = Mki::GetStrWithFormat(found.format);
    if (found.format >= 0 && format.find_first_not_of("NDCHWL") != std::string::npos) {
      return {.failure = fmt::format("stores {} as {}, which tilebench cannot lay out for Mki",
                                     output.name, format)};
    }
    if (found.dtype >= 0) output.dtype = TypeNameOf(static_cast<ge::DataType>(found.dtype));
    if (std::ranges::any_of(found.dims, [](int64_t extent) { return extent < 0; })) continue;
    if (!found.dims.empty()) output.shape = Shape(found.dims.begin(), found.dims.end());
  }
  return {.outputs = std::move(outputs)};
}

// The sync address and the constant tensors take the places that they ask for. Inputs, outputs and
// scratch fill the rest in turn, and the tiling comes last. Gives the reason if that cannot be.
std::string PlaceArguments(const Call& call, const Mki::KernelInfo& info,
                           std::vector<LaunchArgument>& args) {
  const auto buffer = [](const char* kind, size_t index, uint64_t bytes) {
    return LaunchArgument{index > 0 ? fmt::format("{}{}", kind, index) : kind,
                          static_cast<int64_t>(bytes)};
  };
  for (const Operands* side : {&call.inputs, &call.outputs}) {
    for (const std::vector<Operand>& list : *side) args.push_back({list.at(0).name});
  }
  for (size_t at = 0; at < info.GetScratchSizes().size(); ++at) {
    args.push_back(buffer("workspace", at, info.GetScratchSizes()[at]));
  }

  std::multimap<uint64_t, LaunchArgument> placed;
  // Kernels only pass it to SetSyncBaseAddr.
  if (info.GetHwsyncIdx() >= 0) placed.emplace(info.GetHwsyncIdx(), buffer("sync_address", 0, 32));
  uint64_t offset = info.GetConstTensorOffset();
  for (size_t at = 0; at < info.GetConstTensorCount(); ++at) {
    const auto [index, bytes] = info.GetConstTensorInfo(at);
    LaunchArgument constant = buffer("const_tensor", at, bytes);
    const auto address = [&] {
      return info.GetTilingHostAddr() + std::min(offset, info.GetTilingSize());
    };
    const uint8_t* first = address();
    offset += bytes;
    constant.content.assign(first, static_cast<const uint8_t*>(address()));
    placed.emplace(index, constant);
  }
  for (const auto& [index, argument] : placed) {
    if (index > args.size() || placed.count(index) > 1) {
      return fmt::format("makes {} argument {}, which is taken or past the last", argument.name,
                         index);
    }
    args.insert(args.begin() + static_cast<int64_t>(index), argument);
  }

  for (const auto& [index, bytes] : info.GetMemsetInfo()) {
    if (index >= args.size()) {
      return fmt::format(
          "clears argument {} with SetMemsetInfo, and there are {} before the tiling", index,
          args.size());
    }
    const auto is_it = [&, name = args[index].name](const auto& list) {
      return list[0].name == name;
    };
    if (std::ranges::any_of(call.inputs, is_it)) {
      return fmt::format("clears the input {} with SetMemsetInfo, which is not emulated",
                         args[index].name);
    }
    args[index].zeroed_bytes = static_cast<int64_t>(bytes);
  }
  args.push_back({"tiling"});
  return "";
}

HostReply TileOperation(const Mki::Operation& operation, const Mki::LaunchParam& param,
                        const Call& call) {
  const std::unique_ptr<Mki::Kernel> kernel(operation.GetBestKernel(param));
  if (kernel == nullptr) return {.failure = "refused the case: GetBestKernel found no kernel"};
  if (const Mki::Status status = kernel->Init(param); !status.Ok()) {
    return {.failure = fmt::format("refused the case: {} returned {}", kernel->GetName(),
                                   status.ToString())};
  }
  const Mki::KernelInfo& info = kernel->GetKernelInfo();
  if (info.IsTilingOverrun() || info.GetTilingUsedSize() > info.GetTilingSize()) {
    return {.failure = fmt::format("uses more than the {} bytes that {}::GetTilingSize asks for",
                                   info.GetTilingSize(), kernel->GetName())};
  }
  const uint8_t* bytes = info.GetTilingHostAddr();
  HostReply reply{.tiling = {.bytes = {bytes, bytes + info.GetTilingUsedSize()},
                             .key = info.GetTilingId(),
                             .block_dim = info.GetBlockDim(),
                             .kernel = kernel->GetName()}};
  reply.failure = PlaceArguments(call, info, reply.tiling.arguments);
  return reply;
}

}  // namespace

bool IsMkiLoaded() { return !host::MkiOperations().empty() || !host::MkiKernels().empty(); }

HostReply AnswerForMki(const HostRequest& request) {
  const auto found = host::MkiOperations().find(request.op);
  if (found == host::MkiOperations().end()) {
    return {.failure = fmt::format(
                "is missing: no source in its add_operation has REG_OPERATION({})", request.op)};
  }
  const std::unique_ptr<Mki::Operation> operation(found->second());
  const Call& call = request.call;
  Mki::LaunchParam param;
  if (std::string failure = SetOpParam(call, param); !failure.empty()) return {.failure = failure};
  if (request.question == Question::kDescribe) {
    return {.definition = DescribeOperation(*operation, param.GetParam())};
  }

  for (const std::vector<Operand>& list : call.inputs) param.AddInTensor(TensorOf(list.at(0)));
  for (const std::vector<Operand>& list : call.outputs) param.AddOutTensor(TensorOf(list.at(0)));
  Mki::LaunchParam inferred = param;
  if (const Mki::Status status = operation->InferShape(inferred); !status.Ok()) {
    return {.failure = "refused the case: InferShapeImpl returned " + status.ToString()};
  }
  if (request.question == Question::kInfer) return Inferred(inferred, call.outputs);
  for (size_t at = 0; at < call.outputs.size(); ++at) {
    param.GetOutTensor(at).desc.format = inferred.GetOutTensor(at).desc.format;
  }
  return TileOperation(*operation, param, call);
}

}  // namespace tilebench::project
