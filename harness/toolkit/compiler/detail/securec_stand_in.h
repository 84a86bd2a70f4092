#pragma once

#include <cerrno>
#include <cstddef>

// The two bounds-checked C calls that kernels use. Each returns 0, or does nothing and returns
// ERANGE. NOLINTBEGIN(readability-identifier-naming): the vendor's names
constexpr int EOK = 0;

inline int memcpy_s(void* to, size_t room, const void* from, size_t bytes) {
  if (bytes > room) return ERANGE;
  __builtin_memcpy(to, from, bytes);
  return EOK;
}

inline int memset_s(void* to, size_t room, int value, size_t bytes) {
  if (bytes > room) return ERANGE;
  __builtin_memset(to, value, bytes);
  return EOK;
}
// NOLINTEND(readability-identifier-naming)
