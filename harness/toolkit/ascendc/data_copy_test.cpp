#include <gmock/gmock.h>

#include <numeric>

#include "tilebench/toolkit/ascendc/test_chip.h"

namespace tilebench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;
using testing::StartsWith;

class Copying : public testing::Test {
 protected:
  Copying() { std::iota(chip_.Host<float>(0), chip_.Host<float>(0) + 256, 0); }
  TestChip chip_;
  AscendC::GlobalTensor<float> source_ = chip_.Global<float>(0);
};

TEST_F(Copying, ACountRoundsDownToWholeBlocks) {
  EXPECT_THAT(chip_.FirstFinding([&] {
    AscendC::DataCopy(UbTensor<float>(0), source_[1], 11);
    EXPECT_THAT(ValuesOf(UbTensor<float>(0)[7], 2), ElementsAre(8, IsNan()));
  }),
              HasSubstr("the last 3 elements are lost"));
}

TEST_F(Copying, StridesAreGapsInBlocks) {
  chip_.Run([&] {
    const auto local = UbTensor<float>(0);
    AscendC::DataCopy(local, source_, {2, 1, 2, 1});
    EXPECT_THAT(ValuesOf(local[7], 2), ElementsAre(7, IsNan()));
    EXPECT_EQ(local.GetValue(16), 24);
  });
}

TEST_F(Copying, PaddingFollowsTheDocumentedRules) {
  chip_.Run([&] {
    const auto local = UbTensor<float>(0);
    AscendC::DataCopyPad(local, source_[5], {2, 12, 4, 0, 0}, {});
    EXPECT_THAT(ValuesOf(local, 10), ElementsAre(5, 6, 7, 5, 5, 5, 5, 5, 9, 10));
    AscendC::DataCopyPad(local, source_[5], {1, 4, 0, 0, 0}, {false, 0, 1, -1});
    EXPECT_THAT(ValuesOf(local, 2), ElementsAre(5, IsNan()));
    AscendC::DataCopyPad(local, source_[5], {1, 12, 0, 0, 0}, {true, 1, 1, -1});
    EXPECT_THAT(ValuesOf(local, 8), ElementsAre(-1, 5, 6, 7, -1, -1, -1, -1));
    AscendC::DataCopyPad(local, source_[5], {1, 4, 0, 0, 0}, {false, 0, 1, -2});
    EXPECT_THAT(ValuesOf(local, 2), ElementsAre(5, -1));
    AscendC::DataCopyPad(chip_.Global<float>(1), local, {2, 4, 0, 4, 0});
  });
  EXPECT_THAT(std::vector(chip_.Host<float>(1), chip_.Host<float>(1) + 4), ElementsAre(5, 0, 9, 0));
}

TEST_F(Copying, ParametersDefaultToOneRow) {
  EXPECT_EQ(AscendC::DataCopyParams().blockCount, 1);
  EXPECT_EQ(AscendC::DataCopyExtParams().blockCount, 1);
}

TEST_F(Copying, FloatsBecomeColumnsOfSixteenInUb) {
  EXPECT_EQ(chip_.FirstFinding([&] {
    AscendC::DataCopy(UbTensor<float>(0), source_, {1, 2, 32, 0, 32, 4, 2, 0});
    for (const int piece : {0, 1, 2, 3}) {
      const int first = piece % 2 * 32 + piece / 2 * 16;
      EXPECT_EQ(ValuesOf(UbTensor<float>(0)[16 * piece], 16), Ramp(16, first));
    }
  }),
            "");
}

TEST(DataCopyPad, The950PacksRowsAndRepeatsOne) {
  using AscendC::PaddingMode;
  TestChip chip("ascend950");
  std::iota(chip.Host<float>(0), chip.Host<float>(0) + 16, 0);
  const auto kernel = [&] {
    const auto local = UbTensor<float>(0);
    AscendC::DataCopyPad<float, PaddingMode::Compact>(local, chip.Global<float>(0), {3, 8, 4, 0, 0},
                                                      {true, 0, 0, -1});
    EXPECT_THAT(ValuesOf(local, 8), ElementsAre(0, 1, 3, 4, 6, 7, -1, -1));
    AscendC::DataCopyPad<float, PaddingMode::Compact>(chip.Global<float>(1), local,
                                                      {2, 12, 0, 4, 0});
    AscendC::DataCopyPad(local, chip.Global<float>(0), {2, 32, -32, 0, 0}, {});
    EXPECT_EQ(ValuesOf(local[8], 8), Ramp(8));
  };
  EXPECT_EQ(chip.FirstFinding(kernel), "");
  EXPECT_THAT(std::vector(chip.Host<float>(1), chip.Host<float>(1) + 7),
              ElementsAre(0, 1, 3, 0, 4, 6, 7));
}

