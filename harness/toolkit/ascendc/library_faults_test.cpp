// Kernels that each break one rule of a high-level call or a sort, and their sound twins.
#include "tilebench/toolkit/ascendc/test_twins.h"

namespace tilebench {
namespace {

using namespace AscendC;  // NOLINT(google-build-using-namespace): as kernels are written
using enum FindingKind;

LocalTensor<uint8_t> ScratchOf(int bytes) {
  return {TPosition::VECCALC, 8 * kSlotBytes, static_cast<uint32_t>(bytes)};
}

const Twins kScratchFaults[] = {
    {"TilingForALargerScratch", kBufferOverflow, "writes past the end",
     [](const TestChip& chip, bool sound) {
       TPipe pipe;
       const auto scratch = Taken<uint8_t>(pipe, sound ? 4096 : 2048);
       const auto x = Loaded<float>(chip, 1, 1024);
       SoftMax<float>(x, x, scratch, {.srcM = 16, .srcK = 64, .splitM = 16}, {16, 64, 16, 64});
     }},
    {"SourceReadAfterReuse", kUninitializedRead, "used as scratch",
     [](const TestChip& chip, bool sound) {
       const auto x = Loaded<float>(chip, 0);
       const uint32_t shape[] = {8, 64};
       const auto d = UbTensor<float>(1);
       sound ? ReduceMax<float, AscendC::Pattern::Reduce::RA>(d, x, ScratchOf(1024), shape, true)
             : ReduceMax<float, AscendC::Pattern::Reduce::RA, true>(d, x, ScratchOf(1024), shape,
                                                                    true);
       Sub(d, x, d, 64);
       Keep(chip, d, 64);
     }},
    {"MaskUsedAgainAfterPacking", kUninitializedRead, "used as scratch",
     [](const TestChip& chip, bool sound) {
       const auto x = Loaded<float>(chip, 0);
       const auto mask = Loaded<uint8_t>(chip, 1);
       sound ? Select<float, uint8_t, false>(x, x, 0, mask, ScratchOf(2048), {4, 16, 32})
             : Select(x, x, 0, mask, ScratchOf(2048), {4, 16, 32});
       Keep(chip, mask, 128);
     }},
    {"StackBufferUnderHiddenScratch", kUninitializedRead, "used as scratch",
     [](const TestChip& chip, bool sound) {
       TPipe pipe;
       const auto x = Taken<float>(pipe, 128);
       LocalTensor<float> kept;
       PopStackBuffer<float, TPosition::LCM>(kept);
       if (sound) kept = Taken<float>(pipe, 64);
       Duplicate(kept, 1.0F, 64);
       Duplicate(x, 1.0F, 64);
       Erf(x[64], x, 64);
       Keep(chip, kept, 64);
     }},
};

const Twins kShapeFaults[] = {
    {"BasicBlockOfRaggedColumns", kIllegalInstruction, "isBasicBlock",
     [](const TestChip& chip, bool sound) {
       const auto x = Loaded<float>(chip, 0, 1024);
       const uint32_t columns = sound ? 128 : 96;
       SoftMax<float, false, true>(x, x, ScratchOf(8192), {}, {8, columns, 8, columns});
     }},
    {"BroadcastAlongTheWrongAxis", kIllegalInstruction, "along axis 0",
     [](const TestChip& chip, bool sound) {
       const uint32_t to[] = {8, 16};
       const uint32_t from[] = {8, 1};
       const auto x = Loaded<float>(chip, 0);
       sound ? AscendC::Broadcast<float, 2, 1>(UbTensor<float>(1), x, to, from, ScratchOf(1024))
             : AscendC::Broadcast<float, 2, 0>(UbTensor<float>(1), x, to, from, ScratchOf(1024));
     }},
    {"TransposedWeightsOfRaggedK", kMisaligned, "the k of a transposed",
     [](const TestChip& chip, bool sound) {
       const int k = sound ? 64 : 48;
       auto weights = Loaded<int8_t>(chip, 0);
       weights.SetSize(k);
       const auto scale = Loaded<half>(chip, 1);
       AscendAntiQuant<int8_t, half, true>(UbTensor<half>(2), weights, scale, scale,
                                           ScratchOf(4096), k, {1, 1, 1, 1});
     }},
    {"CountPastTheTensor", kOutOfBounds, "has 64 elements",
     [](const TestChip& chip, bool sound) {
       auto d = UbTensor<float>(1);
       d.SetSize(sound ? 128 : 64);
       Tanh(d, Loaded<float>(chip, 0), ScratchOf(1024), 128);
     }},
};

const Twins kSortFaults[] = {
    {"MergeOfAnUnsortedList", kIllegalInstruction, "not sorted",
     [](const TestChip& /*chip*/, bool sound) {
       const auto lists = UbTensor<float>(0, {9, 0, sound ? 7.0 : 11.0, 0, 8, 0, 1, 0});
       const uint16_t lengths[] = {2, 2, 0, 0};
       MrgSort(UbTensor<float>(1), {lists, lists[4]}, {lengths, false, 0b11, 1});
     }},
    {"MergeIntoItsOwnList", kOverlap, "a list",
     [](const TestChip& chip, bool sound) {
       const auto lists = Loaded<float>(chip, 0);
       const uint16_t lengths[] = {32, 32, 0, 0};
       MrgSort(lists[sound ? 128 : 0], {lists, lists[64]}, {lengths, false, 0b11, 1});
     }},
};

const Twins kOrderFaults[] = {
    {"NoBarrierBeforeTanh",
     kMissingSync,
     "Tanh",
     [](const TestChip& chip, bool sound) {
       const auto x = Loaded<float>(chip, 0);
       const auto y = UbTensor<float>(1);
       Muls(x, x, 2.0F, 64);
       if (sound) PipeBarrier<PIPE_V>();
       Tanh(y, x, ScratchOf(1024), 64);  // which ends with a barrier
       Adds(y, y, 1.0F, 64);
     },
     {.auto_sync = false}},
    {"NoBarrierAfterSoftMax",
     kMissingSync,
     "SoftMax",
     [](const TestChip& chip, bool sound) {
       const auto x = Loaded<float>(chip, 0);
       Muls(x, x, 2.0F, 64);
       SoftMax<float>(x, x, ScratchOf(1024), {}, {1, 64, 1, 64});  // which begins with a barrier
       if (sound) PipeBarrier<PIPE_V>();
       Adds(x, x, 1.0F, 64);
     },
     {.auto_sync = false}},
};

class LibraryFault : public testing::TestWithParam<Twins> {};

TEST_P(LibraryFault, IsFoundAndItsTwinIsClean) { CheckTwins(GetParam()); }

INSTANTIATE_TEST_SUITE_P(Scratch, LibraryFault, testing::ValuesIn(kScratchFaults), NameOf);
INSTANTIATE_TEST_SUITE_P(Shapes, LibraryFault, testing::ValuesIn(kShapeFaults), NameOf);
INSTANTIATE_TEST_SUITE_P(Sorts, LibraryFault, testing::ValuesIn(kSortFaults), NameOf);
INSTANTIATE_TEST_SUITE_P(Order, LibraryFault, testing::ValuesIn(kOrderFaults), NameOf);

}  // namespace
}  // namespace tilebench
