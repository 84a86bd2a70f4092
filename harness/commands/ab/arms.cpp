#include "tilebench/commands/ab/arms.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

// B's cases in the order of their partners in A.
std::vector<Case> Partners(const std::vector<Case>& a, const std::vector<Case>& b) {
  std::map<std::string, const Case*> unpaired;
  for (const Case& spec : b) unpaired[spec.name()] = &spec;
  const auto has_namesake = [&](const Case& spec) { return unpaired.contains(spec.name()); };
  if (a.size() == b.size() && std::ranges::none_of(a, has_namesake)) return b;

  const auto refuse = [](const Case& spec) {
    return InputError(fmt::format(
        "{}: the other arm has no case of this name; give both the same names, or use --filter",
        spec.Label()));
  };
  std::vector<Case> partners;
  for (const Case& spec : a) {
    if (!has_namesake(spec)) throw refuse(spec);
    partners.push_back(*unpaired.extract(spec.name()).mapped());
  }
  if (!unpaired.empty()) throw refuse(*unpaired.begin()->second);
  return partners;
}

Json KeyOrNull(const Case& spec, const char* key) { return spec.definition().value(key, Json()); }

void RequireSameInputs(ArmPair& pair) {
  const auto refuse = [&](std::string_view how) {
    return InputError(
        fmt::format("{}: the arms' inputs differ {}; `ab` needs the same inputs, so "
                    "`run` each and `compare` the folders instead",
                    pair.b.spec().Label(), how));
  };
  const std::vector<TensorSpec>& a = pair.a.plan().param.inputs;
  const std::vector<TensorSpec>& b = pair.b.plan().param.inputs;
  if (!std::ranges::equal(a, b, {}, &TensorSpec::shape, &TensorSpec::shape)) {
    throw refuse("in shape");
  }
  if (!std::ranges::equal(a, b, {}, &TensorSpec::dtype, &TensorSpec::dtype)) {
    pair.notes.emplace_back("the arms' inputs are of different types");
    return;
  }
  const auto agree = [&](const char* key) {
    return KeyOrNull(pair.a.spec(), key) == KeyOrNull(pair.b.spec(), key);
  };
  if (agree("op") && agree("inputs") && agree("distribution")) return;
  const std::vector<Tensor> a_inputs = pair.a.Inputs();
  const std::vector<Tensor> b_inputs = pair.b.Inputs();
  for (size_t i = 0; i < a.size(); ++i) {
    if (CountDifferences(a_inputs[i], b_inputs[i]) > 0) {
      throw refuse(fmt::format("in the values of {}", Printable(a[i].name)));
    }
  }
}

ArmPair MakePair(const Case& a, const Case& b) {
  Json definition = b.definition();
  definition["name"] = a.name();
  definition.erase("seed");
  if (a.definition().contains("seed")) definition["seed"] = a.definition()["seed"];
  ArmPair pair{PreparedCase(a), PreparedCase(Case(std::move(definition), b.origin()))};
  if (KeyOrNull(a, "seed") != KeyOrNull(b, "seed")) pair.notes.emplace_back("B runs with A's seed");
  RequireSameInputs(pair);
  return pair;
}

}  // namespace

std::vector<ArmPair> PairArms(const std::vector<Case>& a, const std::vector<Case>& b) {
  const std::vector<Case> partners = Partners(a, b);
  std::vector<ArmPair> pairs;
  pairs.reserve(a.size());
  for (size_t i = 0; i < a.size(); ++i) pairs.push_back(MakePair(a[i], partners[i]));
  return pairs;
}

int64_t CountDifferences(const Tensor& a, const Tensor& b) {
  int64_t differing = 0;
  if (a.dtype() != b.dtype()) {
    for (int64_t i = 0; i < a.size(); ++i) {
      differing += a.At(i) != b.At(i) && !(std::isnan(a.At(i)) && std::isnan(b.At(i)));
    }
  } else if (a.size() > 0 && std::memcmp(a.data(), b.data(), a.bytes()) != 0) {
    const int64_t width = SizeOf(a.dtype());
    for (int64_t at = 0; at < a.bytes(); at += width) {
      differing += std::memcmp(a.data() + at, b.data() + at, width) != 0;
    }
  }
  return differing;
}

}  // namespace tilebench
