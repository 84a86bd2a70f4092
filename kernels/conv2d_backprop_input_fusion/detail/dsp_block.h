#pragma once

#include <array>
#include <cstdint>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/dsp.h"

namespace tilebench::conv2d {

// A strided four-dimensional array in one of a DSP's memories. Instructions take three dimensions,
// so a block is worked through in slabs.
struct Block {
  static constexpr int kRank = 4;
  using Dimensions = std::array<int64_t, kRank>;

  Address address;
  DType dtype = DType::kFloat32;
  Dimensions extents = {};
  Dimensions pitches = {};  // in elements; the last is 1

  static Block Dense(Address address, DType dtype, const Dimensions& extents);

  [[nodiscard]] Block Slice(const std::array<Share, kRank>& ranges) const;
  // `count` positions of one axis, `step` apart.
  [[nodiscard]] Block Pick(int axis, int64_t first, int64_t count, int64_t step = 1) const;

  // Of the three outer axes, the one that gives the fewest slabs.
  [[nodiscard]] int ShortestAxis() const;
  // The three dimensions that remain at one position of an outer axis.
  [[nodiscard]] dsp::View Slab(int axis, int64_t position) const;
  [[nodiscard]] dsp::Size SlabSize(int axis) const;

  // Whether two parts of one tensor are the same part.
  [[nodiscard]] bool Coincides(const Block& other) const {
    return address.offset == other.address.offset && extents == other.extents;
  }
};

// Both take blocks of equal extents, and issue as few instructions as their pitches allow.
void DmaBlock(Block destination, Block source);
void ConvertBlock(Block destination, Block source);

}  // namespace tilebench::conv2d
