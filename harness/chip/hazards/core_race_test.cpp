#include "tilebench/chip/hazards/detail/test_trace.h"

namespace tilebench::hazards {
namespace {

using enum FindingKind;

TEST(CoreRace, OverlappingStoresRaceAndInterleavedOnesDoNot) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch(4, LaunchKind::kVector, 4 * 18 * 10);
        for (int block = 0; block < 4; ++block) {
          const uint32_t width = sound || block == 3 ? 18 : 32;
          launch[block].Prepare(Ub(0, 320));
          launch[block].Store(Rows(Space::kGm, kZ + block * 18, width, 10, 72), Ub(0, width * 10));
        }
        return launch;
      },
      IsFinding(kCoreRace, R"(block 0 writes bytes \[18, 32\) of 'z'.*block 1 writes.*3 times)"));
}

TEST(CoreRace, AtomicsNeedNoOrderAmongThemselvesButDoAfterTheClearing) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch(8, LaunchKind::kVector, 64);
        for (int block = 0; block < 8; ++block) {
          launch[block].Prepare(Ub(0, 64));
          if (block == 0) launch[block].Store(Gm(kZ, 64), Ub(0, 64));
          sound ? launch[block].SyncAll() : launch[block].BarrierAll();
          launch[block].Store(As(Access::kAtomic, Gm(kZ, 64)), Ub(0, 64));
        }
        return launch;
      },
      IsFinding(kCoreRace, "atomically updates"));
}

TEST(CoreRace, ASignalCoversOnlyWhatItsPipeHasWaitedFor) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch(2);
        for (int block = 0; block < 2; ++block) {
          launch[block].Prepare(Ub(0, 32));
          launch[block].Store(Gm(kWorkspace + 32 * block, 32), Ub(0, 32));
          launch[block].Signal(sound ? Pipe::kMte3 : Pipe::kVector, Scope::kSameKind);
          launch[block].Await(Scope::kSameKind);
          launch[block].Load(Ub(32, 32), Gm(kWorkspace + 32 * (1 - block), 32));
        }
        return launch;
      },
      IsFinding(kCoreRace, "Store.*writes.*Load.*reads"));
}

TEST(CoreOrder, AWaitCoversTheWorkBehindTheProgramsOwnSignal) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch(1);
        launch[0].Prepare(Ub(0, 32));
        launch[0].Store(Gm(kWorkspace, 32), Ub(0, 32));
        launch[0].Signal(sound ? Pipe::kMte3 : Pipe::kVector, Scope::kSameKind);
        launch[0].Await(Scope::kSameKind);
        launch[0].Load(Ub(32, 32), Gm(kWorkspace, 32));
        return launch;
      },
      IsFinding(kMissingSync, "Load.*without waiting for Store"));
}

TEST(CoreOrder, AnAnswerCoversTheWorkBehindTheSignalThatItAnswers) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch(1, LaunchKind::kMix);
        if (sound) launch[0].Await(Scope::kBlock);
        launch[0].Signal(Pipe::kFixpipe, Scope::kBlock);
        if (!sound) launch[0].Await(Scope::kBlock);
        launch[1].Prepare(Ub(0, 32));
        launch[1].Store(Gm(kWorkspace, 32), Ub(0, 32));
        for (const int vector : {1, 2}) launch[vector].Signal(Pipe::kMte3, Scope::kBlock);
        for (const int vector : {1, 2}) launch[vector].Await(Scope::kBlock);
        launch[1].Load(Ub(32, 32), Gm(kWorkspace, 32));
        return launch;
      },
      IsFinding(kMissingSync, "Load.*without waiting for Store"));
}

// Each cube core hands tiles to its vector cores through one slot, in GM or straight into their UB.
TestLaunch HandOver(bool waits_for_readers, bool through_ub) {
  TestLaunch launch(2, LaunchKind::kMix);
  for (int block = 0; block < 2; ++block) {
    Region slot = through_ub ? Ub(0, 64) : Gm(kWorkspace + 64 * block, 64);
    TestProgram cube = launch[3 * block];
    cube.Prepare(Bytes(Space::kL0C, 0, 64));
    for (int tile = 0; tile < 50; ++tile) {
      if (tile > 0 && (waits_for_readers || tile < 49)) cube.Await(Scope::kBlock, 1);
      slot.peer = through_ub ? 2 : 0;
      cube.Issue(Opcode::kFixpipe, Pipe::kFixpipe, {slot, Bytes(Space::kL0C, 0, 64)});
      cube.Signal(Pipe::kFixpipe, Scope::kBlock, 0);
      slot.peer = 0;
      for (int half = 1; half <= 2; ++half) {
        TestProgram vector = launch[3 * block + half];
        vector.Await(Scope::kBlock, 0);
        if (half == 2) vector.Compute({Ub(64, 64), slot});
        vector.Signal(Pipe::kVector, Scope::kBlock, 1);
      }
    }
    for (int late = waits_for_readers ? 1 : 2; late > 0; --late) cube.Await(Scope::kBlock, 1);
  }
  return launch;
}

TEST(CoreRace, AProducerMustWaitForItsConsumersEveryRound) {
  ExpectCaughtUnlessSound([](bool sound) { return HandOver(sound, false); },
                          IsFinding(kCoreRace, "cube core of block 0 writes.*'workspace'"));
  ExpectCaughtUnlessSound([](bool sound) { return HandOver(sound, true); },
                          IsFinding(kCoreRace, "UB bytes.*second vector core of block 0 reads"));
}

TEST(CoreRace, OrderPassesFromVectorToCubeToOtherBlocks) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch(2, LaunchKind::kMix);
        launch[1].Prepare(Ub(0, 32));
        launch[1].Store(Gm(kX, 32), Ub(0, 32));
        for (int cube : {0, 3}) {
          launch[cube].Await(Scope::kBlock, 0);
          if (sound) launch[cube].SyncAll();
          launch[cube].Signal(Pipe::kFixpipe, Scope::kBlock, 1);
          for (int vector : {cube + 1, cube + 2}) {
            launch[vector].Signal(Pipe::kMte3, Scope::kBlock, 0);
            launch[vector].Await(Scope::kBlock, 1);
          }
        }
        launch[5].Load(Ub(0, 32), Gm(kX, 32));
        return launch;
      },
      IsFinding(kCoreRace, "of 'x'"));
}

}  // namespace
}  // namespace tilebench::hazards
