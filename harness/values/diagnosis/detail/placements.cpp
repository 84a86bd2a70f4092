#include "tilebench/values/diagnosis/detail/placements.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <set>

#include "tilebench/base/arithmetic.h"
#include "tilebench/values/diagnosis/locate.h"

namespace tilebench::diagnosis {
namespace {

constexpr size_t kMostPermutedAxes = 6;
constexpr int64_t kAlignedBytes = 32;  // of a row in local memory
constexpr const char* kOrderAdvice =
    "Check which layout each side assumes, and convert between them.";
constexpr const char* kPitchAdvice =
    "Give each buffer its own row pitch: rows in local memory are padded to 32 bytes, and rows in "
    "global memory are not.";

Shape StridesOf(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (int axis = std::ssize(shape) - 2; axis >= 0; --axis) {
    strides[axis] = strides[axis + 1] * shape[axis + 1];
  }
  return strides;
}

// The axes longer than 1, since moving the others changes nothing.
std::vector<int64_t> LongAxes(const Shape& shape) {
  std::vector<int64_t> axes;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] > 1) axes.push_back(axis);
  }
  return axes;
}

void AddFlips(const Shape& shape, const std::vector<std::string>& names,
              std::vector<Placement>& placements) {
  const std::vector<int64_t> axes = LongAxes(shape);
  if (axes.size() > kMostPermutedAxes) return;
  for (unsigned set = 1; set < 1U << axes.size(); ++set) {
    std::vector<int64_t> flipped;
    std::string along;
    for (size_t i = 0; i < axes.size(); ++i) {
      if ((set >> i & 1) == 0) continue;
      flipped.push_back(axes[i]);
      along += (along.empty() ? "" : " and ") + AxisName(names, axes[i]);
    }
    placements.push_back(
        {Cause::kLayout, "is flipped along " + along,
         "Reverse the order along those axes, or stop reversing it.",
         [shape, flipped, strides = StridesOf(shape)](int64_t index) {
           for (const int64_t axis : flipped) {
             index += (shape[axis] - 1 - 2 * (index / strides[axis] % shape[axis])) * strides[axis];
           }
           return index;
         }});
  }
}

void AddStuckAxes(const Shape& shape, const std::vector<std::string>& names,
                  std::vector<Placement>& placements) {
  for (const int64_t axis : LongAxes(shape)) {
    placements.push_back({Cause::kLayout, "never moves past index 0 of " + AxisName(names, axis),
                          "Check that the loop over that axis adds its stride to the offset.",
                          [extent = shape[axis], stride = StridesOf(shape)[axis]](int64_t index) {
                            return index - index / stride % extent * stride;
                          }});
  }
}

// One dimension of a layout in memory: it takes `extent` steps of `step` along an axis.
struct Piece {
  int64_t axis;
  int64_t step;
  int64_t extent;
};

using Coordinate = std::array<int64_t, kMostPermutedAxes>;

// A tensor's elements in a layout that is made of pieces, outermost first.
class Arrangement {
 public:
  Arrangement(const Shape& shape, std::vector<Piece> pieces)
      : shape_(shape),
        strides_(StridesOf(shape)),
        size_(ElementCount(shape)),
        pieces_(std::move(pieces)) {}

  // The row-major index of the element at `place`; -1 for padding.
  [[nodiscard]] int64_t IndexAt(int64_t place) const {
    Coordinate coordinate{};
    int64_t index = 0;
    for (auto piece = pieces_.rbegin(); piece != pieces_.rend(); ++piece) {
      const int64_t distance = place % piece->extent * piece->step;
      place /= piece->extent;
      coordinate[piece->axis] += distance;
      if (coordinate[piece->axis] >= shape_[piece->axis]) return -1;
      index += distance * strides_[piece->axis];
    }
    return index;
  }

  // The inverse; -1 for a place past the end of the row-major tensor.
  [[nodiscard]] int64_t PlaceOf(int64_t index) const {
    Coordinate coordinate{};
    for (size_t axis = shape_.size() - 1; axis > 0; index /= shape_[axis--]) {
      coordinate[axis] = index % shape_[axis];
    }
    coordinate[0] = index;
    int64_t place = 0;
    for (const auto& [axis, step, extent] : pieces_) {
      const bool whole = step == 1 && extent >= shape_[axis];  // which spares two divisions
      place = place * extent + (whole ? coordinate[axis] : coordinate[axis] / step % extent);
    }
    return place < size_ ? place : -1;
  }

 private:
  Shape shape_;
  Shape strides_;
  int64_t size_;
  std::vector<Piece> pieces_;
};

// Both ways round: the data is in this layout and taken for plain, or plain and taken for this.
void AddArrangement(const Shape& shape, const std::vector<Piece>& pieces, const std::string& name,
                    std::vector<Placement>& placements) {
  const Arrangement arrangement(shape, pieces);
  placements.push_back({Cause::kLayout, fmt::format("is stored {} but read as row-major", name),
                        kOrderAdvice, [=](int64_t place) { return arrangement.IndexAt(place); }});
  placements.push_back({Cause::kLayout, fmt::format("is row-major but read as if stored {}", name),
                        kOrderAdvice, [=](int64_t index) { return arrangement.PlaceOf(index); }});
}

