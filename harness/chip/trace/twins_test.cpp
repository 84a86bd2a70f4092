#include "tilebench/chip/trace/twins.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tilebench/base/parallel.h"
#include "tilebench/chip/hazards/hazards.h"
#include "tilebench/chip/timing/timing.h"
#include "tilebench/toolkit/ascendc/test_chip.h"

namespace tilebench {
namespace {

using AscendC::GetBlockIdx;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Every finding with its place, and every bit of the times.
std::vector<std::string> ResultsOf(const Trace& trace, const Device& device) {
  std::vector<std::string> results;
  for (const Finding& finding : FindHazards({&trace, 1})) {
    results.push_back(
        fmt::format("{} {} {}", finding.message, finding.place.program, finding.place.event));
  }
  const CaseTiming both =
      TimeLaunches({&trace, 1}, device, {.timeline_spans = 1000, .by_line = true});
  for (const LaunchTiming& timing : {both.cold[0], both.warm[0]}) {
    const CoreTimes& times = timing.on(CoreKind::kVector);
    results.push_back(fmt::format("{} {} {} {} {} {}", timing.duration_us,
                                  fmt::join(times.finish_us, ","), fmt::join(times.busy_us, ","),
                                  fmt::join(times.critical_us, ","), times.startup_us,
                                  timing.traffic.bytes(Space::kGm, Space::kUb)));
    for (const LineTime& line : timing.lines) {
      results.push_back(fmt::format("{} {} {}", line.call, line.busy_us, line.critical_us));
    }
    for (const Span& span : timing.timeline) {
      results.push_back(fmt::format("{} {} {}", span.block, span.start_us, span.end_us));
    }
  }
  return results;
}

class Twins : public testing::Test {
 protected:
  Twins() { SetHostThreads(1); }  // two programs that end at once may both be kept
  ~Twins() override { SetHostThreads(0); }

  // Runs four blocks, and holds the results to those of programs that share nothing.
  void Run(const std::function<void()>& kernel) {
    trace_ = chip_.Run(kernel, {.block_dim = 4});
    findings_ = FindHazards({&trace_, 1});
    Trace apart = trace_;
    for (ProgramTrace& program : apart.programs) program.events.Edit();
    EXPECT_THAT(FindTwins(apart), ElementsAre(0, 1, 2, 3));
    EXPECT_EQ(ResultsOf(trace_, chip_.device), ResultsOf(apart, chip_.device));
  }

  void Load(int tensor, int64_t at, int count = 256) const {
    AscendC::DataCopy(UbTensor<float>(0), chip_.Global<float>(tensor)[at], count);
    AscendC::PipeBarrier<PIPE_ALL>();
  }
  void Store(int64_t at, int count = 256) const {
    AscendC::DataCopy(chip_.Global<float>(1)[at], UbTensor<float>(0), count);
  }

  TestChip chip_;
  Trace trace_;
  std::vector<Finding> findings_;
};

TEST_F(Twins, ShareTheirEventsButNotTheirAlignment) {
  Run([&] {
    for (int tile = 0; tile < (GetBlockIdx() == 2 ? 2 : 3); ++tile) {
      Load(0, (GetBlockIdx() + 1) * tile * 1001);
      AscendC::Exp(UbTensor<float>(0), UbTensor<float>(0), 256);
      AscendC::PipeBarrier<PIPE_ALL>();
      Store(GetBlockIdx() * 1003 + tile * 256);
      AscendC::PipeBarrier<PIPE_ALL>();
    }
    AscendC::SyncAll();
  });
  EXPECT_THAT(FindTwins(trace_), ElementsAre(0, 0, 2, 0));
  EXPECT_EQ(trace_.programs[3].events.data(), trace_.programs[0].events.data());
  EXPECT_THAT(findings_, IsEmpty());
}

TEST_F(Twins, AreNotProgramsWithOtherLocalOperands) {
  Run([&] { AscendC::Duplicate(UbTensor<float>(GetBlockIdx() / 2), 1.0F, 64); });
  EXPECT_THAT(FindTwins(trace_), ElementsAre(0, 0, 2, 2));
}

TEST_F(Twins, DoNotHideOneBlockThatOverwritesItself) {
  Run([&] {
    Load(0, 0);
    Store(GetBlockIdx() * 1024);
    Store(GetBlockIdx() * 1024 + (GetBlockIdx() == 2 ? 128 : 256));
  });
  EXPECT_THAT(FindTwins(trace_), ElementsAre(0, 0, 2, 0));
  ASSERT_EQ(findings_.size(), 1);
  EXPECT_EQ(findings_[0].kind, FindingKind::kMissingSync);
  EXPECT_EQ(findings_[0].place.program, 2);
}

TEST_F(Twins, DoNotHideOneBlockThatReadsPastAnInput) {
  Run([&] {
    Load(3, GetBlockIdx() * 8, 8);
    Store(GetBlockIdx() * 8, 8);
  });
  EXPECT_THAT(FindTwins(trace_), ElementsAre(0, 0, 0, 3));
  EXPECT_EQ(findings_.at(0).kind, FindingKind::kUninitializedRead);
}

TEST_F(Twins, StillRaceWithEachOther) {
  Run([&] {
    Load(0, 0);
    Store(GetBlockIdx() == 3 ? 600 : GetBlockIdx() * 256);
  });
  EXPECT_THAT(FindTwins(trace_), ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(findings_.at(0).message, testing::ContainsRegex("block 2 .*block 3"));
}

TEST_F(Twins, EachCountTheirFindings) {
  Run([&] { Store(GetBlockIdx() * 256); });
  EXPECT_THAT(FindTwins(trace_), ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(findings_.at(0).message, HasSubstr("(4 times)"));
}

TEST_F(Twins, PayForTheirOwnMissesInTheScalarCache) {
  Run([&] {
    for (int i = 0; i < 16; ++i) chip_.Global<float>(0).GetValue(GetBlockIdx() * 24 + i);
  });
  EXPECT_THAT(FindTwins(trace_), ElementsAre(0, 0, 0, 0));
}

TEST(SharedVector, IsCopiedByItsFirstEdit) {
  SharedVector<int> original;
  original.Edit() = {1, 2};
  SharedVector<int> copy = original;
  EXPECT_EQ(copy.data(), original.data());
  copy.Edit().push_back(3);
  EXPECT_THAT(original, ElementsAre(1, 2));
  EXPECT_THAT(copy, ElementsAre(1, 2, 3));
}

}  // namespace
}  // namespace tilebench
