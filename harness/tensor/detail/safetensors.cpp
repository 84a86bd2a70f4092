// A .safetensors file is the length of its header in 8 bytes, the header, and the elements. The
// header is a JSON object that gives each key's type, shape and range of bytes.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <nlohmann/json.hpp>

#include "tilebench/base/json_fields.h"
#include "tilebench/base/text.h"
#include "tilebench/tensor/detail/archive.h"
#include "tilebench/tensor/detail/byte_source.h"

namespace tilebench::detail {
namespace {

class Safetensors final : public Archive {
 public:
  explicit Safetensors(const std::filesystem::path& path) : file_(path) {
    constexpr uint64_t kMaxHeaderBytes = 16 << 20;
    uint64_t length = 0;
    const std::string start = file_.ReadText(std::min<int64_t>(file_.left(), sizeof length));
    CheckIsFetched(start);
    std::memcpy(&length, start.data(), start.size());
    if (length > kMaxHeaderBytes) {
      throw InputError(fmt::format("it is no .safetensors file, or its header is over {}",
                                   FormatBytes(kMaxHeaderBytes)));
    }
    header_ = ParseJson(file_.ReadText(length), "its header");
    keys_ = JsonField(header_, "its header").Keys();
    std::erase(keys_, "__metadata__");
  }

  [[nodiscard]] std::vector<std::string> Keys() const override { return keys_; }

  TensorHeader Header(size_t index, std::optional<DType> /*declared*/) override {
    // In the order of DType.
    constexpr std::array<std::string_view, kDTypeCount> kTypes = {
        "BOOL", "I8", "U8", "I16", "U16", "I32", "U32", "I64", "U64", "F16", "BF16", "F32", "F64"};
    const JsonField entry = Entry(index);
    const auto dtype = static_cast<DType>(ParseName(entry["dtype"], [&](const std::string& name) {
      return IndexOfName("type", name, kTypes);
    }));
    const Shape shape = entry["shape"].AsInts();
    const int64_t bytes = ElementCount(shape) * SizeOf(dtype);
    const std::vector<int64_t> range = entry["data_offsets"].AsInts();
    if (range.size() != 2 || range[0] < 0 || range[1] < range[0] || range[1] - range[0] != bytes) {
      entry["data_offsets"].Fail(fmt::format("expected a range of {} bytes, for {} {}", bytes,
                                             Name(dtype), FormatShape(shape)));
    }
    if (range[1] > file_.left()) throw InputError(kTruncated);
    CheckFitsHost(bytes);
    return {dtype, shape};
  }

  Tensor Read(size_t index, std::optional<DType> declared) override {
    const auto [dtype, shape] = Header(index, declared);
    file_.Skip(Entry(index)["data_offsets"].AsInts()[0]);
    return file_.ReadElements(dtype, shape);
  }

 private:
  [[nodiscard]] JsonField Entry(size_t index) const {
    return JsonField(header_, "its header")[keys_[index]];
  }

  FileSource file_;  // at the first element, until one tensor is read
  Json header_;
  std::vector<std::string> keys_;
};

}  // namespace

std::unique_ptr<Archive> OpenSafetensors(const std::filesystem::path& file) {
  return std::make_unique<Safetensors>(file);
}

}  // namespace tilebench::detail
