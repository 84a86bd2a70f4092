#include "tilebench/runner/detail/definition.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/tensor/stored_tensor.h"
#include "tilebench/toolkit/compiler/user_kernel.h"

namespace tilebench {
namespace {

using PathMap = std::function<std::string(const std::string&)>;

std::vector<std::string> SplitAt(char separator, std::string_view text) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

bool IsTensorKey(const KeyPath& key) {
  constexpr std::array kPatterns = {"inputs.*", "trusted.*", "outputs.*.expected",
                                    "outputs.*.init"};
  return std::ranges::any_of(kPatterns, [&](const char* each) { return KeyMatches(key, each); });
}

bool IsFunctionKey(const KeyPath& key) {
  return KeyMatches(key, "reference") || KeyMatches(key, "reference.function");
}

bool IsPathKey(const KeyPath& key, const std::string& value) {
  if (KeyMatches(key, "device")) return IsDevicePath(value);
  if (KeyMatches(key, "reference.python")) return value.find('/') != std::string::npos;
  if (IsFunctionKey(key) || KeyMatches(key, "project")) return true;
  if (key.size() == 2 && key[0] == "program") {
    return key[1] == "sources" || key[1] == "include_dirs" || key[1] == "folder";
  }
  if (key.size() == 2 && key[0] == "kernel") {
    return key[1] == "source" || key[1] == "include_dirs" || key[1] == kTilingFolder;
  }
  return !key.empty() && key.back() == "file" && IsTensorKey({key.begin(), key.end() - 1});
}

// Keeps the :key of a tensor's file, and the :function of a reference's.
std::string MapFileOf(const KeyPath& key, const std::string& text, const PathMap& map) {
  const std::string file = IsFunctionKey(key)     ? SplitFunction(text).first
                           : key.back() == "file" ? SplitTensorPath(text).file
                                                  : text;
  return map(file) + text.substr(file.size());
}

// Lists are transparent, so a sweep's values are treated as the key that they are for.
void MapPathsAt(const KeyPath& key, Json& value, const PathMap& map) {
  if (value.is_string() && IsTensorKey(key)) value = {{"file", value}};
  if (value.is_string() && IsPathKey(key, value)) value = MapFileOf(key, value, map);
  if (value.is_array()) {
    for (Json& item : value) MapPathsAt(key, item, map);
  }
  if (!value.is_object()) return;
  if (KeyMatches(key, "kernel") && value.contains("tiling_command")) {
    value.emplace(kTilingFolder, ".");
  }
  if (KeyMatches(key, "program") && value.contains("sources")) value.emplace("folder", ".");
  for (const auto& item : value.items()) {
    KeyPath inner = key;
    for (const std::string& name : SplitKey(item.key())) inner.push_back(name);
    if (KeyMatches(inner, "sweep")) inner.clear();
    MapPathsAt(inner, item.value(), map);
  }
}

// JSON if it is that, and otherwise a string, or a list such as [float16,bfloat16] of either.
Json ParseBareValue(const std::string& text, const std::string& origin) {
  if (Json::accept(text)) return ParseJson(text, origin);
  const bool flat_list =
      text.starts_with('[') && text.find_first_of("[]{}\"", 1) == text.size() - 1;
  if (flat_list && text.ends_with(']')) {
    Json list = Json::array();
    for (std::string item : SplitAt(',', text.substr(1, text.size() - 2))) {
      item.erase(0, item.find_first_not_of(' '));
      list.push_back(ParseBareValue(item, origin));
    }
    return list;
  }
  return text.starts_with('[') || text.starts_with('{') ? ParseJson(text, origin) : Json(text);
}

// Removes the axes at or under `key`, whether they are spelt with dots or as nested objects.
void StopSweeping(const KeyPath& key, const KeyPath& prefix, Json& axes) {
  for (auto axis = axes.begin(); axis != axes.end();) {
    KeyPath full = prefix;
    for (const std::string& name : SplitKey(axis.key())) full.push_back(name);
    if (axis->is_object()) StopSweeping(key, full, *axis);
    const bool covered = std::ranges::mismatch(key, full).in1 == key.end();
    axis = covered ? axes.erase(axis) : std::next(axis);
  }
}

}  // namespace

KeyPath SplitKey(std::string_view dotted) { return SplitAt('.', dotted); }

bool KeyMatches(const KeyPath& key, std::string_view pattern) {
  return std::ranges::equal(key, SplitKey(pattern), [](const auto& name, const auto& wanted) {
    return wanted == "*" || name == wanted;
  });
}

std::pair<std::string, std::string> SplitFunction(const std::string& text) {
  const size_t colon = text.find(':', text.rfind('/') + 1);
  if (colon == std::string::npos) return {text, ""};
  return {text.substr(0, colon), text.substr(colon + 1)};
}

Json AttrsOf(const JsonField& definition) {
  Json attrs = Json::object();
  if (!definition.Has("attrs")) return attrs;
  const JsonField given = definition["attrs"];
  for (const std::string& name : given.Keys()) attrs[name] = given[name].json();
  return attrs;
}

bool IsDevicePath(std::string_view device) {
  return device.find('/') != std::string_view::npos || device.ends_with(".json");
}

Setting ParseSetting(const std::string& text) {
  const size_t equals = text.find('=');
  const KeyPath key = SplitKey(text.substr(0, equals));
  if (equals == std::string::npos || key.size() > kMaxJsonDepth || std::ranges::count(key, "")) {
    throw InputError(fmt::format("'{}' is not KEY=VALUE, such as params.stride=[1,2,2]", text));
  }
  const std::string words = text.substr(equals + 1);
  const bool verbatim = KeyMatches(key, "name") && words != "null" && !words.starts_with('"');
  Json whole = Nested(key, verbatim ? Json(words) : ParseBareValue(words, text.substr(0, equals)));
  AnchorPaths(whole, ".");
  const Json* value = &whole;
  for (const std::string& name : key) value = &value->at(name);
  return {key, std::make_shared<Json>(*value)};
}

std::string FormatSetting(const std::string& key, const Json& value) {
  if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    const bool opens_json = text.find_first_of("[{\"") == 0 || Json::accept(text);
    if (!opens_json && Printable(text) == text) return key + '=' + text;
  }
  return key + '=' + value.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

void Apply(const Setting& setting, Json& definition) {
  if (definition.contains("sweep") && definition["sweep"].is_object()) {
    StopSweeping(setting.key, {}, definition["sweep"]);
  }
  const bool removes = setting.value->is_null() && !KeyMatches(setting.key, "kernel.defines.*");
  Json* parent = &definition;
  for (size_t depth = 0; depth + 1 < setting.key.size(); ++depth) {
    if (removes && !parent->contains(setting.key[depth])) return;
    parent = &(*parent)[setting.key[depth]];
    if (!parent->is_object()) *parent = Json::object();
  }
  if (KeyMatches(setting.key, "kernel.tiling_command")) parent->erase(kTilingFolder);
  if (removes) {
    parent->erase(setting.key.back());
  } else {
    (*parent)[setting.key.back()] = *setting.value;
  }
}

void MergeKeys(const Json& changes, Json& definition) {
  definition.merge_patch(changes);
  const Json::json_pointer macros("/kernel/defines");
  if (changes.contains(macros) && changes[macros].is_object()) {
    definition[macros].update(changes[macros]);
  }
}

Json Nested(const KeyPath& key, Json value) {
  for (auto name = key.rbegin(); name != key.rend(); ++name) {
    value = Json::object({{*name, std::move(value)}});
  }
  return value;
}

void MapPaths(Json& definition, const PathMap& map) { MapPathsAt({}, definition, map); }

void AnchorPaths(Json& definition, const std::filesystem::path& folder) {
  MapPaths(definition, [&](const std::string& text) {
    if (text.starts_with('/')) return text;
    const std::filesystem::path path = std::filesystem::absolute(folder / text);
    // The last part keeps its name even if it is a link, since its extension has a meaning.
    std::error_code failure;
    const std::filesystem::path parent = weakly_canonical(path.parent_path(), failure);
    return (failure ? path : (parent / path.filename()).lexically_normal()).string();
  });
}

}  // namespace tilebench
