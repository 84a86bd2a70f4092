#include "tilebench/toolkit/ascendc/library/quantization.h"

#include <fmt/core.h>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/toolkit/ascendc/library/row_function.h"

namespace tilebench::ascendc::detail {
namespace {

// Guesses, from the steps that the vendor's API reference lists.
constexpr int kDequantPasses = 3;
constexpr int kAntiQuantPasses = 3;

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

void AntiQuantize(const Site& site, const AntiQuantization& call, const AntiQuantRows& part) {
  const int64_t row_bytes = call.has_nibbles ? part.columns / 2 : part.columns;
  const VectorOperand a{call.from + part.first * row_bytes,
                        call.has_nibbles ? DType::kUint8 : DType::kInt8};
  RowFunction function{
      part.rows,
      kAntiQuantPasses,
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
  ApplyToRows(site, function);
}

}  // namespace

void IssueDequant(const Site& site, AscendC::DequantParams shape, AscendC::DeQuantMode mode,
                  const VectorOperand& d, const VectorOperand& a, const Coefficients& scale) {
  Program::Current().RequireRange(site, "calCount", shape.calCount, 1, shape.n);
  const int64_t per_block = kBlockBytes / SizeOf(d.dtype);
  if (mode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW && shape.m == 1 &&
      shape.calCount % per_block == 0 && shape.n % shape.calCount == 0) {
    shape = {shape.n / shape.calCount, shape.calCount, shape.calCount};
  }
  const int64_t columns = shape.calCount;
  RowFunction dequant{shape.m,
                      kDequantPasses,
                      {{d, columns, RoundUp(shape.n, per_block)}},
                      {{a, columns, shape.n}}};
  const int64_t step = scale.tensor && scale.tensor->dtype == DType::kUint64 ? 2 : 1;
  if (scale.tensor) {
    const DType dtype = step == 2 ? DType::kFloat32 : scale.tensor->dtype;
    dequant.sources.push_back({{scale.tensor->address, dtype}, columns * step});
  }
  dequant.is_pure = true;
  dequant.compute = [=](std::span<Row> results, std::span<const Row> sources) {
    for (int64_t i = 0; i < columns; ++i) {
      const double factor = scale.tensor ? sources[1][i * step] : scale.scalar;
      results[0][i] = static_cast<float>(sources[0][i]) * static_cast<float>(factor);
    }
  };
  ApplyToRows(site, dequant);
}

void IssueDequant(const Site& site, uint32_t count, uint32_t columns, const VectorOperand& d,
                  const VectorOperand& a, const Coefficients& scale) {
  constexpr auto kAsGiven = AscendC::DeQuantMode::DEQUANT_WITH_MULTI_ROW;
  Program::Current().RequireRange(site, "the scale's size", columns, 1, UINT32_MAX);
  const uint32_t rows = count / columns;
  const uint32_t rest = count % columns;
  if (rows > 0) IssueDequant(site, {rows, columns, columns}, kAsGiven, d, a, scale);
  if (rest == 0) return;
  const int64_t pitch = RoundUp(columns, kBlockBytes / SizeOf(d.dtype));
  IssueDequant(site, {1, columns, rest}, kAsGiven, ElementsOn(d, rows * pitch),
               ElementsOn(a, count - rest), scale);
}

void IssueAntiQuant(const Site& site, const AntiQuantization& call) {
  if (!call.scale.tensor && !call.offset.tensor) {
    return AntiQuantize(site, call, {0, 1, call.count, {.columns = 1}, 0});
  }
  Program::Current().RequireRange(site, "k", call.k, 1, call.count);
  const int64_t n = call.count / call.k;
  const int64_t groups = GroupsAlongK(site, call);
  if (call.is_k_inner) {
    return AntiQuantize(site, call, {0, n, call.k, {.columns = groups, .pitch = groups}, 0});
  }
  const int64_t rows = call.k / groups;
  for (int64_t group = 0; group < groups; ++group) {
    AntiQuantize(site, call, {group * rows, rows, n, {.columns = n}, group * n});
  }
}

}  // namespace tilebench::ascendc::detail
