#pragma once

#include <string>
#include <vector>

#include "tilebench/runner/tensor_file.h"

// Reading the tensors that users dump from a chip. Both functions throw InputError, with both sizes
// or both types, for a file that does not fit.
namespace tilebench {

// A file that holds an output of the plan, in that output's type.
Tensor ReadDumpedOutput(TensorFile file, const Plan& plan, const TensorSpec& output,
                        std::vector<std::string>& notices);

// A file of which nothing is known but what it and its description say; a raw one with no shape is
// flat. NumPy has no bfloat16, so a .npy file may be described as a narrower type than it has.
// Messages credit a described shape to `shape_origin`.
Tensor ReadDump(const TensorFile& file, std::vector<std::string>& notices,
                const std::string& shape_origin = "the tensor described");

// Whether `dtype` holds every value of the tensor.
bool FitsType(const Tensor& tensor, DType dtype);

}  // namespace tilebench
