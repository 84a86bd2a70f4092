// For each kind of finding: an Ascend C kernel with that fault, and its sound twin.

#include <functional>

#include "kernel_operator.h"
#include "tilebench/chip/emulator/launch.h"
#include "tilebench/chip/hazards/detail/test_trace.h"

namespace tilebench::hazards {
namespace {

using AscendC::DataCopy;
using AscendC::GlobalTensor;
using AscendC::HardEvent;
using AscendC::LocalTensor;
using AscendC::TPosition;
using enum FindingKind;

constexpr int kTile = 64;

// What a test kernel has to hand: its block's part of x and z, and two tiles of UB.
struct Core {
  GlobalTensor<float> x;
  GlobalTensor<float> z;
  LocalTensor<float> a{TPosition::VECCALC, 0, 2 * kTile};
  LocalTensor<float> b{TPosition::VECCALC, 1024, 2 * kTile};

  static void Drain() { AscendC::PipeBarrier<PIPE_ALL>(); }
  void Load() const {
    DataCopy(a, x, kTile);
    Drain();
  }
  void CopyThrough() const {
    Load();
    DataCopy(z, a, kTile);
  }
};

std::vector<Finding> FindingsOf(int blocks, const std::function<void(Core)>& kernel) {
  static const Device device = LoadDevice("ascend910b2");
  const int64_t bytes = blocks * kTile * sizeof(float);
  Arena arena({{.name = "x", .bytes = bytes},
               {.name = "z", .role = Allocation::Role::kOutput, .bytes = bytes}});
  const auto part = [&](int tensor) {
    GlobalTensor<float> global;
    global.SetGlobalBuffer(
        reinterpret_cast<float*>(arena.base() + arena.allocations()[tensor].offset));
    return global[AscendC::GetBlockIdx() * kTile];
  };
  const Trace trace = LaunchKernel(device, arena, {.block_dim = blocks},
                                   [&] {
                                     kernel({part(0), part(1)});
                                   })
                          .value()
                          .trace;
  return FindHazards({&trace, 1});
}

void ExpectCaught(FindingKind kind, const std::string& pattern, void (*kernel)(Core, bool sound)) {
  EXPECT_THAT(FindingsOf(2, [&](Core core) { kernel(core, true); }), testing::IsEmpty());
  EXPECT_THAT(FindingsOf(2, [&](Core core) { kernel(core, false); }),
              testing::Contains(IsFinding(kind, pattern)));
}

TEST(PlantedFault, DoubleBufferingOverflowsUb) {
  ExpectCaught(kBufferOverflow, "InitBuffer.*384000.*196608", [](Core core, bool sound) {
    AscendC::TPipe pipe;
    AscendC::TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, sound ? 1 : 2, 48000 * sizeof(float));
    core.CopyThrough();
  });
}

TEST(PlantedFault, AStorePastTheEnd) {
  ExpectCaught(kOutOfBounds, "'z'", [](Core core, bool sound) {
    core.Load();
    DataCopy(core.z[sound ? 0 : 1], core.a, kTile);
  });
}

TEST(PlantedFault, AUbOffsetOfFourBytes) {
  ExpectCaught(kMisaligned, "UB", [](Core core, bool sound) {
    core.CopyThrough();
    DataCopy(core.b[sound ? 8 : 1], core.x, kTile);
  });
}

TEST(PlantedFault, ACopyThatRoundsDown) {
  ExpectCaught(kTruncatedCopy, "last 7 elements", [](Core core, bool sound) {
    core.CopyThrough();
    DataCopy(core.b, core.x, sound ? 16 : 15);
  });
}

TEST(PlantedFault, ASumIntoABufferThatNobodyCleared) {
  ExpectCaught(kUninitializedRead, R"(Add reads UB bytes \[1024, 1536\))",
               [](Core core, bool sound) {
                 core.Load();
                 if (sound) AscendC::Duplicate(core.b, 0.0F, kTile);
                 AscendC::Add(core.b, core.b, core.a, 2 * kTile);
                 Core::Drain();
                 DataCopy(core.z, core.b, kTile);
               });
}

TEST(PlantedFault, ABlockThatStoresNothing) {
  ExpectCaught(kUnwrittenOutput, R"(\[256, 512\))", [](Core core, bool sound) {
    if (sound || AscendC::GetBlockIdx() == 0) core.CopyThrough();
  });
}

TEST(PlantedFault, AFlagBetweenTheWrongPipes) {
  ExpectCaught(kMissingSync, "DataCopy.*Abs.*V_MTE3", [](Core core, bool sound) {
    core.Load();
    AscendC::Abs(core.b, core.a, kTile);
    set_flag(sound ? PIPE_V : PIPE_MTE2, PIPE_MTE3, EVENT_ID0);
    wait_flag(sound ? PIPE_V : PIPE_MTE2, PIPE_MTE3, EVENT_ID0);
    DataCopy(core.z, core.b, kTile);
  });
}

TEST(PlantedFault, ATensorUsedAfterItWasFreed) {
  ExpectCaught(kMissingSync, "DataCopy.*Abs.*V_MTE2", [](Core core, bool sound) {
    AscendC::TPipe pipe;
    AscendC::TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 1, kTile * sizeof(float));
    for (int round = 0; round < 2; ++round) {
      LocalTensor<float> tile = queue.AllocTensor<float>();
      DataCopy(tile, core.x, kTile);
      queue.EnQue(tile);
      tile = queue.DeQue<float>();
      if (!sound) queue.FreeTensor(tile);
      AscendC::Abs(core.b, tile, kTile);
      if (sound) queue.FreeTensor(tile);
    }
    Core::Drain();
    DataCopy(core.z, core.b, kTile);
  });
}

