#pragma once

#include <filesystem>
#include <optional>

#include "tilebench/tensor/tensor.h"

// Tensors in files: NumPy's .npy, and raw bytes. Every reader throws an InputError that names the
// file and says what is wrong with it.
namespace tilebench {

struct TensorHeader {
  DType dtype = DType::kFloat32;
  Shape shape;
};

// True if the file is named, or begins, as a .npy file is.
bool IsNumpyFile(const std::filesystem::path& path);

// Takes versions 1 to 3, in either byte order, and in C or Fortran order. The tensor has the
// file's own type. NumPy has no bfloat16, so 2-byte void and integer arrays are read as its bits
// if `declared` is bfloat16; `declared` has no other effect.
Tensor ReadNpy(const std::filesystem::path& path, std::optional<DType> declared = {});
// Makes every check that ReadNpy does, the file's length included, without reading the elements.
TensorHeader ReadNpyHeader(const std::filesystem::path& path, std::optional<DType> declared = {});

// Atomic, and byte for byte what numpy.save writes. Bfloat16 is widened to float32.
void WriteNpy(const std::filesystem::path& path, const Tensor& tensor);

// Little-endian, row-major elements and nothing else, as ndarray.tofile writes them.
Tensor ReadRaw(const std::filesystem::path& path, DType dtype, const Shape& shape);
// Makes every check that ReadRaw does, without reading the elements.
void CheckRaw(const std::filesystem::path& path, DType dtype, const Shape& shape);

}  // namespace tilebench