TEST_F(Copying, FaultsNameTheCallAndTheBytes) {
  const auto past_end = source_[TestChip::kTensorBytes / 4 - 4];
  const std::string finding =
      chip_.FirstFinding([&] { AscendC::DataCopy(past_end, UbTensor<float>(0), 8); });
  EXPECT_THAT(finding, StartsWith("out_of_bounds: DataCopy, on the vector core"));
  EXPECT_THAT(finding, HasSubstr("writes bytes 1048560 to 1048592 of 'a', which has 1048576"));
  EXPECT_THAT(chip_.FirstFinding([&] { AscendC::DataCopy(UbTensor<float>(0), source_[-1], 8); }),
              HasSubstr("reads bytes -4 to 28 of 'a'"));
  EXPECT_THAT(chip_.FirstFinding([&] {
    AscendC::DataCopy(UbTensor<float>(0), AscendC::GlobalTensor<float>(), 8);
  }),
              HasSubstr("null or unset"));
  EXPECT_THAT(chip_.FirstFinding([&] {
    AscendC::DataCopy(UbTensor<float>(0), source_, {4096, 1, 0, 0});
  }),
              HasSubstr("blockCount is 4096, and the hardware takes 0 to 4095"));
}

TEST_F(Copying, PrintedTextComesInProgramOrder) {
  chip_.Run([] { AscendC::printf("%ld:%.1f ", AscendC::GetBlockIdx(), half(0.5)); },
            {.block_dim = 3});
  EXPECT_EQ(chip_.printed, "0:0.5 1:0.5 2:0.5 ");
}

TEST(DataCopy, TurnsColumnsOfSixteenIntoRows) {
  TestChip chip;
  const auto kernel = [&] {
    AscendC::DataCopy(chip.Global<float>(0), UbTensor<float>(0, Ramp(64)),
                      AscendC::Nz2NdParamsFull(1, 2, 32, 1, 2, 32, 1));
  };
  ASSERT_EQ(chip.FirstFinding(kernel), "");
  EXPECT_EQ(chip.Host<float>(0)[16], 32);
  EXPECT_EQ(chip.Host<float>(0)[32], 16);
}

TEST(DataCopyPad, TakesEitherParameterAsABracedList) {
  TestChip chip;
  std::iota(chip.Host<float>(0), chip.Host<float>(0) + 2, 5);
  const auto kernel = [&] {
    const auto x = chip.Global<float>(0);
    AscendC::DataCopyPad(UbTensor<float>(0), x, {1, 8, 0, 0}, AscendC::DataCopyPadParams());
    AscendC::DataCopyPad(UbTensor<float>(1), x, AscendC::DataCopyParams(1, 8, 0, 0), {});
    AscendC::DataCopyPad(UbTensor<float>(2), x, {1, 8, 0, 0}, {});
    for (const int slot : {0, 1, 2}) EXPECT_EQ(ValuesOf(UbTensor<float>(slot), 2), Ramp(2, 5));
  };
  EXPECT_EQ(chip.FirstFinding(kernel), "");
}

TEST(SlicedCopy, PacksPiecesOfEveryOtherRow) {
  TestChip chip;
  std::iota(chip.Host<float>(0), chip.Host<float>(0) + 3 * 50, 0);
  const AscendC::SliceInfo from[] = {{3, 23, 5, 1, 50}, {0, 2, 1, 1, 3}};
  AscendC::SliceInfo to[] = {{0, 15, 0, 1, 16}, {0, 1, 0, 1, 2}};
  const auto kernel = [&] {
    const auto packed = UbTensor<float>(0);
    AscendC::DataCopy(packed, chip.Global<float>(0), to, from, 2);
    const int firsts[] = {3, 16, 103, 116};
    for (int i = 0; i < 4; ++i) EXPECT_EQ(ValuesOf(packed[8 * i], 8), Ramp(8, firsts[i]));
  };
  EXPECT_EQ(chip.FirstFinding(kernel), "");
  to[1].endIndex = 2;
  EXPECT_THAT(chip.FirstFinding(kernel), testing::HasSubstr("the two slices differ"));
}

TEST(SlicedCopy, RefusesSlicesThatItWouldMisread) {
  const auto finding = [](const AscendC::SliceInfo& columns, const AscendC::SliceInfo& rows) {
    TestChip chip;
    const AscendC::SliceInfo slices[] = {columns, rows};
    return chip.FirstFinding(
        [&] { AscendC::DataCopy(UbTensor<float>(0), chip.Global<float>(0), slices, slices, 2); });
  };
  EXPECT_EQ(finding({0, 15, 0, 1, 16}, {0, 1, 0, 1, 2}), "");
  EXPECT_THAT(finding({0, 12, 0, 1, 16}, {0, 1, 0, 1, 2}), testing::HasSubstr("endIndex"));
  EXPECT_THAT(finding({0, 15, 0, 1, 16}, {0, 1, 0, 2, 2}), testing::HasSubstr("burstLen"));
  EXPECT_THAT(finding({0, 15, 0, 1, 0}, {0, 1, 0, 1, 2}), testing::HasSubstr("shapeValue"));
}

}  // namespace
}  // namespace tilebench
