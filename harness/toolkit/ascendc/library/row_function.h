#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tilebench/chip/emulator/effects.h"

// A high-level call that works on a matrix in UB row by row. A chip builds it from many vector
// instructions. Here it is one event, computed in double and rounded once.
namespace tilebench::ascendc::detail {

using effect::Row;
using effect::RowOperand;

struct RowFunction {
  int64_t rows = 0;
  int passes = 0;  // a guess: its cost, in simple instructions over the first source as float32
  std::vector<RowOperand> results;
  std::vector<RowOperand> sources;
  // Called for each row in turn, with results that start as zeros. A result may replace a source.
  effect::RowRule compute;
  // `compute` holds no reference and keeps no state, so triage may call it again after the launch.
  bool is_pure = false;
};

void ApplyToRows(const Site& site, const RowFunction& function);

}  // namespace tilebench::ascendc::detail
