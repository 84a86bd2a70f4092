#include "tilebench/chip/trace/footprint.h"

namespace tilebench {
namespace {

// `count` runs of `length` bytes, each `pitch` after the last.
struct Comb {
  int64_t offset;
  int64_t count;
  int64_t pitch;
  int64_t length;

  [[nodiscard]] Interval tooth(int64_t index) const {
    return {offset + index * pitch, offset + index * pitch + length};
  }
  // The first tooth that ends after `byte`; `count` or more if none does.
  [[nodiscard]] int64_t FirstAfter(int64_t byte) const {
    if (byte < offset + length) return 0;
    return count == 1 ? 1 : (byte - offset - length) / pitch + 1;
  }
};

// Rows that touch or overlap become one tooth.
Comb RowsOf(const Region& region, int64_t plane) {
  const int64_t offset = region.offset + plane * region.plane_pitch;
  if (region.row_pitch > region.row_bytes) {
    return {offset, region.rows, region.row_pitch, region.row_bytes};
  }
  return {offset, 1, 0, (region.rows - 1) * region.row_pitch + region.row_bytes};
}

// Each tooth spans one plane, gaps included.
Comb PlanesOf(const Region& region) {
  return {region.offset, region.plane_pitch == 0 ? 1 : region.planes, region.plane_pitch,
          (region.rows - 1) * region.row_pitch + region.row_bytes};
}

// The first answer of meet(i, j), over the pairs of teeth that overlap.
template <typename Meet>
std::optional<Interval> FirstMeeting(const Comb& a, const Comb& b, const Meet& meet) {
  // With one pitch, whether teeth i and j meet depends on i - j alone. Every difference is then
  // tried once a tooth of `a` has been set against the start of `b` and has passed beyond it.
  const int64_t b_end = a.pitch == b.pitch ? b.tooth(0).end : b.tooth(b.count - 1).end;
  for (int64_t i = a.FirstAfter(b.offset); i < a.count; ++i) {
    const Interval tooth = a.tooth(i);
    if (i > 0 && tooth.begin >= b_end) break;
    for (int64_t j = b.FirstAfter(tooth.begin); j < b.count && b.tooth(j).begin < tooth.end; ++j) {
      if (const std::optional<Interval> shared = meet(i, j)) return shared;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Interval> SharedBytes(const Region& a, const Region& b) {
  return FirstMeeting(PlanesOf(a), PlanesOf(b), [&](int64_t plane_a, int64_t plane_b) {
    const Comb rows_a = RowsOf(a, plane_a);
    const Comb rows_b = RowsOf(b, plane_b);
    return FirstMeeting(rows_a, rows_b, [&](int64_t i, int64_t j) {
      return std::optional(Intersect(rows_a.tooth(i), rows_b.tooth(j)));
    });
  });
}

}  // namespace tilebench
