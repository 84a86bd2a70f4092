#include "tilebench/tensor/detail/npy_dictionary.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"

namespace tilebench::detail {
namespace {

constexpr size_t kMaxAxes = 64;  // NumPy's own limit

// In the order of DType.
constexpr std::array<std::string_view, kDTypeCount> kTypeCodes = {
    "b1", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "V2", "f4", "f8"};

std::string Quoted(std::string_view text) { return "'" + Printable(text.substr(0, 24)) + "'"; }

// Reads the few kinds of Python literal that a header holds.
class LiteralReader {
 public:
  explicit LiteralReader(std::string_view text) : rest_(text) {}

  bool Take(std::string_view token) {
    SkipSpace();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void Expect(std::string_view token) {
    if (!Take(token)) Fail(Quoted(token));
  }

  // Calls read_item for each item up to `close`. A comma may follow the last.
  void Items(std::string_view close, const auto& read_item) {
    while (!Take(close)) {
      read_item();
      if (!Take(",")) return Expect(close);
    }
  }

  std::string_view String() {
    const bool single = Take("'");
    if (!single && !Take("\"")) Fail("a string");
    const size_t length = rest_.find(single ? '\'' : '"');
    if (length == std::string_view::npos) Fail("a string");
    const std::string_view text = rest_.substr(0, length);
    rest_.remove_prefix(length + 1);
    return text;
  }

  bool Bool() {
    if (Take("True")) return true;
    if (!Take("False")) Fail("True or False");
    return false;
  }

  int64_t Integer() {
    SkipSpace();
    int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc()) Fail("a 64-bit integer");
    rest_.remove_prefix(end - rest_.data());
    Take("L");  // Python 2's long
    return value;
  }

 private:
  void SkipSpace() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  [[noreturn]] void Fail(std::string_view expected) const {
    throw InputError(fmt::format("its header is damaged: expected {} at {}; save the array again",
                                 expected, Quoted(rest_)));
  }

  std::string_view rest_;
};

DType TypeOfCode(std::string_view code, std::optional<DType> declared) {
  // ml_dtypes saves bfloat16 as void, and PyTorch's users view it as integers.
  if (declared == DType::kBfloat16 && (code == "V2" || code == "u2" || code == "i2")) {
    return DType::kBfloat16;
  }
  if (code == "V2") {
    throw InputError(
        "it holds 2-byte items of no stated type; if they are bfloat16, give that as the tensor's "
        "dtype");
  }
  if (code.starts_with('O')) {
    throw InputError(
        "it holds pickled Python objects; save one array of numbers, such as "
        "numpy.asarray(x, dtype='float32')");
  }
  const auto* const found = std::ranges::find(kTypeCodes, code);
  if (found == kTypeCodes.end()) {
    throw InputError(fmt::format(
        "its element type {} is not bool, an integer, float16, float32 or float64; convert it with "
        "astype()",
        Quoted(code)));
  }
  return static_cast<DType>(found - kTypeCodes.begin());
}

void ReadDescr(LiteralReader& reader, std::optional<DType> declared, NpyDictionary& dictionary) {
  if (reader.Take("[") || reader.Take("(")) {
    throw InputError("it holds a structured array; save one field of it, as a plain array");
  }
  std::string_view code = reader.String();
  dictionary.big_endian = code.starts_with('>');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  dictionary.dtype = TypeOfCode(code, declared);
}

Shape ReadShape(LiteralReader& reader) {
  Shape shape;
  reader.Expect("(");
  reader.Items(")", [&] {
    if (shape.size() == kMaxAxes) {
      throw InputError(fmt::format("its shape has more than {} axes", kMaxAxes));
    }
    shape.push_back(reader.Integer());
  });
  return shape;
}

}  // namespace

NpyDictionary ParseNpyDictionary(std::string_view text, std::optional<DType> declared) {
  NpyDictionary dictionary;
  std::set<std::string_view> missing = {"descr", "fortran_order", "shape"};
  LiteralReader reader(text);
  reader.Expect("{");
  reader.Items("}", [&] {
    const std::string_view key = reader.String();
    if (missing.erase(key) == 0) {
      throw InputError(fmt::format("its header has an unknown or repeated key {}", Quoted(key)));
    }
    reader.Expect(":");
    if (key == "descr") ReadDescr(reader, declared, dictionary);
    if (key == "fortran_order") dictionary.fortran_order = reader.Bool();
    if (key == "shape") dictionary.shape = ReadShape(reader);
  });
  if (!missing.empty()) {
    throw InputError(fmt::format("its header lacks the key '{}'", *missing.begin()));
  }
  return dictionary;
}

std::string FormatNpyDictionary(DType dtype, const Shape& shape) {
  // NumPy leaves room for the first extent to grow to this many digits.
  constexpr size_t kGrowthDigits = 21;
  const size_t spare = shape.empty() ? 0 : kGrowthDigits - std::to_string(shape[0]).size();
  return fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}{}",
                     SizeOf(dtype) == 1 ? '|' : '<', kTypeCodes[static_cast<int>(dtype)],
                     fmt::join(shape, ", "), shape.size() == 1 ? "," : "", std::string(spare, ' '));
}

}  // namespace tilebench::detail
