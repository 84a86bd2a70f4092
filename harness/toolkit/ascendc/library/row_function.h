#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "tilebench/chip/emulator/vector.h"

// A high-level call that works on a matrix in UB row by row. A chip builds it from many vector
// instructions. Here it is one event, computed in double and rounded once.
namespace tilebench::ascendc::detail {

// What the call reads or writes of a tensor for each row.
struct RowOperand {
  VectorOperand tensor;
  int64_t columns = 0;
  int64_t pitch = 0;  // elements; with 0, every row has the same ones
};

using Row = std::vector<double>;

struct RowFunction {
  int64_t rows = 0;
  int passes = 0;  // a guess: its cost, in simple instructions over the first source as float32
  std::vector<RowOperand> results;
  std::vector<RowOperand> sources;
  // Called for each row in turn, with results that start as zeros. A result may replace a source.
  std::function<void(std::span<Row> results, std::span<const Row> sources)> compute;
};

void ApplyToRows(const Site& site, const RowFunction& function);

}  // namespace tilebench::ascendc::detail
