#include "tilebench/chip/hazards/detail/test_trace.h"

namespace tilebench::hazards {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using enum FindingKind;

TEST(UninitializedRead, GarbageInATilesUnusedEndIsHarmlessUntilItIsStored) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        const uint32_t stored = sound ? 192 : 256;
        TestLaunch launch(1, LaunchKind::kVector, stored);
        launch[0].Prepare(Ub(0, 96));
        launch[0].Compute({Ub(512, 128), Ub(0, 128)}, {"Abs", "k.cpp", 3});
        launch[0].Compute({Ub(1024, 256), Ub(512, 128)}).id = uint16_t(Dataflow::kScaled);
        launch[0].BarrierAll();
        launch[0].Store(Gm(kZ, stored), Ub(1024, stored), {"DataCopy", "k.cpp", 8});
        return launch;
      },
      IsFinding(kUninitializedRead,
                R"(Abs at k.cpp:3 reads UB bytes \[96, 128\), which nothing has written.*)"
                R"(DataCopy at k.cpp:8 stores the result in bytes \[192, 256\) of 'z')"));
}

TEST(UninitializedRead, AReductionSpreadsGarbageToTheScalarThatReadsIt) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch;
        launch[0].Prepare(Ub(0, 224));
        launch[0].Compute({Ub(512, 4), Ub(0, sound ? 224 : 256)}).id = uint16_t(Dataflow::kScaled);
        launch[0].GetValue(Ub(512, 4));
        return launch;
      },
      IsFinding(kUninitializedRead, R"(\[224, 256\).*GetValue.*uses the result)"));
}

TEST(UninitializedRead, AMatrixMayBePaddedButItsAccumulatorMustStartSomewhere) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch(1, LaunchKind::kCube, 1024);
        const Region sums = Bytes(Space::kL0C, 0, 1024);
        launch[0].Prepare(Bytes(Space::kL0A, 0, 96));
        launch[0].Issue(
            Opcode::kMmad, Pipe::kCube,
            {As(sound ? Access::kWrite : Access::kUpdate, sums), Bytes(Space::kL0A, 0, 512)});
        launch[0].BarrierAll();
        launch[0].Issue(Opcode::kFixpipe, Pipe::kFixpipe, {Gm(kZ, 1024), sums});
        return launch;
      },
      IsFinding(kUninitializedRead, "reads L0C bytes"));
}

TEST(UninitializedRead, StoredPaddingIsHarmlessIfTheNextRowCoversIt) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch(1, LaunchKind::kVector, 40);
        launch[0].Prepare(Ub(0, 20));
        for (int row : {0, 1}) {
          launch[0].Store(Gm(kZ + 20 * (sound ? row : 1 - row), 32), Ub(0, 32));
          launch[0].Barrier(Pipe::kMte3);
        }
        return launch;
      },
      IsFinding(kUninitializedRead, R"(stores them in bytes \[20, 32\) of 'z')"));
}

TEST(UninitializedRead, AWorkspaceMustBeWrittenByAnEarlierLaunch) {
  TestLaunch writer;
  writer[0].Prepare(Ub(0, 4));
  writer[0].Store(Gm(kWorkspace, 32), Ub(0, 32));
  TestLaunch reader;
  reader[0].Load(Ub(0, 32), Gm(kWorkspace, 32));
  EXPECT_THAT(FindHazards(std::vector{writer.trace, reader.trace}), IsEmpty());
  EXPECT_THAT(FindHazards(std::vector{reader.trace, writer.trace}),
              ElementsAre(IsFinding(kUninitializedRead, R"(\[0, 32\) of 'workspace')")));

  reader[0].Load(Ub(32, 64), Gm(kWorkspace, 64));
  EXPECT_THAT(FindHazards(std::vector{writer.trace, reader.trace}),
              ElementsAre(IsFinding(kUninitializedRead, R"(\[32, 64\))", Severity::kWarning)));
}

TEST(UninitializedRead, AnAtomicAddNeedsInitialValues) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch(1, LaunchKind::kVector, 32);
        if (sound) launch.trace.allocations.back().role = Allocation::Role::kInput;
        launch[0].Prepare(Ub(0, 32));
        launch[0].Store(As(Access::kAtomic, Gm(kZ, 32)), Ub(0, 32));
        return launch;
      },
      IsFinding(kUninitializedRead, "atomically updates.*clear them first"));
}

TEST(UnwrittenOutput, NamesTheLostTailAndTheCopyThatStopsShort) {
  ExpectCaughtUnlessSound(
      [](bool sound) {
        TestLaunch launch(2, LaunchKind::kVector, 200);
        for (int block = 0; block < 2; ++block) {
          const uint32_t bytes = sound ? 100 : 96;
          launch[block].Prepare(Ub(0, 128));
          launch[block].Store(Gm(kZ + 100 * block, bytes), Ub(0, bytes), {"DataCopy", "k.cpp", 5});
        }
        return launch;
      },
      IsFinding(kUnwrittenOutput, R"(8 of the 200 bytes of output 'z'.*\[96, 100\) and 1 more )"
                                  R"(range; DataCopy at k.cpp:5 stops at byte 96)"));
}

}  // namespace
}  // namespace tilebench::hazards
