#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "tilebench/base/files.h"
#include "tilebench/commands/ab/ab.h"
#include "tilebench/commands/common/repository.h"

namespace tilebench {

// A revision's files in a scratch folder, which goes with this object. What git does not track is
// linked in from the working tree: its untracked files, and all that lies around the repository, so
// that a path such as ../vendor/include leads where it does from there.
class BaseTree {
 public:
  // `used` are the files that the working tree's cases read. Throws InputError.
  BaseTree(Repository repository, const std::string& revision,
           const std::set<std::filesystem::path>& used);

  // Throws InputError if the repository has no such commit.
  static BaseRevision Resolve(const Repository& repository, const std::string& revision);

  [[nodiscard]] const BaseRevision& revision() const { return revision_; }
  [[nodiscard]] const std::vector<std::string>& missing_submodules() const { return missing_; }

  // Where a path of the working tree lies here. Any other path stays as it is.
  [[nodiscard]] std::filesystem::path PathHere(const std::filesystem::path& path) const;
  // Whether the revision itself has this file of the working tree.
  [[nodiscard]] bool Tracks(const std::filesystem::path& path) const;
  // Links in the working tree's file for a path here that has none.
  void Borrow(const std::filesystem::path& path_here) const;
  // The name of the working tree's file that a path leads to; empty if it leads elsewhere.
  [[nodiscard]] std::string BorrowedName(const std::filesystem::path& path) const;
  // With "REV:name" for each path here.
  [[nodiscard]] std::string WithRevisionNames(std::string text) const;

 private:
  void LinkSurroundings() const;
  void LinkUntracked(const Repository& repository,
                     const std::set<std::filesystem::path>& used) const;
  void Link(const std::filesystem::path& path, const std::set<std::filesystem::path>& used) const;

  Repository repository_;
  BaseRevision revision_;
  TemporaryFolder scratch_;
  std::filesystem::path top_;   // stands for /
  std::filesystem::path root_;  // stands for the repository's root
  std::vector<std::string> missing_;
};

}  // namespace tilebench
