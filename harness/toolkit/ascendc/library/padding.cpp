#include "tilebench/toolkit/ascendc/library/padding.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

#include "tilebench/base/arithmetic.h"
#include "tilebench/toolkit/ascendc/library/row_function.h"

namespace tilebench::ascendc::detail {
namespace {

using AscendC::DataFormat;

// Rows that fill whole blocks keep their places, and get the value in their last block.
void PadInPlace(const Site& site, const AscendC::PadTiling& tiling, const AscendC::PadParams& pad,
                const VectorOperand& d, const VectorOperand& a) {
  Program& program = Program::Current();
  const int64_t width = tiling.srcWidth;
  const int64_t first = tiling.srcOriWidth;
  const int64_t per_block = kBlockBytes / SizeOf(a.dtype);
  program.RequireRange(site, "leftPad, for rows of whole blocks,", pad.leftPad, 0, 0);
  program.RequireRange(site, "the tiling's srcOriWidth", first, width - per_block, width);
  program.RequireRange(site, "rightPad", pad.rightPad, 0, width - first);
  RowCall call(site, {.in_place = "dst=src", .read_first = "src", .written_last = "dst"}, {},
               tiling.srcHeight, [&](Tally& tally, int64_t rows) {
                 tally.SetWidth(SizeOf(a.dtype));
                 tally.Chain(Basic::kMove, rows * width);
                 tally.Add(Basic::kFill, rows * kRepeatBytes / SizeOf(a.dtype), 1, 0);
               });
  call.Result("dst", {d, width, width});
  call.Source("src", {a, first + pad.rightPad == width ? first : width, width});
  call.Compute([=](std::span<Row> results, std::span<const Row> sources) {
    std::ranges::copy(sources[0], results[0].begin());
    std::fill_n(results[0].begin() + first, pad.rightPad, pad.padValue);
  });
}

// An NCDHW tensor, and where each of its elements lies in a format that cuts C into 16s.
struct BlockedShape {
  int64_t n, c, d, hw;
  bool is_fractal;  // N is cut too

