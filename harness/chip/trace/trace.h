#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tilebench/chip/trace/call_sequence.h"
#include "tilebench/chip/trace/event.h"
#include "tilebench/chip/trace/finding.h"
#include "tilebench/chip/trace/intervals.h"
#include "tilebench/chip/trace/launch_kind.h"
#include "tilebench/chip/trace/shared_vector.h"

namespace tilebench {

// A piece of the global arena.
struct Allocation {
  enum class Role : uint8_t {
    kInput,      // written by the host; so is an output that has initial values
    kOutput,     // poisoned, and to be written in full
    kWorkspace,  // poisoned
    kResult,     // a workspace that a host program reads back, and of which it may use only a part
  };
  // Whose code may use it.
  enum class Reach : uint8_t { kDevice, kHost, kBoth };
  std::string name;
  Role role = Role::kInput;
  Space home = Space::kGm;
  int64_t offset = 0;  // a multiple of 512
  int64_t bytes = 0;
  bool read_only = false;  // an operator's input, which its caller expects to find unchanged
  Reach reach = Reach::kDevice;
  Intervals host_written = {};  // by copies and fills so far, as offsets in the arena
  std::string freed_by = {};    // the call, with its line

  [[nodiscard]] bool freed() const { return !freed_by.empty(); }
  // Whether the host has written all of it.
  [[nodiscard]] bool filled() const {
    return role == Role::kInput || host_written == Intervals{{offset, offset + bytes}};
  }
};

// A host program's copy out of device memory.
struct HostRead {
  std::string call;        // with its line
  int64_t allocation = 0;  // its offset
  Intervals bytes;         // but for those that the host had written itself
};

// What one run of a kernel's entry function issued, in issue order.
struct ProgramTrace {
  CoreKind core = CoreKind::kVector;
  int block = 0;
  int sub_block = 0;  // which of a mixed block's vector programs this is
  // Its core is cube and vector core in one, and counts as a vector core with the cube's pipes too.
  bool is_coupled = false;
  // Programs may share these two, so an event's address does not tell whose it is.
  SharedVector<Event> events;
  SharedVector<Region> local_regions;
  LargeVector<Region> outer_regions;    // as in RegionList
  std::vector<CallSequence> sequences;  // no two alike
  // Per space: the end of the highest local buffer reserved or touched.
  std::array<int64_t, kSpaceCount> peak_bytes{};

  [[nodiscard]] std::span<const Region> RegionsOf(const Event& event) const {
    const bool is_local = event.region_list == RegionList::kLocal;
    return {(is_local ? local_regions.data() : outer_regions.data()) + event.first_region,
            event.region_count};
  }
  // Null for an event that is no high-level call's.
  [[nodiscard]] const CallSequence* SequenceOf(const Event& event) const {
    return event.opcode == Opcode::kVector && event.k != 0 ? &sequences[event.k - 1] : nullptr;
  }
};

// "vector core of block 3"
std::string Describe(const ProgramTrace& program);

// Whether a wait in this scope needs the sender's signal. Any program may signal a mailbox.
bool MustSignal(const ProgramTrace& sender, const ProgramTrace& waiter, Scope scope);

// Everything that timing and hazard checks know about one launch. It holds no host address, and is
// the same for any thread count, and with or without the arithmetic.
struct Trace {
  LaunchKind kind = LaunchKind::kVector;
  int block_dim = 0;
  int cores = 0;                        // how many blocks can run at once
  std::vector<ProgramTrace> programs;   // by block; in a mixed block, the cube first
  std::vector<Allocation> allocations;  // by offset; those that are live
  std::vector<Finding> findings;        // those that showed while executing
  int compiler = 0;       // the kernel compiler's major version; 0 if the kernel bypassed it
  bool completed = true;  // false if a fault cut the launch short
  bool auto_sync = true;  // whether the vendor's compiler would add its flags and barriers
  bool vectors_in_order = false;          // as in Architecture
  std::vector<HostRead> host_reads = {};  // after this launch, and before the next

  // Whether the vendor's compiler puts flags between this access of the scalar unit and the other
  // pipes' accesses of the same bytes. It does on a vector core, but not through a raw pointer.
  [[nodiscard]] bool CompilerOrders(CoreKind core, const Event& scalar_access) const {
    return auto_sync && core == CoreKind::kVector &&
           (scalar_access.traits & Event::kRawPointer) == 0;
  }
  // Whether the scalar unit waits for another pipe's earlier work on the bytes that it is about to
  // use, without being told to. A DSP's scalar and vector units share one instruction stream.
  [[nodiscard]] bool ScalarUnitAwaits(CoreKind core, Pipe pipe, const Event& scalar_access) const {
    return core == CoreKind::kDsp ? pipe == Pipe::kVector : CompilerOrders(core, scalar_access);
  }

  // The index of the allocation that a traced global offset lies in.
  [[nodiscard]] int AllocationAt(int64_t offset) const;
};

}  // namespace tilebench
