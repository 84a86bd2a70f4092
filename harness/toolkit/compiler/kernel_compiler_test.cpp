// What the kernel compiler's pass puts in a trace. Each test compiles one source, whose `variant`
// argument picks a sound or a faulty path.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <sstream>

#include "tilebench/base/parallel.h"
#include "tilebench/base/process.h"
#include "tilebench/chip/device/timing_constants.h"
#include "tilebench/chip/hazards/hazards.h"
#include "tilebench/chip/timing/timing.h"
#include "tilebench/toolkit/compiler/detail/test_project.h"

namespace tilebench::loader {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::IsEmpty;

class KernelCompiler : public TracedKernel {
 protected:
  // The body starts on line 3.
  void WriteKernel(const std::string& body, const std::string& declarations = "") {
    Write("k.cpp", "using namespace AscendC; " + declarations +
                       "\n__global__ __aicore__ void k(__gm__ half* x, __gm__ float* z, "
                       "__gm__ int32_t* tiling, int variant) {\n" +
                       body + "\n}");
  }
  Plan PlanFor(int variant, int blocks = 1) {
    return PlanOf(fmt::format(R"({{"source": "k.cpp", "block_dim": {},
        "tiling": [{{"name": "length", "type": "int32", "value": 8}}],
        "args": ["x", "z", "tiling", {{"type": "int32", "value": {}}}]}})",
                              blocks, variant));
  }
  std::vector<std::string> Findings(int variant, int blocks = 1) {
    std::vector<std::string> findings;
    for (const Finding& finding : FindHazards(Run(PlanFor(variant, blocks)).traces)) {
      findings.push_back(fmt::format("{}: {}", Name(finding.kind), finding.message));
    }
    return findings;
  }
  int64_t Races(int variant, int blocks) {
    return std::ranges::count_if(Findings(variant, blocks), [](const std::string& finding) {
      return finding.find("in no fixed order") != std::string::npos;
    });
  }
  double Cycles(int variant) {
    const Execution run = Run(PlanFor(variant));
    double cycles = 0;
    for (const Event& event : run.traces[0].programs[0].events) cycles += event.scalar_cycles;
    return cycles;
  }
};

auto Finds(const char* pattern) { return ElementsAre(ContainsRegex(pattern)); }

TEST_F(KernelCompiler, RefusesWhatOnlyAHostCanDo) {
  WriteKernel(R"(float held[8]; for (int i = 0; i < 8; ++i) z[i] = *new (held + i) float(i);
    if (variant == 1) { float* p = new float[variant]; z[0] = *p = 1; delete[] p; }
    if (variant == 2) { float* p = (float*)malloc(4 * variant); z[0] = *p = 1; free(p); }
    if (variant == 3) { std::vector<float> values(variant); z[0] = values[1]; }
    if (variant == 4) { Shape shape; z[0] = shape.Area(); })",
              "\n#include <vector>\n#line 1\nstruct Shape { virtual float Area() { return 1; } };");
  EXPECT_THAT(Findings(0), IsEmpty());
  EXPECT_THAT(Findings(1), Finds("illegal_instruction: a use of the heap at k.cpp:4"));
  EXPECT_THAT(Findings(2), Finds("illegal_instruction: a use of the heap at k.cpp:5"));
  EXPECT_THAT(Findings(3), Finds("illegal_instruction: a use of the heap at k.cpp:6"));
  EXPECT_THAT(Findings(4), Finds("illegal_instruction: a use of a virtual function"));
}

