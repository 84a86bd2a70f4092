#pragma once

#include <cstdint>

// The ranges of the cube's instruction fields, from the vendor's API reference.
namespace ConvBackpropApi::detail {

// LoadData3D
constexpr int64_t kMaxStride = 63;
constexpr int64_t kMaxDilation = 255;
constexpr int64_t kMaxPad = 255;
constexpr int64_t kMaxFilter = 511;
constexpr int64_t kMaxColumnStart = 65535;
// DataCopy, in blocks of 32 bytes
constexpr int64_t kMaxCopyRuns = 4095;
constexpr int64_t kMaxCopyGap = 65535;

// Mmad
constexpr int64_t kMaxMmadExtent = 4095;
// The cube orders two Mmads into one tile by itself only if the tile has this many fractals.
constexpr int64_t kLeastOrderedFractals = 10;

}  // namespace ConvBackpropApi::detail
