#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "tilebench/chip/trace/finding.h"
#include "tilebench/runner/reference_function.h"
#include "tilebench/runner/tensor_file.h"
#include "tilebench/values/precision/verdict.h"

namespace tilebench {

// Where a case's inputs come from, in the order of their specs.
struct InputData {
  DataRecipe recipe;
  std::vector<TensorFile> files;
  std::vector<std::optional<ValueRange>> ranges;
  // Those that the case lists: every element, one for all, or none.
  std::vector<std::vector<double>> values;

  // Adds a notice for each one that rounding to its type changed.
  [[nodiscard]] std::vector<Tensor> Read(const std::vector<TensorSpec>& specs,
                                         std::vector<std::string>* notices) const;
};

struct OutputData {
  std::optional<TensorFile> expected;
  TensorSpec expected_spec;  // the output's own, unless the file holds the valid elements alone
  std::optional<TensorFile> init;
  std::optional<double> init_value;  // for every element, in place of a file
  std::optional<TensorFile> trusted;
  Criteria criteria;  // but for its trusted tensor, which is read when it is needed
};

// Where a case's values come from, and how they are judged. The lists follow the plan's.
struct CaseData {
  InputData inputs;
  std::optional<ReferenceFunction> reference;
  std::vector<OutputData> outputs;
  std::vector<FindingKind> allowed_findings;
};

// Checks every file against the plan, without reading its elements.
CaseData ParseCaseData(const JsonField& definition, const Plan& plan);

// Its `dtype`, if it has one.
std::optional<DType> TypeOfCase(const JsonField& definition);

// `source` is the entry whose file, if that states them, supplies what `field` leaves out.
TensorFile DescribedTensor(const JsonField& field, const JsonField& source,
                           std::optional<DType> case_dtype);

// The elements of one input of a custom case.
Tensor DescribedInput(const JsonField& definition, const std::string& name);

// The operator that a custom case's `inputs` and `outputs` describe. An output's shape that nothing
// states is taken from `output_shapes`, or if there are none from a call of the case's `reference`.
std::shared_ptr<const Operation> DescribedOperation(const JsonField& definition,
                                                    std::vector<Shape> output_shapes = {});

// Throws InputError if this machine has less memory.
void RequireHostMemory(const JsonField& definition, int64_t bytes);

}  // namespace tilebench
