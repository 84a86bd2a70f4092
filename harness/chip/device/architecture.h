#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/chip/device/call.h"
#include "tilebench/chip/device/pipe.h"
#include "tilebench/chip/device/space.h"

namespace tilebench {

// The pairs of source and destination type that a call takes.
class Signatures {
 public:
  void Add(ElementType from, ElementType to) { pairs_.set(Index(from, to)); }
  void AddAll() { pairs_.set(); }
  [[nodiscard]] bool Has(ElementType from, ElementType to) const { return pairs_[Index(from, to)]; }
  // "int16, float16 and float16 to float32"
  [[nodiscard]] std::string Describe() const;

 private:
  static int Index(ElementType from, ElementType to) {
    return from.index * ElementType::kCount + to.index;
  }

  std::bitset<size_t{ElementType::kCount} * ElementType::kCount> pairs_;
};

// Signatures by the hash of a call's name. Every call of a kernel looks itself up.
class CallTable {
 public:
  Signatures& operator[](uint64_t hash);
  // Null if there is no such call.
  [[nodiscard]] const Signatures* Find(uint64_t hash) const {
    const Slot& slot = slots_[IndexOf(hash)];
    return slot.hash == hash ? &slot.signatures : nullptr;
  }

 private:
  struct Slot {
    uint64_t hash = 0;  // 0 while it is free
    Signatures signatures;
  };

  // Of its slot, or of the free one that it would take.
  [[nodiscard]] size_t IndexOf(uint64_t hash) const {
    size_t index = hash % kSlots;
    while (slots_[index].hash != hash && slots_[index].hash != 0) index = (index + 1) % kSlots;
    return index;
  }

  static constexpr size_t kSlots = 2048;
  std::vector<Slot> slots_ = std::vector<Slot>(kSlots);
  size_t size_ = 0;
};

// The families of instructions that carry data from one memory to another. A fill has no source,
// and is listed as a path from its destination to itself.
enum class Mover : uint8_t { kCopy, kLoad, kDrain, kFill };
constexpr int kMoverCount = static_cast<int>(Mover::kFill) + 1;

struct Path {
  Pipe pipe;
  CoreKind core;
  bool is_emulated;
};

using Macros = std::map<std::string, std::string>;

// What the chips of one generation have in common, from profiles/architectures/<id>.json. Code asks
// this table what a chip does, and never compares ids.
struct Architecture {
  int id = 0;  // Ascend C's __NPU_ARCH__
  std::string name;

  struct Core {
    std::bitset<kPipeCount> pipes;
    std::bitset<kSpaceCount> memories;
    Macros macros;  // that a source which is compiled for it sees
  };
  // A coupled core is cube and vector core in one, and runs one program. `cube` and `vector` then
  // both describe all of it.
  struct Cores {
    bool coupled = false;
    int vectors_per_cube = 1;
    Core cube;
    Core vector;

    [[nodiscard]] const Core& of(CoreKind kind) const {
      return kind == CoreKind::kCube ? cube : vector;
    }
  } cores;
  // Where the two positions of a bias lie. All others are the same on every chip.
  struct Positions {
    Space c1 = Space::kL1;
    Space c2 = Space::kBiasTable;
  } positions;
  // The values of the vendor's constants that differ between chips, by their names.
  std::map<std::string, int64_t> constants;
  // What PlatformAscendC tells a host tiling, beyond the device's own sizes.
  struct Platform {
    std::string soc_version;  // an enumerator of SocVersion
    int withheld_bytes = 0;   // of UB and of L1
    int workspace_bytes = 0;
    int l2_bytes_per_cycle = 0;  // nominal rates of one core; no timing is based on them
    int memory_bytes_per_cycle = 0;
  } platform;

  struct Copies {
    bool skips_empty = true;     // a copy of no rows or no bytes does nothing, and is no fault
    bool wide_strides = false;   // of matrices, and a negative one in DataCopyPad
    bool nz_through_ub = false;  // ND to NZ is done in software, in the scratch at the end of UB
    int nz_float_columns = 8;    // the width of the columns that ND to NZ makes of floats in UB
    int bias_unit_bytes = 0;     // what a length counts, into BT
    int scale_buffer_bytes = 0;  // the capacity of C2PIPE2GM
  } copies;
  struct Cube {
    bool l0a_is_nz = false;  // L0A keeps the fractals of one k block together
    bool can_disable_gemv = false;
    bool has_unit_flags = false;
    bool load_start_counts_strides = false;  // LoadData2DParams's startIndex does, and not fractals
    bool fills_whole_fractals = false;       // Fill writes 512 bytes a repeat, with no gaps
    bool pipe_zeroes_padding = false;        // a new TPipe clears the 3D load's padding value
    int matrix_stride_rows = 16;             // of 16 sums, that a Fixpipe's srcNdStride counts
    bool quantization_shifts = false;        // a scale's word may ask to shift the sum first
  } cube;

  // The rules of the vector unit and of synchronisation, by their keys in the file.
  struct Vector {
    bool in_order = false;  // a vector instruction needs no barrier to see an earlier one's result
    bool count_sets_mask = false;  // a call by count goes through the mask register, and resets it
    bool compare_by_repeat = false;  // Compare works on whole repeats, whatever its count or mask
    bool sums_repeats_in_turn = false;  // ReduceSum by count does, and needs no work tensor
    bool skips_masked_blocks = false;  // a block reduction writes nothing for a block without lanes
    bool bitwise_lanes_are_16_bit = false;  // And and Or by count take wider types, but count these
    bool approximates_reciprocals = false;  // Reciprocal and Rsqrt are good to about 8 bits
    bool reductions_use_work = false;       // ReduceMax and its kin write their work tensor
    bool scale_starts_unset = false;        // nothing but SetDeqScale sets that register
    int select_scratch_bytes = 0;  // at the end of UB, for Select with a scalar or two tensors
  } vector;
  struct Sync {
    bool wait_heeds_mode = false;  // CrossCoreWaitFlag uses its mode and pipe
    int preset_cube_flags = 0;  // M_MTE1 ids that a TPipe sets at its start and awaits at its end
  } sync;
  // The vendor's high-level calls.
  struct Library {
    bool works_in_ub = false;      // they keep intermediate results in scratch, not in registers
    bool sorts_proposals = false;  // Sort and its kin work on region proposals, not on records
  } library;

  // Null if these chips lack the call.
  [[nodiscard]] const Signatures* Find(const CallName& call) const { return calls.Find(call.hash); }

  [[nodiscard]] const std::optional<Path>& PathOf(Mover mover, Space from, Space to) const {
    return paths[PathIndex(mover, from, to)];
  }
  static int PathIndex(Mover mover, Space from, Space to) {
    return (static_cast<int>(mover) * kSpaceCount + static_cast<int>(from)) * kSpaceCount +
           static_cast<int>(to);
  }
  // The pipe that takes sums out of L0C.
  [[nodiscard]] Pipe DrainPipe() const {
    return cores.cube.pipes[static_cast<int>(Pipe::kFixpipe)] ? Pipe::kFixpipe : Pipe::kVector;
  }

  CallTable calls;
  std::array<std::optional<Path>, size_t{kMoverCount} * kSpaceCount * kSpaceCount> paths;
};

// The table stays loaded. Throws InputError for an id that has none.
const Architecture& LoadArchitecture(int id);

}  // namespace tilebench
