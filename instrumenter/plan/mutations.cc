#include "instrumenter/plan/mutations.h"

#include "base/text.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <fmt/core.h>

namespace tacit::instrumenter {

using namespace base;

namespace {

using namespace clang;
using Action = Mutation::Action;

/// Both operators are evaluated, so the new one must not trap where the original would not.
std::optional<BinaryOperatorKind> swapped(BinaryOperatorKind original, bool is_real) {
  switch (original) {
    // clang-format off
  case BO_EQ: return BO_NE;
  case BO_NE: return BO_EQ;
  case BO_LT: return BO_LE;
  case BO_LE: return BO_LT;
  case BO_GT: return BO_GE;
  case BO_GE: return BO_GT;
  case BO_Add: return BO_Sub;
  case BO_Sub: return BO_Add;
  case BO_Mul: return is_real ? BO_Div : BO_Add;
  case BO_Div: return BO_Mul;
  case BO_Rem: return BO_Div;
  case BO_Shl: return BO_Shr;
  case BO_Shr: return BO_Shl;
  case BO_And: return BO_Or;
  case BO_Or: return BO_And;
  default: return std::nullopt;
    // clang-format on
  }
}

/// Clang passes these to a function as one plain value.
bool is_markable(QualType type, const ASTContext& context) {
  constexpr uint64_t widest = 64;
  if (type->isIntegralOrEnumerationType()) {
    return !type->isBitIntType() && context.getTypeSize(type) <= widest;
  }
  return type->isSpecificBuiltinType(BuiltinType::Float) ||
         type->isSpecificBuiltinType(BuiltinType::Double) ||
         type->isSpecificBuiltinType(BuiltinType::LongDouble) ||
         (type->isPointerType() && !type->isVariablyModifiedType());
}

/// Instances of a template share the statements that do not depend on its arguments.
bool is_mutant_mark(const Stmt* statement) {
  if (const auto* unary = dyn_cast_or_null<UnaryOperator>(statement)) {
    return unary->getOpcode() == UO_Deref && is_mutant_mark(unary->getSubExpr());
  }
  if (const auto* guard = dyn_cast_or_null<IfStmt>(statement)) {
    return guard->getLParenLoc().isInvalid() && is_mutant_mark(guard->getCond());
  }
  const auto* call = dyn_cast_or_null<CallExpr>(statement);
  const FunctionDecl* callee = call == nullptr ? nullptr : call->getDirectCallee();
  return callee != nullptr && callee->getIdentifier() != nullptr &&
         callee->getName() == mutant_mark_name;
}

Stmt*& place_in(Stmt& parent, const Stmt* child) {
  return *llvm::find(parent.children(), child);
}

/// Whether its text needs parentheses as an operand.
bool is_infix(const Expr& expr) {
  const Expr* written = expr.IgnoreImplicit();
  const auto* call = dyn_cast<CXXOperatorCallExpr>(written);
  return isa<BinaryOperator, AbstractConditionalOperator, CXXRewrittenBinaryOperator>(written) ||
         (call != nullptr && call->isInfixBinaryOp());
}

std::string as_operand(const Expr& expr, const std::string& text) {
  return is_infix(expr) ? "(" + text + ")" : text;
}

/// Adds a blank on each side where the text would merge with its neighbour, as `/` and `*` do.
std::string set_apart(const std::string& symbol, const Excerpt& place) {
  const auto gap = [](char neighbour) { return StringRef("+-*/&|<>=").contains(neighbour); };
  return (gap(place.before) ? " " : "") + symbol + (gap(place.after) ? " " : "");
}

/// The next one that has another value; the first follows the last.
const EnumConstantDecl* next_enumerator(const EnumConstantDecl& original) {
  const EnumConstantDecl* first = nullptr;
  bool is_past = false;
  for (const EnumConstantDecl* each : cast<EnumDecl>(original.getDeclContext())->enumerators()) {
    is_past = is_past || each == &original;
    if (!llvm::APSInt::isSameValue(each->getInitVal(), original.getInitVal())) {
      if (is_past) {
        return each;
      }
      first = first == nullptr ? each : first;
    }
  }
  return first;
}

/// Not one that the compiler provides, which may need its arguments to be constants.
bool is_ordinary(const CallExpr& call, const ASTContext& context) {
  const unsigned builtin = call.getBuiltinCallee();
  const auto* overloaded = dyn_cast<CXXOperatorCallExpr>(&call);
  const bool has_dummy_argument =
      overloaded != nullptr &&
      llvm::is_contained({OO_PlusPlus, OO_MinusMinus}, overloaded->getOperator());
  return (builtin == 0 || context.BuiltinInfo.isPredefinedLibFunction(builtin)) &&
         !isa<UserDefinedLiteral>(call) && !has_dummy_argument;
}

/// Empty for a call that the code cannot do without.
std::string name_of_callee(const CallExpr& call) {
  const FunctionDecl* callee = call.getDirectCallee();
  if (callee == nullptr) {
    return isa<CXXPseudoDestructorExpr>(call.getCallee()->IgnoreParens()) ? ""
                                                                          : "a function pointer";
  }
  return callee->isNoReturn() || isa<CXXDestructorDecl>(callee) ? "" : callee->getNameAsString();
}

/// Without its first assignment, such a variable would hold garbage.
bool is_local_variable(const Expr& target) {
  const auto* name = dyn_cast<DeclRefExpr>(target.IgnoreParens());
  const auto* variable = name == nullptr ? nullptr : dyn_cast<VarDecl>(name->getDecl());
  return variable != nullptr && variable->hasLocalStorage() &&
         !variable->getType()->isReferenceType() && !name->refersToEnclosingVariableOrCapture();
}

std::string describe_value_change(const Mutation& mutation) {
  constexpr size_t longest_quoted = 40;
  const std::string& text = mutation.original.text;
  const bool is_result = mutation.kind == "result";
  if (!is_result && text.size() <= longest_quoted && text.find('\n') == std::string::npos) {
    return fmt::format("{} became {}", text, mutation.replacement);
  }
  return fmt::format("{} {}", is_result ? "the result" : "a constant",
                     mutation.action == Action::add_one  ? "became 1 more"
                     : mutation.action == Action::invert ? "was negated"
                                                         : "became " + mutation.replacement);
}

class MutationFinder {
public:
  MutationFinder(const ASTContext& context, SourceText& source)
      : context_(context), source_(source) {}

