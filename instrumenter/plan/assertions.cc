// An assertion is known by what it does, whatever its macro is called: it tests a condition, and
// where that fails it traps, or quotes its own source to a function that never returns. A check
// that throws, or that exits with a message for the user, handles an error that correct runs may
// have.
#include "instrumenter/plan/assertions.h"

#include "instrumenter/plan/statements.h"
#include "instrumenter/plan/translator.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>

namespace tacit::instrumenter {

using namespace clang;

namespace {

constexpr size_t max_assertions = 24;
constexpr size_t max_assertion_size = 240;

/// It says that `test` has the value `holds`.
struct Asserted {
  const Expr* test;
  bool holds;
};

template <typename Test>
bool has_part(const Stmt* statement, const Test& test) {
  return statement != nullptr &&
         (test(*statement) || llvm::any_of(statement->children(), [&](const Stmt* child) {
            return has_part(child, test);
          }));
}

/// Whether the call is the last thing that the statement does, but for giving a value.
const CallExpr* final_call(const Stmt* statement) {
  if (const auto* block = dyn_cast_or_null<CompoundStmt>(statement)) {
    return block->body_empty() ? nullptr : final_call(block->body_back());
  }
  if (const auto* once = dyn_cast_or_null<DoStmt>(statement)) {
    return final_call(once->getBody());
  }
  const auto* expression = dyn_cast_or_null<Expr>(statement);
  expression = expression == nullptr ? nullptr : expression->IgnoreParenCasts();
  if (const auto* comma = dyn_cast_or_null<BinaryOperator>(expression);
      comma != nullptr && comma->isCommaOp()) {
    const CallExpr* last = final_call(comma->getRHS());
    return last != nullptr ? last : final_call(comma->getLHS());
  }
  return dyn_cast_or_null<CallExpr>(expression);
}

bool reports_a_bug(const Stmt* branch, const ASTContext& context) {
  const CallExpr* call = final_call(branch);
  const FunctionDecl* callee = call == nullptr ? nullptr : call->getDirectCallee();
  if (callee == nullptr || !callee->isNoReturn()) {
    return false;
  }
  // The preprocessor writes the text of `#condition` and of __FILE__ in its scratch space.
  const auto quotes_source = [&sources = context.getSourceManager()](const Stmt& each) {
    return isa<StringLiteral>(each) &&
           sources.isWrittenInScratchSpace(sources.getSpellingLoc(each.getBeginLoc()));
  };
  const unsigned builtin = callee->getBuiltinID();
  return builtin == Builtin::BIabort || builtin == Builtin::BI__builtin_abort ||
         builtin == Builtin::BI__builtin_trap || builtin == Builtin::BI__builtin_unreachable ||
         has_part(branch, quotes_source);
}

bool does_nothing(const Stmt* statement, const ASTContext& context) {
  if (const auto* expression = dyn_cast_or_null<Expr>(statement)) {
    return !expression->HasSideEffects(context);
  }
  if (const auto* once = dyn_cast_or_null<DoStmt>(statement)) {
    return does_nothing(once->getBody(), context);
  }
  // A declaration's children are its initial values.
  return statement == nullptr || (isa<CompoundStmt, DeclStmt, NullStmt>(statement) &&
                                  llvm::all_of(statement->children(), [&](const Stmt* child) {
                                    return does_nothing(child, context);
                                  }));
}

std::optional<Asserted> asserted_by(const Stmt* statement, const ASTContext& context);

std::optional<Asserted> asserted_by_branches(const Expr* test, const Stmt* if_true,
                                             const Stmt* if_false, const ASTContext& context) {
  const bool holds = reports_a_bug(if_false, context);
  return test != nullptr && (holds || reports_a_bug(if_true, context)) &&
                 does_nothing(holds ? if_true : if_false, context)
             ? std::optional(Asserted{test, holds})
             : std::nullopt;
}

std::optional<Asserted> asserted_by_expression(const Expr& expression, const ASTContext& context) {
  if (const auto* choice = dyn_cast<ConditionalOperator>(&expression)) {
    return asserted_by_branches(choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr(),
                                context);
  }
  if (const auto* binary = dyn_cast<BinaryOperator>(&expression)) {
    if (binary->getOpcode() == BO_LOr) {
      return asserted_by_branches(binary->getLHS(), nullptr, binary->getRHS(), context);
    }
    return binary->isCommaOp() && does_nothing(binary->getLHS(), context)
               ? asserted_by(binary->getRHS(), context)
               : std::nullopt;
  }
  if (const auto* call = dyn_cast<CallExpr>(&expression);
      call != nullptr && call->getBuiltinCallee() == Builtin::BI__builtin_assume) {
    return Asserted{call->getArg(0), true};
  }
  // `(void)sizeof(a < b)` is how a macro keeps its condition's variables in use.
  if (const auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(&expression);
      size != nullptr && !size->isArgumentType() &&
      size->getArgumentExpr()->isKnownToHaveBooleanValue(/*Semantic=*/false)) {
    return Asserted{size->getArgumentExpr(), true};
  }
  const auto* inner = dyn_cast<StmtExpr>(&expression);
  return inner == nullptr ? std::nullopt : asserted_by(inner->getSubStmt(), context);
}

std::optional<Asserted> asserted_by(const Stmt* statement, const ASTContext& context) {
  if (const auto* branch = dyn_cast_or_null<IfStmt>(statement)) {
    return asserted_by_branches(branch->getCond(), branch->getThen(), branch->getElse(), context);
  }
  if (const auto* once = dyn_cast_or_null<DoStmt>(statement)) {
    return asserted_by(once->getBody(), context);
  }
  if (const auto* block = dyn_cast_or_null<CompoundStmt>(statement)) {
    return block->size() == 1 ? asserted_by(block->body_front(), context) : std::nullopt;
  }
  const auto* expression = dyn_cast_or_null<Expr>(statement);
  return expression == nullptr ? std::nullopt
                               : asserted_by_expression(*expression->IgnoreParenCasts(), context);
}

class AssertionFinder {
public:
  AssertionFinder(const FunctionDecl& function, const BodyFacts& facts, trace::Footprint& footprint)
      : context_(function.getASTContext()), facts_(facts), result_(result_local_of(function)),
        translator_(function, facts), at_exit_(function, facts, result_), footprint_(footprint) {
    for (const ParmVarDecl* parameter : function.parameters()) {
      names_["this->" + parameter->getNameAsString()];
    }
    find_work(function.getBody());
  }

