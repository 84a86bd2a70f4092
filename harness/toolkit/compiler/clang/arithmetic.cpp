// Triage follows values through the kernel's own floating-point code. Each operation tests whether
// a recorder is attached, and only then calls the hook.
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <optional>

#include "tilebench/chip/emulator/hooks.h"
#include "tilebench/toolkit/compiler/clang/device_module.h"

namespace tilebench::pass {
namespace {

static_assert(offsetof(ScalarArithmetic, kind) == sizeof(Site) &&
              offsetof(ScalarArithmetic, dtype) == sizeof(Site) + 1);

using ArithmeticKind = ScalarArithmetic::Kind;

struct FloatOperation {
  llvm::Instruction* instruction;
  ArithmeticKind kind;
  DType dtype;
};

std::optional<DType> DTypeOfResult(const llvm::Instruction& instruction) {
  const llvm::Type* type = instruction.getType();
  if (type->isHalfTy()) return DType::kFloat16;
  if (type->isFloatTy()) return DType::kFloat32;
  if (type->isDoubleTy()) return DType::kFloat64;
  if (type->isIntegerTy()) return DType::kInt64;  // a conversion that does not fit is undefined
  return std::nullopt;
}

std::optional<FloatOperation> OperationOfCall(llvm::CallBase& call, DType dtype) {
  const llvm::Function* callee = call.getCalledFunction();
  if (callee == nullptr || call.arg_size() != 1 ||
      !call.getArgOperand(0)->getType()->isFloatingPointTy()) {
    return std::nullopt;
  }
  const llvm::StringRef name = callee->getName();
  if (name == "sqrt" || name == "sqrtf" || name.starts_with("llvm.sqrt.")) {
    return {{&call, ArithmeticKind::kSqrt, dtype}};
  }
  if (name.starts_with("llvm.fabs.")) return {{&call, ArithmeticKind::kAbs, dtype}};
  if (name.contains("FloatToFloat16")) return {{&call, ArithmeticKind::kConvert, DType::kFloat16}};
  if (name.contains("FloatToBfloat16")) {
    return {{&call, ArithmeticKind::kConvert, DType::kBfloat16}};
  }
  return std::nullopt;
}

std::optional<FloatOperation> OperationOf(llvm::Instruction& instruction) {
  const std::optional<DType> dtype = DTypeOfResult(instruction);
  if (!dtype) return std::nullopt;
  if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    return OperationOfCall(*call, *dtype);
  }
  using Opcode = llvm::Instruction;
  using enum ArithmeticKind;
  // clang-format off
  switch (instruction.getOpcode()) {
    case Opcode::FAdd:    return {{&instruction, kAdd, *dtype}};
    case Opcode::FSub:    return {{&instruction, kSub, *dtype}};
    case Opcode::FMul:    return {{&instruction, kMul, *dtype}};
    case Opcode::FDiv:    return {{&instruction, kDiv, *dtype}};
    case Opcode::FNeg:    return {{&instruction, kNeg, *dtype}};
    case Opcode::FPTrunc:
    case Opcode::FPToSI:
    case Opcode::FPToUI:  return {{&instruction, kConvert, *dtype}};
    case Opcode::SIToFP:  return {{&instruction, kFromInteger, *dtype}};
    default:              return std::nullopt;
  }
  // clang-format on
}

// The insides of a conversion are no arithmetic of the kernel's.
bool ConvertsBits(const llvm::Function& function) {
  const llvm::DISubprogram* source = function.getSubprogram();
  return source != nullptr && source->getFilename().ends_with("tensor/float_bits.h");
}

// Gives floats their ScalarOperand::born, by which a recorder tells equal values apart. It goes
// with a value through branches, and starts anew where one is loaded or returned.
class Births {
 public:
  explicit Births(DeviceModule& module) : module_(module) {}

  llvm::Value* Of(llvm::Value* value) {
    llvm::IRBuilder<> builder(value->getContext());
    if (llvm::isa<llvm::Constant>(value)) return builder.getInt32(0);
    auto* made = llvm::dyn_cast<llvm::Instruction>(value);
    if (made == nullptr || made->isTerminator() || !value->getType()->isFloatingPointTy()) {
      return builder.getInt32(UINT32_MAX);
    }
    if (llvm::Value* known = births_.lookup(value)) return known;
    if (llvm::isa<llvm::FPExtInst>(made)) return Of(made->getOperand(0));
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(made)) {
      builder.SetInsertPoint(phi);
      llvm::PHINode* birth = builder.CreatePHI(builder.getInt32Ty(), phi->getNumIncomingValues());
      births_[value] = birth;
      for (const llvm::Use& incoming : phi->incoming_values()) {
        birth->addIncoming(Of(incoming), phi->getIncomingBlock(incoming));
      }
      return birth;
    }
    builder.SetInsertPoint(made->getNextNode());
    llvm::Value* birth = nullptr;
    if (auto* select = llvm::dyn_cast<llvm::SelectInst>(made)) {
      llvm::Value* if_true = Of(select->getTrueValue());
      birth = builder.CreateSelect(select->getCondition(), if_true, Of(select->getFalseValue()));
    } else {
      birth = builder.CreateLoad(builder.getInt32Ty(),
                                 module_.CoreField(builder, offsetof(CoreState, clock)));
    }
    return births_[value] = birth;
  }

 private:
  DeviceModule& module_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> births_;
};

void HookOperation(DeviceModule& module, Births& births, const FloatOperation& operation) {
  llvm::Instruction& instruction = *operation.instruction;
  llvm::IRBuilder<> builder(&instruction);
  llvm::Value* recorder = builder.CreateLoad(
      builder.getPtrTy(), module.CoreField(builder, offsetof(CoreState, recorder)));
  constexpr uint32_t kAlmostAlways = 1 << 20;
  llvm::MDNode* weights =
      llvm::MDBuilder(builder.getContext()).createBranchWeights(1, kAlmostAlways);
  builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(builder.CreateIsNotNull(recorder),
                                                         &instruction,
                                                         /*Unreachable=*/false, weights));
  const auto widened = [&](llvm::Value* value) {
    return value->getType()->isIntegerTy() ? builder.CreateSIToFP(value, builder.getDoubleTy())
                                           : builder.CreateFPCast(value, builder.getDoubleTy());
  };
  llvm::Value* a = instruction.getOperand(0);
  llvm::Value* b = instruction.isBinaryOp() ? instruction.getOperand(1) : a;
  llvm::Constant* arithmetic =
      module.Struct({module.Site("scalar code", instruction),
                     builder.getInt8(static_cast<uint8_t>(operation.kind)),
                     builder.getInt8(static_cast<uint8_t>(operation.dtype))});
  auto* hook = llvm::cast<llvm::CallInst>(
      module.CallHook(builder, "tilebench_arithmetic",
                      {arithmetic, widened(a), births.Of(a), widened(b), births.Of(b)}));
  hook->addFnAttr(llvm::Attribute::Cold);
}

}  // namespace

void TraceArithmetic(DeviceModule& module) {
  std::vector<FloatOperation> operations;
  for (llvm::Function* function : module.Functions()) {
    if (ConvertsBits(*function)) continue;
    for (llvm::Instruction& instruction : instructions(*function)) {
      if (const auto operation = OperationOf(instruction)) operations.push_back(*operation);
    }
  }
  Births births(module);
  for (const FloatOperation& operation : operations) HookOperation(module, births, operation);
}

}  // namespace tilebench::pass
