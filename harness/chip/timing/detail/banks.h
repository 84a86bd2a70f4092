#pragma once

#include <span>
#include <string_view>
#include <unordered_map>

#include "tilebench/chip/device/timing_constants.h"
#include "tilebench/chip/trace/event.h"

namespace tilebench::detail {

// UB's banks. A bank group serves one read and one write a cycle, and one bank cannot do both at
// once. Kernels repeat a few instructions, so answers are remembered. The keys are views of the
// operands' Regions, which must outlive this object.
class Banks {
 public:
  explicit Banks(const TimingConstants::Vector& layout) : layout_(layout) {}

  // The cycles that they take to serve all the repeats of an instruction: at least one each.
  double Cycles(std::span<const Region> operands, int64_t repeats);

 private:
  struct Answer {
    int64_t repeats = 0;
    double cycles = 0;
  };

  const TimingConstants::Vector& layout_;
  std::unordered_map<std::string_view, Answer> answers_;
};

}  // namespace tilebench::detail
