#include "tilebench/chip/emulator/shuffle.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/detail/lane_overlap.h"
#include "tilebench/chip/emulator/detail/transpose.h"
#include "tilebench/chip/emulator/rules.h"

namespace tilebench {
namespace {

// For an instruction that names its own operands and only needs the count of repeats traced.
Lanes WholeRepeats(int64_t repeats) { return {.repeats = repeats, .mask = {~0ULL, ~0ULL}}; }

// One region if the blocks are evenly spaced, as they usually are.
void UseBlockList(LaneWalk& walk, const std::array<Address, kFractalRows>& blocks, Access access,
                  int64_t repeats, int64_t pitch) {
  const int64_t spacing = blocks[1].offset - blocks[0].offset;
  const auto is_irregular = [&](const Address& block, const Address& next) {
    return next.offset - block.offset != spacing || next.limit != block.limit;
  };
  if (spacing >= 0 && spacing % kBlockBytes == 0 &&
      std::ranges::adjacent_find(blocks, is_irregular) == blocks.end()) {
    return walk.Use({blocks[0], access, {kBlockBytes, repeats, pitch, kFractalRows, spacing}});
  }
  for (const Address& block : blocks) walk.Use({block, access, {kBlockBytes, repeats, pitch}});
}

// Lane i of d takes the element that lies position(i) bytes after `from`.
template <typename Position>
void NoteShuffle(const LaneWalk& walk, const VectorOperand& d, const Address& from,
                 Position position) {
  if (walk.program().recorder() == nullptr) return;
  std::vector<uint32_t> positions(walk.end());
  walk.ForEachLane([&](int64_t lane) { positions[lane] = position(lane); });
  walk.Note<effect::Shuffled>(d, from, std::move(positions));
}

// Each offset names a piece of `lanes_per_piece` lanes.
void GatherPieces(const Site& site, const Lanes& lanes, int64_t lanes_per_piece,
                  const VectorOperand& d, const Address& table, const Address& offsets) {
  const int64_t size = SizeOf(d.dtype);
  LaneWalk walk(site, lanes, size);
  walk.Use(d, Access::kWrite);
  const Operand all_offsets{
      offsets, Access::kRead, {walk.end() / lanes_per_piece * SizeOf(DType::kUint32)}};
  walk.Use(all_offsets);
  Program& program = walk.program();
  if (!program.Runs(CoreKind::kVector, site) || walk.end() == 0) return;
  // The offsets say which bytes are read, and so a timing-only launch cannot trace it.
  if (!program.computes()) program.DemandData();
  program.Prepare(site, all_offsets);
  const auto* positions = reinterpret_cast<const uint32_t*>(program.Bytes(offsets));
  const int shift = std::countr_zero(static_cast<uint64_t>(lanes_per_piece));
  const auto position = [&](int64_t lane) {
    return positions[lane >> shift] + (lane & (lanes_per_piece - 1)) * size;
  };
  int64_t lowest = UINT32_MAX;
  int64_t highest = 0;
  const int64_t alignment = lanes_per_piece * size;
  const NamedBytes destination{"the destination", d.address, walk.EndOf(d) - d.address.offset};
  const int64_t own_begin = d.address.offset - table.offset;
  const int64_t own_end = walk.OffsetOf(d, walk.end() - 1) + size - table.offset;
  std::optional<int64_t> overwritten;
  walk.ForEachLane([&](int64_t index) {
    const int64_t at = position(index);
    lowest = std::min(lowest, at);
    highest = std::max(highest, at);
    if (at >= own_begin && at < own_end && walk.RepeatPitch(d) == kRepeatBytes) overwritten = at;
    if (((table.offset + positions[index >> shift]) & (alignment - 1)) == 0) return;
    program.Fault(
        FindingKind::kMisaligned, site,
        fmt::format("offset number {} is {}. Offsets are in bytes, and with the base must "
                    "be multiples of {}; otherwise a chip gathers the wrong bytes",
                    index >> shift, positions[index >> shift], alignment));
  });
  if (overwritten) CheckOverlap(site, destination, {"the source", table + *overwritten, size});
  const int64_t first = RoundDown(table.offset + lowest, kBlockBytes) - table.offset;
  walk.Use({table + first, Access::kRead, {highest + size - first}});
  if (!walk.Issue(lanes_per_piece == 1 ? VectorCost::kGather : VectorCost::kGatherBlocks)) return;
  NoteShuffle(walk, d, table, position);
  std::vector<uint64_t> gathered(walk.end());
  const std::byte* source = program.Bytes(table);
  walk.ForEachLane([&](int64_t i) { std::memcpy(&gathered[i], source + position(i), size); });
  walk.ForEachLane([&](int64_t i) { std::memcpy(walk.At(d, i), &gathered[i], size); });
}

void CheckRepeatsApart(const LaneWalk& walk, const BlockTransposition& turn) {
  const auto [to_first, to_last] = std::ranges::minmax(turn.to, {}, &Address::offset);
  const auto [from_first, from_last] = std::ranges::minmax(turn.from, {}, &Address::offset);
  const int64_t steps = turn.repeats - 1;
  if (steps < 1 || to_last.offset + steps * turn.to_pitch < from_first.offset ||
      from_last.offset + steps * turn.from_pitch < to_first.offset) {
    return;
  }
  std::unordered_map<int64_t, int64_t> writers;  // repeats, by block
  for (int64_t repeat = 0; repeat < turn.repeats; ++repeat) {
    for (const Address& from : turn.from) {
      const auto writer = writers.find((from.offset + repeat * turn.from_pitch) / kBlockBytes);
      if (writer != writers.end()) {
        return ReportStaleRepeat(walk, writer->first, repeat, writer->second);
      }
    }
    for (const Address& to : turn.to) {
      writers[(to.offset + repeat * turn.to_pitch) / kBlockBytes] = repeat;
    }
  }
}

}  // namespace

void GatherLanes(const Site& site, const Lanes& lanes, const VectorOperand& d, const Address& table,
                 const Address& offsets) {
  GatherPieces(site, lanes, 1, d, table, offsets);
}

void GatherBlocks(const Site& site, int64_t repeats, const VectorOperand& d, const Address& table,
                  const Address& offsets) {
  const VectorOperand words{d.address, DType::kUint32, d.block_stride, d.repeat_stride};
  GatherPieces(site, WholeRepeats(repeats), kBlockBytes / SizeOf(words.dtype), words, table,
               offsets);
}

int64_t Compact(const Site& site, const Compaction& compaction, const Address& d,
                const VectorOperand& a) {
  const auto& [repeats, per_repeat, fixed_bits, bits, bits_pitch] = compaction;
  const int64_t size = SizeOf(a.dtype);
  LaneWalk walk(site, WholeRepeats(repeats * CeilDiv(per_repeat * size, kRepeatBytes)), size);
  Program& program = walk.program();
  if (!program.Runs(CoreKind::kVector, site) || walk.repeats() == 0) return 0;

  const int64_t row_bytes = per_repeat * size;
  const int64_t pitch = a.repeat_stride * kBlockBytes;
  const Operand source{a.address, Access::kRead,
                       a.block_stride == 1 ? Extent{row_bytes, repeats, pitch}
                                           : Extent{kBlockBytes, CeilDiv(row_bytes, kBlockBytes),
                                                    a.block_stride * kBlockBytes, repeats, pitch}};
  const Operand pattern{
      bits.value_or(d), Access::kRead, {bits ? CeilDiv(per_repeat, 8) : 0, repeats, bits_pitch}};
  if (bits && !program.computes()) program.DemandData();
  program.Prepare(site, source);
  program.Prepare(site, pattern);

  std::vector<int64_t> kept;  // byte offsets into a
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    const auto* chosen =
        bits ? reinterpret_cast<const uint8_t*>(program.Bytes(*bits + repeat * bits_pitch))
             : nullptr;
    for (int64_t i = 0; i < per_repeat; ++i) {
      if (((chosen != nullptr ? chosen[i / 8] : fixed_bits) >> i % 8 & 1) == 0) continue;
      kept.push_back(repeat * pitch + i * size / kBlockBytes * a.block_stride * kBlockBytes +
                     i * size % kBlockBytes);
    }
  }
  const auto count = static_cast<int64_t>(kept.size());
  walk.Use({d, Access::kWrite, {count * size}});
  walk.Use(source);
  walk.Use(pattern);
  if (!walk.Issue(VectorCost::kCompact)) return count;
  NoteShuffle(LaneWalk(site, {count}, size), {d, a.dtype}, a.address,
              [&](int64_t i) { return kept[i]; });
  std::byte* to = program.Bytes(d);
  const std::byte* from = program.Bytes(a.address);
  for (int64_t i = 0; i < count; ++i) std::memmove(to + i * size, from + kept[i], size);
  return count;
}

