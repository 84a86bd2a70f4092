#include "tilebench/chip/hazards/detail/test_trace.h"

namespace tilebench::hazards {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using enum FindingKind;

TEST(MissingSync, NamesBothInstructionsTheBytesAndTheCure) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch;
        launch[0].Load(Ub(64, 256), Gm(kX, 256), {"DataCopy", "dir/add.cpp", 7});
        if (sound) launch[0].Sync(Pipe::kMte2, Pipe::kVector);
        launch[0].Compute({Ub(512, 128), Ub(128, 128)}, {"Abs", "dir/add.cpp", 9});
        return launch;
      },
      IsFinding(kMissingSync,
                R"(Abs at add.cpp:9 \(vec\) reads UB bytes \[128, 256\) without waiting for )"
                R"(DataCopy at add.cpp:7 \(mte2\), which writes them.*block 0.*MTE2_V)"));
}

TEST(MissingSync, AFlagCoversOnlyWhatCameBeforeIt) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch;
        if (!sound) launch[0].Set(Pipe::kMte2, Pipe::kVector);
        launch[0].Load(Ub(0, 32), Gm(kX, 32));
        if (sound) launch[0].Set(Pipe::kMte2, Pipe::kVector);
        launch[0].Wait(Pipe::kMte2, Pipe::kVector);
        launch[0].Compute({Ub(32, 32), Ub(0, 32)});
        return launch;
      },
      IsFinding(kMissingSync));
}

TEST(MissingSync, AReusedBufferIsOneFindingForAllItsRoundsAndCores) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch(3);
        for (int step = 0; step < 15; ++step) {
          TestProgram core = launch[step / 5];
          core.Load(Ub(0, 32), Gm(kX, 32));
          core.Barrier(Pipe::kMte2);
          core.Sync(Pipe::kMte2, Pipe::kVector);
          core.Compute({Ub(32, 32), Ub(0, 32)});
          if (sound) core.Sync(Pipe::kVector, Pipe::kMte2);
        }
        return launch;
      },
      IsFinding(kMissingSync, R"(Load.*writes.*Compute.*which reads.*V_MTE2> \(12 times\))"));
}

TEST(MissingSync, OrderPassesThroughOtherPipesAndTheScalarUnit) {
  for (const Pipe middle : {Pipe::kVector, Pipe::kScalar}) {
    ExpectCaughtUnlessSound(
        [&](bool sound) {
          TestLaunch launch;
          launch[0].Load(Ub(0, 32), Gm(kX, 32));
          if (sound) launch[0].Sync(Pipe::kMte2, middle);
          if (middle != Pipe::kScalar) launch[0].Sync(middle, Pipe::kMte3);
          launch[0].Store(Gm(kWorkspace, 32), Ub(0, 32));
          return launch;
        },
        IsFinding(kMissingSync, "MTE2_MTE3"));
  }
}

TEST(MissingSync, InterleavedRowsDoNotMeet) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch;
        launch[0].Load(Rows(Space::kUb, 0, 32, 100, 64), Gm(kX, 3200));
        launch[0].Compute({Rows(Space::kUb, 32, sound ? 32 : 33, 100, 64)});
        return launch;
      },
      IsFinding(kMissingSync, R"(UB bytes \[64, 65\))"));
}

TEST(MissingSync, CopiesToOneDestinationNeedABarrierUnlessAtomic) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch;
        launch[0].Prepare(Ub(0, 64));
        launch[0].Store(Gm(kWorkspace, 64), Ub(0, 64));
        if (sound) launch[0].Barrier(Pipe::kMte3);
        for (int i = 0; i < 2; ++i) {
          launch[0].Store(As(Access::kAtomic, Gm(kWorkspace + 32, 32)), Ub(0, 32));
        }
        return launch;
      },
      IsFinding(kMissingSync, R"(bytes \[32, 64\) of 'workspace'.*PipeBarrier<PIPE_MTE3>)"));
}

TEST(MissingSync, TheCompilerOrdersScalarAndVectorWorkOnAVectorCoreOnly) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch(1, sound ? LaunchKind::kVector : LaunchKind::kDsp);
        launch[0].Load(Ub(0, 32), Gm(kX, 32));
        launch[0].GetValue(Ub(0, 4));
        if (!sound) return launch;
        launch[0].Compute({Ub(32, 32), Ub(0, 32)});  // behind the wait inserted for GetValue
        launch[0].Compute({Ub(0, 32), Ub(32, 32)});
        launch[0].GetValue(Ub(0, 4));
        return launch;
      },
      IsFinding(kMissingSync, "GetValue"));
}

void Multiply(TestProgram core, uint32_t side, Access access, uint8_t traits = 0) {
  Event& mmad = core.Issue(Opcode::kMmad, Pipe::kCube, {As(access, Bytes(Space::kL0C, 0, 1024))});
  mmad.m = mmad.n = side;
  mmad.traits = traits;
  mmad.variant = 2;  // its unitFlag: it waits for the tile
}

