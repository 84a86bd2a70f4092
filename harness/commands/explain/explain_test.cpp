#include "tilebench/commands/explain/explain.h"

#include <algorithm>

#include "tilebench/commands/explain/test_kernel.h"

namespace tilebench {
namespace {

using testing::Contains;
using testing::HasSubstr;

// In the order of the kernel's own enumeration.
enum Flaw : uint8_t {
  kSound,
  kOneBuffer,
  kBarriers,
  kColumns,
  kTinyTiles,
  kSameBanks,
  kByElement,
  kUneven
};

// z = x + y, with one flaw at a time. Eight more Adds a tile give the vector pipe some weight.
constexpr const char* kFlawedAdd = R"(
  enum { kSound, kOneBuffer, kBarriers, kColumns, kTinyTiles, kSameBanks, kByElement, kUneven };
  const int tile = flaw == kTinyTiles ? 256 : 8192, buffers = flaw == kOneBuffer ? 1 : 2;
  const int gap = flaw == kSameBanks ? 0 : 128, tiles = length / tile;
  const int repeats = flaw == kOneBuffer || flaw == kSameBanks ? 8 : 1;
  const int first_blocks_tiles = tiles / 2 * (flaw == kUneven);
  TQue<TPosition::VECIN, 1> ins; TQue<TPosition::VECOUT, 1> outs;
  pipe.InitBuffer(ins, buffers, 4 * tile + 512); pipe.InitBuffer(outs, buffers, 2 * tile);
  for (int t = GetBlockIdx() == 0 ? 0 : first_blocks_tiles + GetBlockIdx(); t < tiles;
       t += t < first_blocks_tiles ? 1 : 4) {
    int at = t * tile;
    DataCopyParams load(1, tile / 16, 0, 0), store = load;
    if (flaw == kColumns) {
      at = t / 16 * 16 * tile + t % 16 * 16;
      load = DataCopyParams(tile / 16, 1, 15, 0); store = DataCopyParams(tile / 16, 1, 0, 15);
    }
    LocalTensor<half> in = ins.AllocTensor<half>();
    DataCopy(in, x[at], load); DataCopy(in[tile + gap], y[at], load);
    ins.EnQue(in); in = ins.DeQue<half>();
    LocalTensor<half> out = outs.AllocTensor<half>();
    for (int i = 0; i < repeats; ++i) { Add(out, in, in[tile + gap], tile); PipeBarrier<PIPE_V>(); }
    if (flaw == kByElement) {
      PipeBarrier<PIPE_ALL>();
      for (int i = 0; i < 256; ++i) out.SetValue(i, half(0));
      PipeBarrier<PIPE_ALL>();
    }
    ins.FreeTensor(in); outs.EnQue(out); out = outs.DeQue<half>();
    DataCopy(z[at], out, store);
    outs.FreeTensor(out);
    if (flaw == kBarriers) PipeBarrier<PIPE_ALL>();
  })";

const Advice* Find(const CaseExplanation& explanation, AdviceKind kind) {
  const auto found = std::ranges::find(explanation.advice, kind, &Advice::kind);
  return found == explanation.advice.end() ? nullptr : &*found;
}

CaseExplanation FromTraces(const PreparedCase& prepared) {
  CaseExplanation explanation = Explain(prepared, {}, {.try_knobs = false});
  EXPECT_FALSE(explanation.result.failed()) << explanation.result.message;
  return explanation;
}

CaseExplanation OfAdd(const std::vector<std::string>& settings) {
  return FromTraces(PreparedCase(AddCase(settings)));
}

// The advice must come for the flawed case alone. Gives its gain, less what the cure really gains.
double ExpectAdviceOnFirst(AdviceKind kind, const CaseExplanation& flawed,
                           const CaseExplanation& sound) {
  EXPECT_EQ(Find(sound, kind), nullptr) << Name(kind);
  const Advice* advice = Find(flawed, kind);
  EXPECT_NE(advice, nullptr) << Name(kind);
  const double real_gain = 1 - sound.result.warm_us() / flawed.result.warm_us();
  EXPECT_GT(real_gain, 0) << Name(kind);
  return advice == nullptr ? 1 : advice->gain - real_gain;
}

class ExplainTest : public UserKernelTest {
 protected:
  static constexpr int64_t kElements = 1 << 20;

