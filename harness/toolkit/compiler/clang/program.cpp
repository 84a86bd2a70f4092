#include "tilebench/toolkit/compiler/clang/program.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "tilebench/chip/emulator/hooks.h"
#include "tilebench/toolkit/compiler/clang/protocol.h"

namespace tilebench::pass {
namespace {

static_assert(offsetof(KernelRecord, entry) == 3 * sizeof(void*) &&
              offsetof(KernelRecord, calls) == 4 * sizeof(void*) + 2 * sizeof(int32_t));

// What follows `prefix` in an annotation's text, or nothing.
std::optional<llvm::StringRef> TextAfter(llvm::StringRef prefix, const llvm::Value* annotation) {
  llvm::StringRef text;
  if (!llvm::getConstantStringInfo(annotation, text) || !text.consume_front(prefix)) return {};
  return text;
}

struct ProgramKernel {
  llvm::Function* function;
  llvm::StringRef description;
};

std::vector<ProgramKernel> KernelsOf(const llvm::Module& module) {
  std::vector<ProgramKernel> kernels;
  const llvm::GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr) return kernels;
  for (const llvm::Use& entry : annotations->getInitializer()->operands()) {
    auto* fields = llvm::cast<llvm::User>(entry.get());
    auto* function = llvm::dyn_cast<llvm::Function>(fields->getOperand(0));
    const auto description = TextAfter(kProgramKernelAnnotation, fields->getOperand(1));
    if (function != nullptr && !function->isDeclaration() && description) {
      kernels.push_back({function, *description});
    }
  }
  return kernels;
}

// Where a parameter's bytes lie, whichever way the host's convention passed them.
struct Parameter {
  llvm::Instruction* ready;  // they are there from here on
  llvm::Value* address;
  uint64_t bytes = 0;
};

bool IsVariableAnnotation(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::var_annotation;
}

std::vector<Parameter> ParametersOf(llvm::Function& kernel) {
  std::vector<Parameter> parameters;
  for (llvm::Instruction& instruction : instructions(kernel)) {
    if (!IsVariableAnnotation(instruction)) continue;
    if (const auto bytes = TextAfter(kParameterAnnotation, instruction.getOperand(1))) {
      parameters.push_back({&instruction, instruction.getOperand(0), std::stoull(bytes->str())});
    }
  }
  return parameters;
}

void DropVariableAnnotations(DeviceModule& module) {
  for (llvm::Function* function : module.Functions()) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(instructions(*function))) {
      if (IsVariableAnnotation(instruction)) instruction.eraseFromParent();
    }
  }
}

// The address of a KernelRecord. `entry` is null on the host's side.
llvm::Constant* RecordOf(DeviceModule& module, const ProgramKernel& kernel, llvm::Function* entry) {
  llvm::SmallVector<llvm::StringRef> fields;
  kernel.description.split(fields, '\n', /*MaxSplit=*/4);
  llvm::IRBuilder<> builder(module.ir().getContext());
  llvm::Constant* null = llvm::Constant::getNullValue(builder.getPtrTy());
  return module.Struct(
      {module.String((kernel.function->getName() + fields[4]).str()), module.String(fields[0]),
       module.String(fields[1]), entry != nullptr ? entry : null,
       builder.getInt32(std::stoi(fields[2].str())), builder.getInt32(std::stoi(fields[3].str())),
       builder.getInt32(entry != nullptr ? CallsOfKernel(*entry) : 0)});
}

void StageArguments(DeviceModule& module, const ProgramKernel& kernel) {
  const std::vector<Parameter> parameters = ParametersOf(*kernel.function);
  llvm::IRBuilder<> builder(kernel.function->getEntryBlock().getTerminator());
  llvm::Type* pointer = builder.getPtrTy();
  llvm::Value* addresses = builder.CreateAlloca(pointer, builder.getInt32(parameters.size() + 1));
  for (size_t index = 0; index < parameters.size(); ++index) {
    builder.CreateStore(parameters[index].address,
                        builder.CreateConstGEP1_64(pointer, addresses, index));
  }
  builder.CreateCall(
      module.ir().getOrInsertFunction("tilebench_stage", builder.getVoidTy(), pointer, pointer),
      {RecordOf(module, kernel, nullptr), addresses});
}

void MarkRuntimeCalls(DeviceModule& module, llvm::Function& function) {
  for (llvm::Instruction& instruction : instructions(function)) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    const std::string name = call != nullptr ? NameOfCall(call->getCalledFunction()) : "";
    if (!name.starts_with("acl") && !name.starts_with("Gm") && name != kLaunchFunction) continue;
    llvm::IRBuilder<> builder(&instruction);
    builder.CreateStore(module.Struct(module.Site(name, instruction)),
                        module.CoreField(builder, offsetof(CoreState, site)));
  }
}

void FetchArgument(DeviceModule& module, const Parameter& parameter, int index) {
  llvm::IRBuilder<> builder(parameter.ready);
  llvm::Value* given =
      builder.CreateCall(module.ir().getOrInsertFunction("tilebench_argument", builder.getPtrTy(),
                                                         builder.getInt32Ty()),
                         builder.getInt32(index));
  auto* local = llvm::dyn_cast<llvm::AllocaInst>(parameter.address);
  if (local == nullptr) {  // the caller's copy, which no two cores may share
    constexpr llvm::Align kWidest = llvm::Align::Constant<64>();
    llvm::IRBuilder<> top(&parameter.ready->getFunction()->getEntryBlock().front());
    local = top.CreateAlloca(llvm::ArrayType::get(top.getInt8Ty(), parameter.bytes));
    local->setAlignment(kWidest);
    parameter.address->replaceAllUsesWith(local);
  }
  // A plain store lets the variable live in a register, as any other parameter does.
  if (llvm::Type* type = local->getAllocatedType(); type->isSingleValueType()) {
    builder.CreateStore(builder.CreateAlignedLoad(type, given, llvm::Align(1)), local);
  } else {
    builder.CreateMemCpy(local, {}, given, {}, parameter.bytes);
  }
}

