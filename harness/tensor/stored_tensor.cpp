#include "tilebench/tensor/stored_tensor.h"

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/error.h"
#include "tilebench/base/letter_case.h"
#include "tilebench/base/text.h"
#include "tilebench/tensor/detail/archive.h"
#include "tilebench/tensor/detail/byte_source.h"

namespace tilebench {
namespace {

using ArchiveOpener = std::unique_ptr<detail::Archive> (*)(const std::filesystem::path&);

// Null if the file is not named as an archive is.
ArchiveOpener OpenerOf(const std::filesystem::path& file) {
  const std::string extension = Lowercase(file.extension());
  if (extension == ".npz") return detail::OpenNpz;
  if (extension == ".safetensors") return detail::OpenSafetensors;
  return extension == ".pt" || extension == ".pth" ? detail::OpenTorchFile : nullptr;
}

size_t IndexOfKey(const std::vector<std::string>& keys, const TensorPath& path) {
  if (keys.empty()) throw InputError("it holds no tensor");
  if (!path.key && keys.size() == 1) return 0;
  if (!path.key) {
    throw InputError(fmt::format(
        "it holds {} tensors ({}); name one, as in {}:{}", keys.size(), Printable(FewOf(keys)),
        Printable(std::filesystem::path(path.file).filename().string()), Printable(keys[0])));
  }
  const auto matches = std::ranges::count(keys, *path.key);
  if (matches == 1) return std::ranges::find(keys, *path.key) - keys.begin();
  if (matches > 1) throw InputError("several of its tensors have that key");
  if (keys == std::vector<std::string>{""}) {
    throw InputError("it holds one tensor, which has no key; name the file alone");
  }
  throw InputError(Printable(UnknownName("key", *path.key, keys)));
}

// Calls use(archive, index of the tensor).
auto WithArchive(const std::filesystem::path& whole, const auto& use) {
  return detail::NamingFile(whole, [&] {
    const TensorPath path = SplitTensorPath(whole);
    const std::unique_ptr<detail::Archive> archive = OpenerOf(path.file)(path.file);
    return use(*archive, IndexOfKey(archive->Keys(), path));
  });
}

bool IsArchive(const std::filesystem::path& path) {
  return OpenerOf(SplitTensorPath(path).file) != nullptr;
}

}  // namespace

TensorPath SplitTensorPath(const std::string& path) {
  for (size_t at = path.find(':'); at != std::string::npos; at = path.find(':', at + 1)) {
    if (OpenerOf(path.substr(0, at)) != nullptr) return {path.substr(0, at), path.substr(at + 1)};
  }
  return {path};
}

bool StatesItsShape(const std::filesystem::path& path) {
  return IsArchive(path) || IsNumpyFile(path);
}

Tensor ReadTensor(const std::filesystem::path& path, std::optional<DType> declared) {
  if (!IsArchive(path)) return ReadNpy(path, declared);
  return WithArchive(
      path, [&](detail::Archive& archive, size_t index) { return archive.Read(index, declared); });
}

TensorHeader ReadTensorHeader(const std::filesystem::path& path, std::optional<DType> declared) {
  if (!IsArchive(path)) return ReadNpyHeader(path, declared);
  return WithArchive(path, [&](detail::Archive& archive, size_t index) {
    return archive.Header(index, declared);
  });
}

}  // namespace tilebench
