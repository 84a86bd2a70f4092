#include "tilebench/commands/common/project_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/json.h"
#include "tilebench/base/regex.h"
#include "tilebench/base/text.h"

namespace tilebench::cli {
namespace {

// "64x4096:bfloat16", "[0,2]:int32" or "x.npy".
Json InputEntry(const std::string& text) {
  const size_t colon = std::min(text.find(':'), text.size());
  std::string head = text.substr(0, colon);
  Json entry;
  if (head.starts_with('[')) {
    entry["values"] = ParseJson(head, "its values");
  } else if (Regex("^[0-9]+([x,][0-9]+)*$", "a shape").FoundIn(head)) {
    std::ranges::replace(head, 'x', ',');
    entry["shape"] = ParseJson('[' + head + ']', "its shape");
  } else if (head.find('.') != std::string::npos) {
    return {{"file", text}};
  } else {
    throw InputError(fmt::format(
        "'{}' is no shape, list of values or file, as 64x4096:bfloat16, [0,2]:int32 and x.npy are",
        Printable(text)));
  }
  if (colon < text.size()) entry["dtype"] = text.substr(colon + 1);
  return entry;
}

}  // namespace

void DeclareProjectOptions(Options& options, std::vector<std::string>& settings) {
  const auto add_input = [&settings, lists = std::make_shared<std::map<std::string, Json>>()](
                             const std::string& text) {
    const size_t equals = text.find('=');
    if (equals == std::string::npos) {
      throw InputError("expected NAME=SHAPE, such as x=64x4096:bfloat16");
    }
    Json& list = (*lists)[text.substr(0, equals)];
    list.push_back(InputEntry(text.substr(equals + 1)));
    settings.push_back(fmt::format("inputs.{}={}", text.substr(0, equals),
                                   FormatJson(list.size() == 1 ? list[0] : list)));
  };
  options.Parsed("--input NAME=SHAPE[:DTYPE]", add_input,
                 "Set inputs.NAME to a shape (64x4096), values ([0,2]) or a file; repeat a name "
                 "for a list of tensors",
                 Options::Arity::kMany);
  options.Parsed(
      "--attr NAME=VALUE",
      [&settings](const std::string& text) { settings.push_back("attrs." + text); },
      "Set attrs.NAME, an attribute of the operator", Options::Arity::kMany);
  options.Parsed(
      "--reference FILE:FUNCTION",
      [&settings](const std::string& text) { settings.push_back("reference=" + text); },
      "The function that gives the right outputs");
}

}  // namespace tilebench::cli
