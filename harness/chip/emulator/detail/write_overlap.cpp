#include "tilebench/chip/emulator/detail/write_overlap.h"

#include <algorithm>
#include <array>
#include <vector>

#include "tilebench/chip/emulator/program.h"

namespace tilebench {
namespace {

using WriteAxes = std::array<WriteAxis, 3>;

// The usual case: each axis steps over all that the finer ones cover.
bool Nests(int64_t piece_bytes, WriteAxes axes) {
  std::ranges::sort(axes, {}, &WriteAxis::pitch);
  int64_t span = piece_bytes;
  for (const WriteAxis& axis : axes) {
    if (axis.count > 1 && axis.pitch < span) return false;
    span += (axis.count - 1) * axis.pitch;
  }
  return true;
}

bool PiecesCollide(int64_t piece_bytes, const WriteAxes& axes) {
  std::vector<int64_t> starts = {0};
  for (const WriteAxis& axis : axes) {
    const int64_t known = std::ssize(starts);
    for (int64_t i = known; i < known * axis.count; ++i) {
      starts.push_back(starts[i - known] + axis.pitch);
    }
  }
  std::ranges::sort(starts);
  return std::ranges::adjacent_find(
             starts, [&](int64_t a, int64_t b) { return b - a < piece_bytes; }) != starts.end();
}

}  // namespace

void CheckWritesOnce(const Site& site, int64_t piece_bytes, WriteAxis first, WriteAxis second,
                     WriteAxis third) {
  // Each piece fills a block of a local memory, or comes from one. None has room for so many.
  constexpr int64_t kMaxPieces = 1 << 20;
  const int64_t pieces = first.count * second.count * third.count;
  if (pieces == 0 || piece_bytes == 0 || Nests(piece_bytes, {first, second, third})) return;
  if (pieces <= kMaxPieces && !PiecesCollide(piece_bytes, {first, second, third})) return;
  Program::Current().Report(FindingKind::kOverlap, Severity::kError, site,
                            "a stride of the destination is too small, so the call writes some "
                            "bytes twice; a chip does not say which write lasts");
}

}  // namespace tilebench
