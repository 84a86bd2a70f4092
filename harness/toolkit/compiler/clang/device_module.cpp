#include "tilebench/toolkit/compiler/clang/device_module.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace tilebench::pass {
namespace {

Owner OwnerOfFile(llvm::StringRef path) {
  // Our headers lie under include/ in an installation, and under source/ in a build tree.
  for (const char* root : {"include/tilebench/", "source/tilebench/"}) {
    const llvm::StringRef name = path.rsplit(root).second;
    if (name.empty()) continue;
    const bool is_arithmetic =
        name == "base/arithmetic.h" || name == "toolkit/ascendc/basic/scalar.h";
    return is_arithmetic ? Owner::kLibrary : Owner::kToolkit;
  }
  return path.starts_with("/usr/include/") || path.contains("/include/c++/") ? Owner::kLibrary
                                                                             : Owner::kKernel;
}

const llvm::DILocation* KernelLine(const llvm::Instruction& instruction) {
  const llvm::DILocation* at = instruction.getDebugLoc().get();
  while (at != nullptr && OwnerOfFile(at->getFilename()) != Owner::kKernel) at = at->getInlinedAt();
  return at;
}

}  // namespace

Owner OwnerOf(const llvm::Function& function) {
  const llvm::DISubprogram* source = function.getSubprogram();
  if (source == nullptr || function.isDeclaration()) return Owner::kToolkit;
  return OwnerOfFile(source->getFilename());
}

std::vector<llvm::Function*> DeviceModule::Functions() const {
  std::vector<llvm::Function*> functions;
  for (llvm::Function& function : module_) {
    if (!function.isDeclaration()) functions.push_back(&function);
  }
  return functions;
}

llvm::Value* DeviceModule::Core(llvm::Function& function) {
  llvm::Value*& core = cores_[&function];
  if (core != nullptr) return core;
  llvm::IRBuilder<> builder(&*function.getEntryBlock().getFirstInsertionPt());
  llvm::CallInst* call =
      builder.CreateCall(module_.getOrInsertFunction("tilebench_core", builder.getPtrTy()));
  // So that one call serves all the functions that are later inlined into one.
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  return core = call;
}

llvm::Value* DeviceModule::CoreField(llvm::IRBuilder<>& builder, size_t offset) {
  llvm::Value* core = Core(*builder.GetInsertBlock()->getParent());
  return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), core, offset);
}

llvm::Constant* DeviceModule::String(llvm::StringRef text) {
  llvm::Constant*& string = strings_[text];
  if (string == nullptr) {
    string = llvm::IRBuilder<>(module_.getContext()).CreateGlobalString(text, "", 0, &module_);
  }
  return string;
}

llvm::Constant* DeviceModule::Site(llvm::StringRef call, const llvm::Instruction& at) {
  const llvm::DILocation* line = KernelLine(at);
  llvm::Type* uint32 = llvm::Type::getInt32Ty(module_.getContext());
  return llvm::ConstantStruct::getAnon(
      {String(call), String(line != nullptr ? line->getFilename() : ""),
       llvm::ConstantInt::get(uint32, line != nullptr ? line->getLine() : 0)});
}

// Its address is significant: it tells one place in the code from another on the same line.
llvm::Constant* DeviceModule::Struct(llvm::ArrayRef<llvm::Constant*> fields) {
  llvm::Constant* value = llvm::ConstantStruct::getAnon(fields);
  // NOLINTNEXTLINE(cppcoreguidelines-owning-memory): the module owns it
  return new llvm::GlobalVariable(module_, value->getType(), /*isConstant=*/true,
                                  llvm::GlobalValue::PrivateLinkage, value);
}

llvm::Value* DeviceModule::CallHook(llvm::IRBuilder<>& builder, llvm::StringRef name,
                                    llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::SmallVector<llvm::Value*> values = {Core(*builder.GetInsertBlock()->getParent())};
  values.append(arguments.begin(), arguments.end());
  llvm::SmallVector<llvm::Type*> types;
  for (llvm::Value* value : values) types.push_back(value->getType());
  auto* type = llvm::FunctionType::get(builder.getPtrTy(), types, /*isVarArg=*/false);
  return builder.CreateCall(module_.getOrInsertFunction(name, type), values);
}

}  // namespace tilebench::pass