  CaseExplanation With(Flaw flaw) {
    return FromTraces(
        Prepare(kFlawedAdd, kElements, R"("block_dim": 4, )" + Args(kElements, flaw)));
  }
};

TEST_F(ExplainTest, ASoundKernelGetsNoAdvice) {
  EXPECT_THAT(With(kSound).advice, testing::IsEmpty());
}

TEST_F(ExplainTest, EachFlawDrawsItsAdvice) {
  const CaseExplanation sound = With(kSound);
  EXPECT_NEAR(ExpectAdviceOnFirst(AdviceKind::kBarriers, With(kBarriers), sound), 0, 0.1);
  EXPECT_NEAR(ExpectAdviceOnFirst(AdviceKind::kShortRows, With(kColumns), sound), 0, 0.1);
  // These two give bounds.
  EXPECT_GE(ExpectAdviceOnFirst(AdviceKind::kSmallCopies, With(kTinyTiles), sound), 0);
  EXPECT_GE(ExpectAdviceOnFirst(AdviceKind::kBalance, With(kUneven), sound), 0);
  ExpectAdviceOnFirst(AdviceKind::kScalarAccess, With(kByElement), sound);
  ExpectAdviceOnFirst(AdviceKind::kDoubleBuffering, With(kOneBuffer), sound);
  ExpectAdviceOnFirst(AdviceKind::kBankOffset, With(kSameBanks), sound);
}

TEST_F(ExplainTest, AdviceNamesTheSourceLine) {
  const CaseExplanation flawed = With(kColumns);
  const Advice* advice = Find(flawed, AdviceKind::kShortRows);
  ASSERT_NE(advice, nullptr);
  EXPECT_EQ(advice->sites.front(), "DataCopy at k.cpp:22");
  EXPECT_THAT(advice->evidence, HasSubstr("rows of 32 B"));

  const CaseExplanation stopped = With(kBarriers);
  ASSERT_NE(Find(stopped, AdviceKind::kBarriers), nullptr);
  EXPECT_THAT(Find(stopped, AdviceKind::kBarriers)->sites,
              testing::ElementsAre(HasSubstr("PipeBarrier at")));
}

// Each block reads x in rows of 256 B, and writes nothing of note.
constexpr const char* kReader = R"(
  TBuf<TPosition::VECIN> buffer; pipe.InitBuffer(buffer, 32768);
  x.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
  const int tiles = length / 16384 - 1, skew = flaw == 1 ? 144 : 0;
  for (int t = 0; t < 8; ++t) {
    const int first = flaw == 2 ? 0 : GetBlockIdx() * 8;
    DataCopy(buffer.Get<half>(), x[(first + t) % tiles * 16384 + skew], DataCopyParams(64, 8, 8, 0));
    PipeBarrier<PIPE_MTE2>();
  })";

TEST_F(ExplainTest, MemoryFlawsDrawTheirAdvice) {
  constexpr int64_t kLength = 1 << 23;
  const auto with = [&](int flaw) {
    return FromTraces(Prepare(kReader, kLength, R"("block_dim": 48, )" + Args(kLength, flaw),
                              {R"(allow_findings=["unwritten_output"])"}));
  };
  const CaseExplanation sound = with(0);
  EXPECT_NEAR(ExpectAdviceOnFirst(AdviceKind::kAlignment, with(1), sound), 0, 0.2);
  EXPECT_NEAR(ExpectAdviceOnFirst(AdviceKind::kSameAddress, with(2), sound), 0, 0.05);
}

TEST(Explain, AReplayPredictsWhatTheKnobGains) {
  const std::string shape = "params.shape=[2048,1024]";
  const std::string few = "tuning.block_dim=8";
  EXPECT_NEAR(ExpectAdviceOnFirst(AdviceKind::kDoubleBuffering,
                                  OfAdd({shape, few, "tuning.buffers=1"}), OfAdd({shape, few})),
              0, 0.05);
  const std::string past_l2 = "params.shape=[8192,8192]";
  EXPECT_NEAR(ExpectAdviceOnFirst(AdviceKind::kL2Bypass, OfAdd({past_l2}),
                                  OfAdd({past_l2, "tuning.bypass_l2=1"})),
              0, 0.01);
  EXPECT_LE(ExpectAdviceOnFirst(AdviceKind::kFewerPrograms, OfAdd({shape, "tuning.block_dim=2048"}),
                                OfAdd({shape})),
            0);
}

TEST(Explain, AKnobsGainIsThatOfARun) {
  const Case starved =
      AddCase({"params.shape=[1024,1024]", "tuning.block_dim=2", "tuning.buffers=2"});
  const CaseExplanation explanation = Explain(PreparedCase(starved));
  const Advice& first = explanation.advice.at(0);
  EXPECT_EQ(first.kind, AdviceKind::kMorePrograms);
  EXPECT_EQ(first.tuning.size(), 1);
  const CaseResult after =
      RunCase(PreparedCase(starved.WithTuning(first.tuning)), {.timing_only = true});
  EXPECT_EQ(first.gain, 1 - after.warm_us() / explanation.result.warm_us());
}

TEST(Explain, CountsBuffersAndRoofs) {
  const CaseExplanation add = OfAdd({"params.shape=[8192,8192]", "tuning.tile_length=4096"});
  const LaunchBudget& budget = add.budgets.at(0);
  ASSERT_EQ(budget.buffers.size(), 1);
  EXPECT_EQ(budget.buffers[0].bytes, 6 * 8192 + 256);
  EXPECT_EQ(budget.buffers[0].headroom(), (192 << 10) - budget.buffers[0].bytes);
  EXPECT_EQ(budget.roofline.roofs.front().resource, "HBM");
  EXPECT_GT(budget.roofline.bound_us(), 0.9 * add.result.warm_us());
}

TEST(Explain, NoShippedKernelBeatsItsRoofline) {
  for (const PreparedCase& prepared : PrepareAll(LoadCases({{"smoke"}}))) {
    const CaseExplanation explanation = FromTraces(prepared);
    for (size_t i = 0; i < explanation.budgets.size(); ++i) {
      const double bound_us = explanation.budgets[i].roofline.bound_us();
      EXPECT_GT(bound_us, 0) << prepared.spec().name();
      EXPECT_LT(bound_us, explanation.result.timing.warm[i].duration_us) << prepared.spec().name();
    }
  }
}

TEST_F(ExplainTest, ACrashStaysInTheWorker) {
  const CaseExplanation explanation = Explain(Prepare("__builtin_trap();", 16, Args(16)));
  EXPECT_THAT(explanation.result.findings,
              Contains(testing::Field(&Finding::kind, FindingKind::kCrash)));
  EXPECT_TRUE(explanation.budgets.empty());
}

}  // namespace
}  // namespace tilebench