// A copy of the kernel that takes no argument. The kernel itself stays, as another may call it.
llvm::Function* EntryOf(DeviceModule& module, llvm::Function& kernel) {
  llvm::ValueToValueMapTy same;
  llvm::Function* fetching = llvm::CloneFunction(&kernel, same);
  int index = 0;
  for (const Parameter& parameter : ParametersOf(*fetching)) {
    FetchArgument(module, parameter, index++);
  }
  llvm::ValueToValueMapTy unused;
  for (const llvm::Argument& argument : fetching->args()) {
    unused[&argument] = llvm::Constant::getNullValue(argument.getType());
  }
  llvm::Function* entry = llvm::CloneFunction(fetching, unused);
  fetching->eraseFromParent();
  entry->setLinkage(llvm::GlobalValue::InternalLinkage);
  entry->setComdat(nullptr);
  return entry;
}

using Constants = llvm::SetVector<const llvm::Constant*>;

void AddOperands(const llvm::User& user, Constants& constants) {
  for (const llvm::Value* operand : user.operand_values()) {
    if (const auto* constant = llvm::dyn_cast_or_null<llvm::Constant>(operand)) {
      constants.insert(constant);
    }
  }
}

// Adds every function and variable that those in the set lead to.
void AddReachable(Constants& constants) {
  for (size_t next = 0; next < constants.size(); ++next) {
    const llvm::Constant* constant = constants[next];
    AddOperands(*constant, constants);
    if (const auto* function = llvm::dyn_cast<llvm::Function>(constant)) {
      for (const llvm::Instruction& each : instructions(*function)) AddOperands(each, constants);
    }
  }
}

// Those of the variables that kernels use. The others are the host's, and must not run twice.
std::vector<llvm::Function*> InitialisersFor(DeviceModule& module, Constants used) {
  std::vector<llvm::Function*> kept;
  AddReachable(used);
  const auto sets_used_variable = [&](const llvm::Instruction& instruction) {
    const llvm::Value* target = nullptr;
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      target = store->getPointerOperand();
    } else if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      if (call->arg_size() > 0) target = call->getArgOperand(0);  // as a constructor's `this`
    }
    const auto* variable = llvm::dyn_cast_or_null<llvm::GlobalVariable>(
        target != nullptr ? target->stripInBoundsConstantOffsets() : nullptr);
    return variable != nullptr && !variable->isDeclaration() && !variable->isConstant() &&
           used.contains(variable);
  };
  const std::vector<llvm::Function*> functions = module.Functions();
  for (llvm::Function* function : llvm::reverse(functions)) {
    if (function->getName().starts_with("__cxx_global_var_init") &&
        llvm::any_of(instructions(*function), sets_used_variable)) {
      kept.insert(kept.begin(), function);
      used.insert(function);
      AddReachable(used);
    }
  }
  return kept;
}

}  // namespace

void PrepareHostSide(DeviceModule& module) {
  for (const ProgramKernel& kernel : KernelsOf(module.ir())) StageArguments(module, kernel);
  DropVariableAnnotations(module);
  for (llvm::Function* function : module.Functions()) {
    if (OwnerOf(*function) == Owner::kKernel) MarkRuntimeCalls(module, *function);
  }
}

void PrepareDeviceSide(DeviceModule& module, bool keeps_externals) {
  llvm::Module& ir = module.ir();
  Constants records;
  for (const ProgramKernel& kernel : KernelsOf(ir)) {
    records.insert(RecordOf(module, kernel, EntryOf(module, *kernel.function)));
  }
  DropVariableAnnotations(module);
  const std::vector<llvm::Function*> initialisers = InitialisersFor(module, records);
  for (const char* name :
       {"llvm.global_ctors", "llvm.global_dtors", "llvm.used", "llvm.compiler.used"}) {
    if (llvm::GlobalVariable* list = ir.getNamedGlobal(name)) list->eraseFromParent();
  }
  for (llvm::GlobalValue& value : ir.global_values()) {
    if (keeps_externals || value.isDeclarationForLinker() || value.hasAppendingLinkage()) continue;
    value.setLinkage(llvm::GlobalValue::InternalLinkage);
    if (auto* object = llvm::dyn_cast<llvm::GlobalObject>(&value)) object->setComdat(nullptr);
  }

  llvm::IRBuilder<> builder(ir.getContext());
  llvm::Function* start =
      llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false),
                             llvm::GlobalValue::InternalLinkage, "tilebench.start", ir);
  builder.SetInsertPoint(llvm::BasicBlock::Create(ir.getContext(), "", start));
  for (llvm::Function* initialiser : initialisers) builder.CreateCall(initialiser);
  for (const llvm::Constant* record : records) {
    builder.CreateCall(
        ir.getOrInsertFunction("tilebench_add_kernel", builder.getVoidTy(), builder.getPtrTy()),
        const_cast<llvm::Constant*>(record));
  }
  builder.CreateRetVoid();
  llvm::appendToGlobalCtors(ir, start, /*Priority=*/UINT16_MAX);
}

}  // namespace tilebench::pass