TEST_F(KernelCompiler, ChecksAccessesThroughGlobalPointers) {
  WriteKernel(R"(for (int i = 0; i < 8 - (variant == 1); ++i) z[i] = x[i];
    if (variant == 2) z[0] = x[5000];
    if (variant == 3) z[1LL << 34] = 1;
    if (variant == 4) { Wide copy = *(__gm__ Wide*)z; z[0] = copy.values[variant]; }
    if (variant == 5) memcpy(z + 6, x, 12);
    if (variant == 6) z[0] = ((__gm__ bfloat16_t*)x)[-1];
    if (variant == 7) std::fill_n(z, 9, 1.5f);
    if (variant == 8) *(variant > 0 ? nullptr : z) = 1;
    if (variant == 9) z[0] = memcmp(x, x + 4000, 8);)",
              "struct Wide { float values[200]; };");
  EXPECT_THAT(Findings(0), IsEmpty());
  EXPECT_THAT(Findings(1), Finds("unwritten_output: 4 of the 32 .* a raw store at k.cpp:3 stops"));
  EXPECT_THAT(Findings(2), Finds("out_of_bounds: a raw load at k.cpp:4.* 10000 to 10002 of 'x'"));
  EXPECT_THAT(Findings(3), Finds("out_of_bounds: a raw store at k.cpp:5.* far from every tensor"));
  EXPECT_THAT(Findings(4), Finds("out_of_bounds: a raw copy at k.cpp:6.* reads bytes 0 to 800"));
  EXPECT_THAT(Findings(5), Finds("out_of_bounds: a raw copy at k.cpp:7.* writes bytes 24 to 36"));
  EXPECT_THAT(Findings(6), Finds("out_of_bounds: a raw load at k.cpp:8.* -2 to 0 of 'x'"));
  EXPECT_THAT(Findings(7), Finds("out_of_bounds: fill_n at k.cpp:9.* writes bytes 32 to 36"));
  EXPECT_THAT(Findings(8), Finds("out_of_bounds: a raw store at k.cpp:10.* null"));
  EXPECT_THAT(Findings(9), Finds("out_of_bounds: memcmp at k.cpp:11.* 8000 to 8008 of 'x'"));
  EXPECT_THAT(Findings(0, 2),
              Finds("core_race: a raw store at k.cpp:3 on the vector core of block"));
}

TEST_F(KernelCompiler, ReportsAFaultInADestructorOrBeforeOne) {
  WriteKernel(R"(const Waiter waiter;
    for (int i = 0; i < 8; ++i) z[i] = x[variant == 1 ? 5000 : i];
    if (variant == 0) SetFlag<HardEvent::V_S>(0);)",
              "struct Waiter { ~Waiter() { WaitFlag<HardEvent::V_S>(0); } };");
  EXPECT_THAT(Findings(0), IsEmpty());
  EXPECT_THAT(Findings(1), Finds("out_of_bounds: .* at k.cpp:4"));
  EXPECT_THAT(Findings(2), Finds("deadlock: WaitFlag at k.cpp:1"));
}

TEST_F(KernelCompiler, StopsADivisionByZeroOnEveryHost) {
  WriteKernel("for (int i = 0; i < 8; ++i) z[i] = tiling[0] / variant;");
  EXPECT_THAT(Findings(1), IsEmpty());
  EXPECT_THAT(Findings(0), Finds("crash: a division at k.cpp:3.*divides an integer by zero"));
}

TEST_F(KernelCompiler, ReadsAConstantTableAsGlobalMemory) {
  WriteKernel(R"(GlobalTensor<float> table, out;
    table.SetGlobalBuffer((__gm__ float*)kSteps);
    out.SetGlobalBuffer(z);
    LocalTensor<float> tile(TPosition::VECCALC, 0, 4096);
    DataCopy(tile, table, variant == 0 ? 8 : 1024);
    PipeBarrier<PIPE_ALL>();
    DataCopy(out, tile, 8);)",
              "static const __gm__ float kSteps[8] = {1, 2, 3, 4, 5, 6, 7, 8};");
  EXPECT_THAT(Findings(0), IsEmpty());
  EXPECT_EQ(Run(PlanFor(0)).outputs[0].Values()[7], 8);
  EXPECT_THAT(Findings(1), Finds("out_of_bounds: DataCopy at k.cpp:7"));
}

TEST_F(KernelCompiler, ChecksAccessesThroughUbPointersWhichNothingOrders) {
  WriteKernel(R"(TPipe pipe; TBuf<> first, second;
    pipe.InitBuffer(first, 32); pipe.InitBuffer(second, 32);
    const LocalTensor<float> tile = second.Get<float>();
    auto* values = (__ubuf__ float*)tile.GetPhyAddr();
    if (variant != 1) Duplicate(tile, 3.0f, 8);
    if (variant != 2 && variant != 3) PipeBarrier<PIPE_ALL>();
    for (int i = 0; i < 8; ++i) z[i] = variant == 3 ? tile.GetValue(i) : values[i];
    if (variant == 4) values[8] = 0;
    z[7] = (uint32_t)tile.GetPhyAddr(1);)");
  EXPECT_THAT(Run(PlanFor(0)).outputs[0].Values(), ElementsAre(3, 3, 3, 3, 3, 3, 3, 36));
  EXPECT_THAT(Findings(0), IsEmpty());
  EXPECT_THAT(Findings(1), Finds("uninitialized_read: a raw load at k.cpp:9"));
  EXPECT_THAT(Findings(2), Finds("missing_sync: a raw load at k.cpp:9.* Duplicate at k.cpp:7"));
  EXPECT_THAT(Findings(3), IsEmpty()) << "automatic synchronisation covers GetValue";
  EXPECT_THAT(Findings(4), Finds("out_of_bounds: a raw store at k.cpp:10.* past its buffer's end"));
}

