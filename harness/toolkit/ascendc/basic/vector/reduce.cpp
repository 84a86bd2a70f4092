#include "tilebench/toolkit/ascendc/basic/vector/reduce.h"

#include "tilebench/chip/emulator/program.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"
#include "tilebench/toolkit/ascendc/basic/sync.h"

namespace tilebench::ascendc::detail {

void IssueReduction(const Site& site, const Reduction& reduction, const Lanes& lanes,
                    const Address& d, const VectorOperand& a) {
  RegistersOf().reduced_dtype = a.dtype;
  Reduce(site, reduction, lanes, d, a);
}

double ReducedValue(const Site& site, int64_t* index) {
  Program& program = Program::Current();
  if (!program.computes()) program.DemandData();
  OrderPipes(site, {PIPE_V, PIPE_S});
  if (index != nullptr) *index = program.registers().reduced_index;
  return program.registers().reduced_value;
}

}  // namespace tilebench::ascendc::detail

int64_t AscendC::GetAccVal() {
  const double sum = lowering::ReducedValue(tilebench::CallSite("GetAccVal"));
  int64_t bits = 0;
  tilebench::Store(sum, lowering::RegistersOf().reduced_dtype, reinterpret_cast<std::byte*>(&bits));
  return bits;
}