  /// `parent` is the nearest that is written in the source.
  void visit(Stmt* node, const Stmt* parent) {
    if (node == nullptr || is_left_alone(*node)) {
      return;
    }
    if (auto* declarations = dyn_cast<DeclStmt>(node)) {
      llvm::for_each(declarations->decls(), [this](Decl* each) { visit_declaration(each); });
      return;
    }
    if (auto* ranged = dyn_cast<CXXForRangeStmt>(node)) { // the compiler wrote the rest
      drop(place_in(*node, ranged->getBody()), *node);
      visit(ranged->getBody(), node);
      return;
    }
    if (auto* expr = dyn_cast<Expr>(node)) {
      mutate_expression(*expr, parent);
    } else {
      mutate_statement(*node, parent);
    }
    const bool is_implicit = isa<ImplicitCastExpr, FullExpr, MaterializeTemporaryExpr>(node);
    for (Stmt* child : node->children()) {
      visit(child, is_implicit ? parent : node);
    }
  }

  std::vector<Mutation> found;

private:
  [[nodiscard]] bool is_constant(const Expr& expr) const {
    return expr.isPRValue() && expr.getType()->isScalarType() && expr.isEvaluatable(context_);
  }

  /// A constant expression is mutated only as a whole, since the compiler may need its value.
  [[nodiscard]] bool is_left_alone(const Stmt& node) const {
    const auto* expr = dyn_cast<Expr>(&node);
    const auto* call = dyn_cast<CallExpr>(&node);
    return isa<LambdaExpr, BlockExpr, CapturedStmt, OMPExecutableDirective, ConstantExpr,
               BinaryConditionalOperator, PseudoObjectExpr, CXXRewrittenBinaryOperator>(node) ||
           is_mutant_mark(&node) || (expr != nullptr && is_constant(*expr)) ||
           (call != nullptr && call->isUnevaluatedBuiltinCall(context_));
  }

