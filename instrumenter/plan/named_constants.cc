// Many constants have the value 1, so a name is attached only to what it is combined with in one
// operation: a comparison, a mask, a sum, an assignment, a `case` or a `return`.
#include "instrumenter/plan/named_constants.h"

#include "base/text.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

#include <algorithm>

namespace tacit::instrumenter {

using namespace clang;

namespace {

constexpr size_t max_constants_of_one = 80;

void add_constant(const trace::Enumerator& constant, std::vector<trace::Enumerator>& list) {
  if (list.size() < max_constants_of_one && !llvm::is_contained(list, constant)) {
    list.push_back(constant);
  }
}

/// The outermost macro without parameters that expands to just those tokens, or nothing.
std::string macro_for(SourceRange tokens, const ASTContext& context) {
  const SourceManager& sources = context.getSourceManager();
  std::string name;
  SourceLocation begin = tokens.getBegin();
  SourceLocation end = tokens.getEnd();
  const auto token_at = [&](SourceLocation location) {
    return Lexer::getSourceText(CharSourceRange::getTokenRange(sources.getSpellingLoc(location)),
                                sources, context.getLangOpts());
  };
  while (begin.isMacroID() && end.isMacroID()) {
    if (sources.isMacroArgExpansion(begin) && sources.isMacroArgExpansion(end)) {
      begin = sources.getImmediateSpellingLoc(begin);
      end = sources.getImmediateSpellingLoc(end);
      continue;
    }
    const auto after_end = end.getLocWithOffset(static_cast<int>(token_at(end).size()));
    if (sources.getFileID(begin) != sources.getFileID(end) ||
        !sources.isAtStartOfImmediateMacroExpansion(begin, &begin) ||
        !sources.isAtEndOfImmediateMacroExpansion(after_end, &end)) {
      break;
    }
    name = begin == end ? token_at(begin).str() : name;
  }
  return name;
}

class ConstantFinder {
public:
  ConstantFinder(const FunctionDecl& function, ConstantsByDecl& found)
      : function_(function), context_(function.getASTContext()), found_(found) {}

