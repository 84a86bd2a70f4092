#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tilebench/tensor/tensor.h"

namespace tilebench {

// What one position along one axis of a sum adds to the element index of each operand.
struct TermOffset {
  // Stands for a position in the padding. Any index outside its operand reads as zero.
  static constexpr int64_t kPadding = -(int64_t{1} << 56);

  int64_t left = 0;
  int64_t right = 0;
};

// For each axis of a sum, outermost first, the offset of each of its positions. There is a term for
// every choice of one position per axis, and its operands lie at the sum of those offsets.
using TermWalk = std::vector<std::vector<TermOffset>>;

// An output as a sum of terms, in a form from which any one element can be recomputed.
struct Formula {
  enum class Kind : uint8_t {
    kProducts,  // a term is operands[0][left] * operands[1][right]
    kOperands,  // there is one axis, and its term j is operands[j][left]
  };

  Kind kind = Kind::kProducts;
  std::vector<Tensor> operands;
  std::vector<std::string> axes;  // of the sum, for messages: "batch", "k"
  // The terms of a row-major output element. Called from many threads; the extents never vary.
  std::function<TermWalk(int64_t element)> walk;

  [[nodiscard]] bool defined() const { return walk != nullptr; }
};

}  // namespace tilebench
