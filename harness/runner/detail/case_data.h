#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "tilebench/chip/trace/finding.h"
#include "tilebench/runner/tensor_file.h"
#include "tilebench/values/precision/verdict.h"

namespace tilebench {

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
  DataRecipe recipe;
  std::vector<TensorFile> inputs;
  std::vector<OutputData> outputs;
  std::vector<FindingKind> allowed_findings;
};

// Checks every file against the plan, without reading its elements.
CaseData ParseCaseData(const JsonField& definition, const Plan& plan);

// The operator that a custom case's `inputs` and `outputs` describe.
std::shared_ptr<const Operation> DescribedOperation(const JsonField& definition);

}  // namespace tilebench
