#include "tilebench/runner/suite.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>

#include "tilebench/base/error.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/letter_case.h"
#include "tilebench/base/regex.h"
#include "tilebench/base/text.h"
#include "tilebench/runner/detail/case_name.h"
#include "tilebench/runner/detail/case_table.h"
#include "tilebench/runner/detail/definition.h"
#include "tilebench/runner/detail/project_types.h"
#include "tilebench/runner/detail/request.h"
#include "tilebench/tensor/tensor.h"
#include "tilebench/toolkit/project/project.h"

namespace tilebench {
namespace {

using Warn = decltype(Selection::warn);

struct SweepAxis {
  KeyPath key;
  const Json* values;
  std::vector<std::string> labels;
};

// Values that read alike, such as old/add.cpp and new/add.cpp, are told apart by their positions.
std::vector<std::string> AxisLabels(const KeyPath& key, const Json& values) {
  std::vector<std::string> labels;
  for (const Json& value : values) labels.push_back(SweepLabel(key, value));
  if (std::set(labels.begin(), labels.end()).size() == labels.size()) return labels;
  for (size_t index = 0; index < labels.size(); ++index) labels[index] += fmt::format("-{}", index);
  return labels;
}

void CollectAxes(const JsonField& sweep, const KeyPath& prefix, std::vector<SweepAxis>& axes) {
  for (const std::string& dotted : sweep.Keys()) {
    const JsonField values = sweep[dotted];
    KeyPath key = prefix;
    for (const std::string& name : SplitKey(dotted)) key.push_back(name);
    if (key.size() > kMaxJsonDepth) sweep.Fail("a key has too many dots");
    if (key[0] == "name") values.Fail("cannot be swept; a sweep adds its own suffix to the name");
    if (values.json().is_object()) {
      CollectAxes(values, key, axes);
    } else if (values.Items().empty()) {
      values.Fail("is empty; list the values to take");
    } else {
      axes.push_back({key, &values.json(), AxisLabels(key, values.json())});
    }
  }
}

// Appends a case for each point of the definition's `sweep`, the last axis varying fastest. The
// settings win over both the definition and its sweep.
void ExpandSweep(Json definition, const std::vector<Setting>& settings, const std::string& origin,
                 const std::shared_ptr<const CaseSource>& source, const Warn& warn,
                 std::vector<Case>& cases) {
  for (const Setting& setting : settings) Apply(setting, definition);
  const JsonField whole(definition, origin);
  RequireCaseKeys(whole);

  std::vector<SweepAxis> axes;
  if (whole.Has("sweep")) CollectAxes(whole["sweep"], {}, axes);
  Shape extents;
  int64_t points = 1;
  for (const SweepAxis& axis : axes) {
    extents.push_back(std::ssize(*axis.values));
    points = std::min(points * extents.back(), kMaxCases + 1);
  }
  if (std::ssize(cases) + points > kMaxCases) {
    whole.Fail(fmt::format("the suite has more than {} cases; split it", kMaxCases));
  }

  Json base = definition;
  base.erase("sweep");
  for (int64_t point = 0; point < points; ++point) {
    const Shape position = Unravel(point, extents);
    Json single = base;
    std::string suffix;
    for (size_t index = 0; index < axes.size(); ++index) {
      const KeyPath& key = axes[index].key;
      const Json& value = (*axes[index].values)[position[index]];
      MergeKeys(Nested(key, value), single);
      if (whole.Has("name") || !ShowsInDerivedName(whole, key)) {
        suffix += '_' + axes[index].labels[position[index]];
      }
    }
    // An axis of whole objects may have written over a setting of one of their keys.
    for (const Setting& setting : settings) {
      const auto sweeps_over = [&](const SweepAxis& axis) {
        return axis.key[0] == setting.key[0] && axis.key.size() < setting.key.size();
      };
      if (std::ranges::any_of(axes, sweeps_over)) Apply(setting, single);
    }
    const JsonField field(single, origin);
    single["name"] = (field.Has("name") ? field["name"].AsString() : DerivedName(field)) + suffix;
    std::vector<Json> typed = WithEachType(field, warn);
    for (Json& each : typed) {
      cases.emplace_back(std::move(each), origin)
          .SetSource(source, whole.Has("name") && axes.empty() && typed.size() == 1);
    }
  }
}

constexpr int kSuiteFormat = 1;

std::filesystem::path FindCaseFile(const std::string& source) {
  std::error_code ignored;
  const auto status = std::filesystem::status(source, ignored);
  if (exists(status) && !is_directory(status)) return source;
  const std::vector<std::string> shipped = ShippedSuiteNames();
  if (std::ranges::count(shipped, source) > 0) return ShippedSuitePath(source);
  if (project::IsProject(source)) return source;
  if (is_directory(status)) {
    throw InputError(
        fmt::format("{}: is a folder with no op_host and no add_operation; name an operator's "
                    "folder, or case files",
                    source));
  }
  if (source.find_first_of("./") != std::string::npos) return source;  // reading it says why not
  throw InputError(UnknownName("case file or suite", source, shipped));
}

// Null for a stream, which a second command could not read again.
std::shared_ptr<const CaseSource> SourceOf(const std::string& given,
                                           const std::filesystem::path& file,
                                           const Selection& selection) {
  if (!is_regular_file(file) || given == "/dev/stdin" || given.starts_with("/dev/fd/") ||
      given.starts_with("/proc/")) {
    return nullptr;
  }
  CaseSource source = {.word = ShellWord(given.starts_with('-') ? "./" + given : given)};
  if (file == given) source.file = canonical(absolute(file).parent_path()) / file.filename();
  for (const std::string& setting : selection.settings) {
    source.options += " --set " + ShellWord(setting);
  }
  if (const std::string& encoding = selection.decoding.encoding; !encoding.empty()) {
    source.options += " --encoding " + ShellWord(encoding);
  }
  return std::make_shared<CaseSource>(std::move(source));
}

// Walks one file, in which any entry of `cases` may be a further group with defaults of its own.
struct CaseFileReader {
  const std::vector<Setting>& settings;
  std::filesystem::path folder;
  std::shared_ptr<const CaseSource> source;
  const Warn& warn;
  std::vector<Case>& cases;

