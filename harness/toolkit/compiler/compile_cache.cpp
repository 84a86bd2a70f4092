// kernels/<recipe key>/lock                      held while building or removing anything beside it
// kernels/<recipe key>/<entry hash> /kernel.so   one entry for each state of the headers
// kernels/<recipe key>/<entry hash> /manifest
// kernels/<hash>/file                            what FindOrBuildFile made
//
// An entry appears by one rename, and is checked in full each time that it is served, so readers
// take no lock. Its folder's time of modification is when it was last served.

#include "tilebench/toolkit/compiler/compile_cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <sstream>
#include <system_error>
#include <tuple>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/hash.h"
#include "tilebench/base/text.h"
#include "tilebench/toolkit/compiler/detail/cached_build.h"

namespace tilebench {
namespace loader {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLibraryName = "kernel.so";
constexpr const char* kManifestName = "manifest";
constexpr const char* kLockName = "lock";

// Strings that each end in a zero byte, since paths may hold any other; then the hash of them all.
struct Manifest {
  std::string source;
  std::string device;
  std::string library_hash;
  Compiled compiled;

  [[nodiscard]] std::string Format() const {
    std::string text = source + '\0' + compiled.entry + '\0' + device + '\0' + library_hash + '\0';
    text += fmt::format("{} {}{}", compiled.cores.cubes, compiled.cores.vectors, '\0');
    for (const auto& [file, fingerprint] : compiled.inputs) {
      text += fmt::format("{}{}{}{}", file, '\0', fingerprint, '\0');
    }
    return text + HashOf(text);
  }

