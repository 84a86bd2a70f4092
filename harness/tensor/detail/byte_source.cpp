#include "tilebench/tensor/detail/byte_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "tilebench/base/host_memory.h"
#include "tilebench/base/text.h"

namespace tilebench::detail {

void ByteSource::Consume(int64_t bytes) {
  if (bytes > left_) throw InputError(kTruncated);
  left_ -= bytes;
}

void ByteSource::Read(void* target, int64_t bytes) {
  Consume(bytes);
  Fetch(target, bytes);
}

std::string ByteSource::ReadText(int64_t bytes) {
  if (bytes > left_) throw InputError(kTruncated);
  std::string text(bytes, '\0');
  Read(text.data(), bytes);
  return text;
}

Tensor ByteSource::ReadElements(DType dtype, const Shape& shape) {
  Tensor tensor(dtype, shape);
  Read(tensor.data(), tensor.bytes());
  return tensor;
}

void ByteSource::Skip(int64_t bytes) {
  constexpr int64_t kPieceBytes = 1 << 20;
  for (; bytes > 0; bytes -= kPieceBytes) ReadText(std::min(bytes, kPieceBytes));
}

FileSource::FileSource(const std::filesystem::path& path) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) throw InputError(error.message());
  if (!is_regular_file(status)) {
    throw InputError(is_directory(status) ? "it is a folder" : "it is not a regular file");
  }
  stream_.open(path, std::ios::binary | std::ios::ate);
  if (!stream_) throw InputError(std::generic_category().message(errno));
  left_ = stream_.tellg();
  stream_.seekg(0);
}

void FileSource::Skip(int64_t bytes) {
  Consume(bytes);
  stream_.seekg(bytes, std::ios::cur);
}

void FileSource::Fetch(void* target, int64_t bytes) {
  if (!stream_.read(static_cast<char*>(target), bytes)) throw InputError(kTruncated);
}

void CheckFitsHost(int64_t bytes) {
  if (bytes > HostMemoryBytes()) {
    throw InputError(fmt::format("it holds {}, and this machine has {} of memory",
                                 FormatBytes(bytes), FormatBytes(HostMemoryBytes())));
  }
}

void CheckIsFetched(std::string_view start) {
  if (start.empty()) throw InputError("it is empty");
  if (start.starts_with("versio")) {
    throw InputError("it looks like a Git LFS pointer; fetch the array with 'git lfs pull'");
  }
}

InputError Unreadable(const std::filesystem::path& path, const InputError& reason) {
  return InputError(fmt::format("cannot read {}: {}", Printable(path.string()), reason.what()));
}

}  // namespace tilebench::detail
