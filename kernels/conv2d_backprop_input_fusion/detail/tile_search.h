#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kernels/conv2d_backprop_input_fusion/detail/tile.h"
#include "tilebench/ops/params.h"

namespace tilebench::conv2d {

// An axis along which a kernel cuts its work, and the knob that fixes the cut.
struct TileAxis {
  int64_t Tile::*size;
  const char* knob;
  const char* help;
  std::vector<int64_t> candidates = {};  // for `tune`
  int64_t Tile::*after = nullptr;  // if set, the search grows this axis only where that is whole
};

// The axes that several kernels cut.
TileAxis ImagesAxis();
TileAxis RowsAxis();
TileAxis ColumnsAxis();
TileAxis InChannelsAxis();
TileAxis OutChannelsAxis();
TileAxis TapRowsAxis();
TileAxis TapColumnsAxis();

// What a kernel tells the search.
class TileModel {
 public:
  virtual ~TileModel() = default;

  [[nodiscard]] virtual Tile Whole() const = 0;
  // Sizes are multiples of these.
  [[nodiscard]] virtual Tile Smallest() const { return {}; }
  // The search grows one axis after another, each until the tile no longer fits.
  [[nodiscard]] virtual bool Fits(const Tile& tile) const = 0;
  // A rough time in cycles. It only ranks tiles: no reported time comes from it.
  [[nodiscard]] virtual double Cost(const Tile& tile) const = 0;
};

// The cheapest tile that fits and has the sizes that `tuning` gives, each cut to its axis.
std::optional<Tile> SearchTile(const TileModel& model, std::span<const TileAxis> axes,
                               const Tuning& tuning);
// The same sizes, with the smallest along every other axis: what to blame if nothing fits.
Tile LeastTile(const TileModel& model, std::span<const TileAxis> axes, const Tuning& tuning);

std::vector<Knob> TileKnobs(std::span<const TileAxis> axes);
Tuning TileTuning(std::span<const TileAxis> axes, const Tile& tile);

// How many tiles the busiest core works through.
int64_t TilesPerCore(int64_t tiles, int64_t blocks, int64_t cores);

}  // namespace tilebench::conv2d
