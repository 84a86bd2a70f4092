// What torch.save writes: a zip archive with one folder, which holds data.pkl, and under data/ the
// bytes of each storage that the pickle refers to.

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "tilebench/base/text.h"
#include "tilebench/tensor/detail/archive.h"
#include "tilebench/tensor/detail/pickle.h"
#include "tilebench/tensor/detail/torch_pickle.h"
#include "tilebench/tensor/detail/zip_file.h"

namespace tilebench::detail {
namespace {

bool IsRowMajor(const TorchTensor& view) {
  int64_t dense = 1;
  for (size_t axis = view.shape.size(); axis-- > 0; dense *= view.shape[axis]) {
    if (view.shape[axis] > 1 && view.strides[axis] != dense) return false;
  }
  return true;
}

// `span` holds the storage's elements from the view's first to its last.
Tensor GatherView(const TorchTensor& view, const Tensor& span) {
  const Tensor dense(view.dtype, view.shape);
  const int64_t size = SizeOf(view.dtype);
  Shape place(view.shape.size());
  for (int64_t index = 0, from = 0; index < dense.size(); ++index) {
    std::memcpy(dense.data() + index * size, span.data() + from * size, size);
    for (size_t axis = place.size(); axis-- > 0;) {
      from += view.strides[axis];
      if (++place[axis] < view.shape[axis]) break;
      from -= std::exchange(place[axis], 0) * view.strides[axis];
    }
  }
  return dense;
}

class TorchFile final : public Archive {
 public:
  explicit TorchFile(const std::filesystem::path& file)
      : zip_(file,
             "it is no zip archive, as torch.save has written since PyTorch 1.6; load it and save "
             "it again, or name it .bin if it holds raw elements") {
    const std::vector<std::string> names = zip_.Names();
    const auto pickle = std::ranges::find_if(names, [](const std::string& name) {
      return name.ends_with("/data.pkl") && std::ranges::count(name, '/') == 1;
    });
    if (pickle == names.end()) throw InputError("it has no data.pkl; write it with torch.save");
    folder_ = pickle->substr(0, pickle->find('/') + 1);
    if (std::ranges::count(names, folder_ + "byteorder") > 0 && Text("byteorder") != "little") {
      throw InputError("it comes from a big-endian machine; load it and save it again here");
    }
    tensors_ = ParseTorchPickle(Text("data.pkl"));
  }

  [[nodiscard]] std::vector<std::string> Keys() const override {
    std::vector<std::string> keys(tensors_.size());
    std::ranges::transform(tensors_, keys.begin(), &TorchTensor::key);
    return keys;
  }

  TensorHeader Header(size_t index, std::optional<DType> /*declared*/) override {
    const TorchTensor& view = tensors_[index];
    OpenStorage(view);
    return {view.dtype, view.shape};
  }

  Tensor Read(size_t index, std::optional<DType> /*declared*/) override {
    const TorchTensor& view = tensors_[index];
    const std::unique_ptr<ByteSource> storage = OpenStorage(view);
    if (view.extent == 0) return {view.dtype, view.shape};
    storage->Skip(view.offset * SizeOf(view.dtype));
    const Tensor span = storage->ReadElements(view.dtype, {view.extent});
    storage->Skip(storage->left());  // for the checksum
    return IsRowMajor(view) ? span.Reshaped(view.shape) : GatherView(view, span);
  }

 private:
  [[nodiscard]] std::string Text(const std::string& name) const {
    const std::unique_ptr<ByteSource> entry = zip_.Open(folder_ + name);
    if (entry->left() > kMaxPickleBytes) {
      throw InputError(fmt::format("its {} takes {}, and the limit is {}", name,
                                   FormatBytes(entry->left()), FormatBytes(kMaxPickleBytes)));
    }
    return entry->ReadText(entry->left());
  }

  std::unique_ptr<ByteSource> OpenStorage(const TorchTensor& view) {
    std::unique_ptr<ByteSource> storage = zip_.Open(folder_ + "data/" + view.storage);
    const int64_t size = SizeOf(view.dtype);
    if (view.extent > 0 && (view.offset + view.extent) * size > storage->left()) {
      throw InputError("the tensor reaches past the end of its storage; save it again");
    }
    CheckFitsHost(std::max(view.extent, ElementCount(view.shape)) * size);
    return storage;
  }

  ZipFile zip_;
  std::string folder_;
  std::vector<TorchTensor> tensors_;
};

}  // namespace

std::unique_ptr<Archive> OpenTorchFile(const std::filesystem::path& file) {
  return std::make_unique<TorchFile>(file);
}

}  // namespace tilebench::detail
