#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

namespace tilebench {

// Transposes squares in 16-byte registers, which every host has, so that it needs no dispatch.
template <typename T>
class Square {
 public:
  static constexpr int kBytes = 16;
  static constexpr int kSide = kBytes / sizeof(T);

  // Row i is at row_at(i). The columns become rows at `to`, `pitch` bytes apart.
  [[gnu::always_inline]] static void Transpose(const auto& row_at, std::byte* to, int64_t pitch) {
    constexpr auto kAll = std::make_integer_sequence<int, kSide>();
    Row rows[kSide];
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) std::memcpy(&rows[i], row_at(i), kBytes);
#pragma GCC unroll 4
    for (int round = kSide; round > 1; round /= 2) {
      // A perfect shuffle rotates an element's (row, column) bits by one place.
      Row shuffled[kSide];
#pragma GCC unroll 8
      for (int i = 0; i < kSide / 2; ++i) {
        shuffled[2 * i] = Zip<0>(rows[i], rows[i + kSide / 2], kAll);
        shuffled[2 * i + 1] = Zip<kSide / 2>(rows[i], rows[i + kSide / 2], kAll);
      }
#pragma GCC unroll 16
      for (int i = 0; i < kSide; ++i) rows[i] = shuffled[i];
    }
#pragma GCC unroll 16
    for (int i = 0; i < kSide; ++i) std::memcpy(to + i * pitch, &rows[i], kBytes);
  }

 private:
  using Row [[gnu::vector_size(kBytes)]] = T;

  // Interleaves half of each row, starting at lane kFirst.
  template <int kFirst, int... kLane>
  static Row Zip(Row a, Row b, std::integer_sequence<int, kLane...> /*lanes*/) {
    return __builtin_shufflevector(a, b, (kFirst + kLane / 2 + kLane % 2 * kSide)...);
  }
};

}  // namespace tilebench