  void visit(const Stmt* statement) {
    if (const std::optional<Asserted> asserted = asserted_by(statement, context_)) {
      add_parts(*asserted, list_at(place_of(statement->getBeginLoc())));
    } else if (statement != nullptr && !isa<Expr>(statement)) {
      note_locals(*statement);
      llvm::for_each(statement->children(), [this](const Stmt* child) { visit(child); });
    }
  }

  /// Call this after `visit`, which finds the locals.
  void add(const DiscardedConditions::Condition& condition) {
    std::vector<std::string>& list = list_at(condition.place);
    std::map<std::string, std::string> names = names_;
    if (&list == &footprint_.postconditions && result_ != nullptr) {
      names[result_->getNameAsString()] = "return";
    }
    add_text(translate_tokens(condition.tokens, names), list);
  }

private:
  [[nodiscard]] SourceLocation place_of(SourceLocation location) const {
    return context_.getSourceManager().getExpansionLoc(location);
  }

  /// From the first statement that does anything to the last, not counting a plain final `return`.
  void find_work(const Stmt* body) {
    const auto* block = dyn_cast<CompoundStmt>(body);
    const ArrayRef<const Stmt*> statements =
        block != nullptr ? ArrayRef<const Stmt*>(block->body_begin(), block->body_end()) : body;
    for (const Stmt* statement : statements) {
      const auto* returned = dyn_cast<ReturnStmt>(statement);
      if (does_nothing(returned != nullptr ? returned->getRetValue() : statement, context_) ||
          asserted_by(statement, context_)) {
        continue;
      }
      const CharSourceRange range =
          context_.getSourceManager().getExpansionRange(statement->getSourceRange());
      work_ = {work_.isValid() ? work_.getBegin() : range.getBegin(), range.getEnd()};
      leaves_early_ = leaves_early_ ||
                      has_part(statement, [](const Stmt& each) { return isa<ReturnStmt>(each); });
    }
  }

