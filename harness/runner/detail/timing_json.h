#pragma once

#include "tilebench/base/json_fields.h"
#include "tilebench/chip/timing/timing.h"

namespace tilebench {

// All of a launch's timing but its timeline and each core's finishing time.
void ListFields(JsonFields& f, LaunchTiming& timing);

// What that leaves out, as a list with an item for each of a case's launches. It is long, so its
// form is a compact one. Reading fills in the launches that `timing` already has.
void ListTimelines(JsonFields& f, CaseTiming& timing);

}  // namespace tilebench
