#include "kernels/conv2d_backprop_input_fusion/detail/dsp_block.h"

#include <algorithm>

namespace tilebench::conv2d {
namespace {

// Folds each axis into the next one wherever that leaves both blocks evenly spaced.
void MergeAxes(Block& a, Block& b) {
  int inner = Block::kRank - 1;
  for (int outer = inner - 1; outer >= 0; --outer) {
    if (a.extents[outer] == 1) continue;
    const auto continues = [&](const Block& block) {
      return block.pitches[outer] == block.extents[inner] * block.pitches[inner];
    };
    if (continues(a) && continues(b)) {
      a.extents[inner] *= a.extents[outer];
      a.extents[outer] = 1;
      b.extents = a.extents;
    } else {
      inner = outer;
    }
  }
}

}  // namespace

Block Block::Dense(Address address, DType dtype, const Dimensions& extents) {
  return {address,
          dtype,
          extents,
          {extents[1] * extents[2] * extents[3], extents[2] * extents[3], extents[3], 1}};
}

Block Block::Slice(const std::array<Share, kRank>& ranges) const {
  Block part = *this;
  for (int axis = 0; axis < kRank; ++axis) {
    part = part.Pick(axis, ranges[axis].begin, ranges[axis].size());
  }
  return part;
}

Block Block::Pick(int axis, int64_t first, int64_t count, int64_t step) const {
  Block part = *this;
  part.address.offset += first * pitches[axis] * SizeOf(dtype);
  part.extents[axis] = count;
  if (count > 1) part.pitches[axis] *= step;
  return part;
}

int Block::ShortestAxis() const {
  return std::min_element(extents.begin(), extents.end() - 1) - extents.begin();
}

dsp::View Block::Slab(int axis, int64_t position) const {
  return {.address = Pick(axis, position, 1).address,
          .dtype = dtype,
          .row_pitch = pitches[axis == 2 ? 1 : 2],
          .plane_pitch = pitches[axis == 0 ? 1 : 0]};
}

dsp::Size Block::SlabSize(int axis) const {
  return {.planes = extents[axis == 0 ? 1 : 0],
          .rows = extents[axis == 2 ? 1 : 2],
          .columns = extents[3]};
}

void DmaBlock(Block destination, Block source) {
  MergeAxes(destination, source);
  const int axis = source.ShortestAxis();
  for (int64_t i = 0; i < source.extents[axis]; ++i) {
    dsp::Dma(destination.Slab(axis, i), source.Slab(axis, i), source.SlabSize(axis));
  }
}

void ConvertBlock(Block destination, Block source) {
  MergeAxes(destination, source);
  const int axis = source.ShortestAxis();
  for (int64_t i = 0; i < source.extents[axis]; ++i) {
    dsp::Convert(destination.Slab(axis, i), source.Slab(axis, i), source.SlabSize(axis));
  }
}

}  // namespace tilebench::conv2d
