#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "tilebench/chip/device/call.h"
#include "tilebench/chip/emulator/address.h"

// Rules that a call of the running program must keep, whatever instructions it becomes.

namespace tilebench {

enum class Mover : uint8_t;

// An illegal_instruction fault unless the chip's table has the call, and has it for these types.
void RequireCall(const Site& site, const CallName& call);
void RequireCall(const Site& site, const CallName& call, ElementType from, ElementType to);
inline void RequireCall(const Site& site, const CallName& call, ElementType type) {
  RequireCall(site, call, type, type);
}

// A `misaligned` fault unless the parameter is a multiple of `unit`.
void RequireMultiple(const Site& site, const char* name, int64_t value, int64_t unit);

// The pipe on which the chip carries data that way, or nothing if the path belongs to the other
// half of a mixed kernel. If the chip lacks the path, that ends the launch.
std::optional<Pipe> PipeOfPath(const Site& site, Mover mover, Space from, Space to);

// An operand's bytes, under the name that a message gives them: "the source".
struct NamedBytes {
  const char* name;
  Address address;
  int64_t bytes;
};

bool ShareBytes(const NamedBytes& a, const NamedBytes& b);

enum class Overlap : uint8_t {
  kNone,   // the two may share no byte
  kExact,  // they may also begin at the same address
};

// An `overlap` error if the two share bytes in a way that is not `allowed`. Returns whether not.
bool CheckOverlap(const Site& site, const NamedBytes& a, const NamedBytes& b,
                  Overlap allowed = Overlap::kNone);

// Leaves garbage in a piece of UB, as a call does in its scratch. It is ordered like a vector
// instruction's write, and takes no time.
void LeaveGarbage(const Site& site, const Address& address, int64_t bytes);

}  // namespace tilebench
