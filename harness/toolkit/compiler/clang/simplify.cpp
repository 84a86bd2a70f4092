// Any compiler folds constants, drops dead code and inlines small helpers, so counting those would
// invent differences between two spellings of one kernel. LLVM's own pipeline cannot do it for us:
// it asks the host's cost model, and sees through structs as the host's calling convention packs
// them. These few steps do neither, and so leave the same operations on every host.
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "tilebench/toolkit/compiler/clang/device_module.h"
#include "tilebench/toolkit/compiler/clang/scalar_work.h"

namespace tilebench::pass {
namespace {

// Promoting a variable that holds a reference may free the variable that it refers to.
void PromoteLocals(llvm::Function& function) {
  llvm::DominatorTree dominators(function);
  while (true) {
    llvm::SmallVector<llvm::AllocaInst*> locals;
    for (llvm::Instruction& instruction : function.getEntryBlock()) {
      auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (local != nullptr && llvm::isAllocaPromotable(local)) locals.push_back(local);
    }
    if (locals.empty()) return;
    llvm::PromoteMemToReg(locals, dominators);
  }
}

llvm::Value* Simpler(llvm::Instruction& instruction) {
  const auto* hint = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (hint != nullptr && hint->getIntrinsicID() == llvm::Intrinsic::expect) {
    return hint->getArgOperand(0);
  }
  return llvm::simplifyInstruction(&instruction, instruction.getModule()->getDataLayout());
}

void FoldConstants(llvm::Function& function) {
  for (bool changed = true; changed;) {
    llvm::removeUnreachableBlocks(function);  // which also folds constant branches
    changed = false;
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(instructions(function))) {
      llvm::Value* simpler = instruction.use_empty() ? nullptr : Simpler(instruction);
      if (simpler != nullptr) instruction.replaceAllUsesWith(simpler);
      const bool is_dead = llvm::isInstructionTriviallyDead(&instruction);
      if (is_dead) instruction.eraseFromParent();
      changed = changed || simpler != nullptr || is_dead;
    }
  }
}

// Short, without a loop, and calling nothing.
bool IsSmall(const llvm::Function& function) {
  constexpr int kMaxOperations = 24;
  int operations = 0;
  for (const llvm::Instruction& instruction : instructions(function)) {
    if (llvm::isa<llvm::CallBase>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction)) {
      return false;
    }
    if (ScalarOpOf(instruction)) ++operations;
  }
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> loops;
  llvm::FindFunctionBackedges(function, loops);
  return operations <= kMaxOperations && loops.empty() &&
         !function.hasFnAttribute(llvm::Attribute::NoInline);
}

class Simplifier {
 public:
  // Simplifies its callees first. Returns whether the function is then to be inlined.
  bool Visit(llvm::Function& function) {
    if (!inlined_.try_emplace(&function, false).second) return inlined_[&function];
    if (function.isDeclaration() || function.hasOptNone()) return false;
    PromoteLocals(function);
    if (OwnerOf(function) == Owner::kToolkit) return false;

    FoldConstants(function);
    llvm::SmallVector<llvm::CallBase*> calls;
    for (llvm::Instruction& instruction : instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call != nullptr && call->getCalledFunction() != nullptr) calls.push_back(call);
    }
    for (llvm::CallBase* call : calls) {
      if (!Visit(*call->getCalledFunction())) continue;
      llvm::InlineFunctionInfo unused;
      llvm::InlineFunction(*call, unused, /*MergeAttributes=*/false, /*CalleeAAR=*/nullptr,
                           /*InsertLifetime=*/false);
    }
    PromoteLocals(function);
    FoldConstants(function);
    return inlined_[&function] = IsSmall(function);
  }

 private:
  llvm::DenseMap<llvm::Function*, bool> inlined_;
};

}  // namespace

void Simplify(DeviceModule& module) {
  Simplifier simplifier;
  for (llvm::Function* function : module.Functions()) simplifier.Visit(*function);
}

}  // namespace tilebench::pass