// A swap of two axes, or one of the last or the second moved to the other's place.
bool IsLikelyOrder(const std::vector<int64_t>& order) {
  int moved = 0;
  for (size_t i = 0; i < order.size(); ++i) moved += order[i] != static_cast<int64_t>(i);
  std::vector<int64_t> forth = order;
  std::vector<int64_t> back = order;
  std::rotate(forth.begin() + 1, forth.begin() + 2, forth.end());
  std::rotate(back.begin() + 1, back.end() - 1, back.end());
  return moved == 2 || std::ranges::is_sorted(forth) || std::ranges::is_sorted(back);
}

void AddPermutations(const Shape& shape, Breadth breadth, std::vector<Placement>& placements) {
  std::vector<int64_t> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::set<std::vector<int64_t>> seen = {LongAxes(shape)};
  while (std::ranges::next_permutation(order).found) {
    if (breadth == Breadth::kLikeliest && !IsLikelyOrder(order)) continue;
    std::vector<Piece> pieces;
    std::vector<int64_t> long_order;
    for (const int64_t axis : order) {
      if (shape[axis] == 1) continue;
      pieces.push_back({axis, 1, shape[axis]});
      long_order.push_back(axis);
    }
    if (seen.insert(long_order).second) {
      AddArrangement(shape, pieces, "with its axes in the order " + FormatShape(order), placements);
    }
  }
}

void AddBlockedLayouts(const Shape& shape, DType dtype, std::vector<Placement>& placements) {
  const auto whole = [&](int64_t axis) { return Piece{axis, 1, shape[axis]}; };
  const auto outer = [&](int64_t axis, int64_t block) {
    return Piece{axis, block, CeilDiv(shape[axis], block)};
  };
  for (const int64_t c0 : std::set<int64_t>{16, kAlignedBytes / SizeOf(dtype)}) {
    const auto add = [&](const char* name, const std::vector<Piece>& pieces) {
      AddArrangement(shape, pieces, fmt::format("as {} with C0 = {}", name, c0), placements);
    };
    if (shape.size() == 2) {
      add("FRACTAL_NZ", {outer(1, c0), outer(0, 16), {0, 1, 16}, {1, 1, c0}});
    } else if (shape.size() == 4) {
      add("NC1HWC0 (of NCHW)", {whole(0), outer(1, c0), whole(2), whole(3), {1, 1, c0}});
      add("NC1HWC0 (of NHWC)", {whole(0), outer(3, c0), whole(1), whole(2), {3, 1, c0}});
    } else if (shape.size() == 5) {
      add("NDC1HWC0", {whole(0), whole(2), outer(1, c0), whole(3), whole(4), {1, 1, c0}});
      add("FRACTAL_Z_3D",
          {whole(2), outer(1, c0), whole(3), whole(4), outer(0, 16), {0, 1, 16}, {1, 1, c0}});
    }
  }
}

// Each whole tile of `tall` by `wide` elements, in matrices of `rows` by `columns`, holds its own
// elements column by column.
Placement TransposedTiles(int64_t rows, int64_t columns, int64_t tall, int64_t wide,
                          std::string mistake) {
  return {Cause::kLayout, std::move(mistake),
          "Check each tile's transpose: the flag of its load, or a Transpose too many or too few.",
          [=](int64_t index) {
            const int64_t row = index / columns % rows;
            const int64_t column = index % columns;
            if (row >= RoundDown(rows, tall) || column >= RoundDown(columns, wide)) return index;
            const int64_t place = row % tall * wide + column % wide;
            return index + (place % tall - row % tall) * columns + place / tall - column % wide;
          }};
}

void AddTransposedTiles(const Shape& shape, std::vector<Placement>& placements) {
  constexpr int64_t kFractal = 16;
  constexpr int64_t kLargestTile = 256;
  const int64_t size = ElementCount(shape);
  const int64_t rows = shape.size() < 2 ? 1 : shape[shape.size() - 2];
  const int64_t columns = shape.empty() ? 1 : shape.back();
  for (int64_t tall = 2; tall <= std::min(rows, kLargestTile); tall *= 2) {
    for (int64_t wide = 2; wide <= std::min(columns, kLargestTile); wide *= 2) {
      if (tall != wide && std::min(tall, wide) < kFractal / 2) continue;
      placements.push_back(TransposedTiles(
          rows, columns, tall, wide, fmt::format("has its {}x{} tiles transposed", tall, wide)));
    }
    // The other half of a transpose: the tiles change places, and each stays as it is.
    const int64_t across = columns / tall;
    const int64_t down = rows / tall;
    if (tall < kFractal / 2 || rows % tall != 0 || columns % tall != 0) continue;
    if (std::min(across, down) < 2) continue;
    placements.push_back(
        {Cause::kLayout, fmt::format("has its {0}x{0} tiles in transposed order", tall),
         "Check which of a tile's two indices is multiplied by which stride.", [=](int64_t index) {
           const int64_t tile_row = index / columns % rows / tall;
           const int64_t tile_column = index % columns / tall;
           const int64_t tile = tile_row * across + tile_column;
           return index + ((tile % down - tile_row) * columns + tile / down - tile_column) * tall;
         }});
  }
  if (size >= kFractal * kFractal && size % kFractal == 0) {
    placements.push_back(
        TransposedTiles(size / kFractal, kFractal, kFractal, kFractal,
                        "has each run of 256 elements transposed as a 16x16 tile"));
  }
}

