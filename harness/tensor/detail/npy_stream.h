#pragma once

#include <optional>

#include "tilebench/tensor/detail/byte_source.h"
#include "tilebench/tensor/npy.h"

// ReadNpy and ReadNpyHeader, for bytes that need not be a file of their own.
namespace tilebench::detail {

Tensor ReadNpyFrom(ByteSource& source, std::optional<DType> declared);
TensorHeader ReadNpyHeaderFrom(ByteSource& source, std::optional<DType> declared);

}  // namespace tilebench::detail
