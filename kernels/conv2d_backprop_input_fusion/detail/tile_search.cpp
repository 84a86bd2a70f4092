#include "kernels/conv2d_backprop_input_fusion/detail/tile_search.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace tilebench::conv2d {
namespace {

constexpr int64_t kLargestTileSize = 65536;

// Sizes about a factor of 1.4 apart: powers of two, which suit lanes and fractals, and the sizes
// that cut the axis into nearly equal pieces.
std::vector<int64_t> SizesToTry(int64_t extent, int64_t unit) {
  std::vector<int64_t> sizes;
  for (int64_t size = unit; size < kLargestTileSize; size *= 2) {
    sizes.push_back(std::min(size, extent));
    sizes.push_back(RoundUp(CeilDiv(extent, CeilDiv(extent, size + size / 2)), unit));
  }
  std::ranges::sort(sizes);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  return sizes;
}

// Tries every combination of sizes, growing one axis after another from the smallest tile.
class ExhaustiveSearch {
 public:
  ExhaustiveSearch(const TileModel& model, std::span<const TileAxis> axes, const Tuning& tuning)
      : model_(model), axes_(axes) {
    const Tile given = LeastTile(model, axes, tuning);
    for (const TileAxis& axis : axes) {
      sizes_.push_back(tuning.contains(axis.knob)
                           ? std::vector{given.*axis.size}
                           : SizesToTry(model.Whole().*axis.size, model.Smallest().*axis.size));
    }
    if (model.Fits(model.Smallest())) Grow(model.Smallest(), 0);
  }

  [[nodiscard]] const std::optional<Tile>& best() const { return best_; }

 private:
  // Takes a tile that fits.
  void Grow(Tile tile, size_t axis) {
    if (axis == axes_.size()) return Consider(tile);
    const auto after = axes_[axis].after;
    const bool grows = after == nullptr || tile.*after == model_.Whole().*after;
    for (const int64_t size : sizes_[axis]) {
      const bool changed = std::exchange(tile.*axes_[axis].size, size) != size;
      if (changed && !model_.Fits(tile)) break;
      Grow(tile, axis + 1);
      if (!grows) break;
    }
  }

  void Consider(const Tile& tile) {
    if (const double cost = model_.Cost(tile); cost < best_cost_) {
      best_cost_ = cost;
      best_ = tile;
    }
  }

  const TileModel& model_;
  std::span<const TileAxis> axes_;
  std::vector<std::vector<int64_t>> sizes_;  // per axis, rising
  std::optional<Tile> best_;
  double best_cost_ = std::numeric_limits<double>::infinity();
};

}  // namespace

TileAxis ImagesAxis() { return {&Tile::images, "tile_n", "images in a tile", {}, &Tile::rows}; }
TileAxis RowsAxis() {
  return {&Tile::rows, "tile_h", "rows of dx in a tile", {1, 2, 4, 8, 16, 32}};
}
TileAxis ColumnsAxis() {
  return {&Tile::columns, "tile_w", "columns of dx in a tile", {8, 16, 32, 64, 128}};
}
TileAxis InChannelsAxis() {
  return {&Tile::in_channels, "tile_ci", "channels of dx in a tile", {32, 64, 128, 256}};
}
TileAxis OutChannelsAxis() {
  return {&Tile::out_channels, "tile_co", "channels of dy in one step", {32, 64, 128, 256}};
}
TileAxis TapRowsAxis() { return {&Tile::tap_rows, "tile_kh", "rows of taps in one step"}; }
TileAxis TapColumnsAxis() { return {&Tile::tap_columns, "tile_kw", "columns of taps in one step"}; }

std::optional<Tile> SearchTile(const TileModel& model, std::span<const TileAxis> axes,
                               const Tuning& tuning) {
  return ExhaustiveSearch(model, axes, tuning).best();
}

Tile LeastTile(const TileModel& model, std::span<const TileAxis> axes, const Tuning& tuning) {
  Tile tile = model.Smallest();
  for (const TileAxis& axis : axes) {
    int64_t& size = tile.*axis.size;
    size = std::min(RoundUp(tuning.Get(axis.knob, size), size), model.Whole().*axis.size);
  }
  return tile;
}

std::vector<Knob> TileKnobs(std::span<const TileAxis> axes) {
  std::vector<Knob> knobs;
  for (const TileAxis& axis : axes) {
    knobs.push_back({axis.knob, axis.help, 1, kLargestTileSize, axis.candidates});
  }
  return knobs;
}

Tuning TileTuning(std::span<const TileAxis> axes, const Tile& tile) {
  Tuning tuning;
  for (const TileAxis& axis : axes) tuning[axis.knob] = tile.*axis.size;
  return tuning;
}

int64_t TilesPerCore(int64_t tiles, int64_t blocks, int64_t cores) {
  return CeilDiv(tiles, blocks) * CeilDiv(std::min(blocks, tiles), cores);
}

}  // namespace tilebench::conv2d
