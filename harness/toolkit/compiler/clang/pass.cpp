#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Utils/Local.h>

#include "tilebench/toolkit/compiler/clang/device_module.h"
#include "tilebench/toolkit/compiler/clang/program.h"
#include "tilebench/toolkit/compiler/clang/protocol.h"

namespace tilebench::pass {
namespace {

// Removes all annotations, which would keep unused code alive.
Variables TakeBlockLocalVariables(llvm::Module& module) {
  Variables variables;
  llvm::GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr) return variables;
  for (const llvm::Use& entry : annotations->getInitializer()->operands()) {
    auto* fields = llvm::cast<llvm::User>(entry.get());
    llvm::StringRef text;
    if (llvm::getConstantStringInfo(fields->getOperand(1), text) && text == kBlockLocalAnnotation) {
      variables.insert(fields->getOperand(0));
    }
  }
  annotations->eraseFromParent();
  return variables;
}

// The linker keeps one copy of an inline function, which might be a host compiler's. In a user's
// kernel, nothing but the entry is called from outside at all.
void KeepOwnCopies(DeviceModule& module) {
  const llvm::Function* entry = module.ir().getFunction(kEntrySymbol);
  for (llvm::Function* function : module.Functions()) {
    if (function == entry || function->hasLocalLinkage()) continue;
    if (function->hasAvailableExternallyLinkage()) continue;
    if (entry == nullptr && !function->hasLinkOnceLinkage()) continue;
    function->setLinkage(llvm::GlobalValue::InternalLinkage);
    function->setComdat(nullptr);
  }
}

// A fault ends a program by an exception, which must also get out of its destructors.
void LetFaultsLeave(DeviceModule& module) {
  const llvm::Function* terminate = module.ir().getFunction("__clang_call_terminate");
  if (terminate == nullptr) return;
  const auto terminates = [&](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr && call->getCalledFunction() == terminate;
  };
  for (llvm::Function* function : module.Functions()) {
    for (llvm::BasicBlock& block : *function) {
      auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(block.getTerminator());
      if (invoke != nullptr && llvm::any_of(*invoke->getUnwindDest(), terminates)) {
        llvm::changeToCall(invoke);
      }
    }
  }
}

// Any function may now reach a hook, which writes memory and throws to end a faulty program.
void DropFalsePromises(DeviceModule& module) {
  llvm::AttributeMask promises;
  promises.addAttribute(llvm::Attribute::NoUnwind)
      .addAttribute(llvm::Attribute::Memory)
      .addAttribute(llvm::Attribute::WillReturn);
  for (llvm::Function* function : module.Functions()) {
    function->removeFnAttrs(promises);
    for (llvm::User* user : function->users()) {
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(user)) call->removeFnAttrs(promises);
    }
  }
}

bool HasFullDebugInfo(const llvm::Module& module) {
  return llvm::any_of(module.debug_compile_units(), [](const llvm::DICompileUnit* unit) {
    return unit->getEmissionKind() == llvm::DICompileUnit::FullDebug;
  });
}

struct DevicePass : llvm::PassInfoMixin<DevicePass> {
  // NOLINTBEGIN(readability-identifier-naming): LLVM's names
  static bool isRequired() { return true; }

  static llvm::PreservedAnalyses run(llvm::Module& ir, llvm::ModuleAnalysisManager& analyses) {
    DeviceModule module(ir);
    if (compiled_side == Side::kHost) {
      PrepareHostSide(module);
      TakeBlockLocalVariables(ir);
      return llvm::PreservedAnalyses::none();
    }
    const bool is_program = IsProgram(compiled_side);
    if (is_program) PrepareDeviceSide(module, compiled_side == Side::kLinkedDevice);
    const Variables block_local = TakeBlockLocalVariables(ir);
    if (is_program) llvm::GlobalDCEPass().run(ir, analyses);
    KeepOwnCopies(module);
    for (llvm::Function* function : module.Functions()) function->removeDeadConstantUsers();

    Simplify(module);
    CountScalarWork(module);
    MarkSites(module);
    RefuseHostOnlyCode(module);
    TraceAccesses(module);
    TraceArithmetic(module);
    RedirectVariables(module, block_local);
    if (!is_program) RedirectTables(module);
    GuardDivisions(module, /*traps=*/compiled_side == Side::kKernel);
    LetFaultsLeave(module);
    DropFalsePromises(module);

    if (!HasFullDebugInfo(ir)) llvm::StripDebugInfo(ir);  // the line tables were only for us
    llvm::GlobalDCEPass().run(ir, analyses);  // unused host code must go even without optimisation
    return llvm::PreservedAnalyses::none();
  }
  // NOLINTEND(readability-identifier-naming)
};

}  // namespace
}  // namespace tilebench::pass

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "tilebench", "1", [](llvm::PassBuilder& passes) {
            passes.registerPipelineStartEPCallback(
                [](llvm::ModulePassManager& manager, llvm::OptimizationLevel /*level*/) {
                  manager.addPass(tilebench::pass::DevicePass());
                });
          }};
}
