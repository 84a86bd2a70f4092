// What makes a replay quick must not move a time.
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "tilebench/chip/timing/detail/event_queue.h"
#include "tilebench/chip/timing/detail/replay.h"
#include "tilebench/chip/timing/test_traces.h"

namespace tilebench::detail {
namespace {

TEST(EventQueue, GivesEventsByTimeThenCoreKindAndPipe) {
  using Key = std::tuple<double, int, TimedEvent::Kind, Pipe>;
  std::mt19937 random(1);
  for (const int cores : {1, 2, 5, 48}) {
    EventQueue queue(cores);
    std::multiset<Key> expected;
    TimedEvent event{};
    for (int turn = 0; turn < 2000 || !expected.empty(); ++turn) {
      if (turn < 2000 && random() % 2 == 0) {
        event = {random() % 8 * 0.5, static_cast<int>(random() % cores),
                 static_cast<TimedEvent::Kind>(random() % 3), static_cast<Pipe>(random() % 3)};
        queue.Push(event);
        expected.emplace(event.ns, event.core, event.kind, event.pipe);
      } else {
        ASSERT_EQ(queue.Pop(event), !expected.empty());
        if (expected.empty()) continue;
        ASSERT_EQ(Key(event.ns, event.core, event.kind, event.pipe),
                  expected.extract(expected.begin()).value());
      }
    }
  }
}

// Work on three pipes, with flags whose waits come long after their sets.
Trace RandomFlags(std::mt19937& random) {
  constexpr Pipe kPipes[] = {Pipe::kScalar, Pipe::kVector, Pipe::kMte2, Pipe::kMte3};
  return test::Launch(CoreKind::kVector, 6, 1 + random() % 5, [&](test::Program& program) {
    std::vector<std::tuple<Pipe, Pipe, uint16_t>> raised;
    for (int i = 0; i < 600; ++i) {
      const int64_t offset = (program.block * 600 + i) * 4096;
      const uint32_t kind = random() % 8;
      if (kind == 0) program.Load({.row_bytes = 4096, .offset = offset});
      if (kind == 1) program.Store(offset, 256);
      if (kind == 2) program.Add(0, 0, 8192, 1 + random() % 200);
      if (kind == 3) program.Scalar(random() % 10);
      if (kind == 4 || kind == 5) {
        const uint32_t from = random() % 4;
        raised.emplace_back(kPipes[from], kPipes[(from + 1 + random() % 3) % 4], random() % 2);
        std::apply([&](auto... flag) { program.Set(flag...); }, raised.back());
      }
      if (kind >= 6 && !raised.empty()) {
        std::swap(raised[random() % raised.size()], raised.back());
        std::apply([&](auto... flag) { program.Wait(flag...); }, raised.back());
        raised.pop_back();
      }
    }
  });
}

// Every step goes through its queue, and every flag has a mark of its own.
void UndoShortcuts(ProgramScript& program) {
  program.scatters_into_l1 = true;
  std::vector<uint32_t> renamed(program.marks);
  for (Step& step : program.steps.Edit()) {
    if (step.kind == Step::Kind::kSet) step.sets = renamed[step.sets] = program.marks++;
    if (step.kind == Step::Kind::kWait) step.awaits = renamed[step.awaits];
  }
}

TEST(Replay, MaySkipIdleQueuesAndUseMarksAgain) {
  std::mt19937 random(2);
  for (const int depth : {1, 2, 32}) {
    Device device = LoadDevice("ascend910b1");
    auto constants = std::make_shared<TimingConstants>(*device.timing);
    constants->scalar.queue_depth = depth;
    device.timing = constants;
    for (int round = 0; round < 4; ++round) {
      const Trace trace = RandomFlags(random);
      Script script = WriteScript(trace, device);
      const uint32_t marks = script.programs[0].marks;
      const LaunchTiming quick = Replay(script, device, nullptr, {});
      std::ranges::for_each(script.programs, UndoShortcuts);
      const LaunchTiming plain = Replay(script, device, nullptr, {});
      EXPECT_LT(marks, script.programs[0].marks - marks);
      EXPECT_TRUE(quick.completed);
      const auto times_of = [](const LaunchTiming& timing) {
        const CoreTimes& times = timing.on(CoreKind::kVector);
        return std::tie(times.finish_us, times.busy_us, times.critical_us, times.startup_us);
      };
      EXPECT_EQ(times_of(quick), times_of(plain));
    }
  }
}

}  // namespace
}  // namespace tilebench::detail
