#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "tilebench/ops/execute.h"

// What a program's process leaves for the one that started it. Each record is written as soon as it
// is known, so that a crash loses none. Both ends are the same library, so it has no version.
namespace tilebench::program {

void LogLaunch(const ProgramOutcome::Call& call, const Trace& trace, double host_seconds);
// It follows the last launch.
void LogHostRead(const HostRead& read);
void LogFinding(const Finding& finding);
// An error at the user's innermost line among these code addresses. Safe in a signal handler.
void LogFault(FindingKind kind, std::string_view problem, std::span<void* const> stack);
// tilebench has ended the program, whose exit status so says nothing. With a `reason`, the case
// cannot run. Safe in a signal handler.
void LogStop(std::string_view reason = "");

struct Log {
  Execution execution;
  bool stopped = false;
};

// `line_of` turns a stack into "add.asc:70", or into nothing. Throws InputError for a stop's
// reason.
Log ReadLog(std::string_view bytes,
            const std::function<std::string(std::span<const uint64_t>)>& line_of);

}  // namespace tilebench::program
