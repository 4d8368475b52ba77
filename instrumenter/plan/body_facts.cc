#include "instrumenter/plan/body_facts.h"

#include "base/text.h"
#include "instrumenter/plan/outline.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

namespace tacit::instrumenter {

using namespace base;

namespace {

using namespace clang;

bool is_pointer(const Expr* expression) {
  return expression->getType()->isPointerType() || expression->getType()->isArrayType();
}

const void* variable_of(const Expr* expression) {
  const auto* reference = dyn_cast<DeclRefExpr>(expression->IgnoreParenCasts());
  return reference == nullptr ? nullptr : reference->getDecl()->getCanonicalDecl();
}

/// `visit` walks a statement, and returns the Term of its value.
class FactFinder {
public:
  FactFinder(const FunctionDecl& function, const Settings& settings)
      : function_(function), settings_(settings) {}

  BodyFacts find() {
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function_)) {
      for (const CXXCtorInitializer* initializer : constructor->inits()) {
        interact({initializer->getAnyMember()}, visit(initializer->getInit()));
      }
    }
    visit(function_.getBody());
    return std::move(facts_);
  }

private:
  AbstractValue interact(const AbstractValue& a, const AbstractValue& b) {
    if (a.decl != nullptr && b.decl != nullptr) {
      facts_.interactions.emplace_back(a, b);
    }
    return a.decl != nullptr ? a : b;
  }

  AbstractValue use(const AbstractValue& pointer, Use how) {
    if (pointer.decl != nullptr) {
      facts_.uses.emplace_back(pointer, how);
    }
    return pointer;
  }

  /// Casts unify pointers of every type, so the type of a struct that is indexed is noted as well.
  AbstractValue index(const Expr* pointer, const AbstractValue& term) {
    const RecordDecl* record =
        pointer->getType()->getPointeeOrArrayElementType()->getAsRecordDecl();
    if (record != nullptr) {
      use({record->getCanonicalDecl()}, indexed);
    }
    return use(term, indexed);
  }

  /// `node + 0` only converts a pointer, and `header + 1` finds the end of one object. Neither
  /// shows that more such objects follow.
  [[nodiscard]] bool stays_at_object(const BinaryOperator& sum) const {
    std::vector<int64_t> step;
    if (sum.getType()->isPointerType() && sum.getType()->getPointeeType()->isRecordType()) {
      note_constant(*sum.getRHS(), step);
    }
    return !step.empty() && (step[0] == 0 || (step[0] == 1 && converted_.contains(&sum)));
  }

  AbstractValue visit(const Stmt* statement) {
    if (statement == nullptr || isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(statement)) {
      return {};
    }
    if (const auto* expression = dyn_cast<Expr>(statement)) {
      return visit_expression(*expression);
    }
    if (const auto* declarations = dyn_cast<DeclStmt>(statement)) {
      for (const Decl* decl : declarations->decls()) {
        if (const auto* local = dyn_cast<VarDecl>(decl)) {
          note_result(local->getInit());
          interact({local->getCanonicalDecl()}, visit(local->getInit()));
          if (const auto* cleanup = local->getAttr<CleanupAttr>()) {
            visit_arguments(cleanup->getFunctionDecl(), {});
          }
        }
      }
      return {};
    }
    if (const auto* returned = dyn_cast<ReturnStmt>(statement)) {
      note_result(returned->getRetValue());
      return interact({function_.getCanonicalDecl()}, visit(returned->getRetValue()));
    }
    if (const auto* region = dyn_cast<CapturedStmt>(statement)) {
      return visit(region->getCapturedStmt());
    }
    note_control(*statement);
    return visit_children(*statement);
  }

  /// A node that only wraps another has its value.
  AbstractValue visit_children(const Stmt& statement) {
    AbstractValue last;
    size_t count = 0;
    for (const Stmt* child : statement.children()) {
      last = visit(child);
      ++count;
    }
    return count == 1 ? last : AbstractValue{};
  }

