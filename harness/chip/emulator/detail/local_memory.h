#pragma once

#include <cstddef>
#include <cstdint>

#include "tilebench/base/buffer.h"

namespace tilebench {

// One core's L1, L0, UB or private memory. It borrows host memory from a pool at its first use, so
// that successive programs work in the same, cached bytes.
class LocalMemory {
 public:
  LocalMemory() = default;
  LocalMemory(const LocalMemory&) = delete;
  LocalMemory& operator=(const LocalMemory&) = delete;
  ~LocalMemory() { Release(); }

  // Makes [0, end) usable. What no instruction has written reads as poison.
  void Extend(int64_t end, int64_t capacity) {
    if (end > poisoned_) Poison(end, capacity);
  }
  [[nodiscard]] std::byte* data() const { return buffer_.data(); }
  void Release();

 private:
  void Poison(int64_t end, int64_t capacity);

  Buffer buffer_;
  int64_t poisoned_ = 0;
};

}  // namespace tilebench
