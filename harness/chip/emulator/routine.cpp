#include "tilebench/chip/emulator/routine.h"

#include "tilebench/chip/emulator/detail/double_arithmetic.h"
#include "tilebench/chip/emulator/detail/estimates.h"
#include "tilebench/chip/emulator/detail/lane_walk.h"
#include "tilebench/tensor/convert.h"

namespace tilebench {
namespace {

std::optional<Estimated> EstimateOf(Routine routine) {
  if (routine == Routine::kErf) return Estimated::kErf;
  if (routine == Routine::kTanh) return Estimated::kTanh;
  if (routine == Routine::kSigmoid) return Estimated::kSigmoid;
  if (routine == Routine::kGelu) return Estimated::kGelu;
  if (routine == Routine::kSwish) return Estimated::kSwish;
  return std::nullopt;
}

}  // namespace

double Evaluate(Routine routine, double a, double b) {
  EvaluateDoubles(routine, &a, &a, &b, 1);
  return a;
}

void Evaluate(Routine routine, std::span<double> d, std::span<const double> a,
              std::span<const double> b) {
  EvaluateDoubles(routine, d.data(), a.data(), b.data(), std::ssize(d));
}

void ApplyRoutine(const Site& site, Routine routine, int64_t count, const VectorOperand& d,
                  const OperandOrScalar& a, const OperandOrScalar& b) {
  LaneWalk walk(site, {count}, SizeOf(d.dtype));
  walk.Use(d, Access::kWrite);
  if (a.operand) walk.Use(*a.operand, Access::kRead);
  if (b.operand) walk.Use(*b.operand, Access::kRead);
  if (!walk.Issue(VectorCost::kSimple)) return;
  walk.Note<effect::Evaluated>(routine, d, a, b);
  const auto exact = [&](int64_t index, int64_t left) {
    for (; left > 0; index += kBatchLength, left -= kBatchLength) {
      const int64_t length = std::min(left, kBatchLength);
      double firsts[kBatchLength];
      double seconds[kBatchLength];
      walk.Read(a, d.dtype, index, length, firsts);
      walk.Read(b, d.dtype, index, length, seconds);
      EvaluateDoubles(routine, firsts, firsts, seconds, length);
      FromDoubles(firsts, length, d.dtype, walk.At(d, index));
    }
  };
  const std::optional<Estimated> function = EstimateOf(routine);
  if (!function || !a.operand || b.operand) return walk.ForEachRun(exact);
  const Estimate estimate{*function, d.dtype, Load(d.dtype, &b.scalar.bits)};
  walk.ForEachRun([&](int64_t index, int64_t length) {
    EstimateOr(estimate, walk.At(d, index), walk.At(*a.operand, index), length,
               [&](int64_t first, int64_t left) { exact(index + first, left); });
  });
}

}  // namespace tilebench
