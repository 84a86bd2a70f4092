#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "tilebench/chip/shadow/detail/places.h"

// Instructions that only move bytes, run backwards.
namespace tilebench::shadow {

// The byte and those after it, up to `bytes` of them, were copied from `from` on.
struct Moved {
  Place from;
  int64_t bytes;
};
// It is part of a repeated pattern, which begins `phase` bytes before it.
struct Patterned {
  Pattern pattern;
  int64_t phase;
};
// With std::monostate, the instruction computed it.
using Source = std::variant<std::monostate, Moved, Patterned>;

class Moves {
 public:
  explicit Moves(const Tape& tape) : tape_(tape) {}

  // Of the byte at `offset`, which `write` wrote.
  Source SourceOf(const Write& write, int64_t offset);

 private:
  Source Unfolded(const Step& step, const Img2col& load, int64_t offset);

  const Tape& tape_;
  // Img2col runs on three images, whose bytes are the digits of 1 + their own offset.
  std::array<std::vector<std::byte>, 3> digits_;
  std::array<std::vector<std::byte>, 3> unfolded_digits_;
  const Step* unfolded_ = nullptr;
};

// Where the operand at `address` of this step lies, `bytes` further on.
inline Place PlaceOf(const Step& step, const Address& address, int64_t bytes = 0) {
  return {address.space, step.program + address.peer, address.offset + bytes};
}

}  // namespace tilebench::shadow