void BroadcastBlocks(const Site& site, int64_t repeats, const VectorOperand& d, const Address& a) {
  const int64_t size = SizeOf(d.dtype);
  const int64_t blocks = repeats * kRepeatBytes / kBlockBytes;
  LaneWalk walk(site, WholeRepeats(repeats), size);
  walk.Use(d, Access::kWrite);
  walk.Use({a, Access::kRead, {blocks * size}});
  walk.SetDataflow(Dataflow::kScaled);
  // A repeat reads its 8 elements before it writes, so only the later repeats' are at risk.
  if (repeats > 1 && d.block_stride == 1 && walk.RepeatPitch(d) == kRepeatBytes) {
    CheckOverlap(site, {"the destination", d.address, (repeats - 1) * kRepeatBytes},
                 {"the source", a + blocks / repeats * size, (blocks - blocks / repeats) * size});
  }
  if (!walk.Issue(VectorCost::kMove)) return;
  NoteShuffle(walk, d, a, [&](int64_t lane) { return lane * size / kBlockBytes * size; });
  const std::byte* first = walk.program().Bytes(a);
  const std::vector<std::byte> source(first, first + blocks * size);
  for (int64_t block = 0; block < blocks; ++block) {
    Pattern value{.bytes = size};
    std::memcpy(&value.bits, &source[block * size], size);
    RepeatPattern(value, walk.At(d, block * kBlockBytes / size), kBlockBytes);
  }
}

