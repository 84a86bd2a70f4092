#pragma once

#include <cstdint>

// Apart from ShapeInfo, since host code of C++17 names it too.
namespace AscendC {
enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };
}  // namespace AscendC
