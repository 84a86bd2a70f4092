#pragma once

#include <span>

#include "tilebench/chip/hazards/detail/report.h"
#include "tilebench/chip/hazards/detail/sharing.h"

namespace tilebench::hazards {

// Reports instructions of one program that touch the same bytes with nothing to order them, and
// misused flags. Returns what the checks across programs need. `echoes` are as in CoreOrder.
ProgramSummary CheckPipes(const Trace& trace, const Sharing& sharing, int program, Report& report,
                          std::span<const Clock> echoes = {});

}  // namespace tilebench::hazards
