#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cstdlib>
#include <string>

#include "tilebench/chip/emulator/hooks.h"
#include "tilebench/chip/trace/poll.h"
#include "tilebench/toolkit/compiler/clang/device_module.h"
#include "tilebench/toolkit/compiler/clang/polls.h"
#include "tilebench/toolkit/compiler/clang/scalar_work.h"

namespace tilebench::pass {
namespace {

std::string TakeString(char* allocated) {
  std::string text = allocated != nullptr ? allocated : "";
  std::free(allocated);
  return text;
}

llvm::StoreInst* MarkSite(DeviceModule& module, llvm::Instruction& before, llvm::Constant* site,
                          size_t field = offsetof(CoreState, site)) {
  llvm::IRBuilder<> builder(&before);
  return builder.CreateStore(module.Struct(site), module.CoreField(builder, field));
}

void MarkCalls(DeviceModule& module, llvm::Function& function, const llvm::LoopInfo& loops) {
  for (llvm::Instruction& instruction : instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || llvm::isa<llvm::IntrinsicInst>(call) || call == module.Core(function)) {
      continue;
    }
    const llvm::Function* callee = call->getCalledFunction();
    if (callee != nullptr && OwnerOf(*callee) == Owner::kKernel) continue;
    const std::string name = NameOfCall(callee);
    const bool is_cached = name == "GetValue";
    const bool polls =
        (is_cached || name == "ReadGmByPassDCache") && Polls(*call, is_cached, loops);
    MarkSite(module, *call, module.Site(polls ? std::string(kPollPrefix) + name : name, *call));
  }
}

// TraceAccesses gives loads their sites, but by then it has changed the loops.
void MarkPollingLoads(llvm::Function& function, const llvm::LoopInfo& loops) {
  for (llvm::Instruction& instruction : instructions(function)) {
    if (llvm::isa<llvm::LoadInst>(instruction) && Polls(instruction, true, loops)) {
      instruction.setMetadata(kPollMetadata, llvm::MDNode::get(function.getContext(), {}));
    }
  }
}

// So that a loop which calls nothing and never ends is named too. Nothing in the program reads that
// mark, so it must be volatile.
void MarkLoops(DeviceModule& module, const llvm::DominatorTree& dominators,
               const llvm::LoopInfo& loops) {
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    llvm::Instruction* head = loop->getHeader()->getTerminator();
    llvm::Instruction* before =
        dominators[loop->getHeader()]->getIDom()->getBlock()->getTerminator();
    if (llvm::isa<llvm::CallBase>(before)) before = head;  // that call needs its own mark
    if (llvm::isa<llvm::CallBase>(before)) continue;
    MarkSite(module, *before, module.Site("the loop", *head))->setVolatile(true);
    MarkSite(module, *before, module.Site("scalar code", *head), offsetof(CoreState, work));
  }
}

void MarkDivisions(DeviceModule& module, llvm::Function& function) {
  for (llvm::Instruction& instruction : instructions(function)) {
    const std::optional<ScalarOp> op = ScalarOpOf(instruction);
    if (op != ScalarOp::kDivide && op != ScalarOp::kFloatDivide) continue;
    MarkSite(module, instruction, module.Site("scalar code", instruction),
             offsetof(CoreState, work));
  }
}

}  // namespace

std::string NameOfCall(const llvm::Function* callee) {
  llvm::ItaniumPartialDemangler demangler;
  if (callee == nullptr) return "";
  std::string symbol = callee->getName().str();
  if (demangler.partialDemangle(symbol.c_str())) return symbol;
  const std::string name = TakeString(demangler.getFunctionBaseName(nullptr, nullptr));
  const std::string scope = TakeString(demangler.getFunctionDeclContextName(nullptr, nullptr));
  const bool says_little =
      name.starts_with("operator") || name.starts_with('~') || scope.starts_with("tilebench");
  return says_little ? "" : name;
}

void MarkSites(DeviceModule& module) {
  for (llvm::Function* function : module.Functions()) {
    if (OwnerOf(*function) != Owner::kKernel) continue;
    const llvm::DominatorTree dominators(*function);
    const llvm::LoopInfo loops(dominators);
    MarkPollingLoads(*function, loops);
    MarkCalls(module, *function, loops);
    MarkLoops(module, dominators, loops);
    MarkDivisions(module, *function);
  }
}

}  // namespace tilebench::pass
