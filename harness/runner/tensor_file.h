#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/base/json.h"
#include "tilebench/ops/plan.h"

namespace tilebench {

// Whether an array of the shape `found` can be taken for one of `wanted`. A flat array stands for
// any shape, and axes of extent one move no element.
bool HoldsShape(Shape found, Shape wanted);

// A user's description of a tensor in a file, with whatever is already known left out.
struct TensorFile {
  std::filesystem::path file;  // perhaps with a :key; empty if the tensor is to be generated
  std::optional<Shape> shape = {};
  std::optional<DType> dtype = {};  // of a raw file's elements
  Layout layout = {};

  // Reads those four keys, and leaves any others to the caller.
  static TensorFile Parse(const JsonField& field);

  // Takes the blocking of its layout from the plan's own device tensors.
  void MatchLayout(const Plan& plan, const TensorSpec& spec);

  // Throws InputError, with both sizes, unless the file holds a tensor of the spec's shape.
  void Check(const TensorSpec& spec) const;
  // In the spec's shape and the file's own type.
  [[nodiscard]] Tensor Read(const TensorSpec& spec) const;
  // In the spec's type as well. Adds a notice if rounding to it changed any value.
  [[nodiscard]] Tensor ReadRounded(const TensorSpec& spec, std::vector<std::string>* notices) const;
};

}  // namespace tilebench
