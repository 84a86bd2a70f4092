#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/base/json.h"
#include "tilebench/commands/report/detail/page.h"

// From documents' fields to what a page shows.
namespace tilebench::report {

// These take a key that is missing or null for an empty value.
bool Holds(const JsonField& object, std::string_view key);
std::optional<double> NumberAt(const JsonField& object, std::string_view key);
std::string TextAt(const JsonField& object, std::string_view key);
std::vector<JsonField> ItemsAt(const JsonField& object, std::string_view key);
std::vector<std::string> TextsAt(const JsonField& object, std::string_view key);
std::string UsAt(const JsonField& object, std::string_view key);
// A ratio as "+5.2%".
std::string ChangeAt(const JsonField& object, std::string_view key);

// A message, with arrows that a line break cannot split.
std::string MessageAt(const JsonField& object, std::string_view key);

// A row's or a series' name, with its shapes where kernels rather than cases are meant, and "cold".
std::string RowLabel(const JsonField& row, bool with_shapes);

// A compared row's or a sweep's verdict, unless a changed device model may be the cause.
std::string VerdictWord(const JsonField& row);

// For any document's word for a verdict or a status.
Tone ToneOfWord(std::string_view word);
// "wrong value" for wrong_value.
std::string Spaced(std::string_view word);
Cell Badge(std::string_view word);

}  // namespace tilebench::report
