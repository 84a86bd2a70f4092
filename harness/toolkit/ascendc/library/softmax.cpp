#include "tilebench/toolkit/ascendc/library/softmax.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/routine.h"
#include "tilebench/toolkit/ascendc/basic/sync.h"
#include "tilebench/toolkit/ascendc/library/row_counts.h"
#include "tilebench/toolkit/ascendc/library/row_function.h"

namespace tilebench::ascendc::detail {
namespace {

constexpr CallRules kSoftmaxRules{.in_place = "dst=src", .written_last = "dst"};
constexpr CallRules kLogSoftmaxRules{.tolerated = "dst=src"};
constexpr CallRules kSimpleSoftmaxRules{.in_place = "dst=src"};
constexpr CallRules kFlashSoftmaxRules{.in_place = "dst=src sum=inSum max=inMax",
                                       .written_last = "sum"};
constexpr CallRules kSoftmaxGradientRules{
    .in_place = "dst=src dst=grad", .read_first = "grad src", .stalls_scalar_unit = true};

AscendC::SoftMaxShapeInfo ShapeOf(const SoftmaxSetup& setup) {
  if (setup.given.srcM != 0 && setup.given.srcK != 0) return setup.given;
  const AscendC::ShapeInfo& label = setup.of_source;
  AscendC::SoftMaxShapeInfo shape = setup.of_tiling;
  if (label.shapeDim > 0 && label.shape[label.shapeDim - 1] != 0) {
    shape.srcK = label.shape[label.shapeDim - 1];
    shape.srcM = AscendC::GetShapeSize(label) / shape.srcK;
    if (label.originalShapeDim > 0) shape.oriSrcK = label.originalShape[label.originalShapeDim - 1];
  }
  if (shape.oriSrcK == 0) shape.oriSrcK = shape.srcK;
  return shape;
}

class SoftmaxMatrix {
 public:
  SoftmaxMatrix(const Site& site, const CallName& name, const SoftmaxSetup& setup,
                const VectorOperand& d, const VectorOperand& a)
      : shape_(ShapeOf(setup)), dtype_(a.dtype) {
    RequireCall(site, name, a.dtype, d.dtype);
    Program& program = Program::Current();
    if (shape_.srcK == 0) {
      program.Fail(
          FindingKind::kIllegalInstruction, site,
          "the shape is unknown; pass a SoftMaxShapeInfo, or set the tiling's srcM and srcK");
    }
    if (setup.fixed_columns != 0) {
      shape_.oriSrcK = setup.fixed_columns;
    } else if (setup.is_basic_block && WorksInUb()) {
      CheckBasicBlock(site, shape_.srcM, shape_.srcK, is_half());
      shape_.oriSrcK = shape_.srcK;  // that form takes no notice of padding
    }
    program.RequireRange(site, "oriSrcK", shape_.oriSrcK, 1, shape_.srcK);
    // A shape that is fixed at compile time takes that form by itself, if it can.
    is_basic_block_ =
        WorksInUb() && (setup.fixed_columns == 0 ? setup.is_basic_block
                                                 : IsBasicBlock(shape_.srcM, setup.fixed_columns));
    // A tiling of another shape is made afresh, for the scratch at hand.
    if (setup.of_tiling.srcM == shape_.srcM && setup.of_tiling.srcK == shape_.srcK) {
      tiled_rows_ = setup.tiled_rows;
    }
  }

  [[nodiscard]] int64_t rows() const { return shape_.srcM; }
  [[nodiscard]] int64_t columns() const { return shape_.oriSrcK; }
  [[nodiscard]] RowOperand Rows(const VectorOperand& tensor) const {
    return {tensor, shape_.srcK, shape_.srcK};
  }
  [[nodiscard]] RowForm Form(DType statistics = DType::kFloat32) const {
    return {dtype_, shape_.oriSrcK, shape_.srcK, is_basic_block_, statistics};
  }
  [[nodiscard]] ScratchUse Scratch(SoftmaxKind kind) const {
    RowScratch scratch = SoftmaxScratch(kind, shape_.srcK, SizeOf(dtype_));
    // Only a tiling that is made afresh sets a block aside.
    if (tiled_rows_ > 0 && kind != SoftmaxKind::kShifted) scratch.extra = 0;
    return scratch.For(rows(), tiled_rows_);
  }

