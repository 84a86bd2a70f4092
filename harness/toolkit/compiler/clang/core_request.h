#pragma once

#include <clang/AST/ASTContext.h>

#include <cstdint>
#include <optional>

namespace tilebench::front_end {

struct Cores {
  int64_t cubes = 0;
  int64_t vectors = 0;
};

// Gathers what attributes and task types say about the cores that a kernel runs on.
class CoreRequest {
 public:
  explicit CoreRequest(clang::ASTContext& context) : context_(&context) {}

  void ReadAnnotations(const clang::Decl& declaration);
  // Its attributes and its body.
  void ReadKernel(const clang::FunctionDecl& kernel);

  [[nodiscard]] std::optional<Cores> cores() const { return keyed_cores_ ? keyed_cores_ : cores_; }

 private:
  void ReadBody(const clang::Stmt* statement);
  [[nodiscard]] int64_t ValueOf(const clang::Expr& argument) const;

  clang::ASTContext* context_;
  std::optional<Cores> cores_;
  std::optional<Cores> keyed_cores_;  // for this tiling key
};

bool HasAnnotation(const clang::Decl& declaration, llvm::StringRef annotation);

}  // namespace tilebench::front_end
