#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/toolkit/host/framework/op_impl.h"

// An operator's definition. Each setter records what tilebench needs, in a public member; those
// that matter only to a graph compiler or to a generated aclnn layer do nothing.
// NOLINTBEGIN(readability-identifier-naming)
#define TILEBENCH_IGNORED(Setter)     \
  template <typename... Arguments>    \
  auto& Setter(const Arguments&...) { \
    return *this;                     \
  }

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class DependScope { ALL, TILING };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class ScalarType {
  UINT64,
  INT64,
  UINT32,
  INT32,
  UINT16,
  INT16,
  UINT8,
  INT8,
  FLOAT32,
  FLOAT16
};

struct ScalarVar {
  ScalarVar(ScalarType /*type*/, double number) : value(number) {}
  double value;
};

struct OpParamDef {
  std::string name;
  Option kind = REQUIRED;
  // Entry i of every parameter's list belongs to one signature, unless the list `is_free`: then
  // each entry goes with every signature.
  std::vector<ge::DataType> types = {};
  std::vector<ge::Format> formats = {};
  bool types_are_free = false;
  bool formats_are_free = false;
  bool is_read_by_host = false;
  std::optional<double> initial_value = {};
  std::string follows = {};  // the input whose types and formats it takes, if it lists none

  OpParamDef& ParamType(Option option) { return kind = option, *this; }
  OpParamDef& DataType(std::vector<ge::DataType> list) { return types = std::move(list), *this; }
  OpParamDef& Format(std::vector<ge::Format> list) { return formats = std::move(list), *this; }
  OpParamDef& DataTypeList(std::vector<ge::DataType> list) {
    return types_are_free = true, DataType(std::move(list));
  }
  OpParamDef& FormatList(std::vector<ge::Format> list) {
    return formats_are_free = true, Format(std::move(list));
  }
  OpParamDef& ValueDepend(Option /*option*/, DependScope /*scope*/ = DependScope::ALL) {
    return is_read_by_host = true, *this;
  }
  OpParamDef& InitValue(uint64_t value) { return initial_value = value, *this; }
  OpParamDef& InitValue(const ScalarVar& value) { return initial_value = value.value, *this; }
  OpParamDef& InitValue(const std::vector<ScalarVar>& values) { return InitValue(values.at(0)); }
  OpParamDef& Follow(const char* input, FollowType /*what*/ = FollowType::ALL) {
    return follows = input, *this;
  }
  OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>& /*list*/) { return *this; }
  OpParamDef& FormatForBinQuery(const std::vector<ge::Format>& /*list*/) { return *this; }
  OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>& /*list*/) { return *this; }
  TILEBENCH_IGNORED(AutoContiguous)
  TILEBENCH_IGNORED(IgnoreContiguous)
  TILEBENCH_IGNORED(OutputShapeDependOnCompute)
  TILEBENCH_IGNORED(Scalar)
  TILEBENCH_IGNORED(ScalarList)
  TILEBENCH_IGNORED(To)
  TILEBENCH_IGNORED(Version)
  TILEBENCH_IGNORED(Comment)
};

struct OpAttrDef {
  std::string name;
  bool is_required = true;
  tilebench::host::AttrValue value = int64_t{0};  // the default, which gives the type too

  OpAttrDef& AttrType(Option option) { return is_required = option == REQUIRED, *this; }
  OpAttrDef& Bool(bool given = false) { return value = given, *this; }
  OpAttrDef& Int(int64_t given = 0) { return value = given, *this; }
  OpAttrDef& Float(float given = 0) { return value = given, *this; }
  OpAttrDef& String(const char* given = "") { return value = std::string(given), *this; }
  OpAttrDef& ListBool(const std::vector<bool>& given = {}) { return value = given, *this; }
  OpAttrDef& ListInt(const std::vector<int64_t>& given = {}) { return value = given, *this; }
  OpAttrDef& ListFloat(const std::vector<float>& given = {}) { return value = given, *this; }
  OpAttrDef& ListListInt(const std::vector<std::vector<int64_t>>& given = {}) {
    return value = given, *this;
  }
  TILEBENCH_IGNORED(Version)
  TILEBENCH_IGNORED(Comment)
};

// Asking for a name that is not there adds it.
struct OpParams {
  std::deque<OpParamDef> inputs;
  std::deque<OpParamDef> outputs;

  OpParamDef& Input(const char* name);
  OpParamDef& Output(const char* name);
};

// For one kind of chip. Its parameters replace the operator's of the same names.
struct OpAICoreConfig : OpParams {
  std::map<std::string, std::string> settings;

  OpAICoreConfig() = default;
  explicit OpAICoreConfig(const char* /*soc*/) {}

  OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value) {
    return settings[key] = value, *this;
  }
  TILEBENCH_IGNORED(DynamicCompileStaticFlag)
  TILEBENCH_IGNORED(DynamicFormatFlag)
  TILEBENCH_IGNORED(DynamicRankSupportFlag)
  TILEBENCH_IGNORED(DynamicShapeSupportFlag)
  TILEBENCH_IGNORED(NeedCheckSupportFlag)
  TILEBENCH_IGNORED(PrecisionReduceFlag)
};

struct OpAICoreDef {
  std::string op_type;
  std::map<std::string, OpAICoreConfig> configs = {};  // by chip: "ascend910b"

  OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config = {}) {
    return configs[soc] = config, *this;
  }
  OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function) {
    return gert::OpImplRegisterV2(op_type.c_str()).Tiling(function), *this;
  }
  TILEBENCH_IGNORED(SetCheckSupport)
  TILEBENCH_IGNORED(SetOpSelectFormat)
  TILEBENCH_IGNORED(LaunchWithZeroEleOutputTensors)
};

class OpDef : public OpParams {
 public:
  explicit OpDef(const char* type) : core_{type} {}

  OpAttrDef& Attr(const char* name);
  OpAICoreDef& AICore() { return core_; }
  OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function) {
    return gert::OpImplRegisterV2(core_.op_type.c_str()).InferShape(function), *this;
  }
  OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function) {
    return gert::OpImplRegisterV2(core_.op_type.c_str()).InferDataType(function), *this;
  }
  TILEBENCH_IGNORED(SetInferShapeRange)
  TILEBENCH_IGNORED(FormatMatchMode)
  TILEBENCH_IGNORED(EnableFallBack)
  TILEBENCH_IGNORED(Comment)

  [[nodiscard]] const std::deque<OpAttrDef>& attrs() const { return attrs_; }

 private:
  std::deque<OpAttrDef> attrs_;
  OpAICoreDef core_;
};

}  // namespace ops
#undef TILEBENCH_IGNORED
// NOLINTEND(readability-identifier-naming)

namespace tilebench::host {

// A definition is made only when it is wanted, by which time every global of its file is ready.
using DefinitionMaker = ::ops::OpDef (*)(const char* op_type);
std::map<std::string, DefinitionMaker>& Definitions();

}  // namespace tilebench::host

#define OP_ADD(OpType, ...)                                          \
  [[maybe_unused]] static const auto tilebench_definition_##OpType = \
      ::tilebench::host::Definitions()[#OpType] =                    \
          [](const char* type) -> ::ops::OpDef { return OpType(type); }
