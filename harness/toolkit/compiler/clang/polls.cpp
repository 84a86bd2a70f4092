#include "tilebench/toolkit/compiler/clang/polls.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>

#include <string>

#include "tilebench/toolkit/compiler/clang/device_module.h"

namespace tilebench::pass {
namespace {

bool IsArithmetic(const llvm::Value* value) {
  return llvm::isa<llvm::CmpInst, llvm::CastInst, llvm::BinaryOperator>(value);
}

// Follows the code for as long as constants decide its way. They come from the flags that a source
// sets, and from those by which clang leaves a scope.
class Walk {
 public:
  explicit Walk(const llvm::BasicBlock* start) : block_(start) {}

  [[nodiscard]] const llvm::BasicBlock* block() const { return block_; }

  [[nodiscard]] llvm::Constant* Known(llvm::Value* value) const {
    if (auto* constant = llvm::dyn_cast<llvm::Constant>(value)) return constant;
    return known_.lookup(value);
  }

  // Null if the way is not known.
  [[nodiscard]] const llvm::BasicBlock* Next() const {
    const llvm::Instruction* end = block_->getTerminator();
    if (const auto* call = llvm::dyn_cast<llvm::InvokeInst>(end)) return call->getNormalDest();
    if (end->getNumSuccessors() < 2) return block_->getSingleSuccessor();
    const auto* condition = llvm::dyn_cast_or_null<llvm::ConstantInt>(Known(end->getOperand(0)));
    if (condition == nullptr) return nullptr;
    if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(end)) {
      return choice->findCaseValue(condition)->getCaseSuccessor();
    }
    return end->getSuccessor(condition->isZero() ? 1 : 0);
  }

  void Enter(const llvm::BasicBlock* next) {
    const Walk before = *this;
    for (const llvm::Instruction& instruction : *next) {
      const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction);
      known_[&instruction] =
          phi != nullptr ? before.Known(phi->getIncomingValueForBlock(block_)) : Fold(instruction);
    }
    block_ = next;
  }

 private:
  [[nodiscard]] llvm::Constant* Fold(const llvm::Instruction& instruction) const {
    if (!IsArithmetic(&instruction)) return nullptr;
    llvm::SmallVector<llvm::Constant*, 2> operands;
    for (llvm::Value* operand : instruction.operands()) operands.push_back(Known(operand));
    if (llvm::is_contained(operands, nullptr)) return nullptr;
    // LLVM only reads the instruction.
    return llvm::ConstantFoldInstOperands(const_cast<llvm::Instruction*>(&instruction), operands,
                                          instruction.getModule()->getDataLayout());
  }

  const llvm::BasicBlock* block_;
  llvm::DenseMap<const llvm::Value*, llvm::Constant*> known_;
};

// Whether the value follows from the result of `read`, what `loop` leaves alone, and the counter of
// an inner loop that goes over several flags.
bool FollowsFrom(const llvm::Value* value, const llvm::Instruction& read, const llvm::Loop& loop,
                 const llvm::LoopInfo& loops) {
  if (value == &read || loop.isLoopInvariant(value)) return true;
  if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(value)) {
    return phi->getParent() != loop.getHeader() && loops.isLoopHeader(phi->getParent());
  }
  return IsArithmetic(value) && llvm::all_of(llvm::cast<llvm::User>(value)->operand_values(),
                                             [&](const llvm::Value* each) {
                                               return FollowsFrom(each, read, loop, loops);
                                             });
}

bool Uses(const llvm::Value* value, const llvm::Instruction& read) {
  return value == &read ||
         (IsArithmetic(value) &&
          llvm::any_of(llvm::cast<llvm::User>(value)->operand_values(),
                       [&](const llvm::Value* each) { return Uses(each, read); }));
}

// Whether a variable of the loop, such as a count of its turns, feeds nothing in it but itself.
bool IsIdle(const llvm::PHINode& variable, const llvm::Loop& loop) {
  llvm::SmallSetVector<const llvm::Value*, 8> reached;
  reached.insert(&variable);
  for (size_t i = 0; i < reached.size(); ++i) {
    for (const llvm::User* user : reached[i]->users()) {
      if (!loop.contains(llvm::cast<llvm::Instruction>(user))) continue;
      if (!IsArithmetic(user) && !llvm::isa<llvm::PHINode>(user)) return false;
      reached.insert(user);
    }
  }
  return true;
}

// Whether the walk is sure to start a turn of `loop` that is like the last, and to get back to
// `read`, or to the inner loop that holds it.
bool Retries(Walk walk, const llvm::BasicBlock* next, const llvm::Instruction& read,
             const llvm::Loop& loop, const llvm::LoopInfo& loops) {
  const llvm::Loop* inner = loops.getLoopFor(read.getParent());
  const llvm::BasicBlock* goal = inner == &loop ? read.getParent() : inner->getHeader();
  llvm::SmallPtrSet<const llvm::BasicBlock*, 16> seen;
  bool turned = false;
  for (; next != nullptr && loop.contains(next) && seen.insert(next).second; next = walk.Next()) {
    walk.Enter(next);
    if (next == loop.getHeader()) {
      turned = llvm::all_of(loop.getHeader()->phis(), [&](llvm::PHINode& variable) {
        return walk.Known(&variable) != nullptr || IsIdle(variable, loop);
      });
    }
    if (next == goal) return turned;
  }
  return false;
}

bool Flushes(const llvm::Loop& loop) {
  return llvm::any_of(loop.blocks(), [](const llvm::BasicBlock* block) {
    return llvm::any_of(*block, [](const llvm::Instruction& instruction) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      const std::string name = call != nullptr ? NameOfCall(call->getCalledFunction()) : "";
      return name == "DataCacheCleanAndInvalid" || name == "dcci";
    });
  });
}

}  // namespace

bool Polls(const llvm::Instruction& read, bool is_cached, const llvm::LoopInfo& loops) {
  const llvm::Loop* innermost = loops.getLoopFor(read.getParent());
  if (innermost == nullptr) return false;
  Walk walk(read.getParent());
  for (llvm::SmallPtrSet<const llvm::BasicBlock*, 8> seen; walk.Next() != nullptr;) {
    if (!seen.insert(walk.block()).second) return false;
    walk.Enter(walk.Next());
  }
  const llvm::Instruction* fork = walk.block()->getTerminator();
  if (fork->getNumSuccessors() < 2 || !Uses(fork->getOperand(0), read)) return false;

  for (const llvm::Loop* loop = innermost; loop != nullptr; loop = loop->getParentLoop()) {
    const auto retries = [&](const llvm::BasicBlock* next) {
      return Retries(walk, next, read, *loop, loops);
    };
    if (FollowsFrom(fork->getOperand(0), read, *loop, loops) &&
        llvm::any_of(llvm::successors(fork), retries)) {
      return !is_cached || Flushes(*loop);
    }
  }
  return false;
}

}  // namespace tilebench::pass
