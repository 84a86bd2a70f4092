// The kernel compiler's part in clang's front end: the attribute [[block_local]], and the report
// that protocol.h describes.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Frontend/ChainedDiagnosticConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <llvm/ADT/StringSwitch.h>

#include "tilebench/toolkit/compiler/clang/error_list.h"
#include "tilebench/toolkit/compiler/clang/protocol.h"

namespace tilebench::front_end {
namespace {

struct Cores {
  int64_t cubes;
  int64_t vectors;
};

// The types that are left out are those of chips with other cores.
std::optional<Cores> CoresOfTaskType(llvm::StringRef name) {
  return llvm::StringSwitch<std::optional<Cores>>(name.rsplit("KERNEL_TYPE_").second)
      .Cases("AIV_ONLY", "MIX_AIV_1_0", Cores{0, 1})
      .Cases("AIC_ONLY", "MIX_AIC_1_0", Cores{1, 0})
      .Case("MIX_AIC_1_1", Cores{1, 1})
      .Case("MIX_AIC_1_2", Cores{1, 2})
      .Default(std::nullopt);
}

// Walks the declarations at namespace scope, and the entry's body.
class Outline {
 public:
  explicit Outline(clang::ASTContext& context) : context_(context) {
    AddScope(*context.getTranslationUnitDecl());
  }

  llvm::json::Object ToJson() && {
    llvm::json::Object report{{"functions", std::move(functions_)}};
    if (const std::optional<Cores> cores = keyed_cores_ ? keyed_cores_ : cores_) {
      report["cores"] = llvm::json::Object{{"cubes", cores->cubes}, {"vectors", cores->vectors}};
    }
    return report;
  }

 private:
  void AddScope(const clang::DeclContext& scope) {
    for (const clang::Decl* declaration : scope.noload_decls()) {
      if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration)) {
        AddScope(*llvm::cast<clang::DeclContext>(declaration));
      } else if (const clang::FunctionDecl* function = declaration->getAsFunction()) {
        AddFunction(*function);
      } else {
        ReadAnnotations(*declaration);
      }
    }
  }

  void AddFunction(const clang::FunctionDecl& function) {
    const clang::SourceManager& sources = context_.getSourceManager();
    if (function.getIdentifier() == nullptr || function.isImplicit() ||
        !IsInUsersFile(function.getLocation(), sources)) {
      return;
    }
    if (function.getName() == kEntrySymbol) return AddEntry(function);
    const bool is_kernel =
        llvm::any_of(function.specific_attrs<clang::AnnotateAttr>(),
                     [](const auto* note) { return note->getAnnotation() == kKernelAnnotation; });
    functions_.push_back(
        llvm::json::Object{{"name", function.getQualifiedNameAsString()},
                           {"offset", sources.getFileOffset(function.getLocation())},
                           {"is_kernel", is_kernel}});
  }

  // Its body is one call, of the kernel.
  void AddEntry(const clang::FunctionDecl& entry) {
    const auto* body = llvm::dyn_cast_or_null<clang::CompoundStmt>(entry.getBody());
    if (body == nullptr || body->body_empty()) return;
    const auto* statement = llvm::dyn_cast<clang::Expr>(body->body_front());
    if (statement == nullptr) return;
    const auto* call = llvm::dyn_cast<clang::CallExpr>(statement->IgnoreImplicit());
    const clang::FunctionDecl* kernel = call != nullptr ? call->getDirectCallee() : nullptr;
    if (kernel == nullptr) return;
    ReadAnnotations(*kernel);
    ReadBody(kernel->getBody());
  }

  // Sources name a task type under `if (TILING_KEY_IS(...))` too, so a dead branch is passed over.
  void ReadBody(const clang::Stmt* statement) {
    if (statement == nullptr || llvm::isa<clang::Expr>(statement)) return;
    if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
      for (const clang::Decl* declaration : declarations->decls()) ReadAnnotations(*declaration);
      return;
    }
    const auto* branch = llvm::dyn_cast<clang::IfStmt>(statement);
    const clang::Expr* condition = branch != nullptr ? branch->getCond() : nullptr;
    if (bool taken = false; condition != nullptr && !condition->isValueDependent() &&
                            condition->EvaluateAsBooleanCondition(taken, context_)) {
      return ReadBody(taken ? branch->getThen() : branch->getElse());
    }
    for (const clang::Stmt* child : statement->children()) ReadBody(child);
  }

  [[nodiscard]] int64_t ValueOf(const clang::Expr& argument) const {
    clang::Expr::EvalResult result;
    const bool is_known = !argument.isValueDependent() && argument.EvaluateAsInt(result, context_);
    return is_known ? result.Val.getInt().getExtValue() : 0;
  }

  void ReadAnnotations(const clang::Decl& declaration) {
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

  clang::ASTContext& context_;
  llvm::json::Array functions_;
  std::optional<Cores> cores_;
  std::optional<Cores> keyed_cores_;  // for this tiling key
};