  void Read(const Json& entry, Json defaults, const std::string& origin) {
    const JsonField field(entry, origin);
    if (entry.is_array()) field.Fail(R"(is a bare list; write it as {"cases": [...]})");
    if (field.Has("format")) field.RequireFormat(kSuiteFormat);
    const bool is_group = field.Has("cases") || field.Has("defaults");
    if (!is_group) {
      Merge(field, defaults);
      defaults.erase("format");
      defaults.erase("$schema");  // for editors
      return ExpandSweep(std::move(defaults), settings, origin, source, warn, cases);
    }
    if (field.Has("kind")) field["kind"].AsChoice("kind of case file", {"suite"});
    field.AllowOnly({"$schema", "format", "kind", "defaults", "cases"});
    if (field.Has("defaults")) {
      RequireCaseKeys(field["defaults"]);
      Merge(field["defaults"], defaults);
    }
    int64_t index = 0;
    for (const Json& item : field["cases"].AsList()) {
      Read(item, defaults, fmt::format("{}: cases[{}]", origin, index++));
    }
  }

  void Merge(const JsonField& changes, Json& definition) const {
    Json anchored = changes.json();
    AnchorPaths(anchored, folder);
    MergeKeys(anchored, definition);
  }
};

// What a table's rows share. Its project is the nearest folder above it that is one.
Json BaseOfTable(const std::filesystem::path& table, const std::vector<Setting>& settings) {
  Json base = Json::object();
  for (auto above = weakly_canonical(absolute(table)); above.has_relative_path() && base.empty();) {
    above = above.parent_path();
    if (project::IsProject(above)) base["project"] = above;
  }
  for (const Setting& setting : settings) Apply(setting, base);
  if (base.contains("project")) return base;
  throw InputError(fmt::format(
      "{}: is a table of an operator's cases, and lies in no project; add --set project=FOLDER",
      Printable(table.string())));
}

// A project's folder, or one of the vendor's tables, as the case file that it stands for.
Json ReadAsCaseFile(const std::filesystem::path& file, const Selection& selection,
                    const std::vector<Setting>& settings) {
  if (is_directory(file)) return {{"project", absolute(file)}};
  const bool is_csv = Lowercase(file.extension()) == ".csv";
  Json document = is_csv ? Json() : ReadJsonFile(file, selection.decoding);
  if (!is_csv && !IsApiTable(document)) return document;
  const Json base = BaseOfTable(file, settings);
  const JsonField shared(base, Printable(file.string()));
  const CaseTableReader reader{shared, selection.warn};
  return {{"defaults", {{"project", base["project"]}}},
          {"cases", is_csv ? reader.ReadKernelTable(file, selection.decoding)
                           : reader.ReadApiTable({document, Printable(file.string())})}};
}

void RequireUniqueNames(const std::vector<Case>& cases) {
  std::map<std::string_view, const Case*> seen;
  for (const Case& each : cases) {
    const auto [first, is_new] = seen.emplace(each.name(), &each);
    if (is_new) continue;
    throw InputError(fmt::format("{}: the name '{}' is taken by {}; give each case its own `name`",
                                 each.origin(), each.name(), first->second->origin()));
  }
}

}  // namespace

std::vector<Case> LoadCases(const Selection& selection) {
  if (selection.sources.empty() && selection.settings.empty()) {
    throw InputError(
        "no cases were given; name a case file or a suite such as `smoke`, or describe one with "
        "--set op=NAME --set params.KEY=VALUE");
  }
  const Regex filter(selection.filter, "--filter");
  std::vector<Setting> settings;
  std::ranges::transform(selection.settings, std::back_inserter(settings), ParseSetting);
  for (const Setting& setting : settings) {
    RequireCaseKeys(JsonField(Nested(setting.key, *setting.value), "--set"));
  }

  std::vector<Case> cases;
  if (selection.sources.empty()) {
    ExpandSweep(Json::object(), settings, "--set", nullptr, selection.warn, cases);
  }
  for (const std::string& source : selection.sources) {
    const std::filesystem::path file = FindCaseFile(source);
    const Json document = ReadAsCaseFile(file, selection, settings);
    const size_t before = cases.size();
    // A pipe lies in no folder that the user could mean.
    CaseFileReader{settings, is_regular_file(file) ? file.parent_path() : "",
                   SourceOf(source, file, selection), selection.warn, cases}
        .Read(document, Json::object(), Printable(source));
    if (cases.size() == before) throw InputError(fmt::format("{}: `cases` is empty", source));
  }
  RequireUniqueNames(cases);

  const std::string example = cases.front().name();
  const size_t total = cases.size();
  std::erase_if(cases, [&](const Case& each) { return !filter.FoundIn(each.name()); });
  if (cases.empty()) {
    throw InputError(fmt::format("--filter '{}' matches none of the {} names, such as '{}'",
                                 selection.filter, total, example));
  }
  return cases;
}

std::vector<std::string> ShippedSuiteNames() {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::directory_iterator(ProfilesFolder() / "suites", ignored)) {
    if (entry.path().extension() == ".json") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

std::filesystem::path ShippedSuitePath(const std::string& name) {
  return ProfilesFolder() / "suites" / (name + ".json");
}

std::string FormatSuite(const std::vector<Case>& cases, const std::filesystem::path& folder) {
  const std::filesystem::path base = weakly_canonical(std::filesystem::absolute(folder / "."));
  Json list = Json::array();
  for (const Case& each : cases) {
    list.push_back(each.definition());
    MapPaths(list.back(), [&](const std::string& path) {
      const std::string relative = std::filesystem::path(path).lexically_relative(base);
      return relative.starts_with("../") ? relative : "./" + relative;
    });
  }
  return FormatJson({{"format", kSuiteFormat}, {"kind", "suite"}, {"cases", list}});
}

}  // namespace tilebench
