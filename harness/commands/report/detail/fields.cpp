#include "tilebench/commands/report/detail/fields.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/base/text.h"
#include "tilebench/times/analysis/compare_text.h"
#include "tilebench/times/analysis/trend.h"

namespace tilebench::report {

bool Holds(const JsonField& object, std::string_view key) {
  return object.Has(key) && !object[key].json().is_null();
}

std::optional<double> NumberAt(const JsonField& object, std::string_view key) {
  return Holds(object, key) ? std::optional(object[key].AsNumber()) : std::nullopt;
}

std::string TextAt(const JsonField& object, std::string_view key) {
  return Holds(object, key) ? object[key].AsString() : "";
}

std::vector<JsonField> ItemsAt(const JsonField& object, std::string_view key) {
  return Holds(object, key) ? object[key].Items() : std::vector<JsonField>();
}

std::vector<std::string> TextsAt(const JsonField& object, std::string_view key) {
  std::vector<std::string> texts;
  for (const JsonField& item : ItemsAt(object, key)) texts.push_back(item.AsString());
  return texts;
}

std::string UsAt(const JsonField& object, std::string_view key) {
  const std::optional<double> us = NumberAt(object, key);
  return us ? FormatUs(*us) : "";
}

std::string ChangeAt(const JsonField& object, std::string_view key) {
  const std::optional<double> ratio = NumberAt(object, key);
  return ratio ? FormatRatio(TimeRatio{*ratio, *ratio, *ratio}) : "";
}

std::string MessageAt(const JsonField& object, std::string_view key) {
  constexpr std::string_view kArrow = " -> ";
  std::string text = TextAt(object, key);
  for (size_t at = text.find(kArrow); at != std::string::npos; at = text.find(kArrow, at)) {
    text.replace(at, kArrow.size(), " → ");
  }
  return text;
}

std::string RowLabel(const JsonField& row, bool with_shapes) {
  constexpr size_t kMostShapeBytes = 48;  // a list of tensors may run to thousands
  std::string shapes = with_shapes ? TextAt(row, "shapes") : "";
  if (shapes.size() > kMostShapeBytes) shapes.replace(kMostShapeBytes, std::string::npos, "...");
  const bool cold = TextAt(row, "cache") == Name(CacheState::kCold);
  return Describe(SeriesKey{.name = row["name"].AsString(),
                            .shapes = shapes,
                            .cache = cold ? CacheState::kCold : CacheState::kUnknown});
}

std::string VerdictWord(const JsonField& row) {
  constexpr const char* kRemodelled = "device_model_changed";
  return Holds(row, kRemodelled) && row[kRemodelled].AsBool() ? kRemodelled
                                                              : TextAt(row, "verdict");
}

Tone ToneOfWord(std::string_view word) {
  if (word == "pass" || word == "improvement" || word == "none") return Tone::kGood;
  if (word == "unchanged" || word == "added" || word == "removed") return Tone::kPlain;
  const bool doubtful =
      word == "unresolved" || word == "unverified" || word == "device_model_changed";
  return doubtful ? Tone::kDoubtful : Tone::kBad;
}

std::string Spaced(std::string_view word) {
  std::string words(word);
  std::ranges::replace(words, '_', ' ');
  return words;
}

Cell Badge(std::string_view word) { return {Spaced(word), ToneOfWord(word)}; }

}  // namespace tilebench::report
