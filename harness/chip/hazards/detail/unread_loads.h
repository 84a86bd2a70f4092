#pragma once

#include "tilebench/chip/hazards/detail/report.h"

namespace tilebench::hazards {

// Warns of a tile that one program loads from GM and then loads over, before anything has read it.
// A buffer that is never read at all is left alone, since a bandwidth test is like that.
void CheckUnreadLoads(const Trace& trace, int program, Report& report);

}  // namespace tilebench::hazards
