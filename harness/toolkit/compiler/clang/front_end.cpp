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

#include "tilebench/toolkit/compiler/clang/error_list.h"
#include "tilebench/toolkit/compiler/clang/program_kernels.h"
#include "tilebench/toolkit/compiler/clang/protocol.h"

namespace tilebench::front_end {
namespace {

// Walks the declarations at namespace scope, and the entry's body.
class Outline {
 public:
  explicit Outline(clang::ASTContext& context) : context_(context), request_(context) {
    AddScope(*context.getTranslationUnitDecl());
  }

  llvm::json::Object ToJson() && {
    llvm::json::Object report{{"functions", std::move(functions_)}};
    if (const std::optional<Cores> cores = request_.cores()) {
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
        request_.ReadAnnotations(*declaration);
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
    functions_.push_back(
        llvm::json::Object{{"name", function.getQualifiedNameAsString()},
                           {"offset", sources.getFileOffset(function.getLocation())},
                           {"is_kernel", HasAnnotation(function, kKernelAnnotation)}});
  }

  // Its body is one call, of the kernel.
  void AddEntry(const clang::FunctionDecl& entry) {
    const auto* body = llvm::dyn_cast_or_null<clang::CompoundStmt>(entry.getBody());
    if (body == nullptr || body->body_empty()) return;
    const auto* statement = llvm::dyn_cast<clang::Expr>(body->body_front());
    if (statement == nullptr) return;
    const auto* call = llvm::dyn_cast<clang::CallExpr>(statement->IgnoreImplicit());
    const clang::FunctionDecl* kernel = call != nullptr ? call->getDirectCallee() : nullptr;
    if (kernel != nullptr) request_.ReadKernel(*kernel);
  }

  clang::ASTContext& context_;
  CoreRequest request_;
  llvm::json::Array functions_;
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

// The vendor compiles C++17, where constructors that are only defaulted or deleted leave a class an
// aggregate. Our headers need C++20, where they do not. Clang has no public way to say so.
void KeepCxx17Aggregate(const clang::CXXRecordDecl& type) {
  const auto is_plain_member = [](const clang::Decl* member) {
    const auto* constructor =
        llvm::dyn_cast_or_null<clang::CXXConstructorDecl>(member->getAsFunction());
    if (constructor != nullptr) {
      return constructor->isImplicit() ||
             (!constructor->isUserProvided() && !constructor->isExplicit());
    }
    return !llvm::isa<clang::FieldDecl>(member) || member->getAccess() == clang::AS_public;
  };
  const auto is_plain_base = [](const clang::CXXBaseSpecifier& base) {
    return !base.isVirtual() && base.getAccessSpecifier() == clang::AS_public;
  };
  if (type.hasUserDeclaredConstructor() && !type.isPolymorphic() && !type.isLambda() &&
      !type.hasInheritedConstructor() && llvm::all_of(type.decls(), is_plain_member) &&
      llvm::all_of(type.bases(), is_plain_base)) {
    type.data().Aggregate = true;
  }
}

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

  void Initialize(clang::ASTContext& context) override {
    if (IsProgram(compiled_side)) kernels_.emplace(context);
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef declarations) override {
    for (clang::Decl* declaration : declarations) {
      if (kernels_) kernels_->Visit(*declaration);
    }
    return true;
  }

  void HandleTagDeclDefinition(clang::TagDecl* tag) override {
    const auto* type = llvm::dyn_cast<clang::CXXRecordDecl>(tag);
    if (type != nullptr && type->hasDefinition() &&
        IsInUsersFile(type->getLocation(), type->getASTContext().getSourceManager())) {
      KeepCxx17Aggregate(*type);
    }
  }

  // Asked on a program's host side only.
  bool shouldSkipFunctionBody(clang::Decl* function) override {
    return HasAnnotation(*function->getAsFunction(), kKernelAnnotation);
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    llvm::json::Object report = Outline(context).ToJson();
    report["uses"] = llvm::json::Object{
        {"cube", uses_.cube}, {"vector", uses_.vector}, {"matmul_service", uses_.matmul_service}};
    report["errors"] = llvm::json::Array(errors_->errors());
    report["kernel_cores"] = kernels_ ? llvm::json::Array(kernels_->cores()) : llvm::json::Array();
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
  std::optional<ProgramKernels> kernels_;
};

class ReportAction final : public clang::PluginASTAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    compiler.getFrontendOpts().SkipFunctionBodies = compiled_side == Side::kHost;
    return std::make_unique<ReportWriter>(compiler.getDiagnostics(), path_);
  }
  bool ParseArgs(const clang::CompilerInstance& /*compiler*/,
                 const std::vector<std::string>& arguments) override {
    if (!arguments.empty()) path_ = arguments[0];
    if (arguments.size() > 1) compiled_side = static_cast<Side>(arguments[1][0]);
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
