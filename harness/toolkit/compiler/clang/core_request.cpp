#include "tilebench/toolkit/compiler/clang/core_request.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <llvm/ADT/StringSwitch.h>

#include "tilebench/toolkit/compiler/clang/protocol.h"

namespace tilebench::front_end {
namespace {

// The types that are left out are those of chips with other cores.
std::optional<Cores> CoresOfTaskType(llvm::StringRef name) {
  return llvm::StringSwitch<std::optional<Cores>>(name.rsplit("KERNEL_TYPE_").second)
      .Cases("AIV_ONLY", "MIX_AIV_1_0", Cores{0, 1})
      .Cases("AIC_ONLY", "MIX_AIC_1_0", Cores{1, 0})
      .Case("MIX_AIC_1_1", Cores{1, 1})
      .Case("MIX_AIC_1_2", Cores{1, 2})
      .Default(std::nullopt);
}

}  // namespace

void CoreRequest::ReadKernel(const clang::FunctionDecl& kernel) {
  ReadAnnotations(kernel);
  ReadBody(kernel.getBody());
}

// Sources name a task type under `if (TILING_KEY_IS(...))` too, so a dead branch is passed over.
void CoreRequest::ReadBody(const clang::Stmt* statement) {
  if (statement == nullptr || llvm::isa<clang::Expr>(statement)) return;
  if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
    for (const clang::Decl* declaration : declarations->decls()) ReadAnnotations(*declaration);
    return;
  }
  const auto* branch = llvm::dyn_cast<clang::IfStmt>(statement);
  const clang::Expr* condition = branch != nullptr ? branch->getCond() : nullptr;
  if (bool taken = false; condition != nullptr && !condition->isValueDependent() &&
                          condition->EvaluateAsBooleanCondition(taken, *context_)) {
    return ReadBody(taken ? branch->getThen() : branch->getElse());
  }
  for (const clang::Stmt* child : statement->children()) ReadBody(child);
}

int64_t CoreRequest::ValueOf(const clang::Expr& argument) const {
  clang::Expr::EvalResult result;
  const bool is_known = !argument.isValueDependent() && argument.EvaluateAsInt(result, *context_);
  return is_known ? result.Val.getInt().getExtValue() : 0;
}

void CoreRequest::ReadAnnotations(const clang::Decl& declaration) {
  for (const clang::AnnotateAttr* note : declaration.specific_attrs<clang::AnnotateAttr>()) {
    if (note->args_size() != 2) continue;
    const clang::Expr& first = *note->args_begin()[0];
    const clang::Expr& second = *note->args_begin()[1];
    const llvm::StringRef kind = note->getAnnotation();
    if (kind == kCoresAnnotation) cores_ = {ValueOf(first), ValueOf(second)};
    const auto* type = llvm::dyn_cast<clang::StringLiteral>(first.IgnoreImplicit());
    if (type == nullptr || ValueOf(second) == 0) continue;
    if (kind == kDefaultTaskAnnotation) cores_ = CoresOfTaskType(type->getString());
    if (kind == kTaskAnnotation) keyed_cores_ = CoresOfTaskType(type->getString());
  }
}

bool HasAnnotation(const clang::Decl& declaration, llvm::StringRef annotation) {
  return llvm::any_of(declaration.specific_attrs<clang::AnnotateAttr>(),
                      [&](const auto* note) { return note->getAnnotation() == annotation; });
}

}  // namespace tilebench::front_end
