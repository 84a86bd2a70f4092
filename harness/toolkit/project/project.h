#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "tilebench/base/json.h"
#include "tilebench/ops/kernel_info.h"
#include "tilebench/toolkit/compiler/kernel_spec.h"
#include "tilebench/toolkit/project/messages.h"

namespace tilebench::project {

// Whether the folder holds an operator, with its host code.
bool IsProject(const std::filesystem::path& folder);

struct ProjectChoice {
  std::filesystem::path folder;
  std::string op = {};  // where it defines several; by default, the one named like the folder
  std::string device = "ascend910b2";
  std::vector<std::filesystem::path> include_dirs = {};  // the case's own, for the host code too
  // An Mki operator's tensors depend on the case: on its `attrs`, as JSON, and on the names
  // that it uses.
  std::string attrs = "{}";
  std::vector<std::string> inputs = {};
  std::vector<std::string> outputs = {};

  auto operator<=>(const ProjectChoice&) const = default;
};

// An operator's folder, with its host code built.
class Project {
 public:
  // Builds it, or finds it in the cache. While its files stay as they are, a process opens it only
  // once. Throws InputError.
  static std::shared_ptr<const Project> Open(const ProjectChoice& choice);

  [[nodiscard]] const Definition& definition() const { return definition_; }
  [[nodiscard]] const std::string& chip() const { return chip_; }
  [[nodiscard]] const std::set<std::filesystem::path>& host_files() const;

  // These two run its host code, unless `replies` has the answer, and throw ProjectError.
  [[nodiscard]] Operands InferOutputs(const Call& call, HostReplies& replies) const;
  [[nodiscard]] Tiling Tile(const Call& call, HostReplies& replies) const;

  // What it says of how to build its kernel, whatever the call. Throws InputError.
  [[nodiscard]] loader::KernelSpec KernelBuild() const;
  // Why that may be wrong to leave auto_sync on. Usually empty.
  [[nodiscard]] std::string AutoSyncNotice() const;
  // Where a tiling chooses the kernel and its arguments, this puts them in `spec`, and the buffers
  // among them in `tensors`. Throws InputError.
  void ApplyTiling(const Tiling& tiling, loader::KernelSpec& spec,
                   std::vector<DeviceTensor>& tensors) const;

 private:
  struct Parts;
  explicit Project(const ProjectChoice& choice);

  std::shared_ptr<const Parts> parts_;
  std::string chip_;
  Definition definition_;
};

}  // namespace tilebench::project
