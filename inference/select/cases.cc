#include "inference/select/cases.h"

#include <algorithm>

namespace tacit::inference {

using namespace spec;

namespace {

bool has_test(std::span<const Expr> tests, const Expr& test) {
  return std::ranges::any_of(tests, std::bind_front(are_same, test));
}

bool are_opposites(const Expr& a, const Expr& b) {
  return are_same(negation(a), b) || are_same(a, negation(b));
}

/// Where the test cannot be evaluated, neither case applies, so merging them would claim more.
bool is_decided_wherever(const Expr& test, const Expr& line, const PointFindings& point) {
  const std::vector<size_t> columns = columns_of(line);
  RowSet rows = point.presence[columns.empty() ? columns_of(test).at(0) : columns[0]];
  for (const size_t column : columns) {
    rows = rows & point.presence[column];
  }
  const bool may_be_undefined = has_node(test, [](const Node& node) {
    return base::is_among(node.op, {Op::element, Op::divide, Op::remainder}) ||
           node.type == Type::real;
  });
  return !may_be_undefined && std::ranges::all_of(columns_of(test), [&](size_t column) {
    return rows.common(point.presence[column]) == rows.count();
  });
}

/// The line that says what both do, or null.
Expr joined_cases(const Expr& a, const Expr& b, const PointFindings& point) {
  if (a->op != Op::implies || b->op != Op::implies || !are_same(a->operands[1], b->operands[1])) {
    return nullptr;
  }
  std::vector<Expr> own = conjuncts(a->operands[0]);
  std::vector<Expr> others = conjuncts(b->operands[0]);
  std::vector<Expr> shared;
  std::ranges::copy_if(own, std::back_inserter(shared),
                       [&](const Expr& each) { return has_test(others, each); });
  for (std::vector<Expr>* tests : {&own, &others}) {
    std::erase_if(*tests, [&](const Expr& each) { return has_test(shared, each); });
  }
  if (own.empty() || others.empty() || !are_opposites(conjunction(own), conjunction(others))) {
    return nullptr;
  }
  const Expr& claim = a->operands[1];
  const Expr line = shared.empty() ? claim : make(Op::implies, {conjunction(shared), claim});
  return is_decided_wherever(conjunction(own), line, point) ? line : nullptr;
}

bool join_two_cases(PointFindings& point) {
  std::vector<Finding>& findings = point.findings;
  for (auto a = findings.begin(); a != findings.end(); ++a) {
    for (auto b = std::next(a); b != findings.end(); ++b) {
      const Expr line =
          a->enforced == b->enforced ? joined_cases(a->expr, b->expr, point) : nullptr;
      if (line == nullptr) {
        continue;
      }
      // A run may meet both cases, but a sample only one.
      const Support both = {.runs = std::max(a->support.runs, b->support.runs),
                            .samples = a->support.samples + b->support.samples};
      *a = a->worth < b->worth ? *b : *a;
      a->expr = line;
      a->support.runs = both.runs;
      a->support.samples = both.samples;
      findings.erase(b);
      return true;
    }
  }
  return false;
}

} // namespace

void join_cases(PointFindings& point) {
  while (join_two_cases(point)) {
  }
}

} // namespace tacit::inference
