#pragma once

#include <cstdint>

#include "tilebench/chip/trace/event.h"

namespace tilebench {

// Where an instruction's operand begins.
struct Address {
  Space space = Space::kGm;   // any global space will do for the arena; the tensor's home is traced
  int64_t offset = 0;         // bytes
  int64_t limit = INT64_MAX;  // in a local space: the end of the buffer that this points into
  bool bypasses_l2 = false;
  uint8_t peer = 0;     // as in Region
  int16_t buffer = -1;  // which of the program's queue buffers this came from, if any

  [[nodiscard]] constexpr Address operator+(int64_t bytes) const {
    Address moved = *this;
    moved.offset += bytes;
    return moved;
  }
};

// The shape of an operand, in bytes: planes of rows.
struct Extent {
  int64_t row_bytes = 0;
  int64_t rows = 1;
  int64_t row_pitch = 0;
  int64_t planes = 1;
  int64_t plane_pitch = 0;

  [[nodiscard]] constexpr bool empty() const { return row_bytes == 0 || rows == 0 || planes == 0; }
  [[nodiscard]] constexpr int64_t bytes() const { return row_bytes * rows * planes; }
  // From the first byte to the end of the last.
  [[nodiscard]] constexpr int64_t span() const {
    return empty() ? 0 : (planes - 1) * plane_pitch + (rows - 1) * row_pitch + row_bytes;
  }
};

// Calls visit(offset of the row) for each row, plane by plane.
template <typename Visit>
void ForEachRow(const Extent& extent, Visit visit) {
  for (int64_t plane = 0; plane < extent.planes; ++plane) {
    for (int64_t row = 0; row < extent.rows; ++row) {
      visit(plane * extent.plane_pitch + row * extent.row_pitch);
    }
  }
}

struct Operand {
  Address address;
  Access access = Access::kRead;
  Extent extent;
};

// Its counts must fit 32 bits.
[[gnu::always_inline]] inline Region RegionOf(const Operand& operand) {
  const auto& [address, access, extent] = operand;
  return {.space = address.space,
          .access = access,
          .bypasses_l2 = address.bypasses_l2,
          .peer = address.peer,
          .planes = static_cast<uint32_t>(extent.planes),
          .rows = static_cast<uint32_t>(extent.rows),
          .row_bytes = static_cast<uint32_t>(extent.row_bytes),
          .offset = address.offset,
          .row_pitch = extent.row_pitch,
          .plane_pitch = extent.plane_pitch};
}

constexpr int64_t kBlockBytes = 32;                // the unit in which UB and L1 are addressed
constexpr int64_t kRepeatBytes = 8 * kBlockBytes;  // of an operand, in one vector repeat
constexpr int64_t kFractalRows = 16;
constexpr int64_t kFractalBytes = kFractalRows * kBlockBytes;

// The arena address of a pointer that a kernel was given, or derived from one.
Address GlobalAddress(const void* pointer);

// A pointer into a local memory, which code from the kernel compiler may follow. Its low 32 bits
// are the offset. Accesses through it are held to the end of the address's buffer.
uint64_t LocalPointer(const Address& address);

// The call that the kernel's own code is making, which may have led here through other calls of
// ours. `call` names it where the kernel compiler has not.
Site CallSite(const char* call);

}  // namespace tilebench
