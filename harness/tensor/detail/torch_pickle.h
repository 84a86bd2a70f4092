#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tilebench/tensor/tensor.h"

namespace tilebench::detail {

// A strided view of a storage. Offsets and strides count elements, and none is negative.
struct TorchTensor {
  std::string key;
  std::string storage;  // the name of its entry in the archive's data/
  DType dtype = DType::kFloat32;
  Shape shape;
  Shape strides;
  int64_t offset = 0;
  int64_t extent = 0;  // from `offset` to just past its last element; the sum is under 2^50
};

// The tensors that a torch.save's data.pkl describes, in its order. Throws InputError.
std::vector<TorchTensor> ParseTorchPickle(std::string_view bytes);

}  // namespace tilebench::detail
