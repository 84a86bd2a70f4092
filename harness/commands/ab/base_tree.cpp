#include "tilebench/commands/ab/base_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

namespace fs = std::filesystem;

bool LiesIn(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first ==
         folder.end();
}

}  // namespace

BaseRevision BaseTree::Resolve(const Repository& repository, const std::string& revision) {
  const std::string commit = repository.Resolve(revision);
  if (!commit.empty()) return {revision, commit};
  throw InputError(
      fmt::format("--base: {} has no commit '{}'; in a shallow clone, `git fetch` it first",
                  Printable(repository.root().string()), Printable(revision)));
}

BaseTree::BaseTree(Repository repository, const std::string& revision,
                   const std::set<fs::path>& used)
    : repository_(std::move(repository)),
      revision_(Resolve(repository_, revision)),
      top_(canonical(scratch_.path())),
      root_(top_ / repository_.root().relative_path()),
      missing_(repository_.Export(revision_.commit, root_)) {
  LinkSurroundings();
  LinkUntracked(repository_, used);
}

fs::path BaseTree::PathHere(const fs::path& path) const {
  const std::string name = repository_.NameOf(path);
  return name.empty() || LiesIn(path, top_) ? path : (root_ / name).lexically_normal();
}

bool BaseTree::Tracks(const fs::path& path) const {
  std::error_code ignored;
  return LiesIn(canonical(PathHere(path), ignored), root_);
}

void BaseTree::Borrow(const fs::path& path_here) const {
  if (!LiesIn(path_here, root_)) return;
  const fs::path path = repository_.root() / path_here.lexically_relative(root_);
  if (std::error_code ignored; is_regular_file(path, ignored)) Link(path, {});
}

std::string BaseTree::BorrowedName(const fs::path& path) const {
  std::error_code ignored;
  const fs::path target = canonical(path, ignored);
  return LiesIn(target, top_) ? "" : repository_.NameOf(target);
}

std::string BaseTree::WithRevisionNames(std::string text) const {
  boost::replace_all(text, root_.string() + '/', revision_.name + ':');
  return text;
}

// Each folder above the repository gets links to its other entries.
void BaseTree::LinkSurroundings() const {
  std::error_code ignored;
  fs::path folder = "/";
  for (const fs::path& part : repository_.root().relative_path()) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
      create_symlink(entry, top_ / entry.path().relative_path(), ignored);
    }
    folder /= part;
  }
}

void BaseTree::LinkUntracked(const Repository& repository, const std::set<fs::path>& used) const {
  // Ignored files are among them, as data often is. A folder of nothing else is one entry.
  for (std::string name : repository.GitList({"ls-files", "-z", "--others", "--directory"})) {
    if (name.ends_with('/')) name.pop_back();
    Link(repository.root() / name, used);
  }
  for (const auto& [name, commit] : repository.Submodules("HEAD")) {
    if (const auto inner = repository.Submodule(name)) LinkUntracked(*inner, used);
  }
}

// A folder is linked whole unless a case reads from it, since a way out of a linked folder, such as
// ../common.h, would lead to the working tree's files.
void BaseTree::Link(const fs::path& path, const std::set<fs::path>& used) const {
  std::error_code ignored;
  const fs::path here = PathHere(path);
  // Nothing is ever made through a link, which might lead into the working tree.
  if (LiesIn(top_, path) || !LiesIn(weakly_canonical(here.parent_path(), ignored), root_)) return;
  const auto inside = used.upper_bound(path);
  const bool is_read = inside != used.end() && LiesIn(*inside, path);
  if (is_directory(symlink_status(path, ignored)) &&
      (is_read || is_directory(symlink_status(here, ignored)))) {
    for (const fs::directory_entry& entry : fs::directory_iterator(path, ignored)) {
      Link(entry, used);
    }
    return;
  }
  create_directories(here.parent_path(), ignored);
  create_symlink(path, here, ignored);  // which leaves the revision's own file, if there is one
}

}  // namespace tilebench
