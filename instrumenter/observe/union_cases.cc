// A tag's value is known under a `case`, under a test for equality, and after an `if` that leaves
// for any other value. A member that is used there goes with that value, and so does one that is
// assigned beside the tag.
#include "instrumenter/observe/union_cases.h"

#include "abi/observation_log.h"
#include "instrumenter/observe/type_table.h"
#include "instrumenter/plan/lengths.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace tacit::instrumenter {
namespace {

using namespace clang;

struct KnownTag {
  const MemberExpr* tag;
  uint64_t value;
};
/// Several for one tag say that it has one of those values.
using KnownTags = llvm::SmallVector<KnownTag, 2>;

const MemberExpr* as_field(const Expr* expression) {
  const auto* member = dyn_cast<MemberExpr>(expression->IgnoreParenCasts());
  return member != nullptr && isa<FieldDecl>(member->getMemberDecl()) ? member : nullptr;
}

const FieldDecl& field_of(const MemberExpr& member) {
  return *cast<FieldDecl>(member.getMemberDecl());
}

bool always_leaves(const Stmt* statement) {
  const auto* block = dyn_cast<CompoundStmt>(statement);
  return block != nullptr && !block->body_empty()
             ? always_leaves(block->body_back())
             : isa<ReturnStmt, GotoStmt, BreakStmt, ContinueStmt>(statement);
}

class CaseFinder {
public:
  CaseFinder(const ASTContext& context, std::set<abi::UnionCase>& cases)
      : context_(context), cases_(cases) {}

  void visit(const Stmt* statement, const KnownTags& known) {
    if (statement == nullptr) {
      return;
    }
    if (const auto* branch = dyn_cast<IfStmt>(statement)) {
      visit_branch(branch->getCond(), branch->getThen(), branch->getElse(), known);
    } else if (const auto* choice = dyn_cast<ConditionalOperator>(statement)) {
      visit_branch(choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr(), known);
    } else if (const auto* cases = dyn_cast<SwitchStmt>(statement)) {
      visit_switch(*cases, known);
    } else if (const auto* block = dyn_cast<CompoundStmt>(statement)) {
      visit_block(*block, known);
    } else {
      add_use(dyn_cast<MemberExpr>(statement), known);
      for (const Stmt* child : statement->children()) {
        visit(child, known);
      }
    }
  }

private:
  [[nodiscard]] bool are_siblings(const MemberExpr& one, const MemberExpr& other) const {
    const auto object_of = [this](const MemberExpr& member) {
      llvm::FoldingSetNodeID id;
      member.getBase()->IgnoreParenImpCasts()->Profile(id, context_, /*Canonical=*/true);
      return id;
    };
    return field_of(one).getParent() == field_of(other).getParent() &&
           object_of(one) == object_of(other);
  }

  /// Nothing unless the first is a field beside a union, and looks like its tag.
  [[nodiscard]] KnownTags equate(const Expr* place, const Expr* constant) const {
    const MemberExpr* tag = as_field(place);
    const auto is_union = [](const FieldDecl* each) { return each->getType()->isUnionType(); };
    Expr::EvalResult value;
    if (tag == nullptr || llvm::none_of(field_of(*tag).getParent()->fields(), is_union) ||
        constant->isValueDependent() || !constant->EvaluateAsInt(value, context_)) {
      return {};
    }
    const auto* named = dyn_cast<DeclRefExpr>(constant->IgnoreParenCasts());
    const bool is_tag = tag->getType()->isEnumeralType() ||
                        (named != nullptr && isa<EnumConstantDecl>(named->getDecl())) ||
                        has_word(field_of(*tag).getName(), "tag type kind");
    const std::optional<int64_t> number = value.Val.getInt().tryExtValue();
    return is_tag && number ? KnownTags{{tag, static_cast<uint64_t>(*number)}} : KnownTags();
  }

  /// What the condition says if it comes out as `outcome`.
  [[nodiscard]] KnownTags implied_by(const Expr* condition, bool outcome) const {
    const auto* binary =
        condition == nullptr ? nullptr : dyn_cast<BinaryOperator>(condition->IgnoreParenImpCasts());
    KnownTags tags;
    if (binary != nullptr && binary->getOpcode() == (outcome ? BO_EQ : BO_NE)) {
      tags = equate(binary->getLHS(), binary->getRHS());
      tags.append(equate(binary->getRHS(), binary->getLHS()));
    } else if (binary != nullptr && binary->getOpcode() == (outcome ? BO_LAnd : BO_LOr)) {
      tags = implied_by(binary->getLHS(), outcome);
      tags.append(implied_by(binary->getRHS(), outcome));
    }
    return tags;
  }

  [[nodiscard]] KnownTags narrowed(KnownTags known, const KnownTags& newer) const {
    llvm::erase_if(known, [&](const KnownTag& old) {
      return llvm::any_of(newer,
                          [&](const KnownTag& each) { return are_siblings(*old.tag, *each.tag); });
    });
    known.append(newer);
    return known;
  }

  void visit_branch(const Expr* condition, const Stmt* if_true, const Stmt* if_false,
                    const KnownTags& known) {
    visit(condition, known);
    visit(if_true, narrowed(known, implied_by(condition, true)));
    visit(if_false, narrowed(known, implied_by(condition, false)));
  }

  void visit_switch(const SwitchStmt& choice, const KnownTags& known) {
    KnownTags here = known;
    for (const Stmt* statement : choice.getBody()->children()) {
      KnownTags labels;
      while (const auto* label = dyn_cast_or_null<SwitchCase>(statement)) {
        const auto* with_value = dyn_cast<CaseStmt>(label);
        labels.append(with_value != nullptr ? equate(choice.getCond(), with_value->getLHS())
                                            : KnownTags());
        here = narrowed(known, labels);
        statement = label->getSubStmt();
      }
      visit(statement, here);
    }
  }

  void visit_block(const CompoundStmt& block, KnownTags known) {
    KnownTags assigned;
    llvm::SmallVector<const Expr*> targets;
    for (const Stmt* statement : block.body()) {
      const auto* store = dyn_cast<BinaryOperator>(statement);
      if (store != nullptr && store->getOpcode() == BO_Assign) {
        assigned.append(equate(store->getLHS(), store->getRHS()));
        targets.push_back(store->getLHS());
        visit(store->getRHS(), known);
        continue;
      }
      visit(statement, known);
      if (const auto* guard = dyn_cast<IfStmt>(statement);
          guard != nullptr && always_leaves(guard->getThen())) {
        known = narrowed(known, implied_by(guard->getCond(), false));
      }
    }
    known = narrowed(known, assigned);
    for (const Expr* target : targets) {
      visit(target, known);
    }
  }

  void add_use(const MemberExpr* member, const KnownTags& known) {
    const MemberExpr* holder = member == nullptr || known.empty() || as_field(member) == nullptr
                                   ? nullptr
                                   : as_field(member->getBase());
    if (holder == nullptr || !holder->getType()->isUnionType()) {
      return;
    }
    const auto name_of = [](const MemberExpr* each) {
      return abi::name_of(name_of_field(field_of(*each)));
    };
    for (const auto& [tag, value] : known) {
      if (are_siblings(*tag, *holder)) {
        cases_.insert({name_of(holder), name_of(tag), value, name_of(member)});
      }
    }
  }

  const ASTContext& context_;
  std::set<abi::UnionCase>& cases_;
};

} // namespace

void add_union_cases(const FunctionDecl& function, std::set<abi::UnionCase>& cases) {
  CaseFinder(function.getASTContext(), cases).visit(function.getBody(), {});
}

} // namespace tacit::instrumenter
