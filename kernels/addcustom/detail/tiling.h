#pragma once

#include <cstdint>

namespace tilebench::addcustom {

constexpr int kMaxBuffers = 8;
// Between x's buffers and y's: sources a multiple of 512 bytes apart collide in UB's banks.
constexpr int64_t kBankShiftBytes = 256;

// What the host tells every block.
struct Tiling {
  int64_t length;
  int64_t grain;        // blocks share the work in runs of this many elements
  int32_t tile_length;  // a whole number of 32-byte blocks
  int32_t buffers;
  int32_t preload;  // tiles whose loads are issued before the first add; at most `buffers`
  bool adds_in_float;
  bool inputs_bypass_l2;
  uint8_t unused[2] = {};  // in place of padding
};

}  // namespace tilebench::addcustom
