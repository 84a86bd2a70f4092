#pragma once

#include <cstdint>
#include <optional>

#include "kernels/conv2d_backprop_input_fusion/detail/cube_tiling.h"
#include "kernels/conv2d_backprop_input_fusion/detail/tile_search.h"
#include "tilebench/ops/launch_param.h"

namespace tilebench::conv2d {

constexpr const char* kCubeBuffersKnob = "buffers";

// What a tile takes of a cube core's memories, and roughly of its time.
class CubeTiler final : public TileModel {
 public:
  CubeTiler(const LaunchParam& param, const Geometry& geometry);

  [[nodiscard]] Tile Whole() const override { return whole_; }
  [[nodiscard]] Tile Smallest() const override;
  [[nodiscard]] bool Fits(const Tile& tile) const override { return !FirstExcess(tile); }
  [[nodiscard]] double Cost(const Tile& tile) const override;

  // A limit that a tile breaks.
  struct Excess {
    const char* what;
    int64_t needed;
    int64_t limit;
  };
  [[nodiscard]] std::optional<Excess> FirstExcess(const Tile& tile) const;
  [[nodiscard]] CubeTiling Tiling(const Tile& tile) const;
  [[nodiscard]] int64_t buffers() const { return buffers_; }

 private:
  [[nodiscard]] int64_t WindowRows(const Tile& tile) const;
  [[nodiscard]] int64_t WindowColumns(const Tile& tile) const;
  [[nodiscard]] bool KeepsWeights(const Tile& tile) const;

  const Device& device_;
  Geometry geometry_;
  Phases rows_;
  Phases columns_;
  DType dtype_;
  bool hf32_;
  Tile whole_;
  int64_t cores_;
  int64_t blocks_;
  int64_t buffers_;
};

}  // namespace tilebench::conv2d
