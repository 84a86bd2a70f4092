#include "tilebench/toolkit/compiler/detail/diagnostics.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "tilebench/base/text.h"

namespace tilebench::loader {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

struct Diagnostic {
  std::string place;  // "add.cpp:12"
  std::string_view text;

  [[nodiscard]] bool in_library() const { return place.starts_with('/'); }
};

bool Mentions(std::string_view text, std::string_view words) {
  return text.find(words) != kNowhere;
}

// Splits "add.cpp:12:5: text".
std::optional<Diagnostic> Locate(std::string_view line) {
  if (line.starts_with(' ') || line.starts_with("In file included")) return std::nullopt;
  for (size_t colon = line.find(':'); colon != kNowhere; colon = line.find(':', colon + 1)) {
    const size_t end = line.find_first_not_of("0123456789", colon + 1);
    if (end == colon + 1 || end == kNowhere || line[end] != ':') continue;
    const size_t text = std::min(line.find_first_not_of("0123456789: ", end), line.size());
    std::string_view place = line.substr(0, end);
    if (place.starts_with("./")) place.remove_prefix(2);
    return Diagnostic{std::string(place), line.substr(text)};
  }
  return std::nullopt;
}

std::vector<std::string_view> LinesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  for (size_t end = 0; !text.empty(); text.remove_prefix(std::min(end + 1, text.size()))) {
    end = std::min(text.find('\n'), text.size());
    lines.push_back(text.substr(0, end));
  }
  return lines;
}

// An error inside one of our templates is put at the user's line that instantiated it, which g++
// prints before the error and clang after it.
std::vector<Diagnostic> ErrorsIn(std::string_view output) {
  std::vector<Diagnostic> errors;
  std::string instantiated_at;
  for (const std::string_view line : LinesOf(output)) {
    if (Mentions(line, "In instantiation of") || Mentions(line, "In substitution of")) {
      instantiated_at.clear();
    }
    std::optional<Diagnostic> found = Locate(line);
    if (!found) continue;
    const bool users = !found->in_library();
    if (found->text.starts_with("error: ") || found->text.starts_with("fatal error: ")) {
      found->text.remove_prefix(found->text.find(':') + 2);
      if (!users && !instantiated_at.empty()) found->place = instantiated_at;
      errors.push_back(*found);
    } else if (users && found->text.starts_with("required from") && instantiated_at.empty()) {
      instantiated_at = found->place;
    } else if (users && found->text.starts_with("note: in instantiation") && !errors.empty() &&
               errors.back().in_library()) {
      errors.back().place = found->place;
    }
  }
  return errors;
}

// The first 'quoted' words at or after `from`.
std::string Quoted(std::string_view text, size_t from = 0) {
  const size_t open = text.find('\'', from);
  if (open == kNowhere) return "";
  return std::string(text.substr(open + 1, text.find('\'', open + 1) - open - 1));
}

bool SaysUndeclared(std::string_view text) {
  constexpr std::string_view kWordings[] = {"was not declared",  "has not been declared",
                                            "does not name a",   "undeclared identifier",
                                            "unknown type name", "no template named"};
  return std::ranges::any_of(kWordings,
                             [&](std::string_view words) { return Mentions(text, words); });
}

// The name in Ascend C's namespace, or in one of its classes, that an error says is not there.
std::optional<std::string> MissingName(std::string_view text) {
  const auto member = [](const std::string& scope, const std::string& name) {
    const size_t start = scope.find("AscendC");
    const size_t end = scope.find('<');
    if (start == kNowhere || start > end) return std::optional<std::string>();
    return std::optional(scope.substr(start, end - start) + "::" + name);
  };
  if (const size_t at = text.find("has no member named"); at != kNowhere) {
    return member(Quoted(text), Quoted(text, at));
  }
  if (Mentions(text, "has not been declared") && Quoted(text).starts_with("AscendC::")) {
    return Quoted(text);
  }
  for (const std::string_view link : {"' is not a member of ", "' in namespace ", "' in '"}) {
    const size_t at = text.find(link);
    if (at != kNowhere && (text.starts_with('\'') || text.starts_with("no "))) {
      return member(Quoted(text, at + 1), Quoted(text));
    }
  }
  return std::nullopt;
}

// What to say of an error that is about a name alone.
std::optional<std::string> ExplainUnknownName(std::string_view text) {
  if (const std::optional<std::string> name = MissingName(text)) {
    return *name + " is not supported by tilebench";
  }
  if (!SaysUndeclared(text)) return std::nullopt;
  const std::string name = Quoted(text);
  if (name.ends_with("TilingData")) {
    return name + " is not declared; include its header, or give it as `tiling_struct`";
  }
  return name + " is not declared by the source or `defines`, and is not supported by tilebench";
}

