#pragma once

#include <cstddef>
#include <vector>

namespace tilebench {

// All but small blocks lie on huge pages, whose faults cost a tenth as much for each byte.
void* AllocateLarge(size_t bytes);
void FreeLarge(void* block, size_t bytes);

// NOLINTBEGIN(readability-identifier-naming): the standard's names
template <typename T>
struct LargeAllocator {
  using value_type = T;

  LargeAllocator() = default;
  template <typename U>
  LargeAllocator(const LargeAllocator<U>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(AllocateLarge(count * sizeof(T))); }
  void deallocate(T* items, size_t count) { FreeLarge(items, count * sizeof(T)); }
  bool operator==(const LargeAllocator&) const = default;
};
// NOLINTEND(readability-identifier-naming)

// For what grows with the length of a trace. One that outlives its launch may hold on to 2 MiB.
template <typename T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

}  // namespace tilebench
