#pragma once

#include <span>
#include <utility>

#include "tilebench/chip/emulator/effects.h"
#include "tilebench/chip/emulator/program.h"

namespace tilebench {

// Is told how values flow through an execution. The calls that take a program come on whichever
// host thread runs it.
class Recorder {
 public:
  virtual ~Recorder() = default;

  // An execution starts, or starts again. The arena holds its inputs.
  virtual void OnStart(const Device& device, const Arena& arena) = 0;
  virtual void OnLaunch(const LaunchConfig& config) = 0;
  // Every program has had its turn, and their atomic updates have landed.
  virtual void OnRoundEnd() = 0;

  // The instruction is checked, and is about to do its work.
  virtual void OnInstruction(Program& program, const Site& site,
                             std::span<const Operand> operands) = 0;
  // What the program's last instruction does.
  virtual void OnEffect(Program& program, effect::Effect effect) = 0;
  // A load or store is checked, and is about to happen.
  virtual void OnScalarAccess(Program& program, const Site& site, const Operand& element) = 0;
  // The kernel's own code is about to compute with a and b.
  virtual void OnArithmetic(Program& program, const ScalarArithmetic& arithmetic, ScalarOperand a,
                            ScalarOperand b) = 0;
  // It reads VectorRegisters::reduced_value.
  virtual void OnReducedValue(Program& program, const Site& site) = 0;
  virtual void OnProgramEnd(Program& program) = 0;
};

// For an instruction to call once Issue has returned true. Without a recorder it builds nothing.
// An instruction that does not call it is still recorded, as one that cannot be followed.
template <typename Kind, typename... Fields>
void Note(Program& program, Fields&&... fields) {
  if (Recorder* recorder = program.recorder()) [[unlikely]] {
    recorder->OnEffect(program, Kind{std::forward<Fields>(fields)...});
  }
}

}  // namespace tilebench