TEST(PlantedFault, ReadingAnotherCoresResultWithoutSyncAll) {
  ExpectCaught(kCoreRace, "block 0 reads.*'z'.*block 1 writes", [](Core core, bool sound) {
    core.CopyThrough();
    sound ? AscendC::SyncAll() : Core::Drain();
    if (AscendC::GetBlockIdx() == 0) DataCopy(core.b, core.z[kTile], kTile);
  });
}

TEST(PlantedFault, AQueueThatIsNeverFreed) {
  ExpectCaught(kQueueMisuse, "FreeTensor", [](Core core, bool sound) {
    core.CopyThrough();
    AscendC::TPipe pipe;
    AscendC::TQue<TPosition::VECIN, 1> queue;
    pipe.InitBuffer(queue, 1, 32);
    for (int round = 0; round < 2; ++round) {
      LocalTensor<float> tile = queue.AllocTensor<float>();
      if (sound) queue.FreeTensor(tile);
    }
  });
}

TEST(PlantedFault, AWaitForAFlagThatNobodySets) {
  ExpectCaught(kDeadlock, "waits for flag 1 from the mte3 pipe", [](Core core, bool sound) {
    core.CopyThrough();
    AscendC::SetFlag<HardEvent::MTE3_V>(EVENT_ID0);
    AscendC::WaitFlag<HardEvent::MTE3_V>(sound ? EVENT_ID0 : EVENT_ID1);
  });
}

TEST(PlantedFault, SyncAllWithMoreBlocksThanCores) {
  const auto kernel = [](Core core) {
    core.CopyThrough();
    AscendC::SyncAll();
  };
  EXPECT_THAT(FindingsOf(48, kernel), testing::IsEmpty());
  EXPECT_THAT(FindingsOf(49, kernel), testing::ElementsAre(IsFinding(kDeadlock, "SyncAll")));
}

TEST(PlantedFault, AnEventIdOutOfRange) {
  ExpectCaught(kIllegalInstruction, "event id", [](Core core, bool sound) {
    core.CopyThrough();
    AscendC::SetFlag<HardEvent::MTE3_V>(sound ? 5 : 8);
    AscendC::WaitFlag<HardEvent::MTE3_V>(sound ? 5 : 8);
  });
}

TEST(PlantedFault, APrefixSumThatStartsFromNothing) {
  ExpectCaught(kUninitializedRead, R"(UB bytes \[1024, 1028\))", [](Core core, bool sound) {
    DataCopy(core.a, core.x, kTile);
    if (sound) AscendC::Duplicate(core.b, 0.0F, 1);
    for (int i = 1; i < kTile; ++i) core.b.SetValue(i, core.b.GetValue(i - 1) + core.a.GetValue(i));
    DataCopy(core.z, core.b, kTile);
  });
}

}  // namespace
}  // namespace tilebench::hazards
