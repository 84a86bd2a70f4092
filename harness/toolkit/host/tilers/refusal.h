#pragma once

#include <string_view>

namespace tilebench::host {

// Says why a tiler refuses, where a host tiling's own errors go.
void LogRefusal(std::string_view tiler, std::string_view why);

}  // namespace tilebench::host
