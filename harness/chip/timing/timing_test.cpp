#include "tilebench/chip/timing/timing.h"

#include <gtest/gtest.h>

#include <memory>
#include <numeric>
#include <random>

#include "tilebench/base/parallel.h"
#include "tilebench/chip/timing/bank_stalls.h"
#include "tilebench/chip/timing/detail/replay.h"
#include "tilebench/chip/timing/test_traces.h"

namespace tilebench {
namespace {

using test::kMiB;
using test::Launch;
using test::Program;

const Device& Chip() {
  static const Device device = LoadDevice("ascend910b1");
  return device;
}

CaseTiming Time(const Trace& trace, const Device& device = Chip()) {
  return TimeLaunches({&trace, 1}, device);
}
LaunchTiming Warm(const Trace& trace) { return Time(trace).warm[0]; }
double Cycles(double us) { return us * Chip().clock_mhz; }

TEST(Physics, NothingBeatsTheCubesPeak) {
  const LaunchTiming timing = Warm(Launch(CoreKind::kCube, 48, 24, [](Program& program) {
    for (int i = 0; i < 500; ++i) program.Mmad(128, 256, 64);
  }));
  const double peak_cycles = timing.traffic.multiply_adds / 4096.0 / 24;
  EXPECT_EQ(timing.traffic.multiply_adds, int64_t{48} * 500 * 128 * 256 * 64);
  EXPECT_GT(Cycles(timing.duration_us), peak_cycles);
  EXPECT_LT(Cycles(timing.duration_us), 1.05 * peak_cycles);
  EXPECT_EQ(timing.BusiestPipe().pipe, Pipe::kCube);
}

TEST(Physics, TheCubePaysForWholeFractals) {
  const auto time = [](int m, int n, int k) {
    return Warm(Launch(CoreKind::kCube, 1, 1, [&](Program& p) { p.Mmad(m, n, k); })).duration_us;
  };
  EXPECT_EQ(time(17, 33, 49), time(32, 48, 64));
  EXPECT_LT(time(16, 33, 49), time(17, 33, 49));
}

TEST(Physics, NothingBeatsMemorysBandwidth) {
  const TimingConstants::Memory& memory = Chip().timing->memory;
  const CaseTiming timing = Time(test::Stream(192 * kMiB, 48, 2));
  const double floor_us =
      (192 * kMiB / memory.read_gb_per_s + 192 * kMiB / memory.write_gb_per_s) / 1000;
  for (const LaunchTiming& launch : {timing.cold[0], timing.warm[0]}) {
    EXPECT_EQ(launch.traffic.memory_read_bytes, 192 * kMiB);
    EXPECT_EQ(launch.traffic.memory_write_bytes, 192 * kMiB);
    EXPECT_EQ(launch.traffic.bytes(Space::kGm, Space::kUb), 192 * kMiB);
    EXPECT_GT(launch.duration_us, floor_us);
    EXPECT_LT(launch.duration_us, 1.1 * floor_us);
  }
}

TEST(Physics, WarmBeatsColdOnlyWhenTheDataFitsL2) {
  const CaseTiming fits = Time(test::Stream(96 * kMiB, 48, 2));
  EXPECT_LT(fits.warm[0].duration_us, 0.5 * fits.cold[0].duration_us);
  EXPECT_EQ(fits.cold[0].traffic.l2_hit_rate(), 0);
  EXPECT_EQ(fits.warm[0].traffic.l2_hit_rate(), 1);
  EXPECT_EQ(fits.warm[0].traffic.memory_write_bytes, 0);

  const CaseTiming spills = Time(test::Stream(120 * kMiB, 48, 2));
  EXPECT_DOUBLE_EQ(spills.warm[0].duration_us, spills.cold[0].duration_us);
}

TEST(Physics, ALaunchFindsWhatTheOneBeforeLeftInL2) {
  const std::vector<Trace> twice(2, test::Stream(12 * kMiB, 48, 2));
  const CaseTiming timing = TimeLaunches(twice, Chip());
  EXPECT_EQ(timing.cold[0].traffic.l2_hit_rate(), 0);
  EXPECT_EQ(timing.cold[1].duration_us, timing.warm[0].duration_us);
}

TEST(Physics, DoubleBufferingOverlapsPipes) {
  const auto overlap = [](const LaunchTiming& timing) {
    const CoreTimes& core = timing.on(CoreKind::kVector);
    return (core.busy(Pipe::kMte2) + core.busy(Pipe::kVector) + core.busy(Pipe::kMte3)) /
           core.core_us;
  };
  const LaunchTiming single = Warm(test::Stream(4 * kMiB, 1, 1));
  const LaunchTiming twin = Warm(test::Stream(4 * kMiB, 1, 2));
  EXPECT_LE(overlap(single), 1);
  EXPECT_GT(overlap(twin), 1.5);
  EXPECT_LT(twin.duration_us, 0.65 * single.duration_us);
}

TEST(Physics, TooManyProgramsCostTime) {
  const auto time = [](int blocks) { return Warm(test::Stream(48 * kMiB, blocks, 2)).duration_us; };
  EXPECT_LT(time(48), time(6));
  EXPECT_GT(time(1536), time(48) + 15 * Chip().timing->launch.program_ns / 1000);
}

// All 48 cores read 512 rows each, `pitch` apart, from `offset` + the block's own `spacing`.
LaunchTiming ColdReads(int64_t offset, uint32_t row_bytes, int64_t pitch, int64_t spacing,
                       bool bypass = false) {
  return Time(Launch(CoreKind::kVector, 48, 48,
                     [&](Program& program) {
                       program.Load({.bypasses_l2 = bypass,
                                     .rows = 512,
                                     .row_bytes = row_bytes,
                                     .offset = offset + program.block * spacing,
                                     .row_pitch = pitch});
                     }))
      .cold[0];
}

double LoadTime(const LaunchTiming& timing) {
  return timing.on(CoreKind::kVector).busy(Pipe::kMte2);
}

TEST(Memory, ShortRowsFetchWholeLinesAndMisalignedOnesCostMore) {
  EXPECT_EQ(ColdReads(0, 32, 2048, kMiB).traffic.memory_read_bytes, 48 * 512 * 512);
  EXPECT_EQ(ColdReads(0, 32, 32, kMiB).traffic.memory_read_bytes, 48 * 512 * 32);
  EXPECT_GT(LoadTime(ColdReads(32, 992, 2048, kMiB)),
            1.2 * LoadTime(ColdReads(0, 992, 2048, kMiB)));
}

TEST(Memory, CoresThatReadTheSameAddressesTakeTurns) {
  const LaunchTiming same = ColdReads(0, 128, 1024, 0, /*bypass=*/true);
  EXPECT_GT(LoadTime(same), 1.2 * LoadTime(ColdReads(0, 128, 1024, kMiB, /*bypass=*/true)));
  EXPECT_EQ(same.traffic.l2_hit_bytes + same.traffic.l2_miss_bytes, 0);
}

TEST(Memory, CoresThatReadPiecesOfOneLineTakeTurns) {
  const auto time = [](int64_t pitch) {
    return Warm(Launch(CoreKind::kVector, 8, 8, [&](Program& program) {
      for (int i = 0; i < 32; ++i) program.Load({.row_bytes = 2, .offset = program.block * pitch});
    }));
  };
  EXPECT_GT(time(64).duration_us, 3 * time(512).duration_us);
}

TEST(Memory, RowsThatStraddleLinesAreSlowerToRearrange) {
  const auto time = [](int64_t pitch) {
    return Warm(Launch(CoreKind::kCube, 1, 1,
                       [&](Program& program) {
                         program.Load({.rows = 256, .row_bytes = 512, .row_pitch = pitch},
                                      Space::kL1);
                         program.events.Edit().back().opcode = Opcode::kCopyToNz;
                       }))
        .on(CoreKind::kCube)
        .busy(Pipe::kMte2);
  };
  EXPECT_GT(time(8192 + 128), 1.5 * time(8192));
  EXPECT_GT(time(8192 + 64), 1.5 * time(8192 + 128));
}

TEST(Scalar, WaitsForWhatItReadsOnlyWhereTheCompilerWouldMakeIt) {
  const auto time = [](int64_t offset, uint8_t traits, bool auto_sync) {
    Trace trace = Launch(CoreKind::kVector, 1, 1, [&](Program& program) {
      for (int i = 0; i < 100; ++i) {
        program.Load({.row_bytes = 32});
        program.Emit({.traits = traits, .m = 1},
                     {{.space = Space::kUb, .row_bytes = 4, .offset = offset}});
      }
    });
    trace.auto_sync = auto_sync;
    return Warm(trace).duration_us;
  };
  const double unordered = time(64, 0, true);
  EXPECT_GT(time(0, 0, true), unordered + 100 * 0.9 * Chip().timing->on_chip.latency_ns / 1000);
  EXPECT_EQ(time(0, Event::kRawPointer, true), unordered);
  EXPECT_EQ(time(0, 0, false), unordered);
}

TEST(Scalar, MissesItsCacheOncePerLineUntilAFlush) {
  const auto cycles = [](uint32_t bytes, bool flushes) {
    return Cycles(Warm(Launch(CoreKind::kVector, 1, 1, [&](Program& program) {
                    program.Emit({}, {{.row_bytes = bytes}});
                    if (flushes) program.Emit({.opcode = Opcode::kFlushCache, .k = 1});
                    program.Emit({}, {{.row_bytes = bytes}});
                  })).duration_us);
  };
  const double miss = Chip().timing->scalar.cache_miss_cycles;
  EXPECT_NEAR(cycles(256, false) - cycles(64, false), 3 * miss, 0.1);
  EXPECT_NEAR(cycles(64, true) - cycles(64, false), 2 * miss, 0.1);
}

TEST(Vector, NeighbouringCallsFuseOnThe950UnlessABarrierPartsThem) {
  const auto busy = [](const char* device, bool barrier) {
    const Trace trace = Launch(CoreKind::kVector, 1, 1, [&](Program& program) {
      program.Add(0, 0, 0, 64);
      if (barrier) program.Emit({.opcode = Opcode::kBarrier, .pipe = Pipe::kVector});
      program.Add(0, 0, 0, 64);
    });
    return Time(trace, LoadDevice(device)).warm[0].on(CoreKind::kVector).busy(Pipe::kVector);
  };
  EXPECT_LT(busy("ascend950", false), 0.75 * busy("ascend950", true));
  EXPECT_DOUBLE_EQ(busy("ascend910b1", false), busy("ascend910b1", true));
}

// A table that all programs load, `setup` cycles of scalar work, and then tiles of their own.
LaunchTiming WithSetUp(float setup, int tiles, uint32_t tile_bytes) {
  const Trace trace = Launch(CoreKind::kVector, 2, 2, [&](Program& program) {
    program.Load({.row_bytes = 1024});
    program.Emit({.scalar_cycles = setup, .site = {"scalar code", "k.cpp", 3}});
    for (int tile = 0; tile < tiles; ++tile) {
      const int64_t offset = (1 + program.block * tiles + tile) * kMiB;
      program.Load({.row_bytes = tile_bytes, .offset = offset});
      program.Order(Pipe::kMte2, Pipe::kMte3);
      program.Store(offset, tile_bytes);
    }
  });
  return TimeLaunches({&trace, 1}, Chip(), {.by_line = true}).warm[0];
}

TEST(Programs, StartUpAndDrainDoNotDependOnTheWork) {
  const CoreTimes small = WithSetUp(1000, 1, 1024).on(CoreKind::kVector);
  const CoreTimes large = WithSetUp(1000, 8, 32768).on(CoreKind::kVector);
  const CoreTimes slow = WithSetUp(3000, 1, 1024).on(CoreKind::kVector);
  EXPECT_NEAR(large.startup_us, small.startup_us, 1e-6);
  EXPECT_NEAR(large.drain_us, small.drain_us, 0.2 * small.drain_us);
  EXPECT_NEAR(Cycles(slow.startup_us - small.startup_us), 2000, 0.1);
}

TEST(Lines, AccountForEachPipesTimeAndForTheCriticalPath) {
  const LaunchTiming timing = WithSetUp(1000, 4, 32768);
  const CoreTimes& times = timing.on(CoreKind::kVector);
  std::array<double, kPipeCount> busy_us{};
  double critical_us = 0;
  double stall_us = 0;
  for (const LineTime& line : timing.lines) {
    busy_us[static_cast<int>(line.pipe)] += line.busy_us;
    critical_us += line.critical_us;
    stall_us += line.stall_us;
    if (line.file == "k.cpp") {
      EXPECT_NEAR(Cycles(line.startup_us), 1000, 0.1);
    }
  }
  for (int pipe = 0; pipe < kPipeCount; ++pipe) {
    EXPECT_NEAR(busy_us[pipe], times.busy_us[pipe], 1e-9);
  }
  EXPECT_NEAR(critical_us, std::reduce(times.critical_us.begin(), times.critical_us.end()), 1e-9);
  EXPECT_GT(stall_us, 0);
}

// A meeting, even one that nobody attends, makes the replay follow every core's chain at once.
TEST(CriticalPath, OfTheLastTeamAloneIsThatOfTheWholeReplay) {
  const Trace trace = Launch(CoreKind::kVector, 23, 5, [](Program& program) {
    for (int tile = 0; tile < 2 + program.block * 7 % 5; ++tile) {
      const int64_t offset = (program.block * 8 + tile) * kMiB;
      program.Load({.row_bytes = 100000, .offset = offset});
      program.Order(Pipe::kMte2, Pipe::kVector);
      program.Add(0, 0, 0, 100 + program.block);
      program.Order(Pipe::kVector, Pipe::kMte3);
      program.Store(offset, 4096);
    }
  });
  detail::Script script = detail::WriteScript(trace, Chip());
  const auto critical_times = [&](bool by_line) {
    const LaunchTiming timing = detail::Replay(script, Chip(), nullptr, {.by_line = by_line}, true);
    const auto& by_pipe = timing.on(CoreKind::kVector).critical_us;
    std::vector<double> us(by_pipe.begin(), by_pipe.end());
    for (const LineTime& line : timing.lines) us.insert(us.end(), {line.critical_us, line.busy_us});
    return us;
  };
  const std::array alone = {critical_times(false), critical_times(true)};
  script.quorums.push_back(1);
  EXPECT_EQ(alone[0], critical_times(false));
  EXPECT_EQ(alone[1], critical_times(true));
  EXPECT_GT(alone[0][static_cast<int>(Pipe::kMte2)], 0);
}

TEST(Vector, BankConflictsDoubleTheRepeats) {
  const auto cycles = [](int64_t z, int64_t x, int64_t y) {
    const Trace trace = Launch(CoreKind::kVector, 1, 1, [&](Program& p) { p.Add(z, x, y, 64); });
    return Cycles(Warm(trace).on(CoreKind::kVector).busy(Pipe::kVector));
  };
  EXPECT_NEAR(cycles(0x20000, 0, 0x10100), 28 + 64, 0.01);
  EXPECT_NEAR(cycles(0x20000, 0, 0x4000), 28 + 128, 0.01);
  EXPECT_NEAR(cycles(0x20000, 0, 0), 28 + 64, 0.01);  // one block is broadcast
  EXPECT_NEAR(cycles(0x4020, 0, 0x10100), 28 + 64 + 49, 0.01);
}

TEST(Vector, StallsAreTheCyclesThatConflictsAdd) {
  Program program;
  program.Add(0x20000, 0, 0x10100, 64);
  program.Add(0x20000, 0, 0x4000, 64);
  program.Scalar(9);
  EXPECT_EQ(BankStallCycles(program, Chip()), (std::vector<float>{0, 64, 0}));
}

TEST(Cube, Img2colFollowsTheDocumentedTable) {
  const auto per_fractal = [](Space to, uint32_t rows, uint32_t stride) {
    const Trace trace = Launch(CoreKind::kCube, 1, 1, [&](Program& program) {
      program.Emit(
          {.opcode = Opcode::kImg2col, .pipe = Pipe::kMte1, .m = 10000, .n = rows, .k = stride},
          {{.space = to, .access = Access::kWrite, .row_bytes = 512}});
    });
    return static_cast<int>(Cycles(Warm(trace).on(CoreKind::kCube).busy(Pipe::kMte1)) / 10000);
  };
  EXPECT_EQ(per_fractal(Space::kL0A, 1, 1), 2);
  EXPECT_EQ(per_fractal(Space::kL0B, 3, 1), 7);
  EXPECT_EQ(per_fractal(Space::kL0A, 2, 4), 10);
  EXPECT_EQ(per_fractal(Space::kL0A, 1, 3), 16);
  EXPECT_EQ(per_fractal(Space::kL0B, 16, 8), 18);
}

TEST(Cube, TheUnitFlagHidesPartOfTheFixpipe) {
  const auto time = [](bool unit_flag) {
    return Warm(Launch(CoreKind::kCube, 1, 1, [&](Program& program) {
      for (int tile = 0; tile < 50; ++tile) {
        program.Mmad(128, 256, 64, unit_flag);
        if (!unit_flag) program.Order(Pipe::kCube, Pipe::kFixpipe);
        program.Fixpipe(128, 256, unit_flag);
        if (!unit_flag) program.Order(Pipe::kFixpipe, Pipe::kCube);
      }
    }));
  };
  const LaunchTiming with = time(true);
  EXPECT_LT(with.duration_us, 0.8 * time(false).duration_us);
  EXPECT_GT(with.duration_us, with.on(CoreKind::kCube).busy(Pipe::kFixpipe));
}

TEST(Sync, ACrossCoreFlagHoldsEveryCoreForTheSlowest) {
  const LaunchTiming timing = Warm(Launch(CoreKind::kVector, 4, 4, [](Program& program) {
    program.Scalar(program.block == 2 ? 185'000 : 1);
    program.Cross(Opcode::kSetCrossFlag, Scope::kSameKind);
    program.Cross(Opcode::kWaitCrossFlag, Scope::kSameKind);
  }));
  EXPECT_TRUE(timing.completed);
  for (const double finish_us : timing.on(CoreKind::kVector).finish_us) EXPECT_GT(finish_us, 100);
}

TEST(Sync, VectorCoresOfAMixedBlockFollowTheirCube) {
  Trace trace{.kind = LaunchKind::kMix, .block_dim = 3, .cores = 2};
  for (int i = 0; i < 9; ++i) {
    Program program;
    program.block = i / 3;
    program.core = i % 3 == 0 ? CoreKind::kCube : CoreKind::kVector;
    if (i % 3 != 0) program.Cross(Opcode::kWaitCrossFlag, Scope::kBlock);
    program.Scalar(185'000);
    if (i % 3 == 0) program.Cross(Opcode::kSetCrossFlag, Scope::kBlock);
    trace.programs.push_back(program);
  }
  const LaunchTiming timing = Warm(trace);
  EXPECT_NEAR(timing.duration_us, 400, 5);
  EXPECT_EQ(timing.on(CoreKind::kVector).cores, 4);
  EXPECT_EQ(timing.on(CoreKind::kVector).programs, 6);
}

TEST(Sync, AWaitMayBeIssuedBeforeItsSet) {
  const LaunchTiming timing = Warm(Launch(CoreKind::kVector, 1, 1, [](Program& program) {
    program.Wait(Pipe::kScalar, Pipe::kVector);
    program.Add(0, 0, 0, 18'500);
    program.Scalar(18'500);
    program.Set(Pipe::kScalar, Pipe::kVector);
  }));
  EXPECT_TRUE(timing.completed);
  EXPECT_GT(timing.duration_us, 20);
}

TEST(Sync, DeadlockedAndBrokenTracesEnd) {
  EXPECT_FALSE(Warm(Launch(CoreKind::kVector, 2, 1, [](Program& program) {
                 program.Wait(Pipe::kMte2, Pipe::kVector);
                 for (int i = 0; i < 100; ++i) program.Add(0, 0, 0, 1);
               })).completed);
  // The second block cannot start before the first has left the only core.
  EXPECT_FALSE(Warm(Launch(CoreKind::kVector, 2, 1, [](Program& program) {
                 program.Cross(Opcode::kSetCrossFlag, Scope::kAll);
                 program.Cross(Opcode::kWaitCrossFlag, Scope::kAll);
               })).completed);
  EXPECT_FALSE(Warm({.completed = false}).completed);
}

TEST(CriticalPath, CoversTheLaunchAndNamesTheSlowPipe) {
  const LaunchTiming timing = Time(test::Stream(4 * kMiB, 1, 2)).cold[0];
  const CoreTimes& core = timing.on(CoreKind::kVector);
  EXPECT_NEAR(std::reduce(core.critical_us.begin(), core.critical_us.end()), core.core_us, 1e-6);
  EXPECT_EQ(timing.CriticalPipe().pipe, Pipe::kMte2);
}

TEST(Dsp, SharesItsDdrAndHasNoCache) {
  const Device dsp = LoadDevice("ft78ne");
  const auto time = [&](Space home) {
    return Time(Launch(CoreKind::kDsp, 8, 8,
                       [&](Program& program) {
                         program.Load({.space = home, .row_bytes = 256 << 10}, Space::kPrivate);
                       }),
                dsp);
  };
  const CaseTiming ddr = time(Space::kGm);
  EXPECT_GT(ddr.warm[0].duration_us, 2 * kMiB / dsp.timing->memory.read_gb_per_s / 1000);
  EXPECT_EQ(ddr.warm[0].duration_us, ddr.cold[0].duration_us);
  EXPECT_LT(time(Space::kShared).warm[0].duration_us, ddr.warm[0].duration_us / 2);
  EXPECT_LT(time(Space::kResident).warm[0].duration_us, time(Space::kShared).warm[0].duration_us);
}

// Each block copies tiles of random shapes to and from `lines` lines of GM. With `once`, every tile
// has lines of its own, and the tiles stop when those run out.
Trace RandomCopies(std::mt19937& random, int64_t lines, bool once) {
  constexpr int kBlocks = 3;
  constexpr int64_t kLine = 512;
  const auto below = [&](int64_t limit) { return static_cast<uint32_t>(random() % limit); };
  int64_t used = 0;
  return Launch(CoreKind::kVector, kBlocks, kBlocks, [&](Program& program) {
    while (used < lines * (program.block + 1) / kBlocks) {
      const int64_t first = once ? used : below(lines);
      Region tile = {.rows = 1 + below(20), .offset = first * kLine + 32 * below(4)};
      tile.row_bytes = once ? 600 : 1 + below(1000);
      tile.row_pitch = 2 * kLine + (once ? 0 : 32 * below(2));
      used += 2 * tile.rows;
      if (below(3) == 0) {
        program.Store(tile.offset, 2 * kLine * tile.rows - kLine / 2);
      } else {
        program.Load(tile);
      }
    }
  });
}

// TimeLaunches takes short cuts to the warm times. The second of two launches in a row takes none.
TEST(Replay, WarmIsWhatASecondLaunchTakes) {
  constexpr int64_t kCacheLines = 512;
  const auto constants = std::make_shared<TimingConstants>(*Chip().timing);
  constants->on_chip.cache_bytes = kCacheLines * constants->memory.request_bytes;
  Device small = Chip();
  small.timing = constants;
  std::mt19937 random(1);
  for (int trial = 0; trial < 400; ++trial) {
    const Trace trace = RandomCopies(random, kCacheLines / 2 + 2 * trial, trial % 2 == 0);
    const LaunchTiming warm = Time(trace, small).warm[0];
    const LaunchTiming second = TimeLaunches(std::vector(2, trace), small).cold[1];
    ASSERT_EQ(warm.duration_us, second.duration_us) << trial;
    ASSERT_EQ(warm.traffic.l2_hit_bytes, second.traffic.l2_hit_bytes) << trial;
    ASSERT_EQ(warm.traffic.memory_write_bytes, second.traffic.memory_write_bytes) << trial;
  }
}

// Rows are taken several at a time where they lie alike, and planes never are.
TEST(Replay, RowsCostTheSameAsPlanesOfOneRow) {
  for (const uint32_t row_bytes : {40, 500, 1500, 40'000}) {
    const auto time = [&](Region region) {
      region.bypasses_l2 = true;
      region.row_bytes = row_bytes;
      region.offset = 96;
      return Warm(Launch(CoreKind::kVector, 8, 8, [&](Program& p) { p.Load(region); })).duration_us;
    };
    EXPECT_EQ(time({.rows = 100, .row_pitch = kMiB}), time({.planes = 100, .plane_pitch = kMiB}));
  }
}

TEST(Replay, DoesNotDependOnHostThreadsOrOnKeepingATimeline) {
  const Trace trace = test::Stream(24 * kMiB, 96, 2);
  SetHostThreads(1);
  const double alone = Time(trace).cold[0].duration_us;
  SetHostThreads(0);
  EXPECT_EQ(TimeLaunches({&trace, 1}, Chip(), {.timeline_spans = 100}).cold[0].duration_us, alone);
}

}  // namespace
}  // namespace tilebench
