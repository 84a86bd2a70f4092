#include "tilebench/tensor/npy.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <fstream>
#include <string>
#include <system_error>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/host_memory.h"
#include "tilebench/base/parallel.h"
#include "tilebench/base/text.h"
#include "tilebench/tensor/detail/bytes.h"
#include "tilebench/tensor/detail/npy_dictionary.h"

namespace tilebench {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr std::string_view kZipMagic = "PK\x03\x04";
constexpr std::string_view kLfsPointerStart = "versio";
constexpr int64_t kMaxNpyHeaderBytes = 1 << 20;
constexpr int64_t kNpyAlignment = 64;

constexpr const char* kZipAdvice =
    "it is a zip archive, as numpy.savez (.npz) and torch.save write; save the one array with "
    "numpy.save";
constexpr const char* kLfsAdvice =
    "it looks like a Git LFS pointer; fetch the array with 'git lfs pull'";

// A file that is read from front to back. Its errors do not yet name it.
class TensorStream {
 public:
  explicit TensorStream(const std::filesystem::path& path) {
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

  [[nodiscard]] int64_t left() const { return left_; }

  void Read(void* target, int64_t bytes) {
    if (!stream_.read(static_cast<char*>(target), bytes)) {
      throw InputError("it is truncated; save or copy it again");
    }
    left_ -= bytes;
  }

  std::string ReadText(int64_t bytes) {
    std::string text(bytes, '\0');
    Read(text.data(), bytes);
    return text;
  }

  Tensor ReadElements(DType dtype, const Shape& shape) {
    Tensor tensor(dtype, shape);
    Read(tensor.data(), tensor.bytes());
    return tensor;
  }

 private:
  std::ifstream stream_;
  int64_t left_ = 0;
};

// Opens the file for `use`, and puts its name before any complaint.
auto WithTensorFile(const std::filesystem::path& path, const auto& use) {
  try {
    TensorStream file(path);
    return use(file);
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot read {}: {}", Printable(path.string()), error.what()));
  }
}

void CheckFitsHost(int64_t bytes) {
  if (bytes > HostMemoryBytes()) {
    throw InputError(fmt::format("it holds {}, and this machine has {} of memory",
                                 FormatBytes(bytes), FormatBytes(HostMemoryBytes())));
  }
}

void CheckMagic(std::string_view start) {
  if (start == kNpyMagic) return;
  if (start.empty()) throw InputError("it is empty");
  if (start.starts_with(kZipMagic)) throw InputError(kZipAdvice);
  if (start == kLfsPointerStart) throw InputError(kLfsAdvice);
  throw InputError(
      "it does not begin as a .npy file does; write it with numpy.save, or name it .bin if it "
      "holds raw elements");
}

// Leaves the file at the first element.
detail::NpyDictionary ReadPreamble(TensorStream& file, std::optional<DType> declared) {
  CheckMagic(file.ReadText(std::min(file.left(), std::ssize(kNpyMagic))));
  uint8_t version[2];
  file.Read(version, sizeof version);
  if (version[0] < 1 || version[0] > 3) {
    throw InputError(fmt::format("it has .npy version {}.{}; versions 1 to 3 are known", version[0],
                                 version[1]));
  }
  uint32_t length = 0;
  file.Read(&length, version[0] == 1 ? 2 : 4);
  if (length > kMaxNpyHeaderBytes) {
    throw InputError(fmt::format("its header claims {}, and the limit is {}", FormatBytes(length),
                                 FormatBytes(kMaxNpyHeaderBytes)));
  }
  detail::NpyDictionary array = detail::ParseNpyDictionary(file.ReadText(length), declared);

  const int64_t bytes = ElementCount(array.shape) * SizeOf(array.dtype);
  if (file.left() != bytes) {
    throw InputError(fmt::format(
        "{} {} takes {} bytes, but {} follow the header: {}", Name(array.dtype),
        FormatShape(array.shape), bytes, file.left(),
        file.left() < bytes ? "it is truncated; save or copy it again"
                            : "it is damaged, or holds several arrays; save one array a file"));
  }
  CheckFitsHost(bytes);
  return array;
}

// The likeliest reason why a raw file does not have the length of so many elements.
std::string RawLengthAdvice(TensorStream& file, int64_t elements) {
  const int64_t bytes = file.left();
  const std::string start = file.ReadText(std::min(bytes, std::ssize(kLfsPointerStart)));
  if (start.starts_with(kZipMagic)) return kZipAdvice;
  if (start == kLfsPointerStart) return kLfsAdvice;
  for (const int64_t size : {1, 2, 4, 8}) {
    if (bytes == elements * size) {
      return fmt::format("if it holds {}-byte elements, give their type as its dtype", size);
    }
  }
  return "check the shape and dtype";
}

void CheckRawLength(TensorStream& file, DType dtype, const Shape& shape) {
  const int64_t bytes = ElementCount(shape) * SizeOf(dtype);
  if (const int64_t found = file.left(); found != bytes) {
    throw InputError(fmt::format("{} {} takes {} bytes, but it has {}; {}", Name(dtype),
                                 FormatShape(shape), bytes, found,
                                 RawLengthAdvice(file, ElementCount(shape))));
  }
  CheckFitsHost(bytes);
}

void SwapByteOrder(const Tensor& tensor) {
  const int64_t size = SizeOf(tensor.dtype());
  ParallelChunks(tensor.bytes(), detail::kBytesPerTask, [&](int64_t begin, int64_t end) {
    for (int64_t at = begin; at < end; at += size) {
      std::reverse(tensor.data() + at, tensor.data() + at + size);
    }
  });
}

// Fortran order is C order with the axes reversed. Each pass brings the axis that is innermost to
// its place, behind those already placed.
Tensor FromFortranOrder(Tensor tensor) {
  const Shape shape = tensor.shape();
  const int64_t size = SizeOf(tensor.dtype());
  int64_t unplaced = tensor.size();
  for (const int64_t extent : shape) {
    if (unplaced <= extent) break;
    const Tensor moved(tensor.dtype(), shape);
    const int64_t rest = unplaced / extent;
    for (int64_t at = 0; at < tensor.bytes(); at += unplaced * size) {
      detail::Transpose(size, {tensor.data() + at, extent, moved.data() + at, rest, rest, extent});
    }
    tensor = moved;
    unplaced = rest;
  }
  return tensor;
}

}  // namespace

bool IsNumpyFile(const std::filesystem::path& path) {
  if (path.extension() == ".npy" || path.extension() == ".npz") return true;
  std::error_code ignored;
  if (!is_regular_file(path, ignored)) return false;
  std::string start(kNpyMagic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == kNpyMagic;
}

Tensor ReadNpy(const std::filesystem::path& path, std::optional<DType> declared) {
  return WithTensorFile(path, [&](TensorStream& file) {
    const detail::NpyDictionary array = ReadPreamble(file, declared);
    const Tensor tensor = file.ReadElements(array.dtype, array.shape);
    if (array.big_endian) SwapByteOrder(tensor);
    return array.fortran_order ? FromFortranOrder(tensor) : tensor;
  });
}

NpyHeader ReadNpyHeader(const std::filesystem::path& path, std::optional<DType> declared) {
  return WithTensorFile(path, [&](TensorStream& file) {
    const detail::NpyDictionary array = ReadPreamble(file, declared);
    return NpyHeader{array.dtype, array.shape};
  });
}

void WriteNpy(const std::filesystem::path& path, const Tensor& tensor) {
  const Tensor stored = tensor.dtype() == DType::kBfloat16 ? tensor.As(DType::kFloat32) : tensor;
  std::string header = detail::FormatNpyDictionary(stored.dtype(), stored.shape()) + ' ';
  // The magic, two bytes of version and two of length come before the header.
  constexpr int64_t kLeadBytes = kNpyMagic.size() + 4;
  const int64_t length = RoundUp(kLeadBytes + std::ssize(header) + 1, kNpyAlignment) - kLeadBytes;
  header.resize(length - 1, ' ');
  const char version_and_length[] = {1, 0, static_cast<char>(length),
                                     static_cast<char>(length >> 8)};
  const std::string_view elements(reinterpret_cast<const char*>(stored.data()), stored.bytes());
  WriteFileAtomically(path, {kNpyMagic, {version_and_length, 4}, header, "\n", elements});
}

Tensor ReadRaw(const std::filesystem::path& path, DType dtype, const Shape& shape) {
  return WithTensorFile(path, [&](TensorStream& file) {
    CheckRawLength(file, dtype, shape);
    return file.ReadElements(dtype, shape);
  });
}

void CheckRaw(const std::filesystem::path& path, DType dtype, const Shape& shape) {
  WithTensorFile(path, [&](TensorStream& file) { CheckRawLength(file, dtype, shape); });
}

}  // namespace tilebench
