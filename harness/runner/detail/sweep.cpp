#include "tilebench/runner/detail/sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "tilebench/runner/detail/naming.h"
#include "tilebench/runner/detail/request.h"
#include "tilebench/tensor/tensor.h"

namespace tilebench {
namespace {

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

}  // namespace

void ExpandSweep(Json definition, const std::vector<Setting>& settings, const std::string& origin,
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
      single.merge_patch(Nested(key, value));
      if (whole.Has("name") || !ShowsInDerivedName(key)) {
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
    cases.emplace_back(std::move(single), origin);
  }
}

}  // namespace tilebench
