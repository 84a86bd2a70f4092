#include "tilebench/base/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <istream>
#include <nlohmann/json.hpp>
#include <set>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

// Refuses what the parser would let through: deep nesting, a key that hides an earlier one, and
// more than `max_values` values.
class StrictBuilder : public nlohmann::detail::json_sax_dom_parser<Json> {
 public:
  StrictBuilder(Json& root, std::string_view origin, int64_t max_values)
      : json_sax_dom_parser(root), origin_(origin), max_values_(max_values) {}

  bool null() { return Count() && json_sax_dom_parser::null(); }
  bool boolean(bool value) { return Count() && json_sax_dom_parser::boolean(value); }
  bool number_integer(int64_t value) {
    return Count() && json_sax_dom_parser::number_integer(value);
  }
  bool number_unsigned(uint64_t value) {
    return Count() && json_sax_dom_parser::number_unsigned(value);
  }
  bool number_float(double value, const std::string& text) {
    return Count() && json_sax_dom_parser::number_float(value, text);
  }
  bool string(std::string& value) { return Count() && json_sax_dom_parser::string(value); }
  bool start_object(size_t size) {
    Descend();
    return json_sax_dom_parser::start_object(size);
  }
  bool start_array(size_t size) {
    Descend();
    return json_sax_dom_parser::start_array(size);
  }
  bool end_object() {
    open_keys_.pop_back();
    return json_sax_dom_parser::end_object();
  }
  bool end_array() {
    open_keys_.pop_back();
    return json_sax_dom_parser::end_array();
  }
  bool key(std::string& name) {
    if (!open_keys_.back().insert(name).second) {
      throw InputError(
          fmt::format("{}: the key '{}' is given twice; keep one", origin_, Printable(name)));
    }
    if (open_keys_.back().size() > kMaxJsonKeys) {
      throw InputError(fmt::format("{}: an object has more than {} keys", origin_, kMaxJsonKeys));
    }
    return json_sax_dom_parser::key(name);
  }

 private:
  // Ordered objects find keys by linear search.
  static constexpr size_t kMaxJsonKeys = 20000;

  bool Count() {
    if (++values_ <= max_values_) return true;
    throw InputError(
        fmt::format("{}: holds more than the limit of {} values; split it", origin_, max_values_));
  }

  void Descend() {
    Count();
    if (open_keys_.size() == kMaxJsonDepth) {
      throw InputError(fmt::format("{}: is nested deeper than {} levels", origin_, kMaxJsonDepth));
    }
    open_keys_.emplace_back();
  }

  std::string_view origin_;
  int64_t max_values_;
  int64_t values_ = 0;
  std::vector<std::set<std::string>> open_keys_;
};

Json ParseJsonText(TextReader text, int64_t max_values) {
  const std::string& origin = text.origin();
  if (text.PeekIsLast() && text.Peek().find_first_not_of(" \t\r\n") == std::string::npos) {
    throw InputError(fmt::format("{}: is empty; expected JSON", origin));
  }
  TextStreamBuffer buffer(text);
  std::istream stream(&buffer);
  Json root;
  StrictBuilder builder(root, origin, max_values);
  try {
    Json::sax_parse(stream, &builder, Json::input_format_t::json, /*strict=*/true,
                    /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    // "[json.exception.parse_error.101] parse error at..."
    const std::string_view what = error.what();
    throw InputError(fmt::format("{}: is not valid JSON: {}", origin,
                                 Excerpt(what.substr(what.find("] ") + 2), 300)));
  }
  return root;
}

}  // namespace

Json ParseJson(std::string_view text, std::string_view origin) {
  return ParseJsonText(TextReader::OfText(std::string(text), std::string(origin)), INT64_MAX);
}

Json ReadJsonFile(const std::filesystem::path& path, const Decoding& decoding) {
  return ParseJsonText(TextReader::OfFile(path, decoding, kMaxJsonBytes), kMaxJsonValues);
}

