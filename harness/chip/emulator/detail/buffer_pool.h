#pragma once

#include <cstdint>

#include "tilebench/base/buffer.h"

// Host memory that programs hand on to each other, which spares them the page faults.
namespace tilebench {

// Exactly `bytes` long, with any contents. The buffer returned last is lent first.
Buffer BorrowBuffer(int64_t bytes);
void ReturnBuffer(Buffer buffer);

}  // namespace tilebench
