#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tilebench/tensor/tensor.h"

namespace tilebench {

// How a tensor, whose shape is always given as the user sees it, lies in device memory.
enum class Format : uint8_t {
  // Row-major as given. The names differ only in what a profile calls them.
  kNd,
  kNcdhw,
  kNhwc,
  // From [N,C,D,H,W] to [N,D,C1,H,W,c0], where C1 = ceil(C / c0).
  kNdc1hwc0,
  // From [Co,Ci,kD,kH,kW] to [kD*Ci1*kH*kW, ceil(Co/16), 16, c0], where Ci1 = ceil(Ci / c0).
  kFractalZ3d,
  // From [N,H,W,C] to [N,H,W,C1,c0].
  kNhwc1c0,
  // The filter of a transposed convolution, its taps not flipped: from [Co,kH,kW,Ci] to
  // [Co1*kH*kW, ceil(Ci/16), 16, c0], where Co1 = ceil(Co / c0).
  kFractalZt,
};

// With groups, each group's channels are padded to whole blocks on their own: a feature map has
// C1 = groups * ceil(C / groups / c0), and a filter holds one group's fractals after another's.
struct Layout {
  Format format = Format::kNd;
  int64_t c0 = 16;  // channels per block: 32 bytes of the cube's input type
  int64_t groups = 1;
  // Filters only: each run of this many groups is stored as one, whose filter is block-diagonal.
  int64_t merged_groups = 1;
};

// As a profile spells it: "ND", "NDC1HWC0", "FRACTAL_Z_3D".
std::string_view Name(Format format);
// Ignores case. Throws InputError with the nearest right name.
Format ParseFormat(std::string_view name);

constexpr bool IsPlain(Format format) { return format <= Format::kNhwc; }

Shape DeviceShape(const Shape& shape, const Layout& layout);
// Where row-major element `index` lies on the device, in elements.
int64_t DeviceIndex(int64_t index, const Shape& shape, const Layout& layout);

// Writes every element of the device form, the padding as zeros.
void ToDevice(const Tensor& tensor, const Layout& layout, std::byte* device);
Tensor FromDevice(const std::byte* device, DType dtype, const Shape& shape, const Layout& layout);

}  // namespace tilebench
