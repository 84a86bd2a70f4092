#include "tilebench/commands/run/project_view.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

namespace tilebench::cli {
namespace {

std::string RemarkOn(const project::Parameter& parameter) {
  std::string remark(Name(parameter.presence));
  if (parameter.is_read_by_host) remark += "; the host reads its values";
  if (parameter.initial_value) remark += fmt::format("; starts as {}", *parameter.initial_value);
  return remark;
}

Table SignatureTable(const project::Definition& definition) {
  std::vector<project::Parameter> all = definition.inputs;
  all.insert(all.end(), definition.outputs.begin(), definition.outputs.end());
  Table table({});
  for (const project::Parameter& parameter : all) table.columns.push_back({parameter.name});
  std::set<std::vector<std::string>> shown;
  for (size_t signature = 0; signature < definition.SignatureCount(); ++signature) {
    std::vector<std::string> row;
    for (const project::Parameter& parameter : all) {
      row.push_back(parameter.dtypes.empty() ? "any" : parameter.dtypes[signature]);
      if (!parameter.formats.empty() && parameter.formats[signature] != "ND") {
        row.back() += ' ' + parameter.formats[signature];
      }
    }
    if (shown.insert(row).second) table.Add({row.begin(), row.end()});
  }
  return table;
}

}  // namespace

void AddDefinition(const project::Definition& definition, Document& document) {
  document.Add(
      Heading{fmt::format("{}, for {}", definition.op, fmt::join(definition.chips, ", "))});
  Table parameters({"", "", ""});
  for (const project::Parameter& input : definition.inputs) {
    parameters.Add({"input", input.name, RemarkOn(input)});
  }
  for (const project::Parameter& output : definition.outputs) {
    parameters.Add({"output", output.name, RemarkOn(output)});
  }
  for (const auto& [name, type, fallback] : definition.attrs) {
    parameters.Add({"attr", name,
                    fallback ? fmt::format("{}, by default {}", type, fallback->dump())
                             : type + ", required"});
  }
  document.Add(parameters, 2);
  document.Add(Gap{});
  document.Add(SignatureTable(definition), 2);
}

}  // namespace tilebench::cli
