#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "tilebench/tensor/detail/byte_source.h"

struct zip;

namespace tilebench::detail {

// A zip archive, through libzip. Errors are InputErrors that do not yet name the file.
class ZipFile {
 public:
  // `advice` is for a file that does not begin as a zip archive does.
  ZipFile(const std::filesystem::path& path, const char* advice);

  [[nodiscard]] std::vector<std::string> Names() const;
  // It must not outlive the archive. Reading its last byte verifies its checksum.
  [[nodiscard]] std::unique_ptr<ByteSource> Open(const std::string& name) const;

 private:
  std::shared_ptr<zip> archive_;
};

}  // namespace tilebench::detail
