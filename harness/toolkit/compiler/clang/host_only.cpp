// The vendor's compiler refuses device code that uses the heap, files, virtual functions or type
// information (CANN asc-devkit, the programming guide's limits of C++). Here one source may also
// hold host code, and `__aicore__` marks nothing, so such a use is refused when a core reaches it.
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>

#include "tilebench/toolkit/compiler/clang/device_module.h"

namespace tilebench::pass {
namespace {

// What a use of this symbol shows, or nothing.
llvm::StringRef FeatureOf(llvm::StringRef symbol) {
  if (symbol.ends_with("Pv") && symbol.starts_with("_Zn")) return "";  // placement new
  return llvm::StringSwitch<llvm::StringRef>(symbol)
      .StartsWith("_Znw", "the heap")
      .StartsWith("_Zna", "the heap")
      .Cases("malloc", "calloc", "realloc", "aligned_alloc", "posix_memalign", "the heap")
      .Cases("fopen", "fopen64", "open", "open64", "a file")
      .StartsWith("_ZTV", "a virtual function or base")
      .StartsWith("_ZTI", "type information")
      .Default("");
}

class Features {
 public:
  // Of the instruction itself, or of the standard library's code that it calls.
  llvm::StringRef Of(const llvm::Instruction& instruction) {
    if (llvm::isa<llvm::LandingPadInst, llvm::PHINode>(instruction)) return "";
    for (const llvm::Value* operand : instruction.operand_values()) {
      const auto* global =
          llvm::dyn_cast<llvm::GlobalValue>(operand->stripInBoundsConstantOffsets());
      if (global == nullptr) continue;
      llvm::StringRef feature = FeatureOf(global->getName());
      const auto* function = llvm::dyn_cast<llvm::Function>(global);
      if (feature.empty() && function != nullptr && OwnerOf(*function) == Owner::kLibrary) {
        feature = OfLibrary(*function);
      }
      if (!feature.empty()) return feature;
    }
    return "";
  }

 private:
  // Only the heap counts there: the library's errors are objects with virtual functions.
  llvm::StringRef OfLibrary(const llvm::Function& function) {
    if (!in_library_.try_emplace(&function, "").second) return in_library_[&function];
    for (const llvm::Instruction& instruction : instructions(function)) {
      if (Of(instruction) == "the heap") return in_library_[&function] = "the heap";
    }
    return "";
  }

  llvm::DenseMap<const llvm::Function*, llvm::StringRef> in_library_;
};

}  // namespace

void RefuseHostOnlyCode(DeviceModule& module) {
  Features features;
  std::vector<std::pair<llvm::Instruction*, llvm::StringRef>> uses;
  for (llvm::Function* function : module.Functions()) {
    if (OwnerOf(*function) != Owner::kKernel) continue;
    for (llvm::Instruction& instruction : instructions(*function)) {
      const llvm::StringRef feature = features.Of(instruction);
      if (!feature.empty()) uses.emplace_back(&instruction, feature);
    }
  }
  for (const auto& [instruction, feature] : uses) {
    llvm::IRBuilder<> builder(instruction);
    module.CallHook(builder, "tilebench_refuse",
                    module.Struct(module.Site(("a use of " + feature).str(), *instruction)));
  }
}

}  // namespace tilebench::pass
