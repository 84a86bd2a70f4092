#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "graph/types.h"

// What an operator's host code learns of a tensor. NOLINTBEGIN(readability-identifier-naming)
namespace gert {

class Shape {
 public:
  static constexpr size_t kMaxDimNum = 25;
  static constexpr int64_t kInvalidDimValue = INT64_MIN;

  Shape() = default;
  Shape(std::initializer_list<int64_t> extents) {
    for (const int64_t extent : extents) AppendDim(extent);
  }

  [[nodiscard]] size_t GetDimNum() const { return rank_; }
  [[nodiscard]] bool IsScalar() const { return rank_ == 0; }
  [[nodiscard]] int64_t GetDim(size_t axis) const {
    return axis < kMaxDimNum ? extents_[axis] : kInvalidDimValue;
  }
  // 1 for a scalar; kInvalidDimValue if it overflows.
  [[nodiscard]] int64_t GetShapeSize() const;

  void SetDimNum(size_t rank) { rank_ = std::min(rank, kMaxDimNum); }
  void SetScalar() { rank_ = 0; }
  void SetDim(size_t axis, int64_t extent) {
    if (axis < kMaxDimNum) extents_[axis] = extent;
  }
  Shape& AppendDim(int64_t extent) {
    if (rank_ < kMaxDimNum) extents_[rank_++] = extent;
    return *this;
  }

  const int64_t& operator[](size_t axis) const { return extents_[axis]; }
  int64_t& operator[](size_t axis) { return extents_[axis]; }
  bool operator==(const Shape& other) const {
    return std::equal(extents_, extents_ + rank_, other.extents_, other.extents_ + other.rank_);
  }
  bool operator!=(const Shape& other) const { return !(*this == other); }

 private:
  size_t rank_ = 0;
  int64_t extents_[kMaxDimNum] = {};
};

// A shape as the user gave it, and as it lies on the device.
class StorageShape {
 public:
  StorageShape() = default;
  StorageShape(std::initializer_list<int64_t> origin, std::initializer_list<int64_t> storage)
      : origin_(origin), storage_(storage) {}

  [[nodiscard]] const Shape& GetShape() const { return origin_; }
  [[nodiscard]] const Shape& GetOriginShape() const { return origin_; }
  [[nodiscard]] const Shape& GetStorageShape() const { return storage_; }
  Shape& MutableShape() { return origin_; }
  Shape& MutableOriginShape() { return origin_; }
  Shape& MutableStorageShape() { return storage_; }

  bool operator==(const StorageShape& other) const {
    return origin_ == other.origin_ && storage_ == other.storage_;
  }
  bool operator!=(const StorageShape& other) const { return !(*this == other); }

 private:
  Shape origin_;
  Shape storage_;
};

struct StorageFormat {
  ge::Format origin = ge::FORMAT_ND;
  ge::Format storage = ge::FORMAT_ND;

  [[nodiscard]] ge::Format GetOriginFormat() const { return origin; }
  [[nodiscard]] ge::Format GetStorageFormat() const { return storage; }
};

struct CompileTimeTensorDesc {
  ge::DataType type = ge::DT_UNDEFINED;
  StorageFormat format;

  [[nodiscard]] ge::DataType GetDataType() const { return type; }
  [[nodiscard]] const StorageFormat& GetFormat() const { return format; }
  [[nodiscard]] ge::Format GetOriginFormat() const { return format.origin; }
  [[nodiscard]] ge::Format GetStorageFormat() const { return format.storage; }
};

struct Tensor : CompileTimeTensorDesc {
  StorageShape shape;
  // Empty unless the operator has declared that it depends on this input's values.
  std::vector<uint8_t> bytes;

  [[nodiscard]] const StorageShape& GetShape() const { return shape; }
  [[nodiscard]] const Shape& GetOriginShape() const { return shape.GetOriginShape(); }
  [[nodiscard]] const Shape& GetStorageShape() const { return shape.GetStorageShape(); }
  [[nodiscard]] int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
  [[nodiscard]] size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), type); }
  [[nodiscard]] const void* GetAddr() const { return bytes.empty() ? nullptr : bytes.data(); }
  template <typename T>
  [[nodiscard]] const T* GetData() const {
    return static_cast<const T*>(GetAddr());
  }
};

// Every shape is known here, so code that infers ranges has only to compile.
template <typename T>
class Range {
 public:
  Range() = default;
  Range(T* min, T* max) : min_(min), max_(max) {}

  [[nodiscard]] T* GetMin() const { return min_; }
  [[nodiscard]] T* GetMax() const { return max_; }
  void SetMin(T* min) { min_ = min; }
  void SetMax(T* max) { max_ = max; }

 private:
  T* min_ = nullptr;
  T* max_ = nullptr;
};
using TensorRange = Range<Tensor>;

}  // namespace gert
// NOLINTEND(readability-identifier-naming)