// Rows of `width` elements are laid down `written` apart, and picked up `read` apart.
Placement Pitched(int64_t size, int64_t width, int64_t written, int64_t read) {
  return {Cause::kRowPitch,
          fmt::format(
              "has rows of {} elements that are written at a pitch of {} and read at a pitch of {}",
              width, written, read),
          kPitchAdvice, [=](int64_t index) {
            const int64_t place = index / width * read + index % width;
            const int64_t row = std::min(place / written, size / width - 1);
            const int64_t column = place - row * written;
            return column < width ? row * width + column : -1;
          }};
}

void AddPitches(const Shape& shape, DType dtype, Breadth breadth,
                std::vector<Placement>& placements) {
  const int64_t size = ElementCount(shape);
  std::set<int64_t> widths;
  for (const int64_t stride : StridesOf(shape)) {
    if (stride > 1 && stride < size) widths.insert(stride);
  }
  if (breadth == Breadth::kLikeliest && widths.size() > 2) {
    widths.erase(std::next(widths.begin(), 2), widths.end());
  }
  for (const int64_t width : widths) {
    std::set<int64_t> aligned = {RoundUp(width, kAlignedBytes / SizeOf(dtype)), RoundUp(width, 16)};
    std::set<int64_t> pitches = {width - 1, width + 1};
    if (breadth == Breadth::kAll) {
      for (int64_t unit = 2; unit <= 512; unit *= 2) {
        aligned.insert(RoundUp(width, unit));
        pitches.insert({RoundDown(width, unit), width + unit});
      }
      for (int64_t change = -32; change <= 32; ++change) pitches.insert(width + change);
      pitches.insert({2 * width, width / 2});
    }
    pitches.insert(aligned.begin(), aligned.end());
    for (const int64_t pitch : pitches) {
      if (pitch <= 0 || pitch == width) continue;
      placements.push_back(Pitched(size, width, pitch, width));
      placements.push_back(Pitched(size, width, width, pitch));
    }
    for (const int64_t written : aligned) {
      for (const int64_t read : aligned) {
        if (written != read && std::min(written, read) != width) {
          placements.push_back(Pitched(size, width, written, read));
        }
      }
    }
  }
}

}  // namespace

std::vector<Placement> PlacementsOf(const Shape& shape, DType dtype,
                                    const std::vector<std::string>& axes, Breadth breadth) {
  std::vector<Placement> placements;
  if (breadth == Breadth::kAll) AddFlips(shape, axes, placements);
  if (shape.size() >= 2 && shape.size() <= kMostPermutedAxes) {
    AddPermutations(shape, breadth, placements);
  }
  AddPitches(shape, dtype, breadth, placements);
  AddBlockedLayouts(shape, dtype, placements);
  if (breadth == Breadth::kAll) AddTransposedTiles(shape, placements);
  if (LongAxes(shape).size() > 1) AddStuckAxes(shape, axes, placements);
  return placements;
}

std::vector<Placement> ShiftsOf(const Shape& shape, const std::vector<std::string>& axes) {
  std::vector<Placement> placements;
  for (const int64_t axis : LongAxes(shape)) {
    for (const int64_t shift : {1, -1, 2, -2}) {
      placements.push_back(
          {Cause::kGeometry,
           fmt::format("is shifted by {:+} along {}", shift, AxisName(axes, axis)),
           "Check the padding, and each tile's first position.",
           [shift, extent = shape[axis], stride = StridesOf(shape)[axis]](int64_t index) {
             const int64_t from = index / stride % extent - shift;
             return from >= 0 && from < extent ? index - shift * stride : -1;
           }});
    }
  }
  return placements;
}

Placement DeviceLayoutAsPlain(const Shape& shape, const Layout& layout) {
  const int64_t size = ElementCount(shape);
  auto sources = std::make_shared<std::vector<int64_t>>(size, -1);
  for (int64_t index = 0; index < size; ++index) {
    const int64_t place = DeviceIndex(index, shape, layout);
    if (place < size) (*sources)[place] = index;
  }
  return {Cause::kLayout,
          fmt::format("is in the device's layout, {}, but read as row-major", Name(layout.format)),
          fmt::format("Convert it, or describe the file with --layout {}.", Name(layout.format)),
          [sources](int64_t place) { return (*sources)[place]; }};
}

}  // namespace tilebench::diagnosis
