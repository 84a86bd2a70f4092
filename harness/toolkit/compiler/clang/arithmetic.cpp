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
              offsetof(ScalarArithmetic, constants) == sizeof(Site) + 2);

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
    case Opcode::FPToUI:
    case Opcode::SIToFP:  return {{&instruction, kConvert, *dtype}};
    default:              return std::nullopt;
  }
  // clang-format on
}

// The insides of a conversion are no arithmetic of the kernel's.
bool ConvertsBits(const llvm::Function& function) {
  const llvm::DISubprogram* source = function.getSubprogram();
  return source != nullptr && source->getFilename().ends_with("tensor/float_bits.h");
}

void HookOperation(DeviceModule& module, const FloatOperation& operation) {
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
  const int constants = int{llvm::isa<llvm::Constant>(a)} | int{llvm::isa<llvm::Constant>(b)} << 1;
  llvm::Constant* arithmetic = module.Struct(
      {module.Site("scalar code", instruction),
       builder.getInt8(static_cast<uint8_t>(operation.kind)),
       builder.getInt8(static_cast<uint8_t>(operation.dtype)), builder.getInt8(constants)});
  auto* hook = llvm::cast<llvm::CallInst>(
      module.CallHook(builder, "tilebench_arithmetic", {arithmetic, widened(a), widened(b)}));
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
  for (const FloatOperation& operation : operations) HookOperation(module, operation);
}

}  // namespace tilebench::pass
