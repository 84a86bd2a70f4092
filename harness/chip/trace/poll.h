#pragma once

namespace tilebench {

// The `call` of a Site that reads GM past the cache, in a loop that only the value read can end.
// Only the kernel compiler can tell: a loop that ends at its first turn looks like any other read.
inline constexpr const char* kPollCall = "the polling ReadGmByPassDCache";

}  // namespace tilebench
