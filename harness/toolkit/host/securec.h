#pragma once

#include <cerrno>
#include <cstdarg>
#include <cstddef>

// The bounds-checked C calls, for host and device code. Each returns 0, or does nothing and returns
// ERANGE. NOLINTBEGIN(readability-identifier-naming): the vendor's names
using errno_t = int;
constexpr errno_t EOK = 0;

inline errno_t memcpy_s(void* to, size_t room, const void* from, size_t bytes) {
  if (bytes > room) return ERANGE;
  __builtin_memcpy(to, from, bytes);
  return EOK;
}

inline errno_t memmove_s(void* to, size_t room, const void* from, size_t bytes) {
  if (bytes > room) return ERANGE;
  __builtin_memmove(to, from, bytes);
  return EOK;
}

inline errno_t memset_s(void* to, size_t room, int value, size_t bytes) {
  if (bytes > room) return ERANGE;
  __builtin_memset(to, value, bytes);
  return EOK;
}

inline errno_t strcpy_s(char* to, size_t room, const char* from) {
  return memcpy_s(to, room, from, __builtin_strlen(from) + 1);
}

inline errno_t strcat_s(char* to, size_t room, const char* from) {
  const size_t used = __builtin_strlen(to);
  return used < room ? strcpy_s(to + used, room - used, from) : ERANGE;
}

// These give the length, or -1 if the text was cut short.
inline int vsprintf_s(char* to, size_t room, const char* format, va_list values) {
  const int length = __builtin_vsnprintf(to, room, format, values);
  return static_cast<size_t>(length) < room ? length : -1;
}

inline int vsnprintf_s(char* to, size_t room, size_t most, const char* format, va_list values) {
  return vsprintf_s(to, most < room ? most + 1 : room, format, values);
}

template <typename... Values>
int sprintf_s(char* to, size_t room, const char* format, Values... values) {
  const int length = __builtin_snprintf(to, room, format, values...);
  return static_cast<size_t>(length) < room ? length : -1;
}

template <typename... Values>
int snprintf_s(char* to, size_t room, size_t most, const char* format, Values... values) {
  return sprintf_s(to, most < room ? most + 1 : room, format, values...);
}
// NOLINTEND(readability-identifier-naming)
