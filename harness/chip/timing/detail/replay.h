#pragma once

#include "tilebench/chip/timing/detail/l2_cache.h"
#include "tilebench/chip/timing/detail/script.h"
#include "tilebench/chip/timing/timing.h"

namespace tilebench::detail {

// Times one launch from the state of `l2`, and leaves there the state after it. A null `l2` is as
// MemorySystem takes it. Without `gives_lines`, options.by_line only sets how finely the critical
// path is cut.
LaunchTiming Replay(const Script& script, const Device& device, L2Cache* l2,
                    const TimingOptions& options, bool gives_lines = false);

}  // namespace tilebench::detail
