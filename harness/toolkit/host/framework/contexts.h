#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "tilebench/toolkit/host/framework/attrs.h"
#include "tilebench/toolkit/host/framework/tensors.h"

namespace fe {
class PlatFormInfos;
}

// What the framework hands to an operator's shape inference and tiling. A plain index counts the
// tensors that are there; an "IR" index counts the parameters of the definition, each of which has
// no tensor, one, or a list. Whatever is not there gives null.
// NOLINTBEGIN(readability-identifier-naming)
using UINT32 = uint32_t;

namespace gert {

class TilingData {
 public:
  [[nodiscard]] void* GetData() { return buffer_.data(); }
  [[nodiscard]] const void* GetData() const { return buffer_.data(); }
  [[nodiscard]] size_t GetCapacity() const { return buffer_.size(); }
  [[nodiscard]] size_t GetDataSize() const { return size_; }
  void SetDataSize(size_t size) { size_ = size; }

  // Null if there is no room for that much more.
  void* Expand(size_t bytes) {
    if (size_ + bytes > GetCapacity()) return nullptr;
    size_ += bytes;
    return &buffer_[size_ - bytes];
  }
  template <typename T>
  ge::graphStatus Append(const T* values, size_t count) {
    void* end = Expand(count * sizeof(T));
    if (end != nullptr) std::memcpy(end, values, count * sizeof(T));
    return end != nullptr ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
  }
  template <typename T>
  ge::graphStatus Append(const T& value) {
    return Append(&value, 1);
  }

 private:
  std::vector<uint8_t> buffer_ = std::vector<uint8_t>(size_t{128} << 10);
  size_t size_ = 0;
};

// Where a parameter's tensors stand among all.
struct AnchorInstanceInfo {
  size_t start = 0;
  size_t count = 0;

  [[nodiscard]] size_t GetInstanceStart() const { return start; }
  [[nodiscard]] size_t GetInstanceNum() const { return count; }
};

// An operator's inputs, or its outputs.
struct Operands {
  std::vector<Tensor> tensors;
  std::vector<AnchorInstanceInfo> parameters;

  Tensor* At(size_t index) { return index < tensors.size() ? &tensors[index] : nullptr; }
  Tensor* At(size_t parameter, size_t index) {
    const AnchorInstanceInfo* place = PlaceOf(parameter);
    return place != nullptr && index < place->count ? At(place->start + index) : nullptr;
  }
  [[nodiscard]] const AnchorInstanceInfo* PlaceOf(size_t parameter) const {
    return parameter < parameters.size() ? &parameters[parameter] : nullptr;
  }
};

// One call of an operator, and what its tiling decides. Every context is a view of this.
struct ComputeNodeInfo {
  std::string type;
  mutable Operands inputs;
  mutable Operands outputs;
  RuntimeAttrs attrs;
  fe::PlatFormInfos* platform = nullptr;
  void* compile_info = nullptr;

  TilingData tiling;
  bool tiling_is_plain = false;  // a struct of the project's own, which no build generates
  uint64_t tiling_key = 0;
  uint32_t block_dim = 0;
  uint32_t schedule_mode = 0;
  size_t workspaces[16] = {};
  size_t workspace_count = 0;

  [[nodiscard]] const char* GetNodeName() const { return type.c_str(); }
  [[nodiscard]] const char* GetNodeType() const { return type.c_str(); }
  [[nodiscard]] const RuntimeAttrs* GetAttrs() const { return &attrs; }
  [[nodiscard]] size_t GetInputsNum() const { return inputs.tensors.size(); }
  [[nodiscard]] size_t GetOutputsNum() const { return outputs.tensors.size(); }
  [[nodiscard]] size_t GetIrInputsNum() const { return inputs.parameters.size(); }
  [[nodiscard]] size_t GetIrOutputsNum() const { return outputs.parameters.size(); }
  [[nodiscard]] auto GetInputInstanceInfo(size_t ir) const { return inputs.PlaceOf(ir); }
  [[nodiscard]] auto GetOutputInstanceInfo(size_t ir) const { return outputs.PlaceOf(ir); }
  const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return inputs.At(index); }
  const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return outputs.At(index); }
};

class ExtendedKernelContext {
 public:
  explicit ExtendedKernelContext(ComputeNodeInfo& node) : node_(&node) {}

  [[nodiscard]] const ComputeNodeInfo* GetComputeNodeInfo() const { return node_; }
  [[nodiscard]] const char* GetNodeName() const { return node_->GetNodeName(); }
  [[nodiscard]] const char* GetNodeType() const { return node_->GetNodeType(); }
  [[nodiscard]] const RuntimeAttrs* GetAttrs() const { return node_->GetAttrs(); }
  [[nodiscard]] size_t GetComputeNodeInputNum() const { return node_->GetInputsNum(); }
  [[nodiscard]] size_t GetComputeNodeOutputNum() const { return node_->GetOutputsNum(); }
  [[nodiscard]] auto GetIrInputInstanceInfo(size_t ir) const { return node_->inputs.PlaceOf(ir); }
  [[nodiscard]] auto GetIrOutputInstanceInfo(size_t ir) const { return node_->outputs.PlaceOf(ir); }
  const CompileTimeTensorDesc* GetOutputDesc(size_t index) const {
    return node_->outputs.At(index);
  }

// The four ways to ask for an input, each giving `view` of its tensor.
#define TILEBENCH_INPUT_GETTERS(Result, What, view)                                       \
  Result GetInput##What(size_t index) const { return view(node_->inputs.At(index)); }     \
  Result GetDynamicInput##What(size_t ir, size_t index) const {                           \
    return view(node_->inputs.At(ir, index));                                             \
  }                                                                                       \
  Result GetOptionalInput##What(size_t ir) const { return GetDynamicInput##What(ir, 0); } \
  Result GetRequiredInput##What(size_t ir) const { return GetDynamicInput##What(ir, 0); }

  TILEBENCH_INPUT_GETTERS(const CompileTimeTensorDesc*, Desc, )
  TILEBENCH_INPUT_GETTERS(const Tensor*, Tensor, )

 protected:
  ComputeNodeInfo* node_;
};
using KernelContext = ExtendedKernelContext;

class InferShapeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  TILEBENCH_INPUT_GETTERS(const Shape*, Shape, ShapeOf)
  Shape* GetOutputShape(size_t index) { return ShapeOf(node_->outputs.At(index)); }

 private:
  static Shape* ShapeOf(Tensor* tensor) {
    return tensor != nullptr ? &tensor->shape.MutableOriginShape() : nullptr;
  }
};

class InferDataTypeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  TILEBENCH_INPUT_GETTERS(ge::DataType, DataType, TypeOf)
  ge::DataType GetOutputDataType(size_t index) const { return TypeOf(node_->outputs.At(index)); }
  ge::graphStatus SetOutputDataType(size_t index, ge::DataType type) {
    Tensor* output = node_->outputs.At(index);
    if (output != nullptr) output->type = type;
    return output != nullptr ? ge::GRAPH_SUCCESS : ge::GRAPH_PARAM_INVALID;
  }

 private:
  static ge::DataType TypeOf(const Tensor* tensor) {
    return tensor != nullptr ? tensor->type : ge::DT_UNDEFINED;
  }
};

// It is never made, since every shape is known.
class InferShapeRangeContext : public ExtendedKernelContext {
 public:
  TILEBENCH_INPUT_GETTERS(const Range<Shape>*, ShapeRange, None<Shape>)
  TILEBENCH_INPUT_GETTERS(const TensorRange*, TensorRange, None<Tensor>)
  Range<Shape>* GetOutputShapeRange(size_t index) { return None<Shape>(node_->outputs.At(index)); }

 private:
  template <typename T>
  static Range<T>* None(const Tensor* /*tensor*/) {
    return nullptr;
  }
};

class TilingParseContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  [[nodiscard]] fe::PlatFormInfos* GetPlatformInfo() const { return node_->platform; }
  // An Ascend C kernel has no notes from its compiler.
  [[nodiscard]] const char* GetCompiledJson() const { return "{}"; }
  template <typename T>
  T* GetCompiledInfo() {
    return static_cast<T*>(node_->compile_info);
  }
};

class TilingContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  TILEBENCH_INPUT_GETTERS(const StorageShape*, Shape, ShapeOf)
  const StorageShape* GetOutputShape(size_t index) const {
    return ShapeOf(node_->outputs.At(index));
  }
  [[nodiscard]] bool InputIsView(size_t /*index*/) const { return false; }

  [[nodiscard]] fe::PlatFormInfos* GetPlatformInfo() const { return node_->platform; }
  [[nodiscard]] int32_t GetDeterministic() const { return 0; }
  [[nodiscard]] int32_t GetDeterministicLevel() const { return 0; }
  template <typename T = void>
  [[nodiscard]] const T* GetCompileInfo() const {
    return static_cast<const T*>(node_->compile_info);
  }

  TilingData* GetRawTilingData() { return &node_->tiling; }
  // Also sets the tiling's size.
  template <typename T>
  T* GetTilingData() {
    if (sizeof(T) > node_->tiling.GetCapacity()) return nullptr;
    node_->tiling.SetDataSize(sizeof(T));
    node_->tiling_is_plain = true;
    return static_cast<T*>(node_->tiling.GetData());
  }
  size_t* GetWorkspaceSizes(size_t count) {
    if (count > std::size(node_->workspaces)) return nullptr;
    node_->workspace_count = count;
    return node_->workspaces;
  }
  [[nodiscard]] size_t GetWorkspaceNum() const { return node_->workspace_count; }

  [[nodiscard]] uint64_t GetTilingKey() const { return node_->tiling_key; }
  [[nodiscard]] uint32_t GetBlockDim() const { return node_->block_dim; }
  [[nodiscard]] uint32_t GetSimdNumBlocks() const { return node_->block_dim; }
  [[nodiscard]] uint32_t GetScheduleMode() const { return node_->schedule_mode; }
  ge::graphStatus SetTilingKey(uint64_t key) { return Set(node_->tiling_key, key); }
  ge::graphStatus SetBlockDim(uint32_t blocks) { return Set(node_->block_dim, blocks); }
  ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return SetBlockDim(blocks); }
  ge::graphStatus SetScheduleMode(uint32_t mode) { return Set(node_->schedule_mode, mode); }
  // An output with an InitValue is always cleared, and no UB is set aside for SIMT's cache.
  ge::graphStatus SetNeedAtomic(bool /*needed*/) { return ge::GRAPH_SUCCESS; }
  ge::graphStatus SetLocalMemorySize(uint32_t /*bytes*/) { return ge::GRAPH_SUCCESS; }
  ge::graphStatus SetDynUBufSize(uint32_t /*bytes*/) { return ge::GRAPH_SUCCESS; }

 private:
  static const StorageShape* ShapeOf(const Tensor* tensor) {
    return tensor != nullptr ? &tensor->shape : nullptr;
  }
  template <typename T>
  static ge::graphStatus Set(T& field, T value) {
    field = value;
    return ge::GRAPH_SUCCESS;
  }
};
#undef TILEBENCH_INPUT_GETTERS

}  // namespace gert
// NOLINTEND(readability-identifier-naming)