void Reshape(const Site& site, const Reshaping& reshaping, const VectorOperand& d,
             const Address& a) {
  constexpr int kGuessedPasses = 2;
  const auto& [rows, columns, row_step, column_step, matrices] = reshaping;
  const int64_t size = SizeOf(d.dtype);
  const int64_t per_source = (rows - 1) * row_step + (columns - 1) * column_step + 1;
  LaneWalk walk(site, {.count = matrices * rows * columns}, size);
  walk.Use(d, Access::kWrite);
  walk.Use({a, Access::kRead, {matrices * per_source * size}});
  if (!walk.Issue(VectorCost::kMove, kGuessedPasses)) return;
  const std::byte* first = walk.program().Bytes(a);
  const std::vector<std::byte> source(first, first + matrices * per_source * size);
  const auto position = [&](int64_t index) {
    const int64_t row = index / reshaping.columns;
    return size * (row / reshaping.rows * per_source + row % reshaping.rows * reshaping.row_step +
                   index % reshaping.columns * reshaping.column_step);
  };
  NoteShuffle(walk, d, a, position);
  for (int64_t index = 0; index < walk.end(); ++index) {
    std::memcpy(walk.At(d, index), &source[position(index)], size);
  }
}

void TransposeBlockLists(const Site& site, const BlockTransposition& transposition) {
  const auto& [to, from, size, repeats, to_pitch, from_pitch, to_high, from_high] = transposition;
  LaneWalk walk(site, WholeRepeats(repeats * kFractalBytes / kRepeatBytes), size);
  UseBlockList(walk, to, Access::kWrite, repeats, to_pitch);
  UseBlockList(walk, from, Access::kRead, repeats, from_pitch);
  CheckRepeatsApart(walk, transposition);
  if (!walk.Issue(VectorCost::kMove)) return;
  Note<effect::Transposed>(walk.program(), transposition);
  const Program& program = walk.program();
  const int64_t piece = size == 1 ? kBlockBytes / 2 : kBlockBytes;
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    FractalRows rows;
    for (int64_t i = 0; i < kFractalRows; ++i) {
      rows[i] = program.Bytes(from[i] + repeat * from_pitch);
    }
    std::byte turned[kFractalBytes];
    if (size == 2) TransposeBlocks<uint16_t>(rows, kFractalRows, turned, kBlockBytes);
    if (size == 4) TransposeBlocks<uint32_t>(rows, kFractalRows, turned, 2 * kBlockBytes);
    if (size == 1) {
      const int64_t skipped = transposition.from_high_half ? piece : 0;
      Square<uint8_t>::Transpose([&](int i) { return rows[i] + skipped; }, turned, piece);
    }
    const int64_t shift = repeat * to_pitch + (size == 1 && to_high ? piece : 0);
    for (int64_t i = 0; i < kFractalRows; ++i) {
      std::memcpy(program.Bytes(to[i] + shift), turned + i * piece, piece);
    }
  }
}

}  // namespace tilebench
