#pragma once

#include <vector>

#include "tilebench/chip/trace/trace.h"

// Most programs of a launch issue the same instructions, and differ only in where they are in the
// tensors. An EventPool stores their events once, and what follows from the events is worked out
// once.
namespace tilebench {

// For each program, an earlier one that is its twin and has none itself; or else its own index.
// Twins differ in their block and in their global offsets alone. Those keep to the same tensors,
// and in a tensor that the programs write they all differ by one amount. So two accesses of one
// twin conflict just if those of the other do. An access past a tensor's end is the same in both.
std::vector<int> FindTwins(const Trace& trace);

}  // namespace tilebench
