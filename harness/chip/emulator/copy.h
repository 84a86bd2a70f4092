#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "tilebench/chip/emulator/address.h"

// An Ascend core's transfers. The two spaces decide the pipe; sizes and pitches are in bytes.
namespace tilebench {

struct Transfer {
  Address to;
  Address from;
  int64_t row_bytes = 0;
  int64_t rows = 1;
  int64_t to_pitch = 0;
  int64_t from_pitch = 0;
};

// An element, as its bytes.
struct Pattern {
  uint64_t bits = 0;
  int64_t bytes = 1;
};

// Into global memory, it is atomic if the program's mode says so.
void Copy(const Site& site, const Transfer& transfer);

// Puts `left` bytes before each row, and `right` bytes after it and on to a whole block.
struct RowPadding {
  int64_t left = 0;
  int64_t right = 0;
  int64_t element_bytes = 1;
  std::optional<uint64_t> bits = {};  // without them, each row's first element
};
void CopyPadded(const Site& site, const Transfer& transfer, const RowPadding& padding);
// Lays the rows end to end, whatever Transfer::to_pitch says, and pads only after the last.
void CopyCompacted(const Site& site, const Transfer& transfer, const RowPadding& padding);

// Cuts row-major matrices into columns one block wide. A ragged last block is filled with zeros.
struct NzLayout {
  int64_t column_pitch = 0;  // in the destination; Transfer::to_pitch steps down a column
  int64_t matrices = 1;
  int64_t to_matrix_pitch = 0;
  int64_t from_matrix_pitch = 0;
};
void CopyToNz(const Site& site, const Transfer& transfer, const NzLayout& layout);

// Into L1, L0A or L0B.
void Fill(const Site& site, const Address& to, const Extent& extent, Pattern value);

// Host memory: `bytes` is a multiple of value.bytes.
void RepeatPattern(Pattern value, std::byte* to, int64_t bytes);

}  // namespace tilebench
