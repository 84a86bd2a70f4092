#include "tilebench/toolkit/ascendc/library/row_function.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/recorder.h"
#include "tilebench/tensor/convert.h"

namespace tilebench::ascendc::detail {
namespace {

Extent ExtentOf(const RowOperand& operand, int64_t rows) {
  const int64_t size = SizeOf(operand.tensor.dtype);
  return {operand.columns * size, operand.pitch == 0 ? std::min<int64_t>(rows, 1) : rows,
          operand.pitch * size};
}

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
    operands.push_back({operand.tensor.address, access, ExtentOf(operand, function.rows)});
  };
  for (const RowOperand& result : function.results) use(result, Access::kWrite);
  for (const RowOperand& source : function.sources) use(source, Access::kRead);

  return program.Issue({.opcode = Opcode::kVector,
                        .pipe = Pipe::kVector,
                        .element_bytes = sizeof(float),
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
    const auto start = [&](const RowOperand& operand) {
      return program.Bytes(operand.tensor.address +
                           row * operand.pitch * SizeOf(operand.tensor.dtype));
    };
    for (size_t i = 0; i < sources.size(); ++i) {
      const RowOperand& source = function.sources[i];
      sources[i].resize(source.columns);
      ToDoubles(source.tensor.dtype, start(source), source.columns, sources[i].data());
    }
    for (size_t i = 0; i < results.size(); ++i) results[i].assign(function.results[i].columns, 0);
    function.compute(results, sources);
    for (size_t i = 0; i < results.size(); ++i) {
      const RowOperand& result = function.results[i];
      FromDoubles(results[i].data(), result.columns, result.tensor.dtype, start(result));
    }
  }
}

void RowCall::Result(const char* name, const RowOperand& result) {
  Writes(name, result.tensor.address, ExtentOf(result, function_.rows));
  function_.results.push_back(result);
}

void RowCall::Source(const char* name, const RowOperand& source) {
  Reads(name, source.tensor.address, ExtentOf(source, function_.rows));
  function_.sources.push_back(source);
}

void RowCall::Compute(effect::RowRule compute, bool is_pure) {
  function_.compute = std::move(compute);
  function_.is_pure = is_pure;
  Run([&] {
    Charge(size_, count_);
    ApplyToRows(site(), function_);
  });
}

void CheckBasicBlock(const Site& site, int64_t rows, int64_t columns, bool needs_whole_rows) {
  if (IsBasicBlock(rows, columns)) return;
  const bool survives = IsBasicBlock(kBasicRows, columns) && !needs_whole_rows;
  Program::Current().Report(
      FindingKind::kIllegalInstruction, survives ? Severity::kWarning : Severity::kError, site,
      fmt::format(
          "isBasicBlock promises rows in eights, and under {} columns in {}s, but the shape "
          "is {} x {}; a chip {} part of the matrix out",
          kTooManyColumns, kBasicColumns, rows, columns, survives ? "may leave" : "leaves"));
}

}  // namespace tilebench::ascendc::detail
