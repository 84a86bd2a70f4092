#include "tilebench/runner/detail/case_data.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/base/host_memory.h"
#include "tilebench/base/json_fields.h"
#include "tilebench/base/text.h"
#include "tilebench/tensor/stored_tensor.h"
#include "tilebench/toolkit/compiler/custom_operation.h"

namespace tilebench {
namespace {

void RequireInputKeys(const JsonField& input) {
  input.AllowOnly({"file", "shape", "dtype", "layout", "range", "values"});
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
  TensorFile tensor = TensorFile::Parse(field);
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
  field.AllowOnly({"file", "shape", "dtype", "layout"});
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

Standard StandardOf(const JsonField& definition) {
  return definition.Has("standard") ? ParseName(definition["standard"], ParseStandard)
                                    : Standard::kDerived;
}

ValueRange ParseRange(const JsonField& input, DType dtype, Distribution distribution) {
  const JsonField field = input["range"];
  if (input.Has("file")) field.Fail("is for generated data, and this input has a `file`");
  const std::vector<JsonField> ends = field.Items();
  if (ends.size() != 2) field.Fail("expected [low, high]");
  const ValueRange range = {ends[0].AsNumber(), ends[1].AsNumber()};
  AtField(field, [&] { return ValuesInside(range, dtype, distribution); });
  return range;
}

std::vector<double> ListedValues(const JsonField& input) {
  const JsonField field = input["values"];
  if (input.Has("file") || input.Has("range")) field.Fail("cannot go with a `file` or a `range`");
  if (!field.json().is_array()) return {field.AsNumber()};
  std::vector<double> values;
  for (const JsonField& item : field.Items()) values.push_back(item.AsNumber());
  return values;
}

std::vector<double> ParseValues(const JsonField& input, const TensorSpec& spec) {
  std::vector<double> values = ListedValues(input);
  if (values.size() != 1 && std::ssize(values) != ElementCount(spec.shape)) {
    input["values"].Fail(
        fmt::format("lists {} numbers for the shape {}; give one for each element, or one for all",
                    values.size(), FormatShape(spec.shape)));
  }
  for (const double value : values) {
    if (IsFloat(spec.dtype) || Tensor::FromValues(spec.dtype, {1}, {value}).At(0) == value) {
      continue;
    }
    input["values"].Fail(fmt::format("{} is no {}", value, Name(spec.dtype)));
  }
  return values;
}

InputData ParseInputs(const JsonField& definition, const Plan& plan) {
  InputData data = {RecipeFor(StandardOf(definition), definition.Has("seed")
                                                          ? definition["seed"].AsInt(0)
                                                          : DataRecipe().seed)};
  if (definition.Has("distribution")) {
    data.recipe.distribution = ParseName(definition["distribution"], ParseDistribution);
  }
  for (const auto& entry : EntriesFor(definition, "inputs", plan.param.inputs)) {
    const TensorSpec& spec = plan.param.inputs[data.files.size()];
    TensorFile& file = data.files.emplace_back();
    std::optional<ValueRange>& range = data.ranges.emplace_back();
    std::vector<double>& values = data.values.emplace_back();
    if (!entry) continue;
    RequireInputKeys(*entry);
    if (entry->Has("values")) values = ParseValues(*entry, spec);
    if (entry->Has("range")) range = ParseRange(*entry, spec.dtype, data.recipe.distribution);
    file = CheckedTensor(*entry, plan, spec);
  }
  return data;
}

TensorSpec SpecOf(const std::string& name, const JsonField& field, const TensorFile& described) {
  if (!described.shape) field.Fail("its shape is unknown; give `shape`, or a file that states it");
  if (!described.dtype) field.Fail("its type is unknown; give `dtype`, or a file that states it");
  return {name, *described.dtype, *described.shape};
}

std::vector<Shape> ShapesFromReference(const JsonField& definition,
                                       const ReferenceFunction& reference,
                                       const std::vector<TensorSpec>& inputs) {
  int64_t bytes = 0;
  for (const TensorSpec& input : inputs) {
    bytes += ElementCount(input.shape) * (SizeOf(input.dtype) + SizeOf(DType::kFloat64));
  }
  RequireHostMemory(definition, bytes);
  const std::vector<Tensor> values =
      ParseInputs(definition, {.param = {.inputs = inputs}}).Read(inputs, nullptr);
  const std::vector<std::string> names = definition["outputs"].Keys();
  return AtField(definition, [&] { return reference.OutputShapes(values, names); });
}

std::vector<TensorSpec> DescribedInputs(const JsonField& definition, std::optional<DType> dtype) {
  std::vector<TensorSpec> inputs;
  if (!definition.Has("inputs")) return inputs;
  for (const std::string& name : definition["inputs"].Keys()) {
    const JsonField input = definition["inputs"][name];
    RequireInputKeys(input);
    inputs.push_back(SpecOf(name, input, DescribedTensor(input, input, dtype)));
  }
  return inputs;
}

Tensor ReadInput(const InputData& data, size_t index, const TensorSpec& spec,
                 std::vector<std::string>* notices) {
  if (std::vector<double> values = data.values[index]; !values.empty()) {
    values.resize(ElementCount(spec.shape), values[0]);
    return Tensor::FromValues(spec.dtype, spec.shape, values);
  }
  if (const std::optional<ValueRange>& range = data.ranges[index]) {
    return GenerateInside(*range, spec.name, spec.dtype, spec.shape, data.recipe);
  }
  const TensorFile& source = data.files[index];
  return source.file.empty() ? Generate(spec.name, spec.dtype, spec.shape, data.recipe)
                             : source.ReadRounded(spec, notices);
}

}  // namespace

std::vector<Tensor> InputData::Read(const std::vector<TensorSpec>& specs,
                                    std::vector<std::string>* notices) const {
  std::vector<Tensor> inputs;
  inputs.reserve(specs.size());
  for (const TensorSpec& spec : specs) {
    inputs.push_back(ReadInput(*this, inputs.size(), spec, notices));
  }
  return inputs;
}

std::optional<DType> TypeOfCase(const JsonField& definition) {
  if (!definition.Has("dtype")) return std::nullopt;
  return ParseName(definition["dtype"], ParseDType);
}

TensorFile DescribedTensor(const JsonField& field, const JsonField& source,
                           std::optional<DType> case_dtype) {
  TensorFile described = TensorFile::Parse(field);
  if (!IsPlain(described.layout.format)) {
    field["layout"].Fail("a custom kernel gets its bytes as they are; give their shape instead");
  }
  const TensorFile stored = TensorFile::Parse(source);
  if (!described.shape) described.shape = stored.shape;
  if (!described.dtype) described.dtype = stored.dtype;
  if (!stored.file.empty() && AtField(source, [&] { return StatesItsShape(stored.file); })) {
    const TensorHeader header = AtField(source, [&] {
      return ReadTensorHeader(stored.file, described.dtype ? described.dtype : case_dtype);
    });
    if (!described.shape) described.shape = header.shape;
    const bool is_rounded = case_dtype && IsFloat(*case_dtype) && IsFloat(header.dtype);
    if (!described.dtype && !is_rounded) described.dtype = header.dtype;
  }
  if (!described.shape && field.Has("values")) described.shape = {std::ssize(ListedValues(field))};
  if (!described.dtype) described.dtype = case_dtype;
  return described;
}

Tensor DescribedInput(const JsonField& definition, const std::string& name) {
  std::vector<TensorSpec> specs = DescribedInputs(definition, TypeOfCase(definition));
  InputData data = ParseInputs(definition, {.param = {.inputs = specs}});
  const size_t index = std::ranges::find(specs, name, &TensorSpec::name) - specs.begin();
  return ReadInput(data, index, specs.at(index), nullptr);
}

void RequireHostMemory(const JsonField& definition, int64_t bytes) {
  if (bytes <= HostMemoryBytes()) return;
  definition.Fail(fmt::format(
      "its tensors need {} of memory, and this machine has {}; shrink it, or use --timing-only{}",
      FormatBytes(bytes), FormatBytes(HostMemoryBytes()),
      definition.Has("reference") ? " and give the outputs' shapes" : ""));
}

CaseData ParseCaseData(const JsonField& definition, const Plan& plan) {
  const Standard standard = StandardOf(definition);
  CaseData data = {ParseInputs(definition, plan), ReferenceFunction::Parse(definition)};
  if (definition.Has("allow_findings")) {
    for (const JsonField& kind : definition["allow_findings"].Items()) {
      data.allowed_findings.push_back(ParseName(kind, ParseFindingKind));
    }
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

std::shared_ptr<const Operation> DescribedOperation(const JsonField& definition,
                                                    std::vector<Shape> output_shapes) {
  const std::optional<DType> dtype = TypeOfCase(definition);
  const std::vector<TensorSpec> inputs = DescribedInputs(definition, dtype);
  const std::optional<ReferenceFunction> reference = ReferenceFunction::Parse(definition);
  std::vector<TensorSpec> outputs;
  for (const std::string& name : definition["outputs"].Keys()) {
    const JsonField output = definition["outputs"][name];
    RequireOutputKeys(output);
    if (std::ranges::count(inputs, name, &TensorSpec::name) > 0 && !definition.Has("project")) {
      output.Fail("is also an input; for a kernel that works in place, give the output an `init`");
    }
    JsonField source = HasInitFile(output) ? output["init"] : output;
    if (output.Has("expected")) source = output["expected"];
    TensorFile described = DescribedTensor(output, source, dtype);
    if (reference && !described.dtype && !inputs.empty()) described.dtype = inputs[0].dtype;
    if (reference && !described.shape) {
      if (output_shapes.empty()) {
        output_shapes = ShapesFromReference(definition, *reference, inputs);
      }
      described.shape = output_shapes.at(outputs.size());
    }
    outputs.push_back(SpecOf(name, output, described));
  }
  return MakeCustomOperation(inputs, outputs, definition["op"].AsString());
}

}  // namespace tilebench
