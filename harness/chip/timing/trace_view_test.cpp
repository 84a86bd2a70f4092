#include "tilebench/chip/timing/trace_view.h"

#include <gtest/gtest.h>

#include <map>
#include <nlohmann/json.hpp>

#include "tilebench/base/json.h"
#include "tilebench/chip/timing/test_traces.h"

namespace tilebench {
namespace {

LaunchTiming WithTimeline(int64_t spans) {
  const Trace trace = test::Stream(64 * test::kMiB, 4, 2);
  return TimeLaunches({&trace, 1}, LoadDevice("ascend910b2"), {.timeline_spans = spans}).warm[0];
}

TEST(Timeline, KeepsEveryInstructionAndAllBusyTimeWithinAnyBudget) {
  for (const int64_t budget : {200, 100'000}) {
    const LaunchTiming timing = WithTimeline(budget);
    EXPECT_LE(timing.timeline.size(), budget);
    EXPECT_GT(timing.timeline.size(), std::min<int64_t>(budget / 4, 3 * 2048));
    int64_t loads = 0;
    double busy_us = 0;
    for (const Span& span : timing.timeline) {
      if (span.pipe != Pipe::kMte2) continue;
      loads += span.instructions;
      busy_us += span.busy_us;
    }
    EXPECT_EQ(loads, 2048);
    EXPECT_NEAR(busy_us / 4, timing.on(CoreKind::kVector).busy(Pipe::kMte2), 1e-6);
  }
}

TEST(TraceView, IsAnArrayOfSlicesThatNeverOverlapOnATrack) {
  const LaunchTiming timing = WithTimeline(300);
  const std::string name = "a \"quoted\"\nname";
  const std::vector<ViewedLaunch> launches = {{name, 0, &timing},
                                              {name, timing.duration_us + 1, &timing}};
  std::map<int, double> end_by_thread;
  int named_launches = 0;
  for (const Json& event : ParseJson(FormatTraceView(launches), "trace_view.json")) {
    if (event["ph"] != "X") continue;
    const double start = std::stod(event["ts"].get<std::string>());
    double& end = end_by_thread[event["tid"]];
    EXPECT_GE(start, end - 1e-6);
    end = start + event["dur"].get<double>();
    named_launches += event["name"] == name ? 1 : 0;
  }
  EXPECT_EQ(named_launches, 2);
  EXPECT_EQ(end_by_thread.size(), 1 + 4 * 4);
}

}  // namespace
}  // namespace tilebench
