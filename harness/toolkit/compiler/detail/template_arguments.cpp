#include "tilebench/toolkit/compiler/detail/template_arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/toolkit/compiler/c_values.h"
#include "tilebench/toolkit/compiler/project_error.h"
#include "tilebench/toolkit/host/template_keys.h"

namespace tilebench::loader {
namespace {

// NAME, NAME(terms) or (terms).
struct Term {
  std::string name;
  std::vector<Term> terms;
};

// Reads up to the bracket that closes the list.
std::vector<Term> ParseTerms(std::string_view& text) {
  std::vector<Term> terms(1);
  while (!text.empty()) {
    const char letter = text[0];
    text.remove_prefix(1);
    if (letter == ')') break;
    if (letter == '(') {
      terms.back().terms = ParseTerms(text);
    } else if (letter == ',') {
      terms.emplace_back();
    } else if (letter != ' ' && letter != '"') {
      terms.back().name += letter;
    }
  }
  std::erase_if(terms, [](const Term& term) { return term.name.empty() && term.terms.empty(); });
  return terms;
}

// toolkit_macros.h turns each list into a string that follows its label.
std::vector<Term> ListCalled(const Preprocessed& unit, std::string_view label) {
  const auto found = std::ranges::find(unit.tokens, label);
  if (found == unit.tokens.end()) return {};
  std::string_view text = found[1];
  return ParseTerms(text);
}

uint64_t NumberOf(const Term& term) {
#define TILEBENCH_TYPE_ROW(name, code, bits) {"C_DT_" #name, code},
#define TILEBENCH_FORMAT_ROW(name, code) {"C_FORMAT_" #name, code},
  static const std::map<std::string, uint64_t> constants = {
      {"false", 0},
      {"true", 1},
      TILEBENCH_GE_DATA_TYPES(TILEBENCH_TYPE_ROW) TILEBENCH_GE_FORMATS(TILEBENCH_FORMAT_ROW)};
  if (term.name.empty() && term.terms.size() == 1) return NumberOf(term.terms[0]);
  if (const auto found = constants.find(term.name); found != constants.end()) return found->second;
  char* end = nullptr;
  const uint64_t number = std::strtoull(term.name.c_str(), &end, 0);
  if (end == term.name.c_str() || end[std::strspn(end, "uUlL")] != '\0') {
    throw InputError(fmt::format(
        "a list of template arguments holds '{}'; it takes only numbers, and macros for them",
        Printable(term.name)));
  }
  return number;
}

// Those after the first `skipped`.
std::vector<uint64_t> NumbersOf(const Term& list, size_t skipped) {
  std::vector<uint64_t> numbers;
  for (size_t at = skipped; at < list.terms.size(); ++at) {
    numbers.push_back(NumberOf(list.terms[at]));
  }
  return numbers;
}

std::optional<BlockCores> CoresOfCode(uint64_t code) {
  if (code == ASCENDC_TPL_AIV_ONLY || code == ASCENDC_TPL_MIX_AIV_1_0) return BlockCores{0, 1};
  if (code == ASCENDC_TPL_AIC_ONLY || code == ASCENDC_TPL_MIX_AIC_1_0) return BlockCores{1, 0};
  if (code == ASCENDC_TPL_MIX_AIC_1_1) return BlockCores{1, 1};
  if (code == ASCENDC_TPL_MIX_AIC_1_2) return BlockCores{1, 2};
  return std::nullopt;
}

using KeyValues = std::map<std::string, uint64_t>;

bool Selects(const Term& selection, const KeyValues& values) {
  return std::ranges::all_of(selection.terms, [&](const Term& list) {
    const auto value = list.terms.empty() ? values.end() : values.find(list.terms[0].name);
    if (value == values.end()) return true;  // it is about something other than an argument
    std::vector<uint64_t> allowed = NumbersOf(list, 1);
    if (list.name == "ASCENDC_TPL_UINT_SEL") allowed = host::ExpandChoices(allowed);
    return std::ranges::any_of(allowed, [&](uint64_t each) {
      return each == value->second || each == ASCENDC_TPL_INPUT(0);
    });
  });
}

}  // namespace

std::optional<TemplateChoice> ChooseTemplate(const Preprocessed& unit, uint64_t tiling_key) {
  const std::vector<Term> declared = ListCalled(unit, "\"tilebench.declared\"");
  if (declared.empty()) return std::nullopt;

  TemplateChoice choice;
  KeyValues values;
  std::vector<std::string> arguments;
  std::vector<std::string> shown;
  uint64_t rest = tiling_key;
  const auto refuse = [&](const std::string& why) {
    throw ProjectError(fmt::format("the tiling key {} names no kernel: {}", tiling_key, why));
  };
  for (const Term& list : std::span(declared).subspan(1)) {  // after the operator's name
    if (list.terms.size() < 2) refuse(Printable(list.name) + " lists no values");
    const std::string& name = list.terms[0].name;
    const bool is_integer = list.name == "ASCENDC_TPL_UINT_DECL";
    uint64_t bits = list.name == "ASCENDC_TPL_BOOL_DECL" ? 1 : 8;
    if (is_integer) bits = std::min<uint64_t>(NumberOf(list.terms[1]), 63);
    uint64_t value = rest & ((uint64_t{1} << bits) - 1);
    rest >>= bits;
    if (is_integer) {
      const std::vector<uint64_t> choices = host::ExpandChoices(NumbersOf(list, 2));
      if (value >= choices.size()) {
        refuse(fmt::format("it takes value number {} of {}, which has {}", value, name,
                           choices.size()));
      }
      value = choices[value];
    }
    if (list.name == "ASCENDC_TPL_KERNEL_TYPE_DECL") choice.cores = CoresOfCode(value);
    values[name] = value;
    arguments.push_back(fmt::format(
        fmt::runtime(list.name == "ASCENDC_TPL_DATATYPE_DECL" ? "TypeFromId<{}>::type" : "{}"),
        value));
    shown.push_back(fmt::format("{} = {}", name, value));
  }
  if (rest != 0) refuse("it has more bits than ASCENDC_TPL_ARGS_DECL declares");
  choice.arguments = fmt::format("<{}>", fmt::join(arguments, ", "));

  const std::vector<Term> selections = ListCalled(unit, "\"tilebench.selected\"");
  const auto selection =
      std::ranges::find_if(selections, [&](const Term& each) { return Selects(each, values); });
  if (selection == selections.end()) {
    refuse(fmt::format("ASCENDC_TPL_SEL leaves out {}", fmt::join(shown, ", ")));
  }
  for (const Term& list : selection->terms) {
    if (list.name == "ASCENDC_TPL_KERNEL_TYPE_SEL" && !list.terms.empty()) {
      choice.cores = CoresOfCode(NumberOf(list.terms[0]));
    }
  }
  return choice;
}

}  // namespace tilebench::loader