TEST_F(KernelCompiler, GivesACallTheNameAndTheLineThatTheKernelUsed) {
  WriteKernel(R"(const LocalTensor<float> tile(TPosition::VECCALC, 4, 8);
    if (variant == 0) WaitFlag<HardEvent::MTE3_V>(1);
    if (variant == 1) Apply(Exp<float>, tile);
    if (variant == 2) tile = tile + tile;)",
              "using Tile = const LocalTensor<float>&; "
              "void Apply(void (*call)(Tile, Tile, const int32_t&), Tile t) { call(t, t, 8); }");
  EXPECT_THAT(Findings(0), Finds("deadlock: WaitFlag at k.cpp:4,"));
  EXPECT_THAT(Findings(1), Finds("misaligned: Exp at k.cpp:1,"));
  EXPECT_THAT(Findings(2), Finds("misaligned: .* at k.cpp:6,"));
}

TEST_F(KernelCompiler, TimesAPointerLoopAsItsTwinAndMergesItsAccesses) {
  WriteKernel(R"(GlobalTensor<float> out; out.SetGlobalBuffer(z);
    const int count = 1000 * *tiling;
    if (variant == 0) for (int i = 0; i < count; ++i) z[i % 8] = i;
    if (variant == 1) for (int i = 0; i < count; ++i) out.SetValue(i % 8, i);)");
  const auto time_of = [&](int variant) {
    const Plan plan = PlanFor(variant);
    const InputSource no_inputs = []() -> std::vector<Tensor> {
      throw std::logic_error("reading the tiling ended the timing-only run");
    };
    const Execution run = Execute(plan, no_inputs, {.timing_only = true});
    EXPECT_LT(run.traces[0].programs[0].events.size(), 5);
    return TimeLaunches(run.traces, plan.param.device).warm[0].duration_us;
  };
  const double raw_us = time_of(0);
  EXPECT_GT(raw_us, 30);
  EXPECT_NEAR(raw_us, time_of(1), 2.4) << "only the pointer's subscripts are counted apart";
}

TEST_F(KernelCompiler, CountsScalarWorkByKindAsACompilerWouldLeaveIt) {
  WriteKernel(R"(const int64_t n = *tiling;
    int64_t sum = 0;
    if (variant == 0) for (int64_t i = 0; i < 1000; ++i) sum += i;
    if (variant == 1) for (int64_t i = 0; i < 1000; ++i) sum += i / n;
    if (variant == 2) for (int64_t i = 0; i < 1000; ++i) sum += Over(i, 32);
    if (variant == 3) for (int64_t i = 0; i < 1000; ++i) sum += i / 7;
    if (variant == 4) for (int64_t i = 0; i < 1000; ++i) sum += 100 / n;
    if (variant == 5) for (int64_t i = 0; i < 1000; ++i) { int64_t unused = i / n; sum += i; }
    if (variant == 6) for (int64_t i = 0; i < 1000; ++i) sum += DivCeil(i, n);
    z[0] = sum;)",
              "inline int64_t Over(int64_t a, int64_t b) { return a / b; }");
  const auto weights = LoadDevice("ascend910b2").timing->scalar.op_cycles;
  const auto weight = [&](ScalarOp op) { return weights[static_cast<int>(op)]; };
  const double plain = Cycles(0);
  const auto added = [&](int variant) { return (Cycles(variant) - plain) / 1000; };
  EXPECT_NEAR(plain / 1000, 3 * weight(ScalarOp::kInteger) + weight(ScalarOp::kBranch), 0.05);
  EXPECT_NEAR(added(1), weight(ScalarOp::kDivide), 0.01);
  EXPECT_NEAR(added(2), weight(ScalarOp::kInteger), 0.01) << "a shift, once it is inlined";
  EXPECT_NEAR(added(3), weight(ScalarOp::kMultiply), 0.01);
  EXPECT_NEAR(added(4), weight(ScalarOp::kDivide) / 1000, 0.001) << "it is lifted out of the loop";
  EXPECT_EQ(added(5), 0);
  EXPECT_GE(added(6), weight(ScalarOp::kDivide)) << "the toolkit's arithmetic is not free";
}