  [[nodiscard]] bool has_markable_value(const Expr& expr) const {
    return expr.isPRValue() && is_markable(expr.getType(), context_) && !is_mutant_mark(&expr);
  }

  void visit_declaration(Decl* decl) {
    auto* variable = dyn_cast<VarDecl>(decl);
    if (variable == nullptr || !variable->hasLocalStorage() || variable->isImplicit() ||
        !variable->hasInit() || variable->isConstexpr()) {
      return;
    }
    // The compiler puts a constant's value in place of its name.
    if (!variable->getType().getNonReferenceType().isConstQualified()) {
      change_constant(*variable->getInitAddress(), variable->getLocation());
    }
    visit(variable->getInit(), nullptr);
  }

  void mutate_statement(Stmt& node, const Stmt* parent) {
    const auto mutate_loop = [&](Expr* test, Stmt* body, SourceLocation keyword) {
      falsify(node, test, keyword);
      drop(place_in(node, body), node);
    };
    if (auto* block = dyn_cast<CompoundStmt>(&node)) {
      for (Stmt*& each : block->body()) {
        if (!isa_and_nonnull<StmtExpr>(parent) || each != block->body_back()) {
          drop(each, node);
        }
      }
    } else if (auto* choice = dyn_cast<IfStmt>(&node)) {
      falsify(node, choice->hasVarStorage() ? nullptr : choice->getCond(), choice->getIfLoc());
      drop(place_in(node, choice->getThen()), node);
      if (choice->getElse() != nullptr) {
        drop(place_in(node, choice->getElse()), node);
      }
    } else if (auto* tested = dyn_cast<WhileStmt>(&node)) {
      mutate_loop(tested->hasVarStorage() ? nullptr : tested->getCond(), tested->getBody(),
                  tested->getWhileLoc());
    } else if (auto* counted = dyn_cast<ForStmt>(&node)) {
      mutate_loop(counted->getConditionVariable() != nullptr ? nullptr : counted->getCond(),
                  counted->getBody(), counted->getForLoc());
    } else if (auto* repeated = dyn_cast<DoStmt>(&node)) {
      mutate_loop(repeated->getCond(), repeated->getBody(), repeated->getWhileLoc());
    } else if (auto* branch = dyn_cast<SwitchCase>(&node)) {
      drop(place_in(node, branch->getSubStmt()), node);
    } else if (auto* label = dyn_cast<LabelStmt>(&node)) {
      drop(place_in(node, label->getSubStmt()), node);
    } else if (auto* returned = dyn_cast<ReturnStmt>(&node);
               returned != nullptr && returned->getRetValue() != nullptr &&
               !isa_and_nonnull<AttributedStmt>(parent)) { // it may have to be a tail call
      change_value(place_in(node, returned->getRetValue()), returned->getReturnLoc(), "result");
    }
  }

  void mutate_expression(Expr& node, const Stmt* parent) {
    if (auto* binary = dyn_cast<BinaryOperator>(&node)) {
      mutate_operands(*binary);
      swap_operator(*binary, parent);
    } else if (auto* unary = dyn_cast<UnaryOperator>(&node)) {
      reverse_step(*unary);
    } else if (auto* choice = dyn_cast<ConditionalOperator>(&node)) {
      falsify(node, choice->getCond(), choice->getQuestionLoc());
    } else if (auto* call = dyn_cast<CallExpr>(&node);
               call != nullptr && is_ordinary(*call, context_)) {
      for (Expr* argument : call->arguments()) {
        change_constant(place_in(node, argument), call->getRParenLoc(), is_infix(node));
      }
    } else if (auto* construction = dyn_cast<CXXConstructExpr>(&node)) {
      for (Expr* argument : construction->arguments()) {
        change_constant(place_in(node, argument), construction->getParenOrBraceRange().getEnd());
      }
    }
  }

