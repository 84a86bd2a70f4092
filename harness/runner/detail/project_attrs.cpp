#include "tilebench/runner/detail/project_attrs.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace tilebench {

bool IsOfType(const Json& value, std::string_view type) {
  constexpr std::string_view kList = "list of ";
  if (type.starts_with(kList)) {
    const auto fits = [&](const Json& item) { return IsOfType(item, type.substr(kList.size())); };
    return value.is_array() && std::all_of(value.begin(), value.end(), fits);
  }
  if (type == "bool") return value.is_boolean();
  if (type == "int") return value.is_number_integer();
  return type == "float" ? value.is_number() : value.is_string();
}

Json CompleteAttrs(const JsonField& definition, const project::Definition& op) {
  std::vector<std::string> names(op.attrs.size());
  std::ranges::transform(op.attrs, names.begin(), &project::Attribute::name);
  if (definition.Has("attrs")) definition["attrs"].AllowOnly(names);
  Json attrs = Json::object();
  for (const auto& [name, type, fallback] : op.attrs) {
    if (definition.Has("attrs") && definition["attrs"].Has(name)) {
      const JsonField given = definition["attrs"][name];
      if (!IsOfType(given.json(), type)) {
        given.Fail(fmt::format("{} defines it as {}", op.op, type));
      }
      attrs[name] = given.json();
    } else if (fallback) {
      attrs[name] = *fallback;
    } else {
      definition.Fail(fmt::format(
          "{0} needs the attribute {1} ({2}); give it as --attr {1}=VALUE, or under `attrs`", op.op,
          name, type));
    }
  }
  return attrs;
}

}  // namespace tilebench
