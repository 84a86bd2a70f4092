#pragma once

#include <algorithm>
#include <string>

// For names that are ASCII. Other bytes stay as they are.
namespace tilebench {

inline std::string Lowercase(std::string text) {
  std::ranges::transform(text, text.begin(),
                         [](char c) { return c >= 'A' && c <= 'Z' ? c | 0x20 : c; });
  return text;
}

inline std::string Uppercase(std::string text) {
  std::ranges::transform(text, text.begin(),
                         [](char c) { return c >= 'a' && c <= 'z' ? c & ~0x20 : c; });
  return text;
}

}  // namespace tilebench
