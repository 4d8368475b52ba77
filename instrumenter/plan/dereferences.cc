// The body is walked in execution order. A dereference is certain if no branch or early exit comes
// before it, and then a null pointer could only crash. A dereference on some paths counts if the
// function never tests that pointer, directly or through a call in a condition.
#include "instrumenter/plan/dereferences.h"

#include "instrumenter/plan/assertions.h"
#include "instrumenter/plan/translator.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

namespace tacit::instrumenter {

using namespace clang;

namespace {

constexpr int max_callee_depth = 3;
constexpr size_t max_required_pointers = 12;

bool is_declared_non_null(const FunctionDecl& callee, unsigned parameter) {
  return callee.getParamDecl(parameter)->hasAttr<NonNullAttr>() ||
         llvm::any_of(callee.specific_attrs<NonNullAttr>(),
                      [&](const NonNullAttr* each) { return each->isNonNull(parameter); });
}

/// memcpy(NULL, p, 0) is wrong, but does no harm.
bool may_take_a_length(const FunctionDecl& callee) {
  return llvm::any_of(callee.parameters(),
                      [](const ParmVarDecl* each) { return each->getType()->isIntegerType(); });
}

} // namespace

class DereferenceFinder::Walker {
public:
  Walker(DereferenceFinder& finder, const FunctionDecl& function, int depth)
      : finder_(finder), function_(function), facts_(finder.facts_of_(function)),
        translator_(function, facts_), depth_(depth) {}

  Pointers find() {
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&function_)) {
      for (const CXXCtorInitializer* initializer : constructor->inits()) {
        visit(initializer->getInit());
      }
    }
    visit(function_.getBody());
    std::erase_if(followed_,
                  [&](const auto& each) { return !each.second && tested_.contains(each.first); });
    return followed_;
  }

