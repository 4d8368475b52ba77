// Each body is walked while tracking the known values of its objects' fields: from the case of a
// switch, from the conditions that lead to the place, and from constants stored in the same block.
// Among the fields that are known where a union is used, its tag is the one that tells the most
// members apart.
#include "instrumenter/plan/union_tags.h"

#include "base/among.h"
#include "instrumenter/plan/outline.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

namespace tacit::instrumenter {
namespace {

using namespace clang;

/// The declarations that lead to an object, such as those of `node` and `parent` in `node->parent`.
using ObjectName = std::vector<const ValueDecl*>;
/// The values that some fields may have. Each field is the last part of its name.
using KnownFields = std::map<ObjectName, std::set<int64_t>>;

/// The field that a getter returns, of its only parameter or of `this`.
const FieldDecl* field_returned_by(const FunctionDecl* function) {
  const auto* body =
      dyn_cast_or_null<CompoundStmt>(function == nullptr ? nullptr : function->getBody());
  if (body == nullptr || body->body_empty() || function->getNumParams() > 1) {
    return nullptr;
  }
  const FieldDecl* found = nullptr;
  const std::function<void(const Stmt*)> find = [&](const Stmt* statement) {
    const auto* result = dyn_cast_or_null<ReturnStmt>(statement);
    const Expr* value = result == nullptr ? nullptr : result->getRetValue();
    if (const auto* member =
            value == nullptr ? nullptr : dyn_cast<MemberExpr>(value->IgnoreParenCasts());
        member != nullptr && isa<DeclRefExpr, CXXThisExpr>(member->getBase()->IgnoreParenCasts())) {
      found = dyn_cast<FieldDecl>(member->getMemberDecl());
    } else if (statement != nullptr && !isa<Expr>(statement)) {
      llvm::for_each(statement->children(), find);
    }
  };
  find(body);
  return found;
}

/// Empty unless it is a variable, `this`, or a field of one of those.
ObjectName object_name_of(const Expr* expression) {
  expression = expression->IgnoreParenCasts();
  const auto within = [](const Expr* object, const ValueDecl* field) {
    ObjectName name = field == nullptr ? ObjectName() : object_name_of(object);
    name.insert(name.end(), name.empty() ? 0 : 1, field);
    return name;
  };
  if (const auto* reference = dyn_cast<DeclRefExpr>(expression)) {
    return {reference->getDecl()};
  }
  if (const auto* member = dyn_cast<MemberExpr>(expression)) {
    return within(member->getBase(), member->getMemberDecl());
  }
  if (const auto* method = dyn_cast<CXXMemberCallExpr>(expression)) {
    return within(method->getImplicitObjectArgument(),
                  method->getNumArgs() == 0 ? field_returned_by(method->getDirectCallee())
                                            : nullptr);
  }
  if (const auto* call = dyn_cast<CallExpr>(expression);
      call != nullptr && call->getNumArgs() == 1) {
    return within(call->getArg(0), field_returned_by(call->getDirectCallee()));
  }
  if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(expression)) {
    return object_name_of(subscript->getBase());
  }
  if (const auto* unary = dyn_cast<UnaryOperator>(expression);
      unary != nullptr && base::is_among(unary->getOpcode(), {UO_Deref, UO_AddrOf})) {
    return object_name_of(unary->getSubExpr());
  }
  return isa<CXXThisExpr>(expression) ? ObjectName{nullptr} : ObjectName();
}

/// Whether control never goes on from its end.
bool jumps_away(const Stmt* statement) {
  if (const auto* block = dyn_cast<CompoundStmt>(statement)) {
    return !block->body_empty() && jumps_away(block->body_back());
  }
  const auto* expression = dyn_cast<Expr>(statement);
  return isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt>(statement) ||
         (expression != nullptr && isa<CXXThrowExpr>(expression->IgnoreImplicit()));
}

KnownFields overlaid(KnownFields known, const KnownFields& newer) {
  for (const auto& [name, values] : newer) {
    known[name] = values;
  }
  return known;
}

KnownFields either_of(KnownFields a, const KnownFields& b) {
  std::erase_if(a, [&](const auto& each) { return !b.contains(each.first); });
  for (auto& [name, values] : a) {
    values.insert(b.at(name).begin(), b.at(name).end());
  }
  return a;
}

} // namespace

class UnionTags::Finder {
public:
  Finder(const ASTContext& context, TagUses& tag_uses) : context_(context), tag_uses_(tag_uses) {}

  void visit(const Stmt* statement, const KnownFields& known) {
    if (statement == nullptr) {
      return;
    }
    if (const auto* block = dyn_cast<CompoundStmt>(statement)) {
      visit_block(*block, known, nullptr);
    } else if (const auto* choice = dyn_cast<SwitchStmt>(statement);
               choice != nullptr && isa<CompoundStmt>(choice->getBody())) {
      visit(choice->getCond(), known);
      visit_block(*cast<CompoundStmt>(choice->getBody()), known, choice->getCond());
    } else if (const auto* branch = dyn_cast<IfStmt>(statement);
               branch != nullptr && branch->getCond() != nullptr) {
      visit_branches(*branch->getCond(), branch->getThen(), branch->getElse(), known);
    } else if (const auto* selection = dyn_cast<ConditionalOperator>(statement)) {
      visit_branches(*selection->getCond(), selection->getTrueExpr(), selection->getFalseExpr(),
                     known);
    } else if (const auto* logic = dyn_cast<BinaryOperator>(statement);
               logic != nullptr && logic->isLogicalOp()) {
      const bool is_and = logic->getOpcode() == BO_LAnd;
      visit_branches(*logic->getLHS(), is_and ? logic->getRHS() : nullptr,
                     is_and ? nullptr : logic->getRHS(), known);
    } else {
      note_member(dyn_cast<MemberExpr>(statement), known);
      llvm::for_each(statement->children(), [&](const Stmt* child) { visit(child, known); });
    }
  }

private:
  [[nodiscard]] KnownFields as_equal(const Expr* field, const Expr* constant) const {
    const ObjectName name = object_name_of(field);
    Expr::EvalResult result;
    if (name.size() < 2 || constant->isValueDependent() ||
        !constant->EvaluateAsInt(result, context_) ||
        !result.Val.getInt().isRepresentableByInt64()) {
      return {};
    }
    return {{name, {result.Val.getInt().getExtValue()}}};
  }

