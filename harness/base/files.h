#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

#include "tilebench/base/error.h"

namespace tilebench {

// "cannot <action> <path>: <the system's reason>"
InputError SystemFailure(std::string_view action, const std::filesystem::path& path, int error);
InputError TooLong(std::string_view origin, int64_t max_bytes);

// Throws InputError if the file is missing, is a folder, or is longer than `max_bytes`.
std::string ReadFile(const std::filesystem::path& path, int64_t max_bytes);

// Writes the pieces, end to end, so that a reader sees the old file or the whole new one. Creates
// missing folders, follows a link, and keeps an old file's permissions. Throws InputError with the
// system's reason, leaving no partial file.
void WriteFileAtomically(const std::filesystem::path& path,
                         std::initializer_list<std::string_view> pieces);
void WriteFileAtomically(const std::filesystem::path& path, std::string_view content);

// A new, empty folder that is removed with its contents on destruction.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(
      const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace tilebench
