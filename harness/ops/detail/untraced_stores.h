#pragma once

#include <span>

#include "tilebench/chip/emulator/arena.h"

// A kernel that did not go through the kernel compiler may store through raw pointers, which no
// trace shows. These look for what such stores leave in memory.
namespace tilebench {

// Poisons the ends of the gaps between allocations. That begins with the alignment padding.
void PoisonGuards(const Arena& arena);

// Adds an out_of_bounds finding for each guard that has changed since. A tensor that has changed
// more than the traces account for is marked as written by the host, so that it raises no false
// alarm. Does nothing if every launch is traced in full.
void AccountForUntracedStores(const Arena& arena, std::span<Trace> traces);

}  // namespace tilebench
