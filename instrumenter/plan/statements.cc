// Each assignment outside a loop suggests a postcondition: `n += k` under `if (on)` suggests
// `orig(on) ==> n == orig(n) + orig(k)`. It may be false, as when a later statement or a callee
// changes `n` again, so it is tested on the samples like any other candidate. But if it holds, a
// few runs are enough, because the code gives a reason for it.
//
// That applies only if its premise is complete: either the whole path condition of the statement,
// or the result that only this path leads to. Any other candidate is just a guess.
#include "instrumenter/plan/statements.h"

#include "base/among.h"
#include "base/text.h"
#include "instrumenter/plan/translator.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

namespace tacit::instrumenter {

using namespace base;
using namespace clang;

namespace {

constexpr size_t max_statements = 24;
constexpr size_t max_statement_size = 150;
constexpr size_t max_tests = 3;
constexpr size_t max_trivial_statements = 6;

void collect_returns(const Stmt* statement, std::vector<const ReturnStmt*>& returns) {
  if (statement == nullptr || isa<LambdaExpr>(statement)) {
    return;
  }
  if (const auto* returned = dyn_cast<ReturnStmt>(statement)) {
    returns.push_back(returned);
  }
  for (const Stmt* child : statement->children()) {
    collect_returns(child, returns);
  }
}

/// Whether control may leave the statement for anywhere but the next one, exceptions aside.
bool may_leave(const Stmt* statement, bool is_within_loop = false) {
  if (statement == nullptr || isa<LambdaExpr>(statement)) {
    return false;
  }
  const bool catches_breaks =
      is_within_loop || isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, SwitchStmt>(statement);
  return isa<ReturnStmt, GotoStmt>(statement) || (isa<BreakStmt>(statement) && !is_within_loop) ||
         llvm::any_of(statement->children(),
                      [&](const Stmt* child) { return may_leave(child, catches_breaks); });
}

bool always_leaves(const Stmt* statement) {
  const auto* block = dyn_cast_or_null<CompoundStmt>(statement);
  return block != nullptr ? !block->body_empty() && always_leaves(block->body_back())
                          : isa_and_nonnull<ReturnStmt, GotoStmt, BreakStmt>(statement);
}

/// How many simple statements it has. A loop counts as too many.
size_t count_statements(const Stmt* statement) {
  if (statement == nullptr || isa<DeclStmt, NullStmt>(statement)) {
    return 0;
  }
  if (isa<ForStmt, WhileStmt, CXXForRangeStmt, LabelStmt>(statement)) {
    return max_trivial_statements + 1;
  }
  if (isa<Expr, ReturnStmt>(statement)) {
    return 1;
  }
  const auto* once = dyn_cast<DoStmt>(statement);
  if (once != nullptr &&
      !isa<IntegerLiteral, CXXBoolLiteralExpr>(once->getCond()->IgnoreImpCasts())) {
    return max_trivial_statements + 1;
  }
  size_t count = 0;
  for (const Stmt* child : statement->children()) {
    count += count_statements(child);
  }
  return count;
}

/// The local that the function returns, wherever it does not return a constant.
const VarDecl* returned_local(const std::vector<const ReturnStmt*>& returns) {
  std::set<const VarDecl*> locals;
  for (const ReturnStmt* each : returns) {
    const Expr* value =
        each->getRetValue() == nullptr
            ? nullptr
            : each->getRetValue()->IgnoreUnlessSpelledInSource()->IgnoreParenCasts();
    const auto* reference = dyn_cast_or_null<DeclRefExpr>(value);
    const auto* local = reference == nullptr ? nullptr : dyn_cast<VarDecl>(reference->getDecl());
    if (local != nullptr && local->isLocalVarDecl() && local->hasLocalStorage()) {
      locals.insert(local);
    }
  }
  return locals.size() == 1 ? *locals.begin() : nullptr;
}

/// A number is known by the statements that give it its value, and an object by its fields.
const VarDecl* returned_object(const std::vector<const ReturnStmt*>& returns) {
  const VarDecl* local = returned_local(returns);
  return local != nullptr && !local->getType()->isArithmeticType() ? local : nullptr;
}

class StatementFinder {
public:
  StatementFinder(const FunctionDecl& function, const BodyFacts& facts,
                  const std::vector<const ReturnStmt*>& returns, trace::Footprint& footprint)
      : returns_(returns), result_(returned_object(returns)), before_(function, facts),
        after_(function, facts, result_), footprint_(footprint) {}

