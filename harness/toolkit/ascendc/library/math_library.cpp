#include "tilebench/toolkit/ascendc/library/math_library.h"

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/tensor/convert.h"
#include "tilebench/toolkit/ascendc/library/math_rules.h"
#include "tilebench/toolkit/ascendc/library/row_function.h"

namespace tilebench::ascendc::detail {
namespace {

void CheckDomain(const Site& site, const Domain& domain, const VectorOperand& a, int64_t count) {
  Program& program = Program::Current();
  if (domain.text == nullptr || !program.computes()) return;
  program.Prepare(site, {a.address, Access::kRead, {count * SizeOf(a.dtype)}});
  Row values(count);
  ToDoubles(a.dtype, program.Bytes(a.address), count, values.data());
  const auto stray = std::ranges::find_if(values, [&](double x) {
    return x < domain.low || x > domain.high || std::abs(x) < domain.gap;
  });
  if (stray == values.end()) return;
  program.Report(FindingKind::kIllegalInstruction, Severity::kWarning, site,
                 fmt::format("element {} of src is {:g}, and the vendor promises a result only for "
                             "{}; a chip's may differ from this one",
                             stray - values.begin(), *stray, domain.text));
}

// A tensor that was made from an address may say that it has no elements.
void CheckRoom(const Site& site, const MathCall& math) {
  if (math.room == 0 || math.count <= math.room) return;
  Program::Current().Report(
      FindingKind::kOutOfBounds, Severity::kWarning, site,
      fmt::format("the count is {}, and an operand has {} elements; a chip runs on past its end",
                  math.count, math.room));
}

template <typename Body>
void RunMath(const Site& site, const MathCall& math, const Body& body, int terms = 0) {
  const auto& [name, option, count, d, a, b, scratch, room] = math;
  const DType dtype = a.operand ? a.operand->dtype : d.dtype;
  RequireCall(site, name, dtype, d.dtype);
  const bool raises_integers = name.hash == CallName("Power").hash && !IsFloat(dtype);
  const CallName form = raises_integers ? CallName("Power.of_integers") : name;
  const MathRules rules = MathRulesOf(form, option, d.dtype, count);
  LibraryCall call(site, rules.call, scratch);
  call.Writes("dst", d.address, {count * SizeOf(d.dtype)});
  const int64_t bytes = count * SizeOf(dtype);
  if (a.operand) call.Reads(b ? "src0" : "src", a.operand->address, {bytes});
  if (b && b->operand) call.Reads("src1", b->operand->address, {bytes});
  if (rules.spoils_source) call.Spoils(a.operand->address, bytes);
  call.Needs(rules.scratch);
  call.Run([&] {
    CheckRoom(site, math);
    if (a.operand) CheckDomain(site, rules.domain, *a.operand, count);
    const CountPiece steps = MathCountsOf(form, option, dtype, terms);
    if (steps) call.Charge(count, steps);
    body();
  });
}

}  // namespace

void IssueRoutine(const Site& site, const MathCall& math, Routine routine, double parameter) {
  OperandOrScalar b = math.b.value_or(OperandOrScalar{});
  if (!math.b) Store(parameter, math.d.dtype, &b.scalar.bits);
  const int terms = routine == Routine::kExpSeries ? static_cast<int>(parameter) : 0;
  RunMath(
      site, math, [&] { ApplyRoutine(site, routine, math.count, math.d, math.a, b); }, terms);
}

void IssueInstruction(const Site& site, const MathCall& math, const Elementwise& operation) {
  RunMath(site, math, [&] { Apply(site, operation, {math.count}, math.d, *math.a.operand); });
}

void IssueFunction(const Site& site, const MathCall& math, double (*function)(double)) {
  RowFunction row{1, {{math.d, math.count}}, {{*math.a.operand, math.count}}};
  row.is_pure = true;
  row.compute = [=](std::span<Row> results, std::span<const Row> sources) {
    std::ranges::transform(sources[0], results[0].begin(), function);
  };
  RunMath(site, math, [&] { ApplyToRows(site, row); });
}

void IssueGate(const Site& site, const MathCall& math, Routine activation, double parameter) {
  const int64_t count = math.count;
  RowFunction gate{1, {{math.d, count}}, {{*math.a.operand, count}, {*math.b->operand, count}}};
  gate.is_pure = true;
  gate.compute = [=](std::span<Row> results, std::span<const Row> sources) {
    Row& y = results[0];
    std::ranges::fill(y, parameter);
    Evaluate(activation, y, sources[1], y);
    std::ranges::transform(y, sources[0], y.begin(), std::multiplies());
  };
  RunMath(site, math, [&] { ApplyToRows(site, gate); });
}

// As on a chip, only the first block is computed outright. The rest of the first repeat adds to the
// block before, and each later repeat to the one before, so that rounding errors add up.
void IssueProgression(const Site& site, const VectorOperand& d, const Elementwise& first,
                      double step, int64_t count) {
  RequireCall(site, "Arange", d.dtype);
  Program::Current().RequireRange(site, "count", count, 0, INT32_MAX);
  const int64_t size = SizeOf(d.dtype);
  const int64_t per_block = kBlockBytes / size;
  const bool is_long = count > per_block;
  LibraryCall call(site,
                   {.is_composed = true, .needs_normal_mask = is_long, .leaves_odd_mask = is_long});
  call.Writes("dst", d.address, {count * size});
  call.Run([&] {
    const Lanes block{std::min(count, per_block)};
    call.Barrier();
    Enumerate(site, {}, block, d);
    call.Barrier();
    Apply(site, {.op = VectorOp::kMul, .scalar = step}, block, d, d);
    call.Barrier();
    Apply(site, first, block, d, d);
    for (int64_t done = per_block, length = per_block; done < count; done += length) {
      if (done * size == kRepeatBytes) length = done;
      const double stride = RoundTo(step * static_cast<double>(length), d.dtype);
      call.Barrier();
      Apply(site, {.op = VectorOp::kAdd, .scalar = stride}, {std::min(length, count - done)},
            {d.address + done * size, d.dtype}, {d.address + (done - length) * size, d.dtype});
    }
  });
}

}  // namespace tilebench::ascendc::detail
