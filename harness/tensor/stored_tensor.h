#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "tilebench/tensor/npy.h"

// Tensors in files that state their type and shape: .npy, and the archives .npz, .safetensors and
// .pt (or .pth). A path names one tensor of an archive as `file:key`, or by the file alone if it
// holds no other. Every reader throws an InputError that names the file and says what is wrong.
namespace tilebench {

struct TensorPath {
  std::string file;
  std::optional<std::string> key;
};
// At the first colon that follows an archive's extension.
TensorPath SplitTensorPath(const std::string& path);

// Whether it is one of these. Any other tensor file is raw.
bool StatesItsShape(const std::filesystem::path& path);

// In the file's own type. `declared` is as for ReadNpy.
Tensor ReadTensor(const std::filesystem::path& path, std::optional<DType> declared = {});
// Makes the checks of ReadTensor that need none of the elements.
TensorHeader ReadTensorHeader(const std::filesystem::path& path,
                              std::optional<DType> declared = {});

}  // namespace tilebench