  void mutate_operands(BinaryOperator& binary) {
    for (Stmt*& place : binary.children()) {
      auto* operand = cast<Expr>(place);
      if (binary.isLogicalOp()) {
        falsify(binary, operand, binary.getOperatorLoc());
      } else if (binary.getOpcode() == BO_Assign || binary.isRelationalOp() ||
                 (binary.isEqualityOp() && !is_zero(*operand))) { // that would negate the test
        change_constant(place, binary.getOperatorLoc());
      }
    }
  }

  [[nodiscard]] bool is_zero(const Expr& expr) const {
    Expr::EvalResult result;
    return expr.EvaluateAsInt(result, context_) && result.Val.getInt().isZero();
  }

  void falsify(Stmt& parent, Expr* condition, SourceLocation anchor) {
    if (auto* comma = dyn_cast_or_null<BinaryOperator>(condition);
        comma != nullptr && comma->isCommaOp()) {
      falsify(*comma, comma->getRHS(), anchor);
      return;
    }
    if (condition == nullptr || !has_markable_value(*condition) || is_constant(*condition)) {
      return;
    }
    // Its operands have mutants of their own, unless a macro hides them.
    const auto* logical = dyn_cast<BinaryOperator>(condition->IgnoreParenImpCasts());
    if (logical != nullptr && logical->isLogicalOp() && logical->getOperatorLoc().isFileID()) {
      return;
    }
    if (const std::optional<Excerpt> text = source_.find(condition->getSourceRange(), anchor)) {
      const std::string never = context_.getLangOpts().CPlusPlus ? "false" : "0";
      found.push_back({&place_in(parent, condition), Action::set, 0, "condition",
                       "a condition became false", *text,
                       condition->HasSideEffects(context_)
                           ? fmt::format("({}) && {}", text->text, never)
                           : never});
    }
  }

  void change_constant(Stmt*& place, SourceLocation anchor, bool is_operand = false) {
    if (isa<MaterializeTemporaryExpr>(place)) {
      change_constant(*place->child_begin(), anchor, is_operand);
    } else if (!isa<CXXDefaultArgExpr>(place) && is_constant(*cast<Expr>(place))) {
      change_value(place, anchor, "constant", is_operand);
    }
  }

  void change_value(Stmt*& place, SourceLocation anchor, std::string_view kind,
                    bool is_operand = false) {
    const Expr& value = *cast<Expr>(place);
    if (!has_markable_value(value) || !value.getType()->isIntegralOrEnumerationType() ||
        isa<InitListExpr>(value.IgnoreImplicit())) {
      return;
    }
    const std::optional<Excerpt> text = source_.find(value.getSourceRange(), anchor);
    if (!text || (kind == "constant" && text->is_in_macro && !is_one_token(value, *text))) {
      return;
    }
    Mutation mutation{&place, Action::set, 0, kind, "", *text};
    if (!choose_other_truth(value, mutation) && !choose_other_enumerator(value, mutation) &&
        !choose_next_number(value, is_operand, mutation)) {
      return;
    }
    mutation.change = describe_value_change(mutation);
    found.push_back(std::move(mutation));
  }

  /// A longer range may contain a parameter of the macro, which is a constant in only some uses.
  [[nodiscard]] bool is_one_token(const Expr& value, const Excerpt& excerpt) const {
    const SourceManager& sources = context_.getSourceManager();
    const SourceLocation token = sources.getSpellingLoc(value.getBeginLoc());
    return Lexer::getSourceText(CharSourceRange::getTokenRange(token), sources,
                                context_.getLangOpts()) == excerpt.text;
  }

  static bool choose_other_truth(const Expr& value, Mutation& mutation) {
    const std::string& text = mutation.original.text;
    if (text == "true" || text == "false") {
      mutation.operand = text == "true" ? 0 : 1;
      mutation.replacement = text == "true" ? "false" : "true";
    } else if (value.getType()->isBooleanType()) {
      mutation.action = Action::invert;
      mutation.replacement = "!" + as_operand(value, text);
    }
    return !mutation.replacement.empty();
  }

