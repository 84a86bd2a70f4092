#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "tilebench/chip/emulator/effects.h"
#include "tilebench/toolkit/ascendc/library/library_call.h"

// A high-level call that works on a matrix in UB row by row. A chip builds it from many vector
// instructions. Here it is one event, computed in double and rounded once.
namespace tilebench::ascendc::detail {

using effect::Row;
using effect::RowOperand;

struct RowFunction {
  int64_t rows = 0;
  std::vector<RowOperand> results;
  std::vector<RowOperand> sources;
  // Called for each row in turn, with results that start as zeros. A result may replace a source.
  effect::RowRule compute;
  // `compute` holds no reference and keeps no state, so triage may call it again after the launch.
  bool is_pure = false;
};

// In the body of a LibraryCall, after its Charge.
void ApplyToRows(const Site& site, const RowFunction& function);

// A call that is one RowFunction. Operands reach `compute` in the order in which they are named.
class RowCall : public LibraryCall {
 public:
  RowCall(const Site& site, const CallRules& rules, const ScratchArgument& scratch, int64_t rows,
          CountPiece count)
      : LibraryCall(site, rules, scratch), function_{rows}, size_(rows), count_(std::move(count)) {}

  // What the scratch cuts into pieces and `count` is told, if that is not the rows.
  void CutInto(int64_t size) { size_ = size; }
  void Result(const char* name, const RowOperand& result);
  void Source(const char* name, const RowOperand& source);
  void Compute(effect::RowRule compute, bool is_pure = true);

 private:
  RowFunction function_;
  int64_t size_;
  CountPiece count_;
};

// Some of the vendor's sequences survive ragged rows.
void CheckBasicBlock(const Site& site, int64_t rows, int64_t columns, bool needs_whole_rows);

}  // namespace tilebench::ascendc::detail
