#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tilebench::project {

// An operator's folder, in the repository whose shared folders and other operators it may use.
class SourceTree {
 public:
  using Paths = std::vector<std::filesystem::path>;

  // `folder` is canonical. `architecture` is as ArchitectureFolder gives it.
  SourceTree(std::filesystem::path folder, std::string architecture);

  [[nodiscard]] const std::filesystem::path& folder() const { return folders_.front(); }
  // The outermost folder above it that has shared headers, within its git repository; or itself.
  [[nodiscard]] const std::filesystem::path& root() const { return folders_.back(); }

  // The nearest operator of that name, or an empty path.
  [[nodiscard]] std::filesystem::path FindOperator(const std::string& name) const;

  // The definition, shape inference and tiling of any operator, but for other chips' folders.
  [[nodiscard]] Paths HostSources(const std::filesystem::path& op_folder) const;
  // The source that defines what a header declares, or an empty path.
  [[nodiscard]] std::filesystem::path SourceOf(const std::filesystem::path& header) const;
  [[nodiscard]] Paths SharedIncludeDirs() const;

  // The vendor's build lays the kernel folders of all operators side by side, and the shared ones
  // beside them. This is the file that an #include would find there, or an empty path.
  [[nodiscard]] std::filesystem::path FindKernelHeader(const std::string& name) const;

  [[nodiscard]] bool NamesOtherChip(const std::filesystem::path& path) const;

 private:
  Paths folders_;  // from the operator's up to the root
  std::string architecture_;
};

// In order. None if there is no such folder.
SourceTree::Paths FilesIn(const std::filesystem::path& folder);

}  // namespace tilebench::project
