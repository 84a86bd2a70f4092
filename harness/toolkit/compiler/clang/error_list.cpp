#include "tilebench/toolkit/compiler/clang/error_list.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SmallString.h>

namespace tilebench::front_end {
namespace {

// In all of these, argument 0 is the name. Where it was qualified, argument 1 is the scope.
constexpr unsigned kUnknownNames[] = {
    clang::diag::err_undeclared_var_use, clang::diag::err_undeclared_var_use_suggest,
    clang::diag::err_undeclared_use,     clang::diag::err_undeclared_use_suggest,
    clang::diag::err_unknown_typename,   clang::diag::err_unknown_typename_suggest,
    clang::diag::err_no_template,        clang::diag::err_no_template_suggest};
constexpr unsigned kUnknownMembers[] = {clang::diag::err_no_member,
                                        clang::diag::err_no_member_suggest,
                                        clang::diag::err_no_member_template,
                                        clang::diag::err_no_member_template_suggest,
                                        clang::diag::err_typename_nested_not_found,
                                        clang::diag::err_unknown_nested_typename_suggest};

// Clang prints an argument as 'name', or as namespace 'name'.
std::string Argument(const clang::Diagnostic& diagnostic, llvm::StringRef placeholder) {
  llvm::SmallString<128> text;
  diagnostic.FormatDiagnostic(placeholder.begin(), placeholder.end(), text);
  const llvm::StringRef quoted = text.str().split('\'').second.split('\'').first;
  return llvm::json::fixUTF8(quoted.empty() ? text.str() : quoted);
}

llvm::json::Object Describe(const clang::Diagnostic& diagnostic) {
  llvm::SmallString<256> text;
  diagnostic.FormatDiagnostic(text);
  llvm::json::Object error{{"file", ""}, {"line", 0}, {"text", llvm::json::fixUTF8(text)}};
  const bool is_member = llvm::is_contained(kUnknownMembers, diagnostic.getID());
  if (!is_member && !llvm::is_contained(kUnknownNames, diagnostic.getID())) return error;
  error["unknown"] = Argument(diagnostic, "%0");
  if (is_member) error["scope"] = Argument(diagnostic, "%1");
  if (diagnostic.getNumFixItHints() > 0) {
    error["suggestion"] = llvm::json::fixUTF8(diagnostic.getFixItHint(0).CodeToInsert);
  }
  return error;
}

}  // namespace

bool IsInUsersFile(clang::SourceLocation location, const clang::SourceManager& sources) {
  const clang::PresumedLoc place = sources.getPresumedLoc(location);
  return place.isValid() && place.getFilename()[0] != '/';
}

void ErrorList::HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                                 const clang::Diagnostic& diagnostic) {
  if (level >= clang::DiagnosticsEngine::Error) {
    errors_.push_back(Describe(diagnostic));
    Locate(diagnostic);
  } else if (level != clang::DiagnosticsEngine::Note) {
    wants_users_line_ = false;
  } else if (wants_users_line_ && diagnostic.hasSourceManager() &&
             IsInUsersFile(diagnostic.getLocation(), diagnostic.getSourceManager())) {
    Locate(diagnostic);
  }
}

void ErrorList::Locate(const clang::Diagnostic& diagnostic) {
  if (!diagnostic.hasSourceManager() || diagnostic.getLocation().isInvalid()) return;
  const clang::SourceManager& sources = diagnostic.getSourceManager();
  const clang::PresumedLoc place = sources.getPresumedLoc(diagnostic.getLocation());
  llvm::json::Object& error = *errors_.back().getAsObject();
  error["file"] = llvm::json::fixUTF8(place.getFilename());
  error["line"] = place.getLine();
  wants_users_line_ = !IsInUsersFile(diagnostic.getLocation(), sources);
}

}  // namespace tilebench::front_end
