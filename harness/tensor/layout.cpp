#include "tilebench/tensor/layout.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

#include "tilebench/base/text.h"
#include "tilebench/tensor/detail/bytes.h"
#include "tilebench/tensor/detail/device_form.h"

namespace tilebench {
namespace {

constexpr std::array<std::string_view, 7> kFormatNames = {
    "ND", "NCDHW", "NHWC", "NDC1HWC0", "FRACTAL_Z_3D", "NHWC1C0", "FRACTAL_ZT"};

}  // namespace

std::string_view Name(Format format) { return kFormatNames[static_cast<int>(format)]; }

Format ParseFormat(std::string_view name) {
  std::string upper(name);
  for (char& letter : upper) letter = std::toupper(static_cast<unsigned char>(letter));
  return static_cast<Format>(IndexOfName("layout", upper, kFormatNames));
}

Shape DeviceShape(const Shape& shape, const Layout& layout) {
  return IsPlain(layout.format) ? shape : detail::DeviceFormOf(shape, layout)->shape();
}

int64_t DeviceIndex(int64_t index, const Shape& shape, const Layout& layout) {
  return IsPlain(layout.format) ? index : detail::DeviceFormOf(shape, layout)->IndexOf(index);
}

void ToDevice(const Tensor& tensor, const Layout& layout, std::byte* device) {
  if (IsPlain(layout.format)) return detail::CopyInParallel(tensor.data(), tensor.bytes(), device);
  const auto form = detail::DeviceFormOf(tensor.shape(), layout);
  const int64_t element_bytes = SizeOf(tensor.dtype());
  const int64_t device_bytes = ElementCount(form->shape()) * element_bytes;
  if (device_bytes > tensor.bytes()) detail::ZeroInParallel(device, device_bytes);
  if (tensor.size() > 0) form->Move({tensor.data(), device, element_bytes, /*to_device=*/true});
}

Tensor FromDevice(const std::byte* device, DType dtype, const Shape& shape, const Layout& layout) {
  Tensor tensor(dtype, shape);
  if (IsPlain(layout.format)) {
    detail::CopyInParallel(device, tensor.bytes(), tensor.data());
  } else if (tensor.size() > 0) {
    detail::DeviceFormOf(shape, layout)
        ->Move({device, tensor.data(), SizeOf(dtype), /*to_device=*/false});
  }
  return tensor;
}

}  // namespace tilebench
