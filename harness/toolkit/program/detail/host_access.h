#pragma once

#include "tilebench/toolkit/program/detail/session.h"

// A program's host code is not traced. The pages that it may not use are closed to it instead, and
// a fault there becomes a finding with the line that caused it.
namespace tilebench::program {

// From now on a fatal signal is logged, as that finding or as a crash.
void WatchHostAccesses(Session& session);

void OpenArena(const Runtime& runtime);
// Leaves open only the host's live buffers, less what an unfinished copy is using.
void CloseArena(Runtime& runtime);

}  // namespace tilebench::program
