#include "tilebench/base/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <random>
#include <system_error>

#include "tilebench/base/descriptor.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

bool WriteAll(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return true;
}

}  // namespace

InputError SystemFailure(std::string_view action, const std::filesystem::path& path, int error) {
  return InputError{fmt::format("cannot {} {}: {}", action, Printable(path.string()),
                                std::generic_category().message(error))};
}

InputError TooLong(std::string_view origin, int64_t max_bytes) {
  return InputError{
      fmt::format("{}: is longer than the limit of {}", origin, FormatBytes(max_bytes))};
}

std::string ReadFile(const std::filesystem::path& path, int64_t max_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (file.number() < 0 || fstat(file.number(), &status) != 0) {
    throw SystemFailure("read", path, errno);
  }
  // A pipe has no size, so the limit is checked as the bytes arrive, too.
  std::string content;
  int64_t length = 0;
  while (std::max<int64_t>(length, status.st_size) <= max_bytes) {
    if (length == content.size()) content.resize(std::max(2 * length, status.st_size + 4096));
    const ssize_t got = read(file.number(), content.data() + length, content.size() - length);
    if (got < 0 && errno != EINTR) throw SystemFailure("read", path, errno);
    if (got == 0) {
      content.resize(length);
      return content;
    }
    length += std::max<ssize_t>(got, 0);
  }
  throw TooLong(Printable(path.string()), max_bytes);
}

void WriteFileAtomically(const std::filesystem::path& path,
                         std::initializer_list<std::string_view> pieces) {
  std::error_code failure;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), failure);
  if (failure) throw SystemFailure("create", path.parent_path(), failure.value());

  struct stat old {};
  const bool replaces = stat(path.c_str(), &old) == 0;
  if (replaces && !S_ISREG(old.st_mode)) {
    throw InputError(
        fmt::format("cannot write {}: it is not a regular file", Printable(path.string())));
  }
  const std::filesystem::path target = replaces ? std::filesystem::canonical(path) : path;
  const std::filesystem::path draft =
      target.parent_path() / fmt::format(".draft-{}-{:08x}", getpid(), std::random_device()());
  const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  // Not every file system keeps permissions, so a failure here is no error.
  if (replaces) fchmod(file.number(), old.st_mode & ACCESSPERMS);
  const auto write_piece = [&](std::string_view piece) { return WriteAll(file.number(), piece); };
  if (file.number() < 0 || !std::ranges::all_of(pieces, write_piece) ||
      fdatasync(file.number()) != 0 || rename(draft.c_str(), target.c_str()) != 0) {
    const int error = errno;
    unlink(draft.c_str());
    throw SystemFailure("write", path, error);
  }
}

void WriteFileAtomically(const std::filesystem::path& path, std::string_view content) {
  WriteFileAtomically(path, {content});
}

TemporaryFolder::TemporaryFolder(const std::filesystem::path& parent) {
  std::string name = parent / ".tilebench-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw SystemFailure("create a folder in", parent, errno);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace tilebench
