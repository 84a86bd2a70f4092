#include "tilebench/toolkit/ascendc/basic/copy/atomic.h"

#include <fmt/core.h>

#include "tilebench/chip/emulator/rules.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {

void SetAtomicMode(const Site& site, std::optional<Atomic> operation, DType dtype) {
  constexpr CallName kCalls[] = {"SetAtomicType", "SetAtomicAdd", "SetAtomicMax", "SetAtomicMin"};
  RequireCall(site, kCalls[static_cast<int>(operation.value_or(Atomic::kNone))], dtype);
  Program& program = Program::Current();
  program.modes().atomic.dtype = dtype;
  if (!operation) return;
  program.modes().atomic.op = static_cast<AtomicOp>(*operation);
  RegistersOf(program).copies.atomic_since = site;
}

void CheckAtomicType(const Site& site, const Address& to, ElementType type) {
  Program& program = Program::Current();
  const AtomicMode& mode = program.modes().atomic;
  // Kernels move data of any type as bytes.
  if (mode.op == AtomicOp::kNone || !IsGlobal(to.space) || type == mode.dtype ||
      type == DType::kUint8) {
    return;
  }
  program.Report(FindingKind::kRegisterState, Severity::kWarning, site,
                 fmt::format("stores {} while the atomic mode is set for {}, and a chip combines "
                             "the bits as {}; call SetAtomicNone first, or set the right type",
                             Name(type), Name(mode.dtype), Name(mode.dtype)));
}

void CheckAtomicsAtEnd() {
  Program& program = Program::Current();
  if (program.modes().atomic.op == AtomicOp::kNone) return;
  program.Report(FindingKind::kRegisterState, Severity::kWarning,
                 RegistersOf(program).copies.atomic_since,
                 "the kernel ends with the atomic mode on, so the stores of the next kernel on "
                 "this core can be atomic too; call SetAtomicNone");
}

}  // namespace tilebench::ascendc::detail

void AscendC::SetAtomicNone() {
  tilebench::Program::Current().modes().atomic.op = tilebench::AtomicOp::kNone;
}
