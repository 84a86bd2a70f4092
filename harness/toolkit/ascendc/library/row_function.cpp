#include "tilebench/toolkit/ascendc/library/row_function.h"

#include <fmt/core.h>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/recorder.h"

namespace tilebench::ascendc::detail {
namespace {

bool IssueRowFunction(Program& program, const Site& site, const RowFunction& function) {
  const RowOperand& matrix = function.sources[0];
  if (const int64_t pitch = matrix.pitch * SizeOf(matrix.tensor.dtype);
      function.rows > 1 && pitch % kBlockBytes != 0) {
    program.Fail(FindingKind::kMisaligned, site,
                 fmt::format("its rows are {} bytes apart; pad them to a multiple of {} bytes",
                             pitch, kBlockBytes));
  }
  std::vector<Operand> operands;
  const auto use = [&](const RowOperand& operand, Access access) {
    const int64_t size = SizeOf(operand.tensor.dtype);
    program.RequireSpace(site, "an operand", operand.tensor.address, {Space::kUb});
    operands.push_back(
        {operand.tensor.address,
         access,
         {operand.columns * size, operand.pitch == 0 ? 1 : function.rows, operand.pitch * size}});
  };
  for (const RowOperand& result : function.results) use(result, Access::kWrite);
  for (const RowOperand& source : function.sources) use(source, Access::kRead);

  constexpr int64_t kFloatBytes = SizeOf(DType::kFloat32);
  const int64_t row_repeats = CeilDiv(matrix.columns * kFloatBytes, kRepeatBytes);
  return program.Runs(CoreKind::kVector, site) &&
         program.Issue({.opcode = Opcode::kVector,
                        .pipe = Pipe::kVector,
                        .variant = static_cast<uint8_t>(VectorCost::kSimple),
                        .element_bytes = kFloatBytes,
                        .m = static_cast<uint32_t>(function.rows * row_repeats * function.passes),
                        .site = site},
                       operands);
}

}  // namespace

void ApplyToRows(const Site& site, const RowFunction& function) {
  Program& program = Program::Current();
  if (!IssueRowFunction(program, site, function)) return;
  if (function.is_pure) {
    Note<effect::RowsComputed>(program, function.rows, function.results, function.sources,
                               function.compute);
  }
  std::vector<Row> results(function.results.size());
  std::vector<Row> sources(function.sources.size());
  for (int64_t row = 0; row < function.rows; ++row) {
    const auto element = [&](const RowOperand& operand, int64_t column) {
      const int64_t index = row * operand.pitch + column;
      return program.Bytes(operand.tensor.address + index * SizeOf(operand.tensor.dtype));
    };
    for (size_t i = 0; i < sources.size(); ++i) {
      const RowOperand& source = function.sources[i];
      sources[i].resize(source.columns);
      for (int64_t column = 0; column < source.columns; ++column) {
        sources[i][column] = Load(source.tensor.dtype, element(source, column));
      }
    }
    for (size_t i = 0; i < results.size(); ++i) results[i].assign(function.results[i].columns, 0);
    function.compute(results, sources);
    for (size_t i = 0; i < results.size(); ++i) {
      const RowOperand& result = function.results[i];
      for (int64_t column = 0; column < result.columns; ++column) {
        Store(results[i][column], result.tensor.dtype, element(result, column));
      }
    }
  }
}

}  // namespace tilebench::ascendc::detail
