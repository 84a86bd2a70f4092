#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace tilebench::pass {

// Whether `read` waits for memory to change: one of its results sends a loop round again, and that
// loop remembers nothing that could make it give up. A read through the scalar cache sees a change
// only if the loop also flushes.
bool Polls(const llvm::Instruction& read, bool is_cached, const llvm::LoopInfo& loops);

// The metadata that MarkSites leaves on a load that polls.
inline constexpr const char* kPollMetadata = "tilebench.polls";

}  // namespace tilebench::pass
