#pragma once

#include <span>
#include <string>
#include <vector>

namespace tilebench {

// For each line of `before`, the index of the line of `after` that it became, or -1. Lines that
// stayed are found as a diff finds them, whatever their indentation. Between those, a line that was
// edited is paired with its new form: one that starts with the same call, or the one in its place.
std::vector<int> MatchLines(std::span<const std::string> before,
                            std::span<const std::string> after);

}  // namespace tilebench
