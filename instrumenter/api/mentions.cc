#include "instrumenter/api/mentions.h"

#include "instrumenter/plan/outline.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Lex/Lexer.h>

namespace tacit::instrumenter {
namespace {

class MentionFinder {
public:
  explicit MentionFinder(const clang::ASTContext& context) : context_(context) {}

  void visit(const clang::Stmt* statement) {
    if (statement == nullptr) {
      return;
    }
    if (const auto* call = llvm::dyn_cast<clang::CallExpr>(statement)) {
      add_arguments(*call);
    } else if (const auto* assignment = llvm::dyn_cast<clang::BinaryOperator>(statement);
               assignment != nullptr && assignment->isAssignmentOp()) {
      found.written_fields.insert(field_of(assignment->getLHS()));
    } else if (const auto* list = llvm::dyn_cast<clang::InitListExpr>(statement)) {
      add_initializers(*list);
    }
    found.read_fields.insert(field_of(statement));
    for (const clang::Stmt* child : statement->children()) {
      visit(child);
    }
  }

  Mentions found;

private:
  static const clang::FieldDecl* field_of(const clang::Stmt* statement) {
    const auto* member = llvm::dyn_cast<clang::MemberExpr>(statement);
    return member == nullptr ? nullptr : llvm::dyn_cast<clang::FieldDecl>(member->getMemberDecl());
  }

  void add_initializers(const clang::InitListExpr& list) {
    const clang::RecordDecl* record = list.getType()->getAsRecordDecl();
    if (record == nullptr || record->isUnion() ||
        list.isIdiomaticZeroInitializer(context_.getLangOpts())) {
      return;
    }
    for (const auto& [field, value] : llvm::zip(record->fields(), list.inits())) {
      if (!llvm::isa_and_nonnull<clang::ImplicitValueInitExpr>(value)) {
        found.written_fields.insert(field);
      }
    }
  }

  void add_arguments(const clang::CallExpr& call) {
    const clang::FunctionDecl* callee = call.getDirectCallee();
    if (callee == nullptr || llvm::isa<clang::CXXOperatorCallExpr>(call)) {
      return;
    }
    if (callee->isVariadic()) {
      found.variadic_calls.push_back(&call);
    }
    for (unsigned i = 0; i < call.getNumArgs(); ++i) {
      if (call.getArg(i)->getType()->isIntegerType()) {
        add_constants(call.getArg(i), found.constants[{callee->getFirstDecl(), i}]);
      }
    }
  }

  void add_constants(const clang::Stmt* value, std::set<std::string>& names) const {
    if (const auto* implied = llvm::dyn_cast<clang::CXXDefaultArgExpr>(value)) {
      add_constants(implied->getExpr(), names);
    } else if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(value)) {
      names.insert(reference->getDecl()->getQualifiedNameAsString());
    } else if (llvm::isa<clang::IntegerLiteral>(value) && value->getBeginLoc().isMacroID()) {
      names.insert(clang::Lexer::getImmediateMacroName(
                       value->getBeginLoc(), context_.getSourceManager(), context_.getLangOpts())
                       .str());
    } else if (!llvm::isa<clang::CallExpr>(value)) {
      for (const clang::Stmt* child : value->children()) {
        if (child != nullptr) {
          add_constants(child, names);
        }
      }
    }
  }

  const clang::ASTContext& context_;
};

} // namespace

Mentions find_mentions(clang::ASTContext& context, const Settings& settings,
                       const Headers& headers) {
  MentionFinder finder(context);
  for_each_function(*context.getTranslationUnitDecl(), settings,
                    [&](const clang::FunctionDecl& function) {
                      if (headers.is_in_client(function)) {
                        finder.visit(function.getBody());
                      }
                    });
  for (const clang::Decl* decl : context.getTranslationUnitDecl()->decls()) {
    if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(decl);
        variable != nullptr && headers.is_in_client(*variable)) {
      finder.visit(variable->getInit());
    }
  }
  return std::move(finder.found);
}

} // namespace tacit::instrumenter
