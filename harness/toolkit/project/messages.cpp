#include "tilebench/toolkit/project/messages.h"

#include <nlohmann/json.hpp>

#include "tilebench/base/letter_case.h"

namespace tilebench::project {

std::string_view Name(Presence presence) {
  constexpr std::string_view kNames[] = {"required", "optional", "list"};
  return kNames[static_cast<int>(presence)];
}

std::string_view Name(Question question) {
  constexpr std::string_view kNames[] = {"definition", "shape inference", "tiling"};
  return kNames[static_cast<int>(question)];
}

size_t Definition::SignatureCount() const {
  size_t count = 1;
  for (const auto* side : {&inputs, &outputs}) {
    for (const Parameter& parameter : *side) count = std::max(count, parameter.dtypes.size());
  }
  return count;
}

void ListFields(JsonFields& f, Parameter& parameter) {
  f("name", parameter.name);
  f.Enum("presence", parameter.presence, Presence::kList);
  f("dtypes", parameter.dtypes);
  f("formats", parameter.formats);
  f("read_by_host", parameter.is_read_by_host);
  f("initial_value", parameter.initial_value);
}

void ListFields(JsonFields& f, Operand& operand) {
  f("name", operand.name);
  f("dtype", operand.dtype);
  f("shape", operand.shape);
  f("format", operand.format);
  f("stored_shape", operand.stored_shape);
  f("stored_format", operand.stored_format);
  f("bytes", operand.bytes);
}

void ListFields(JsonFields& f, Definition& definition) {
  f("op", definition.op);
  f("inputs", definition.inputs);
  f("outputs", definition.outputs);
  f.List("attrs", definition.attrs, [](JsonFields& f, Attribute& attribute) {
    f("name", attribute.name);
    f("type", attribute.type);
    f.OmitEmpty("default", attribute.fallback);
  });
  f("chips", definition.chips);
  f.OmitEmpty("kernel_file", definition.kernel_file);
  f.OmitEmpty("kernel_function", definition.kernel_function);
  f("has_tiling", definition.has_tiling);
}

void ListFields(JsonFields& f, HostRequest& request) {
  f.Enum("question", request.question, Question::kTile);
  f("device", request.device);
  f("op", request.op);
  f("inputs", request.call.inputs);
  f("outputs", request.call.outputs);
  f.OmitEmpty("attrs", request.call.attrs);
  f("cube_cores", request.call.cube_cores);
  f("vector_cores", request.call.vector_cores);
}

void ListFields(JsonFields& f, HostReply& reply) {
  f("definition", reply.definition);
  f("outputs", reply.outputs);
  f("bytes", reply.tiling.bytes);
  f("key", reinterpret_cast<int64_t&>(reply.tiling.key));  // JsonFields stops at 63 bits
  f("block_dim", reply.tiling.block_dim);
  f("workspace_bytes", reply.tiling.workspace_bytes);
  f("declarations", reply.tiling.declarations);
  f.List("numbers", reply.tiling.numbers, [](JsonFields& f, auto& number) {
    f("name", number.first);
    f("value", number.second);
  });
  f("kernel", reply.tiling.kernel);
  f.List("arguments", reply.tiling.arguments, [](JsonFields& f, LaunchArgument& argument) {
    f("name", argument.name);
    f("bytes", argument.bytes);
    f("content", argument.content);
    f("zeroed_bytes", argument.zeroed_bytes);
  });
  f("failure", reply.failure);
  f("addresses", reply.addresses);
}

bool IsSameName(std::string_view a, std::string_view b) {
  const auto plain = [](std::string_view name) {
    std::string letters = Lowercase(std::string(name));
    std::erase(letters, '_');
    return letters;
  };
  return plain(a) == plain(b);
}

}  // namespace tilebench::project
