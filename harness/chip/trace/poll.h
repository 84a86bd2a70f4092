#pragma once

#include <string_view>

namespace tilebench {

// How the `call` of a Site begins if it reads GM in a loop that waits for the value to change.
// Only the kernel compiler can tell: a loop that ends at its first turn looks like any other read.
inline constexpr std::string_view kPollPrefix = "the polling ";
inline constexpr const char* kPollingLoad = "the polling load";

}  // namespace tilebench
