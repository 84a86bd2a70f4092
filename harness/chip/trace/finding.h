#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>

#include "tilebench/chip/trace/site.h"

namespace tilebench {

enum class FindingKind : uint8_t {
  kBufferOverflow,
  kOutOfBounds,
  kMisaligned,
  kTruncatedCopy,
  kUninitializedRead,
  kUnwrittenOutput,
  kMissingSync,
  kCoreRace,
  kQueueMisuse,
  kDeadlock,
  kCrash,
  kTimeout,
  kIllegalInstruction,  // a parameter out of range, or a type or path that the chip lacks
  kOverlap,             // operands or scratch that may not share memory
  kStaleCache,          // the scalar unit's data cache hides or undoes a store
  kRegisterState,       // a mode or register that is left set, or used unset
  kInputModified,
  kUseAfterFree,  // a second free, too
};
// In the same order, as results and case files spell them.
inline constexpr auto kFindingNames = std::to_array<std::string_view>(
    {"buffer_overflow", "out_of_bounds", "misaligned", "truncated_copy", "uninitialized_read",
     "unwritten_output", "missing_sync", "core_race", "queue_misuse", "deadlock", "crash",
     "timeout", "illegal_instruction", "overlap", "stale_cache", "register_state", "input_modified",
     "use_after_free"});
constexpr int kFindingKindCount = kFindingNames.size();

using FindingKinds = std::bitset<kFindingKindCount>;

enum class Severity : uint8_t { kWarning, kError };

// Something wrong with a kernel, apart from its values.
struct Finding {
  FindingKind kind = FindingKind::kCrash;
  Severity severity = Severity::kError;
  std::string message;  // complete in itself: source line, program, buffer and bytes

  // Where the event to blame stands, for a finding that a trace gave. It is not stored.
  struct Place {
    int launch = -1;
    int program = 0;
    int64_t event = 0;
  } place = {};
};

// "buffer_overflow", "error"
std::string_view Name(FindingKind kind);
std::string_view Name(Severity severity);
// Throws InputError with the nearest right name.
FindingKind ParseFindingKind(std::string_view name);

bool SameLine(const Site& a, const Site& b);
// "DataCopy at add.cpp:42"
std::string Describe(const Site& site);

}  // namespace tilebench
