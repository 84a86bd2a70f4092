#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/ReplaceConstant.h>

#include <string>

#include "tilebench/chip/emulator/hooks.h"
#include "tilebench/toolkit/compiler/clang/device_module.h"

namespace tilebench::pass {
namespace {

static_assert(offsetof(VariableUse, variable) == sizeof(Site) &&
              offsetof(VariableUse, block_local) == sizeof(Site) + 2 * sizeof(uint64_t));

// The flag that says whether a function's static has been initialised. It goes with that copy.
bool IsGuard(const llvm::GlobalVariable& variable) {
  return variable.getName().starts_with("_ZGV");
}

// "next" for `static int next` in a function.
std::string SourceName(const llvm::GlobalVariable& variable) {
  const std::string name = llvm::demangle(variable.getName());
  return name.substr(name.rfind(':') + 1);
}

std::vector<llvm::Use*> UsesInCode(llvm::GlobalVariable& variable) {
  llvm::convertUsersOfConstantsToInstructions({&variable});
  std::vector<llvm::Use*> uses;
  for (llvm::Use& use : variable.uses()) {
    if (llvm::isa<llvm::Instruction>(use.getUser())) uses.push_back(&use);
  }
  return uses;
}

void Redirect(DeviceModule& module, llvm::GlobalVariable& variable, llvm::Use& use,
              bool block_local) {
  auto* before = llvm::cast<llvm::Instruction>(use.getUser());
  auto* phi = llvm::dyn_cast<llvm::PHINode>(before);
  if (phi != nullptr) before = phi->getIncomingBlock(use)->getTerminator();
  llvm::IRBuilder<> builder(before);
  const uint64_t bytes = module.ir().getDataLayout().getTypeAllocSize(variable.getValueType());
  llvm::Constant* description =
      module.Struct({module.Site("'" + SourceName(variable) + "'", *before), &variable,
                     builder.getInt64(bytes), builder.getInt8(block_local ? 1 : 0)});
  llvm::Value* copy = module.CallHook(builder, "tilebench_variable", description);
  if (phi != nullptr) {
    phi->setIncomingValueForBlock(before->getParent(), copy);  // a switch may lead there twice
  } else {
    use.set(copy);
  }
}

}  // namespace

void RedirectVariables(DeviceModule& module, const Variables& block_local) {
  std::vector<llvm::GlobalVariable*> variables;
  for (llvm::GlobalVariable& variable : module.ir().globals()) {
    if (variable.isConstant() || variable.isDeclaration() || variable.isThreadLocal()) continue;
    variables.push_back(&variable);
  }
  const auto is_kernels = [](const llvm::Use* use) {
    return OwnerOf(*llvm::cast<llvm::Instruction>(use->getUser())->getFunction()) == Owner::kKernel;
  };
  for (llvm::GlobalVariable* variable : variables) {
    const std::vector<llvm::Use*> uses = UsesInCode(*variable);
    const bool is_per_core = block_local.contains(variable);
    if (!is_per_core && llvm::none_of(uses, is_kernels)) continue;
    for (llvm::Use* use : uses) {
      if (use->get() == variable) {
        Redirect(module, *variable, *use, is_per_core || IsGuard(*variable));
      }
    }
  }
}

}  // namespace tilebench::pass
