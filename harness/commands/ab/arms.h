#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tilebench/runner/prepared_case.h"
#include "tilebench/tensor/tensor.h"

namespace tilebench {

// Two ways to run one problem, under one name and on the same inputs.
struct ArmPair {
  PreparedCase a;
  PreparedCase b;
  std::vector<std::string> notes;  // on how B was made to match A
};

// Pairs cases by name or, if no name is shared, by position. B takes A's name and seed. Throws
// InputError for a case without a partner, or a pair whose inputs differ.
std::vector<ArmPair> PairArms(const std::vector<Case>& a, const std::vector<Case>& b);

// Of two tensors of one size: the elements whose bits differ or, if their types do, whose values.
int64_t CountDifferences(const Tensor& a, const Tensor& b);

}  // namespace tilebench
