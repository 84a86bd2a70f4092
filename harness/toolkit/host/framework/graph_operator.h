#pragma once

#include "tilebench/toolkit/host/framework/framework.h"

// The graph compiler's view of an operator. Host sources hold prototypes and callbacks for it,
// which only have to compile: nothing here calls them, so these functions have no definitions.
namespace ge {

struct TensorDesc {
  [[nodiscard]] Shape GetShape() const;
  [[nodiscard]] Shape GetOriginShape() const;
  [[nodiscard]] Format GetFormat() const;
  [[nodiscard]] Format GetOriginFormat() const;
  [[nodiscard]] DataType GetDataType() const;
};

class Operator {
 public:
  graphStatus GetName(AscendString& name) const;
  graphStatus GetOpType(AscendString& type) const;
  [[nodiscard]] size_t GetInputsSize() const;
  [[nodiscard]] TensorDesc GetInputDesc(uint32_t index) const;
  [[nodiscard]] TensorDesc GetOutputDesc(uint32_t index) const;
  [[nodiscard]] TensorDesc GetInputDescByName(const char* name) const;
  [[nodiscard]] TensorDesc GetOutputDescByName(const char* name) const;
  template <typename T>
  graphStatus GetAttr(const char* name, T& value) const;
};

struct Prototype {
  [[nodiscard]] constexpr Prototype Next() const { return *this; }
};

}  // namespace ge

#define REG_OP(op) [[maybe_unused]] constexpr auto kPrototypeOf##op = ::ge::Prototype()
#define INPUT(...) Next()
#define OPTIONAL_INPUT(...) Next()
#define DYNAMIC_INPUT(...) Next()
#define OUTPUT(...) Next()
#define DYNAMIC_OUTPUT(...) Next()
#define ATTR(...) Next()
#define REQUIRED_ATTR(...) Next()
#define DATATYPE(...) Next()
#define OP_END_FACTORY_REG(op) Next();
