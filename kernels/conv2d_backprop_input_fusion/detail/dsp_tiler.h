#pragma once

#include <cstdint>

#include "kernels/conv2d_backprop_input_fusion/detail/dsp_tiling.h"
#include "kernels/conv2d_backprop_input_fusion/detail/tile_search.h"
#include "tilebench/ops/launch_param.h"

namespace tilebench::conv2d {

constexpr const char* kDspBuffersKnob = "buffers";
constexpr const char* kPrivateBytesKnob = "private_bytes";

// What a tile takes of a DSP core's private memory, and roughly of its time.
class DspTiler final : public TileModel {
 public:
  DspTiler(const LaunchParam& param, DspPath path);

  [[nodiscard]] Tile Whole() const override { return WholeProblem(geometry_); }
  [[nodiscard]] bool Fits(const Tile& tile) const override;
  [[nodiscard]] double Cost(const Tile& tile) const override;

  // Whether the tile keeps the rules of DspTiling.
  [[nodiscard]] bool IsLegal(const Tile& tile) const;
  [[nodiscard]] DspTiling Tiling(const Tile& tile) const;
  [[nodiscard]] int64_t buffers() const { return buffers_; }
  [[nodiscard]] int64_t capacity() const { return capacity_; }

 private:
  [[nodiscard]] bool KeepsWeights(const Tile& tile) const;
  [[nodiscard]] int64_t DyPixels(const Tile& tile) const;
  [[nodiscard]] double StepCycles(const Tile& tile) const;
  [[nodiscard]] double DmaCycles(int64_t runs, int64_t run_length) const;

  Geometry geometry_;
  DspPath path_;
  DType dtype_;
  bool resident_;
  int64_t cores_;
  int64_t blocks_;
  int64_t buffers_;
  int64_t capacity_;
};

}  // namespace tilebench::conv2d
