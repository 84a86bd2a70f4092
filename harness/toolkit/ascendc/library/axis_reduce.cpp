#include "tilebench/toolkit/ascendc/library/axis_reduce.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tilebench/base/arithmetic.h"
#include "tilebench/toolkit/ascendc/library/row_function.h"

namespace tilebench::ascendc::detail {
namespace {

// A matrix in UB.
struct Rows {
  VectorOperand first;
  int64_t pitch;  // bytes

  VectorOperand operator[](int64_t row) const { return {first.address + row * pitch, first.dtype}; }
};

void ReduceEachRow(const Site& site, VectorOp op, int64_t rows, int64_t columns,
                   const VectorOperand& d, const Rows& a) {
  for (int64_t row = 0; row < rows; ++row) {
    Reduce(site, {op}, {columns}, d.address + row * SizeOf(d.dtype), a[row]);
  }
}

void Average(const LibraryCall& call, int64_t results, int64_t terms, const VectorOperand& d) {
  const double share = RoundTo(1.0 / static_cast<double>(terms), d.dtype);
  call.Barrier();
  Apply(call.site(), {.op = VectorOp::kMul, .scalar = share}, {results}, d, d);
}

// The rows past the fold are combined with the first ones, and then each half with the other.
void FoldRows(const LibraryCall& call, const AxisReduction& reduction, const VectorOperand& d,
              const Rows& a, const Rows& work) {
  const Site& site = call.site();
  const int64_t per_row = a.pitch / SizeOf(d.dtype);
  const auto lanes = [&](int64_t rows) { return Lanes{(rows - 1) * per_row + reduction.columns}; };
  int64_t fold = FoldOf(reduction.rows);
  const int64_t paired = reduction.rows - fold;
  Apply(site, {reduction.op}, lanes(paired), work[0], a[0], a[fold]);
  if (paired < fold && !reduction.reuses_source) {
    Apply(site, {}, lanes(fold - paired), work[paired], a[paired]);
  }
  for (fold /= 2; fold > 0; fold /= 2) {
    call.Barrier();
    Apply(site, {reduction.op}, lanes(fold), work[0], work[0], work[fold]);
  }
  call.Barrier();
  Apply(site, {}, {reduction.columns}, d, work[0]);
}

// Each row's columns past the fold are added to its first ones, which are then summed as a tree.
void FoldColumns(const LibraryCall& call, const AxisReduction& reduction, const VectorOperand& d,
                 const Rows& a, const Rows& work) {
  const int64_t fold = FoldOf(reduction.columns);
  const int64_t bytes = fold * SizeOf(d.dtype);
  if (!reduction.reuses_source) {
    Copy(call.site(), {work.first.address, a.first.address, bytes, reduction.rows, bytes, a.pitch});
    call.Barrier();
  }
  for (int64_t row = 0; row < reduction.rows; ++row) {
    Apply(call.site(), {VectorOp::kAdd}, {reduction.columns - fold}, work[row], work[row],
          VectorOperand{a[row].address + bytes, d.dtype});
  }
  call.Barrier();
  ReduceEachRow(call.site(), VectorOp::kAdd, reduction.rows, fold, d, work);
}

double Combined(VectorOp op, double y, double x) {
  if (op == VectorOp::kAdd) return y + x;
  if (op == VectorOp::kMul) return y * x;
  return std::isnan(x) || (op == VectorOp::kMax ? x > y : x < y) ? x : y;
}

// For what no basic reduction does: rows that do not begin on blocks, bytes, and rows' products.
void ReduceInOneEvent(const LibraryCall& call, const AxisReduction& reduction,
                      const VectorOperand& d, const Rows& a) {
  const int64_t size = SizeOf(d.dtype);
  if (size > SizeOf(DType::kInt32)) Unsupported("ragged rows of 64-bit integers");
  const int64_t pitch = a.pitch / size;
  RowFunction function{1,
                       {{d, reduction.along_rows ? reduction.rows : reduction.columns}},
                       {{a.first, (reduction.rows - 1) * pitch + reduction.columns}}};
  function.is_pure = true;
  function.compute = [=](std::span<Row> results, std::span<const Row> sources) {
    for (int64_t row = 0; row < reduction.rows; ++row) {
      for (int64_t column = 0; column < reduction.columns; ++column) {
        const double x = sources[0][row * pitch + column];
        double& y = results[0][reduction.along_rows ? row : column];
        y = (reduction.along_rows ? column : row) == 0 ? x : Combined(reduction.op, y, x);
      }
    }
  };
  // Guessed: each row is combined into one repeat, which is reduced if the result is the row's.
  call.Charge(reduction.rows, [&](Tally& tally, int64_t rows) {
    tally.SetWidth(size);
    tally.Batch(Basic::kBinary, reduction.columns, rows);
    const Basic kind = reduction.op == VectorOp::kAdd ? Basic::kSum : Basic::kMax;
    if (reduction.along_rows) tally.Batch(kind, 1, rows);
  });
  ApplyToRows(call.site(), function);
}

void IssueReduction(const LibraryCall& call, const AxisReduction& reduction, const VectorOperand& d,
                    const Rows& a, bool may_fold) {
  const Site& site = call.site();
  const auto work = [&](int64_t pitch) {
    return reduction.reuses_source ? a : Rows{{call.scratch(), d.dtype}, pitch};
  };
  if (a.pitch % kBlockBytes != 0 || (SizeOf(d.dtype) == 1 && WorksInUb()) ||
      (reduction.op == VectorOp::kMul && reduction.along_rows)) {
    return ReduceInOneEvent(call, reduction, d, a);
  }
  if (reduction.along_rows) {
    if (may_fold && reduction.op == VectorOp::kAdd) {
      return FoldColumns(call, reduction, d, a, work(FoldOf(reduction.columns) * SizeOf(d.dtype)));
    }
    return ReduceEachRow(site, reduction.op, reduction.rows, reduction.columns, d, a);
  }
  if (may_fold) return FoldRows(call, reduction, d, a, work(a.pitch));
  Apply(site, {}, {reduction.columns}, d, a[0]);
  for (int64_t row = 1; row < reduction.rows; ++row) {
    call.Barrier();
    Apply(site, {reduction.op}, {reduction.columns}, d, d, a[row]);
  }
}

// Of halves that are summed as floats. Each row is a sequence of its own.
void CountWideMeans(Tally& tally, int64_t rows, int64_t columns) {
  tally.Chain(Basic::kCast, columns, rows);
  int64_t left = columns;
  do {
    tally.Chain(Basic::kSum, left, rows);
    left = CeilDiv(left, kFloatsPerRepeat);
  } while (left > 1);
  for (const Basic kind : {Basic::kUnary, Basic::kCast, Basic::kSum}) tally.Chain(kind, 1, rows);
}

// Each row is added to the next. Along the last axis, that is between two transpositions.
void CountCumulativeSum(Tally& tally, int64_t rows, int64_t columns, DType dtype,
                        bool is_last_axis) {
  if (!is_last_axis) {
    tally.Chain(dtype == DType::kFloat32 ? Basic::kUnary : Basic::kCast,
                dtype == DType::kFloat32 ? columns : rows * columns);
    tally.Chain(Basic::kBinary, columns, rows - 1);
    return tally.Convert(dtype, rows * columns);
  }
  const int64_t bands = CeilDiv(rows, kFractalRows);
  const int64_t band = kFractalRows * columns;
  const int64_t band_as_floats = band * SizeOf(dtype) / SizeOf(DType::kFloat32);
  tally.Batch(Basic::kMove, band_as_floats, bands);
  tally.Convert(dtype, bands * band);
  tally.Chain(Basic::kBinary, bands * kFractalRows, columns - 1);
  tally.Convert(dtype, bands * band);
  tally.Batch(Basic::kMove, band_as_floats, bands);
  tally.Chain(Basic::kUnary, bands * band_as_floats);
}

}  // namespace

void ReduceAxis(const Site& site, const AxisReduction& reduction, const VectorOperand& d,
                const VectorOperand& a, const ScratchArgument& scratch) {
  const auto& [name, op, averages, along_rows, reuses_source, rows, columns, is_padded] = reduction;
  RequireCall(site, name, a.dtype);
  if (rows == 0 || columns == 0) return;
  const int64_t row_bytes = columns * SizeOf(a.dtype);
  // A library that works in UB takes each row to be padded to a block. The others take none to be.
  if (WorksInUb() && !is_padded) {
    RequireMultiple(site, "without srcInnerPad, a row's length in bytes", row_bytes, kBlockBytes);
  }
  const Rows matrix{a, WorksInUb() ? RoundUp(row_bytes, kBlockBytes) : row_bytes};
  const int64_t results = along_rows ? rows : columns;
  const int64_t work_bytes =
      WorksInUb() ? ReductionWorkBytes(op, along_rows, rows, columns, SizeOf(a.dtype)) : 0;

  LibraryCall call(site, {.tolerated = "dst=src", .is_composed = true}, scratch);
  call.Writes("dst", d.address, {results * SizeOf(d.dtype)});
  call.Reads("src", a.address, {row_bytes, rows, matrix.pitch});
  if (!reuses_source) {
    call.Needs(ScratchUse::Fixed(work_bytes));
  } else if (work_bytes > 0) {
    call.Spoils(a.address, along_rows ? (rows - 1) * matrix.pitch + row_bytes : work_bytes);
  }
  call.Run([&] {
    IssueReduction(call, reduction, d, matrix,
                   work_bytes > 0 && (reuses_source || call.has_scratch()));
    if (averages) Average(call, results, along_rows ? columns : rows, d);
  });
}

void SumRows(const Site& site, const AscendC::SumParams& shape, std::optional<DType> averages,
             const VectorOperand& d, const VectorOperand& a, const ScratchArgument& scratch) {
  RequireCall(site, averages ? CallName("Mean") : CallName("Sum"), a.dtype);
  if (averages) RequireCall(site, "Mean.accumulator", a.dtype, *averages);
  const int64_t size = SizeOf(a.dtype);
  Program::Current().RequireRange(site, "n", shape.n, 1, shape.inner);
  if (shape.outter > 1) RequireMultiple(site, "inner, in bytes,", shape.inner * size, kBlockBytes);
  if (averages && *averages != a.dtype) {
    RowCall call(site, {.tolerated = "dst=src", .read_first = "src"}, scratch, shape.outter,
                 [&](Tally& tally, int64_t rows) { CountWideMeans(tally, rows, shape.n); });
    call.Result("dst", {d, 1, 1});
    call.Source("src", {a, shape.n, shape.inner});
    call.Needs(RowSumScratch(shape.inner, size, SizeOf(*averages)));
    return call.Compute([](std::span<Row> results, std::span<const Row> sources) {
      const Row& x = sources[0];
      results[0][0] = std::accumulate(x.begin(), x.end(), 0.0) / static_cast<double>(x.size());
    });
  }
  const int64_t repeats = CeilDiv(shape.n * size, kRepeatBytes);
  LibraryCall call(site,
                   {.tolerated = "dst=src",
                    .written_last = averages || repeats == 1 ? "dst" : "",
                    .is_composed = true,
                    .leaves_odd_mask = repeats > 1},
                   scratch);
  call.Writes("dst", d.address, {shape.outter * size});
  call.Reads("src", a.address, {shape.n * size, shape.outter, shape.inner * size});
  call.Needs(RowSumScratch(shape.n, size, size));
  call.Run([&] {
    ReduceEachRow(site, VectorOp::kAdd, shape.outter, shape.n, d, {a, shape.inner * size});
    if (averages) Average(call, shape.outter, shape.n, d);
  });
}

void IssueXorSum(const Site& site, const VectorOperand& d, const VectorOperand& a,
                 const VectorOperand& b, int64_t count, const ScratchArgument& scratch,
                 bool reuses_source) {
  RequireCall(site, "ReduceXorSum", a.dtype);
  Program::Current().RequireRange(site, "calCount", count, 1, INT32_MAX);
  RowCall call(site, {.tolerated = "dst=src0 dst=src1", .read_first = "src0 src1"}, scratch, 1,
               [&](Tally& tally, int64_t /*rows*/) {
                 tally.Chain(Basic::kBinary, CeilDiv(count, 2), 4);
                 tally.Chain(Basic::kCast, count);
                 tally.Chain(Basic::kSum, count);
                 tally.Chain(Basic::kCast, 1);
               });
  call.Result("dst", {d, 1});
  call.Source("src0", {a, count});
  call.Source("src1", {b, count});
  if (reuses_source) call.Spoils(b.address, count * SizeOf(b.dtype));
  call.Needs(XorSumScratch(count, reuses_source));
  call.Compute([](std::span<Row> results, std::span<const Row> sources) {
    for (size_t i = 0; i < sources[0].size(); ++i) {
      results[0][0] += static_cast<int>(sources[0][i]) ^ static_cast<int>(sources[1][i]);
    }
  });
}

void IssueCumulativeSum(const Site& site, const AscendC::CumSumConfig& config,
                        const AscendC::CumSumInfo& shape, const VectorOperand& d,
                        const VectorOperand& last_row, const VectorOperand& a,
                        const ScratchArgument& scratch) {
  RequireCall(site, "CumSum", a.dtype, d.dtype);
  Program::Current().RequireRange(site, "outter", shape.outter, 1, INT32_MAX);
  Program::Current().RequireRange(site, "inner", shape.inner, 1, INT32_MAX);
  RequireMultiple(site, "inner, in bytes,", shape.inner * SizeOf(a.dtype), kBlockBytes);
  RowCall call(site, {.in_place = "dst=src", .read_first = "src"}, scratch, shape.outter,
               [&](Tally& tally, int64_t rows) {
                 CountCumulativeSum(tally, rows, shape.inner, a.dtype, config.isLastAxis);
               });
  call.Result("dst", {d, shape.inner, shape.inner});
  if (config.outputLastRow) call.Result("lastRow", {last_row, shape.inner});
  call.Source("src", {a, shape.inner, shape.inner});
  const int64_t columns = shape.inner;
  call.Needs(CumulativeSumScratch(shape.outter, columns, SizeOf(a.dtype), config.isLastAxis));

  const auto add = [](double x, double y) -> double { return static_cast<float>(x + y); };
  Row sums(columns);
  const auto compute = [&](std::span<Row> results, std::span<const Row> sources) {
    const Row& row = sources[0];
    if (config.isLastAxis) {
      std::partial_sum(row.begin(), row.end(), sums.begin(), add);
    } else {
      std::ranges::transform(row, sums, sums.begin(), add);
    }
    std::ranges::fill(results, sums);
  };
  call.Compute(compute, /*is_pure=*/false);
}

}  // namespace tilebench::ascendc::detail
