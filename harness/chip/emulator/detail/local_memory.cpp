#include "tilebench/chip/emulator/detail/local_memory.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/detail/buffer_pool.h"
#include "tilebench/tensor/rounding.h"

namespace tilebench {

void LocalMemory::Poison(int64_t end, int64_t capacity) {
  constexpr int64_t kStep = 4096;
  if (buffer_.size() == 0) buffer_ = BorrowBuffer(capacity);
  end = std::min(RoundUp(end, kStep), capacity);
  std::memset(data() + poisoned_, kPoisonByte, end - poisoned_);
  poisoned_ = end;
}

void LocalMemory::Release() {
  if (buffer_.size() > 0) ReturnBuffer(std::exchange(buffer_, {}));
  poisoned_ = 0;
}

}  // namespace tilebench
