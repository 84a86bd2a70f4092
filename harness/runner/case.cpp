#include "tilebench/runner/case.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tilebench/base/hash.h"
#include "tilebench/base/regex.h"
#include "tilebench/base/text.h"
#include "tilebench/runner/detail/case_name.h"
#include "tilebench/runner/detail/definition.h"
#include "tilebench/runner/detail/request.h"

namespace tilebench {
namespace {

constexpr size_t kMaxNameBytes = 500;

}  // namespace

const std::vector<std::string>& CaseKeys() {
  static const std::vector<std::string> keys = {
      "name",    "op",      "params",    "dtype",    "device",       "kernel",  "tuning",
      "inputs",  "outputs", "seed",      "standard", "distribution", "trusted", "allow_findings",
      "project", "program", "reference", "attrs",    "sweep"};
  return keys;
}

Case::Case(Json definition, std::string origin, const std::filesystem::path& folder)
    : origin_(std::move(origin)) {
  AnchorPaths(definition, folder);
  const JsonField given(definition, origin_);
  RequireCaseKeys(given);
  if (given.Has("sweep")) given["sweep"].Fail("a single case cannot be swept here");
  name_ = given.Has("name") ? given["name"].AsString() : DerivedName(given);
  if (name_.empty() || name_.size() > kMaxNameBytes) {
    given.Fail(
        fmt::format("a case's name takes 1 to {} bytes, not {}", kMaxNameBytes, name_.size()));
  }
  auto named = std::make_shared<Json>(Json{{"name", name_}});
  named->update(definition);
  definition_ = std::move(named);
}

std::string Case::Label() const { return fmt::format("{} '{}'", origin_, Printable(name_)); }

Case Case::With(const std::vector<std::string>& settings) const {
  Json changed = *definition_;
  for (const std::string& setting : settings) Apply(ParseSetting(setting), changed);
  Case copy(std::move(changed), origin_);
  if (source_ && (settings.empty() || (keeps_name_ && copy.name_ == name_))) {
    auto source = std::make_shared<CaseSource>(*source_);
    for (const std::string& setting : settings) source->options += " --set " + ShellWord(setting);
    copy.SetSource(std::move(source), keeps_name_);
  }
  return copy;
}

Case Case::WithTuning(const Tuning& knobs) const {
  Json changed = *definition_;
  for (const auto& [knob, value] : knobs) {
    Apply({{"tuning", knob}, std::make_shared<Json>(value)}, changed);
  }
  return {std::move(changed), origin_};
}

std::string Case::ShellArguments() const {
  std::vector<std::string> words;
  const auto add = [&](const std::string& key, const Json& value) {
    words.push_back("--set " + ShellWord(FormatSetting(key, value)));
  };
  for (const auto& item : definition_->items()) {
    if (item.value().is_object() && (item.key() == "params" || item.key() == "tuning")) {
      for (const auto& inner : item.value().items()) {
        add(item.key() + '.' + inner.key(), inner.value());
      }
    } else {
      add(item.key(), item.value());
    }
  }
  return fmt::to_string(fmt::join(words, " "));
}

std::string Case::ShortArguments() const {
  if (!source_) return "";
  return fmt::format("{} --filter {}{}", source_->word, ShellWord(RegexOfNames({name_})),
                     source_->options);
}

void Case::SetSource(std::shared_ptr<const CaseSource> source, bool keeps_name) {
  source_ = std::move(source);
  keeps_name_ = keeps_name;
}

std::vector<std::filesystem::path> Case::Paths() const {
  std::vector<std::filesystem::path> paths;
  Json copy = *definition_;
  MapPaths(copy, [&](const std::string& path) { return paths.emplace_back(path).string(); });
  return paths;
}

Case Case::WithPaths(const std::function<std::string(const std::string&)>& map,
                     std::string origin) const {
  Json changed = *definition_;
  MapPaths(changed, map);
  return {std::move(changed), std::move(origin)};
}

std::string Case::Identity() const {
  Json bare = *definition_;
  bare.erase("name");
  MapPaths(bare, [](const std::filesystem::path& path) {
    return path.has_extension() ? path.filename().string() : "";
  });
  // This type sorts the keys.
  return HashOf(nlohmann::json::parse(FormatJson(bare)).dump());
}

std::map<std::string, std::string> RenamedCases(const std::map<std::string, std::string>& before,
                                                const std::vector<Case>& now) {
  struct Names {
    std::vector<std::string> came;
    std::vector<std::string> went;
  };
  std::map<std::string, Names> by_identity;
  std::map<std::string, std::string> gone = before;
  for (const Case& spec : now) {
    if (gone.erase(spec.name()) == 0) by_identity[spec.Identity()].came.push_back(spec.name());
  }
  for (const auto& [name, identity] : gone) by_identity[identity].went.push_back(name);
  std::map<std::string, std::string> renamed;
  for (const auto& [identity, names] : by_identity) {
    if (names.came.size() == 1 && names.went.size() == 1) renamed[names.came[0]] = names.went[0];
  }
  return renamed;
}

}  // namespace tilebench
