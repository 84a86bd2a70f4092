#pragma once

#include <cstdint>
#include <vector>

#include "graph/types.h"

namespace ge {

// The shape that the library's tilers take.
class Shape {
 public:
  Shape() = default;
  explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

  [[nodiscard]] std::vector<int64_t> GetDims() const { return dims_; }
  [[nodiscard]] size_t GetDimNum() const { return dims_.size(); }
  [[nodiscard]] int64_t GetDim(size_t index) const {
    return index < dims_.size() ? dims_[index] : 0;
  }
  graphStatus SetDim(size_t index, int64_t value) {
    if (index >= dims_.size()) return GRAPH_FAILED;
    dims_[index] = value;
    return GRAPH_SUCCESS;
  }
  // 0 without dimensions, and -1 if one is unknown.
  [[nodiscard]] int64_t GetShapeSize() const {
    int64_t size = dims_.empty() ? 0 : 1;
    for (const int64_t dim : dims_) {
      if (dim < 0) return UNKNOWN_DIM;
      size *= dim;
    }
    return size;
  }

 private:
  std::vector<int64_t> dims_;
};

}  // namespace ge

namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
}  // namespace AscendC
