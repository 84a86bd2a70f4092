#include <gmock/gmock.h>

#include <bit>
#include <numeric>

#include "tilebench/toolkit/ascendc/basic/intrinsics.h"
#include "tilebench/toolkit/ascendc/matmul/matmul_intf.h"
#include "tilebench/toolkit/ascendc/test_chip.h"

namespace tilebench {
namespace {

using AscendC::AscendCUtils;
using AscendC::LocalTensor;
using AscendC::TPosition;
using testing::ElementsAre;
using testing::HasSubstr;

template <typename T>
T* UbPointer(const LocalTensor<T>& tensor) {
  return reinterpret_cast<T*>(tensor.GetPhyAddr());
}

TEST(Signatures, LetACallBePassedAsAPointer) {
  using Tile = const LocalTensor<float>&;
  void (*unary)(Tile, Tile, const int32_t&) = AscendC::Sqrt<float>;
  void (*binary)(Tile, Tile, Tile, const int32_t&) = AscendC::Add<float>;
  void (*masked)(Tile, Tile, Tile, uint64_t, uint8_t, const AscendC::BinaryRepeatParams&) =
      AscendC::Mul<float>;
  void (*with_scalar)(Tile, Tile, const float&, const int32_t&) = AscendC::Adds<float>;
  void (*library)(Tile, Tile, uint32_t) = AscendC::Floor<float>;
  OnVectorCore([&] {
    const auto x = UbTensor<float>(0, {4, 9});
    unary(x, x, 2);
    binary(x, x, x, 2);
    masked(x, x, x, 2, 1, {});
    with_scalar(x, x, 1.5F, 2);
    library(x[8], x, 2);
    EXPECT_THAT(ValuesOf(x[8], 2), ElementsAre(17, 37));
  });
}

TEST(InternalNames, SetTheMaskAndReadTheRegisters) {
  OnVectorCore([] {
    const auto x = UbTensor<half>(0, std::vector<double>(128, 0));
    AscendCUtils::SetMask<half>(70);
    AscendC::Adds<half, false>(x, x, 1, AscendC::MASK_PLACEHOLDER, 1, {});
    EXPECT_THAT(ValuesOf(x[68], 4), ElementsAre(1, 1, 0, 0));
    AscendCUtils::SetMask<half>(0, 0b101);
    AscendC::Adds<half, false>(x, x, 1, AscendC::MASK_PLACEHOLDER, 1, {});
    EXPECT_THAT(ValuesOf(x, 4), ElementsAre(2, 1, 2, 1));

    uint64_t kept = 0;
    AscendC::GatherMask(UbTensor<half>(1), x, 3, false, 0, {1, 1, 8, 0}, kept);
    EXPECT_EQ(AscendCUtils::GetRsvdCnt(), 32);

    const auto y = UbTensor<float>(2, {1.5, 2, 4});
    AscendC::ReduceSum(UbTensor<float>(3), y, y, 3);
    EXPECT_EQ(AscendC::GetAccVal(), std::bit_cast<uint32_t>(7.5F));
  });
  EXPECT_EQ(AscendCUtils::GetC0Count(sizeof(float)), 8);
  EXPECT_EQ(AscendC::GetScalarBitcodeValue(-2.0F), 0xC0000000);
  EXPECT_EQ((AscendC::GetScalarBitcodeValue<uint32_t, float>(AscendC::F32_NEG_INF)), -HUGE_VALF);
}

TEST(InternalNames, CopyAndTransposeThroughPointers) {
  TestChip chip;
  std::iota(chip.Host<uint16_t>(0), chip.Host<uint16_t>(0) + 256, 0);
  const auto kernel = [&] {
    const auto in = UbTensor<uint16_t>(1);
    const auto out = UbTensor<uint16_t>(2);
    AscendC::DataCopyPadGm2UBImpl(UbPointer(in), chip.Host<uint16_t>(0),
                                  AscendC::DataCopyExtParams(1, 255 * 2),
                                  AscendC::DataCopyPadExtParams{true, 0, 1, uint16_t{999}});
    uint16_t* from[16];
    uint16_t* to[16];
    for (int row = 0; row < 16; ++row) {
      from[row] = UbPointer(in[16 * row]);
      to[row] = UbPointer(out[16 * row]);
    }
    AscendC::TransDataTo5HDImpl(to, from, {});
    AscendC::DataCopyUB2GMImpl(chip.Host<uint16_t>(1), UbPointer(out), {1, 16, 0, 0});
  };
  ASSERT_EQ(chip.FirstFinding(kernel), "");
  for (int i = 0; i < 255; ++i) ASSERT_EQ(chip.Host<uint16_t>(1)[i], i % 16 * 16 + i / 16);
  EXPECT_EQ(chip.Host<uint16_t>(1)[255], 999);
}

TEST(InternalNames, EventsJoinACubeCoreToItsVectorCores) {
  const auto kernel = [](bool notifies) {
    if (ASCEND_IS_AIC && notifies) AscendC::NotifyEvent<PIPE_FIX>(3);
    if (ASCEND_IS_AIV) {
      AscendC::WaitEvent(3);
      loader::built_in::ffts_cross_core_sync(PIPE_MTE3,
                                             AscendC::GetffstMsg(2, AscendC::SYNC_AIV_FLAG));
    } else {
      loader::built_in::wait_flag_dev(AscendC::SYNC_AIV_FLAG);
    }
  };
  EXPECT_EQ(TestChip().FirstFinding([&] { kernel(true); }, {LaunchKind::kMix}), "");
  EXPECT_THAT(TestChip().FirstFinding([&] { kernel(false); }, {LaunchKind::kMix}),
              HasSubstr("deadlock"));
}

TEST(InternalNames, MatmulsHelpersRoundAsTheVendorsDo) {
  EXPECT_EQ(AscendC::CeilDiv(33, 16U), 3);
  EXPECT_EQ(AscendC::CeilDiv(65536 + 33, 16), 3);
  EXPECT_EQ(AscendC::CeilAlign(33, 16U), 48);
  EXPECT_EQ(AscendC::CeilAlign(100001, 16), 100016);
  EXPECT_EQ(AscendC::Ceil(int64_t{1} << 40, int64_t{2}), int64_t{1} << 39);
  EXPECT_EQ(AscendC::Align(33, 16), 48);
  EXPECT_EQ(AscendC::AlignDown(33, 16), 32);
}

TEST(BufferAddresses, MoveATensor) {
  OnVectorCore([] {
    const auto values = UbTensor<float>(1, Ramp(16));
    LocalTensor<float> moved;
    moved.address_.logicPos = static_cast<uint8_t>(TPosition::VECIN);
    moved.InitBuffer(values.address_.bufferAddr + 32, 4);
    EXPECT_EQ(moved.GetSize(), 4);
    EXPECT_EQ(moved.GetValue(1), 9);
    moved.SetAddr(values[2].address_);
    EXPECT_EQ(moved.GetValue(1), 3);

    const auto nibbles = values.ReinterpretCast<AscendC::int4b_t>();
    EXPECT_EQ(nibbles.GetSize(), values.GetSize() * 8);
    EXPECT_EQ(nibbles[64].ReinterpretCast<float>().GetValue(0), 8);
  });
}

TEST(BufferAddresses, AHandleStandsForItsTensorInAQueue) {
  static constexpr AscendC::TQueConfig kConfig = {.bufferNumber = 2};
  OnVectorCore([] {
    AscendC::TPipe pipe;
    AscendC::TPipe copy = pipe;
    AscendC::TBuf<> twice;
    AscendC::TQue<TPosition::VECIN, 2, &kConfig> queue;
    copy.InitBuffer(twice, 2, 64);
    pipe.InitBuffer(queue, 2, 32);
    EXPECT_EQ(twice.Get<float>().GetSize(), 16);
    const auto first = queue.AllocTensor<float>();
    const auto second = queue.AllocTensor<float>();
    queue.EnQue(second.GetBufferHandle());
    queue.EnQue(first);
    const AscendC::TBufHandle handle = queue.DeQue();
    EXPECT_EQ(handle, second.GetBufferHandle());
    EXPECT_EQ(queue.GetBufferAddr(handle).bufferAddr, 2 * 64 + 32);
    EXPECT_FALSE(queue.HasIdleBuffer());
    queue.FreeBuffer(handle);
    queue.FreeBuffer(queue.DeQue());
    EXPECT_TRUE(queue.HasIdleBuffer());
  });
}

TEST(Unsupported, ANameThatIsOnlyDeclaredFailsByName) {
  EXPECT_THAT(TestChip().FirstFinding([] { loader::built_in::vadd(nullptr, 1, 2); }),
              testing::AllOf(HasSubstr("illegal_instruction"), HasSubstr("does not emulate vadd")));
}

TEST(Unsupported, TheClockRisesAndWarns) {
  const Trace trace = TestChip().Run([] {
    const int64_t first = AscendC::GetSystemCycle();
    EXPECT_GT(AscendC::GetSystemCycle(), first);
  });
  ASSERT_THAT(trace.findings, testing::Not(testing::IsEmpty()));
  EXPECT_EQ(trace.findings[0].severity, Severity::kWarning);
  EXPECT_THAT(trace.findings[0].message, HasSubstr("clock"));
}

}  // namespace
}  // namespace tilebench
