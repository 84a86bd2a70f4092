#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cmath>
#include <cstring>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/detail/float_arithmetic.h"
#include "tilebench/chip/emulator/detail/lane_walk.h"
#include "tilebench/chip/emulator/detail/packed_run.h"
#include "tilebench/chip/emulator/vector.h"
#include "tilebench/tensor/convert.h"

namespace tilebench {
namespace {

using Group = Reduction::Group;
using Output = Reduction::Output;

// Stands in for a lane that is masked out: adding it changes no value, not even a zero's sign.
constexpr float kNoTerm = -0.0F;

// The result of a group of lanes.
struct Partial {
  double value = 0;
  int64_t index = 0;    // of a maximum or minimum, among all the instruction's lanes
  bool active = false;  // whether any of the lanes is
  int64_t integer = 0;  // the value of an integer type, exactly
};

using Partials = boost::container::small_vector<Partial, 64>;

// A tie goes to the first, and so does the first NaN.
void KeepExtreme(VectorOp op, const Partial& next, Partial& kept) {
  const bool holds = op == VectorOp::kMax ? kept.value >= next.value : kept.value <= next.value;
  if (next.active && !(kept.active && (holds || std::isnan(kept.value)))) kept = next;
}

// Of `count` values, the first of which is lane `first`.
Partial ExtremeOf(VectorOp op, DType dtype, const std::byte* values, int64_t first, int64_t count) {
  const int64_t index = FindExtreme(op, dtype, values, count);
  Partial extreme{.index = first + index, .active = true};
  if (dtype == DType::kFloat32) {
    float value = 0;
    std::memcpy(&value, values + index * sizeof value, sizeof value);
    extreme.value = value;
  } else {
    ToDoubles(dtype, values + index * SizeOf(dtype), 1, &extreme.value);
  }
  return extreme;
}

void FindExtremes(VectorOp op, const LaneWalk& walk, const VectorOperand& a, int64_t group,
                  Partials& results) {
  walk.ForEachPiece(group, [&](int64_t first, int64_t count) {
    KeepExtreme(op, ExtremeOf(op, a.dtype, walk.At(a, first), first, count),
                results[first / group]);
  });
}

// Adds a group's result to that of the groups before it.
void Accumulate(VectorOp op, DType dtype, bool saturates, const Partial& next, Partial& overall) {
  if (op != VectorOp::kAdd) return KeepExtreme(op, next, overall);
  if (!next.active) return;
  double sum = (overall.active ? overall.value : kNoTerm) + next.value;
  sum = dtype == DType::kFloat32 ? static_cast<float>(sum) : RoundTo(sum, dtype);
  if (saturates && SizeOf(dtype) == 2) sum = std::clamp(sum, Lowest(dtype), Highest(dtype));
  overall.value = sum;
  overall.active = true;
}

using Terms = boost::container::small_vector<float, 8192>;

// ToFloats would change a NaN's bits, which the register of the last sum keeps.
void LoadTerms(DType dtype, const std::byte* values, int64_t count, float* terms) {
  dtype == DType::kFloat32 ? void(std::memcpy(terms, values, count * sizeof(float)))
                           : ToFloats(dtype, values, count, terms);
}

// `group` is a power of two, or all of the lanes.
void FindSums(const Reduction& reduction, const LaneWalk& walk, const VectorOperand& a,
              int64_t group, Partials& results) {
  const int64_t lanes = walk.repeats() * walk.per_repeat();
  Terms values(lanes + kPairSlack, boost::container::default_init);
  int64_t filled = 0;
  walk.ForEachRun([&](int64_t first, int64_t count) {
    std::fill(&values[filled], &values[first], kNoTerm);
    LoadTerms(a.dtype, walk.At(a, first), count, &values[first]);
    filled = first + count;
  });
  std::fill(&values[filled], &values[lanes], kNoTerm);

  const bool saturates = walk.program().modes().saturates;
  if (reduction.repeats_in_turn) group = walk.per_repeat();
  AddInPairs(a.dtype, saturates, values.data(), lanes, lanes / group);
  int64_t next = 0;
  walk.ForEachRun([&](int64_t first, int64_t count) {
    for (next = std::max(next, first / group); next * group < first + count; ++next) {
      const Partial sum{.value = values[next], .active = true};
      if (reduction.repeats_in_turn) {
        Accumulate(VectorOp::kAdd, a.dtype, saturates, sum, results[0]);
      } else {
        results[next] = sum;
      }
    }
  });
}

// Integers need no tree, since their sums wrap and do not round.
void ReduceIntegers(VectorOp op, const LaneWalk& walk, const VectorOperand& a, int64_t group,
                    Partials& results) {
  walk.ForEachLane([&](int64_t index) {
    int64_t next = 0;
    ToIntegers(a.dtype, walk.At(a, index), 1, &next);
    Partial& result = results[index / group];
    const int64_t kept = result.integer;
    if (op == VectorOp::kAdd) {
      next = static_cast<int64_t>(static_cast<uint64_t>(kept) + next);
    } else if (result.active && !(op == VectorOp::kMax ? IsLess(a.dtype, kept, next)
                                                       : IsLess(a.dtype, next, kept))) {
      return;
    }
    result = {static_cast<double>(next), index, true, next};
  });
}

int64_t LanesPerGroup(Group group, const LaneWalk& walk, int64_t size) {
  if (group == Group::kPair) return 2;
  if (group == Group::kBlock) return kBlockBytes / size;
  return walk.per_repeat() * (group == Group::kAll ? std::max<int64_t>(walk.repeats(), 1) : 1);
}

int64_t ResultBytes(Output output, int64_t size) {
  if (output == Output::kIndex) return sizeof(uint32_t);
  return output == Output::kValue ? size : 2 * size;
}

// What a chip writes for a group without lanes, if it writes anything.
double IdentityOf(VectorOp op) {
  if (op == VectorOp::kAdd) return 0;
  return op == VectorOp::kMax ? -INFINITY : INFINITY;
}

void WriteResult(Output output, DType dtype, const Partial& result, int64_t index, std::byte* to) {
  const int64_t size = SizeOf(dtype);
  if (output == Output::kIndex) {
    std::memcpy(to, &index, sizeof(uint32_t));
    return;
  }
  std::byte* value = to + (output == Output::kIndexThenValue ? size : 0);
  if (const auto single = static_cast<float>(result.value);
      dtype == DType::kFloat32 && single == result.value) {
    std::memcpy(value, &single, sizeof single);
  } else if (IsFloat(dtype)) {
    Store(result.value, dtype, value);
  } else {
    FromIntegers(&result.integer, 1, dtype, value);
  }
  if (output != Output::kValue) {
    std::memcpy(to + (output == Output::kValueThenIndex ? size : 0), &index, size);
  }
}

VectorCost CostOf(const Reduction& reduction) {
  if (reduction.op != VectorOp::kAdd) return VectorCost::kReduce;
  return reduction.group <= Group::kBlock ? VectorCost::kBlockSum : VectorCost::kSum;
}

Partial SumOfRun(const Reduction& reduction, const PackedRun& run, DType dtype, bool saturates,
                 const std::byte* values) {
  const int64_t lanes = run.repeats() * run.per_repeat();
  Terms terms(lanes + kPairSlack, boost::container::default_init);
  LoadTerms(dtype, values, run.end(), terms.data());
  std::fill(&terms[run.end()], &terms[lanes], kNoTerm);
  AddInPairs(dtype, saturates, terms.data(), lanes, reduction.repeats_in_turn ? run.repeats() : 1);
  if (!reduction.repeats_in_turn) return {.value = terms[0], .active = true};
  Partial sum;
  for (int64_t repeat = 0; repeat < run.repeats(); ++repeat) {
    Accumulate(VectorOp::kAdd, dtype, saturates, {.value = terms[repeat], .active = true}, sum);
  }
  return sum;
}

// For floats that are one PackedRun and one group. False, having done nothing, for any others.
bool ReduceRun(const Site& site, const Reduction& reduction, const Lanes& lanes, const Address& d,
               const VectorOperand& a) {
  Program& program = Program::Current();
  if (reduction.group != Group::kAll || !PackedRun::Fits(program, lanes) || !PackedRun::Fits(a) ||
      d.space != Space::kUb || !IsFloat(a.dtype)) {
    return false;
  }
  const PackedRun run(lanes, SizeOf(a.dtype));
  const int64_t bytes = ResultBytes(reduction.output, SizeOf(a.dtype));
  Event* event = program.IssueRows(
      site,
      {{d, Access::kWrite, bytes, reduction.repeat_stride * bytes}, run.Of(a, Access::kRead)});
  if (event == nullptr) return false;
  DescribeVector(*event, CostOf(reduction), Dataflow::kScaled, 0, run.per_repeat(), run.repeats());
  if (!program.computes()) return true;

  const bool saturates = program.modes().saturates;
  const std::byte* values = program.Bytes(a.address);
  const Partial result = reduction.op == VectorOp::kAdd
                             ? SumOfRun(reduction, run, a.dtype, saturates, values)
                             : ExtremeOf(reduction.op, a.dtype, values, 0, run.end());
  WriteResult(reduction.output, a.dtype, result, result.index, program.Bytes(d));
  Partial overall;
  Accumulate(reduction.op, a.dtype, saturates, result, overall);
  program.registers().reduced_value = overall.value;
  program.registers().reduced_index = overall.index;
  return true;
}

[[gnu::noinline]] void ReduceLanes(const Site& site, const Reduction& reduction, const Lanes& lanes,
                                   const Address& d, const VectorOperand& a) {
  const int64_t size = SizeOf(a.dtype);
  LaneWalk walk(site, lanes, size);
  Program& program = walk.program();
  const int64_t group = LanesPerGroup(reduction.group, walk, size);
  const int64_t per_row = std::max<int64_t>(walk.per_repeat() / group, 1);
  const int64_t rows = reduction.group == Group::kAll ? 1 : walk.repeats();
  const int64_t result_bytes = ResultBytes(reduction.output, size);
  const int64_t pitch = reduction.repeat_stride * per_row * result_bytes;
  const bool fills = !lanes.count && !program.architecture().vector.skips_masked_blocks;
  const int64_t last_row_lanes = walk.end() - (rows - 1) * per_row * group;
  const int64_t used =
      fills || (rows > 1 && lanes.count) ? per_row : CeilDiv(last_row_lanes, group);
  walk.Use({d, Access::kWrite, {used * result_bytes, rows, pitch}});
  walk.Use(a, Access::kRead);
  if (!walk.Issue(CostOf(reduction))) return;
  walk.Note<effect::Reduced>(reduction, a, group, per_row, fills);

  Partials results(rows * per_row);
  if (!IsFloat(a.dtype)) {
    ReduceIntegers(reduction.op, walk, a, group, results);
  } else if (reduction.op == VectorOp::kAdd) {
    FindSums(reduction, walk, a, group, results);
  } else {
    FindExtremes(reduction.op, walk, a, group, results);
  }
  Partial overall;
  for (int64_t i = 0; i < std::ssize(results); ++i) {
    Partial& result = results[i];
    if (!result.active && !fills) continue;
    if (!result.active) result.value = IdentityOf(reduction.op);
    WriteResult(reduction.output, a.dtype, result, result.index % group,
                program.Bytes(d) + i / per_row * pitch + i % per_row * result_bytes);
    Accumulate(reduction.op, a.dtype, program.modes().saturates, result, overall);
  }
  program.registers().reduced_value = overall.value;
  program.registers().reduced_index = overall.index;
}

}  // namespace

void Reduce(const Site& site, const Reduction& reduction, const Lanes& lanes, const Address& d,
            const VectorOperand& a) {
  if (!ReduceRun(site, reduction, lanes, d, a)) ReduceLanes(site, reduction, lanes, d, a);
}

}  // namespace tilebench
