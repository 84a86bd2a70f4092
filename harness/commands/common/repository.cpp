#include "tilebench/commands/common/repository.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <sstream>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/process.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

namespace fs = std::filesystem;

// A user's settings must not change what is printed, nor have anything written or started.
ProcessResult RunGit(const fs::path& folder, std::vector<std::string> arguments,
                     const std::string& index = "") {
  constexpr double kTimeoutSeconds = 600;
  for (const char* setting :
       {"core.quotePath=false", "core.fsmonitor=false", "core.hooksPath=/dev/null",
        "core.splitIndex=false", "core.sparseCheckout=false", "submodule.recurse=false",
        "log.follow=false", "log.showSignature=false", "color.ui=false"}) {
    arguments.insert(arguments.begin(), {"-c", setting});
  }
  arguments.insert(arguments.begin(), {"git", "--no-optional-locks", "--literal-pathspecs"});
  // In a hook, these variables would point every command at one repository.
  return RunProcess(arguments,
                    {.folder = folder,
                     .environment = {"GIT_DIR", "GIT_WORK_TREE",
                                     index.empty() ? "GIT_INDEX_FILE" : "GIT_INDEX_FILE=" + index},
                     .timeout_seconds = kTimeoutSeconds});
}

std::vector<std::string> EntriesOfOutput(const std::string& output, char separator) {
  std::vector<std::string> entries;
  std::istringstream stream(output);
  for (std::string entry; std::getline(stream, entry, separator);) {
    if (!entry.empty()) entries.push_back(std::move(entry));
  }
  return entries;
}

// `git_dir` holds the commit's objects. A scratch index keeps the repository's own as it is.
void CheckOutCommit(const fs::path& git_dir, const std::string& commit, const fs::path& folder) {
  const TemporaryFolder scratch;
  create_directories(folder);
  for (std::vector<std::string> command :
       {std::vector<std::string>{"read-tree", commit}, {"checkout-index", "--all"}}) {
    command.insert(command.begin(), {"--git-dir", git_dir, "--work-tree", folder});
    const ProcessResult git = RunGit(folder, command, scratch.path() / "index");
    if (git.ok()) continue;
    throw InputError(fmt::format("cannot read the files of commit {}: git {}: {}",
                                 ShortHash(commit), git.Ending(),
                                 Printable(boost::trim_copy(git.err))));
  }
}

}  // namespace

std::string ShortHash(const std::string& hash) {
  constexpr size_t kDigits = 10;
  return hash.substr(0, kDigits);
}

std::optional<Repository> Repository::At(const fs::path& folder) {
  try {
    const ProcessResult git = RunGit(folder, {"rev-parse", "--show-toplevel"});
    if (!git.ok() || git.out.size() < 2) return std::nullopt;
    return Repository(fs::weakly_canonical(git.out.substr(0, git.out.size() - 1)));
  } catch (const InputError&) {
    return std::nullopt;  // git is not installed, or the folder is missing
  }
}

std::optional<Repository> Repository::Of(std::span<const Case> cases) {
  std::optional<Repository> here = At(".");
  fs::path first;
  for (const Case& spec : cases) {
    std::vector<fs::path> paths = spec.Paths();
    if (!spec.file().empty()) paths.insert(paths.begin(), spec.file());
    for (const fs::path& path : paths) {
      if (here && !here->NameOf(path).empty()) return here;
      if (first.empty()) first = path;
    }
  }
  std::optional<Repository> theirs = first.empty() ? std::nullopt : At(first.parent_path());
  return theirs ? theirs : here;
}

std::string Repository::NameOf(const fs::path& path) const {
  const fs::path name = path.lexically_normal().lexically_relative(root_);
  return name.empty() || *name.begin() == ".." ? "" : name.string();
}

std::string Repository::TrackedNameOf(const fs::path& path) const {
  std::error_code ignored;
  fs::path name;
  // A link's target is what gets edited.
  for (const fs::path& part : fs::path(NameOf(weakly_canonical(path, ignored)))) {
    name /= part;
    if (exists(root_ / name / ".git", ignored)) break;
  }
  return name;
}

