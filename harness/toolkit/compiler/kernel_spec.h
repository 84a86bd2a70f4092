#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tilebench/chip/trace/launch_kind.h"
#include "tilebench/ops/params.h"
#include "tilebench/toolkit/compiler/c_values.h"
#include "tilebench/toolkit/compiler/host_replies.h"

namespace tilebench::loader {

// The two arguments that are not tensors of the operator.
constexpr const char* kWorkspaceArgument = "workspace";
constexpr const char* kTilingArgument = "tiling";

// Tensors that reach the kernel through one pointer, for a ListTensorDesc to read.
using TensorList = std::vector<std::string>;

// A device tensor by name, with "" for a null pointer; a list of them; or a number.
using Argument = std::variant<std::string, TensorList, Scalar>;

// Whether the argument is that one tensor.
bool IsTensor(const Argument& argument, std::string_view name);
// The names of all the tensors that the arguments pass.
std::vector<std::string> TensorsIn(const std::vector<Argument>& args);

// What a host's tiling function decides. The case gives it, or its tiling command prints it.
struct HostTiling {
  std::optional<TilingStruct> tiling;
  uint64_t tiling_key = 0;
  std::optional<int64_t> block_dim;
  std::optional<int64_t> workspace_bytes;

  static std::vector<std::string> Keys();
  // Takes those of Keys() that `object` has.
  void Read(const JsonField& object);
};

// The file that stands for an #include that no folder has, or an empty path.
using HeaderFinder = std::function<std::filesystem::path(const std::string& name)>;

// A case's `kernel` object, or what a project's host code and build settings give in its place.
struct KernelSpec {
  std::filesystem::path source;  // in a canonical folder
  std::string entry;
  bool guesses_entry = false;      // the case gives none, so this is the file's stem
  std::optional<LaunchKind> kind;  // none: the source says
  std::vector<std::string> cxxflags;
  bool auto_sync = true;
  bool system_workspace = false;  // whether the workspace begins with the vendor's system part
  bool zero_workspace = false;
  bool for_debugger = false;  // unoptimised, and with debug information
  std::optional<std::vector<Argument>> args;
  std::map<std::string, std::optional<std::string>> defines;  // no value: undefined
  std::vector<std::filesystem::path> include_dirs;            // canonical
  std::vector<Knob> knobs;                                    // each is a define too
  Tuning knob_defaults;
  HostTiling host;
  std::string tiling_struct;  // a name for the struct made from the tiling's fields
  std::vector<std::string> tiling_command;
  std::filesystem::path folder;  // the case's, where the tiling command runs
  std::string attrs = "{}";      // the case's, as JSON, for that command
  std::shared_ptr<HostReplies> replies = std::make_shared<HostReplies>();

  bool for_chip = false;  // without the macros of the vendor's build for a CPU
  // It is called as by the wrapper that the vendor's build puts around an operator. The tiling key
  // gives its template arguments, its calls say on which cores it runs if nothing else does, and
  // its `workspace` points past the system's part.
  bool is_wrapped = false;
  std::string declarations;  // the tiling structs that the vendor's build would generate
  HeaderFinder find_header;
};

// Takes the keys that say how to compile: defines, include_dirs, cxxflags, knobs, core and
// auto_sync. They win over what `spec` has.
void ReadBuildKeys(const JsonField& kernel, KernelSpec& spec);

// Reads a case's `kernel` object, whose paths are relative to `folder`. Throws InputError.
KernelSpec ParseKernelSpec(const JsonField& kernel, const std::filesystem::path& folder);

}  // namespace tilebench::loader
