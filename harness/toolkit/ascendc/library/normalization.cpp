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

void NormalizeRows(const Site& site, const NormalizedShape& shape,
                   const AscendC::LayerNormConfig& config, const LayerNormOperands& operands,
                   double epsilon) {
  const auto [rows, columns, pitch] = shape;
  RowFunction norm{
      rows, kLayerNormPasses, {{operands.d, pitch, pitch}}, {{operands.a, columns, pitch}}};
  if (!config.isOnlyOutput) {
    norm.results.insert(norm.results.end(), {{operands.mean, 1, 1}, {operands.spread, 1, 1}});
  }
  if (!config.isNoGamma) norm.sources.push_back({operands.gamma, columns});
  if (!config.isNoBeta) norm.sources.push_back({operands.beta, columns});
  norm.is_pure = true;
  norm.compute = [=](std::span<Row> results, std::span<const Row> sources) {
    const Row& x = sources[0];
    const double mean = std::accumulate(x.begin(), x.end(), 0.0) / x.size();
    const double variance = MeanSquareAbout(mean, x);
    const double deviation = std::sqrt(variance + epsilon);
    for (size_t i = 0; i < x.size(); ++i) {
      results[0][i] = (x[i] - mean) / deviation;
      if (!config.isNoGamma) results[0][i] *= sources[1][i];
      if (!config.isNoBeta) results[0][i] += sources.back()[i];
    }
    if (config.isOnlyOutput) return;
    results[1][0] = mean;
    results[2][0] = config.isOutputRstd ? 1 / deviation : variance;
  };
  ApplyToRows(site, norm);
}

}  // namespace

void IssueRmsNorm(const Site& site, const AscendC::RmsNormTiling& tiling, const VectorOperand& d,
                  const VectorOperand& a, const VectorOperand& gamma, double epsilon) {
  const auto [rows, columns, pitch] = NormalizedShapeOf(site, tiling);
  RowFunction norm{
      rows, kRmsNormPasses, {{d, pitch, pitch}}, {{a, columns, pitch}, {gamma, columns}}};
  norm.is_pure = true;
  norm.compute = [=](std::span<Row> results, std::span<const Row> sources) {
    const Row& x = sources[0];
    const double root = std::sqrt(MeanSquareAbout(0, x) + epsilon);
    for (size_t i = 0; i < x.size(); ++i) results[0][i] = x[i] / root * sources[1][i];
  };
  ApplyToRows(site, norm);
}

void IssueLayerNorm(const Site& site, const AscendC::LayerNormTiling& tiling,
                    const LayerNormOperands& operands, double epsilon) {
  NormalizeRows(site, NormalizedShapeOf(site, tiling), {.isOutputRstd = false}, operands, epsilon);
}

void IssueLayerNorm(const Site& site, const AscendC::LayerNormPara& shape,
                    const AscendC::LayerNormConfig& config, const LayerNormOperands& operands,
                    double epsilon) {
  Program::Current().RequireRange(site, "rLength", shape.rLength, 1, shape.rLengthWithPadding);
  NormalizeRows(site, {shape.aLength, shape.rLength, shape.rLengthWithPadding}, config, operands,
                epsilon);
}

}  // namespace tilebench::ascendc::detail
