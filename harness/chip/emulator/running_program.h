#pragma once

#include "tilebench/chip/trace/trace.h"

namespace tilebench {

// The trace so far of the program that this thread is running, or null. Safe in a signal handler.
const ProgramTrace* RunningProgram();

}  // namespace tilebench
