#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tilebench/chip/shadow/explanation.h"
#include "tilebench/chip/shadow/tape.h"
#include "tilebench/tensor/tensor.h"

// Why a recorded kernel gave wrong values. A few wrong elements and a few right ones are followed
// back to the inputs, and computed again: first in float64, which is their shadow, and then with
// one repair after another. A repair that fixes the wrong ones and keeps the right ones names the
// fault.
namespace tilebench::shadow {

// As it lies on the device.
struct TensorInfo {
  std::string name;  // that of its allocation
  DType dtype = DType::kFloat32;
  Shape shape;
};

struct Element {
  int64_t index = 0;  // the caller's
  int64_t place = 0;  // row-major, in the output's shape on the device
  std::string label;  // "y[3,17]"
  double actual = 0;
  double truth = 0;
};

struct Question {
  std::vector<TensorInfo> inputs;
  TensorInfo output;
  // Samples. If they take long to follow, only the first few are, so any prefix should be spread.
  std::vector<Element> wrong;
  std::vector<Element> right;
  // Whether the element would be right with this value, which is of the output's type.
  std::function<bool(const Element&, double)> admits;
};

// The result does not depend on the thread count, nor on how fast the host is.
Explanation Explain(const Tape& tape, const Question& question);

}  // namespace tilebench::shadow
