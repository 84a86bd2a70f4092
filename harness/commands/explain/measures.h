#pragma once

#include <cstdint>
#include <vector>

#include "tilebench/chip/timing/timing.h"

// What a launch asks of the chip, beside what the chip has.
namespace tilebench {

struct BufferUse {
  Space space = Space::kUb;
  int64_t bytes = 0;  // in the program that takes most
  int64_t capacity = 0;

  [[nodiscard]] int64_t headroom() const { return capacity - bytes; }
};

// Of each local buffer that the launch uses.
std::vector<BufferUse> BufferUses(const Trace& trace, const Device& device);

// Bytes that instructions copied from one memory to another.
struct Move {
  const char* from = "";
  const char* to = "";
  int64_t bytes = 0;
};
std::vector<Move> MovesOf(const Traffic& traffic, const Device& device);

// When the cores of one kind finish.
struct Balance {
  double first_us = 0;
  double mean_us = 0;
  double last_us = 0;
};
Balance BalanceOf(const CoreTimes& times);

}  // namespace tilebench
