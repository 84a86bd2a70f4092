#include "tilebench/toolkit/compiler/clang/scalar_work.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <array>
#include <string>
#include <utility>

#include "tilebench/chip/emulator/hooks.h"
#include "tilebench/toolkit/compiler/clang/device_module.h"

namespace tilebench::pass {
namespace {

using Counts = std::array<uint64_t, kScalarOpCount>;

bool IsPowerOfTwo(llvm::Value* value) {
  return llvm::PatternMatch::match(value, llvm::PatternMatch::m_Power2());
}

std::optional<ScalarOp> OpOfCall(const llvm::CallBase& call) {
  const llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr || !callee->isDeclaration() || callee->getName().starts_with("_Z")) {
    return std::nullopt;
  }
  const bool is_float = call.getType()->isFloatingPointTy();
  switch (callee->getIntrinsicID()) {
    case llvm::Intrinsic::fabs:
    case llvm::Intrinsic::fma:
    case llvm::Intrinsic::minnum:
    case llvm::Intrinsic::maxnum:
    case llvm::Intrinsic::floor:
    case llvm::Intrinsic::ceil:
    case llvm::Intrinsic::trunc:
      return ScalarOp::kFloat;
    case llvm::Intrinsic::abs:
    case llvm::Intrinsic::ctlz:
    case llvm::Intrinsic::cttz:
    case llvm::Intrinsic::ctpop:
      return ScalarOp::kInteger;
    default:
      return is_float ? std::optional(ScalarOp::kFloatDivide) : std::nullopt;
  }
}

// Counts one function. A compiler would lift what does not change out of a loop, so that is counted
// before the loop.
class Counter {
 public:
  Counter(DeviceModule& module, llvm::Function& function)
      : module_(module), function_(function), dominators_(function), loops_(dominators_) {}

  void Run() {
    // Work is reported before the next call, which may issue an instruction.
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function_)) {
      Counts pending{};
      if (block->isEntryBlock()) pending[static_cast<int>(ScalarOp::kCall)] = 1;
      for (llvm::Instruction& instruction : *block) {
        llvm::BasicBlock* home = HomeOf(instruction);
        if (const std::optional<ScalarOp> op = ScalarOpOf(instruction)) {
          Counts& counts = home == block ? pending : before_[home->getTerminator()];
          ++counts[static_cast<int>(*op)];
        }
        const bool calls =
            llvm::isa<llvm::CallBase>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction);
        if (calls || instruction.isTerminator()) before_[&instruction] = std::exchange(pending, {});
      }
    }
    for (const auto& [instruction, counts] : before_) {
      if (counts == Counts{}) continue;
      Report(*instruction, counts);
      Remark(*instruction, counts);
    }
  }

 private:
  // The block in which the instruction is counted.
  llvm::BasicBlock* HomeOf(llvm::Instruction& instruction) {
    llvm::BasicBlock* home = instruction.getParent();
    if (!llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CmpInst, llvm::CastInst,
                   llvm::SelectInst, llvm::GetElementPtrInst>(instruction)) {
      return home;
    }
    const auto changes_in = [&](const llvm::Loop& loop) {
      return llvm::any_of(instruction.operands(), [&](llvm::Value* operand) {
        auto* source = llvm::dyn_cast<llvm::Instruction>(operand);
        if (source == nullptr) return false;
        llvm::BasicBlock* lifted = homes_.lookup(source);
        return loop.contains(lifted != nullptr ? lifted : source->getParent());
      });
    };
    for (const llvm::Loop* loop = loops_.getLoopFor(home); loop != nullptr && !changes_in(*loop);
         loop = loop->getParentLoop()) {
      home = dominators_[loop->getHeader()]->getIDom()->getBlock();
    }
    return homes_[&instruction] = home;
  }

  void Report(llvm::Instruction& before, const Counts& counts) {
    llvm::IRBuilder<> builder(&before);
    for (int op = 0; op < kScalarOpCount; ++op) {
      if (counts[op] == 0) continue;
      llvm::Value* counter =
          module_.CoreField(builder, offsetof(CoreState, counts) + op * sizeof(uint64_t));
      llvm::Value* count = builder.CreateLoad(builder.getInt64Ty(), counter);
      builder.CreateStore(builder.CreateAdd(count, builder.getInt64(counts[op])), counter);
    }
  }

  // Shown by -Rpass-analysis=tilebench.
  static void Remark(const llvm::Instruction& before, const Counts& counts) {
    llvm::LLVMContext& context = before.getContext();
    if (!context.getDiagHandlerPtr()->isAnalysisRemarkEnabled("tilebench")) return;
    llvm::OptimizationRemarkAnalysis remark("tilebench", "ScalarWork", &before);
    remark << "counted before here:";
    for (int op = 0; op < kScalarOpCount; ++op) {
      if (counts[op] == 0) continue;
      remark << " " + std::to_string(counts[op]) + " " + Name(static_cast<ScalarOp>(op));
    }
    context.diagnose(remark);
  }

  DeviceModule& module_;
  llvm::Function& function_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::DenseMap<llvm::Instruction*, llvm::BasicBlock*> homes_;
  llvm::MapVector<llvm::Instruction*, Counts> before_;
};

