#pragma once

#include <cstdint>

#include "tilebench/chip/trace/site.h"

namespace tilebench {

struct WriteAxis {
  int64_t count = 1;
  int64_t pitch = 0;  // bytes, not negative
};

// An `overlap` error if one instruction writes a byte twice. It writes `piece_bytes` at each point
// of a grid with up to three axes.
void CheckWritesOnce(const Site& site, int64_t piece_bytes, WriteAxis first, WriteAxis second = {},
                     WriteAxis third = {});

}  // namespace tilebench