  void note_control(const Stmt& statement) {
    const Expr* loop_test = nullptr;
    if (const auto* branch = dyn_cast<IfStmt>(&statement);
        branch != nullptr && !branch->isConsteval()) {
      facts_.tests.push_back(branch->getCond());
    } else if (const auto* choice = dyn_cast<SwitchStmt>(&statement)) {
      const size_t first = facts_.cases.size();
      for (const SwitchCase* each = choice->getSwitchCaseList(); each != nullptr;
           each = each->getNextSwitchCase()) {
        if (const auto* label = dyn_cast<CaseStmt>(each)) {
          facts_.cases.emplace(facts_.cases.begin() + static_cast<ptrdiff_t>(first),
                               choice->getCond(), label->getLHS());
        }
      }
    } else if (const auto* label = dyn_cast<CaseStmt>(&statement)) {
      note_compared(*label->getLHS());
    } else if (const auto* counted = dyn_cast<ForStmt>(&statement)) {
      loop_test = counted->getCond();
    } else if (const auto* tested = dyn_cast<WhileStmt>(&statement)) {
      loop_test = tested->getCond();
    }
    const auto* comparison =
        loop_test == nullptr ? nullptr : dyn_cast<BinaryOperator>(loop_test->IgnoreParenImpCasts());
    if (comparison != nullptr &&
        (comparison->getOpcode() == BO_LT || comparison->getOpcode() == BO_NE)) {
      facts_.loop_limits.insert(variable_of(comparison->getRHS()));
    }
  }

  void note_result(const Expr* expression) {
    const auto* choice = expression == nullptr
                             ? nullptr
                             : dyn_cast<ConditionalOperator>(expression->IgnoreParenImpCasts());
    if (choice != nullptr) {
      note_result(choice->getTrueExpr());
      note_result(choice->getFalseExpr());
    } else if (expression != nullptr) {
      note_constant(*expression, facts_.results);
    }
  }

  /// A character is a value to compare with, and not a limit on a number.
  void note_compared(const Expr& expression) {
    note_constant(expression, isa<CharacterLiteral>(expression.IgnoreParenImpCasts())
                                  ? facts_.results
                                  : facts_.constants);
  }

  void note_constant(const Expr& expression, std::vector<int64_t>& constants) const {
    Expr::EvalResult result;
    if (!expression.isValueDependent() &&
        expression.EvaluateAsInt(result, function_.getASTContext()) &&
        result.Val.getInt().isRepresentableByInt64()) {
      constants.push_back(result.Val.getInt().getExtValue());
    }
  }

