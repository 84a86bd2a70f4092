#include "tilebench/toolkit/ascendc/library/layer_norms.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "tilebench/toolkit/ascendc/library/normalized_shape.h"
#include "tilebench/toolkit/ascendc/library/row_counts.h"

namespace tilebench::ascendc::detail {
namespace {

void RequireAll(const Site& site, const CallName& name, DType dtype,
                std::initializer_list<VectorOperand> operands) {
  for (const VectorOperand& operand : operands) RequireCall(site, name, operand.dtype, dtype);
}

// The values that column `i` of a WelfordFinalize stands for.
double WelfordCount(const AscendC::WelfordFinalizePara& shape, int64_t i) {
  if (shape.tailCountLength == 0) return shape.rnLength;
  return i < shape.headCountLength ? shape.headCount : shape.tailCount;
}

}  // namespace

void IssueDeepNorm(const Site& site, const AscendC::DeepNormTiling& tiling,
                   const NormOperands& operands, const VectorOperand& residual, double alpha,
                   bool reuses_source, bool is_basic_block) {
  const auto& [d, a, gamma, scratch, epsilon, beta, mean, variance] = operands;
  RequireAll(site, "DeepNorm", d.dtype, {a, residual, gamma, beta, mean, variance});
  NormalizedShape shape = NormalizedShapeOf(site, tiling, tiling.lastDimValueBack);
  const RowForm form{a.dtype, shape.columns, shape.pitch, is_basic_block && WorksInUb()};
  if (form.is_basic_block) {
    CheckBasicBlock(site, shape.rows, shape.pitch, false);
    shape.columns = shape.pitch;  // that form sums the padding too
  }
  CallRules rules{.read_first = "src", .stalls_scalar_unit = true};
  (reuses_source ? rules.in_place : rules.tolerated) = "dst=src";
  RowCall call(site, rules, scratch, shape.rows,
               [&](Tally& tally, int64_t rows) { CountDeepNorm(tally, rows, form); });
  call.Result("dst", shape.Rows(d));
  call.Result("the mean", {mean, 1, 1});
  call.Result("the variance", {variance, 1, 1});
  call.Source("src", shape.Rows(a));
  call.Source("gx", shape.Rows(residual));
  call.Source("gamma", {gamma, shape.pitch});
  call.Source("beta", {beta, shape.pitch});
  if (reuses_source && a.dtype == DType::kFloat32) {
    call.Spoils(a.address, shape.rows * shape.pitch * sizeof(float));
  }
  call.Needs(DeepNormScratch(shape.rows, shape.pitch, SizeOf(a.dtype), reuses_source)
                 .For(shape.rows, tiling.oneTmpSize / shape.pitch));
  call.Compute(
      [=, epsilon = operands.epsilon](std::span<Row> results, std::span<const Row> sources) {
        Row& z = results[0];
        for (size_t i = 0; i < z.size(); ++i) z[i] = alpha * sources[0][i] + sources[1][i];
        const double centre = results[1][0] = shape.MeanOf(z);
        results[2][0] = shape.MeanSquareAbout(centre, z);
        const double deviation = std::sqrt(results[2][0] + epsilon);
        for (size_t i = 0; i < z.size(); ++i) {
          z[i] = (z[i] - centre) / deviation * sources[2][i] + sources[3][i];
        }
      });
}

void IssueLayerNormGrad(const Site& site, const AscendC::LayerNormGradTiling& tiling,
                        const NormGradientOperands& operands, bool reuses_source) {
  const auto& [dx, normalized, dy, x, moments, gamma, scratch, epsilon] = operands;
  RequireAll(site, "LayerNormGrad", dx.dtype,
             {normalized, dy, x, moments.mean, moments.variance, gamma});
  NormalizedShape shape =
      NormalizedShapeOf(site, tiling, std::bit_cast<float>(tiling.lastDimValueBack));
  if (WorksInUb()) shape.columns = shape.pitch;  // the padding is summed too
  const RowForm form{dx.dtype, shape.columns, shape.pitch};
  const bool works_in_sources = reuses_source && dx.dtype == DType::kFloat32;
  RowCall call(site,
               {.in_place = works_in_sources ? "" : "dx=dy dx=x resForGamma=dy resForGamma=x",
                .read_first = "dy gamma",
                .stalls_scalar_unit = shape.rows % kFloatsPerBlock != 0},
               scratch, shape.rows,
               [&](Tally& tally, int64_t rows) { CountLayerNormGrad(tally, rows, form); });
  call.Result("dx", shape.Rows(dx));
  call.Result("resForGamma", shape.Rows(normalized));
  call.Source("dy", shape.Rows(dy));
  call.Source("x", shape.Rows(x));
  call.Source("gamma", {gamma, shape.pitch});
  call.Source("the mean", {moments.mean, 1, 1});
  call.Source("the variance", {moments.variance, 1, 1});
  for (const VectorOperand& source : {dy, x}) {
    if (works_in_sources) call.Spoils(source.address, shape.rows * shape.pitch * sizeof(float));
  }
  call.Needs(LayerNormGradScratch(shape.pitch, SizeOf(dx.dtype), reuses_source)
                 .For(shape.rows, tiling.oneCalSize / shape.pitch));
  call.Compute(
      [=, epsilon = operands.epsilon](std::span<Row> results, std::span<const Row> sources) {
        const double rstd = 1 / std::sqrt(sources[4][0] + epsilon);
        Row& gradient = results[0];  // of the normalised row, at first
        Row& y = results[1];
        Row products(y.size());
        for (size_t i = 0; i < y.size(); ++i) {
          gradient[i] = sources[0][i] * sources[2][i];
          y[i] = (sources[1][i] - sources[3][0]) * rstd;
          products[i] = gradient[i] * y[i];
        }
        // The mean of y is zero only if the given mean is the row's own.
        const double slope = shape.MeanOf(products);
        const double shift = shape.MeanOf(gradient) - slope * shape.MeanOf(y);
        for (size_t i = 0; i < y.size(); ++i) {
          gradient[i] = (gradient[i] - slope * y[i] - shift) * rstd;
        }
      });
}

void IssueLayerNormGradBeta(const Site& site, const AscendC::LayerNormGradBetaTiling& tiling,
                            const VectorOperand& d_gamma, const VectorOperand& d_beta,
                            const VectorOperand& normalized, const VectorOperand& dy,
                            const ScratchArgument& scratch) {
  RequireAll(site, "LayerNormGrad", dy.dtype, {d_gamma, d_beta, normalized});
  const NormalizedShape shape = NormalizedShapeOf(site, tiling, 0);
  const RowForm form{dy.dtype, shape.columns, shape.pitch};
  RowCall call(site,
               {.in_place = "dGamma=resForGamma dBeta=resForGamma dBeta=dy", .read_first = "dy"},
               scratch, shape.rows,
               [&](Tally& tally, int64_t rows) { CountLayerNormGradBeta(tally, rows, form); });
  call.Result("dGamma", {d_gamma, shape.columns});
  call.Result("dBeta", {d_beta, shape.columns});
  call.Source("dy", {dy, shape.columns, shape.pitch});
  call.Source("resForGamma", {normalized, shape.columns, shape.pitch});
  call.Needs(LayerNormGradBetaScratch(shape.pitch, SizeOf(dy.dtype))
                 .For(shape.rows, tiling.oneCalSize / shape.pitch));
  std::array<Row, 2> sums{Row(shape.columns), Row(shape.columns)};
  const auto compute = [&](std::span<Row> results, std::span<const Row> sources) {
    for (int64_t i = 0; i < shape.columns; ++i) {
      results[0][i] = sums[0][i] += sources[0][i] * sources[1][i];
      results[1][i] = sums[1][i] += sources[0][i];
    }
  };
  call.Compute(compute, /*is_pure=*/false);
}

void IssueNormalize(const Site& site, const AscendC::NormalizePara& shape,
                    const AscendC::NormalizeConfig& config, const NormOperands& operands,
                    const VectorOperand& variance) {
  RequireCall(site, "LayerNorm.of_a_matrix", operands.a.dtype, operands.d.dtype);
  RequireCall(site, "LayerNorm.gamma", operands.a.dtype, operands.gamma.dtype);
  if (config.isOnlyOutput) RequireCall(site, "LayerNorm.isOnlyOutput");
  if (config.reducePattern != AscendC::ReducePattern::AR) Unsupported("a Normalize that is not AR");
  Program& program = Program::Current();
  program.RequireRange(site, "rLength", shape.rLength, 1, shape.rLengthWithPadding);
  if (config.aLength != -1) {
    program.RequireRange(site, "aLength", shape.aLength, config.aLength, config.aLength);
  }
  const RowForm form{operands.a.dtype, shape.rLength, shape.rLengthWithPadding};
  const int weights = int{!config.isNoGamma} + int{!config.isNoBeta};
  RowCall call(
      site,
      {.tolerated = "dst=src rstd=variance", .read_first = "variance", .stalls_scalar_unit = true},
      operands.scratch, shape.aLength,
      [&](Tally& tally, int64_t rows) { CountNormalize(tally, rows, form, weights); });
  call.Result("dst", {operands.d, form.pitch, form.pitch});
  call.Result("rstd", {operands.spread, 1, 1});
  call.Source("src", {operands.a, form.pitch, form.pitch});
  call.Source("mean", {operands.mean, 1, 1});
  call.Source("variance", {variance, 1, 1});
  if (!config.isNoGamma) call.Source("gamma", {operands.gamma, form.columns});
  if (!config.isNoBeta) call.Source("beta", {operands.beta, form.columns});
  call.Needs(NormalizeScratch(form.pitch, SizeOf(operands.gamma.dtype)).For(shape.aLength));
  call.Compute(
      [=, epsilon = operands.epsilon](std::span<Row> results, std::span<const Row> sources) {
        const double rstd = results[1][0] = 1 / std::sqrt(sources[2][0] + epsilon);
        for (int64_t i = 0; i < form.pitch; ++i) {
          double& y = results[0][i] = (sources[0][i] - sources[1][0]) * rstd;
          if (i < form.columns && !config.isNoGamma) y *= sources[3][i];
          if (i < form.columns && !config.isNoBeta) y += sources.back()[i];
        }
      });
}

void IssueWelfordUpdate(const Site& site, const AscendC::WelfordUpdateParam& shape,
                        const Moments& after, const Moments& before, const VectorOperand& a,
                        const ScratchArgument& scratch, bool reuses_source, bool copies_rest) {
  for (const VectorOperand& moment : {after.mean, after.variance, before.mean, before.variance}) {
    RequireCall(site, "WelfordUpdate", a.dtype, moment.dtype);
  }
  Program& program = Program::Current();
  program.RequireRange(site, "rnLength", shape.rnLength, 1, 1);
  program.RequireRange(site, "abComputeLength", shape.abComputeLength, 1, shape.abLength);
  const int64_t count = shape.abComputeLength;
  const int64_t written = copies_rest ? shape.abLength : count;
  // That form reads the earlier mean again after it has written the new one.
  const bool works_in_source = reuses_source && a.dtype == DType::kFloat32 && WorksInUb();
  RowCall call(
      site,
      {.tolerated = works_in_source ? "variance=inVariance" : "mean=inMean variance=inVariance"},
      scratch, 1, [&](Tally& tally, int64_t length) {
        tally.Convert(a.dtype, length);
        tally.Chain(Basic::kUnary, length);
        tally.Chain(Basic::kBinary, length, works_in_source ? 6 : 5);
      });
  call.CutInto(count);
  call.Result("mean", {after.mean, written});
  call.Result("variance", {after.variance, written});
  call.Source("src", {a, count});
  call.Source("inMean", {before.mean, written});
  call.Source("inVariance", {before.variance, written});
  if (works_in_source) call.Spoils(a.address, count * sizeof(float));
  call.Needs(WelfordUpdateScratch(count, SizeOf(a.dtype), reuses_source));
  call.Compute([=](std::span<Row> results, std::span<const Row> sources) {
    std::ranges::copy(sources.subspan(1), results.begin());
    // Every step is in float, as on a chip, so that errors build up over the updates as they do
    // there.
    for (int64_t i = 0; i < count; ++i) {
      const auto x = static_cast<float>(sources[0][i]);
      const float step = x - static_cast<float>(results[0][i]);
      const float mean = static_cast<float>(results[0][i]) + step * shape.nRec;
      results[0][i] = mean;
      results[1][i] += step * (x - mean);
    }
  });
}

void IssueWelfordFinalize(const Site& site, const AscendC::WelfordFinalizePara& shape,
                          const Moments& whole, const Moments& columns,
                          const std::optional<VectorOperand>& counts,
                          const ScratchArgument& scratch, bool corrects) {
  RequireAll(site, "WelfordFinalize", DType::kFloat32,
             {whole.mean, whole.variance, columns.mean, columns.variance});
  if (corrects) RequireCall(site, "WelfordFinalize.isCorrection");
  Program& program = Program::Current();
  const int64_t length = shape.abLength;
  program.RequireRange(site, "abLength", length, 1, INT32_MAX);
  const bool is_weighted = counts || shape.tailCountLength != 0;
  if (!counts && is_weighted) {
    program.RequireRange(site, "headCountLength + tailCountLength",
                         int64_t{shape.headCountLength} + shape.tailCountLength, length, length);
    if (WorksInUb()) program.RequireRange(site, "tailCount", shape.tailCount, 1, INT32_MAX);
  }
  RowCall call(
      site, {.tolerated = "mean=inMean variance=inVariance", .read_first = "inMean"}, scratch, 1,
      [&](Tally& tally, int64_t piece) { CountWelfordFinalize(tally, piece, is_weighted); });
  call.CutInto(length);
  // Each result is followed by zeros to the end of its block.
  const int64_t written = WorksInUb() ? kFloatsPerBlock : 1;
  call.Result("mean", {whole.mean, written});
  call.Result("variance", {whole.variance, written});
  call.Source("inMean", {columns.mean, length});
  call.Source("inVariance", {columns.variance, length});
  if (counts) call.Source("counts", {*counts, length});
  call.Needs(WelfordFinalizeScratch(length));
  call.Compute([=](std::span<Row> results, std::span<const Row> sources) {
    const auto count = [&](int64_t i) { return counts ? sources[2][i] : WelfordCount(shape, i); };
    double& mean = results[0][0];
    for (int64_t i = 0; i < length; ++i) {
      mean += sources[0][i] * (is_weighted ? count(i) * shape.rRec : shape.abRec);
    }
    for (int64_t i = 0; i < length; ++i) {
      results[1][0] += sources[1][i] + count(i) * (sources[0][i] - mean) * (sources[0][i] - mean);
    }
    results[1][0] *= corrects ? shape.rRecWithCorrection : shape.rRec;
  });
}

}  // namespace tilebench::ascendc::detail
