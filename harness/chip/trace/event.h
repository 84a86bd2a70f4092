#pragma once

#include <cstdint>

#include "tilebench/chip/device/pipe.h"
#include "tilebench/chip/device/space.h"
#include "tilebench/chip/trace/site.h"

namespace tilebench {

enum class Access : uint8_t {
  kRead,
  kWrite,
  kUpdate,  // read, then written: an accumulator
  kAtomic,  // an atomic update of global memory
};

// The bytes offset + p * plane_pitch + r * row_pitch + [0, row_bytes), for r < rows and p < planes.
struct Region {
  Space space = Space::kGm;
  Access access = Access::kRead;
  bool bypasses_l2 = false;
  // For a cube core's write into UB: 1 + the index of that vector core in its block. Otherwise 0.
  uint8_t peer = 0;
  uint32_t planes = 1;
  uint32_t rows = 1;
  uint32_t row_bytes = 0;
  int64_t offset = 0;
  int64_t row_pitch = 0;
  int64_t plane_pitch = 0;

  [[nodiscard]] constexpr int64_t bytes() const { return int64_t{row_bytes} * rows * planes; }
  // One past the last byte. Pitches are never negative, and a traced region is never empty.
  [[nodiscard]] constexpr int64_t end() const {
    return offset + (planes - 1) * plane_pitch + (rows - 1) * row_pitch + row_bytes;
  }
};

// What an event is, and what its m, n and k then mean. Sizes of transfers are in its regions.
enum class Opcode : uint8_t {
  kCopy,      // a strided copy, or a DSP's DMA
  kCopyToNz,  // GM to L1, rearranged into fractals on the way
  kFill,      // a constant into L1 or L0
  kLoad2d,    // m fractals from L1 to L0
  kImg2col,   // m fractals from L1 to L0; each spans n output rows on average; k = stride along W
  kMmad,      // an m x k by k x n product; element_bytes and kHf32 give the input type
  kFixpipe,   // an m x n tile out of L0C
  // m repeats of up to 256 bytes per operand. `variant` is a VectorCost, and `id` a Dataflow.
  // Unless k is 0, it stands for the n instructions of its program's k-th CallSequence, and m is
  // their total.
  kVector,
  kDspVector,  // m x n x k multiply-adds, n along the lanes; k = 0 only moves or clears m x n
  kScalar,     // m reads or writes of up to 8 bytes; with no region, only its scalar_cycles
  kGarbage,    // what a call leaves in its scratch, which is the one region; it takes no time
  // Writes back and drops lines of the scalar unit's data cache: the one at the arena's offset
  // (n << 32) + m, or all if k is 1.
  kFlushCache,

  kSetFlag,        // `pipe` raises flag `id` for `peer` once its earlier work is done
  kWaitFlag,       // `pipe` stalls until `peer` has raised flag `id`, and clears it
  kBarrier,        // later work on `pipe` waits for its earlier work
  kBarrierAll,     // later work on every pipe waits for all earlier work
  kSetCrossFlag,   // `pipe` signals flag `id` once its earlier work is done; `variant` is a Scope
  kWaitCrossFlag,  // `pipe` stalls for the next signal of flag `id`; `variant` is its Scope
};

constexpr bool IsSync(Opcode opcode) { return opcode >= Opcode::kSetFlag; }

// Families of vector instructions that share a rate and a start-up cost.
enum class VectorCost : uint8_t {
  kSimple,
  kCast,
  kFill,
  kMove,
  kDivide,
  kMath,
  kMultiplyAdd,
  kGather,  // of elements
  kGatherBlocks,
  kCompact,
  kReduce,  // a maximum or a minimum
  kSum,
  kBlockSum,
};

constexpr bool IsReduction(VectorCost cost) { return cost >= VectorCost::kReduce; }

// Where a vector instruction takes each part of its destination from.
enum class Dataflow : uint8_t {
  kInOrder,  // the same part of every source, if they are all of its size
  kScaled,   // the part that lies as far along its source: a cast, a reduction
  kUnknown,  // the trace does not say: a gather, a transposition, a mask with holes
  kToBits,   // a bit from each lane
  kByBits,   // a lane from one source or the other, by its bit in the last operand
};

// Who must signal a cross-core flag before a wait on it returns. Signals count: a program's i-th
// wait on a (scope, id) pairs with the i-th signal of each of those programs.
enum class Scope : uint8_t {
  kSameKind,    // every program of the launch on the waiter's kind of core, itself included
  kVectorPair,  // both vector programs of the block
  kBlock,       // the block's programs on the other kind of core: its cube, or both its vectors
  kAll,         // every program of the launch
  kMailbox,     // the one program that signals this id
};

// Flag ids below this are the hardware's. Ours begin here, and can clash with no kernel's.
constexpr int kFirstQueueFlag = 8;

// Which of its program's lists holds an event's regions.
enum class RegionList : uint16_t {
  kOuter,  // one of them is global, or a peer's
  kLocal,
};

// One instruction. It has no padding, since events are compared as bytes; a site's strings are
// static, so their addresses will do.
struct Event {
  enum Trait : uint8_t {
    kHf32 = 1,
    // On the Mmad that completes a tile and the Fixpipe that takes it: hardware orders the two, and
    // the next Mmad into that tile, without flags.
    kUnitFlag = 2,
    kTransposes = 4,
    kRawPointer = 8,  // a scalar access through a pointer, which automatic synchronisation misses
    kUncached = 16,   // a scalar access that goes past the data cache
    // On a vector instruction whose result has only a chip's precision of about 8 bits.
    kApproximate = 32,
    // On the copy by which a software barrier reads its counters. Every core may clear those.
    kPolls = 64,
    // It only shows the hazard checks a step of a call whose whole time another event has.
    kUntimed = 128,
  };

  Opcode opcode = Opcode::kScalar;
  Pipe pipe = Pipe::kScalar;
  Pipe peer = Pipe::kScalar;
  uint8_t variant = 0;
  uint8_t traits = 0;
  uint8_t element_bytes = 0;
  uint16_t id = 0;
  uint32_t m = 0;
  uint32_t n = 0;
  uint32_t k = 0;
  uint32_t first_region = 0;  // the destination, then the sources
  uint16_t region_count = 0;
  RegionList region_list = RegionList::kOuter;
  float scalar_cycles = 0;  // of the kernel's own code, since the event before
  [[no_unique_address]] Site site;
  uint32_t unused = 0;  // in the site's padding
};
static_assert(sizeof(Event) == 56);

}  // namespace tilebench