  static std::optional<Manifest> Parse(std::string_view text) {
    const size_t end = text.rfind('\0') + 1;
    if (HashOf(text.substr(0, end)) != text.substr(end)) return std::nullopt;
    text = text.substr(0, end);
    const auto next = [&] {
      std::string field(text.substr(0, text.find('\0')));
      text.remove_prefix(std::min(field.size() + 1, text.size()));
      return field;
    };
    Manifest manifest{.source = next()};
    Compiled& compiled = manifest.compiled;
    compiled.entry = next();
    manifest.device = next();
    manifest.library_hash = next();
    std::istringstream(next()) >> compiled.cores.cubes >> compiled.cores.vectors;
    while (!text.empty()) compiled.inputs.insert({next(), next()});
    return manifest;
  }
};

// Nothing if the entry is damaged, or is being removed.
std::optional<Manifest> ReadValidEntry(const fs::path& entry) {
  constexpr int64_t kMaxManifestBytes = int64_t{64} << 20;
  try {
    std::optional<Manifest> manifest =
        Manifest::Parse(ReadFile(entry / kManifestName, kMaxManifestBytes));
    if (manifest && Fingerprint(entry / kLibraryName) == manifest->library_hash) return manifest;
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::vector<fs::path> Children(const fs::path& folder) {
  std::vector<fs::path> children;
  std::error_code failure;
  for (fs::directory_iterator child(folder, failure), end; child != end; child.increment(failure)) {
    children.push_back(child->path());
  }
  return children;
}

bool IsNamedByHash(const fs::path& path) {
  const std::string name = path.filename();
  return name.size() == HashOf("").size() &&
         name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

std::vector<fs::path> HashedChildren(const fs::path& folder) {
  std::vector<fs::path> children = Children(folder);
  std::erase_if(children, [](const fs::path& child) { return !IsNamedByHash(child); });
  return children;
}

fs::path KernelsFolder() { return CacheFolder() / "kernels"; }

// The right to change one recipe's folder. The system takes it back if the holder is killed.
class RecipeLock {
 public:
  explicit RecipeLock(fs::path folder) : folder_(std::move(folder)) {
    while (!TryToLock()) close(descriptor_);
  }
  RecipeLock(const RecipeLock&) = delete;
  RecipeLock& operator=(const RecipeLock&) = delete;

  // Leaves no empty folder behind.
  ~RecipeLock() {
    if (Children(folder_).size() == 1) {
      unlink((folder_ / kLockName).c_str());
      rmdir(folder_.c_str());
    }
    close(descriptor_);
  }

  template <typename Unwanted>
  void RemoveIf(const Unwanted& unwanted) const {
    for (const fs::path& child : Children(folder_)) {
      if (child.filename() != kLockName && unwanted(child)) fs::remove_all(child);
    }
  }

 private:
  // False if a signal came, or if the last holder removed the folder, lock and all, meanwhile.
  bool TryToLock() {
    fs::create_directories(folder_);
    descriptor_ = open((folder_ / kLockName).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    struct stat status {};
    if (descriptor_ >= 0 && flock(descriptor_, LOCK_EX) == 0 && fstat(descriptor_, &status) == 0) {
      return status.st_nlink > 0;
    }
    if (errno == ENOENT || errno == EINTR) return false;
    const std::error_code failure(errno, std::generic_category());
    close(descriptor_);
    throw fs::filesystem_error("lock", failure);
  }

  fs::path folder_;
  int descriptor_ = -1;
};

std::optional<Build> FindEntry(const fs::path& folder, const BuildRequest& request) {
  BuildInputs present;
  const auto unchanged = [&](const BuildInputs::value_type& input) {
    const auto [known, is_new] = present.try_emplace(input.first);
    if (is_new) known->second = Fingerprint(request.source.parent_path() / input.first);
    return known->second == input.second;
  };
  for (const fs::path& entry : HashedChildren(folder)) {
    std::optional<Manifest> manifest = ReadValidEntry(entry);
    if (manifest && std::ranges::all_of(manifest->compiled.inputs, unchanged)) {
      utimensat(AT_FDCWD, entry.c_str(), nullptr, 0);  // which fails harmlessly if it is read-only
      return Build{entry / kLibraryName, std::move(manifest->compiled)};
    }
  }
  return std::nullopt;
}

Build AddEntry(const fs::path& folder, const BuildRequest& request) {
  const TemporaryFolder scratch(folder);
  const fs::path draft = scratch.path() / "entry";
  fs::create_directory(draft);
  Manifest manifest{request.source, request.device};
  manifest.compiled = request.compile(scratch.path(), draft / kLibraryName);
  manifest.library_hash = Fingerprint(draft / kLibraryName);
  const std::string text = manifest.Format();
  WriteFileAtomically(draft / kManifestName, text);

  const fs::path entry = folder / HashOf(text);
  fs::remove_all(entry);
  fs::rename(draft, entry);
  return {entry / kLibraryName, std::move(manifest.compiled), true};
}

// Also removes the remains of builds that were killed that long ago.
void EvictUnused() {
  constexpr std::chrono::days kMaxUnusedTime{30};
  const auto is_unused = [&](const fs::path& child) {
    std::error_code gone;
    const fs::file_time_type served = fs::last_write_time(child, gone);
    return !gone && child.filename() != kLockName &&
           served < fs::file_time_type::clock::now() - kMaxUnusedTime;
  };
  for (const fs::path& folder : HashedChildren(KernelsFolder())) {
    try {
      if (std::ranges::any_of(Children(folder), is_unused)) RecipeLock(folder).RemoveIf(is_unused);
    } catch (const fs::filesystem_error&) {
      continue;  // another user's, in a shared cache
    }
  }
}

InputError CacheFailure(const fs::filesystem_error& error) {
  return InputError(fmt::format(
      "cannot write the compile cache '{}': {}; set TILEBENCH_CACHE to a folder of yours",
      Printable(CacheFolder().string()), error.code().message()));
}

}  // namespace

Build FindOrBuild(const BuildRequest& request) {
  const fs::path folder = KernelsFolder() / request.key;
  if (std::optional<Build> hit = FindEntry(folder, request)) return *std::move(hit);
  EvictUnused();
  try {
    const RecipeLock lock(folder);
    if (std::optional<Build> hit = FindEntry(folder, request)) return *std::move(hit);
    // Damaged entries, and the remains of builds that were killed.
    lock.RemoveIf([](const fs::path& child) { return !ReadValidEntry(child); });
    return AddEntry(folder, request);
  } catch (const fs::filesystem_error& error) {
    throw CacheFailure(error);
  }
}

Build FindOrCompile(const Recipe& recipe) {
  return FindOrBuild({RecipeKey(recipe), recipe.folder / recipe.source_name, recipe.device,
                      std::bind_front(Compile, recipe)});
}

fs::path FindOrBuildFile(const std::string& hash,
                         const std::function<void(const fs::path&)>& build) {
  const fs::path folder = KernelsFolder() / hash;
  fs::path file = folder / "file";
  try {
    if (!fs::exists(file)) {
      EvictUnused();
      const RecipeLock lock(folder);
      const TemporaryFolder scratch(folder);
      if (fs::exists(file)) return file;
      build(scratch.path() / "draft");
      fs::rename(scratch.path() / "draft", file);
    }
  } catch (const fs::filesystem_error& error) {
    throw CacheFailure(error);
  }
  utimensat(AT_FDCWD, file.c_str(), nullptr, 0);
  return file;
}

}  // namespace loader

std::filesystem::path CacheFolder() {
  constexpr std::pair<const char*, const char*> kPlaces[] = {
      {"TILEBENCH_CACHE", "."}, {"XDG_CACHE_HOME", "tilebench"}, {"HOME", ".cache/tilebench"}};
  for (const auto& [variable, below] : kPlaces) {
    const char* value = std::getenv(variable);
    if (value == nullptr || *value == '\0') continue;
    const std::filesystem::path base = std::filesystem::absolute(value);
    return std::string_view(below) == "." ? base : base / below;
  }
  throw InputError("there is no home folder to keep compiled kernels in; set TILEBENCH_CACHE");
}

std::vector<CachedKernel> ListCache() {
  std::vector<CachedKernel> kernels;
  for (const std::filesystem::path& folder : loader::HashedChildren(loader::KernelsFolder())) {
    for (const std::filesystem::path& entry : loader::HashedChildren(folder)) {
      const std::optional<loader::Manifest> manifest = loader::ReadValidEntry(entry);
      const std::filesystem::path library = entry / loader::kLibraryName;
      std::error_code gone;
      const auto bytes = static_cast<int64_t>(std::filesystem::file_size(library, gone));
      if (manifest && !gone) {
        kernels.push_back(
            {manifest->source, manifest->compiled.entry, manifest->device, library, bytes});
      }
    }
  }
  std::ranges::sort(kernels, {}, [](const CachedKernel& kernel) {
    return std::tie(kernel.source, kernel.entry, kernel.device, kernel.library);
  });
  return kernels;
}

void ClearCache() {
  try {
    for (const std::filesystem::path& folder : loader::HashedChildren(loader::KernelsFolder())) {
      loader::RecipeLock(folder).RemoveIf([](const std::filesystem::path&) { return true; });
    }
  } catch (const std::filesystem::filesystem_error& error) {
    throw loader::CacheFailure(error);
  }
}

}  // namespace tilebench
