// Kernels that each break one rule of the vendor's reference, and their sound twins.
#include "tilebench/toolkit/ascendc/test_twins.h"

namespace tilebench {
namespace {

using namespace AscendC;  // NOLINT(google-build-using-namespace): as kernels are written
using enum FindingKind;

constexpr TransposeParamsExt kToNhwc(1, 3, 16, 16, TransposeType::TRANSPOSE_NCHW2NHWC);

const Twins kRegisters[] = {
    {"ScaleNeverSet", kRegisterState, "SetDeqScale",
     [](const TestChip& chip, bool sound) {
       if (sound) SetDeqScale(half(1));
       Cast(UbTensor<half>(1), Loaded<int32_t>(chip, 0), RoundMode::CAST_NONE, 64);
     }},
    {"ComparisonNeverMade", kRegisterState, "comparison register",
     [](const TestChip& chip, bool sound) {
       const auto x = Loaded<float>(chip, 0);
       ResetMask();
       if (sound) Compare(x, x[64], CMPMODE::LT, 64, {});
       Select<float, SELMODE::VSEL_CMPMASK_SPR>(UbTensor<float>(1), x, x[64], 1, {});
     }},
    {"MaskNeverSet", kRegisterState, "an earlier kernel",
     [](const TestChip& chip, bool sound) {
       if (sound) SetVectorMask<float>(64);
       Abs<float, false>(UbTensor<float>(1), Loaded<float>(chip, 0), MASK_PLACEHOLDER, 1, {});
     }},
    {"MaskTrustedAcrossReduceMax", kRegisterState, "whatever ReduceMax left",
     [](const TestChip& chip, bool sound) {
       const auto x = Loaded<float>(chip, 0);
       SetVectorMask<float>(64);
       ReduceMax(UbTensor<float>(1), x, UbTensor<float>(2), 64, 4, 8);
       if (sound) SetVectorMask<float>(64);
       Abs<float, false>(x, x, MASK_PLACEHOLDER, 4, {});
     }},
    {"LaneBitsInCounterMode", kRegisterState, "counter mode",
     [](const TestChip& chip, bool sound) {
       const auto x = Loaded<float>(chip, 0);
       SetMaskCount();
       sound ? SetVectorMask<float, MaskMode::COUNTER>(100) : SetVectorMask<float>(100);
       Abs<float, false>(x, x, MASK_PLACEHOLDER, 1, {});
       SetMaskNorm();
     }},
};

const Twins kRanges[] = {
    {"ShiftPastTheWidth", kIllegalInstruction, "the shift",
     [](const TestChip& chip, bool sound) {
       ShiftLeft(UbTensor<int16_t>(1), Loaded<int16_t>(chip, 0), sound ? 16 : 17, 128);
     }},
    {"NoSuchPattern", kIllegalInstruction, "the pattern",
     [](const TestChip& chip, bool sound) {
       uint64_t kept = 0;
       GatherMask(UbTensor<float>(1), Loaded<float>(chip, 0), sound ? 1 : 0, false, 0, {1, 1, 8, 0},
                  kept);
     }},
    {"CopyStrideTooLong", kIllegalInstruction, "dstRepeatSize",
     [](const TestChip& chip, bool sound) {
       Copy(UbTensor<float>(1), Loaded<float>(chip, 0), 64, 2, {1, 1, sound ? 4095 : 4096, 8});
     }},
    {"BlockStrideOfZero", kIllegalInstruction, "block stride is 0",
     [](const TestChip& /*chip*/, bool sound) {
       Duplicate(UbTensor<float>(0), 1.0F, 64, 1, sound ? 1 : 0, 8);
     }},
    {"IndexPastAHalf", kIllegalInstruction, "index",
     [](const TestChip& chip, bool sound) {
       const int count = sound ? 65536 : 70000;
       ReduceMax(UbTensor<half>(10), Loaded<half>(chip, 0, count), UbTensor<half>(9), count, true);
     }},
    {"PairsOffTheirBlock", kMisaligned, "32 bytes",
     [](const TestChip& chip, bool sound) {
       PairReduceSum(UbTensor<half>(1)[sound ? 16 : 8], Loaded<half>(chip, 0), 1, 128, 1, 1, 8);
     }},
    {"ValueAndIndexOffTheirWord", kMisaligned, "4 bytes",
     [](const TestChip& chip, bool sound) {
       WholeReduceMax(UbTensor<half>(1)[sound ? 2 : 1], Loaded<half>(chip, 0), 128, 1, 1, 1, 8);
     }},
    {"BlockOffsetsInElements", kMisaligned, "multiples of 32",
     [](const TestChip& chip, bool sound) {
       const auto offsets = UbTensor<uint32_t>(2, Ramp(8, 0, sound ? 32 : 16));
       Gatherb(UbTensor<half>(1), Loaded<half>(chip, 0), offsets, 1, {});
     }},
};

const Twins kOverlaps[] = {
    {"ImagesTransposedInPlace", kOverlap, "the source",
     [](const TestChip& chip, bool sound) {
       const auto x = Loaded<half>(chip, 0, 768);
       Transpose(sound ? UbTensor<half>(1) : x, x, UbTensor<uint8_t>(2), kToNhwc);
     }},
    {"ImageScratchTooSmall", kOutOfBounds, "2560",
     [](const TestChip& chip, bool sound) {
       TPipe pipe;
       Transpose(UbTensor<half>(2), Loaded<half>(chip, 1, 768),
                 Taken<uint8_t>(pipe, sound ? 2560 : 1536), kToNhwc);
     }},
    {"BlocksBroadcastInPlace", kOverlap, "the source",
     [](const TestChip& chip, bool sound) {
       const auto x = Loaded<float>(chip, 0);
       Brcb(sound ? UbTensor<float>(1) : x, x, 4, {});
     }},
    {"WorkHoldsLiveData", kUninitializedRead, "ReduceSum",
     [](const TestChip& chip, bool sound) {
       const auto x = Loaded<float>(chip, 0);
       ReduceSum(UbTensor<float>(1), x, sound ? UbTensor<float>(2) : x, 64, 8, 8);
       Keep(chip, x, 512);
     }},
    {"AccumulatorAsTheFirstSource", kOverlap, "repeat",
     [](const TestChip& chip, bool sound) {
       const auto sum = Loaded<float>(chip, 0);
       const auto x = Loaded<float>(chip, 1);
       sound ? Add(sum, x, sum, 64, 4, {1, 1, 1, 0, 8, 0})
             : Add(sum, sum, x, 64, 4, {1, 1, 1, 0, 0, 8});
     }},
    {"WideAccumulatorOverItsSource", kOverlap, "repeat",
     [](const TestChip& chip, bool sound) {
       const auto sum = Loaded<float>(chip, 0);
       const auto x = Loaded<half>(chip, 1);
       MulAddDst(sum, sound ? x : sum.ReinterpretCast<half>(), x, 256);
     }},
    {"TransposedRepeatsRunIntoTheirSource", kOverlap, "repeat",
     [](const TestChip& chip, bool sound) {
       const auto x = Loaded<half>(chip, 0, 1024);
       LocalTensor<half> to[16];
       LocalTensor<half> from[16];
       for (int i = 0; i < 16; ++i) {
         to[i] = x[(sound ? 0 : 256) + 16 * i];
         from[i] = x[16 * i];
       }
       TransDataTo5HD(to, from, {false, false, 3, 16, 16});
     }},
    {"BitsOverLanesStillToCompare", kOverlap, "overlap",
     [](const TestChip& chip, bool sound) {
       const auto x = Loaded<float>(chip, 0);
       const auto bits = sound ? UbTensor<uint8_t>(1) : x[128].ReinterpretCast<uint8_t>();
       CompareScalar(bits, x, 0.0F, CMPMODE::GT, 512);
     }},
};

const Twins kQueues[] = {
    {"WrittenWhileQueued", kQueueMisuse, "writes a tensor after its EnQue",
     [](const TestChip& /*chip*/, bool sound) {
       TPipe pipe;
       TQue<TPosition::VECOUT, 1> queue;
       pipe.InitBuffer(queue, 1, 256);
       const auto y = queue.AllocTensor<float>();
       if (sound) Duplicate(y, 1.0F, 64);
       queue.EnQue(y);
       if (!sound) Duplicate(y, 1.0F, 64);
       queue.FreeTensor(queue.DeQue<float>());
     }},
    {"LeftInTheQueue", kQueueMisuse, "never taken out",
     [](const TestChip& /*chip*/, bool sound) {
       TPipe pipe;
       TQue<TPosition::VECIN, 1> queue;
       pipe.InitBuffer(queue, 1, 256);
       queue.EnQue(queue.AllocTensor<float>());
       if (sound) queue.FreeTensor(queue.DeQue<float>());
     }},
    {"FreedIntoAnotherQueue", kQueueMisuse, "did not come from this queue",
     [](const TestChip& /*chip*/, bool sound) {
       TPipe pipe;
       TQue<TPosition::VECIN, 1> queues[2];
       for (auto& queue : queues) pipe.InitBuffer(queue, 1, 256);
       queues[sound ? 0 : 1].FreeTensor(queues[0].AllocTensor<float>());
     }},
    {"BufferWithoutMemory", kOutOfBounds, "InitBuffer",
     [](const TestChip& /*chip*/, bool sound) {
       TPipe pipe;
       TBuf<> buffer;
       if (sound) pipe.InitBuffer(buffer, 256);
       Duplicate(buffer.Get<float>(), 1.0F, 64);
     }},
    {"PoolWithoutMemory", kQueueMisuse, "InitBufPool",
     [](const TestChip& /*chip*/, bool sound) {
       TPipe pipe;
       TBufPool<TPosition::VECCALC> pool;
       TBuf<> buffer;
       if (sound) pipe.InitBufPool(pool, 1024);
       pool.InitBuffer(buffer, 256);
     }},
    {"PoolOfTooManyBuffers", kQueueMisuse, "bufIDSize",
     [](const TestChip& /*chip*/, bool sound) {
       TPipe pipe;
       TBufPool<TPosition::VECCALC> pool;
       TQue<TPosition::VECIN, 1> queue;
       pipe.InitBufPool(pool, 2048);
       pool.InitBuffer(queue, sound ? 4 : 5, 256);
     }},
    {"PoolReusedDuringAStore", kMissingSync, "mte3",
     [](const TestChip& chip, bool sound) {
       TPipe pipe;
       TBufPool<TPosition::VECCALC> pool;
       TBuf<> buffer;
       pipe.InitBufPool(pool, 1024);
       pool.InitBuffer(buffer, 256);
       DataCopy(chip.Global<float>(2), Loaded<float>(chip, 0, 64), 64);
       if (sound) PipeBarrier<PIPE_ALL>();
       pool.Reset();
       pool.InitBuffer(buffer, 256);
       DataCopy(buffer.Get<float>(), chip.Global<float>(0), 64);
     }},
    {"NinthEventId", kQueueMisuse, "all 8 event ids",
     [](const TestChip& /*chip*/, bool sound) {
       TPipe pipe;
       for (int i = 0; i < 9; ++i) {
         const TEventID id = pipe.AllocEventID<HardEvent::V_S>();
         if (sound) pipe.ReleaseEventID<HardEvent::V_S>(id);
       }
     }},
    {"FixedIdOfAFreedBuffer", kQueueMisuse, "queue's FreeTensor",
     [](const TestChip& /*chip*/, bool sound) {
       TPipe pipe;
       TQue<TPosition::VECIN, 1> queue;
       pipe.InitBuffer(queue, 1, 256);
       queue.FreeTensor(queue.AllocTensor<float>());
       const int id = sound ? pipe.FetchEventID(HardEvent::V_MTE2) : 0;
       SetFlag<HardEvent::V_MTE2>(id);
       WaitFlag<HardEvent::V_MTE2>(id);
     }},
};

const Twins kSynchronization[] = {
    {"PresetFlagNotGivenBack",
     kDeadlock,
     "flag 1",
     [](const TestChip& /*chip*/, bool sound) {
       const TPipe pipe;
       WaitFlag<HardEvent::M_MTE1>(EVENT_ID1);
       if (sound) SetFlag<HardEvent::M_MTE1>(EVENT_ID1);
     },
     {.kind = LaunchKind::kCube}},
    {"MailboxHoldsData",
     kDeadlock,
     "does not hold zeros",
     [](const TestChip& chip, bool sound) {
       if (GetBlockIdx() == 0) {
         Duplicate(UbTensor<int32_t>(0), sound ? 0 : 7, 64);
         Keep(chip, UbTensor<int32_t>(0), 64);
         IBSet(chip.Global<int32_t>(2), UbTensor<int32_t>(1), 0, 0);
       } else {
         IBWait(chip.Global<int32_t>(2), UbTensor<int32_t>(1), 0, 0);
       }
     },
     {.block_dim = 2}},
    {"BarrierOfMoreCoresThanRun",
     kDeadlock,
     "waits for 5 cores",
     [](const TestChip& chip, bool sound) {
       SyncAll(chip.Global<int32_t>(1), UbTensor<int32_t>(0), sound ? 3 : 5);
     },
     {.block_dim = 4}},
    {"BarrierScratchForOneCore",
     kOutOfBounds,
     "128",
     [](const TestChip& chip, bool sound) {
       TPipe pipe;
       SyncAll(chip.Global<int32_t>(1), Taken<int32_t>(pipe, sound ? 32 : 8));
     },
     {.block_dim = 4}},
    {"WrongLineFlushed",
     kStaleCache,
     "before the line is flushed",
     [](const TestChip& chip, bool sound) {
       const auto shared = chip.Global<int32_t>(1);
       if (GetBlockIdx() == 0) {
         shared.SetValue(16, 1);
         DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(shared[sound ? 16 : 0]);
       }
       SyncAll();
       if (GetBlockIdx() == 1) DataCopy(UbTensor<int32_t>(0), shared, 32);
     },
     {.block_dim = 2}},
    {"AccumulatesWithoutABarrier",
     kMissingSync,
     "PipeBarrier",
     [](const TestChip& chip, bool sound) {
       const auto sum = Loaded<float>(chip, 0);
       const auto x = Loaded<float>(chip, 1);
       Axpy(sum, x, 2.0F, 64);
       if (sound) PipeBarrier<PIPE_V>();
       Axpy(sum, x[64], 2.0F, 64);
     },
     {.auto_sync = false}},
    {"InPlaceAfterItsProducer",
     kMissingSync,
     "(vec) reads",
     [](const TestChip& chip, bool sound) {
       const auto x = Loaded<float>(chip, 0);
       const auto square = UbTensor<float>(1);
       Mul(square, x, x, 64);
       if (sound) PipeBarrier<PIPE_V>();
       Mul(square, x, square, 64);
     },
     {.auto_sync = false}},
};

constexpr int kInput = 3;
constexpr int kOutput = 4;

const Twins kMemory[] = {
    {"PaddingInASum", kUninitializedRead, "'input'",
     [](const TestChip& chip, bool sound) {
       const auto x = UbTensor<float>(0);
       DataCopy(x, chip.Global<float>(kInput), sound ? 24 : 32);
       PipeBarrier<PIPE_ALL>();
       ReduceSum(UbTensor<float>(1), x, x, sound ? 24 : 32);
       (void)UbTensor<float>(1).GetValue(0);
     }},
    {"GarbageChoosesLanes", kUninitializedRead, "Compare",
     [](const TestChip& chip, bool sound) {
       const auto y = Loaded<float>(chip, 1);
       const auto bits = UbTensor<uint8_t>(2);
       CompareScalar(bits, Loaded<float>(chip, 0, 40), 0.0F, CMPMODE::GT, 64);
       Select(y, bits, y, 0.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
       Keep(chip, y, sound ? 40 : 48);
     }},
    {"DataWhereSelectWorks", kUninitializedRead, "Select",
     [](const TestChip& chip, bool sound) {
       const auto x = Loaded<float>(chip, 11, sound ? 2048 : 4096);
       const auto y = UbTensor<float>(1);
       Select(y, Loaded<uint8_t>(chip, 0), x, 0.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
       Keep(chip, x, sound ? 2048 : 4096);
     }},
    {"WorkForTooFewRepeats", kOutOfBounds, "ReduceMax",
     [](const TestChip& chip, bool sound) {
       TPipe pipe;
       ReduceMax(UbTensor<float>(2), Loaded<float>(chip, 1), Taken<float>(pipe, sound ? 16 : 8),
                 512);
     }},
    {"InputAsScratch", kInputModified, "'input'",
     [](const TestChip& chip, bool sound) {
       DataCopy(chip.Global<float>(sound ? kOutput : kInput), Loaded<float>(chip, 0), 8);
     }},
    {"LastBlockFilledOut", kOutOfBounds, "fills out its last block",
     [](const TestChip& chip, bool sound) {
       DataCopy(chip.Global<float>(kOutput), Loaded<float>(chip, 0), sound ? 24 : 32);
     }},
    {"TileLoadedTwice", kQueueMisuse, "nothing has read",
     [](const TestChip& chip, bool sound) {
       if (!sound) Loaded<float>(chip, 0);
       Keep(chip, Loaded<float>(chip, 0), 512);
     }},
    {"StoresShareALine",
     kStaleCache,
     "both write",
     [](const TestChip& chip, bool sound) {
       chip.Global<float>(2).SetValue(GetBlockIdx() * (sound ? 16 : 8), 1);
     },
     {.block_dim = 2}},
    {"LineCachedBeforeACopy", kStaleCache, "before the read",
     [](const TestChip& chip, bool sound) {
       const auto y = chip.Global<float>(2);
       (void)y.GetValue(0);
       Keep(chip, Loaded<float>(chip, 0), 8);
       (void)(sound ? ReadGmByPassDCache(y.GetPhyAddr(1)) : y.GetValue(1));
     }},
};

const Twins kLimits[] = {
    {"CounterModeLeftOn", kRegisterState, "ends with the mask",
     [](const TestChip& /*chip*/, bool sound) {
       SetMaskCount();
       if (sound) SetMaskNorm();
     }},
    {"TooManyRepeats", kIllegalInstruction, "repeats",
     [](const TestChip& chip, bool sound) {
       WholeReduceSum(UbTensor<float>(1), Loaded<float>(chip, 0), 64, sound ? 255 : 256, 1, 1, 0);
     }},
    {"ReadAfterFree", kQueueMisuse, "after its FreeTensor",
     [](const TestChip& /*chip*/, bool sound) {
       TPipe pipe;
       TQue<TPosition::VECIN, 1> queue;
       pipe.InitBuffer(queue, 1, 256);
       const auto x = queue.AllocTensor<float>();
       if (!sound) queue.FreeTensor(x);
       Abs(UbTensor<float>(1), x, 64);
       if (sound) queue.FreeTensor(x);
     }},
    {"NinthBufferOfOnePosition", kQueueMisuse, "all 8 event ids",
     [](const TestChip& /*chip*/, bool sound) {
       TPipe pipe;
       TQue<TPosition::VECIN, 1> queues[9];
       for (auto& queue : queues) {
         pipe.InitBuffer(queue, 1, 32);
         queue.FreeTensor(queue.AllocTensor<float>());
         if (sound) queue.FreeAllEvent();
       }
     }},
    {"SixtyFifthBuffer", kQueueMisuse, "room for 64",
     [](const TestChip& /*chip*/, bool sound) {
       TPipe pipe;
       for (int i = sound ? 1 : 0; i < 65; ++i) Taken<float>(pipe, 8);
     }},
    {"SecondPipe", kQueueMisuse, "another TPipe",
     [](const TestChip& /*chip*/, bool sound) {
       TPipe first;
       if (sound) first.Destroy();
       const TPipe second;
     }},
    {"BarrierOnTheScalarPipe", kIllegalInstruction, "PIPE_S",
     [](const TestChip& /*chip*/, bool sound) { pipe_barrier(sound ? PIPE_V : PIPE_S); }},
    {"BarrierOnAnAbsentPipe", kDeadlock, "no fixpipe pipe",
     [](const TestChip& /*chip*/, bool sound) { pipe_barrier(sound ? PIPE_MTE3 : PIPE_FIX); }},
    {"BarrierForAbsentCores", kDeadlock, "one kind only",
     [](const TestChip& /*chip*/, bool sound) { sound ? SyncAll<true>() : SyncAll<false>(); }},
    {"SixteenSignalsAhead",
     kDeadlock,
     "counter holds 15",
     [](const TestChip& /*chip*/, bool sound) {
       const int signals = sound ? 15 : 16;
       for (int i = 0; i < signals; ++i) CrossCoreSetFlag<0, PIPE_MTE3>(1);
       for (int i = 0; i < signals; ++i) CrossCoreWaitFlag(1);
     },
     {.block_dim = 2}},
    {"ScalarOvertakesACopy",
     kMissingSync,
     "MTE2_S",
     [](const TestChip& chip, bool sound) {
       DataCopy(UbTensor<float>(0), chip.Global<float>(0), 8);
       if (sound) PipeBarrier<PIPE_ALL>();
       (void)UbTensor<float>(0).GetValue(0);
     },
     {.auto_sync = false}},
};

class BasicFault : public testing::TestWithParam<Twins> {};

TEST_P(BasicFault, IsFoundAndItsTwinIsClean) { CheckTwins(GetParam()); }

INSTANTIATE_TEST_SUITE_P(Registers, BasicFault, testing::ValuesIn(kRegisters), NameOf);
INSTANTIATE_TEST_SUITE_P(Ranges, BasicFault, testing::ValuesIn(kRanges), NameOf);
INSTANTIATE_TEST_SUITE_P(Overlaps, BasicFault, testing::ValuesIn(kOverlaps), NameOf);
INSTANTIATE_TEST_SUITE_P(Memory, BasicFault, testing::ValuesIn(kMemory), NameOf);
INSTANTIATE_TEST_SUITE_P(Limits, BasicFault, testing::ValuesIn(kLimits), NameOf);
INSTANTIATE_TEST_SUITE_P(Queues, BasicFault, testing::ValuesIn(kQueues), NameOf);
INSTANTIATE_TEST_SUITE_P(Synchronization, BasicFault, testing::ValuesIn(kSynchronization), NameOf);

}  // namespace
}  // namespace tilebench
