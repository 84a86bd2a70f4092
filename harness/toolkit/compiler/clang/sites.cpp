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
#include "tilebench/toolkit/compiler/clang/scalar_work.h"

namespace tilebench::pass {
namespace {

std::string TakeString(char* allocated) {
  std::string text = allocated != nullptr ? allocated : "";
  std::free(allocated);
  return text;
}

// The name that the kernel's source has for what it calls. Empty for an operator, a destructor, a
// pointer or the inside of one of our macros, where the callee knows better what it does.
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

llvm::StoreInst* MarkSite(DeviceModule& module, llvm::Instruction& before, llvm::Constant* site,
                          size_t field = offsetof(CoreState, site)) {
  llvm::IRBuilder<> builder(&before);
  return builder.CreateStore(module.Struct(site), module.CoreField(builder, field));
}

// Whether the value only says which way the code came in this turn, as when clang leaves a scope.
bool IsRoute(const llvm::Value* value, const llvm::LoopInfo& loops) {
  if (llvm::isa<llvm::Constant>(value)) return true;
  const auto* phi = llvm::dyn_cast<llvm::PHINode>(value);
  return phi != nullptr && !loops.isLoopHeader(phi->getParent()) &&
         llvm::all_of(phi->incoming_values(),
                      [&](const llvm::Value* each) { return IsRoute(each, loops); });
}

// Whether the condition follows from the result of `read`, and from what the loop leaves alone.
bool FollowsFrom(const llvm::Value* value, const llvm::CallBase& read, const llvm::Loop& loop) {
  if (value == &read || loop.isLoopInvariant(value)) return true;
  return llvm::isa<llvm::CmpInst, llvm::CastInst, llvm::BinaryOperator>(value) &&
         llvm::all_of(llvm::cast<llvm::User>(value)->operand_values(),
                      [&](const llvm::Value* each) { return FollowsFrom(each, read, loop); });
}

// Whether nothing but the result of `read` steers the loop around it. One that also counts its
// turns may give up.
bool SteersItsLoop(const llvm::CallBase& read, const llvm::LoopInfo& loops) {
  const llvm::Loop* loop = loops.getLoopFor(read.getParent());
  if (loop == nullptr) return false;
  bool steers = false;
  for (const llvm::BasicBlock* block : loop->blocks()) {
    const llvm::Instruction* end = block->getTerminator();
    if (llvm::isa<llvm::InvokeInst>(end) || end->getNumSuccessors() < 2) continue;
    const llvm::Value* condition = end->getOperand(0);
    if (IsRoute(condition, loops)) continue;
    if (loop->isLoopInvariant(condition) || !FollowsFrom(condition, read, *loop)) return false;
    steers = true;
  }
  return steers;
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
    const bool polls = name == "ReadGmByPassDCache" && SteersItsLoop(*call, loops);
    MarkSite(module, *call, module.Site(polls ? kPollCall : name, *call));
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

void MarkSites(DeviceModule& module) {
  for (llvm::Function* function : module.Functions()) {
    if (OwnerOf(*function) != Owner::kKernel) continue;
    const llvm::DominatorTree dominators(*function);
    const llvm::LoopInfo loops(dominators);
    MarkCalls(module, *function, loops);
    MarkLoops(module, dominators, loops);
    MarkDivisions(module, *function);
  }
}

}  // namespace tilebench::pass
