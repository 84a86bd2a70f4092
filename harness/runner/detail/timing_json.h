#pragma once

#include "tilebench/base/json.h"
#include "tilebench/chip/timing/timing.h"

namespace tilebench {

// All of a launch's timing but its timeline and each core's finishing time.
Json TimingToJson(const LaunchTiming& timing);
LaunchTiming ParseTiming(const JsonField& field);

// What those leave out, for all of a case's launches. It is long, so its form is a compact one that
// only ParseTimelines reads.
Json TimelinesToJson(const CaseTiming& timing);
// Fills in the launches that `timing` already has.
void ParseTimelines(const JsonField& field, CaseTiming& timing);

}  // namespace tilebench
