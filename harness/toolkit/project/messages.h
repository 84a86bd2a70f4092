#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/base/json_fields.h"
#include "tilebench/tensor/tensor.h"

// What tilebench and a project's host code tell each other, whatever framework that is written for.
// Types go by tilebench's names, or in lower case by the vendor's if it has none: "complex64".
// Formats go by the vendor's: "ND", "NDC1HWC0".
namespace tilebench::project {

enum class Presence : uint8_t { kRequired, kOptional, kList };
std::string_view Name(Presence presence);

// An input or an output of a definition.
struct Parameter {
  std::string name;
  Presence presence = Presence::kRequired;
  // One of each for every signature of the operator. None, if the definition leaves them open.
  std::vector<std::string> dtypes = {};
  std::vector<std::string> formats = {};
  bool is_read_by_host = false;              // its values, and not only its shape
  std::optional<double> initial_value = {};  // with which the framework fills an output
};

struct Attribute {
  std::string name;
  std::string type;  // "bool", "int", "float" or "string", after any number of "list of "
  std::shared_ptr<const Json> fallback = {};  // null if it is required
};

struct Definition {
  std::string op;
  std::vector<Parameter> inputs;
  std::vector<Parameter> outputs;
  std::vector<Attribute> attrs;
  std::vector<std::string> chips;  // "ascend910b"
  // Where the definition names them: the kernel's file, without its extension, and its function.
  std::string kernel_file;
  std::string kernel_function;
  bool has_tiling = false;

  [[nodiscard]] size_t SignatureCount() const;
};

// A tensor of one call. What is not known yet is empty.
struct Operand {
  std::string name;
  std::string dtype = {};
  std::optional<Shape> shape = {};
  std::string format = {};
  Shape stored_shape = {};  // on the device
  std::string stored_format = {};
  std::vector<uint8_t> bytes = {};  // if the host reads them
};

// For each parameter, its tensors: none if it is absent.
using Operands = std::vector<std::vector<Operand>>;

struct Call {
  Operands inputs;
  Operands outputs;
  std::shared_ptr<const Json> attrs = {};  // every one, by name
  // What the tiling is told; 0 for the device's own count.
  int cube_cores = 0;
  int vector_cores = 0;
};

// One argument of a launch: a tensor of the call, the tiling, or a buffer that the framework makes.
struct LaunchArgument {
  std::string name;
  std::optional<int64_t> bytes = {};  // of a buffer
  std::vector<uint8_t> content = {};
  int64_t zeroed_bytes = 0;  // at its start, before the launch
};

struct Tiling {
  std::vector<uint8_t> bytes;
  uint64_t key = 0;
  int64_t block_dim = 0;
  int64_t workspace_bytes = 0;
  // The structs that the kernel needs and does not declare, as C++, and the numbers in the
  // tiling's.
  std::string declarations;
  std::vector<std::pair<std::string, int64_t>> numbers;
  // Where host code chooses them: the class that stands for the kernel, and all that it is passed.
  std::string kernel;
  std::vector<LaunchArgument> arguments;
};

enum class Question : uint8_t { kDescribe, kInfer, kTile };
std::string_view Name(Question question);

struct HostRequest {
  Question question = Question::kDescribe;
  std::string device;  // as a case names it
  std::string op;      // in any spelling; it chooses among several definitions
  Call call = {};
};

struct HostReply {
  // The answer to the question that was asked. For kInfer, whatever is not inferred stays empty.
  Definition definition;
  Operands outputs;
  Tiling tiling;
  // Or else what went wrong, and after a crash the calls that led to it, as offsets in the library.
  std::string failure;
  std::vector<int64_t> addresses;
};

void ListFields(JsonFields& f, Definition& definition);
void ListFields(JsonFields& f, HostRequest& request);
void ListFields(JsonFields& f, HostReply& reply);

// Whether two names differ only in case and underscores: AddCustom and add_custom.
bool IsSameName(std::string_view a, std::string_view b);

}  // namespace tilebench::project
