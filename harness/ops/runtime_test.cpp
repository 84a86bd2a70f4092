#include "tilebench/ops/runtime.h"

#include <gmock/gmock.h>

#include "kernel_operator.h"
#include "tilebench/chip/device/device_file.h"
#include "tilebench/chip/hazards/hazards.h"
#include "tilebench/chip/timing/timing.h"

namespace tilebench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

MATCHER_P2(Reports, kind, words, "") {
  *result_listener << arg.message;
  return arg.kind == kind && arg.message.find(words) != std::string::npos;
}

class ChipRuntime : public testing::Test {
 protected:
  static constexpr int64_t kBytes = 1024;
  static constexpr auto kDevice = Allocation::Reach::kDevice;

  std::byte* Allocate(const char* name) {
    return runtime_.Allocate({.name = name, .role = Allocation::Role::kWorkspace, .bytes = kBytes});
  }
  bool Upload(std::byte* to, int64_t bytes) {
    return runtime_.Copy({to, bytes}, {host_.data(), bytes}, {{"upload"}});
  }
  bool Download(const std::byte* from, int64_t bytes) {
    return runtime_.Copy({host_.data(), bytes}, {from, bytes}, {{"download"}});
  }
  // Copies half a buffer on the device.
  void Launch(std::byte* to, std::byte* from, int stream = Streams::kDefault) {
    const auto kernel = [&] {
      AscendC::GlobalTensor<uint8_t> source;
      AscendC::GlobalTensor<uint8_t> destination;
      source.SetGlobalBuffer(reinterpret_cast<uint8_t*>(from));
      destination.SetGlobalBuffer(reinterpret_cast<uint8_t*>(to));
      const AscendC::LocalTensor<uint8_t> tile(AscendC::TPosition::VECCALC, 0, kBytes);
      AscendC::DataCopy(tile, source, kBytes / 2);
      AscendC::PipeBarrier<PIPE_ALL>();
      AscendC::DataCopy(destination, tile, kBytes / 2);
    };
    runtime_.Launch({}, kernel, {{"launch"}, stream});
  }
  std::vector<Finding> Hazards() { return FindHazards(runtime_.traces()); }

  Device device_ = LoadDevice("ascend910b2");
  Runtime runtime_{device_, 4 << 20};
  std::vector<std::byte> host_ = std::vector<std::byte>(2 * kBytes, std::byte{7});
  std::byte* x_ = Allocate("x");
  std::byte* y_ = Allocate("y");
};

TEST(Intervals, MergeIntersectAndSubtract) {
  const Intervals some = Merged({{8, 12}, {0, 4}, {20, 20}, {4, 6}, {9, 10}});
  EXPECT_EQ(some, Intervals({{0, 6}, {8, 12}}));
  EXPECT_EQ(FirstShared(some, {{6, 8}, {11, 30}}), Interval(11, 12));
  EXPECT_FALSE(FirstShared(some, {{6, 8}, {12, 30}}));
  EXPECT_EQ(Without({{2, 14}, {16, 17}}, some), Intervals({{6, 8}, {12, 14}, {16, 17}}));
}

TEST_F(ChipRuntime, KnowsWhichBytesTheHostAndEarlierLaunchesWrote) {
  Upload(x_, kBytes / 2);
  Launch(y_, x_);
  std::byte* later = Allocate("later");
  Launch(later, y_);
  runtime_.streams().SynchronizeAll();
  runtime_.Free(x_, kDevice, {"free"});
  Download(later, kBytes / 2);
  EXPECT_THAT(Hazards(), IsEmpty());
  EXPECT_EQ(later[kBytes / 2 - 1], std::byte{7});

  Download(later, kBytes);
  Launch(later, y_ + kBytes / 2);
  EXPECT_THAT(Hazards(), ElementsAre(Reports(FindingKind::kUninitializedRead, "[512, 1024) of 'y'"),
                                     Reports(FindingKind::kUnwrittenOutput, "download reads 512")));
  EXPECT_THAT(runtime_.findings(), IsEmpty());
}

