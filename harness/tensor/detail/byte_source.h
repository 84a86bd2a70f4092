#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "tilebench/base/error.h"
#include "tilebench/tensor/tensor.h"

namespace tilebench::detail {

// Bytes that are read from front to back. Errors are InputErrors that do not yet name the file.
class ByteSource {
 public:
  virtual ~ByteSource() = default;

  [[nodiscard]] int64_t left() const { return left_; }

  void Read(void* target, int64_t bytes);
  std::string ReadText(int64_t bytes);
  Tensor ReadElements(DType dtype, const Shape& shape);
  virtual void Skip(int64_t bytes);

 protected:
  void Consume(int64_t bytes);
  virtual void Fetch(void* target, int64_t bytes) = 0;

  int64_t left_ = 0;
};

class FileSource final : public ByteSource {
 public:
  // It must be a regular file.
  explicit FileSource(const std::filesystem::path& path);

  void Skip(int64_t bytes) override;

 private:
  void Fetch(void* target, int64_t bytes) override;

  std::ifstream stream_;
};

constexpr const char* kTruncated = "it is truncated; save or copy it again";

void CheckFitsHost(int64_t bytes);
// Refuses an empty file and a Git LFS pointer, by a file's first six bytes or more.
void CheckIsFetched(std::string_view start);

InputError Unreadable(const std::filesystem::path& path, const InputError& reason);

// Calls `read`, and puts the file's name before any complaint.
auto NamingFile(const std::filesystem::path& path, const auto& read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw Unreadable(path, error);
  }
}

}  // namespace tilebench::detail
