#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/detail/lane_walk.h"
#include "tilebench/chip/emulator/vector.h"
#include "tilebench/tensor/convert.h"

namespace tilebench {
namespace {

using Group = Reduction::Group;
using Output = Reduction::Output;

// Stands in for a lane that is masked out: adding it changes no value, not even a zero's sign.
constexpr double kNoTerm = -0.0;

// The result of a group of lanes.
struct Partial {
  double value = 0;
  int64_t index = 0;    // of a maximum or minimum, among all the instruction's lanes
  bool active = false;  // whether any of the lanes is
};

// A tie goes to the first, and so does the first NaN.
void KeepExtreme(VectorOp op, const Partial& next, Partial& kept) {
  const bool holds = op == VectorOp::kMax ? kept.value >= next.value : kept.value <= next.value;
  if (next.active && !(kept.active && (holds || std::isnan(kept.value)))) kept = next;
}

std::vector<Partial> Extremes(VectorOp op, const LaneWalk& walk, const std::vector<double>& values,
                              int64_t group) {
  std::vector<Partial> results(values.size() / group);
  walk.ForEachRun([&](int64_t first, int64_t count) {
    for (int64_t index = first; index < first + count;) {
      Partial& result = results[index / group];
      const int64_t end = std::min(first + count, RoundUp(index + 1, group));
      for (; index < end; ++index) KeepExtreme(op, {values[index], index, true}, result);
    }
  });
  return results;
}

void RoundSums(DType dtype, bool saturates, std::span<double> sums) {
  RoundAllTo(dtype, Rounding::kNearestEven, sums.data(), std::ssize(sums));
  if (!saturates || SizeOf(dtype) != 2) return;
  for (double& sum : sums) sum = std::clamp(sum, Lowest(dtype), Highest(dtype));
}

// Each level of the tree adds neighbours. `group` is a power of two, or all of the values.
std::vector<Partial> Sums(DType dtype, const LaneWalk& walk, std::vector<double> values,
                          int64_t group) {
  std::vector<Partial> results(values.size() / group);
  while (values.size() > results.size()) {
    if (values.size() % 2 != 0) values.push_back(kNoTerm);
    const size_t pairs = values.size() / 2;
    for (size_t i = 0; i < pairs; ++i) values[i] = values[2 * i] + values[2 * i + 1];
    values.resize(pairs);
    RoundSums(dtype, walk.program().modes().saturates, values);
  }
  walk.ForEachRun([&](int64_t first, int64_t count) {
    for (int64_t i = first / group; i * group < first + count; ++i) {
      results[i] = {.value = values[i], .active = true};
    }
  });
  return results;
}

// Adds a group's result to that of the groups before it.
void Accumulate(VectorOp op, DType dtype, bool saturates, const Partial& next, Partial& overall) {
  if (op != VectorOp::kAdd) return KeepExtreme(op, next, overall);
  if (!next.active) return;
  overall.value = (overall.active ? overall.value : kNoTerm) + next.value;
  overall.active = true;
  RoundSums(dtype, saturates, {&overall.value, 1});
}

int64_t LanesPerGroup(Group group, const LaneWalk& walk, int64_t size) {
  if (group == Group::kPair) return 2;
  if (group == Group::kBlock) return kBlockBytes / size;
  return walk.per_repeat() * (group == Group::kAll ? std::max<int64_t>(walk.repeats(), 1) : 1);
}

void WriteResult(Output output, DType dtype, double value, int64_t index, std::byte* to) {
  const int64_t size = SizeOf(dtype);
  if (output != Output::kIndex) {
    Store(value, dtype, to + (output == Output::kIndexThenValue ? size : 0));
  }
  if (output != Output::kValue) {
    std::memcpy(to + (output == Output::kValueThenIndex ? size : 0), &index, size);
  }
}

}  // namespace

void Reduce(const Site& site, const Reduction& reduction, const Lanes& lanes, const Address& d,
            const VectorOperand& a) {
  const int64_t size = SizeOf(a.dtype);
  LaneWalk walk(site, lanes, size);
  const int64_t group = LanesPerGroup(reduction.group, walk, size);
  const int64_t per_row = std::max<int64_t>(walk.per_repeat() / group, 1);
  const int64_t rows = reduction.group == Group::kAll ? 1 : walk.repeats();
  const int64_t result_bytes = size * (reduction.output <= Output::kIndexThenValue ? 2 : 1);
  const int64_t pitch = reduction.repeat_stride * per_row * result_bytes;
  // Groups past the mask's last lane are left alone.
  const int64_t last_row_lanes = walk.end() - (rows - 1) * per_row * group;
  const int64_t used = rows > 1 && lanes.count ? per_row : (last_row_lanes + group - 1) / group;
  walk.Use({d, Access::kWrite, {used * result_bytes, rows, pitch}});
  walk.Use(a, Access::kRead);
  if (!walk.Issue(VectorCost::kReduce)) return;

  Program& program = walk.program();
  std::vector<double> values(walk.repeats() * walk.per_repeat(), kNoTerm);
  walk.ForEachRun(
      [&](int64_t index, int64_t count) { walk.Read({a}, a.dtype, index, count, &values[index]); });
  const std::vector<Partial> results = reduction.op == VectorOp::kAdd
                                           ? Sums(a.dtype, walk, std::move(values), group)
                                           : Extremes(reduction.op, walk, values, group);
  Partial overall;
  for (int64_t i = 0; i < std::ssize(results) && i * group < walk.end(); ++i) {
    if (i % per_row >= used) continue;
    const Partial& result = results[i];
    WriteResult(reduction.output, a.dtype, result.value, result.index % group,
                program.Bytes(d) + i / per_row * pitch + i % per_row * result_bytes);
    Accumulate(reduction.op, a.dtype, program.modes().saturates, result, overall);
  }
  program.registers().reduced_value = overall.value;
  program.registers().reduced_index = overall.index;
}

}  // namespace tilebench
