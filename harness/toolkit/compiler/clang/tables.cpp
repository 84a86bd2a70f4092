// A kernel may keep a constant array in GM, and hand it to SetGlobalBuffer. Such arrays are
// gathered in one section, which the loader copies into the device's memory.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "tilebench/toolkit/compiler/clang/device_module.h"
#include "tilebench/toolkit/compiler/clang/protocol.h"

namespace tilebench::pass {

void RedirectTables(DeviceModule& module) {
  std::vector<llvm::Use*> pointers;
  for (llvm::Function* function : module.Functions()) {
    for (llvm::Instruction& instruction : instructions(*function)) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee == nullptr || !callee->getName().contains("SetGlobalBuffer")) continue;
      llvm::Use& pointer = call->getArgOperandUse(call->arg_size() > 1 ? 1 : 0);
      auto* table = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(pointer));
      if (table == nullptr || !table->isConstant() || table->isDeclaration()) continue;
      table->setSection(kTablesSection);
      table->setAlignment(llvm::Align(32));
      pointers.push_back(&pointer);
    }
  }
  for (llvm::Use* pointer : pointers) {
    llvm::IRBuilder<> builder(llvm::cast<llvm::Instruction>(pointer->getUser()));
    // The linker defines this.
    llvm::Constant* start = module.ir().getOrInsertGlobal(std::string("__start_") + kTablesSection,
                                                          builder.getInt8Ty());
    pointer->set(module.CallHook(builder, "tilebench_table", {pointer->get(), start}));
  }
}

}  // namespace tilebench::pass
