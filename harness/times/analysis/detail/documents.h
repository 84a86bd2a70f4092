#pragma once

#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

#include "tilebench/base/json.h"

namespace tilebench {

// To the picosecond, which hides the rounding errors of sums.
inline double TidyUs(double us) { return std::round(us * 1e6) / 1e6; }

inline Json UsOrNull(std::optional<double> us) { return us ? Json(TidyUs(*us)) : Json(); }

}  // namespace tilebench
