#pragma once

#include <clang/Basic/Diagnostic.h>
#include <llvm/Support/JSON.h>

namespace tilebench::front_end {

// The user's files are given to the compiler by relative paths, and all others by absolute ones.
bool IsInUsersFile(clang::SourceLocation location, const clang::SourceManager& sources);

// Collects clang's errors as protocol.h describes them. One inside a header of ours is put at the
// user's line that instantiated it.
class ErrorList final : public clang::DiagnosticConsumer {
 public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override;

  [[nodiscard]] const llvm::json::Array& errors() const { return errors_; }

 private:
  void Locate(const clang::Diagnostic& diagnostic);

  llvm::json::Array errors_;
  bool wants_users_line_ = false;  // the last error does
};

}  // namespace tilebench::front_end
