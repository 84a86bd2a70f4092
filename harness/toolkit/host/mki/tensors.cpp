#include "tilebench/toolkit/host/mki/tensors.h"

#include <fmt/format.h>

#include <numeric>

#include "tilebench/toolkit/host/framework/logging.h"

namespace Mki {

size_t GetTensorElementSize(TensorDType dtype) {
  constexpr int kLargest = 16;  // ge gives a type of less than a byte a code above any size
  const int bytes = ge::GetSizeByDataType(static_cast<ge::DataType>(dtype));
  return dtype != TENSOR_DTYPE_UNDEFINED && bytes > 0 && bytes <= kLargest ? bytes : 0;
}

std::string GetStrWithDType(int dtype) {
  return dtype < 0 ? "undefined" : Ops::Base::ToString(static_cast<ge::DataType>(dtype));
}

std::string GetStrWithFormat(int format) {
  return format < 0 ? "undefined" : Ops::Base::ToString(static_cast<ge::Format>(format));
}

int64_t TensorDesc::Numel() const {
  return dims.empty() ? 0
                      : std::accumulate(dims.begin(), dims.end(), int64_t{1}, std::multiplies());
}

void TensorDesc::View(const SVector<int64_t>& new_dims) {
  TensorDesc viewed = *this;
  viewed.dims = new_dims;
  if (viewed.Numel() == Numel()) dims = new_dims;
}

bool TensorDesc::IsContiguous() const {
  int64_t stride = 1;
  for (size_t axis = strides.size(); axis-- > 0; stride *= dims[axis]) {
    if (strides[axis] != stride) return false;
  }
  return true;
}

std::string TensorDesc::ToString() const {
  return fmt::format("{} {} [{}]", GetStrWithDType(dtype), GetStrWithFormat(format),
                     fmt::join(dims, ", "));
}

bool CheckEmptyTensor(const Tensor& tensor) {
  return tensor.Numel() == 0 && tensor.data == nullptr && tensor.hostData == nullptr;
}

bool TensorsEqual(const SVector<Tensor>& left, const SVector<Tensor>& right) {
  for (size_t at = 0; at < std::max(left.size(), right.size()); ++at) {
    const auto describe = [&](const SVector<Tensor>& side) {
      return at < side.size() ? side[at].ToString() : "nothing";
    };
    if (describe(left) == describe(right)) continue;
    tilebench::host::LogError("", 0, "tensor %zu is %s, and should be %s", at,
                              describe(left).c_str(), describe(right).c_str());
    return false;
  }
  return true;
}

}  // namespace Mki
