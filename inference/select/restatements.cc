// A line restates the code if one statement of its function shows it: the assignment or the return
// that has all its values, or the dereference that needs its pointer. Such a line catches a later
// edit as well as any, but tells a reader nothing.
#include "inference/select/restatements.h"

#include "base/among.h"
#include "inference/families/assertions.h"
#include "spec/expr/binder.h"

#include <algorithm>

namespace tacit::inference {

using namespace base;
using namespace spec;
using namespace trace;

namespace {

Expr conclusion_of(const Expr& line) {
  return line->op == Op::implies ? line->operands[1] : line;
}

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
    insert(claims_in(code.needs, point), followed_);
    insert(claims_in(code.assumptions, point), followed_);
    for (const std::vector<std::string>* texts : {&code.statements, &code.guesses}) {
      for (const std::string& text : is_entry ? std::span<const std::string>() : *texts) {
        if (const Expr statement = parse_and_bind(text, point)) {
          statements_.push_back(paths_in(conclusion_of(statement)));
        }
      }
    }
  }

  [[nodiscard]] bool asserts(const Finding& finding) const {
    return asserted_.contains(finding.expr);
  }

  [[nodiscard]] bool shows(const Finding& finding) const {
    if (point_.kind == PointKind::entry) {
      return followed_.contains(finding.expr);
    }
    if (finding.kind.is_in_code || is_among(finding.topic, {Topic::frame, Topic::modifies})) {
      return true;
    }
    const Expr claim = conclusion_of(finding.expr);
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
  ExprSet followed_;
  std::vector<std::set<Path>> statements_;
};

} // namespace

void mark_restatements(Points& points) {
  for (auto& [place, point] : points) {
    if (!bounds_a_call(place.kind) || !point.point->footprint.is_known) {
      continue;
    }
    const FunctionCode code(*point.point);
    for (Finding& finding : point.findings) {
      finding.asserted = code.asserts(finding);
      finding.restates = !finding.asserted && code.shows(finding);
    }
  }
}

} // namespace tacit::inference
