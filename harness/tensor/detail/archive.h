#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/tensor/npy.h"

// Files of several tensors. Their errors are InputErrors that do not yet name the file.
namespace tilebench::detail {

class Archive {
 public:
  virtual ~Archive() = default;

  [[nodiscard]] virtual std::vector<std::string> Keys() const = 0;
  // Both take a place among the keys. `declared` is as for ReadNpy. Nothing may follow a Read.
  virtual TensorHeader Header(size_t index, std::optional<DType> declared) = 0;
  virtual Tensor Read(size_t index, std::optional<DType> declared) = 0;
};

std::unique_ptr<Archive> OpenNpz(const std::filesystem::path& file);
std::unique_ptr<Archive> OpenSafetensors(const std::filesystem::path& file);
// A tensor's key is the path to it through dictionaries and lists, joined by dots.
std::unique_ptr<Archive> OpenTorchFile(const std::filesystem::path& file);

}  // namespace tilebench::detail