  static bool choose_other_enumerator(const Expr& value, Mutation& mutation) {
    const auto* name = dyn_cast<DeclRefExpr>(value.IgnoreImplicit());
    const auto* original = name == nullptr ? nullptr : dyn_cast<EnumConstantDecl>(name->getDecl());
    const EnumConstantDecl* other = original == nullptr ? nullptr : next_enumerator(*original);
    StringRef scope = mutation.original.text;
    if (other == nullptr || !scope.consume_back(original->getName()) ||
        !(scope.empty() || scope.ends_with("::"))) {
      return false;
    }
    mutation.operand = other->getInitVal().extOrTrunc(64).getSExtValue();
    mutation.replacement = (scope + other->getName()).str();
    return true;
  }

  bool choose_next_number(const Expr& value, bool is_operand, Mutation& mutation) const {
    if (!value.getType()->isIntegralType(context_) ||
        !value.IgnoreImplicit()->getType()->isIntegralOrUnscopedEnumerationType()) {
      return false;
    }
    const std::string& text = mutation.original.text;
    mutation.action = Action::add_one;
    if (int32_t number = 0;
        !StringRef(text).getAsInteger(10, number) && std::to_string(number) == text) {
      mutation.replacement = std::to_string(int64_t{number} + 1);
    } else {
      const std::string sum = as_operand(value, text) + " + 1";
      mutation.replacement = is_operand ? "(" + sum + ")" : sum;
    }
    return true;
  }

  /// The operator's own token, if the source has it.
  std::optional<Excerpt> find_symbol(SourceLocation location, StringRef symbol) {
    const std::optional<Excerpt> text = source_.find(location, location);
    return text && text->text == symbol ? text : std::nullopt;
  }

  void swap_operator(BinaryOperator& binary, const Stmt* parent) {
    const auto* assignment = dyn_cast<CompoundAssignOperator>(&binary);
    const QualType left =
        assignment != nullptr ? assignment->getComputationLHSType() : binary.getLHS()->getType();
    const BinaryOperatorKind from =
        assignment != nullptr ? BinaryOperator::getOpForCompoundAssignment(binary.getOpcode())
                              : binary.getOpcode();
    const std::optional<BinaryOperatorKind> to = swapped(from, left->isRealFloatingType());
    const bool has_pointer = left->isPointerType() || binary.getRHS()->getType()->isPointerType();
    if (!to || !has_markable_value(*binary.getRHS()) || !is_markable(left, context_) ||
        (has_pointer && !binary.isComparisonOp())) {
      return;
    }
    const std::optional<Excerpt> text = find_symbol(binary.getOperatorLoc(), binary.getOpcodeStr());
    if (!text) {
      return;
    }
    const std::string symbol =
        BinaryOperator::getOpcodeStr(*to).str() + (assignment != nullptr ? "=" : "");
    Mutation mutation{&*std::next(binary.child_begin()),
                      BinaryOperator::isAdditiveOp(from) ? Action::negate : Action::swap_operator,
                      left->isSignedIntegerOrEnumerationType() ? 1 : 0,
                      binary.isComparisonOp() ? "comparison" : "arithmetic",
                      fmt::format("{} became {}", text->text, symbol),
                      *text,
                      set_apart(symbol, *text)};
    const bool binds_otherwise =
        assignment == nullptr && (binary.isBitwiseOp() || (from == BO_Mul && *to == BO_Add));
    if (!binds_otherwise || keep_grouping(binary, parent, symbol, mutation)) {
      found.push_back(std::move(mutation));
    }
  }