private:
  void visit(const Stmt* statement) {
    if (statement == nullptr ||
        isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, LambdaExpr>(statement) ||
        is_assertion(*statement, function_.getASTContext())) {
      return;
    }
    const auto* binary = dyn_cast<BinaryOperator>(statement);
    if (const auto* branch = dyn_cast<IfStmt>(statement)) {
      visit(branch->getInit());
      visit(branch->getConditionVariableDeclStmt());
      visit_choice(branch->getCond(), {branch->getThen(), branch->getElse()});
    } else if (const auto* choice = dyn_cast<AbstractConditionalOperator>(statement)) {
      visit_choice(choice->getCond(), {choice->getTrueExpr(), choice->getFalseExpr()});
    } else if (binary != nullptr && binary->isLogicalOp()) {
      note_test(binary->getRHS());
      visit_choice(binary->getLHS(), {binary->getRHS()});
    } else if (const auto* tested = dyn_cast<WhileStmt>(statement)) {
      visit_choice(tested->getCond(), {tested->getBody()});
    } else if (const auto* counted = dyn_cast<ForStmt>(statement)) {
      visit(counted->getInit());
      visit_choice(counted->getCond(), {counted->getBody(), counted->getInc()});
    } else if (const auto* cases = dyn_cast<SwitchStmt>(statement)) {
      visit_choice(cases->getCond(), {cases->getBody()});
    } else if (isa<CXXForRangeStmt, CXXCatchStmt>(statement)) {
      visit_choice(nullptr, SmallVector<const Stmt*>(statement->children()));
    } else {
      llvm::for_each(statement->children(), [this](const Stmt* child) { visit(child); });
      note(*statement);
    }
  }

  void visit_choice(const Expr* test, ArrayRef<const Stmt*> branches) {
    note_test(test);
    visit(test);
    ++branches_;
    llvm::for_each(branches, [this](const Stmt* each) { visit(each); });
    --branches_;
  }

  void note(const Stmt& statement) {
    const auto* unary = dyn_cast<UnaryOperator>(&statement);
    const auto* binary = dyn_cast<BinaryOperator>(&statement);
    if (const auto* member = dyn_cast<MemberExpr>(&statement); member != nullptr) {
      follow(member->isArrow() ? member->getBase() : nullptr);
    } else if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(&statement)) {
      follow(subscript->getBase());
    } else if (unary != nullptr && unary->getOpcode() == UO_Deref) {
      follow(unary->getSubExpr());
    } else if (unary != nullptr && unary->getOpcode() == UO_LNot) {
      note_test(unary->getSubExpr());
    } else if (binary != nullptr && binary->isEqualityOp()) {
      note_comparison(binary->getLHS(), binary->getRHS());
      note_comparison(binary->getRHS(), binary->getLHS());
    } else if (binary != nullptr && binary->getOpcode() == BO_Assign) {
      assigned_.insert(translator_.translate(binary->getLHS()).value_or(""));
    } else if (const auto* call = dyn_cast<CallExpr>(&statement)) {
      note_call(*call);
    }
    may_have_left_ = may_have_left_ || isa<ReturnStmt, GotoStmt, IndirectGotoStmt, BreakStmt,
                                           ContinueStmt, CXXThrowExpr, CoreturnStmt>(statement);
  }

  void note_comparison(const Expr* pointer, const Expr* other) {
    if (other->IgnoreParenCasts()->isNullPointerConstant(
            function_.getASTContext(), Expr::NPC_ValueDependentIsNotNull) != Expr::NPCK_NotNull) {
      note_test(pointer);
    }
  }

  void note_test(const Expr* test) {
    if (test == nullptr) {
      return;
    }
    tested_.insert(translator_.translate(test).value_or(""));
    if (const auto* call = dyn_cast<CallExpr>(test->IgnoreParenCasts())) {
      llvm::for_each(call->arguments(), [this](const Expr* each) { note_test(each); });
    }
  }

  void note_call(const CallExpr& call) {
    const FunctionDecl* callee = call.getDirectCallee();
    if (callee != nullptr && !isa<CXXOperatorCallExpr>(call)) {
      const FunctionDecl* body = depth_ > 0 ? finder_.effects_.visible(callee, function_) : nullptr;
      const Pointers inner = body == nullptr ? Pointers() : finder_.followed_by(*body, depth_ - 1);
      for (unsigned i = 0; i < std::min(call.getNumArgs(), callee->getNumParams()); ++i) {
        const auto use = body == nullptr || i >= body->getNumParams()
                             ? inner.end()
                             : inner.find(body->getParamDecl(i)->getNameAsString());
        if (use != inner.end() || is_declared_non_null(*callee, i)) {
          follow(call.getArg(i), use != inner.end() ? use->second : !may_take_a_length(*callee));
        }
      }
    }
    has_called_ = true;
    may_have_left_ = may_have_left_ || (callee != nullptr && callee->isNoReturn());
  }

  void follow(const Expr* pointer, bool is_certain = true) {
    pointer = pointer == nullptr ? nullptr : pointer->IgnoreParenCasts();
    if (const auto* step = dyn_cast_or_null<UnaryOperator>(pointer);
        step != nullptr && step->isIncrementDecrementOp()) {
      pointer = step->getSubExpr()->IgnoreParenCasts();
    }
    const Text name = pointer != nullptr && pointer->getType()->isPointerType()
                          ? translator_.translate(pointer)
                          : std::nullopt;
    if (!name || assigned_.contains(*name)) {
      return;
    }
    const bool is_a_parameter = llvm::any_of(
        function_.parameters(), [&](const ParmVarDecl* each) { return each->getName() == *name; });
    // A callee may have set a field.
    followed_[*name] |=
        is_certain && branches_ == 0 && !may_have_left_ && (is_a_parameter || !has_called_);
  }

  DereferenceFinder& finder_;
  const FunctionDecl& function_;
  const BodyFacts& facts_;
  Translator translator_;
  int depth_;
  Pointers followed_;
  std::set<std::string> tested_;
  std::set<std::string> assigned_;
  int branches_ = 0; ///< how many branches the walk is inside
  bool may_have_left_ = false;
  bool has_called_ = false;
};

const DereferenceFinder::Pointers& DereferenceFinder::followed_by(const FunctionDecl& function,
                                                                  int depth) {
  const auto known = known_.find({&function, depth});
  return known != known_.end() ? known->second
                               : known_[{&function, depth}] = Walker(*this, function, depth).find();
}

void DereferenceFinder::list(const FunctionDecl& function, trace::Footprint& footprint) {
  for (const auto& [pointer, is_certain] : followed_by(function, max_callee_depth)) {
    std::vector<std::string>& list = is_certain ? footprint.needs : footprint.assumptions;
    // An address is never null, and which elements are null depends on the data.
    if (list.size() < max_required_pointers && !pointer.starts_with("(&") &&
        !pointer.ends_with(']')) {
      list.push_back(pointer + " != NULL");
    }
  }
}

} // namespace tacit::instrumenter
