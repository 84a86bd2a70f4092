// Following an element must give the very value that the emulator left, whatever made it.
#include "tilebench/chip/shadow/detail/tracer.h"

#include "tilebench/base/test_dice.h"
#include "tilebench/chip/shadow/test_recording.h"
#include "tilebench/runner/prepared_case.h"
#include "tilebench/runner/suite.h"
#include "tilebench/values/precision/numbers.h"

namespace tilebench::shadow {
namespace {

constexpr int64_t kBytes = 4096;
constexpr Site kSite = {"Test"};

void ExpectFollowed(Tracer& tracer, const Place& place, DType dtype, double value) {
  const std::optional<Flow> flow = tracer.Follow(place, dtype, 1 << 22);
  ASSERT_TRUE(flow);
  ASSERT_PRED2(precision::Same, flow->nodes.back().value, value) << "at " << place.offset;
  ASSERT_PRED2(precision::Same, Replay(*flow).Run(Arithmetic::kRounded), value);
  for (NodeId id = 0; id < flow->size(); ++id) {
    ASSERT_NE(flow->OperationOf(id).kind, Operation::Kind::kOpaque);
  }
}

void ExpectOutputFollowed(Recording& run, DType dtype, int64_t bytes = kBytes) {
  Tracer tracer(run.tape);
  for (const int64_t index : precision::SampleIndices(bytes / SizeOf(dtype), 96)) {
    ASSERT_NO_FATAL_FAILURE(ExpectFollowed(tracer, {.offset = run.Y(index * SizeOf(dtype)).offset},
                                           dtype, run.Output(dtype, index)));
  }
}

// Slots 0 to 2 of UB start with x, and the start of slot 0 becomes y.
void ExpectVectorWorkFollowed(DType dtype, const std::function<void()>& work, DType read_as) {
  Recording run(dtype, {(48 << 10) / SizeOf(dtype)});
  run.Run([&] {
    Copy(kSite, {Ub(0), run.X(), run.x.bytes()});
    work();
    Copy(kSite, {run.Y(), Ub(0), kBytes});
  });
  ExpectOutputFollowed(run, read_as);
}

Lanes AnyLanes(Dice& dice) {
  if (dice.OneOf({false, true})) return {dice.UpTo(900)};
  const auto bits = [&] {
    return dice.OneOf<uint64_t>({~0ULL, 0xFFFF, 0xF0F0F0F0F00FULL, 0xFF00});
  };
  return {.repeats = dice.UpTo(12), .mask = {bits(), bits()}};
}

VectorOperand AnyOperand(Dice& dice, int slot, DType dtype) {
  const int64_t block_stride = dice.UpTo(2);
  return {Ub(slot), dtype, block_stride, 8 * block_stride + dice.Between(0, 2)};
}

TEST(Tracer, FollowsMaskedAndStridedArithmetic) {
  using enum VectorOp;
  Dice dice(1);
  for (int round = 0; round < 24; ++round) {
    const DType dtype = dice.OneOf({DType::kFloat16, DType::kFloat32, DType::kInt32});
    const VectorOp op = IsFloat(dtype)
                            ? dice.OneOf({kAdd, kDiv, kMax, kMulAddDst, kMulDstAddRelu, kLeakyRelu})
                            : dice.OneOf({kMul, kSub, kAnd});
    const Lanes lanes = AnyLanes(dice);
    const VectorOperand d = AnyOperand(dice, 0, dtype);
    const VectorOperand a = AnyOperand(dice, 1, dtype);
    const VectorOperand b = {Ub(2), dtype, dice.Between(0, 1), dice.Between(0, 8)};
    ExpectVectorWorkFollowed(
        dtype, [&] { Apply(kSite, {op}, lanes, d, a, b); },
        dice.OneOf({dtype, DType::kUint16, DType::kUint32}));
  }
}

TEST(Tracer, FollowsRepeatsThatAddIntoOnePlace) {
  const VectorOperand sum = {Ub(0), DType::kFloat16, 1, 0};
  ExpectVectorWorkFollowed(
      sum.dtype,
      [&] {
        Apply(kSite, {VectorOp::kAdd}, {.repeats = 9, .mask = {~0ULL, 7}}, sum, {Ub(1), sum.dtype},
              sum);
      },
      sum.dtype);
}

TEST(Tracer, FollowsReductions) {
  using enum Reduction::Group;
  Dice dice(2);
  for (int round = 0; round < 32; ++round) {
    const DType dtype = dice.OneOf({DType::kFloat16, DType::kFloat32});
    const Reduction::Group group = dice.OneOf({kPair, kBlock, kRepeat, kAll});
    const Reduction reduction = {dice.OneOf({VectorOp::kAdd, VectorOp::kMax}), group,
                                 Reduction::Output::kValue, 1,
                                 group == kAll && dice.OneOf({false, true})};
    const Lanes lanes = AnyLanes(dice);
    const VectorOperand a = AnyOperand(dice, 1, dtype);
    Recording run(dtype, {(32 << 10) / SizeOf(dtype)});
    run.Run([&] {
      Copy(kSite, {Ub(0), run.X(), run.x.bytes()});
      Reduce(kSite, reduction, lanes, Ub(0), a);
      Copy(kSite, {run.Y(), Ub(0), kBytes});
    });
    ExpectOutputFollowed(run, dtype, 96 * SizeOf(dtype));
  }
}

TEST(Tracer, FollowsComparisonsThroughMemoryAndTheRegister) {
  constexpr DType kType = DType::kFloat32;
  for (const LaneBits& bits : {LaneBits{Ub(3)}, LaneBits{}}) {
    const Lanes lanes = {bits.address ? 1024 : 64};
    ExpectVectorWorkFollowed(
        kType,
        [&] {
          CompareLanes(kSite, Relation::kLess, lanes, bits, {Ub(1)}, {VectorOperand{Ub(2)}});
          if (!bits.address) MoveComparisonBits(kSite, Ub(4), Access::kWrite);
          if (!bits.address) MoveComparisonBits(kSite, Ub(4), Access::kRead);
          SelectLanes(kSite, bits, lanes, {Ub(0)}, {Ub(1)}, {.scalar = {0x3F800000, 4}});
        },
        kType);
  }
}

TEST(Tracer, FollowsShuffles) {
  for (const DType dtype : {DType::kInt8, DType::kFloat16, DType::kFloat32}) {
    BlockTransposition blocks = {.element_bytes = SizeOf(dtype),
                                 .repeats = 4,
                                 .to_pitch = kFractalBytes,
                                 .from_pitch = kBlockBytes,
                                 .to_high_half = true,
                                 .from_high_half = true};
    for (int i = 0; i < kFractalRows; ++i) {
      blocks.to[i] = Ub(0) + i * kBlockBytes;
      blocks.from[i] = Ub(1) + i * 8 * kBlockBytes;
    }
    ExpectVectorWorkFollowed(
        dtype, [&] { TransposeBlockLists(kSite, blocks); }, dtype);
    ExpectVectorWorkFollowed(
        dtype,
        [&] {
          Reshape(kSite, {24, 32, 1, 24}, {Ub(0), dtype}, Ub(1));
        },
        DType::kUint32);
    if (SizeOf(dtype) == 1) continue;
    ExpectVectorWorkFollowed(
        dtype,
        [&] {
          BroadcastBlocks(kSite, 8, {Ub(0), dtype}, Ub(1));
        },
        dtype);
  }
}

TEST(Tracer, FollowsPaddedCopiesAndAtomicUpdates) {
  Recording run(DType::kFloat16, {4096});
  run.Run(
      [&] {
        Program& program = Program::Current();
        const RowPadding padding = {
            4, 6, 2, program.block() == 1 ? std::optional<uint64_t>(0x3C00) : std::nullopt};
        CopyPadded(kSite, {Ub(0), run.X(program.block() * 64), 38, 64, 64, 50}, padding);
        if (program.block() > 0) program.Yield();
        if (program.block() > 0) program.modes().atomic = {AtomicOp::kAdd, DType::kFloat16};
        Copy(kSite, {run.Y(), Ub(0), kBytes});
      },
      {.block_dim = 4});
  ExpectOutputFollowed(run, DType::kFloat16);
}

TEST(Tracer, FollowsTransposedFractalsThroughAProduct) {
  for (const DType dtype : {DType::kInt8, DType::kFloat16, DType::kFloat32}) {
    const int64_t size = SizeOf(dtype);
    const DType sums = size == 1 ? DType::kInt32 : DType::kFloat32;
    Recording run(dtype, {(16 << 10) / size});
    run.Run(
        [&] {
          const Address l1 = {Space::kL1};
          const int64_t item = kFractalBytes * (size == 2 ? 1 : 2);
          CopyToNz(kSite, {l1, run.X(), 250, 32, kBlockBytes, 256}, {32 * kBlockBytes});
          LoadFractals(
              kSite,
              {{Space::kL0A}, l1 + 7 * kFractalBytes, size, {8, kFractalBytes, -kFractalBytes}});
          LoadFractals(kSite, {{Space::kL0B}, l1, size, {8, item, item}, {}, true});
          Multiply(kSite, {.c = {Space::kL0C},
                           .a = {Space::kL0A},
                           .b = {Space::kL0B},
                           .dtype = dtype,
                           .m = 32,
                           .n = 32,
                           .k = 4 * kBlockBytes / size});
          Drain drain = {run.Y(), {Space::kL0C}, sums, sums, 32, 32, 32 * 64, 0, 128};
          DrainAccumulators(kSite, drain);
          const Quantization by = {size == 1 ? 0.01F : 40, size == 1 ? 2 : 0, 3};
          drain = {run.Y(kBytes), {Space::kL0C}, DType::kInt8, sums, 32, 32, 32 * 64, 0, 32};
          drain.quantization = {&by, 1};
          DrainAccumulators(kSite, drain);
        },
        {.kind = LaunchKind::kCube});
    ExpectOutputFollowed(run, sums);
    ExpectOutputFollowed(run, DType::kInt8, kBytes + 1024);
  }
}

TEST(Tracer, FollowsEveryKernelOfTheSmokeSuite) {
  for (const PreparedCase& prepared : PrepareAll(LoadCases({{"smoke"}}))) {
    const Plan& plan = prepared.plan();
    if (ArenaBytes(plan) > 16 << 20) continue;
    SCOPED_TRACE(prepared.spec().name());
    Tape tape;
    const Tensor output = Execute(plan, prepared.Inputs(), {.recorder = &tape}).outputs[0];
    const std::string& name = plan.param.outputs[0].name;
    const DeviceTensor& placed = *std::ranges::find(plan.info.tensors, name, &DeviceTensor::name);
    const int64_t base = std::ranges::find(tape.allocations(), name, &Allocation::name)->offset;
    Tracer tracer(tape);
    for (const int64_t index : precision::SampleIndices(output.size(), 6)) {
      const int64_t place =
          IsPlain(placed.layout.format) ? index : DeviceIndex(index, placed.shape, placed.layout);
      ExpectFollowed(tracer, {.offset = base + place * SizeOf(placed.dtype)}, placed.dtype,
                     output.At(index));
    }
  }
}

TEST(Tracer, GivesUpPastItsLimit) {
  Recording run(DType::kFloat32, {1024});
  run.Run([&] {
    Copy(kSite, {Ub(1), run.X(), kBytes});
    Reduce(kSite, {}, {1024}, Ub(0), {Ub(1)});
    Copy(kSite, {run.Y(), Ub(0), 4});
  });
  Tracer tracer(run.tape);
  EXPECT_FALSE(tracer.Follow({.offset = run.Y().offset}, DType::kFloat32, 2046));
  EXPECT_TRUE(tracer.Follow({.offset = run.Y().offset}, DType::kFloat32, 2047));
}

}  // namespace
}  // namespace tilebench::shadow