  std::vector<std::string>& list_at(SourceLocation place) {
    return work_.isInvalid() || place < work_.getBegin() ? footprint_.preconditions
           : work_.getEnd() < place && !leaves_early_    ? footprint_.postconditions
                                                         : footprint_.assertions;
  }

  /// A local that never changes stands for its first value.
  void note_locals(const Stmt& statement) {
    const auto* declarations = dyn_cast<DeclStmt>(&statement);
    for (const Decl* decl :
         declarations == nullptr ? DeclGroupRef() : declarations->getDeclGroup()) {
      const auto* local = dyn_cast<VarDecl>(decl);
      if (local != nullptr && local->hasLocalStorage() && local->hasInit() &&
          !facts_.assigned.contains(local)) {
        if (const Text value = translator_.translate(local->getInit())) {
          names_.emplace(local->getNameAsString(), *value);
        }
      }
    }
  }

  void add_parts(Asserted asserted, std::vector<std::string>& list) {
    const Expr* test = asserted.test->IgnoreParenCasts();
    const auto* unary = dyn_cast<UnaryOperator>(test);
    const auto* binary = dyn_cast<BinaryOperator>(test);
    const auto* call = dyn_cast<CallExpr>(test);
    if (unary != nullptr && unary->getOpcode() == UO_LNot) {
      add_parts({unary->getSubExpr(), !asserted.holds}, list);
    } else if (call != nullptr && call->getBuiltinCallee() == Builtin::BI__builtin_expect) {
      add_parts({call->getArg(0), asserted.holds}, list);
    } else if (binary != nullptr && binary->getOpcode() == (asserted.holds ? BO_LAnd : BO_LOr)) {
      add_parts({binary->getLHS(), asserted.holds}, list);
      add_parts({binary->getRHS(), asserted.holds}, list);
    } else if (!translator_.constant(*test)) {
      const Translator& translator = &list == &footprint_.postconditions ? at_exit_ : translator_;
      add_text(translator.combine(asserted.holds ? "" : "!", test, "").value_or(""), list);
    }
  }

  static void add_text(const std::string& text, std::vector<std::string>& list) {
    if (!text.empty() && text.size() <= max_assertion_size && list.size() < max_assertions &&
        !llvm::is_contained(list, text)) {
      list.push_back(text);
    }
  }

  const ASTContext& context_;
  const BodyFacts& facts_;
  const VarDecl* result_;
  Translator translator_;
  Translator at_exit_;
  trace::Footprint& footprint_;
  std::map<std::string, std::string> names_;
  SourceRange work_;
  bool leaves_early_ = false;
};

} // namespace

bool is_assertion(const Stmt& statement, const ASTContext& context) {
  return asserted_by(&statement, context).has_value();
}

void list_assertions(const FunctionDecl& function, const BodyFacts& facts,
                     const DiscardedConditions& discarded, trace::Footprint& footprint) {
  AssertionFinder finder(function, facts, footprint);
  llvm::for_each(function.getBody()->children(), [&](const Stmt* each) { finder.visit(each); });
  for (const DiscardedConditions::Condition* condition : discarded.within(function)) {
    finder.add(*condition);
  }
  // A constructor's body may assert what its initializers did, and members have no value on entry.
  if (isa<CXXConstructorDecl>(function)) {
    llvm::append_range(footprint.assertions, footprint.preconditions);
  }
}

} // namespace tacit::instrumenter