TEST(MissingSync, OnlySmallProductsNeedABarrierToAccumulate) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch(1, LaunchKind::kCube);
        Multiply(launch[0], sound ? 64 : 48, Access::kWrite);
        Multiply(launch[0], sound ? 64 : 48, Access::kUpdate);
        return launch;
      },
      IsFinding(kMissingSync, "PipeBarrier<PIPE_M>"));
}

TEST(MissingSync, TheUnitFlagOrdersATileWhenBothSidesUseIt) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch(1, LaunchKind::kCube);
        for (int tile = 0; tile < 2; ++tile) {
          Multiply(launch[0], 64, Access::kWrite);
          Multiply(launch[0], 64, Access::kUpdate, sound ? Event::kUnitFlag : 0);
          const Region to = Gm(kWorkspace + tile * 1024, 1024);
          launch[0]
              .Issue(Opcode::kFixpipe, Pipe::kFixpipe, {to, Bytes(Space::kL0C, 0, 1024)})
              .traits = Event::kUnitFlag;
        }
        return launch;
      },
      IsFinding(kMissingSync, "M_FIX"));
}

TEST(MissingSync, TheUnitFlagPassesOnWhatTheProductWaitedFor) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch(1, LaunchKind::kCube);
        const Region shared = Gm(kWorkspace, 1024);
        const Region tile = Bytes(Space::kL0C, 0, 1024);
        launch[0].Issue(Opcode::kFixpipe, Pipe::kFixpipe, {shared});
        launch[0].BarrierAll();
        launch[0].Load(Bytes(Space::kL1, 0, 1024), shared);
        if (sound) launch[0].Sync(Pipe::kMte2, Pipe::kCube);
        Multiply(launch[0], 64, Access::kWrite, Event::kUnitFlag);
        launch[0]
            .Issue(Opcode::kFixpipe, Pipe::kFixpipe, {Gm(kWorkspace + 1024, 1024), tile})
            .traits = Event::kUnitFlag;
        launch[0].Issue(Opcode::kFixpipe, Pipe::kFixpipe, {shared, tile}).traits = Event::kUnitFlag;
        return launch;
      },
      IsFinding(kMissingSync, "MTE2_FIX"));
}

TEST(MissingSync, IsFoundBehindThousandsOfUnrelatedInstructions) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch;
        for (int i = 0; i < 3000; ++i) {
          launch[0].Load(Ub(i * 64, 32), Gm(kX, 32));
          launch[0].Compute({Ub(i * 64 + 32, 32)});
        }
        if (sound) launch[0].BarrierAll();
        launch[0].Compute({Ub(32, 32), Ub(17 * 64, 32)});
        return launch;
      },
      IsFinding(kMissingSync, R"(\[1088, 1120\))"));
}

TEST(MissingSync, IsFoundAmongThousandsOfInterleavedColumns) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        constexpr int kColumns = 5000;
        TestLaunch launch;
        launch[0].Prepare(Ub(0, 64));
        for (int i = 0; i <= kColumns; ++i) {
          const int column = sound || i < kColumns ? i : 3000;
          launch[0].Store(Rows(Space::kGm, kWorkspace + column * 32, 32, 2, 6000 * 32), Ub(0, 64));
        }
        return launch;
      },
      IsFinding(kMissingSync, R"(\[96000, 96032\))"));
}

TEST(Flags, SettingOneTwiceIsAnError) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch;
        launch[0].Set(Pipe::kVector, Pipe::kMte3, 2);
        if (sound) launch[0].Wait(Pipe::kVector, Pipe::kMte3, 2);
        launch[0].Set(Pipe::kVector, Pipe::kMte3, 2);
        launch[0].Wait(Pipe::kVector, Pipe::kMte3, 2);
        return launch;
      },
      IsFinding(kQueueMisuse, "sets flag 2 from vec to mte3"));
}

TEST(Flags, LeavingOneSetIsAWarningUnlessItIsAQueues) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch;
        launch[0].Set(Pipe::kVector, Pipe::kMte2, sound ? kFirstQueueFlag : 0);
        return launch;
      },
      IsFinding(kQueueMisuse, "leaves flag 0", Severity::kWarning));
}

TEST(FindHazards, KeepsTheEmulatorsFindingsAndAddsNoConsequencesOfThem) {
  TestLaunch launch(1, LaunchKind::kVector, 64);
  launch[0].Set(Pipe::kVector, Pipe::kMte2);
  launch.trace.findings = {{kBufferOverflow, Severity::kError, "too large"}};
  launch.trace.completed = false;
  EXPECT_THAT(launch.Findings(), ElementsAre(IsFinding(kBufferOverflow)));
  EXPECT_THAT(FindHazards({}), IsEmpty());
}

}  // namespace
}  // namespace tilebench::hazards
