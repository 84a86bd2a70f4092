#pragma once

#include <string>

namespace tilebench {

// A share from 0 to 1 as "37%" or "0.02%". Never "0%" or "100%" unless that is exact.
std::string Percent(double share);

}  // namespace tilebench
