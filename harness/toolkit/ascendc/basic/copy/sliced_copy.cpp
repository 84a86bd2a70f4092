#include "tilebench/toolkit/ascendc/basic/copy/sliced_copy.h"

#include <algorithm>

#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/rules.h"
#include "tilebench/toolkit/ascendc/basic/copy/atomic.h"

namespace tilebench::ascendc::detail {
namespace {

// Sizes are in elements.
class SliceWalk {
 public:
  SliceWalk(const SlicedTensor& tensor, int64_t element_bytes)
      : tensor_(tensor), element_bytes_(element_bytes) {}

  [[nodiscard]] int64_t PieceLength(int axis) const {
    return axis == 0 ? tensor_.slices[0].burstLen * kBlockBytes / element_bytes_ : 1;
  }
  [[nodiscard]] int64_t Step(int axis) const {
    return std::max<int64_t>(PieceLength(axis) + tensor_.slices[axis].stride, 1);
  }
  [[nodiscard]] int64_t Pieces(int axis) const {
    const AscendC::SliceInfo& slice = tensor_.slices[axis];
    return std::max<int64_t>(int64_t{slice.endIndex} + 1 + slice.stride - slice.startIndex, 0) /
           Step(axis);
  }

  void Check(Program& program, const Site& site, int rank) const {
    const AscendC::SliceInfo& first = tensor_.slices[0];
    if (first.startIndex + Pieces(0) * Step(0) != int64_t{first.endIndex} + 1 + first.stride) {
      program.Fail(
          FindingKind::kIllegalInstruction, site,
          "on the first axis, endIndex is not the last element of a piece of burstLen blocks");
    }
    for (int axis = 1; axis < rank; ++axis) {
      program.RequireRange(site, "burstLen past the first axis", tensor_.slices[axis].burstLen, 1,
                           1);
      program.RequireRange(site, "shapeValue", Length(axis - 1), 1, UINT32_MAX);
    }
    for (int axis = 0; axis < rank; ++axis) {
      const AscendC::SliceInfo& slice = tensor_.slices[axis];
      program.RequireRange(site, "endIndex", slice.endIndex, slice.startIndex,
                           Length(axis) != 0 ? Length(axis) : UINT32_MAX);
    }
  }

  // A line is the pieces of the first axis, at one index of every other.
  [[nodiscard]] Address StartOfLine(int64_t line, int rank) const {
    // If it wraps, the copy's bounds check refuses it.
    uint64_t index = tensor_.slices[0].startIndex;
    uint64_t pitch = 1;
    for (int axis = 1; axis < rank; ++axis) {
      pitch *= Length(axis - 1);
      index += (tensor_.slices[axis].startIndex + line % Pieces(axis) * Step(axis)) * pitch;
      line /= Pieces(axis);
    }
    return tensor_.address + static_cast<int64_t>(index * element_bytes_);
  }

 private:
  [[nodiscard]] uint32_t Length(int axis) const {
    const uint32_t given = tensor_.slices[axis].shapeValue;
    return given != 0 ? given : tensor_.shape.shape[axis];
  }

  const SlicedTensor& tensor_;
  int64_t element_bytes_;
};

}  // namespace

void CopySlices(const Site& site, const SlicedTensor& to, const SlicedTensor& from, int64_t rank,
                MovedType type) {
  Program& program = Program::Current();
  RequireCall(site, "DataCopy.slices", type.type);
  CheckAtomicType(site, to.address, type.type);
  const int64_t element_bytes = type.bytes;
  program.RequireRange(site, "dimValue", rank, 1, AscendC::K_MAX_DIM);
  const SliceWalk target(to, element_bytes);
  const SliceWalk source(from, element_bytes);
  target.Check(program, site, rank);
  source.Check(program, site, rank);
  int64_t lines = 1;
  for (int axis = 0; axis < rank; ++axis) {
    if (target.Pieces(axis) != source.Pieces(axis) ||
        target.PieceLength(axis) != source.PieceLength(axis)) {
      program.Fail(FindingKind::kIllegalInstruction, site,
                   "the two slices differ in the number or the length of their pieces");
    }
    if (axis > 0) lines *= source.Pieces(axis);
    program.RequireRange(site, "the number of lines", lines, 0, INT32_MAX);
  }
  for (int64_t line = 0; line < lines; ++line) {
    Copy(site, {target.StartOfLine(line, rank), source.StartOfLine(line, rank),
                source.PieceLength(0) * element_bytes, source.Pieces(0),
                target.Step(0) * element_bytes, source.Step(0) * element_bytes});
  }
}

}  // namespace tilebench::ascendc::detail
