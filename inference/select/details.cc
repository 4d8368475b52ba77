// A line is a detail if it restates the code, or if it has a form that people do not assert. It
// restates the code if one statement of its function shows it: the assignment or the return that
// has all its values. Details catch a later edit as well as any line, but tell a reader nothing.
#include "inference/select/details.h"

#include "base/among.h"
#include "inference/families/assertions.h"
#include "inference/search/contract_forms.h"
#include "spec/expr/binder.h"

#include <algorithm>

namespace tacit::inference {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

std::set<Path> paths_in(const Expr& expr) {
  std::set<Path> paths;
  for_each_variable(expr, [&](const Node& variable) { paths.insert(variable.path); });
  return paths;
}

/// No assignment spells out an order between two values, or what holds of a whole sequence.
bool takes_reasoning(const Expr& claim, size_t values) {
  return is_comparison(claim->op) ? claim->op != Op::equal && values > 1
                                  : has_node(claim, std::mem_fn(&Node::is_sequence));
}

class FunctionCode {
public:
  explicit FunctionCode(const Point& point) : point_(point) {
    const Footprint& code = point.footprint;
    const bool is_entry = point.kind == PointKind::entry;
    insert(claims_in(is_entry ? code.preconditions : code.postconditions, point), asserted_);
    insert(claims_in(code.assertions, point), asserted_);
    for (const std::vector<std::string>* texts : {&code.statements, &code.guesses}) {
      for (const std::string& text : is_entry ? std::span<const std::string>() : *texts) {
        if (const Expr statement = parse_and_bind(text, point)) {
          statements_.push_back(paths_in(claim_of(statement)));
        }
      }
    }
  }

  [[nodiscard]] bool asserts(const Finding& finding) const {
    return asserted_.contains(finding.expr);
  }

  /// A function's other `needs` are the pointers that it dereferences.
  [[nodiscard]] bool is_guarded(const Finding& finding) const {
    return point_.kind == PointKind::entry && finding.kind.reason == Reason::assertion &&
           !asserts(finding) &&
           !(finding.topic == Topic::null && finding.expr->op == Op::not_equal);
  }

  [[nodiscard]] bool shows(const Finding& finding) const {
    if (point_.kind == PointKind::entry || is_shared(point_.kind)) {
      return false;
    }
    if (finding.kind.is_in_code || is_among(finding.topic, {Topic::frame, Topic::modifies})) {
      return true;
    }
    const Expr claim = claim_of(finding.expr);
    const std::set<Path> paths = paths_in(claim);
    const bool is_in_one_statement = std::ranges::any_of(
        statements_, [&](const auto& each) { return std::ranges::includes(each, paths); });
    return !takes_reasoning(claim, paths.size()) &&
           (is_in_one_statement || point_.footprint.is_trivial);
  }

private:
  static void insert(const std::vector<Expr>& claims, ExprSet& set) {
    set.insert(claims.begin(), claims.end());
  }

  const Point& point_;
  ExprSet asserted_;
  std::vector<std::set<Path>> statements_;
};

} // namespace

void mark_details(Points& points) {
  for (auto& [place, point] : points) {
    // The user asked for the lines of loops and marks, and the lines across calls are few.
    if (is_inner(place.kind) || spans_calls(place.kind) || !point.point->footprint.is_known) {
      continue;
    }
    const FunctionCode code(*point.point);
    for (Finding& finding : point.findings) {
      finding.asserted = code.asserts(finding);
      finding.is_guarded = code.is_guarded(finding);
      finding.is_detail =
          !finding.asserted &&
          (code.shows(finding) || !reads_as_a_contract(finding.expr, finding.kind.reason,
                                                       finding.kind.source, *point.point));
    }
  }
}

} // namespace tacit::inference
