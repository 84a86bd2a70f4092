#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/base/text_reader.h"

namespace tilebench {

// Keys keep their order. Sources that look inside a value include <nlohmann/json.hpp>; headers do
// not.
using Json = nlohmann::ordered_json;

constexpr int kMaxJsonDepth = 64;
constexpr int64_t kMaxJsonBytes = int64_t{256} << 20;
// Memory goes by values, not by bytes: the three of "{}," take 48. The largest suite has room for
// 80 in each case.
constexpr int64_t kMaxJsonValues = 8'000'000;
// A case takes 4 to 7 KB of a run.json, and the largest suite's must open again.
constexpr int64_t kMaxResultBytes = int64_t{2} << 30;

// Comments are allowed. Throws InputError, beginning with `origin`, for bad syntax (with its line),
// a key given twice, or nesting past kMaxJsonDepth.
Json ParseJson(std::string_view text, std::string_view origin);

// ParseJson on a file of up to kMaxJsonBytes and kMaxJsonValues. Its text is never held whole.
Json ReadJsonFile(const std::filesystem::path& path, const Decoding& decoding = {});
// The same for a file that a command wrote, which may have up to kMaxResultBytes of any values.
Json ReadResultFile(const std::filesystem::path& path);

// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
std::string FormatJson(const Json& value);

// A value inside a user's document, with the path that leads to it. Every accessor throws an
// InputError that names the file and that path. The document must outlive the field.
class JsonField {
 public:
  JsonField(const Json& value, std::string origin, std::string path = "");

  [[nodiscard]] const Json& json() const { return *value_; }
  [[nodiscard]] bool Has(std::string_view key) const;
  [[nodiscard]] JsonField operator[](std::string_view key) const;
  [[nodiscard]] std::vector<std::string> Keys() const;
  [[nodiscard]] std::vector<JsonField> Items() const;

  [[nodiscard]] bool AsBool() const;
  [[nodiscard]] int64_t AsInt(int64_t min = INT64_MIN, int64_t max = INT64_MAX) const;
  [[nodiscard]] double AsNumber() const;
  [[nodiscard]] std::string AsString() const;
  // For a list that may be very long: Items makes a path for every item at once.
  [[nodiscard]] const Json& AsList() const;
  [[nodiscard]] std::vector<int64_t> AsInts() const;
  // Where this string stands among the names, which it must be one of.
  size_t AsChoice(std::string_view what, const std::vector<std::string>& names) const;

  // For the root of a stored document: its `format`, which must be from 1 to `newest`.
  int RequireFormat(int newest) const;

  // Refuses any other key, naming the nearest of these.
  void AllowOnly(const std::vector<std::string>& keys) const;
  [[noreturn]] void Fail(std::string_view problem) const;

 private:
  void Expect(bool holds, std::string_view what) const;

  const Json* value_;
  std::string origin_;
  std::string path_;
};

}  // namespace tilebench
