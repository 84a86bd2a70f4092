#pragma once

#include <algorithm>
#include <span>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/trace/footprint.h"

// Which bytes of an instruction's destination come from which bytes of its sources. A "position"
// counts a region's bytes in the order in which its instruction walks them.

namespace tilebench::hazards {

// Calls visit(Interval) for the addresses of these positions.
template <typename Visit>
void ForEachPiece(const Region& region, Interval positions, const Visit& visit) {
  for (int64_t at = positions.begin; at < positions.end;) {
    const int64_t row = at / region.row_bytes;
    const int64_t column = at % region.row_bytes;
    const int64_t count = std::min(region.row_bytes - column, positions.end - at);
    const int64_t begin = region.offset + row / region.rows * region.plane_pitch +
                          row % region.rows * region.row_pitch + column;
    visit(Interval{begin, begin + count});
    at += count;
  }
}

// Never kInOrder, which is kScaled at a scale of 1.
inline Dataflow DataflowOf(const Event& event, std::span<const Region> regions) {
  const bool is_vector = event.opcode == Opcode::kVector;
  if (is_vector && static_cast<Dataflow>(event.id) != Dataflow::kInOrder) {
    return static_cast<Dataflow>(event.id);
  }
  const bool is_in_order =
      (is_vector || event.opcode == Opcode::kCopy) && (event.traits & Event::kTransposes) == 0 &&
      std::ranges::all_of(regions,
                          [&](const Region& r) { return r.bytes() == regions[0].bytes(); });
  return is_in_order ? Dataflow::kScaled : Dataflow::kUnknown;
}

// The positions of `to` that lie as far along it as these do along `from`.
inline Interval Scaled(Interval positions, const Region& from, const Region& to) {
  return {positions.begin * to.bytes() / from.bytes(),
          CeilDiv(positions.end * to.bytes(), from.bytes())};
}

// Between the positions of a vector operand and its instruction's lanes. Each repeat's lanes begin
// at a multiple of those that a full repeat has, also under a shorter mask.
class LaneMap {
 public:
  LaneMap(const Event& event, const Region& operand)
      : size_(event.element_bytes),
        per_repeat_(kFullRepeatBytes / size_),
        total_(operand.bytes() / size_),
        used_(operand.rows * operand.planes == 1 ? per_repeat_ : total_ / event.m) {}

  // Calls visit(Interval) for the lanes at these positions.
  template <typename Visit>
  void ForEachLaneRun(Interval positions, const Visit& visit) const {
    const int64_t end = CeilDiv(positions.end, size_);
    for (int64_t element = positions.begin / size_; element < end;) {
      const int64_t count = std::min(end - element, used_ - element % used_);
      const int64_t lane = element / used_ * per_repeat_ + element % used_;
      visit(Interval{lane, lane + count});
      element += count;
    }
  }

  [[nodiscard]] Interval PositionsOf(Interval lanes) const {
    return {ElementsBefore(lanes.begin) * size_, ElementsBefore(lanes.end) * size_};
  }

 private:
  static constexpr int64_t kFullRepeatBytes = 256;

  [[nodiscard]] int64_t ElementsBefore(int64_t lane) const {
    return std::min(total_, lane / per_repeat_ * used_ + std::min(lane % per_repeat_, used_));
  }

  int64_t size_;  // of an element
  int64_t per_repeat_;
  int64_t total_;  // elements in the operand
  int64_t used_;   // lanes of each repeat
};

}  // namespace tilebench::hazards