// The two hosts pass every one of these structs differently.
TEST_F(KernelCompiler, CountsTheSameForBothKindsOfHost) {
  const std::string source = R"(
    struct Pair { int a, b; }; struct Floats { float a, b, c; }; struct Odd { char a[3]; };
    struct Large { long a[5]; }; struct One { short a; }; struct Empty {};
    struct Guard { ~Guard(); };
    void Issue(Pair, Floats, Large);
    inline Pair Scale(Pair p, One by, Empty) { return {p.a * by.a, p.b / 4}; }
    inline Floats Mix(Floats f, Odd o) { return {f.a / o.a[0], f.b + 1, _Float16(f.c) * _Float16(f.a)}; }
    Large Sum(Large l, long n) { for (int i = 0; i < 5; ++i) l.a[i] += n % (i + 1); return l; }
    void Kernel(Pair p, Floats f, Odd o, Large l, char c, bool flag) {
      Guard guard;
      for (int i = 0; i < p.a; ++i) {
        if (flag && c > i) return;
        Issue(Scale({i, p.b}, {8}, {}), Mix(f, o), Sum(l, i));
      }
    })";
  const auto counts_for = [&](const char* target) {
    std::vector<std::string> command = ChooseCompiler().command;
    command.insert(command.end(), {target, "-Rpass-analysis=tilebench", "-fno-caret-diagnostics",
                                   "-S", "-emit-llvm", "-o", "/dev/null", "-x", "c++", "-"});
    const ProcessResult result = RunProcess(command, {.input = source});
    EXPECT_TRUE(result.ok()) << result.err;
    std::vector<std::string> counts;
    std::istringstream lines(result.err);
    for (std::string line; std::getline(lines, line);) counts.push_back(line);
    std::ranges::sort(counts);
    return counts;
  };
  const std::vector<std::string> counts = counts_for("--target=x86_64-linux-gnu");
  EXPECT_THAT(counts, testing::Contains(ContainsRegex(":8:.* 1 divide")));
  EXPECT_EQ(counts, counts_for("--target=aarch64-linux-gnu"));
}

TEST_F(KernelCompiler, GivesEachCoreItsVariablesAndReportsThoseThatAChipWouldShare) {
  WriteKernel(
      R"(mine += GetBlockIdx(); also[1] = table[1];
    SyncAll();
    static int calls = 0;
    if (variant == 1) ++calls;
    if (variant == 2 && GetBlockIdx() == 3) table[0] = 0;
    WriteGmByPassDCache(z + GetBlockIdx(), mine + also[1]);)",
      "__BLOCK_LOCAL__ int mine = 10; [[block_local]] int also[2]; int table[] = {1, 100};");
  for (int run = 0; run < 2; ++run) {
    EXPECT_THAT(Run(PlanFor(0, 8)).outputs[0].Values(),
                ElementsAre(110, 111, 112, 113, 114, 115, 116, 117));
  }
  EXPECT_THAT(Findings(0, 8), IsEmpty());
  EXPECT_THAT(Findings(1, 8),
              Finds("core_race: .*block 0 changes .* 'calls' at k.cpp:6.*block 1 uses"));
  EXPECT_THAT(Findings(2, 8), Finds("core_race: .*block 3 changes .* 'table'"));
}

TEST_F(KernelCompiler, GivesEveryCoreAGlobalThatIsInitialisedAtLoading) {
  WriteKernel("WriteGmByPassDCache(z + GetBlockIdx(), kTwo);",
              "constexpr uint32_t kBits = 0x40000000; const float kTwo = *(float*)&kBits;");
  const Execution first = Run(PlanFor(0, 8));
  EXPECT_THAT(first.outputs[0].Values(), testing::Each(2));
  EXPECT_THAT(FindHazards(first.traces), IsEmpty());
}

