// A chip does not trap on an integer division by zero, and the vendor's own libraries make ones
// whose results they then ignore. Its build for a CPU traps, but not on every host. So no host may
// see one.
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "tilebench/toolkit/compiler/clang/device_module.h"

namespace tilebench::pass {

void GuardDivisions(DeviceModule& module, bool traps) {
  std::vector<llvm::Instruction*> divisions;
  for (llvm::Function* function : module.Functions()) {
    for (llvm::Instruction& instruction : instructions(*function)) {
      if (instruction.isIntDivRem() && instruction.getType()->isIntegerTy() &&
          !llvm::isa<llvm::Constant>(instruction.getOperand(1))) {
        divisions.push_back(&instruction);
      }
    }
  }
  for (llvm::Instruction* division : divisions) {
    module.Core(*division->getFunction());  // while the entry block is whole
    llvm::IRBuilder<> builder(division);
    llvm::Value* divisor = division->getOperand(1);
    llvm::Value* is_zero = builder.CreateIsNull(divisor);
    division->setOperand(
        1, builder.CreateSelect(is_zero, llvm::ConstantInt::get(divisor->getType(), 1), divisor));
    builder.SetInsertPoint(
        llvm::SplitBlockAndInsertIfThen(is_zero, division, /*Unreachable=*/false));
    module.CallHook(builder, traps ? "tilebench_trap_division" : "tilebench_warn_of_division",
                    module.Struct(module.Site("a division", *division)));
  }
}

}  // namespace tilebench::pass
