#include "tilebench/runner/prepared_case.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "tilebench/base/json_fields.h"
#include "tilebench/base/text.h"
#include "tilebench/runner/detail/case_data.h"
#include "tilebench/runner/detail/definition.h"
#include "tilebench/runner/detail/program_case.h"
#include "tilebench/runner/detail/project_case.h"
#include "tilebench/runner/detail/request.h"
#include "tilebench/tensor/stored_tensor.h"
#include "tilebench/toolkit/compiler/project_error.h"
#include "tilebench/toolkit/compiler/user_kernel.h"

namespace tilebench {
namespace {

// Null if the case takes one of the operator's own kernels.
std::shared_ptr<const UserKernel> UserKernelOf(const Case& spec,
                                               std::shared_ptr<HostReplies> replies,
                                               bool for_debugger) {
  const JsonField definition = spec.field();
  if (!definition.Has("kernel") || !definition["kernel"].json().is_object()) {
    if (!IsCustom(definition)) return nullptr;
    definition.Fail(R"(a custom case needs "kernel": {"source": ..., "entry": ...})");
  }
  const JsonField given = definition["kernel"];
  loader::KernelSpec kernel = loader::ParseKernelSpec(
      given, given.Has(kTilingFolder) ? given[kTilingFolder].AsString() : ".");
  kernel.attrs = FormatJson(AttrsOf(definition));
  kernel.replies = std::move(replies);
  kernel.for_debugger = for_debugger;
  return MakeUserKernel(std::move(kernel));
}

// For any case but a program. `own_kernel` is called once the rest of the case has been read.
Plan PlanOfCase(const JsonField& definition, std::vector<Shape> output_shapes,
                const std::function<std::shared_ptr<const Kernel>()>& own_kernel) {
  for (const char* key : {"reference", "attrs"}) {
    if (!definition.Has(key) || IsCustom(definition)) continue;
    definition[key].Fail("is for a custom case; a built-in operator has its own, and `params`");
  }
  const auto operation = IsCustom(definition)
                             ? DescribedOperation(definition, std::move(output_shapes))
                             : OperationOf(definition);
  Request request = ParseRequest(definition, *operation);
  request.own_kernel = own_kernel();
  try {
    return MakePlan(operation, request);
  } catch (const ProjectError&) {
    throw;  // it must keep its type
  } catch (const InputError& error) {
    definition.Fail(error.what());
  }
}

// `part`, followed by zeros up to `shape`.
Tensor PaddedTo(const Shape& shape, const Tensor& part) {
  if (part.size() == ElementCount(shape)) return part.Reshaped(shape);
  Tensor whole(part.dtype(), shape);
  std::memcpy(whole.data(), part.data(), part.bytes());
  return whole;
}

// A guess at the longest sum behind an element of `output`. A product of two matrices of n elements
// into one of m adds n / sqrt(m) terms, and a norm or a scan runs along one axis.
int64_t LongestSum(const LaunchParam& param, const TensorSpec& output) {
  constexpr int64_t kLongestRow = 1 << 16;  // a longer axis is likelier a flattened tensor
  const double root = std::sqrt(std::max<int64_t>(ElementCount(output.shape), 1));
  int64_t terms = 1;
  for (const TensorSpec& input : param.inputs) {
    terms = std::max(terms, static_cast<int64_t>(ElementCount(input.shape) / root));
    for (const int64_t extent : input.shape) terms = std::max(terms, std::min(extent, kLongestRow));
  }
  return terms;
}

}  // namespace

PreparedCase::PreparedCase(Case spec, CaseAnswers known, bool for_debugger)
    : spec_(std::move(spec)) {
  try {
    Prepare(std::move(known), for_debugger);
  } catch (const ProjectError& error) {
    throw ProjectError(spec_.Label() + ": " + error.what());
  }
}

void PreparedCase::Prepare(CaseAnswers known, bool for_debugger) {
  const auto replies = std::make_shared<HostReplies>(std::move(known.host_replies));
  const BoundProject project =
      IsProjectCase(spec_.field()) ? BindProject(spec_, replies, for_debugger) : BoundProject();
  const JsonField definition(project.definition ? *project.definition : spec_.definition(),
                             spec_.Label());
  const auto own_kernel = [&] {
    return project.kernel ? project.kernel : UserKernelOf(spec_, replies, for_debugger);
  };
  plan_ = IsProgram(definition)
              ? PlanOfProgramCase(definition)
              : PlanOfCase(definition, std::move(known.output_shapes), own_kernel);
  const auto* kernel = dynamic_cast<const UserKernel*>(plan_.kernel.get());
  compiled_ = kernel != nullptr && kernel->compiled();
  notices_ = project.notices;
  data_ = std::make_shared<CaseData>(ParseCaseData(definition, plan_));

  CaseAnswers answers = {.host_replies = replies->texts()};
  for (const TensorSpec& output : plan_.param.outputs) {
    answers.output_shapes.push_back(output.shape);
  }
  answers_ = std::make_shared<CaseAnswers>(std::move(answers));
}

bool PreparedCase::has_reference_function() const { return data_->reference.has_value(); }

bool PreparedCase::names_its_inputs() const {
  const auto is_generated = [](const TensorFile& input) { return input.file.empty(); };
  return spec_.field().Has("seed") || std::ranges::none_of(data_->inputs.files, is_generated);
}

void PreparedCase::RequireMemory() const {
  int64_t bytes = ArenaBytes(plan_);
  for (const TensorSpec& input : plan_.param.inputs) {
    bytes += ElementCount(input.shape) * SizeOf(input.dtype);
  }
  for (const TensorSpec& output : plan_.param.outputs) {
    bytes += ElementCount(output.shape) * (SizeOf(output.dtype) + SizeOf(DType::kFloat64));
  }
  RequireHostMemory(spec_.field(), bytes);
}

std::vector<Tensor> PreparedCase::Inputs(std::vector<std::string>* notices) const {
  RequireMemory();
  return data_->inputs.Read(plan_.param.inputs, notices);
}

ExecuteOptions PreparedCase::ExecutionOptions(bool timing_only) const {
  ExecuteOptions options = {.timing_only = timing_only};
  for (const FindingKind kind : data_->allowed_findings) options.waived.set(static_cast<int>(kind));
  for (size_t index = 0; index < data_->outputs.size(); ++index) {
    const TensorSpec& spec = plan_.param.outputs[index];
    if (const auto& init = data_->outputs[index].init) {
      options.initial_outputs[spec.name] = init->ReadRounded(spec, nullptr);
    } else if (const auto& value = data_->outputs[index].init_value) {
      Tensor& filled = options.initial_outputs[spec.name] = Tensor(spec.dtype, spec.shape);
      for (int64_t at = 0; *value != 0 && at < filled.size(); ++at) filled.Set(at, *value);
    }
    if (const auto& valid = data_->outputs[index].criteria.valid_elements) {
      options.valid_elements[spec.name] = *valid;
    }
  }
  return options;
}

std::vector<Expected> PreparedCase::Reference(const std::vector<Tensor>& inputs) const {
  std::vector<Expected> expected = plan_.operation->Reference(plan_.param, inputs);
  const bool is_built_in = !expected.empty();
  if (data_->reference) expected = data_->reference->Evaluate(inputs, plan_.param.outputs);
  expected.resize(data_->outputs.size());
  for (size_t index = 0; index < expected.size(); ++index) {
    const OutputData& output = data_->outputs[index];
    const TensorSpec& spec = plan_.param.outputs[index];
    Expected& each = expected[index];
    if (output.expected) {
      each.values = PaddedTo(spec.shape, output.expected->Read(output.expected_spec));
      // With a standard named, a built-in operator's own bound holds for the file's values too.
      if (!is_built_in || !spec_.field().Has("standard")) each.black_box = BlackBox();
    }
    if (each.black_box) {
      each.black_box->longest_sum = std::max(each.terms, LongestSum(plan_.param, spec));
    }
  }
  return expected;
}

Criteria PreparedCase::CriteriaFor(size_t output) const {
  const OutputData& data = data_->outputs.at(output);
  Criteria criteria = data.criteria;
  if (data.trusted) criteria.trusted = data.trusted->Read(plan_.param.outputs[output]);
  return criteria;
}

bool PreparedCase::Allows(FindingKind kind) const {
  return std::ranges::count(data_->allowed_findings, kind) > 0;
}

std::vector<std::filesystem::path> PreparedCase::Files() const {
  std::vector<std::filesystem::path> files;
  const auto add = [&](const std::optional<TensorFile>& tensor) {
    if (tensor && !tensor->file.empty()) files.emplace_back(SplitTensorPath(tensor->file).file);
  };
  std::ranges::for_each(data_->inputs.files, add);
  for (const OutputData& output : data_->outputs) {
    std::ranges::for_each(std::array{output.expected, output.init, output.trusted}, add);
  }
  if (data_->reference) files.push_back(data_->reference->file());
  return files;
}

std::set<std::filesystem::path> PreparedCase::KernelFiles() const {
  const auto* kernel = dynamic_cast<const UserKernel*>(plan_.kernel.get());
  return kernel != nullptr ? kernel->files() : std::set<std::filesystem::path>();
}

std::string PreparedCase::Tensors() const {
  const auto list = [](const std::vector<TensorSpec>& specs) {
    std::string text;
    for (const TensorSpec& spec : specs) {
      text += fmt::format("{}{}:{}", text.empty() ? "" : ", ", fmt::join(spec.shape, "x"),
                          Name(spec.dtype));
    }
    return text;
  };
  if (plan_.param.inputs.empty() && plan_.param.outputs.empty()) return "";
  return list(plan_.param.inputs) + " -> " + list(plan_.param.outputs);
}

std::vector<PreparedCase> PrepareAll(const std::vector<Case>& cases) {
  return {cases.begin(), cases.end()};
}

}  // namespace tilebench