  [[nodiscard]] int64_t c1() const { return CeilDiv(c, kFractalRows); }
  [[nodiscard]] int64_t plane() const { return RoundUp(hw, kFractalRows); }
  [[nodiscard]] int64_t IndexOf(int64_t batch, int64_t channel, int64_t depth,
                                int64_t point) const {
    const int64_t row = (depth * c1() + channel / kFractalRows) * hw + point;
    const int64_t rows =
        is_fractal ? row * RoundUp(n, kFractalRows) + batch : batch * d * c1() * hw + row;
    return rows * kFractalRows + channel % kFractalRows;
  }
};

}  // namespace

void IssuePad(const Site& site, const AscendC::PadTiling& tiling, const AscendC::PadParams& pad,
              const VectorOperand& d, const VectorOperand& a, const ScratchArgument& scratch) {
  RequireCall(site, "Pad", a.dtype);
  Program& program = Program::Current();
  program.RequireRange(site, "the tiling's srcHeight", tiling.srcHeight, 1, INT32_MAX);
  program.RequireRange(site, "the tiling's srcWidth", tiling.srcWidth, 1, INT32_MAX);
  const int64_t size = SizeOf(a.dtype);
  const int64_t width = tiling.srcWidth;
  const int64_t padded = RoundUp(width, kBlockBytes / size);
  if (padded == width) return PadInPlace(site, tiling, pad, d, a);
  program.RequireRange(site, "leftPad + rightPad", pad.leftPad + pad.rightPad, padded - width,
                       padded - width);
  const int64_t height = tiling.srcHeight;
  // Each element is spread over a block, moved, and transposed back, row by row.
  RowCall call(site, {}, scratch, 1, [&](Tally& tally, int64_t rows) {
    const int64_t spread = padded * kFloatsPerBlock;
    tally.Chain(Basic::kFill, kFloatsPerBlock,
                rows * (int{pad.leftPad > 0} + int{pad.rightPad > 0}));
    tally.Chain(Basic::kMove, spread, 4 * rows);
  });
  call.CutInto(height);
  call.Result("dst", {d, height * padded});
  call.Source("src", {a, height * width});
  call.Needs(PadScratch(height, width, size));
  call.Compute([=](std::span<Row> results, std::span<const Row> sources) {
    std::ranges::fill(results[0], pad.padValue);
    for (int64_t row = 0; row < height; ++row) {
      std::copy_n(&sources[0][row * width], width, &results[0][row * padded + pad.leftPad]);
    }
  });
}

void IssueUnPad(const Site& site, const AscendC::UnPadTiling& tiling, int64_t right,
                const VectorOperand& d, const VectorOperand& a) {
  RequireCall(site, "Pad", a.dtype);
  Program& program = Program::Current();
  const int64_t size = SizeOf(a.dtype);
  const int64_t width = tiling.srcWidth;
  program.RequireRange(site, "the tiling's srcHeight", tiling.srcHeight, 1, UINT16_MAX);
  program.RequireRange(site, "the tiling's srcWidth", width, 1, UINT16_MAX);
  RequireMultiple(site, "a row's length in bytes", width * size, kBlockBytes);
  program.RequireRange(site, "rightPad", right, 0, width - 1);
  // One GatherMask.
  RowCall call(site, {.in_place = "dst=src", .written_last = "dst", .is_composed = true}, {},
               tiling.srcHeight, [&](Tally& tally, int64_t rows) {
                 tally.SetWidth(size);
                 tally.Add(Basic::kCompact, rows * RoundUp(width, kRepeatBytes / size), 1, 0);
               });
  call.Result("dst", {d, width - right, width - right});
  call.Source("src", {a, width - right, width});
  call.Compute(
      [](std::span<Row> results, std::span<const Row> sources) { results[0] = sources[0]; });
}

void IssueTransData(const Site& site, const AscendC::TransDataConfig& formats,
                    std::span<const int64_t> to, std::span<const int64_t> from,
                    const VectorOperand& d, const VectorOperand& a,
                    const ScratchArgument& scratch) {
  RequireCall(site, "TransData", a.dtype);
  const bool blocks = formats.srcFormat == DataFormat::NCDHW;
  const auto [plain_format, format] = blocks ? std::pair(formats.srcFormat, formats.dstFormat)
                                             : std::pair(formats.dstFormat, formats.srcFormat);
  const std::span<const int64_t> plain = blocks ? from : to;
  const bool is_fractal = format == DataFormat::FRACTAL_Z_3D;
  if (plain_format != DataFormat::NCDHW || (!is_fractal && format != DataFormat::NDC1HWC0) ||
      plain.size() != 5 || std::ranges::min(plain) <= 0) {
    Program::Current().Fail(FindingKind::kIllegalInstruction, site,
                            "one format must be NCDHW, with five positive sizes, and the other "
                            "NDC1HWC0 or FRACTAL_Z_3D");
  }
  const BlockedShape shape{plain[0], plain[1], plain[2], plain[3] * plain[4], is_fractal};
  std::vector<int64_t> sizes{shape.d, shape.c1(), plain[3], plain[4], kFractalRows};
  if (is_fractal) {
    sizes.insert(sizes.end() - 1, {CeilDiv(shape.n, kFractalRows), kFractalRows});
  } else {
    sizes.insert(sizes.begin(), shape.n);
  }
  if (!std::ranges::equal(sizes, blocks ? to : from)) {
    Program::Current().Fail(FindingKind::kIllegalInstruction, site,
                            fmt::format("the shapes disagree: NCDHW of ({}) goes with ({})",
                                        fmt::join(plain, ", "), fmt::join(sizes, ", ")));
  }
  const int64_t plain_count = shape.n * shape.c * shape.d * shape.plane();
  const int64_t blocked_count =
      std::reduce(sizes.begin(), sizes.end(), int64_t{1}, std::multiplies());
  // Guessed: a transposition and a copy for each plane of 16 channels; fractals take both twice.
  RowCall call(site, {.read_first = "src"}, scratch, 1, [&](Tally& tally, int64_t /*rows*/) {
    const int64_t planes = (is_fractal ? 1 : shape.n) * shape.d * shape.c1();
    tally.SetWidth(SizeOf(a.dtype));
    tally.Chain(Basic::kMove, blocked_count / planes, planes * (is_fractal ? 4 : 2));
  });
  call.Result("dst", {d, blocks ? blocked_count : plain_count});
  call.Source("src", {a, blocks ? plain_count : blocked_count});
  call.Needs(TransDataScratch(shape.n, shape.c, shape.d, shape.hw, is_fractal, blocks));
  call.Compute([=](std::span<Row> results, std::span<const Row> sources) {
    for (int64_t plane = 0; plane < shape.n * shape.c * shape.d; ++plane) {
      for (int64_t point = 0; point < shape.hw; ++point) {
        const int64_t in_plain = plane * shape.plane() + point;
        const int64_t in_blocks = shape.IndexOf(plane / shape.d / shape.c,
                                                plane / shape.d % shape.c, plane % shape.d, point);
        results[0][blocks ? in_blocks : in_plain] = sources[0][blocks ? in_plain : in_blocks];
      }
    }
  });
}

}  // namespace tilebench::ascendc::detail