  [[nodiscard]] KnownFields known_if(const Expr& condition, bool truth) const {
    const Expr* plain = condition.IgnoreParenImpCasts();
    if (const auto* unary = dyn_cast<UnaryOperator>(plain);
        unary != nullptr && unary->getOpcode() == UO_LNot) {
      return known_if(*unary->getSubExpr(), !truth);
    }
    const auto* binary = dyn_cast<BinaryOperator>(plain);
    if (binary == nullptr) {
      const ObjectName name = object_name_of(plain);
      return name.size() >= 2 && name.back()->getType()->isBooleanType()
                 ? KnownFields{{name, {truth ? 1 : 0}}}
                 : KnownFields();
    }
    if (binary->isLogicalOp()) {
      const KnownFields left = known_if(*binary->getLHS(), truth);
      const KnownFields right = known_if(*binary->getRHS(), truth);
      return (binary->getOpcode() == BO_LAnd) == truth ? overlaid(left, right)
                                                       : either_of(left, right);
    }
    return binary->getOpcode() == (truth ? BO_EQ : BO_NE)
               ? overlaid(as_equal(binary->getLHS(), binary->getRHS()),
                          as_equal(binary->getRHS(), binary->getLHS()))
               : KnownFields();
  }

  void visit_branches(const Expr& condition, const Stmt* then, const Stmt* otherwise,
                      const KnownFields& known) {
    visit(&condition, known);
    visit(then, overlaid(known, known_if(condition, true)));
    visit(otherwise, overlaid(known, known_if(condition, false)));
  }

  /// What a statement leaves known to those after it.
  [[nodiscard]] KnownFields known_after(const Stmt& statement) const {
    if (const auto* branch = dyn_cast<IfStmt>(&statement);
        branch != nullptr && branch->getCond() != nullptr && jumps_away(branch->getThen())) {
      return known_if(*branch->getCond(), false);
    }
    const auto* store = dyn_cast<BinaryOperator>(&statement);
    return store != nullptr && store->getOpcode() == BO_Assign
               ? as_equal(store->getLHS(), store->getRHS())
               : KnownFields();
  }

  /// `tested` is what a switch tests, if the block is its body.
  void visit_block(const CompoundStmt& block, const KnownFields& outer, const Expr* tested) {
    KnownFields known = outer;
    bool is_reached_from_above = tested == nullptr;
    for (const Stmt* statement : block.body()) {
      while (const auto* label = dyn_cast<SwitchCase>(statement)) {
        const auto* one = tested == nullptr ? nullptr : dyn_cast<CaseStmt>(label);
        const KnownFields in_case =
            one == nullptr ? outer : overlaid(outer, as_equal(tested, one->getLHS()));
        known = std::exchange(is_reached_from_above, true) ? either_of(known, in_case) : in_case;
        statement = label->getSubStmt();
      }
      visit(statement, known);
      known = overlaid(std::move(known), known_after(*statement));
      is_reached_from_above = !jumps_away(statement);
    }
  }

  void note_member(const MemberExpr* use, const KnownFields& known) {
    const auto* member = use == nullptr ? nullptr : dyn_cast<FieldDecl>(use->getMemberDecl());
    if (member == nullptr || !member->getParent()->isUnion()) {
      return;
    }
    const ObjectName place = object_name_of(use->getBase());
    const auto* holder = place.size() < 2 ? nullptr : dyn_cast<FieldDecl>(place.back());
    for (const auto& [name, values] : known) {
      const auto* tag = dyn_cast<FieldDecl>(name.back());
      if (holder != nullptr && tag != nullptr && tag->getParent() == holder->getParent() &&
          !tag->isBitField() &&
          std::equal(name.begin(), name.end() - 1, place.begin(), place.end() - 1)) {
        tag_uses_[holder][tag][member].insert(values.begin(), values.end());
      }
    }
  }

  const ASTContext& context_;
  TagUses& tag_uses_;
};

std::optional<UnionTag> UnionTags::tag_of(const FieldDecl& holder, const FieldDecl& member) {
  if (!tag_uses_) {
    ASTContext& context = holder.getASTContext();
    Finder finder(context, tag_uses_.emplace());
    for_each_function(*context.getTranslationUnitDecl(), settings_,
                      [&](FunctionDecl& function) { finder.visit(function.getBody(), {}); });
  }
  // A field that tells no two members apart may be known there by chance, unless it is an enum.
  std::pair<size_t, bool> best{1, false};
  std::optional<UnionTag> found;
  for (const FieldDecl* tag : holder.getParent()->fields()) {
    auto& members = (*tag_uses_)[&holder][tag];
    std::set<std::set<int64_t>> cases;
    for (const auto& [each, values] : members) {
      cases.insert(values);
    }
    if (const std::pair merit(cases.size(), tag->getType()->isEnumeralType()); merit > best) {
      best = merit;
      found =
          members.contains(&member) ? std::optional(UnionTag{tag, members[&member]}) : std::nullopt;
    }
  }
  return found;
}

} // namespace tacit::instrumenter