TEST_F(ChipRuntime, RefusesACopyPastABufferAndChangesNothing) {
  EXPECT_TRUE(runtime_.Fill({x_ + 8, 16, 3, 500}, std::byte{1}, {{"fill"}}));
  EXPECT_FALSE(runtime_.Fill({x_ + 9, 16, 3, 500}, std::byte{2}, {{"fill"}}));
  EXPECT_FALSE(Upload(x_, kBytes + 1));
  EXPECT_FALSE(Download(x_, -1));
  EXPECT_EQ(x_[9], std::byte{1});
  EXPECT_THAT(runtime_.findings(),
              ElementsAre(Reports(FindingKind::kOutOfBounds, "writes bytes 9 to 1025 of 'x'"),
                          Reports(FindingKind::kOutOfBounds, "upload: writes bytes 0 to 1025"),
                          Reports(FindingKind::kOutOfBounds, "negative")));
}

TEST_F(ChipRuntime, NeverGivesFreedAddressesAgain) {
  EXPECT_TRUE(runtime_.Free(x_, kDevice, {"first"}));
  EXPECT_GT(Allocate("z"), y_);
  EXPECT_FALSE(runtime_.Free(x_, kDevice, {"second"}));
  EXPECT_FALSE(Upload(x_, 1));
  EXPECT_FALSE(runtime_.Free(y_ + 1, kDevice, {"inside"}));
  EXPECT_THAT(runtime_.findings(),
              ElementsAre(Reports(FindingKind::kUseAfterFree, "which first has freed already"),
                          Reports(FindingKind::kUseAfterFree, "upload"),
                          Reports(FindingKind::kOutOfBounds, "inside")));
  Launch(y_, x_);
  EXPECT_THAT(Hazards(), ElementsAre(Reports(FindingKind::kUseAfterFree, "which first has freed")));
  EXPECT_EQ(runtime_.Allocate({.bytes = INT64_MAX}), nullptr);
}

TEST_F(ChipRuntime, OnlyTheBytesThatAnUnfinishedLaunchUsesRace) {
  Upload(x_, kBytes);
  Launch(y_, x_);
  Download(x_, kBytes);
  Upload(y_ + kBytes / 2, kBytes / 2);
  EXPECT_THAT(runtime_.findings(), IsEmpty());
  Download(y_, 4);
  Upload(x_, 4);
  runtime_.Free(x_, kDevice, {"free"});
  EXPECT_THAT(runtime_.findings(),
              ElementsAre(Reports(FindingKind::kMissingSync, "launch may still be writing"),
                          Reports(FindingKind::kMissingSync, "launch may still be reading"),
                          Reports(FindingKind::kUseAfterFree, "may still read")));
}

TEST_F(ChipRuntime, AnEventOrdersTwoStreamsAndTheHostBehindThem) {
  Streams& streams = runtime_.streams();
  const int second = streams.Create();
  Upload(x_, kBytes);
  Launch(y_, x_);
  streams.Await(second, streams.Record(Streams::kDefault));
  Launch(x_, y_, second);
  streams.Synchronize(second);
  Download(y_, kBytes / 2);
  EXPECT_THAT(runtime_.findings(), IsEmpty());

  streams.Await(second, streams.Record(Streams::kDefault));  // too early
  Launch(y_, x_);
  Launch(x_, y_, second);
  ASSERT_EQ(runtime_.findings().size(), 1);
  EXPECT_THAT(runtime_.findings()[0].message, HasSubstr("no event orders them"));
}

TEST_F(ChipRuntime, AClockGivesTheColdTimesOneByOne) {
  Launch(y_, x_);
  Launch(y_, x_);
  const std::vector<LaunchTiming> cold = TimeLaunches(runtime_.traces(), device_).cold;
  LaunchClock clock(device_, runtime_.arena().memory()->size());
  EXPECT_EQ(clock.DurationOf(runtime_.traces()[0]), cold[0].duration_us);
  EXPECT_EQ(clock.DurationOf(runtime_.traces()[1]), cold[1].duration_us);
  EXPECT_LT(cold[1].duration_us, cold[0].duration_us);
}

}  // namespace
}  // namespace tilebench
