#include "tilebench/toolkit/compiler/detail/diagnostics.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>
#include <vector>

#include "tilebench/base/text.h"
#include "tilebench/toolkit/compiler/detail/vendor_names.h"

namespace tilebench::loader {
namespace {

using CompileError = SourceReport::Error;

bool Mentions(std::string_view text, std::string_view words) {
  return text.find(words) != std::string_view::npos;
}

// The compiler's words, with our types under the names that the user knows.
std::string InUsersTerms(std::string text) {
  constexpr size_t kMaxCharacters = 400;
  constexpr std::pair<std::string_view, std::string_view> kTerms[] = {
      {"tilebench::ascendc::detail::Float16Bits<tilebench::DType::kFloat16>", "half"},
      {"tilebench::ascendc::detail::Float16Bits<tilebench::DType::kBfloat16>", "bfloat16_t"},
      {"_Float16", "half"},
      {"tilebench::loader::AddressArgument", "tensor"},
      {"tilebench::loader::TilingArgument", "tiling"},
      {"tilebench::loader::ScalarArgument", "number"}};
  for (const auto& [ours, theirs] : kTerms) {
    for (size_t at = text.find(ours); at != std::string::npos; at = text.find(ours, at)) {
      text.replace(at, ours.size(), theirs);
    }
  }
  return text.substr(0, kMaxCharacters);
}

// Only a name that the vendor documents is a missing feature. Any other may be a typo.
std::string ExplainUnknownName(const CompileError& error) {
  const std::string scope = error.scope.substr(0, error.scope.find('<'));
  const std::string name = scope.empty() ? error.unknown : scope + "::" + error.unknown;
  if (Mentions(scope, "TilebenchTiling")) {
    return fmt::format("the case's `tiling` has no field '{}'", error.unknown);
  }
  const bool lacks_scope = error.suggestion.ends_with("::" + error.unknown);
  if (!lacks_scope && IsVendorsName(error.unknown)) return name + " is not supported by tilebench";
  if (name.ends_with("TilingData") && !lacks_scope) {
    return name + " is not declared; include its header, or give it as `tiling_struct`";
  }
  if (!error.suggestion.empty()) {
    return fmt::format("{} is not declared; did you mean {}?", name, error.suggestion);
  }
  if (!scope.empty()) return name + " is not declared";
  return name + " is not declared by the source or `defines`";
}

std::string ExplainEntryError(const CompileError& error, const SourceReport& report,
                              const Recipe& recipe) {
  if (error.unknown.empty()) {
    return fmt::format(
        "cannot call {} with these `args`: {}; `args` must match its parameters, and `entry` give "
        "any template arguments",
        recipe.entry, InUsersTerms(error.text));
  }
  const std::vector<std::string> kernels = report.Kernels();
  return fmt::format(
      "'{}' is not declared; set `entry` to the name of the kernel's __global__ function{}{}",
      error.unknown, kernels.empty() ? "" : ": ", fmt::join(kernels, " or "));
}

std::string Failure(const std::filesystem::path& source, const std::vector<std::string>& lines) {
  std::string message = fmt::format("{} does not compile:", Printable(source.string()));
  for (const std::string& line : lines) message += "\n  " + Printable(line);
  return message;
}

}  // namespace

std::string MissingHeader(std::string_view errors) {
  constexpr std::string_view kFatal = "fatal error: ";
  const size_t at = errors.find(kFatal);
  if (at == std::string_view::npos) return "";
  std::string_view name = errors.substr(at + kFatal.size());
  if (name.starts_with('\'')) name.remove_prefix(1);  // clang quotes it
  return std::string(name.substr(0, name.find_first_of("':\n")));
}

std::string ExplainErrors(const SourceReport& report, const Recipe& recipe) {
  constexpr size_t kMaxOtherErrors = 5;
  constexpr size_t kMaxLines = 30;
  std::vector<std::string> lines;
  std::set<std::string> names;
  std::set<std::string> places;
  for (const CompileError& error : report.errors) {
    if (lines.size() == kMaxLines) break;
    const std::string_view file = error.file;
    const std::string place =
        fmt::format("{}:{}: ", file.substr(file.starts_with("./") ? 2 : 0), error.line);
    if (file == kEntryFile) {
      if (lines.empty()) lines.push_back(ExplainEntryError(error, report, recipe));
    } else if (!error.unknown.empty()) {
      // A declaration with an unknown type leaves its variable undeclared too.
      const bool follows = !places.insert(place).second && !IsVendorsName(error.unknown);
      if (names.insert(error.unknown).second && !follows) {
        lines.push_back(place + ExplainUnknownName(error));
      }
    } else if (names.empty() && lines.size() < kMaxOtherErrors && places.insert(place).second) {
      const bool is_call = error.text.starts_with("no matching");
      lines.push_back(
          place + InUsersTerms(error.text) +
          (is_call ? "; the types are wrong, or tilebench lacks this form of the call" : ""));
    }
  }
  return Failure(recipe.folder / recipe.source_name, lines);
}

std::string ExplainOutput(std::string_view output, const std::filesystem::path& source) {
  constexpr size_t kMaxLines = 10;
  constexpr std::pair<std::string_view, std::string_view> kCures[] = {
      {"undefined reference", "; a kernel is one source and its headers"},
      {"No such file", "; add its folder to `include_dirs`"},
      {"file not found", "; add its folder to `include_dirs`"},
      {"error: ", ""}};
  std::vector<std::string> errors;
  std::vector<std::string> all;
  std::set<std::string> said;
  std::istringstream stream{std::string(output)};
  for (std::string line; std::getline(stream, line) && errors.size() < kMaxLines;) {
    if (all.size() < kMaxLines) all.push_back(line);
    const auto* cure =
        std::ranges::find_if(kCures, [&](const auto& each) { return Mentions(line, each.first); });
    // A name that is missing once is missing at each of its uses.
    if (cure == std::end(kCures) || !said.insert(line.substr(line.find(": ") + 1)).second) continue;
    errors.push_back(InUsersTerms(line).append(cure->second));
  }
  return Failure(source, errors.empty() ? all : errors);
}

}  // namespace tilebench::loader
