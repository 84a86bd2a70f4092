#include "tilebench/toolkit/ascendc/basic/registers.h"

#include "tilebench/toolkit/ascendc/basic/copy/atomic.h"

namespace tilebench::ascendc::detail {

void Registers::OnEnd() {
  Program& program = Program::Current();
  if (mask.counts && program.core() == CoreKind::kVector) {
    program.Report(FindingKind::kRegisterState, Severity::kWarning, mask.counts_since,
                   "the kernel ends with the mask in counter mode, which the next kernel on this "
                   "core can inherit; call SetMaskNorm and ResetMask");
  }
  CheckAtomicsAtEnd();
  cube.unit_flags.CheckAtEnd();
}

}  // namespace tilebench::ascendc::detail
