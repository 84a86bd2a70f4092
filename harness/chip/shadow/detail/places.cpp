#include "tilebench/chip/shadow/detail/places.h"

#include <algorithm>

#include "tilebench/base/arithmetic.h"

namespace tilebench::shadow {
namespace {

constexpr int64_t kPageBytes = 1024;

// The last of `count` items, `pitch` apart, that begins at or before `offset`.
int64_t LastFrom(int64_t offset, int64_t pitch, int64_t count) {
  return count <= 1 || pitch == 0 ? count - 1 : std::min(count - 1, offset / pitch);
}

int64_t RepeatPitch(const effect::Walk& walk, const VectorOperand& operand) {
  return operand.repeat_stride == VectorOperand::kPacked ? walk.per_repeat * SizeOf(operand.dtype)
                                                         : operand.repeat_stride * kBlockBytes;
}

bool IsInMemoryOf(const Step& step, const Region& region, const Place& place) {
  if (IsGlobal(place.space)) return IsGlobal(region.space);
  return region.space == place.space && Tape::OwnerOf(step, region) == place.program;
}

// A region spans the holes in its instruction's mask.
bool Skips(const Step& step, int64_t offset, const Position& position) {
  const auto* known = std::get_if<const effect::Effect*>(&step.what);
  if (known == nullptr) return false;
  return std::visit(
      [&]<typename Kind>(const Kind& effect) {
        if constexpr (requires { LaneAt(effect.walk, effect.d, offset); }) {
          return !LaneAt(effect.walk, effect.d, offset);
        } else if constexpr (std::is_same_v<Kind, effect::Reduced>) {
          const int64_t first = GroupAt(effect, position) * effect.group;
          return !effect.fills && !AnyIsActive(effect.walk, first, effect.group);
        } else if constexpr (std::is_same_v<Kind, effect::Transposed>) {
          const bool is_high = offset % kBlockBytes >= kBlockBytes / 2;
          return effect.blocks->element_bytes == 1 && is_high != effect.blocks->to_high_half;
        } else {
          return false;
        }
      },
      **known);
}

}  // namespace

std::optional<Position> PositionIn(const Region& region, int64_t offset) {
  offset -= region.offset;
  if (offset < 0 || region.bytes() == 0) return {};
  const int64_t plane_span = (region.rows - 1) * region.row_pitch + region.row_bytes;
  for (int64_t plane = LastFrom(offset, region.plane_pitch, region.planes); plane >= 0; --plane) {
    const int64_t within = offset - plane * region.plane_pitch;
    if (within >= plane_span) break;
    const int64_t row = LastFrom(within, region.row_pitch, region.rows);
    const int64_t byte = within - row * region.row_pitch;
    if (byte < region.row_bytes) return {{plane, row, byte}};
  }
  return {};
}

bool Covers(const Step& step, const Region& region, const Place& place) {
  return IsInMemoryOf(step, region, place) && PositionIn(region, place.offset);
}

int64_t RepeatsOf(const effect::Walk& walk) {
  return walk.lanes.count ? CeilDiv(*walk.lanes.count, walk.per_repeat) : walk.lanes.repeats;
}

bool IsActive(const effect::Walk& walk, int64_t lane) {
  if (walk.lanes.count) return lane < *walk.lanes.count;
  const int64_t bit = lane & (walk.per_repeat - 1);
  return lane < walk.lanes.repeats * walk.per_repeat &&
         (walk.lanes.mask[bit / 64] >> bit % 64 & 1) != 0;
}

bool AnyIsActive(const effect::Walk& walk, int64_t first, int64_t count) {
  for (int64_t lane = first; lane < first + count; ++lane) {
    if (IsActive(walk, lane)) return true;
  }
  return false;
}

effect::Walk WithAllLanes(const effect::Walk& walk, const VectorOperand& d) {
  const int64_t repeats = RepeatPitch(walk, d) == 0 ? RepeatsOf(walk) : INT32_MAX;
  return {{.count = repeats * walk.per_repeat}, walk.per_repeat};
}

int64_t ResultBytes(const effect::Reduced& reduced) {
  using enum Reduction::Output;
  if (reduced.reduction.output == kIndex) return sizeof(uint32_t);
  return SizeOf(reduced.a.dtype) * (reduced.reduction.output == kValue ? 1 : 2);
}

int64_t GroupAt(const effect::Reduced& reduced, const Position& position) {
  return position.row * reduced.per_row + position.byte / ResultBytes(reduced);
}

int64_t OffsetOfLane(const effect::Walk& walk, const VectorOperand& operand, int64_t lane) {
  const int64_t within = (lane & (walk.per_repeat - 1)) * SizeOf(operand.dtype);
  return operand.address.offset + lane / walk.per_repeat * RepeatPitch(walk, operand) +
         within / kBlockBytes * operand.block_stride * kBlockBytes + within % kBlockBytes;
}

std::optional<int64_t> LaneAt(const effect::Walk& walk, const VectorOperand& operand,
                              int64_t offset, int64_t repeats) {
  offset -= operand.address.offset;
  if (offset < 0) return {};
  const int64_t size = SizeOf(operand.dtype);
  const int64_t blocks = CeilDiv(walk.per_repeat * size, kBlockBytes);
  const int64_t block_pitch = operand.block_stride * kBlockBytes;
  const int64_t pitch = RepeatPitch(walk, operand);
  repeats = std::min(repeats, RepeatsOf(walk));
  for (int64_t repeat = LastFrom(offset, pitch, repeats); repeat >= 0; --repeat) {
    const int64_t within = offset - repeat * pitch;
    if (within >= (blocks - 1) * block_pitch + kBlockBytes) break;
    for (int64_t block = LastFrom(within, block_pitch, blocks); block >= 0; --block) {
      const int64_t byte = within - block * block_pitch;
      if (byte >= kBlockBytes) break;
      const int64_t lane = repeat * walk.per_repeat + (block * kBlockBytes + byte) / size;
      if (IsActive(walk, lane)) return lane;
    }
  }
  return {};
}

const WriteIndex::Pages& WriteIndex::PagesOf(const Place& place) {
  const bool is_global = IsGlobal(place.space);
  const int64_t key = is_global ? -1 : int64_t{place.program} << 8 | static_cast<int>(place.space);
  const auto [entry, is_new] = memories_.try_emplace(key);
  Pages& pages = entry->second;
  if (!is_new) return pages;

  const auto add_row = [&](StepId step, int64_t begin, int64_t end) {
    pages.resize(std::max<size_t>(pages.size(), CeilDiv(end, kPageBytes)));
    for (int64_t page = begin / kPageBytes; page * kPageBytes < end; ++page) {
      if (pages[page].empty() || pages[page].back() != step) pages[page].push_back(step);
    }
  };
  const auto add_steps = [&](const std::vector<const Step*>& steps) {
    for (const Step* step : steps) {
      for (const Region& region : step->regions) {
        if (!step->Writes(region) || !IsInMemoryOf(*step, region, place)) continue;
        if (region.bytes() == 0) continue;
        ForEachRow(
            {region.row_bytes, region.rows, region.row_pitch, region.planes, region.plane_pitch},
            [&](int64_t row) {
              add_row(step->id, region.offset + row, region.offset + row + region.row_bytes);
            });
      }
    }
  };
  if (is_global) {
    add_steps(tape_.steps());
    return pages;
  }
  // A cube core, which comes just before its vector cores, may write to their memory.
  for (int peer = 0; peer <= kVectorsPerCube && peer <= place.program; ++peer) {
    add_steps(tape_.StepsOf(place.program - peer));
  }
  for (std::vector<StepId>& page : pages) std::ranges::sort(page);
  return pages;
}

std::optional<Write> WriteIndex::LastWrite(const Place& place, StepId before) {
  const Pages& pages = PagesOf(place);
  if (place.offset < 0 || place.offset / kPageBytes >= std::ssize(pages)) return {};
  const std::vector<StepId>& page = pages[place.offset / kPageBytes];
  for (auto next = std::ranges::lower_bound(page, before); next != page.begin();) {
    const Step& step = tape_[*--next];
    for (int index = std::ssize(step.regions) - 1; index >= 0; --index) {
      const Region& region = step.regions[index];
      if (!step.Writes(region) || !IsInMemoryOf(step, region, place)) continue;
      const std::optional<Position> position = PositionIn(region, place.offset);
      if (position && !Skips(step, place.offset, *position)) return {{&step, index, *position}};
    }
  }
  return {};
}

}  // namespace tilebench::shadow
