// The corpus: faults of every cause, planted in every operator and type, and sound outputs that are
// summed in many orders. --gtest_random_seed=N draws another one.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <numeric>
#include <optional>

#include "tilebench/base/arithmetic.h"
#include "tilebench/tensor/layout.h"
#include "tilebench/values/diagnosis/test_problems.h"
#include "tilebench/values/precision/terms.h"
#include "tilebench/values/precision/verdict.h"

namespace tilebench::corpus {
namespace {

using Values = std::vector<double>;
// Gives nothing if the fault makes no sense for the problem.
using Planter = std::optional<Tensor> (*)(const Problem&, Dice&);

const std::vector<DType> kInputTypes = {DType::kFloat16, DType::kBfloat16, DType::kFloat32};

bool HasWindow(const Problem& problem) { return problem.param.params.contains("stride"); }

std::optional<Tensor> PlantUnwritten(const Problem& problem, Dice& dice) {
  Tensor output = problem.Stored(AddUp(problem.Terms()));
  const int64_t width = output.shape().back();
  const int64_t begin = dice.Between(1, output.size() - 12);
  const int64_t end = dice.OneOf<int64_t>({output.size(), begin + 12});
  const bool last_column = dice.Between(0, 2) == 0;
  const int64_t fill = dice.Between(0, 3);
  for (int64_t i = 0; i < output.size(); ++i) {
    if (last_column ? i % width != width - 1 : i < begin || i >= end) continue;
    output.Set(i, fill == 0 ? 0 : fill == 1 ? NAN : -776);
    if (fill == 3) {
      std::fill_n(output.data() + i * SizeOf(output.dtype()), SizeOf(output.dtype()),
                  std::byte{kPoisonByte});
    }
  }
  return output;
}

// One slice, or the tail, of one loop is counted `times` times, in all of the output or in half.
std::optional<Tensor> PlantMiscount(const Problem& problem, Dice& dice, float times) {
  const int64_t loop = dice.Between(0, std::ssize(problem.loops) - 1);
  const int64_t bound = problem.loops[loop];
  if (bound == 1) return {};
  const int64_t begin = dice.Between(1, bound - 1);
  const int64_t end = dice.OneOf<int64_t>({begin + 1, bound});
  const PlainSums sums = problem.Terms();
  Values values = AddUp(sums, [&](const PlainTerm& term) {
    return term.at[loop] >= begin && term.at[loop] < end ? times : 1;
  });
  if (dice.Between(0, 3) == 0) std::copy_n(AddUp(sums).begin(), values.size() / 2, values.begin());
  return problem.Stored(values);
}

std::optional<Tensor> PlantMissing(const Problem& problem, Dice& dice) {
  return PlantMiscount(problem, dice, 0);
}

std::optional<Tensor> PlantRepeated(const Problem& problem, Dice& dice) {
  if (problem.op == "addcustom" || dice.Between(0, 3) > 0) return PlantMiscount(problem, dice, 2);
  Values values = AddUp(problem.Terms());
  const bool second_launch = dice.Between(0, 1) == 0;
  for (double& value : values) value += second_launch ? value : 3;
  return problem.Stored(values);
}

std::optional<Tensor> PlantNarrowSum(const Problem& problem, Dice& dice) {
  const DType output = problem.output().dtype;
  const DType narrow =
      SizeOf(output) == 2 ? output : dice.OneOf<DType>({DType::kFloat16, DType::kBfloat16});
  const size_t block = dice.OneOf<size_t>({1, 1, 5, 16});
  Values values;
  for (const std::vector<PlainTerm>& terms : problem.Terms()) {
    double sum = 0;
    for (size_t i = 0; i < terms.size(); ++i) {
      sum += terms[i].a * terms[i].b;
      if ((i + 1) % block == 0 && problem.op != "addcustom") sum = RoundTo(sum, narrow);
    }
    values.push_back(RoundTo(sum, narrow));
  }
  return problem.Stored(values);
}

std::optional<Tensor> PlantRoundedInputs(const Problem& problem, Dice& dice) {
  const int bits = dice.OneOf<int>({7, 10, 11});
  const Rounding mode = dice.OneOf<Rounding>({Rounding::kNearestEven, Rounding::kNearestAway});
  std::vector<Tensor> inputs;
  for (const Tensor& input : problem.inputs) {
    Values values = input.Values();
    for (double& value : values) value = RoundTo(value, FloatFormat{bits, -126, 127}, mode);
    inputs.push_back(Tensor::FromValues(input.dtype(), input.shape(), values));
  }
  return problem.Stored(AddUp(problem.Terms(problem.param.params, inputs)));
}

std::optional<Tensor> PlantRoundingMode(const Problem& problem, Dice& dice) {
  Values values;
  for (const std::vector<PlainTerm>& terms : problem.Terms()) {
    values.push_back(
        std::accumulate(terms.begin(), terms.end(), 0.0,
                        [](double sum, const PlainTerm& term) { return sum + term.a * term.b; }));
  }
  return problem.Stored(values,
                        dice.OneOf<Rounding>({Rounding::kTrunc, Rounding::kFloor, Rounding::kCeil,
                                              Rounding::kNearestAway, Rounding::kNearestEven}));
}

std::optional<Tensor> PlantOverflow(const Problem& problem, Dice& dice) {
  Values values = AddUp(problem.Terms());
  if (std::ranges::max(values) < 7e4) return {};
  const int64_t kind = dice.Between(0, 2);
  for (double& value : values) {
    if (!IsFloat(problem.output().dtype)) {
      value =
          kind == 0
              ? std::clamp(value, -32768.0, 32767.0)
              : static_cast<int16_t>(static_cast<int64_t>(RoundToInteger(value, problem.rounding)));
    } else if (kind == 0) {
      value = std::clamp(value, -65504.0, 65504.0);
    } else if (kind == 1 || std::abs(value) > 65520) {
      value = RoundTo(value, DType::kFloat16);
    }
  }
  return problem.Stored(values);
}

// With axes `a` and `b` exchanged in memory, under its old shape.
Tensor Transposed(const Tensor& tensor, size_t a, size_t b) {
  Shape swapped = tensor.shape();
  std::swap(swapped[a], swapped[b]);
  Tensor result(tensor.dtype(), tensor.shape());
  for (int64_t i = 0; i < tensor.size(); ++i) {
    Shape at = Unravel(i, swapped);
    std::swap(at[a], at[b]);
    int64_t source = 0;
    for (size_t axis = 0; axis < at.size(); ++axis) {
      source = source * tensor.shape()[axis] + at[axis];
    }
    result.Set(i, tensor.At(source));
  }
  return result;
}

// The `taps` elements, `step` apart, of each kernel in reverse.
Tensor Flipped(const Tensor& filter, int64_t taps, int64_t step) {
  Tensor result = filter.Clone();
  for (int64_t i = 0; i < filter.size(); ++i) {
    result.Set(i, filter.At(i + (taps - 1 - 2 * (i / step % taps)) * step));
  }
  return result;
}

std::optional<Tensor> PlantLayout(const Problem& problem, Dice& dice) {
  const Tensor output = problem.Stored(AddUp(problem.Terms()));
  const Shape& shape = output.shape();
  const int64_t kind = dice.Between(0, 3);
  if (kind == 0) {
    return Transposed(output, dice.Between(0, std::ssize(shape) - 2), shape.size() - 1);
  }
  if (shape.size() == 5 && kind == 1) return Flipped(output, shape[2] * shape[3] * shape[4], 1);
  if (shape.size() == 5 && kind == 2) {
    const Layout layout = {Format::kFractalZ3d};
    const Tensor device(output.dtype(), DeviceShape(shape, layout));
    ToDevice(output, layout, device.data());
    Values values = device.Values();
    values.resize(output.size());
    return problem.Stored(values);
  }
  std::vector<Tensor> inputs = problem.inputs;
  const Shape& second = inputs[1].shape();
  inputs[1] = shape.size() == 4 && kind < 3 ? Flipped(inputs[1], second[1] * second[2], second[3])
                                            : Transposed(inputs[1], 0, 1);
  return problem.Stored(AddUp(problem.Terms(problem.param.params, inputs)));
}

std::optional<Tensor> PlantRowPitch(const Problem& problem, Dice& dice) {
  const Values values = AddUp(problem.Terms());
  const int64_t width = problem.output().shape.back();
  const int64_t pitch = dice.OneOf<int64_t>({width + 1, RoundUp(width, 8), RoundUp(width, 16)});
  const bool on_writing = dice.Between(0, 1) == 0;
  Values moved(values.size());
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    const int64_t place = i / width * pitch + i % width;
    if (place < std::ssize(values)) moved[on_writing ? place : i] = values[on_writing ? i : place];
  }
  return problem.Stored(moved);
}

std::optional<Tensor> PlantGeometry(const Problem& problem, Dice& dice) {
  if (!HasWindow(problem)) return {};
  Params params = problem.param.params;
  const auto key = dice.OneOf<std::string>({"padding", "stride", "dilation"});
  auto& list = std::get<Shape>(params[key]);
  int64_t& value = list[list.size() - dice.Between(1, 2) * (key == "padding" ? 2 : 1)];
  value += value > (key == "padding" ? 0 : 1) ? dice.OneOf<int64_t>({-1, 1}) : 1;
  return problem.Stored(AddUp(problem.Terms(params, problem.inputs)));
}

std::optional<Tensor> PlantScale(const Problem& problem, Dice& dice) {
  Values values = AddUp(problem.Terms());
  const double factor = dice.OneOf<double>({0.5, -1, 1.1, 0.125, 3, 1 / 3.0, 16});
  for (double& value : values) value *= factor;
  return problem.Stored(values);
}

// Faults that no hypothesis describes: noise, another operation, or other inputs.
std::optional<Tensor> PlantUnknown(const Problem& problem, Dice& dice) {
  Values values = AddUp(problem.Terms());
  const double largest = std::ranges::max(values);
  const int64_t kind = dice.Between(0, 3);
  for (double& value : values) {
    const double noise = dice.Between(-1000, 1000) * largest / 1000;
    value = kind == 0   ? noise
            : kind == 1 ? value + noise / 4
            : kind == 2 ? value * value / largest
                        : value + (dice.Between(0, 19) == 0 ? noise : 0);
  }
  return problem.Stored(values);
}

const std::map<Cause, Planter> kPlanters = {{Cause::kUnwritten, PlantUnwritten},
                                            {Cause::kMissingTerms, PlantMissing},
                                            {Cause::kRepeatedTerms, PlantRepeated},
                                            {Cause::kLowPrecisionSum, PlantNarrowSum},
                                            {Cause::kRoundedInputs, PlantRoundedInputs},
                                            {Cause::kRoundingMode, PlantRoundingMode},
                                            {Cause::kOverflow, PlantOverflow},
                                            {Cause::kLayout, PlantLayout},
                                            {Cause::kRowPitch, PlantRowPitch},
                                            {Cause::kGeometry, PlantGeometry},
                                            {Cause::kScale, PlantScale},
                                            {Cause::kUnknown, PlantUnknown}};

uint64_t CorpusSeed() { return GTEST_FLAG_GET(random_seed); }

std::string Label(const Problem& problem) {
  return fmt::format("{} {} to {} {}", problem.op, Name(problem.param.dtype),
                     Name(problem.output().dtype), FormatShape(problem.output().shape));
}

TEST(Corpus, PlantedFaultsAreNamed) {
  constexpr int kPerCause = 24;
  Dice dice(CorpusSeed());
  int right = 0;
  int planted = 0;
  for (const auto& [cause, plant] : kPlanters) {
    int right_of_cause = 0;
    for (int count = 0, attempt = 0; count < kPerCause; ++attempt) {
      const std::string& op = kProblemOperators[attempt % 4];
      const auto distribution =
          dice.OneOf<Distribution>({Distribution::kUniform, Distribution::kNormal,
                                    Distribution::kPositive, Distribution::kIntegers});
      const double scale = cause != Cause::kOverflow ? 1 : op == "addcustom" ? 5e4 : 200;
      const Problem problem =
          RandomProblem(op, kInputTypes[attempt % 3], distribution, dice, scale);
      const std::optional<Tensor> output = plant(problem, dice);
      if (!output) continue;
      // A fault that changes next to nothing, such as rounding whole numbers, is no fault to find.
      const CheckedOutput checked = problem.With(*output);
      if (Judge(*output, checked.expected).bad < 4) continue;
      const NamedCause named = Diagnose(checked).main;
      ++count;
      right_of_cause += named.cause == cause;
      if (named.cause != cause) {
        fmt::print("{} in {} ({}) was taken for {}: {}\n", Name(cause), Label(problem),
                   Name(distribution), Name(named.cause), named.mistake);
      }
    }
    EXPECT_GE(right_of_cause, 0.75 * kPerCause) << Name(cause);
    right += right_of_cause;
    planted += kPerCause;
  }
  fmt::print("{} of {} planted faults were named rightly\n", right, planted);
  EXPECT_GE(right, 0.95 * planted);
}

// Deals the terms, perhaps shuffled, to lanes or blocks, and adds up each and then the results.
Values AddInOtherOrder(PlainSums sums, Dice& dice) {
  const size_t parts = dice.OneOf<size_t>({1, 2, 7, 16});
  const int64_t kind = dice.Between(0, 3);
  Values values;
  for (std::vector<PlainTerm>& terms : sums) {
    if (kind == 0) std::ranges::reverse(terms);
    for (size_t i = 1; i < terms.size() && kind == 1; ++i) {
      std::swap(terms[i], terms[dice.Between(0, i)]);
    }
    std::vector<float> partials(parts);
    for (size_t i = 0; i < terms.size(); ++i) {
      float& partial = partials[kind == 2 ? i % parts : i * parts / terms.size()];
      partial = std::fma(static_cast<float>(terms[i].a), static_cast<float>(terms[i].b), partial);
    }
    values.push_back(std::accumulate(partials.begin(), partials.end(), 0.0F));
  }
  return values;
}

TEST(Corpus, SoundOutputsAreNotAccused) {
  constexpr int kSoundOutputs = 240;
  Dice dice(CorpusSeed());
  for (int i = 0; i < kSoundOutputs; ++i) {
    const Distribution distribution = ParseDistribution(dice.OneOf(DistributionNames()));
    const Problem problem =
        RandomProblem(kProblemOperators[i % 4], kInputTypes[i % 3], distribution, dice);
    const CheckedOutput output = problem.With(problem.Stored(
        i % 5 == 0 ? AddUp(problem.Terms()) : AddInOtherOrder(problem.Terms(), dice)));
    EXPECT_TRUE(Diagnose(output).sound()) << Label(problem) << ", " << Name(distribution) << ": "
                                          << Judge(output.actual, output.expected).message;
  }
}

TEST(Corpus, EachFormulaGivesItsReference) {
  Dice dice(CorpusSeed());
  for (int i = 0; i < 16; ++i) {
    const Problem problem =
        RandomProblem(kProblemOperators[i % 4], DType::kFloat32, Distribution::kIntegers, dice);
    const Expected expected = problem.With({}).expected;
    for (int64_t element = 0; element < expected.values.size(); element += 7) {
      ASSERT_EQ(precision::TermsOf(expected.formula, element).Sum(), expected.values.At(element))
          << Label(problem);
    }
  }
}

}  // namespace
}  // namespace tilebench::corpus
