#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "tilebench/chip/emulator/vector.h"

// Vector instructions that move elements between lanes.
namespace tilebench {

// Lane i of d takes the element at byte offsets[i] of `table`; the offsets are uint32. The trace
// shows a read of the span that they cover.
void GatherLanes(const Site& site, const Lanes& lanes, const VectorOperand& d, const Address& table,
                 const Address& offsets);

// The same for whole blocks, 8 in each repeat.
void GatherBlocks(const Site& site, int64_t repeats, const VectorOperand& d, const Address& table,
                  const Address& offsets);

// Packs into d the elements of a whose bit is set. Returns how many.
struct Compaction {
  int64_t repeats = 1;
  int64_t per_repeat = 0;  // elements; may be more than eight blocks
  uint8_t fixed_bits = 0;  // the pattern for every 8 elements, unless `bits` is given
  std::optional<Address> bits = {};
  int64_t bits_pitch = 0;  // bytes from one repeat to the next
};
int64_t Compact(const Site& site, const Compaction& compaction, const Address& d,
                const VectorOperand& a);

// In each repeat, 8 consecutive elements of a each fill a block of d.
void BroadcastBlocks(const Site& site, int64_t repeats, const VectorOperand& d, const Address& a);

// Transposes 16 blocks, each at its own address, into 16 others. Bytes fill half a block.
struct BlockTransposition {
  std::array<Address, kFractalRows> to;
  std::array<Address, kFractalRows> from;
  int64_t element_bytes = 2;
  int64_t repeats = 1;
  int64_t to_pitch = 0;
  int64_t from_pitch = 0;
  bool to_high_half = false;
  bool from_high_half = false;
};
void TransposeBlockLists(const Site& site, const BlockTransposition& transposition);

// Fills packed matrices by walking a with any steps, which transposes or broadcasts it. It stands
// for a few instructions; its cost is a guess.
struct Reshaping {
  int64_t rows = 1;  // of d
  int64_t columns = 1;
  int64_t row_step = 0;  // elements of a, from one of d's rows to the next
  int64_t column_step = 0;
  int64_t matrices = 1;
};
void Reshape(const Site& site, const Reshaping& reshaping, const VectorOperand& d,
             const Address& a);

// Sorting works on records of 8 bytes: a float16 or float32 score, and a uint32 index in the upper
// half. Scores fall, and ties keep their order. The costs are guesses.
constexpr int64_t kRecordBytes = 8;
constexpr int64_t kSortedTogether = 32;
void SortGroups(const Site& site, int64_t groups, const Address& d, const VectorOperand& scores,
                const Address& indices);

struct Merging {
  DType dtype = DType::kFloat32;
  std::array<Address, 4> lists = {};
  std::array<int64_t, 4> lengths = {};
  bool stops_early = false;  // when the first list runs out
};
// Returns how many records it took from each list.
std::array<int64_t, 4> MergeLists(const Site& site, const Merging& merging, const Address& d);

}  // namespace tilebench
