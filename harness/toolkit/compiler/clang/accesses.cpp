// `__gm__` and `__ubuf__` are no part of a pointer's type here, since sources written for the
// vendor's CPU build drop them freely. So every access is hooked unless it provably stays on the
// stack or in a global, and the hook looks at the address.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "tilebench/chip/emulator/hooks.h"
#include "tilebench/chip/trace/poll.h"
#include "tilebench/toolkit/compiler/clang/device_module.h"
#include "tilebench/toolkit/compiler/clang/polls.h"

namespace tilebench::pass {
namespace {

static_assert(offsetof(RawAccess, access) == sizeof(Site) &&
              offsetof(RawAccess, alignment) == sizeof(Site) + 1);

// Knows which pointers cannot reach the chip's memory. That spares nearly all uses of `this`.
class HostPointers {
 public:
  // Assumes it of every argument whose callers are all in sight, until one of them says otherwise.
  explicit HostPointers(DeviceModule& module) {
    for (llvm::Function* function : module.Functions()) {
      if (!function->hasLocalLinkage() || function->hasAddressTaken()) continue;
      for (const llvm::Argument& argument : function->args()) {
        if (argument.getType()->isPointerTy()) arguments_.insert(&argument);
      }
    }
    for (bool changed = true; changed;) {
      changed = false;
      for (const llvm::Argument* argument : llvm::to_vector(arguments_)) {
        if (!AllCallersPassHostPointers(*argument)) changed |= arguments_.erase(argument);
      }
    }
  }

  [[nodiscard]] bool Contains(const llvm::Value* pointer) const {
    llvm::SmallVector<const llvm::Value*> objects;
    llvm::getUnderlyingObjects(pointer, objects, /*LI=*/nullptr, /*MaxLookup=*/0);
    return llvm::all_of(objects, [&](const llvm::Value* object) {
      if (const auto* argument = llvm::dyn_cast<llvm::Argument>(object)) {
        return argument->hasByValAttr() || arguments_.contains(argument);
      }
      const auto* call = llvm::dyn_cast<llvm::CallInst>(object);
      return llvm::isa<llvm::AllocaInst, llvm::GlobalValue>(object) ||
             (call != nullptr && call->getCalledOperand()->getName() == "tilebench_core");
    });
  }

 private:
  [[nodiscard]] bool AllCallersPassHostPointers(const llvm::Argument& argument) const {
    return llvm::all_of(argument.getParent()->users(), [&](const llvm::User* user) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
      return call != nullptr && Contains(call->getArgOperand(argument.getArgNo()));
    });
  }

  llvm::SmallPtrSet<const llvm::Argument*, 32> arguments_;
};

struct MemoryOperand {
  llvm::Use* pointer;
  Access access;
  const char* name;
  llvm::Value* bytes;
  llvm::MaybeAlign alignment = {};
};

// Those that are read come first.
void AddOperands(llvm::Instruction& instruction, std::vector<MemoryOperand>& operands) {
  const llvm::DataLayout& layout = instruction.getModule()->getDataLayout();
  const auto size_of = [&](llvm::Type* type) {
    return llvm::ConstantInt::get(llvm::Type::getInt64Ty(type->getContext()),
                                  layout.getTypeStoreSize(type));
  };
  const auto operand = [&](unsigned index) { return &instruction.getOperandUse(index); };

  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    const char* name = load->hasMetadata(kPollMetadata) ? kPollingLoad : "a raw load";
    operands.push_back(
        {operand(0), Access::kRead, name, size_of(load->getType()), load->getAlign()});
  } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    llvm::Value* bytes = size_of(store->getValueOperand()->getType());
    operands.push_back({operand(1), Access::kWrite, "a raw store", bytes, store->getAlign()});
  } else if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
    llvm::Value* bytes = size_of(instruction.getOperand(1)->getType());
    operands.push_back({operand(0), Access::kUpdate, "a raw update", bytes});
  } else if (auto* bulk = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    if (llvm::isa<llvm::MemTransferInst>(bulk)) {
      operands.push_back({operand(1), Access::kRead, "a raw copy", bulk->getLength()});
      operands.push_back({operand(0), Access::kWrite, "a raw copy", bulk->getLength()});
    } else {
      operands.push_back({operand(0), Access::kWrite, "a raw fill", bulk->getLength()});
    }
  } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    if (call->getCalledOperand()->getName() == "memcmp" && call->arg_size() == 3) {
      for (const unsigned index : {0, 1}) {
        operands.push_back({operand(index), Access::kRead, "memcmp", call->getArgOperand(2)});
      }
    }
    for (unsigned index = 0; index < call->arg_size(); ++index) {
      if (!call->isByValArgument(index)) continue;
      operands.push_back(
          {operand(index), Access::kRead, "a raw copy", size_of(call->getParamByValType(index))});
    }
  }
}

void Hook(DeviceModule& module, const MemoryOperand& operand) {
  constexpr uint64_t kMaxAlignment = 8;
  auto& instruction = *llvm::cast<llvm::Instruction>(operand.pointer->getUser());
  llvm::IRBuilder<> builder(&instruction);
  // A member may be known to lie on a wider boundary than its own type needs.
  uint64_t alignment = std::min(operand.alignment.valueOrOne().value(), kMaxAlignment);
  if (const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(operand.bytes)) {
    alignment = std::min(alignment, std::max<uint64_t>(llvm::bit_floor(bytes->getZExtValue()), 1));
  }
  llvm::Constant* access = module.Struct({module.Site(operand.name, instruction),
                                          builder.getInt8(static_cast<uint8_t>(operand.access)),
                                          builder.getInt8(alignment)});
  llvm::Value* pointer = operand.pointer->get();
  llvm::Value* base = llvm::getUnderlyingObject(pointer, /*MaxLookup=*/0);
  llvm::Value* bytes = builder.CreateZExtOrTrunc(operand.bytes, builder.getInt64Ty());
  operand.pointer->set(
      module.CallHook(builder, "tilebench_access", {pointer, base, bytes, access}));
}

}  // namespace

void TraceAccesses(DeviceModule& module) {
  std::vector<MemoryOperand> operands;
  for (llvm::Function* function : module.Functions()) {
    for (llvm::Instruction& instruction : instructions(*function)) {
      AddOperands(instruction, operands);
    }
  }
  const HostPointers host(module);
  std::erase_if(operands, [&](const MemoryOperand& each) { return host.Contains(*each.pointer); });
  for (const MemoryOperand& operand : operands) Hook(module, operand);
}

}  // namespace tilebench::pass