std::optional<std::string> Repository::Git(std::vector<std::string> arguments) const {
  ProcessResult git = RunGit(root_, std::move(arguments));
  return git.ok() ? std::optional(std::move(git.out)) : std::nullopt;
}

std::vector<std::string> Repository::GitList(std::vector<std::string> arguments) const {
  return EntriesOfOutput(Git(std::move(arguments)).value_or(""), '\0');
}

std::string Repository::Resolve(const std::string& revision) const {
  if (revision.empty() || revision.starts_with('-')) return "";
  // In two steps, since a suffix would become part of a search such as ":/fix".
  const auto verify = [&](const std::string& name) {
    return boost::trim_copy(Git({"rev-parse", "--verify", "--quiet", name}).value_or(""));
  };
  const std::string object = verify(revision);
  return object.empty() || object.starts_with('^') ? "" : verify(object + "^{commit}");
}

std::set<std::string> Repository::Uncommitted() const {
  constexpr size_t kStatusBytes = 3;  // "XY "
  std::set<std::string> names;
  for (const std::string& entry :
       GitList({"status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal",
                "--ignore-submodules=untracked"})) {
    names.insert(entry.substr(std::min(kStatusBytes, entry.size())));
  }
  return names;
}

std::vector<Commit> Repository::CommitsBetween(const std::string& a, const std::string& b,
                                               const std::set<std::string>& files) const {
  std::vector<std::string> arguments = {
      "log",        "--reverse", "--topo-order", "--no-renames", "--format=%x00%H%n%an%n%cs%n%s",
      a + "..." + b};
  if (!files.empty()) arguments.emplace_back("--name-only");
  arguments.emplace_back("--");
  arguments.insert(arguments.end(), files.begin(), files.end());
  std::vector<Commit> commits;
  for (const std::string& entry : GitList(std::move(arguments))) {
    std::istringstream lines(entry);
    Commit& commit = commits.emplace_back();
    for (std::string* field : {&commit.hash, &commit.author, &commit.date, &commit.subject}) {
      std::getline(lines, *field);
    }
    for (std::string file; std::getline(lines, file);) {
      if (!file.empty()) commit.files.push_back(file);
    }
  }
  return commits;
}

std::map<int, std::string> Repository::Blame(const std::string& file) const {
  std::map<int, std::string> commits;
  const std::string output = Git({"blame", "--porcelain", "--", file}).value_or("");
  // Each line of the file has a header, "HASH EARLIER_NUMBER NUMBER", and comes after a tab.
  bool is_header = true;
  for (const std::string& line : EntriesOfOutput(output, '\n')) {
    std::istringstream words(line);
    std::string hash;
    int number = 0;
    if (is_header && words >> hash >> number >> number) commits[number] = hash;
    is_header = line.starts_with('\t');
  }
  return commits;
}

std::map<std::string, std::string> Repository::Submodules(const std::string& commit) const {
  constexpr std::string_view kStart = "160000 commit ";  // then the hash, a tab and the name
  std::map<std::string, std::string> pinned;
  for (const std::string& entry : GitList({"ls-tree", "-r", "-z", commit})) {
    if (!entry.starts_with(kStart)) continue;
    const size_t tab = entry.find('\t');
    pinned[entry.substr(tab + 1)] = entry.substr(kStart.size(), tab - kStart.size());
  }
  return pinned;
}

std::optional<Repository> Repository::Submodule(const std::string& name) const {
  std::optional<Repository> inner = At(root_ / name);
  return inner && inner->root_ == root_ / name ? inner : std::nullopt;
}

std::vector<std::string> Repository::Export(const std::string& commit,
                                            const fs::path& folder) const {
  const std::string git_dir = Git({"rev-parse", "--absolute-git-dir"}).value_or("");
  CheckOutCommit(boost::trim_right_copy(git_dir), commit, folder);
  std::vector<std::string> missing;
  for (const auto& [name, pinned] : Submodules(commit)) {
    const std::optional<Repository> inner = Submodule(name);
    if (!inner || inner->Resolve(pinned).empty()) {
      missing.push_back(name);
      continue;
    }
    for (const std::string& deeper : inner->Export(pinned, folder / name)) {
      missing.push_back(fs::path(name) / deeper);
    }
  }
  return missing;
}

}  // namespace tilebench
