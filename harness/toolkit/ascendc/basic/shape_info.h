#pragma once

#include <compare>
#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/data_format.h"

namespace AscendC {

constexpr int32_t K_MAX_DIM = 8;

// A label that a tensor carries. No instruction reads it.
struct ShapeInfo {
  constexpr ShapeInfo() = default;
  constexpr ShapeInfo(uint8_t rank, const uint32_t* sizes, uint8_t original_rank,
                      const uint32_t* original_sizes, DataFormat format)
      : shapeDim(rank), originalShapeDim(original_rank), dataFormat(format) {
    for (int i = 0; i < K_MAX_DIM; ++i) {
      if (i < rank) shape[i] = sizes[i];
      if (i < original_rank) originalShape[i] = original_sizes[i];
    }
  }
  constexpr ShapeInfo(uint8_t rank, const uint32_t* sizes, DataFormat format = DataFormat::ND)
      : ShapeInfo(rank, sizes, rank, sizes, format) {}
  auto operator<=>(const ShapeInfo&) const = default;

  uint8_t shapeDim = 0;
  uint8_t originalShapeDim = 0;
  uint32_t shape[K_MAX_DIM] = {};
  uint32_t originalShape[K_MAX_DIM] = {};
  DataFormat dataFormat = DataFormat::ND;
};

constexpr int64_t GetShapeSize(const ShapeInfo& info) {
  int64_t size = 1;
  for (int i = 0; i < info.shapeDim && i < K_MAX_DIM; ++i) size *= info.shape[i];
  return size;
}

// The base of both kinds of tensor. In our own namespace, it would let argument-dependent look-up
// find our functions from users' calls.
class ShapeHolder {
 public:
  void SetShapeInfo(const ShapeInfo& shape);
  [[nodiscard]] ShapeInfo GetShapeInfo() const { return shape_ != nullptr ? *shape_ : ShapeInfo(); }

 private:
  const ShapeInfo* shape_ = nullptr;  // the program keeps it
};

}  // namespace AscendC
