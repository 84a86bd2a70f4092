#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tilebench/toolkit/host/mki/containers.h"

// NOLINTBEGIN(readability-identifier-naming, performance-enum-size): the vendor's names
namespace Mki {

// These two have the numbers of ge::DataType and ge::Format.
enum TensorDType : int {
  TENSOR_DTYPE_UNDEFINED = -1,
  TENSOR_DTYPE_FLOAT,
  TENSOR_DTYPE_FLOAT16,
  TENSOR_DTYPE_INT8,
  TENSOR_DTYPE_INT32,
  TENSOR_DTYPE_UINT8,
  TENSOR_DTYPE_INT16 = 6,
  TENSOR_DTYPE_UINT16,
  TENSOR_DTYPE_UINT32,
  TENSOR_DTYPE_INT64,
  TENSOR_DTYPE_UINT64,
  TENSOR_DTYPE_DOUBLE,
  TENSOR_DTYPE_BOOL,
  TENSOR_DTYPE_STRING,
  TENSOR_DTYPE_COMPLEX64 = 16,
  TENSOR_DTYPE_COMPLEX128,
  TENSOR_DTYPE_BF16 = 27,
  TENSOR_DTYPE_INT4 = 29,
  TENSOR_DTYPE_UINT1,
  TENSOR_DTYPE_COMPLEX32 = 33,
  TENSOR_DTYPE_HIFLOAT8,
  TENSOR_DTYPE_FLOAT8_E5M2,
  TENSOR_DTYPE_FLOAT8_E4M3FN,
  TENSOR_DTYPE_FLOAT8_E8M0,
};

enum TensorFormat : int {
  TENSOR_FORMAT_UNDEFINED = -1,
  TENSOR_FORMAT_NCHW,
  TENSOR_FORMAT_NHWC,
  TENSOR_FORMAT_ND,
  TENSOR_FORMAT_NC1HWC0,
  TENSOR_FORMAT_FRACTAL_Z,
  TENSOR_FORMAT_NC1HWC0_C04 = 12,
  TENSOR_FORMAT_HWCN = 16,
  TENSOR_FORMAT_NDHWC = 27,
  TENSOR_FORMAT_FRACTAL_NZ = 29,
  TENSOR_FORMAT_NCDHW,
  TENSOR_FORMAT_NDC1HWC0 = 32,
  TENSOR_FORMAT_FRACTAL_Z_3D,
  TENSOR_FORMAT_NC = 35,
  TENSOR_FORMAT_NCL = 47,
};

size_t GetTensorElementSize(TensorDType dtype);  // 0 for a type of no whole size
std::string GetStrWithDType(int dtype);
std::string GetStrWithFormat(int format);

struct TensorDesc {
  TensorDType dtype = TENSOR_DTYPE_UNDEFINED;
  TensorFormat format = TENSOR_FORMAT_UNDEFINED;
  SVector<int64_t> dims;
  std::vector<int64_t> strides;
  int64_t offset = 0;

  [[nodiscard]] int64_t Numel() const;  // 0 without dims
  void View(const SVector<int64_t>& new_dims);
  [[nodiscard]] bool IsContiguous() const;
  [[nodiscard]] std::string ToString() const;
};

struct Tensor {
  TensorDesc desc;
  void* data = nullptr;  // on the device, so host code may only compare it with null
  size_t dataSize = 0;
  void* hostData = nullptr;

  [[nodiscard]] int64_t Numel() const { return desc.Numel(); }
  void View(const SVector<int64_t>& new_dims) { desc.View(new_dims); }
  [[nodiscard]] bool IsContiguous() const { return desc.IsContiguous(); }
  [[nodiscard]] std::string ToString() const { return desc.ToString(); }
};

// Whether it stands for an absent tensor.
bool CheckEmptyTensor(const Tensor& tensor);
// By type, format and shape. It logs the first difference.
bool TensorsEqual(const SVector<Tensor>& left, const SVector<Tensor>& right);

}  // namespace Mki
// NOLINTEND(readability-identifier-naming, performance-enum-size)