  /// The path by which control reached a statement.
  struct ControlPath {
    std::vector<std::string> tests;
    bool is_whole = true;
    Text outcome; ///< the result that this path leads to, and no other does
  };

  void add(const Text& target, const Text& value, const ControlPath& route) {
    if (!target || !value) {
      return;
    }
    const std::string claim = *target + " == " + *value;
    const std::string tested =
        route.tests.empty() ? claim : join(route.tests, " && ") + " ==> " + claim;
    if (route.is_whole && route.tests.size() <= max_tests && tested.size() <= max_statement_size) {
      add_to(footprint_.statements, tested);
    } else if (route.outcome && *target != "return") {
      add_to(footprint_.statements, *route.outcome + " ==> " + claim);
    } else {
      add_to(footprint_.guesses, claim);
    }
  }

  [[nodiscard]] Text on_entry(const Expr* expression) const {
    return before_.combine("orig(", expression, ")");
  }

  void visit(const Stmt* statement, const ControlPath& route) {
    if (isa_and_nonnull<CallExpr, ReturnStmt, DeclStmt, BinaryOperator>(statement)) {
      visit_inner_steps(statement, route);
    }
    if (const auto* block = dyn_cast_or_null<CompoundStmt>(statement)) {
      visit_block({block->body_begin(), block->body_end()}, route);
    } else if (const auto* branch = dyn_cast_or_null<IfStmt>(statement);
               branch != nullptr && !branch->isConsteval()) {
      visit(branch->getThen(), beyond(route, on_entry(branch->getCond()), branch->getCond()));
      visit(branch->getElse(),
            beyond(route, before_.combine("!orig(", branch->getCond(), ")"), branch->getCond()));
    } else if (const auto* choice = dyn_cast_or_null<SwitchStmt>(statement)) {
      visit_switch(*choice, route);
    } else if (const auto* once = dyn_cast_or_null<DoStmt>(statement);
               once != nullptr && before_.constant(*once->getCond()) == "0") {
      visit(once->getBody(), route);
    } else if (const auto* returned = dyn_cast_or_null<ReturnStmt>(statement);
               returned != nullptr && returned->getRetValue() != nullptr) {
      assign("return", returned->getRetValue(), route);
    } else if (const auto* expression = dyn_cast_or_null<Expr>(statement)) {
      visit_expression(expression->IgnoreImplicit()->IgnoreParens(), route);
    }
  }

  void assign(const Text& target, const Expr* value, const ControlPath& route) {
    if (const auto* choice = dyn_cast<ConditionalOperator>(value->IgnoreParenImpCasts())) {
      assign(target, choice->getTrueExpr(),
             beyond(route, on_entry(choice->getCond()), choice->getCond()));
      assign(target, choice->getFalseExpr(),
             beyond(route, before_.combine("!orig(", choice->getCond(), ")"), choice->getCond()));
    } else {
      add(target, on_entry(value), route);
    }
  }

private:
  static void add_to(std::vector<std::string>& list, const std::string& text) {
    if (list.size() < max_statements && text.size() <= max_statement_size &&
        !llvm::is_contained(list, text)) {
      list.push_back(text);
    }
  }

  [[nodiscard]] ControlPath beyond(ControlPath route, const Text& test,
                                   const Expr* condition) const {
    // Where the result is null, nothing is claimed of its fields anyway.
    const Text of_result = result_ == nullptr ? std::nullopt : after_.translate(condition);
    if (of_result &&
        is_among<std::string_view>(
            *of_result, {"return", "(!return)", "(return == NULL)", "(return != NULL)"})) {
      return route;
    }
    route.is_whole = route.is_whole && test;
    route.tests.push_back(test.value_or(""));
    route.outcome.reset();
    return route;
  }

