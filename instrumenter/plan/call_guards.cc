// The body is walked once, in execution order. A test adds a fact to each of its branches, a store
// drops the facts that name its target, and where paths join, the facts common to both remain. On
// entering a loop, all facts that it may change are dropped.
#include "instrumenter/plan/call_guards.h"

#include "instrumenter/plan/exactness.h"
#include "spec/expr/parser.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/Builtins.h>

namespace tacit::instrumenter {

using namespace clang;

namespace {

bool has_continue(const Stmt* statement) {
  return statement != nullptr &&
         (isa<ContinueStmt>(statement) || llvm::any_of(statement->children(), has_continue));
}

class GuardWalker {
public:
  GuardWalker(const ASTContext& context, const Translator& translator, Certainty certainty,
              KnownFacts on_entry, const StoresOf& stores_of, const CallVisitor& visit_call)
      : context_(context), translator_(translator), certainty_(certainty), stores_of_(stores_of),
        visit_call_(visit_call), known_(std::move(on_entry)) {}

  void visit(const Stmt* statement) {
    if (statement == nullptr ||
        isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, LambdaExpr>(statement) ||
        visit_choice(*statement) || visit_repetition(*statement)) {
      return;
    }
    if (isa<LabelStmt, CXXCatchStmt>(statement)) {
      known_ = {};
    } else if (const auto* label = dyn_cast<SwitchCase>(statement)) {
      enter_case(*label);
    }
    llvm::for_each(statement->children(), [this](const Stmt* child) { visit(child); });
    finish(*statement);
  }

private:
  struct Switch {
    spec::Expr tested;
    KnownFacts on_entry;
    bool has_default = false;
  };

  [[nodiscard]] spec::Expr translated(const Expr& expression) const {
    if (certainty_ == Certainty::proved && !has_exact_value(expression, context_)) {
      return nullptr;
    }
    const Text text = expression.HasSideEffects(context_, /*IncludePossibleEffects=*/false)
                          ? std::nullopt
                          : translator_.translate(&expression);
    return text ? spec::try_parse(*text) : nullptr;
  }

  void finish(const Stmt& statement) {
    const std::optional<DirectCall> call = as_direct_call(statement);
    if (call) {
      visit_call_(*call, known_);
    }
    known_.forget(stores_of_(statement));
    if (isa<BreakStmt>(statement)) {
      at_breaks_.join(known_);
    }
    if (isa<ReturnStmt, GotoStmt, IndirectGotoStmt, BreakStmt, ContinueStmt, CXXThrowExpr>(
            statement) ||
        (call && call->callee->isNoReturn())) {
      known_ = KnownFacts::unreachable();
    }
  }

  /// Continues on the true branch, and returns the facts for the false one.
  KnownFacts branch_on(const Expr* test) {
    if (test == nullptr) {
      return KnownFacts::unreachable();
    }
    test = test->IgnoreImplicit()->IgnoreParenImpCasts();
    const auto* unary = dyn_cast<UnaryOperator>(test);
    const auto* binary = dyn_cast<BinaryOperator>(test);
    const auto* call = dyn_cast<CallExpr>(test);
    if (unary != nullptr && unary->getOpcode() == UO_LNot) {
      KnownFacts if_false = branch_on(unary->getSubExpr());
      return std::exchange(known_, std::move(if_false));
    }
    if (binary != nullptr && binary->isLogicalOp()) {
      return branch_on_both(*binary);
    }
    if (binary != nullptr && binary->isCommaOp()) {
      visit(binary->getLHS());
      return branch_on(binary->getRHS());
    }
    return call != nullptr && call->getBuiltinCallee() == Builtin::BI__builtin_expect
               ? branch_on(call->getArg(0))
               : branch_on_value(*test);
  }

  KnownFacts branch_on_both(const BinaryOperator& both) {
    KnownFacts decided = branch_on(both.getLHS());
    if (both.getOpcode() == BO_LOr) {
      std::swap(known_, decided);
    }
    KnownFacts if_false = branch_on(both.getRHS());
    (both.getOpcode() == BO_LOr ? known_ : if_false).join(decided);
    return if_false;
  }

  KnownFacts branch_on_value(const Expr& test) {
    visit(&test);
    KnownFacts if_false = known_;
    const auto* comparison = dyn_cast<BinaryOperator>(&test);
    const Expr* operand = comparison == nullptr ? &test : comparison->getLHS();
    // With a NaN, a comparison and its opposite are both false.
    const spec::Expr value = operand->getType()->isFloatingType() ? nullptr : translated(test);
    if (value != nullptr && value->op == spec::Op::integer) {
      (value->integer == 0 ? known_ : if_false) = KnownFacts::unreachable();
    } else if (value != nullptr) {
      const spec::Expr fact = spec::is_comparison(value->op)
                                  ? value
                                  : spec::make(spec::Op::not_equal, {value, spec::integer(0)});
      known_.add(fact);
      if_false.add(spec::negation(fact));
    }
    return if_false;
  }

  void visit_branches(const Expr* test, const Stmt* if_true, const Stmt* if_false) {
    KnownFacts other_way = branch_on(test);
    visit(if_true);
    std::swap(known_, other_way);
    visit(if_false);
    known_.join(other_way);
  }

  bool visit_choice(const Stmt& statement) {
    if (const auto* branch = dyn_cast<IfStmt>(&statement);
        branch != nullptr && !branch->isConsteval()) {
      visit(branch->getInit());
      visit(branch->getConditionVariableDeclStmt());
      visit_branches(branch->getCond(), branch->getThen(), branch->getElse());
    } else if (const auto* choice = dyn_cast<ConditionalOperator>(&statement)) {
      visit_branches(choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr());
    } else if (const auto* both = dyn_cast<BinaryOperator>(&statement);
               both != nullptr && both->isLogicalOp()) {
      visit_branches(both, nullptr, nullptr);
    } else if (const auto* cases = dyn_cast<SwitchStmt>(&statement)) {
      visit_switch(*cases);
    } else {
      return false;
    }
    return true;
  }

