#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tilebench/toolkit/project/detail/host_library.h"
#include "tilebench/toolkit/project/project.h"

namespace tilebench::project {

// Whether the folder's CMakeLists.txt has an add_operation.
bool IsMkiOperator(const std::filesystem::path& folder);

// An operator of ascend-boost-comm, as its CMakeLists.txt and its kernels' sources describe it.
// Everything here throws InputError.
class MkiOperator {
 public:
  explicit MkiOperator(ProjectChoice choice);

  // The name of its Operation class.
  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] HostLibrary BuildHost() const;

  // Adds what the host code does not know: the chips, and the names of the tensors. Those come from
  // the first kernel that has all the inputs of the case. The files that it read join `read`.
  void Complete(Definition& definition, std::set<std::filesystem::path>& read);

  // Of that kernel.
  [[nodiscard]] loader::KernelSpec KernelBuild() const;

  // Makes `spec` call the kernel that the host code chose, with Mki's arguments, and adds the
  // buffers among them to `tensors`. Throws ProjectError if the kernel cannot take them.
  void ApplyTiling(const Tiling& tiling, loader::KernelSpec& spec,
                   std::vector<DeviceTensor>& tensors) const;

 private:
  // One add_kernel.
  struct KernelEntry {
    std::string function;
    std::string chip;
    LaunchKind kind;
    std::filesystem::path source;
    std::string host_class;
    std::vector<std::filesystem::path> include_dirs;
  };

  static void Select(const KernelEntry& kernel, loader::KernelSpec& spec);
  [[nodiscard]] loader::KernelSpec BuildOf(const KernelEntry& kernel) const;

  ProjectChoice choice_;
  Device device_;
  std::string name_;
  std::vector<std::filesystem::path> host_sources_;
  std::vector<std::filesystem::path> include_dirs_;  // the case's, then the repository's
  std::vector<std::string> chips_;
  std::vector<KernelEntry> kernels_;  // for this chip; the first names the tensors
  bool names_by_position_ = false;
};

}  // namespace tilebench::project
