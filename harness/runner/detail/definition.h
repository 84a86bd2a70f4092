#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tilebench/base/json.h"

// Edits of a case's JSON, before anything is made of it.
namespace tilebench {

using KeyPath = std::vector<std::string>;

// "params.stride" is {"params", "stride"}.
KeyPath SplitKey(std::string_view dotted);
// `pattern` is a dotted key in which * stands for any one name.
bool KeyMatches(const KeyPath& key, std::string_view pattern);

// A --set argument. Paths in its value are absolute.
struct Setting {
  KeyPath key;
  std::shared_ptr<const Json> value;  // null in JSON removes the key
};
Setting ParseSetting(const std::string& text);
// The text that ParseSetting takes back to this value.
std::string FormatSetting(const std::string& key, const Json& value);

// Replaces the value, and stops any sweep over it.
void Apply(const Setting& setting, Json& definition);

// Merges objects key by key. A null removes its key, but a macro's stays, and undefines the macro.
void MergeKeys(const Json& changes, Json& definition);

// {"a": {"b": value}} for the key a.b.
Json Nested(const KeyPath& key, Json value);

// Rewrites each path in a case's definition. A tensor given as a bare file becomes an object.
void MapPaths(Json& definition, const std::function<std::string(const std::string&)>& map);
// Makes the paths absolute, taking them as relative to `folder`.
void AnchorPaths(Json& definition, const std::filesystem::path& folder);

// The file and the function of "golden.py:f". The function is empty if there is none.
std::pair<std::string, std::string> SplitFunction(const std::string& text);

// A case's `attrs`, or an empty object.
Json AttrsOf(const JsonField& definition);

// Whether a case's `device` is a file rather than a shipped name.
bool IsDevicePath(std::string_view device);

}  // namespace tilebench