  /// A condition that tells this return statement from all the others.
  [[nodiscard]] Text outcome_of(const Stmt* statement) const {
    const auto* returned = dyn_cast<ReturnStmt>(statement);
    if (returned == nullptr || returned->getRetValue() == nullptr) {
      return std::nullopt;
    }
    const Text own = before_.constant(*returned->getRetValue());
    for (const ReturnStmt* other : returns_) {
      const Text text =
          other->getRetValue() == nullptr ? std::nullopt : before_.constant(*other->getRetValue());
      if (other != returned && (!text || text == own || (!own && text != "NULL"))) {
        return std::nullopt;
      }
    }
    return own ? "return == " + *own : "return != NULL";
  }

  void visit_block(ArrayRef<const Stmt*> statements, ControlPath route) {
    for (size_t i = 0; i < statements.size(); ++i) {
      // To return from this block's end, control must have passed each statement before it.
      if (const Text outcome = returns_.size() > 1 ? outcome_of(statements.back()) : std::nullopt;
          outcome && llvm::none_of(statements.drop_front(i),
                                   [](const Stmt* each) { return isa<LabelStmt>(each); })) {
        route.outcome = outcome;
      }
      visit(statements[i], route);
      const auto* guard = dyn_cast<IfStmt>(statements[i]);

      if (guard != nullptr && !guard->isConsteval() && always_leaves(guard->getThen()) &&
          !may_leave(guard->getElse())) {
        route = beyond(route, before_.combine("!orig(", guard->getCond(), ")"), guard->getCond());
      } else if (may_leave(statements[i]) || isa<LabelStmt>(statements[i])) {
        route.is_whole = false;
      }
      route.outcome.reset();
    }
  }

  void visit_switch(const SwitchStmt& choice, const ControlPath& route) {
    const auto* body = dyn_cast<CompoundStmt>(choice.getBody());
    if (body == nullptr) {
      return;
    }
    const ArrayRef<const Stmt*> all(body->body_begin(), body->body_end());
    for (size_t i = 0; i < all.size(); ++i) {
      std::vector<std::string> values;
      const Stmt* first = all[i];
      for (; isa<CaseStmt>(first); first = cast<CaseStmt>(first)->getSubStmt()) {
        values.push_back(before_.constant(*cast<CaseStmt>(first)->getLHS()).value_or(""));
      }
      std::vector<const Stmt*> statements{first};
      llvm::append_range(statements, all.drop_front(i + 1).take_until(
                                         [](const Stmt* each) { return isa<SwitchCase>(each); }));
      if (!values.empty()) {
        const std::string test =
            values.size() == 1 ? " == " + values[0] : " in {" + join(values, ", ") + "}";
        visit_block(statements,
                    beyond(route, before_.combine("orig(", choice.getCond(), ")" + test),
                           choice.getCond()));
      }
    }
  }

  /// A parameter or a local is not visible at the exit.
  [[nodiscard]] Text target_of(const Expr* expression) const {
    const auto* reference = dyn_cast<DeclRefExpr>(expression->IgnoreParenImpCasts());
    const auto* variable = reference == nullptr ? nullptr : dyn_cast<VarDecl>(reference->getDecl());
    const bool is_gone = variable != nullptr && variable->hasLocalStorage() &&
                         !variable->getType()->isReferenceType();
    return is_gone ? std::nullopt : after_.translate(expression);
  }

