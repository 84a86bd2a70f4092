#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <unordered_map>

#include "tilebench/chip/device/call.h"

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

// What the chips of one generation have in common, from profiles/architectures/<id>.json. Code asks
// this table what a chip does, and never compares ids.
struct Architecture {
  int id = 0;  // Ascend C's __NPU_ARCH__
  std::string name;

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

  // Null if these chips lack the call.
  [[nodiscard]] const Signatures* Find(const CallName& call) const {
    const auto found = calls.find(call.hash);
    return found == calls.end() ? nullptr : &found->second;
  }

  std::unordered_map<uint64_t, Signatures> calls;  // by the hash of the name
};

// The table stays loaded. Throws InputError for an id that has none.
const Architecture& LoadArchitecture(int id);

}  // namespace tilebench
