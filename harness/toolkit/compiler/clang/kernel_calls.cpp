// Where a source does not say which cores a kernel needs, the vendor's compiler goes by the
// instructions that it finds. This finds the families of Ascend C calls.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

#include "tilebench/toolkit/compiler/clang/program.h"
#include "tilebench/toolkit/compiler/clang/protocol.h"

namespace tilebench::pass {
namespace {

int32_t FamilyOf(const llvm::CallBase& call, const llvm::Function& callee) {
  // REGIST_MATMUL_OBJ's constructor, whose last argument says that no vector core takes part.
  if (callee.getName().contains("13MatmulSessionC")) {
    const auto* cube_only = llvm::dyn_cast<llvm::Constant>(call.getArgOperand(call.arg_size() - 1));
    return cube_only != nullptr && cube_only->isOneValue() ? kCubeCalls : kCubeCalls | kVectorCalls;
  }
  const std::string name = NameOfCall(&callee);
  if (name.starts_with("DataCopy") || name.starts_with("CrossCore")) return kEitherCoresCalls;
  const llvm::DISubprogram* source = callee.getSubprogram();
  const llvm::StringRef file = source != nullptr ? source->getFilename() : "";
  // Parameters and modes are set on either core.
  if (name.empty() || name.starts_with("Set") || name.starts_with("Reset") ||
      name.find("Params") != std::string::npos) {
    return 0;
  }
  if (file.contains("/basic/cube/") || name.starts_with("Iterate")) return kCubeCalls;
  return file.contains("/basic/vector/") || file.contains("/ascendc/library/") ? kVectorCalls : 0;
}

}  // namespace

int32_t CallsOfKernel(const llvm::Function& kernel) {
  int32_t families = 0;
  llvm::SetVector<const llvm::Function*> reached;
  reached.insert(&kernel);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const llvm::Instruction& instruction : instructions(*reached[next])) {
      for (const llvm::Value* operand : instruction.operand_values()) {
        const auto* used = llvm::dyn_cast<llvm::Function>(operand);
        if (used == nullptr) continue;
        if (OwnerOf(*used) != Owner::kToolkit) {
          reached.insert(used);
        } else if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
          families |= FamilyOf(*call, *used);
        }
      }
    }
  }
  return families;
}

}  // namespace tilebench::pass