  AbstractValue visit_expression(const Expr& expression) {
    if (const auto* cast = dyn_cast<CastExpr>(&expression);
        cast != nullptr && cast->getCastKind() == CK_BitCast) {
      converted_.insert(cast->getSubExpr()->IgnoreParens());
    }
    if (const auto* reference = dyn_cast<DeclRefExpr>(&expression)) {
      if (!facts_.assigned.contains(variable_of(reference))) {
        facts_.early_uses.insert(reference);
      }
      return visit_name(*reference->getDecl());
    }
    if (const auto* member = dyn_cast<MemberExpr>(&expression)) {
      use(visit(member->getBase()), dereferenced);
      return visit_name(*member->getMemberDecl());
    }
    if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(&expression)) {
      const AbstractValue array = index(subscript->getBase(), visit(subscript->getBase()));
      interact(array.index(), visit(subscript->getIdx()));
      facts_.subscripts.insert(variable_of(subscript->getIdx()));
      facts_.elements.emplace_back(subscript->getBase(), subscript->getIdx());
      return array.element();
    }
    if (const auto* unary = dyn_cast<UnaryOperator>(&expression)) {
      return visit_unary(*unary);
    }
    if (const auto* binary = dyn_cast<BinaryOperator>(&expression)) {
      return visit_binary(*binary);
    }
    if (const auto* choice = dyn_cast<ConditionalOperator>(&expression)) {
      facts_.tests.push_back(choice->getCond());
      visit(choice->getCond());
      const AbstractValue first = visit(choice->getTrueExpr());
      return interact(first, visit(choice->getFalseExpr()));
    }
    if (const auto* call = dyn_cast<CallExpr>(&expression)) {
      return visit_call(*call);
    }
    if (const auto* construction = dyn_cast<CXXConstructExpr>(&expression)) {
      return visit_arguments(construction->getConstructor(),
                             {construction->getArgs(), construction->getNumArgs()});
    }
    if (isa<VAArgExpr>(expression)) {
      facts_.variadic_uses.push_back(&expression);
      return AbstractValue{function_.getBody()}.element();
    }
    if (const auto* list = dyn_cast<InitListExpr>(&expression)) {
      return visit_list(*list);
    }
    return visit_children(expression);
  }

  AbstractValue visit_name(const ValueDecl& decl) {
    if (const auto* variable = dyn_cast<VarDecl>(&decl)) {
      if (variable->hasGlobalStorage()) {
        facts_.globals.push_back(variable->getCanonicalDecl());
      }
      return {variable->getCanonicalDecl()};
    }
    return {dyn_cast<FieldDecl>(&decl)};
  }

  AbstractValue visit_list(const InitListExpr& list) {
    const RecordDecl* record = list.getType()->getAsRecordDecl();
    if (record == nullptr || record->isUnion() ||
        std::distance(record->field_begin(), record->field_end()) != list.getNumInits()) {
      return visit_children(list);
    }
    for (const FieldDecl* field : record->fields()) {
      interact({field}, visit(list.getInit(field->getFieldIndex())));
    }
    return {};
  }

  void note_counter(const AbstractValue& term) {
    if (term.decl != nullptr) {
      facts_.counters.push_back(term);
    }
  }
  AbstractValue stepped(const Expr* target, const AbstractValue& term) {
    if (is_pointer(target)) {
      index(target, term);
    }
    note_counter(is_pointer(target) ? term.index() : term);
    return term;
  }

  AbstractValue visit_unary(const UnaryOperator& unary) {
    const AbstractValue operand = visit(unary.getSubExpr());
    if (unary.isIncrementDecrementOp() || unary.getOpcode() == UO_AddrOf) {
      facts_.assigned.insert(variable_of(unary.getSubExpr()));
    }
    if (unary.getOpcode() == UO_AddrOf) {
      const AbstractValue address{&unary};
      interact(address.element(), operand);
      return address;
    }
    if (unary.getOpcode() == UO_Deref) {
      return use(operand, dereferenced).element();
    }
    return unary.isIncrementDecrementOp() ? stepped(unary.getSubExpr(), operand)
           : unary.getOpcode() == UO_LNot ? AbstractValue{}
                                          : operand;
  }

  /// `a = a + 1`.
  [[nodiscard]] bool is_a_step(const BinaryOperator& binary) const {
    const auto* sum = dyn_cast<BinaryOperator>(binary.getRHS()->IgnoreParenCasts());
    if (binary.getOpcode() != BO_Assign || sum == nullptr || !sum->isAdditiveOp()) {
      return false;
    }
    const auto is_step = [&](const Expr* same, const Expr* constant) {
      return Expr::isSameComparisonOperand(binary.getLHS(), same->IgnoreParenCasts()) &&
             !constant->isValueDependent() &&
             constant->isIntegerConstantExpr(function_.getASTContext());
    };
    return is_step(sum->getLHS(), sum->getRHS()) ||
           (sum->getOpcode() == BO_Add && is_step(sum->getRHS(), sum->getLHS()));
  }

  void note_arithmetic_uses(const BinaryOperator& binary, const AbstractValue& left,
                            const AbstractValue& right) {
    const BinaryOperatorKind kind =
        binary.isCompoundAssignmentOp()
            ? BinaryOperator::getOpForCompoundAssignment(binary.getOpcode())
            : binary.getOpcode();
    std::vector<int64_t> step;
    if (BinaryOperator::isAdditiveOp(kind)) {
      note_constant(*binary.getRHS(), step);
    }
    for (const AbstractValue& operand : {left, right}) {
      if (BinaryOperator::isBitwiseOp(kind) || BinaryOperator::isShiftOp(kind)) {
        use(operand, masked);
      } else if (BinaryOperator::isMultiplicativeOp(kind) || (!step.empty() && step[0] > 1)) {
        use(operand, scaled);
      }
    }
  }

  AbstractValue visit_binary(const BinaryOperator& binary) {
    AbstractValue left = visit(binary.getLHS());
    const AbstractValue right = visit(binary.getRHS());
    const BinaryOperatorKind kind = binary.getOpcode();
    if (binary.isAssignmentOp()) {
      facts_.assigned.insert(variable_of(binary.getLHS()));
      note_result(kind == BO_Assign ? binary.getRHS() : nullptr);
    }
    note_arithmetic_uses(binary, left, right);
    if (binary.isComparisonOp()) {
      note_compared(*binary.getLHS());
      note_compared(*binary.getRHS());
      interact(left, right);
      return {};
    }
    if (binary.isLogicalOp() || binary.isCommaOp()) {
      return binary.isCommaOp() ? right : AbstractValue{};
    }
    if (binary.isShiftOp() || binary.isShiftAssignOp()) {
      return left.decl != nullptr ? left : right;
    }
    const bool steps = kind == BO_AddAssign || kind == BO_SubAssign;
    if ((steps && right.decl == nullptr) || is_a_step(binary)) {
      return stepped(binary.getLHS(), left);
    }
    if (binary.isAdditiveOp() && stays_at_object(binary)) {
      return left;
    }
    if ((binary.isAdditiveOp() || steps) && is_pointer(binary.getLHS())) {
      index(binary.getLHS(), left);
      interact(is_pointer(binary.getRHS()) ? left : left.index(), right);
      return is_pointer(binary.getRHS()) ? left.index() : left;
    }
    return interact(left, right);
  }

  [[nodiscard]] const FunctionDecl* users_definition(const FunctionDecl* callee) const {
    const FunctionDecl* definition = callee == nullptr ? nullptr : callee->getDefinition();
    return definition != nullptr && definition->getBody() != nullptr &&
                   is_user_code(*definition, settings_)
               ? definition
               : nullptr;
  }

  AbstractValue visit_call(const CallExpr& call) {
    const FunctionDecl* callee = call.getDirectCallee();
    ArrayRef<const Expr*> arguments(call.getArgs(), call.getNumArgs());
    const Expr* object = nullptr;
    if (const auto* member = dyn_cast<CXXMemberCallExpr>(&call);
        member != nullptr && callee != nullptr) {
      object = member->getImplicitObjectArgument();
    } else if (isa<CXXOperatorCallExpr>(call) && isa_and_nonnull<CXXMethodDecl>(callee)) {
      object = arguments.front();
      arguments = arguments.drop_front();
    } else {
      visit(call.getCallee());
    }
    const AbstractValue owner = visit(object);
    if (object != nullptr && callee->getOverloadedOperator() == OO_Subscript &&
        arguments.size() == 1) {
      facts_.elements.emplace_back(object, arguments[0]);
    }
    if (object != nullptr && users_definition(callee) == nullptr) {
      return visit_container_call(callee->getNameAsString(), owner, arguments);
    }
    return visit_arguments(callee, arguments);
  }

  /// A method whose body is not visible is assumed to act like those of the standard containers.
  AbstractValue visit_container_call(const std::string& name, const AbstractValue& owner,
                                     ArrayRef<const Expr*> arguments) {
    const bool whole = is_one_of(name, "operator= operator+= operator-= swap load store fetch_add "
                                       "fetch_sub get data c_str begin end cbegin cend append");
    const bool takes_index = is_one_of(name, "operator[] at resize reserve substr");
    for (const Expr* argument : arguments) {
      interact(whole ? owner : takes_index ? owner.index() : owner.element(), visit(argument));
    }
    if (is_one_of(name, "push_back emplace_back push_front push emplace pop_back pop_front pop")) {
      note_counter(owner.index());
    }
    if (is_one_of(name, "operator++ operator+ operator[]")) {
      use(owner, indexed);
    }
    if (is_one_of(name, "size length capacity")) {
      return owner.index();
    }
    return whole || name == "substr" ? owner : name == "empty" ? AbstractValue{} : owner.element();
  }

  AbstractValue visit_arguments(const FunctionDecl* callee, ArrayRef<const Expr*> arguments) {
    if (const FunctionDecl* definition = users_definition(callee);
        definition != nullptr && !definition->isImplicit()) {
      facts_.callees.push_back(definition);
      for (size_t i = 0; i < arguments.size(); ++i) {
        interact({i < definition->getNumParams() ? definition->getParamDecl(i) : nullptr},
                 visit(arguments[i]));
      }
      return {definition->getCanonicalDecl()};
    }
    // The arguments of a function without a visible body may interact in it, as memcpy's pointers
    // and max's numbers do.
    const bool related = callee != nullptr && !callee->isVariadic();
    AbstractValue pointers;
    AbstractValue values;
    for (const Expr* argument : arguments) {
      const AbstractValue term = visit(argument);
      AbstractValue& sort = is_pointer(argument) ? pointers : values;
      sort = related ? interact(sort, term) : AbstractValue{};
      use(term, passed_on);
    }
    if (!related) {
      return {};
    }
    if (pointers.decl == nullptr) {
      return values;
    }
    interact(pointers.index(), values);
    return callee->getReturnType()->isIntegerType() ? pointers.index() : pointers;
  }

  const FunctionDecl& function_;
  const Settings& settings_;
  BodyFacts facts_;
  std::set<const Expr*> converted_; ///< the pointers that are cast to another type
};

} // namespace

BodyFacts facts_of(const FunctionDecl& function, const Settings& settings) {
  return FactFinder(function, settings).find();
}

} // namespace tacit::instrumenter
