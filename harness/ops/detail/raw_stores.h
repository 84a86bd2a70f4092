// A store through a raw pointer is no instruction, so no trace shows it. These look for what such
// stores leave in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tilebench/chip/emulator/arena.h"
#include "tilebench/chip/trace/trace.h"

namespace tilebench {

// Poisons the ends of the gaps between allocations. Alignment padding may be read, and stays zero.
void PoisonGuards(const Arena& arena);
// An out_of_bounds finding for each side of an allocation whose guard or padding has changed since.
std::vector<Finding> CheckGuards(const Arena& arena);

// For each allocation, how many bytes the traces' instructions store in it, repeats included.
std::vector<int64_t> TracedStoreBytes(const Arena& arena, std::span<const Trace> traces);

// Whether the programs signal each other, update memory atomically or could be polling it. They may
// then share bytes safely, and may never end if they run one at a time.
bool MayCooperate(const Trace& trace);

struct UntouchedBytes {
  int64_t count = 0;
  int64_t begin = 0;  // of their first run
  int64_t end = 0;
};

// The elements that kept their poison in one execution and their zeros in another. Poison alone
// proves nothing, as a kernel may store -1, or a NaN with those bits. An empty `zeroed` is ignored.
UntouchedBytes FindUntouched(std::span<const std::byte> poisoned, std::span<const std::byte> zeroed,
                             int64_t element_bytes);

}  // namespace tilebench