// Whether code other than the kernel's own may call it.
bool MayBeEntry(const llvm::Function& function) {
  return !function.hasLocalLinkage() || llvm::any_of(function.users(), [&](const llvm::User* user) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
    return call == nullptr || call->getCalledFunction() != &function ||
           OwnerOf(*call->getFunction()) != Owner::kKernel;
  });
}

}  // namespace

std::optional<ScalarOp> ScalarOpOf(const llvm::Instruction& instruction) {
  using enum ScalarOp;
  using Opcode = llvm::Instruction;
  switch (instruction.getOpcode()) {
    case Opcode::Mul:
      return llvm::any_of(instruction.operands(), IsPowerOfTwo) ? kInteger : kMultiply;
    case Opcode::UDiv:
    case Opcode::SDiv:
    case Opcode::URem:
    case Opcode::SRem:
      if (IsPowerOfTwo(instruction.getOperand(1))) return kInteger;
      return llvm::isa<llvm::Constant>(instruction.getOperand(1)) ? kMultiply : kDivide;
    case Opcode::FAdd:
    case Opcode::FSub:
    case Opcode::FMul:
    case Opcode::FNeg:
    case Opcode::FCmp:
    case Opcode::FPToSI:
    case Opcode::FPToUI:
    case Opcode::SIToFP:
    case Opcode::UIToFP:
      return kFloat;
    case Opcode::FDiv:
    case Opcode::FRem:
      return kFloatDivide;
    case Opcode::ICmp:
    case Opcode::Select:
      return kInteger;
    case Opcode::GetElementPtr:
      if (llvm::cast<llvm::GetElementPtrInst>(instruction).hasAllConstantIndices()) break;
      return kInteger;
    case Opcode::Br:
    case Opcode::Switch:
      if (instruction.getNumSuccessors() < 2) break;
      return kBranch;
    case Opcode::Call:
    case Opcode::Invoke:
      return OpOfCall(llvm::cast<llvm::CallBase>(instruction));
    default:
      if (instruction.isBinaryOp()) return kInteger;
  }
  return std::nullopt;
}

void CountScalarWork(DeviceModule& module) {
  for (llvm::Function* function : module.Functions()) {
    if (OwnerOf(*function) != Owner::kKernel) continue;
    Counter(module, *function).Run();
    if (!MayBeEntry(*function)) continue;
    llvm::IRBuilder<> builder(llvm::cast<llvm::Instruction>(module.Core(*function))->getNextNode());
    builder.CreateStore(builder.getInt32(LLVM_VERSION_MAJOR),
                        module.CoreField(builder, offsetof(CoreState, compiler)));
  }
}

}  // namespace tilebench::pass
