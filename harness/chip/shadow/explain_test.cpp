// The corpus in scripts/ has whole kernels. These are the rules that it cannot show.
#include "tilebench/chip/shadow/explain.h"

#include <gmock/gmock.h>

#include <cmath>

#include "tilebench/chip/shadow/test_recording.h"

namespace tilebench::shadow {
namespace {

using ::testing::HasSubstr;
using Kind = Fault::Kind;

constexpr int64_t kRows = 16;
constexpr int64_t kColumns = 64;
constexpr int64_t kRowBytes = kColumns * sizeof(float);

// Of a float32 y of that shape.
Explanation ExplainOutput(const Recording& run, const Shape& shape,
                          const std::function<double(int64_t)>& truth) {
  Question question = {{{"x", run.x.dtype(), run.x.shape()}}, {"y", DType::kFloat32, shape}};
  question.admits = [](const Element& element, double value) {
    return std::abs(value - element.truth) < 1e-5;
  };
  const int64_t size = ElementCount(shape);
  for (int64_t i = 0; i < std::min<int64_t>(size, 128); ++i) {
    const int64_t index = i * 37 % size;
    const Element element = {index, index, "y", run.Output(DType::kFloat32, index), truth(index)};
    (question.admits(element, element.actual) ? question.right : question.wrong).push_back(element);
  }
  return Explain(run.tape, question);
}

// Runs `work` between a load of each row into slot 0 and its store from there.
void RunRows(Recording& run, const std::function<void(int64_t row)>& work) {
  run.Run([&] {
    for (int64_t row = 0; row < kRows; ++row) {
      Copy({"Load"}, {Ub(0), run.X(row * kRowBytes), kRowBytes});
      work(row);
      Copy({"Store"}, {run.Y(row * kRowBytes), Ub(0), kRowBytes});
    }
  });
}

void InPlace(const char* call, VectorOp op, double scalar = 0) {
  Apply({call}, {.op = op, .scalar = scalar}, {kColumns}, {Ub(0)}, {Ub(0)});
}

void ExpectFault(const Explanation& explanation, Kind kind, const std::string& call,
                 const std::string& words) {
  ASSERT_TRUE(explanation.fault);
  EXPECT_EQ(explanation.fault->kind, kind) << explanation.fault->mistake;
  EXPECT_EQ(explanation.fault->site.value().call, call);
  EXPECT_THAT(explanation.fault->mistake, HasSubstr(words));
}

TEST(Explain, ACallThatNamesTheWrongTensorIsBlamed) {
  for (const int source : {0, 1}) {
    Recording run(DType::kFloat32, {kRows, kColumns});
    RunRows(run, [&](int64_t row) {
      const int slot = 1 + static_cast<int>(row % 2);  // as a queue's buffers take turns
      Apply({"Exp"}, {VectorOp::kExp}, {kColumns}, {Ub(slot)}, {Ub(0)});
      Apply({"Adds"}, {.op = VectorOp::kAdd, .scalar = 3}, {kColumns}, {Ub(3)}, {Ub(0)});
      Apply({"Div"}, {VectorOp::kDiv}, {kColumns}, {Ub(0)}, {Ub(3)}, {{Ub(3)}});
    });
    const Explanation explanation = ExplainOutput(run, {kRows, kColumns}, [&](int64_t i) {
      return std::pow(std::exp(run.x.At(i)) / (run.x.At(i) + 3), source == 0 ? 1 : -1);
    });
    ExpectFault(explanation, Kind::kWrongOperation, "Div",
                source == 0 ? "first source is what Exp wrote" : "second source is what Exp wrote");
  }
}

TEST(Explain, AnOverflowThatDoesNoHarmIsNotBlamed) {
  Recording run(DType::kFloat32, {kRows, kColumns});
  RunRows(run, [](int64_t /*row*/) {
    Apply({"Muls"}, {.op = VectorOp::kMul, .scalar = 200}, {kColumns}, {Ub(1)}, {Ub(0)});
    Apply({"Exp"}, {VectorOp::kExp}, {kColumns}, {Ub(1)}, {Ub(1)});
    Apply({"Mins"}, {.op = VectorOp::kMin, .scalar = 1}, {kColumns}, {Ub(1)}, {Ub(1)});
    Apply({"Narrow"}, {VectorOp::kCast}, {kColumns}, {Ub(2), DType::kFloat16}, {Ub(0)});
    Apply({"Widen"}, {VectorOp::kCast}, {kColumns}, {Ub(0)}, {Ub(2), DType::kFloat16});
    Apply({"Mul"}, {VectorOp::kMul}, {kColumns}, {Ub(0)}, {Ub(0)}, {{Ub(1)}});
  });
  const Explanation explanation = ExplainOutput(run, {kRows, kColumns}, [&](int64_t i) {
    return run.x.At(i) * std::min(1.0, std::exp(200 * run.x.At(i)));
  });
  ExpectFault(explanation, Kind::kNarrowing, "Narrow", "float16");
  EXPECT_EQ(explanation.shadow, Explanation::Shadow::kRight);
  const Stage& blamed = *std::ranges::find(explanation.trail->stages, true, &Stage::blamed);
  EXPECT_EQ(blamed.after, RoundTo(blamed.before.at(0), DType::kFloat16));
  EXPECT_EQ(blamed.shadow, blamed.before.at(0));
}

TEST(Explain, AnotherFunctionAltogetherGetsNoCause) {
  Recording run(DType::kFloat32, {kRows, kColumns});
  RunRows(run, [](int64_t /*row*/) { InPlace("Muls", VectorOp::kMul, 3); });
  const Explanation explanation =
      ExplainOutput(run, {kRows, kColumns}, [&](int64_t i) { return std::cos(5 * run.x.At(i)); });
  EXPECT_FALSE(explanation.fault);
  EXPECT_TRUE(explanation.all_written);
  EXPECT_EQ(explanation.shadow, Explanation::Shadow::kWrong);
  EXPECT_EQ(explanation.trail->stages.size(), 2);
}

TEST(Explain, AStoreThatSpillsOverEarlierResultsIsBlamed) {
  Recording run(DType::kFloat32, {kRows, kColumns});
  RunRows(run, [&](int64_t row) {
    if (row > 0) Copy({"Spill"}, {run.Y(row * kRowBytes - 64), Ub(0), 64});
  });
  ExpectFault(ExplainOutput(run, {kRows, kColumns}, [&](int64_t i) { return run.x.At(i); }),
              Kind::kMisplaced, "Spill", "was right after Store");
}

TEST(Explain, ALineThatStopsShortIsBlamedAndNotTheOneThatReadsOn) {
  const Lanes half_a_mask = {.repeats = 1, .mask = {UINT32_MAX}};
  // In place, every element is still written; elsewhere, the rest is unset.
  for (const int slot : {0, 1}) {
    for (const Lanes& lanes : {Lanes{kColumns - 8}, half_a_mask}) {
      Recording run(DType::kFloat32, {kRows, kColumns});
      run.Run([&] {
        for (int64_t row = 0; row < kRows; ++row) {
          Copy({"Load"}, {Ub(0), run.X(row * kRowBytes), kRowBytes});
          Apply({"Square"}, {VectorOp::kMul}, lanes, {Ub(slot)}, {Ub(0)}, {{Ub(0)}});
          Reduce({"Sum"}, {}, {kColumns}, Ub(2), {Ub(slot)});
          Copy({"Store"}, {run.Y(row * sizeof(float)), Ub(2), sizeof(float)});
        }
      });
      const auto squares = [&](int64_t row) {
        double total = 0;
        for (int64_t i = 0; i < kColumns; ++i) total += std::pow(run.x.At(row * kColumns + i), 2);
        return total;
      };
      ExpectFault(ExplainOutput(run, {kRows}, squares), Kind::kStale, "Square", "Sum reads 256");
    }
  }
}

TEST(Explain, ALoadThatStopsShortIsBlamed) {
  Recording run(DType::kFloat32, {kRows, kColumns});
  run.Run([&] {
    for (int64_t row = 0; row < kRows; ++row) {
      Copy({"Load"}, {Ub(0), run.X(row * kRowBytes), row == 0 ? kRowBytes : kRowBytes / 2});
      Copy({"Store"}, {run.Y(row * kRowBytes), Ub(0), kRowBytes});
    }
  });
  ExpectFault(ExplainOutput(run, {kRows, kColumns}, [&](int64_t i) { return run.x.At(i); }),
              Kind::kStale, "Load", "writes 128 bytes");
}

TEST(Explain, AnIntegerThatWrapsOverflows) {
  Recording run(DType::kFloat32, {kRows, kColumns});
  const VectorOperand whole = {Ub(1), DType::kInt16};
  RunRows(run, [&](int64_t /*row*/) {
    InPlace("Muls", VectorOp::kMul, 1024);
    Apply({"Cast"}, {VectorOp::kCast}, {kColumns}, whole, {Ub(0)});
    Apply({"Square"}, {VectorOp::kMul}, {kColumns}, whole, whole, whole);
    Apply({"Back"}, {VectorOp::kCast}, {kColumns}, {Ub(0)}, whole);
  });
  ExpectFault(ExplainOutput(run, {kRows, kColumns},
                            [&](int64_t i) { return std::pow(std::rint(1024 * run.x.At(i)), 2); }),
              Kind::kOverflow, "Square", "int16");
}

TEST(Explain, ASingleSumShowsWhatItLacks) {
  Recording run(DType::kFloat32, {kColumns});
  run.Run([&] {
    Copy({"Load"}, {Ub(0), run.X(), kRowBytes});
    Reduce({"Sum"}, {}, {kColumns - 3}, Ub(1), {Ub(0)});
    Copy({"Store"}, {run.Y(), Ub(1), sizeof(float)});
  });
  double total = 0;
  for (const double value : run.x.Values()) total += value;
  ExpectFault(ExplainOutput(run, {1}, [&](int64_t /*i*/) { return total; }), Kind::kMissingTerms,
              "Sum", "x[61..63]");
  // One element is too few to fit a constant to.
  EXPECT_FALSE(ExplainOutput(run, {1}, [&](int64_t /*i*/) { return 100; }).fault);
}

TEST(Explain, ATapeThatIsCutShortCallsNothingUnwritten) {
  Recording run(DType::kFloat32, {kRows, kColumns}, /*budget=*/2048);
  RunRows(run, [](int64_t row) { InPlace("Muls", VectorOp::kMul, row < kRows - 2 ? 1 : 2); });
  const Explanation explanation =
      ExplainOutput(run, {kRows, kColumns}, [&](int64_t i) { return run.x.At(i); });
  EXPECT_FALSE(explanation.fault);
  EXPECT_THAT(explanation.limit, HasSubstr("too long to record"));
}

TEST(Explain, NothingIsRuledOutBehindAnInstructionThatIsNotFollowed) {
  Recording run(DType::kFloat32, {kRows, kColumns});
  RunRows(run, [](int64_t /*row*/) {
    Program& program = Program::Current();
    program.Issue({.opcode = Opcode::kVector, .site = {"Mystery"}},
                  {{Ub(0), Access::kWrite, {kRowBytes}}});
    std::fill_n(program.Bytes(Ub(0)), kRowBytes, std::byte{0x40});
  });
  const Explanation explanation =
      ExplainOutput(run, {kRows, kColumns}, [&](int64_t i) { return run.x.At(i); });
  EXPECT_FALSE(explanation.fault);
  EXPECT_EQ(explanation.shadow, Explanation::Shadow::kUnknown);
  EXPECT_THAT(explanation.limit, HasSubstr("Mystery"));
}

}  // namespace
}  // namespace tilebench::shadow
