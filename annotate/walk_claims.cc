#include "annotate/walk_claims.h"

#include "annotate/claim.h"
#include "spec/expr/binder.h"
#include "spec/match/walks.h"
#include "trace/model/measures.h"

namespace tacit::annotate {

using namespace spec;
using namespace trace;

namespace {

/// An assert tests each pointer that it reads through, so a premise need not.
Expr without_null_tests(const Expr& claim, const Point& point) {
  if (claim->op != Op::implies) {
    return claim;
  }
  const Expr& body = claim->operands[1];
  std::vector<Expr> premises = conjuncts(claim->operands[0]);
  std::erase_if(premises, [&](const Expr& premise) {
    return says_non_null(premise) && std::ranges::any_of(columns_of(body), [&](size_t column) {
             return point.variables[column].parent == premise->operands[0]->path;
           });
  });
  return premises.empty() ? body : make(Op::implies, {conjunction(premises), body});
}

} // namespace

std::vector<WalkClaim> claims_of_walk(const Expr& line, const ObjectUse& object,
                                      const Point& entry) {
  const auto rename = [&](Node& variable) {
    const Path field = variable.path.below(self_prefix()).value_or(variable.path);
    variable.path = field.is(self_root) ? object.address : field.within(object.prefix);
  };
  std::vector<WalkClaim> claims;
  for (const Expr& claim : needs_walk(line) ? separate_claims(line) : std::vector<Expr>()) {
    if (has_node(claim, [](const Node& each) { return measure_in(each.path).has_value(); })) {
      claims.push_back(
          {claim, "it takes a walk of the objects, which --tacit-enforce compiles in"});
    } else if (const Expr bound = try_bind(change_variables(claim, rename), entry)) {
      claims.push_back({without_null_tests(bound, entry), ""});
    } else {
      claims.push_back({claim, "no function records all that it names"});
    }
  }
  return claims;
}

} // namespace tacit::annotate