  void find() {
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function_)) {
      for (const CXXCtorInitializer* initializer : constructor->inits()) {
        note(initializer->getAnyMember(), initializer->getInit());
      }
    }
    visit(function_.getBody());
    for (const auto& [local, other] : copies_) {
      for (const trace::Enumerator& constant : std::vector(found_[local])) {
        add_constant(constant, found_[other]);
      }
    }
  }

private:
  void visit(const Stmt* statement) {
    if (statement == nullptr) {
      return;
    }
    if (const auto* binary = dyn_cast<BinaryOperator>(statement);
        binary != nullptr && !binary->isLogicalOp() && !binary->isCommaOp()) {
      note(subject_of(binary->getLHS()), binary->getRHS(), binary->getOpcode() == BO_Assign);
      note(subject_of(binary->getRHS()), binary->getLHS());
    } else if (const auto* returned = dyn_cast<ReturnStmt>(statement)) {
      note(function_.getCanonicalDecl(), returned->getRetValue(), /*is_stored=*/true);
    } else if (const auto* choice = dyn_cast<SwitchStmt>(statement)) {
      for (const SwitchCase* each = choice->getSwitchCaseList(); each != nullptr;
           each = each->getNextSwitchCase()) {
        const auto* label = dyn_cast<CaseStmt>(each);
        note(subject_of(choice->getCond()), label == nullptr ? nullptr : label->getLHS());
      }
    } else if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
      for (const Decl* decl : declarations->decls()) {
        const auto* local = dyn_cast<VarDecl>(decl);
        note(local, local == nullptr ? nullptr : local->getInit(), /*is_stored=*/true);
      }
    }
    llvm::for_each(statement->children(), [this](const Stmt* child) { visit(child); });
  }

  /// The variable or field whose value, or element, the expression is made from.
  [[nodiscard]] static const Decl* subject_of(const Expr* expression) {
    expression = expression->IgnoreParenCasts();
    if (const auto* member = dyn_cast<MemberExpr>(expression)) {
      return member->getMemberDecl();
    }
    if (const auto* reference = dyn_cast<DeclRefExpr>(expression)) {
      return isa<VarDecl>(reference->getDecl()) ? reference->getDecl()->getCanonicalDecl()
                                                : nullptr;
    }
    if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(expression)) {
      return subject_of(subscript->getBase());
    }
    if (const auto* unary = dyn_cast<UnaryOperator>(expression)) {
      return subject_of(unary->getSubExpr());
    }
    const auto* binary = dyn_cast<BinaryOperator>(expression);
    return binary != nullptr && (binary->isBitwiseOp() || binary->isAdditiveOp())
               ? subject_of(binary->getLHS())
               : nullptr;
  }

  [[nodiscard]] std::string name_of(const Expr& expression) const {
    if (const auto* reference = dyn_cast<DeclRefExpr>(&expression)) {
      const auto* variable = dyn_cast<VarDecl>(reference->getDecl());
      const bool is_constant = variable != nullptr ? variable->hasGlobalStorage()
                                                   : isa<EnumConstantDecl>(reference->getDecl());
      return is_constant ? reference->getDecl()->getNameAsString() : "";
    }
    std::string name = macro_for(expression.getSourceRange(), context_);
    const auto* character = dyn_cast<CharacterLiteral>(&expression);
    return name.empty() && character != nullptr && character->getValue() <= '~'
               ? base::quote(std::string(1, static_cast<char>(character->getValue())), '\'')
               : name;
  }

  /// A spec does not name locals, so a local's constants go to what it is copied from or to.
  void note_copy(const Decl* a, const Decl* b) {
    for (const auto& [local, other] : {std::pair(a, b), {b, a}}) {
      const auto* variable = dyn_cast_or_null<VarDecl>(local);
      if (variable != nullptr && variable->isLocalVarDecl() && other != nullptr) {
        copies_.emplace_back(local, other);
      }
    }
  }

  void note(const Decl* subject, const Expr* value, bool is_stored = false) {
    if (subject == nullptr || value == nullptr || value->isInstantiationDependent()) {
      return;
    }
    value = value->IgnoreImpCasts();
    Expr::EvalResult result;
    const auto* binary = dyn_cast<BinaryOperator>(value);
    if (const std::string name = name_of(*value); !name.empty() &&
                                                  value->EvaluateAsInt(result, context_) &&
                                                  result.Val.getInt().isRepresentableByInt64()) {
      add_constant({name, result.Val.getInt().getExtValue()}, found_[subject]);
    } else if (const auto* choice = dyn_cast<ConditionalOperator>(value)) {
      note(subject, choice->getTrueExpr(), is_stored);
      note(subject, choice->getFalseExpr(), is_stored);
    } else if (isa<ParenExpr, CastExpr, UnaryOperator>(value) ||
               (binary != nullptr && (binary->isBitwiseOp() || binary->isAdditiveOp()))) {
      for (const Stmt* child : value->children()) {
        note(subject, cast<Expr>(child), is_stored && binary == nullptr);
      }
    } else if (is_stored) {
      note_copy(subject, subject_of(value));
    }
  }

  const FunctionDecl& function_;
  const ASTContext& context_;
  ConstantsByDecl& found_;
  std::vector<std::pair<const Decl*, const Decl*>> copies_;
};

FileID file_id_of(const Decl& decl) {
  const SourceManager& sources = decl.getASTContext().getSourceManager();
  return sources.getFileID(sources.getExpansionLoc(decl.getLocation()));
}

/// Templates are left out, since each file that includes one has other instances of it.
void read_functions(const DeclContext& scope, std::map<FileID, ConstantsByDecl>& by_file) {
  for (const Decl* decl : scope.decls()) {
    const auto* function = dyn_cast<FunctionDecl>(decl);
    if (decl->getASTContext().getSourceManager().isInSystemHeader(decl->getLocation()) ||
        decl->isTemplated() || decl->isImplicit()) {
      continue;
    }
    if (function != nullptr && function->doesThisDeclarationHaveABody()) {
      ConstantFinder(*function, by_file[file_id_of(*function)]).find();
    } else if (isa<NamespaceDecl, LinkageSpecDecl, RecordDecl>(decl)) {
      read_functions(*cast<DeclContext>(decl), by_file);
    }
  }
}

} // namespace

std::vector<trace::Enumerator> NamedConstants::of(const void* decl, const FunctionDecl& function) {
  if (!std::exchange(has_read_files_, true)) {
    read_functions(*function.getASTContext().getTranslationUnitDecl(), by_file_);
  }
  const auto [own, is_new] = by_function_.try_emplace(&function);
  if (is_new) {
    ConstantFinder(function, own->second).find();
  }
  std::vector<trace::Enumerator> constants = own->second[decl];
  const std::vector<trace::Enumerator>& in_file = by_file_[file_id_of(function)][decl];
  for (const trace::Enumerator& each : in_file) {
    if (std::ranges::count(in_file, each.value, &trace::Enumerator::value) == 1) {
      add_constant(each, constants);
    }
  }
  return constants;
}

} // namespace tacit::instrumenter