  /// Makes it an edit of the whole expression, with parentheses, if a neighbour is an operator too.
  bool keep_grouping(const BinaryOperator& binary, const Stmt* parent, const std::string& symbol,
                     Mutation& mutation) {
    const auto* outer = dyn_cast_or_null<BinaryOperator>(parent);
    const bool is_operand =
        outer != nullptr ? !outer->isAssignmentOp() : isa_and_nonnull<CXXOperatorCallExpr>(parent);
    if (!is_operand && !is_infix(*binary.getLHS()) && !is_infix(*binary.getRHS())) {
      return true;
    }
    const auto find = [&](const Expr* part) {
      return source_.find(part->getSourceRange(), binary.getOperatorLoc());
    };
    const std::optional<Excerpt> whole = find(&binary);
    const std::optional<Excerpt> left = find(binary.getLHS());
    const std::optional<Excerpt> right = find(binary.getRHS());
    if (!whole || !left || !right) {
      return false;
    }
    const std::string text = fmt::format("{} {} {}", as_operand(*binary.getLHS(), left->text),
                                         symbol, as_operand(*binary.getRHS(), right->text));
    mutation.original = *whole;
    mutation.replacement = is_operand ? "(" + text + ")" : text;
    return true;
  }

  void reverse_step(UnaryOperator& step) {
    const Expr& variable = *step.getSubExpr();
    const Decl* named = variable.getReferencedDeclOfCallee();
    const bool is_number = is_markable(variable.getType(), context_) &&
                           !variable.getType()->isPointerType() &&
                           !variable.getType()->isBooleanType();
    // A variable that is bound to a register has no address.
    const bool has_address = variable.getObjectKind() == OK_Ordinary &&
                             (named == nullptr || !named->hasAttr<AsmLabelAttr>());
    if (!step.isIncrementDecrementOp() || !is_number || !has_address || is_mutant_mark(&variable)) {
      return;
    }
    const std::string from = step.isIncrementOp() ? "++" : "--";
    const std::string to = step.isIncrementOp() ? "--" : "++";
    if (const std::optional<Excerpt> text = find_symbol(step.getOperatorLoc(), from)) {
      found.push_back({&*step.child_begin(), Action::reverse_step, 0, "arithmetic",
                       fmt::format("{} became {}", from, to), *text, set_apart(to, *text)});
    }
  }

  void drop(Stmt*& place, const Stmt& parent) {
    const auto* statement = dyn_cast_or_null<Expr>(place);
    if (statement == nullptr) {
      return;
    }
    const Expr* action = statement->IgnoreImplicit()->IgnoreParenCasts()->IgnoreImplicit();
    Mutation mutation{&place, Action::skip, 0, "statement", "an assignment was dropped"};
    SourceLocation anchor;
    if (const auto* binary = dyn_cast<BinaryOperator>(action);
        binary != nullptr && binary->isAssignmentOp() && !is_local_variable(*binary->getLHS())) {
      anchor = binary->getOperatorLoc();
    } else if (const auto* step = dyn_cast<UnaryOperator>(action);
               step != nullptr && step->isIncrementDecrementOp() &&
               !is_local_variable(*step->getSubExpr())) {
      anchor = step->getOperatorLoc();
    } else if (const auto* call = dyn_cast<CallExpr>(action);
               call != nullptr && is_ordinary(*call, context_) && !name_of_callee(*call).empty()) {
      anchor = call->getRParenLoc();
      mutation.kind = "call";
      mutation.change = fmt::format("a call of {} was dropped", name_of_callee(*call));
    }
    if (!source_.find(anchor, anchor)) {
      return;
    }
    if (const auto text = source_.find(statement->getSourceRange(), parent.getBeginLoc())) {
      mutation.original = *text;
      mutation.replacement = "(void)0";
      found.push_back(std::move(mutation));
    }
  }

  const ASTContext& context_;
  SourceText& source_;
};

} // namespace

uint64_t Mutation::id() const {
  constexpr unsigned unused_bits = 24;
  return mix_hash(hash_text(kind, original.identity), static_cast<uint64_t>(action)) >> unused_bits;
}

std::vector<Mutation> mutations_of(const FunctionDecl& function, SourceText& source) {
  source.enter(function);
  MutationFinder finder(function.getASTContext(), source);
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) {
    for (const CXXCtorInitializer* each : constructor->inits()) {
      finder.visit(each->isWritten() ? each->getInit() : nullptr, nullptr);
    }
  }
  finder.visit(function.getBody(), nullptr);
  return std::move(finder.found);
}

} // namespace tacit::instrumenter
