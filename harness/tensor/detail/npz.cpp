// What numpy.savez and numpy.savez_compressed write: a zip archive with a .npy file for each key.

#include "tilebench/tensor/detail/archive.h"
#include "tilebench/tensor/detail/npy_stream.h"
#include "tilebench/tensor/detail/zip_file.h"

namespace tilebench::detail {
namespace {

class Npz final : public Archive {
 public:
  explicit Npz(const std::filesystem::path& file)
      : zip_(file, "it is no zip archive; write it with numpy.savez, or name it .npy or .bin") {
    for (const std::string& name : zip_.Names()) {
      if (name.ends_with(".npy")) keys_.push_back(name.substr(0, name.rfind('.')));
    }
  }

  [[nodiscard]] std::vector<std::string> Keys() const override { return keys_; }
  TensorHeader Header(size_t index, std::optional<DType> declared) override {
    return ReadNpyHeaderFrom(*zip_.Open(keys_[index] + ".npy"), declared);
  }
  Tensor Read(size_t index, std::optional<DType> declared) override {
    return ReadNpyFrom(*zip_.Open(keys_[index] + ".npy"), declared);
  }

 private:
  ZipFile zip_;
  std::vector<std::string> keys_;
};

}  // namespace

std::unique_ptr<Archive> OpenNpz(const std::filesystem::path& file) {
  return std::make_unique<Npz>(file);
}

}  // namespace tilebench::detail
