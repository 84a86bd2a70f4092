#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "tilebench/runner/case.h"

namespace tilebench {

struct Commit {
  std::string hash;
  std::string author;
  std::string date;  // 2026-01-31
  std::string subject;
  std::vector<std::string> files;  // of those asked about, the ones that it touched
};

// The first digits of a commit's hash.
std::string ShortHash(const std::string& hash);

// A git repository with a working tree. Nothing here writes to either. Names of files are from the
// root, as git gives them.
class Repository {
 public:
  // None outside a repository, and without git.
  static std::optional<Repository> At(const std::filesystem::path& folder);
  // The working directory's, unless these cases' files all lie outside it and in another.
  static std::optional<Repository> Of(std::span<const Case> cases);

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  // Empty for a path outside the working tree.
  [[nodiscard]] std::string NameOf(const std::filesystem::path& path) const;
  // The same; but a file in a submodule goes by the submodule's name, as it does in commits.
  [[nodiscard]] std::string TrackedNameOf(const std::filesystem::path& path) const;

  // What git prints, or none if it fails.
  [[nodiscard]] std::optional<std::string> Git(std::vector<std::string> arguments) const;
  // The same for a command with -z: the entries that it prints.
  [[nodiscard]] std::vector<std::string> GitList(std::vector<std::string> arguments) const;

  // The commit's hash; empty if there is no such commit here.
  [[nodiscard]] std::string Resolve(const std::string& revision) const;
  // Edited, staged and untracked files. An untracked folder is one entry, which ends in a slash.
  [[nodiscard]] std::set<std::string> Uncommitted() const;
  // The commits that only one of the two has and that touched any of `files`, oldest first; all of
  // them if there are no files.
  [[nodiscard]] std::vector<Commit> CommitsBetween(const std::string& a, const std::string& b,
                                                   const std::set<std::string>& files) const;
  // By line number in the working tree's file: the commit that last edited the line.
  [[nodiscard]] std::map<int, std::string> Blame(const std::string& file) const;

  // By name: the commit that this one pins each of its submodules to.
  [[nodiscard]] std::map<std::string, std::string> Submodules(const std::string& commit) const;
  // None unless it is checked out.
  [[nodiscard]] std::optional<Repository> Submodule(const std::string& name) const;
  // Writes the commit's files into `folder`, with those of its submodules. Returns the submodules
  // whose commits are not at hand. Throws InputError.
  [[nodiscard]] std::vector<std::string> Export(const std::string& commit,
                                                const std::filesystem::path& folder) const;

 private:
  explicit Repository(std::filesystem::path root) : root_(std::move(root)) {}

  std::filesystem::path root_;  // canonical
};

}  // namespace tilebench
