#include "tilebench/toolkit/ascendc/library/quantization.h"

#include <fmt/core.h>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/toolkit/ascendc/library/row_function.h"

namespace tilebench::ascendc::detail {
namespace {

VectorOperand ElementsOn(const VectorOperand& tensor, int64_t count) {
  return {tensor.address + count * SizeOf(tensor.dtype), tensor.dtype};
}

// How many groups k is cut into, each with its own scale and offset.
int64_t GroupsAlongK(const Site& site, const AntiQuantization& call) {
  if (!call.scale.tensor) return 1;
  int64_t groups = call.is_k_inner ? call.shape.scaleWidth : call.shape.scaleHeight;
  if (groups == 0) groups = call.scale.tensor->shape.shape[call.is_k_inner ? 1 : 0];
  // The page counts the offset's rows, and the vendor's form for half needs no shape of the scale.
  if (groups == 0 && !call.is_k_inner && call.offset.tensor && call.d.dtype == DType::kFloat16) {
    groups = call.offset.tensor->shape.shape[0];
  }
  if (groups == 0 || call.k % groups != 0) {
    Program::Current().Fail(FindingKind::kIllegalInstruction, site,
                            fmt::format("the scale's shape cuts a k of {} into {} groups; give it "
                                        "in an AntiQuantShapeInfo, or with SetShapeInfo",
                                        call.k, groups));
  }
  return groups;
}

// Element i of a row of bytes that hold two signed 4-bit integers each, the first in the low bits.
double NibbleAt(const Row& bytes, int64_t i) {
  const int nibble = static_cast<int>(bytes[i / 2]) >> (i % 2 * 4) & 15;
  return nibble < 8 ? nibble : nibble - 16;
}

// The rows that have one row of coefficients each, or all the same one.
struct AntiQuantRows {
  int64_t first;
  int64_t rows;
  int64_t columns;
  RowOperand coefficients;  // without its tensor
  int64_t first_coefficient;
};

// As the vendor's fast forms go: a stripe of the rows at a time, and bfloat16 by way of floats.
void CountAntiQuant(Tally& tally, int64_t rows, int64_t columns, DType dtype) {
  const bool widens = dtype != DType::kFloat16;
  const int64_t all = rows * columns;
  tally.SetWidth(SizeOf(DType::kFloat16));
  tally.Chain(Basic::kCast, all);
  if (widens) tally.SetWidth(SizeOf(DType::kFloat32));
  if (widens) tally.Chain(Basic::kCast, all, 2);
  const int64_t width = widens ? kFloatsPerRepeat : 2 * kFloatsPerRepeat;
  if (rows == 1) return tally.Chain(Basic::kUnary, all, 2);
  tally.Chain(Basic::kBinary, rows * width, 2 * CeilDiv(columns, width));
}

// The scales become floats. Then the sums do, are scaled stripe by stripe, and go to the result.
void CountDequant(Tally& tally, int64_t rows, int64_t columns, DType dtype) {
  if (WorksInUb()) tally.Chain(Basic::kUnary, columns);
  tally.Chain(Basic::kCast, rows * columns);
  tally.Batch(Basic::kBinary, rows * kFloatsPerRepeat, CeilDiv(columns, kFloatsPerRepeat));
  if (WorksInUb() && dtype == DType::kFloat32) tally.Chain(Basic::kUnary, rows * columns);
  tally.Convert(dtype, rows * columns);
}

void AntiQuantize(const LibraryCall& library, const AntiQuantization& call,
                  const AntiQuantRows& part) {
  const int64_t row_bytes = call.has_nibbles ? part.columns / 2 : part.columns;
  const VectorOperand a{call.from + part.first * row_bytes,
                        call.has_nibbles ? DType::kUint8 : DType::kInt8};
  RowFunction function{
      part.rows,
      {{ElementsOn(call.d, part.first * part.columns), part.columns, part.columns}},
      {{a, row_bytes, row_bytes}}};
  for (const Coefficients* given : {&call.offset, &call.scale}) {
    if (!given->tensor) continue;
    function.sources.push_back(part.coefficients);
    function.sources.back().tensor = ElementsOn(*given->tensor, part.first_coefficient);
  }
  // A chip has no arithmetic in bfloat16, and works in float32 for it.
  const DType sum_dtype = call.d.dtype == DType::kFloat16 ? DType::kFloat16 : DType::kFloat32;
  function.is_pure = true;
  function.compute = [=](std::span<Row> results, std::span<const Row> sources) {
    for (int64_t i = 0; i < part.columns; ++i) {
      const int64_t group = i * part.coefficients.columns / part.columns;
      const double offset = call.offset.tensor ? sources[1][group] : call.offset.scalar;
      const double scale = call.scale.tensor ? sources.back()[group] : call.scale.scalar;
      const double x = call.has_nibbles ? NibbleAt(sources[0], i) : sources[0][i];
      results[0][i] = RoundTo(x + offset, sum_dtype) * scale;
    }
  };
  library.Charge(part.rows, [&](Tally& tally, int64_t rows) {
    CountAntiQuant(tally, rows, part.columns, call.d.dtype);
  });
  ApplyToRows(library.site(), function);
}

}  // namespace

void IssueQuant(const Site& site, const AscendC::AscendQuantConfig& fixed, const VectorOperand& d,
                const VectorOperand& a, const Coefficients& scale, const Coefficients& offset,
                int64_t channels, int64_t count, const ScratchArgument& scratch) {
  RequireCall(site, "AscendQuant", a.dtype);
  if (fixed.workLocalSize != 0 && fixed.calcCount != 0 &&
      (!scale.tensor || fixed.scaleCount != 0)) {
    count = fixed.calcCount;
    channels = fixed.scaleCount;
  }
  if (count == 0) return;
  if (scale.tensor) {
    Program::Current().RequireRange(site, "scaleCount", channels, 1, count);
    RequireMultiple(site, "calCount", count, channels);
    if (count > channels) RequireMultiple(site, "scaleCount", channels, kBlockBytes);
  }
  const int64_t columns = scale.tensor ? channels : count;
  const int64_t rows = count / columns;
  RowCall call(site, {.in_place = "dst=src", .read_first = "src"}, scratch, rows,
               [&](Tally& tally, int64_t length) {
                 if (a.dtype == DType::kFloat32) tally.Chain(Basic::kCast, length, rows);
                 tally.SetWidth(SizeOf(DType::kFloat16));
                 tally.Chain(scale.tensor ? Basic::kBinary : Basic::kUnary, length, rows);
                 tally.Chain(offset.tensor ? Basic::kBinary : Basic::kUnary, length, rows);
                 tally.Chain(Basic::kCast, length, rows);
               });
  call.CutInto(columns);
  call.Result("dst", {d, columns, columns});
  call.Source("src", {a, columns, columns});
  if (scale.tensor) call.Source("scale", {*scale.tensor, columns});
  if (offset.tensor) call.Source("offset", {*offset.tensor, columns});
  call.Needs(QuantScratch(columns));
  call.Compute([=](std::span<Row> results, std::span<const Row> sources) {
    const auto narrow = [](double x) { return RoundTo(x, DType::kFloat16); };
    for (int64_t i = 0; i < columns; ++i) {
      const double factor = narrow(scale.tensor ? sources[1][i] : scale.scalar);
      const double addend = narrow(offset.tensor ? sources[2][i] : offset.scalar);
      results[0][i] = narrow(narrow(narrow(sources[0][i]) * factor) + addend);
    }
  });
}

void IssueDequant(const Site& site, Dequantization dequant, AscendC::DequantParams shape,
                  AscendC::DeQuantMode mode) {
  const auto& [d, a, scale, scale_dtype, scratch] = dequant;
  RequireCall(site, "AscendDequant", scale_dtype, d.dtype);
  Program::Current().RequireRange(site, "calCount", shape.calCount, 1, shape.n);
  const int64_t per_block = kBlockBytes / SizeOf(d.dtype);
  if (mode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW && shape.m == 1 &&
      shape.calCount % per_block == 0 && shape.n % shape.calCount == 0) {
    shape = {shape.n / shape.calCount, shape.calCount, shape.calCount};
  }
  const int64_t columns = shape.calCount;
  RowCall call(
      site, {.tolerated = "dst=src", .read_first = "deqScale"}, scratch, shape.m,
      [&](Tally& tally, int64_t rows) { CountDequant(tally, rows, columns, dequant.d.dtype); });
  call.Result("dst", {d, columns, RoundUp(shape.n, per_block)});
  call.Source("src", {a, columns, shape.n});
  const int64_t step = scale_dtype == DType::kUint64 ? 2 : 1;
  if (scale.tensor) {
    call.Source("deqScale", {{scale.tensor->address, step == 2 ? DType::kFloat32 : scale_dtype},
                             columns * step});
  }
  call.Needs(DequantScratch(shape.n, columns).For(shape.m));
  call.Compute([=, scalar = scale.scalar](std::span<Row> results, std::span<const Row> sources) {
    for (int64_t i = 0; i < columns; ++i) {
      const double factor = sources.size() > 1 ? sources[1][i * step] : scalar;
      results[0][i] = static_cast<float>(sources[0][i]) * static_cast<float>(factor);
    }
  });
}

void IssueDequant(const Site& site, Dequantization dequant, uint32_t count, uint32_t columns) {
  constexpr auto kAsGiven = AscendC::DeQuantMode::DEQUANT_WITH_MULTI_ROW;
  Program::Current().RequireRange(site, "the scale's size", columns, 1, UINT32_MAX);
  const uint32_t rows = count / columns;
  const uint32_t rest = count % columns;
  if (rows > 0) IssueDequant(site, dequant, {rows, columns, columns}, kAsGiven);
  if (rest == 0) return;
  dequant.d = ElementsOn(dequant.d, rows * RoundUp(columns, kBlockBytes / SizeOf(dequant.d.dtype)));
  dequant.a = ElementsOn(dequant.a, count - rest);
  IssueDequant(site, dequant, {1, columns, rest}, kAsGiven);
}

void IssueAntiQuant(const Site& site, const AntiQuantization& anti) {
  RequireCall(site, "AscendAntiQuant", anti.has_nibbles ? ElementType::Int4() : DType::kInt8,
              anti.d.dtype);
  const bool is_per_tensor = !anti.scale.tensor && !anti.offset.tensor;
  if (!is_per_tensor) Program::Current().RequireRange(site, "k", anti.k, 1, anti.count);
  if (!is_per_tensor && anti.is_k_inner) {
    RequireMultiple(site, "the k of a transposed matrix", anti.k, kBlockBytes);
  }
  const int64_t n = is_per_tensor ? 1 : anti.count / anti.k;
  const int64_t groups = GroupsAlongK(site, anti);

  LibraryCall call(site, {}, anti.scratch);
  call.Writes("dst", anti.d.address, {anti.count * SizeOf(anti.d.dtype)});
  call.Reads("src", anti.from, {anti.has_nibbles ? anti.count / 2 : anti.count});
  const Extent coefficients{groups * n * SizeOf(anti.d.dtype)};
  if (anti.scale.tensor) call.Reads("scale", anti.scale.tensor->address, coefficients);
  if (anti.offset.tensor) call.Reads("offset", anti.offset.tensor->address, coefficients);
  call.Needs(AntiQuantScratch(anti.count, anti.d.dtype == DType::kBfloat16, is_per_tensor));
  call.Run([&] {
    if (is_per_tensor) return AntiQuantize(call, anti, {0, 1, anti.count, {.columns = 1}, 0});
    if (anti.is_k_inner) {
      return AntiQuantize(call, anti, {0, n, anti.k, {.columns = groups, .pitch = groups}, 0});
    }
    const int64_t rows = anti.k / groups;
    for (int64_t group = 0; group < groups; ++group) {
      AntiQuantize(call, anti, {group * rows, rows, n, {.columns = n}, group * n});
    }
  });
}

}  // namespace tilebench::ascendc::detail