  void visit_switch(const SwitchStmt& cases) {
    visit(cases.getInit());
    visit(cases.getConditionVariableDeclStmt());
    visit(cases.getCond());
    switches_.push_back({translated(*cases.getCond()), known_});
    known_ = KnownFacts::unreachable();
    KnownFacts outer_breaks = std::exchange(at_breaks_, known_);
    visit(cases.getBody());
    known_.join(std::exchange(at_breaks_, std::move(outer_breaks)));
    if (!switches_.back().has_default) {
      known_.join(switches_.back().on_entry);
    }
    switches_.pop_back();
  }

  void enter_case(const SwitchCase& label) {
    Switch& around = switches_.back();
    KnownFacts chosen = around.on_entry;
    const auto* one = dyn_cast<CaseStmt>(&label);
    const spec::Expr value =
        one == nullptr || one->caseStmtIsGNURange() ? nullptr : translated(*one->getLHS());
    if (value != nullptr && around.tested != nullptr) {
      chosen.add(spec::make(spec::Op::equal, {around.tested, value}));
    }
    around.has_default = around.has_default || one == nullptr;
    known_.join(chosen);
  }

  void forget_stores_within(const Stmt* statement) {
    if (statement != nullptr) {
      known_.forget(stores_of_(*statement));
      llvm::for_each(statement->children(),
                     [this](const Stmt* child) { forget_stores_within(child); });
    }
  }

  /// `rest` is what runs after the body, which `continue` leads to as well.
  void visit_loop(const Stmt& loop, const Expr* test, const Stmt* body, const Stmt* rest) {
    forget_stores_within(&loop);
    const KnownFacts throughout = known_;
    KnownFacts outer_breaks = std::exchange(at_breaks_, KnownFacts::unreachable());
    const KnownFacts after = isa<WhileStmt, ForStmt>(loop) ? branch_on(test) : throughout;
    visit(body);
    known_ = throughout;
    visit(rest);
    known_ = after;
    known_.join(std::exchange(at_breaks_, std::move(outer_breaks)));
  }

  bool visit_repetition(const Stmt& statement) {
    if (const auto* tested = dyn_cast<WhileStmt>(&statement)) {
      visit_loop(statement, tested->getCond(), tested->getBody(),
                 tested->getConditionVariableDeclStmt());
    } else if (const auto* counted = dyn_cast<ForStmt>(&statement)) {
      visit(counted->getInit());
      visit_loop(statement, counted->getCond(), counted->getBody(), counted->getInc());
    } else if (const auto* ranged = dyn_cast<CXXForRangeStmt>(&statement)) {
      visit(ranged->getRangeInit());
      visit_loop(statement, nullptr, ranged->getBody(), nullptr);
    } else if (const auto* repeated = dyn_cast<DoStmt>(&statement)) {
      visit_do(*repeated);
    } else {
      return false;
    }
    return true;
  }

  /// Macros wrap their statements in `do { } while (0)`, which is no loop.
  void visit_do(const DoStmt& loop) {
    if (translator_.constant(*loop.getCond()) != "0" || has_continue(loop.getBody())) {
      visit_loop(loop, nullptr, loop.getBody(), loop.getCond());
      return;
    }
    KnownFacts outer_breaks = std::exchange(at_breaks_, KnownFacts::unreachable());
    visit(loop.getBody());
    known_.join(std::exchange(at_breaks_, std::move(outer_breaks)));
  }

  const ASTContext& context_;
  const Translator& translator_;
  Certainty certainty_;
  const StoresOf& stores_of_;
  const CallVisitor& visit_call_;
  KnownFacts known_;
  KnownFacts at_breaks_; ///< of the innermost loop or switch
  std::vector<Switch> switches_;
};

} // namespace

std::optional<DirectCall> as_direct_call(const Stmt& statement) {
  const auto defined = [](const FunctionDecl* function) {
    return function->getDefinition() == nullptr ? function : function->getDefinition();
  };
  if (const auto* construction = dyn_cast<CXXConstructExpr>(&statement)) {
    return {{defined(construction->getConstructor()),
             {construction->getArgs(), construction->getArgs() + construction->getNumArgs()}}};
  }
  const auto* call = dyn_cast<CallExpr>(&statement);
  if (call == nullptr || call->getDirectCallee() == nullptr) {
    return std::nullopt;
  }
  DirectCall direct{defined(call->getDirectCallee()),
                    {call->getArgs(), call->getArgs() + call->getNumArgs()}};
  if (const auto* member = dyn_cast<CXXMemberCallExpr>(call)) {
    direct.object = member->getImplicitObjectArgument();
  } else if (isa<CXXOperatorCallExpr>(call) && isa<CXXMethodDecl>(direct.callee)) {
    direct.object = direct.arguments.front();
    direct.arguments.erase(direct.arguments.begin());
  }
  return direct;
}

void for_each_guarded_call(const FunctionDecl& function, const Translator& translator,
                           Certainty certainty, KnownFacts on_entry, const StoresOf& stores_of,
                           const CallVisitor& visit) {
  GuardWalker walker(function.getASTContext(), translator, certainty, std::move(on_entry),
                     stores_of, visit);
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
    for (const CXXCtorInitializer* initializer : constructor->inits()) {
      walker.visit(initializer->getInit());
    }
  }
  walker.visit(function.getBody());
}

} // namespace tacit::instrumenter
