#include "tilebench/toolkit/ascendc/library/normalization.h"

#include <cmath>
#include <numeric>

#include "tilebench/chip/emulator/program.h"
#include "tilebench/toolkit/ascendc/library/normalized_shape.h"
#include "tilebench/toolkit/ascendc/library/row_counts.h"
#include "tilebench/toolkit/ascendc/library/row_function.h"

namespace tilebench::ascendc::detail {
namespace {

constexpr CallRules kRmsNormRules{
    .in_place = "dst=src", .read_first = "src", .stalls_scalar_unit = true};
constexpr CallRules kLayerNormRules{.in_place = "dst=src", .read_first = "src"};
constexpr CallRules kMatrixNormRules{.tolerated = "dst=src", .stalls_scalar_unit = true};

void NormalizeRows(RowCall& call, const NormalizedShape& shape,
                   const AscendC::LayerNormConfig& config, const NormOperands& operands) {
  call.Result("dst", {operands.d, shape.pitch, shape.pitch});
  call.Result("the mean", {operands.mean, 1, 1});
  call.Result(config.isOutputRstd ? "rstd" : "the variance", {operands.spread, 1, 1});
  call.Source("src", {operands.a, shape.pitch, shape.pitch});
  if (!config.isNoGamma) call.Source("gamma", {operands.gamma, shape.pitch});
  if (!config.isNoBeta) call.Source("beta", {operands.beta, shape.pitch});
  const double epsilon = operands.epsilon;
  call.Compute([=](std::span<Row> results, std::span<const Row> sources) {
    const Row& x = sources[0];
    const double mean = shape.MeanOf(x);
    const double variance = shape.MeanSquareAbout(mean, x);
    const double deviation = std::sqrt(variance + epsilon);
    for (size_t i = 0; i < x.size(); ++i) {
      results[0][i] = (x[i] - mean) / deviation;
      if (!config.isNoGamma) results[0][i] *= sources[1][i];
      if (!config.isNoBeta) results[0][i] += sources.back()[i];
    }
    results[1][0] = mean;
    results[2][0] = config.isOutputRstd ? 1 / deviation : variance;
  });
}

}  // namespace

double NormalizedShape::MeanOf(const Row& row) const {
  return std::accumulate(row.begin(), row.begin() + columns, 0.0) * share;
}

double NormalizedShape::MeanSquareAbout(double centre, const Row& row) const {
  double sum = 0;
  for (const double x : std::span(row).first(columns)) sum += (x - centre) * (x - centre);
  return sum * share;
}

double ShareOf(int64_t columns, float tiled) {
  const double share = 1.0 / static_cast<double>(columns);
  return tiled == 0 || tiled == static_cast<float>(share) ? share : tiled;
}

void IssueRmsNorm(const Site& site, const AscendC::RmsNormTiling& tiling,
                  const NormOperands& operands, bool is_basic_block) {
  RequireCall(site, "RmsNorm", operands.a.dtype, operands.d.dtype);
  RequireCall(site, "RmsNorm", operands.gamma.dtype, operands.d.dtype);
  NormalizedShape shape = NormalizedShapeOf(site, tiling, tiling.reciprocalOfHLength);
  if (is_basic_block && WorksInUb()) {
    CheckBasicBlock(site, shape.rows, shape.pitch, false);
    shape.columns = shape.pitch;  // that form sums the padding too
  }
  const RowForm form{operands.a.dtype, shape.columns, shape.pitch, is_basic_block && WorksInUb()};
  RowCall call(site, kRmsNormRules, operands.scratch, shape.rows,
               [&](Tally& tally, int64_t rows) { CountRmsNorm(tally, rows, form); });
  call.Result("dst", {operands.d, shape.pitch, shape.pitch});
  call.Source("src", {operands.a, shape.pitch, shape.pitch});
  call.Source("gamma", {operands.gamma, shape.pitch});
  call.Needs(RmsNormScratch(shape.pitch, SizeOf(operands.a.dtype))
                 .For(shape.rows, tiling.mainBshLength / shape.pitch));
  const double epsilon = operands.epsilon;
  call.Compute([=](std::span<Row> results, std::span<const Row> sources) {
    const Row& x = sources[0];
    const double root = std::sqrt(shape.MeanSquareAbout(0, x) + epsilon);
    for (size_t i = 0; i < x.size(); ++i) results[0][i] = x[i] / root * sources[1][i];
  });
}

void IssueLayerNorm(const Site& site, const AscendC::LayerNormTiling& tiling,
                    const NormOperands& operands, bool reuses_source) {
  for (const VectorOperand& other :
       {operands.a, operands.gamma, operands.beta, operands.mean, operands.spread}) {
    RequireCall(site, "LayerNorm", other.dtype, operands.d.dtype);
  }
  NormalizedShape shape = NormalizedShapeOf(site, tiling, tiling.lastDimValueBack);
  if (WorksInUb()) shape.columns = shape.pitch;  // the padding is summed too
  const RowForm form{operands.a.dtype, shape.columns, shape.pitch};
  RowCall call(site, kLayerNormRules, operands.scratch, shape.rows,
               [&](Tally& tally, int64_t rows) { CountLayerNorm(tally, rows, form); });
  const bool works_in_source = reuses_source && operands.a.dtype == DType::kFloat32;
  if (works_in_source) call.Spoils(operands.a.address, shape.rows * shape.pitch * sizeof(float));
  call.Needs(LayerNormScratch(shape.pitch, SizeOf(operands.a.dtype), reuses_source)
                 .For(shape.rows, tiling.oneTmpSize / shape.pitch));
  NormalizeRows(call, shape, {.isOutputRstd = false}, operands);
}

void IssueLayerNorm(const Site& site, const AscendC::LayerNormPara& shape,
                    const AscendC::LayerNormSeparateTiling& tiling,
                    const AscendC::LayerNormConfig& config, const NormOperands& operands) {
  RequireCall(site, "LayerNorm.of_a_matrix", operands.a.dtype, operands.d.dtype);
  RequireCall(site, "LayerNorm.gamma", operands.a.dtype, operands.gamma.dtype);
  if (!config.isOutputRstd) RequireCall(site, "LayerNorm.variance");
  if (config.isOnlyOutput) RequireCall(site, "LayerNorm.isOnlyOutput");
  Program::Current().RequireRange(site, "rLength", shape.rLength, 1, shape.rLengthWithPadding);
  const NormalizedShape rows{shape.aLength, shape.rLength, shape.rLengthWithPadding,
                             ShareOf(shape.rLength, 0)};
  const RowForm form{operands.a.dtype, rows.columns, rows.pitch};
  const int weights = int{!config.isNoGamma} + int{!config.isNoBeta};
  RowCall call(site, kMatrixNormRules, operands.scratch, rows.rows,
               [&](Tally& tally, int64_t piece) { CountMatrixNorm(tally, piece, form, weights); });
  call.Needs(MatrixNormScratch(rows.pitch).For(rows.rows, tiling.oneTmpSize / rows.pitch));
  NormalizeRows(call, rows, config, operands);
}

}  // namespace tilebench::ascendc::detail
