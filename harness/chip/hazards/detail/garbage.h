#pragma once

#include "tilebench/chip/hazards/detail/report.h"

namespace tilebench::hazards {

// Follows the contents of local memory that nothing has written through one program's instructions,
// and reports them where they matter: in a tensor, or in the scalar unit. Computing on the unused
// end of a tile is common and harmless, so a read alone is no finding.
void CheckLocalGarbage(const Trace& trace, int program, Report& report);

}  // namespace tilebench::hazards
