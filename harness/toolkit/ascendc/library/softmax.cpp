#include "tilebench/toolkit/ascendc/library/softmax.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/routine.h"
#include "tilebench/toolkit/ascendc/library/row_function.h"

namespace tilebench::ascendc::detail {
namespace {

// Guesses, from the steps that the vendor's API reference lists: two for a reduction, and two for
// an exponential or a division.
constexpr int kSoftmaxPasses = 9;
constexpr int kSimpleSoftmaxPasses = 5;
constexpr int kFlashSoftmaxPasses = 7;
constexpr int kSoftmaxGradientPasses = 5;

class SoftmaxMatrix {
 public:
  SoftmaxMatrix(const Site& site, const SoftmaxShapes& shapes) : shape_(shapes.given) {
    const AscendC::ShapeInfo& label = shapes.of_source;
    if (shape_.srcK == 0 && label.shapeDim > 0) {
      shape_.srcK = label.shape[label.shapeDim - 1];
      shape_.srcM = AscendC::GetShapeSize(label) / std::max(shape_.srcK, 1U);
      if (label.originalShapeDim > 0) {
        shape_.oriSrcK = label.originalShape[label.originalShapeDim - 1];
      }
    }
    if (shape_.srcK == 0) shape_ = shapes.of_tiling;
    Program& program = Program::Current();
    if (shape_.srcK == 0) {
      program.Fail(
          FindingKind::kIllegalInstruction, site,
          "the shape is unknown; pass a SoftMaxShapeInfo, or set the tiling's srcM and srcK");
    }
    if (shapes.fixed_columns != 0) shape_.oriSrcK = shapes.fixed_columns;
    if (shape_.oriSrcK == 0) shape_.oriSrcK = shape_.srcK;
    program.RequireRange(site, "oriSrcK", shape_.oriSrcK, 1, shape_.srcK);
  }

  [[nodiscard]] int64_t rows() const { return shape_.srcM; }
  [[nodiscard]] RowOperand Source(const VectorOperand& tensor) const {
    return {tensor, shape_.oriSrcK, shape_.srcK};
  }
  [[nodiscard]] RowOperand Result(const VectorOperand& tensor) const {
    return {tensor, shape_.srcK, shape_.srcK};
  }

 private:
  AscendC::SoftMaxShapeInfo shape_;
};

RowOperand BlockPerRow(const VectorOperand& tensor) {
  const int64_t per_block = kBlockBytes / SizeOf(tensor.dtype);
  return {tensor, per_block, per_block};
}

// The same bits on every host, unlike std::exp.
double Exponential(double x) { return Evaluate(Routine::kPower, std::numbers::e, x); }

// Writes exp(x - max) for each x, and returns their sum.
double Exponentiate(const Row& row, double max, Row& result) {
  std::ranges::transform(row, result.begin(), [&](double x) { return Exponential(x - max); });
  return std::accumulate(result.begin(), result.end(), 0.0);
}

}  // namespace

void IssueSoftmax(const Site& site, const SoftmaxShapes& shapes, const VectorOperand& d,
                  const std::optional<RowStatistics>& found, const VectorOperand& a,
                  bool takes_logarithm) {
  const SoftmaxMatrix matrix(site, shapes);
  RowFunction softmax{matrix.rows(), kSoftmaxPasses, {matrix.Result(d)}, {matrix.Source(a)}};
  if (found) softmax.results = {matrix.Result(d), BlockPerRow(found->sum), BlockPerRow(found->max)};
  softmax.is_pure = true;
  softmax.compute = [=](std::span<Row> results, std::span<const Row> sources) {
    const double max = std::ranges::max(sources[0]);
    const double sum = Exponentiate(sources[0], max, results[0]);
    for (double& y : std::span(results[0]).first(sources[0].size())) {
      y = takes_logarithm ? Evaluate(Routine::kLog10, y / sum) : y / sum;
    }
    if (!found) return;
    std::ranges::fill(results[1], sum);
    std::ranges::fill(results[2], max);
  };
  ApplyToRows(site, softmax);
}

void IssueSimpleSoftmax(const Site& site, const SoftmaxShapes& shapes, const VectorOperand& d,
                        const RowStatistics& known, const VectorOperand& a) {
  const SoftmaxMatrix matrix(site, shapes);
  RowFunction softmax{matrix.rows(),
                      kSimpleSoftmaxPasses,
                      {matrix.Result(d)},
                      {matrix.Source(a), BlockPerRow(known.sum), BlockPerRow(known.max)}};
  softmax.is_pure = true;
  softmax.compute = [](std::span<Row> results, std::span<const Row> sources) {
    const double sum = sources[1][0];
    const double max = sources[2][0];
    std::ranges::transform(sources[0], results[0].begin(),
                           [&](double x) { return Exponential(x - max) / sum; });
  };
  ApplyToRows(site, softmax);
}

void IssueFlashSoftmax(const Site& site, const SoftmaxShapes& shapes, const VectorOperand& d,
                       const RowStatistics& found, const VectorOperand& a,
                       const VectorOperand& rescale, const std::optional<RowStatistics>& earlier) {
  const SoftmaxMatrix matrix(site, shapes);
  const auto per_row = [&](const VectorOperand& tensor) {
    return shapes.packs_statistics ? RowOperand{tensor, 1, 1} : BlockPerRow(tensor);
  };
  RowFunction step{matrix.rows(),
                   kFlashSoftmaxPasses,
                   {matrix.Result(d), per_row(found.sum), per_row(found.max)},
                   {matrix.Source(a)}};
  if (earlier) {
    step.results.push_back(per_row(rescale));
    step.sources = {matrix.Source(a), per_row(earlier->sum), per_row(earlier->max)};
  }
  step.is_pure = true;
  step.compute = [=](std::span<Row> results, std::span<const Row> sources) {
    const double earlier_max = earlier ? sources[2][0] : -HUGE_VAL;
    const double max = std::max(std::ranges::max(sources[0]), earlier_max);
    double sum = Exponentiate(sources[0], max, results[0]);
    if (earlier) {
      const double factor = Exponential(earlier_max - max);
      sum += factor * sources[1][0];
      std::ranges::fill(results[3], factor);
    }
    std::ranges::fill(results[1], sum);
    std::ranges::fill(results[2], max);
  };
  ApplyToRows(site, step);
}

void IssueSoftmaxGradient(const Site& site, const SoftmaxShapes& shapes, const VectorOperand& d,
                          const VectorOperand& gradient, const VectorOperand& a, bool sums_only) {
  const SoftmaxMatrix matrix(site, shapes);
  RowFunction backward{matrix.rows(),
                       kSoftmaxGradientPasses,
                       {sums_only ? BlockPerRow(d) : matrix.Result(d)},
                       {matrix.Source(gradient), matrix.Source(a)}};
  backward.is_pure = true;
  backward.compute = [=](std::span<Row> results, std::span<const Row> sources) {
    const Row& dy = sources[0];
    const Row& y = sources[1];
    const double sum = std::inner_product(dy.begin(), dy.end(), y.begin(), 0.0);
    if (sums_only) {
      std::ranges::fill(results[0], sum);
      return;
    }
    for (size_t i = 0; i < y.size(); ++i) results[0][i] = (dy[i] - sum) * y[i];
  };
  ApplyToRows(site, backward);
}

}  // namespace tilebench::ascendc::detail
