#include "instrumenter/plan/guarded_fields.h"

#include <clang/AST/Expr.h>

namespace tacit::instrumenter {

using namespace clang;

namespace {

/// The integer field that a sum begins with.
const MemberExpr* leading_field(const Expr* sum) {
  sum = sum->IgnoreParenCasts();
  if (const auto* binary = dyn_cast<BinaryOperator>(sum)) {
    return binary->isAdditiveOp() ? leading_field(binary->getLHS()) : nullptr;
  }
  return sum->getType()->isIntegerType() ? dyn_cast<MemberExpr>(sum) : nullptr;
}

void add_guarded_fields(const Expr* test, GuardedFields& fields) {
  const auto* binary = dyn_cast<BinaryOperator>(test->IgnoreParenCasts());
  if (binary != nullptr && binary->isLogicalOp()) {
    add_guarded_fields(binary->getLHS(), fields);
    add_guarded_fields(binary->getRHS(), fields);
  } else if (binary != nullptr && binary->isComparisonOp()) {
    const MemberExpr* left = leading_field(binary->getLHS());
    const MemberExpr* right = leading_field(binary->getRHS());
    if (left != nullptr && right != nullptr && left->getMemberDecl() != right->getMemberDecl() &&
        left->getMemberDecl()->getDeclContext() == right->getMemberDecl()->getDeclContext()) {
      fields.insert({left->getMemberDecl(), right->getMemberDecl()});
    }
  }
}

} // namespace

GuardedFields guarded_fields_in(std::span<const BodyFacts* const> facts) {
  GuardedFields fields;
  for (const BodyFacts* each : facts) {
    for (const Expr* test : each->tests) {
      add_guarded_fields(test, fields);
    }
  }
  return fields;
}

void keep_guarded_fields(const GuardedFields& fields, std::vector<Reading>& readings) {
  for (Reading& reading : readings) {
    if (reading.variable && fields.contains(reading.decl) && !reading.variable->is_sequence()) {
      trace::Variable& field = *reading.variable;
      // `ctx->n`, or a method's `n`.
      const size_t own_steps = field.origin == trace::Origin::member ? 0 : 1;
      field.is_spare = field.is_spare && field.path.steps().size() > own_steps;
    }
  }
}

} // namespace tacit::instrumenter
