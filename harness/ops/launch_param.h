#pragma once

#include <string>
#include <vector>

#include "tilebench/chip/device/device.h"
#include "tilebench/ops/params.h"
#include "tilebench/tensor/tensor.h"

namespace tilebench {

// An input or output, as the user sees it.
struct TensorSpec {
  std::string name;
  DType dtype = DType::kFloat32;
  Shape shape;
  std::vector<std::string> axes = {};  // a name for each axis, for reports; may be left empty
};

// The problem that an operator is asked to solve.
struct LaunchParam {
  Device device;
  DType dtype = DType::kFloat16;
  Params params;
  Tuning tuning;
  // Filled by Operation::InferShape.
  std::vector<TensorSpec> inputs;
  std::vector<TensorSpec> outputs;
};

}  // namespace tilebench