Json ReadResultFile(const std::filesystem::path& path) {
  return ParseJsonText(TextReader::OfFile(path, {}, kMaxResultBytes), INT64_MAX);
}

std::string FormatJson(const Json& value) {
  return value.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + "\n";
}

JsonField::JsonField(const Json& value, std::string origin, std::string path)
    : value_(&value), origin_(std::move(origin)), path_(std::move(path)) {}

bool JsonField::Has(std::string_view key) const {
  Expect(value_->is_object(), "an object");
  return value_->contains(std::string(key));
}

JsonField JsonField::operator[](std::string_view key) const {
  if (!Has(key)) Fail(fmt::format("the key '{}' is missing", Printable(key)));
  return {value_->at(std::string(key)), origin_,
          path_ + (path_.empty() ? "" : ".") + Printable(key)};
}

std::vector<std::string> JsonField::Keys() const {
  Expect(value_->is_object(), "an object");
  std::vector<std::string> keys;
  for (const auto& item : value_->items()) keys.push_back(item.key());
  return keys;
}

std::vector<JsonField> JsonField::Items() const {
  std::vector<JsonField> items;
  for (const Json& item : AsList()) {
    items.emplace_back(item, origin_, fmt::format("{}[{}]", path_, items.size()));
  }
  return items;
}

bool JsonField::AsBool() const {
  Expect(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

int64_t JsonField::AsInt(int64_t min, int64_t max) const {
  // Programs that know only doubles write 8 as 8.0 and a million as 1e6.
  Expect(value_->is_number() && std::trunc(AsNumber()) == AsNumber(), "an integer");
  const bool fits = value_->is_number_float()
                        ? std::abs(AsNumber()) <= 0x1p53
                        : !value_->is_number_unsigned() || value_->get<uint64_t>() <= INT64_MAX;
  Expect(fits, "a smaller integer");
  const auto number = value_->get<int64_t>();
  if (number < min || number > max) {
    Expect(false, max == INT64_MAX ? fmt::format("an integer of at least {}", min)
                                   : fmt::format("an integer from {} to {}", min, max));
  }
  return number;
}

double JsonField::AsNumber() const {
  Expect(value_->is_number(), "a number");
  return value_->get<double>();
}

std::string JsonField::AsString() const {
  Expect(value_->is_string(), "a string");
  return value_->get<std::string>();
}

const Json& JsonField::AsList() const {
  Expect(value_->is_array(), "a list");
  return *value_;
}

std::vector<int64_t> JsonField::AsInts() const {
  std::vector<int64_t> numbers;
  for (const JsonField& item : Items()) numbers.push_back(item.AsInt());
  return numbers;
}

size_t JsonField::AsChoice(std::string_view what, const std::vector<std::string>& names) const {
  const auto found = std::ranges::find(names, AsString());
  if (found == names.end()) Fail(UnknownName(what, AsString(), names));
  return found - names.begin();
}

int JsonField::RequireFormat(int newest) const {
  if (!Has("format")) Fail(fmt::format(R"(the key 'format' is missing; add "format": {})", newest));
  const JsonField format = (*this)["format"];
  if (format.AsInt(1) > newest) {
    format.Fail(fmt::format("is {}, and this version reads up to {}; use a newer tilebench",
                            format.AsInt(), newest));
  }
  return static_cast<int>(format.AsInt());
}

void JsonField::AllowOnly(const std::vector<std::string>& keys) const {
  for (const std::string& key : Keys()) {
    if (std::ranges::find(keys, key) == keys.end()) Fail(UnknownName("key", key, keys));
  }
}

void JsonField::Fail(std::string_view problem) const {
  throw InputError(fmt::format("{}: {}{}{}", origin_, path_, path_.empty() ? "" : ": ", problem));
}

void JsonField::Expect(bool holds, std::string_view what) const {
  if (holds) return;
  const std::string found = value_->dump(-1, ' ', false, Json::error_handler_t::replace);
  Fail(fmt::format("expected {}, not {}", what, Excerpt(found, 60)));
}

}  // namespace tilebench
