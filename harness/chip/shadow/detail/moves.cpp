#include "tilebench/chip/shadow/detail/moves.h"

#include <algorithm>

namespace tilebench::shadow {
namespace {

constexpr int64_t kHalfBlock = kBlockBytes / 2;

// One overload for each effect that moves bytes.
struct Backwards {
  const Step& step;
  int region;
  Position at;
  int64_t offset;

  [[nodiscard]] Moved From(const Address& address, int64_t start, int64_t bytes) const {
    return {PlaceOf(step, address, start), bytes};
  }
  // From the element that begins `start` bytes after `address`.
  [[nodiscard]] Moved FromElement(const Address& address, int64_t start, int64_t size) const {
    return From(address, start + at.byte % size, size - at.byte % size);
  }
  // From the same position in the instruction's second region.
  [[nodiscard]] Moved FromSamePosition() const {
    const Region& from = step.regions[1];
    const int64_t row = from.offset + at.plane * from.plane_pitch + at.row * from.row_pitch;
    return {{from.space, Tape::OwnerOf(step, from), row + at.byte}, from.row_bytes - at.byte};
  }

  template <typename Other>
  Source operator()(const Other& /*effect*/) const {
    return {};
  }
  Source operator()(const effect::Copied& /*effect*/) const { return FromSamePosition(); }
  Source operator()(const effect::ComparisonMoved& /*effect*/) const { return FromSamePosition(); }
  Source operator()(const effect::BiasLoaded& loaded) const {
    return SizeOf(loaded.dtype) == sizeof(float) ? FromSamePosition() : Source();
  }
  Source operator()(const effect::Tiled& tiled) const {
    return !tiled.b && tiled.to.dtype == tiled.a.dtype ? FromSamePosition() : Source();
  }
  Source operator()(const effect::Filled& filled) const {
    return Patterned{filled.value, at.byte % filled.value.bytes};
  }
  Source operator()(const effect::Generated& generated) const {
    if (!generated.value) return {};
    return Patterned{*generated.value, at.byte % generated.value->bytes};
  }

  Source operator()(const effect::CopiedPadded& copied) const {
    const auto& [transfer, padding] = copied;
    const int64_t row = at.row * transfer.from_pitch;
    const int64_t byte = at.byte - padding.left;
    if (byte >= 0 && byte < transfer.row_bytes) {
      return From(transfer.from, row + byte, transfer.row_bytes - byte);
    }
    const int64_t size = padding.element_bytes;
    if (!padding.bits) return FromElement(transfer.from, row, size);
    return Patterned{{*padding.bits, size}, at.byte % size};
  }

  Source operator()(const effect::CopiedToNz& copied) const {
    const bool dense = copied.transfer.to_pitch == kBlockBytes;
    const int64_t matrix = dense ? at.plane : 0;
    const int64_t row = dense ? at.byte / kBlockBytes : at.row;
    const int64_t byte = (dense ? at.row : at.plane) * kBlockBytes + at.byte % kBlockBytes;
    const Region& from = step.regions[1];
    if (byte >= from.row_bytes) return Patterned{};
    const int64_t start = from.offset + matrix * from.plane_pitch + row * from.row_pitch;
    return Moved{{from.space, step.program, start + byte}, kBlockBytes - byte % kBlockBytes};
  }

  Source operator()(const effect::Computed& computed) const {
    if (computed.operation.op != VectorOp::kCopy) return {};
    const int64_t lane = LaneAt(computed.walk, computed.d, offset).value();
    const int64_t start = OffsetOfLane(computed.walk, computed.a, lane) - computed.a.address.offset;
    return FromElement(computed.a.address, start, SizeOf(computed.d.dtype));
  }

  Source operator()(const effect::Shuffled& shuffled) const {
    const int64_t lane = LaneAt(shuffled.walk, shuffled.d, offset).value();
    return FromElement(shuffled.from, shuffled.positions[lane], SizeOf(shuffled.d.dtype));
  }

