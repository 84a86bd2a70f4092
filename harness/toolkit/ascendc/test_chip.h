#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "kernel_operator.h"
#include "tilebench/chip/emulator/launch.h"

namespace tilebench {

// For tests: a chip with three tensors of 1 MiB and two of 25 floats in GM, on which a lambda runs
// as a kernel.
class TestChip {
 public:
  static constexpr int64_t kTensorBytes = 1 << 20;

  explicit TestChip(const std::string& name = "ascend910b2") : device(LoadDevice(name)) {}

  // From the host, or from a kernel that reads or writes behind the trace's back.
  template <typename T>
  [[nodiscard]] T* Host(int tensor) const {
    return reinterpret_cast<T*>(arena.base() + arena.allocations()[tensor].offset);
  }
  template <typename T>
  [[nodiscard]] AscendC::GlobalTensor<T> Global(int tensor) const {
    AscendC::GlobalTensor<T> global;
    global.SetGlobalBuffer(Host<T>(tensor));
    return global;
  }

  Trace Run(const std::function<void()>& kernel, const LaunchConfig& config = {}) {
    LaunchResult result = LaunchKernel(device, arena, config, kernel).value();
    printed = result.printed;
    return result.trace;
  }
  // "kind: message" of the first finding, or "".
  std::string FirstFinding(const std::function<void()>& kernel, const LaunchConfig& config = {}) {
    const std::vector<Finding> findings = Run(kernel, config).findings;
    if (findings.empty()) return "";
    return std::string(Name(findings[0].kind)) + ": " + findings[0].message;
  }

  Device device;
  Arena arena{{{.name = "a", .bytes = kTensorBytes},
               {.name = "b", .bytes = kTensorBytes},
               {.name = "c", .bytes = kTensorBytes},
               {.name = "input", .bytes = 100, .read_only = true},
               {.name = "output", .bytes = 100}}};
  std::string printed;
};

constexpr int kSlotBytes = 16 << 10;

inline void OnVectorCore(const std::function<void()>& kernel) {
  EXPECT_EQ(TestChip().FirstFinding(kernel), "");
}

// The kernel under a TPipe that has handed out the first ten slots, and leaves the rest as scratch.
inline std::function<void()> WithPipe(const std::function<void()>& kernel) {
  return [=] {
    AscendC::TPipe pipe;
    AscendC::TBuf<> slots;
    pipe.InitBuffer(slots, 10 * kSlotBytes);
    kernel();
  };
}

inline void OnCoreWithPipe(const std::function<void()>& kernel) { OnVectorCore(WithPipe(kernel)); }

// In a kernel: a tensor in slot number `slot` of UB, which starts with these values.
template <typename T>
AscendC::LocalTensor<T> UbTensor(int slot, const std::vector<double>& values = {}) {
  const AscendC::LocalTensor<T> tensor(AscendC::TPosition::VECCALC, slot * kSlotBytes,
                                       kSlotBytes / sizeof(T));
  for (size_t i = 0; i < values.size(); ++i) tensor.SetValue(i, values[i]);
  return tensor;
}

template <typename T>
std::vector<double> ValuesOf(const AscendC::LocalTensor<T>& tensor, int count) {
  std::vector<double> values(count);
  for (int i = 0; i < count; ++i) values[i] = static_cast<double>(tensor.GetValue(i));
  return values;
}

inline std::vector<double> Ramp(int count, double first = 0, double step = 1) {
  std::vector<double> values(count);
  for (int i = 0; i < count; ++i) values[i] = first + step * i;
  return values;
}

}  // namespace tilebench