 private:
  [[nodiscard]] bool is_half() const { return dtype_ == DType::kFloat16; }

  AscendC::SoftMaxShapeInfo shape_;
  DType dtype_;
  bool is_basic_block_ = false;
  int64_t tiled_rows_ = 0;
};

RowOperand BlockPerRow(const VectorOperand& tensor) {
  const int64_t per_block = kBlockBytes / SizeOf(tensor.dtype);
  return {tensor, per_block, per_block};
}

void RequireStatistics(const Site& site, const RowStatistics& statistics, const VectorOperand& a) {
  RequireCall(site, "SoftMax.statistics", a.dtype, statistics.sum.dtype);
  if (statistics.sum.dtype == statistics.max.dtype) return;
  Program::Current().Fault(FindingKind::kIllegalInstruction, site,
                           "the sums and the maxima differ in type, which the vendor's compiler "
                           "refuses");
}

// The same bits on every host, unlike std::exp.
double Exponential(double x) { return Evaluate(Routine::kPower, std::numbers::e, x); }

double MaxOf(const Row& row, int64_t columns) {
  return std::ranges::max(std::span(row).first(columns));
}

// Writes exp(x - max) for each x, and returns the sum of the first `columns`.
double Exponentiate(const Row& row, int64_t columns, double max, Row& result) {
  std::ranges::transform(row, result.begin(), [&](double x) { return x - max; });
  Evaluate(Routine::kPower, result, Row(row.size(), std::numbers::e), result);
  return std::accumulate(result.begin(), result.begin() + columns, 0.0);
}

constexpr int64_t kEighths = 8;

// Moves each eighth of a row by `gain` times its mean's distance from the row's, which it returns.
// As the vendor's reference has it, an eighth's sum is that of 64 of the first 512 elements, and of
// one block in each later repeat.
double ShiftEighths(std::span<double> row, double gain) {
  const int64_t eighth = std::ssize(row) / kEighths;
  std::array<double, kEighths> means{};
  for (int64_t i = 0; i < std::ssize(row); ++i) {
    const int64_t run = i < kEighths * kFloatsPerRepeat ? kFloatsPerRepeat : kFloatsPerBlock;
    means[i / run % kEighths] += row[i] / static_cast<double>(eighth);
  }
  const double mean = std::accumulate(means.begin(), means.end(), 0.0) / kEighths;
  for (int64_t i = 0; i < std::ssize(row); ++i) row[i] -= (mean - means[i / eighth]) * gain;
  return mean;
}

}  // namespace

void IssueSoftmax(const Site& site, const SoftmaxSetup& setup, const VectorOperand& d,
                  const std::optional<RowStatistics>& found, const VectorOperand& a,
                  bool takes_logarithm) {
  const SoftmaxMatrix matrix(site, takes_logarithm ? CallName("LogSoftMax") : CallName("SoftMax"),
                             setup, d, a);
  CallRules rules = takes_logarithm ? kLogSoftmaxRules : kSoftmaxRules;
  if (setup.is_basic_block && a.dtype == DType::kFloat32) rules.written_last = {};
  const RowForm form = found ? matrix.Form(found->sum.dtype) : matrix.Form();
  RowCall call(site, rules, setup.scratch, matrix.rows(), [&](Tally& tally, int64_t rows) {
    CountSoftmax(tally, rows, form, takes_logarithm);
  });
  call.Result("dst", matrix.Rows(d));
  if (found) {
    RequireStatistics(site, *found, a);
    call.Result("sum", BlockPerRow(found->sum));
    call.Result("max", BlockPerRow(found->max));
  }
  call.Source("src", matrix.Rows(a));
  call.Needs(matrix.Scratch(SoftmaxKind::kPlain));
  const int64_t columns = matrix.columns();
  call.Compute([=](std::span<Row> results, std::span<const Row> sources) {
    const double max = MaxOf(sources[0], columns);
    const double sum = Exponentiate(sources[0], columns, max, results[0]);
    for (double& y : results[0]) y /= sum;
    if (takes_logarithm) Evaluate(Routine::kLog10, results[0], results[0], results[0]);
    if (results.size() == 1) return;
    std::ranges::fill(results[1], sum);
    std::ranges::fill(results[2], max);
  });
}

void IssueSimpleSoftmax(const Site& site, const SoftmaxSetup& setup, const VectorOperand& d,
                        const RowStatistics& known, const VectorOperand& a) {
  const SoftmaxMatrix matrix(site, "SimpleSoftMax", setup, d, a);
  RequireStatistics(site, known, a);
  RowCall call(site, kSimpleSoftmaxRules, setup.scratch, matrix.rows(),
               [&](Tally& tally, int64_t rows) {
                 CountSimpleSoftmax(tally, rows, matrix.Form(known.sum.dtype));
               });
  call.Result("dst", matrix.Rows(d));
  call.Source("src", matrix.Rows(a));
  call.Source("inSum", BlockPerRow(known.sum));
  call.Source("inMax", BlockPerRow(known.max));
  call.Needs(matrix.Scratch(SoftmaxKind::kSimple));
  call.Compute([](std::span<Row> results, std::span<const Row> sources) {
    Exponentiate(sources[0], 0, sources[2][0], results[0]);
    for (double& y : results[0]) y /= sources[1][0];
  });
}

void IssueFlashSoftmax(const Site& site, const SoftmaxSetup& setup, const VectorOperand& d,
                       const RowStatistics& found, const VectorOperand& a,
                       const VectorOperand& rescale, const std::optional<RowStatistics>& earlier) {
  const SoftmaxMatrix matrix(site, "SoftmaxFlashV2", setup, d, a);
  RequireStatistics(site, found, a);
  const auto per_row = [&](const VectorOperand& tensor) {
    return setup.packs_statistics ? RowOperand{tensor, 1, 1} : BlockPerRow(tensor);
  };
  RowCall call(site, kFlashSoftmaxRules, setup.scratch, matrix.rows(),
               [&](Tally& tally, int64_t rows) {
                 CountFlashSoftmax(tally, rows, matrix.Form(found.sum.dtype), earlier.has_value());
               });
  call.Result("dst", matrix.Rows(d));
  call.Result("sum", per_row(found.sum));
  call.Result("max", per_row(found.max));
  if (earlier) call.Result("expMax", per_row(rescale));
  call.Source("src", matrix.Rows(a));
  if (earlier) {
    call.Source("inSum", per_row(earlier->sum));
    call.Source("inMax", per_row(earlier->max));
  }
  call.Needs(matrix.Scratch(SoftmaxKind::kPlain));
  const int64_t columns = matrix.columns();
  call.Compute([=](std::span<Row> results, std::span<const Row> sources) {
    const double earlier_max = earlier ? sources[2][0] : -HUGE_VAL;
    const double max = std::max(MaxOf(sources[0], columns), earlier_max);
    double sum = Exponentiate(sources[0], columns, max, results[0]);
    if (earlier) {
      const double factor = Exponential(earlier_max - max);
      sum += factor * sources[1][0];
      std::ranges::fill(results[3], factor);
    }
    std::ranges::fill(results[1], sum);
    std::ranges::fill(results[2], max);
  });
}

void IssueShiftedSoftmax(const Site& site, const SoftmaxSetup& setup,
                         const AscendC::SoftMaxParams& params, const VectorOperand& d,
                         const ShiftedStatistics& found, const VectorOperand& a,
                         const VectorOperand& rescale,
                         const std::optional<ShiftedStatistics>& earlier) {
  const SoftmaxMatrix matrix(site, "SoftmaxFlashV3", setup, d, a);
  RequireStatistics(site, found, a);
  const int64_t columns = matrix.columns();
  Program& program = Program::Current();
  program.RequireRange(site, "splitMeanCnt", params.splitMeanCnt, kEighths, kEighths);
  program.RequireRange(site, "oriSrcK", columns, kEighths * kFloatsPerRepeat, INT32_MAX);
  RequireMultiple(site, "oriSrcK", columns, kFloatsPerRepeat);
  if (earlier) program.RequireRange(site, "loopCnt", params.loopCnt, 1, UINT32_MAX);
  RowCall call(site, {.in_place = "dst=src sum=inSum max=inMax mean=inMean"}, setup.scratch,
               matrix.rows(), [&](Tally& tally, int64_t rows) {
                 CountShiftedSoftmax(tally, rows, matrix.Form(), earlier.has_value());
               });
  call.Result("dst", matrix.Rows(d));
  call.Result("sum", BlockPerRow(found.sum));
  call.Result("max", BlockPerRow(found.max));
  call.Result("mean", BlockPerRow(found.mean));
  call.Source("src", matrix.Rows(a));
  if (earlier) {
    call.Result("expMax", BlockPerRow(rescale));
    call.Source("inSum", BlockPerRow(earlier->sum));
    call.Source("inMax", BlockPerRow(earlier->max));
    call.Source("inMean", BlockPerRow(earlier->mean));
  }
  call.Needs(matrix.Scratch(SoftmaxKind::kShifted));
  const double gain = params.alpha / (1.0 - params.alpha);
  call.Compute([=](std::span<Row> results, std::span<const Row> sources) {
    Row x = sources[0];
    const double own_mean = ShiftEighths(std::span(x).first(columns), gain);
    const double mean =
        earlier ? (own_mean + sources[3][0] * (params.loopCnt - 1)) / params.loopCnt : own_mean;
    const double shift = (own_mean - mean) * gain;
    const double earlier_max = earlier ? sources[2][0] + (sources[3][0] - mean) * gain : -HUGE_VAL;
    const double max = std::max(MaxOf(x, columns) + shift, earlier_max);
    double sum = Exponentiate(x, columns, max - shift, results[0]);
    if (earlier) {
      std::ranges::fill(results[4], Exponential(earlier_max - max));
      sum += results[4][0] * sources[1][0];
    }
    std::ranges::fill(results[1], sum);
    std::ranges::fill(results[2], max);
    std::ranges::fill(results[3], mean);
  });
}

void IssueSoftmaxGradient(const Site& site, const SoftmaxSetup& setup, const VectorOperand& d,
                          const VectorOperand& gradient, const VectorOperand& a, bool sums_only) {
  const SoftmaxMatrix matrix(site, "SoftmaxGrad", setup, d, a);
  RowCall call(site, kSoftmaxGradientRules, setup.scratch, matrix.rows(),
               [&](Tally& tally, int64_t rows) {
                 CountSoftmaxGradient(tally, rows, matrix.Form(), sums_only);
               });
  call.Result("dst", sums_only ? BlockPerRow(d) : matrix.Rows(d));
  call.Source("grad", matrix.Rows(gradient));
  call.Source("src", matrix.Rows(a));
  call.Needs(matrix.Scratch(SoftmaxKind::kGradient));
  const int64_t columns = matrix.columns();
  call.Compute([=](std::span<Row> results, std::span<const Row> sources) {
    const Row& dy = sources[0];
    const Row& y = sources[1];
    const double sum = std::inner_product(dy.begin(), dy.begin() + columns, y.begin(), 0.0);
    if (sums_only) {
      std::ranges::fill(results[0], sum);
      return;
    }
    for (size_t i = 0; i < y.size(); ++i) results[0][i] = (dy[i] - sum) * y[i];
  });
}

void PrepareAdjustment(const Site& site, const VectorOperand& rows, const VectorOperand& max) {
  RequireCall(site, "AdjustSoftMaxRes", rows.dtype);
  RequireCall(site, "AdjustSoftMaxRes", max.dtype);
  OrderPipes(site, {PIPE_V, PIPE_S});
}

}  // namespace tilebench::ascendc::detail