  Source operator()(const effect::Transposed& transposed) const {
    const BlockTransposition& blocks = *transposed.blocks;
    const int64_t size = blocks.element_bytes;
    // The last of the 16 blocks, in the last repeat, that lies here.
    int64_t element = 0;
    int64_t repeat = -1;
    for (int i = 0; i < kFractalRows; ++i) {
      const Region written = {.rows = static_cast<uint32_t>(blocks.repeats),
                              .row_bytes = kBlockBytes,
                              .offset = blocks.to[i].offset,
                              .row_pitch = blocks.to_pitch};
      const std::optional<Position> position = PositionIn(written, offset);
      if (!position || position->row < repeat) continue;
      element = i;
      repeat = position->row;
    }
    int64_t block = offset % kBlockBytes / size % kFractalRows;
    if (size == 4) {
      block += element % 2 * kFractalRows / 2;
      element /= 2;
    } else if (size == 1 && blocks.from_high_half) {
      element += kHalfBlock;
    }
    return FromElement(blocks.from[block], repeat * blocks.from_pitch + element * size, size);
  }

  Source operator()(const FractalLoad& load) const {
    const auto item_of = [](const FractalLoad::Axis& axis, int64_t position) {
      return (axis.to_pitch < 0 ? axis.count - 1 - position : position) * axis.from_pitch;
    };
    const int64_t item = item_of(load.inner, at.row) + item_of(load.outer, at.plane);
    if (!load.transposes) return From(load.from, item + at.byte, kFractalBytes - at.byte);
    // The item is a square. Its second fractal has more rows of 4-byte elements, which the source
    // has side by side; for bytes it is the other way round.
    const int64_t size = load.element_bytes;
    const int64_t per_block = kBlockBytes / size;
    int64_t row = at.byte / kBlockBytes;
    int64_t column = at.byte % kBlockBytes / size;
    if (region > 0 && size == 1) row += kFractalRows;
    if (region > 0 && size == 4) column += per_block;
    const bool is_second = size == 1 ? column >= kFractalRows : row >= per_block;
    const int64_t within = column % kFractalRows * kBlockBytes + row % per_block * size;
    return FromElement(load.from, item + (is_second ? load.from_second : 0) + within, size);
  }
};

}  // namespace

Source Moves::Unfolded(const Step& step, const Img2col& load, int64_t offset) {
  for (size_t digit = 0; unfolded_ != &step && digit < digits_.size(); ++digit) {
    std::vector<std::byte>& image = digits_[digit];
    while (std::ssize(image) < tape_.device().capacity(Space::kL1)) {
      image.push_back(static_cast<std::byte>((image.size() + 1) >> 8 * digit));
    }
    Img2col marked = load;
    marked.pad_bits = 0;
    unfolded_digits_[digit].assign(step.regions[0].end() - load.to.offset, {});
    UnfoldOnHost(marked, tape_.device(), image.data(), unfolded_digits_[digit].data());
  }
  unfolded_ = &step;
  const int64_t byte = offset - load.to.offset;
  int64_t mark = 0;
  for (size_t digit = 0; digit < digits_.size(); ++digit) {
    mark |= std::to_integer<int64_t>(unfolded_digits_[digit][byte]) << 8 * digit;
  }
  const int64_t phase = byte % load.element_bytes;
  if (mark == 0) return Patterned{{load.pad_bits, load.element_bytes}, phase};
  return Moved{PlaceOf(step, load.from, mark - 1), load.element_bytes - phase};
}

Source Moves::SourceOf(const Write& write, int64_t offset) {
  const Step& step = *write.step;
  if (const auto* load = step.EffectAs<Img2col>()) return Unfolded(step, *load, offset);
  const auto* known = std::get_if<const effect::Effect*>(&step.what);
  if (known == nullptr) return {};
  return std::visit(Backwards{step, write.region, write.position, offset}, **known);
}

}  // namespace tilebench::shadow
