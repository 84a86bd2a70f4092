#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

namespace tilebench {

// For tests: seeded choices that are the same with every standard library.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  int64_t Between(int64_t low, int64_t high) { return low + engine_() % (high - low + 1); }
  int64_t UpTo(int64_t high) { return Between(1, high); }
  template <typename T>
  T OneOf(const std::vector<T>& choices) {
    return choices[Between(0, choices.size() - 1)];
  }
  template <typename T>
  T OneOf(std::initializer_list<T> choices) {
    return OneOf(std::vector(choices));
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace tilebench
