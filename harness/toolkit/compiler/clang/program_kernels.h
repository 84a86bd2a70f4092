#pragma once

#include <llvm/Support/JSON.h>

#include "tilebench/toolkit/compiler/clang/core_request.h"

namespace tilebench::front_end {

// Annotates the kernels of a host program with what the pass must know and only the syntax tree
// does, as protocol.h describes. It sees each declaration before code is generated for it.
class ProgramKernels {
 public:
  explicit ProgramKernels(clang::ASTContext& context) : context_(context), file_scope_(context) {}

  void Visit(clang::Decl& declaration);

  // The report's `kernel_cores`.
  [[nodiscard]] const llvm::json::Array& cores() const { return cores_; }

 private:
  void AddKernel(clang::FunctionDecl& kernel);
  void Annotate(clang::Decl& declaration, llvm::StringRef text) const;

  clang::ASTContext& context_;
  CoreRequest file_scope_;
  llvm::SmallPtrSet<const clang::Decl*, 8> seen_;
  llvm::json::Array cores_;
};

}  // namespace tilebench::front_end
