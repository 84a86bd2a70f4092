#include "tilebench/toolkit/ascendc/library/reshape.h"

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/arithmetic.h"
#include "tilebench/toolkit/ascendc/library/library_call.h"

namespace tilebench::ascendc::detail {
namespace {

// A column is spread over blocks, and those over the rows, which are packed if they are ragged.
void CountBroadcast(Tally& tally, int64_t rows, int64_t columns, int axis, int64_t source_count,
                    int64_t size) {
  const int64_t width = std::max(size, SizeOf(DType::kFloat16));
  const int64_t count = rows * columns;
  tally.SetWidth(width);
  if (size == 1) tally.Chain(Basic::kCast, source_count);
  if (source_count == 1) {
    tally.Wait();
    tally.Read(1);
    tally.Chain(Basic::kFill, count);
  } else if (source_count == count) {
    tally.Chain(Basic::kMove, count);
  } else {
    tally.Chain(axis == 0 ? Basic::kFill : Basic::kMove,
                (axis == 0 ? 1 : rows) * kBlockBytes / width);
    const int64_t padded = rows * RoundUp(columns, kRepeatBytes / width);
    tally.Chain(Basic::kMove, padded);
    if (WorksInUb() && columns * width % kBlockBytes != 0) tally.Chain(Basic::kCompact, padded);
  }
  if (size == 1) tally.Chain(Basic::kCast, count);
}

}  // namespace

void IssueBroadcast(const Site& site, int axis, const MatrixShape& to, const MatrixShape& from,
                    const VectorOperand& d, const Address& a, const ScratchArgument& scratch) {
  RequireCall(site, "Broadcast", d.dtype);
  const int64_t size = SizeOf(d.dtype);
  const int64_t count = to.rows * to.columns;
  const int64_t source_count = from.rows * from.columns;
  const bool is_plain = source_count == 1 || source_count == count;
  const bool fits = axis == 0 ? from.rows == 1 && from.columns == to.columns
                              : from.columns == 1 && from.rows == to.rows;
  if (!is_plain && !fits && count > 0) {
    Program::Current().Fail(
        FindingKind::kIllegalInstruction, site,
        fmt::format("{} x {} cannot become {} x {} along axis {}; a chip takes the source's size "
                    "there for 1, and the other for the result's",
                    from.rows, from.columns, to.rows, to.columns, axis));
  }
  if (!is_plain && WorksInUb()) {
    if (axis == 0) {
      RequireMultiple(site, "a row's length in bytes", from.columns * size, kBlockBytes);
    }
    if (axis == 1 && from.rows * size % kBlockBytes != 0) {
      RequireCall(site, "Broadcast.ragged_columns");
    }
  }

  const bool reads_first = source_count > 1 && (is_plain || axis == 1);
  LibraryCall call(site,
                   {.tolerated = "dst=src",
                    .read_first = reads_first ? "src" : "",
                    .stalls_scalar_unit = source_count == 1},
                   scratch);
  call.Writes("dst", d.address, {count * size});
  call.Reads("src", a, {source_count * size});
  call.Needs(BroadcastScratch(axis, to.rows, to.columns, source_count, size));
  call.Run([&] {
    call.Charge(to.rows, [&](Tally& tally, int64_t rows) {
      CountBroadcast(tally, rows, to.columns, axis, source_count, size);
    });
    if (source_count == count) return Reshape(site, {1, count, 0, 1}, d, a);
    Reshape(site, {to.rows, to.columns, from.rows > 1 ? 1 : 0, from.columns > 1 ? 1 : 0}, d, a);
  });
}

void IssueMatrixTranspose(const Site& site, const MatrixShape& from, const VectorOperand& d,
                          const Address& a) {
  RequireCall(site, "Transpose.by_tiling", d.dtype);
  RequireMultiple(site, "the height", from.rows, kFractalRows);
  RequireMultiple(site, "the width", from.columns, kFractalRows);
  const int64_t bytes = from.rows * from.columns * SizeOf(d.dtype);
  // One instruction reads a fractal before it writes it.
  LibraryCall call(site, {.in_place = bytes == kFractalBytes ? "dst=src" : "",
                          .written_last = "dst",
                          .is_composed = true});
  call.Writes("dst", d.address, {bytes});
  call.Reads("src", a, {bytes});
  call.Run([&] { Reshape(site, {from.columns, from.rows, 1, from.columns}, d, a); });
}

}  // namespace tilebench::ascendc::detail