  void visit_expression(const Expr* expression, const ControlPath& route) {
    if (const auto* unary = dyn_cast<UnaryOperator>(expression);
        unary != nullptr && unary->isIncrementDecrementOp()) {
      add(target_of(unary->getSubExpr()),
          before_.combine("orig(", unary->getSubExpr(), unary->isIncrementOp() ? ") + 1" : ") - 1"),
          route);
    } else if (const auto* compound = dyn_cast<CompoundAssignOperator>(expression)) {
      const Text right = on_entry(compound->getRHS());
      const std::string sign =
          BinaryOperator::getOpcodeStr(
              BinaryOperator::getOpForCompoundAssignment(compound->getOpcode()))
              .str();
      add(target_of(compound->getLHS()),
          right ? before_.combine("(orig(", compound->getLHS(), ") " + sign + " " + *right + ")")
                : right,
          route);
    } else if (const auto* binary = dyn_cast<BinaryOperator>(expression);
               binary != nullptr && binary->getOpcode() == BO_Assign) {
      assign(target_of(binary->getLHS()), binary->getRHS(), route);
    } else if (binary != nullptr && binary->isCommaOp()) {
      visit(binary->getLHS(), route);
      visit(binary->getRHS(), route);
    } else if (const auto* call = dyn_cast<CXXOperatorCallExpr>(expression);
               call != nullptr && call->getOperator() == OO_Equal) {
      assign(target_of(call->getArg(0)), call->getArg(1), route);
    } else if (const auto* method = dyn_cast<CXXMemberCallExpr>(expression);
               method != nullptr && method->getMethodDecl() != nullptr) {
      visit_container_call(*method, route);
    }
  }

  /// Increments within an expression, such as that of `n` in `memcpy(&items[n++], ...)`.
  void visit_inner_steps(const Stmt* statement, const ControlPath& route) {
    for (const Stmt* child : statement->children()) {
      const auto* inner = dyn_cast_or_null<Expr>(child);
      const auto* unary = dyn_cast_or_null<UnaryOperator>(inner);
      const auto* binary = dyn_cast_or_null<BinaryOperator>(inner);
      if (unary != nullptr && unary->isIncrementDecrementOp()) {
        visit_expression(unary, route);
      } else if (inner != nullptr && !isa<AbstractConditionalOperator, LambdaExpr>(inner) &&
                 (binary == nullptr || !binary->isLogicalOp())) {
        visit_inner_steps(inner, route);
      }
    }
  }

  void visit_container_call(const CXXMemberCallExpr& call, const ControlPath& route) {
    const Text container = call.getRecordDecl()->isInStdNamespace()
                               ? target_of(call.getImplicitObjectArgument())
                               : std::nullopt;
    if (!container) {
      return;
    }
    const std::string name = call.getMethodDecl()->getNameAsString();
    const std::string size = "size(" + *container + ")";
    if (is_one_of(name, "push push_back push_front emplace_back emplace_front")) {
      add(size, "orig(" + size + ") + 1", route);
    } else if (is_one_of(name, "pop pop_back pop_front")) {
      add(size, "orig(" + size + ") - 1", route);
    } else if (name == "clear") {
      add(size, "0", route);
    }
  }

  const std::vector<const ReturnStmt*>& returns_;
  const VarDecl* result_;
  Translator before_;
  Translator after_;
  trace::Footprint& footprint_;
};

} // namespace

void list_statements(const FunctionDecl& function, const BodyFacts& facts,
                     trace::Footprint& footprint) {
  std::vector<const ReturnStmt*> returns;
  collect_returns(function.getBody(), returns);
  StatementFinder finder(function, facts, returns, footprint);
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
    for (const CXXCtorInitializer* initializer : constructor->inits()) {
      if (const FieldDecl* field = initializer->getMember()) {
        const bool is_hidden = llvm::any_of(function.parameters(), [&](const ParmVarDecl* each) {
          return each->getName() == field->getName();
        });
        finder.assign((is_hidden ? "this->" : "") + field->getNameAsString(),
                      initializer->getInit(), {});
      }
    }
  }
  finder.visit(function.getBody(), {});
  footprint.is_trivial =
      facts.callees.empty() && count_statements(function.getBody()) <= max_trivial_statements;
}

const VarDecl* result_local_of(const FunctionDecl& function) {
  std::vector<const ReturnStmt*> returns;
  collect_returns(function.getBody(), returns);
  return returned_local(returns);
}

} // namespace tacit::instrumenter
