#include "tilebench/runner/detail/case_data.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/base/json_fields.h"
#include "tilebench/tensor/npy.h"
#include "tilebench/toolkit/compiler/custom_operation.h"

namespace tilebench {
namespace {

TensorFile ParseTensorEntry(const JsonField& field) {
  field.AllowOnly({"file", "shape", "dtype", "layout"});
  return TensorFile::Parse(field);
}

void RequireOutputKeys(const JsonField& output) {
  output.AllowOnly({"shape", "dtype", "layout", "expected", "init", "valid_elements", "tolerance"});
}

bool HasInitFile(const JsonField& output) {
  return output.Has("init") && !output["init"].json().is_number();
}

// The entry of `section` for each of the specs, where there is one.
std::vector<std::optional<JsonField>> EntriesFor(const JsonField& definition, const char* section,
                                                 const std::vector<TensorSpec>& specs) {
  std::vector<std::optional<JsonField>> entries(specs.size());
  if (!definition.Has(section)) return entries;
  const JsonField given = definition[section];
  std::vector<std::string> names;
  for (const TensorSpec& spec : specs) {
    if (given.Has(spec.name)) entries[names.size()] = given[spec.name];
    names.push_back(spec.name);
  }
  given.AllowOnly(names);
  return entries;
}

TensorFile CheckedTensor(const JsonField& field, const Plan& plan, const TensorSpec& spec) {
  TensorFile tensor = ParseTensorEntry(field);
  if (tensor.file.empty() && tensor.dtype.value_or(spec.dtype) != spec.dtype) {
    field["dtype"].Fail(
        fmt::format("there is no `file` for it to describe, and {} is generated as {}; "
                    "set the case's `dtype` instead",
                    spec.name, Name(spec.dtype)));
  }
  tensor.MatchLayout(plan, spec);
  AtField(field, [&] { tensor.Check(spec); });
  return tensor;
}

TensorFile CheckedFile(const JsonField& field, const Plan& plan, const TensorSpec& spec) {
  if (field["file"].AsString().empty()) field["file"].Fail("is empty");
  return CheckedTensor(field, plan, spec);
}

Tolerance ParseTolerance(const JsonField& field, DType dtype) {
  field.AllowOnly({"rtol", "atol", "max_bad_fraction"});
  Tolerance tolerance = DefaultTolerance(dtype);
  const auto take = [&](const char* key, double& target) {
    if (field.Has(key)) target = field[key].AsNumber();
    if (target < 0) field[key].Fail("cannot be negative");
  };
  take("rtol", tolerance.rtol);
  take("atol", tolerance.atol);
  tolerance.atol_follows_data = !field.Has("atol");
  take("max_bad_fraction", tolerance.max_bad_fraction);
  if (tolerance.max_bad_fraction >= 1) field["max_bad_fraction"].Fail("must be less than 1");
  return tolerance;
}

void ParseExpected(const JsonField& field, const Plan& plan, OutputData& output) {
  if (output.criteria.valid_elements) {
    TensorSpec valid_part = output.expected_spec;
    valid_part.shape = {*output.criteria.valid_elements};
    try {
      output.expected = CheckedFile(field, plan, valid_part);
      output.expected_spec = valid_part;
      return;
    } catch (const InputError&) {  // then it must hold the whole output
    }
  }
  output.expected = CheckedFile(field, plan, output.expected_spec);
}

void ParseOutput(const JsonField& field, const Plan& plan, const TensorSpec& spec,
                 OutputData& output) {
  RequireOutputKeys(field);
  const TensorFile described = TensorFile::Parse(field);
  if (described.shape.value_or(spec.shape) != spec.shape ||
      described.dtype.value_or(spec.dtype) != spec.dtype) {
    field.Fail(fmt::format("the operator makes this output {} {}", Name(spec.dtype),
                           FormatShape(spec.shape)));
  }
  if (!IsPlain(described.layout.format)) {
    field["layout"].Fail("describes a file, so it belongs inside `expected` or `init`");
  }
  if (field.Has("valid_elements")) {
    output.criteria.valid_elements = field["valid_elements"].AsInt(1, ElementCount(spec.shape));
  }
  if (HasInitFile(field)) {
    output.init = CheckedFile(field["init"], plan, spec);
  } else if (field.Has("init")) {
    output.init_value = field["init"].AsNumber();
  }
  if (field.Has("expected")) ParseExpected(field["expected"], plan, output);
  if (field.Has("tolerance")) {
    output.criteria.tolerance = ParseTolerance(field["tolerance"], spec.dtype);
  }
}

// `source` is the entry whose .npy header, if it has one, supplies what `field` leaves out.
TensorSpec DescribedTensor(const std::string& name, const JsonField& field, const JsonField& source,
                           std::optional<DType> case_dtype) {
  TensorFile described = TensorFile::Parse(field);
  if (!IsPlain(described.layout.format)) {
    field["layout"].Fail("a custom kernel gets its bytes as they are; give their shape instead");
  }
  const TensorFile stored = TensorFile::Parse(source);
  if (!described.shape) described.shape = stored.shape;
  if (!described.dtype) described.dtype = stored.dtype;
  if (!stored.file.empty() && AtField(source, [&] { return IsNumpyFile(stored.file); })) {
    const NpyHeader header = AtField(source, [&] {
      return ReadNpyHeader(stored.file, described.dtype ? described.dtype : case_dtype);
    });
    if (!described.shape) described.shape = header.shape;
    const bool is_rounded = case_dtype && IsFloat(*case_dtype) && IsFloat(header.dtype);
    if (!described.dtype && !is_rounded) described.dtype = header.dtype;
  }
  if (!described.dtype) described.dtype = case_dtype;
  if (!described.shape) field.Fail("its shape is unknown; give `shape`, or a .npy file");
  if (!described.dtype) field.Fail("its type is unknown; give `dtype`, or a .npy file");
  return {name, *described.dtype, *described.shape};
}

}  // namespace

CaseData ParseCaseData(const JsonField& definition, const Plan& plan) {
  const Standard standard = definition.Has("standard")
                                ? ParseName(definition["standard"], ParseStandard)
                                : Standard::kDerived;
  CaseData data;
  data.recipe =
      RecipeFor(standard, definition.Has("seed") ? definition["seed"].AsInt(0) : DataRecipe().seed);
  if (definition.Has("distribution")) {
    data.recipe.distribution = ParseName(definition["distribution"], ParseDistribution);
  }
  if (definition.Has("allow_findings")) {
    for (const JsonField& kind : definition["allow_findings"].Items()) {
      data.allowed_findings.push_back(ParseName(kind, ParseFindingKind));
    }
  }

  for (const auto& entry : EntriesFor(definition, "inputs", plan.param.inputs)) {
    const TensorSpec& spec = plan.param.inputs[data.inputs.size()];
    data.inputs.push_back(entry ? CheckedTensor(*entry, plan, spec) : TensorFile());
  }
  const auto outputs = EntriesFor(definition, "outputs", plan.param.outputs);
  const auto trusted = EntriesFor(definition, "trusted", plan.param.outputs);
  for (size_t index = 0; index < outputs.size(); ++index) {
    const TensorSpec& spec = plan.param.outputs[index];
    OutputData output = {.expected_spec = spec, .criteria = {.standard = standard}};
    if (const auto& entry = outputs[index]) ParseOutput(*entry, plan, spec, output);
    if (const auto& entry = trusted[index]) output.trusted = CheckedFile(*entry, plan, spec);
    data.outputs.push_back(std::move(output));
  }
  return data;
}

std::shared_ptr<const Operation> DescribedOperation(const JsonField& definition) {
  std::optional<DType> dtype;
  if (definition.Has("dtype")) dtype = ParseName(definition["dtype"], ParseDType);

  std::vector<TensorSpec> inputs;
  if (definition.Has("inputs")) {
    for (const std::string& name : definition["inputs"].Keys()) {
      const JsonField input = definition["inputs"][name];
      ParseTensorEntry(input);
      inputs.push_back(DescribedTensor(name, input, input, dtype));
    }
  }
  std::vector<TensorSpec> outputs;
  for (const std::string& name : definition["outputs"].Keys()) {
    const JsonField output = definition["outputs"][name];
    RequireOutputKeys(output);
    if (std::ranges::count(inputs, name, &TensorSpec::name) > 0) {
      output.Fail("is also an input; for a kernel that works in place, give the output an `init`");
    }
    JsonField source = HasInitFile(output) ? output["init"] : output;
    if (output.Has("expected")) source = output["expected"];
    outputs.push_back(DescribedTensor(name, output, source, dtype));
  }
  return AtField(definition, [&] { return MakeCustomOperation(inputs, outputs); });
}

}  // namespace tilebench
