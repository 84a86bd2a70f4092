#include "tilebench/toolkit/project/detail/source_tree.h"

#include <algorithm>
#include <cctype>

namespace tilebench::project {
namespace {

namespace fs = std::filesystem;

// Where repositories keep the headers that their operators share.
constexpr const char* kSharedFolders[] = {"common/inc", "common/include", "utils/inc"};

bool Exists(const fs::path& path) {
  std::error_code ignored;
  return exists(path, ignored);
}

// An entry for the vendor's bank of tuned tilings, which is no part of a launch.
bool IsTuningEntry(const fs::path& file) {
  return file.stem().string().ends_with("_tuning_tiling");
}

}  // namespace

SourceTree::Paths FilesIn(const fs::path& folder) {
  SourceTree::Paths files;
  std::error_code failure;
  for (fs::directory_iterator file(folder, failure), end; file != end; file.increment(failure)) {
    files.push_back(file->path());
  }
  std::ranges::sort(files);
  return files;
}

SourceTree::SourceTree(fs::path folder, std::string architecture)
    : folders_{std::move(folder)}, architecture_(std::move(architecture)) {
  size_t depth = 1;
  while (!Exists(folders_.back() / ".git") && folders_.back().has_relative_path()) {
    folders_.push_back(folders_.back().parent_path());
    const auto is_there = [&](const char* shared) { return Exists(folders_.back() / shared); };
    if (std::ranges::any_of(kSharedFolders, is_there)) depth = folders_.size();
  }
  folders_.resize(depth);
}

fs::path SourceTree::FindOperator(const std::string& name) const {
  Paths above = folders_;
  if (above.size() == 1) above.push_back(folder().parent_path());
  for (const fs::path& each : above) {
    Paths groups = {each};
    if (folders_.size() > 1) std::ranges::move(FilesIn(each), std::back_inserter(groups));
    for (const fs::path& group : groups) {
      if (Exists(group / name / "op_host") || Exists(group / name / "op_kernel")) {
        return group / name;
      }
    }
  }
  return {};
}

SourceTree::Paths SourceTree::HostSources(const fs::path& op_folder) const {
  Paths sources;
  Paths waiting = FilesIn(op_folder / "op_host");
  for (size_t next = 0; next < waiting.size(); ++next) {
    const fs::path path = waiting[next];
    const std::string name = path.filename();
    // The layer that PyTorch calls, and code for other processors, are no part of a launch.
    const bool is_apart = name == "op_api" || name == "build" || name.starts_with("aclnn") ||
                          name.starts_with('.') || name.find("aicpu") != std::string::npos ||
                          name.find("fallback") != std::string::npos || IsTuningEntry(path);
    if (is_apart || (is_directory(path) && NamesOtherChip(name))) continue;
    if (path.extension() == ".cpp" || path.extension() == ".cc") sources.push_back(path);
    if (!is_symlink(path)) std::ranges::move(FilesIn(path), std::back_inserter(waiting));
  }
  return sources;
}

fs::path SourceTree::SourceOf(const fs::path& header) const {
  const std::string folder = header.parent_path().lexically_relative(root());
  if (folder.find("op_kernel") != std::string::npos || folder.find("op_api") != std::string::npos ||
      NamesOtherChip(folder) || IsTuningEntry(header)) {
    return {};
  }
  const fs::path name = fs::path(header.filename()).replace_extension(".cpp");
  const fs::path shared = root() / "common/src";
  Paths places = {header.parent_path()};
  if (folder.starts_with("common/")) {
    places.insert(places.end(), {shared, shared / "op_host", shared / "common"});
  }
  const auto found =
      std::ranges::find_if(places, [&](const fs::path& place) { return Exists(place / name); });
  return found != places.end() ? *found / name : fs::path();
}

SourceTree::Paths SourceTree::SharedIncludeDirs() const {
  Paths found = folders_;
  for (const char* shared : kSharedFolders) {
    for (const fs::path& each : {root() / shared, root() / shared / "op_host"}) {
      if (Exists(each)) found.push_back(each);
    }
  }
  return found;
}

fs::path SourceTree::FindKernelHeader(const std::string& name) const {
  std::string rest = fs::path(name).lexically_normal();
  while (rest.starts_with("../")) rest.erase(0, 3);
  const std::string first = rest.substr(0, rest.find('/'));
  Paths candidates;
  for (const fs::path& each : SharedIncludeDirs()) candidates.push_back(each / rest);
  if (first != rest) {
    rest.erase(0, first.size() + 1);
    if (first == "inc") candidates.push_back(root() / "common/inc/op_kernel" / rest);
    if (const fs::path op = FindOperator(first); !op.empty()) {
      candidates.insert(candidates.end(), {op / "op_kernel" / rest, op / rest});
    }
  }
  const auto found = std::ranges::find_if(candidates, Exists);
  return found != candidates.end() ? *found : fs::path();
}

// The 950's code is called by its architecture, or "regbase" for its vector registers.
bool SourceTree::NamesOtherChip(const fs::path& path) const {
  std::string name = path;
  if (name.find("regbase") != std::string::npos) name += " arch35";
  if (name.find("arch32") != std::string::npos) name += " arch22";  // its older name
  if (name.find(architecture_) != std::string::npos) return false;
  for (size_t at = name.find("arch"); at != std::string::npos; at = name.find("arch", at + 1)) {
    if (std::isdigit(static_cast<unsigned char>(name[at + 4])) != 0) return true;
  }
  return false;
}

}  // namespace tilebench::project