// The compiler's words, with our types under the names that the user knows.
std::string InUsersTerms(std::string_view words) {
  constexpr size_t kMaxCharacters = 400;
  constexpr std::pair<std::string_view, std::string_view> kTerms[] = {
      {"tilebench::ascendc::detail::Float16Bits<tilebench::DType::kFloat16> ", "half"},
      {"tilebench::ascendc::detail::Float16Bits<tilebench::DType::kBfloat16> ", "bfloat16_t"},
      {"_Float16", "half"},
      {"tilebench::loader::AddressArgument", "tensor"},
      {"tilebench::loader::TilingArgument", "tiling"},
      {"tilebench::loader::ScalarArgument", "number"}};
  std::string text(words);
  for (const auto& [ours, theirs] : kTerms) {
    for (size_t at = text.find(ours); at != kNowhere; at = text.find(ours, at)) {
      text.replace(at, ours.size(), theirs);
    }
  }
  return text.substr(0, kMaxCharacters);
}

std::string ExplainEntryError(std::string_view text, const Recipe& recipe) {
  if (SaysUndeclared(text) || Mentions(text, "in the global namespace")) {
    return InUsersTerms(text) + "; set `entry` to the name of the kernel's __global__ function";
  }
  return fmt::format(
      "cannot call {} with these `args`: {}; `args` must match its parameters, and `entry` give "
      "any template arguments",
      recipe.entry, InUsersTerms(text));
}

std::string ExplainOtherError(std::string_view text) {
  std::string cure;
  if (Mentions(text, "No such file") || Mentions(text, "file not found")) {
    cure = "; add its folder to `include_dirs`";
  } else if (Mentions(text, "TilebenchTiling")) {
    cure = "; this struct is made from the fields of the case's `tiling`";
  } else if (Mentions(text, "no matching") && Mentions(text, "AscendC::")) {
    cure = "; the types are wrong, or tilebench lacks this form of the call";
  }
  return InUsersTerms(text) + cure;
}

// Every unknown name is listed. Other errors that follow one are most likely its consequences.
std::vector<std::string> ExplainErrors(const std::vector<Diagnostic>& errors,
                                       const Recipe& recipe) {
  constexpr size_t kMaxOtherErrors = 5;
  constexpr size_t kMaxLines = 30;
  std::vector<std::string> lines;
  std::set<std::string> names;
  std::set<std::string> places;
  for (const auto& [place, text] : errors) {
    if (lines.size() == kMaxLines) break;
    if (place.starts_with(kEntryFile)) {
      if (lines.empty()) lines.push_back(ExplainEntryError(text, recipe));
    } else if (const std::optional<std::string> unknown = ExplainUnknownName(text)) {
      // A declaration with an unknown type leaves its variable undeclared too.
      const bool follows = !places.insert(place).second && !MissingName(text);
      if (names.insert(*unknown).second && !follows) lines.push_back(place + ": " + *unknown);
    } else if (names.empty() && lines.size() < kMaxOtherErrors && places.insert(place).second) {
      lines.push_back(place + ": " + ExplainOtherError(text));
    }
  }
  return lines;
}

// The linker's, or whatever else was printed.
std::vector<std::string> ExplainOtherOutput(std::string_view output) {
  constexpr size_t kMaxLines = 10;
  constexpr std::string_view kUndefined = "undefined reference to `";
  std::vector<std::string> undefined;
  std::vector<std::string> lines;
  for (const std::string_view line : LinesOf(output)) {
    if (lines.size() < kMaxLines) lines.emplace_back(line);
    const size_t at = line.find(kUndefined);
    if (at == kNowhere) continue;
    std::string problem =
        fmt::format("'{} is used, but defined nowhere; a kernel is one source and its headers",
                    line.substr(at + kUndefined.size()));
    if (std::ranges::find(undefined, problem) == undefined.end()) undefined.push_back(problem);
  }
  return undefined.empty() ? lines : undefined;
}

}  // namespace

std::string ExplainFailure(std::string_view output, const Recipe& recipe) {
  const std::vector<Diagnostic> errors = ErrorsIn(output);
  std::string message =
      fmt::format("{} does not compile:", Printable((recipe.folder / recipe.source_name).string()));
  for (const std::string& line :
       errors.empty() ? ExplainOtherOutput(output) : ExplainErrors(errors, recipe)) {
    message += "\n  " + Printable(line);
  }
  return message;
}

}  // namespace tilebench::loader
