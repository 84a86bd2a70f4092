#pragma once

#include <span>
#include <string>

#include "tilebench/chip/timing/timing.h"

namespace tilebench {

struct ViewedLaunch {
  std::string name;
  double start_us = 0;  // as in the launch's row of kernel_details.csv
  const LaunchTiming* timing = nullptr;
};

// The text of trace_view.json, in the Chrome trace format that Perfetto opens: a track of launches
// as torch_npu writes it, then a track for each pipe of each core that has a timeline.
std::string FormatTraceView(std::span<const ViewedLaunch> launches);

}  // namespace tilebench
