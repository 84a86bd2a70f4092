#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "tilebench/chip/device/device.h"
#include "tilebench/chip/shadow/tape.h"
#include "tilebench/tensor/generate.h"

namespace tilebench::shadow {

// For tests: a recorded launch of a lambda, which reads random values from x and writes y.
class Recording {
 public:
  Recording(DType dtype, const Shape& shape, int64_t budget = Tape::kDefaultBudget)
      : x(Generate("x", dtype, shape, {})),
        tape(budget),
        arena_({{.name = "x", .bytes = x.bytes()},
                {.name = "y", .role = Allocation::Role::kOutput, .bytes = kOutputBytes}}) {}

  void Run(const std::function<void()>& kernel, LaunchConfig config = {}) {
    std::copy_n(x.data(), x.bytes(), arena_.base() + X().offset);
    std::fill_n(arena_.base() + Y().offset, kOutputBytes, std::byte{kPoisonByte});
    config.recorder = &tape;
    tape.OnStart(device_, arena_);
    const Trace trace = LaunchKernel(device_, arena_, config, kernel).value().trace;
    EXPECT_TRUE(trace.completed) << trace.findings.at(0).message;
  }

  // So many bytes into each.
  [[nodiscard]] Address X(int64_t bytes = 0) const {
    return {.offset = arena_.allocations()[0].offset + bytes};
  }
  [[nodiscard]] Address Y(int64_t bytes = 0) const {
    return {.offset = arena_.allocations()[1].offset + bytes};
  }
  [[nodiscard]] double Output(DType dtype, int64_t index) const {
    return Load(dtype, arena_.base() + Y(index * SizeOf(dtype)).offset);
  }

  Tensor x;
  Tape tape;

 private:
  static constexpr int64_t kOutputBytes = 1 << 16;

  Device device_ = LoadDevice("ascend910b2");
  Arena arena_;
};

inline Address Ub(int slot) { return {Space::kUb, slot * int64_t{16 << 10}}; }

}  // namespace tilebench::shadow
