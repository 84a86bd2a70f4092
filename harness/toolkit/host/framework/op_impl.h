#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "tilebench/toolkit/host/framework/contexts.h"

namespace tilebench::host {

// project/host_process/definition.cpp names the types in this order.
using AttrValue =
    std::variant<bool, int64_t, float, std::string, std::vector<bool>, std::vector<int64_t>,
                 std::vector<float>, std::vector<std::vector<int64_t>>>;

template <typename Context>
using Callback = ge::graphStatus (*)(Context*);

// The functions that a project has registered for one operator. Any may be null.
struct OpFunctions {
  Callback<gert::InferShapeContext> infer_shape = nullptr;
  Callback<gert::InferDataTypeContext> infer_type = nullptr;
  Callback<gert::TilingParseContext> parse = nullptr;
  void* (*new_compile_info)() = nullptr;
  Callback<gert::TilingContext> tile = nullptr;
  std::vector<int32_t> read_inputs;  // parameters whose values they read
  std::vector<std::pair<std::string, AttrValue>> private_attrs;
};

OpFunctions& FunctionsOf(const std::string& op_type);

}  // namespace tilebench::host

namespace gert {

enum TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };  // NOLINT(readability-identifier-naming)

class OpImplRegisterV2 {
  template <typename Context>
  using Callback = tilebench::host::Callback<Context>;
  using Self = OpImplRegisterV2;

 public:
  using InferShapeKernelFunc = Callback<InferShapeContext>;
  using InferDataTypeKernelFunc = Callback<InferDataTypeContext>;
  using TilingKernelFunc = Callback<TilingContext>;

  explicit OpImplRegisterV2(const char* type) : functions_(&tilebench::host::FunctionsOf(type)) {}

  Self& InferShape(InferShapeKernelFunc function) { return Set(functions_->infer_shape, function); }
  Self& InferDataType(InferDataTypeKernelFunc function) {
    return Set(functions_->infer_type, function);
  }
  Self& InferOutDataTypeSameWithFirstInput();
  Self& Tiling(TilingKernelFunc function, size_t /*max_bytes*/ = 0) {
    return Set(functions_->tile, function);
  }
  template <typename CompileInfo>
  Self& TilingParse(Callback<TilingParseContext> function) {
    functions_->new_compile_info = []() -> void* { return new CompileInfo(); };
    return Set(functions_->parse, function);
  }

  Self& InputsDataDependency(std::initializer_list<int32_t> inputs);
  Self& TilingInputsDataDependency(std::initializer_list<int32_t> inputs,
                                   std::initializer_list<TilingPlacement> /*where*/ = {}) {
    return InputsDataDependency(inputs);
  }

  // An attribute that follows the definition's, and always has this value.
  template <typename T = int64_t>
  Self& PrivateAttr(const char* name, T value = {}) {
    if constexpr (std::is_convertible_v<T, const char*>) {
      functions_->private_attrs.emplace_back(name, std::string(value));
    } else {
      functions_->private_attrs.emplace_back(name, value);
    }
    return *this;
  }

  // These serve a graph compiler, or the choice among prebuilt kernels.
  Self& InferShapeRange(Callback<InferShapeRangeContext> /*function*/) { return *this; }
  Self& GenSimplifiedKey(ge::graphStatus (* /*function*/)(TilingContext*, char*)) { return *this; }
  Self& OutputShapeDependOnCompute(std::initializer_list<int32_t> /*outputs*/) { return *this; }
  Self& NullableOutputs(std::initializer_list<int32_t> /*outputs*/) { return *this; }
  Self& HostInputs(std::initializer_list<int32_t> /*inputs*/) { return *this; }

 private:
  template <typename T>
  Self& Set(T& field, T value) {
    field = value;
    return *this;
  }

  tilebench::host::OpFunctions* functions_;
};

}  // namespace gert

#define TILEBENCH_JOIN_TOKENS(first, second) first##second
#define TILEBENCH_UNIQUE_NAME(stem, number) TILEBENCH_JOIN_TOKENS(stem, number)

#define IMPL_OP(op_type)                                                  \
  [[maybe_unused]] static ::gert::OpImplRegisterV2 TILEBENCH_UNIQUE_NAME( \
      tilebench_op_, __COUNTER__) = ::gert::OpImplRegisterV2(#op_type)
#define IMPL_OP_INFERSHAPE IMPL_OP
#define IMPL_OP_OPTILING IMPL_OP
