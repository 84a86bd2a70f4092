#pragma once

#include <string_view>

#include "tilebench/chip/trace/trace.h"

// What a process can still tell when a kernel crashes it or never ends.
namespace tilebench {

struct RunningProgram {
  const ProgramTrace* trace = nullptr;  // null if this thread runs none
  const Site* site = nullptr;           // the last line that it is known to have reached, or null
};

// Safe in a signal handler.
RunningProgram ProgramOfThisThread();

// From now on, what kernels print is also appended to this file at once, up to kMaxPrintedBytes.
void KeepPrintLog(int descriptor);
void AppendToPrintLog(std::string_view text);
void ClearPrintLog();

}  // namespace tilebench
