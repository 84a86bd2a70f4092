#include <algorithm>
#include <cstring>

#include "tilebench/toolkit/host/framework/op_def.h"

namespace {

template <typename Named>
Named& FindOrAdd(std::deque<Named>& all, const char* name) {
  const auto found = std::ranges::find(all, name, &Named::name);
  return found != all.end() ? *found : all.emplace_back(Named{name});
}

}  // namespace

namespace tilebench::host {

OpFunctions& FunctionsOf(const std::string& op_type) {
  static std::map<std::string, OpFunctions> all;
  return all[op_type];
}

std::map<std::string, DefinitionMaker>& Definitions() {
  static std::map<std::string, DefinitionMaker> all;
  return all;
}

}  // namespace tilebench::host

namespace gert {

int64_t Shape::GetShapeSize() const {
  int64_t size = 1;
  for (size_t axis = 0; axis < rank_; ++axis) {
    if (__builtin_mul_overflow(size, extents_[axis], &size)) return kInvalidDimValue;
  }
  return size;
}

const void* RuntimeAttrs::Keep(const void* bytes, size_t count) {
  storage_.push_back(std::make_shared<std::vector<uint64_t>>(count / sizeof(uint64_t) + 1));
  if (count > 0) std::memcpy(storage_.back()->data(), bytes, count);
  return storage_.back()->data();
}

OpImplRegisterV2& OpImplRegisterV2::InferOutDataTypeSameWithFirstInput() {
  return InferDataType([](InferDataTypeContext* context) {
    for (size_t output = 0; output < context->GetComputeNodeOutputNum(); ++output) {
      context->SetOutputDataType(output, context->GetInputDataType(0));
    }
    return ge::GRAPH_SUCCESS;
  });
}

OpImplRegisterV2& OpImplRegisterV2::InputsDataDependency(std::initializer_list<int32_t> inputs) {
  functions_->read_inputs.insert(functions_->read_inputs.end(), inputs);
  return *this;
}

}  // namespace gert

namespace ops {

OpParamDef& OpParams::Input(const char* name) { return FindOrAdd(inputs, name); }
OpParamDef& OpParams::Output(const char* name) { return FindOrAdd(outputs, name); }
OpAttrDef& OpDef::Attr(const char* name) { return FindOrAdd(attrs_, name); }

}  // namespace ops
