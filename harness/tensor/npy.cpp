#include "tilebench/tensor/npy.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <string>
#include <system_error>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/parallel.h"
#include "tilebench/base/text.h"
#include "tilebench/tensor/detail/bytes.h"
#include "tilebench/tensor/detail/npy_dictionary.h"
#include "tilebench/tensor/detail/npy_stream.h"

namespace tilebench {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kNpyMagic = "\x93NUMPY";
constexpr std::string_view kZipMagic = "PK\x03\x04";
constexpr int64_t kMaxNpyHeaderBytes = 1 << 20;
constexpr int64_t kNpyAlignment = 64;

constexpr const char* kZipAdvice =
    "it is a zip archive; name it .npz if numpy.savez wrote it, or .pt if torch.save did";

using detail::ByteSource;
using detail::CheckFitsHost;

auto WithTensorFile(const std::filesystem::path& path, const auto& use) {
  return detail::NamingFile(path, [&] {
    detail::FileSource file(path);
    return use(file);
  });
}

void CheckMagic(std::string_view start) {
  if (start == kNpyMagic) return;
  detail::CheckIsFetched(start);
  if (start.starts_with(kZipMagic)) throw InputError(kZipAdvice);
  throw InputError(
      "it does not begin as a .npy file does; write it with numpy.save, or name it .bin if it "
      "holds raw elements");
}

// Leaves the file at the first element.
detail::NpyDictionary ReadPreamble(ByteSource& file, std::optional<DType> declared) {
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
        file.left() < bytes ? detail::kTruncated
                            : "it is damaged, or holds several arrays; save one array a file"));
  }
  CheckFitsHost(bytes);
  return array;
}

// The likeliest reason why a raw file does not have the length of so many elements.
std::string RawLengthAdvice(ByteSource& file, int64_t elements) {
  const int64_t bytes = file.left();
  const std::string start = file.ReadText(std::min(bytes, std::ssize(kNpyMagic)));
  if (start.starts_with(kZipMagic)) return kZipAdvice;
  detail::CheckIsFetched(start);
  for (const int64_t size : {1, 2, 4, 8}) {
    if (bytes == elements * size) {
      return fmt::format("if it holds {}-byte elements, give their type as its dtype", size);
    }
  }
  return "check the shape and dtype";
}

void CheckRawLength(ByteSource& file, DType dtype, const Shape& shape) {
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
  if (path.extension() == ".npy") return true;
  std::error_code ignored;
  if (!is_regular_file(path, ignored)) return false;
  std::string start(kNpyMagic.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == kNpyMagic;
}

Tensor detail::ReadNpyFrom(ByteSource& source, std::optional<DType> declared) {
  const NpyDictionary array = ReadPreamble(source, declared);
  const Tensor tensor = source.ReadElements(array.dtype, array.shape);
  if (array.big_endian) SwapByteOrder(tensor);
  return array.fortran_order ? FromFortranOrder(tensor) : tensor;
}

TensorHeader detail::ReadNpyHeaderFrom(ByteSource& source, std::optional<DType> declared) {
  const NpyDictionary array = ReadPreamble(source, declared);
  return {array.dtype, array.shape};
}

Tensor ReadNpy(const std::filesystem::path& path, std::optional<DType> declared) {
  return WithTensorFile(path, [&](ByteSource& file) { return ReadNpyFrom(file, declared); });
}

TensorHeader ReadNpyHeader(const std::filesystem::path& path, std::optional<DType> declared) {
  return WithTensorFile(path, [&](ByteSource& file) { return ReadNpyHeaderFrom(file, declared); });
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
  return WithTensorFile(path, [&](ByteSource& file) {
    CheckRawLength(file, dtype, shape);
    return file.ReadElements(dtype, shape);
  });
}

void CheckRaw(const std::filesystem::path& path, DType dtype, const Shape& shape) {
  WithTensorFile(path, [&](ByteSource& file) { CheckRawLength(file, dtype, shape); });
}

}  // namespace tilebench
