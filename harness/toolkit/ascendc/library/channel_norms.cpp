#include "tilebench/toolkit/ascendc/library/channel_norms.h"

#include <cmath>
#include <numeric>

#include "tilebench/toolkit/ascendc/library/normalized_shape.h"

namespace tilebench::ascendc::detail {
namespace {

// Guessed: sums go batch by batch, and statistics and weights are spread batch by batch.
void CountBatchNorm(Tally& tally, int64_t batches, int64_t columns, DType dtype) {
  const int64_t all = batches * columns;
  tally.Convert(dtype, all);
  tally.Chain(Basic::kUnary, all, 3);
  tally.Chain(Basic::kBinary, columns, 2 * batches);
  for (int step = 0; step < 3; ++step) tally.Batch(Basic::kBinary, columns, batches);
  tally.Chain(Basic::kMath, columns);
  tally.Chain(Basic::kDivide, columns);
  for (int weight = 0; weight < 2; ++weight) {
    tally.Wait();
    tally.Read(batches);
    tally.Batch(Basic::kFill, columns, batches);
    tally.Chain(Basic::kBinary, all);
  }
  tally.Convert(dtype, all);
}

// The scalar unit hands each plane its mean, its gamma and its beta.
void CountGroupNorm(Tally& tally, int64_t groups, const AscendC::GroupNormTiling& t, DType dtype) {
  const int64_t length = int64_t{t.d} * t.hwAlignSize;
  tally.Convert(dtype, groups * length);
  tally.Chain(Basic::kFill, groups * length);
  tally.Chain(Basic::kBinary, groups * length);
  tally.Chain(Basic::kSum, length, 2 * groups);
  tally.Chain(Basic::kUnary, 1, 4 * groups);
  for (const Basic kind : {Basic::kMath, Basic::kDivide}) tally.Chain(kind, 1, groups);
  tally.Wait();
  tally.Chain(Basic::kUnary, length, groups);
  tally.Wait();
  tally.Read(3 * groups * t.d);
  tally.Chain(Basic::kUnary, t.hw, 3 * groups * t.d);
  tally.Convert(dtype, groups * length);
}

// The whole tensor is one row, and the statistics and the weights are one each.
void NameTensors(RowCall& call, const NormOperands& operands, int64_t count, int64_t statistics,
                 int64_t weights) {
  call.Result("dst", {operands.d, count});
  call.Result("the mean", {operands.mean, statistics});
  call.Result("the variance", {operands.spread, statistics});
  call.Source("src", {operands.a, count});
  call.Source("gamma", {operands.gamma, weights});
  call.Source("beta", {operands.beta, weights});
}

}  // namespace

void IssueBatchNorm(const Site& site, const AscendC::BatchNormTiling& tiling,
                    const NormOperands& operands) {
  const DType dtype = operands.a.dtype;
  RequireCall(site, "BatchNorm", dtype);
  const int64_t batches = tiling.originalBLength;
  const int64_t columns = tiling.meanVarSize;
  const int64_t per_block = kBlockBytes / SizeOf(dtype);
  Program::Current().RequireRange(site, "the tiling's originalBLength", batches, 1, UINT16_MAX);
  Program::Current().RequireRange(site, "the tiling's meanVarSize", columns, 1, INT32_MAX);
  RequireMultiple(site, "S * H", columns, per_block);
  RowCall call(site, {.in_place = "dst=src", .read_first = "src", .stalls_scalar_unit = true},
               operands.scratch, 1, [&](Tally& tally, int64_t blocks) {
                 CountBatchNorm(tally, batches, blocks * per_block, dtype);
               });
  call.CutInto(columns / per_block);
  NameTensors(call, operands, batches * columns, columns, batches);
  call.Needs(BatchNormScratch(batches, columns, SizeOf(dtype))
                 .For(columns / per_block, tiling.shCurLength / per_block));
  const NormalizedShape shape{columns, batches, batches,
                              ShareOf(batches, tiling.firstDimValueBack)};
  call.Compute(
      [=, epsilon = operands.epsilon](std::span<Row> results, std::span<const Row> sources) {
        Row x(batches);
        for (int64_t column = 0; column < columns; ++column) {
          for (int64_t b = 0; b < batches; ++b) x[b] = sources[0][b * columns + column];
          const double mean = results[1][column] = shape.MeanOf(x);
          results[2][column] = shape.MeanSquareAbout(mean, x);
          const double deviation = std::sqrt(results[2][column] + epsilon);
          for (int64_t b = 0; b < batches; ++b) {
            results[0][b * columns + column] =
                (x[b] - mean) / deviation * sources[1][b] + sources[2][b];
          }
        }
      });
}

void IssueGroupNorm(const Site& site, const AscendC::GroupNormTiling& tiling,
                    const NormOperands& operands, bool reuses_source) {
  const DType dtype = operands.a.dtype;
  RequireCall(site, "GroupNorm", dtype);
  Program& program = Program::Current();
  const int64_t plane = tiling.hwAlignSize;
  program.RequireRange(site, "the tiling's n", tiling.n, 1, UINT16_MAX);
  program.RequireRange(site, "the tiling's c", tiling.c, 1, UINT16_MAX);
  program.RequireRange(site, "the tiling's g * d", int64_t{tiling.g} * tiling.d, tiling.c,
                       tiling.c);
  program.RequireRange(site, "the tiling's hw", tiling.hw, 1, std::min<int64_t>(plane, INT32_MAX));
  const int64_t groups = int64_t{tiling.n} * tiling.g;
  const int64_t length = tiling.d * plane;
  // Floats are worked on in the destination.
  RowCall call(site,
               {.in_place = dtype == DType::kFloat16 ? "dst=src" : "",
                .read_first = "src",
                .stalls_scalar_unit = true},
               operands.scratch, 1,
               [&](Tally& tally, int64_t piece) { CountGroupNorm(tally, piece, tiling, dtype); });
  call.CutInto(groups);
  NameTensors(call, operands, groups * length, groups, tiling.c);
  call.Needs(DeepNormScratch(groups, length, SizeOf(dtype), reuses_source)
                 .For(groups, tiling.bsCurLength));
  const double share = ShareOf(int64_t{tiling.d} * tiling.hw, tiling.factor);
  call.Compute(
      [=, epsilon = operands.epsilon](std::span<Row> results, std::span<const Row> sources) {
        for (int64_t group = 0; group < groups; ++group) {
          const auto x = std::span(sources[0]).subspan(group * length, length);
          // The padding is summed too, but stays out of the variance and of the result.
          const double mean = results[1][group] = std::accumulate(x.begin(), x.end(), 0.0) * share;
          double& variance = results[2][group];
          for (int64_t i = 0; i < length; ++i) {
            if (i % plane < tiling.hw) variance += (x[i] - mean) * (x[i] - mean) * share;
          }
          const double deviation = std::sqrt(variance + epsilon);
          for (int64_t i = 0; i < length; ++i) {
            if (i % plane >= tiling.hw) continue;
            const int64_t channel = group % tiling.g * tiling.d + i / plane;
            results[0][group * length + i] =
                (x[i] - mean) / deviation * sources[1][channel] + sources[2][channel];
          }
        }
      });
}

}  // namespace tilebench::ascendc::detail
