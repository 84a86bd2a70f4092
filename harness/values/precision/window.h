#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tilebench/values/precision/hypothesis.h"

// For operators that slide a window over an image: its geometry, and the ways to get that wrong.
namespace tilebench {

struct WindowAxis {
  std::string name;  // "height"
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;
  int64_t pad_after = 0;
  bool flipped = false;
  bool unchecked = false;  // the padding is not zeros, but whatever lies there in memory

  // Where in the unpadded image this tap lies when the window is at this step.
  [[nodiscard]] int64_t Position(int64_t step, int64_t tap) const {
    return step * stride + (flipped ? taps - 1 - tap : tap) * dilation - pad_before;
  }
  bool operator==(const WindowAxis&) const = default;
};

using Window = std::vector<WindowAxis>;

// `padding` holds the pads before and after each axis in turn.
Window MakeWindow(const std::vector<std::string>& names, const std::vector<int64_t>& taps,
                  const std::vector<int64_t>& stride, const std::vector<int64_t>& dilation,
                  const std::vector<int64_t>& padding);

// A flipped window, unchecked bounds, and a padding, stride or dilation that is off by one, ignored
// or taken from the wrong place, along every set of axes. `formula_with` gives the operator's sum
// for a window.
std::vector<Hypothesis> WindowHypotheses(const Window& window,
                                         const std::function<Formula(const Window&)>& formula_with);

}  // namespace tilebench
