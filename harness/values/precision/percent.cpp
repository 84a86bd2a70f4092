#include "tilebench/values/precision/percent.h"

#include <fmt/format.h>

namespace tilebench {

std::string Percent(double share) {
  if (share > 0.99 && share < 1) return "over 99%";
  if (share > 0 && share < 0.0001) return "under 0.01%";
  if (share > 0 && share < 0.1) return fmt::format("{:.2g}%", 100 * share);
  return fmt::format("{:.0f}%", 100 * share);
}

}  // namespace tilebench
