#include "tilebench/chip/emulator/dsp.h"

#include <gmock/gmock.h>

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/chip/emulator/launch.h"
#include "tilebench/tensor/generate.h"
#include "tilebench/tensor/test_targets.h"

namespace tilebench::dsp {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// One DSP core with three tensors, a, b and out, which are resident unless they are moved.
class DspInstructions : public ::testing::Test {
 protected:
  static constexpr int64_t kTensorBytes = 16 << 10;
  enum Which : uint8_t { kA, kB, kOut };

  void Place(Space a, Space b, Space out) {
    using Role = Allocation::Role;
    arena_.emplace(std::vector<Allocation>{{"a", Role::kInput, a, 0, kTensorBytes},
                                           {"b", Role::kInput, b, 0, kTensorBytes},
                                           {"out", Role::kOutput, out, 0, kTensorBytes}});
  }
  void SetUp() override { Place(Space::kResident, Space::kResident, Space::kResident); }

  [[nodiscard]] Address At(Which which) const {
    return {Space::kGm, arena_->allocations()[which].offset};
  }
  void Write(Which which, const Tensor& values) {
    std::memcpy(arena_->base() + At(which).offset, values.data(), values.bytes());
  }
  void Write(Which which, const std::vector<double>& values, DType dtype = DType::kFloat32) {
    Write(which, Tensor::FromValues(dtype, {std::ssize(values)}, values));
  }
  [[nodiscard]] Tensor Output(int64_t count, DType dtype = DType::kFloat32) const {
    return Tensor::View(arena_->memory(), At(kOut).offset, dtype, {count});
  }

  Trace Launch(const std::function<void()>& kernel, bool timing_only = false) {
    return LaunchKernel(device_, *arena_, {.kind = LaunchKind::kDsp, .timing_only = timing_only},
                        kernel)
        ->trace;
  }

  std::string FaultOf(FindingKind kind, const std::function<void()>& kernel) {
    const Trace trace = Launch(kernel);
    if (trace.findings.empty()) return "none";
    EXPECT_EQ(trace.findings[0].kind, kind) << trace.findings[0].message;
    return trace.findings[0].message;
  }

  // On each SIMD target, `kernel` must turn the output from `before` into `after`, bit for bit.
  void ExpectOnEveryTarget(const Tensor& before, const Tensor& after,
                           const std::function<void()>& kernel) {
    ForEachSimdTarget([&] {
      Write(kOut, before);
      ASSERT_TRUE(Launch(kernel).completed);
      EXPECT_EQ(std::memcmp(Output(after.size()).data(), after.data(), after.bytes()), 0);
    });
  }

