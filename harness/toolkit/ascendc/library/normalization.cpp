#include "tilebench/toolkit/ascendc/library/normalization.h"

#include <cmath>
#include <numeric>

#include "tilebench/chip/emulator/program.h"
#include "tilebench/toolkit/ascendc/library/row_function.h"

namespace tilebench::ascendc::detail {
namespace {

// Guesses, from the steps that the vendor's API reference lists: two for a reduction.
constexpr int kRmsNormPasses = 5;
constexpr int kLayerNormPasses = 11;

struct NormalizedShape {
  int64_t rows;
  int64_t columns;
  int64_t pitch;
};

template <typename Tiling>
NormalizedShape NormalizedShapeOf(const Site& site, const Tiling& tiling) {
  Program& program = Program::Current();
  program.RequireRange(site, "the tiling's bLength", tiling.bLength, 1, INT32_MAX);
  program.RequireRange(site, "the tiling's sLength", tiling.sLength, 1, INT32_MAX);
  program.RequireRange(site, "the tiling's hLength", tiling.hLength, 1, INT32_MAX);
  program.RequireRange(site, "the tiling's originalHLength", tiling.originalHLength, 0,
                       tiling.hLength);
  return {int64_t{tiling.bLength} * tiling.sLength,
          tiling.originalHLength != 0 ? tiling.originalHLength : tiling.hLength, tiling.hLength};
}

double MeanSquareAbout(double centre, const Row& row) {
  double sum = 0;
  for (const double x : row) sum += (x - centre) * (x - centre);
  return sum / row.size();
}

}  // namespace

void IssueRmsNorm(const Site& site, const AscendC::RmsNormTiling& tiling, const VectorOperand& d,
                  const VectorOperand& a, const VectorOperand& gamma, double epsilon) {
  const auto [rows, columns, pitch] = NormalizedShapeOf(site, tiling);
  RowFunction norm{
      rows, kRmsNormPasses, {{d, pitch, pitch}}, {{a, columns, pitch}, {gamma, columns}}};
  norm.compute = [&](std::span<Row> results, std::span<const Row> sources) {
    const Row& x = sources[0];
    const double root = std::sqrt(MeanSquareAbout(0, x) + epsilon);
    for (size_t i = 0; i < x.size(); ++i) results[0][i] = x[i] / root * sources[1][i];
  };
  ApplyToRows(site, norm);
}

void IssueLayerNorm(const Site& site, const AscendC::LayerNormTiling& tiling,
                    const LayerNormOperands& operands, double epsilon) {
  const auto [rows, columns, pitch] = NormalizedShapeOf(site, tiling);
  RowFunction norm{
      rows,
      kLayerNormPasses,
      {{operands.d, pitch, pitch}, {operands.mean, 1, 1}, {operands.variance, 1, 1}},
      {{operands.a, columns, pitch}, {operands.gamma, columns}, {operands.beta, columns}}};
  norm.compute = [&](std::span<Row> results, std::span<const Row> sources) {
    const Row& x = sources[0];
    const double mean = std::accumulate(x.begin(), x.end(), 0.0) / x.size();
    const double variance = MeanSquareAbout(mean, x);
    const double deviation = std::sqrt(variance + epsilon);
    for (size_t i = 0; i < x.size(); ++i) {
      results[0][i] = (x[i] - mean) / deviation * sources[1][i] + sources[2][i];
    }
    results[1][0] = mean;
    results[2][0] = variance;
  };
  ApplyToRows(site, norm);
}

}  // namespace tilebench::ascendc::detail
