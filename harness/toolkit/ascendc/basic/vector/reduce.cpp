#include "tilebench/toolkit/ascendc/basic/vector/reduce.h"

#include "tilebench/chip/emulator/program.h"
#include "tilebench/toolkit/ascendc/basic/sync.h"

namespace tilebench::ascendc::detail {

double ReducedValue(const Site& site, int64_t* index) {
  Program& program = Program::Current();
  if (!program.computes()) program.DemandData();
  OrderPipes(site, {PIPE_V, PIPE_S});
  if (index != nullptr) *index = program.registers().reduced_index;
  return program.registers().reduced_value;
}

}  // namespace tilebench::ascendc::detail