TEST_F(KernelCompiler, OrdersCoresByAPolledFlag) {
  WriteKernel(R"(auto* flag = (__gm__ int32_t*)x;
    if (GetBlockIdx() == 0) {
      for (int i = 0; i < 8 - (variant == 1); ++i) WriteGmByPassDCache(z + i, 1);
      if (variant != 2) DataSyncBarrier<MemDsbT::DDR>();
      WriteGmByPassDCache(flag, 1);
      if (variant == 1) WriteGmByPassDCache(z + 7, 1);
      if (variant == 3) WriteGmByPassDCache(flag, 2);
      return;
    }
    if (variant == 4) {
      for (int turn = 0; turn < 9 && ReadGmByPassDCache(flag) == 0;) ++turn;
    } else if (variant == 5) {
      while (ReadGmByPassDCache(flag) == 0) {}
    } else {
      if (variant == 6) ReadGmByPassDCache(z + 7);
      while (true) {
        const int32_t seen = ReadGmByPassDCache(flag);
        if (seen != 0) { ReadGmByPassDCache(z + 7); return; }
      }
    }
    ReadGmByPassDCache(z + 7);)");
  EXPECT_THAT(Findings(0, 2), testing::Contains(ContainsRegex("k.cpp:19 .* wait for .* k.cpp:7 ")));
  for (const int sound : {0, 5}) EXPECT_EQ(Races(sound, 2), 0) << sound;
  for (const int faulty : {1, 2, 3, 4, 6}) EXPECT_GT(Races(faulty, 2), 0) << faulty;
}

TEST_F(KernelCompiler, OrdersCoresByFlagsPolledThroughTheCache) {
  WriteKernel(R"(auto* raw = (__gm__ int32_t*)x;
    GlobalTensor<int32_t> flags; flags.SetGlobalBuffer(raw);
    GlobalTensor<float> data; data.SetGlobalBuffer(z);
    if (GetBlockIdx() == 0) {
      for (int i = variant == 12; i < 8; ++i) data.SetValue(i, 1);
      if (variant != 10) Flush(data);
      DataSyncBarrier<MemDsbT::DDR>();
      flags.SetValue(0, 1);
      if (variant != 11) Flush(flags);
      return;
    }
    if (variant == 12) data.GetValue(0);  // caches the line before the wait
    if (variant == 1) {
      do Flush(flags); while (*raw != 1);
    } else if (variant == 2) {
      for (bool waiting = true; waiting;) {
        waiting = false;
        for (int i = 0; i < GetBlockNum() - 1; ++i) {
          Flush(flags);
          if (flags.GetValue(i) != 1) { waiting = true; break; }
        }
      }
    } else if (variant == 3) {
      int turns = 0;
      for (; flags.GetValue(0) != 1; ++turns) Flush(flags);
    } else if (variant == 13) {
      while (flags.GetValue(0) != 1) {}
    } else if (variant == 14) {
      for (int turn = 0; turn < 9; ++turn) { Flush(flags); if (flags.GetValue(0) == 1) break; }
    } else if (variant == 15) {
      for (int i = 0; flags.GetValue(i) != 1; ++i) Flush(flags);
    } else if (variant == 16) {
      for (bool again = true; flags.GetValue(0) != 1 && again; again = false) Flush(flags);
    } else if (variant == 17) {
      for (bool again = true; again; again = false) { Flush(flags); if (flags.GetValue(0)) break; }
    } else {
      while (true) { Flush(flags); if (flags.GetValue(0) == 1) break; }
    }
    data.GetValue(7);)",
              "\n#define Flush(t) DataCacheCleanAndInvalid<decltype(t)::PrimType, "
              "CacheLine::SINGLE_CACHE_LINE, DcciDst::CACHELINE_OUT>(t)\n");
  for (const int sound : {0, 1, 2, 3}) EXPECT_EQ(Races(sound, 2), 0) << sound;
  SetHostThreads(1);  // a reader that came first would run off the end in variant 15
  for (const int faulty : {10, 11, 12, 13, 14, 15, 16, 17}) {
    EXPECT_GT(Races(faulty, 2), 0) << faulty;
  }
  SetHostThreads(0);
}

}  // namespace
}  // namespace tilebench::loader