// Every Ascend C call is a template, and so shows when it is first used.
struct Uses {
  bool cube = false;
  bool vector = false;
  bool matmul_service = false;

  void Add(const clang::FunctionDecl& call) {
    const clang::SourceManager& sources = call.getASTContext().getSourceManager();
    if (call.getIdentifier() == nullptr || IsInUsersFile(call.getLocation(), sources) ||
        !IsInUsersFile(call.getPointOfInstantiation(), sources)) {
      return;
    }
    const llvm::StringRef name = call.getName();
    const llvm::StringRef file = sources.getPresumedLoc(call.getLocation()).getFilename();
    const bool is_matmul = file.ends_with("matmul/matmul.h");
    cube = cube || is_matmul || name.starts_with("Mmad") || SignalsCube(call);
    vector = vector || file.contains("basic/vector/") || file.contains("ascendc/library/");
    matmul_service = matmul_service || (is_matmul && name == "Start");
  }

  // The cube's own code may be hidden from this build by an #if.
  static bool SignalsCube(const clang::FunctionDecl& call) {
    constexpr int kCubeAndVectorsMode = 2;
    const clang::TemplateArgumentList* arguments = call.getTemplateSpecializationArgs();
    return call.getName() == "CrossCoreSetFlag" && arguments != nullptr &&
           arguments->get(0).getAsIntegral() == kCubeAndVectorsMode;
  }
};

class ReportWriter final : public clang::ASTConsumer {
 public:
  ReportWriter(clang::DiagnosticsEngine& engine, std::string path) : path_(std::move(path)) {
    auto errors = std::make_unique<ErrorList>();
    errors_ = errors.get();
    engine.setClient(new clang::ChainedDiagnosticConsumer(engine.takeClient(), std::move(errors)));
  }

  void HandleCXXImplicitFunctionInstantiation(clang::FunctionDecl* call) override {
    uses_.Add(*call);
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    llvm::json::Object report = Outline(context).ToJson();
    report["uses"] = llvm::json::Object{
        {"cube", uses_.cube}, {"vector", uses_.vector}, {"matmul_service", uses_.matmul_service}};
    report["errors"] = llvm::json::Array(errors_->errors());
    std::error_code ignored;  // tilebench then finds no report, and shows clang's own words
    llvm::raw_fd_ostream file(path_, ignored);
    file << llvm::json::Value(std::move(report));
    file.close();
    file.clear_error();
  }

 private:
  std::string path_;
  Uses uses_;
  const ErrorList* errors_;  // the engine owns it
};

class ReportAction final : public clang::PluginASTAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<ReportWriter>(compiler.getDiagnostics(), path_);
  }
  bool ParseArgs(const clang::CompilerInstance& /*compiler*/,
                 const std::vector<std::string>& arguments) override {
    if (!arguments.empty()) path_ = arguments[0];
    return !arguments.empty();
  }
  ActionType getActionType() override { return AddBeforeMainAction; }

  std::string path_;
};

struct BlockLocalAttribute final : clang::ParsedAttrInfo {
  BlockLocalAttribute() {
    static constexpr Spelling kSpellings[] = {{clang::AttributeCommonInfo::AS_CXX11, "block_local"},
                                              {clang::AttributeCommonInfo::AS_GNU, "block_local"}};
    Spellings = kSpellings;
  }
  AttrHandling handleDeclAttribute(clang::Sema& /*sema*/, clang::Decl* declaration,
                                   const clang::ParsedAttr& /*attribute*/) const override {
    declaration->addAttr(clang::AnnotateAttr::CreateImplicit(declaration->getASTContext(),
                                                             kBlockLocalAnnotation, nullptr, 0));
    return AttributeApplied;
  }
};

const clang::FrontendPluginRegistry::Add<ReportAction> kReportAction("tilebench", "");
const clang::ParsedAttrInfoRegistry::Add<BlockLocalAttribute> kBlockLocal("block_local", "");

}  // namespace
}  // namespace tilebench::front_end
