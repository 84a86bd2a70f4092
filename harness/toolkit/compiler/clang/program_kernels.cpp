#include "tilebench/toolkit/compiler/clang/program_kernels.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Stmt.h>
#include <llvm/Support/FormatVariadic.h>

#include "tilebench/toolkit/compiler/clang/protocol.h"

namespace tilebench::front_end {
namespace {

ParameterKind KindOf(const clang::ParmVarDecl& parameter) {
  const clang::QualType type = parameter.getType();
  if (type->isPointerType()) {
    return HasAnnotation(parameter, kWorkspaceAnnotation) ? ParameterKind::kWorkspace
                                                          : ParameterKind::kPointer;
  }
  if (type->isIntegralOrEnumerationType()) return ParameterKind::kInteger;
  return type->isRealFloatingType() ? ParameterKind::kFloat : ParameterKind::kBytes;
}

}  // namespace

void ProgramKernels::Visit(clang::Decl& declaration) {
  if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration)) {
    for (clang::Decl* inner : llvm::cast<clang::DeclContext>(declaration).noload_decls()) {
      Visit(*inner);
    }
  } else if (clang::FunctionDecl* function = declaration.getAsFunction()) {
    if (HasAnnotation(*function, kKernelAnnotation)) AddKernel(*function);
  } else {
    file_scope_.ReadAnnotations(declaration);
  }
}

void ProgramKernels::AddKernel(clang::FunctionDecl& kernel) {
  // The host's side has no use for the body, nor for all that it would instantiate.
  if (kernel.hasSkippedBody()) {
    kernel.setHasSkippedBody(false);
    kernel.setBody(
        clang::CompoundStmt::Create(context_, {}, {}, kernel.getLocation(), kernel.getLocation()));
  }
  if (!kernel.doesThisDeclarationHaveABody() || kernel.isTemplated() || kernel.isInvalidDecl() ||
      !seen_.insert(&kernel).second) {
    return;
  }
  CoreRequest request = file_scope_;
  request.ReadKernel(kernel);
  const Cores cores = request.cores().value_or(Cores());
  cores_.push_back(llvm::json::Object{{"cubes", cores.cubes}, {"vectors", cores.vectors}});

  std::string parameters;
  for (clang::ParmVarDecl* parameter : kernel.parameters()) {
    const clang::QualType type = parameter->getType();
    const int64_t bytes =
        context_.getTypeSizeInChars(type->isReferenceType() ? context_.VoidPtrTy : type)
            .getQuantity();
    parameters += llvm::formatv("{0}{1} ", static_cast<char>(KindOf(*parameter)), bytes);
    Annotate(*parameter, llvm::formatv("{0}{1}", kParameterAnnotation, bytes).str());
  }
  // Two sources may each have a static kernel of one name.
  const clang::PresumedLoc place = context_.getSourceManager().getPresumedLoc(kernel.getLocation());
  Annotate(kernel, llvm::formatv("{0}{1}\n{2}\n{3}\n{4}\n{5}", kProgramKernelAnnotation,
                                 kernel.getNameAsString(), parameters, cores.cubes, cores.vectors,
                                 kernel.isExternallyVisible() ? "" : place.getFilename())
                       .str());
}

void ProgramKernels::Annotate(clang::Decl& declaration, llvm::StringRef text) const {
  declaration.addAttr(clang::AnnotateAttr::CreateImplicit(context_, text, nullptr, 0));
}

}  // namespace tilebench::front_end
