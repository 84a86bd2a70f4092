#include "tilebench/toolkit/ascendc/basic/registers.h"

#include <fmt/core.h>

#include "tilebench/toolkit/ascendc/basic/copy/atomic.h"

namespace tilebench::ascendc::detail {

std::string UnsetRegisterMessage(std::string_view what, std::string_view setter) {
  return fmt::format(
      "takes {} from a register that the kernel has not set, where a chip finds an earlier "
      "kernel's; call {}",
      what, setter);
}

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