  Device device_ = LoadDevice("mt7004");
  std::optional<Arena> arena_;
};

Tensor AwkwardValues(const char* name, DType dtype, int64_t count) {
  return Generate(name, dtype, {count}, {.distribution = Distribution::kSpecial});
}

void FuseInto(Tensor& sums, int64_t index, double a, double b) {
  sums.Set(index, std::fma(static_cast<float>(a), static_cast<float>(b),
                           static_cast<float>(sums.At(index))));
}

TEST_F(DspInstructions, DmaTransposesElementsThroughEveryMemory) {
  Place(Space::kGm, Space::kShared, Space::kGm);
  Write(kA, {1, 2, 3, 4, 5, 6}, DType::kFloat16);
  const Trace trace = Launch([&] {
    const Address buffer{Space::kPrivate, 2};
    Dma({buffer, DType::kFloat16, 1, 2}, {At(kA), DType::kFloat16, 3, 1}, {3, 2, 1});
    Dma({At(kB), DType::kFloat16}, {buffer, DType::kFloat16}, {.columns = 6});
    Dma({At(kOut), DType::kFloat16, 4}, {At(kB), DType::kFloat16, 3}, {1, 2, 3});
  });
  EXPECT_THAT(Output(7, DType::kFloat16).Values(), ElementsAre(1, 4, 2, 0, 5, 3, 6));
  const ProgramTrace& program = trace.programs.at(0);
  ASSERT_EQ(program.events.size(), 3);
  EXPECT_EQ(program.events[0].pipe, Pipe::kMte2);
  EXPECT_EQ(program.events[1].pipe, Pipe::kMte3);
  EXPECT_EQ(program.RegionsOf(program.events[1])[0].space, Space::kShared);
}

TEST_F(DspInstructions, ClearAndConvertTouchOnlyTheirRows) {
  Write(kA, {2049, 2051, 1e9});
  Write(kOut, std::vector<double>(8, 7), DType::kFloat16);
  Launch([&] {
    Convert({At(kOut), DType::kFloat16, 2}, {At(kA), DType::kFloat32, 1}, {.rows = 3});
    Clear({At(kOut) + 2, DType::kFloat16, 0, 6}, {.planes = 2});
  });
  EXPECT_THAT(Output(8, DType::kFloat16).Values(),
              ElementsAre(2048, 0, 2052, 7, std::numeric_limits<double>::infinity(), 7, 7, 0));
}

TEST_F(DspInstructions, MatrixProductsAreOneFusedChainOnEverySimdTarget) {
  constexpr int64_t kDepth = 11;
  for (const DType dtype : {DType::kFloat32, DType::kFloat16}) {
    for (const int64_t columns : {1, 16, 35, 119}) {
      const Size size{2, 4, columns};
      const int64_t pitch = columns + 3;
      const Sums start = columns == 35 ? Sums::kStart : Sums::kContinue;
      const Tensor a = AwkwardValues("a", dtype, 100 + 4 * kDepth);
      const Tensor b = AwkwardValues("b", dtype, kDepth * pitch);
      const Tensor before = Generate("sums", DType::kFloat32, {8 * pitch}, {});
      Tensor after = before.Clone();
      for (int64_t i = 0; i < 8 * columns; ++i) {
        const auto [row, column] = std::div(i, columns);
        if (start == Sums::kStart) after.Set(row * pitch + column, 0);
        for (int64_t k = 0; k < kDepth; ++k) {
          FuseInto(after, row * pitch + column, a.At(row / 4 * 100 + row % 4 * kDepth + k),
                   b.At(k * pitch + column));
        }
      }
      Write(kA, a);
      Write(kB, b);
      ExpectOnEveryTarget(before, after, [&] {
        MatrixMultiplyAdd({At(kOut), DType::kFloat32, pitch, 4 * pitch},
                          {At(kA), dtype, kDepth, 100}, {At(kB), dtype, pitch}, size, kDepth,
                          start);
      });
    }
  }
}

TEST_F(DspInstructions, ElementProductsAreFusedOnEverySimdTarget) {
  constexpr int64_t kColumns = 37;
  for (const DType dtype : {DType::kFloat32, DType::kFloat16}) {
    const Tensor a = AwkwardValues("a", dtype, 6 * kColumns);
    const Tensor b = AwkwardValues("b", dtype, kColumns);
    const Tensor before = Generate("sums", DType::kFloat32, {6 * 40}, {});
    Tensor after = before.Clone();
    for (int64_t i = 0; i < a.size(); ++i) {
      FuseInto(after, i / kColumns * 40 + i % kColumns, a.At(i), b.At(i % kColumns));
    }
    Write(kA, a);
    Write(kB, b);
    ExpectOnEveryTarget(before, after, [&] {
      MultiplyAdd({At(kOut), DType::kFloat32, 40, 120}, {At(kA), dtype, kColumns, 3 * kColumns},
                  {At(kB), dtype}, {2, 3, kColumns});
    });
  }
}

TEST_F(DspInstructions, TimingOnlyTracesAProductWithoutComputingIt) {
  Write(kOut, {5});
  const Trace trace = Launch(
      [&] {
        MatrixMultiplyAdd({At(kOut), DType::kFloat32, 8, 24}, {At(kA)}, {At(kB)}, {2, 3, 8}, 5,
                          Sums::kStart);
      },
      true);
  const Event& event = trace.programs.at(0).events[0];
  EXPECT_EQ(event.opcode, Opcode::kDspVector);
  EXPECT_THAT((std::vector{event.m, event.n, event.k}), ElementsAre(6, 8, 5));
  EXPECT_EQ(Output(1).At(0), 5);
}

TEST_F(DspInstructions, PrivateMemoryStartsPoisonedAndSharesItsCapacityWithResidentTensors) {
  const int64_t free = (device_.capacity(Space::kPrivate) - 3 * kTensorBytes) / 4;
  const View buffer{{Space::kPrivate}};
  EXPECT_TRUE(Launch([&] {
                Dma({At(kOut)}, buffer, {});
                Clear(buffer, {.columns = free});
              }).completed);
  EXPECT_TRUE(std::isnan(Output(1).At(0)));
  EXPECT_THAT(FaultOf(FindingKind::kBufferOverflow, [&] { Clear(buffer, {.columns = free + 1}); }),
              HasSubstr("private memory"));
}

TEST_F(DspInstructions, MisuseIsAFaultAtItsSourceLine) {
  Place(Space::kGm, Space::kResident, Space::kResident);
  const auto illegal = [&](const std::function<void()>& kernel) {
    return FaultOf(FindingKind::kIllegalInstruction, kernel);
  };
  const View out{At(kOut)};
  const View halves{At(kB), DType::kFloat16};
  EXPECT_THAT(illegal([&] { Clear({At(kA)}, {}); }),
              ::testing::AllOf(HasSubstr("only private memory"), HasSubstr("dsp_test.cpp")));
  EXPECT_THAT(illegal([&] { Dma(out, halves, {}); }), HasSubstr("does not convert"));
  EXPECT_THAT(illegal([&] { MultiplyAdd(halves, out, out, {}); }), HasSubstr("must be float32"));
  EXPECT_THAT(illegal([&] { MultiplyAdd(out, out, {At(kB)}, {}); }),
              HasSubstr("overlaps a source"));
  EXPECT_THAT(illegal([&] { Clear(out, {.rows = 2}); }), HasSubstr("rows or planes overlap"));
  EXPECT_THAT(illegal([&] { Clear(out, {.rows = -1}); }), HasSubstr("a size"));
  EXPECT_THAT(illegal([&] { Clear({{Space::kUb}}, {}); }), HasSubstr("private memory"));
  EXPECT_THAT(illegal([] { SetFlag(Pipe::kMte2, Pipe::kVector, 8); }), HasSubstr("the flag"));
  EXPECT_THAT(FaultOf(FindingKind::kMisaligned, [&] { Clear({At(kOut) + 2}, {}); }),
              HasSubstr("4 bytes"));
  EXPECT_THAT(FaultOf(FindingKind::kOutOfBounds, [&] { Clear(out, {.columns = kTensorBytes}); }),
              HasSubstr("'out'"));
  device_ = LoadDevice("ft78ne");
  EXPECT_THAT(illegal([&] { Convert(out, halves, {}); }), HasSubstr("ft78ne has no float16"));
}

}  // namespace
}  // namespace tilebench::dsp
